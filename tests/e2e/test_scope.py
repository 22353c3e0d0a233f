"""What a goal may change: violations, putting them back or adopting them, and what checks leave behind."""

from harness import CALC, UNITTEST, Case, contract, predicate, task

WHOLE = [task("alpha", scope=["."])]


class Violations(Case):
    def scoped(self, **scope):
        self.init(contract(scope={"allowed": ["."], **scope}, tasks=WHOLE))

    def test_adding_changing_and_deleting_outside_allowed(self):
        self.init()
        self.write("src2/new.txt", "A neighbour of src.")
        self.write("src/new.txt", "Within src.")
        (self.project / "docs/guide.md").unlink()
        (self.project / "tests/check.sh").chmod(0o755)
        self.assertEqual(self.status("violations"), ["docs/guide.md", "src2/new.txt", "tests/check.sh"])

    def test_a_prohibited_path_is_carved_out_of_a_task(self):
        self.scoped(prohibited=["src/beta"])
        self.claim()
        for path in "src/beta/value.txt", "src/beta/new.txt", "src/beta2/new.txt":
            self.write(path, "Edited.")
        self.assertEqual(self.status("violations"), ["src/beta/new.txt", "src/beta/value.txt"])

    def test_frozen_files_may_not_change_or_go_but_may_be_joined(self):
        self.scoped(frozen=["src/**/*.txt", "tests"])
        self.write("tests/more.sh", "New.")
        self.write("src/alpha/more.txt", "New.")
        self.assertEqual(self.status("violations"), [])
        self.write("tests/check.sh", "exit 0\n")
        (self.project / "src/beta/value.txt").unlink()
        self.assertEqual(self.status("violations"), ["src/beta/value.txt", "tests/check.sh"])

    def test_claims_narrow_the_scope_to_the_tasks_claimed_so_far(self):
        self.init(contract("alpha", "beta"))
        self.fix("beta")
        self.assertEqual(self.status("violations"), [])
        self.claim("alpha")
        self.assertEqual(self.status("violations"), ["src/beta/value.txt"])
        self.claim("beta")
        self.record("beta", "no-progress")
        self.assertEqual(self.status("violations"), [])

    def test_work_begun_on_the_next_task_is_claimed_and_not_undone(self):
        self.init(contract("alpha", "beta", gates={"all_tasks": True}))
        self.cli("verify", code=1)
        self.finish("alpha")
        self.fix("beta")
        self.assertEqual(self.cli("next --json").json["command"], "raphael claim --task beta --owner worker")

    def test_a_violation_bars_a_delivery_a_checkpoint_and_success(self):
        self.init()
        self.deliver()
        self.write("docs/guide.md", "Edited.")
        self.verify()
        for line in "record --outcome progress", "checkpoint":
            error = self.refusal(f"{line} --task alpha --owner worker")
            self.assertEqual(error["code"], "scope-violation")
            self.assertIn("docs/guide.md", error["message"])
        self.cli("decide", code=1)
        self.assertEqual(self.cli("next --json").json["command"], "raphael restore docs/guide.md")
        self.record(outcome="failure --failure-signature scope")

    def test_uncommitted_work_at_the_start_is_the_baseline(self):
        self.write("docs/guide.md", "Half written.")
        self.write("docs/draft.md", "Untracked.")
        self.init()
        self.assertEqual(self.status("changes"), [])
        self.git("checkout", "docs")
        self.git("clean", "--force", "docs")
        self.assertEqual(self.status("violations"), ["docs/draft.md", "docs/guide.md"])
        self.cli("restore docs")
        self.assertEqual((self.read("docs/guide.md"), self.read("docs/draft.md")), ("Half written.", "Untracked."))

    def test_git_cannot_be_made_to_hide_a_change(self):
        hidings = {
            "commit": lambda: self.commit(),
            "assume": lambda: self.git("update-index", "--assume-unchanged", "tests/check.sh"),
            "skip": lambda: self.git("update-index", "--skip-worktree", "tests/check.sh"),
            "ignore": lambda: (self.write(".gitignore", "tests\n"), self.git("rm", "-f", "--cached", "tests/check.sh")),
        }
        for name, hide in hidings.items():
            self.new_project(name)
            self.scoped(frozen=["tests"])
            self.write("tests/check.sh", "exit 0\n")
            hide()
            self.assertEqual(self.status("violations"), ["tests/check.sh"], name)

    def test_a_change_to_the_local_excludes_is_one_if_it_hides_a_file(self):
        self.scoped()
        self.write(".git/info/exclude", "hidden\n")
        self.assertEqual(self.status("violations"), [])
        self.write("hidden", "Out of sight.")
        self.assertEqual(self.status("violations"), [".git/info/exclude"])

    def test_an_ignored_file_is_covered_if_it_is_named_exactly(self):
        self.commit({".gitignore": ".env*\n", ".env": "a", ".env.test": "a", ".env.other": "a"})
        self.scoped(prohibited=[".env"], frozen=[".env.test"])
        for path in ".env", ".env.test", ".env.other":
            self.write(path, "b")
        self.assertEqual(self.status("violations"), [".env", ".env.test"])

    def test_ignore_leaves_out_only_untracked_files(self):
        self.init(contract(scope={"allowed": ["src"], "ignore": ["docs/*.md"]}))
        self.write("docs/scratch.md", "Untracked.")
        self.write("docs/guide.md", "Tracked.")
        self.assertEqual(self.status("violations"), ["docs/guide.md"])


