"""Ordinary work draws no false doubt, and what is said about it is true and can be acted on."""

from harness import FIX, REJECT, Case


class Summary(Case):
    def test_a_rejection_is_shown_as_its_findings_and_not_as_raw_last_words(self):
        shown = self.drive(self.agent(FIX), f"--review {self.reviewed_by(self.agent(REJECT))}", code=11).text
        summary = shown.partition("■ blocked")[2]
        self.assertIn("the walrus case is unhandled", summary)
        self.assertNotIn('"verdict"', summary)
