"""`raphael session` and `plan`, with a shell script in the place of the host."""

import json
import signal
import tomllib

from harness import CHECK, FIX, HANG, OBJECTIVE, Case, alive, files
from panes import Tmux

ROLES = ["controller", "planner", "orchestrator", "worker", "verifier", "recovery"]
NO_GATES = "--no-review --no-cleanup"
# Keeps its arguments, and the files that they name.
RECORD = 'printf "%s\\0" "$@" > "$OUT/arguments"; cp -r "${RAPHAEL_STATE%/*}/session" "$OUT"'


class SessionCase(Case):
    def host(self, body="", name="claude"):
        for event in "SessionStart-startup", "Stop":
            (self.out / event).write_text(self.event(f"claude/{event}"))
        steps = 'start() { raphael hook < "$OUT/SessionStart-startup"; }; stop() { raphael hook < "$OUT/Stop"; }'
        self.script(f"bin/{name}", f"{RECORD}\n{steps}\n{body}")

    def open(self, options="", objective=OBJECTIVE, **more):
        return self.start(f"session --check '{CHECK}' {objective!r} {options}", **more)

    def session(self, body="", options="", code=13, name="claude", **more):
        self.host(body, name)
        return self.open(f"--agent {name} {options}", **more).expect(code)

    @property
    def arguments(self):
        return (self.out / "arguments").read_text().split("\0")[:-1]

    def option(self, name):
        return json.loads(self.arguments[self.arguments.index(name) + 1])

    @property
    def codex_config(self):
        words = self.arguments
        return tomllib.loads("\n".join(words[at + 1] for at, word in enumerate(words) if word == "-c"))

    @property
    def instructions(self):
        return self.noted("session/instructions.md")


class Opening(SessionCase):
    def test_the_defaults_and_the_staffing_plan(self):
        self.commit({"Makefile": "test:\n\tfalse\nlint:\n\ttrue\n"})
        agents = self.home / ".claude/agents"
        agents.mkdir(parents=True)
        for name in "painter", "poet", "sculptor", "tinker", "raphael-worker":
            about = "Mends whatever is broken" if name == "tinker" else "Makes art"
            (agents / f"{name}.md").write_text(f"---\nname: {name}\ndescription: {about}\n---\n")
        self.host()
        self.assertIn("reports no cost", self.cli("session --max-cost 5", OBJECTIVE, code=13).out)
        status = self.status()
        self.assertEqual((status["iteration_limit"], status["limits"]["max_iterations"]), (50, 200))
        self.assertEqual((status["gates"]["review"], status["gates"]["cleanup"]), ("final", True))
        self.assertEqual(len(status["predicates"]), 2)
        self.assertIn(OBJECTIVE, (self.folder / "prd.md").read_text())
        self.assertEqual(
            [(lane["lane"], lane["role"]) for lane in status["staffing"]["lanes"]],
            [("implementation", "raphael-worker"), ("evidence", "raphael-verifier"), ("sign-off", "raphael-verifier")]
            + [("specialist", name) for name in ("tinker", "painter", "poet")],
        )
        self.assertIn("specialist: tinker", self.instructions)
        self.assertEqual(list(self.option("--agents")), [f"raphael-{role}" for role in ROLES if role != "worker"])

    def test_claude_gets_what_it_would_not_read_and_no_file_is_edited(self):
        self.commit({"AGENTS.md": "Mind the {{goal}} walrus.\n", "CLAUDE.md": "Be brief.\n"})
        (self.home / ".codex").mkdir()
        (self.home / ".codex/AGENTS.md").write_text("I like tea.\n")
        before = files(self.home)
        self.session(options="--model small -- --verbose")
        for text in "I like tea.", "Mind the {{goal}} walrus.", OBJECTIVE, CHECK, "Never weaken a check":
            self.assertIn(text, self.instructions)
        self.assertLessEqual({"Stop", "PreToolUse", "SessionStart"}, self.option("--settings")["hooks"].keys())
        self.assertEqual(self.option("--mcp-config")["mcpServers"]["raphael"]["args"], ["mcp"])
        self.assertEqual(self.arguments[-5:-1], ["--model", "small", "--verbose", "--"])
        self.assertEqual((files(self.home), self.git("status", "--porcelain")), (before, ""))
        self.assertFalse((self.folder / "session").exists())

    def test_what_the_host_has_is_not_given_again(self):
        self.cli("install --harness claude --all")
        self.commit({"AGENTS.md": "Mind the walrus.\n"})
        for own_notes in None, "See @AGENTS.md\n":
            if own_notes:
                self.write("CLAUDE.md", own_notes)
            self.session()
            self.assertNotIn("walrus", self.instructions)
        self.assertEqual((self.option("--settings")["hooks"], self.option("--agents")), ({}, {}))

    def test_codex_keeps_the_users_own_instructions(self):
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").write_text('developer_instructions = "I like tea."\n')
        objective = "Mend \"it\" \\ $(now)\nand ''' more"
        self.host(name="codex")
        self.cli("session --agent codex --check", CHECK, objective, code=13)
        config = self.codex_config
        self.assertIn("I like tea.", config["developer_instructions"])
        self.assertIn(objective, config["developer_instructions"])
        self.assertEqual(len(config["hooks"]["state"]), len(config["hooks"]) - 1)
        self.assertIn("You are the Verifier", self.noted("session/raphael-verifier.toml"))

    def test_an_omx_list_is_imported_once(self):
        stories = [{"id": "US-1", "title": "Mend alpha", "passes": False}]
        self.commit({".omx/prd.json": json.dumps({"userStories": stories}), ".omx/progress.txt": "Tried glue.\n"})
        self.session()
        self.assertIn("goes on", self.session().out)
        self.assertIn("us-1", self.statuses())
        self.assertIn("Tried glue.", self.instructions)
        self.session(options="--replace", objective="Something else")
        self.assertEqual(list(self.statuses()), ["main"])

    def test_bad_input_makes_no_goal(self):
        self.host()
        (self.out / "bin/codex").unlink()
        for options, cause in ("--agent codex", "PATH"), ("--agent dsh", "claude"), ("-- --settings=x", "--settings"):
            self.assertIn(cause, self.open(options, env={"PATH": f"{self.out}/bin"}).expect(2).err)
        self.assertIn("there is no goal", self.cli("session", code=2).err)
        self.open(env={"RAPHAEL_ROLE": "worker"}).expect(1)
        self.assertFalse((self.project / ".raphael-loop").exists())


