"""What all commands share: choosing one, help, errors and output."""

import os
import subprocess

from harness import FIX, Case, contract


class CommandLine(Case):
    def test_the_version_is_text_or_json(self):
        version = self.cli("--version --json").json["version"]
        self.assertRegex(version, r"^\d+\.\d+\.\d+$")
        self.assertEqual(self.cli("--version").out, f"raphael {version}\n")

    def test_no_command_shows_the_help_and_is_no_success(self):
        self.assertEqual(self.cli("", code=2).out, self.cli("--help").out)

    def test_a_misspelt_command_gets_a_suggestion(self):
        for line in "verison", "help verison":
            result = self.cli(line, code=2)
            self.assertIn("`raphael version`", result.err)
            self.assertEqual(result.out, "")

    def test_usage_errors_are_json_wherever_the_option_stands(self):
        for line, code in [
            ("verison --json", "unknown-command"),
            ("--json verison", "unknown-command"),
            ("--goal x version --json", "missing-command"),
            ("version --frob --json", "unknown-option"),
            ("version extra --json", "unexpected-argument"),
            ("version --json --json", "repeated-option"),
        ]:
            result = self.cli(line, code=2)
            self.assertEqual((result.json["error"]["code"], result.err), (code, ""), line)

    def test_an_error_never_echoes_control_characters(self):
        hostile = os.fsdecode(b"\x1b]0;title\x07\x1b[2J\xff")
        self.assertNotIn("\x1b", self.cli("", hostile, code=2).err)
        self.assertEqual(self.cli("--json", hostile, code=2).json["error"]["code"], "unknown-command")

    def test_lost_output_is_no_success(self):
        with open("/dev/full", "wb") as full:
            self.assertIn("No space left", self.cli("--version", stdout=full, code=3).err)
        closed = subprocess.run(["sh", "-c", '"$0" --version >&-', self.binary], env=self.env, capture_output=True)
        self.assertEqual(closed.returncode, 3)

    def test_a_reader_that_left_is_not_reported(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.cli("--help", stdout=writer, code=141).err, "")

    def test_a_mistyped_hook_line_never_blocks_a_host(self):
        self.assertIn("--frob", self.cli("hook --frob", code=1).err)

    def test_an_agent_is_refused_what_is_for_people(self):
        self.init()
        before, agent = self.stored(), {"RAPHAEL_ROLE": "worker"}
        self.assertEqual(self.cli("cancel --json", env=agent, code=1).json["error"]["code"], "for-people")
        self.assertIn("--replace", self.init(contract(goal_id="other"), "--replace", env=agent, code=1).err)
        self.assertEqual(self.stored(), before)

    def test_steps_are_told_on_stdout_but_beside_json_on_stderr(self):
        self.init()
        text, json = self.cli("verify", code=1), self.cli("verify --json", code=1)
        self.assertEqual(text.err, "")
        for told in json.err, text.out:
            self.assertTrue(told.startswith("check check-alpha failed"), told)
        self.assertIsInstance(json.json, dict)

    def test_a_run_finishes_though_its_output_is_lost(self):
        with open("/dev/full", "wb") as full:
            self.drive(self.agent(FIX), stdout=full, code=3)
        self.assertEqual(self.status("outcome"), "succeeded")
