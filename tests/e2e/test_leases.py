"""The life of a task, by hand: claim, heartbeat, record, checkpoint, retry, block, and `next` through all of it."""

import json
import shlex

from harness import Case, contract, predicate, task

ROOMY = {"max_stalls": 99}
PUBLISH = {"description": "Publish it.", "approval_gate": "release", "idempotency_key": "publish-1"}


def on(name, *scope, **more):
    return task(name, scope=list(scope), predicate_ids=["check-alpha"], **more)


class Claims(Case):
    def refused(self, name):
        return self.refusal(f"claim --task {name} --owner other")

    def test_a_task_is_runnable_once_all_it_depends_on_is_verified(self):
        tasks = [task("alpha"), task("beta"), task("gamma", depends_on=["alpha", "beta"])]
        self.init(contract("alpha", "beta", "gamma", tasks=tasks))
        self.finish("alpha")
        self.deliver("beta")
        self.assertEqual(self.statuses(), {"alpha": "verified", "beta": "active", "gamma": "pending"})
        self.assertIn("depends on beta", self.refused("gamma")["message"])
        self.assertIn("worker holds", self.refused("beta")["message"])
        self.assertIn("verified", self.refused("alpha")["message"])
        self.checkpoint("beta")
        self.claim("gamma")
        self.assertEqual([each["owner"] for each in self.status("tasks")], [None, None, "worker"])

    def test_leases_overlap_by_whole_components_whatever_the_spelling(self):
        (self.project / "src/link").symlink_to("alpha")
        overlapping = [
            on("same", "src/gamma", "src/alpha"),
            on("above", "src"),
            on("below", "src/alpha/deep"),
            on("linked", "src/link/deep"),
            on("capital", "src/ALPHA"),
            on("decomposed", "src/cafe\u0301"),
            on("sharing", "src/beta", resources=["queue", "database"]),
        ]
        first = on("first", "src/alpha", "src/caf\u00e9", resources=["database"])
        self.init(contract(tasks=[first, *overlapping, on("neighbour", "src/alpha2", resources=["queue"])]))
        self.claim("first")
        for each in overlapping:
            self.assertEqual(self.refused(each["id"])["code"], "lease-overlap", each["id"])
        self.claim("neighbour")
        self.record("first", "no-progress")
        self.claim("below")

    def test_no_more_leases_than_max_workers(self):
        self.init(contract("alpha", "beta", "gamma", limits={"max_workers": 2}))
        self.claim("alpha")
        self.claim("beta")
        self.assertEqual(self.refused("gamma")["code"], "too-many-workers")

    def test_iterations_in_hand_count_against_the_limit(self):
        self.init(contract("alpha", "beta", "gamma", limits={"max_iterations": 2}))
        self.claim("alpha")
        self.claim("beta")
        self.assertEqual(self.refused("gamma")["code"], "limit-reached")
        self.record("alpha")
        self.assertEqual(self.refusal("record --task alpha --owner worker --outcome progress")["code"], "limit-reached")
        self.record("beta")
        self.record("beta", code=1)
        self.assert_counters(iterations=2)

    def test_of_many_claims_at_once_one_wins(self):
        self.init()
        claims = [self.start(f"claim --task alpha --owner w{number}") for number in range(8)]
        self.assertEqual(sorted(claim.code for claim in claims), [0] + [1] * 7)
        self.assert_sound()

    def test_a_side_effect_needs_its_gate_and_is_journaled_once(self):
        self.init(contract(approval_gates=["release"], tasks=[task("alpha", side_effects=[PUBLISH])]))
        self.assertIn("raphael approve --gate release", self.refused("alpha")["message"])
        self.assertEqual(self.events("intent"), [])
        self.cli("approve --gate release")
        for _ in range(2):
            self.claim()
            self.record(outcome="no-progress")
        self.assertEqual([event["key"] for event in self.events("intent")], ["publish-1"])

    def test_bad_input_is_exit_2_and_changes_nothing(self):
        self.init()
        self.assertIn("Did you mean alpha?", self.refusal("claim --task alhpa --owner w", code=2)["message"])
        self.claim()
        record = "record --task alpha --owner worker --outcome"
        self.assertIn("--failure-signature", self.refusal(f"{record} failure", code=2)["message"])
        for line in [
            "claim --task alpha --owner ' '",
            "claim --task alpha --owner w --lease-minutes 0",
            f"{record} success",
            f"{record} progress --tokens -1",
            f"{record} progress --cost nan",
            f"{record} progress --artifact ' '",
            f"{record} failure --failure-signature {'x' * 9000}",
            "retry --task alpha --failure-signature s --action ' '",
            "block --task alpha --reason ' '",
            "verify --predicate absent",
        ]:
            self.refusal(line, code=2)


