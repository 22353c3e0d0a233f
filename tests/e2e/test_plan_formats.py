"""--from: the formats of planning tools. All the plans here are made up."""

import json

from test_task_lists import Lists, ids, needs, titles

SPEC_KIT = """# Tasks: Pond

## Phase 1: Foundational

- [ ] T001 Dig the hole
  - [ ] Keep the turf
- [x] T002 Lay the liner

## Phase 2: User Story 1

**Goal**: Fish live in it.

### Tests for User Story 1

- [ ] T003 [P] [US1] Depth, in tests/test_depth.py
- [ ] T004 [P] [US1] Shade, in `tests/test_shade.py`.
- [ ] T004A [P] [US1] More shade, in tests/test_shade.py

### Implementation

- [ ] T005 [US1] Add the fish (src/fish.py)

## Validation checklist

- [ ] Every story has a test
"""


class Markdown(Lists):
    def test_spec_kit_runs_in_order_but_for_rows_of_parallel_tasks(self):
        result = self.design(SPEC_KIT)
        goal = result.json
        expected = {"t003": ["t001"], "t004": ["t001"], "t004a": ["t003", "t004"], "t005": ["t004a"]}
        self.assertEqual(needs(goal), expected)
        self.assertEqual([task["id"] for task in goal["tasks"] if task.get("tests_first")], ["t003", "t004", "t004a"])
        self.assertIn("Keep the turf", goal["tasks"][0]["deliverable"])
        self.assertIn("Fish live in it", goal["tasks"][-1]["deliverable"])
        self.assertRegex(result.err, r"(?s)read as Spec Kit.*T001 Dig.*warning: tasks.md:25: open checkboxes")
        self.assertEqual({tuple(task["scope"]) for task in goal["tasks"]}, {(".",)})

    def test_a_closing_checklist_does_not_replace_the_phases_and_the_other_reading_can_be_had(self):
        text = "## Phase 1: Dig\nDeep.\n## Phase 2: Fill\nSlowly.\n## Before delivery\n- [ ] It is wet\n"
        result = self.design(text)
        self.assertEqual(needs(result.json), {"phase-2": ["phase-1"]})
        self.assertIn("It is wet", result.json["list"]["context"])
        self.assertIn("--from-format checklist", result.err)
        other = self.design(text, "--from-format=checklist")
        self.assertEqual(titles(other.json), ["It is wet"])
        self.assertRegex(other.err, "tasks.md:1: .*--from-format phases")
        self.assertIn("Choose from", self.design(text, "--from-format=gantt", code=2).err)

    def test_boxes_that_are_criteria_leave_the_phases_the_tasks(self):
        own = "## Phase 1: Dig\nDeep.\n### Success Criteria\n- [x] Deep\n## Phase 2: Fill\n**Verify:**\n- [ ] Wet\n"
        late = "## Phase 1: Dig\nDeep.\n## Phase 2: Fill\nSlowly.\n## Phase 1 success criteria\n- [x] Deep\n"
        for text in own, late:
            self.assertEqual(titles(self.design(text).json), ["Phase 2: Fill"])

    def test_a_list_of_progress_says_which_phases_are_done(self):
        phases = "## Phase 1: Dig\nDeep.\n## Phase 2: Fill\nSlowly.\n"
        progress = "## Progress\n- [x] Phase 1\n- [x] **Phase 2.1** Hose\n- [x] Phase 2.2 Tap\n  - [ ] Open it\n"
        for text in phases + progress, progress + phases:
            self.assertEqual(titles(self.design(text).json), ["Phase 2: Fill"])

    def test_a_task_writes_tests_first_only_if_it_says_so(self):
        first = ["Write a failing test of halve", "Failing tests for halve", "Halve: tests first", "[RED] halve"]
        first += ["Add tests for halve\n  They must fail for now.", "Write unit tests (TDD)"]
        others = ["Fix the failing tests of halve", "Write tests for halve", "RED, then GREEN", "Bad input must fail"]
        goal = self.design("".join(f"- [ ] {title}\n" for title in first + others)).json
        self.assertEqual([bool(task.get("tests_first")) for task in goal["tasks"]], [True] * 6 + [False] * 4)

    def test_no_break_spaces_are_spaces(self):
        text = "### Task 1: Dig\nStatus: Not started\n- [ ] Mark\n### Task 2: Fill\n".replace(" ", "\u00a0")
        self.assertEqual(ids(self.design(text).json), ["task-1", "task-2"])

    def test_phases_in_any_language(self):
        for one, two in [
            ("Etapa 0", "Etapa 1"),
            ("Фаза 1", "Фаза 2"),
            ("第一阶段", "第二阶段"),
            ("1단계", "2단계"),
            ("Vaihe 1", "Vaihe 2"),
            ("🚀 Phase A", "🚀 Phase B"),
            ("3.1 Stage I", "3.2 Stage II"),
            ("Première étape", "Deuxième étape"),
            ("День 1", "День 2"),
        ]:
            goal = self.design(f"# Pond\n## Context\nWet.\n## {one}: Dig\nDeep.\n## {two}: Fill\nSlowly.\n").json
            self.assertEqual(titles(goal), [f"{one}: Dig", f"{two}: Fill"])

    def test_closing_checkboxes_do_not_replace_steps_however_those_are_numbered(self):
        for text in [
            "## 1. fázis: Dig\nDeep.\n## 2. fázis: Fill\nSlowly.\n## Ellenőrzés\n",
            "## 一、Dig\nDeep.\n## 二、Fill\nSlowly.\n## 验收\n",
            "## I. Dig\nDeep.\n## II. Fill\nSlowly.\n## Verification\n",
            "## Steps\n1. Dig\n2. Fill\n## Testing checklist\n",
            "## Phase 1: Dig\nDeep.\n### Tests\n- [ ] Dry\n## Phase 2: Fill\nSlowly.\n### Abnahmekriterien\n",
            "## Looks\n### Screen 1\nBlue.\n### Screen 2\nGreen.\n## Steps\n1. Dig\n2. Fill\n## Done when\n",
        ]:
            self.assertRegex("|".join(titles(self.design(text + "- [ ] Wet\n").json)), r"^[^|]*Dig\|[^|]*Fill$", text)

    def test_where_the_headings_may_be_the_work_the_other_reading_is_named(self):
        for text, words in [
            ("## Dig\nDeep.\n## Fill\nSlowly.\n## At last\n- [ ] Wet\n", "warning: tasks.md:5: "),
            ("## Phase 1\n- [ ] Dig\n## Phase 2\n- [ ] Fill\n", "Each checkbox is a task"),
        ]:
            self.assertRegex(self.design(text).err, words + ".*--from-format phases")
        self.assertNotIn("phases", self.design("## Why\nFrogs.\n## How\nClay.\n## Tasks\n- [ ] Dig\n").err)

    def test_a_phase_that_holds_no_task_is_named(self):
        for first in "- [ ] T001 Dig\n", "### Task 1: Dig\n":
            text = f"## Phase 1\n{first}## Phase 2\nFill it.\n## Phase 3 (done - May)\nDrawn.\n"
            self.assertRegex(self.design(text).err, r"tasks.md:3: numbered sections that hold no task.*\(1\)")

    def test_spec_kit_ids_may_stand_on_headings_or_bullets(self):
        self.write("spec.md", "For frogs.\n")
        for mark in "###", "-":
            tasks = ["T001 [P] Cover depth in tests/test_a.py", "T002 [P] Dig in src/b.py", "T003 Fill"]
            text = "".join(f"{mark} {task}\n" for task in tasks) + "## Dependencies\n- T001 comes first\n"
            goal = self.design(text).json
            self.assertEqual((titles(goal), needs(goal)), (tasks, {"t003": ["t001", "t002"]}))
            self.assertEqual([task.get("tests_first") for task in goal["tasks"]], [True, None, None])
            self.assertIn("For frogs", goal["list"]["context"])

    def test_a_box_with_no_id_in_a_row_of_spec_kit_tasks_is_one_too(self):
        text = "- [ ] T001 Dig\n- [ ] Line\n- [ ] T002 Fill\n- [x] T003 Draw\n\nThen see that:\n- [ ] It is wet\n"
        self.assertEqual(titles(self.design(text).json), ["T001 Dig", "Line", "T002 Fill"])

    def test_task_headings_heed_a_list_of_progress_a_status_and_a_blocking_section(self):
        text = (
            "## Progress\n- [x] Task 1: Draw\n- [ ] Task 2: Dig\n## Ground (blocking)\n### Task 1: Draw\n"
            "### Task 2: Dig\n## Life\n### Task B: Fish\n### Task 4: Heron\n**Status:** Cancelled - too greedy\n"
        )
        goal = self.design(text).json
        self.assertEqual((ids(goal), needs(goal)), (["task-2", "b"], {"b": ["task-2"]}))

    def test_a_number_that_is_used_again_is_named(self):
        for word in "Task", "Phase":
            result = self.design(f"## {word} 1\nDig.\n## {word} 2\nFill.\n## {word} 1\nDig.\n")
            self.assertIn("tasks.md:5: headings whose number was used before", result.err)

    def test_a_file_that_was_saved_inside_a_fence_is_read(self):
        self.assertEqual(titles(self.design("````markdown\n# Pond\n- [ ] Dig\n````\n").json), ["Dig"])

    def test_the_documents_of_a_plan_come_however_its_tasks_are_written(self):
        self.write("change/proposal.md", "The frogs need it.\n")
        self.write("docs/pond.md", "Use clay.\n")
        for name, text, words in [
            ("change/tasks.md", "## Task 1: Dig\n", "frogs need it"),
            ("plan.md", "Read @docs/pond.md first.\n## Task 1: Dig\n", "Use clay"),
            ("prd.json", '{"spec": "docs/pond.md", "tasks": [{"title": "Dig"}]}', "Use clay"),
        ]:
            self.assertIn(words, self.design(text, name=name).json["list"]["context"])

    def test_a_numbered_box_is_work_under_any_heading(self):
        text = "## 1. Earth\n- [ ] 1.1 Dig\n## 2. Smoke tests\n- [ ] 2.1 Try the pump\n"
        self.assertEqual(ids(self.design(text).json), ["task-1-1", "task-2-1"])

    def test_a_title_that_only_speaks_of_cancelling_is_a_task(self):
        kept = ["Add the state CANCELLED", "Show states (cancelled, shipped)", "Count (KEPT/DEFERRED)"]
        dropped = ["Roof it - DEFERRED", "**CANCELLED**: Drain", "（暂缓）Lake", "Reeds (adiado)"]
        result = self.design("".join(f"- [ ] {title}\n" for title in kept + dropped))
        self.assertEqual(titles(result.json), kept)
        self.assertRegex(result.err, r"tasks.md:4: entries whose titles .*\(4\)")

    def test_numbers_alone_are_phases_only_under_a_heading_of_steps_or_on_request(self):
        for text in "## Steps\n### 1. Dig\n### 2. Fill\n", "## Steps\n1. Dig\n   Deep.\n2. Fill\n## Risks\n1. Rain\n":
            self.assertEqual(titles(self.design(text).json), ["Dig", "Fill"])
        own_steps = "## 1. Dig\n### Tasks\n1. Mark\n2. Cut\n## 2. Fill\n### Tasks\n1. Pour\n"
        self.assertEqual(titles(self.design(own_steps).json), ["Dig", "Fill"])
        for text in "## Pond\n### Steps\n1. A\n2. B\n## Shed\n### Steps\n1. C\n", "## Next steps\n1. A\n2. B\n":
            self.assertIn("holds no task", self.design(text, code=2).err)
        for text in "## 1. Overview\n## 2. Goals\n", "## Option 1\nClay.\n## Option 2\nRubber.\n":
            self.assertIn("--from-format phases", self.design(text, code=2).err)
        self.assertEqual(len(self.design("## 1. Dig\n## 2. Fill\n", "--from-format=phases").json["tasks"]), 2)

    def test_a_quoted_file_with_fences_of_its_own_stays_in_its_task(self):
        quoted = "```markdown\n```sh\nmake\n```\n## Task 7: Not one\n```sh\nmake feed\n```\n```\n"
        goal = self.design(f"## Rules\nNo nets.\n### Task 1: Guide\n{quoted}- [ ] Link it\n### Task 2: Print\n").json
        self.assertEqual(ids(goal), ["task-1", "task-2"])
        self.assertIn("Link it", goal["tasks"][0]["deliverable"])
        self.assertIn("No nets", goal["list"]["context"])

    def test_kiro_nests_by_number_and_a_begun_parent_is_done_with_its_parts(self):
        self.write(".kiro/specs/pond/requirements.md", "It holds water.\n")
        text = "- [-] 1. Plan\n- [x] 1.1 Draw\n- [ ] 2. Build\n- [ ] 2.1 Dig\n- [-] 2.2 Fill\n"
        self.write(".kiro/specs/pond/tasks.md", text)
        goal = self.cli("design --check true --from .kiro/specs/pond").json
        self.assertEqual(titles(goal), ["2.1 Dig", "2.2 Fill", "2. Build"])
        self.assertIn("It holds water", goal["list"]["context"])

    def test_openspec_brings_its_proposal_and_its_specs(self):
        self.write("change/proposal.md", "The frogs need it.\n")
        self.write("change/specs/pond/spec.md", "It SHALL be wet.\n")
        result = self.design("## 1. Earth\n- [ ] 1.1 Dig\n", name="change/tasks.md")
        self.assertIn("read as OpenSpec", result.err)
        self.assertRegex(result.json["list"]["context"], "(?s)frogs need it.*SHALL be wet")

    def test_a_bmad_story_has_its_outer_boxes_with_the_criteria_that_they_name(self):
        text = (
            "# Story 1.2: Fountain\n\nStatus: @\n\n## Acceptance Criteria\n\n"
            "1. It spouts.\n2. It stops\n   at dusk.\n\n"
            "## Tasks / Subtasks\n\n- [ ] Task 1: Pump (AC: #1)\n  - [ ] Do not move the liner\n"
            "- [ ] Task 2: Timer (AC: 1-2)\n\n## Dev Notes\n\nUse 12 volts.\n"
        )
        goal = self.design(text.replace("@", "ready-for-dev")).json
        self.assertEqual([task["criteria"] for task in goal["tasks"]][1], ["1. It spouts.", "2. It stops\n   at dusk."])
        self.assertEqual(ids(goal), ["task-1", "task-2"])
        self.assertIn("12 volts", goal["list"]["context"])
        self.assertRegex(self.design(text.replace("@", "done"), code=2).err, "(?s)no open task.*tasks.md:13")

    def test_cancelled_entries_are_counted_and_what_looks_like_work_is_named(self):
        text = (
            "- [ ] Dig\n- [ ] ~~Drain~~\n- [ ] Roof it (deferred)\n- \\[ \\] Show cancelled orders\n- Plant reeds\n\n"
            "- [o] Feed the heron\n\n## Out of scope\n\n- [ ] A lake\n"
        )
        result = self.design(text)
        self.assertEqual(titles(result.json), ["Dig", "Show cancelled orders"])
        for words in "3 as cancelled or deferred", "tasks.md:5: list items with no checkbox", "tasks.md:7: lines that":
            self.assertIn(words, result.err)

    def test_later_tasks_of_a_checklist_wait_only_for_a_section_that_is_called_blocking(self):
        text = "## Ground (@)\n- [ ] Dig\n- [ ] Line\n## Life\n- [ ] Fish\n"
        self.assertEqual(needs(self.design(text.replace("@", "blocking")).json), {"fish": ["dig", "line"]})
        self.assertEqual(needs(self.design(text.replace("@", "non-blocking")).json), {})


