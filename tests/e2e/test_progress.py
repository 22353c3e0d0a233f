"""Progress, stalls and failure signatures: activity is not progress."""

from harness import Case, contract, predicate

ROOMY = {"max_stalls": 99, "max_iterations": 99}


class Reported(Case):
    """A goal whose check prints src/alpha/report, and passes once that is gone."""

    def begin(self, report, limits=ROOMY, **fields):
        self.write("src/alpha/report", report)
        check = predicate("alpha", "sh", "-c", "! cat src/alpha/report", **fields)
        self.init(contract("alpha", "beta", predicates=[check, predicate("beta")], limits=limits))
        self.verify(code=1)

    def attempt(self, report):
        """The goal's stalls after a delivery that leads to this report."""
        if self.statuses()["alpha"] != "active":
            self.claim()
        self.write("src/alpha/report", report)
        self.record()
        self.verify(code=1)
        return self.status("counters")["stalls"]

    def stall(self, name):
        self.claim(name)
        self.record(name, "no-progress")


def tap(passing, failing):
    lines = [
        f"{'ok' if number < passing else 'not ok'} {number + 1} - t{number}" for number in range(passing + failing)
    ]
    return "\n".join(["TAP version 13", *lines, f"1..{len(lines)}\n"])


class Measures(Reported):
    def test_fewer_failures_than_last_time_are_progress(self):
        self.begin("FAIL\n" * 5)
        self.assertEqual([self.attempt("FAIL\n" * count) for count in (5, 6, 4, 4)], [1, 2, 0, 1])

    def test_more_passing_tests_are_progress(self):
        self.begin(tap(1, 2))
        self.assertEqual([self.attempt(tap(*counts)) for counts in [(1, 2), (2, 2), (2, 2)]], [1, 0, 1])

    def test_fewer_failures_among_fewer_tests_are_none(self):
        self.begin(tap(2, 4))
        self.assertEqual(self.attempt(tap(2, 1)), 1)

    def test_a_run_that_broke_before_its_tests_gives_no_measure(self):
        self.begin(tap(2, 4))
        self.assertEqual(self.attempt("error: unexpected token\n"), 1)
        self.assertIsNone(self.status("predicates")[0]["evidence"]["measure"])
        self.assertEqual([self.attempt(tap(2, 4)), self.attempt(tap(3, 3))], [2, 0])

    def test_a_metric_has_its_direction(self):
        for direction, stalls in ("min", [1, 2, 0]), ("max", [1, 0, 1]):
            self.new_project(direction)
            self.begin("size 10", metric={"pattern": r"size (\S+)", "direction": direction})
            self.assertEqual([self.attempt(f"size {size}") for size in (10, 10.5, 9)], stalls)


class Stalls(Reported):
    def test_each_way_of_ending_without_progress_adds_one(self):
        self.begin("FAIL\n")
        self.stall("alpha")
        self.claim()
        self.record(outcome="failure --failure-signature one")
        self.cli("retry --task alpha --failure-signature one --action again")
        self.assert_counters(stalls=2)
        self.assertEqual(self.attempt("FAIL still\n"), 3)
        self.verify(code=1)
        self.cli("retry --task alpha --failure-signature two --action again")
        self.assert_counters(stalls=3, iterations=3)

    def test_a_delivery_that_is_dropped_unverified_adds_one(self):
        self.begin("FAIL\n")
        self.claim()
        self.record()
        self.assert_counters(stalls=0)
        self.record()
        self.assert_counters(stalls=1)
        self.cli("retry --task alpha --failure-signature unchecked --action again")
        self.assert_counters(stalls=2, iterations=2)

    def test_a_pass_is_progress_only_the_first_time(self):
        self.begin("FAIL\n")
        self.stall("alpha")
        self.fix("beta")
        self.verify("beta")
        self.assert_counters(stalls=0)
        self.stall("alpha")
        self.verify("beta")
        self.assert_counters(stalls=1)

    def test_a_task_verified_for_the_first_time_is_progress(self):
        self.begin("FAIL\n")
        self.fix("beta")
        self.verify("beta")
        self.stall("alpha")
        self.deliver("beta")
        self.assert_counters(stalls=1)
        self.checkpoint("beta")
        self.assert_counters(stalls=0)
        self.assertEqual(self.status("tasks")[0]["stalls"], 1)

    def test_progress_forgets_the_signatures_of_its_task(self):
        self.begin("FAIL\n" * 3)
        retry = "retry --task alpha --failure-signature same --action again"
        for failures, status in (3, "runnable"), (2, "runnable"), (2, "blocked"):
            self.attempt("FAIL\n" * failures)
            self.cli(retry)
            self.assertEqual(self.statuses()["alpha"], status)

    def test_a_task_at_its_own_limit_is_blocked_and_the_others_go_on(self):
        self.begin("FAIL\n", {**ROOMY, "max_task_stalls": 2})
        for name in "alpha", "beta", "alpha":
            self.stall(name)
        self.assertEqual(self.statuses(), {"alpha": "blocked", "beta": "runnable"})
        self.cli("decide", code=1)

    def test_a_person_who_adopts_a_violation_lifts_a_blocker(self):
        self.begin("FAIL\n")
        self.stall("alpha")
        self.write("src/alpha/harmless", "")
        self.cli("approve --change src/alpha/harmless")
        self.assert_counters(stalls=1)
        self.write("docs/guide.md", "Edited.")
        self.cli("approve --change docs/guide.md")
        self.assert_counters(stalls=0)
        self.assertEqual(self.status("tasks")[0]["stalls"], 0)

    def test_notes_messages_and_phases_are_no_progress(self):
        self.begin("FAIL\n")
        self.stall("alpha")
        for line in "note 'All done!'", "steer 'Keep going'", "phase verifying":
            self.cli(line)
        self.assert_counters(stalls=1)


class Signatures(Reported):
    def signature_of(self, report):
        self.write("src/alpha/report", report)
        return self.signature()

    def test_colours_times_addresses_and_temporary_paths_do_not_count(self):
        self.begin("")
        first = self.signature_of("error: lost 0x7ffe1234abcd in /tmp/tmpa1b2/x after 0.31s\n")
        self.assertRegex(first, "^check-alpha:1:.*lost")
        self.assertEqual(
            self.signature_of("\x1b[31merror\x1b[0m: lost 0x55d0aaaa0000 in /tmp/tmpzz9/x after 12.7s\n"), first
        )
        self.assertNotEqual(self.signature_of("error: found 0x7ffe1234abcd in /tmp/tmpa1b2/x after 0.31s\n"), first)

    def test_the_names_of_failing_tests_come_before_error_lines(self):
        self.begin("")
        first = self.signature_of(f"error: one thing\n{tap(1, 2)}")
        self.assertEqual(self.signature_of(f"error: another\n{tap(1, 2)}"), first)
        self.assertNotEqual(self.signature_of(f"error: one thing\n{tap(2, 1)}"), first)
