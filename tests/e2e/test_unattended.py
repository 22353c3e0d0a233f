"""A runner that nobody watches: holds, budgets, signals, crashes, and a state that changes under it."""

import json
import shutil
import signal
from datetime import UTC, datetime, timedelta

from harness import FIX, FIX_ONE, FIX_TASK, HANG, STUBBORN_CHILD, Case, alive, contract, task, usage

FIVE = ["one", "two", "three", "four", "five"]


class Holds(Case):
    def test_a_question_stops_the_run_until_it_is_answered(self):
        agent = self.agent(f"if [ $N = 1 ]; then raphael ask 'Which port?'; else {FIX}; fi")
        self.assertIn("Which port?", self.drive(agent, code=13).text)
        self.drive(agent, code=13)
        self.assertEqual(agent.calls, 1)
        self.assert_counters(iterations=1, stalls=0, recoveries=0)
        self.cli("resume --answer 'Port 8080'")
        self.assertIn("Port 8080", agent.prompt(2))

    def test_an_attempt_that_asks_is_never_checkpointed(self):
        self.drive(self.agent(f"{FIX}; raphael ask 'Is this right?'"), goal=contract("alpha", "beta"), code=13)
        self.assertEqual(self.statuses()["alpha"], "runnable")

    def test_the_only_task_is_not_called_unneeded_for_lack_of_a_checkpoint(self):
        self.drive(self.agent(f"{FIX}; raphael ask 'Is this right?'"), code=13)
        self.assertNotIn("not needed", self.cli("resume --answer Yes").text)

    def test_no_agent_is_called_while_a_file_is_awaited(self):
        agent = self.agent(f'if [ $N = 1 ]; then raphael wait --for-file "$OUT/ready"; else {FIX}; fi')
        runner = self.launch(agent)
        self.until(lambda: "waiting until" in runner.text, runner)
        self.assertEqual(agent.calls, 1)
        (self.out / "ready").touch()
        runner.expect(0)
        self.assert_counters(iterations=2, stalls=0)

    def test_a_wait_ends_with_a_cancel_a_resume_or_the_deadline(self):
        soon = (datetime.now(UTC) + timedelta(seconds=4)).isoformat()
        for options, command, code in [(f"--deadline {soon}", "status", 10), ("", "cancel", 12), ("", "resume", 0)]:
            self.new_project(f"project-{code}")
            agent = self.agent(f"if [ $N = 1 ]; then raphael wait --seconds 3600; else {FIX}; fi")
            runner = self.launch(agent, options)
            self.until(lambda runner=runner: "waiting until" in runner.text or runner.child.poll(), runner)
            self.cli(command, code=(0, 1))
            runner.expect(code)

    def test_a_rate_limit_costs_its_tokens_and_nothing_else(self):
        agent = self.agent(f"{usage(10)}; [ $N = 1 ] && exit 75; {FIX}")
        self.assertIn("waiting until", self.drive(agent, "--max-iterations 1").text)
        self.assert_counters(iterations=1, tokens=20, stalls=0)

    def test_prose_about_a_rate_limit_is_no_rate_limit(self):
        agent = self.agent(f"echo '429: usage limit reached, try again in 1 hour'; {FIX}; exit 1")
        self.assertNotIn("waiting", self.drive(agent).text)

    def test_a_message_reaches_the_next_prompt_once(self):
        self.init(contract("alpha", "beta"))
        self.cli("steer 'Mind the heron' --task beta")
        agent = self.agent(f"[ $N = 2 ] || {FIX_TASK}")
        self.drive(agent, goal=contract("alpha", "beta"))
        self.assertEqual(agent.tasks, ["alpha", "beta", "beta"])
        self.assertEqual(["# Messages" in agent.prompt(number) for number in (1, 2, 3)], [False, True, False])

    def test_a_side_effect_waits_for_its_approval(self):
        effect = {"description": "Publish.", "approval_gate": "release", "idempotency_key": "publish-1"}
        tasks = [task("alpha", side_effects=[effect]), task("beta")]
        agent = self.agent(FIX_TASK)
        goal = contract("alpha", "beta", tasks=tasks, approval_gates=["release"])
        self.assertIn("approve --gate release", self.drive(agent, goal=goal, code=13).text)
        self.cli("approve --gate release")
        self.cli("resume")
        self.assertEqual(agent.tasks, ["beta", "alpha"])
        self.assertIn("publish-1", agent.prompt(2))

    def test_a_persons_edit_during_a_pause_is_adopted_and_an_agents_is_not(self):
        agent = self.agent(f"{FIX}; if [ $N = 1 ]; then echo theirs > docs/guide.md; {HANG}; fi")
        runner = self.launch(agent, "--allow src")
        self.pid("hung", runner)
        runner.child.terminate()
        runner.expect(128 + signal.SIGTERM)
        self.write("mine.txt", "mine\n")
        self.assertIn("mine.txt", self.cli("resume", code=11).text)
        self.assertEqual(self.status("violations"), ["docs/guide.md"])

    def test_notify_gets_the_status_and_its_failure_changes_no_outcome(self):
        notify = self.script("notify", 'cat > "$OUT/notified"; exit 3')
        agent = self.agent(f"if [ $N = 1 ]; then raphael ask Why; else {FIX}; fi")
        self.drive(agent, f"--notify {notify}", code=13)
        self.assertEqual(json.loads(self.noted("notified"))["continuation"], "needs-human")
        self.assertIn("--notify exited 3", self.cli("resume").text)
        self.assertEqual(json.loads(self.noted("notified"))["outcome"], "succeeded")


