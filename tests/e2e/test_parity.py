"""One contract ends the same way, with the same counters, whoever drives it."""

import json

from drivers import ANY, Driven, Scenario, add_tests
from harness import APPROVE, FIX, FIX_ONE, FIX_TASK, REJECT, Case, contract, predicate, task

W, R, C, P = "worker", "reviewer", "cleanup", "planner"
FIDDLE = "echo $N > src/alpha/try.txt"
TRESPASS = "echo $N >> docs/guide.md"
REJECT_ANEW = """printf '{"verdict":"reject","findings":["fault %s"]}' $N"""
TWO_TASKS = json.dumps({"tasks": [task("alpha"), task("beta", depends_on=["alpha"])]})
EVERY_TEST = "for test in tests/test_*.sh; do sh $test; done"
FAULTS = {
    "src/faults.txt": "".join(f"FAIL part {number}\n" for number in range(20)),
    "tests/faults.sh": "! grep FAIL src/faults.txt\n",
}


def endless(**limits):
    """A goal that makes progress in each iteration, and needs twenty."""
    check = predicate("alpha", "sh", "tests/faults.sh")
    goal = contract(predicates=[check], tasks=[task("alpha", scope=["src"])], limits=limits)
    return {"goal": goal, "worker": FIX_ONE, "files": FAULTS}


def with_tests(**more):
    """A goal whose worker may change the tests too."""
    fields = {"scope": {"allowed": ["src", "tests"]}, "tasks": [task("alpha", scope=["src", "tests"])]}
    return contract(**fields | more)


def gated(limits=None, **gates):
    return contract(gates=gates, limits=limits or {})


SCENARIOS = {
    "success": Scenario(contract(), "succeeded", {"iterations": 1}),
    "two_tasks": Scenario(contract("alpha", "beta"), "succeeded", {"iterations": 2}, FIX_TASK),
    "violation": Scenario(contract(), "blocked", {"iterations": 2, "recoveries": 1, "stalls": 2}, f"{FIX}; {TRESPASS}"),
    "violation_mended": Scenario(
        contract(),
        "succeeded",
        {"iterations": 2, "recoveries": 1},
        f"if [ $N = 1 ]; then {TRESPASS}; else git checkout -q docs; {FIX}; fi",
    ),
    "violation_put_back": Scenario(
        contract(),
        "succeeded",
        {"iterations": 1, "recoveries": 1},
        f"{FIX}; {TRESPASS}",
        options="--on-violation restore",
    ),
    "stall": Scenario(contract(), "blocked", {"iterations": 3, "stalls": 3}, ""),
    "repeated_failure": Scenario(contract(), "blocked", {"iterations": 2, "recoveries": 1, "stalls": 2}, FIDDLE),
    "final_review": Scenario(gated(review="final"), "succeeded", {"iterations": 1}, calls=[W, R]),
    "review_of_each_task": Scenario(
        contract("alpha", "beta", gates={"review": "each-task"}),
        "succeeded",
        {"iterations": 2},
        FIX_TASK,
        calls=[W, R, W, R],
    ),
    "suspect_change": Scenario(
        gated(review="if-suspect"),
        "succeeded",
        {"iterations": 1},
        f"{FIX}; echo '// @ts-nocheck' > src/alpha/a.ts",
        calls=[W, R],
    ),
    "idle_cleanup": Scenario(gated(cleanup=True, review="if-suspect"), "succeeded", {"iterations": 1}, calls=[W, C]),
    "cleanup_that_changes_the_tree": Scenario(
        gated(cleanup=True, review="if-suspect"), "succeeded", {"iterations": 1}, cleanup=FIDDLE, calls=[W, C, R]
    ),
    "lines_added_to_a_guarded_test": Scenario(
        with_tests(scope={"allowed": ["src", "tests"], "guarded": ["tests"]}, gates={"review": "if-suspect"}),
        "succeeded",
        {"iterations": 1},
        f"{FIX}; echo true >> tests/check.sh",
        calls=[W, R],
    ),
    "repro": Scenario(
        with_tests(predicates=[predicate("alpha", "sh", "-ec", EVERY_TEST)], gates={"repro": True, "all_tasks": True}),
        "succeeded",
        {"iterations": 2, "recoveries": 1, "stalls": 1},
        f"{FIX}; [ $N = 2 ] && echo 'sh tests/check.sh alpha' > tests/test_alpha.sh",
        files={"tests/test_old.sh": "true\n"},
    ),
    "visual_score": Scenario(gated(visual=80), "succeeded", {"iterations": 1}, score=90),
    "rejection_answered": Scenario(
        gated(review="final"),
        "succeeded",
        {"iterations": 2, "recoveries": 1, "stalls": 1},
        f"{FIX}; {FIDDLE}",
        f"if [ $N = 1 ]; then {REJECT}; else {APPROVE}; fi",
        calls=[W, R, W, R],
    ),
    "same_rejection_twice": Scenario(
        gated(review="final"),
        "blocked",
        {"iterations": 2, "recoveries": 1, "stalls": 2},
        f"{FIX}; {FIDDLE}",
        REJECT,
        calls=[W, R, W, R],
    ),
    "limit_of_recoveries": Scenario(
        gated({"max_recoveries": 1, "max_stalls": 20}, review="final"),
        "exhausted",
        {"iterations": 2, "recoveries": 1, "stalls": 2},
        f"{FIX}; {FIDDLE}",
        REJECT_ANEW,
        calls=[W, R, W, R],
    ),
    "limit_of_iterations": Scenario(outcome="exhausted", counters={"iterations": 3}, **endless(max_iterations=3)),
    "limit_of_tokens": Scenario(outcome="exhausted", counters={"iterations": 2}, **endless(max_tokens=200)),
    "limit_of_task_stalls": Scenario(
        contract(limits={"max_task_stalls": 2}), "blocked", {"iterations": 2, "stalls": 2}, ""
    ),
    "iteration_window": Scenario(
        contract(limits={"iteration_window": 2}), "exhausted", {"iterations": 2, "stalls": 2}, ""
    ),
    "commit": Scenario(
        contract("alpha", "beta"), "succeeded", {"iterations": 2}, FIX_TASK, options="--commit", commits=2
    ),
    "plan": Scenario(
        contract("alpha", "beta", tasks=[task("main", scope=["src"], predicate_ids=["check-alpha", "check-beta"])]),
        "succeeded",
        {"iterations": 2},
        FIX_TASK,
        planner=f"echo '{TWO_TASKS}'",
        options="--plan",
        calls=[P, W, W],
    ),
}


