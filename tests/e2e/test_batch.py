"""`raphael batch` on this machine, and the manifests that it makes for a cluster."""

import json
import shutil
import signal

from harness import FIX_TASK, HANG, STUBBORN_CHILD, Case, alive, contract, process_state, usage

NAMES = ("alpha", "beta", "gamma")


class BatchCase(Case):
    def contracts(self, names=NAMES, **more):
        return [
            self.write(self.out / f"{name}.json", json.dumps(contract(name, goal_id=name, **more))) for name in names
        ]

    def batch(self, agent, options="--json", names=NAMES, **more):
        return self.start(f"batch {options} --agent-cmd", agent, *self.contracts(names), **more)

    def outcomes(self, process):
        return {goal["goal_id"]: goal["outcome"] for goal in process.json["goals"]}


class Goals(BatchCase):
    def test_each_goal_ends_on_its_own_branch_and_one_failure_stops_no_other(self):
        done = self.batch(self.agent(f"[ $RAPHAEL_TASK = beta ] || {FIX_TASK}"), "--json --jobs 2").expect(1)
        self.assertEqual(self.outcomes(done), {"alpha": "succeeded", "beta": "blocked", "gamma": "succeeded"})
        changed = self.git("diff", "--name-only", "main", done.json["goals"][2]["branch"])
        self.assertEqual((changed, self.git("status", "--porcelain")), ("src/gamma/value.txt\n", ""))

    def test_jobs_run_at_once_and_no_more_than_were_asked_for(self):
        wait = 'until [ -e "$OUT/go" ]; do sleep 0.05; done'
        agent = self.agent(f"{wait}; {FIX_TASK}")
        batch = self.batch(agent, "--jobs 2")
        self.until(lambda: agent.calls == 2, batch)
        self.assertNotIn("gamma: started", batch.out)
        (self.out / "go").touch()
        self.assertIn("3 goals: 3 succeeded", batch.expect(0).out)

    def test_a_worktree_that_another_git_is_just_making_fails_no_goal(self):
        half_made = self.project / ".git/worktrees/other"
        for name, text in ("gitdir", f"{self.tmp}/other/.git\n"), ("HEAD", "0" * 40), ("commondir", ""):
            self.write(half_made / name, text)
        fill = f'case "$*" in *"worktree add"*) echo ../.. > {half_made}/commondir;; esac'
        self.script("bin/git", f'{shutil.which("git")} "$@"; code=$?; {fill}; exit $code')
        self.batch(self.agent(FIX_TASK), names=["alpha"]).expect(0)

    def test_a_finished_goal_is_not_repeated_after_its_branch_is_merged_or_a_limit_is_changed(self):
        agent = self.agent(FIX_TASK)
        (goal,) = self.batch(agent, names=["alpha"]).expect(0).json["goals"]
        self.git("merge", goal["branch"])
        self.cli("prune")
        again = self.batch(agent, "--json --max-iterations 7", names=["alpha", "beta"]).expect(0)
        self.assertEqual((agent.tasks, again.json["goals"][0]["branch"]), (["alpha", "beta"], goal["branch"]))

    def test_the_options_of_run_reach_each_goal_as_they_were_typed(self):
        agent = self.agent('printf "%s\\n" "$@" > "$OUT/arguments"')
        words = ["--agent-cmd", agent, *self.contracts(["alpha"]), "--", "--odd", "a b $(c)"]
        done = self.cli("batch --json --max-iterations 1 --max-cost 0.1", *words, code=1)
        self.assertEqual((self.outcomes(done), agent.calls), ({"alpha": "exhausted"}, 1))
        self.assertEqual(self.noted("arguments"), "--odd\na b $(c)")

    def test_the_report_says_why_a_goal_stopped_and_the_table_is_live(self):
        agent = self.agent(f"[ $RAPHAEL_TASK = beta ] || {FIX_TASK}")
        paths = self.contracts(["beta", "alpha"])
        screen = self.on_terminal("batch --agent-cmd", agent, *paths, code=1, env={"NO_COLOR": "1"})
        table, _, report = screen.rpartition("\x1b[J")
        self.assertIn("1 pending, 1 running", table)
        self.assertRegex(report, r"(?s)alpha +succeeded.*raphael/alpha.*beta +blocked.*Why.*Next +raphael ")

    def test_bad_input_is_refused_before_any_agent_call(self):
        agent = self.agent(FIX_TASK)
        (good,) = self.contracts(["alpha"])
        faulty = self.write(self.out / "faulty.json", json.dumps({**contract(), "tasks": []}))
        cases = {
            "faulty.json": [good, faulty],
            "both have the goal_id": [good, good],
            "is no file": [good, "Fix the tests"],
            "either contract files or --label": [],
            "cannot go with --contract": [good, "--check", "true"],
            "needs --image": [good, "--on", "kubernetes"],
            "needs --on kubernetes": [good, "--dry-run"],
            "no git remote": [good, "--pr"],
            "has no option --goal": [good, "--goal", "other"],
        }
        for message, words in cases.items():
            with self.subTest(message):
                self.assertIn(message, self.cli("batch --agent-cmd", agent, *words, code=2).err)
        self.assertEqual(agent.calls, 0)