class Ending(SessionCase):
    def test_the_hooks_take_the_goal_to_success(self):
        log = self.script("notify", 'cat >> "$OUT/notices"')
        result = self.session(f"start; stop; {FIX}; stop", f"{NO_GATES} --notify {log}", code=0)
        self.assertIn("succeeded", result.out.lower())
        self.assert_counters(iterations=2)
        notices = [(each["event"], each["outcome"]) for each in map(json.loads, self.noted("notices").splitlines())]
        self.assertEqual(notices, [("session-started", "running"), ("session-ended", "succeeded")])
        self.assertEqual((len(self.events("session-started")), len(self.events("session-ended"))), (1, 1))
        self.assert_sound()

    def test_leaving_pauses_the_goal_and_the_next_session_goes_on(self):
        self.assertIn("raphael session", self.session("start; stop; exit 7", NO_GATES).out)
        self.assertIn("claude exited with 7", self.status("reason"))
        self.write("tests/check.sh", self.read("tests/check.sh") + "# my own\n")
        self.host(f"start; {FIX}; stop")
        self.assertIn("adopted as your own", self.cli("session").out)
        self.assert_counters(iterations=2)

    def test_the_window_keeps_the_goal_after_a_clear_and_no_other_takes_it(self):
        for name in "clear", "startup":
            (self.out / name).write_text(self.event("claude/SessionStart-startup", session_id=name, source=name))
        foreign = 'RAPHAEL_ATTACH=other raphael hook < "$OUT/clear"; raphael hook < "$OUT/startup"'
        self.session(f'start; {foreign}; raphael hook < "$OUT/clear" > "$OUT/recalled"')
        self.assertEqual([event["owner"] for event in self.events("attached")], ["owner", "clear"])
        self.assertIn(OBJECTIVE, self.noted("recalled"))

    def test_a_violation_of_the_hosts_is_not_adopted(self):
        self.session("start; echo true > tests/check.sh")
        self.session()
        self.assertEqual(self.status("violations"), ["tests/check.sh"])

    def test_an_outcome_or_a_question_starts_no_host(self):
        self.session("raphael ask Which?")
        self.assertIn("Which?", self.session("exit 1").err)
        self.cli("resume --answer That", code=1)
        self.cli("amend --max-iterations 1 --reason less")
        self.session("start; stop", code=10)
        self.session(code=10)
        self.assertEqual(len(self.events("session-started")), 2)

    def test_a_signal_ends_the_host_but_ctrl_c_is_the_hosts_own(self):
        self.host(HANG)
        session = self.open(f"--notify {self.script('notify', 'cat > $OUT/notice')}")
        host = self.pid("hung", session)
        session.child.send_signal(signal.SIGINT)
        for again in "", "--replace":
            self.assertIn("a session is open", self.open(again).expect(1).err)
        self.assertTrue(alive(host))
        session.child.send_signal(signal.SIGHUP)
        session.expect(128 + signal.SIGHUP)
        self.assertFalse(alive(host))
        self.assertEqual(json.loads(self.noted("notice"))["hold"]["kind"], "pause")

    def test_a_killed_session_is_closed_by_the_next(self):
        self.session("start; kill -KILL $PPID", code=-signal.SIGKILL)
        self.session()
        endings = [event["text"] for event in self.events("session-ended")]
        self.assertEqual(endings, ["its process had died", "claude exited"])

    def test_a_host_that_cannot_start_leaves_the_goal_paused(self):
        (self.out / "bin/claude").write_text("#!/nowhere\n")
        self.assertIn("cannot start", self.open().expect(2).err)
        self.assertEqual((self.status("hold")["kind"], self.status("host")), ("pause", None))


