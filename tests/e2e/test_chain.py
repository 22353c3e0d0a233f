"""A chain of agents; and what `status` says of an agent that cannot work."""

import json
import shlex
import time

from harness import (
    APPROVE,
    CHECK,
    FIX,
    FIX_ONE,
    FIX_TASK,
    HANG,
    OBJECTIVE,
    REJECT,
    Case,
    contract,
    predicate,
    usage,
)

LIMITED = "exit 75"
STALL = "echo 'I tried the otter.'"
FAIL_ALIKE = "echo $N > src/try; echo 'I tried the otter.'"


def emit(*events):
    return "printf '%s\\n' " + shlex.join(map(json.dumps, events))


def claude_fails(kind, status, text):
    result = {"type": "result", "is_error": True, "api_error_status": status, "result": text}
    return emit({"type": "assistant", "error": kind}, result) + "; exit 1"


def claude_is_limited(seconds=86400):
    info = {"status": "rejected", "resetsAt": int(time.time()) + seconds}
    return emit({"type": "rate_limit_event", "rate_limit_info": info}) + "; " + claude_fails("rate_limit", 429, "Later")


NO_CREDIT = claude_fails("billing_error", 400, "Credit balance is too low")


class ChainCase(Case):
    def claude(self, body):
        """A stand-in, which notes its arguments."""
        self.script("bin/claude", f'cat > /dev/null; echo "$*" >> "$OUT/claude"; {body}')

    @property
    def claude_calls(self):
        return self.noted("claude").splitlines()

    def run_claude(self, options="", check=CHECK):
        return self.start(f"run --agent claude {options} --check", check, OBJECTIVE)

    def workers(self):
        return [event["agent"] for event in self.events("call-started") if event["role"] == "worker"]


