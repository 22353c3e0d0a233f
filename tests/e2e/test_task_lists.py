"""--from: task lists as people keep them."""

import json
from pathlib import Path

from harness import CHECK, Case

LISTS = Path(__file__).parent / "lists"


def ids(goal):
    return [task["id"] for task in goal["tasks"]]


def titles(goal):
    return [task["deliverable"].split("\n")[0] for task in goal["tasks"]]


def needs(goal):
    return {task["id"]: task["depends_on"] for task in goal["tasks"] if task["depends_on"]}


def commands(goal):
    return [" ".join(check["command"]) for check in goal["predicates"]]


class Lists(Case):
    def design(self, content, *options, name=None, code=0):
        """`design` on a list, which is Markdown text or else a value to save as JSON."""
        name = name or ("tasks.md" if isinstance(content, str) else "prd.json")
        self.write(name, content if isinstance(content, str) else json.dumps(content))
        return self.cli("design --from", name, "--check", CHECK, *options, code=code)

    def sample(self, name, *options):
        return self.design((LISTS / name).read_text(), *options, name=name)


class Data(Lists):
    def test_stories_go_by_dependency_then_priority_and_keep_their_text(self):
        result = self.sample("prd.json")
        goal = result.json
        self.assertEqual(ids(goal), ["us-004", "us-003", "us-001"])
        self.assertEqual(needs(goal), {"us-001": ["us-003"]})
        self.assertIn("3 to do, 1 left out as done", result.err)
        last = goal["tasks"][-1]
        self.assertRegex(last["deliverable"], r"(?s)^Remind borrowers.*in autumn.*notes: The café's")
        self.assertEqual(last["criteria"], ["One reminder for each loan", "None for a returned packet"])
        self.assertEqual((goal["goal_id"], goal["gates"]["review"]), ("seed-library", "each-task"))
        self.assertIn("prd.json", goal["scope"]["frozen"])
        self.validate(goal)

    def test_done_entries_are_taken_on_request(self):
        goal = self.sample("prd.json", "--include-done").json
        self.assertEqual(ids(goal), ["us-002", "us-004", "us-003", "us-001"])

    def test_a_lists_check_is_for_all_and_an_entrys_for_itself(self):
        goal = self.sample("prd.json").json
        both = "sh -c sh tests/check.sh alpha && sh tests/check.sh beta"
        self.assertEqual(commands(goal), [CHECK, both, "sh tests/check.sh gamma"])
        self.assertEqual([len(task["predicate_ids"]) for task in goal["tasks"]], [3, 2, 2])

    def test_a_sentence_about_checking_is_a_criterion_and_is_never_run(self):
        said = ["npm test passes", "Open the page", "make sure that it loads"]
        goal = self.design([{"title": "A", "verification": [*said, "`./try it`", "npm run e2e"]}]).json
        self.assertEqual(goal["tasks"][0]["criteria"], said)
        self.assertEqual(commands(goal)[1:], ["./try it", "npm run e2e"])

    def test_any_line_of_a_script_fails_it_and_a_check_that_cannot_fail_is_named(self):
        result = self.design({"verifyCommand": "false\nls", "tasks": [{"title": "A", "verification": "ls || true"}]})
        self.assertEqual(result.json["predicates"][1]["command"], ["sh", "-c", "set -e\nfalse\nls"])
        self.assertIn("cannot fail", result.err)

    def test_each_place_of_the_list(self):
        entries = [{"description": "Open"}, {"description": "Shut", "passes": True}]
        keys = "userStories", "user_stories", "stories", "features", "Tasks"
        for document in [
            entries,
            *({key: entries} for key in keys),
            {"prd": {"stories": entries}},
            {"tasks": {"a": entries[0], "b": entries[1]}},
            {"tasks": [], "stories": entries},
            {"epics": [{"title": "E", "status": "open", "stories": entries}]},
            {"phases": [{"name": "P", "tasks": ["Open"]}, {"name": "Q", "status": "done", "tasks": ["Shut"]}]},
        ]:
            self.assertEqual(titles(self.design(document).json), ["Open"], document)

    def test_each_way_to_say_done(self):
        done = [{key: True} for key in ("passes", "complete", "completed", "done")]
        done += [{"status": word} for word in ("passed", "complete", "Completed", "DONE")]
        done += [{"completed": True, "blocked": True}, {"passes": "true"}]
        undone = [{}, {"passes": False}, {"passes": None}, {"status": "incomplete"}, {"done": "when it ships"}]
        entries = [{"title": "Shut", **flags} for flags in done] + [{"title": "Open", **flags} for flags in undone]
        self.assertEqual(titles(self.design(entries).json), ["Open"] * len(undone))

    def test_a_blocked_entry_is_taken_and_named(self):
        result = self.design([{"id": "x1", "title": "A", "status": "blocked"}])
        self.assertRegex(result.err, "warning: .*: x1")

    def test_priority_words_and_file_order(self):
        ranks = [None, "low", "P1", "medium", "critical", "high"]
        goal = self.design([{"title": str(rank), "priority": rank} for rank in ranks]).json
        self.assertEqual(titles(goal), ["critical", "P1", "high", "medium", "low", "None"])

    def test_odd_and_missing_ids_become_unique_ones(self):
        entries = [{"id": label, "title": "T"} for label in (7, "2.3", "US_1", "us-1", "make checks pass", "x" * 99)]
        goal = self.design([*entries, {"title": "搜索"}, {"title": "Crème brûlée"}]).json
        expected = ["task-7", "task-2-3", "us-1", "us-1-2", "make-checks-pass-2", "x" * 48, "task-7-2", "creme-brulee"]
        self.assertEqual(ids(goal), expected)

    def test_a_dependency_is_an_id_a_title_or_several_in_one_string(self):
        entries = [{"id": 3, "title": "C", "dependencies": "1, Second"}, {"id": 1, "title": "A", "depends_on": "none"}]
        goal = self.design([*entries, {"title": "Second"}]).json
        self.assertEqual(needs(goal), {"task-3": ["task-1", "second"]})

    def test_a_storys_own_tasks_are_its_criteria(self):
        story = {"title": "S", "status": "todo", "tasks": [{"title": "Cut", "description": "along the line"}]}
        (task,) = self.design({"stories": [story]}).json["tasks"]
        self.assertEqual((task["deliverable"], task["criteria"]), ("S", ["Cut: along the line"]))

    def test_allowed_paths_are_the_tasks_scope(self):
        (task,) = self.design([{"title": "A", "allowedPaths": ["src/alpha/**", "docs/guide.md"]}]).json["tasks"]
        self.assertEqual(task["scope"], ["src/alpha", "docs/guide.md"])

    def test_task_master_gives_the_tag_in_use(self):
        first = {"id": 1, "title": "First", "dependencies": ["2.1"]}
        second = {"id": 2, "title": "Second", "subtasks": [{"id": 1, "title": "Half"}]}
        tags = {"spike": [{"id": 1, "title": "Try"}], "master": [first, second]}
        text = json.dumps({tag: {"tasks": tasks, "metadata": {}} for tag, tasks in tags.items()})
        result = self.design(text, name=".taskmaster/tasks/tasks.json")
        self.assertEqual(titles(result.json), ["Second", "First"])
        self.assertIn('only "master"', result.err)
        self.write(".taskmaster/state.json", '{"currentTag": "spike"}')
        self.assertEqual(titles(self.design(text, name=".taskmaster/tasks/tasks.json").json), ["Try"])

    def test_yaml_keeps_ids_as_they_are_written(self):
        goal = self.sample("tasks.yaml").json
        self.assertEqual(ids(goal), ["task-1-2", "task-1-10"])
        self.assertIn("Keep UTC in the store.", goal["tasks"][0]["deliverable"])

    def test_yaml_aliases_and_merges(self):
        text = "shut: &shut {done: yes}\ntasks:\n- {<<: *shut, title: A}\n- {<<: *shut, title: B, done: no}\n"
        self.assertEqual(titles(self.design(text, name="tasks.yml").json), ["B"])


