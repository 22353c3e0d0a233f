"""A goal's stored state: making and finding it, its transactions, damage, and the audit."""

import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import stored
from harness import GOAL, HANG, OBJECTIVE, Case, contract, files, predicate, task


class Init(Case):
    def test_it_prints_the_state_and_leaves_the_project_as_it_was(self):
        repository = files(self.project / ".git")
        self.assertEqual(self.init().out, f"{self.project}/.raphael-loop/{GOAL}/state.json\n")
        self.assertEqual(self.read(".raphael-loop/.gitignore"), "*\n")
        self.assertEqual(self.status("fingerprint"), self.fingerprint())
        self.finish()
        self.cli("restore src")
        self.assertEqual(files(self.project / ".git"), repository)
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_the_same_contract_resumes_however_it_is_spelt(self):
        self.init()
        self.deliver()
        before = self.stored()
        respelt = contract(tasks=[task("alpha", scope=["./src/alpha/"], depends_on=[])], limits={"iterations": 10})
        self.assertIs(self.init(respelt, "--json").json["resumed"], True)
        self.assertEqual(self.stored(), before)

    def test_another_contract_under_the_same_id_is_refused(self):
        self.init()
        for _ in "open", "ended":
            error = self.refusal("init --contract", self.save(contract(limits={"max_iterations": 99})))
            self.assertEqual(error["code"], "other-contract")
            self.cli("cancel")

    def test_a_work_tree_has_one_open_goal(self):
        self.init()
        self.assertEqual(self.refusal("init --contract", self.save(contract(goal_id="second")))["code"], "goal-open")
        self.init(contract(goal_id="second"), "--replace")
        self.assertEqual(self.status("goal_id"), "second")
        first = self.cli("status --json --goal", GOAL).json
        self.assertEqual((first["outcome"], first["interventions"]), ("cancelled", ["--replace"]))

    def test_a_violation_does_not_slip_into_the_next_baseline(self):
        for name, ending, options in ("ended", "cancel", ""), ("replaced", "status", "--replace"):
            self.new_project(name)
            self.init()
            self.write("tests/check.sh", "exit 0\n")
            self.cli(ending)
            error = self.refusal(f"init {options} --contract", self.save(contract(goal_id="second")))
            self.assertEqual(error["code"], "violations-stand")
            self.assertIn("tests/check.sh", error["message"])
            self.cli("restore tests/check.sh")
            self.init(contract(goal_id="second"), options)

    def test_fresh_takes_the_tree_as_it_is_and_keeps_the_old_goal(self):
        self.init()
        self.deliver()
        self.write("docs/guide.md", "Edited.")
        self.init(options="--fresh")
        self.assertEqual((self.status("violations"), self.status("interventions")), ([], ["--fresh"]))
        self.assert_counters(iterations=0)
        self.assertEqual(self.cli(f"status --json --goal {GOAL}.1").json["counters"]["iterations"], 1)

    def test_what_a_person_edits_after_the_end_is_no_violation_of_the_last_goal(self):
        self.init()
        self.cli("cancel")
        self.write("docs/guide.md", "Edited.")
        self.init(contract(goal_id="second"))

    def test_a_scope_that_resolves_outside_the_project_is_refused(self):
        (self.project / "src/out").symlink_to(self.out)
        escaping = contract(tasks=[task("alpha", scope=["src/out"])])
        self.assertIn("src/out", self.init(escaping, code=2).err)
        self.init()
        error = self.refusal("amend --reason wider --contract", self.save(escaping), code=2)
        self.assertEqual(error["code"], "outside-project")


