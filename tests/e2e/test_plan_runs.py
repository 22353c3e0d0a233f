"""Running a plan: its text in the prompts, tests first, blocked tasks, ticks, and a list that changes."""

import json
import shlex
import sys

from drivers import Driven, Scenario
from harness import APPROVE, CALC, CHECK, REJECT, Case

WORK = 'echo $N > "src/$RAPHAEL_TASK.txt"'
TICK = r"sed -i '0,/\[ \]/s//[x]/' plan.md"
TWO = "- [ ] One\n- [ ] Two\n"
DISCOVER = shlex.join([sys.executable, "-B", "-m", "unittest", "discover", "-s", "tests"])
GREEN = {**CALC, "src/calc.py": "def add(a, b):\n    return a + b\n"}
TESTS_FIRST = """### Tests

- [ ] T001 [US1] Write a test of halve in tests/test_halve.py

### Implementation

- [ ] T002 [US1] Describe halve in docs/guide.md
- [ ] T003 [US1] Implement halve in src/calc.py
"""
RED = "import unittest\nfrom src import calc\nclass T(unittest.TestCase):\n    def test(self): calc.halve(4)\n"
WRITE_TEST = f"printf %s {shlex.quote(RED)} > tests/test_halve.py"
IMPLEMENT = "echo 'def halve(a): return a / 2' >> src/calc.py"


def by_task(**bodies):
    cases = "".join(f"{name}) {body}\n;;\n" for name, body in bodies.items())
    return f"case $RAPHAEL_TASK in\n{cases}*) {WORK};;\nesac"


class Plans(Case):
    def begin(self, text, name="plan.md", **files):
        self.fix()
        self.commit({name: text, **files})
        self.name = name

    def go(self, agent, *options, reviewer=None, check=CHECK, code=0):
        agents = ["--agent-cmd", agent, "--review-agent-cmd", reviewer or self.agent(APPROVE)]
        return self.cli("run --from", self.name, "--check", check, *agents, *options, code=code)


class Prompts(Plans):
    def test_the_plan_and_its_documents_reach_worker_and_reviewer_within_the_bound(self):
        self.write("specs/pond/spec.md", "The heron must not get in.\n" + "More words.\n" * 5000)
        self.write("specs/pond/plan.md", "Use clay.\n")
        self.begin("# Pond\n\nSpare the willow.\n\n- [ ] T001 Dig\n", "specs/pond/tasks.md")
        agent, reviewer = self.agent(WORK), self.agent(APPROVE)
        self.go(agent, reviewer=reviewer)
        for prompt in agent.prompt(1), reviewer.prompt(1):
            for words in "willow", "heron", "Use clay", "The start of specs/pond/spec.md":
                self.assertIn(words, prompt)
            self.assertLess(len(prompt), 33 * 1024)

    def test_a_document_outside_the_project_is_not_quoted(self):
        (self.tmp / "private.md").write_text("The key is under the mat.")
        self.begin("Read ../private.md first.\n\n- [ ] Dig\n")
        self.assertNotIn("under the mat", self.cli("design --from plan.md --check", CHECK).out)

    def test_a_long_task_keeps_its_criteria(self):
        entry = {"title": "Dig", "description": "Deeper. " * 3000, "acceptanceCriteria": ["It holds water"]}
        self.begin(json.dumps([entry]), "prd.json")
        agent = self.agent(WORK)
        self.go(agent)
        self.assertRegex(agent.prompt(1), r"(?s)This is cut.*prd\.md.*It holds water")

    def test_a_worker_knows_what_the_finished_tasks_delivered(self):
        self.begin(TWO)
        agent = self.agent(f"{WORK}; echo I laid the liner")
        self.go(agent)
        self.assertRegex(agent.prompt(2), r"(?s)one: One.*I laid the liner.*src/one\.txt")

    def test_the_stored_contract_is_printed_and_can_be_passed_back(self):
        self.begin(TWO)
        self.cli("init --from plan.md --check", CHECK)
        contract = self.cli("contract").json
        self.assertEqual([task["id"] for task in contract["tasks"]], ["one", "two"])
        self.cli("amend --reason same --contract", self.save(contract))
        self.assertEqual(self.cli("contract").json, contract)


