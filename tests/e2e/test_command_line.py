"""What all commands share: choosing one, help, errors and output."""

import os
import subprocess

from harness import Case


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
