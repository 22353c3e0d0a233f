"""The best tree, and the ratchet that holds a goal to it."""

import sys

from harness import APPROVE, FIX, HANG, Case, Page

METRIC = "--metric '([0-9]+) problems'"
PATIENT = "--max-stalls 9 --max-repeats 9"


class Scores(Case):
    def setUp(self):
        super().setUp()
        self.commit({"src/score": "52 problems\n", "tests/score.sh": "cat src/score\n"})

    def scorer(self, *figures, more=""):
        """Attempt N notes the figure that it finds, and sets it to the Nth of these."""
        return self.agent(f"""cut -d' ' -f1 src/score >> "$OUT/found"
            echo "$(echo {" ".join(map(str, figures))} | cut -d' ' -f$RAPHAEL_ITERATION) problems" > src/score
            {more}""")

    def improve(self, agent, iterations, options="--at-most 30", code=10, check="sh tests/score.sh"):
        return self.drive(agent, f"{METRIC} --max-iterations {iterations} {options}", check=check, code=code)

    def assert_score(self, figure):
        self.assertEqual(self.read("src/score"), f"{figure} problems\n")


class Best(Scores):
    def test_it_is_named_shown_and_brought_back(self):
        self.improve(self.scorer(43, 54, 55, more="touch src/by-$N"), 3)
        self.assertEqual([self.status("best")[key] for key in ("iteration", "measure")], [1, 43])
        self.assertIn("restore --best", self.cli("status").out)
        self.assertIn("+54 problems", self.cli("diff --iteration 2").out)
        self.assertEqual(self.refusal("diff --iteration 4")["code"], "no-snapshot")
        kept_in = self.cli("restore --best --json").json["kept_in"]
        self.assertEqual(self.git("status", "--porcelain"), " M src/score\n?? src/by-1\n")
        self.assert_score(43)
        self.assertEqual(self.read(f"{kept_in}/src/score"), "55 problems\n")
        self.assertNotIn("restore --best", self.cli("status").out)
        self.assertEqual(self.cli("restore --best --json").json["paths"], [])
        self.assert_sound()

    def test_it_is_the_start_if_every_attempt_was_worse(self):
        self.improve(self.scorer(60, 70), 2)
        self.cli("restore --best")
        self.assert_score(52)

    def test_a_tree_with_a_violation_or_a_broken_check_is_not_it(self):
        more = """case $N in 2) rm docs/guide.md;; 3) git checkout docs; echo >> tests/score.sh;; esac"""
        agent = self.scorer(43, 35, 33, more=more)
        self.improve(agent, 3, f"--check 'sh tests/score.sh' --at-most 30 {PATIENT}", check="test -e docs/guide.md")
        self.assertEqual(self.status("best")["iteration"], 1)
        self.cli("restore --best")
        self.assertEqual(self.git("status", "--porcelain"), " M src/score\n")

    def test_more_checks_that_pass_go_before_the_measure(self):
        agent = self.scorer(45, 35, more=f"git checkout src/alpha; [ $N = 2 ] || {FIX}")
        self.improve(agent, 2, "--check 'sh tests/score.sh' --at-most 30", check="sh tests/check.sh alpha")
        self.assertEqual(self.status("best")["iteration"], 1)

    def test_what_a_person_changed_since_stays(self):
        self.improve(self.scorer(43, 54), 2)
        self.write("docs/guide.md", "Mine.\n")
        self.write("src/mine", "Mine.\n")
        self.assertIn("src/mine", self.cli("restore --best").out)
        self.assert_score(43)
        self.assertEqual((self.read("docs/guide.md"), self.read("src/mine")), ("Mine.\n", "Mine.\n"))

    def test_a_worker_that_made_things_worse_is_told_how_to_undo_it(self):
        agent = self.agent("""case $N in
            1) echo 43 problems > src/score;;
            2) echo 54 problems > src/score;;
            3) $(grep -o 'raphael restore --[a-z]*' "$OUT/agent0.3") && cp src/score "$OUT/undone";;
            esac""")
        self.improve(agent, 3)
        self.assertEqual(self.noted("undone"), "43 problems")
        self.assertNotIn("restore --best", agent.prompt(2))

    def test_hundreds_of_files_come_back_with_their_modes_and_the_others_are_kept(self):
        self.commit({f"src/many/{number}": f"old {number}\n" for number in range(150)})
        (self.project / "src/many/1").chmod(0o755)
        (self.project / "src/many/2").chmod(0o600)
        self.commit()
        modes = {path: path.stat().st_mode for path in self.project.glob("src/many/*")}
        self.improve(self.scorer(60, more="sed -i s/old/new/ src/many/*; rm src/many/[12]"), 1)
        kept = self.project / self.cli("restore --best --json").json["kept_in"]
        self.assertEqual(self.git("status", "--porcelain"), "")
        self.assertEqual({path: path.stat().st_mode for path in modes}, modes)
        self.assertEqual((kept / "src/many/7").read_text(), "new 7\n")
        self.assertEqual(kept.stat().st_mode & 0o077, 0)

    def test_what_a_person_changed_between_two_attempts_stays(self):
        agent = self.scorer(43, 54)
        self.improve(agent, 1)
        self.write("docs/guide.md", "Mine.\n")
        self.cli("amend --max-iterations 2 --reason more")
        self.cli("resume", code=10)
        self.cli("restore --best")
        self.assert_score(43)
        self.assertEqual(self.read("docs/guide.md"), "Mine.\n")

    def test_restore_needs_one_thing_to_put_back(self):
        self.init()
        self.assertEqual(self.refusal("restore", code=2)["code"], "missing-option")
        self.assertEqual(self.refusal("restore --best src", code=2)["code"], "conflicting-options")


