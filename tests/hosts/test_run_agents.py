"""`raphael run` with each real agent program: a success, its spend, its reviews, and its model's failures."""

import json
import shutil
import signal
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from clients import TOKENS_PER_REPLY, ClientCase
from harness import BINARY, CHECK, FIX, OBJECTIVE, contract
from model import USAGE

DONE = {"say": "It is mended."}
APPROVAL = {"say": 'I read it.\n```json\n{"verdict":"approve","findings":[]}\n```'}
ERRAND = {"description": "Look around", "prompt": "Have a look at the docs."}


def failure(status, kind, message):
    return {"http_error": status, "error": {"type": kind, "code": kind, "message": message}}


NO_QUOTA = failure(429, "insufficient_quota", "You exceeded your current quota, please check your plan and billing.")


class AnyAgent:
    """What holds for all five. A subclass names its program, and says where it differs."""

    reports_cost = False
    has_sub_agents = True
    writes_outside_worktree = True

    def setUp(self):
        super().setUp()
        self.use(self.name)
        self.isolate(shutil.copy(BINARY, self.out / "raphael"))  # where each sandbox sees it

    def run_goal(self, options=""):
        review = [] if "--review" in options else ["--review-if-suspect"]
        return self.start("run", OBJECTIVE, "--check", CHECK, "--agent", self.name, *review, *options.split())

    def edit(self, path, text="fixed\n"):
        return {"write": str(self.project / path), "content": text}

    def processes_in_project(self):
        found = set()
        for folder in Path("/proc").glob("[0-9]*/cwd"):
            with suppress(OSError):
                if folder.readlink() == self.project:
                    found.add(int(folder.parent.name))
        return found

    def assert_replies_charged(self, count):
        self.assertEqual(sum("http_error" not in request["step"] for request in self.requests), count)
        self.assert_counters(tokens=count * TOKENS_PER_REPLY, cache_read_tokens=count * USAGE["cached"])

    def assert_waits_out(self, runner, reason):
        """The runner waits at no charge, and succeeds once the model is back."""
        self.until(lambda: "waiting until" in runner.text, runner)
        self.assertIn(f"({reason}: ", runner.text)
        self.assert_counters(iterations=0, stalls=0, recoveries=0)
        self.serve({"shell": FIX}, DONE)
        runner.expect(0)
        self.assert_counters(iterations=1, stalls=0, recoveries=0)

    def test_a_goal_succeeds_with_the_right_count_of_tokens(self):
        note = 'raphael note "by the $RAPHAEL_ROLE in iteration $RAPHAEL_ITERATION"'
        self.serve(self.edit("src/alpha/new.txt"), {"shell": f"cp src/alpha/new.txt src/alpha/value.txt; {note}"}, DONE)
        shown = self.run_goal().expect(0).text
        self.assertTrue(self.model_saw("FAIL alpha is unmended"))
        self.assertRegex(shown, r"\| .*cp src/alpha(?s:.*)\| It is mended.")
        self.assertIn("by the worker in iteration 1", json.dumps(self.events()))
        self.assert_replies_charged(3)
        self.assert_counters(iterations=1, unreported_tokens=0, unreported_cost=int(not self.reports_cost))
        self.assertEqual(self.status("counters")["cost"] > 0, self.reports_cost)
        self.assertEqual(self.git("status", "--porcelain"), " M src/alpha/value.txt\n?? src/alpha/new.txt\n")

    @pytest.mark.long
    def test_a_401_stops_for_a_person(self):
        self.serve({"http_error": 401, "repeat": -1})
        shown = self.run_goal().expect(13).text
        self.assertIn("log in", shown)
        self.assert_counters(iterations=0, stalls=0, agent_calls=1)

    @pytest.mark.long
    def test_a_429_is_waited_out_and_the_tokens_before_it_count(self):
        self.serve({"shell": "true"}, {"http_error": 429, "repeat": -1})
        self.assert_waits_out(self.run_goal(), "a rate limit")
        self.assert_replies_charged(3)

    @pytest.mark.long
    def test_a_refused_connection_is_waited_out(self):
        self.assert_waits_out(self.run_goal(), "an outage")
        self.assert_replies_charged(2)

    @pytest.mark.long
    def test_a_reviewer_is_charged_and_cannot_write(self):
        meddling = [self.edit("src/review.txt"), {"shell": "echo mine > src/review.txt"}]
        self.serve({"shell": FIX}, DONE, *meddling, APPROVAL)
        shown = self.run_goal("--review").expect(0).text
        self.assertIn("review: approved", shown)
        self.assertTrue(self.model_saw("+fixed"))
        self.assertFalse((self.project / "src/review.txt").exists())
        self.assert_replies_charged(5)
        self.assert_counters(iterations=1, agent_calls=2)

    @pytest.mark.long
    def test_a_call_is_stopped_once_it_has_spent_the_tokens_and_is_charged_in_full(self):
        self.serve({"shell": "true", "repeat": 2}, {"say": "Too late.", "delay": 200})
        shown = self.run_goal(f"--max-tokens {2 * TOKENS_PER_REPLY - 1}").expect(10).text
        self.assertIn("the budget is used up", shown)
        self.assert_counters(agent_calls=1, tokens=2 * TOKENS_PER_REPLY, unreported_cost=int(not self.reports_cost))

    @pytest.mark.long
    def test_a_signal_ends_the_command_that_the_agent_runs(self):
        self.serve({"shell": "touch started; trap '' INT TERM; sleep 300"})
        runner = self.run_goal()
        self.until((self.project / "started").exists, runner)
        self.assertTrue(self.processes_in_project() - {runner.child.pid})
        runner.child.terminate()
        runner.expect(128 + signal.SIGTERM)
        self.until(lambda: not self.processes_in_project())

    @pytest.mark.long
    def test_what_a_sub_agent_spends_is_counted(self):
        own = [{**step, "when": OBJECTIVE} for step in (*self.delegation, {"shell": FIX}, DONE)]
        self.serve(*own, {"say": "I have looked.", "unless": OBJECTIVE})
        self.run_goal().expect(0)
        replies = [request["step"] for request in self.requests]
        self.assertEqual(any("unless" in step for step in replies), self.has_sub_agents)
        self.assert_replies_charged(len(replies))

    @pytest.mark.long
    def test_a_worker_in_a_worktree_uses_the_chosen_model_and_leaves_a_note(self):
        self.serve({"shell": f"{FIX}; raphael note 'From afar'"}, DONE)
        options = f"--parallel 2 --agent {self.name} --model {self.other_model}"
        self.cli(f"run {options} --contract", self.save(contract()))
        request = self.requests[0]
        self.assertIn(self.other_model.rpartition("/")[2], request["body"].get("model", request["path"]))
        self.assertEqual("From afar" in json.dumps(self.events("noted")), self.writes_outside_worktree)

    @pytest.mark.long
    def test_a_missing_key_or_an_empty_account_stops_for_a_person(self):
        self.serve({**self.no_credit, "repeat": -1})
        shown = self.run_goal().expect(13).text
        self.assertIn("add credit", shown)
        if self.key_variable:
            self.serve()
            del self.env[self.key_variable]
            shown = self.cli("resume", code=13).text
            self.assertIn("log in", shown)
        self.assert_counters(iterations=0, stalls=0)