class Budgets(Case):
    def test_tokens_and_cost_end_the_run(self):
        for limit, calls in ("--max-tokens 1000", 2), ("--max-cost 2.25", 3):
            self.new_project(f"project-{calls}")
            agent = self.agent(f"{FIX_ONE}; {usage(600, 0.75)}")
            self.drive(agent, limit, check=self.faults(9), code=10)
            self.assert_counters(iterations=calls, tokens=600 * calls, cost=0.75 * calls)

    def test_a_price_turns_tokens_into_cost(self):
        agent = self.agent(f"""{FIX_ONE}; echo '{{"tokens":100000}}' > "$RAPHAEL_USAGE_FILE\"""")
        self.drive(agent, "--price 3,15 --max-cost 3", check=self.faults(9), code=10)
        self.assert_counters(iterations=2, cost=3)

    def test_usage_that_is_not_reported_is_unknown(self):
        agent = self.agent(f"""{FIX_ONE}; [ $N = 1 ] || echo '{{"tokens":-5' > "$RAPHAEL_USAGE_FILE\"""")
        shown = self.drive(agent, "--max-tokens 100", check=self.faults(2)).text
        self.assertIn("RAPHAEL_USAGE_FILE", shown[: shown.index("iteration 1")])
        self.assertIn("tokens unknown", shown)

    def test_a_call_that_overspends_is_stopped_and_its_work_is_checked(self):
        self.drive(self.agent(f"{FIX}; {usage(5000)}; {HANG}"), "--max-tokens 1000")
        self.assert_counters(tokens=5000)

    def test_the_goals_minutes_end_an_attempt(self):
        self.drive(self.agent(HANG), "--max-minutes 0.03", code=10)
        self.assertIn("minutes", self.status("reason"))

    def test_endless_rate_limits_cannot_spend_without_bound(self):
        self.drive(self.agent(f"{usage(600)}; exit 75"), "--max-tokens 1000", code=10)
        self.assert_counters(iterations=0, tokens=1200)

    def test_amend_reopens_a_goal_and_keeps_its_spend(self):
        self.drive(self.agent(f"{FIX_ONE}; {usage(100)}"), "--max-iterations 2", check=self.faults(3), code=10)
        self.cli("amend --max-iterations 3 --reason 'Nearly there'")
        self.assertIn("amend", self.cli("resume").text)
        self.assert_counters(iterations=3, tokens=300)


