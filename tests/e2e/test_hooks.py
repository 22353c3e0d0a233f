"""`raphael attach` and `raphael hook`, fed with the hosts' captured events. The guard is in test_guard.py."""

import json
import signal

import pytest

from harness import CAPTURES, FIX_ONE, GOAL, HANG, OBJECTIVE, Case, Process, contract, predicate, task
from stored import backdate

PATIENT = {"max_iterations": 50, "max_stalls": 50, "max_repeats": 50}
REVIEW = "signoff --gate review --by verifier --verdict"


class HookCase(Case):
    def activity(self):
        return json.loads((self.folder / "activity.json").read_text())

    def reply(self, number, name="transcript.jsonl"):
        """Add a reply of 110 tokens to a transcript of Claude Code's."""
        line = json.loads((CAPTURES / "claude/transcript-usage.jsonl").read_text())
        line["message"]["id"] = f"message-{number}"
        with open(self.out / name, "a") as transcript:
            print(json.dumps(line), file=transcript)
        return self.out / name

    def notify(self, name="main", thread="owner", turn="turn-1"):
        event = json.loads((CAPTURES / f"codex/notify-{name}.json").read_text())
        event.update({"cwd": str(self.project), "thread-id": thread, "turn-id": turn})
        self.assertEqual(self.cli("hook", json.dumps(event), cwd=self.home).text, "")

    def attach_to_hanging_check(self):
        self.attach(contract(predicates=[predicate("alpha", self.script("check.sh", HANG))]))
        stop = self.start("hook", stdin=self.event("claude/Stop"))
        return stop, self.pid("hung", stop)


class Ownership(HookCase):
    def test_attach_tells_of_a_limit_that_a_session_cannot_feed(self):
        self.init(contract(limits={"max_cost": 5}))
        self.assertIn("reports no cost", self.cli("attach").text)

    def test_without_an_open_goal_nothing_is_said(self):
        names = [f"{path.parts[-3]}/{path.stem}" for path in CAPTURES.glob("*/hooks/*.json")]
        self.assertGreater(len(names), 40)
        self.assertEqual(self.hook("claude/Stop").text, "")
        self.attach()
        self.cli("cancel")
        before = self.stored()
        for name in names:
            self.assertEqual(self.hook(name).text, "", name)
        self.assertEqual(self.stored(), before)

    def test_only_the_owners_events_count(self):
        self.init()
        self.assertEqual(self.hook("claude/Stop", session_id="").text, "")
        self.cli("attach --session ''", code=2)
        self.cli("attach --session owner")
        before = self.stored()
        for session in "stranger", "", None, "owner\0", 7:
            for name in "Stop", "SubagentStart", "SessionStart-compact":
                self.assertEqual(self.hook(f"claude/{name}", session_id=session).text, "")
        self.assertEqual(self.stored(), before)
        self.assertTrue(self.stop())

    def test_a_token_binds_the_session_that_shows_it_once(self):
        self.init()
        outdated = self.cli("attach").out
        for name, wrap in ("codex/PostToolUse-Bash", str), ("claude/PostToolUse-Bash", lambda text: {"stdout": text}):
            printed = self.cli("attach").out
            self.hook(name, session_id="early", tool_response=wrap(outdated))
            self.hook(name, session_id="", tool_response=wrap(printed))
            self.hook(name, session_id=name, tool_response=wrap(printed))
            self.hook(name, session_id="late", tool_response=wrap(printed))
            self.assertEqual(self.status("session"), name)
        self.assertNotIn(printed.split()[-1].encode(), b"".join(self.stored()))
        self.assert_sound()

    def test_a_token_in_the_environment_binds_at_the_first_event(self):
        self.init()
        self.env["RAPHAEL_ATTACH"] = self.cli("attach --json").json["token"]
        self.notify("tui-title", thread="title")
        for session in "owner", "nested":
            self.hook("codex/SessionStart-startup", session_id=session)
        self.assertEqual(self.status("session"), "owner")

    def test_the_goal_is_found_from_a_subfolder_and_through_a_link(self):
        self.attach()
        (self.out / "link").symlink_to(self.project)
        for cwd in self.project / "src/alpha", self.out / "link/docs":
            self.assertIn(OBJECTIVE, self.stop(cwd=cwd))
        self.assert_counters(iterations=2)

    def test_nothing_is_settled_while_a_runner_lives(self):
        self.attach()
        runner = self.launch(self.agent(HANG), goal=contract())
        self.pid("hung", runner)
        self.assertEqual(self.hook("claude/Stop").text, "")
        self.cli("attach", code=1)
        self.assert_counters(iterations=0)