class GuardedAgent(AnyAgent):
    """What holds for the programs that take a hook for one run."""

    def test_the_guard_denies_an_edit_out_of_scope_and_a_review_approves_the_rest(self):
        self.serve(self.edit("docs/new.md"), {"shell": FIX}, DONE, APPROVAL)
        shown = self.run_goal("--allow src --review").expect(0).text
        self.assertIn("review: approved", shown)
        self.assertTrue(self.model_saw("RaphaelLoop: docs/new.md is outside"))
        self.assertFalse((self.project / "docs/new.md").exists())
        self.assert_replies_charged(4)
        self.assert_counters(iterations=1, agent_calls=2)

    @pytest.mark.long
    def test_the_users_own_hooks_still_run_and_settle_nothing_twice(self):
        self.cli(f"install --harness {self.name} --all")
        program = self.out / "raphael"
        real = program.rename(self.out / "real-raphael")
        self.script(program.name, f'echo "$1" >> "$OUT/started"; exec {real} "$@"')
        self.isolate(real)
        self.serve(self.edit("docs/new.md"), {"shell": FIX}, DONE)
        self.run_goal("--allow src").expect(0)
        self.assertIn("hook", self.noted("started"))
        self.assert_replies_charged(3)
        self.assert_counters(iterations=1)


