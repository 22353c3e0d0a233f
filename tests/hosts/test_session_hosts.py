"""`raphael session` and `raphael watch` with the real terminal programs, in real tmux."""

import json

import pytest

from clients import CLAUDE_STATE, ClientCase
from harness import BINARY, CHECK, FIX, OBJECTIVE, files
from panes import NUDGE, Tmux

FAILURE = {"http_error": 400}  # ends a turn with no Stop, which is how a session stalls
SUBMITTED = f'"{NUDGE}"'  # a whole string of a request's JSON; the instructions only quote it
NEVER = ["--stale-seconds", "3600"]  # the session's own watcher


class Terminal:
    """What both hosts are to do."""

    def setUp(self):
        super().setUp()
        self.use(self.host)
        self.trust()
        self.tmux = Tmux(self, self.inside)

    def open(self, *options, arguments=()):
        goal = [OBJECTIVE, "--check", CHECK, "--allow", "src"]
        self.tmux.run(BINARY, "session", *goal, "--agent", self.host, *options, "--", *arguments)

    def leave(self, code):
        self.tmux.keys(self.exit_command)
        self.tmux.shows(self.exit_command)
        self.until(lambda: self.tmux.keys("Enter") or "exit=" in self.tmux.screen())
        self.tmux.shows(f"exit={code}")

    def journaled(self, kind):
        try:
            return self.until(lambda: list(self.project.glob(".raphael-loop/[!.]*/state.json")) and self.events(kind))
        except AssertionError:
            self.fail(f"no event {kind}:\n{self.tmux.screen()}")

    def test_a_stalled_session_is_revived_once_and_succeeds(self):
        self.serve(FAILURE | {"unless": SUBMITTED, "repeat": -1}, {"shell": FIX}, {"say": "Mended."})
        self.open("--no-review", "--no-cleanup", "--stale-seconds", "2", arguments=self.permissive)
        self.journaled("ended")
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assertEqual([event["text"] for event in self.events("nudged")], [NUDGE])
        self.assertTrue(self.model_saw("you do the work of the RaphaelLoop goal"))
        self.leave(0)
        self.assertEqual(self.tmux.panes, [self.tmux.pane])

    @pytest.mark.long
    def test_the_gates_are_passed_with_the_roles_and_tools_of_this_run_alone(self):
        self.commit({"AGENTS.md": "Mind the walrus.\n", "CLAUDE.md": "Be brief.\n"})
        verifier = "You are the Verifier"
        self.serve(
            {"shell": "raphael signoff --gate review --by verifier --verdict approve", "when": verifier},
            {"say": "Approved.", "when": verifier},
            self.mcp("note", text="by way of MCP"),
            {"shell": FIX},
            {"say": "Mended."},
            {"shell": "raphael signoff --gate cleanup --by cleanup"},
            {"say": "Tidy."},
            *self.review,
        )
        self.open(*NEVER, arguments=self.permissive)
        self.journaled("ended")
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assertEqual(self.status("notes"), ["by way of MCP"])
        self.assertEqual(json.dumps(self.requests[-1]["body"]).count("Mind the walrus."), 1)
        self.leave(0)
        self.assertEqual(self.git("status", "--porcelain"), " M src/alpha/value.txt\n")
        settings = [path for path in files(self.home) if path.name in ("settings.json", "hooks.json", "config.toml")]
        self.assertEqual([path for path in settings if "raphael hook" in path.read_text()], [])

    @pytest.mark.long
    def test_the_interview_costs_no_iteration(self):
        story = {"id": "mend-alpha", "deliverable": "Alpha is mended.", "criteria": ["It says fixed."]}
        plan = self.mcp("plan", plan=json.dumps({"tasks": [story]}))
        self.serve({"say": "Which part?"}, plan, {"shell": FIX}, {"say": "Mended."})
        self.open("--prd", "--no-review", "--no-cleanup", *NEVER, arguments=self.permissive)
        self.tmux.shows("Which part?")
        self.say("Only alpha")
        self.journaled("ended")
        self.assertEqual(self.statuses(), {"mend-alpha": "verified"})
        self.assert_counters(iterations=1)

    @pytest.mark.long
    def test_the_goal_outlives_a_suspension_and_a_cleared_conversation(self):
        self.serve(FAILURE | {"unless": "Once more", "repeat": -1}, {"shell": FIX}, {"say": "Mended."})
        self.open("--no-review", "--no-cleanup", *NEVER, arguments=self.permissive)
        self.until(lambda: self.requests)
        self.tmux.shows("scripted error")
        self.tmux.keys("C-z")
        self.tmux.shows("Stopped")
        self.tmux.keys("clear; fg; echo exit=$?", "Enter")
        self.tmux.shows("scripted error")
        self.say("/clear")
        self.until(lambda: "scripted error" not in self.tmux.screen())
        self.say("Once more")
        self.journaled("ended")
        self.assertEqual(len(self.events("attached")), 2)
        self.leave(0)

    def say(self, text):
        self.tmux("set-buffer", text, ";", "paste-buffer", "-p", "-t", self.tmux.pane)
        self.tmux.shows(text)
        self.tmux.keys("Enter")

    @pytest.mark.long
    def test_the_watcher_types_only_at_an_idle_prompt_and_two_nudge_once(self):
        tmux = self.tmux
        self.serve(self.needs_approval | {"delay": 6}, FAILURE | {"repeat": -1})
        self.open(*NEVER, arguments=self.asking)
        self.journaled("attached")
        self.until(lambda: self.requests)
        watcher = tmux.watch("--stale-seconds 1 --cooldown-seconds 3600")
        tmux.declines(watcher, "the host is at work")
        tmux.declines(watcher, "the pane shows a dialog")
        self.cli("pause")
        tmux.declines(watcher, "the goal is on hold")
        self.assertFalse((self.project / "src/made").exists())
        tmux.keys("Enter")
        tmux.shows("scripted error")
        tmux.keys("half a thought")
        tmux.shows("half a thought")
        self.cli("resume", code=1)
        tmux.declines(watcher, "someone has typed at the prompt")
        tmux("copy-mode", "-t", tmux.pane)
        tmux.declines(watcher, "the pane is in copy mode, or takes no input")
        self.cli("pause")
        tmux.keys("-X", "cancel")
        tmux.keys("C-u")
        self.until(lambda: "half a thought" not in tmux.screen())
        second = tmux.watch("--stale-seconds 1 --cooldown-seconds 3600")
        for each in watcher, second:
            tmux.declines(each, "the goal is on hold")
        self.assertEqual(self.events("nudged"), [])

        self.cli("resume", code=1)
        self.until(lambda: SUBMITTED in self.requests_log.read_text())
        for each in watcher, second:
            tmux.declines(each, "the cooldown has not passed")
        self.assertEqual((watcher.out + second.out).count("typed: "), 1)

        self.leave(13)
        self.cli("resume", code=1)
        eager = tmux.watch("--stale-seconds 0 --cooldown-seconds 0")
        tmux.declines(eager, "the pane does not run the host")
        self.cli("cancel")
        self.assertIn("the goal has ended", eager.expect(0).out)
        self.assertEqual(len(self.events("nudged")), 1)


