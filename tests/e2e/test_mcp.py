"""`raphael mcp`: the protocol, the tools, and long calls."""

import json
import shutil
import signal
import subprocess

from harness import HANG, ROOT, Case, Mcp, contract, predicate
from tools import npm_tools


def messages(process):
    return [json.loads(line) for line in process.out.split("\n")[:-1]]


class Protocol(Case):
    def exchange(self, *lines):
        return messages(self.cli("mcp", stdin="\n".join(lines)))

    def test_the_version_is_agreed(self):
        for wanted, given in ("2024-11-05", "2024-11-05"), ("1999-01-01", "2025-11-25"), (7, "2025-11-25"):
            result = Mcp(self).request("initialize", protocolVersion=wanted)["result"]
            self.assertEqual(result["protocolVersion"], given)
            self.assertIn("`next`", result["instructions"])

    def test_each_bad_message_gets_its_error_and_ends_nothing(self):
        cases = [
            ("not JSON", None, -32700),
            ("[" * 100_000, None, -32700),
            ("[]", None, -32600),
            ("7", None, -32600),
            ('{"id":{},"method":"ping"}', None, -32600),
            ('{"id":1,"method":3}', 1, -32600),
            ('{"id":"two","method":"server/discover"}', "two", -32601),
            ('{"id":0,"method":"tools/call"}', 0, -32602),
            ('{"id":4,"method":"tools/call","params":{"name":"status","arguments":[]}}', 4, -32602),
            ('{"id":5,"method":"tools/call","params":{"name":"run"}}', 5, -32602),
            (json.dumps({"id": 6, "method": "ping", "params": {"x": "x" * 2**24}}), None, -32600),
        ]
        *refusals, last = self.exchange(*[line for line, _, _ in cases], '{"id":9,"method":"ping"}')
        self.assertEqual([(reply["id"], reply["error"]["code"]) for reply in refusals], [case[1:] for case in cases])
        self.assertEqual(last, {"jsonrpc": "2.0", "id": 9, "result": {}})

    def test_notifications_responses_and_blank_lines_get_no_answer(self):
        silent = ['{"method":"tools/call"}', '{"method":"notifications/cancelled"}', '{"id":1,"result":{}}', "\r"]
        replies = self.exchange('\ufeff{"id":1,"method":"ping"}\r', *silent)
        self.assertEqual([reply["id"] for reply in replies], [1])

    def test_a_flood_of_calls_is_answered_in_full(self):
        self.init()
        client = Mcp(self)
        numbers = [client.send("tools/call", name="note", arguments={"text": f"Note {n}"}) for n in range(50)]
        for number in numbers:
            self.assertFalse(client.reply(number)["result"]["isError"])
        self.assert_sound()

    def test_a_piped_call_is_answered_after_the_input_has_ended(self):
        self.init()
        (reply,) = self.exchange('{"id":1,"method":"tools/call","params":{"name":"state_read"}}')
        self.assertEqual(reply["result"]["structuredContent"]["outcome"], "running")