class Leases(Case):
    def test_only_the_owner_uses_a_lease(self):
        self.init(contract("alpha", "beta"))
        self.deliver()
        for line in "heartbeat", "record --outcome progress", "checkpoint":
            self.assertEqual(self.refusal(f"{line} --task alpha --owner other")["code"], "wrong-owner")
            self.assertEqual(self.refusal(f"{line} --task beta --owner worker")["code"], "no-lease")
        self.cli("heartbeat --task alpha --owner worker")
        self.assertEqual(self.events("renewed")[0]["duration_ms"], 30 * 60 * 1000)

    def test_an_expired_lease_adds_one_stall_and_refuses_its_owner(self):
        self.init()
        self.cli("claim --task alpha --owner worker --lease-minutes 0.0001")
        self.until(lambda: self.statuses() == {"alpha": "runnable"})
        self.cli("heartbeat --task alpha --owner worker", code=1)
        self.record(code=1)
        self.claim(owner="other")
        self.assert_counters(stalls=1, iterations=0)
        self.assert_sound()


class Deliveries(Case):
    def test_record_charges_an_iteration_and_its_usage_whatever_the_outcome(self):
        self.init(contract("alpha", "beta", "gamma"))
        outcomes = {
            "alpha": "progress --tokens 100 --cost 0.1 --artifact file:report.txt",
            "beta": "no-progress --tokens 20 --cost 0.2",
            "gamma": "failure --failure-signature s",
        }
        for name, outcome in outcomes.items():
            self.claim(name)
            self.record(name, outcome)
        self.assertEqual(self.statuses(), {"alpha": "active", "beta": "runnable", "gamma": "failed"})
        self.assert_counters(iterations=3, tokens=120, cost=0.3, unreported_tokens=1, unreported_cost=1)
        self.assertEqual(self.status("tasks")[0]["artifacts"], ["file:report.txt"])

    def test_a_checkpoint_needs_a_delivery(self):
        self.init()
        self.claim()
        self.fix()
        self.verify()
        self.assertEqual(self.refusal("checkpoint --task alpha --owner worker")["code"], "no-delivery")

    def test_a_checkpoint_needs_every_check_of_its_task_since_the_delivery(self):
        both = task("alpha", scope=["src"], predicate_ids=["check-alpha", "check-beta"])
        self.init(contract("alpha", "beta", tasks=[both]))
        self.claim()
        self.fix("alpha")
        self.fix("beta")
        self.verify("beta")
        self.record()
        self.verify("alpha")
        self.assertIn("--predicate check-beta", self.refusal("checkpoint --task alpha --owner worker")["message"])
        self.verify("beta")
        self.checkpoint()
        (path,) = (self.folder / "checkpoints").iterdir()
        kept = json.loads(path.read_text())
        self.assertEqual((kept["task"], kept["fingerprint"]), ("alpha", self.fingerprint()))
        self.assertEqual([evidence["predicate"] for evidence in kept["evidence"]], both["predicate_ids"])

    def test_a_check_that_began_before_the_delivery_does_not_cover_it(self):
        slow = self.script("slow", 'echo $$ > "$OUT/check.pid"; until [ -e "$OUT/go" ]; do sleep 0.02; done')
        self.init(contract(predicates=[predicate("alpha", slow)]))
        self.claim()
        verify = self.start("verify")
        self.pid("check", verify)
        self.record()
        (self.out / "go").touch()
        verify.expect(0)
        self.checkpoint(code=1)
        self.cli("verify")
        self.checkpoint()


