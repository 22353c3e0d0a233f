"""Ordinary work draws no false doubt, and what is said about it is true and can be acted on."""

import sys

from harness import APPROVE, CALC, FIX, OBJECTIVE, REJECT, Case


class Summary(Case):
    def test_a_rejection_is_shown_as_its_findings_and_not_as_raw_last_words(self):
        shown = self.drive(self.agent(FIX), f"--review {self.reviewed_by(self.agent(REJECT))}", code=11).text
        summary = shown.partition("■ blocked")[2]
        self.assertIn("the walrus case is unhandled", summary)
        self.assertNotIn('"verdict"', summary)

    def test_a_test_file_that_does_not_load_is_counted_beside_the_tests_that_pass(self):
        self.commit(
            {**CALC, "src/calc.py": "def add(a, b):\n    return a + b\n", "tests/test_new.py": "import csv_out"}
        )
        shown = self.drive(self.agent("touch csv_out.py"), check=f"{sys.executable} -m unittest discover -s tests")
        self.assertIn("failed: exit 1 (2 of 2 tests pass, 1 error in building or loading, ", shown.text)

    def test_a_detected_check_that_cannot_start_says_how_to_give_another(self):
        self.commit({"pytest.ini": "", ".venv/bin/python": "not a program"})
        shown = self.cli("run", OBJECTIVE, "--agent-cmd", str(self.agent(FIX)), code=2)
        self.assertRegex(shown.text, r"(?s)could not run.*--check")


class StopsAtTheFirstFailure(Case):
    """Mocha under --bail, as npm shows it."""

    def mocha(self, before, after):
        banner = "> parts@1.0.0 test\n> mocha --bail test/\n\n"
        (self.out / "before").write_text(banner + before)
        (self.out / "after").write_text(banner + after)
        mended = 'grep -q fixed src/alpha/value.txt && exec cat "$OUT/after"'
        return self.script("suite", f'{mended}; cat "$OUT/before"; ! grep -q failing "$OUT/before"')

    def doubts_after_fix(self, check):
        self.drive(self.agent(FIX), self.reviewed_by(self.agent(APPROVE)), check=check)
        return [doubt["reason"] for doubt in self.status("suspects")]

    def test_skipped_tests_that_the_baseline_never_reached_are_no_doubt(self):
        red = "  2 passing (1ms)\n  1 failing\n\n  1) add\n       sums:\n     Error: wrong\n"
        self.assertEqual(self.doubts_after_fix(self.mocha(red, "  9 passing (1ms)\n  1 pending\n")), [])

    def test_a_green_baseline_reached_them_all(self):
        check = self.mocha("  9 passing (1ms)\n", "  9 passing (1ms)\n  1 pending\n")
        self.assertIn("more tests are skipped", self.doubts_after_fix(check)[0])