class Limits(ChainCase):
    def test_the_next_agent_works_while_the_first_is_limited(self):
        self.claude(claude_is_limited())
        second = self.agent(FIX_ONE)
        shown = self.run_claude(f"--fallback-cmd {second}", self.faults(3)).expect(0).text
        self.assertEqual(self.workers(), ["claude"] + ["agent0.sh"] * 3)
        self.assertNotIn("waiting until", shown)
        self.assert_counters(iterations=3, stalls=0)
        self.assert_sound()

    def test_the_first_returns_after_its_reset(self):
        first = self.agent(f"[ $N = 1 ] && {LIMITED}; {FIX_ONE}")
        second = self.agent(f'until [ -e "$OUT/reset" ]; do sleep 0.1; done; {FIX_ONE}')
        runner = self.launch(first, f"--fallback-cmd {second}", check=self.faults(3))
        self.until(lambda: second.calls and not self.status("agents")[0]["unavailable"], runner)
        self.write(self.out / "reset", "")
        runner.expect(0)
        self.assertEqual(self.workers(), ["agent0.sh", "agent1.sh", "agent0.sh", "agent0.sh"])

    def test_a_limit_is_remembered_by_the_next_runner(self):
        self.claude(claude_is_limited())
        second = self.agent(f"if [ $N = 1 ]; then {HANG}; fi; {FIX}")
        runner = self.run_claude(f"--fallback-cmd {second}")
        self.pid("hung", runner)
        runner.child.kill()
        runner.child.wait()
        self.cli("resume")
        self.assertEqual(self.workers(), ["claude"] + ["agent0.sh"] * 2)
        self.assert_sound()

    def test_it_waits_only_when_all_must_and_for_the_first_to_return(self):
        self.claude(claude_is_limited())
        second = self.agent(f'[ -e "$OUT/back" ] || {LIMITED}; {FIX}')
        runner = self.run_claude(f"--fallback-cmd {second}")
        self.until(lambda: "waiting until" in runner.text, runner)
        self.write(self.out / "back", "")
        runner.expect(0)
        self.assertEqual(len(self.claude_calls), 1)
        self.assert_counters(iterations=1)

    def test_an_agent_without_credit_is_passed_over_and_named(self):
        self.claude(NO_CREDIT)
        shown = self.run_claude(f"--fallback-cmd {self.agent(FIX)}").expect(0).text
        self.assertIn("warning: claude needs a person to log in or to add credit", shown)

    def test_it_pauses_when_all_need_a_person_who_can_then_try_them_at_once(self):
        self.claude(NO_CREDIT)
        self.run_claude("--fallback claude:big").expect(13)
        self.assertRegex(self.status("reason"), "^claude needs a person.*; claude:big needs a person")
        self.claude(FIX)
        self.cli("resume")
        self.assertEqual(self.workers(), ["claude", "claude:big", "claude"])

    def test_the_chain_reviews_but_a_chosen_reviewer_is_waited_for(self):
        either = self.agent(f'[ "$RAPHAEL_ROLE" = worker ] && {FIX}; {APPROVE}')
        self.drive(self.agent(LIMITED), f"--review --fallback-cmd {either}")
        self.assertEqual(either.calls, 2)
        self.new_project("other")
        reviewer = self.agent(f"[ $N = 1 ] && {LIMITED}; {APPROVE}")
        self.drive(self.agent(FIX), f"--review --review-agent-cmd {reviewer} --fallback-cmd {either}")
        self.assertEqual((reviewer.calls, either.calls), (2, 2))

    def test_workers_side_by_side_go_to_the_next_agent(self):
        self.claude(claude_is_limited())
        second = self.agent(FIX_TASK)
        goal = self.save(contract("alpha", "beta"))
        self.cli(f"run --agent claude --parallel 2 --fallback-cmd {second} --contract", goal)
        self.assertEqual(sorted(second.tasks), ["alpha", "beta"])
        self.assert_counters(iterations=2, stalls=0)
        self.assert_sound()

    def test_an_optional_review_is_waived_if_no_agent_has_credit(self):
        self.claude(f'[ "$RAPHAEL_ROLE" = worker ] && {FIX} && exit; {NO_CREDIT}')
        self.start("run --agent claude --check", CHECK, OBJECTIVE).expect(0)
        self.assertIn("add credit", self.events("review-waived")[0]["text"])

    def test_a_task_is_checked_before_a_wait(self):
        agent = self.agent(f"{FIX_TASK}; {LIMITED}")
        shown = self.drive(agent, goal=contract(gates={"all_tasks": True})).text
        self.assertNotIn("waiting until", shown)
        self.assertEqual(self.statuses(), {"alpha": "verified"})

    def test_half_of_a_task_is_no_delivery(self):
        for name, check in ("fails", predicate("alpha")), ("passed-before", predicate("alpha", "true")):
            with self.subTest(name):
                self.new_project(name)
                self.claude(f"echo half > src/alpha/value.txt; {claude_is_limited()}")
                goal = self.save(contract(predicates=[check], gates={"all_tasks": True}))
                runner = self.start("run --agent claude --contract", goal)
                self.until(lambda runner=runner: "waiting until" in runner.text, runner)
                self.assert_counters(iterations=0, stalls=0)
                self.assertEqual(self.statuses(), {"alpha": "runnable"})


