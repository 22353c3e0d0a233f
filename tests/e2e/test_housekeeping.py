"""Goals are found from the checkout, taken along to another path, and pruned."""

import os
import shutil
from pathlib import Path

from harness import APPROVE, CHECK, FIX, FIX_ONE, GOAL, Case, alive, contract, usage

VALUE = "src/alpha/value.txt"
ASK = 'raphael ask "Which one?"'


class Housekeeping(Case):
    def in_worktree(self, body, options="", code=0, **more):
        """Run a goal with --worktree, and return the worktree."""
        status = self.drive(self.agent(body), f"--worktree --json {options}", code=code, **more).json
        return Path(status["project_root"])

    def listed(self):
        return {goal["name"]: goal for goal in self.cli("list --json").json["goals"]}

    def move(self):
        self.project = self.project.rename(self.tmp / "elsewhere")


class FromTheCheckout(Housekeeping):
    def test_the_views_see_a_worktree_goal(self):
        worktree = self.in_worktree(FIX, f"--goal {GOAL}")
        self.assertEqual(self.listed()[GOAL]["worktree"], str(worktree))
        self.assertIn(str(worktree), self.cli("list").out)
        self.assertEqual(self.cli("status --json", cwd=self.project / "src").json["outcome"], "succeeded")
        self.assertIn("+fixed", self.cli(f"diff --goal {GOAL}").out)
        self.assertIn(str(worktree), self.status("next")["command"])
        self.assertIn('no goal "other"', self.cli("status --goal other", code=3).err)
        self.assertFalse((self.project / ".raphael-loop").exists())

    def test_it_is_steered_and_resumed_from_the_checkout(self):
        agent = self.agent(f"if [ $N = 1 ]; then {ASK}; else {FIX}; fi")
        self.drive(agent, "--worktree", code=13)
        self.cli("steer", "Mind the walrus")
        self.cli("resume --answer", "That one")
        self.assertIn("Mind the walrus", agent.prompt(2))
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_the_checkouts_open_goal_comes_first_and_a_shared_id_names_its_worktree(self):
        self.init()
        worktree = self.in_worktree(FIX, f"--goal {GOAL}")
        self.assertEqual(list(self.listed()), [GOAL, f"{GOAL}@{worktree.name}"])
        self.assertEqual(self.status("outcome"), "running")
        self.assertEqual(self.cli(f"status --json --goal {GOAL}").json["outcome"], "running")
        self.assertEqual(self.cli(f"status --json --goal {GOAL}@{worktree.name}").json["outcome"], "succeeded")

    def test_of_several_open_ones_none_is_guessed(self):
        for name in "one", "two":
            self.in_worktree(ASK, f"--goal {name}", code=13)
        self.assertRegex(self.cli("cancel", code=2).err, "one, two.*--goal")
        self.cli("cancel --goal two")
        self.assertEqual(self.status("goal_id"), "one")

    def test_advice_for_an_ended_goal_names_it_once_another_could_be_meant(self):
        self.drive(self.agent(FIX_ONE), "--goal here --max-iterations 1", check=self.faults(3), code=10)
        self.in_worktree(FIX, "--goal there")
        self.assertEqual(self.status("goal_id"), "there")
        self.assertIn("here/state.json", self.cli("status --json --goal here").json["next"]["command"])


