"""A person's changes are never taken for the goal's, and nothing of theirs is lost."""

import json
import os
import shutil
import time

from harness import APPROVE, CHECK, FIX, REJECT, Case, contract

LINES = "".join(f"line {number}\n" for number in range(12))
SECOND_CALL = f'[ "$N" = 1 ] || {FIX}'


class Repository(Case):
    def stop_after_one_call(self, work="", options=""):
        """An exhausted goal whose agent did `work`, and that will mend the project in its next call."""
        self.worker = self.agent(f'if [ "$N" = 1 ]; then :; {work}\nelse {FIX}; fi')
        self.drive(self.worker, f"--max-iterations 1 {options}", code=10)

    def go_on(self, code=0):
        if self.status("outcome") != "running":
            self.cli("amend --max-iterations 4 --reason More")
        return self.cli("resume", code=code)

    def changes(self):
        return [change["path"] for change in self.status("changes")]

    def committed(self):
        return self.git("show", "--name-only", "--format=").split()

    def replace(self, path, old, new):
        self.write(path, self.read(path).replace(old, new))

    def colleague_pushes(self, path, text):
        """To a remote that is made at the first call."""
        remote = self.tmp / "remote"
        if not remote.exists():
            self.git("clone", ".", str(remote))
            self.git("remote", "add", "origin", str(remote))
        (remote / path).write_text(text)
        self.git("-C", str(remote), "add", "--all")
        self.git("-C", str(remote), "commit", "--author=Colleague <c@example.invalid>", "--message=Theirs")

    def pull(self):
        self.git("pull", "--rebase", "--autostash", "origin", "main")