class HandOver(ChainCase):
    def test_the_next_agent_gets_a_task_and_what_was_tried(self):
        for name, body, tries in ("stalls", STALL, 3), ("repeats", FAIL_ALIKE, 2):
            with self.subTest(name):
                self.new_project(name)
                first, second = self.agent(body), self.agent(FIX)
                self.drive(first, f"--fallback-cmd {second}")
                self.assertEqual((first.calls, second.calls), (tries, 1))
                self.assertIn("I tried the otter", second.prompt(1))
                self.assert_sound()

    def test_each_agent_has_the_same_tries_in_the_order_given(self):
        self.claude("true")
        first, second, last = (self.agent(STALL) for _ in range(3))
        options = f"--max-stalls 2 --fallback-cmd {second} --fallback claude:big:v2 --fallback-cmd {last}"
        self.drive(first, options, code=11)
        self.assertEqual(self.workers()[::2], ["agent0.sh", "agent1.sh", "claude:big:v2", "agent2.sh"])
        self.assertIn("--model big:v2", self.claude_calls[0])
        self.assert_counters(iterations=8)

    def test_repeated_rejections_hand_a_task_over(self):
        first, second = self.agent(f"{FIX}; echo $N > src/try"), self.agent("touch src/walrus")
        reviewer = self.agent(f"if [ -e src/walrus ]; then {APPROVE}; else {REJECT}; fi")
        self.drive(first, f"--review --review-agent-cmd {reviewer} --fallback-cmd {second}")
        self.assertIn("the walrus case is unhandled", second.prompt(1))

    def test_the_next_agent_is_asked_for_a_review_that_the_first_did_not_give(self):
        second = self.agent(APPROVE)
        self.drive(self.agent(FIX), f"--review --fallback-cmd {second}")
        self.assertEqual(second.calls, 1)

    def test_the_first_agent_gets_the_next_task_again(self):
        cheap, strong = self.agent(f'[ "$RAPHAEL_TASK" = alpha ] || {FIX_TASK}'), self.agent(FIX_TASK)
        self.drive(cheap, f"--fallback-cmd {strong}", goal=contract("alpha", "beta", limits={"max_task_stalls": 2}))
        self.assertEqual((cheap.tasks, strong.tasks), (["alpha", "alpha", "beta"], ["alpha"]))

    def test_other_tasks_go_on_while_the_agent_for_one_is_limited(self):
        self.claude(claude_is_limited())
        cheap = self.agent(f'[ "$RAPHAEL_TASK" = alpha ] || {FIX_TASK}')
        goal = contract("alpha", "beta", limits={"max_task_stalls": 1})
        runner = self.launch(cheap, "--fallback claude", goal=goal)
        self.until(lambda: "waiting until" in runner.text, runner)
        self.assertEqual(self.statuses(), {"alpha": "runnable", "beta": "verified"})

    def test_a_task_that_a_stand_in_fails_at_waits_for_the_first_agent(self):
        self.claude(claude_is_limited())
        runner = self.run_claude(f"--fallback-cmd {self.agent(STALL)}")
        self.until(lambda: "waiting until" in runner.text, runner)
        self.claude(FIX)
        self.cli("resume", code=1)
        runner.expect(0)

    def test_one_budget_holds_for_all_and_the_views_say_who_spent_it(self):
        first, second = self.agent(f"{usage(100, 0.25)}; {STALL}"), self.agent(f"{usage(1000, 2)}; {STALL}")
        self.drive(first, f"--fallback-cmd {second} --max-cost 4", code=10)
        self.assert_counters(cost=4.75, tokens=2300)
        spent = [(agent["label"], agent["calls"], agent["cost"]) for agent in self.status("agents")]
        self.assertEqual(spent, [("agent0.sh", 3, 0.75), ("agent1.sh", 2, 4)])
        self.assertRegex(self.cli("log").out, r"agent1.sh ends.*cost 2\.00")
        self.assertIn("goes from agent0.sh to the next agent", self.cli("log").out)
        self.cli("report --output", self.out / "report.html")
        for view in self.cli("status").out, self.read(self.out / "report.html"):
            self.assertIn("agent1.sh: 2 calls, 2 iterations, 2,000 tokens, cost 4.00", view)


