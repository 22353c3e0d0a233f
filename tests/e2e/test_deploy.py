"""The scripts behind deploy/'s workflow and Job, started as those files start them. Neither engine runs here."""

import json
import signal

import yaml

from harness import FIX, HANG, OBJECTIVE, ROOT, Case, Process, contract, usage

DEPLOY = ROOT / "deploy"


class Engine(Case):
    def setUp(self):
        super().setUp()
        (self.out / "bin/raphael").symlink_to(self.binary)

    def spawn(self, command, *args, **env):
        argv = [word.replace("/usr/share/raphael/deploy", str(DEPLOY)) for word in command]
        process = Process([*argv, *args], self.streams, "", cwd=self.project, env={**self.env, **env})
        self.addCleanup(process.kill)
        return process


class GitHubActions(Engine):
    """The step that runs the goal needs a forge, and is in tests/forge."""

    def report(self):
        steps = yaml.safe_load((DEPLOY / "github-actions.yml").read_text())["jobs"]["goal"]["steps"]
        (script,) = [step["run"] for step in steps if step.get("name") == "Report"]
        env = {"RUNNER_TEMP": str(self.out), "GITHUB_STEP_SUMMARY": str(self.out / "summary")}
        self.spawn(["bash", "-e", "-c", script], **env).expect(0)

    def job(self, agent, code):
        self.drive(agent, goal=contract(limits={"max_iterations": 1}), code=code)
        self.report()
        self.assertIn(OBJECTIVE, self.noted("summary"))
        self.assertIn(OBJECTIVE, self.noted("result/report.html"))
        return json.loads(self.noted("result/status.json"))["outcome"]

    def test_a_success_leaves_a_summary_and_a_patch_that_applies(self):
        self.commit({"src/alpha/dos.txt": "one\r\n"})
        edits = r"printf 'two\r\n' > src/alpha/dos.txt; printf '\0\377' > src/alpha/new.bin"
        self.assertEqual(self.job(self.agent(f"{FIX}; {edits}"), 0), "succeeded")
        self.git("stash", "--include-untracked")
        self.git("apply", self.out / "result/changes.patch")
        self.assertEqual((self.read("src/alpha/value.txt"), self.read("src/alpha/dos.txt")), ("fixed\n", "two\r\n"))
        self.assertEqual((self.project / "src/alpha/new.bin").read_bytes(), b"\0\xff")

    def test_a_false_claim_is_reported_too(self):
        self.assertEqual(self.job(self.agent("echo All done"), 10), "exhausted")
        self.assertIn("exhausted", self.noted("summary").lower())

    def test_a_job_that_made_no_goal_says_so(self):
        self.report()
        self.assertIn("no goal", self.noted("summary"))


class Kubernetes(Engine):
    def setUp(self):
        super().setUp()
        _, job = yaml.safe_load_all((DEPLOY / "kubernetes-job.yml").read_text())
        (self.container,) = job["spec"]["template"]["spec"]["containers"]
        self.final_codes = job["spec"]["podFailurePolicy"]["rules"][0]["onExitCodes"]["values"]
        self.commit({"goals/fix-parser.json": json.dumps(contract(limits={"max_iterations": 3, "max_stalls": 9}))})
        self.volume = self.tmp / "volume"

    def pod(self, agent, repository=None):
        args = [repository or self.project.as_uri(), str(self.volume), *self.container["args"][2:]]
        return self.spawn(self.container["command"], *args, "--agent-cmd", str(agent))

    def test_an_evicted_pod_resumes_with_its_work_and_its_spend(self):
        agent = self.agent(f"{usage(100)}; case $N in 1) echo a > src/alpha/kept;; 2) {HANG};; 3) {FIX};; esac")
        pod = self.pod(agent)
        hung = self.pid("hung", pod)
        pod.child.send_signal(signal.SIGTERM)
        self.assertNotIn(pod.expect(143).code, self.final_codes)
        self.assert_gone(hung)
        for _ in range(2):  # the second stands for a pod that was lost just after its success
            self.pod(agent).expect(0)
        self.project = self.volume
        self.assertEqual((agent.calls, self.read("src/alpha/kept")), (3, "a\n"))
        self.assert_counters(iterations=3, tokens=300)

    def test_a_killed_pod_buys_no_attempt_and_an_outcome_is_not_retried(self):
        agent = self.agent(f'[ "$N" != 1 ] || {{ {HANG}; }}')
        pod = self.pod(agent)
        self.pid("hung", pod)
        pod.kill()
        for _ in range(2):
            self.assertIn(self.pod(agent).expect(10).code, self.final_codes)
        self.assertEqual(agent.calls, 3)

    def test_a_failed_or_unfinished_clone_is_tried_again(self):
        agent = self.agent(FIX)
        self.assertNotIn(self.pod(agent, (self.tmp / "absent").as_uri()).expect(1).code, self.final_codes)
        self.write(self.tmp / "volume.cloning/half", "")
        self.pod(agent).expect(0)
