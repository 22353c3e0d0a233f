"""`raphael run --agent-acp` with real agent programs."""

import json
import signal

import pytest

from clients import TOKENS_PER_REPLY, ClientCase
from harness import CHECK, FIX, OBJECTIVE

DONE = {"say": "It is mended."}
APPROVAL = {"say": 'I read it.\n```json\n{"verdict":"approve","findings":[]}\n```'}


class AnyAcpAgent:
    """What holds for both. A subclass names its program and its command."""

    def setUp(self):
        super().setUp()
        self.use(self.name)

    def run_goal(self, options=""):
        review = "" if "--review" in options else "--review-if-suspect"
        return self.start(f"run {review} {options} --check", CHECK, OBJECTIVE, "--agent-acp", self.command)

    def edit(self, path):
        return {"write": str(self.project / path), "content": "fixed\n"}

    def ask_before_edits(self):
        """Set the program up to ask for permission, if it does not by itself."""

    def transcripts(self):
        return "".join(path.read_text() for path in self.folder.glob("calls/*.transcript.log"))

    def test_a_goal_succeeds_and_an_edit_out_of_scope_is_refused(self):
        self.ask_before_edits()
        self.serve(self.edit("docs/new.md"), self.edit("src/alpha/new.txt"), {"shell": FIX}, DONE)
        shown = self.run_goal("--allow src").expect(0).text
        self.assertTrue(self.model_saw("FAIL alpha is unmended"))
        self.assertRegex(shown, r"refused: docs/new.md is outside(?s:.*)\| .*echo fixed(?s:.*)\| It is mended.")
        self.assertEqual(self.git("status", "--porcelain"), " M src/alpha/value.txt\n?? src/alpha/new.txt\n")
        self.assert_counters(iterations=1, agent_calls=1, unreported_tokens=0)
        self.assert_spend(self.status("counters"))

    def test_a_signal_cancels_its_turn(self):
        self.serve({"say": "Too late.", "delay": 200})
        runner = self.run_goal()
        self.until(lambda: any("delay" in request["step"] for request in self.requests), runner)
        runner.child.terminate()
        runner.expect(128 + signal.SIGTERM)
        self.assertIn('"stopReason":"cancelled"', self.transcripts())

    def test_a_refused_login_stops_for_a_person(self):
        self.serve({"http_error": 401, "repeat": -1})
        self.assertIn("log in", self.run_goal().expect(13).text)
        self.assert_counters(iterations=0, stalls=0, agent_calls=1)

    @pytest.mark.long
    def test_a_reviewer_cannot_write(self):
        self.ask_before_edits()
        meddling = [self.edit("src/review.txt"), {"shell": "echo mine > src/review.txt"}]
        self.serve({"shell": FIX}, DONE, *meddling, APPROVAL)
        self.assertIn("review: approved", self.run_goal("--review").expect(0).text)
        self.assertFalse((self.project / "src/review.txt").exists())
        self.assert_counters(iterations=1, agent_calls=2)


class Gemini(AnyAcpAgent, ClientCase):
    name = "gemini"
    command = "gemini --acp --skip-trust"

    def assert_spend(self, counters):
        self.assertEqual((counters["tokens"], counters["unreported_cost"]), (4 * TOKENS_PER_REPLY, 1))

    @pytest.mark.long
    def test_no_key_stops_for_a_person(self):
        del self.env["GEMINI_API_KEY"]
        self.assertIn("log in", self.run_goal().expect(13).text)


class OpenCode(AnyAcpAgent, ClientCase):
    name = "opencode"
    command = "opencode acp"

    def ask_before_edits(self):
        self.env["OPENCODE_PERMISSION"] = json.dumps({"edit": "ask", "bash": "ask"})

    def assert_spend(self, counters):
        """It gives the cost of all four replies, and the tokens of only the last one in each turn."""
        self.assertAlmostEqual(counters["cost"], 4 * 0.000124)
        self.assertEqual(counters["tokens"], 2 * TOKENS_PER_REPLY)

    @pytest.mark.long
    def test_the_chosen_model_is_used(self):
        self.serve({"shell": FIX}, DONE)
        self.run_goal("--model scripted/other").expect(0)
        self.assertEqual(self.requests[-1]["body"]["model"], "other")
