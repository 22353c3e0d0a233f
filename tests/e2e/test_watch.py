"""`raphael watch` in real tmux, with a stand-in that shows the screens captured from the hosts."""

import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from harness import CAPTURES, Case, contract
from panes import NUDGE, TIMING, Tmux

EAGER = "--stale-seconds 0 --cooldown-seconds 0"
IDLE, BUSY, DIALOG = None, "the host is at work", "the pane shows a dialog"
DRAFT, UNKNOWN = "someone has typed at the prompt", "the pane shows no idle prompt"


def captured(host):
    """Each captured screen of a host, after the escape sequence that sets its title."""
    parts = re.split(r"^##### .* title=(.*) alt=\d\n", (CAPTURES / host / "tmux-panes.txt").read_text(), flags=re.M)
    screens = (screen.partition("SUBMIT")[0] for screen in parts[2::2])
    return [f"\x1b]2;{title}\x1b\\{screen}" for title, screen in zip(parts[1::2], screens, strict=True)]


TRUST, _, WORKING, APPROVAL, PROMPT = captured("claude")


def in_box(text):
    return re.sub(r"^❯\s$", lambda _: f"❯ {text}", PROMPT, flags=re.M)


def sent(text):
    return f"\x1b[200~{text}\x1b[201~\n"


class WatchCase(Case):
    def setUp(self):
        super().setUp()
        self.tmux = Tmux(self, columns=120)
        self.attach()
        self.be_active()

    def be_active(self, ago_ms=0):
        self.hook("claude/PreToolUse-Bash")
        activity = json.loads((self.folder / "activity.json").read_text())
        (self.folder / "activity.json").write_text(json.dumps(activity | {"at_ms": activity["at_ms"] - ago_ms}))

    def open(self, screen=PROMPT, name="claude"):
        program = self.out / "bin" / name
        program.write_text(f"#!{sys.executable}\n{Path(__file__).with_name('stand_in.py').read_text()}")
        program.chmod(0o755)
        self.show(screen, wait=False)
        self.tmux.run(name)
        self.tmux.shows(self.mark)

    def show(self, screen, wait=True):
        self.mark = f"screen {len(screen)}"
        (self.out / "next").write_text(f"{self.mark}\n{screen}")
        (self.out / "next").replace(self.out / "screen")
        if wait:
            self.tmux.shows(self.mark)

    @property
    def typed(self):
        return (self.out / "typed").read_text() if (self.out / "typed").exists() else ""

    def assert_typed(self, *texts):
        self.until(lambda: self.typed.count("\n") >= len(texts))
        self.assertEqual(self.typed, "".join(map(sent, texts)))
        self.assertEqual([event["text"] for event in self.events("nudged")], list(texts))

    def assert_declined(self, reason, timing=EAGER):
        watcher = self.tmux.watch(timing)
        self.tmux.declines(watcher, reason)
        watcher.child.terminate()
        watcher.expect(128 + signal.SIGTERM)
        self.assert_typed()


class Nudges(WatchCase):
    def test_two_watchers_revive_an_idle_pane_once(self):
        self.open()
        for watcher in self.tmux.watch(), self.tmux.watch():
            self.tmux.declines(watcher, "the cooldown has not passed")
        self.assert_typed(NUDGE)
        self.assertIn(f"the watcher nudges the session: {NUDGE}", self.cli("log").out)
        self.assert_sound()

    def test_three_nudges_without_a_turn_stop_for_a_person(self):
        self.open()
        watcher = self.tmux.watch()
        self.tmux.declines(watcher, "the cooldown has not passed")
        self.stop()
        self.tmux.declines(self.tmux.watch(EAGER), "the goal is on hold")
        self.assert_typed(*[NUDGE] * 4)
        self.assertEqual(self.status("continuation"), "needs-human")
        self.assertIn("3 nudges", self.status("reason"))

    def test_no_enter_goes_to_a_dialog_that_opens_meanwhile(self):
        self.open()
        (self.out / "after-paste").write_text(APPROVAL)
        watcher = self.tmux.watch()
        self.tmux.declines(watcher, "the cooldown has not passed")
        self.assertIn("the nudge was not sent", watcher.out)
        self.assertEqual(self.typed, sent(NUDGE).removesuffix("\n"))

    def test_an_idle_leader_is_told_each_piece_of_news_once(self):
        self.open()
        self.hook("claude/SubagentStart")
        self.hook("claude/SubagentStop")
        self.cli("steer", "$(touch x)\n/exit")
        self.cli("claim --task alpha --owner worker --lease-minutes 0.001")
        self.until(lambda: self.statuses() == {"alpha": "runnable"})
        self.be_active(ago_ms=10_000)
        watcher = self.tmux.watch("--cooldown-seconds 0")
        self.tmux.declines(watcher, "the session was active a moment ago")
        self.assert_typed(
            "News from RaphaelLoop. A worker has finished. A lease has lapsed (alpha). "
            "A message is waiting: it comes when you end your turn."
        )


