"""A runner that is killed at seeded moments, and started again each time."""

import fcntl
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from harness import FIX, FIX_TASK, HANG, Case, alive, contract, predicate, task, usage

PATIENT = {"max_stalls": 1000, "max_repeats": 1000}

# It holds a lock for as long as it lives, and lives on if its runner does not.
LOCK = 'echo $$ > "$OUT/$$.pid"; exec 9> "$OUT/$RAPHAEL_TASK.lock"; flock -n 9 || echo $N >> "$OUT/overlaps"'
SPEND = f'{usage(10)}; echo $N >> "$OUT/spent"'
PIECES = 'for n in 1 2 3 4 5 6 7 8; do echo $$ > "src/$RAPHAEL_TASK/piece-$n"; done'
LINGER = "sleep 0.03; kill -0 $PPID 2> /dev/null || exec sleep 120"


@pytest.mark.unsanitized
class Kills(Case):
    kills = 6

    def setUp(self):
        super().setUp()
        self.random = random.Random(1)

    def kill_within(self, runner, seconds):
        """Whether the runner was still there to be killed. Its agents and its git commands are left running."""
        with suppress(subprocess.TimeoutExpired):
            runner.child.wait(self.random.uniform(0, seconds))
        runner.kill()
        return runner.expect((-signal.SIGKILL, 0, 10)).code < 0

    def time_a_run(self, agent, options, goal, code):
        """The moments are drawn from this span, so that they cover a run on any machine."""
        began = time.monotonic()
        self.drive(agent, options, goal=goal, code=code)
        return time.monotonic() - began

    def assert_all_counted(self, agent):
        counters = self.status("counters")
        self.assertGreaterEqual(counters["iterations"], agent.calls)
        self.assertGreaterEqual(counters["tokens"], 10 * len(self.noted("spent").split()))
        self.assertEqual(self.noted("overlaps"), "")
        self.assertEqual([pid for path in self.out.glob("*.pid") if alive(pid := path.stem)], [])

    def test_the_limit_holds_and_two_agents_never_meet(self):
        """The goal is given two more iterations whenever it has none, so the limit is met again and again."""
        limit, kills = 2, 0
        goal = contract(limits={"max_iterations": limit, **PATIENT})
        agent = self.agent(f'{SPEND}; echo $N >> src/alpha/work; [ -e "$OUT/mend" ] && {FIX}; {LINGER}', LOCK)
        span = self.time_a_run(agent, "", goal, code=10)
        while kills < self.kills:
            if self.status("outcome") == "exhausted":
                self.assert_all_counted(agent)
                limit += 2
                self.cli(f"amend --max-iterations {limit} --reason more")
            kills += self.kill_within(self.launch(agent, goal=goal), span)
            self.assertLessEqual(agent.calls, limit)
            self.assert_sound()
        self.drive(agent, goal=goal, code=10)
        self.assert_counters(iterations=limit)
        self.cli(f"amend --max-iterations {limit + 1} --reason more")
        (self.out / "mend").touch()
        self.drive(agent, goal=goal)
        self.assert_all_counted(agent)
        print(f"{kills} kills, {agent.calls} calls under a limit of {limit + 1}")

    def kill_runs_in_worktrees(self, options, goal, work, lock=LOCK):
        """Takes the goal to success in one project after another. Each agent leaves a mark, and then does `work`."""
        body = f'{SPEND}; echo "call $$." > "src/$RAPHAEL_TASK/$$"; echo $$ >> "$OUT/done"; {work}; {LINGER}'
        span, kills = self.time_a_run(self.agent(body), options, goal, code=0), 0
        while kills < self.kills / 2:
            self.new_project(f"project-{self.random.getrandbits(32)}")
            for name in "spent", "done":
                (self.out / name).unlink()
            agent = self.agent(body, lock)
            while self.kill_within(self.launch(agent, options, goal), span) and kills < self.kills / 2:
                kills += 1
                self.cli("audit", code=(0, 3))  # 3: it was killed before there was a goal
            self.drive(agent, options, goal=goal)
            self.assert_sound()
            self.assert_all_counted(agent)
            self.assertEqual(self.git("worktree", "list").count("\n"), 1)
            self.assertEqual([*self.home.glob(".local/share/raphael/workers/*/*")], [])
            kept = "".join(path.read_text() for path in [*self.project.glob("src/*/*"), *self.folder.rglob("*.patch")])
            self.assertEqual([pid for pid in self.noted("done").split() if f"call {pid}." not in kept], [])
            self.assertEqual(self.noted("half-merged"), "")

    def goal_that_sees_half_merges(self, *names):
        """Agents write the same mark into each of a task's PIECES, so its check can tell a mixture."""
        check = self.script(
            "check",
            """for task in src/*/; do
                case $(cat $task/piece-* 2> /dev/null | uniq -c | awk '{ print $1 }') in
                '' | 8) ;; *) echo $task >> "$OUT/half-merged";; esac
            done; sh tests/check.sh $1""",
        )
        return contract(
            *names,
            predicates=[predicate(name, check, name) for name in names],
            tasks=[task(name, scope=["src"]) for name in names],
            limits={"max_iterations": 1000, **PATIENT},
        )

    def test_a_parallel_run_resumes_and_leaves_no_worktree(self):
        goal = contract("alpha", "beta", "gamma", limits={"max_iterations": 1000, **PATIENT})
        self.kill_runs_in_worktrees("--parallel 3", goal, FIX_TASK)

    def test_a_race_resumes_and_no_check_meets_half_of_an_attempt(self):
        work = f"{PIECES}; [ $((RAPHAEL_ITERATION % 5)) != 0 ] || {FIX}"
        self.kill_runs_in_worktrees(
            "--best-of 3", self.goal_that_sees_half_merges("alpha"), work, LOCK.replace("TASK", "SLOT")
        )

    def test_merges_and_conflicts_resume(self):
        work = f"{PIECES}; {FIX_TASK}; [ $RAPHAEL_TASK = gamma ] || echo $RAPHAEL_TASK >> src/shared"
        goal = self.goal_that_sees_half_merges("alpha", "beta", "gamma")
        self.kill_runs_in_worktrees("--parallel 3 --optimistic", goal, work)
        self.assertEqual(set(self.read("src/shared").split()), {"alpha", "beta"})

    @pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
    def test_a_lock_that_outlives_its_runner_for_a_moment_is_waited_for(self):
        self.drive(self.agent("kill -KILL $PPID"), code=-signal.SIGKILL)
        path = self.folder / "runner.lock"

        def is_waiting():
            with suppress(OSError):
                return path in map(Path.readlink, Path(f"/proc/{runner.child.pid}/fd").iterdir())

        with open(path, "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            runner = self.launch(self.agent(FIX))
            self.until(is_waiting, runner)
        runner.expect(0)

    def test_what_a_check_wrote_before_it_was_stopped_is_no_violation(self):
        check = self.script("check", f"echo half > a.out; {HANG}")
        self.init(contract(predicates=[predicate("alpha", check)]))
        verify = self.start("verify")
        self.pid("hung", verify)
        verify.child.terminate()
        verify.expect((1, 128 + signal.SIGTERM))
        self.assertEqual(self.status("violations"), [])


@pytest.mark.long
class AHundredKills(Kills):
    kills = 100
