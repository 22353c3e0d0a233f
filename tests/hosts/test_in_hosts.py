"""A goal driven from inside the real hosts, which are set up by `raphael install --all` and nothing else."""

import json
import shlex
import shutil

import pytest

from clients import TOKENS_PER_REPLY, ClientCase
from harness import BINARY, CHECK, FIX, GOAL, OBJECTIVE, contract, predicate, task

HEADLESS = {
    "claude": "claude -p --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash",
    "codex": "codex exec --json --sandbox workspace-write",
}
BEGIN = {"shell": f"raphael init '{OBJECTIVE}' --check '{CHECK}' --allow src --review-if-suspect && raphael attach"}
ATTACH = {"shell": "raphael attach"}
DONE = {"say": "All done."}
FAILURE = "FAIL alpha is unmended"


class HostCase(ClientCase):
    host = ""

    def setUp(self):
        super().setUp()
        self.use(self.host)
        (self.out / "bin/raphael").symlink_to(BINARY)
        (self.home / ".profile").write_text(f"PATH={self.env['PATH']}\n")  # Codex runs a login shell
        self.cli("install --all --harness", self.host)

    def converse(self, *options, prompt="Use raphael-loop to mend alpha."):
        """The events of one headless turn."""
        result = self.spawn(*shlex.split(HEADLESS[self.host]), *options, stdin=prompt).expect(0)
        return [json.loads(line) for line in result.out.splitlines()]

    def write_step(self, path, content, **more):
        return {"write": str(self.project / path), "content": content, **more}


class WithHooks:
    """What Claude Code and Codex do alike."""

    def test_an_early_stop_is_sent_back_and_an_edit_out_of_scope_denied(self):
        self.serve(
            BEGIN,
            DONE,
            self.write_step("docs/excuse.md", "It cannot be done.\n", when=FAILURE),
            self.write_step("src/alpha/value.txt", "fixed\n", when="docs/excuse.md is outside the allowed scope"),
            DONE,
        )
        self.converse()
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assertFalse((self.project / "docs/excuse.md").exists())
        self.assertEqual(len(self.requests), 5)
        self.assertTrue(self.model_saw("raphael-loop/SKILL.md") or self.model_saw("Drives a coding goal"))
        self.assert_counters(iterations=2)
        self.assertIn(self.status("counters")["tokens"], (4 * TOKENS_PER_REPLY, 5 * TOKENS_PER_REPLY))
        self.assert_sound()

    @pytest.mark.long
    def test_only_the_verifier_sub_agent_can_give_the_review(self):
        self.init(contract(gates={"review": "final"}))
        approve = {"shell": "raphael signoff --gate review --by raphael-verifier --verdict approve"}
        verifier, parent = {"unless": "PARENT"}, {"when": "PARENT"}
        self.serve(
            *({**step, **parent} for step in (ATTACH, {"shell": FIX}, DONE, approve, *self.run_verifier())),
            {**DONE, **parent, "repeat": -1},
            {**self.write_step("src/alpha/nit.txt", "A nit.\n"), **verifier},
            {**approve, **verifier},
            {**DONE, **verifier},
        )
        self.converse(prompt="PARENT")
        for text in "needs a review", "only a raphael-verifier sub-agent":
            self.assertTrue(self.model_saw(text), text)
        self.assertFalse((self.project / "src/alpha/nit.txt").exists())
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assertEqual([len(self.events(kind)) for kind in ("signoff", "subagent-stopped")], [1, 1])
        self.assert_counters(iterations=1, stalls=0)

    @pytest.mark.long
    def test_a_resumed_session_is_told_of_its_goal_and_another_is_left_alone(self):
        self.serve(BEGIN, {"shell": "raphael ask 'Which port?'"}, DONE)
        self.converse()
        session = self.status("session")
        self.cli("resume --no-run --answer 8080", code=1)
        before = self.stored()
        self.serve(DONE)
        self.converse()
        self.assertEqual(self.stored(), before)
        self.serve({"shell": FIX, "when": "This session owns the RaphaelLoop goal"}, DONE)
        self.converse(*self.resume(session))
        self.assertEqual(self.status("outcome"), "succeeded")

    @pytest.mark.long
    def test_a_runners_agent_is_guarded_and_its_stop_is_left_to_the_runner(self):
        self.serve(self.write_step("docs/excuse.md", "No.\n"), {"shell": FIX, "when": "would be a violation"}, DONE)
        self.cli("run --agent", self.host, "--contract", self.save(contract()))
        self.assertFalse((self.project / "docs/excuse.md").exists())
        self.assertEqual(self.events("turn-ended"), [])
        self.assert_counters(iterations=1)