class Finding(Case):
    def test_state_comes_before_goal_before_the_environment_before_the_folder(self):
        states = {name: self.init(contract(goal_id=name), "--replace").out.strip() for name in "abcd"}
        env = {"RAPHAEL_STATE": states["c"]}
        self.assertEqual(self.cli("status --json --goal b --state", states["a"], env=env).json["goal_id"], "a")
        self.assertEqual(self.cli("status --json --goal b", env=env).json["goal_id"], "b")
        self.assertEqual(self.cli("status --json", env=env).json["goal_id"], "c")
        self.assertEqual(self.status("goal_id"), "d")
        (self.project / ".raphael-loop/.latest").unlink()
        self.assertEqual(self.status("goal_id"), "d")

    def test_a_subdirectory_or_a_symlink_leads_to_the_same_goal(self):
        self.init()
        (self.tmp / "link").symlink_to(self.project)
        for folder in self.project / "src/alpha", self.tmp / "link/docs":
            status = self.cli("status --json", cwd=folder, env={"PWD": str(folder)}).json
            self.assertEqual(status["state"], str(self.folder / "state.json"))

    def test_the_next_command_names_a_goal_that_was_named(self):
        state = self.init().out.strip()
        self.assertTrue(self.cli("next --json --state", state, cwd=self.home).json["command"].endswith(state))

    def test_no_goal_is_exit_3_and_creates_nothing(self):
        for line in "status", "audit", "decide", "note x", "status --goal absent", "audit --state state.json":
            self.assertIn("`raphael ", self.cli(line, code=3).err)
        self.cli("status --goal ../up", code=2)
        self.assertFalse((self.project / ".raphael-loop").exists())