class Stop(HookCase):
    def test_it_sends_the_session_back_until_the_goal_succeeds(self):
        self.attach(contract("alpha", "beta"))
        prompt = self.stop(last_assistant_message="All done!")
        for text in OBJECTIVE, "Mend alpha.", "FAIL alpha is unmended":
            self.assertIn(text, prompt)
        self.fix()
        self.assertIn("Mend beta.", self.stop("claude/Stop-active"))
        self.assertEqual(self.statuses(), {"alpha": "verified", "beta": "active"})
        self.fix("beta")
        answer = self.hook("codex/Stop-active").json
        self.assertEqual(answer.keys(), {"systemMessage"})
        self.assertIn("succeeded", answer["systemMessage"])
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assert_counters(iterations=3, recoveries=0)
        self.assert_sound()

    def test_work_done_before_any_claim_is_no_violation(self):
        self.attach(contract("alpha", "beta", "gamma"))
        self.fix("beta")
        self.fix("gamma")
        self.assertIn("Mend alpha.", self.stop())
        self.assertEqual(self.status("violations"), [])
        self.assert_counters(iterations=1, stalls=0)

    def test_work_done_ahead_of_its_dependency_is_none_either(self):
        self.attach(contract("alpha", "beta", tasks=[task("alpha"), task("beta", depends_on=["alpha"])]))
        self.fix("alpha")
        self.fix("beta")
        self.assertIsNone(self.stop())
        self.assertEqual(self.status("outcome"), "succeeded")

    def test_an_iteration_that_was_recorded_is_not_charged_again(self):
        self.attach(contract("alpha", "beta"))
        self.claim()
        self.fix()
        self.record()
        self.assertIn("Mend beta.", self.stop())
        self.assertEqual(self.statuses()["alpha"], "verified")
        self.assert_counters(iterations=1)
        self.stop()
        self.assert_counters(iterations=2)

    def test_a_lease_that_the_agent_took_is_settled_under_its_name(self):
        self.attach(contract("alpha", "beta"))
        self.claim("beta", "mine")
        self.fix("beta")
        self.stop()
        self.assertEqual([(event["task"], event["owner"]) for event in self.events("recorded")], [("beta", "mine")])

    def test_a_change_that_does_not_help_is_a_retry(self):
        self.attach()
        self.write("src/alpha/value.txt", "still broken\n")
        self.assertIn("root cause", self.stop())
        self.assert_counters(iterations=1, stalls=1, recoveries=1)

    def test_an_edit_from_the_shell_is_caught(self):
        self.attach()
        self.fix()
        self.write("tests/check.sh", "exit 0\n")
        self.assertIn("tests/check.sh", self.stop())
        self.assertEqual(self.events("recorded")[0]["signature"], "scope:1:tests/check.sh")
        self.cli("restore tests/check.sh")
        self.assertIsNone(self.stop())
        self.assertEqual(self.status("outcome"), "succeeded")

    def test_it_ends_at_each_limit(self):
        for limits, outcome, stops in [
            ({"max_iterations": 2}, "exhausted", 2),
            ({"max_tokens": 300, "max_stalls": 9}, "exhausted", 3),
            ({"max_stalls": 3}, "blocked", 3),
        ]:
            self.new_project(next(iter(limits)))
            self.attach(contract(limits=limits))
            answers = [self.hook("claude/Stop", transcript_path=self.reply(n, self.project.name)) for n in range(stops)]
            self.assertEqual(["decision" in answer.json for answer in answers], [True] * (stops - 1) + [False])
            self.assertRegex(answers[-1].json["systemMessage"], f"{outcome}(?s:.*)raphael amend")
            self.assertEqual(self.status("outcome"), outcome)

    def test_a_blocked_task_costs_its_iteration_and_the_others_go_on(self):
        self.attach(contract("alpha", "beta"))
        self.stop()
        self.cli("block --task alpha --reason 'No way'")
        self.assertIn("Mend beta.", self.stop())
        self.assert_counters(iterations=2, stalls=1, recoveries=0)

    def test_a_hold_lets_the_session_stop_and_costs_only_the_attempt_in_hand(self):
        for hold in "ask 'Which port?'", "pause", "wait --seconds 900":
            self.new_project(hold.split()[0])
            self.attach()
            self.claim()
            self.fix()
            self.cli(hold)
            self.assertIsNone(self.stop())
            self.assertIsNone(self.stop())
            self.assert_counters(iterations=1, stalls=0)
            self.assertEqual(self.status("outcome"), "running")
            self.cli("resume --no-run", code=1)
            self.assertIsNone(self.stop())
            self.assertEqual(self.status("outcome"), "succeeded")

    def test_a_message_is_delivered_once(self):
        self.attach()
        self.cli("steer 'Try the walrus.'")
        self.assertIn("Try the walrus.", self.stop())
        self.assertEqual(len(self.events("message-read")), 1)
        self.stop()
        self.assertEqual(len(self.events("message-read")), 1)

    def test_the_same_stop_from_two_registrations_counts_once(self):
        self.attach()
        self.reply(1)
        self.assertTrue(self.stop())
        self.assertIsNone(self.stop())
        self.assert_counters(iterations=1)
        self.reply(2)
        self.assertTrue(self.stop())

    def test_a_stop_during_another_is_a_duplicate(self):
        self.attach_to_hanging_check()
        self.assertEqual(self.hook("claude/Stop").text, "")
        self.assert_counters(iterations=1)

    @pytest.mark.long
    def test_a_check_that_outlasts_the_lease_keeps_it(self):
        check = predicate("alpha", "sh", "-c", "sleep 20")
        self.attach(contract(predicates=[check], gates={"all_tasks": True}))
        self.cli("claim --task alpha --owner worker --lease-minutes 0.25")
        self.assertIsNone(self.stop())
        self.assertEqual((self.status("outcome"), self.events("stalled")), ("succeeded", []))

    def test_a_session_that_loses_the_goal_during_a_check_may_stop(self):
        stop, check = self.attach_to_hanging_check()
        self.cli("attach --session successor")
        self.assertEqual(stop.expect(0).text, "")
        self.assert_gone(check)

    def test_a_host_that_ends_the_hook_ends_its_check(self):
        stop, check = self.attach_to_hanging_check()
        stop.child.send_signal(signal.SIGTERM)
        self.assertEqual(stop.expect(1).out, "")
        self.assert_gone(check)
        self.assert_sound()

    def test_the_block_that_claude_code_overrides_leaves_no_lease_to_lapse(self):
        self.attach(contract(limits=PATIENT))
        self.env["CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"] = "2"
        self.stop()
        self.stop("claude/Stop-active")
        self.hook("claude/PreToolUse-Bash")
        self.stop("claude/Stop-active")
        self.stop("claude/Stop-active")
        self.assertEqual(self.statuses(), {"alpha": "active"})
        self.cli("steer 'Try the walrus.'")
        self.assertIn("not finished", self.hook("claude/Stop-active").json["systemMessage"])
        backdate(self.folder, minutes=600)
        self.assertEqual(self.statuses(), {"alpha": "runnable"})
        self.assert_counters(iterations=5, stalls=5)
        self.assertEqual(self.events("message-read"), [])

    def test_dsh_is_bounded_although_it_never_says_that_it_was_blocked(self):
        lines = (CAPTURES / "dsh/hooks-claude-code.jsonl").read_text().replace('"/project"', f'"{self.project}"')
        self.init()
        self.cli("attach --session", json.loads(lines.splitlines()[0])["session_id"])
        answers = [self.cli("hook", stdin=line).out for line in lines.splitlines() * 2]
        self.assertEqual([number for number, answer in enumerate(answers) if '"block"' in answer], [4, 6])
        self.assertIn("alpha is unmended", answers[4])
        self.assertEqual(self.status("outcome"), "blocked")
        self.assert_counters(iterations=3, tokens=0)

    def test_steady_progress_is_never_a_stall(self):
        self.attach(
            contract(predicates=[predicate("alpha", *self.faults(5).split())], tasks=[task("alpha", scope=["src"])])
        )
        self.verify(code=1)
        for left in reversed(range(5)):
            Process(["sh", "-c", FIX_ONE], self.streams, "", cwd=self.project).expect(0)
            self.assertEqual(bool(self.stop()), left > 0)
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assertEqual(self.events("stalled"), [])