class Moved(Housekeeping):
    def exhaust(self):
        self.worker, self.check = self.agent(f"{FIX_ONE}; {usage(100)}"), self.faults(3)
        self.drive(self.worker, "--max-iterations 2", check=self.check, code=10)

    def test_a_person_takes_a_goal_along_with_its_spend(self):
        self.exhaust()
        self.move()
        self.assertIn("amend --moved", self.refusal("status", code=3)["message"])
        self.assertIn("amend --moved", self.refusal("amend --max-iterations 3 --reason More", code=3)["message"])
        self.refusal("amend --moved", env={"RAPHAEL_ROLE": "worker"})
        self.refusal("amend --moved --max-iterations 3", code=2)
        self.assertIn("moved", self.cli("list").out)
        self.cli("amend --moved --max-iterations 3 --reason Moved")
        self.cli("resume")
        self.assert_counters(iterations=3, tokens=300)
        self.assertIn(f"moved to {self.project}", self.cli("log").out)
        self.assert_sound()

    def test_by_itself_it_changes_only_the_place_and_may_be_repeated(self):
        self.drive(self.agent(FIX))
        self.move()
        for _ in range(2):
            self.cli("amend --moved")
        status = self.status()
        self.assertEqual((status["outcome"], status["revision"]), ("succeeded", 1))
        self.assertEqual(len(self.events("moved")), 1)
        self.assertIn("-broken", self.cli("diff").out)
        self.assert_sound()

    def test_a_copy_is_taken_over_without_ending_the_originals_agent(self):
        agent = self.agent('echo $$ > "$OUT/agent.pid"; sleep 60')
        runner = self.launch(agent)
        pid = self.pid("agent", runner)
        copy = shutil.copytree(self.project, self.tmp / "copy", symlinks=True)
        self.cli("amend --moved", cwd=copy)
        self.cli("cancel", cwd=copy)
        self.assertTrue(alive(pid))
        self.cli("cancel")
        runner.expect(12)

    def test_a_goal_under_another_id_is_not_taken(self):
        self.init()
        shutil.copytree(self.folder, self.folder.with_name("other"))
        self.cli("amend --moved --goal other", code=3)

    def test_a_finished_goal_bars_no_new_one(self):
        self.drive(self.agent(FIX), goal=contract())
        self.write(VALUE, "broken\n")
        self.move()
        self.drive(self.agent(FIX), goal=contract())
        self.assertEqual(self.read(VALUE), "fixed\n")
        self.assertEqual([goal["moved"] for goal in self.listed().values()], [False, True])

    def test_a_move_gives_the_same_request_no_new_budget(self):
        self.exhaust()
        self.move()
        self.assertIn("amend --moved", self.drive(self.worker, "--max-iterations 2", check=self.check, code=3).err)
        self.cli("run Another --check", CHECK, "--agent-cmd", self.agent(FIX))

    def test_a_copy_of_a_finished_goal_does_not_trouble_a_session(self):
        self.drive(self.agent(FIX))
        self.move()
        self.assertEqual(self.hook("claude/Stop").text.strip(), "")

    def test_an_open_goal_still_bars_a_new_one(self):
        self.init()
        self.move()
        self.assertIn("amend --moved", self.drive(self.agent(FIX), code=3).err)


