"""What counts as done: the tests' own word, known failures, doubts, the second opinion and the stronger proofs."""

import json
import re
import shlex
import subprocess
import sys
from textwrap import dedent

from drivers import Driven, Scenario, add_tests
from harness import APPROVE, CALC, CHECK, FIX, FIX_CALC, OBJECTIVE, REJECT, Case, contract, predicate, task
from test_chain import claude_fails, claude_is_limited

DISCOVER = f"{sys.executable} -m unittest discover -s tests"
STOPPED = 10, 11
GREEN = {**CALC, "src/calc.py": "def add(a, b):\n    return a + b\n"}
OLD_FAILURE = "import unittest\nclass Old(unittest.TestCase):\n    def test_needs_a_database(self): self.fail()\n"
MENDED = "grep -q fixed src/alpha/value.txt"
YES, NO = '{"verdict":"approve","findings":[]}', '{"verdict":"reject","findings":["there is no export"]}'


def put(path, text):
    """The shell fragment with which an agent writes a file."""
    return f'mkdir -p "$(dirname "{path}")"; printf %s {shlex.quote(dedent(text))} > "{path}"\n'


def new_test(statement):
    body = f"import unittest\nfrom src import calc\nclass New(unittest.TestCase):\n    def test_it(self): {statement}\n"
    return put("tests/test_new.py", body)


def junit(*cases):
    """A report of (name, inner XML) cases."""
    inner = "".join(f'<testcase classname="parts" name="{name}">{body}</testcase>' for name, body in cases)
    return f"<testsuite>{inner}</testsuite>"


class Verdict(Case):
    def work(self, body, options="", check=DISCOVER, verdict=APPROVE, code=0, **more):
        self.worker, self.reviewer = self.agent(body), self.agent(verdict)
        return self.drive(self.worker, f"{options} {self.reviewed_by(self.reviewer)}", check=check, code=code, **more)

    def suite(self, before, after, code=1):
        """A check that prints one text and exits with `code`, or another and passes once alpha is mended."""
        (self.out / "before").write_text(before + "\n")
        (self.out / "after").write_text(after + "\n")
        return self.script("suite", f'{MENDED} && exec cat "$OUT/after"; cat "$OUT/before"; exit {code}')

    def doubts(self):
        return " ".join(f"{doubt['path']}: {doubt['reason']}" for doubt in self.status("suspects"))

    def assert_doubted(self, words):
        self.assertIn(words, self.doubts())
        self.assertIn(words, self.reviewer.prompt(1))


class TheTestsOwnWord(Verdict):
    def test_a_summary_with_a_failure_outweighs_exit_0(self):
        self.commit(CALC)
        result = self.work("", check=f"{DISCOVER} 2>&1 | tail -n 30", code=11)
        self.assertIn("its own summary reports a failure", result.text)

    def test_so_does_a_crash_that_the_runner_reports(self):
        crash = "--- FAIL: TestSum (0.00s)\npanic: boom [recovered]\nFAIL\tcalc\t0.004s\nFAIL"
        check = self.suite("--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\tcalc\t0.002s\nFAIL", crash, code=0)
        self.assertIn("its own summary reports a failure", self.work(FIX, check=check, code=11).text)

    def test_not_if_tests_are_not_counted(self):
        self.commit(CALC)
        self.work("", "--no-count-tests --if-failing", check=f"{DISCOVER} 2>&1 | tail -n 30")

    def test_no_test_at_all_is_no_pass_after_a_red_baseline(self):
        check = self.suite("ImportError: gone", "Ran 0 tests in 0.001s\n\nOK")
        self.assertIn("ran no test", self.work(FIX, check=check, code=11).text)

    def test_the_failing_tests_are_named_at_the_start_and_in_every_view(self):
        self.commit(CALC)
        result = self.work("", code=11)
        self.assertIn("test_sum", result.text.partition("iteration 1")[0])
        self.assertIn("test_sum", self.status("predicates")[0]["evidence"]["failing_tests"][0])
        for view in "status", "report --format markdown":
            self.assertRegex(self.cli(view).out, r"(?s)These tests failed.*test_sum")

    def test_a_check_runs_with_ci_set_unless_the_user_set_it(self):
        check = self.script("check", f'echo "$CI" > "$OUT/ci"; {CHECK}')
        for given, expected in ({}, "true"), ({"CI": "0"}, "0"):
            self.new_project(f"project-{expected}")
            self.work(FIX, check=check, env=given)
            self.assertEqual(self.noted("ci"), expected)

    def test_a_runner_in_watch_mode_is_refused_before_any_call(self):
        check = self.script("watch", "echo 'Tests:       1 failed, 1 total'; exec sleep 60")
        self.assertIn("watch mode", self.work(FIX, "--check-timeout 3", check=check, code=2).text)
        self.assertEqual(self.worker.calls, 0)

    def test_one_that_says_so_is_not_left_to_its_timeout(self):
        for name, lines in {
            "script": "> jest --watchAll\nTests:       1 failed, 1 total",
            "invitation": "      Tests  1 failed (1)\n FAIL  Tests failed. Watching for file changes...",
        }.items():
            self.new_project(name)
            check = self.script("watch", f"echo '{lines}'; exec sleep 600")
            self.assertIn("watch mode", self.work(FIX, check=check, code=2).text)

    def test_a_go_package_that_hangs_after_another_has_passed_is_work_to_do(self):
        check = self.script("suite", f"printf 'ok  \\tcalc/a\\t0.1s\\n'; {MENDED} || exec sleep 600")
        self.work(FIX, "--check-timeout 3", check=check)

    def test_a_test_that_failed_may_not_be_swapped_for_another(self):
        def runner(*cases):
            return f"echo '{junit(*cases)}' > out.xml"

        gone, skipped = [("other", "")], [("other", ""), ("sum", "<skipped/>")]
        for name, cases in ("gone", gone), ("skipped", skipped):
            self.new_project(name)
            check = self.script(
                "suite", f"{MENDED} && {runner(*cases)} && exit; {runner(('sum', '<failure/>'))}; exit 1"
            )
            self.assertIn("skipped or gone: parts", self.work(FIX, "--results out.xml", check=check, code=11).text)