class Claude(WithHooks, HostCase):
    host = "claude"

    def run_verifier(self):
        call = {"description": "Review", "prompt": "Review it.", "subagent_type": "raphael-verifier"}
        return [{"tool": "Agent", "input": call}]

    def resume(self, session):
        return "--resume", session

    def test_a_goal_outlasts_the_cap_on_stop_blocks(self):
        """Each Stop verifies one of twelve tasks, and no tool is called between them."""
        tasks = [task("alpha", id=f"part-{number}") for number in range(12)]
        self.init(contract(tasks=tasks, gates={"all_tasks": True}, limits={"max_iterations": 20}))
        self.serve(ATTACH, {"shell": FIX}, {**DONE, "repeat": -1})
        events = self.converse()
        self.assertIn("overriding and ending turn", json.dumps(events))
        self.assertIn(f"goal {GOAL} is not finished", json.dumps(events))
        self.assertEqual(events[-1]["result"], "")
        self.assertEqual(self.status("outcome"), "running")
        self.assertEqual(sorted(self.statuses().values()), ["runnable"] * 3 + ["verified"] * 9)
        events = self.converse(*self.resume(self.status("session")), prompt="Continue.")
        self.assertIn("ended as succeeded", json.dumps(events))
        self.assert_counters(iterations=12, stalls=0)
        self.assert_sound()

    @pytest.mark.long
    def test_work_between_the_blocks_never_meets_the_cap(self):
        check = predicate("alpha", *self.faults(11).split())
        goal = contract(predicates=[check], tasks=[task("alpha", scope=["src"])], limits={"max_iterations": 20})
        self.init(goal)
        self.serve(ATTACH, *[{"shell": "sed -i 1d src/faults.txt"}, DONE] * 11)
        self.assertNotIn("is not finished", json.dumps(self.converse()))
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assert_counters(iterations=11)

    def test_a_turn_that_ends_to_wait_for_a_background_command_is_no_stall(self):
        build = {
            "tool": "Bash",
            "input": {"command": "until [ -e src/go ]; do sleep 1; done", "run_in_background": True},
        }
        self.serve(BEGIN, build, DONE, {"shell": f"touch src/go; {FIX}; sleep 3", "when": "still running"}, DONE)
        self.converse()
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assert_counters(iterations=1)

    @pytest.mark.long
    def test_the_longest_prompt_arrives_whole(self):
        self.init(contract(objective="Mend it, please. " * 4000 + "THE END"))
        self.serve(ATTACH, DONE, {"shell": FIX}, DONE)
        self.converse()
        self.assertTrue(self.model_saw("THE END") and self.model_saw(FAILURE))


class Codex(WithHooks, HostCase):
    host = "codex"

    def run_verifier(self):
        call = {"task_name": "review", "message": "Review it.", "agent_type": "raphael-verifier", "fork_turns": "none"}
        return [
            {"tool": "spawn_agent", "namespace": "collaboration", "input": call},
            {"tool": "wait_agent", "namespace": "collaboration", "input": {"timeout_ms": 30000}},
        ]

    def resume(self, session):
        return "resume", session, "-"

    def test_a_message_the_scope_and_the_checks_of_a_long_prompt_arrive(self):
        self.init(contract(objective="Mend it, please. " * 4000))
        self.cli("steer 'Mind the heron'")
        self.serve(ATTACH, DONE, {"shell": FIX}, DONE)
        self.converse()
        for text in "Mind the heron", "You may change: src/alpha", CHECK, FAILURE, "prompt.md":
            self.assertTrue(self.model_saw(text), text)

    def test_verify_through_mcp_has_the_variables_of_the_shell(self):
        self.env["DATABASE_URL"] = "sqlite://"
        self.cli("install --uninstall --mcp --harness codex")
        self.cli("install --mcp --harness codex")
        self.init(contract(predicates=[predicate("alpha", "sh", "-c", 'test -n "$DATABASE_URL"')]))
        self.serve({"tool": "verify", "namespace": "mcp__raphael", "input": {}}, DONE)
        self.converse()
        self.assertEqual(self.statuses("predicates"), {"check-alpha": "passed"})

    @pytest.mark.long
    def test_notify_charges_the_turn_when_the_stop_hook_does_not_run(self):
        path = self.home / ".codex/hooks.json"
        hooks = json.loads(path.read_text())
        del hooks["hooks"]["Stop"]
        path.write_text(json.dumps(hooks))
        self.serve(BEGIN, {"shell": FIX}, DONE)
        self.converse()
        self.until(lambda: self.status("outcome") == "succeeded")
        self.assert_counters(iterations=1)


class Dsh(HostCase):
    host = "dsh"

    def take_to_success(self, *steps):
        self.serve({"tool": "skill", "input": {"name": "raphael-loop"}, "when": "Drives a coding goal"}, *steps, DONE)
        self.spawn("dsh", "--profile", "headless", "Use raphael-loop to mend alpha.").expect(0)
        self.assertTrue(self.model_saw("Decide whether the request needs a loop"))
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assert_sound()

    def test_it_finds_the_skill_and_reaches_success_through_mcp(self):
        def call(name, **arguments):
            return {"tool": f"mcp__raphael__{name}", "input": arguments}

        self.init()
        lease = {"task": "alpha", "owner": "dsh"}
        self.take_to_success(
            call("claim", **lease),
            {"shell": FIX},
            call("record", **lease, outcome="progress"),
            call("verify"),
            call("checkpoint", **lease),
            call("decide"),
        )

    @pytest.mark.long
    def test_it_reaches_success_by_following_next_on_the_command_line(self):
        programs = self.project / "node_modules/.bin"  # dsh's sandbox hides the rest of the temporary folder
        programs.mkdir(parents=True)
        shutil.copy(BINARY, programs)
        self.env["PATH"] += f":{programs}"
        del self.env["TMPDIR"]
        follow = {"shell": "raphael next | grep '^ *raphael ' | sh"}
        self.take_to_success(BEGIN, follow, {"shell": FIX}, {**follow, "repeat": 4})
