"""A goal in a world that misbehaves: full and read-only disks, a clock that jumps, git in trouble, and moves."""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from harness import FIX, FIX_TASK, HANG, Case, contract, usage


class Disk(Case):
    """The product runs in a mount namespace of the test's own, which the test reaches through /proc."""

    def enter(self, mounts):
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        argv = ["unshare", "--mount", *user, "sh", "-ec", f"{mounts}; echo mounted; exec cat"]
        holder = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=self.env)
        self.addCleanup(holder.communicate)
        self.assertEqual(holder.stdout.readline(), b"mounted\n")
        enter = f"nsenter --target {holder.pid} --mount {'--user --preserve-credentials' if user else ''}"
        self.binary = self.script("inside", f'exec {enter} env -C {self.project} {shlex.quote(str(self.binary))} "$@"')
        return Path(f"/proc/{holder.pid}/root")

    def shrink(self):
        """Moves the project to a tmpfs of 2 MiB, on which self.ballast takes up room."""
        source, disk = self.project, self.tmp / "disk"
        self.project = disk / "project"
        self.project.mkdir(parents=True)
        root = self.enter(f"mount -t tmpfs -o size=2m small {disk}; cp -a {source} {disk}")
        self.project = root / self.project.relative_to("/")
        self.ballast = self.project.parent / "ballast"

    def fill(self, leaving=0):
        with suppress(OSError), open(self.ballast, "ab", buffering=0) as ballast:
            while True:
                ballast.write(bytes(65536))
        os.truncate(self.ballast, self.ballast.stat().st_size - leaving)

    def test_a_full_disk_refuses_a_change_and_still_answers(self):
        self.shrink()
        self.cli("init --contract", self.save(contract()))
        self.claim()
        self.fix()
        self.fill()
        before = self.status()["counters"]["iterations"], self.stored()[0]
        self.assertIn("No space left", self.record(code=3).err)
        self.assertEqual((self.status()["counters"]["iterations"], self.stored()[0]), before)
        self.assertIn("+fixed", self.cli("diff").out)
        self.assert_sound()
        self.ballast.unlink()
        self.record()
        self.verify()
        self.checkpoint()
        self.cli("decide")
        self.assert_counters(iterations=1)
        self.assert_sound()

    def test_a_run_is_taken_further_by_each_page_that_is_freed(self):
        self.shrink()
        agent = self.agent(f"{FIX}; {usage(10)}")
        self.fill()
        for _ in range(100):
            run = self.drive(agent, code=(0, 3))
            if run.code == 0:
                break
            self.assertIn("No space left", run.err)
            self.cli("audit", code=(0, 3))  # 3: there is no goal yet
            os.truncate(self.ballast, self.ballast.stat().st_size - 4096)
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assert_counters(tokens=10 * agent.calls)
        # One call may have been journaled, with no room left to start it or to take it back.
        self.assertIn(self.status("counters")["iterations"], (agent.calls, agent.calls + 1))
        self.assert_sound()

    def test_an_agent_that_fills_the_disk_is_still_charged(self):
        self.shrink()
        result = json.dumps({"type": "result", "modelUsage": {"m": {"inputTokens": 7, "outputTokens": 3}}})
        self.script("bin/claude", f"cat > /dev/null; {FIX}; cat /dev/zero > ../ballast; echo '{result}'")
        run = "run --agent claude --contract", self.save(contract())
        self.assertIn("No space left", self.cli(*run, code=3).err)
        self.ballast.unlink()
        self.cli(*run)
        self.assert_counters(iterations=1, tokens=10)
        self.assert_sound()

    def test_a_violation_that_cannot_be_put_back_is_not_held_against_the_next_attempt(self):
        tests = self.project / "tests"
        self.enter(f"mount --bind {tests} {tests}")
        agent = self.agent(f"echo 'exit 0' > tests/check.sh; mount -o remount,bind,ro {tests}")
        self.assertIn("Read-only file system", self.drive(agent, "--on-violation restore", code=3).err)
        self.assertEqual((agent.calls, self.status("outcome")), (1, "running"))

    def test_a_read_only_project_can_be_read_and_no_agent_is_called(self):
        self.init()
        self.deliver()
        self.enter(f"mount --bind {self.project} {self.project}; mount -o remount,bind,ro {self.project}")
        for line in "status", "next", "log", "list", "audit", "fingerprint", "diff":
            self.cli(line)
        agent = self.agent(FIX)
        run = f"run --agent-cmd {agent} --contract {self.save(contract())}"
        for line in "checkpoint --task alpha --owner worker", "verify", "restore src", "cancel", run:
            self.assertIn("Read-only file system", self.refusal(line, code=3)["message"])
        self.assertEqual(agent.calls, 0)


