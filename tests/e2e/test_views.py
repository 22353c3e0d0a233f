"""The views in a terminal: they tell the truth, keep text as text, and change nothing."""

import json
import os
import re
import shlex
import signal
import subprocess
import unicodedata

from harness import GOAL, Case, contract, predicate, task

VIEWS = ["status", "status --line", "list", "log", "diff", "diff --stat", "hud --once", "report --format markdown"]
CHINESE = "修复冷启动时深层链接被处理两次的问题，" * 4


def width(line):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)


def many(count):
    return contract(*(f"part{number}" for number in range(count)))


class AllViews(Case):
    def test_none_changes_the_state_or_the_tree(self):
        self.init()
        self.deliver()
        before = self.stored(), self.fingerprint()
        for view in [*VIEWS, "log --iteration 1", "log --predicate check-alpha", "report"]:
            self.assertNotIn("\x1b", self.cli(view).out)
            self.assertIsInstance(self.cli(f"{view} --json").json, dict)
        self.assertEqual((self.stored(), self.fingerprint()), before)

    def test_a_view_does_not_store_the_lapse_of_a_lease(self):
        self.init()
        self.cli("claim --task alpha --owner worker --lease-minutes 0.0001")
        before = self.stored()
        self.until(lambda: self.statuses() == {"alpha": "runnable"})
        for view in VIEWS:
            self.cli(view)
        self.assertEqual(self.stored(), before)

    def test_without_a_goal_each_says_so(self):
        for view in set(VIEWS) - {"list"}:
            self.assertIn("raphael run", self.cli(view, code=3).err)
        self.assertIn("no goal", self.cli("list").out)
        self.assertFalse((self.project / ".raphael-loop").exists())

    def test_of_an_empty_goal_each_says_so(self):
        self.init()
        self.assertIn("not run yet", self.cli("status").out)
        self.assertIn("Nothing differs", self.cli("diff").out)
        self.assertIn("has not run yet", self.cli("log --predicate check-alpha", code=1).err)
        self.assertIn("no checkpoint", self.cli("diff --task alpha", code=1).err)
        self.assertIn("no iteration 1", self.cli("log --iteration 1", code=2).err)

    def test_of_a_damaged_goal_each_says_so_and_leaves_it(self):
        self.init()
        state = self.folder / "state.json"
        state.write_text(state.read_text().replace("Mend", "Bend"))
        before = self.stored()
        for view in set(VIEWS) - {"list"}:
            self.assertIn("state.json", self.cli(view, code=3).err)
        self.assertIn("damaged", self.cli("list").out)
        self.assertEqual(self.stored(), before)

    def test_no_control_character_reaches_the_terminal(self):
        hostile = "heron\x1b]0;title\x07\x1b[2J\x1b[35m\x9b\u202e\x08"
        self.write(self.out / "hostile", hostile)
        noisy = self.script("noisy", 'printf "FAIL "; cat "$OUT/hostile"; exit 1')
        self.init(contract(objective=hostile, predicates=[predicate("alpha", noisy)]))
        self.claim(owner=hostile)
        self.write(f"src/alpha/{hostile}", hostile)
        self.cli("note", hostile)
        self.verify(code=1)
        self.cli("ask", hostile)
        for view in set(VIEWS) - {"status --line"} | {"log --predicate check-alpha"}:
            screen = self.on_terminal(view)
            self.assertIn("heron", screen)
            self.assertNotRegex(re.sub(r"\x1b\[([012]|3[1236])m", "", screen), "[\x1b\x07\x08\x9b\u202e]", view)

    def test_colour_is_for_a_terminal_without_no_color(self):
        self.init()
        self.assertIn("\x1b[", self.on_terminal("status"))
        self.assertNotIn("\x1b", self.on_terminal("status", env={"NO_COLOR": "1"}))