class BetweenRuns(Repository):
    def test_what_changed_after_an_outcome_is_adopted_listed_and_not_committed(self):
        self.stop_after_one_call(options="--commit --allow src --on-violation restore")
        self.write("docs/guide.md", "Half a thought\n")
        self.write("src/mine.txt", "Mine\n")
        self.assertEqual(self.status("violations"), [])
        self.go_on()
        self.assertEqual(self.read("docs/guide.md"), "Half a thought\n")
        self.assertEqual((self.changes(), self.committed()), (["src/alpha/value.txt"],) * 2)
        self.assertIn("adopted as your own: docs/guide.md, src/mine.txt", self.status("interventions"))
        self.assert_sound()

    def test_so_is_what_changed_while_the_runner_waited(self):
        go = self.out / "go"
        agent = self.agent(f'[ "$N" = 1 ] && raphael wait --for-file {go} --reason CI; {SECOND_CALL}')
        run = self.launch(agent, "--allow src")
        self.until(lambda: "waiting until" in run.text, run)
        self.write("docs/guide.md", "Mine\n")
        go.touch()
        run.expect(0)
        self.assertEqual(self.changes(), ["src/alpha/value.txt"])

    def test_an_agents_violation_stays_one_and_a_persons_lines_in_that_file_stay_theirs(self):
        self.commit({"docs/guide.md": LINES})
        self.stop_after_one_call("echo agent >> docs/guide.md", "--allow src")
        self.replace("docs/guide.md", "line 0", "mine")
        self.cli("amend --max-iterations 4 --reason More")
        self.assertEqual(self.status("violations"), ["docs/guide.md"])
        self.cli("restore docs/guide.md")
        self.assertEqual(self.read("docs/guide.md"), LINES.replace("line 0", "mine"))

    def test_where_both_changed_the_same_lines_a_copy_is_kept_and_the_file_is_not_committed(self):
        self.stop_after_one_call("echo agent > docs/guide.md", "--commit")
        self.write("docs/guide.md", "agent, and then me\n")
        self.go_on()
        (copy,) = self.folder.glob("kept/*/docs/guide.md")
        self.assertEqual(copy.read_text(), "agent, and then me\n")
        self.assertEqual(self.committed(), ["src/alpha/value.txt"])
        self.assertEqual([left["path"] for left in self.status("commits")["uncommitted"]], ["docs/guide.md"])

    def test_it_stops_before_it_asks_back_lines_that_a_person_wrote_into_a_violation(self):
        self.stop_after_one_call("echo agent > docs/guide.md", "--allow src")
        self.write("docs/guide.md", "Written properly\n")
        self.cli("amend --max-iterations 4 --reason More")
        self.assertIn("same lines of docs/guide.md", self.cli("resume --on-violation restore", code=13).text)
        self.assertEqual((self.read("docs/guide.md"), self.worker.calls), ("Written properly\n", 1))
        self.cli("restore docs/guide.md")
        self.go_on()

    def test_an_amended_commit_and_a_stash_that_came_back_change_no_ownership(self):
        self.commit({"docs/guide.md": LINES})
        self.stop_after_one_call("echo agent >> docs/guide.md", "--commit --freeze tests")
        self.git("stash")
        self.write("tests/more.sh", "# Mine\n")
        self.git("add", "tests")
        self.git("commit", "--amend", "--no-edit")
        self.git("stash", "pop")
        self.go_on()
        self.assertEqual(self.committed(), ["docs/guide.md", "src/alpha/value.txt"])

    def test_no_commit_undoes_what_a_reset_brought_into_the_branch(self):
        self.commit({"docs/guide.md": LINES})
        self.stop_after_one_call("echo agent >> docs/guide.md", "--commit")
        self.colleague_pushes("docs/guide.md", LINES.replace("line 0", "theirs"))
        self.git("fetch", "origin")
        self.git("reset", "origin/main")
        self.go_on()
        self.assertIn("theirs", self.git("show", "HEAD:docs/guide.md"))

    def test_a_person_can_still_restore_their_own_mistake(self):
        self.stop_after_one_call()
        self.cli("amend --max-iterations 4 --reason More")
        for path in "docs/guide.md", "src/beta/value.txt":
            (self.project / path).unlink()
        for path in "docs/guide.md", "src/beta/value.txt":
            self.cli("restore", path)
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_a_pull_joins_the_baseline_and_the_goals_lines_stay_its_own(self):
        self.commit({"docs/guide.md": LINES})
        self.stop_after_one_call("echo agent >> docs/guide.md", "--commit --freeze tests")
        self.colleague_pushes("tests/other.sh", "# A colleague's.\n")
        self.colleague_pushes("docs/guide.md", LINES.replace("line 0", "theirs"))
        self.pull()
        self.go_on()
        self.assertEqual(self.changes(), ["docs/guide.md", "src/alpha/value.txt"])
        self.assertNotIn("theirs", self.cli("diff").out)
        self.assertEqual(self.git("show", "--numstat", "--format=", "--", "docs"), "1\t0\tdocs/guide.md\n")
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_a_commit_of_the_goals_work_leaves_it_the_goals(self):
        self.stop_after_one_call("echo agent > docs/guide.md", "--allow src")
        self.commit()
        self.cli("amend --max-iterations 4 --reason More")
        self.assertEqual(self.status("violations"), ["docs/guide.md"])

    def test_it_stops_where_a_commit_and_the_goal_changed_the_same_lines(self):
        self.stop_after_one_call("echo agent > docs/guide.md")
        self.commit({"docs/guide.md": "mine\n"})
        self.assertIn("docs/guide.md", self.go_on(code=13).text)
        self.go_on(code=13)
        self.assertEqual(self.worker.calls, 1)
        self.cli("approve --change docs/guide.md")
        self.go_on()
        self.assertEqual(self.changes(), ["src/alpha/value.txt"])

    def test_uncommitted_work_that_an_agent_wiped_outlives_a_commit_to_its_lines(self):
        for name, work in ("reset", "git reset -q --hard"), ("overwritten", "echo agent > docs/guide.md"):
            with self.subTest(name):
                self.new_project(name)
                self.write("docs/guide.md", "My draft\n")
                self.stop_after_one_call(work)
                self.commit({"docs/guide.md": "Something else\n"})
                if name == "overwritten":
                    self.go_on(code=13)
                    self.cli("approve --change docs/guide.md")
                self.go_on()
                self.assertEqual([copy.read_text() for copy in self.folder.glob("kept/*/docs/*")], ["My draft\n"])

    def test_it_stops_on_another_branch_until_the_person_is_back(self):
        self.stop_after_one_call()
        self.git("switch", "--create", "other")
        self.commit({"docs/other.md": "Other\n"})
        self.assertIn("began on main, but the project is now on other", self.go_on(code=13).text)
        self.git("switch", "main")
        self.go_on()
        self.assertEqual((self.changes(), self.worker.calls), (["src/alpha/value.txt"], 2))

    def test_it_stops_in_the_middle_of_a_merge(self):
        self.colleague_pushes("docs/guide.md", "Theirs\n")
        self.commit({"docs/other.md": "Mine\n"})
        self.stop_after_one_call()
        self.git("pull", "--no-rebase", "--no-commit", "origin", "main")
        self.assertIn("in the middle of a merge", self.go_on(code=13).text)
        self.git("commit", "--no-edit")
        self.go_on()

    def test_an_agent_may_start_a_branch_of_its_own(self):
        self.stop_after_one_call("git switch -qc fix; git commit -qm Empty --allow-empty")
        self.go_on()

    def test_what_changed_after_a_runner_died_is_neither_committed_nor_asked_back(self):
        agent = self.agent(f'[ "$N" = 1 ] && kill -KILL $PPID; {SECOND_CALL}')
        self.drive(agent, "--commit --allow src --on-violation restore", code=-9)
        os.utime(self.folder / "runner.lock", (time.time() - 60,) * 2)
        self.write("src/mine.txt", "Mine\n")
        self.write("docs/guide.md", "Mine\n")
        self.assertIn("docs/guide.md changed after the last runner died", self.go_on(code=13).text)
        self.cli("approve --change docs/guide.md")
        self.go_on()
        self.assertEqual((self.committed(), self.read("docs/guide.md")), (["src/alpha/value.txt"], "Mine\n"))

    def test_an_ignored_file_that_changed_then_is_kept_too(self):
        self.commit({".gitignore": "local.conf\n"})
        self.drive(self.agent("kill -KILL $PPID"), code=-9)
        os.utime(self.folder / "runner.lock", (time.time() - 60,) * 2)
        self.write("local.conf", "Mine\n")
        self.cli("resume --agent-cmd", self.agent("git clean -fdxq; raphael ask Well?"), code=13)
        self.assertEqual([copy.read_text() for copy in self.folder.glob("kept/*/local.conf")], ["Mine\n"])

    def test_nor_is_a_persons_commit_undone_if_they_pause_and_adopt_nothing(self):
        agent = self.agent(f'[ "$N" = 1 ] && kill -KILL $PPID; {SECOND_CALL}')
        self.drive(agent, "--commit --allow src --on-violation restore", code=-9)
        os.utime(self.folder / "runner.lock", (time.time() - 60,) * 2)
        self.commit({"docs/guide.md": "Mine\n"})
        self.cli("pause")
        self.go_on(code=13)
        self.go_on()
        self.assertEqual(self.git("show", "HEAD:docs/guide.md"), "Mine\n")