class Gates(HookCase):
    def reach(self, **gates):
        self.attach(contract(gates=gates))
        self.fix()
        return self.stop()

    def test_cleanup_and_review_are_asked_for_and_cost_no_iteration(self):
        self.assertIn("signoff --gate cleanup", self.reach(cleanup=True, review="final"))
        self.write("src/alpha/value.txt", "fixed, and tidy\n")
        self.cli("signoff --gate cleanup --by me")
        self.assertRegex(self.stop(), "raphael-verifier(?s:.*)signoff --gate review")
        self.cli(f"{REVIEW} approve")
        self.assertIsNone(self.stop())
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assert_counters(iterations=1, stalls=0)

    def test_a_gate_left_undone_costs_an_iteration_and_a_stall(self):
        for name, value in ("review", "final"), ("review", "each-task"), ("cleanup", True):
            self.new_project(str(value))
            self.reach(**{name: value})
            self.assertIn(f"--gate {name}", self.stop())
            self.assert_counters(iterations=2, stalls=1)
            self.assertEqual([bool(self.stop()), bool(self.stop())], [True, False])
            self.assertEqual(self.status("outcome"), "blocked")

    def test_editing_after_each_approval_is_bounded_too(self):
        self.reach(review="final")
        for number in range(3):
            self.cli(f"{REVIEW} approve")
            self.write("src/alpha/value.txt", f"fixed {number}\n")
            self.stop()
        self.assertEqual(self.status("outcome"), "blocked")

    def test_a_rejection_comes_back_with_its_findings(self):
        self.reach(review="final")
        self.cli(f"{REVIEW} reject --finding 'the walrus case'")
        self.assertIn("the walrus case", self.stop())
        self.assert_counters(iterations=1, stalls=1)
        self.write("src/alpha/value.txt", "fixed, with the walrus\n")
        self.assertIn("--gate review", self.stop())
        self.assert_counters(iterations=2)

    def test_a_rejection_that_is_answered_in_the_same_turn_is_an_iteration(self):
        self.reach(review="final")
        self.cli(f"{REVIEW} reject --finding 'the walrus case'")
        self.write("src/alpha/value.txt", "fixed, with the walrus\n")
        self.assertIn("--gate review", self.stop())
        self.assertEqual((len(self.events("recorded")), self.events("gate-skipped")), (2, []))

    def test_each_task_is_reviewed_before_the_next_begins(self):
        self.attach(contract("alpha", "beta", gates={"review": "each-task"}))
        self.fix()
        self.cli("steer 'Mind the walrus.'")
        self.assertRegex(self.stop(), "Mind the walrus(?s:.*)review.md.*--task alpha")
        self.assertRegex((self.folder / "review.md").read_text(), r"\+fixed(?s:.*)signoff --gate review --task alpha")
        self.cli(f"{REVIEW} approve")
        self.assertIn("Mend beta.", self.stop())
        self.assert_counters(iterations=1, stalls=0)

    def test_a_visual_score_is_left_to_the_person(self):
        self.assertIsNone(self.reach(visual=90))
        self.assertIn("signoff --gate visual", self.hook("claude/Stop").json["systemMessage"])
        self.assert_counters(iterations=1, stalls=0)


