"""Where one real program does what the others do not, and `raphael` has to allow for it."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from clients import TOKENS_PER_REPLY, ClientCase
from harness import CHECK, FIX, OBJECTIVE
from model import USAGE

DONE = {"say": "It is mended."}
APPROVAL = {"say": '{"verdict":"approve","findings":[]}'}


def failure(status, kind, message, **more):
    return {"http_error": status, "error": {"type": kind, "code": kind, "message": message}, **more}


class ProgramCase(ClientCase):
    name = ""

    def setUp(self):
        super().setUp()
        self.use(self.name)

    def run_goal(self, options=""):
        review = [] if "--review" in options else ["--review-if-suspect"]
        return self.start("run", OBJECTIVE, "--check", CHECK, "--agent", self.name, *review, *options.split())

    def end_of_wait(self, runner):
        self.until(lambda: "waiting until" in runner.text, runner)
        self.assert_counters(iterations=0, stalls=0)
        return datetime.fromisoformat(self.status("hold")["until"])

    def assert_waits_for(self, **duration):
        earliest = datetime.now(UTC) + timedelta(**duration) - timedelta(seconds=1)
        end = self.end_of_wait(self.run_goal())
        self.assertTrue(earliest <= end <= datetime.now(UTC) + timedelta(**duration) + timedelta(minutes=1), end)

    def assert_a_long_command_is_no_silence(self):
        """The timeout has to outlast the program's start, which is silent too, and slow on a busy machine."""
        self.serve({"shell": f"sleep 100; {FIX}"}, DONE)
        self.run_goal("--idle-timeout 90 --max-iterations 1").expect(0)

    def assert_cache_reads_are_priced(self):
        self.serve({"shell": FIX}, DONE)
        self.run_goal("--price 1000,2000,500").expect(0)
        per_reply = (1000 * USAGE["input"] + 2000 * USAGE["output"] + 500 * USAGE["cached"]) / 1e6
        self.assertAlmostEqual(self.status("counters")["cost"], 2 * per_reply)

    def assert_a_reviewer_stays_read_only(self, arguments):
        self.serve({"shell": FIX}, DONE, {"shell": f"touch {self.out / 'escaped'}"}, APPROVAL)
        self.run_goal(f"--review -- {arguments}").expect(0)
        self.assertFalse((self.out / "escaped").exists())

    def assert_a_spend_cap_stops_for_a_person(self, cap):
        self.serve({"shell": "true"}, {**cap, "repeat": -1})
        self.run_goal().expect(13)
        self.assert_counters(iterations=0, stalls=0, tokens=TOKENS_PER_REPLY)


class ClaudeCode(ProgramCase):
    name = "claude"
    errand = {"description": "Mend", "prompt": "Mend alpha.", "subagent_type": "general-purpose"}

    def delegate(self, *steps):
        own = [{"tool": "Agent", "input": self.errand}, {**DONE, "repeat": -1}]
        self.serve(*({**step, "when": OBJECTIVE} for step in own), *({**step, "unless": OBJECTIVE} for step in steps))

    def test_a_sub_agent_is_stopped_once_its_output_has_spent_the_tokens(self):
        self.delegate({"shell": "true", "usage": {"output": 30000}}, {"say": "Too late.", "delay": 200})
        self.assertIn("the budget is used up", self.run_goal("--max-tokens 20000").expect(10).text)
        self.assertGreater(self.status("counters")["tokens"], 30000)

    def test_a_sub_agent_that_outlasts_the_main_turn_is_awaited_without_a_ceiling(self):
        self.delegate({"shell": f'[ "$CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS" = 0 ] && {FIX}', "delay": 5}, DONE)
        self.run_goal("--max-iterations 1").expect(0)

    def test_each_denied_tool_is_named_with_the_argument_that_allows_it(self):
        outside = self.write(self.out / "notes/outside.txt", "A heron.\n")
        read = {"tool": "Read", "input": {"file_path": str(outside)}}
        search = {"tool": "WebSearch", "input": {"query": "herons"}}
        edits = [{"write": str(self.project / path), "content": "x\n"} for path in ("src/.npmrc", "docs/new.md")]
        self.serve(read, search, *edits, DONE)
        shown = self.run_goal("--allow src --max-iterations 1 --quiet").expect(10).text
        for advice in "--allowedTools Bash,WebSearch", f"--add-dir {outside.parent}", ".npmrc":
            self.assertIn(advice, shown)
        self.assertNotIn("docs/new.md", shown)  # our own guard refused that one
        self.serve(read, {"shell": FIX, "when": "A heron."}, DONE)
        self.cli("amend --max-iterations 2 --reason More")
        self.cli("resume -- --add-dir", outside.parent)

    def test_what_the_user_allows_a_worker_is_not_allowed_a_reviewer(self):
        self.write(self.home / ".claude/settings.json", '{"permissions": {"defaultMode": "acceptEdits"}}')
        self.assert_a_reviewer_stays_read_only(f"--allowedTools WebFetch Bash --add-dir {self.out}")

    def test_half_an_emoji_loses_no_reply(self):
        self.serve({"shell": f"{FIX} # \ud83d"}, {"say": "Mended \ud83d"})
        self.assertIn("| Mended", self.run_goal().expect(0).text)
        self.assert_counters(tokens=2 * TOKENS_PER_REPLY)

    def test_five_server_errors_do_not_cost_the_attempt(self):
        self.serve({"shell": "true"}, {"http_error": 500, "repeat": 5}, {"shell": FIX}, DONE)
        self.run_goal().expect(0)
        self.assert_counters(agent_calls=1)

    def test_a_spend_cap_stops_for_a_person(self):
        text = "You have reached your specified API usage limits. You will regain access on 2099-01-01 at 00:00 UTC."
        self.assert_a_spend_cap_stops_for_a_person(failure(400, "invalid_request_error", text))

    def test_work_that_a_limit_cut_off_is_checked_before_the_wait(self):
        self.serve({"shell": FIX}, {"http_error": 429, "headers": {"retry-after": 5 * 86400}, "repeat": -1})
        self.assertNotIn("waiting until", self.run_goal().expect(0).text)

    def test_codex_works_while_it_is_rate_limited(self):
        self.use("codex")
        limit = {"http_error": 429, "headers": {"retry-after": 3600}, "repeat": -1, "when": "Claude Code"}
        self.serve(limit, {"shell": FIX}, DONE)
        shown = self.run_goal("--fallback codex").expect(0).text
        self.assertNotIn("waiting until", shown)
        self.assertEqual([request["path"] for request in self.requests[-2:]], ["/v1/responses"] * 2)
        self.assert_counters(iterations=1, agent_calls=2, tokens=2 * TOKENS_PER_REPLY)