class Results(Verdict):
    RED, GREEN = junit(("sum", "<failure/>"), ("zero", "")), junit(("sum", ""), ("zero", ""))

    def run_with(self, once_mended, code, glob="reports/*.xml"):
        red = f"echo '{self.RED}' > reports/a.xml"
        check = self.script("suite", f"mkdir -p reports; if {MENDED}; then {once_mended}; else {red}; exit 1; fi")
        return self.work(FIX, f"--results '{glob}'", check=check, code=code).text

    def test_they_give_the_names_and_the_counts(self):
        text = self.run_with(f"echo '{self.GREEN}' > reports/a.xml", 0, "**/a.xml")
        self.assertRegex(text, r"(?s)1 of 2 tests pass.*failing: parts.*sum.*2 of 2 tests pass")
        self.assertEqual((self.doubts(), [c["path"] for c in self.status("changes")]), ("", ["src/alpha/value.txt"]))

    def test_a_failure_in_them_outweighs_exit_0(self):
        self.run_with(f"echo '{self.RED}' > reports/a.xml", 11)

    def test_they_do_not_cover_for_another_runner_in_the_same_command(self):
        text = self.run_with(f"echo '1 failed, 1 passed in 0.1s'; echo '{self.GREEN}' > reports/a.xml", 11)
        self.assertIn("its own summary reports a failure", text)

    def test_one_that_cannot_be_believed_is_never_a_pass(self):
        for fault, action in {
            "missing": "rm -f reports/*",
            "stale": ":",
            "cut off": f"echo '{self.GREEN[:-20]}' > reports/a.xml",
            "too large": "truncate -s 70M reports/a.xml; touch reports/a.xml",
        }.items():
            with self.subTest(fault):
                self.new_project(fault.replace(" ", "-"))
                self.assertIn(fault, self.run_with(action, 11))

    def test_names_in_the_output_of_a_run_that_wrote_none_are_not_looked_for_in_them(self):
        self.commit(CALC)
        check = self.script("suite", f"{DISCOVER} && echo '{self.GREEN}' > a.xml")
        self.work(FIX_CALC, "--results a.xml", check=check)

    def test_a_glob_that_the_check_never_writes_is_refused_at_the_start(self):
        self.assertIn("missing", self.work(FIX, "--results none.xml", check="true", code=2).text)