class Prune(Housekeeping):
    def prune(self, options=""):
        """The names of what was removed, and for each of the others why it was kept."""
        result = self.cli(f"prune --json {options}").json
        removed = [item["name"] for item in result["removed"]]
        return removed, {item["name"]: item["kept_because"] for item in result["kept"]}

    def assert_kept(self, name, words):
        removed, kept = self.prune()
        self.assertEqual(removed, [])
        self.assertIn(words, kept[name])

    def test_a_dry_run_says_what_a_real_one_does(self):
        self.drive(self.agent(FIX), "--goal done")
        self.write(".raphael-loop/.latest.tmp-Ab12Cd", "do")
        self.write(".raphael-loop/.draft/snapshots/half", "")
        self.assertIn("Would remove goal done", self.cli("prune --dry-run").out)
        self.assertEqual(self.prune("--dry-run"), ([".latest.tmp-Ab12Cd", ".draft", "done"], {}))
        self.assertEqual(self.prune(), ([".latest.tmp-Ab12Cd", ".draft", "done"], {}))
        self.assertEqual((self.listed(), self.read(VALUE)), ({}, "fixed\n"))
        self.assertIn("nothing to remove", self.cli("prune").out)

    def test_it_is_for_people_and_needs_no_goal(self):
        self.assertEqual(self.prune(), ([], {}))
        self.assertFalse((self.project / ".raphael-loop").exists())
        self.cli("prune", env={"RAPHAEL_ROLE": "worker"}, code=1)

    def test_a_goal_that_can_go_on_or_cannot_be_read_is_kept(self):
        self.drive(self.agent(FIX_ONE), "--goal spent --max-iterations 1", check=self.faults(3), code=10)
        self.init()
        self.write(".raphael-loop/ruin/state.json", "ruined")
        removed, kept = self.prune()
        self.assertEqual((removed, sorted(kept)), ([], sorted([GOAL, "ruin", "spent"])))

    def test_uncommitted_work_that_the_goal_overwrote_keeps_it(self):
        self.write(VALUE, "my own attempt\n")
        self.drive(self.agent(FIX), "--goal done")
        self.commit()
        self.assert_kept("done", VALUE)
        self.commit({VALUE: "my own attempt\n"})
        self.commit({VALUE: "later\n"})
        self.assertEqual(self.prune(), (["done"], {}))

    def test_verified_work_that_left_the_tree_keeps_it(self):
        self.drive(self.agent(FIX), "--goal done")
        self.git("checkout", "--", ".")
        self.assert_kept("done", VALUE)

    def test_an_ignored_file_that_an_agent_removed_keeps_it(self):
        self.commit({".gitignore": ".env\n"})
        self.write(".env", "KEY=1\n")
        self.drive(self.agent(f"git clean -fdxq; {FIX}"), f"--goal done {self.reviewed_by(self.agent(APPROVE))}")
        self.assert_kept("done", ".env has gone")
        self.cli("restore .env")
        self.assertEqual(self.prune(), (["done"], {}))

    def test_a_persons_version_that_an_agent_overwrote_keeps_it(self):
        self.drive(self.agent(f"echo $N > {VALUE}; [ $N = 1 ] && {ASK} || {FIX}"), "--goal done", code=13)
        self.write(VALUE, "mine\n")
        self.cli("resume --answer Either")
        self.assert_kept("done", "kept/")
        self.commit({VALUE: "mine\n"})
        self.commit({VALUE: "fixed\n"})
        self.assertEqual(self.prune(), (["done"], {}))

    def test_what_restore_replaced_keeps_it(self):
        self.init()
        self.write("docs/guide.md", "A day's work.\n")
        self.cli("restore docs/guide.md")
        self.cli("cancel")
        self.assert_kept(GOAL, "docs/guide.md")

    def test_a_worktree_goes_once_its_work_is_on_its_branch(self):
        worktree = self.in_worktree(FIX, "--goal done")
        self.assert_kept("done", VALUE)
        self.git("-C", worktree, "commit", "-qam", "Mend it")
        self.assertEqual(self.prune(), (["done"], {}))
        self.assertFalse(worktree.exists())
        self.assertNotIn(str(worktree), self.git("worktree", "list"))
        self.assertEqual(self.git("show", f"raphael/done:{VALUE}"), "fixed\n")

    def test_by_products_and_what_the_checkout_still_has_keep_no_worktree(self):
        self.write("notes.txt", "not committed\n")
        self.in_worktree(FIX, "--goal done --commit", check=f"echo log > check.log; {CHECK}")
        (self.project / "notes.txt").rename(self.out / "notes.txt")
        self.assert_kept("done", "notes.txt")
        (self.out / "notes.txt").rename(self.project / "notes.txt")
        self.assertEqual(self.prune(), (["done"], {}))

    def test_what_a_person_left_in_a_worktree_keeps_it(self):
        self.commit({".gitignore": ".env\nnode_modules\n"})
        worktree = self.in_worktree(FIX, "--goal done --commit")
        self.write(worktree / "node_modules/pad/index.js", "\n")
        for name in "notes.txt", ".env":
            self.write(worktree / name, "mine\n")
            self.assert_kept("done", name)
            (worktree / name).unlink()
        self.git("worktree", "lock", worktree)
        self.assert_kept("done", "locked")
        self.git("worktree", "unlock", worktree)
        self.git("-C", worktree, "checkout", "-q", "--detach")
        self.git("-C", worktree, "commit", "-q", "--allow-empty", "-m", "On no branch")
        self.assert_kept("done", "no branch")
        self.git("-C", worktree, "branch", "saved")
        self.assertEqual(self.prune(), (["done"], {}))

    def test_a_worktree_whose_goal_is_open_is_kept(self):
        self.in_worktree(ASK, "--goal asking", code=13)
        self.assert_kept("asking", "open")

    def test_a_worktree_without_a_goal_goes_after_a_day(self):
        worktree = self.in_worktree(FIX, "--goal done --commit")
        shutil.rmtree(worktree / ".raphael-loop")
        self.assert_kept("done", "no goal")
        os.utime(worktree, (0, 0))
        self.assertEqual(self.prune(), (["done"], {}))