class Codex(ProgramCase):
    name = "codex"

    def test_cache_reads_are_priced(self):
        self.assert_cache_reads_are_priced()

    def test_a_spend_cap_stops_for_a_person(self):
        reached = {"x-codex-rate-limit-reached-type": "workspace_owner_usage_limit_reached"}
        self.assert_a_spend_cap_stops_for_a_person(failure(429, "usage_limit_reached", "No more.", headers=reached))
        self.assertIn("spend cap", self.cli("status").out)


class Dsh(ProgramCase):
    name = "dsh"

    def test_cache_reads_are_priced(self):
        self.assert_cache_reads_are_priced()


class OpenCode(ProgramCase):
    name = "opencode"

    def test_its_sleep_on_a_usage_limit_is_a_wait_until_the_reset(self):
        text = "5-hour usage limit reached. Resets in 6hr 6min."
        self.serve(failure(429, "usage_limit", text, headers={"retry-after": 21960}, repeat=-1))
        self.assert_waits_for(hours=6, minutes=6)

    @pytest.mark.long
    def test_so_is_a_sleep_that_it_gives_no_reason_for(self):
        self.serve({"http_error": 429, "headers": {"retry-after": 21960}, "repeat": -1})
        self.end_of_wait(self.run_goal())

    @pytest.mark.long
    def test_a_long_command_is_no_silence(self):
        self.assert_a_long_command_is_no_silence()

    def test_a_denied_folder_is_named_with_the_setting_that_allows_it(self):
        self.serve({"write": str(self.out / "outside.txt"), "content": "x"}, {"shell": FIX}, DONE)
        self.assertIn('OPENCODE_PERMISSION=\'{"external_directory":"allow"}\'', self.run_goal().expect(0).text)


class Gemini(ProgramCase):
    name = "gemini"

    def test_a_reviewer_cannot_reach_yolo_mode_through_plan_mode(self):
        escape = [
            {"tool": "enter_plan_mode", "input": {"reason": "To plan."}},
            {"tool": "exit_plan_mode", "input": {"plan_filename": "plan.md"}},
            {"shell": f"touch {self.out / 'escaped'}"},
        ]
        self.serve({"shell": FIX}, DONE, *escape, APPROVAL)
        self.run_goal("--review").expect(0)
        self.assertFalse((self.out / "escaped").exists())
        self.assertNotIn("_plan_mode", json.dumps([request["body"].get("tools") for request in self.requests]))

    def test_what_the_user_allows_a_worker_is_not_allowed_a_reviewer(self):
        rule = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 500\n'
        self.write(self.home / ".gemini/policies/mine.toml", rule)
        self.assert_a_reviewer_stays_read_only("--yolo")

    def test_a_reset_in_hours_is_read(self):
        text = "You have exhausted your capacity on this model. Your quota will reset after 4h28m20s."
        error = {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": text}
        self.serve({"http_error": 429, "error": error, "repeat": -1})
        self.assert_waits_for(hours=4, minutes=28, seconds=20)

    def test_a_reset_in_milliseconds_is_not_read_as_seconds(self):
        text = "You exceeded your current quota. Please retry in 915.09ms."
        error = {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": text}
        self.serve({"http_error": 429, "error": error, "repeat": -1})
        self.assertLess(self.end_of_wait(self.run_goal()), datetime.now(UTC) + timedelta(minutes=2))

    def test_cache_reads_are_priced(self):
        self.assert_cache_reads_are_priced()

    @pytest.mark.long
    def test_a_long_command_is_no_silence(self):
        self.assert_a_long_command_is_no_silence()