class Ratchet(Scores):
    def test_each_attempt_starts_from_the_best_and_hears_of_the_last(self):
        agent = self.scorer(43, 54, 40, 47, more="touch src/by-$N")
        self.improve(agent, 4, "--at-most 30 --keep-best")
        self.assertEqual(self.noted("found").split(), ["52", "43", "43", "40"])
        self.assertEqual(self.git("status", "--porcelain"), " M src/score\n?? src/by-1\n?? src/by-3\n")
        self.assert_score(40)
        self.assertIn("+54 problems", agent.prompt(3))
        self.assertNotIn("made things worse", agent.prompt(3))
        self.assertNotIn("+54 problems", agent.prompt(4))
        self.assert_counters(stalls=1)
        self.assert_sound()

    def test_the_report_tells_kept_attempts_from_discarded_ones(self):
        self.improve(self.scorer(43, 54, 40), 3, "--at-most 30 --keep-best")
        self.cli("report -o", self.out / "report.html")
        page = Page((self.out / "report.html").read_text())
        rows = [attributes.get("class") for tag, attributes in page.elements if tag == "tr"]
        self.assertEqual([row for row in rows if row in ("kept", "undone")], ["kept", "undone", "kept"])
        self.assertIn("iteration 3: measure 40", page.text)

    def test_it_needs_no_metric_and_no_git(self):
        self.new_project("plain", git=False)
        self.write("src/faults.txt", "FAIL a\nFAIL b\nFAIL c\n")
        self.write("tests/faults.sh", "! grep FAIL src/faults.txt\n")
        agent = self.agent("if [ $N = 2 ]; then echo FAIL d >> src/faults.txt; else sed -i 1d src/faults.txt; fi")
        self.drive(agent, "--keep-best", check="sh tests/faults.sh")
        self.assertEqual(agent.calls, 4)

    def test_a_violation_is_undone_with_its_attempt(self):
        agent = self.scorer(43, 20, more="[ $N = 1 ] || echo >> tests/score.sh")
        self.improve(agent, 2, "--at-most 30 --keep-best")
        self.assertEqual(self.git("status", "--porcelain"), " M src/score\n")
        self.assert_score(43)

    def test_a_persons_work_before_and_between_runs_is_never_undone(self):
        self.write("docs/guide.md", "Before.\n")
        agent = self.scorer(43, 54, 60, 70)
        self.improve(agent, 2, f"--at-most 30 --keep-best {PATIENT}")
        self.write("src/score", "45 problems\n")
        self.write("src/mine", "Between.\n")
        self.cli("amend --max-iterations 4 --reason more")
        self.cli("resume", code=10)
        self.assertEqual(self.noted("found").split(), ["52", "43", "45", "45"])
        self.assert_score(45)
        self.assertEqual((self.read("docs/guide.md"), self.read("src/mine")), ("Before.\n", "Between.\n"))

    def test_a_persons_work_during_a_hold_is_never_undone(self):
        agent = self.scorer(43, 54, 60, more="[ $N != 2 ] || raphael ask 'Go on?'")
        self.improve(agent, 3, "--at-most 30 --keep-best", code=13)
        self.write("src/mine", "Mine.\n")
        self.cli("resume --answer yes", code=10)
        self.assert_score(43)
        self.assertEqual(self.read("src/mine"), "Mine.\n")

    def test_an_attempt_that_a_kill_cut_short_is_judged_like_any(self):
        agent = self.scorer(43, 54, 60, more=f"[ $N != 2 ] || {{ {HANG}; }}")
        runner = self.launch(agent, f"{METRIC} --at-most 30 --max-iterations 3 --keep-best", check="sh tests/score.sh")
        self.pid("hung", runner)
        runner.kill()
        self.cli("resume", code=10)
        self.assertEqual(self.noted("found").split(), ["52", "43", "43"])
        self.assert_score(43)

    def test_the_goal_ends_on_the_best_when_its_time_is_up(self):
        agent = self.scorer(43, 54, more=f"[ $N != 2 ] || {{ {HANG}; }}")
        self.improve(agent, 9, "--at-most 30 --keep-best --max-minutes 0.1")
        self.assertNotEqual(self.read("src/score"), "54 problems\n")

    def test_python_does_not_take_a_file_that_is_put_back_for_the_discarded_one(self):
        self.commit({".gitignore": "__pycache__/\n", "src/score.py": "print('52 problems')\n"})
        del self.env["PYTHONDONTWRITEBYTECODE"]
        show = f"{sys.executable} -c 'import src.score'"
        # Each attempt begins in a fresh second, so that its check and its undoing fall into the same one.
        agent = self.agent(f"""{show} >> "$OUT/found"
            {sys.executable} -c 'import time; time.sleep(1.03 - time.time() % 1)'
            sed -i s/52/6$N/ src/score.py""")
        self.improve(agent, 3, "--at-most 30 --keep-best", check=show, code=(10, 11))
        self.assertEqual(self.noted("found").splitlines(), ["52 problems"] * 3)

    def test_a_verified_task_of_a_list_is_kept_although_no_check_is_better(self):
        self.write("plan.md", "- [ ] One\n- [ ] Two\n")
        agent = self.agent("touch src/$RAPHAEL_TASK; [ $N != 2 ] || rm docs/guide.md")
        words = ["--check", "test -e docs/guide.md", "--agent-cmd", agent, "--review-agent-cmd", self.agent(APPROVE)]
        self.cli("run --from plan.md --keep-best", *words)
        self.assertEqual(agent.tasks, ["one", "two", "two"])
        self.assertEqual(self.git("status", "--porcelain", "src", "docs"), "?? src/one\n?? src/two\n")