class PulledByAnAgent(Repository):
    PULL = "git pull -q --rebase --autostash origin main"
    THEIRS = LINES.replace("line 0", "theirs")

    def restores_theirs(self, work, path="tests/suite.txt", **more):
        """The agent's `work` changes a frozen file that a colleague changed too."""
        self.drive(self.agent(f'if [ "$N" = 1 ]; then {work}; fi; {FIX}'), self.OPTIONS, **more)
        self.assertEqual((self.read(path), self.git("show", f"HEAD:{path}")), (self.THEIRS,) * 2)
        self.assertEqual(self.git("status", "--porcelain"), "")

    OPTIONS = "--commit --freeze tests --on-violation restore"

    def setUp(self):
        super().setUp()
        self.commit({"tests/suite.txt": LINES})

    def test_a_colleagues_new_file_that_it_then_edits(self):
        self.colleague_pushes("tests/ne\tw *.txt", self.THEIRS)
        self.restores_theirs(f"{self.PULL}; echo agent | tee -a tests/ne*.txt", "tests/ne\tw *.txt")

    def test_a_colleagues_new_file_that_it_then_removes(self):
        self.colleague_pushes("tests/new.txt", self.THEIRS)
        self.restores_theirs(f"{self.PULL}; rm tests/new.txt", "tests/new.txt")

    def test_a_colleagues_lines_below_its_own_commit(self):
        self.colleague_pushes("tests/suite.txt", self.THEIRS)
        self.restores_theirs(f"echo agent >> tests/suite.txt; git commit -qam Agent; {self.PULL}")

    def test_in_a_project_below_the_top(self):
        self.commit({"app/value.txt": "broken\n", "app/tests/suite.txt": LINES})
        self.colleague_pushes("app/tests/suite.txt", self.THEIRS)
        self.colleague_pushes("tests/suite.txt", self.THEIRS)
        work = f"echo agent >> tests/suite.txt; {self.PULL}"
        agent = self.agent(f'if [ "$N" = 1 ]; then {work}; fi; echo fixed > value.txt')
        self.drive(agent, f"--project app {self.OPTIONS}", check="grep fixed value.txt")
        self.assertEqual((self.read("app/tests/suite.txt"), self.committed()), (self.THEIRS, ["app/value.txt"]))

    def test_a_file_that_git_checks_out_with_other_line_endings(self):
        self.commit({".gitattributes": "suite.txt text eol=crlf\n"})
        self.colleague_pushes("tests/suite.txt", self.THEIRS)
        self.drive(self.agent(f"{self.PULL}; {FIX}"), self.OPTIONS)
        self.assertEqual(self.changes(), ["src/alpha/value.txt"])

    def test_a_submodule_that_a_colleague_moved_on(self):
        library = self.project
        self.git("config", "--global", "protocol.file.allow", "always")
        self.new_project("user")
        self.git("submodule", "add", str(library), "lib")
        self.commit()
        self.colleague_pushes("unrelated", "")
        (library / "docs/guide.md").write_text("Newer\n")
        self.git("-C", str(library), "commit", "--all", "--message=Newer")
        self.git("-C", str(self.tmp / "remote"), "submodule", "update", "--init", "--remote")
        self.colleague_pushes("unrelated", "")
        self.drive(self.agent(f"{self.PULL}; git submodule -q update; touch lib/own; {FIX}"))
        self.assertEqual(self.read("lib/docs/guide.md"), "Newer\n")
        self.assertEqual(self.changes(), ["lib/own", "src/alpha/value.txt"])

    def test_the_users_uncommitted_lines_stay_in_the_baseline(self):
        self.colleague_pushes("tests/suite.txt", self.THEIRS)
        self.write("tests/suite.txt", LINES + "mine\n")
        self.drive(self.agent(f'if [ "$N" = 1 ]; then git reset -q --hard; {self.PULL}; fi; {FIX}'), self.OPTIONS)
        self.assertEqual(self.read("tests/suite.txt"), self.THEIRS + "mine\n")

    def test_it_stops_where_they_overlap_with_the_colleagues(self):
        self.colleague_pushes("tests/suite.txt", self.THEIRS)
        self.write("tests/suite.txt", LINES.replace("line 0", "mine"))
        run = self.drive(self.agent(f"git reset -q --hard; {self.PULL}"), self.OPTIONS, code=13)
        self.assertIn("tests/suite.txt changed both here and by a colleague's commit", run.text)
        self.assertEqual(self.read("tests/suite.txt"), self.THEIRS)

    def test_going_back_past_a_colleagues_commit_is_its_own_change(self):
        self.colleague_pushes("tests/suite.txt", self.THEIRS)
        self.pull()
        self.drive(self.agent(f"git reset -q --hard HEAD~; {FIX}"), "--freeze tests --max-iterations 1", code=(10, 11))
        self.assertEqual(self.status("violations"), ["tests/suite.txt"])


