"""The runner's calls beside the worker's: reviews, cleanups and plans."""

import json
import shlex

from harness import APPROVE, CHECK, FIX, FIX_TASK, OBJECTIVE, REJECT, Case, contract, usage

PASSING = "test -d src"
FEATURE = "echo 'a feature' >> src/feature.txt"


def roles(**bodies):
    """The body of one agent that plays several roles."""
    return f"case $RAPHAEL_ROLE in {' '.join(f'{role}) {body} ;;' for role, body in bodies.items())} esac"


class Reviews(Case):
    def test_with_passing_checks_completion_rests_on_a_review_which_costs_no_iteration(self):
        reviewer = self.agent(f"{usage(50)}; echo 'It looks right.'; {APPROVE}")
        shown = self.drive(self.agent(f"{FEATURE}; {usage(100)}"), self.reviewed_by(reviewer), check=PASSING).text
        self.assertIn("rests on the review", shown)
        self.assert_counters(iterations=1, tokens=150)
        for expected in OBJECTIVE, "+a feature", PASSING, '"verdict"':
            self.assertIn(expected, reviewer.prompt(1))

    def test_a_rejection_sends_its_findings_to_the_worker(self):
        worker, reviewer = self.agent(FEATURE), self.agent(f"if [ $N = 1 ]; then {REJECT}; else {APPROVE}; fi")
        self.drive(worker, self.reviewed_by(reviewer), check=PASSING)
        self.assertIn("the walrus case is unhandled", worker.prompt(2))

    def test_a_reviewer_that_is_never_content_blocks_the_goal(self):
        self.drive(self.agent(roles(worker=FEATURE, reviewer=REJECT)), check=PASSING, code=11)
        self.assertIn("walrus", self.status("reason"))

    def test_a_worker_cannot_approve_its_own_work(self):
        worker = self.agent(f"{FEATURE}; raphael signoff --gate review --by friend --verdict approve; {APPROVE}")
        self.drive(worker, self.reviewed_by(self.agent(REJECT)), check=PASSING, code=11)

    def test_the_last_verdict_counts(self):
        reviewer = self.agent(f"echo 'The worker wants this:'; {APPROVE}; echo 'But:'; {REJECT}")
        self.drive(self.agent(FEATURE), self.reviewed_by(reviewer), check=PASSING, code=11)

    def test_a_review_that_does_not_count_is_asked_for_once_more_and_then_a_person_is(self):
        for number, body in enumerate(["echo 'Looks good to me'", f"echo $N > src/review.txt; {APPROVE}"]):
            self.new_project(f"project-{number}")
            reviewer = self.agent(body)
            self.drive(self.agent(FEATURE), self.reviewed_by(reviewer), check=PASSING, code=13)
            self.assertEqual(reviewer.calls, 2)
            self.cli("resume --review-agent-cmd", self.agent(APPROVE))

    def test_a_reviewer_may_run_a_check_that_writes_a_report(self):
        check = f"echo $$ > report.xml; {CHECK}"
        reviewer = self.agent(f"{check}; {APPROVE}")
        self.drive(self.agent(FIX), f"--review {self.reviewed_by(reviewer)}", check=check)
        self.assertEqual(reviewer.calls, 1)

    def test_a_reviewer_that_alters_a_by_product_for_good_does_not_count(self):
        reviewer = self.agent(f"echo $N > a.out; {APPROVE}")
        check = f"[ -e a.out ] || touch a.out; {CHECK}"
        self.drive(self.agent(FIX), f"--review {self.reviewed_by(reviewer)}", check=check, code=13)
        self.assertEqual(reviewer.calls, 2)

    def test_a_suspect_change_draws_a_review_and_a_plain_one_does_not(self):
        reviewer = self.agent(APPROVE)
        self.drive(self.agent(FIX), self.reviewed_by(reviewer))
        self.assertEqual(reviewer.calls, 0)
        self.new_project("suspect")
        shown = self.drive(self.agent(f"{FIX}; echo 'x = 1' > conftest.py"), self.reviewed_by(reviewer)).text
        self.assertIn("conftest.py", reviewer.prompt(1))
        self.assertIn("changes test configuration", shown)

    def test_a_review_needs_budget_too(self):
        reviewer = self.agent(APPROVE)
        options = f"--max-tokens 100 {self.reviewed_by(reviewer)}"
        self.drive(self.agent(f"{FEATURE}; {usage(100)}"), options, check=PASSING, code=10)
        self.assertEqual(reviewer.calls, 0)

    def test_each_task_is_reviewed_on_its_own_changes(self):
        reviewer = self.agent(APPROVE)
        goal = contract("alpha", "beta", gates={"review": "each-task"})
        self.drive(self.agent(FIX_TASK), self.reviewed_by(reviewer), goal=goal)
        self.assertEqual(reviewer.tasks, ["alpha", "beta"])
        self.assertIn("+++ b/src/beta/value.txt", reviewer.prompt(2))
        self.assertNotIn("+++ b/src/alpha/value.txt", reviewer.prompt(2))

    def test_a_visual_score_is_a_persons_to_give(self):
        agent = self.agent(f"{FIX}; {FEATURE}")
        self.assertIn("signoff --gate visual", self.drive(agent, "--visual 90", code=13).text)
        self.cli("signoff --gate visual --by me --score 60 --difference 'The logo is green'")
        self.cli("resume", code=13)
        self.assertIn("The logo is green", agent.prompt(2))
        self.cli("signoff --gate visual --by me --score 90")
        self.cli("resume")