class Claude(Terminal, ClientCase):
    host = "claude"
    exit_command = "/exit"
    permissive = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
    asking = ("--permission-mode", "manual")
    needs_approval = {"shell": "python3 -c \"open('src/made', 'w')\""}
    review = (
        {"tool": "Agent", "input": {"description": "Review", "prompt": "Review.", "subagent_type": "raphael-verifier"}},
    )

    def trust(self):
        trusted = {"projects": {str(self.project): {"hasTrustDialogAccepted": True}}}
        (self.home / ".claude.json").write_text(json.dumps(CLAUDE_STATE | trusted))

    def mcp(self, tool, **arguments):
        return {"tool": f"mcp__raphael__{tool}", "input": arguments}


class Codex(Terminal, ClientCase):
    host = "codex"
    exit_command = "/quit"
    permissive = ("--sandbox", "workspace-write", "--ask-for-approval", "never")
    asking = ("--sandbox", "read-only", "--ask-for-approval", "on-request")
    needs_approval = {
        "tool": "exec_command",
        "input": {"cmd": "touch src/made", "sandbox_permissions": "require_escalated", "justification": "Make it?"},
    }
    review = (
        {
            "tool": "spawn_agent",
            "namespace": "collaboration",
            "input": {
                "task_name": "review",
                "message": "Review.",
                "agent_type": "raphael-verifier",
                "fork_turns": "none",
            },
        },
        {"tool": "wait_agent", "namespace": "collaboration", "input": {}},
    )

    def trust(self):
        with open(self.home / ".codex/config.toml", "a") as config:
            config.write(f'\n[projects."{self.project}"]\ntrust_level = "trusted"\n')

    def mcp(self, tool, **arguments):
        return {"tool": tool, "namespace": "mcp__raphael", "input": arguments}
