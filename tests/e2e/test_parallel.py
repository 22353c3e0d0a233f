"""--parallel, --worktree and --commit."""

from harness import FIX, FIX_TASK, HANG, Case, contract, task

THREE = "alpha", "beta", "gamma"


def meet(count):
    """The shell fragment that returns only once this many agents have reached it."""
    return f'touch "$OUT/here.$RAPHAEL_TASK"; until [ $(ls "$OUT"/here.* | wc -l) -ge {count} ]; do sleep 0.05; done'


class Parallel(Case):
    def assert_no_worktree_is_left(self):
        self.assertEqual(len(self.git("worktree", "list").splitlines()), 1)

    def kept_patches(self):
        return "".join(path.read_text() for path in self.folder.rglob("*.patch"))

    def test_workers_run_at_once_each_in_a_prepared_copy_of_the_present_tree(self):
        self.commit({".gitignore": "prepared\n"})
        self.write("uncommitted.txt", "mine\n")
        agent = self.agent(f'{meet(3)}; pwd >> "$OUT/places"; [ -e prepared ] && [ -e uncommitted.txt ] && {FIX_TASK}')
        self.drive(agent, "--parallel 3 --setup 'touch prepared'", goal=contract(*THREE))
        self.assertEqual(len(set(self.noted("places").splitlines()) - {str(self.project)}), 3)
        self.assert_counters(iterations=3)
        self.assert_no_worktree_is_left()
        self.assert_sound()

    def test_tasks_that_overlap_or_depend_take_turns(self):
        tasks = [task("alpha"), task("beta", scope=["src"]), task("gamma", depends_on=["alpha"])]
        alone = 'mkdir "$OUT/busy" || exit; sleep 0.2; rmdir "$OUT/busy"'
        agent = self.agent(f'{alone}; [ "$RAPHAEL_TASK" = alpha ] || grep fixed src/alpha/value.txt && {FIX_TASK}')
        self.drive(agent, "--parallel 3", goal=contract(*THREE, tasks=tasks))
        self.assertEqual(agent.calls, 3)

    def test_the_limit_of_iterations_holds_for_workers_in_hand(self):
        agent = self.agent(FIX_TASK)
        self.drive(agent, "--parallel 3 --max-iterations 2", goal=contract(*THREE), code=10)
        self.assertEqual(agent.calls, 2)
        self.assertEqual(list(self.statuses().values()), ["verified", "verified", "runnable"])

    def test_work_outside_a_tasks_own_scope_is_kept_as_a_patch(self):
        stray = 'mkdir "$OUT/once" 2>/dev/null && echo stray > src/beta/extra.txt'
        agent = self.agent(f'{FIX_TASK}; [ "$RAPHAEL_TASK" = alpha ] && {stray}')
        self.drive(agent, "--parallel 2", goal=contract("alpha", "beta"))
        self.assertFalse((self.project / "src/beta/extra.txt").exists())
        self.assertIn("+stray", self.kept_patches())
        self.assertEqual(agent.tasks.count("alpha"), 2)

    def test_work_that_conflicts_with_an_edit_of_the_users_is_kept_as_a_patch(self):
        agent = self.agent(f"{FIX}; echo mine > {self.project}/src/alpha/value.txt")
        self.drive(agent, "--parallel 2 --max-iterations 1", goal=contract(), code=10)
        self.assertEqual(self.read("src/alpha/value.txt"), "mine\n")
        self.assertIn("+fixed", self.kept_patches())

    def test_a_signal_loses_no_workers_work(self):
        runner = self.launch(
            self.agent(f"{FIX_TASK}; {meet(2)}; {HANG}"), "--parallel 2", goal=contract("alpha", "beta")
        )
        self.pid("hung", runner)
        runner.child.terminate()
        runner.expect(143)
        self.assertEqual(self.git("diff", "--name-only").split(), ["src/alpha/value.txt", "src/beta/value.txt"])
        self.assert_no_worktree_is_left()

    def test_a_failed_setup_calls_no_agent(self):
        agent = self.agent(FIX_TASK)
        failed = self.drive(agent, "--parallel 2 --setup 'echo no registry; exit 7'", goal=contract(*THREE), code=2)
        self.assertIn("no registry", failed.err)
        self.assertEqual(agent.calls, 0)
        self.assert_no_worktree_is_left()

    def test_it_needs_git(self):
        self.new_project("plain", git=False)
        for option in "--parallel 2", "--worktree", "--commit":
            self.assertIn("git", self.drive(self.agent(FIX), option, code=2).err)


class Worktree(Case):
    def test_the_checkout_is_left_alone_and_the_same_command_finds_the_goal_again(self):
        agent = self.agent(f"if [ $N = 1 ]; then raphael wait --seconds 3600; kill -TERM $PPID; else {FIX}; fi")
        self.drive(agent, "--worktree --commit", code=143)
        status = self.drive(agent, "--worktree --commit --json").json
        self.assertEqual(status["counters"]["iterations"], 2)
        self.assertEqual(self.git("status", "--porcelain"), "")
        (branch,) = set(self.git("branch", "--format=%(refname:short)").split()) - {"main"}
        self.assertEqual(self.git("show", f"{branch}:src/alpha/value.txt"), "fixed\n")

    def test_the_summary_and_the_checkout_both_say_where_the_work_is(self):
        status = self.drive(self.agent(FIX), "--worktree --json").json
        self.assertIn(f"{status['project_root']}, and are not committed", status["next"]["message"])
        self.assertIn(status["project_root"], self.cli("status").text)


class Commit(Case):
    def test_each_checkpoint_is_committed_without_the_users_work(self):
        self.write("docs/guide.md", "Staged.\n")
        self.git("add", "docs")
        self.write("src/beta/notes.txt", "mine\n")
        agent = self.agent(f'{FIX_TASK}; echo theirs >> "src/$RAPHAEL_TASK/notes.txt"')
        self.assertIn("src/beta/notes.txt", self.drive(agent, "--commit", goal=contract("alpha", "beta")).text)
        self.assertEqual(self.git("log", "--format=%s").splitlines(), ["Mend beta.", "Mend alpha.", "Work"])
        self.assertEqual(self.git("status", "--porcelain"), "M  docs/guide.md\n?? src/beta/notes.txt\n")
        trailers = self.git("log", "-1", "--format=%(trailers)")
        self.assertIn("Raphael-Goal: mend-parts", trailers)
        self.assertNotIn("Raphael-Evidence", trailers)  # the checked tree had the user's work too

    def test_a_tasks_text_cannot_forge_a_trailer(self):
        tasks = [task("alpha", deliverable="--amend $(id)\n\nSigned-off-by: Someone"), task("beta")]
        self.drive(self.agent(FIX_TASK), "--commit", goal=contract("alpha", "beta", tasks=tasks))
        self.assertIn("--amend $(id)", self.git("log", "--format=%s"))
        self.assertNotIn("Signed-off-by", self.git("log"))