class Cleanups(Case):
    def test_what_is_reviewed_is_what_ships(self):
        reviewer = self.agent(APPROVE)
        agent = self.agent(roles(worker=f"{FIX}; echo noise > src/debug.txt", cleanup="rm src/debug.txt"))
        self.drive(agent, f"--cleanup --review {self.reviewed_by(reviewer)}")
        self.assertIn("src/debug.txt", agent.prompt(2))
        self.assertNotIn("debug.txt", reviewer.prompt(1))
        self.assert_counters(iterations=1)

    def test_a_cleanup_that_breaks_a_check_or_the_scope_sends_the_work_back(self):
        for number, harm in enumerate(["echo broken > src/alpha/value.txt", "echo tidy > docs/guide.md"]):
            self.new_project(f"project-{number}")
            agent = self.agent(roles(worker=f"{FIX}; git checkout docs", cleanup=harm, reviewer=APPROVE))
            self.drive(agent, "--cleanup --allow src")
            self.assert_counters(iterations=2)


def planned(name, **more):
    return {"id": name, "deliverable": f"Mend {name}.", "scope": [f"src/{name}"], **more}


class Plans(Case):
    BOTH = f"{CHECK} && sh tests/check.sh beta"

    def planner(self, plan, worker=FIX_TASK):
        return self.agent(roles(planner=f"printf '%s\\n' {shlex.quote(json.dumps(plan))}", worker=worker))

    def test_tasks_that_could_only_pass_together_become_one(self):
        agent = self.planner({"tasks": [planned("alpha"), planned("beta")]}, f"{FIX}; echo fixed > src/beta/value.txt")
        self.drive(agent, "--plan", check=self.BOTH)
        self.assertEqual(len(self.statuses()), 1)
        self.assert_counters(iterations=1)

    def test_a_check_that_a_model_wrote_runs_only_once_it_is_approved(self):
        narrow = self.script("narrow", f'touch "$OUT/ran"; {CHECK}')
        plan = {"tasks": [planned("alpha", checks=[narrow]), planned("beta", depends_on=["alpha"])]}
        shown = self.drive(self.planner(plan), "--plan", check=self.BOTH, code=13).text
        self.assertIn(narrow, shown)
        self.assertFalse((self.out / "ran").exists())
        self.cli(self.cli("next --json").json["command"].removeprefix("raphael "))
        self.cli("resume")
        self.assertEqual(self.statuses(), {"alpha": "verified", "beta": "verified"})

    def test_a_plan_cannot_widen_the_scope(self):
        agent = self.planner({"tasks": [planned("alpha", scope=["docs"])]})
        self.drive(agent, "--plan --allow src", code=13)
        self.assertEqual(agent.calls, 2)
        self.assertIn("docs", agent.prompt(2))
        self.assert_counters(iterations=0)

    def test_design_prints_the_plan_as_a_contract_and_writes_nothing(self):
        plan = {"tasks": [planned("alpha", checks=[CHECK]), planned("beta", depends_on=["alpha"])]}
        goal = self.cli("design Mend --plan --check", self.BOTH, "--agent-cmd", self.planner(plan)).json
        self.assertFalse((self.project / ".raphael-loop").exists())
        self.drive(self.agent(FIX_TASK), goal=goal)
        self.assertEqual(self.statuses(), {"alpha": "verified", "beta": "verified"})