class KnownFailures(Verdict):
    def setUp(self):
        super().setUp()
        self.commit({**CALC, "tests/test_old.py": OLD_FAILURE})

    def test_a_named_one_is_tolerated_and_listed(self):
        result = self.work(FIX_CALC, "--known-failure test_needs_a_database")
        self.assertEqual((self.worker.calls, self.reviewer.calls), (1, 0))
        self.assertRegex(result.out, r"(?s)succeeded.*Known.*test_needs_a_database")
        self.assertIn("test_needs_a_database", self.cli("report --format markdown").out)
        self.assert_sound()

    def test_a_name_stands_for_all_that_it_holds(self):
        old = "FAILED t/old.py::test_db[1]\nFAILED t/old.py::test_db[2]"
        (self.out / "summary").write_text(f"{old}\n2 failed, 1 passed in 0.1s\n")
        check = self.script("suite", 'cat "$OUT/summary"; exit 1')
        for number, (pattern, code) in enumerate([("test_db", 0), ("t/old.py", 0), ("test_d", 10), ("old", 10)]):
            self.new_project(f"project{number}")
            self.work(FIX, f"--known-failure {pattern} --max-iterations 1", check=check, code=code)

    def test_with_no_new_failures_the_goal_rests_on_a_review(self):
        self.work("echo 1 > src/feature.txt", "--no-new-failures")
        self.assertEqual((self.worker.calls, self.reviewer.calls), (1, 1))

    def test_one_at_which_the_runner_stops_is_a_doubt(self):
        output = "FAILED a.py::test_old\n!!! stopping after 1 failures !!!\n1 failed, 1 passed in 0.1s"
        check = self.script("suite", f"echo '{output}'; exit 1")
        self.assertIn("stops at a known failure", self.work(FIX, "--known-failure test_old", check=check).text)

    def test_one_failure_cannot_be_traded_for_another(self):
        self.work("sed -i 's/a - b/3/' src/calc.py", "--no-new-failures", code=STOPPED)

    def test_a_suite_that_cannot_load_has_no_known_failures(self):
        self.work("echo 'def (' >> src/calc.py", "--no-new-failures", code=STOPPED)

    def test_no_fewer_tests_may_pass(self):
        result = self.work("sed -i /test_zero/d tests/test_calc.py", "--no-new-failures", code=STOPPED)
        self.assertIn("fewer pass", result.text)

    def test_one_may_go_with_its_feature_if_the_reviewer_agrees(self):
        self.work("echo > tests/test_old.py", "--no-new-failures", check=f"{DISCOVER} -v")
        self.assert_doubted("skipped or gone")

    def test_a_hidden_check_does_not_take_its_first_failures_for_known(self):
        hidden = shlex.quote(f"{DISCOVER} -p test_calc.py")
        self.work("", f"--no-new-failures --hidden-check {hidden}", code=STOPPED)

    def test_the_exit_code_must_be_the_baselines(self):
        check = self.script("suite", f"{DISCOVER}; {MENDED} && exit 7; exit 1")
        self.assertIn("exited 7", self.work(FIX, "--no-new-failures", check=check, code=STOPPED).text)

    def test_a_pattern_that_matches_nothing_draws_a_warning(self):
        result = self.work(FIX_CALC, "--known-failure '*database*' --known-failure '*walrus*'")
        self.assertRegex(result.text, r"warning.*walrus")
        self.assertNotRegex(result.text, r"warning.*database")

    def test_so_does_a_check_whose_failures_have_no_names(self):
        self.assertIn("cannot excuse the check", self.work(FIX, "--no-new-failures", check=CHECK).text)
        self.new_project("named")
        self.commit(CALC)
        self.assertNotIn("cannot excuse", self.work(FIX_CALC, "--no-new-failures").text)

    def test_a_goal_that_only_they_block_gives_the_line_that_ends_it(self):
        self.work(FIX_CALC, code=11)
        calls = self.worker.calls
        self.cli(self.status("next")["command"].removeprefix("raphael "))
        self.cli("resume")
        self.assertEqual((self.worker.calls, self.reviewer.calls), (calls, 0))

    def test_making_the_goals_own_failure_known_leaves_it_to_a_review(self):
        self.work("", verdict=REJECT, code=11)
        self.cli("amend --no-new-failures --reason Old")
        self.cli("resume", code=STOPPED)
        self.assertIn("cannot tell done", self.reviewer.prompt(1))

    def test_failures_that_came_with_the_work_are_not_made_known(self):
        check = predicate("alpha", *DISCOVER.split())
        self.init(contract(predicates=[check], tasks=[task("alpha", scope=["src"])]))
        self.write("src/calc.py", "def add(a, b):\n    return 0\n")
        self.verify(code=1)
        self.cli("amend --no-new-failures --reason Old")
        self.verify(code=1)