class Markdown(Lists):
    def test_a_checklist_has_a_task_for_each_real_box(self):
        result = self.sample("checklist.md")
        goal = result.json
        self.assertEqual(ids(goal), ["t003", "t004", "t002"])
        self.assertIn("3 to do, 2 left out as done", result.err)
        explain, add_up, take = (task["deliverable"] for task in goal["tasks"])
        self.assertRegex(take, r"(?s)may begin with \+.*Section: Phase 1")
        self.assertRegex(add_up, r"(?s)Rye and spelt.*Section: Phase 2")
        self.assertNotIn("Phase 2", explain)

    def test_each_way_to_write_a_box(self):
        starts = ["- [ ]", "* [ ]", "+ [ ]", "1. [ ]", "2) [ ]", "> - [ ]", "- - [ ]", "- []", "-[ ]", "[ ]", "- [-]"]
        text = "".join(f"{start} Open\n\n" for start in starts) + "- [✓] Shut\n- [x](link) No\n- [ ]\n"
        self.assertEqual(titles(self.design(text).json), ["Open"] * len(starts))

    def test_a_box_comes_after_the_boxes_under_it(self):
        text = "- [ ] 1. Loom\n  - [ ] 1.1 Warp\n    - _Depends: 1, 2_\n  - [ ]* 1.2 Fringe\n- [ ] 2. Yarn\n"
        result = self.design(text)
        goal = result.json
        self.assertEqual(titles(goal), ["1.2 Fringe", "2. Yarn", "1.1 Warp", "1. Loom"])
        self.assertEqual(needs(goal), {"task-1-1": ["task-2"], "task-1": ["task-1-1", "task-1-2"]})
        self.assertIn("Part of: 1. Loom", goal["tasks"][0]["deliverable"])
        self.assertEqual(goal["tasks"][-1]["criteria"], ["1.1 Warp"])
        self.assertRegex(result.err, "optional.*: task-1-2")

    def test_a_plan_has_a_task_for_each_heading(self):
        goal = self.sample("plan.md").json
        self.assertEqual((ids(goal), needs(goal)), (["task-2", "task-3"], {"task-3": ["task-2"]}))
        self.assertEqual(commands(goal), [CHECK, "sh tests/check.sh beta"])
        self.assertIn("A sample step", goal["tasks"][0]["deliverable"])
        self.assertTrue(goal["tasks"][1]["deliverable"].endswith("when it is ready."))
        self.assertEqual(goal["goal_id"], "bicycle-repair-queue")

    def test_a_task_with_no_box_is_done_only_if_it_says_so(self):
        text = "## Task 1: A ✅\n## Task 2: B\nStatus: done\n## Task 3: Complete the form\n## Task 4: D (done)\n- [ ] x"
        self.assertEqual(ids(self.design(text).json), ["task-3", "task-4"])

    def test_boxes_outside_a_plans_tasks_are_counted_in_a_warning(self):
        self.assertRegex(self.design("## Task 1\nDo.\n## After\n- [ ] Rest\n").err, r"warning: .*left out \(1\)")

    def test_stories_take_the_commands_among_the_quality_gates(self):
        text = "## Quality Gates\n- `npm run lint` is clean\n- No new `TODO`\n### US-001: Sign in\n- [ ] It works\n"
        goal = self.design(text).json
        self.assertEqual((ids(goal), commands(goal)), (["us-001"], [CHECK, "npm run lint"]))

    def test_phases_are_tasks_only_where_nothing_finer_is(self):
        text = "## Stage 1: Dig\n**Status**: Complete\n## Stage 2: Sow\n### Step 1\nWater.\n## Iteration 3\n"
        self.assertEqual(titles(self.design(text).json), ["Stage 2: Sow"])
        finer = text.replace("Water.", "- [ ] Weed")
        self.assertEqual(titles(self.design(finer).json), ["Weed"])

    def test_a_fence_that_is_never_closed_is_named(self):
        self.assertIn("tasks.md:3: this code fence", self.design("- [ ] A\n\n```\n- [ ] B\n").err)


