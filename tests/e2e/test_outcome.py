"""The four outcomes in their order, their finality, amendments and phases."""

from harness import GOAL, Case, contract, predicate, task


class Goals(Case):
    def stall(self, name="alpha", usage=""):
        self.claim(name)
        self.record(name, f"no-progress {usage}")

    def decide(self, outcome):
        code = {"succeeded": 0, "running": 1, "exhausted": 10, "blocked": 11, "cancelled": 12}[outcome]
        answer = self.cli("decide --json", code=code).json
        self.assertEqual((answer["outcome"], self.status("outcome")), (outcome, outcome))
        return answer["reason"]


class Outcomes(Goals):
    def test_success_needs_every_check_on_one_tree(self):
        self.init(contract("alpha", "beta"))
        self.finish("alpha")
        self.decide("running")
        self.finish("beta")
        self.decide("running")
        self.cli("verify")
        self.decide("succeeded")

    def test_under_any_one_check_is_enough_but_not_none(self):
        self.init(contract("alpha", "beta", success_mode="any"))
        self.cli("verify", code=1)
        self.decide("running")
        self.finish("beta")
        self.decide("succeeded")

    def test_a_cancel_comes_before_success(self):
        self.init()
        self.finish()
        self.cli("cancel --reason 'No longer wanted'")
        self.assertEqual(self.decide("cancelled"), "No longer wanted")

    def test_success_comes_before_every_limit(self):
        self.init(contract(limits={"max_iterations": 1, "max_tokens": 5, "max_cost": 1}))
        self.claim()
        self.fix()
        self.record(outcome="progress --tokens 9 --cost 9")
        self.decide("running")
        self.verify()
        self.checkpoint()
        self.decide("succeeded")

    def test_exhaustion_comes_before_stalls(self):
        self.init(contract(limits={"max_iterations": 1, "max_stalls": 1}))
        self.stall()
        self.assertIn("iterations", self.decide("exhausted"))

    def test_the_default_limit_is_ten_iterations_and_is_disclosed(self):
        self.assertIn("10 iterations", self.init(contract(limits={"max_stalls": 99})).text)
        for _ in range(10):
            self.stall()
        self.claim(code=1)
        self.decide("exhausted")

    def test_tokens_and_cost_stop_the_next_attempt_once_they_are_reached(self):
        for name in "tokens", "cost":
            self.new_project(name)
            self.init(contract(limits={name: 10}))
            self.stall(usage=f"--{name} 9")
            self.decide("running")
            self.stall(usage=f"--{name} 1")
            self.claim(code=1)
            self.assertIn(name, self.decide("exhausted"))

    def test_minutes_and_the_deadline(self):
        for name, limit in ("minutes", 0.0001), ("deadline", "2020-01-01T00:00:00Z"):
            self.new_project(name)
            self.init(contract(limits={name: limit}))
            self.until(lambda: self.next_step() == "decide")
            self.claim(code=1)
            self.assertIn(name, self.decide("exhausted"))

    def test_the_stall_limit_waits_for_the_checks_of_a_delivery(self):
        self.init(contract("alpha", "beta", limits={"max_stalls": 1}))
        self.claim("alpha")
        self.stall("beta")
        self.record("alpha")
        self.decide("running")
        self.verify(code=1)
        self.assertIn("without progress", self.decide("blocked"))

    def test_what_depends_on_a_blocked_task_is_not_left_to_do(self):
        self.init(contract("alpha", "beta", tasks=[task("alpha"), task("beta", depends_on=["alpha"])]))
        self.cli("block --task alpha --reason stuck")
        self.decide("blocked")

    def test_an_outcome_is_final(self):
        self.init(contract(gates={"cleanup": True}, approval_gates=["go"], limits={"max_iterations": 1}))
        self.stall()
        reason = self.decide("exhausted")
        self.assertIs(self.status("changed_since_outcome"), False)
        self.fix()
        mine = "--task alpha --owner worker"
        for line in [
            *(f"{command} {mine}" for command in ("claim", "heartbeat", "record --outcome progress", "checkpoint")),
            *("verify", "phase fixing", "cancel", "pause", "ask why", "wait --seconds 1", "note x", "steer x"),
            "retry --task alpha --failure-signature s --action a",
            "block --task alpha --reason r",
            "signoff --gate cleanup --by x",
            "approve --gate go",
        ]:
            error = self.refusal(line)
            self.assertEqual(error["code"], "goal-ended", line)
            self.assertIn("raphael amend", error["message"])
        self.assertEqual(self.decide("exhausted"), reason)
        self.assertIs(self.status("changed_since_outcome"), True)

    def test_success_stands_but_status_says_that_the_tree_has_changed(self):
        self.init()
        self.finish()
        self.decide("succeeded")
        self.write("src/alpha/value.txt", "broken\n")
        self.decide("succeeded")
        self.assertEqual(self.statuses("predicates"), {"check-alpha": "unknown"})
        self.assertIn("changed since", self.cli("status").out)


