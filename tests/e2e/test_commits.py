"""--commit makes the commits that a careful colleague would."""

import drivers
from drivers import Scenario
from harness import APPROVE, FIX, FIX_TASK, REJECT, Case, contract, task


class Commits(Case):
    def git_hook(self, name, body):
        self.write(f".git/hooks/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)

    def committed(self, commit="HEAD"):
        return self.git("show", "--name-only", "--format=", commit).split()

    def message(self):
        return self.git("log", "-1", "--format=%B")

    def left(self):
        return {change["path"]: change["reason"] for change in self.status("commits")["uncommitted"]}

    def assert_nothing_committed(self):
        self.assertNotIn("Raphael-Goal", self.git("log", "--all"))


class Hooks(Commits):
    def test_all_of_them_run_and_see_only_the_commit(self):
        self.write("docs/guide.md", "Staged by me\n")
        self.git("add", "docs")
        self.git_hook("pre-commit", f"git diff --cached --name-only > {self.out}/staged")
        self.git_hook("prepare-commit-msg", 'echo "Prepared: $2" >> "$1"')
        self.git_hook("commit-msg", 'echo "Change-Id: I1" >> "$1"')
        self.git_hook("post-commit", f"git rev-parse HEAD > {self.out}/told")
        self.drive(self.agent(FIX), "--commit")
        self.assertEqual(self.noted("staged"), "src/alpha/value.txt")
        self.assertIn("\nPrepared: message\nChange-Id: I1\n", self.message())
        self.assertEqual(self.noted("told"), self.git("rev-parse", "HEAD").strip())
        self.assertEqual(self.git("status", "--porcelain"), "M  docs/guide.md\n")

    def test_a_complaint_goes_to_the_worker(self):
        self.commit({".husky/pre-commit": "! git grep --cached -n TODO src\n"})
        (self.project / ".husky/pre-commit").chmod(0o755)
        self.git("config", "core.hooksPath", ".husky")
        agent = self.agent(f'{FIX}; [ "$N" = 1 ] && echo TODO >> src/alpha/value.txt')
        self.drive(agent, "--commit")
        self.assertIn("src/alpha/value.txt:2:TODO", agent.prompt(2))
        self.assertEqual(self.git("show", "HEAD:src/alpha/value.txt"), "fixed\n")
        self.assertIsNone(self.status("commits")["failure"])
        self.assert_sound()

    def test_one_that_is_never_answered_blocks_the_goal(self):
        self.git_hook("pre-commit", 'echo "no: $GH_TOKEN"; exit 1')
        run = self.drive(self.agent(FIX), "--commit", env={"GH_TOKEN": "s3cr3t-4f9a1c77"}, code=11)
        self.assertIn("pre-commit hook refused", run.out)
        self.assertNotIn("s3cr3t", run.text + (self.folder / "events.jsonl").read_text())
        self.assert_nothing_committed()

    def test_no_verify_skips_them(self):
        self.git_hook("pre-commit", "exit 1")
        self.drive(self.agent(FIX), "--commit --no-verify")
        self.assertEqual(self.committed(), ["src/alpha/value.txt"])

    def test_what_one_rewrote_is_checked_again_and_each_task_keeps_its_commit(self):
        self.git_hook("pre-commit", "! sed -i 's/^fixed$/fixed;/w /dev/stdout' src/*/value.txt | grep .")
        agent = self.agent(FIX_TASK)
        self.drive(agent, "--commit", goal=contract("alpha", "beta"))
        self.assertEqual(self.committed("HEAD~") + self.committed(), ["src/alpha/value.txt", "src/beta/value.txt"])
        self.assertEqual((self.git("show", "HEAD~:src/alpha/value.txt"), agent.calls), ("fixed;\n", 2))
        self.assertIn(f"Raphael-Fingerprint: {self.fingerprint()}", self.message())

    def test_a_file_that_one_makes_and_stages_is_checked_and_committed_but_not_the_users(self):
        self.write("notes.txt", "Mine\n")
        self.git_hook("pre-commit", "mkdir -p gen; cat src/*/value.txt > gen/all; git add --all; touch hook.log")
        self.drive(self.agent(FIX), "--commit")
        self.assertEqual(self.committed(), ["gen/all", "src/alpha/value.txt"])

    def test_they_find_what_git_would_give_them(self):
        self.git("sparse-checkout", "set", "src", "tests")
        self.git_hook("pre-commit", '. git-sh-setup; git diff --quiet && [ "$GIT_AUTHOR_NAME" = Tester ]')
        self.drive(self.agent(FIX), "--commit")
        self.assertEqual(self.committed(), ["src/alpha/value.txt"])

    def test_a_rewrite_that_breaks_the_check_is_not_committed(self):
        self.git_hook("pre-commit", "echo mangled > src/alpha/value.txt; git add src")
        self.drive(self.agent(FIX), "--commit --max-iterations 2", code=(10, 11))
        self.assert_nothing_committed()

    def test_one_that_rewrites_every_time_ends_the_committing(self):
        self.git_hook("pre-commit", "echo stamp >> src/alpha/value.txt")
        self.drive(self.agent(FIX), "--commit")
        self.assertIn("each time", self.status("commits")["failure"])
        self.assert_nothing_committed()

    def test_a_complaint_about_the_message_makes_the_workers_word_the_subject(self):
        self.git_hook("commit-msg", "grep -q '^fix: ' \"$1\" || { echo 'the subject needs a type'; exit 1; }")
        word = 'echo "Commit subject: \\"fix: mend $RAPHAEL_TASK\\""'
        agent = self.agent(f'{FIX_TASK}; grep -q "needs a type" "${{0%.sh}}.$N" && {word}; echo Done.')
        self.drive(agent, "--commit", goal=contract("alpha", "beta"))
        self.assertEqual(self.git("log", "-2", "--format=%s"), "fix: mend beta\nfix: mend alpha\n")
        self.assertIn("Mend beta.\n\nThe agent's account: Done.\n", self.message())
        self.assertEqual(agent.tasks, ["alpha", "alpha", "beta"])

    def test_one_that_no_subject_answers_costs_one_call_and_is_then_told(self):
        self.git_hook("commit-msg", "echo 'sign it off'; exit 1")
        agent = self.agent(FIX)
        self.drive(agent, "--commit")
        self.assertIn("sign it off", self.status("commits")["failure"])
        self.assertEqual(agent.calls, 2)
        self.assert_nothing_committed()

    def test_a_new_worktree_gets_hooks_that_git_ignores(self):
        self.write(".husky/_/.gitignore", "*\n")
        self.write(".husky/_/pre-commit", f"pwd > {self.out}/ran\n").chmod(0o755)
        self.git("config", "core.hooksPath", ".husky/_")
        status = self.drive(self.agent(FIX), "--worktree --commit --json").json
        self.assertEqual((self.noted("ran"), status["commits"]["uncommitted"]), (status["project_root"], []))

    def test_the_goal_is_not_locked_while_one_runs_and_a_cancel_ends_it(self):
        self.git_hook("pre-commit", f"echo $$ > {self.out}/hook.pid; exec sleep 120")
        run = self.launch(self.agent(FIX), "--commit")
        pid = self.pid("hook", run)
        self.cli("cancel")
        run.expect(12)
        self.assert_gone(pid)
        self.assert_nothing_committed()


class Signing(Commits):
    def sign_with(self, body):
        self.git("config", "commit.gpgsign", "true")
        self.git("config", "gpg.program", self.script("signer", body))

    def test_commits_are_signed_where_the_user_signs(self):
        self.sign_with(r"cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo SIGNATURE")
        self.drive(self.agent(FIX), "--commit")
        self.assertIn("gpgsig SIGNATURE", self.git("cat-file", "commit", "HEAD"))

    def test_none_is_made_unsigned(self):
        self.sign_with("exit 1")
        self.drive(self.agent(FIX), "--commit")
        self.assert_nothing_committed()
        self.assertEqual(self.git("status", "--porcelain"), " M src/alpha/value.txt\n")


class Content(Commits):
    def test_the_message_says_what_was_done_and_takes_no_trailer_from_the_agent(self):
        self.drive(self.agent(f"{FIX}; rm docs/guide.md; printf 'Mended it.\\nSigned-off-by: X'"), "--commit")
        self.assertIn("Changes src/alpha/value.txt.\n\nRemoves docs/guide.md.", self.message())
        trailers = self.git("log", "-1", "--format=%(trailers:keyonly)").split()
        self.assertEqual(trailers, [f"Raphael-{key}" for key in ("Goal", "Task", "Fingerprint", "Evidence")])

    def test_one_that_is_not_the_checked_tree_carries_no_evidence(self):
        self.write("docs/guide.md", "Mine, uncommitted\n")
        self.drive(self.agent(FIX), "--commit")
        self.assertEqual(self.committed(), ["src/alpha/value.txt"])
        self.assertNotRegex(self.message(), "Evidence|Fingerprint")

    def test_nor_one_of_a_project_that_was_checked_beside_uncommitted_changes(self):
        agent = self.agent("echo fixed > alpha/value.txt; echo Needed > ../docs/guide.md")
        self.drive(agent, "--project src --commit", check="grep -q Needed ../docs/guide.md")
        self.assertEqual(self.committed(), ["src/alpha/value.txt"])
        self.assertNotRegex(self.message(), "Evidence|Fingerprint")

    def test_nor_one_that_lacks_a_by_product_which_the_agent_wrote_over(self):
        check = "[ -e src/table ] || echo empty > src/table; grep full src/table"
        self.drive(self.agent(f"{FIX}; echo full > src/table"), "--commit", check=check)
        self.assertIn("by-product", self.left()["src/table"])
        self.assertNotRegex(self.message(), "Evidence|Fingerprint")

    def test_a_new_secret_is_committed_only_if_the_scope_names_it(self):
        key = "echo -----BEGIN OPENSSH PRIVATE KEY-----"
        agent = self.agent(f"{FIX}; touch src/.env src/.env.example src/test.pem; {key} > src/deploy")
        self.drive(agent, "--commit --allow src --allow src/test.pem")
        self.assertEqual(self.committed(), ["src/.env.example", "src/alpha/value.txt", "src/test.pem"])
        self.assertEqual(list(self.left()), ["src/.env", "src/deploy"])

    def test_nothing_of_a_rejected_task_goes_with_the_next(self):
        tasks = [task(name, scope=["src"], predicate_ids=["check-alpha"]) for name in ("one", "two")]
        goal = contract(tasks=tasks, gates={"review": "each-task", "all_tasks": True})
        self.fix()
        self.commit()
        reviewer = self.agent(f'if [ "$RAPHAEL_TASK" = one ]; then {REJECT}; else {APPROVE}; fi')
        agent = self.agent('echo $N | tee "src/$RAPHAEL_TASK.txt" >> src/both.txt')
        self.drive(agent, f"--commit {self.reviewed_by(reviewer)}", goal=goal, code=11)
        self.assertEqual((self.committed(), list(self.left())), (["src/two.txt"], ["src/both.txt", "src/one.txt"]))

    def test_nothing_that_the_final_review_rejects(self):
        self.drive(self.agent(FIX), f"--commit --review {self.reviewed_by(self.agent(REJECT))}", code=11)
        self.assert_nothing_committed()
        self.assertEqual(list(self.left()), ["src/alpha/value.txt"])

    def test_nothing_that_an_agents_reset_took_out_of_a_persons_commit(self):
        self.commit({"docs/guide.md": "Mine\n", "docs/more.md": "Mine\n"})
        self.drive(self.agent(f"git reset -q HEAD~; echo agent >> docs/guide.md; {FIX}"), "--commit")
        self.assertEqual(self.committed(), ["src/alpha/value.txt"])

    def test_none_goes_to_another_branch(self):
        self.drive(self.agent(f"git switch -qc fix; {FIX}"), "--commit")
        self.assert_nothing_committed()
        self.assertIn("began on main", self.status("commits")["failure"])

    def test_none_is_made_during_a_cherry_pick(self):
        self.drive(self.agent(f"git update-ref CHERRY_PICK_HEAD HEAD; {FIX}"), "--commit")
        self.assertIn("a cherry-pick", self.status("commits")["failure"])


class WhatIsLeft(Commits):
    def test_it_is_in_the_summary_the_status_and_the_report(self):
        run = self.drive(self.agent(f"{FIX}; touch .git/index.lock"), "--commit")
        for text in run.out, self.cli("status").out, self.cli("report").out, self.cli("report --format html").out:
            self.assertIn("not committed", text)
            self.assertIn("index.lock", text)
        self.assertEqual(self.left(), {"src/alpha/value.txt": "the commit failed"})

    def test_not_once_it_is_restored(self):
        self.drive(self.agent("touch src/one src/two"), "--commit --max-iterations 1", code=10)
        self.cli("restore src/one")
        self.assertEqual((list(self.left()), self.status("commits")["uncommitted_count"]), (["src/two"], 1))
        self.assert_sound()

    def test_merging_is_advised_only_when_the_work_is_on_the_branch(self):
        self.assertIn("merge its branch", self.drive(self.agent(FIX), "--worktree --commit").out)
        library = self.project
        self.new_project("user")
        self.git("-c", "protocol.file.allow=always", "submodule", "add", str(library), "lib")
        self.commit()
        agent = self.agent("echo fixed > lib/src/alpha/value.txt")
        run = self.drive(agent, "--worktree --commit", check="grep -q fixed lib/src/alpha/value.txt")
        self.assertNotIn("merge its branch", run.out)
        self.assertIn("lib/src/alpha/value.txt: it lies in a submodule", run.out)


class EveryDriver(drivers.Driven):
    def prepare(self, scenario):
        super().prepare(scenario)
        hook = "#!/bin/sh\nsed -i s/untidy/tidy/ src/alpha/value.txt; ! git grep --cached TODO src\n"
        self.write(".git/hooks/pre-commit", hook).chmod(0o755)


drivers.add_tests(
    EveryDriver,
    {
        "complaint": Scenario(
            contract(),
            "succeeded",
            {"iterations": 2, "recoveries": 1, "stalls": 1},
            f'{FIX}; [ "$N" = 1 ] && echo TODO >> src/alpha/value.txt',
            options="--commit",
            commits=1,
        ),
        "rewrite": Scenario(
            contract(),
            "succeeded",
            {"iterations": 1},
            "echo fixed untidy > src/alpha/value.txt",
            options="--commit",
            commits=1,
        ),
    },
)