class Saving(Lists):
    def test_a_list_reads_the_same_however_it_was_saved(self):
        for path in sorted(LISTS.iterdir()):
            text, clean = path.read_text(), self.sample(path.name).json
            for saved in [
                text.replace("\n", "\r\n").encode("utf-8-sig"),
                text.replace("\n", "\r").encode(),
                text.rstrip().encode("utf-16"),
            ]:
                (self.project / path.name).write_bytes(saved)
                self.assertEqual(self.cli("design --from", path.name, "--check", CHECK).json, clean)
            piped = self.cli("design --from - --check", CHECK, stdin=text).json
            self.assertEqual(piped["tasks"], clean["tasks"])

    def test_an_unreadable_list_is_refused_with_the_place_and_the_cause(self):
        cycle = [{"id": "a", "title": "A", "dependsOn": ["b"]}, {"id": "b", "title": "B", "dependsOn": ["a"]}]
        twins = [{"id": 1, "title": "A"}, {"id": 1, "title": "B"}, {"title": "C", "dependsOn": [1]}]
        bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
        for name, text, cause in [
            ("a.md", "", "holds no task"),
            ("a.md", "# Prose\n- a bullet\n", "holds no task"),
            ("a.md", "```\n- [ ] A\n```\n", "(?s)holds no task.*samples"),
            ("a.md", "- [x] A\n", "no open task.*--include-done"),
            ("a.md", "- [ ] A\n- [ ] \0\n", "a.md:2: .*UTF-8"),
            ("a.json", '{"shape": 1}', "holds no task"),
            ("a.json", '[\n{"title": "A"},\n]', "a.json:3:"),
            ("a.json", '[{"title": "A", "passes": false,\n"passes": true}]', "a.json:2:.*duplicate"),
            ("a.json", '[{"id": "US-9"}]', "entry 1, US-9 has no text"),
            ("a.json", '[{"title": "A", "dependsOn": ["US-9"]}]', '"A" depends on "US-9"'),
            ("a.json", json.dumps(cycle), "a -> b -> a"),
            ("a.json", json.dumps(twins), "several entries"),
            ("a.yaml", "tasks:\n- title: A: B\n", "a.yaml:2:"),
            ("a.yaml", "tasks:\n- title: A\n  title: B\n", "a.yaml:3:.*twice"),
            ("a.yaml", "tasks: &all\n- *all\n", "a.yaml:2:.*alias"),
            ("a.yaml", "- A\n---\n- B\n", "a.yaml:2:.*second document"),
            ("a.yaml", "[" * 20000, "nested too deeply"),
            ("a.yaml", bomb, "too large"),
        ]:
            self.assertRegex(self.design(text, name=name, code=2).err, cause)
        self.assertIn("cannot read", self.cli("design --from gone.md", code=2).err)

    def test_the_default_limits_grow_with_the_list(self):
        for count, options, iterations in (1, [], 10), (7, [], 21), (7, ["--max-iterations=8"], 8):
            limits = self.design("- [ ] A\n" * count, *options).json["limits"]
            self.assertEqual([limits[f"max_{n}"] for n in ("iterations", "task_stalls", "stalls")], [iterations, 3, 9])


