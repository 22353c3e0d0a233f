"""check-evidence: a structural check of pointers, which proves little and says so."""

import os

from harness import Case, files


class Pointers(Case):
    def check(self, *options, root=None):
        process = self.cli("check-evidence --json --root", root or self.project, *options, code=(0, 1))
        answer = process.json
        passed = answer["result"] == "passed"
        self.assertEqual((process.code == 0, answer["check_passed"], bool(answer["proves"])), (passed,) * 3)
        self.assertEqual(len(answer["does_not_prove"]), 3)
        return answer["result"]

    def result(self, pointer, continuation="phase-complete", **more):
        return self.check("--pointer", pointer, "--continuation", continuation, **more)

    def test_each_kind_of_pointer(self):
        spaced = self.write("docs/two words.md", "")
        self.write("../project2/report.md", "A neighbour whose name begins like the root's.")
        os.mkfifo(self.project / "pipe")
        links = {"in": "docs/guide.md", "out": self.home, "gone": "absent", "away": "../absent", "loop": "loop"}
        for name, target in links.items():
            (self.project / name).symlink_to(target)
        for result, pointers in {
            "passed": [
                "docs/guide.md",
                "./src/../docs/guide.md",
                "in",
                spaced,
                spaced.as_uri(),
                f"FILE://localhost{spaced}",
            ],
            "not-applicable": ["receipt:deploy-42", "artifact://builds/42", f"file://elsewhere.invalid{spaced}"],
            "outside-root": [
                "../project2/report.md",
                "../absent",
                "out/.gitconfig",
                "out/../project2/report.md",
                "away",
                self.home.as_uri(),
            ],
            "missing": ["absent.md", "gone", "loop", "absent/../docs/guide.md", "docs/guide.md/", "x" * 5000],
            "not-a-file": ["docs", ".", "pipe"],
        }.items():
            for pointer in pointers:
                self.assertEqual(self.result(pointer), result, pointer)

    def test_the_root_may_be_relative_or_a_link_and_nothing_changes(self):
        (self.tmp / "link").symlink_to(self.project)
        before = files(self.project)
        self.assertEqual(self.result("guide.md", root="docs"), "passed")
        self.assertEqual(self.result(self.project / "docs/guide.md", root=self.tmp / "link"), "passed")
        self.assertEqual(files(self.project), before)

    def test_the_continuation_comes_first(self):
        for state, result in [
            ("Waiting", "waiting"),
            ("NEEDS_HUMAN", "needs-human"),
            ("continue", "not-complete"),
            ("PhaseComplete", "outside-root"),
        ]:
            self.assertEqual(self.result("..", state), result)

    def test_the_text_says_what_is_not_proved(self):
        text = self.cli("check-evidence --root . --pointer docs/guide.md --continuation phase-complete").out
        self.assertRegex(text, "^passed\n.*docs/guide.md(?s:.*)does not prove.*security review")

    def test_bad_usage_names_the_cause(self):
        for options, cause in [
            ("--pointer a --continuation waiting", "--root"),
            ("--root absent --pointer a --continuation waiting", "absent"),
            ("--root . --pointer a", "--continuation"),
            ("--root . --pointer a --task alpha", "--task"),
            ("--root . --pointer a --continuation done", "phase-complete"),
        ]:
            self.assertIn(cause, self.cli(f"check-evidence {options}", code=2).text)
