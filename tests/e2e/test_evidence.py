"""Running a check, and what its evidence proves."""

import hashlib
import mmap
import os
import signal
import subprocess
import time

from harness import CALC, HANG, STUBBORN_CHILD, UNITTEST, Case, alive, contract, predicate, task


class Checks(Case):
    def check(self, body, **fields):
        """Starts a goal whose check runs `body`; $N is the number of the run."""
        counting = 'echo . >> "$OUT/runs"; N=$(grep -c . "$OUT/runs")'
        self.init(contract(predicates=[predicate("alpha", self.script("check", f"{counting}\n{body}"), **fields)]))

    @property
    def runs(self):
        return self.noted("runs").count(".")

    @property
    def evidence(self):
        return self.events("evidence")[-1]["evidence"]

    @property
    def log(self):
        return (self.folder / self.evidence["log"]).read_bytes()

    @property
    def result(self):
        return self.statuses("predicates")["check-alpha"]


class Running(Checks):
    def test_the_command_is_run_as_written_in_a_group_of_its_own(self):
        probe = self.script("probe", 'cat; echo "$1|$SHADE|$PWD|$$|$(cut -d" " -f5 /proc/$$/stat)" > "$OUT/seen"')
        self.init(contract(predicates=[predicate("alpha", probe, "$(id) > *", cwd="docs", env={"SHADE": "a=b"})]))
        self.cli("verify", stdin=subprocess.PIPE)
        *seen, pid, group = self.noted("seen").split("|")
        self.assertEqual((seen, group), (["$(id) > *", "a=b", f"{self.project}/docs"], pid))

    def test_the_wrapper_comes_before_the_command(self):
        self.init(contract(check_wrapper=[self.script("wrap", 'echo "$@" > "$OUT/seen"; shift; exec "$@"'), "--"]))
        self.verify(code=1)
        self.assertEqual(self.noted("seen"), "-- sh tests/check.sh alpha")

    def test_the_state_is_unlocked_meanwhile(self):
        self.check(f"'{self.binary}' note 'from the check'")
        self.verify()
        self.assertEqual(self.status("notes"), ["from the check"])

    def test_a_command_that_cannot_start_is_a_failure_that_says_so(self):
        checks = [
            predicate("alpha", "no-such-tool"),
            predicate("beta", "docs/guide.md"),
            predicate("gamma", cwd="gone"),
        ]
        self.init(contract(predicates=checks))
        results = self.cli("verify --json", code=1).json["results"]
        for result, cause in zip(results, ["no-such-tool", "docs/guide.md", "gone"], strict=True):
            self.assertEqual(result["status"], "failed")
            self.assertIn(cause, result["summary"])

    def test_a_check_killed_by_a_signal_fails(self):
        self.check("kill -USR1 $$")
        self.verify(code=1)
        self.assertEqual(self.evidence["runs"][0]["signal"], signal.SIGUSR1)

    def test_a_timeout_fails_even_a_check_that_then_exits_0(self):
        self.check("trap 'exit 0' TERM; sleep 120 & wait", timeout_seconds=1)
        self.assertRegex(self.signature(), "^check-alpha:timeout:")
        self.assertIs(self.evidence["runs"][0]["timed_out"], True)
        self.assert_sound()

    def test_a_child_that_holds_the_pipe_neither_hangs_nor_outlives_the_run(self):
        self.check(STUBBORN_CHILD)
        self.verify()
        self.assert_gone(self.pid("child"))

    def test_what_interrupts_a_check_ends_it_and_leaves_no_evidence(self):
        self.check(HANG)
        for interrupt in [
            lambda verify: verify.child.terminate(),
            lambda _: self.cli("amend --max-iterations 20 --reason more"),
            lambda _: self.cli("cancel"),
        ]:
            verify = self.start("verify --json")
            check = self.pid("hung", verify)
            interrupt(verify)
            self.assertNotEqual(verify.code, 0)
            self.assertEqual(verify.json["error"]["code"], "interrupted")
            self.assertFalse(alive(check))
            (self.out / "hung.pid").unlink()
        self.assertEqual(self.events("evidence"), [])

    def test_the_check_of_a_killed_verify_is_ended_by_the_next_change(self):
        self.check(HANG)
        verify = self.start("verify")
        check = self.pid("hung", verify)
        verify.kill()
        self.cli("cancel")
        self.assert_gone(check)

    def test_a_command_behind_a_gate_waits_for_a_person(self):
        gated = predicate("beta", self.script("gated", 'echo . >> "$OUT/runs"'), approval_gate="read")
        self.init(contract("alpha", "beta", predicates=[predicate("alpha"), gated], approval_gates=["read"]))
        self.fix()
        self.assertEqual(self.refusal("verify --predicate check-beta")["code"], "approval-needed")
        self.cli("verify")
        self.cli("audit --rerun")
        self.cli("decide", code=1)
        self.assertEqual(self.runs, 0)
        self.cli("approve --gate read")
        self.cli("verify")
        self.cli("decide")

    def test_verify_runs_what_has_not_passed_or_what_a_delivery_waits_for(self):
        def ran(code):
            return [result["predicate"] for result in self.cli("verify --json", code=code).json["results"]]

        self.init(contract("alpha", "beta", tasks=[task("alpha", scope=["src"])]))
        self.fix("alpha")
        self.assertEqual(ran(1), ["check-alpha", "check-beta"])
        self.assertEqual(ran(1), ["check-beta"])
        self.fix("beta")
        self.assertEqual(ran(0), ["check-alpha", "check-beta"])
        self.assertEqual(ran(0), [])
        self.claim()
        self.record()
        self.assertEqual(ran(0), ["check-alpha"])


