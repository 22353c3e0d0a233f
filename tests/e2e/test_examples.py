"""Runs each line that an example's README says to type, and compares the output with the report shown there."""

import re
import shlex
import shutil

import pytest

from harness import ROOT, Case
from tools import npm_tools

RUNS = re.compile(r"^```sh\nraphael (run .*?)\n```\n.*?^```text\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.unsanitized
class Examples(Case):
    def open(self, name, folder="example"):
        self.use_programs("node", "npm")
        self.project = shutil.copytree(ROOT / "examples" / name, self.tmp / folder)
        self.git("init", "--initial-branch=main")
        self.commit()

    def follow_readme(self, number=0, code=0):
        """In a report, `...` stands for any text, and lines may be left out."""
        line, report = RUNS.findall(self.read("README.md"))[number]
        text = self.cli(line.replace("\\\n", ""), code=code).text
        pieces = [re.escape(piece.strip()) for row in report.splitlines() for piece in row.split("...")]
        rest = text
        for piece in filter(None, pieces):
            found = re.search(piece, rest)
            self.assertTrue(found, f"the README promises {shlex.quote(piece)}, but the output is:\n{text}")
            rest = rest[found.end() :]
        self.assert_sound()

    def assert_both_forms_succeed(self, name, options="", **counters):
        self.open(name)
        self.follow_readme()
        self.assert_counters(**counters)
        self.open(name, "from-contract")
        self.cli(f"run --contract contract.json --agent-cmd ./scripted-agent {options}")
        self.assert_counters(**counters)

    def test_fix_tests(self):
        self.assert_both_forms_succeed("fix-tests", iterations=2, recoveries=0)

    def test_measured_figure(self):
        self.assert_both_forms_succeed("measured-figure", "--keep-best", iterations=3)
        self.assertIn("[order.id]", self.cli("diff --iteration 2").out)
        self.assertNotIn("[order.id]", self.read("src/orders.js"))

    def test_task_list(self):
        self.assert_both_forms_succeed("task-list", iterations=4)
        self.assertIn("204 : 404", self.read("src/api.js"))

    def test_spec_kit(self):
        self.open("spec-kit")
        self.follow_readme()
        self.assert_counters(iterations=5)
        self.assertEqual(self.read("specs/001-due-dates/tasks.md").count("- [x]"), 4)

    def open_deep_link(self):
        """Jest and tsc are real. `assembleDebug` is not: android/gradlew is a script that only checks imports."""
        self.open("deep-link")
        (self.project / "node_modules").symlink_to(npm_tools("deep-link") / "node_modules")

    def test_deep_link_succeeds_once_jest_has_run_again_after_the_android_edit(self):
        self.open_deep_link()
        self.follow_readme(0)
        self.assertEqual(set(self.statuses("predicates").values()), {"passed"})
        self.assertEqual(set(self.statuses().values()), {"verified"})

    def test_deep_link_is_blocked_when_the_fix_needs_build_gradle(self):
        self.open_deep_link()
        self.follow_readme(1, code=11)
        self.assertEqual(self.statuses(), {"stabilize-js": "verified", "wire-intent": "blocked"})
        self.assertEqual(self.status("violations"), [])

    def test_deep_link_is_blocked_on_the_same_failure_twice(self):
        self.open_deep_link()
        self.follow_readme(2, code=11)
        self.assertEqual(self.statuses(), {"stabilize-js": "verified", "wire-intent": "blocked"})
        self.assert_counters(iterations=4)
