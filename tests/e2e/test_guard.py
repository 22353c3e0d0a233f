"""The tool guard: `raphael hook` on PreToolUse, in a session and under a runner."""

import json
import time

import pytest

from harness import GOAL, Case, Process, contract
from stored import backdate

REVIEW = "raphael signoff --gate review --by verifier --verdict approve"
VERIFIER = {"agent_id": "a1", "agent_type": "raphael-verifier"}


class GuardCase(Case):
    def writing(self, path, **fields):
        return self.permission("claude/PreToolUse-Write", tool_input={"file_path": self.project / path}, **fields)

    def patching(self, *lines, **fields):
        patch = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
        return self.permission("codex/PreToolUse-apply_patch", tool_input={"command": patch}, **fields)

    def running(self, command, host="claude", **fields):
        return self.permission(f"{host}/PreToolUse-Bash", tool_input={"command": command}, **fields)

    def assert_writes(self, answer, *paths):
        self.assertEqual({path: self.writing(path) for path in paths}, dict.fromkeys(paths, answer))


class Edits(GuardCase):
    def test_an_edit_is_denied_just_where_it_would_be_a_violation(self):
        self.commit(
            {".gitignore": "build/\n.env\n", "docs/.gitignore": "*.log\n", "src/old_test.py": "", "src/key": ""}
        )
        self.write("build/kept.txt", "")
        self.git("add", "--force", "build/kept.txt")
        scope = {"allowed": ["src"], "prohibited": ["src/key"], "frozen": ["*_test.py", ".env"], "ignore": ["notes"]}
        self.attach(contract(scope=scope))
        self.write("src/new_test.py", "")
        allowed = ["src/beta/new.txt", "src/new_test.py", "build/out.txt", "docs/a.log", "notes/a", "node_modules/a"]
        denied = ["docs/guide.md", "new.txt", "a.log", "src/key", "src/old_test.py", "build/kept.txt", ".env"]
        self.assert_writes("allow", *allowed)
        self.assert_writes("deny", *denied)
        for path in allowed + denied:
            self.write(path, "edited\n")
        self.assertEqual(set(self.status("violations")), set(denied))

    def test_the_record_and_git_are_closed_and_the_rest_of_the_disk_is_not(self):
        self.attach(contract(scope={"allowed": ["."]}))
        self.assert_writes("deny", f".raphael-loop/{GOAL}/state.json", ".RAPHAEL-LOOP/x", ".git/info/exclude")
        self.assert_writes("allow", "README.md", self.out / "scratch.txt")

    def test_a_path_is_judged_by_where_it_leads(self):
        (self.project / "src/door").symlink_to("../docs")
        (self.out / "link").symlink_to(self.project)
        self.attach()
        self.assert_writes("deny", "src/../docs/guide.md", "src/door/new.md", self.out / "link/docs/guide.md")
        self.assertEqual(self.patching("*** Add File: value.txt", cwd=self.out / "link/src/alpha"), "allow")
        self.assertEqual(self.patching("*** Add File: src/alpha/value.txt", cwd=self.project / "docs"), "deny")

    def test_a_claim_narrows_the_scope_and_the_denial_says_so(self):
        self.attach(contract("alpha", "beta"))
        self.assert_writes("allow", "src/beta/value.txt")
        self.claim()
        edit = {"file_path": self.project / "src/beta/value.txt"}
        answer = self.hook("claude/PreToolUse-Edit", tool_input=edit).json["hookSpecificOutput"]
        self.assertEqual((answer["hookEventName"], answer["permissionDecision"]), ("PreToolUse", "deny"))
        self.assertRegex(answer["permissionDecisionReason"], "src/beta/value.txt.*src/alpha.*raphael block")

    def test_every_path_of_a_patch_counts_and_none_of_its_content(self):
        self.attach()
        update = "*** Update File: src/alpha/value.txt"
        self.assertEqual(self.patching(update, "@@", "+*** Add File: docs/quoted.md"), "allow")
        for line in "*** Move to: docs/a", "*** Delete File: docs/guide.md", "*** Add File: docs/a\r":
            self.assertEqual(self.patching(update, line), "deny", line)
        self.assertEqual(self.running("apply_patch <<'P'\n*** Add File: docs/a\nP", "codex"), "deny")

    def test_each_edit_tool_is_known(self):
        self.attach()
        for tool, key, answer in [
            ("MultiEdit", "file_path", "deny"),
            ("NotebookEdit", "notebook_path", "deny"),
            ("write", "file_path", "deny"),
            ("Read", "file_path", "allow"),
        ]:
            call = {"tool_name": tool, "tool_input": {key: "docs/guide.md"}}
            self.assertEqual(self.permission("claude/PreToolUse-Write", **call), answer, tool)

    def test_a_by_product_may_be_edited(self):
        goal = contract()
        goal["predicates"][0]["command"] = ["sh", "-c", "echo built > a.out; exit 1"]
        self.attach(goal)
        self.assert_writes("deny", "a.out")
        self.verify(code=1)
        self.assert_writes("allow", "a.out")

    def test_a_read_only_role_edits_nothing(self):
        self.attach()
        for role, answer in [
            ("raphael-verifier", "deny"),
            ("raphael-loop:raphael-planner", "deny"),
            ("raphael-worker", "allow"),
            ("general-purpose", "allow"),
        ]:
            self.assertEqual(self.writing("src/alpha/value.txt", agent_id="a1", agent_type=role), answer, role)

    def test_another_session_is_not_guarded(self):
        self.attach()
        for session in "stranger", "", None:
            self.assertEqual(self.writing("docs/guide.md", session_id=session), "allow")