class Screens(WatchCase):
    def judge(self, name, verdicts):
        self.open(name=name)
        for screen, reason in verdicts:
            self.show(screen)
            if reason:
                self.assert_declined(reason)
        self.tmux.declines(self.tmux.watch(), "the cooldown has not passed")
        self.assert_typed(NUDGE)

    def test_claude(self):
        asking = in_box("\x1b[7mr\x1b[0;2mun the tests\x1b[0m").replace("FIN1", "Do you want to proceed?")
        verdicts = [(TRUST, DIALOG), (WORKING, BUSY), (APPROVAL, DIALOG), ("", UNKNOWN), (PROMPT + "$\n" * 9, UNKNOWN)]
        drafts = [
            (in_box(text), DRAFT) for text in ("\x1b[7my\x1b[0m", "\n  a second line", "\x1b[38;5;2mgreen\x1b[0m")
        ]
        self.judge("claude", [*verdicts, *drafts, (asking, IDLE)])

    def test_codex(self):
        screens = captured("codex")
        verdicts = list(zip(screens, [DIALOG, DIALOG, IDLE, DRAFT, BUSY, DIALOG, IDLE], strict=True))
        spinning = screens[-1].replace("\x1b]2;", "\x1b]2;⠼ ")
        self.judge("codex", [(spinning, BUSY), (PROMPT, UNKNOWN), *verdicts])

    def test_a_screen_that_moves_is_not_idle(self):
        self.open(PROMPT.replace("FIN1", "{now}"))
        self.assert_declined("the screen is still moving", timing="--stale-seconds 1")

    def test_a_shell_under_the_hosts_last_screen(self):
        self.open()
        self.tmux.keys("C-z")
        self.tmux.shows("exit=")
        self.assert_declined("the pane does not run the host")

    def test_another_program_that_looks_like_the_host(self):
        self.open(name="pager")
        self.assert_declined("the pane does not run the host")

    def test_copy_mode_and_synchronized_panes(self):
        self.open()
        self.tmux("copy-mode")
        self.assert_declined("the pane is in copy mode, or takes no input")
        self.tmux.keys("-X", "cancel")
        self.tmux("set-option", "-w", "synchronize-panes", "on")
        self.assert_declined("the pane is synchronized with others")


class Goals(WatchCase):
    def test_each_hold(self):
        self.open()
        for hold in "wait --seconds 600", "pause", "ask Which?":
            self.cli(hold)
            self.assert_declined("the goal is on hold")

    def test_a_score_that_only_a_person_can_give(self):
        self.open()
        self.cli("amend --reason look --contract", self.save(contract(gates={"visual": 90})))
        self.fix()
        self.assertIsNone(self.stop())
        self.assert_declined("the goal waits for a person's score")

    def test_activity_must_be_known_and_stale_with_no_sub_agent(self):
        self.open()
        self.assert_declined("the session was active a moment ago", timing="--stale-seconds 600")
        (self.folder / "activity.json").write_text('{"at_ms": 1')
        self.assert_declined("the session's last activity is unknown")
        self.hook("claude/SubagentStart")
        self.assert_declined("a sub-agent is active")

    def test_it_ends_with_the_goal_and_types_nothing_after_it(self):
        watcher = self.tmux.watch()
        self.tmux.declines(watcher, "the pane does not run the host")
        self.cli("cancel")
        self.open()
        for each in watcher, self.tmux.watch(EAGER):
            self.assertIn("the goal has ended", each.expect(0).out)
        self.assert_typed()

    def test_it_ends_with_the_pane(self):
        self.tmux("split-window", "-d", "cat")
        watcher = self.tmux.watch()
        self.tmux.declines(watcher, "the pane does not run the host")
        self.tmux("kill-pane", "-t", self.tmux.pane)
        self.assertIn("the pane has gone", watcher.expect(0).out)

    def test_it_ends_with_its_parent(self):
        watch = f"{shlex.quote(str(self.binary))} watch {TIMING} --pane {self.tmux.pane}"
        parent = f'{watch} > "$OUT/said" &\necho $! > "$OUT/watcher.pid"\nuntil [ -s "$OUT/said" ]; do sleep 0.05; done'
        subprocess.run([self.script("parent", parent)], cwd=self.project, env=self.env, check=True)
        self.assert_gone(self.pid("watcher"))
        self.assertIn("its parent has ended", self.noted("said"))

    def test_bad_input_and_a_damaged_state(self):
        for pane in "", "%99", "nowhere:1", "%0;":
            self.assertIn("pane", self.refusal("watch --pane", pane, code=2)["message"])
        watcher = self.tmux.watch()
        self.tmux.declines(watcher, "the pane does not run the host")
        (self.folder / "state.json").write_text("{")
        watcher.expect(3)