class Amendments(Goals):
    def amend(self, goal):
        return self.cli("amend --reason revised --contract", self.save(goal))

    def test_a_higher_limit_reopens_and_keeps_what_was_spent(self):
        self.init(contract("alpha", "beta", limits={"max_iterations": 2}))
        self.finish("alpha")
        self.stall("beta", "--tokens 7")
        self.decide("exhausted")
        self.assertIn("--max-iterations 4", self.status("next")["command"])
        self.assertIn("iterations are used up", self.cli("amend --max-stalls 9 --reason 'The wrong one'").out)
        self.cli("amend --max-iterations 3 --reason 'Nearly there'")
        status = self.status()
        self.assertEqual((status["revision"], status["active"], status["completed_at"]), (3, True, None))
        self.assertEqual(self.statuses(), {"alpha": "verified", "beta": "runnable"})
        self.assert_counters(iterations=2, tokens=7, stalls=0)
        self.assertEqual(self.events("amended")[-1]["text"], "Nearly there")
        self.stall("beta")
        self.decide("exhausted")
        self.assert_sound()

    def test_granting_the_scope_that_a_blocked_task_needs(self):
        self.init()
        self.claim()
        self.write("docs/guide.md", "The fix belongs here.")
        self.cli("block --task alpha --reason 'Out of scope' --needs-scope docs")
        self.decide("blocked")
        self.amend(
            contract(
                scope={"allowed": ["."]},
                tasks=[task("alpha", scope=["src/alpha", "docs"], deliverable="Mend the guide.")],
            )
        )
        self.assertEqual(self.next_step(), "claim")
        self.assertIn("Mend the guide.", (self.folder / "prd.md").read_text())
        self.finish()
        self.decide("succeeded")

    def test_a_task_or_a_check_that_is_altered_starts_again(self):
        names = ["alpha", "beta", "gamma"]
        self.init(contract(*names))
        for name in names:
            self.finish(name)
        self.cli("verify")
        revised = contract(*names)
        revised["tasks"][1]["deliverable"] = "Something else."
        revised["predicates"][2] = predicate("gamma", "false")
        self.amend(revised)
        self.assertEqual(self.statuses(), {"alpha": "verified", "beta": "runnable", "gamma": "runnable"})
        self.assertEqual(list(self.statuses("predicates").values()), ["passed", "passed", "unknown"])
        self.decide("running")
        self.assert_sound()

    def test_another_wrapper_voids_all_evidence(self):
        self.init()
        self.finish()
        self.amend(contract(check_wrapper=["false"]))
        self.decide("running")

    def test_success_and_a_cancel_are_not_reopened(self):
        for ending in "decide", "cancel":
            self.new_project(ending)
            self.init()
            self.finish()
            self.cli(ending)
            self.assertEqual(self.refusal("amend --max-iterations 99 --reason more")["code"], "goal-ended")

    def test_a_faulty_amendment_changes_nothing(self):
        self.init()
        self.stall()
        self.claim()
        for line, code in [
            ("amend --max-iterations 20", "missing-option"),
            ("amend --max-iterations 1 --reason less", "limit-below-spend"),
            ("amend --deadline soon --reason less", "invalid-contract"),
            (f"amend --reason other --contract {self.save(contract(goal_id='other'))}", "other-goal"),
        ]:
            self.assertEqual(self.refusal(line, code=2)["code"], code)

    def test_it_opens_no_second_goal(self):
        self.init()
        self.cli("block --task alpha --reason stuck")
        self.decide("blocked")
        self.init(contract(goal_id="second"))
        amend = f"amend --goal {GOAL} --reason again"
        self.assertIn("second", self.cli(amend, code=1).err)
        self.cli("cancel")
        self.cli(amend)
        self.assertEqual(self.status("goal_id"), GOAL)


class Phases(Goals):
    def test_the_phase_follows_the_work(self):
        self.init()
        for step, phase in [
            (lambda: None, "starting"),
            (self.claim, "executing"),
            (self.record, "verifying"),
            (lambda: self.verify(code=1), "fixing"),
            (lambda: (self.fix(), self.record(), self.verify()), "verifying"),
            (lambda: self.decide("succeeded"), "complete"),
        ]:
            step()
            self.assertEqual(self.status("phase"), phase)

    def test_each_outcome_has_its_phase_and_continuation(self):
        for ending, expected in [
            ("verify", ("complete", "phase-complete")),
            ("block --task alpha --reason stuck", ("failed", "needs-human")),
            ("cancel", ("cancelled", "needs-human")),
        ]:
            self.new_project(expected[0])
            self.fix()
            self.init()
            self.cli(ending)
            self.cli("decide", code=(0, 11, 12))
            status = self.status()
            self.assertEqual((status["phase"], status["continuation"], status["active"]), (*expected, False))
            self.assertTrue(status["completed_at"])

    def test_a_live_phase_is_set_by_any_of_its_names(self):
        self.init()
        names = {"starting": "start started", "executing": "execute execution", "verifying": "verify verification"}
        for phase, aliases in {**names, "fixing": "fix FIXING"}.items():
            for alias in aliases.split():
                self.cli("phase", f" {alias}\t")
                status = self.status()
                self.assertEqual((status["phase"], status["phase_normalized_from"]), (phase, alias))
        self.cli("phase fixing")
        self.assertNotIn("phase_normalized_from", self.status())

    def test_a_final_or_unknown_phase_is_refused(self):
        self.init()
        for name in "complete", "completed", "failed", "fail", "Error", "cancel", "cancelled":
            self.assertRegex(self.refusal("phase", name)["message"], "raphael decide.*raphael cancel")
        for name in "dreaming", " ":
            self.assertEqual(self.refusal("phase", name, code=2)["code"], "unknown-phase")