class Noise(Scores):
    def noisy(self, *offsets):
        """A check whose runs add these to the figure, in turn."""
        return self.script(
            "noisy",
            f"""echo >> "$OUT/runs"; run=$(( ($(wc -l < "$OUT/runs") - 1) % {len(offsets)} + 1 ))
            offset=$(echo {" ".join(map(str, offsets))} | cut -d' ' -f$run)
            echo $(( $(cut -d' ' -f1 src/score) + offset )) problems""",
        )

    def test_the_median_ranks_and_a_gain_within_the_spread_is_none(self):
        self.improve(self.scorer(49, 40, 38), 3, "--at-most 10 --runs 3 --keep-best", check=self.noisy(4, 1, 0))
        self.assertEqual(self.noted("found").split(), ["52", "52", "40"])
        self.assertEqual(self.status("best")["measure"], 41)

    def test_each_run_has_to_reach_the_target(self):
        self.improve(self.scorer(28), 1, "--at-most 30 --runs 3", check=self.noisy(0, 4, 1))


class NoTarget(Scores):
    def test_minimize_goes_on_until_the_stalls_end_it_and_tells_the_gain(self):
        run = self.improve(self.scorer(43, 26, 30, 26, 27), 9, "--minimize", code=11)
        self.assertIn("from 52 to 26 (-50.0%)", run.text)
        self.assert_counters(iterations=5)
        self.assert_score(26)

    def test_maximize_goes_on_until_the_limit(self):
        self.improve(self.scorer(60, 55), 2, "--maximize")
        self.assertIn("from 52 to 60", self.status("reason"))
        self.assert_score(60)

    def test_a_figure_from_a_check_that_crashes_is_no_gain(self):
        self.commit({"tests/score.sh": "cat src/score; test ! -e src/crash\n"})
        self.improve(self.scorer(43, 1, more="[ $N = 1 ] || touch src/crash"), 2, "--minimize")
        self.assert_score(43)

    def test_a_direction_needs_a_metric_and_no_contrary_target(self):
        for options in "--minimize", f"{METRIC} --minimize --maximize", f"{METRIC} --maximize --at-most 3":
            self.assertIn("imize", self.drive(self.agent(""), options, code=2).err)