class UnderHooks(Repository):
    def test_colleagues_commits_join_the_baseline(self):
        self.attach()
        self.colleague_pushes("docs/guide.md", "Theirs\n")
        self.pull()
        self.fix()
        self.assertIsNone(self.stop())
        self.assertEqual((self.status("outcome"), self.changes()), ("succeeded", ["src/alpha/value.txt"]))

    def test_neither_a_push_nor_another_name_makes_a_violation_a_colleagues(self):
        self.colleague_pushes("unrelated", "")
        self.attach()
        self.commit({"docs/pushed.md": "Pushed\n"})
        self.git("push", "origin", "main:topic")
        self.write("docs/guide.md", "Renamed\n")
        self.git("commit", "--all", "--author=Agent <agent@example.invalid>", "--message=Mine")
        self.stop()
        self.assertEqual(self.status("violations"), ["docs/guide.md", "docs/pushed.md"])


class IgnoreRules(Repository):
    def test_what_was_ignored_stays_the_users(self):
        self.commit({".gitignore": ".env\ndata/\nlocal.*\n"})
        self.write(".env", "KEY=1\n")
        self.write("data/db", "rows")
        self.stop_after_one_call(options="--commit")
        self.write("local.conf", "Mine\n")
        self.cli("amend --max-iterations 4 --reason More")
        agent = self.agent(f"echo dist > .gitignore; git add -A; {FIX}")
        self.cli("resume --agent-cmd", agent, "--review-agent-cmd", self.agent(APPROVE))
        self.assertEqual((self.changes(), self.committed()), ([".gitignore", "src/alpha/value.txt"],) * 2)

    def test_a_file_that_a_later_rule_hides_is_a_doubt_and_is_not_committed(self):
        for number, rules in enumerate([".gitignore", ".git/info/exclude"]):
            with self.subTest(rules):
                self.new_project(f"project{number}")
                reviewer = self.agent(APPROVE)
                agent = self.agent(f"echo words.py >> {rules}; touch src/words.py; {FIX}")
                status = self.drive(agent, f"--commit --json {self.reviewed_by(reviewer)}").json
                self.assertIn("src/words.py", [doubt["path"] for doubt in status["suspects"]])
                self.assertEqual(reviewer.calls, 1)
                self.assertNotIn("src/words.py", self.committed())
                self.assertIn({"path": "src/words.py", "reason": "git ignores it"}, status["commits"]["uncommitted"])

    def test_a_hidden_file_of_an_agents_shows_once_the_rule_is_mended(self):
        self.commit({".gitignore": "lib/\n"})
        self.stop_after_one_call("mkdir src/lib; touch src/lib/words.py")
        self.cli("amend --max-iterations 4 --reason More")
        self.cli("resume --agent-cmd", self.agent(f"> .gitignore; {FIX}"), "--review-agent-cmd", self.agent(APPROVE))
        self.assertIn("src/lib/words.py", self.changes())

    def test_one_that_a_person_wrote_to_meanwhile_is_then_not_committed(self):
        self.commit({".gitignore": "lib/\n"})
        self.stop_after_one_call("mkdir src/lib; touch src/lib/words.py", "--commit")
        self.write("src/lib/words.py", "# Mine\n")
        self.cli("amend --max-iterations 4 --reason More")
        self.cli("resume --agent-cmd", self.agent(f"> .gitignore; {FIX}"), "--review-agent-cmd", self.agent(APPROVE))
        self.assertEqual(self.committed(), [".gitignore", "src/alpha/value.txt"])

    def test_a_line_in_the_local_excludes_that_hides_nothing_is_nothing(self):
        reviewer = self.agent(REJECT)
        agent = self.agent(f"echo '**/.claude/worktrees/' >> .git/info/exclude; {FIX}")
        self.drive(agent, self.reviewed_by(reviewer))
        self.assertEqual(self.changes(), ["src/alpha/value.txt"])