class Recovery(Case):
    def fail_and_retry(self, signature, name="alpha", code=0):
        self.claim(name)
        self.record(name, f"failure --failure-signature {signature}")
        self.cli(f"retry --task {name} --failure-signature {signature} --action 'touch ran'", code=code)

    def test_retry_charges_a_recovery_and_runs_nothing(self):
        self.init()
        self.assertEqual(
            self.refusal("retry --task alpha --failure-signature s --action a")["code"], "nothing-to-retry"
        )
        self.fail_and_retry("one")
        self.claim()
        self.cli("retry --task alpha --failure-signature two --action again")
        self.assertEqual((self.statuses(), self.status("changes")), ({"alpha": "runnable"}, []))
        self.assert_counters(recoveries=2, iterations=1)
        self.assertEqual(self.events("retried")[0]["text"], "touch ran")

    def test_repeats_are_counted_by_task_and_by_signature(self):
        self.init(contract("alpha", "beta", limits={**ROOMY, "max_repeats": 3}))
        for name, signature in ("alpha", "x"), ("beta", "x"), ("alpha", "y"), ("alpha", "x"), ("beta", "x"):
            self.fail_and_retry(signature, name)
        self.assertEqual(self.statuses(), {"alpha": "runnable", "beta": "runnable"})
        self.fail_and_retry("x")
        self.assertEqual(self.statuses(), {"alpha": "blocked", "beta": "runnable"})
        self.assert_counters(recoveries=5)

    def test_a_granted_recovery_gets_its_attempt_and_no_further_one_is_granted(self):
        self.init(contract(limits={**ROOMY, "max_recoveries": 1}))
        self.fail_and_retry("one")
        self.cli("decide", code=1)
        self.fail_and_retry("two", code=1)
        self.assertIn("retry", self.claim(code=1).err)
        self.assertIn("recoveries", self.cli("decide", code=10).out)

    def test_a_blocked_task_lets_the_others_finish_and_names_the_scope_it_needs(self):
        self.init(contract("alpha", "beta"))
        self.claim()
        self.cli("block --task alpha --reason 'It is in the build' --needs-scope build.gradle")
        self.cli("decide", code=1)
        self.finish("beta")
        self.assertEqual(self.refusal("block --task beta --reason late")["code"], "already-verified")
        self.assertIn("task alpha is blocked: It is in the build", self.cli("decide", code=11).out)
        self.assertIn("build.gradle", self.cli("status").out)


class Reopening(Case):
    def test_a_failing_check_reopens_its_tasks_once_all_are_verified(self):
        self.init(contract("alpha", "beta"))
        self.finish("alpha")
        self.write("src/alpha/value.txt", "broken again\n")
        self.verify("alpha", code=1)
        self.assertEqual(self.statuses()["alpha"], "verified")
        self.finish("beta")
        self.cli("verify", code=1)
        self.assertEqual((self.statuses(), self.status("phase")), ({"alpha": "runnable", "beta": "verified"}, "fixing"))

    def test_a_check_that_no_task_names_reopens_the_last_verified(self):
        self.init(contract("alpha", "beta", "gamma", tasks=[task("alpha"), task("beta")]))
        self.finish("beta")
        self.finish("alpha")
        self.cli("verify", code=1)
        self.assertEqual(self.statuses(), {"alpha": "runnable", "beta": "verified"})

    def test_under_any_only_when_every_check_fails(self):
        self.init(contract("alpha", "beta", success_mode="any"))
        self.finish("alpha")
        self.finish("beta")
        for name, status in ("alpha", "verified"), ("beta", "runnable"):
            self.write(f"src/{name}/value.txt", "broken again\n")
            self.cli("verify", code=1)
            self.assertEqual(self.statuses(), {"alpha": status, "beta": status})


class Next(Case):
    def follow(self, work):
        """Runs each command that `next` gives, as it is given, and returns the steps."""
        steps = []
        while (advice := self.cli("next --json --owner 'Ann Lee'").json)["step"] != "done":
            steps.append(advice["step"])
            self.assertLess(len(steps), 60, steps)
            if advice["step"] == "work":
                work(advice["task"], steps.count("work"))
            program, *words = shlex.split(advice["command"].replace("VERDICT", "approve"))
            self.assertEqual(program, "raphael")
            self.cli("", *words, code={"verify": (0, 1), "decide": (0, 10, 11)}.get(advice["step"], 0))
        return steps

    def test_its_commands_lead_through_every_gate_to_success(self):
        tasks = [task("beta", depends_on=["alpha"], side_effects=[PUBLISH]), task("alpha")]
        gates = {"review": "each-task", "cleanup": True}
        self.init(contract("alpha", "beta", tasks=tasks, gates=gates, approval_gates=["release"]))
        one_task = ["claim", "work", "verify", "review", "checkpoint"]
        expected = ["verify", "verify", *one_task, "approve", *one_task, "verify", "cleanup", "decide"]
        self.assertEqual(self.follow(lambda name, _: self.fix(name)), expected)
        self.assertEqual(self.status("outcome"), "succeeded")

    def test_its_commands_end_work_that_only_keeps_busy(self):
        self.init()
        steps = self.follow(lambda _, number: self.write("src/alpha/notes.txt", f"It's attempt {number}."))
        self.assertEqual((steps.count("work"), steps.count("retry"), self.status("outcome")), (2, 2, "blocked"))

    def test_an_answer_says_what_to_do_before_its_next_command(self):
        self.init()
        self.assertRegex(self.claim().out, r"Next: Do the work .* Mend alpha\.\n  raphael record --task alpha")