class ClaudeCode(GuardedAgent, ClientCase):
    name = "claude"
    reports_cost = True
    key_variable = "ANTHROPIC_API_KEY"
    other_model = "claude-haiku-4-5"
    no_credit = failure(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API.")
    delegation = [{"tool": "Agent", "input": {**ERRAND, "subagent_type": "general-purpose"}}]

    def setUp(self):
        super().setUp()
        self.env["CLAUDE_CODE_MAX_RETRIES"] = "4"  # its own ten take three minutes


class Codex(GuardedAgent, ClientCase):
    name = "codex"
    key_variable = "SCRIPTED_KEY"
    other_model = "gpt-5.5"
    no_credit = NO_QUOTA
    delegation = [
        {"tool": tool, "namespace": "collaboration", "input": arguments}
        for tool, arguments in [
            ("spawn_agent", {"task_name": "look", "message": ERRAND["prompt"], "fork_turns": "none"}),
            ("wait_agent", {"timeout_ms": 60000}),
        ]
    ]

    @pytest.mark.long
    def test_a_usage_limit_is_waited_out_until_its_reset(self):
        reset = datetime.now(UTC).replace(microsecond=0) + timedelta(days=2)
        self.serve({"http_error": 429, "error": {"type": "usage_limit_reached", "resets_at": int(reset.timestamp())}})
        runner = self.run_goal()
        self.until(lambda: "waiting until" in runner.text, runner)
        self.assertTrue(reset <= datetime.fromisoformat(self.status("hold")["until"]) <= reset + timedelta(minutes=1))


class Dsh(AnyAgent, ClientCase):
    name = "dsh"
    writes_outside_worktree = False
    key_variable = "DEEPSEEK_API_KEY"
    other_model = "deepseek-v4-pro"
    no_credit = failure(402, "unknown_error", "Insufficient Balance")
    delegation = [{"tool": "subagent", "input": ERRAND}]


class OpenCode(AnyAgent, ClientCase):
    name = "opencode"
    reports_cost = True
    has_sub_agents = False
    key_variable = None
    other_model = "scripted/other"
    no_credit = NO_QUOTA
    delegation = [{"tool": "task", "input": {**ERRAND, "subagent_type": "general"}}]


class Gemini(AnyAgent, ClientCase):
    name = "gemini"
    key_variable = "GEMINI_API_KEY"
    other_model = "gemini-2.5-pro"
    no_credit = failure(403, "PERMISSION_DENIED", "This API method requires billing to be enabled.")
    delegation = [{"tool": "invoke_agent", "input": {"agent_name": "generalist", "prompt": ERRAND["prompt"]}}]

    @pytest.mark.long
    def test_a_sub_agent_is_stopped_once_it_has_spent_the_tokens(self):
        self.serve(*self.delegation, {"shell": "true"}, {"say": "Too late.", "delay": 200})
        self.assertIn("the budget is used up", self.run_goal(f"--max-tokens {TOKENS_PER_REPLY + 1}").expect(10).text)
        self.assert_counters(agent_calls=1, tokens=2 * TOKENS_PER_REPLY)