class Tools(Case):
    def setUp(self):
        super().setUp()
        self.client = Mcp(self)
        self.client.initialize()

    def refusal(self, name, **arguments):
        result = self.client.call(name, **arguments)["result"]
        self.assertTrue(result["isError"], result)
        error = result["structuredContent"]["error"]
        self.assertEqual(result["content"], [{"type": "text", "text": error["message"]}])
        return error["code"]

    def test_what_is_for_people_is_neither_offered_nor_accepted(self):
        self.init()
        before = self.stored()
        tools = self.client.tools()
        for name in "approve", "amend", "resume", "steer", "cancel":
            self.assertNotIn(name, tools)
            self.assertIn("for people", self.client.call(name)["error"]["message"])
        other = str(self.save(contract(goal_id="other")))
        for option in "replace", "fresh":
            self.assertNotIn(option, tools["init"]["inputSchema"]["properties"])
            self.assertEqual(self.refusal("init", contract=other, **{option: True}), "for-people")
        self.assertEqual(self.stored(), before)

    def test_the_schemas_come_from_the_command_table(self):
        tools = self.client.tools()
        record = tools["record"]["inputSchema"]
        self.assertEqual(record["required"], ["task", "owner", "outcome"])
        self.assertEqual(record["properties"]["outcome"]["enum"], ["progress", "no-progress", "failure"])
        self.assertEqual(record["properties"]["tokens"]["type"], "integer")
        self.assertIn("failure_signature", record["properties"])
        hints = {name: tool["annotations"]["readOnlyHint"] for name, tool in tools.items()}
        self.assertEqual([hints[name] for name in ("next", "state_read", "decide")], [True, True, False])

    def test_bad_arguments_change_nothing(self):
        self.assertTrue(self.refusal("status"))
        self.init()
        before = self.stored()
        self.assertEqual(self.refusal("claim", task="alpha"), "missing-option")
        self.assertEqual(self.refusal("claim", task="alpha", ownr="me"), "unknown-option")
        for fault in {"owner": 3}, {"owner": ["me"]}, {"owner": "a\0b"}, {"lease_minutes": 0}, {"lease_minutes": "5"}:
            self.assertEqual(self.refusal("claim", **{"task": "alpha", "owner": "me", **fault}), "bad-value")
        self.assertEqual(self.stored(), before)

    def test_empty_optional_arguments_are_absent(self):
        self.init()
        result = self.client.call("claim", task="alpha", owner="me", goal="", state=None, **{"lease-minutes": 5})
        self.assertFalse(result["result"]["isError"])
        self.assertEqual(self.statuses(), {"alpha": "active"})

    def test_a_dash_does_not_read_the_protocol(self):
        self.client.call("validate", contract="-")
        self.assertEqual(self.client.request("ping")["result"], {})

    def test_state_write_and_state_read_are_phase_and_status(self):
        self.init()
        self.client.call("state_write", phase=" Fix ")
        result = self.client.call("state_read")["result"]
        self.assertEqual(result["structuredContent"]["phase"], "fixing")
        self.assertIn("fixing", result["content"][0]["text"])

    def test_the_official_client_takes_a_goal_to_success(self):
        self.init()
        (self.out / "node_modules").symlink_to(npm_tools("mcp-sdk") / "node_modules")
        script = shutil.copy(ROOT / "tests/tools/mcp-sdk/client.mjs", self.out)
        argv = [shutil.which("node"), script, self.binary]
        run = subprocess.run(argv, cwd=self.project, env=self.env, capture_output=True, text=True, timeout=60)
        self.assertEqual(run.returncode, 0, run.stderr)
        seen = json.loads(run.stdout)
        self.assertEqual((seen["early"], seen["outcome"]), ("refused", "succeeded"))
        self.assertIn("check-alpha", " ".join(seen["progress"]))
        self.assertEqual(self.status("outcome"), "succeeded")


class LongCalls(Case):
    def setUp(self):
        super().setUp()
        self.init(contract(predicates=[predicate("alpha", self.script("hang", HANG))]))
        self.client = Mcp(self)
        self.verifying = self.client.send("tools/call", name="verify", _meta={"progressToken": "token"})
        self.check = self.pid("hung", self.client.server)

    def test_it_reports_progress_blocks_nothing_and_can_be_cancelled(self):
        self.assertFalse(self.client.call("claim", task="alpha", owner="me")["result"]["isError"])
        progress = self.until(lambda: [message for message in messages(self.client.server) if "method" in message])
        self.assertEqual(progress[0]["params"]["progressToken"], "token")
        self.client.notify("notifications/cancelled", requestId=self.verifying)
        self.assert_gone(self.check)
        self.assertEqual(self.client.status()["structuredContent"]["predicates"][0]["status"], "unknown")
        self.client.server.child.stdin.close()
        self.assertNotIn(self.verifying, [message.get("id") for message in messages(self.client.server.expect(0))])
        self.assert_sound()

    def test_the_check_ends_with_the_input(self):
        self.client.server.child.stdin.close()
        self.client.server.expect(0)
        self.assert_gone(self.check)

    def test_the_check_ends_with_the_server(self):
        self.client.server.child.send_signal(signal.SIGTERM)
        self.client.server.expect(0)
        self.assert_gone(self.check)