class Interruptions(Case):
    def test_a_signal_stops_the_agent_and_pauses_the_goal(self):
        agent = self.agent(f"{usage(7)}; [ $N = 4 ] && {FIX} && exit; {HANG}")
        for count, number in enumerate([signal.SIGINT, signal.SIGTERM, signal.SIGHUP], 1):
            (self.out / "hung.pid").unlink(missing_ok=True)
            runner = self.launch(agent)
            pid = self.pid("hung", runner)
            runner.child.send_signal(number)
            runner.expect(128 + number)
            self.assertFalse(alive(pid))
            self.assertEqual(self.status("continuation"), "needs-human")
            self.assert_counters(iterations=count, tokens=7 * count, stalls=0)
        self.cli("resume")

    def test_a_signal_during_the_baseline_leaves_no_goal(self):
        runner = self.launch(self.agent(FIX), check=self.script("check", HANG))
        pid = self.pid("hung", runner)
        runner.child.send_signal(signal.SIGINT)
        runner.expect(128 + signal.SIGINT)
        self.assertFalse(alive(pid))
        self.assertEqual(list(self.project.glob(".raphael-loop/*/state.json")), [])

    def test_a_run_cut_at_two_of_five_tasks_resumes_with_its_results_and_spend(self):
        for number in signal.SIGTERM, signal.SIGKILL:
            self.new_project(f"project-{number}")
            self.commit({f"src/{name}/value.txt": "broken\n" for name in FIVE})
            (self.out / "hung.pid").unlink(missing_ok=True)
            agent = self.agent(f"{usage(10)}; if [ $N = 3 ]; then {HANG}; fi; {FIX_TASK}")
            runner = self.launch(agent, goal=contract(*FIVE))
            pid = self.pid("hung", runner)
            runner.child.send_signal(number)
            runner.child.wait()
            self.drive(agent, goal=contract(*FIVE))
            self.assertFalse(alive(pid))
            self.assertEqual(agent.tasks, ["one", "two", "three", "three", "four", "five"])
            self.assert_counters(iterations=6, tokens=60, stalls=0)
            self.assert_sound()

    def test_evidence_from_before_a_kill_is_not_believed_for_a_broken_file(self):
        agent = self.agent(f"if [ $N = 2 ]; then {HANG}; fi; [ $N -le 3 ] && {FIX_TASK}")
        runner = self.launch(agent, goal=contract("alpha", "beta"))
        self.pid("hung", runner)
        runner.kill()
        self.write("src/alpha/value.txt", "broken\n")
        self.drive(agent, goal=contract("alpha", "beta"), code=11)
        self.assertEqual(self.statuses("predicates")["check-alpha"], "failed")

    def test_a_live_runner_has_the_goal_to_itself_and_a_cancel_ends_its_grandchildren(self):
        agent = self.agent(f"{STUBBORN_CHILD}\n{HANG}")
        runner = self.launch(agent, goal=contract())
        self.pid("hung", runner)
        self.drive(agent, goal=contract(), code=1)
        for line in [
            "claim --task alpha --owner me",
            "record --task alpha --owner runner --outcome progress",
            "checkpoint --task alpha --owner runner",
            "retry --task alpha --failure-signature a:1:b --action again",
            "signoff --gate cleanup --by me",
            "amend --max-iterations 99 --reason more",
        ]:
            self.assertIn("runner", self.refusal(line)["message"])
        self.cli("cancel")
        runner.expect(12)
        self.assertFalse(alive(self.pid("child")))
        self.assertEqual(agent.calls, 1)

    def test_an_agent_cannot_use_the_commands_that_are_for_people(self):
        lines = ["cancel", "resume", "steer on", "approve --change docs/guide.md", "run Other --check true --replace"]
        attempts = "; ".join(f'raphael {line} --json >> "$OUT/answers"' for line in lines)
        self.drive(self.agent(f"{attempts}; {FIX}"))
        self.assertEqual(self.noted("answers").count('"error"'), len(lines))


class StateUnderfoot(Case):
    def test_a_removed_state_stops_the_run(self):
        agent = self.agent(f"{FIX}; rm -rf .raphael-loop")
        self.drive(agent, code=3)
        self.assertEqual(agent.calls, 1)

    def test_a_rewound_state_stops_the_run(self):
        save, rewind = 'cp "$G/state.json" "$G/events.jsonl" "$OUT"', 'cp "$OUT/events.jsonl" "$OUT/state.json" "$G"'
        agent = self.agent(f'G=$(dirname "$RAPHAEL_STATE"); {FIX_ONE}; if [ $N = 1 ]; then {save}; else {rewind}; fi')
        self.drive(agent, check=self.faults(5), code=3)
        self.assertEqual(agent.calls, 2)

    def test_a_state_with_another_contract_stops_the_run(self):
        self.init(contract(predicates=[{"id": "check-alpha", "command": ["test", "-d", "src"]}]))
        shutil.move(self.folder, self.out / "easy")
        agent = self.agent('cp "$OUT/easy/events.jsonl" "$OUT/easy/state.json" "$(dirname "$RAPHAEL_STATE")"')
        self.drive(agent, goal=contract(), code=3)
        self.assertEqual(agent.calls, 1)