class Status(Case):
    def test_it_tells_fresh_evidence_from_stale(self):
        self.init()
        self.finish()
        self.cli("decide")
        self.assertRegex(self.cli("status").out, r"check-alpha +passed .* on the present tree")
        self.write("src/alpha/value.txt", "broken again\n")
        text = self.cli("status").out
        self.assertRegex(text, r"check-alpha +stale")
        self.assertIn("The tree has changed since the outcome", text)

    def test_it_shows_a_violation_the_question_and_the_next_command(self):
        self.init()
        self.write("docs/guide.md", "Another guide.\n")
        self.cli("ask", "Which port?")
        text = self.cli("status").out
        for expected in "Question Which port?", "raphael approve --change docs/guide.md", "raphael resume --answer":
            self.assertIn(expected, text)

    def test_fifty_tasks_fit_a_screen_with_the_active_one_on_it(self):
        self.init(many(50))
        self.claim("part40")
        lines = self.cli("status").out.splitlines()
        self.assertLessEqual(len(lines), 24)
        self.assertRegex("\n".join(lines), r"part40 +active +worker")

    def test_wide_text_lines_up(self):
        self.init(contract("alpha", "beta"))
        self.claim("alpha", owner="工人甲")
        self.claim("beta", owner="bo")
        rows = [line for line in self.cli("status").out.splitlines() if " active " in line]
        first, second = (width(row[: row.index("Mend")]) for row in rows)
        self.assertEqual(first, second)

    def test_the_line_reads_no_tree(self):
        self.init()
        self.finish()
        self.script("bin/git", 'touch "$OUT/git-ran"; exit 1')
        (line,) = self.cli("status --line").out.splitlines()
        self.assertIn("iteration 1/10 · tasks 1/1", line)
        self.assertIsNone(self.cli("status --line --json").json["fingerprint"])
        self.assertFalse((self.out / "git-ran").exists())


class History(Case):
    def test_list_has_the_open_goal_first(self):
        self.init(contract(goal_id="a-first"))
        self.init(contract(goal_id="b-second"), "--replace")
        goals = self.cli("list --json").json["goals"]
        self.assertEqual(
            [(g["name"], g["outcome"]) for g in goals], [("b-second", "running"), ("a-first", "cancelled")]
        )

    def test_diff_shows_the_goal_or_one_checkpoint(self):
        self.init(contract("alpha", "beta"))
        self.finish("alpha")
        self.finish("beta")
        self.assertIn("2 files, +2 -2", self.cli("diff --stat").out)
        patch = self.cli("diff --task beta").out
        self.assertIn("+++ b/src/beta/value.txt", patch)
        self.assertNotIn("alpha", patch)

    def test_log_shows_one_iteration_and_its_check(self):
        self.init(contract("alpha", "beta"))
        self.finish("alpha")
        self.claim("beta")
        self.record("beta")
        self.verify("beta", code=1)
        self.fix("beta")
        self.record("beta")
        self.verify("beta")
        second = self.cli("log --iteration 2").out
        self.assertEqual(set(re.findall(r"#\d+", second)), {"#2"})
        self.assertIn("worker claims beta", second)
        self.assertIn("check check-beta fails (1 failing)", second)
        self.assertIn("beta is unmended", self.cli("log --iteration 2 --predicate check-beta").out)
        self.assertIn("passes; it printed nothing", self.cli("log --predicate check-beta").out)

    def test_an_altered_log_is_not_shown(self):
        self.init()
        self.verify(code=1)
        (log,) = (self.folder / "evidence").iterdir()
        log.write_text("all is well\n")
        refusal = self.cli("log --predicate check-alpha", code=3)
        self.assertIn("altered", refusal.err)
        self.assertNotIn("all is well", refusal.text)

    def test_follow_prints_each_event_once_and_ends_with_the_goal(self):
        self.init()
        text, batches = self.start("log --follow"), self.start("log --follow --json")
        self.cli("note", "a heron")
        self.until(lambda: "a heron" in text.out, text)
        self.cli("cancel")
        self.assertEqual(text.expect(0).out, self.cli("log").out)
        events = [event for line in batches.expect(0).out.splitlines() for event in json.loads(line)["events"]]
        self.assertEqual(events, self.cli("log --json").json["events"])


