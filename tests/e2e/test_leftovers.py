"""Processes that an agent or a check leaves running outside its process group."""

import shlex
import subprocess

from harness import CHECK, FIX, Case, alive


class Leftovers(Case):
    def daemon(self, name, prelude=":", start="setsid"):
        """A line of shell that starts a daemon, unless it has been started before, and waits for its pid."""
        pid = shlex.quote(str(self.out / f"{name}.pid"))
        program = self.script(f"{name}-daemon", f"{prelude}; echo $$ > {pid}; exec sleep 600")
        return f"[ -e {pid} ] || {start} {program} > /dev/null 2>&1 &\nuntil [ -s {pid} ]; do sleep 0.05; done\n"

    def noting_whether_alive(self, name):
        """A line of shell that adds "alive" or "gone" to the file `seen`."""
        state = f'$(cut -d" " -f3 "/proc/$(cat "$OUT/{name}.pid")/stat" 2> /dev/null)'
        return f'case {state} in ""|Z) echo gone;; *) echo alive;; esac >> "$OUT/seen"\n'

    def assert_ended_before_the_check(self, **how):
        check = self.script(
            "watch", f'if [ -e "$OUT/server.pid" ]; then {self.noting_whether_alive("server")}fi; {CHECK}'
        )
        self.drive(self.agent(self.daemon("server", **how) + FIX), check=check)
        self.assertEqual(set(self.noted("seen").split()), {"gone"})

    def test_an_agents_server_is_gone_before_the_check(self):
        self.assert_ended_before_the_check()

    def test_so_is_one_that_ignores_sigterm(self):
        self.assert_ended_before_the_check(prelude="trap '' TERM")

    def test_so_is_one_that_has_lost_its_environment(self):
        self.assert_ended_before_the_check(start="env -i PATH=/usr/bin:/bin setsid")

    def build(self):
        """A check that starts a build daemon in its first run."""
        return self.script("build", self.daemon("build") + self.noting_whether_alive("build") + CHECK)

    def test_a_checks_daemon_serves_every_check_and_ends_with_the_goal(self):
        self.drive(self.agent(f"[ $N = 1 ] && echo 1 > src/alpha/step.txt || {{ {FIX}; }}"), check=self.build())
        self.assertEqual(self.noted("seen").split(), ["alive"] * 3)
        self.assertFalse(alive(self.pid("build")))
        self.assertEqual(list((self.folder / "children").iterdir()), [])

    def test_it_ends_with_a_runner_that_stops_before_the_goal_does(self):
        self.drive(self.agent("true"), check=self.build(), code=11)
        self.assertFalse(alive(self.pid("build")))

    def test_it_ends_when_no_goal_comes_of_the_baseline(self):
        self.fix()
        self.drive(self.agent("true"), "--if-failing", check=self.build())
        self.assertFalse(alive(self.pid("build")))

    def test_under_hooks_it_ends_with_the_goal_and_nothing_of_the_session_does(self):
        own = subprocess.Popen(["sleep", "600"], cwd=self.project, env=self.env, start_new_session=True)
        self.addCleanup(own.wait)
        self.addCleanup(own.kill)
        self.cli("init Mend --review-if-suspect --check", self.build())
        self.cli("attach --session owner")
        self.assertIsNotNone(self.stop())
        self.assertTrue(alive(self.pid("build")))
        self.fix()
        self.assertIsNone(self.stop())
        self.assertEqual(set(self.noted("seen").split()), {"alive"})
        self.assertFalse(alive(self.pid("build")))
        self.assertIsNone(own.poll())

    def test_it_ends_when_the_goal_is_cancelled(self):
        self.cli("init Mend --check", self.build())
        self.assertTrue(alive(self.pid("build")))
        self.cli("cancel --reason Enough")
        self.assertFalse(alive(self.pid("build")))