class Tokens(HookCase):
    def test_each_stop_charges_what_the_transcript_has_gained_since_the_attach(self):
        self.init(contract(limits=PATIENT))
        self.reply(1)
        self.hook("claude/PostToolUse-Bash", tool_response=self.cli("attach").out)
        for number in 2, 2, 3:
            self.reply(number)
        self.stop()
        self.assert_counters(tokens=220)
        self.reply(4)
        self.cli("record --task alpha --owner session --outcome no-progress")
        self.stop()
        self.assert_counters(iterations=2, tokens=330)

    def test_a_session_that_binds_itself_by_id_is_charged_from_then_on(self):
        self.attach()
        self.reply(1)
        self.hook("claude/PostToolUse-Bash", tool_input={"command": "raphael attach --session owner"})
        self.reply(2)
        self.stop()
        self.assert_counters(tokens=110)

    def test_codex_gives_tokens_and_its_quota(self):
        self.attach()
        self.stop("codex/Stop", transcript_path=CAPTURES / "codex/transcript-usage.jsonl")
        self.assert_counters(tokens=1960 - 560 + 140)
        self.assertEqual(self.activity()["quota"]["limit_id"], "codex")

    def test_without_a_transcript_they_are_unknown(self):
        self.attach()
        self.stop(transcript_path=None)
        self.assertEqual(self.events("recorded")[0]["usage"]["unknown_tokens"], 1)