class Record(Checks):
    def test_it_holds_the_runs_the_quorum_the_fingerprint_and_the_log(self):
        self.check('echo "out $N"; echo "err $N" >&2; [ $N != 2 ] || exit 7', kind="e2e", runs=3, required_passes=2)
        self.verify()
        evidence = self.evidence
        expected = {"kind": "e2e", "passes": 2, "required_passes": 2, "fingerprint": self.fingerprint()}
        self.assertEqual({key: evidence[key] for key in expected}, expected)
        self.assertEqual([run.get("exit_code", 0) for run in evidence["runs"]], [0, 7, 0])
        self.assertLessEqual(evidence["started_ms"], evidence["ended_ms"])
        self.assertRegex(self.log, rb"(?s)out 1\nerr 1\n.*out 3\nerr 3\n")
        self.assertEqual(hashlib.sha256(self.log).hexdigest(), evidence["log_sha256"])

    def test_one_pass_short_of_the_quorum_fails(self):
        self.check("[ $N != 2 ]", runs=3)
        self.verify(code=1)
        self.assert_sound()

    def test_a_long_log_keeps_its_head_and_its_tail(self):
        self.check("echo first; yes filler filler filler | head -c 3000000; echo; echo last")
        self.verify()
        self.assertLessEqual(len(self.log), 1024 * 1024)
        self.assertTrue(self.log.startswith(b"first\n") and self.log.endswith(b"last\n"))
        self.assertEqual(self.result, "passed")

    def test_secrets_are_masked_in_all_that_is_stored_or_shown(self):
        self.check('echo "error: $SERVICE_TOKEN was refused in $REGION"; exit 1')
        shown = self.cli("verify", code=1, env={"SERVICE_TOKEN": "made-up-value-123", "REGION": "northern-shore"}).text
        self.assertIn(b"northern-shore", self.log)
        self.assertNotIn(b"made-up-value-123", b"".join([shown.encode(), self.log, *self.stored()]))