class Commands(GuardCase):
    def test_only_a_verifier_signs_a_review(self):
        self.attach()
        worker = {"agent_id": "a2", "agent_type": "raphael-worker"}
        tool = {"tool_name": "mcp__plugin_raphael-loop_raphael__signoff", "tool_input": {"gate": "review"}}
        for who, answer in (
            ({}, "deny"),
            (worker, "deny"),
            ({**VERIFIER, "agent_id": None}, "deny"),
            (VERIFIER, "allow"),
        ):
            self.assertEqual(self.running(REVIEW, **who), answer, who)
            self.assertEqual(self.permission("codex/PreToolUse-mcp__loop__status", **tool, **who), answer, who)
        self.assertEqual(self.running("raphael signoff --by me --gate=review"), "deny")
        self.assertEqual(self.running("raphael signoff --gate cleanup --by review"), "allow")

    def test_what_is_for_people_is_asked_about_or_denied(self):
        self.attach()
        for words in "approve --gate g", "amend", "resume", "steer x", "cancel", "init --replace", "run x --fresh":
            self.assertEqual(self.running(f"raphael {words}"), "ask", words)
            self.assertEqual(self.running(f"raphael {words}", "codex"), "deny", words)
        self.assertEqual(self.running("raphael cancel", permission_mode="bypassPermissions"), "deny")

    def test_a_call_is_found_wherever_the_shell_would_run_it(self):
        self.attach()
        for command in [
            "cd src && /usr/local/bin/raphael cancel",
            "true\nRAPHAEL_ROLE= timeout 5 raphael --json 'cancel' 2>&1 | cat",
            "if true; then (raphael \\\n cancel); fi",
            'echo "said $(raphael cancel)"',
            "echo `raphael cancel`",
            "bash -lc 'ls; raphael cancel'",
            "cat <<-END\n\ttext\n\tEND\nraphael cancel",
        ]:
            self.assertEqual(self.running(command), "ask", command)

    def test_a_mention_is_no_call(self):
        self.attach()
        for command in [
            "raphael note 'a person may run raphael cancel; or --fresh'",
            "raphael cancel --help",
            "raphael",
            "grep -r raphael cancel.c # ; raphael cancel",
            "echo raphael cancel > raphael",
            "git commit -m \"$(cat <<'END'\nDon't\nraphael cancel\nEND\n)\"",
            "raphael status '" + "$(" * 5000,
            "raphael status " + '"$(`(' * 5000 + "\\",
        ]:
            self.assertEqual(self.running(command), "allow", command[:80])

    def test_an_agent_cannot_raise_the_limit_that_ended_its_goal(self):
        self.attach(contract(limits={"max_iterations": 1}))
        self.assertIsNone(self.stop())
        self.assertEqual(self.status("outcome"), "exhausted")
        self.assertEqual(self.running("raphael amend --max-iterations 9 --reason more"), "ask")
        self.assert_writes("allow", "docs/guide.md")