class Planning(SessionCase):
    STORY = {"id": "mend-alpha", "deliverable": "Alpha is mended.", "criteria": ["It says fixed."]}

    def plan(self, **changes):
        return f"""echo '{json.dumps({"tasks": [self.STORY | changes]})}' | raphael plan -; echo $? >> "$OUT/codes\""""

    def test_the_interview_is_free_and_its_stories_become_the_tasks(self):
        plans = [self.plan(scope=["docs"]), self.plan(), self.plan(id="again")]
        self.session("\n".join(["start; stop", *plans, FIX, "stop"]), f"--prd --allow src {NO_GATES}", code=0)
        self.assertIn("Interview me", self.arguments[-1])
        self.assertEqual(self.noted("codes").split(), ["2", "0", "1"])
        self.assertEqual(self.statuses(), {"mend-alpha": "verified"})
        self.assertIn("It says fixed.", (self.folder / "prd.md").read_text())
        self.assert_counters(iterations=1)

    def test_a_plan_that_no_one_asked_for_is_refused(self):
        self.session(f"{self.plan()}\nstart\n{self.plan()}")
        self.assertEqual(self.noted("codes").split(), ["1", "1"])
        self.assertEqual(self.refusal("plan {}")["code"], "no-plan-wanted")


class InTmux(SessionCase):
    def setUp(self):
        super().setUp()
        self.tmux = Tmux(self)

    def enter(self, body):
        self.host(body)
        self.tmux.run(self.binary, "session", OBJECTIVE, "--check", CHECK, "--max-iterations", 1)
        self.tmux.shows("ready")

    def children(self, pid):
        with open(f"/proc/{pid}/task/{pid}/children") as listing:
            return [int(child) for child in listing.read().split()]

    def test_the_hud_and_the_watcher_come_and_go(self):
        self.enter('echo $PPID > "$OUT/session.pid"; echo ready; read line')
        _, hud = self.tmux.panes
        self.tmux.shows("mend-the-broken-parts", hud)
        host_and_watcher = self.children(self.pid("session"))
        self.assertEqual(len(host_and_watcher), 2)
        self.tmux.keys("Enter")
        self.tmux.shows("exit=13")
        self.assertEqual(self.tmux.panes, [self.tmux.pane])
        self.assertFalse(any(map(alive, host_and_watcher)))

    def test_a_reopened_goal_is_watched_again(self):
        self.enter('echo $PPID > "$OUT/session.pid"; start; stop; echo ready; read line')
        self.assertEqual(self.status("outcome"), "exhausted")
        self.until(lambda: len(self.children(self.pid("session"))) == 1)
        self.cli("amend --max-iterations 5 --reason more")
        self.until(lambda: len(self.children(self.pid("session"))) == 2)

    def test_closing_the_pane_pauses_the_goal(self):
        self.tmux("new-window", "-d", "cat")
        self.enter("echo ready; read line")
        self.tmux("kill-pane", "-t", self.tmux.pane)
        self.until(lambda: self.status("hold"))
        self.until(lambda: len(self.tmux("list-panes", "-a").splitlines()) == 1)

    def test_a_host_that_suspends_itself_gives_the_shell_back(self):
        self.enter("echo ready; kill -STOP $$; echo continued")
        self.tmux.shows("exit=148")
        self.tmux.keys("fg", "Enter")
        self.tmux.shows("continued")
        self.until(lambda: self.status("hold"))