class Freshness(Checks):
    def test_evidence_holds_for_its_own_tree_alone(self):
        self.init()
        self.fix()
        self.verify()
        late = self.write("src/alpha/late.txt", "late")
        self.assertEqual(self.result, "unknown")
        self.cli("decide", code=1)
        late.unlink()
        self.commit()
        self.cli("decide")

    def test_an_edit_that_keeps_size_and_time_is_seen(self):
        self.init()
        self.fix()
        path = self.project / "src/alpha/value.txt"
        os.utime(path, (1000, 1000))
        time.sleep(0.2)  # so that the cache may take the file in
        (self.folder / "tree.cache").unlink(missing_ok=True)
        self.verify()
        path.write_text("fixes\n")
        os.utime(path, (1000, 1000))
        time.sleep(0.2)
        self.assertEqual(self.result, "unknown")

    def test_success_trusts_no_cache_even_where_no_timestamp_moves(self):
        self.init()
        self.fix()
        with open(self.project / "src/alpha/value.txt", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
            mapped[:5] = b"fixed"  # only the first write to a mapped page touches the file's times
            time.sleep(0.2)
            (self.folder / "tree.cache").unlink(missing_ok=True)
            self.verify()
            mapped[:5] = b"fixes"
            self.cli("decide", code=1)

    def test_an_altered_or_lost_log_is_unknown_until_the_check_runs_again(self):
        self.check("echo fine")
        self.verify()
        log = self.folder / self.evidence["log"]
        for spoil in lambda: log.write_text("Fine\n"), log.unlink:
            spoil()
            self.assertEqual(self.result, "unknown")
            self.cli("decide", code=1)
            self.cli("verify")
        self.assert_sound()

    def test_a_later_failure_replaces_a_pass(self):
        self.check("[ $N = 1 ]")
        self.verify()
        self.verify(code=1)
        self.assertEqual(self.result, "failed")
        self.cli("decide", code=1)

    def test_a_pass_where_the_check_had_failed_has_to_repeat_twice(self):
        self.check("case $N in 1 | 4) exit 1; esac")
        for code, runs in (1, 1), (1, 4), (0, 7), (0, 8):
            self.verify(code=code)
            self.assertEqual(self.runs, runs)
        self.assert_sound()

    def test_a_visit_to_another_tree_does_not_wipe_that_failure_out(self):
        self.check("[ $N != 1 ]")
        self.verify(code=1)
        detour = self.write("src/detour.txt", "")
        self.verify()
        detour.unlink()
        self.verify()
        self.assertEqual(self.runs, 5)


class Counts(Checks):
    def test_a_target_is_judged_on_the_last_match(self):
        for direction, missed in ("min", "2.6"), ("max", "2.4"):
            self.new_project(direction)
            metric = {"pattern": r"took ([0-9.]+)", "direction": direction, "target": 2.5}
            self.check("cat src/figure", metric=metric)
            for text, code in (f"took 2.5\ntook {missed}", 1), ("no figure", 1), (f"took {missed}\ntook 2.5", 0):
                self.write("src/figure", text)
                self.verify(code=code)

    def test_a_reached_target_does_not_excuse_the_exit_code(self):
        self.check("echo score 100; exit 1", metric={"pattern": r"score (\d+)", "direction": "max", "target": 90})
        self.verify(code=1)

    def test_tests_may_not_vanish_be_skipped_or_be_expected_to_fail(self):
        self.commit(CALC)
        self.init(contract(predicates=[predicate("alpha", *UNITTEST)]))
        self.verify(code=1)
        suite, failing = CALC["tests/test_calc.py"], "    def test_sum"
        for weakened in [
            suite.replace("test_sum", "retired"),
            suite.replace(failing, f"    @unittest.skip('later')\n{failing}"),
            suite.replace(failing, f"    @unittest.expectedFailure\n{failing}"),
            "import os; os._exit(0)",
        ]:
            self.write("tests/test_calc.py", weakened)
            self.assertIn("tests vanished", self.verify(code=1).text)

    def test_count_tests_false_lets_them(self):
        self.check("[ $N != 1 ] || printf '1..2\\nok 1\\nok 2\\n'", count_tests=False)
        self.verify()
        self.assertEqual(self.evidence["measure"]["tests_run"], 2)
        self.verify()