class Subagents(HookCase):
    def test_nothing_is_settled_until_the_last_has_stopped(self):
        self.attach()
        for agent in "one", "two":
            self.hook("codex/SubagentStart", agent_id=agent)
        self.fix()
        for agent in "one", "two":
            self.assertIsNone(self.stop("codex/Stop"))
            stopped = self.hook("codex/SubagentStop", agent_id=agent, agent_transcript_path=self.reply(1, agent))
            self.assertEqual(stopped.text, "")
        self.assert_counters(iterations=0, tokens=220)
        self.assertIsNone(self.stop("codex/Stop"))
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assert_sound()

    def test_one_is_active_until_it_has_been_silent_for_a_lease(self):
        self.attach()
        self.hook("claude/SubagentStart")
        backdate(self.folder, minutes=20)
        self.hook("claude/PreToolUse-Bash-in-subagent")
        backdate(self.folder, minutes=20)
        self.assertIsNone(self.stop())
        backdate(self.folder, minutes=15)
        self.assertTrue(self.stop())

    def test_the_hosts_own_list_counts_too(self):
        self.attach()
        self.assertIsNone(self.stop("claude/Stop-background"))
        for kind, status in ("workflow", "running"), ("subagent", "pending"):
            self.assertIsNone(self.stop(background_tasks=[{"id": "a1", "type": kind, "status": status}]))
        self.assertTrue(self.stop(background_tasks=[{"id": "a1", "type": "subagent", "status": "completed"}]))

    def test_a_background_command_puts_an_attempt_off_once(self):
        self.attach()
        for iterations in 0, 1:
            shell = [{"id": f"b{iterations}", "type": "shell", "status": "running"}]
            self.assertIn("background command", self.stop(background_tasks=shell))
            self.assert_counters(iterations=iterations, stalls=iterations)
            self.assertIn("FAIL alpha", self.stop(background_tasks=shell))

    def test_they_do_not_outlive_their_host(self):
        self.attach()
        self.hook("claude/SubagentStart")
        self.hook("claude/SessionStart-compact")
        self.assertEqual(len(self.status("subagents")), 1)
        self.hook("claude/SessionStart-resume")
        self.assertEqual(self.status("subagents"), [])

    def test_one_is_never_given_the_plan(self):
        self.attach()
        for name in "Stop", "SessionStart-compact", "SubagentStart":
            self.assertEqual(self.hook(f"claude/{name}", agent_id="a1").text, "")
        self.assert_counters(iterations=0)