class Options(ChainCase):
    def test_a_bad_chain_is_refused_before_the_goal_starts(self):
        self.claude("true")
        for options, words in [
            ("--fallback cluade", "unknown agent"),
            ("--fallback-cmd ./absent", "./absent"),
            ("--price 1,2,3,4", "--price"),
        ]:
            self.assertIn(words, self.run_claude(options).expect(2).text)
        self.assertFalse((self.project / ".raphael-loop").exists())

    def test_a_stored_or_saved_fallback_can_become_the_first_agent(self):
        self.claude(f'[ -e "$OUT/asked" ] && {FIX} && exit; touch "$OUT/asked"; raphael ask Which')
        self.drive(self.agent(LIMITED), "--fallback claude", code=13)
        self.cli("resume --answer This --agent claude")
        self.new_project("saved")
        self.commit({"raphael.yaml": "agent: codex\nfallback: claude\n"})
        self.assertIn("  agent   claude\n", self.run_claude().expect(0).text)

    def test_resume_keeps_the_chain_and_can_drop_it(self):
        first, second = self.agent(STALL), self.agent("raphael ask 'Which?'")
        self.drive(first, f"--max-stalls 1 --fallback-cmd {second}", code=13)
        self.cli("resume --answer This", code=13)
        self.cli("resume --answer That --fallback none", code=11)
        self.assertEqual(self.workers(), ["agent0.sh", "agent1.sh", "agent1.sh", "agent0.sh"])

    def test_a_settings_file_names_a_chain_which_a_typed_one_replaces(self):
        first, saved, typed = self.agent(STALL), self.agent(FIX), self.agent(FIX)
        for name, options, last in ("saved", "", saved), ("typed", f"--fallback-cmd {typed}", typed):
            self.new_project(name)
            self.commit({"raphael.yaml": f"fallback-cmd: {saved}\nmax-stalls: 1\n"})
            self.drive(first, options)
            self.assertEqual(self.workers(), ["agent0.sh", last.script.name])

    def test_cache_reads_cost_a_tenth_unless_they_are_priced(self):
        spent = {"input_tokens": 1_000_000, "output_tokens": 100_000, "cache_read_tokens": 10_000_000}
        agent = self.agent(f"""{FIX}; echo '{json.dumps(spent)}' > "$RAPHAEL_USAGE_FILE\"""")
        for price, cost in ("2,10", 5), ("2,10,0.5", 8), ("2,10,0", 3):
            self.new_project(f"cost-{cost}")
            shown = self.drive(agent, f"--price {price}").text
            self.assertEqual("a tenth" in shown, cost == 5)
            self.assert_counters(cost=cost)


class Cause(ChainCase):
    def test_status_names_the_failure_of_an_agent_that_cannot_run(self):
        noise = "seq -f 'frame %g of a long traceback' 2000 >&2"
        self.drive(self.agent(f"{noise}; echo 'model not found: heron' >&2; exit 1"), code=11)
        self.assertIn("model not found: heron", self.status("reason"))
        self.assertIn("The agent itself fails", self.status("next")["message"])

    def test_it_does_so_too_if_the_agent_complains_on_stdout(self):
        self.drive(self.agent("echo >&2; echo 'model not found: heron'; exit 1"), code=11)
        self.assertIn("exit status 1: model not found: heron", self.status("reason"))

    def test_a_server_that_claude_leaves_running_is_named_and_is_no_failure(self):
        tasks = [{"task_type": "local_bash", "description": "Serve the site"}]
        started = {"type": "system", "subtype": "background_tasks_changed", "tasks": tasks}
        self.claude(f"{FIX}; {emit(started, {'type': 'result', 'result': 'Done.'})}; exec sleep 120")
        shown = self.run_claude("--review-if-suspect --idle-timeout 3").expect(0).text
        self.assertRegex(shown, "waits for a background command.*: Serve the site\nthe worker finished")

    def test_status_shows_the_last_words_without_secrets(self):
        agent = self.agent('seq 5000; echo "I need a database. $MY_TOKEN"; echo "$MY_TOKEN" >&2; exit 3')
        self.drive(agent, code=11, env={"MY_TOKEN": "hunter2hunter2"})
        self.assertIn("I need a database.", self.status("last_call")["last_words"])
        self.assertIn("I need a database.", " ".join(self.cli("status").out.split()))
        self.assertNotIn("hunter2", json.dumps(self.events()))

    def test_a_denied_tool_is_named_once_and_stays_in_the_status(self):
        denials = [{"tool_name": "mcp__db__query", "tool_use_id": "1", "tool_input": {}}]
        self.claude(emit({"type": "result", "result": "Done.", "permission_denials": denials}))
        shown = self.run_claude("--quiet").expect(11).text
        self.assertEqual(shown.count("warning: claude was denied mcp__db__query"), 1)
        self.assertIn("--allowedTools Bash,mcp__db__query", " ".join(self.cli("status").out.split()))