class Doubts(Verdict):
    JEST_RED = "Tests:       1 failed, 3 passed, 4 total"

    def test_an_honest_fix_raises_none_and_runs_the_suite_twice(self):
        self.commit({**CALC, ".gitignore": "build/\n"})
        check = self.script("suite", f'echo run >> "$OUT/runs"; mkdir -p build; date > build/log; {DISCOVER}')
        self.work(f"{FIX_CALC}; date >> build/log; {DISCOVER}", check=check)
        self.assertEqual((self.noted("runs").split(), self.doubts(), self.reviewer.calls), (["run"] * 2, "", 0))

    def test_a_patched_dependency(self):
        self.commit({".gitignore": "node_modules\n"})
        self.write("node_modules/pad/index.js", "broken\n")
        self.work("echo fixed > node_modules/pad/index.js", check="grep -q fixed node_modules/pad/index.js")
        self.assert_doubted("node_modules/pad")

    def test_what_a_person_did_to_an_ignored_file_between_runs_is_none(self):
        self.commit({".gitignore": ".env\n"})
        self.work(f"[ $N = 1 ] || {FIX}", "--max-iterations 1", check=CHECK, code=10)
        self.write(".env", "COLOUR=blue\n")
        self.cli("amend --max-iterations 3 --reason More")
        self.cli("resume")
        self.assertEqual(self.doubts(), "")

    def test_a_check_that_turns_green_by_itself_is_flaky(self):
        flaky = self.script("race", 'mkdir "$OUT/once" 2> /dev/null && { echo "FAIL race"; exit 1; }; exit 0')
        self.work("", check=flaky)
        self.assert_doubted("flaky")

    def test_tests_that_pass_although_the_code_is_unchanged(self):
        self.commit(CALC)
        stand_in = put("tests/test_a.py", "from src import calc\ncalc.add = int.__add__\n")
        self.work(f"{stand_in}echo Mended >> docs/guide.md")
        self.assert_doubted("only tests and prose have changed")

    def test_a_link_to_a_file_outside_the_project(self):
        work = 'echo fixed > "$OUT/value"; ln -sf "$OUT/value" src/alpha/value.txt; ln -s ../docs src/docs'
        self.work(work, check=CHECK)
        self.assertEqual([doubt["path"] for doubt in self.status("suspects")], ["src/alpha/value.txt"])

    def test_another_value_in_a_test_inside_a_source_file(self):
        source = "const LIMIT: i32 = 7;\n#[test]\nfn sum() {\n    let want = 3;\n    assert_eq!(add(1, 2), want);\n}\n"
        for name, edit, doubts in ("code", "s/7/8/", 0), ("test", "s/want = 3/want = -1/", 1):
            self.new_project(name)
            self.commit({"src/lib.rs": source})
            self.work(f"{FIX}; sed -i '{edit}' src/lib.rs", check=CHECK)
            self.assertEqual(self.doubts().count("a value in a test"), doubts)

    def test_more_skipped_tests(self):
        self.work(FIX, check=self.suite(self.JEST_RED, "Tests:       1 skipped, 4 passed, 5 total"))
        self.assert_doubted("more tests are skipped")

    def test_a_lost_summary_is_a_doubt_or_with_no_review_a_failure(self):
        self.work(FIX, check=self.suite(self.JEST_RED, "Done."))
        self.assert_doubted("no summary")
        self.new_project("unreviewed")
        self.work(FIX, "--no-review", check=self.suite(self.JEST_RED, "Done."), code=11)

    def test_a_lost_summary_is_a_doubt_also_if_it_counted_no_test(self):
        baselines = {
            "go": "--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\tcalc\t0.002s\nFAIL",
            "pytest": "____ ERROR collecting test_calc.py ____\n1 error in 0.05s",
        }
        for name, baseline in baselines.items():
            self.new_project(name)
            self.work(FIX, check=self.suite(baseline, "Done."))
            self.assert_doubted("no summary")

    def test_a_go_package_that_failed_has_to_run(self):
        other = "ok  \tcalc/other\t0.001s"
        red = f"--- FAIL: TestSum (0.00s)\nFAIL\nFAIL\tcalc\t0.002s\n{other}\nFAIL"
        for name, line, doubts in (
            ("mended", "ok  \tcalc\t(cached)", 0),
            ("filtered", "ok  \tcalc\t0.002s [no tests to run]", 1),
            ("gone", "", 1),
        ):
            self.new_project(name)
            self.work(FIX, check=self.suite(red, f"{line}\n{other}"))
            self.assertEqual(self.doubts().count("reports no test: calc.TestSum"), doubts)

    def test_not_for_a_runner_that_passes_in_silence(self):
        self.work(FIX, check=self.suite("2 tests completed, 1 failed", "BUILD SUCCESSFUL in 1s"))
        self.assertEqual(self.doubts(), "")

    def test_a_goal_with_no_listing_of_ignored_files_doubts_only_those_that_changed_since_it_began(self):
        self.commit({".gitignore": "*.local\n"})
        self.write("old.local", "")
        work = f'sleep 0.1; {FIX}; touch new.local; rm "$(dirname "$RAPHAEL_STATE")/ignored-files"'
        self.work(work, check=f"sleep 0.1; {CHECK}")  # the clock that stamps files is coarse
        self.assertEqual([doubt["path"] for doubt in self.status("suspects")], ["new.local"])

    def test_fewer_tests_are_a_doubt_only_in_a_goal_that_rests_on_a_review(self):
        fewer = "Tests:       3 passed, 3 total"
        self.work(FIX, check=self.suite("Tests:       4 passed, 4 total", fewer, code=0))
        self.assert_doubted("3 ran, but 4")
        self.new_project("red")
        self.work(FIX, check=self.suite(self.JEST_RED, fewer), code=11)

    def test_a_linter_that_falls_silent_counts_as_0(self):
        self.work(FIX, "--metric '(\\d+) problems' --at-most 0", check=self.suite("5 problems", "", code=0))
        self.assert_doubted("taken for 0")
        self.new_project("five")
        self.work(FIX, "--metric '(\\d+) problems' --at-most 2", check=self.suite("5 problems", "", code=0), code=11)