class TestsFirst(Plans):
    def attempt(self, code=0, **bodies):
        self.begin(TESTS_FIRST, **GREEN)
        self.worker = self.agent(by_task(**{"t001": WRITE_TEST, "t003": IMPLEMENT, **bodies}))
        return self.go(self.worker, check=DISCOVER, code=code)

    def test_new_tests_stay_red_until_their_code_is_written(self):
        self.attempt()
        self.assertEqual(self.worker.tasks, ["t001", "t002", "t003"])
        self.assertIn("Its own new tests may fail", self.worker.prompt(1))
        self.assertRegex(self.worker.prompt(3), r"(?s)have to pass now.*test_halve")
        self.assert_sound()

    def test_a_new_test_file_that_does_not_load_yet_is_red_too(self):
        self.attempt(t001=WRITE_TEST + "; sed -i '1i from src.calc import halve' tests/test_halve.py")
        self.assertEqual(self.worker.tasks, ["t001", "t002", "t003"])

    def test_no_old_test_may_break_even_if_as_many_pass(self):
        padding = "echo '    def test_more(self): pass' >> tests/test_halve.py"
        result = self.attempt(t001=f"{WRITE_TEST}; {padding}; sed -i 's/a + b/a - b/' src/calc.py", code=11)
        self.assertIn("broke older ones", result.text)
        self.assertEqual(set(self.worker.tasks), {"t001"})

    def test_nor_may_one_in_the_file_that_gets_the_new_tests(self):
        more = "\nclass U(unittest.TestCase):\n    def test_red(self): self.fail()\n    def test_green(self): pass\n"
        extend = f"printf %s {shlex.quote(more)} >> tests/test_calc.py"
        first = f"{extend}; sed -i 's/a + b/a - b/' src/calc.py"
        second = "sed -i 's/a - b/b + a/' src/calc.py"
        self.attempt(
            t001=f"if [ $N = 1 ]; then {first}; else {second}; fi", t003="sed -i 's/self.fail()/1/' tests/test_calc.py"
        )
        self.assertEqual(self.worker.tasks, ["t001", "t001", "t002", "t003"])
        self.assertRegex(self.worker.prompt(2), "broke older ones: [^,\n]*test_sum")

    def test_a_later_task_may_add_no_failure(self):
        self.attempt(t002="sed -i 's/a + b/a - b/' src/calc.py", code=11)
        self.assertEqual(self.statuses(), {"t001": "verified", "t002": "blocked", "t003": "pending"})

    def test_the_goal_does_not_succeed_while_one_is_red(self):
        self.attempt(t003=WORK, code=11)
        self.assertEqual(self.statuses()["t003"], "blocked")

    def test_a_red_test_that_is_removed_draws_a_doubt(self):
        self.assertIn("tests vanished", self.attempt(t003="rm tests/test_halve.py").text)

    def test_only_a_task_that_is_to_write_tests_may_leave_them_red(self):
        self.begin("- [ ] Fix the failing tests\n- [ ] Other\n", **GREEN)
        self.go(self.agent(by_task(**{"fix*": WRITE_TEST})), check=DISCOVER, code=11)


class Blocked(Plans):
    def test_its_changes_go_into_a_patch_and_the_others_stay(self):
        self.begin(TWO + "- [ ] Three\n")
        agent = self.agent(by_task(two="echo $N > src/alpha/value.txt; echo new > src/new.txt; rm -f src/one.txt"))
        result = self.go(agent, code=11)
        self.assertEqual(self.statuses(), {"one": "verified", "two": "blocked", "three": "verified"})
        self.assertEqual(self.git("status", "--porcelain").split()[1::2], ["src/one.txt", "src/three.txt"])
        patch = self.status("tasks")[1]["patch"]
        self.assertIn(patch, result.out)
        self.git("apply", patch)
        self.assertEqual((self.read("src/new.txt"), (self.project / "src/one.txt").exists()), ("new\n", False))
        self.assert_sound()

    def test_its_edit_of_the_list_goes_into_the_patch_too(self):
        self.begin(TWO)
        self.go(self.agent(by_task(one="echo Never mind. >> plan.md")), code=11)
        self.assertEqual((self.statuses(), self.read("plan.md")), ({"one": "blocked", "two": "verified"}, TWO))
        self.assertIn("Never mind", self.read(self.status("tasks")[0]["patch"]))

    def test_what_a_person_adopted_meanwhile_stays_and_the_next_worker_is_told_of_the_patch(self):
        self.begin(TWO)
        give_up = "echo half > src/half.txt; raphael block --task two --reason Rock"
        agent = self.agent(by_task(two=f"case $N in 2) raphael ask Deep?;; 3) {give_up};; *) {WORK};; esac"))
        self.go(agent, code=13)
        self.write("docs/guide.md", "Mine.\n")
        self.cli("approve --change docs/guide.md")
        self.cli("resume --answer Yes", code=11)
        self.assertEqual((self.read("docs/guide.md"), (self.project / "src/half.txt").exists()), ("Mine.\n", False))
        self.cli("amend --reason Blasted")
        self.cli("resume")
        self.assertIn("blocked/two-1.patch", agent.prompt(4))


