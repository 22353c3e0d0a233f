"""The gates that add to the checks: every task, cleanup, review and the visual score."""

from harness import Case, contract, task


class Gates(Case):
    def review(self, verdict="approve", options="", by="critic"):
        return self.cli(f"signoff --gate review --by {by} --verdict {verdict} {options}")

    def edit(self):
        """Changes the tree, and brings the checks up to date."""
        self.write("src/alpha/value.txt", self.read("src/alpha/value.txt") + "more\n")
        self.cli("verify")

    def assert_waits_for(self, step):
        self.cli("decide", code=1)
        self.assertEqual(self.next_step(), step)


class AllTasks(Gates):
    def test_without_it_the_checks_decide_and_unneeded_tasks_are_named(self):
        self.init(contract(tasks=[task("alpha"), task("spare", predicate_ids=["check-alpha"])]))
        self.finish()
        self.cli("decide")
        self.assertRegex(self.cli("status").out, "spare.*not needed")

    def test_it_is_implied_by_a_final_review_and_by_a_review_of_each_task(self):
        for number, gates in enumerate([{"all_tasks": True}, {"review": "final"}, {"review": "each-task"}]):
            self.new_project(f"project{number}")
            self.fix()
            self.init(contract(gates=gates))
            self.verify()
            if "review" in gates:
                self.review()
            self.assert_waits_for("claim")


class Review(Gates):
    def test_an_approval_is_bound_to_the_tree(self):
        self.init(contract(gates={"review": "final"}))
        self.finish()
        self.assert_waits_for("review")
        self.review()
        self.edit()
        self.assert_waits_for("review")
        self.review()
        self.cli("decide")

    def test_it_never_stands_in_for_a_check(self):
        self.init(contract(gates={"review": "final"}))
        self.finish()
        self.write("src/alpha/value.txt", "broken\n")
        self.review()
        self.assert_waits_for("verify")

    def test_whoever_has_owned_a_task_cannot_give_it(self):
        self.init(contract(gates={"review": "final"}))
        self.claim(owner="earlier")
        self.cli("record --task alpha --owner earlier --outcome no-progress")
        self.finish()
        for name in "worker", "earlier":
            self.assertEqual(
                self.refusal(f"signoff --gate review --verdict approve --by {name}")["code"], "not-independent"
            )

    def test_a_rejection_reopens_the_last_verified_task_with_the_findings(self):
        self.init(contract("alpha", "beta", gates={"review": "final"}))
        self.finish("beta")
        self.finish("alpha")
        self.cli("verify")
        self.review()
        self.assertIs(self.review("reject", "--json --finding 'A stub' --finding 'No test'").json["approved"], False)
        self.assertEqual((self.statuses(), self.status("phase")), ({"alpha": "runnable", "beta": "verified"}, "fixing"))
        self.assertEqual(self.status("tasks")[0]["findings"], ["A stub", "No test"])
        self.finish("alpha")
        self.assert_counters(stalls=1)
        self.assert_waits_for("review")
        self.review("reject", "--task beta")
        self.assertEqual(self.statuses(), {"alpha": "verified", "beta": "runnable"})

    def test_endless_rejections_block_the_goal(self):
        self.init(contract(gates={"review": "final"}))
        for code in 1, 1, 11:
            self.finish()
            self.review("reject")
            self.cli("decide", code=code)

    def test_each_task_needs_one_of_its_delivery_before_its_checkpoint(self):
        self.init(contract("alpha", "beta", gates={"review": "each-task"}))
        self.claim("beta")
        self.deliver("alpha")
        self.review(options="--task beta")
        self.assertEqual(self.refusal("checkpoint --task alpha --owner worker")["code"], "review-needed")
        self.review()
        self.write("src/alpha/late.txt", "late")
        self.verify()
        self.checkpoint(code=1)
        self.review()
        self.checkpoint()

    def test_a_delivery_at_the_limits_still_gets_its_review(self):
        self.init(contract(gates={"review": "each-task"}, limits={"max_iterations": 1}))
        self.deliver()
        self.assert_waits_for("review")
        self.review("reject")
        self.cli("decide", code=10)

    def test_if_suspect_asks_only_when_a_check_could_have_been_weakened(self):
        for number, (path, text, code) in enumerate(
            [
                ("src/alpha/helper.py", "answer = 42\n", 0),
                ("src/alpha/helper.py", "import os  # noqa\n", 1),
                ("src/alpha/conftest.py", "collect_ignore = ['x']\n", 1),
            ]
        ):
            self.new_project(f"project{number}")
            self.init(contract(gates={"review": "if-suspect"}))
            self.write(path, text)
            self.finish()
            self.cli("decide", code=code)
        self.review()
        self.cli("decide")

    def test_a_rejection_stands_until_it_is_answered_even_with_nothing_suspect(self):
        self.init(contract(gates={"review": "if-suspect"}))
        self.finish()
        self.review("reject")
        self.assert_waits_for("claim")

    def test_suspect_changes_are_listed_whatever_the_gates(self):
        self.init()
        self.write("src/alpha/index.ts", "// @ts-nocheck\n")
        self.finish()
        self.cli("decide")
        self.assertEqual([suspect["path"] for suspect in self.status("suspects")], ["src/alpha/index.ts"])


class Cleanup(Gates):
    def test_it_comes_before_the_review_and_survives_edits_but_no_rejection(self):
        self.init(contract(gates={"cleanup": True, "review": "final"}))
        self.finish()
        self.assert_waits_for("cleanup")
        self.write("src/alpha/value.txt", "fixed, tidily\n")
        self.cli("signoff --gate cleanup --by worker")
        self.assert_waits_for("verify")
        self.edit()
        self.assert_waits_for("review")
        self.review("reject")
        self.finish()
        self.review()
        self.assert_waits_for("cleanup")


class Visual(Gates):
    def test_a_score_at_the_threshold_is_bound_to_the_tree(self):
        self.init(contract(gates={"visual": 90}))
        self.finish()
        self.cli("signoff --gate visual --by eye --score 100")
        self.edit()
        self.assert_waits_for("visual")
        self.cli("signoff --gate visual --by eye --score 90")
        self.cli("decide")

    def test_a_lower_score_is_a_rejection_whose_remarks_enter_the_ledger(self):
        self.init(contract(gates={"visual": 90}))
        self.finish()
        self.cli("signoff --gate visual --by eye --score 89 --difference 'Too dark' --suggestion 'Lighten it'")
        self.assert_waits_for("claim")
        self.assertEqual(self.status("notes"), ["Difference: Too dark", "Suggestion: Lighten it"])
        self.assertEqual(self.status("phase"), "fixing")
        self.assert_sound()


class Usage(Gates):
    def test_a_gate_that_the_contract_lacks_cannot_be_signed(self):
        self.init()
        for gate in "review --verdict approve", "cleanup", "visual --score 100":
            self.assertEqual(self.refusal(f"signoff --by critic --gate {gate}")["code"], "no-such-gate")

    def test_options_have_to_fit_the_gate(self):
        self.init(contract(gates={"cleanup": True, "review": "final", "visual": 90}))
        for rest in [
            "review",
            "review --verdict maybe",
            "review --verdict approve --score 1",
            "review --verdict approve --task absent",
            "visual",
            "visual --score 101",
            "cleanup --verdict reject",
            "beauty",
        ]:
            self.refusal(f"signoff --by critic --gate {rest}", code=2)