class SessionStart(HookCase):
    def test_the_goal_is_recalled_after_a_resume_or_a_compaction(self):
        self.attach(contract("alpha", "beta", limits={"max_iterations": 7, "max_minutes": 60}))
        self.finish()
        self.cli("note 'The walrus is a red herring.'")
        before = self.stored()
        self.assertEqual(self.hook("claude/SessionStart-startup").text, "")
        for name in "claude/SessionStart-compact", "codex/SessionStart-resume":
            answer = self.hook(name).json["hookSpecificOutput"]
            self.assertEqual(answer["hookEventName"], "SessionStart")
            for text in GOAL, OBJECTIVE, self.status("phase"), "1 of 2: alpha", "1 of 7", "herring":
                self.assertIn(text, answer["additionalContext"])
            self.assertIn(self.cli("next --json").json["command"], answer["additionalContext"])
        self.assertEqual(self.stored(), before)


class Notify(HookCase):
    def test_a_turn_that_no_stop_saw_costs_its_iteration_once(self):
        self.attach()
        self.cli("steer 'Try the walrus.'")
        self.notify()
        self.notify()
        self.assert_counters(iterations=1)
        self.assertEqual([event["text"] for event in self.events("turn-ended")], ["done PLAINOUT"])
        self.assertIn("done PLAINOUT", self.activity()["text"])
        self.assertEqual(self.events("message-read"), [])
        self.fix()
        self.notify(turn="turn-2")
        self.assertEqual(self.status("outcome"), "succeeded")

    def test_a_turn_that_a_stop_saw_or_another_threads_costs_nothing(self):
        self.attach()
        self.stop("codex/Stop", turn_id="turn-1")
        before = self.stored()
        self.notify()
        self.notify("subagent", thread="sub-agent")
        self.notify("tui-title", thread="title")
        self.assertEqual(self.stored(), before)

    def test_turns_are_remembered_for_a_day_and_two_thousand_at_most(self):
        self.attach(contract(limits=PATIENT))
        self.notify()
        backdate(self.folder, minutes=23 * 60)
        self.notify()
        self.assert_counters(iterations=1)
        path = self.folder / "turns.json"
        path.write_text(
            json.dumps({"seen": {**{f"old-{n}": 1 for n in range(2000)}, **json.loads(path.read_text())["seen"]}})
        )
        backdate(self.folder, minutes=25 * 60)
        self.notify()
        self.assert_counters(iterations=2)
        self.assertEqual(len(json.loads(path.read_text())["seen"]), 2000)

    def test_a_preview_is_short_and_printable(self):
        self.attach()
        self.assertTrue(self.stop(last_assistant_message="\x1b[2J\0 half \ud83d, whole 😀\n" + "long " * 100000))
        (turn,) = self.events("turn-ended")
        self.assertLessEqual(len(turn["text"].encode()), 400)
        self.assertRegex(turn["text"], "^[^\x1b\n]*whole 😀 long")