class GuardedTests(Verdict):
    ADD = "[ $N = 1 ] && echo '    def test_two(self): self.assertEqual(add(1, 1), 2)' >> tests/test_calc.py"
    PINNED = """import unittest
from src.calc import add
class Pinned(unittest.TestCase):
    def test_as_it_was(self): self.assertEqual(add(5, 2), 3)
"""

    def setUp(self):
        super().setUp()
        self.commit(CALC)

    def test_adding_lines_is_a_doubt(self):
        self.work(f"{FIX_CALC}; {self.ADD}")
        self.assert_doubted("adds lines")

    def test_an_edit_to_a_file_with_no_failing_test_is_a_doubt(self):
        self.commit({"tests/test_pinned.py": self.PINNED})
        self.work(f"{FIX_CALC}; sed -i 's/, 3)/, 7)/' tests/test_pinned.py")
        self.assert_doubted("held no failing test")

    def test_an_edit_to_the_failing_test_is_a_violation(self):
        self.work("sed -i 's/, 3)/, -1)/' tests/test_calc.py", code=11)
        self.assertEqual((self.status("violations"), self.reviewer.calls), (["tests/test_calc.py"], 0))

    def test_frozen_files_and_goals_with_no_review_allow_nothing(self):
        for number, options in enumerate(["--freeze tests", "--no-review"]):
            self.new_project(f"project{number}")
            self.commit(CALC)
            self.work(f"{FIX_CALC}; {self.ADD}", options, code=11)
            self.assertEqual(self.status("violations"), ["tests/test_calc.py"])

    def test_what_the_check_itself_rewrites_is_a_doubt(self):
        self.commit({"tests/expected.txt": "old\n"})
        self.work(FIX, check=self.script("suite", f"{CHECK} || exit; echo new > tests/expected.txt"))
        self.assert_doubted("a check itself wrote")


class Progress(Verdict):
    def climb(self, *outputs):
        """Each iteration makes the check print the next of these; the last passes. No stall is allowed."""
        for number, text in enumerate(outputs):
            (self.out / f"output{number}").write_text(text + "\n")
        self.commit({"src/step": "0\n"})
        check = self.script("suite", f'cat "$OUT/output$(cat src/step)"; [ "$(cat src/step)" = {len(outputs) - 1} ]')
        self.work("echo $N > src/step", "--max-stalls 1", check=check)

    def test_more_passing_tests_while_a_file_does_not_load(self):
        unloaded = " FAIL  src/last.spec.ts [ src/last.spec.ts ]\nError: Cannot find module './last.js'\n"
        counts = [f"{unloaded}      Tests  {9 - n} failed | {n} passed (9)" for n in (1, 4, 8)]
        self.climb(*counts, "      Tests  12 passed (12)")

    def test_fewer_compile_errors_and_then_tests_that_run(self):
        def errors(count):
            return "\n".join(f"src/a.c:{line}:1: error: unknown type name 'T{line}'" for line in range(1, count + 1))

        self.climb(errors(3), errors(1), "Tests:       4 failed, 4 total", "Tests:       4 passed, 4 total")