class Transactions(Case):
    def setUp(self):
        super().setUp()
        self.init()
        self.state, self.journal = self.folder / "state.json", self.folder / "events.jsonl"

    def test_the_files_are_as_documented(self):
        self.finish()
        self.cli("note", 'Zażółć "gęślą" \\ 雪\n')
        before = self.stored()
        document, events = stored.read(self.folder)
        stored.write(self.folder, document, events)
        self.assertEqual(self.stored(), before)
        self.assertEqual(document["contract_hash"], stored.contract_hash(document["contract"]))
        self.assertEqual([event["seq"] for event in events], list(range(1, len(events) + 1)))

    def test_an_unfinished_transaction_is_ignored_and_then_overwritten(self):
        state, journal = self.stored()
        before = [event["type"] for event in self.events()]
        self.claim()
        unfinished = self.journal.read_bytes()
        for size in len(journal) + 1, len(unfinished) - 1, len(unfinished):
            self.state.write_bytes(state)
            self.journal.write_bytes(unfinished[:size])
            self.assertEqual(self.statuses(), {"alpha": "runnable"})
            self.assert_sound()
            self.cli("note after")
            self.assertEqual([event["type"] for event in self.events()], [*before, "noted"])
            self.assert_sound()

    @pytest.mark.unsanitized
    def test_the_journal_is_synced_then_the_state_then_the_folder(self):
        trace = self.out / "trace"
        tracing = ["strace", "-y", "-o", trace, "-e", "trace=fsync,fdatasync,/^rename"]
        subprocess.run([*tracing, self.binary, "note", "x"], cwd=self.project, env=self.env, check=True)
        calls = re.findall(r'^(?:f(?:data)?)?(sync|rename).*/([^/]*?)(?:-\w{6})?[">]\)', trace.read_text(), re.M)
        expected = [("sync", "events.jsonl"), ("sync", "state.json.tmp"), ("rename", "state.json"), ("sync", GOAL)]
        self.assertEqual(calls, expected)

    def test_a_change_waits_for_the_lock(self):
        with open(self.folder / "state.json.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            note = self.start("note late")
            waiting = rf"-> FLOCK +\w+ +WRITE {note.child.pid} "
            self.until(lambda: re.search(waiting, Path("/proc/locks").read_text()), note)
        note.expect(0)

    def test_readers_change_nothing_even_when_a_lease_has_expired(self):
        self.cli("claim --task alpha --owner worker --lease-minutes 0.0001")
        self.until(lambda: self.statuses() == {"alpha": "runnable"})
        before = self.stored()
        for line in "status", "audit", "audit --rerun", "next", "diff":
            self.cli(line)
        self.assertEqual(self.stored(), before)

    def test_the_state_does_not_grow_with_the_history(self):
        self.cli("amend --max-iterations 99 --max-stalls 99 --reason long")
        sizes = []
        for number in range(45):
            self.claim()
            self.record(outcome=f"failure --failure-signature s{number} --summary 'attempt {number}'")
            self.cli(f"retry --task alpha --failure-signature s{number} --action again")
            self.cli(f"note 'note {number}'")
            sizes.append(self.state.stat().st_size)
        self.assertLess(sizes[44] - sizes[29], 20)
        self.assert_sound()


class Damage(Case):
    def setUp(self):
        super().setUp()
        self.init()
        self.first_state = self.stored()[0]
        self.finish()
        self.home_folder = self.folder
        self.state, self.journal = self.folder / "state.json", self.folder / "events.jsonl"
        self.document, self.history = stored.read(self.folder)

    def assert_refused(self, code, words=""):
        """Nothing loads the state, starts afresh over it, or touches it."""
        before = files(self.home_folder)
        for line in "status", "note x", "decide", "cancel", f"init --contract {self.save(contract())}":
            error = self.cli(f"{line} --json", code=3).json["error"]
            self.assertEqual(error["code"], code)
            self.assertIn(words, error["message"])
        self.assertEqual(self.findings(), [code])
        self.assertEqual(files(self.home_folder), before)

    def findings(self):
        return [finding["code"] for finding in self.cli("audit --json", code=1).json["findings"]]

    def test_an_edited_state(self):
        self.state.write_bytes(self.state.read_bytes().replace(b'"iterations":1', b'"iterations":0'))
        self.assert_refused("state-damaged", "state_hash")

    def test_a_state_that_is_no_json(self):
        for content in b"", self.state.read_bytes()[:200], b"\0" * 4096, b"[]":
            self.state.write_bytes(content)
            self.assert_refused("state-damaged", "--fresh")

    def test_an_edited_contract(self):
        self.document["contract"]["limits"]["max_iterations"] = 999
        stored.write_state(self.folder, self.document)
        self.assert_refused("state-damaged", "contract_hash")

    def test_parts_that_do_not_agree(self):
        present = self.document["state"]
        for change in {"seq": 1}, {"iterations": "one"}, {"tasks": {"absent": {}}}, {"predicates": {"absent": {}}}:
            stored.write_state(self.folder, {**self.document, "state": {**present, **change}})
            self.assert_refused("state-damaged", "do not agree")

    def test_a_state_that_was_set_back(self):
        self.state.write_bytes(self.first_state)
        self.assert_refused("journal-damaged", "set back")

    def test_a_journal_that_was_cut(self):
        self.journal.write_bytes(self.journal.read_bytes()[:-1])
        self.assert_refused("journal-damaged", "cut")

    def test_a_lost_state(self):
        self.state.unlink()
        self.assert_refused("state-missing", "--fresh")

    def test_a_lost_journal(self):
        self.journal.unlink()
        self.assertIn("events.jsonl", self.cli("status", code=3).err)
        self.assert_damage_found()

    def test_a_moved_project_until_it_is_moved_back(self):
        original, self.project = self.project, self.project.rename(self.tmp / "elsewhere")
        self.home_folder = self.folder
        self.assert_refused("state-moved", str(original))
        self.project = self.project.rename(original)
        self.cli("decide")

    def test_a_goal_copied_under_another_id(self):
        shutil.copytree(self.folder, self.folder.with_name(f"{GOAL}-2"))
        self.assertEqual(self.cli(f"status --json --goal {GOAL}-2", code=3).json["error"]["code"], "state-moved")

    def test_fresh_sets_a_damaged_goal_aside(self):
        self.state.write_text("ruined")
        self.init(options="--fresh")
        self.assertEqual(self.read(f".raphael-loop/{GOAL}.1/state.json"), "ruined")
        self.assert_sound()

    def test_a_newer_format_is_left_untouched_even_by_fresh(self):
        stored.write_state(self.folder, {**self.document, "format": self.document["format"] + 1})
        for line in "status", "audit", "cancel", f"init --fresh --contract {self.save(contract())}":
            self.assertEqual(self.refusal(line, code=3)["code"], "unknown-format")

    def test_audit_finds_an_edit_within_the_journal(self):
        self.journal.write_bytes(self.journal.read_bytes().replace(OBJECTIVE.encode(), OBJECTIVE.upper().encode()))
        self.assertEqual(self.findings(), ["journal-damaged"])

    def test_audit_finds_a_state_that_its_journal_does_not_lead_to(self):
        self.document["state"]["outcome"] = "succeeded"
        stored.write_state(self.folder, self.document)
        self.assertEqual(self.findings(), ["replay-differs"])

    def test_audit_finds_an_event_that_cannot_be(self):
        for change in {"task": "absent"}, {"seq": 99}, {"type": "created"}, {"type": "unheard-of"}:
            history = [event | change if event["type"] == "claimed" else event for event in self.history]
            stored.write(self.folder, self.document, history)
            self.assertEqual(self.findings(), ["bad-event"])

    def test_audit_finds_a_pass_that_its_runs_do_not_bear_out(self):
        (event,) = (event for event in self.history if event["type"] == "evidence")
        for runs, passes in ([{"exit_code": 1}], 1), ([{"passed": True, "exit_code": 1}], 1), ([{"exit_code": 1}], 0):
            event["evidence"].update(runs=runs, passes=passes)
            stored.write(self.folder, self.document, self.history)
            self.assertIn("bad-quorum", self.findings())

    def test_audit_finds_a_log_that_was_altered_or_lost(self):
        (log,) = (self.folder / "evidence").iterdir()
        for spoil in lambda: log.write_text("All good.\n"), log.unlink:
            spoil()
            self.assertEqual(self.findings(), ["bad-evidence-log"])

    def test_audit_finds_a_lost_baseline_and_cancel_still_works(self):
        (self.folder / "snapshots" / self.document["state"]["baseline"]).unlink()
        self.assertEqual(self.findings(), ["damaged-snapshot"])
        self.cli("decide", code=3)
        self.cli("cancel")


class Audit(Case):
    def test_an_expired_lease_is_only_a_warning(self):
        self.init()
        self.cli("claim --task alpha --owner worker --lease-minutes 0.0001")
        warnings = self.until(lambda: self.cli("audit --json").json["warnings"])
        self.assertEqual([warning["code"] for warning in warnings], ["lease-expired"])

    def test_rerun_finds_a_pass_that_no_longer_holds_and_records_nothing(self):
        self.init(contract(predicates=[predicate("alpha", self.script("check", '[ ! -e "$OUT/broken" ]'))]))
        self.finish()
        self.cli("decide")
        self.cli("audit --rerun")
        (self.out / "broken").touch()
        before = self.stored(), files(self.folder / "evidence")
        self.cli("audit")
        self.assertEqual(self.cli("audit --rerun --json", code=1).json["findings"][0]["code"], "rerun-failed")
        self.assertEqual((self.stored(), files(self.folder / "evidence")), before)

    def test_a_state_set_back_under_a_running_check_stops_it(self):
        self.init(contract(predicates=[predicate("alpha", self.script("slow", HANG))]))
        earlier = self.stored()[0]
        self.cli("note later")
        verify = self.start("verify --json")
        check = self.pid("hung", verify)
        (self.out / "earlier").write_bytes(earlier)
        os.replace(self.out / "earlier", self.folder / "state.json")
        self.assertIn("set back", verify.expect(3).json["error"]["message"])
        self.assert_gone(check)

    def test_a_check_that_removes_the_state_is_no_success(self):
        self.init(contract(predicates=[predicate("alpha", "git", "clean", "-xdffq")]))
        self.assertIn("was removed", self.cli("verify", code=3).err)
        self.assertFalse((self.project / ".raphael-loop").exists())