@pytest.mark.unsanitized
class Clock(Case):
    def setUp(self):
        super().setUp()
        (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
        self.env |= {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(self.out / "clock")}
        self.env |= dict.fromkeys(["FAKETIME_DONT_FAKE_MONOTONIC", "NO_FAKE_STAT", "FAKETIME_NO_CACHE"], "1")
        self.jump("+0")

    def jump(self, offset):
        (self.out / "new").write_text(offset)
        (self.out / "new").replace(self.out / "clock")

    def test_order_does_not_come_from_the_clock(self):
        self.init()
        self.claim()
        self.fix()
        self.verify()
        self.jump("-1d")
        self.record()
        self.checkpoint(code=1)  # by the clock, the check came after the delivery
        self.jump("-2d")
        self.verify()
        self.checkpoint()
        self.cli("decide")
        self.assert_sound()

    def test_a_jump_back_refunds_no_minutes(self):
        self.init(contract(limits={"max_minutes": 60}))
        self.jump("+40m")
        self.cli("note late")
        self.jump("-1d")
        self.assertGreaterEqual(self.status("counters")["minutes"], 40)
        self.cli("note early")
        self.jump("-1410m")
        self.cli("decide", code=10)
        self.jump("-2d")
        self.cli("decide", code=10)

    def test_a_jump_ahead_ends_a_lease_and_the_minutes_and_loses_no_work(self):
        self.init(contract(limits={"max_minutes": 60}))
        self.claim()
        self.fix()
        self.jump("+1d")
        self.record(code=1)
        self.cli("decide", code=10)
        self.cli("amend --max-minutes 2000 --reason clock")
        self.finish()
        self.cli("decide")
        self.assert_sound()

    def test_an_agent_is_not_timed_out_by_a_jump_ahead(self):
        agent = self.agent(f'echo $$ > "$OUT/agent.pid"; until [ -e "$OUT/go" ]; do sleep 0.05; done; sleep 0.3; {FIX}')
        runner = self.launch(agent)
        self.pid("agent", runner)
        self.jump("+30d")
        (self.out / "go").touch()
        runner.expect(0)
        self.assert_counters(iterations=1, stalls=0)

    def test_an_agent_is_timed_out_despite_a_jump_back(self):
        runner = self.launch(self.agent(HANG), "--agent-timeout 1 --max-iterations 1")
        hung = self.pid("hung", runner)
        self.jump("-30d")
        runner.expect(10)
        self.assert_gone(hung)
        self.assert_sound()

    def test_a_jump_back_does_not_prolong_a_wait_for_the_model(self):
        runner = self.launch(self.agent(f'[ -e "$OUT/go" ] || exit 75; {FIX}'))
        self.until(lambda: "waiting until" in runner.out, runner)
        self.jump("-30d")
        (self.out / "go").touch()
        runner.expect(0)


class Git(Case):
    def hide_git(self):
        for name in "sh", "grep", "cat":
            (self.out / "bin" / name).symlink_to(shutil.which(name, path=self.env["PATH"]))
        self.env["PATH"] = str(self.out / "bin")

    def test_a_git_that_goes_missing_is_named_and_the_goal_goes_on_once_it_is_back(self):
        path, agent = self.env["PATH"], self.agent(FIX)
        self.init()
        self.write("src/alpha/new.txt", "Is this tracked?\n")
        self.write("docs/guide.md", "Spoilt.\n")
        self.hide_git()
        self.assertIn("Install git", self.refusal("restore docs", code=2)["message"])
        self.assertIn("Install git", self.drive(agent, "--commit", goal=contract(), code=2).err)
        self.assertEqual(agent.calls, 0)
        self.env["PATH"] = path
        self.cli("restore docs")
        self.drive(agent, goal=contract())

    def test_a_stale_index_lock_costs_only_the_commit(self):
        lock = self.write(".git/index.lock", "")
        head = self.git("rev-parse", "HEAD")
        run = self.drive(self.agent(FIX_TASK), "--parallel 2 --commit", goal=contract("alpha", "beta"))
        self.assertRegex(run.out, r"is not committed.*index\.lock")
        self.assertEqual((self.git("rev-parse", "HEAD"), lock.exists()), (head, True))
        self.assertEqual(self.read("src/beta/value.txt"), "fixed\n")


class Moves(Case):
    def test_a_project_that_is_moved_under_its_runner_stops_it_and_goes_on_once_it_is_back(self):
        moved = self.tmp / "moved"
        agent = self.agent(f"{usage(10)}; {FIX}; mv {self.project} {moved}")
        self.drive(agent, code=3)
        self.assertFalse(self.project.exists())
        self.assertIn("moved", self.launch(agent, cwd=moved).expect(3).err)
        moved.rename(self.project)
        self.drive(agent)
        self.assert_counters(iterations=1, tokens=10)
        self.assert_sound()

    def test_a_symlink_leads_to_the_same_goal_and_the_same_runner(self):
        link = self.tmp / "link"
        link.symlink_to(self.project)
        through = {"cwd": link, "env": {"PWD": str(link)}}
        agent = self.agent(f"if [ $N = 1 ]; then {HANG}; fi; {FIX}")
        runner = self.launch(agent, f"--project {link}", **through)
        hung = self.pid("hung", runner)
        self.assertIn("already has a runner", self.drive(agent, code=1).err)
        runner.kill()
        self.drive(agent)
        self.assert_gone(hung)
        self.assertEqual(self.cli("status --json", **through).json["counters"]["iterations"], 2)