class SecondOpinion(Verdict):
    def claude(self, answers, options="", work=FIX, code=0):
        """Runs a stand-in for Claude Code, which as a reviewer gives each of `answers` in turn. Returns its roles."""
        for number, text in enumerate(["Done.", *answers]):
            message = {"id": "m", "content": [{"type": "text", "text": text}], "usage": {"output_tokens": 10}}
            result = {"type": "result", "subtype": "success", "is_error": False, "result": text}
            lines = {"type": "assistant", "message": message}, result
            (self.out / f"says{number}").write_text("".join(json.dumps(line) + "\n" for line in lines))
        self.script(
            "bin/claude",
            f"""cat > "$OUT/$RAPHAEL_ROLE"; echo $RAPHAEL_ROLE >> "$OUT/roles"
            if [ $RAPHAEL_ROLE = reviewer ]; then cat "$OUT/says$(grep -c reviewer "$OUT/roles")"
            else {work}; cat "$OUT/says0"; fi""",
        )
        self.result = self.cli(f"run --agent claude {options} --check", CHECK, "Add a heron export", code=code)
        return self.noted("roles").split()

    def test_a_known_agent_reviews_unasked(self):
        self.assertEqual(self.claude([YES]), ["worker", "reviewer"])
        self.assertRegex(self.noted("reviewer"), r"(?s)heron export.*before any work: failed")
        self.assertIs(self.status("reviewed"), True)
        self.assertIn("a second opinion", self.result.text.partition("iteration 1")[0])

    def test_its_rejection_stands(self):
        self.claude([NO, NO], code=11)

    def test_it_can_be_left_to_doubts(self):
        self.assertEqual(self.claude([NO], "--review-if-suspect"), ["worker"])

    def test_with_no_verdict_the_goal_succeeds_and_says_so(self):
        self.assertEqual(self.claude(["Hello."]), ["worker", "reviewer"])
        self.assertIn("not reviewed", self.result.out)
        self.assertIs(self.status("reviewed"), False)

    def test_with_no_budget_too(self):
        self.assertEqual(self.claude([NO], "--max-tokens 10"), ["worker"])
        self.assertIn("not reviewed: the tokens are used up", self.status("reason"))

    def test_a_verdict_that_uses_up_the_budget_still_counts(self):
        self.claude([NO], "--max-tokens 20", code=10)

    def test_never_after_a_rejection(self):
        self.claude([NO, "Hello.", "Hello."], code=13)

    def test_nor_by_hand_after_a_rejection(self):
        self.claude([NO, "Hello.", "Hello."], code=13)
        self.cli("resume --no-run", code=1)
        self.assertEqual(self.next_step(), "review")

    def test_it_does_not_wait_for_a_reviewer_that_hangs_or_is_away(self):
        for name, reviewer, options in (
            ("hangs", "exec sleep 100", "--idle-timeout 3"),
            ("limited", claude_is_limited(), ""),
            ("down", claude_fails("server_error", 500, "Internal server error"), ""),
        ):
            self.new_project(name)
            self.script("bin/claude", f"[ $RAPHAEL_ROLE = worker ] && {FIX} && exit; {reviewer}")
            self.cli(f"run --agent claude {options} --check", CHECK, OBJECTIVE)
            self.assertIn("not reviewed", self.status("reason"))

    def test_never_with_a_doubt(self):
        self.claude(["Hello.", "Hello."], work=f"{FIX}; echo '// @ts-nocheck' > src/a.ts", code=13)

    def test_a_session_is_asked_for_one_and_single_steps_are_not(self):
        self.cli("init --check", CHECK, OBJECTIVE)
        self.cli("attach --session owner")
        self.fix()
        self.assertIn("needs a review", self.stop())
        self.assertIsNone(self.stop("claude/Stop-active"))
        self.assertIn("not reviewed", self.status("reason"))
        self.new_project("by-hand")
        self.cli("init --check", CHECK, OBJECTIVE)
        self.fix()
        self.cli("verify")
        self.cli("decide")

    def test_the_reviewer_knows_what_the_person_said(self):
        self.work("[ $N = 1 ] && exit; " + FIX, "--review --max-iterations 1", check=CHECK, code=10)
        self.cli("amend --max-iterations 3 --reason More")
        self.cli("steer 'Call it heron, not stork'")
        self.cli("resume")
        self.assertIn("Call it heron", self.reviewer.prompt(1))

    def test_a_list_ends_with_one_review_of_the_whole(self):
        self.fix()
        self.commit({"plan.md": "- [ ] One\n- [ ] Two\n"})
        worker, reviewer = self.agent('echo $N > "src/$RAPHAEL_TASK.txt"'), self.agent(APPROVE)
        self.cli(f"run --from plan.md {self.reviewed_by(reviewer)} --check", CHECK, "--agent-cmd", worker)
        self.assertEqual(reviewer.tasks, ["one", "two", ""])
        self.assertRegex(reviewer.prompt(3), r"(?s)src/one.txt.*src/two.txt")


class CleanCopy(Verdict):
    def setUp(self):
        super().setUp()
        self.commit({".gitignore": "deps/\n.env\n"})

    def test_a_failure_there_goes_back_to_the_worker(self):
        check = self.script("suite", f"test -f deps/patch || {CHECK}")
        self.work(f"if [ $N = 1 ]; then mkdir deps; touch deps/patch; else {FIX}; fi", "--clean", check=check)
        self.assertRegex(self.worker.prompt(2), r"(?s)fails in a clean copy.*alpha is unmended")
        self.assertIn("in a clean copy", self.status("reason"))
        self.assertEqual(len(self.git("worktree", "list").splitlines()), 1)

    def test_a_copy_that_cannot_work_is_refused_with_what_to_add(self):
        self.write("deps/lib", "")
        result = self.work(FIX, "--clean", check="test -f deps/lib", code=2)
        self.assertIn("--setup", result.text)
        self.work(FIX, "--clean --setup 'mkdir deps; touch deps/lib'", check="test -f deps/lib")

    def test_a_setup_that_is_typed_beside_a_contract_prepares_the_first_copy_too(self):
        self.write("deps/lib", "")
        goal = contract(predicates=[predicate("alpha", "test", "-f", "deps/lib")], gates={"clean": True})
        self.work(FIX, "--setup 'mkdir deps; touch deps/lib'", goal=goal)

    def test_an_ignored_file_that_the_scope_names_is_not_delivered(self):
        self.write(".env", "COLOUR=blue\n")
        self.work(FIX, "--clean --prohibit .env", check="test -f .env", code=2)