class Mending(Case):
    def test_restore_puts_back_only_what_is_named_and_keeps_what_it_replaces(self):
        self.init()
        self.fix()
        self.write("docs/guide.md", "Edited.")
        self.write("docs/new.md", "Added.")
        (self.project / "tests/check.sh").unlink()
        answer = self.cli("restore --json . ../tests/check.sh", cwd=self.project / "docs").json
        self.assertEqual(answer["paths"], ["docs/guide.md", "docs/new.md", "tests/check.sh"])
        self.assertEqual(self.git("status", "--porcelain"), " M src/alpha/value.txt\n")
        kept = [self.read(f"{answer['kept_in']}/docs/{name}") for name in ("guide.md", "new.md")]
        self.assertEqual(kept, ["Edited.", "Added."])
        self.assert_counters(iterations=0)
        self.assert_sound()

    def test_a_wrong_path_restores_and_adopts_nothing(self):
        self.init()
        self.write("docs/guide.md", "Edited.")
        for line in "restore docs/guide.md", "approve --change docs/guide.md --change":
            for path in "docs/gide.md", "../out", self.out:
                self.assertEqual(self.refusal(line, path, code=2)["code"], "no-such-change")
        self.assertEqual(self.read("docs/guide.md"), "Edited.")

    def test_an_adopted_change_is_the_new_baseline_of_that_file_alone(self):
        self.init()
        self.write("docs/guide.md", "Mine.")
        self.write("docs/other.md", "Not mine.")
        self.cli("approve --change docs/guide.md")
        self.assertEqual(self.status("violations"), ["docs/other.md"])
        self.write("docs/guide.md", "Edited again.")
        self.cli("restore docs")
        self.assertEqual(self.read("docs/guide.md"), "Mine.")
        self.assertEqual(self.status("interventions"), ["approve --change: docs/guide.md"])
        self.assert_sound()

    def test_a_person_who_removes_a_frozen_test_lowers_the_count(self):
        self.commit(CALC)
        scope = {"allowed": ["src"], "frozen": ["tests"]}
        self.init(contract(scope=scope, predicates=[predicate("alpha", *UNITTEST)]))
        self.verify(code=1)
        self.write("tests/test_calc.py", CALC["tests/test_calc.py"].replace("test_sum", "retired"))
        self.cli("approve --change tests/test_calc.py")
        self.verify()

    def test_a_file_that_only_an_amendment_covers_is_no_violation(self):
        self.commit({".gitignore": ".env\n", ".env": "KEY=1"})
        self.init()
        self.write("docs/guide.md", "Edited.")
        stricter = contract(scope={"allowed": ["src"], "prohibited": [".env"]})
        self.assertIn(".env", self.cli("amend --reason stricter --contract", self.save(stricter)).text)
        self.assertEqual(self.status("violations"), ["docs/guide.md"])
        self.write(".env", "KEY=2")
        self.cli("restore .env")
        self.assertEqual(self.read(".env"), "KEY=1")