class Ticks(Plans):
    def test_a_tick_is_no_violation_and_removes_no_task(self):
        self.begin(TWO)
        agent = self.agent(f"{WORK}; sed -i 's/\\[ \\]/[x]/' plan.md")
        self.go(agent, "--max-iterations=1", code=10)
        self.write("plan.md", self.read("plan.md") + "- [ ] Three\n")
        self.cli("amend --from plan.md --max-iterations 9")
        self.cli("resume")
        self.assertEqual(agent.tasks, ["one", "two", "three"])

    def test_a_tick_removes_no_task_from_a_new_goal_either(self):
        self.begin(TWO)
        self.go(self.agent("sed -i 's/\\[ \\]/[x]/' plan.md; raphael ask Well?"), code=13)
        self.cli("cancel")
        agent = self.agent(WORK)
        self.assertIn("still to do: one, two", self.go(agent).text)
        self.assertEqual(agent.tasks, ["one", "two"])

    def test_any_other_edit_by_an_agent_is_a_violation_that_the_same_command_does_not_adopt(self):
        for number, edit in enumerate(["/Two/d", "s/Two/Two (cancelled)/"]):
            self.new_project(f"project{number}")
            self.begin(TWO)
            agent = self.agent(f"sed -i '{edit}' plan.md; raphael ask Well?")
            self.go(agent, code=13)
            self.assertEqual(self.status("violations"), ["plan.md"])
            self.assertIn("an agent may have edited it", self.go(agent, code=1).err)

    def test_a_tick_may_write_the_fields_back_in_another_order(self):
        entry = {"title": "Dig", "notes": "By hand.", "description": "Deep.", "area": "Garden", "passes": False}
        self.begin(json.dumps([entry]), "prd.json")
        self.cli("init --from prd.json --check", CHECK)
        self.write("prd.json", json.dumps([{**entry, "passes": True}], sort_keys=True, indent=2))
        self.assertEqual(self.status("violations"), [])
        self.assertTrue(self.cli("contract").json["tasks"][0]["deliverable"].startswith("Dig\n\nDeep.\n"))

    def test_an_agent_may_fill_in_the_record_of_a_bmad_story(self):
        self.begin(
            "# Story 1.1: Pond\nStatus: ready-for-dev\n## Tasks\n- [ ] Dig\n## Dev Agent Record\n### File List\n"
        )
        self.go(self.agent(f"{WORK}; {TICK}; sed -i s/ready-for-dev/review/ plan.md; echo - src/dig.txt >> plan.md"))
        self.assertEqual(self.status("violations"), [])

    def test_mark_done_also_ticks_what_was_verified_without_it(self):
        self.begin(TWO)
        agent = self.agent(WORK)
        self.go(agent)
        self.assertIn("nothing is ticked now", self.go(agent, "--mark-done").text)
        self.write("plan.md", TWO + "- [ ] Three\n")
        self.go(agent, "--mark-done")
        self.assertEqual((self.read("plan.md").count("[x]"), agent.calls), (3, 3))

    def test_workers_side_by_side_may_each_tick(self):
        self.begin("- [ ] T001 [P] Make src/t001.txt\n- [ ] T002 [P] Make src/t002.txt\n")
        meet = 'touch "$OUT/$RAPHAEL_TASK"; until [ -e "$OUT/t001" -a -e "$OUT/t002" ]; do sleep 0.05; done'
        agent = self.agent(f"{meet}; {WORK}; {TICK}")
        self.go(agent, "--parallel=2", "--mark-done")
        self.assertEqual((sorted(agent.tasks), self.read("plan.md").count("[x]")), (["t001", "t002"], 2))

    def test_mark_done_changes_no_other_byte(self):
        cases = {
            "a.md": ("# É\r\n\r\n* [@] One\r\n* [ ] Two", " ", "x"),
            "b.md": ("## Task 1: A\n- [x] s\n- [@] t\n## Task 2: Two\n- [ ] u\n", " ", "x"),
            "c.md": ("## @Phase 1: A\nDig.\n## Phase 2: Two\nFill.\n", "", "[x] "),
            "d.md": ("## Stage 1: A\n**Status**: @\n## Stage 2: Two\n", "Not Started", "Done"),
            "e.md": ("@**Phase 1: A**\nDig.\n\n**Phase 2: Two**\nFill.\n", "", "[x] "),
            "f.md": ("## Steps\n### 1. @Phase: A\nDig.\n### 2. Phase: Two\nFill.\n", "", "[x] "),
            "c.yaml": (
                "- {title: Z, status: completed}\n- {title: A, status: '@'}\n- title: Two\n",
                "new",
                "completed",
            ),
            "a.json": (
                '[ {"title":"é😀\\"", "n":[{}],"passes" :@},\r\n\t{"title":"Two","passes":false}]',
                "false",
                "true",
            ),
            "b.json": ('{"tasks":[{"title":"A","status":"@"},{"title":"Two"}]}', "pending", "done"),
            "c.json": ('[{@"title":"A"},{"title":"Two"}]', "", '"done": true, '),
            "a.yaml": ("# é😀\ntasks:\n- title: A # so\n  done: @ # yes\n- title: Two\n", "no", "true"),
            "b.yaml": ("tasks:\r\n  - @title: A\r\n  - title: Two\r\n", "", "done: true\r\n    "),
            "a.jsonl": (
                '{"id":"p-1","title":"A","issue_type":"bug","status":"@"}\n{"id":"p-2","title":"Two"}\n',
                "open",
                "closed",
            ),
        }
        for number, (name, (text, before, after)) in enumerate(cases.items()):
            encoding = ["utf-8", "utf-8-sig", "utf-16"][number % 3]
            with self.subTest(name):
                self.new_project(name)
                (self.project / name).write_bytes(text.replace("@", before).encode(encoding))
                self.fix()
                self.name = name
                self.go(self.agent(WORK), "--mark-done", "--max-iterations=1", code=10)
                self.assertEqual((self.project / name).read_bytes(), text.replace("@", after).encode(encoding))
                self.assertEqual(self.status("violations"), [])

    def test_the_tick_of_a_task_that_is_opened_again_is_taken_back(self):
        self.begin(TWO)
        reviewer = self.agent(f"if [ $N -le 2 ]; then {APPROVE}; else {REJECT}; fi")
        self.go(self.agent(WORK), "--mark-done", reviewer=reviewer, code=11)
        self.assertEqual(self.read("plan.md"), "- [x] One\n- [ ] Two\n")

    def test_a_list_with_nothing_to_tick_is_refused_before_the_start(self):
        self.begin("Title,Status\nDig,Todo\n", "issues.csv")
        self.assertIn("issues.csv:2", self.go(self.agent(WORK), "--mark-done", code=2).err)
        self.begin(TWO)
        self.assertIn("is prohibited", self.go(self.agent(WORK), "--mark-done", "--prohibit=plan.md", code=2).err)


