"""`batch --on kubernetes` with the real kubectl, API server, Job controller and scheduler, and stand-in nodes."""

import json
import os
import signal
import uuid
from contextlib import suppress

import pytest

import harness
import namespaces
from control_plane import ControlPlane
from harness import FIX_TASK, Case, contract, usage
from nodes import Nodes

HANG = 'echo "$POD_NAME $NODE_NAME $$" > "$OUT/$RAPHAEL_TASK.hung"; exec sleep 600'


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    plane = ControlPlane(tmp_path_factory.mktemp("plane"))
    nodes = Nodes(plane, tmp_path_factory.mktemp("nodes"))
    yield plane, nodes
    nodes.stop()
    plane.stop()


class Jobs(Case):
    @pytest.fixture(autouse=True)
    def use_cluster(self, cluster, monkeypatch):
        self.plane, self.nodes = cluster
        monkeypatch.setattr(harness, "PATIENCE", 600)  # a Job waits before it replaces a pod

    def setUp(self):
        super().setUp()
        (self.out / "bin/raphael").symlink_to(self.binary)
        self.nodes.image_env = dict(self.env)
        (self.out / "bin/kubectl").symlink_to(namespaces.program("kubectl"))
        self.env["KUBECONFIG"] = str(self.plane.kubeconfig)
        self.namespace = uuid.uuid4().hex[:8]
        self.plane.call("POST", "/api/v1/namespaces", {"metadata": {"name": self.namespace}})
        self.git("clone", "--bare", ".", self.tmp / "remote.git")
        self.git("remote", "add", "origin", (self.tmp / "remote.git").as_uri())
        self.git("fetch")

    def batch(self, agent, names, options="", **more):
        paths = [
            self.write(self.out / f"{name}.json", json.dumps(contract(name, goal_id=name, **more))) for name in names
        ]
        where = f"--on kubernetes --image tools --namespace {self.namespace}"
        return self.start(f"batch --json {where} {options} --agent-cmd", agent, *paths)

    def hung(self, name, batch):
        pod, node, pid = self.until(lambda: self.noted(f"{name}.hung"), batch).split()
        return pod, node, int(pid)

    def jobs(self):
        listing = self.plane.call("GET", f"/apis/batch/v1/namespaces/{self.namespace}/jobs")["items"]
        return {job["metadata"]["name"]: job for job in listing}

    def outcomes(self, batch):
        return [goal["outcome"] for goal in batch.json["goals"]]

    def cordon(self, node, closed=True):
        self.plane.call("PATCH", f"/api/v1/nodes/{node}", {"spec": {"unschedulable": closed}})

    def test_twenty_goals_with_one_evicted_one_killed_and_one_that_never_ends_hold_the_total(self):
        finishing = ["evicted", "killed", *(f"part{number}" for number in range(17))]
        names, options = [*finishing, "endless"], "--total-cost 40 --max-iterations 99 --max-stalls 99 --max-repeats 99"
        first = f'[ -e "$OUT/$RAPHAEL_TASK.hung" ] || {{ {HANG}; }}'
        fix = f'mkdir -p src/$RAPHAEL_TASK; {FIX_TASK}; echo $NODE_NAME > "$OUT/$RAPHAEL_TASK.node"'
        agent = self.agent(
            f"{usage(100, 1)}; case $RAPHAEL_TASK in evicted|killed) {first};; endless) exit;; esac; {fix}"
        )
        batch = self.batch(agent, names, options)

        pod, _, pid = self.hung("killed", batch)
        os.killpg(self.nodes.running[pod].pid, signal.SIGKILL)
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        pod, node, _ = self.hung("evicted", batch)
        batch.child.send_signal(signal.SIGINT)
        batch.expect(130)
        self.cordon(node)
        self.addCleanup(self.cordon, node, False)
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
        self.plane.call("POST", f"/api/v1/namespaces/{self.namespace}/pods/{pod}/eviction", eviction)
        done = self.batch(agent, names, options).expect(10)

        goals = {goal["goal_id"]: goal for goal in done.json["goals"]}
        self.assertEqual((agent.calls, done.json["spent"]["cost"]), (40, 40))
        self.assertEqual([goals[name]["cost"] for name in ("evicted", "killed", "endless")], [2, 2, 19])
        self.assertNotIn(self.noted("evicted.node"), ("", node))
        for name, failures in ("evicted", 0), ("killed", 1), ("part0", 0):
            (job,) = [job for job in self.jobs().values() if job["metadata"]["labels"]["raphael-loop/goal"] == name]
            self.assertEqual(job["status"].get("failed", 0), failures)
        for name in finishing:
            self.assertEqual(goals[name]["outcome"], "succeeded")
            self.assertEqual(self.git("diff", "--name-only", "main", goals[name]["branch"]), f"src/{name}/value.txt\n")
        self.assertEqual(len(self.git("ls-remote", "--heads", "origin").splitlines()), 1)

    def test_the_total_holds_and_what_one_goal_leaves_goes_to_another(self):
        count = '$(grep -c beta "$OUT/agent0.calls")'
        agent = self.agent(f"{usage(100)}; if [ $RAPHAEL_TASK = alpha ] || [ {count} = 4 ]; then {FIX_TASK}; fi")
        patient = "--max-stalls 9 --max-repeats 9"
        for _ in range(2):
            done = self.batch(agent, ["alpha", "beta"], f"{patient} --total-tokens 400").expect(10)
            self.assertEqual((self.outcomes(done), agent.calls), (["succeeded", "out-of-total"], 4))
        done = self.batch(agent, ["alpha", "beta"], f"{patient} --total-tokens 500").expect(0)
        self.assertEqual((agent.calls, done.json["spent"]["tokens"]), (5, 500))

    def test_a_job_that_is_deleted_costs_its_whole_share(self):
        batch = self.batch(self.agent(HANG), ["alpha"], "--total-tokens 100")
        self.hung("alpha", batch)
        (name,) = self.jobs()
        path = f"/apis/batch/v1/namespaces/{self.namespace}/jobs/{name}"
        self.plane.call("DELETE", path, {"propagationPolicy": "Background"})
        self.assertEqual((self.outcomes(batch.expect(1)), batch.json["spent"]["tokens"]), (["failed"], 100))

    def test_the_job_of_an_earlier_contract_is_no_success_of_the_new_one(self):
        wait = 'echo $POD_NAME $NODE_NAME $$ > "$OUT/alpha.hung"; until [ -e "$OUT/go" ]; do sleep 0.1; done'
        agent = self.agent(f"{wait}; {FIX_TASK}")
        batch = self.batch(agent, ["alpha"])
        self.hung("alpha", batch)
        batch.kill()
        (self.out / "go").touch()
        self.batch(agent, ["alpha"], objective="Mend it better").expect(0)
        self.assertIn("Mend it better", agent.prompt(2))

    def test_a_log_that_cannot_be_read_at_first_loses_no_result(self):
        (self.out / "bin/kubectl").unlink()
        refuse_once = 'case "$*" in *" logs "*) ! mkdir "$OUT/refused" || exit 1;; esac'
        self.script("bin/kubectl", f'{refuse_once}; exec {namespaces.program("kubectl")} "$@"')
        self.batch(self.agent(FIX_TASK), ["alpha"]).expect(0)
        self.assertTrue((self.out / "refused").exists())

    def test_a_cluster_that_refuses_or_a_pod_that_cannot_start_its_agent_says_why(self):
        (goal,) = self.batch("no-such-agent", ["alpha"]).expect(1).json["goals"]
        self.assertIn("no-such-agent", goal["reason"])
        (goal,) = self.batch("agent", ["beta"], "--volume-size huge").expect(1).json["goals"]
        self.assertIn("kubectl apply", goal["reason"])
        (self.out / "bin/kubectl").unlink()
        self.script("bin/kubectl", "echo no context >&2; exit 1")
        self.assertIn("no context", self.batch("agent", ["alpha"]).expect(2).out)
