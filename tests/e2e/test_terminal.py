"""Ctrl-Z, a terminal or a pipe that takes no output, and signals during a slow git call."""

import json
import os
import signal
import termios
import time
from datetime import UTC, datetime, timedelta

from harness import CHECK, FIX, HANG, Case, process_state, usage

AWAIT_GO = 'until [ -e "$OUT/go" ]; do sleep 0.05; done'


def as_a_shells_job():
    os.setpgrp()
    signal.signal(signal.SIGTSTP, signal.SIG_DFL)


JOB = {"start_new_session": False, "preexec_fn": as_a_shells_job}


class Suspending(Case):
    def suspend(self, job, *pids):
        os.killpg(job.child.pid, signal.SIGTSTP)
        self.until(lambda: process_state(job.child.pid) == "T", job)
        # A shell whose child was stopped between vfork and exec waits for it, in state D.
        self.until(lambda: all(process_state(pid) in "TD" for pid in pids), job)

    def go_on(self, job):
        (self.out / "go").touch()
        os.killpg(job.child.pid, signal.SIGCONT)

    def test_the_agent_and_what_left_its_group_stop_and_go_on_with_the_runner(self):
        tool = self.script("tool", f'echo $$ > "$OUT/tool.pid"; {AWAIT_GO}')
        agent = self.agent(f'echo $$ > "$OUT/agent.pid"; setsid --wait {tool}; {FIX}')
        job = self.launch(agent, **JOB)
        pids = self.pid("agent", job), self.pid("tool", job)
        for _ in range(2):
            self.suspend(job, *pids)
            os.killpg(job.child.pid, signal.SIGCONT)
            self.until(lambda: "T" not in map(process_state, pids), job)
        self.go_on(job)
        job.expect(0)
        self.assert_counters(iterations=1)

    def test_a_shell_that_is_starting_a_program_stops_too(self):
        job = self.launch(self.agent('echo $$ > "$OUT/agent.pid"; while :; do /bin/true; done'), **JOB)
        pid = self.pid("agent", job)
        for _ in range(15):
            self.suspend(job, pid)
            self.go_on(job)
            self.until(lambda: process_state(pid) != "T", job)

    def test_what_changes_meanwhile_is_the_persons(self):
        before = "echo early > src/early.txt; raphael note begun"
        agent = self.agent(f'{before}; echo $$ > "$OUT/agent.pid"; {AWAIT_GO}; {FIX}')
        job = self.launch(agent, "--commit --allow src --on-violation restore", **JOB)
        self.suspend(job, self.pid("agent", job))
        self.write("docs/guide.md", "Mine\n")
        self.write("src/mine.txt", "Mine\n")
        self.go_on(job)
        job.expect(0)
        self.assertEqual(self.git("show", "--name-only", "--format="), "src/alpha/value.txt\nsrc/early.txt\n")
        self.assertEqual(self.git("status", "--porcelain"), " M docs/guide.md\n?? src/mine.txt\n")
        self.assert_sound()

    def test_no_agent_goes_on_on_another_branch(self):
        job = self.launch(self.agent(HANG), **JOB)
        self.suspend(job, self.pid("hung", job))
        self.git("switch", "--create", "other")
        self.go_on(job)
        self.assertIn("now on other", job.expect(13).text)

    def test_an_agent_that_is_suspended_with_the_states_lock_holds_nothing_up(self):
        holder = self.script("holder", f'echo $$ > "$OUT/holder.pid"; {AWAIT_GO}')
        job = self.launch(self.agent(f'flock "$RAPHAEL_STATE.lock" {holder}; {FIX}'), **JOB)
        self.suspend(job, self.pid("holder", job))
        self.go_on(job)
        job.expect(0)

    def test_a_check_stops_with_verify(self):
        check = self.script("slow", f'[ -e "$OUT/armed" ] && echo $$ > "$OUT/check.pid" && {AWAIT_GO}; {CHECK}')
        self.cli("init Mend --check", check)
        self.fix()
        (self.out / "armed").touch()
        job = self.start("verify", **JOB)
        self.suspend(job, self.pid("check", job))
        self.go_on(job)
        job.expect(0)

    def test_suspended_time_counts_against_no_timeout_and_not_against_the_goals_minutes(self):
        agent = self.agent(f'echo $$ > "$OUT/agent.pid"; {AWAIT_GO}; sleep 0.3; {FIX}')
        job = self.launch(agent, "--agent-timeout 5 --idle-timeout 5 --max-minutes 0.1 --max-iterations 1", **JOB)
        self.suspend(job, self.pid("agent", job))
        minutes = self.status("counters")["minutes"]
        time.sleep(6)  # the condition is that the limits have passed
        self.cli("steer onward")  # another process counts alike
        self.assertEqual(self.status("counters")["minutes"], minutes)
        self.go_on(job)
        self.assertIn("the worker finished", job.expect(0).out)

    def test_a_deadline_that_passes_meanwhile_stops_the_agent(self):
        deadline = datetime.now(UTC) + timedelta(seconds=5)
        job = self.launch(self.agent(HANG), f"--deadline {deadline:%Y-%m-%dT%H:%M:%SZ}", **JOB)
        self.suspend(job, self.pid("hung", job))
        self.until(lambda: datetime.now(UTC) > deadline + timedelta(seconds=1))
        self.go_on(job)
        self.assertIn("the budget is used up", job.expect(10).out)

    def test_a_suspended_job_that_is_killed_leaves_no_agent(self):
        job = self.launch(self.agent(HANG), **JOB)
        hung = self.pid("hung", job)
        self.suspend(job, hung)
        os.killpg(job.child.pid, signal.SIGTERM)  # as `kill %1` does
        os.killpg(job.child.pid, signal.SIGCONT)
        job.expect(128 + signal.SIGTERM)
        self.assert_gone(hung)