class Living(Plans):
    def test_after_a_success_only_what_is_new_or_changed_is_done(self):
        self.begin("- [ ] 挖\n- [ ] Two\n")
        agent = self.agent(WORK)
        self.go(agent)
        self.assertIn("Nothing in the list is new", self.go(agent).text)
        self.write("plan.md", "- [ ] 填\n- [ ] 挖\n- [ ] Two\n  In blue.\n")
        self.assertIn("2 to do, 0 left out as done, 1 as verified earlier", self.go(agent).text)
        self.write("plan.md", self.read("plan.md") + "- [ ] Four\n")
        self.go(agent)
        self.assertEqual(agent.tasks[2:], ["task-1-2", "two", "four"])
        self.go(agent, "--fresh")
        self.assertEqual(agent.calls, 9)

    def test_a_task_that_is_added_before_the_closing_words_changes_no_other(self):
        text = "## Phase 1\n\n- [ ] T001 Dig\n- [ ] T002 Line\n@\n**Checkpoint**: It holds water.\n"
        self.begin(text.replace("@", ""))
        agent = self.agent(WORK)
        self.go(agent)
        self.write("plan.md", text.replace("@", "- [ ] T003 Fill\n"))
        self.go(agent)
        self.assertEqual(agent.tasks, ["t001", "t002", "t003"])
        self.assertIn("It holds water", agent.prompt(3))

    def test_a_blocked_goal_follows_its_list_and_a_changed_task_drops_its_findings(self):
        self.begin(TWO + "- [ ] Three\n")
        agent = self.agent(WORK)
        reviewer = self.agent(
            f'if [ "$RAPHAEL_TASK" = two ] && ! grep -q blue plan.md; then {REJECT}; else {APPROVE}; fi'
        )
        self.go(agent, reviewer=reviewer, code=11)
        calls = agent.calls
        self.go(agent, reviewer=reviewer, code=11)
        self.write("plan.md", "# Pond\n\n- [ ] Zero\n- [ ] One\n- [ ] Two\n  In blue.\n")
        self.assertRegex(self.go(agent, reviewer=reviewer).text, r"new +zero\n +changed two\n +removed three")
        self.assertEqual(agent.tasks[calls:], ["zero", "two"])
        self.assertNotIn("walrus", agent.prompt(agent.calls))
        self.assert_sound()

    def test_checks_come_and_go_with_their_entries_and_only_the_default_limit_grows(self):
        for number, (options, limit) in enumerate([([], 15), (["--max-iterations=10"], 10)]):
            self.new_project(f"project{number}")
            self.begin(json.dumps([{"title": "A", "verification": "sh tests/check.sh beta"}]), "prd.json")
            self.cli("init --from prd.json --check", CHECK, *options)
            entries = [{"title": name, "verification": "sh tests/check.sh gamma"} for name in "BCDEF"]
            self.write("prd.json", json.dumps(entries))
            self.cli("amend --from prd.json")
            contract = self.cli("contract").json
            self.assertEqual([check["command"][-1] for check in contract["predicates"]], ["alpha", "gamma"])
            self.assertEqual((contract["limits"]["max_iterations"], self.status("violations")), (limit, []))

    def test_a_goal_that_has_no_list_is_not_given_one(self):
        self.write("plan.md", TWO)
        self.init()
        self.assertIn("not made from a list", self.cli("amend --from plan.md", code=2).err)