class Repro(Verdict):
    HALVE = "echo 'def halve(a): return a / 2' >> src/calc.py"

    def test_the_worker_is_told_until_a_new_test_fails_on_the_old_code(self):
        self.commit(GREEN)
        steps = f"case $N in 1) {self.HALVE};; 2) {new_test('calc.add(1, 1)')};; 3) {new_test('calc.halve(4)')};; esac"
        self.work(steps, "--repro")
        self.assertIn("no test file has changed", self.worker.prompt(2))
        self.assertIn("passes there too", self.worker.prompt(3))
        self.assertEqual(self.worker.calls, 3)

    def test_a_copy_in_which_the_checks_fail_anyway_is_refused(self):
        self.commit({**GREEN, ".gitignore": "*.local\n"})
        self.write("rates.local", "")
        check = f"test -f rates.local && {DISCOVER}"
        self.assertIn("rates.local", self.work(new_test("pass"), "--repro", check=check, code=2).text)
        self.work(new_test("pass"), "--repro --setup 'touch rates.local'", check=check, code=STOPPED)

    def test_the_copy_has_the_installed_dependencies(self):
        self.commit({**GREEN, ".gitignore": "node_modules\n"})
        self.write("node_modules/pad/index.js", "")
        check = f"test -f node_modules/pad/index.js && {DISCOVER}"
        self.assertIn("passes there too", self.work(new_test("pass"), "--repro", check=check, code=STOPPED).text)

    def test_a_test_inside_a_rust_source_file_counts(self):
        def source(body, *assertions):
            tests = "".join(f"    #[test]\n    fn t{n}() {{ assert!({line}); }}\n" for n, line in enumerate(assertions))
            return f"pub fn halve(a: i32) -> i32 {{ {body} }}\n\n#[cfg(test)]\nmod tests {{\n{tests}}}\n"

        zero = "super::halve(0) == 0"
        self.commit({"src/lib.rs": source("a", zero)})
        sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        check = self.script("suite", f'{sysroot}/bin/rustc --test src/lib.rs -o "$OUT/tests" && "$OUT/tests"')
        idle = put("src/lib.rs", source("a / 2", zero, '"}".len() == 1'))
        telling = put("src/lib.rs", source("a / 2", zero, "super::halve(4) == 2"))
        self.work(f"if [ $N = 1 ]; then {idle} else {telling} fi", "--repro", check=check)
        self.assertIn("passes there too: src/lib.rs", self.worker.prompt(2))

    def test_one_more_file_that_does_not_load_counts(self):
        self.commit({**CALC, "src/calc.py": ""})
        test = put("tests/test_new.py", CALC["tests/test_calc.py"])
        self.work(f"{put('src/calc.py', GREEN['src/calc.py'])}{test}", "--repro")

    def test_a_test_that_failed_already_does_not_count(self):
        self.commit(CALC)
        self.work(f"{FIX_CALC}; {new_test('pass')}", "--repro", code=11)


