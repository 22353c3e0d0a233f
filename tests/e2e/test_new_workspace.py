"""A new worktree works, or says why not before any agent call."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from harness import APPROVE, CHECK, FIX, FIX_TASK, HANG, Case, contract, predicate

ENV_CHECK = f"cat .env && {CHECK}"


def goal_that_needs(command):
    goal = contract("alpha", "beta")
    goal["predicates"] = [
        predicate(name, "sh", "-c", f"{command} && sh tests/check.sh {name}") for name in ("alpha", "beta")
    ]
    return goal


class Workspaces(Case):
    def setUp(self):
        super().setUp()
        self.commit({".gitignore": "node_modules\n.env\nlocal/\n.venv\n"})

    def in_worktree(self, options="", agent=None, **more):
        """The root in which the goal succeeded."""
        return Path(self.drive(agent or self.agent(FIX), f"--worktree --json {options}", **more).json["project_root"])

    def assert_refused(self, options, *words, **more):
        agent = self.agent(FIX)
        error = self.drive(agent, options, code=2, **more).err
        self.assertEqual([word for word in words if word not in error], [], error)
        self.assertEqual(agent.calls, 0)
        self.assertEqual((self.git("worktree", "list").count("\n"), self.git("branch")), (1, "* main\n"))


class Dependencies(Workspaces):
    def test_they_are_copies_with_their_modes_at_any_depth(self):
        self.write("node_modules/pad/run", "original\n").chmod(0o750)
        self.write("src/beta/node_modules/inner/index.js", "\n")
        self.write("local/notes.txt", "Not a dependency.\n")
        root = self.in_worktree(agent=self.agent(f"{FIX}; cat node_modules/pad/run src/beta/node_modules/*/*"))
        (root / "node_modules/pad/run").write_text("changed\n")
        self.assertEqual(self.read("node_modules/pad/run"), "original\n")
        self.assertEqual((root / "node_modules/pad/run").stat().st_mode & 0o777, 0o750)
        self.assertTrue((root / "src/beta/node_modules/inner/index.js").exists())
        self.assertFalse((root / "local").exists())

    def test_links_into_the_checkout_lead_into_the_worktree_and_others_where_they_did(self):
        (self.tmp / "library").mkdir()
        (self.project / "node_modules").mkdir()
        targets = {"relative": "../src", "absolute": self.project / "src", "outside": "../../library"}
        for name, target in targets.items():
            (self.project / "node_modules" / name).symlink_to(target)
        root = self.in_worktree()
        found = [(root / "node_modules" / name).resolve() for name in targets]
        self.assertEqual(found, [root / "src", root / "src", self.tmp / "library"])

    def test_a_project_below_the_top_gets_those_above_it(self):
        self.write("node_modules/pad/index.js", "\n")
        self.commit({"app/value.txt": "broken\n"})
        agent = self.agent("echo fixed > value.txt")
        check = "ls ../node_modules/pad && grep -q fixed value.txt"
        self.assertEqual(self.in_worktree("--project app", agent, check=check).name, "app")

    def test_what_setup_makes_is_not_copied_and_setup_sees_the_included_files(self):
        self.commit({".worktreeinclude": ".env\n"})
        self.write(".env", "A=1\n")
        self.write("node_modules/old/.env", "\n")
        self.write(".venv/pyvenv.cfg", "\n")
        root = self.in_worktree("--setup 'cat .env && mkdir node_modules node_modules/new'")
        self.assertEqual(os.listdir(root / "node_modules"), ["new"])
        self.assertTrue((root / ".venv/pyvenv.cfg").exists())

    def test_worktreeinclude_names_files_and_folders(self):
        self.commit({".worktreeinclude": "# Ours\r\n.env\r\nlocal/keys/\r\n*.ini\r\n!local/not.ini\r\n"})
        wanted = ".env", "local/keys/a/key", "local/my settings.ini"
        for path in *wanted, "local/not.ini", "local/big.db":
            self.write(path, "x\n").chmod(0o600)
        (self.project / "local").chmod(0o700)
        root = self.in_worktree(check=ENV_CHECK)
        self.assertEqual([(root / path).stat().st_mode & 0o777 for path in (*wanted, "local")], [0o600] * 3 + [0o700])
        self.assertCountEqual(os.listdir(root / "local"), ["keys", "my settings.ini"])

    def test_each_parallel_worker_gets_them(self):
        self.commit({".worktreeinclude": ".env\n"})
        self.write(".env", "A=1\n")
        self.write("node_modules/pad/index.js", "\n")
        needs = "ls .env node_modules/pad"
        self.drive(self.agent(f"{needs} && {FIX_TASK}"), "--parallel 2", goal=goal_that_needs(needs))
        self.assert_counters(iterations=2)

    def test_the_old_code_of_repro_gets_them(self):
        self.write("node_modules/pad/index.js", "\n")
        agent = self.agent(f"{FIX}; echo true > tests/test_new.sh")
        check = "ls node_modules/pad && { [ ! -e tests/test_new.sh ] || sh tests/test_new.sh; }"
        options = f"--repro --max-iterations 1 {self.reviewed_by(self.agent(APPROVE))}"
        self.assertIn("passes there too", self.drive(agent, options, check=check, code=10).text)


class Python(Workspaces):
    def install_editable(self, venv):
        """A real virtual environment, with what `pip install -e .` leaves in it."""
        self.commit({"pyproject.toml": "", "src/parts.py": "STATE = 'broken'\n"})
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        (site,) = venv.glob("lib/*/site-packages")
        (site / "__editable__.parts-1.pth").write_text(f"{self.project}/src\n")
        launcher = venv / "bin/check"
        launcher.write_text(f"#!{venv}/bin/python\nimport parts\nassert parts.STATE == 'fixed'\n")
        launcher.chmod(0o755)

    def test_a_copied_environment_runs_and_tests_the_worktree(self):
        self.install_editable(self.project / ".venv")
        agent = self.agent("sed -i s/broken/fixed/ src/parts.py")
        self.assertNotIn("warning", self.drive(agent, "--worktree", check=".venv/bin/check").text)
        self.assertIn("broken", self.read("src/parts.py"))

    def test_an_active_environment_with_an_editable_install_is_warned_of(self):
        self.install_editable(self.tmp / "venv")
        env = {"PATH": f"{self.tmp}/venv/bin:{self.env['PATH']}"}
        self.assertRegex(self.drive(self.agent(FIX), "--worktree", env=env).text, "warning: .*editable install")

    def test_pythonpath_is_warned_of_if_it_leads_into_the_checkout(self):
        elsewhere = self.drive(self.agent(FIX), "--worktree", env={"PYTHONPATH": f"src:{self.project}-2"})
        self.assertNotIn("PYTHONPATH", elsewhere.text)
        inside = {"PYTHONPATH": f"/opt:{self.project}/src"}
        run = self.drive(self.agent(FIX_TASK), "--parallel 2", goal=contract("alpha", "beta"), env=inside)
        self.assertEqual(run.text.count("warning: PYTHONPATH"), 1)


class WorseBaseline(Workspaces):
    def setUp(self):
        super().setUp()
        self.write(".env", "A=1\n")

    def test_a_check_that_passes_only_in_the_checkout(self):
        self.assert_refused("--worktree", ".env", ".worktreeinclude", "--setup", check="test -f .env")
        self.assertFalse((self.project / ".raphael-loop").exists())

    def test_a_check_that_fails_there_for_another_reason_and_works_once_that_is_added(self):
        self.assert_refused("--worktree", "ignores: .env", "No such file", check=ENV_CHECK)
        self.write(".worktreeinclude", ".env\n")
        self.in_worktree(check=ENV_CHECK)

    def test_a_missing_module_is_no_red_test(self):
        self.write("local/helper.py", "")
        test = "import unittest, local.helper\nclass T(unittest.TestCase):\n    def test(self): self.fail()\n"
        self.commit({"test_it.py": test})
        self.assert_refused("--worktree", "local", "No module named", check=f"{sys.executable} -m unittest test_it")

    def test_a_folder_beside_the_checkout(self):
        (self.project / ".env").unlink()
        (self.tmp / "library").mkdir()
        self.assert_refused("--worktree", "--setup", check=f"ls ../library && {CHECK}")

    def test_a_program_that_only_the_checkout_has(self):
        self.write("local/runner", "#!/bin/sh\nexit 1\n").chmod(0o755)
        self.assert_refused("--worktree", "local/runner", ".worktreeinclude", check="local/runner")

    def test_in_parallel_and_the_same_command_goes_on_with_setup(self):
        goal = goal_that_needs("cat .env")
        self.assert_refused("--parallel 2", ".env", ".worktreeinclude", goal=goal)
        self.drive(self.agent(FIX_TASK), "--parallel 2 --setup 'touch .env'", goal=goal)

    def test_in_parallel_before_the_planner_is_called(self):
        self.assert_refused("--parallel 2 --plan", ".env", check=ENV_CHECK)

    def test_a_check_that_is_flaky_is_not_taken_for_worse(self):
        flaky = self.script("flaky", f'mkdir "$OUT/once" && exit 3; {CHECK}')
        self.in_worktree(self.reviewed_by(self.agent(APPROVE)), check=flaky)

    def test_no_check_runs_in_the_checkout_without_a_reason(self):
        (self.project / ".env").unlink()
        self.in_worktree(check=f"touch ran; {CHECK}")
        self.assertFalse((self.project / "ran").exists())


class NewGoal(Workspaces):
    def test_after_a_success_it_starts_from_the_present_checkout(self):
        first = self.in_worktree()
        self.commit({"docs/guide.md": "Newer.\n"})
        second = self.in_worktree()
        self.assertEqual((second / "docs/guide.md").read_text(), "Newer.\n")
        self.assertEqual((first / "src/alpha/value.txt").read_text(), "fixed\n")

    def test_a_contracts_success_is_repeated_only_for_the_same_checkout(self):
        agent = self.agent(FIX)
        first = self.in_worktree(agent=agent, goal=contract())
        self.assertEqual((self.in_worktree(agent=agent, goal=contract()), agent.calls), (first, 1))
        self.write("src/alpha/value.txt", "broken again\n")
        self.assertNotEqual(self.in_worktree(agent=agent, goal=contract()), first)

    def test_an_exhausted_goal_gets_no_new_budget_without_fresh(self):
        agent = self.agent("echo $N > src/alpha/tried")
        for _ in range(2):
            first = self.in_worktree("--max-iterations 1", agent, code=10)
        self.assertEqual(agent.calls, 1)
        self.assertFalse((self.in_worktree("--fresh") / "src/alpha/tried").exists())
        self.assertTrue((first / "src/alpha/tried").exists())

    def test_fresh_cancels_the_open_goal_in_the_earlier_worktree(self):
        first = self.in_worktree(agent=self.agent("raphael ask Why"), code=13)
        self.in_worktree("--fresh")
        self.assertEqual(self.cli("status --json", cwd=first).json["outcome"], "cancelled")

    def test_in_a_new_clone_at_the_same_path(self):
        first = self.in_worktree(agent=self.agent("echo mine > src/work; raphael ask Why"), code=13)
        shutil.rmtree(self.project)
        self.new_project("project")
        self.assertFalse((self.in_worktree() / "src/work").exists())
        self.assertEqual((first / "src/work").read_text(), "mine\n")

    def test_a_worktree_that_a_kill_left_half_made_is_made_again(self):
        run = self.launch(self.agent(FIX), f"--worktree --setup {self.script('setup', f'touch half; {HANG}')}")
        setup = self.pid("hung", run)
        self.assertIn("another process", self.drive(self.agent(FIX), "--worktree", code=1).err)
        run.kill()
        os.kill(setup, signal.SIGKILL)
        self.assertFalse((self.in_worktree() / "half").exists())
        self.assertEqual((self.git("worktree", "list").count("\n"), self.git("branch").count("\n")), (2, 2))