class Upkeep(GuardCase):
    def test_a_lease_is_renewed_once_it_is_half_spent(self):
        self.attach()
        self.claim()
        before = self.stored()
        self.running("ls")
        self.assertEqual(self.stored(), before)
        backdate(self.folder, minutes=20)
        self.running("ls")
        self.running("ls")
        self.assertEqual(len(self.events("renewed")), 1)
        backdate(self.folder, minutes=20)
        self.assertEqual(self.statuses(), {"alpha": "active"})

    def test_a_tool_call_is_the_last_activity(self):
        self.attach()
        self.running("make test")
        activity = json.loads((self.folder / "activity.json").read_text())
        self.assertEqual(activity["text"], "Bash: make test")
        self.assertLessEqual(activity["at_ms"], time.time() * 1000)

    @pytest.mark.unsanitized
    def test_it_starts_no_process_and_lists_no_folder(self):
        self.attach()
        trace = self.out / "trace"
        calls = "trace=execve,clone,clone3,fork,vfork,getdents64,openat"
        event = self.event("claude/PreToolUse-Write", tool_input={"file_path": self.project / "docs/new.md"})
        argv = ["strace", "-f", "-o", trace, "-e", calls, self.binary, "hook"]
        self.assertIn('"deny"', Process(argv, self.streams, event, env=self.env).expect(0).out)
        self.assertEqual(trace.read_text().count("execve("), 1)
        self.assertNotRegex(trace.read_text(), r"clone3?\(|fork\(|getdents|value\.txt|guide\.md")


class UnderARunner(GuardCase):
    def become(self, role, **more):
        self.env.update(RAPHAEL_STATE=str(self.folder / "state.json"), RAPHAEL_ROLE=role, RAPHAEL_TASK="alpha", **more)

    def test_the_guard_needs_no_session_and_the_rest_is_off(self):
        self.init()
        self.become("worker")
        before = self.stored()
        self.assert_writes("allow", "src/alpha/value.txt")
        self.assertEqual(self.writing("docs/guide.md", cwd=self.out), "deny")
        self.assertEqual(self.running("raphael cancel"), "deny")
        for name in "Stop", "SubagentStart", "SessionStart-compact":
            self.assertEqual(self.hook(f"claude/{name}").text, "")
        self.assertEqual(self.stored(), before)

    def test_the_reviewer_and_the_planner_are_read_only(self):
        self.init()
        for role, answer in ("reviewer", "deny"), ("planner", "deny"), ("cleanup", "allow"):
            self.become(role)
            self.assertEqual(self.writing("src/alpha/value.txt"), answer, role)

    def test_a_parallel_worker_keeps_to_its_task_in_its_worktree(self):
        self.init(contract("alpha", "beta"))
        worktree = self.folder / "worktrees/alpha"
        worktree.mkdir(parents=True)
        self.become("worker", RAPHAEL_WORKTREE=str(worktree))
        self.assert_writes("allow", worktree / "src/alpha/value.txt")
        self.assert_writes("deny", worktree / "src/beta/value.txt", "src/alpha/value.txt", self.folder / "state.json")