class Backlog(Lists):
    def task(self, number, title, status="To Do", more="", folder="tasks"):
        head = f"---\nid: POND-{number}\ntitle: {title}\nstatus: {status}\nassignee: @ann\n{more}---\n"
        body = "## Description\nSolar.\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Neat\n<!-- AC:END -->\n"
        return self.write(f"backlog/{folder}/pond-{number} - {title}.md", head + body)

    def test_a_file_is_one_task(self):
        result = self.cli("design --check true --from", self.task(7, "Fountain", more="dependencies: [POND-2]\n"))
        (task,) = result.json["tasks"]
        self.assertEqual((task["id"], task["criteria"]), ("pond-7", ["#1 Neat"]))
        self.assertIn("Solar.", task["deliverable"])
        self.assertIn('"POND-2", which is not in the list', result.err)

    def test_a_folder_goes_by_number_with_parts_first_and_old_prefixes(self):
        self.task(1, "Survey", "Done", folder="completed")
        self.task(2, "Fill", more="dependencies: [task-10, task-1]\n")
        self.task(3, "Draw", "Done")
        self.task(10, "Dig")
        self.task("10.1", "Mark", more="parent_task_id: POND-10\n")
        self.task(9, "Buy")
        self.write("backlog/tasks/notes.md", "Remember the milk.\n")
        result = self.cli("design --check true --from backlog")
        self.assertEqual(titles(result.json), ["Buy", "Mark", "Dig", "Fill"])
        self.assertEqual(result.err.count("warning: backlog"), 1)
        self.assertIn("notes.md:1", result.err)