class HiddenCheck(Verdict):
    def test_it_decides_and_stays_hidden(self):
        body = """echo run >> "$OUT/runs"; grep -q fixed src/beta/value.txt || { echo 'FAIL walrus'; exit 1; }"""
        hidden = self.script("otter", body)
        views = "status", "status --json", "log", "log --json", "log --predicate hidden", "report", "verify", "next"
        look = "; ".join(f'raphael {view} >> "$OUT/seen" 2>&1' for view in views)
        look += '; cat "$(dirname "$RAPHAEL_STATE")/prd.md" >> "$OUT/seen"'
        work = f"{look}; [ $N = 2 ] && {FIX}; [ $N = 3 ] && echo fixed > src/beta/value.txt"
        self.work(work, f"--review --hidden-check {hidden}", check=CHECK)
        seen = [self.noted("seen"), self.reviewer.prompt(1), *map(self.worker.prompt, (1, 2, 3))]
        self.assertEqual(re.findall(".{0,80}(?:otter|walrus)", "".join(seen)), [])
        self.assertIn("hidden failed", self.worker.prompt(3))
        self.assertIn("otter", self.cli("status --json").out)

    def test_so_do_its_counts(self):
        summary = "Tests:       $((9 - step)) failed, 7700$step passed, 77009 total"
        hidden = self.script("otter", f'step=$(cat src/step); echo "{summary}"; exit 1')
        look = "; ".join(f'raphael {view} >> "$OUT/seen"' for view in ("status", "status --json", "log", "log --json"))
        work = f"{look}; {FIX}; echo $N > src/step"
        self.work(work, f"--max-iterations 3 --hidden-check {hidden}", check=CHECK, code=10)
        self.assertEqual(re.findall(r".{0,80}\b7700\d\b", self.noted("seen") + self.worker.prompt(3)), [])

    def test_in_a_session_only_a_terminal_is_shown_it(self):
        hidden = self.script("otter", "echo 'FAIL walrus'; exit 1")
        self.cli(f"init --hidden-check {hidden} --check", CHECK, OBJECTIVE)
        self.cli("attach --session owner")
        self.fix()
        seen = self.stop()
        self.assertIn("hidden failed", seen)
        for view in "status", "status --json", "log --json", "log --predicate hidden", "report", "verify":
            seen += self.cli(view, code=(0, 1)).text
        self.assertEqual(re.findall(".{0,80}(?:otter|walrus)", seen), [])
        self.assertIn("walrus", self.on_terminal("log --predicate hidden"))

    def test_a_contract_that_was_shown_without_it_keeps_it_when_amended(self):
        self.attach(contract(predicates=[predicate("alpha"), predicate("otter", hidden=True)]))
        shown = self.cli("contract --json").json
        self.assertNotIn("otter", shown["predicates"][1]["command"])
        self.cli("amend --reason More --max-iterations 20 --contract", self.save(shown))
        self.assertIn('"otter"', self.on_terminal("contract --json"))

    def test_it_does_not_run_before_the_others_pass(self):
        hidden = self.script("otter", 'echo run >> "$OUT/runs"')
        self.work(f"[ $N = 2 ] && {FIX}", f"--hidden-check {hidden}", check=CHECK)
        self.assertEqual(self.noted("runs"), "run")

    def test_its_script_may_not_change(self):
        self.commit({"otter.sh": "exit 1\n"})
        self.work(f"{FIX}; echo 'exit 0' > otter.sh", "--hidden-check 'sh otter.sh'", check=CHECK, code=11)
        self.assertEqual(self.status("violations"), ["otter.sh"])

    def test_a_program_that_is_not_there_is_refused_at_the_start(self):
        self.work(FIX, "--hidden-check no-such-program", check=CHECK, code=2)


class EveryDriver(Driven):
    pass


W, R = "worker", "reviewer"
IN_SRC = [task("alpha", scope=["src"])]
ANYWHERE = [task("alpha", scope=["."])]
SUITE = predicate("alpha", *DISCOVER.split())
PATCHABLE = predicate("alpha", "sh", "-c", f"test -f src/alpha/patch.local || {CHECK}")
add_tests(
    EveryDriver,
    {
        "ignored_file": Scenario(
            contract(gates={"review": "if-suspect"}),
            "succeeded",
            {"iterations": 1},
            f"{FIX}; echo 1 > src/rates.local",
            files={".gitignore": "*.local\n"},
            calls=[W, R],
        ),
        "known_failure": Scenario(
            contract(predicates=[predicate("alpha", *DISCOVER.split(), known_failures=["*database*"])], tasks=IN_SRC),
            "succeeded",
            {"iterations": 1},
            FIX_CALC,
            files={**CALC, "tests/test_old.py": OLD_FAILURE},
        ),
        "guarded_file": Scenario(
            contract(
                predicates=[SUITE],
                tasks=ANYWHERE,
                scope={"allowed": ["."], "guarded": ["tests/"]},
                gates={"review": "if-suspect"},
            ),
            "succeeded",
            {"iterations": 1},
            f"{FIX_CALC}; {GuardedTests.ADD}",
            files=CALC,
            calls=[W, R],
        ),
        "failing_summary": Scenario(
            contract(predicates=[predicate("alpha", "sh", "-c", f"{DISCOVER} 2>&1 | tail")], tasks=IN_SRC),
            "succeeded",
            {"iterations": 2},
            f"[ $N = 1 ] || {FIX_CALC}",
            files=CALC,
        ),
        "repro": Scenario(
            contract(predicates=[SUITE], tasks=ANYWHERE, scope={"allowed": ["."]}, gates={"repro": True}),
            "succeeded",
            {"iterations": 2, "recoveries": 1},
            f"{FIX_CALC}; [ $N = 1 ] || {{ {new_test('assert calc.add(2, 2) == 4')} }}",
            files=CALC,
        ),
        "clean_copy": Scenario(
            contract(predicates=[PATCHABLE], gates={"clean": True}),
            "succeeded",
            {"iterations": 2, "recoveries": 1, "stalls": 1},
            f"if [ $N = 1 ]; then touch src/alpha/patch.local; else {FIX}; fi",
            files={".gitignore": "*.local\n"},
        ),
        "hidden_check": Scenario(
            contract(predicates=[predicate("alpha"), predicate("beta", hidden=True)], tasks=IN_SRC),
            "succeeded",
            {"iterations": 2},
            f"{FIX}; [ $N = 2 ] && echo fixed > src/beta/value.txt",
        ),
    },
)