class OutputThatIsNotRead(Case):
    SPENDER = f'echo $$ > "$OUT/agent.pid"; echo working; {usage(50000)}; exec sleep 120'

    def full_pipe(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        os.set_blocking(writer, False)
        with self.assertRaises(BlockingIOError):
            while True:
                os.write(writer, b"\n" * 4096)
        os.set_blocking(writer, True)
        return reader, writer

    def test_limits_hold_after_ctrl_s(self):
        screen, device = os.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, device)
        termios.tcflow(device, termios.TCOOFF)
        run = self.launch(self.agent(self.SPENDER), "--max-tokens 500", stdout=device, stderr=device)
        self.assert_gone(self.pid("agent", run))
        self.until(lambda: self.status("outcome") == "exhausted", run)
        termios.tcflow(device, termios.TCOON)
        run.expect(10)

    def test_a_late_reader_gets_every_line_in_order(self):
        reader, writer = self.full_pipe()
        run = self.launch(self.agent(self.SPENDER), "--max-tokens 500", stdout=writer)
        os.close(writer)
        self.assert_gone(self.pid("agent", run))
        with open(reader, closefd=False) as stream:
            self.assertRegex(stream.read(), r"(?s)baseline.*the budget is used up.*[Ee]xhausted")
        run.expect(10)

    def test_a_signal_ends_a_runner_whose_output_is_stuck(self):
        _, writer = self.full_pipe()
        self.addCleanup(os.close, writer)
        run = self.launch(self.agent(HANG), stdout=writer, stderr=writer)
        hung = self.pid("hung", run)
        run.child.terminate()
        run.expect(128 + signal.SIGTERM)
        self.assert_gone(hung)
        self.assert_sound()

    def test_json_stays_whole_while_stderr_is_stuck(self):
        reader, writer = self.full_pipe()
        run = self.launch(self.agent(f'echo $$ > "$OUT/agent.pid"; {FIX}'), "--json", stderr=writer)
        os.close(writer)
        self.pid("agent", run)
        self.until(lambda: self.status("outcome") == "succeeded", run)
        with open(reader, closefd=False) as stream:
            stream.read()
        self.assertEqual(json.loads(run.expect(0).out)["outcome"], "succeeded")


class SlowGit(Case):
    def test_a_signal_ends_the_checkout_of_a_worktree(self):
        self.commit({".gitattributes": "*.md filter=download\n"})
        self.git("config", "filter.download.smudge", self.script("download", HANG))
        run = self.launch(self.agent(FIX), "--worktree")
        hung = self.pid("hung", run)
        run.child.terminate()
        run.expect(128 + signal.SIGTERM)
        self.assert_gone(hung)
        self.assertEqual(self.git("worktree", "list").count("\n"), 1)