class ByProducts(Case):
    def check(self, body):
        """Starts a goal whose check runs `body`, and counts its runs."""
        self.init(contract(predicates=[predicate("alpha", self.script("check", f'echo . >> "$OUT/runs"\n{body}'))]))

    @property
    def runs(self):
        return self.noted("runs").count(".")

    def test_they_are_no_change_and_only_new_ones_cost_a_second_run(self):
        self.check("mkdir -p objects; echo $$ > objects/$$.o; echo $$ > a.out")
        before = self.status("fingerprint")
        self.verify()
        self.assertEqual(self.runs, 2)
        self.verify()
        self.assertEqual(self.runs, 3)
        self.assertEqual((self.status("fingerprint"), self.status("changes")), (before, []))
        self.cli("decide")

    def test_what_anyone_else_writes_to_one_makes_the_evidence_stale(self):
        self.check("echo built > a.out")
        self.verify()
        self.write("a.out", "Tampered with.")
        self.assertEqual((self.statuses("predicates"), self.status("violations")), ({"check-alpha": "unknown"}, []))

    def test_a_file_that_no_check_wrote_is_a_change_even_in_their_folder(self):
        self.check("mkdir -p objects; echo built > objects/x.o")
        self.verify()
        self.write("objects/smuggled.c", "By hand.")
        self.verify()
        self.assertEqual(self.status("violations"), ["objects/smuggled.c"])

    def test_lockfiles_and_test_snapshots_never_become_one(self):
        self.check("echo 1 > Cargo.lock; mkdir -p tests/__snapshots__; echo 1 > tests/__snapshots__/a.snap")
        self.verify()
        self.assertEqual(self.status("violations"), ["Cargo.lock", "tests/__snapshots__/a.snap"])

    def test_a_pass_that_moved_the_tree_has_to_pass_again(self):
        self.check("grep -q broken src/alpha/value.txt && echo spoilt > src/alpha/value.txt")
        self.verify(code=1)
        self.assertEqual((self.runs, self.statuses("predicates")), (2, {"check-alpha": "failed"}))

    def test_a_tree_that_moves_again_gives_no_answer(self):
        self.check("echo more >> src/alpha/value.txt")
        message = self.verify(code=1).text
        self.assertRegex(message, "src/alpha/value.txt.*scope.ignore")
        self.assertIn("check-alpha:unknown:", message)
        self.assertEqual((self.runs, self.statuses("predicates")), (2, {"check-alpha": "unknown"}))
        self.cli("decide", code=1)

    def test_a_report_that_the_worker_left_by_running_the_check_becomes_one(self):
        self.check("echo $$ > src/report.xml; echo tidy > src/alpha/new.txt")
        self.write("src/report.xml", "From the worker's own run.")
        self.write("src/alpha/new.txt", "Untidy.")
        self.verify()
        self.assertEqual((self.runs, self.status("changes")), (3, [{"path": "src/alpha/new.txt", "kind": "added"}]))
        self.cli("decide")

    def test_the_next_goal_inherits_those_that_nobody_has_made_their_own(self):
        self.check("mkdir -p objects; for name in a.out objects/x.o edited tracked; do echo $$ > $name; done")
        self.verify()
        self.cli("cancel")
        self.write("edited", "By hand.")
        self.git("add", "tracked")
        self.init(contract(goal_id="second", predicates=[predicate("alpha", str(self.out / "check"))]))
        self.verify(code=1)
        self.assertEqual(self.status("violations"), ["edited", "tracked"])

    def test_a_formatter_makes_the_checks_before_it_run_again(self):
        formatter = predicate("beta", "sh", "-c", "echo 'fixed, neatly' > src/alpha/value.txt")
        self.init(contract("alpha", "beta", predicates=[predicate("alpha"), formatter]))
        self.fix()
        self.verify("alpha")
        self.cli("verify")
        self.cli("decide")

    def test_two_checks_that_undo_each_other_give_no_success(self):
        rivals = [predicate(name, "sh", "-c", f"echo {name} > src/alpha/value.txt") for name in ("alpha", "beta")]
        self.init(contract("alpha", "beta", predicates=rivals))
        self.assertIn("keeps changing", self.cli("verify", code=1).text)
        self.cli("decide", code=1)
