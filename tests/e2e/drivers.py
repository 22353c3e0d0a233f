"""Three ways to drive one contract with the same scripted agent: the runner, a host's hooks, and the single steps."""

import json
import subprocess
from dataclasses import dataclass, field

from harness import APPROVE, FIX, Case, usage

ANY = (0, 1, 10, 11, 13)
TOKENS = 100  # what each call of an agent spends
WORKER_STEPS = "claim", "work", "restore"
ROLES = {"review": "reviewer", "cleanup": "cleanup", "plan": "planner", **dict.fromkeys(WORKER_STEPS, "worker")}


@dataclass
class Scenario:
    goal: dict
    outcome: str
    counters: dict
    worker: str = FIX
    reviewer: str = APPROVE
    cleanup: str = ""
    planner: str = ""
    options: str = ""  # of `run`; the other drivers take over a goal that was run with them
    score: int = 0  # what a person gives at the visual gate
    files: dict = field(default_factory=dict)
    calls: list = field(default_factory=list)  # the roles that are called, where that matters
    commits: int = 0


class Driven(Case):
    def prepare(self, scenario):
        """Makes the goal with its baseline evidence, and stores the options of `run`. No agent is called."""
        self.scenario = scenario
        self.commit(scenario.files)
        (self.out / "roles").write_text("")
        self.program = self.script(
            "agent",
            f"""echo "$RAPHAEL_ROLE" >> "$OUT/roles"; N=$(grep -c "$RAPHAEL_ROLE" "$OUT/roles"); cat > /dev/null
            {usage(TOKENS)}
            case $RAPHAEL_ROLE in
            worker) :; {scenario.worker}\n;;
            reviewer) :; {scenario.reviewer}\n;;
            cleanup) :; {scenario.cleanup}\n;;
            planner) :; {scenario.planner}\n;;
            esac""",
        )
        self.init(scenario.goal)
        self.cli("verify", code=(0, 1))
        self.cli("ask Ready?")
        self.drive(self.program, scenario.options, goal=scenario.goal, code=13)
        self.cli("resume --no-run", code=1)

    def call(self, step):
        """Runs the agent as the runner would for this step, and returns what it printed."""
        names = {"RAPHAEL_ROLE": ROLES[step["step"]], "RAPHAEL_TASK": step["task"] or ""}
        env = {**self.env, **names, "RAPHAEL_USAGE_FILE": str(self.out / "usage")}
        options = {"cwd": self.project, "env": env, "input": "", "capture_output": True, "text": True}
        return subprocess.run([self.program], check=False, **options).stdout

    def pass_gate(self, step):
        answer = self.call(step)
        if step["step"] == "plan":
            self.cli("plan -", stdin=answer)
        elif step["step"] == "cleanup":
            self.cli("signoff --gate cleanup --by cleanup")
        else:
            review = json.loads(answer)
            findings = [word for finding in review["findings"] for word in ("--finding", finding)]
            self.cli("signoff --gate review --by critic --verdict", review["verdict"], *findings)

    def give_score(self):
        self.cli("signoff --gate visual --by person --score", self.scenario.score)

    def by_runner(self):
        while self.cli("resume", code=ANY).code == 13:
            self.give_score()

    def by_hooks(self):
        self.cli("attach --session owner")
        transcript = self.out / "session.jsonl"
        transcript.write_text("")
        for number in range(40):
            step = self.cli("next --json").json
            if step["step"] == "done":
                return
            if step["step"] == "visual":
                self.give_score()
            elif step["step"] in ROLES:
                self.call(step) if step["step"] in WORKER_STEPS else self.pass_gate(step)
                message = {"id": f"m{number}", "usage": {"input_tokens": 0, "output_tokens": TOKENS}}
                with transcript.open("a") as lines:
                    print(json.dumps({"type": "assistant", "message": message}), file=lines)
            self.stop(transcript_path=transcript, last_assistant_message=f"Turn {number}.")
        self.fail("the hooks never ended the goal")

    def work_by_hand(self, step):
        name = step["task"]
        if self.statuses()[name] != "active":
            self.claim(name)
        self.call(step)
        line = f"record --task {name} --owner worker --tokens {TOKENS} --outcome"
        if self.cli(line, "progress", code=(0, 1)).code:
            paths = ",".join(self.status("violations"))
            self.cli(line, "failure", "--failure-signature", f"scope:1:{paths}")

    def by_steps(self):
        for _ in range(80):
            step = self.cli("next --json").json
            puts_back = step["step"] == "restore" and not step["task"]
            if step["step"] == "done":
                return
            if step["step"] == "visual":
                self.give_score()
            elif step["step"] in WORKER_STEPS and not puts_back:
                self.work_by_hand(step)
            elif step["step"] in ROLES and not puts_back:
                self.pass_gate(step)
            else:
                self.cli(step["command"].removeprefix("raphael "), code=ANY)
        self.fail("the single steps never ended the goal")

    def assert_ends_as_stated(self, scenario, driver):
        self.prepare(scenario)
        commits = int(self.git("rev-list", "--count", "HEAD"))
        getattr(self, f"by_{driver}")()
        status = self.status()
        counters = {name: status["counters"][name] for name in ("iterations", "recoveries", "stalls")}
        expected = {"recoveries": 0, "stalls": 0, **scenario.counters}
        self.assertEqual((status["outcome"], counters), (scenario.outcome, expected), status["reason"])
        self.assertEqual(self.noted("roles").split(), scenario.calls or ["worker"] * expected["iterations"])
        self.assertEqual(int(self.git("rev-list", "--count", "HEAD")) - commits, scenario.commits)
        self.assert_sound()


def add_tests(case, scenarios):
    """Gives a class one test for each scenario and driver."""
    for name, scenario in scenarios.items():
        for driver in "runner", "hooks", "steps":
            test = lambda self, s=scenario, d=driver: self.assert_ends_as_stated(s, d)  # noqa: E731
            setattr(case, f"test_{name}_by_{driver}", test)