class NothingIsLost(Repository):
    def test_git_clean_takes_neither_the_snapshots_nor_the_spend(self):
        self.write("notes.txt", "precious\n")
        agent = self.agent("git clean -fdxq; git stash -q --all")
        for _ in range(2):
            self.drive(agent, "--max-iterations 1", code=10)
        self.assertEqual(agent.calls, 1)
        self.cli("restore notes.txt")
        self.assertEqual(self.git("status", "--porcelain"), "?? notes.txt\n")
        self.cli("amend --max-iterations 2 --reason More")
        self.assert_sound()

    def test_small_ignored_files_can_be_restored_as_the_person_last_left_them(self):
        self.commit({".gitignore": ".env\ndata/\n"})
        self.write(".env", "KEY=1\n").chmod(0o640)
        self.write("data/seed.csv", "rows")
        self.stop_after_one_call("echo DEBUG=1 >> .env")
        self.cli("restore .env")
        self.assertEqual(self.read(".env"), "KEY=1\n")
        self.write(".env", "KEY=2\n")
        self.cli("amend --max-iterations 2 --reason More")
        self.cli("resume --agent-cmd", self.agent("git clean -fdxq"), code=10)
        self.cli("restore .env data")
        self.assertEqual((self.read(".env"), self.read("data/seed.csv")), ("KEY=2\n", "rows"))
        self.assertEqual((self.project / ".env").stat().st_mode & 0o777, 0o640)

    def test_a_success_names_the_deleted_files_that_git_cannot_give_back(self):
        self.commit({".gitignore": ".env\n", "old.txt": "tracked\n"})
        files = {".env": "KEY=1\n", "my notes.txt": "precious\n"}
        for path, text in files.items():
            self.write(path, text)
        agent = self.agent(f"git clean -fdxq; rm old.txt; {FIX}")
        run = self.drive(agent, self.reviewed_by(self.agent(APPROVE)))
        self.assertEqual(self.status("lost_files"), list(files))
        command = self.status("restore_command")
        self.assertIn(command, run.text)
        self.cli(command.removeprefix("raphael "))
        self.assertEqual({path: self.read(path) for path in files}, files)
        self.assertEqual(self.status("lost_files"), [])

    def test_nor_under_hooks(self):
        self.attach()
        self.git("clean", "-fdx")
        self.assertTrue(self.stop())
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_a_state_that_an_agent_removed_brings_no_new_budget(self):
        agent = self.agent(f'[ "$N" = 1 ] && git clean -ffdxq; {SECOND_CALL}')
        self.drive(agent, f"--notify 'cat > {self.out}/news'", code=3)
        self.assertEqual(json.loads(self.noted("news"))["continuation"], "needs-human")
        self.assertIn("--fresh", self.drive(agent, code=3).err)
        self.assertEqual(agent.calls, 1)
        self.drive(agent, "--fresh")

    def test_a_person_may_delete_a_goals_folder(self):
        self.stop_after_one_call()
        shutil.rmtree(self.folder)
        self.drive(self.worker, "--max-iterations 1")

    def test_also_while_its_runner_waits(self):
        agent = self.agent(f'[ "$N" = 1 ] && raphael wait --seconds 600; {SECOND_CALL}')
        run = self.launch(agent)
        self.until(lambda: "waiting until" in run.text and self.events("quiet-began"), run)
        self.folder.rename(self.out / "gone")
        run.expect(3)
        self.drive(agent)

    def test_a_damaged_state_is_news_too(self):
        self.drive(self.agent('echo ruined > "$RAPHAEL_STATE"'), f"--notify 'cat > {self.out}/news'", code=3)
        self.assertIn("state.json", json.loads(self.noted("news"))["reason"])

    def test_a_file_first_saved_during_a_check_can_be_restored_as_the_person_last_left_it(self):
        save = 'case $(cat "$OUT"/*.calls | wc -l) in 0) mkdir -p notes; echo first;; 1) echo second;; *) exit 1;; esac'
        check = self.script("saves", f"text=$({save}) && echo $text > notes/draft.md; {CHECK}")
        self.drive(self.agent("echo $N > src/tried"), "--max-iterations 1", check=check, code=10)
        (self.project / "notes/draft.md").unlink()
        self.cli("restore notes/draft.md")
        self.assertEqual(self.read("notes/draft.md"), "second\n")
        self.write("notes/draft.md", "third\n")
        self.cli("amend --max-iterations 2 --reason More")
        (self.out / "more.calls").write_text("\n")
        self.cli("resume --agent-cmd", self.agent("git clean -fdq"), code=10)
        self.cli("restore notes/draft.md")
        self.assertEqual(self.read("notes/draft.md"), "third\n")

    def test_a_file_saved_during_a_check_can_be_restored_also_under_the_next_goal(self):
        check = self.script("slow", f'echo in > "$OUT/in"; until [ -e "$OUT/go" ]; do sleep 0.05; done; {CHECK}')
        run = self.launch(self.agent(f"git clean -fdq; {FIX}"), check=check)
        self.until(lambda: self.noted("in"), run)
        self.write("docs/draft.md", "mine\n")
        (self.out / "go").touch()
        run.expect(0)
        self.cli("restore docs/draft.md")
        self.drive(self.agent("git clean -fdq; echo fixed > src/beta/value.txt"), goal=contract("beta", goal_id="next"))
        self.cli("restore docs")
        self.assertEqual(self.read("docs/draft.md"), "mine\n")

    def test_a_folder_that_could_soon_pass_a_gigabyte_draws_a_warning(self):
        self.stop_after_one_call()
        with open(self.folder / "snapshots" / "large", "wb") as sparse:
            sparse.truncate(500_000_000)
        self.assertEqual(self.go_on().text.count("warning: the goal's folder"), 1)
