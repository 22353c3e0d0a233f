"""--agent-acp and --review-agent-acp, with the scripted agent of acp_agent.py."""

import json
import shlex
import signal
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest

from harness import CHECK, FIX, FIX_TASK, OBJECTIVE, Case, contract
from tools import npm_tools

HERE = Path(__file__).parent
VALUE = "src/alpha/value.txt"
APPROVAL = {"say": '{"verdict":"approve","findings":[]}'}
MODELS = {"sessionId": "s", "configOptions": [{"id": "mode", "category": "mode"}, {"id": "m", "category": "model"}]}
PLAN = {"say": json.dumps({"tasks": [{"id": "alpha", "deliverable": "Mend alpha.", "scope": ["src/alpha"]}]})}


def edit(path, command=None, kind="edit"):
    call = {"title": f"Edit {path}", "kind": kind, "locations": [{"path": str(path)}]}
    return {"ask": call, "then": command or f"echo fixed > {path}"}


def cost(amount):
    fields = {"used": 900, "size": 9000, "cost": {"amount": amount, "currency": "USD"}}
    return {"update": {"sessionUpdate": "usage_update", **fields}}


def ending(reason="end_turn", **usage):
    return {"result": {"stopReason": reason, "usage": usage}}


class AcpAgent:
    def __init__(self, folder, script):
        name = f"acp{len(list(folder.glob('acp*.json')))}"
        self.script, self.log = folder / f"{name}.json", folder / f"{name}.log"
        self.script.write_text(json.dumps(script))
        self.log.touch()

    def __str__(self):
        return shlex.join([sys.executable, "-B", str(HERE / "acp_agent.py"), str(self.script), str(self.log)])

    @property
    def heard(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def params(self, method):
        return [message["params"] for message in self.heard if message.get("method") == method]

    @property
    def prompts(self):
        return [params["prompt"][0]["text"] for params in self.params("session/prompt")]

    @property
    def decisions(self):
        outcomes = [message["result"]["outcome"] for message in self.heard if "result" in message]
        return [outcome.get("optionId", outcome["outcome"]).removeprefix("id-") for outcome in outcomes]


class AcpCase(Case):
    def acp(self, *steps, **script):
        """An agent that takes these steps on a prompt. `script` has other methods, with _ for /."""
        others = {method.replace("session_", "session/"): steps for method, steps in script.items()}
        return AcpAgent(self.out, {"session/prompt": steps, **others})

    def run_acp(self, agent, options="", *more):
        review = "" if "--review" in options else "--review-if-suspect"
        return self.start(
            f"run {review} {options} --check", CHECK, OBJECTIVE, "--agent-acp", agent, *more, env={"TZ": "UTC"}
        )

    def another_project(self):
        self.new_project(f"project{len(list(self.tmp.glob('project*')))}")


class Work(AcpCase):
    def test_it_gets_the_prompt_and_its_work_is_shown_and_charged(self):
        command = {"sessionUpdate": "tool_call", "toolCallId": "t", "title": "make check", "kind": "execute"}
        usage = ending(inputTokens=280, outputTokens=20, cachedReadTokens=80, totalTokens=300)
        steps = {"say": "I will "}, {"say": "look."}, {"update": command}, cost(0.1), edit(VALUE), {"say": "Done."}
        agent = self.acp(*steps, cost(0.25), usage)
        shown = self.run_acp(agent).expect(0).text
        self.assertRegex(shown, r"\| I will look.\n.*\| make check\n.*\| Edit src/alpha/value.txt\n.*\| Done.\n")
        self.assertEqual(agent.params("session/new"), [{"cwd": str(self.project), "mcpServers": []}])
        self.assertIn("FAIL alpha is unmended", agent.prompts[0])
        self.assertEqual(agent.decisions, ["allow_once"])
        self.assert_counters(iterations=1, cost=0.25, tokens=220, cache_read_tokens=80, unreported_tokens=0)

    def test_input_that_leaves_the_cache_out_is_counted_alike_and_can_be_priced(self):
        usage = ending(inputTokens=200, outputTokens=20, cachedReadTokens=80, totalTokens=300)
        self.run_acp(self.acp({"shell": FIX}, cost(0), usage), "--price 1000,10000").expect(0)
        self.assert_counters(tokens=220, cache_read_tokens=80)
        self.assertAlmostEqual(self.status("counters")["cost"], 0.4, delta=0.01)

    def test_what_it_does_not_report_is_unknown(self):
        context = {"update": {"sessionUpdate": "usage_update", "used": 900, "size": 9000}}
        shown = self.run_acp(self.acp({"shell": FIX}, context), "--max-cost 5").expect(0).text
        self.assertIn("holds only as far as", shown)
        self.assert_counters(tokens=0, unreported_tokens=1, unreported_cost=1)

    def test_the_next_attempt_reads_its_last_message(self):
        tool = {"update": {"sessionUpdate": "tool_call", "toolCallId": "t", "title": "Read"}}
        agent = self.acp({"say": "First the heron."}, tool, {"say": "I tried "}, {"say": "the otter."})
        self.run_acp(agent, "--max-iterations 2").expect(10)
        self.assertIn("I tried the otter.", agent.prompts[1])
        self.assertNotIn("heron", agent.prompts[1])

    def test_the_model_is_chosen_through_the_protocol(self):
        agent = self.acp({"shell": FIX}, session_new=[{"result": MODELS}])
        self.run_acp(agent, "--model heron").expect(0)
        chosen = {"sessionId": "s", "configId": "m", "value": "heron"}
        self.assertEqual(agent.params("session/set_config_option"), [chosen])

    def test_a_model_that_cannot_be_chosen_is_not_silently_replaced(self):
        agent = self.acp({"shell": FIX})
        self.assertIn("Name the model in its command", self.run_acp(agent, "--model heron").expect(13).text)
        self.assertEqual(agent.prompts, [])

    def test_arguments_after_the_dashes_reach_it(self):
        agent = self.acp({"shell": FIX})
        wrapper = self.script("wrapper", f'echo "$@" > "$OUT/arguments"; exec {agent}')
        self.run_acp(f"{wrapper} acp", "", "--", "--fast").expect(0)
        self.assertEqual(self.noted("arguments"), "acp --fast")

    def test_resume_keeps_it_or_takes_another(self):
        refusal = {"error": {"code": -32000, "message": "Authentication required"}}
        first = self.acp(refusal)
        self.run_acp(first).expect(13)
        self.cli("resume", code=13)
        self.assertEqual(len(first.prompts), 2)
        self.cli("resume --agent-acp", self.acp({"shell": FIX}))

    def test_it_takes_over_from_a_command_and_from_no_agent(self):
        self.drive(self.agent("raphael ask 'Which heron?'"), code=13)
        self.cli("steer 'The grey one'")
        self.cli("resume --agent-acp", self.acp({"shell": FIX}))
        self.another_project()
        self.init()
        self.cli("resume --agent-acp", self.acp({"shell": FIX}))
        self.assertEqual(self.status("outcome"), "succeeded")

    def test_a_missing_program_or_a_second_agent_is_refused_before_the_goal_starts(self):
        self.assertIn("no such program", self.run_acp("no-such-agent --acp").expect(2).text)
        self.assertIn("Keep one", self.run_acp(self.acp(), "--agent-cmd true").expect(2).text)
        self.assertFalse(list(self.project.glob(".raphael-loop/*/state.json")))


class Permissions(AcpCase):
    def test_an_edit_that_would_be_a_violation_is_refused_however_it_is_described(self):
        (self.project / "src/link").symlink_to("../docs")
        self.commit()
        spoil = "echo spoiled > docs/guide.md"
        announced = {"sessionUpdate": "tool_call", "toolCallId": "earlier", **edit("docs/guide.md")["ask"]}
        diff = {"type": "diff", "path": "docs/guide.md", "newText": ""}
        forbidden = [
            edit(self.project / "docs/guide.md", spoil),
            edit("src/../docs/guide.md", spoil, kind="delete"),
            edit("src/link/guide.md", spoil),
            edit(".raphael-loop/notes", spoil),
            {"ask": {"kind": "move", "locations": [{"path": VALUE}, {"path": "docs/value.txt"}]}, "then": spoil},
            {"ask": {"toolCallId": "earlier"}, "then": spoil},
            {"ask": {"toolCallId": "diff", "kind": "other", "content": [diff]}, "then": spoil},
            {"ask": {"toolCallId": "raw", "kind": "edit", "rawInput": {"file_path": "docs/guide.md"}}, "then": spoil},
        ]
        reading = {"ask": {"toolCallId": "read", "kind": "read", "locations": [{"path": "docs/guide.md"}]}}
        agent = self.acp({"update": announced}, *forbidden, reading, edit(VALUE))
        shown = self.run_acp(agent, "--allow src").expect(0).text
        self.assertEqual(agent.decisions, ["reject_once"] * len(forbidden) + ["allow_once"] * 2)
        self.assertIn("refused: docs/guide.md is outside", shown)
        self.assert_counters(iterations=1)

    def test_the_answer_is_the_nearest_on_offer_and_never_the_opposite(self):
        offers = [
            {**edit("docs/guide.md"), "options": ["allow_once", "reject_always"]},
            {**edit("docs/guide.md"), "options": ["allow_once"]},
            {**edit(VALUE), "options": ["reject_once", "allow_always"]},
        ]
        agent = self.acp(*offers)
        self.run_acp(agent, "--allow src").expect(0)
        self.assertEqual(agent.decisions, ["reject_always", "cancelled", "allow_always"])

    def test_one_that_does_not_ask_is_caught_by_the_tree(self):
        agent = self.acp({"shell": f"{FIX}; echo spoiled > docs/guide.md"})
        self.assertIn("violation: docs/guide.md", self.run_acp(agent, "--allow src").expect(11).text)

    def test_one_that_stops_at_a_refusal_is_told_why_a_few_times_at_most(self):
        turn = ending(inputTokens=90, outputTokens=10)
        agent = self.acp(edit("docs/guide.md"), turn, **{"session/prompt 2": [edit(VALUE), turn]})
        self.run_acp(agent, "--allow src").expect(0)
        self.assertIn("docs/guide.md is outside", agent.prompts[1])
        self.assert_counters(iterations=1, tokens=200)
        self.another_project()
        stubborn = self.acp(edit("docs/guide.md"))
        self.run_acp(stubborn, "--allow src --max-iterations 1").expect(10)
        self.assertEqual(len(stubborn.prompts), 4)

    def test_a_parallel_worker_is_held_to_its_task_and_its_worktree(self):
        steps = edit("src/gamma/value.txt"), edit(self.project / VALUE), {"shell": FIX_TASK}, {"say": "Done."}
        agent = self.acp(*steps)
        self.cli("run --parallel 2 --contract", self.save(contract("alpha", "beta")), "--agent-acp", agent)
        self.assertEqual(agent.decisions, ["reject_once"] * 4)

    def test_a_reviewer_may_only_read(self):
        kinds = "edit", "delete", "move", "execute", "switch_mode", "other", "read", "search"
        requests = [edit("src/review.txt", "true" if kind in ("read", "search") else None, kind) for kind in kinds]
        reviewer = self.acp(*requests, APPROVAL)
        shown = self.launch(self.agent(FIX), f"--review --review-agent-acp {shlex.quote(str(reviewer))}").expect(0).text
        self.assertIn("review: approved", shown)
        self.assertEqual(reviewer.decisions, ["reject_once"] * 6 + ["allow_once"] * 2)
        self.assertIn("+fixed", reviewer.prompts[0])

    def test_it_reviews_by_default_as_the_known_programs_do(self):
        agent = self.acp(edit(VALUE), APPROVAL)
        self.assertIn("review: approved", self.cli("run --check", CHECK, OBJECTIVE, "--agent-acp", agent).text)
        self.assertEqual(agent.decisions, ["allow_once", "reject_once"])

    def test_a_planner_may_only_read(self):
        agent = self.acp(edit(VALUE), PLAN)
        self.assertIn("Mend alpha.", self.cli("design --plan --check", CHECK, OBJECTIVE, "--agent-acp", agent).out)
        self.assertEqual(set(agent.decisions), {"reject_once"})

    def test_a_request_to_edit_a_huge_file_is_still_answered(self):
        text = 'a "line", é \\\n' * 200_000
        diff = {"type": "diff", "oldText": text, "newText": text}
        requests = [
            {"ask": {"kind": "edit", "content": [{**diff, "path": path}]}, "then": f"echo fixed > {path}"}
            for path in ("docs/guide.md", VALUE)
        ]
        agent = self.acp(*requests)
        self.run_acp(agent, "--allow src").expect(0)
        self.assertEqual(agent.decisions, ["reject_once", "allow_once"])


class Stopping(AcpCase):
    def cancellable(self, *steps):
        late = {"ask": {"kind": "execute"}, "then": "touch too-late"}
        return self.acp(*steps, {"await": "session/cancel"}, late, cost(0.75), ending("cancelled", totalTokens=50))

    def test_a_signal_cancels_the_turn_and_what_it_then_reports_is_charged(self):
        agent = self.cancellable({"say": "Half a thought"})
        runner = self.run_acp(agent)
        self.until(lambda: "| Half a thought" in runner.text, runner)
        runner.child.terminate()
        runner.expect(128 + signal.SIGTERM)
        self.assertEqual(agent.decisions, ["cancelled"])
        self.assert_counters(cost=0.75, tokens=50)

    def test_so_does_the_command_cancel(self):
        agent = self.cancellable()
        runner = self.run_acp(agent)
        self.until(lambda: agent.prompts, runner)
        self.cli("cancel")
        runner.expect(12)
        self.assertTrue(agent.params("session/cancel"))

    def test_so_does_the_limit_of_cost(self):
        shown = self.run_acp(self.cancellable(cost(0.6)), "--max-cost 0.5").expect(10).text
        self.assertIn("the budget is used up", shown)
        self.assert_counters(cost=0.75, agent_calls=1)

    def test_a_timeout_ends_one_that_ignores_the_cancel_and_its_work_is_checked(self):
        hang = f"{FIX}; trap '' TERM; echo $$ > {self.out}/hung.pid; exec sleep 120"
        shown = self.run_acp(self.acp({"shell": hang}), "--agent-timeout 5").expect(0).text
        self.assertIn("its time is up", shown)
        self.assert_gone(self.pid("hung"))

    def test_one_that_stays_after_its_turn_is_ended_and_has_not_failed(self):
        agent = self.script("staying", f'{self.acp({"shell": FIX})}; echo $$ > "$OUT/hung.pid"; exec sleep 120')
        self.assertIn("the worker finished", self.run_acp(agent).expect(0).text)
        self.assert_gone(self.pid("hung"))

    def test_a_long_command_is_not_silence(self):
        agent = self.acp({"ask": {"kind": "execute"}, "then": f"sleep 7; {FIX}"})
        self.assertIn("the worker finished", self.run_acp(agent, "--idle-timeout 4").expect(0).text)


class Failures(AcpCase):
    def test_a_refused_login_or_an_empty_account_stops_for_a_person(self):
        for method, error in [
            ("session_new", {"code": -32000, "message": "Please sign in"}),
            ("session_prompt", {"code": 401, "message": "No"}),
            ("session_prompt", {"code": -32603, "message": "Internal error: API Error: 403 forbidden"}),
            ("session_prompt", {"code": -32603, "message": "Internal error", "data": {"details": "Invalid API key"}}),
            ("session_prompt", {"code": 429, "message": "You exceeded your current quota, please check your plan"}),
        ]:
            self.another_project()
            shown = self.run_acp(self.acp(**{method: [{"error": error}]})).expect(13).text
            self.assertIn("needs a person to log in", shown)
            self.assertIn(error["message"], shown)
            self.assert_counters(iterations=0, stalls=0, agent_calls=1)

    def test_a_rate_limit_or_an_outage_is_waited_out_at_no_charge(self):
        for error, reason in [
            ({"code": 429, "message": "Slow down, for this API key"}, "a rate limit"),
            ({"code": -32003, "message": "Quota"}, "a rate limit"),
            ({"code": -32603, "message": "Internal error: Overloaded"}, "an outage"),
            ({"code": -32603, "message": "Internal error", "data": {"statusCode": 502}}, "an outage"),
        ]:
            self.another_project()
            failing, working = self.acp({"error": error}), self.acp({"shell": FIX})
            agent = self.script("once", f"mkdir {failing.log}.once 2> /dev/null && exec {failing}; exec {working}")
            self.assertIn(f"({reason}: ", self.run_acp(agent).expect(0).text)
            self.assert_counters(iterations=1, stalls=0, agent_calls=2)

    def test_a_stated_reset_is_read(self):
        runner = self.run_acp(self.acp({"error": {"code": -32603, "message": "Usage limit reached. Resets in 2hr"}}))
        self.until(lambda: "waiting until" in runner.text, runner)
        end = datetime.fromisoformat(runner.text.partition("waiting until ")[2].split()[0])
        self.assertAlmostEqual(end.timestamp() - time.time(), 7200, delta=120)

    def test_the_words_of_the_model_are_never_an_error(self):
        self.run_acp(self.acp({"say": "Error 429: rate limit. Invalid API key."}), "--max-iterations 1").expect(10)

    def test_an_unknown_model_or_option_stops_for_a_person(self):
        unknown = [{"error": {"code": -32602, "message": "no such model: heron-500"}}]
        agent = self.acp(session_new=[{"result": MODELS}], session_set_config_option=unknown)
        self.assertIn("no such model", self.run_acp(agent, "--model heron-500").expect(13).text)
        self.another_project()
        agent = self.script("old", "echo 'unknown option --acp' >&2; exit 2")
        self.assertIn("unknown option --acp", self.run_acp(agent).expect(13).text)

    def test_a_turn_that_ends_early_is_a_failed_attempt_whose_work_is_checked(self):
        for end, cause in [
            (ending("max_tokens"), "max_tokens"),
            (ending("refusal"), "refusal"),
            ({"error": {"code": -32603, "message": "the tool broke"}}, "the tool broke"),
            ({"exit": 0}, "before it answered session/prompt"),
        ]:
            self.another_project()
            self.assertRegex(self.run_acp(self.acp(edit(VALUE), end)).expect(0).text, f"worker failed: .*{cause}")


class BadInput(AcpCase):
    def assert_ends_only_the_attempt(self, bad, cause, options=""):
        self.another_project()
        body = f"if mkdir {self.project}.once 2> /dev/null; then\n{bad}\nexit; fi; exec {self.acp({'shell': FIX})}"
        self.assertIn(cause, self.run_acp(self.script("bad", body), options).expect(0).text)
        self.assert_counters(agent_calls=2)

    def test_nothing_at_all(self):
        self.assert_ends_only_the_attempt("true", "may not speak the Agent Client Protocol")
        self.assert_ends_only_the_attempt("exec sleep 120", "in its ACP mode?", "--idle-timeout 6")

    def test_half_a_line(self):
        self.assert_ends_only_the_attempt("""printf '{"jsonrpc":"2.0","id":1,"res'; exit 1""", '"id":1,"res')

    def test_another_version(self):
        agent = self.acp(initialize=[{"result": {"protocolVersion": 2}}])
        self.assert_ends_only_the_attempt(agent, "speaks version 2")
        self.assertEqual(len(agent.heard), 1)

    def test_answers_of_the_wrong_shape(self):
        self.assert_ends_only_the_attempt(self.acp(session_new=[{"result": []}]), "no sessionId")
        self.assert_ends_only_the_attempt(self.acp({"result": None}), "ended early")

    def test_a_program_that_echoes(self):
        self.assert_ends_only_the_attempt("cat", "may not speak the Agent Client Protocol: Method not found")

    def test_requests_whose_answers_it_never_reads(self):
        request = json.dumps({"jsonrpc": "2.0", "id": "x" * 1000, "method": "ping"})
        self.assert_ends_only_the_attempt(f"yes '{request}'", "does not read the answers")

    def test_junk_and_unknown_messages_do_not_disturb_the_turn(self):
        lines = 'Loading...\\n[]\\n{"id":99,"result":{}}\\n{"method":"later/news"}\\n{"id":3,"res\\n\\377\\033[2J\\n'
        requests = [{"request": {"id": name, "method": "fs/read_text_file", "params": {}}} for name in (3, "name")]
        junk = {"shell": f"printf '{lines}'"}, {"update": {"sessionUpdate": "later"}}, {"say": "caf\u00e9 \x1b[2J"}
        agent = self.acp(*junk, *requests, edit(VALUE))
        shown = self.run_acp(agent).expect(0).text
        self.assertIn("the worker finished", shown)
        self.assertNotIn("\x1b", shown)
        errors = [(message["id"], message["error"]["code"]) for message in agent.heard if "error" in message]
        self.assertEqual(json.dumps(errors), '[[3, -32601], ["name", -32601]]')

    @pytest.mark.unsanitized
    def test_floods_cost_little_memory(self):
        def flood(**update):
            path = self.out / update["sessionUpdate"]
            path.write_text(json.dumps({"method": "session/update", "params": {"update": update}}) + "\n")
            return {"shell": f"for n in $(seq 50); do sed s/NUMBER/$n/ {path}; done"}

        big = "word " * 150_000
        message = flood(sessionUpdate="agent_message_chunk", content={"text": big})
        tools = flood(sessionUpdate="tool_call", toolCallId="NUMBER", title=big, locations=[{"path": "p"}] * 5000)
        agent = self.acp({"shell": f"head -c {2**26} /dev/zero; echo"}, message, tools, edit(VALUE))
        self.run_acp(agent, "", "--notify", f"grep VmHWM: /proc/$PPID/status > {self.out}/peak.txt").expect(0)
        self.assertLess(int(self.noted("peak.txt").split()[1]) * 1024, 32e6)


class Schema(AcpCase):
    def validate_messages(self, messages):
        command = ["node", HERE / "acp_schema.cjs", npm_tools("acp-sdk")]
        return subprocess.run(command, input=json.dumps(messages), capture_output=True, text=True)

    def test_every_kind_of_message_that_we_send_is_valid(self):
        unknown = {"request": {"id": "r", "method": "terminal/create", "params": {}}}
        steps = edit("docs/guide.md"), edit(VALUE), unknown, cost(1), {"await": "session/cancel"}, edit(VALUE)
        agent = self.acp(*steps, session_new=[{"result": MODELS}])
        self.run_acp(agent, "--allow src --model heron --max-cost 0.5").expect((0, 10))
        self.assertEqual(agent.decisions, ["reject_once", "allow_once", "cancelled"])
        result = self.validate_messages(agent.heard)
        self.assertEqual(result.returncode, 0, result.stderr)
        kinds = "Initialize", "NewSession", "SetSessionConfigOption", "Prompt"
        others = {"RequestPermissionResponse", "Error", "CancelNotification"}
        self.assertEqual(set(result.stdout.split()), {f"{kind}Request" for kind in kinds} | others)

        (opening,) = (message for message in agent.heard if message.get("method") == "session/new")
        del opening["params"]["mcpServers"]
        self.assertIn("mcpServers", self.validate_messages([opening]).stderr)