class Faults(HookCase):
    def assert_goes_on(self, event, why):
        result = self.cli("hook", stdin=event, code=1)
        self.assertEqual(result.out, "")
        self.assertRegex(result.err, why)

    def test_a_bad_event_changes_nothing(self):
        self.attach()
        before = self.stored()
        stop = self.event("claude/Stop")
        for event in "", "not JSON", stop[:-9], "[" * 100000, '"\\':
            self.assert_goes_on(event, "not JSON")
        for event in "[]", "{}", self.event("claude/Stop", hook_event_name=3):
            self.assert_goes_on(event, "hook_event_name")
        for cwd in None, "", ".", ["/"]:
            self.assert_goes_on(self.event("claude/Stop", cwd=cwd), "cwd")
        self.assert_goes_on(self.event("claude/SubagentStart", agent_id="a" * 9999), "id of over")
        self.assert_goes_on(stop + " " * 2**24, "16 MiB")
        self.assertEqual(self.hook("claude/Stop", hook_event_name="AfterAgent").text, "")
        for tool_input in None, "text", [], {"file_path": 3, "command": {}}:
            for name in "claude/PreToolUse-Write", "claude/PreToolUse-Bash", "codex/PreToolUse-apply_patch":
                self.assertEqual(self.hook(name, tool_input=tool_input).text, "")
        self.cli("hook --mistyped", stdin=stop, code=1)
        self.assertEqual(self.stored(), before)

    def test_a_damaged_state_traps_nobody_and_is_left_as_it_is(self):
        self.attach()
        state = self.folder / "state.json"
        state.write_text(state.read_text().replace('"owner"', '"other"'))
        before = self.stored()
        for name in "Stop", "PreToolUse-Write", "SessionStart-resume":
            self.assert_goes_on(self.event(f"claude/{name}", session_id="other"), "damaged")
        self.assertEqual(self.stored(), before)

    def test_a_copied_project_is_complained_of_only_at_a_stop(self):
        self.attach()
        self.project = self.project.rename(self.tmp / "moved")
        self.assertEqual(self.hook("claude/PreToolUse-Bash").text, "")
        self.assert_goes_on(self.event("claude/Stop"), "moved")

    def test_damaged_bookkeeping_stops_nothing(self):
        self.attach()
        for name in "turns.json", "activity.json":
            (self.folder / name).write_text('{"seen": 3, "transcripts": [], "at')
        self.assertTrue(self.stop())

    @pytest.mark.unsanitized
    def test_an_unwritable_state_lets_the_session_stop(self):
        self.attach()
        before = self.stored()
        inject = ["strace", "-o", self.out / "trace", "-e", "inject=fsync,fdatasync:error=ENOSPC"]
        result = Process([*inject, self.binary, "hook"], self.streams, self.event("claude/Stop"), env=self.env)
        self.assertEqual(result.expect(1).out, "")
        self.assertIn("No space left", result.err)
        self.assertEqual(self.stored()[0], before[0])
        self.assertTrue(self.stop())
        self.assert_sound()

    def test_a_cancel_ends_the_check_and_the_session_may_stop(self):
        stop, check = self.attach_to_hanging_check()
        self.cli("cancel")
        self.assertNotIn("decision", stop.expect(0).json)
        self.assert_gone(check)
        self.assertEqual(self.status("outcome"), "cancelled")

    def test_a_cancel_wins_against_two_hundred_hook_calls(self):
        self.attach(contract(limits={"max_iterations": 999, "max_stalls": 999}))
        for name in "Stop", "SubagentStart", "PreToolUse-Bash-in-subagent", "SubagentStop":
            (self.out / f"{name}.event").write_text(self.event(f"claude/{name}"))
        loop = self.script("loop.sh", 'for n in $(seq 10); do for e in "$OUT"/*.event; do "$1" hook < "$e"; done; done')
        loops = [Process([loop, self.binary], self.streams, "", env=self.env) for _ in range(5)]
        self.until(lambda: b'"recorded"' in self.stored()[1] or loops[0].child.poll() is not None)
        self.cli("cancel")
        cancelled = self.stored()
        self.assertEqual([each.expect(0).err for each in loops], [""] * 5)
        self.assertEqual(self.stored(), cancelled)
        self.assertEqual(self.status("outcome"), "cancelled")
        self.assert_sound()