class Hud(Case):
    """In a tmux server of the test's own."""

    def tmux(self, *args):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.tmp / "tmux", *map(str, args)]
        options = {"cwd": self.project, "env": self.env, "stdin": subprocess.DEVNULL, "capture_output": True}
        return subprocess.run(command, check=True, text=True, **options).stdout

    def open(self, columns=80, rows=24):
        hud = f'sh -c \'echo $$ > "$1/hud.pid"; exec "$0" hud\' {shlex.quote(str(self.binary))} $OUT'
        steps = [
            "trap : INT",
            "echo before",
            "stty -g > $OUT/before",
            hud,
            "stty -g > $OUT/after",
            "echo after",
            "exec cat",
        ]
        self.tmux("new-session", "-d", "-x", columns, "-y", rows, self.script("pane", "\n".join(steps)))
        self.addCleanup(self.tmux, "kill-server")

    def screen(self, *expected):
        """The pane's lines, once they hold each of `expected`."""

        def shown():
            text = self.tmux("capture-pane", "-p")
            return all(re.search(pattern, text) for pattern in expected) and text.rstrip("\n").split("\n")

        return self.until(shown)

    def working_goal(self):
        check = self.faults(4)
        tasks = [task("alpha", scope=["src"], deliverable=CHINESE)]
        self.init(contract(objective=CHINESE, predicates=[predicate("alpha", *check.split())], tasks=tasks))
        self.verify(code=1)
        self.claim()
        for left in 3, 1:
            self.write("src/faults.txt", "FAIL part\n" * left)
            self.record()
            self.verify(code=1)

    def test_it_fits_80_by_24_with_chinese_text_and_follows_the_goal(self):
        self.working_goal()
        self.open()
        lines = self.screen(GOAL, "2 of 10", "alpha +active +worker +修复", "█▆▁ failures 4 → 1", r"Last +\d+ .* ago")
        for line in lines:
            if "修复" in line:  # cut by the HUD at the edge, and not by the terminal
                self.assertTrue(line.endswith("…"), line)
                self.assertIn(width(line), (79, 80))
        self.cli("ask", "用哪个端口？")
        self.screen("needs an answer", "Question 用哪个端口？", "raphael resume --answer")

    def test_it_follows_a_resize_down_to_four_lines_and_back(self):
        self.working_goal()
        self.open()
        self.screen("Budget")
        self.tmux("resize-window", "-x", 60, "-y", 4)
        self.screen(rf"\A.*{GOAL}.*\niterations 2/10.*\n.*█▆▁ failures 4 → 1.*\n\d+ .* ago")
        self.tmux("resize-window", "-x", 3, "-y", 1)
        self.screen(r"\A▶ …")
        self.tmux("resize-window", "-x", 120, "-y", 30)
        self.assertIn(width(self.screen("Budget", "Goal .{55,}…", "Last")[1]), (119, 120))

    def test_fifty_tasks_leave_room_for_the_rest(self):
        self.init(many(50))
        self.finish("part0")
        self.verify("part49", code=1)
        self.claim("part40")
        self.open()
        self.screen(GOAL, "part40 +active", "1 of 50 verified", "check-part49 +last failed", "1 of 50 passed", "Last")

    def test_it_says_that_a_goal_is_damaged_and_goes_on_when_it_is_mended(self):
        self.init()
        self.open()
        self.screen("Budget")
        state = self.folder / "state.json"
        intact = state.read_text()
        state.write_text("{")
        self.screen("damaged")
        state.write_text(intact)
        self.screen("Budget")

    def assert_leaves_the_terminal_as_it_was(self, leave):
        self.init()
        self.open()
        self.screen("Budget")
        leave()
        self.assertEqual(self.screen("after"), ["before", "after"])
        self.assertEqual(self.noted("after"), self.noted("before"))
        self.assertEqual(self.tmux("display", "-p", "#{cursor_flag} #{wrap_flag} #{alternate_on}"), "1 1 0\n")

    def test_q_leaves_the_terminal_as_it_was(self):
        self.assert_leaves_the_terminal_as_it_was(lambda: self.tmux("send-keys", "q"))

    def test_ctrl_c_leaves_the_terminal_as_it_was(self):
        self.assert_leaves_the_terminal_as_it_was(lambda: self.tmux("send-keys", "C-c"))

    def test_sigterm_leaves_the_terminal_as_it_was(self):
        self.assert_leaves_the_terminal_as_it_was(lambda: os.kill(self.pid("hud"), signal.SIGTERM))

    def test_it_ends_with_its_pane(self):
        self.init()
        self.open()
        self.screen("Budget")
        self.tmux("new-window", "-d", "cat")
        self.tmux("kill-pane")
        self.assert_gone(self.pid("hud"))
