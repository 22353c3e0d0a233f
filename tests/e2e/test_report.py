"""The report: what it holds, that text stays text in both forms, and the page in a real browser."""

import re
import subprocess

import pytest

from browser import Browser
from harness import GOAL, Case, Page, contract, predicate, task

HOSTILE = (
    'heron <img id="injected" src="x" onerror="document.title=1"> </pre></svg><script id="injected">1</script>'
    " ``` [link](other.html) www.example.invalid @octocat #12 :smile: a|b \\`<i>\\` `x``<u>` &amp; {{style}}"
    "\n\n# heading\n\n---\n- item\n    code\n<table>"
)
HOSTILE_NAME = '"><img id=injected src=x>`*.txt'


def section(source, name):
    return Page(re.search(rf'(?s)<section id="{name}">(.*?)</section>', source)[1])


class Goals(Case):
    def page(self):
        return self.cli("report").out

    def markdown(self):
        """The Markdown report, as GitHub's parser renders it with raw HTML allowed."""
        command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
        source = self.cli("report --format markdown").out
        return subprocess.run(command, input=source, capture_output=True, text=True, check=True).stdout

    def succeed(self):
        tasks = [task("alpha"), task("beta", depends_on=["alpha"]), task("gamma", depends_on=["alpha", "beta"])]
        self.init(contract("alpha", "beta", "gamma", tasks=tasks, gates={"review": "final"}))
        self.cli("verify", code=1)
        for number, name in enumerate(["alpha", "beta", "gamma"], 1):
            self.claim(name)
            self.fix(name)
            self.cli(f"record --task {name} --owner worker --outcome progress --tokens {number}00 --cost 0.{number}")
            self.verify(name)
            self.checkpoint(name)
        self.cli("verify")
        self.cli("steer", "Mind the walrus")
        self.cli("signoff --gate review --by critic --verdict approve")
        self.cli("decide")

    def block(self, text=HOSTILE, name=HOSTILE_NAME):
        """A blocked goal with `text` wherever a user, an agent or a check can put some."""
        self.write(self.out / "text", text)
        check = [self.script("noisy", 'printf "FAIL "; cat "$OUT/text"; exit 1'), text]
        goal = contract(objective=text, predicates=[predicate("alpha", *check)], gates={"review": "final"})
        goal["tasks"][0]["deliverable"] = text
        self.init(goal)
        self.claim(owner=text)
        self.write(f"src/alpha/{name}", text)
        self.cli("record --task alpha --outcome progress --owner", text, "--artifact", text)
        self.write(name, text)
        self.verify(code=1)
        for command in "note", "steer", "signoff --gate review --verdict reject --by critic --finding":
            self.cli(command, text)
        self.cli("block --task alpha --reason", text, "--needs-scope", name)
        self.cli("decide", code=11)

    def fifty_tasks(self):
        goal = contract(*(f"part{number}" for number in range(50)))
        for number in range(5, 47):
            goal["tasks"][number]["depends_on"] = [f"part{number - 5}", f"part{number // 7}"][: 1 + (number % 4 == 0)]
        self.init(goal)
        self.finish("part0")


class Contents(Goals):
    def test_a_success_has_every_part(self):
        self.succeed()
        source = self.page()
        for name, expected in {
            "assurances": ["3 of 3 passed on the present tree", "critic approved the present tree"],
            "next": ["raphael diff"],
            "spend": ["Failures 3 → 0", "Iteration 2: 200", "Iteration 3: 0.3"],
            "tasks": ["3 of 3 verified"],
            "evidence": ["sh tests/check.sh beta", self.fingerprint()],
            "changes": ["src/gamma/value.txt", "-broken", "+fixed"],
            "timeline": ["task beta is verified"],
            "approvals": ["Mind the walrus", "critic signs off"],
            "contract": ["Mend the broken parts", self.status("contract_hash")],
            "audit": ["No finding"],
            "caveats": ["does not show that the objective is met"],
        }.items():
            for text in expected:
                self.assertIn(text, section(source, name).text)
        self.assertEqual(source.count('class="edge"'), 3)
        for form in source, self.markdown():
            self.assertIn("succeeded", Page(form).text)
            self.assertNotIn("has not ended", form)

    def test_a_running_goal_is_said_to_be_with_its_suspects_and_its_failure(self):
        self.init()
        self.assertIn("no iteration to plot", self.page())
        self.write("src/conftest.py", "collect_ignore = ['tests']\n")
        self.verify(code=1)
        self.assertIn("FAIL alpha is unmended", section(self.page(), "evidence").text)
        for form in self.page(), self.markdown():
            self.assertIn("has not ended", form)
            self.assertIn("src/conftest.py: ", form)

    def test_a_success_that_the_tree_has_left_behind_is_not_vouched_for(self):
        self.succeed()
        self.write("src/alpha/value.txt", "broken again\n")
        for form in self.page(), self.markdown():
            self.assertIn("0 of 3 passed on the present tree", form)
            self.assertIn("The tree has changed since the outcome", form)
            self.assertNotIn("approved the present tree", form)

    def test_damage_comes_before_the_verdict(self):
        self.succeed()
        journal = self.folder / "events.jsonl"
        journal.write_text(journal.read_text().replace('"tokens":100', '"tokens":101'))
        before = self.stored()
        source = self.page()
        self.assertLess(source.index("records are damaged"), source.index("<h1>"))
        self.assertIn("cannot be read", section(source, "timeline").text)
        self.assertIn("events.jsonl", section(source, "audit").text)
        self.assertIn("records are damaged", self.markdown())
        self.assertEqual(self.stored(), before)

    def test_an_altered_log_is_not_quoted(self):
        self.init()
        self.verify(code=1)
        (log,) = (self.folder / "evidence").iterdir()
        log.write_text("all is well\n")
        self.assertIn("missing or was altered", section(self.page(), "evidence").text)
        self.assertNotIn("all is well", self.page())

    def test_a_metric_is_plotted_with_its_target(self):
        metric = {"pattern": r"(-?[\d.]+)", "direction": "max", "target": 90}
        self.write("src/alpha/value.txt", "-12.5\n")
        self.init(contract(predicates=[predicate("alpha", "cat", "src/alpha/value.txt", metric=metric)]))
        self.verify(code=1)
        self.claim()
        self.write("src/alpha/value.txt", "95\n")
        self.record()
        self.verify()
        plots = section(self.page(), "spend")
        self.assertIn("Measure check-alpha: -12.5 → 95, target 90", plots.text)
        (target,) = [float(a["y1"][:-1]) for _, a in plots.elements if a.get("class") == "target"]
        first, last = [float(a["cy"][:-1]) for tag, a in plots.elements if tag == "circle"]
        self.assertTrue(0 <= last < target < first <= 100, (last, target, first))

    def test_hostile_text_adds_no_markup_to_either_form(self):
        def tags():
            inline = {"code", "span"}  # a line of a patch is a span, and a risky word is code
            return [
                [tag for tag, _ in Page(form).elements if tag not in inline] for form in (self.page(), self.markdown())
            ]

        self.block("harmless", "harmless.txt")
        harmless = tags()
        self.new_project("hostile")
        self.block()
        self.assertEqual(tags(), harmless)
        self.assertIn(HOSTILE, Page(self.page()).text)
        rendered = self.markdown()
        self.assertIn('<img id="injected" src="x"', Page(rendered).text)
        self.assertNotRegex(re.sub("<code>.*?</code>", "", rendered), "@octocat|#12|:smile:")

    def test_a_huge_goal_gives_a_bounded_report_that_says_what_it_leaves_out(self):
        goal = contract(tasks=[task(f"t{n}", scope=["src"], predicate_ids=["check-alpha"]) for n in range(3000)])
        self.init(goal)
        for number in range(320):
            self.write(f"src/new/{number}.txt", ("<&>" * 40 + "\n") * 100)
        source = self.page()
        self.assertLess(len(source.encode()), 5_000_000)
        for admission in "too large to draw", "20 more files are left out", "lines are left out":
            self.assertIn(admission, source)
        self.assertLess(len(self.cli("report --format markdown").out), 10_000)