class Parity(Driven):
    def test_a_deadline_ends_the_goal_for_every_driver(self):
        for driver in "runner", "hooks", "steps":
            with self.subTest(driver):
                self.new_project(driver)
                self.prepare(Scenario(contract(), "exhausted", {}))
                self.cli("amend --deadline 2020-01-01 --reason Late")
                getattr(self, f"by_{driver}")()
                self.assertEqual((self.status("outcome"), self.noted("roles")), ("exhausted", ""))


add_tests(Parity, SCENARIOS)


class Steps(Case):
    def test_a_plan_that_failed_is_still_owed_after_an_amendment(self):
        agent = self.agent(f'echo "$RAPHAEL_ROLE" >> "$OUT/roles"; [ $RAPHAEL_ROLE = worker ] && {FIX}')
        self.drive(agent, "--plan", code=13)
        self.cli("amend --max-iterations 20 --reason More")
        self.cli("resume", code=ANY)
        self.assertEqual(self.noted("roles").split(), ["planner"] * 4)

    def test_a_persons_own_tasks_take_the_place_of_the_plan(self):
        agent = self.agent(f"[ $RAPHAEL_ROLE = worker ] && {FIX}")
        self.drive(agent, "--plan", goal=contract(), code=13)
        self.cli("amend --reason Mine --contract", self.save(contract(tasks=[task("alpha", deliverable="Mine.")])))
        self.cli("resume")

    def test_the_planner_is_told_the_target_of_a_metric(self):
        planner = self.agent("")
        self.drive(planner, "--plan --metric 'took (\\d+)' --at-most 417", check="echo took 900", code=13)
        self.assertIn("at most 417", planner.prompt(1))

    def test_an_agent_cannot_give_the_visual_score(self):
        self.attach(contract(gates={"visual": 90}))
        self.finish()
        line = "signoff --gate visual --by someone --score 100"
        self.cli(line, env={"RAPHAEL_ROLE": "worker"}, code=1)
        self.assertNotEqual(
            self.permission("claude/PreToolUse-Bash", tool_input={"command": f"raphael {line}"}), "allow"
        )
        self.cli(line)

    def test_the_artifacts_of_a_task_are_checked(self):
        self.init()
        self.claim()
        self.fix()
        self.cli("record --task alpha --owner worker --outcome progress --artifact docs/guide.md")
        self.assertIn("not-complete", self.cli("check-evidence --root . --task alpha", code=1).out)
        self.verify()
        self.checkpoint()
        self.cli("decide")
        self.assertIn("docs/guide.md", self.cli("check-evidence --root . --task alpha").out)
        self.assertIn("missing", self.cli("check-evidence --root src --task alpha", code=1).out)

    def test_the_audit_misses_the_register_of_by_products(self):
        self.drive(self.agent(FIX), check="date > report.txt; sh tests/check.sh alpha")
        self.assert_sound()
        (self.folder / "by-products").unlink()
        self.assert_damage_found()