class Goals(Lists):
    def begin(self, text="- [ ] Paint\n- [ ] Furnish\n"):
        self.commit({"plans/tasks.md": text})
        return self.cli("init --from plans/tasks.md --check", CHECK)

    def test_failing_checks_get_a_task_before_all_others(self):
        self.begin()
        self.assertEqual(self.statuses(), {"make-checks-pass": "runnable", "paint": "pending", "furnish": "pending"})

    def test_a_tick_in_the_list_is_no_violation_but_an_edit_is(self):
        self.fix()
        self.begin()
        self.write("plans/tasks.md", "- [x] Paint\n- [ ] Furnish\n")
        self.assertEqual(self.status("violations"), [])
        self.assertEqual(self.statuses(), {"paint": "runnable", "furnish": "runnable"})
        self.write("plans/tasks.md", "- [ ] Furnish\n")
        self.assertEqual(self.status("violations"), ["plans/tasks.md"])

    def test_progress_enters_the_ledger_once_and_the_prd_stays(self):
        self.write("plans/progress.txt", "\ufeffUse the tall ladder\r\n\r\n---\r\nThe tin is in the shed")
        self.write(".omx/progress.txt", "Sanded in May\n")
        self.begin()
        prd = (self.folder / "prd.md").read_text()
        self.begin()
        self.cli("note", "The brush is worn")
        events = map(json.loads, (self.folder / "events.jsonl").read_text().splitlines())
        notes = [event["text"] for event in events if event["type"] == "noted"]
        self.assertEqual(notes, ["Sanded in May", "Use the tall ladder", "The tin is in the shed", "The brush is worn"])
        self.assertEqual((self.folder / "prd.md").read_text(), prd)

    def test_the_prd_holds_the_tasks_and_their_text_stays_text(self):
        self.begin("- [ ] Paint <script>x</script> ![a](b.png)\x1b[2J\n")
        prd = (self.folder / "prd.md").read_text()
        self.assertIn(r"> Paint \<script>x\</script> \![a](b.png)" + "\n", prd)
        self.assertIn(f"`{CHECK}`", prd)