class Totals(BatchCase):
    def test_the_total_is_for_all_and_outlives_the_command(self):
        agent = self.agent(f"{FIX_TASK}; {usage(100, 1)}")
        for _ in range(2):
            done = self.batch(agent, "--json --total-cost 2").expect(10)
            self.assertEqual((agent.calls, done.json["spent"]), (2, {"tokens": 200, "cost": 2}))
        self.batch(agent, "--total-cost 3").expect(0)
        self.assertEqual(agent.tasks, list(NAMES))

    def test_it_stops_a_goal_between_two_calls_and_a_higher_one_lets_it_go_on(self):
        agent = self.agent(f"{usage(100)}; [ $N = 1 ] || {FIX_TASK}")
        done = self.batch(agent, "--json --total-tokens 100", names=["alpha"]).expect(10)
        self.assertEqual((self.outcomes(done), agent.calls), ({"alpha": "out-of-total"}, 1))
        done = self.batch(agent, "--json --total-tokens 200", names=["alpha"]).expect(0)
        self.assertEqual(done.json["spent"]["tokens"], 200)

    def test_a_goal_that_had_ended_does_not_wait_for_a_higher_one(self):
        agent = self.agent(f"[ $RAPHAEL_TASK = alpha ] || {{ {FIX_TASK}; {usage(100)}; }}")
        for _ in range(2):
            done = self.batch(agent, "--json --total-tokens 100", names=["alpha", "beta"]).expect(1)
            self.assertEqual(self.outcomes(done), {"alpha": "blocked", "beta": "succeeded"})

    def test_goals_that_run_at_once_pass_it_by_no_more_than_their_calls_in_hand(self):
        agent = self.agent(f"{usage(100)}; echo $N > src/$RAPHAEL_TASK/other")
        self.batch(agent, "--jobs 3 --total-tokens 300 --max-stalls 50 --max-repeats 50").expect(10)
        self.assertIn(agent.calls, range(3, 6))

    def test_a_call_that_passes_it_is_stopped(self):
        batch = self.batch(self.agent(f"{usage(500)}; {HANG}"), "--json --total-tokens 100").expect(10)
        self.assertEqual(list(self.outcomes(batch).values()), ["out-of-total", "pending", "pending"])
        self.assert_gone(self.pid("hung"))

    def test_another_contract_buys_no_new_total_but_new_total_does(self):
        agent = self.agent(f"{FIX_TASK}; {usage(100)}")
        self.batch(agent, "--total-tokens 100", names=["alpha"]).expect(0)
        self.batch(agent, "--total-tokens 100", names=["alpha", "beta"]).expect(10)
        self.batch(agent, "--total-tokens 100 --new-total", names=["alpha", "beta"]).expect(0)
        self.assertEqual(agent.tasks, ["alpha", "beta"])


class Stops(BatchCase):
    def test_a_signal_ends_the_agents_and_the_same_command_resumes(self):
        agent = self.agent(f"if [ $N = 2 ]; then {STUBBORN_CHILD}; {HANG}; fi; {FIX_TASK}")
        batch = self.batch(agent)
        hung = self.pid("hung", batch)
        batch.child.send_signal(signal.SIGINT)
        self.assertEqual(list(self.outcomes(batch.expect(130)).values()), ["succeeded", "paused", "pending"])
        self.assertFalse(alive(hung) or alive(self.pid("child")))
        self.batch(agent).expect(0)
        self.assertEqual(agent.tasks, ["alpha", "beta", "beta", "gamma"])

    def test_a_kill_loses_no_spend_and_a_second_command_is_refused_until_then(self):
        agent = self.agent(f"{usage(100)}; [ $N != 1 ] || {{ {HANG}; }}; {FIX_TASK}")
        batch = self.batch(agent, "--total-tokens 200")
        hung = self.pid("hung", batch)
        self.assertIn("another process", self.batch(agent, "--total-tokens 200").expect(1).err)
        batch.kill()
        self.batch(agent, "--total-tokens 200").expect(10)
        self.assert_gone(hung)
        self.assertEqual(agent.tasks, ["alpha", "alpha"])

    def test_ctrl_z_suspends_the_agents(self):
        batch = self.batch(self.agent(HANG), start_new_session=False, process_group=0)
        hung = self.pid("hung", batch)
        batch.child.send_signal(signal.SIGTSTP)
        self.until(lambda: process_state(hung) == process_state(batch.child.pid) == "T")
        batch.child.send_signal(signal.SIGCONT)
        self.until(lambda: process_state(hung) != "T")
        batch.child.send_signal(signal.SIGTERM)
        batch.expect(143)


class Manifests(BatchCase):
    def dry_run(self, *words, code=0):
        return self.cli("batch --on kubernetes --image tools --dry-run", *self.contracts(), *words, code=code)

    def test_a_dry_run_prints_each_goals_objects_with_its_share_and_no_password(self):
        self.git("remote", "add", "origin", "https://me:hunter2@localhost/team/project.git")
        self.assertIn("Push it first", self.dry_run(code=2).err)
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        printed = self.dry_run("--total-cost", "6", "--agent-cmd", "agent $(HOME)")
        items = printed.json["items"]
        self.assertEqual([item["kind"] for item in items], ["PersistentVolumeClaim", "ConfigMap", "Job"] * 3)
        shares = [json.loads(item["data"]["total.json"])["limit"] for item in items[1::3]]
        self.assertEqual(shares, [{"cost_micros": 2_000_000}] * 3)
        self.assertIn("--agent-cmd=agent $$(HOME)", items[2]["spec"]["template"]["spec"]["containers"][0]["args"])
        self.assertNotIn("hunter2", printed.text)
        self.assertFalse((self.home / ".local").exists())