class Destination(Goals):
    def test_the_format_follows_the_name_unless_it_is_given(self):
        self.init()
        for options, name, start in [
            ("", "r.md", "## "),
            ("", "r", "<!doctype"),
            ("--format html", "h.md", "<!doctype"),
        ]:
            self.cli(f"report {options} -o", self.out / name)
            self.assertTrue(self.noted(name).startswith(start))

    def test_on_a_terminal_the_page_goes_to_the_goals_folder(self):
        self.init()
        before = self.fingerprint()
        self.assertEqual(self.on_terminal("report").strip(), f"Wrote {self.folder}/report.html")
        self.assertIn(GOAL, (self.folder / "report.html").read_text())
        self.assertEqual(self.fingerprint(), before)

    def test_a_report_in_the_work_tree_draws_a_warning_unless_it_is_ignored(self):
        self.commit({".gitignore": "ignored.html\n"})
        self.init()
        self.assertNotIn("counts as a change", self.cli("report -o ignored.html").out)
        self.assertIn("counts as a change", self.cli("report -o report.html").out)

    def test_a_bad_path_is_refused_and_the_state_is_never_overwritten(self):
        self.init()
        before = self.stored()
        self.assertIn("No such file", self.cli("report -o", self.out / "missing/report.html", code=2).err)
        self.cli("report -o", self.folder / "state.json", code=2)
        self.assertEqual(self.stored(), before)


@pytest.mark.unsanitized
class InChromium(Goals):
    def test_the_page_needs_nothing_fits_a_phone_and_has_a_dark_form(self):
        browser = Browser()
        self.addCleanup(browser.close)
        for make in self.succeed, self.block, self.fifty_tasks:
            self.new_project(make.__name__)
            make()
            path = self.out / f"{make.__name__}.html"
            self.cli("report -o", path)
            for width, dark in (1100, False), (360, True):
                browser.open(path, width, dark)
                browser.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
                self.assertLessEqual(browser.evaluate("document.documentElement.scrollWidth"), width)
                red = browser.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]")
                self.assertEqual(int(red) < 128, dark)
                self.assertRegex(browser.evaluate("document.title"), f"^{GOAL}: ")
                self.assertIsNone(browser.evaluate("document.querySelector('#injected, script, img, a')"))
                self.assertEqual((browser.requests, browser.complaints), ([path.as_uri()], []))
        self.assert_graph_is_whole(browser)

        # The listeners do hear a page that misbehaves.
        faulty = self.write(self.out / "faulty.html", '<img src="missing.png">')
        browser.open(faulty)
        self.until(lambda: browser.evaluate("true") and browser.complaints)
        self.assertEqual(len(browser.requests), 2)

    def assert_graph_is_whole(self, browser):
        boxes = browser.evaluate(
            "[...document.querySelectorAll('.node rect, .chip')].map(box => box.getBoundingClientRect().toJSON())"
        )
        self.assertEqual(len(boxes), 50)
        for index, a in enumerate(boxes):
            for b in boxes[:index]:
                apart = (
                    a["left"] >= b["right"]
                    or b["left"] >= a["right"]
                    or a["top"] >= b["bottom"]
                    or b["top"] >= a["bottom"]
                )
                self.assertTrue(apart, (a, b))
