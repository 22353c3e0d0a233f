"""A file that the user may not read is called that."""

import os
import shlex

from harness import FIX, Case

DENIED = "Permission denied"


class Unreadable(Case):
    def setUp(self):
        super().setUp()
        if os.geteuid() == 0:  # without these two, root obeys the modes of its own files
            limit = "setpriv --bounding-set=-dac_override,-dac_read_search"
            self.binary = self.script("limited", f'exec {limit} {shlex.quote(str(self.binary))} "$@"')

    def forbid(self, path):
        self.addCleanup(path.chmod, path.stat().st_mode)
        path.chmod(0)

    def test_an_input(self):
        self.forbid(self.save({}))
        error = self.cli("validate --contract", self.out / "contract.json", code=2).err
        self.assertIn(f"{DENIED}. Check its permissions", error)

    def test_a_file_of_the_project(self):
        self.init()
        self.forbid(self.project / "docs/guide.md")
        self.assertIn("you may not read the new one", self.cli("diff").out)

    def test_a_file_that_the_baseline_could_not_copy(self):
        secret = self.write("src/secret", "x")
        secret.chmod(0)
        self.assertIn("not readable by you", self.init().err)
        secret.unlink()
        self.assertIn("you may not read src/secret", self.cli("restore src", code=1).err)

    def test_an_evidence_log(self):
        self.drive(self.agent(FIX))
        self.forbid(self.folder / "evidence")
        self.assertIn("you may not read", self.cli("audit", code=1).out)

    def test_a_goals_folder_is_not_taken_for_no_goal(self):
        agent = self.agent("true")
        self.drive(agent, "--max-iterations 1", code=10)
        self.forbid(self.folder)
        for run in self.cli("status", code=3), self.cli("list"), self.drive(agent, "--max-iterations 1", code=3):
            self.assertIn(DENIED, run.text)
        self.assertEqual(agent.calls, 1)

    def test_the_folder_of_all_goals(self):
        self.init()
        self.forbid(self.project / ".raphael-loop")
        self.assertIn(DENIED, self.cli("status", code=3).err)

    def test_a_dependency(self):
        self.forbid(self.write("node_modules/pad/index.js", "\n"))
        self.assertRegex(self.drive(self.agent(FIX), "--worktree", code=2).err, f"{DENIED}.*--setup")