class Trackers(Lists):
    def test_beads_order_by_blocks_and_epics_group(self):
        def bead(name, title, kind="task", status="open", **links):
            edges = [{"depends_on_id": other, "type": how.replace("_", "-")} for how, other in links.items()]
            return {"id": name, "title": title, "status": status, "issue_type": kind, "dependencies": edges}

        beads = [
            bead("p-3", "Swim", blocks="p-1"),
            {**bead("p-1", "Pond", "epic"), "description": "For frogs."},
            bead("p-1.1", "Fill", blocks="p-1.2", parent_child="p-1"),
            bead("p-1.2", "Dig", parent_child="p-1", related="p-1.1"),
            bead("p-4", "Mayor", "agent"),
            bead("p-5", "Drain", status="tombstone"),
            bead("p-6", "Lake", "epic"),
        ]
        result = self.design("\n\n".join(map(json.dumps, beads)), name="issues.jsonl")
        self.assertEqual(titles(result.json), ["Dig", "Fill", "Swim"])
        self.assertRegex(result.json["tasks"][0]["deliverable"], r"(?s)p-1\.2.*For frogs")
        self.assertIn("issues.jsonl:13: open epics", result.err)
        self.assertIn("a.jsonl:2:", self.design(json.dumps(beads[0]) + "\n<<<<<<< HEAD\n", name="a.jsonl", code=2).err)

    def test_github_issues_keep_their_numbers(self):
        issues = [
            {
                "number": 417,
                "id": "I_x",
                "title": "Leak",
                "body": "At the seam.",
                "labels": [{"id": "L", "name": "bug"}],
            },
            {"number": 9, "title": "Old", "state": "CLOSED"},
        ]
        (task,) = self.design(issues).json["tasks"]
        self.assertEqual((task["id"], task["deliverable"]), ("task-417", "#417 Leak\n\nAt the seam.\nlabels: bug"))

    def test_task_master_keeps_each_subtasks_details_and_state(self):
        parts = [{"id": 1, "title": "Dig", "status": "done"}, {"id": 2, "title": "Line", "details": "Use butyl."}]
        tasks = [
            {"id": 1, "title": "Pond", "status": "pending", "subtasks": parts, "dependencies": [2]},
            {"id": 2, "title": "Permit", "status": "deferred"},
        ]
        result = self.design({"master": {"tasks": tasks}})
        self.assertRegex(result.json["tasks"][0]["deliverable"], "(?s)Line.*Use butyl.*Done already.*Dig")
        self.assertIn("depend on a cancelled or deferred entry", result.err)

    def test_a_sprint_has_its_stories_with_their_text(self):
        self.write("out/impl/1-2-dig.md", "Go down a metre.\n")
        self.write("out/planning-artifacts/epics.md", "### Story 1.3: Fill\nRain water.\n### Story 1.30: No\n")
        text = (
            "story_location: {project-root}/stories\ndevelopment_status:\n  epic-1: in-progress\n  1-1-survey: done\n"
            "  1-2-dig: review\n  1-3-fill: backlog\n  1-4-plant: backlog\n  epic-1-retrospective: optional\n"
        )
        result = self.design(text, name="out/impl/sprint-status.yaml")
        dig, fill, _ = (task["deliverable"] for task in result.json["tasks"])
        self.assertIn("Go down a metre", dig)
        self.assertTrue(fill.endswith("Rain water."))
        self.assertIn("sprint-status.yaml:7: stories with no file", result.err)

    def test_a_table_reads_the_same_however_a_spreadsheet_saved_it(self):
        rows = [
            ["Issue key", "Summary", "Issue Type", "Status", "Parent", "Description"],
            ["P-1", "Pond", "Epic", "To Do", "", "For frogs."],
            ["P-2", "Dig", "Story", "In Progress", "P-1", '"Deep, ""round"";\nand wide"'],
            ["P-3", "Mark", "Sub-task", "To Do", "P-2", ""],
            ["P-4", "Survey", "Task", "Done", "", ""],
            ["P-5", "Drain", "Task", "Won't Do", "", ""],
        ]
        clean = self.design("\n".join(map(",".join, rows)), name="a.csv").json["tasks"]
        self.assertEqual([task["id"] for task in clean], ["p-3", "p-2"])
        self.assertRegex(clean[1]["deliverable"], '(?s)Deep, "round";\nand wide.*For frogs')
        for mark in ";", "\t":
            lines = [f"sep={mark}", "Backlog", "", *(mark.join(row) + f"{mark}\r\n{mark * 5}" for row in rows)]
            self.assertEqual(self.design("\ufeff" + "\r\n".join(lines), name="a.csv").json["tasks"], clean)

    def test_a_table_may_be_in_another_language(self):
        text = "Resumen;Estado\nMedir;Finalizada\nCavar;En curso\nVaciar;Cancelado\nDibujar;完了\n"
        result = self.design(text, name="a.csv")
        self.assertEqual(titles(result.json), ["Cavar"])
        self.assertIn("2 left out as done, 1 as cancelled", result.err)

    def test_an_export_says_in_other_columns_what_is_closed_grouped_and_blocked(self):
        linear = (
            "ID,Title,Status,Labels,Completed,Canceled,Parent issue\nE-1,Survey,Live,,2026-01-02,,\n"
            'E-2,Drain,Nope,,,2026-01-02,\nE-3,Pond,Todo,"garden, Epic",,,\nE-4,Dig,Todo,,,,E-3\n'
        )
        self.assertEqual(titles(self.design(linear, name="a.csv").json), ["Dig"])
        jira = (
            "Summary,Issue key,Inward issue link (Blocks),Outward issue link (Blocks),Outward issue link (Blocks)\n"
            "Fill,P-1,P-3,,\nPlant,P-2,,,\nDig,P-3,,P-1,P-2\n"
        )
        self.assertEqual(needs(self.design(jira, name="a.csv").json), {"p-1": ["p-3"], "p-2": ["p-3"]})
        listed = 'ID,Title,Blocks\nE-1,Fill,\nE-2,Plant,\nE-3,Dig,"E-1, E-2"\n'
        self.assertEqual(needs(self.design(listed, name="a.csv").json), {"e-1": ["e-3"], "e-2": ["e-3"]})

    def test_the_parts_of_a_cancelled_epic_are_left_out_with_it(self):
        text = (
            "Key,Summary,Type,Status,Parent\nP-1,Lake,Epic,Deferred,\nP-2,Flood,Task,To Do,P-1\nP-3,Dig,Task,To Do,\n"
        )
        result = self.design(text, name="a.csv")
        self.assertEqual(titles(result.json), ["Dig"])
        self.assertIn("left out with them (1)", result.err)

    def test_an_unquoted_comma_before_a_space_is_text_and_its_line_is_named(self):
        result = self.design("Title,Description,Status\nDig, then line,Deep, and round,Todo\n", name="a.csv")
        self.assertEqual(result.json["tasks"][0]["deliverable"], "Dig, then line\n\nDeep, and round")
        self.assertIn("warning: a.csv:2: ", result.err)

    def test_a_broken_table_is_refused_with_its_line_and_an_unknown_status_is_named(self):
        for text, cause in [
            ("Title,Description,Status\nDig,Deep,round,Todo\n", "a.csv:2: this row has 4 cells"),
            ('Title,Status\nDig,Todo\n"Fill,Todo\n', "a.csv:3: a quote"),
            ("Title,Status\n,Todo\n", "a.csv:2: this row has no title"),
            ("What,Status\nDig,Todo\n", "no column is named Summary or Title"),
            ("Type,What,Status\nTask,Dig,Todo\nTask,Fill,Todo\n", "no column is named Summary or Title"),
            ("Title,Status\n", "holds no task"),
        ]:
            self.assertIn(cause, self.design(text, name="a.csv", code=2).err)
        self.assertIn('"Parked" is not known', self.design("Title,Status\nDig,Parked\n", name="a.csv").err)