class Branches(Plans):
    def test_the_worktree_gets_a_new_branch_of_that_name_and_follows_the_list(self):
        def prd(*titles):
            return json.dumps({"branchName": "pond/dig", "userStories": [{"title": title} for title in titles]})

        self.begin(prd("One"), "prd.json")
        self.assertIn("--worktree --branch pond/dig", self.cli("design --from prd.json --check", CHECK).err)
        agent = self.agent(WORK)
        for options, cause in (["--branch=x"], "Add --worktree"), (["--worktree", "--branch=main"], "exists already"):
            self.assertIn(cause, self.go(agent, *options, code=2).err)
        self.assertIn("takes no branch", self.go(agent, "--worktree", "--branch=a..b", code=2).err)
        self.go(agent, "--worktree", "--branch=pond/dig", "--commit")
        self.write("prd.json", prd("One", "Two"))
        self.go(agent, "--worktree", "--branch=pond/dig", "--commit")
        self.assertEqual(agent.tasks, ["one", "two"])
        self.assertEqual(self.git("diff", "--name-only", "main", "pond/dig").split(), ["src/one.txt", "src/two.txt"])


class EachDriver(Driven):
    """One plan, with tests first, a tick by the agent and a task that is blocked, ends alike however it is driven."""

    def assert_plan_ends_alike(self, driver):
        plan = "- [ ] Write a failing test of halve\n- [ ] Break\n- [ ] Implement halve\n"
        self.commit({**GREEN, "plan.md": plan})
        goal = self.cli("design --from plan.md --mark-done --check", DISCOVER).json
        wreck = 'sed -i "s/a + b/a - b/" src/calc.py; echo "# $N" >> src/calc.py'
        worker = by_task(**{"write*": f"{WRITE_TEST}; {TICK}", "break": wreck, "impl*": IMPLEMENT})
        self.prepare(Scenario(goal, "blocked", {}, worker=worker))
        getattr(self, f"by_{driver}")()
        self.assertEqual(list(self.statuses().values()), ["verified", "blocked", "verified"])
        self.assertEqual(self.read("plan.md"), plan.replace("[ ] W", "[x] W").replace("[ ] I", "[x] I"))
        self.assertIn("a - b", self.read(self.status("tasks")[1]["patch"]))
        self.assert_counters(iterations=4)
        self.assert_sound()

    def test_by_runner(self):
        self.assert_plan_ends_alike("runner")

    def test_by_hooks(self):
        self.assert_plan_ends_alike("hooks")

    def test_by_steps(self):
        self.assert_plan_ends_alike("steps")
