"""What a host may send, under caps on memory and processor time. test_validate.py has the limits of files."""

import json
import resource

import pytest

from harness import Case

MIB = 2**20
PING = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "ping"})


@pytest.mark.unsanitized
class Messages(Case):
    def capped(self, command, text, code, seconds=1):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

        return self.cli(command, stdin=text, code=code, preexec_fn=cap)

    def replies(self, line, seconds=1):
        """The server's answers to a line, and then to a ping."""
        *answers, pong = map(json.loads, self.capped("mcp", f"{line}\n{PING}\n", 0, seconds).out.splitlines())
        self.assertEqual((pong["id"], pong["result"]), (7, {}))
        return answers

    def test_over_16_mib_is_refused(self):
        self.attach()
        self.assertIn("16 MiB", self.capped("hook", self.event("claude/Stop").ljust(16 * MIB + 1), 1).err)
        self.assertIn("16 MiB", self.replies(PING.ljust(16 * MIB + 1))[0]["error"]["message"])

    def test_a_text_of_nearly_16_mib_is_read(self):
        self.attach()
        text = "x" * (16 * MIB - 999)
        write = self.event("claude/PreToolUse-Write", tool_input={"file_path": "docs/guide.md", "content": text})
        self.assertIn("deny", self.capped("hook", write, 0, seconds=5).out)
        self.assertEqual(
            self.replies(json.dumps({"id": 1, "method": "ping", "params": text}), seconds=5)[0]["result"], {}
        )

    def test_millions_of_tiny_values_are_refused(self):
        self.attach()
        crumbs = '{"id":1,"method":"ping","params":[' + "{}," * (5 * MIB) + "{}]}"
        self.assertIn("values", self.capped("hook", crumbs, 1).err)
        self.assertIn("values", self.replies(crumbs)[0]["error"]["message"])
