"""A person and an agent take turns on one repository, at random, with stops and kills between them.

Every line that the person writes is unique. Whatever happens, each can be had back, and no commit of the goal's adds
or removes one. $RAPHAEL_TEST_SEEDS asks for more histories.
"""

import os
import random
import re
import subprocess
import time

from harness import APPROVE, Case, contract, predicate, task

SEEDS = int(os.environ.get("RAPHAEL_TEST_SEEDS", "8"))
ROUNDS = 6
TRACKED = ["src/a.txt", "src/b.txt", "src/c.txt", "docs/guide.md"]
PERSONS_LINE = re.compile(r"person-\d+-end")

# The agent never removes a line by editing. $FILE is one that the person may write to as well.
AGENTS_ACTIONS = {
    "echo agent-$N >> $FILE": 6,
    "echo agent-$N >> src/agent-$N.txt": 2,
    "git commit -qam Agent": 1,
    "git add -A; git commit -qm Agent": 1,
    "git clean -fdq": 1,
    "git clean -fdxq": 1,
    "git reset -q --hard": 1,
    "git reset -q --hard HEAD~": 0.5,
    "git reset -q HEAD~": 1,
    "echo dist > .gitignore": 1,
    "echo /$FILE >> .gitignore": 0.5,
    "echo '*.txt' >> .git/info/exclude": 0.5,
}


class Interleaving(Case):
    def try_git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.project, env=self.env, capture_output=True, check=False)
        return done.returncode == 0

    def new_line(self):
        self.written.append(f"person-{len(self.written)}-end")
        return self.written[-1] + "\n"

    # The person

    def edit(self):
        path = self.chance.choice([*TRACKED, "src/draft.txt", f"notes-{len(self.written)}.md"])
        old = self.read(path) if (self.project / path).exists() else ""
        self.write(path, self.new_line() + old if self.chance.random() < 0.7 else old + self.new_line())

    def commit_some(self):
        self.edit()
        self.try_git("commit", "--message=Mine", *self.chance.choice([["--all"], [self.chance.choice(TRACKED)]]))

    def stash(self):
        if self.chance.random() < 0.6:
            self.try_git("stash")
        elif not self.try_git("stash", "apply"):
            self.try_git("reset")

    def rebase(self):
        upstream = self.tmp / "upstream"
        path = upstream / self.chance.choice([*TRACKED, "tests/theirs.txt"])
        path.write_text(self.new_line() + (path.read_text() if path.exists() else ""))
        self.git("-C", str(upstream), "add", "--force", str(path))
        self.git("-C", str(upstream), "commit", "--author=Colleague <c@example.invalid>", "--message=Theirs")
        if not self.try_git("rebase", "--autostash", "upstream"):
            self.try_git("rebase", "--abort")
        self.try_git("reset")  # of an autostash that did not apply cleanly

    def switch(self):
        if not self.try_git("switch", "--force-create", "elsewhere"):
            return
        calls = self.worker.calls
        self.edit()
        if not self.was_killed:
            self.cli("resume", code=13)
            self.assertEqual(self.worker.calls, calls, "an agent was called on another branch")
        self.git("switch", "main")

    def take_persons_turn(self):
        actions = [self.edit, self.commit_some, self.stash, self.rebase, self.switch]
        for action in self.chance.choices(actions, [4, 2, 1, 2, 1], k=self.chance.randint(1, 3)):
            self.story.append(f"person: {action.__name__}")
            action()

    # The goal

    def plan_calls(self):
        """Scripts the next calls. The last of them ends the runner."""
        first = self.worker.calls + 1
        last = first + self.chance.randint(1, 2)
        for number in range(first, last + 1):
            path = self.chance.choice([*TRACKED, "src/draft.txt"])
            lines = self.chance.choices(list(AGENTS_ACTIONS), list(AGENTS_ACTIONS.values()), k=2)
            if number == last:
                lines.append(self.chance.choice(["kill -TERM $PPID", "kill -KILL $PPID", "raphael ask Well?"]))
            self.story.append(f"call {number}, on {path}: {'; '.join(lines)}")
            (self.out / f"call-{number}").write_text("\n".join([f"FILE={path}", *lines]))

    def take_agents_turn(self, start):
        self.plan_calls()
        calls = self.worker.calls
        run = start()
        if run.code == 13 and self.worker.calls == calls:  # it could not tell whose a change is
            for path in re.findall(r"[\w./-]+\.(?:txt|md)|\.gitignore", self.status("reason")):
                self.cli("approve --change", path, code=(0, 2))
            run = self.start("resume")
        self.story.append(run.text)
        run.expect((-9, 13, 143))
        self.was_killed = run.code == -9
        if self.was_killed:  # the person comes later than a runner's last sign of life can be old
            os.utime(self.folder / "runner.lock", (time.time() - 2.1,) * 2)

    # The properties

    def assert_no_commit_touches_a_persons_line(self):
        commits = [event["key"] for event in self.events("committed") if "key" in event]
        self.assertTrue(commits, "the goal made no commit, so this history shows nothing")
        for commit in commits:
            patch = self.git("show", "--format=", "--unified=0", "--no-renames", commit)
            touched = [line for line in patch.splitlines() if line[:1] in "+-" and PERSONS_LINE.search(line)]
            self.assertEqual(touched, [], commit)

    def assert_every_line_can_be_had(self):
        found = self.git("log", "--reflog", "--all", "--patch", "-m", "--format=")
        for path in self.project.rglob("*"):
            if path.is_file() and ".git" not in path.parts:
                found += path.read_text(errors="replace")
        self.assertEqual(set(self.written) - set(PERSONS_LINE.findall(found)), set())

    def begin(self):
        padding = "".join(f"line {number}\n" for number in range(8))
        self.commit({".gitignore": ".env\n", **dict.fromkeys(TRACKED, padding)})
        for _ in range(2 * ROUNDS):  # for the agent's resets
            self.git("commit", "--allow-empty", "--message=Earlier")
        self.git("worktree", "add", "-b", "upstream", str(self.tmp / "upstream"))
        self.write(".env", self.new_line())
        self.edit()
        tasks = [task(f"t{number}", scope=["."], predicate_ids=["check-alpha"]) for number in range(4 * ROUNDS)]
        goal = contract(
            scope={"allowed": ["."], "frozen": ["tests"]},
            predicates=[predicate("alpha", "true")],
            tasks=tasks,
            gates={"all_tasks": True, "review": "if-suspect"},
            limits={"max_iterations": 100, "max_stalls": 100, "max_repeats": 100, "max_task_stalls": 100},
        )
        options = f"--commit --on-violation restore {self.reviewed_by(self.agent(APPROVE))}"
        return self.launch(self.worker, options, goal=goal)

    def play(self, seed):
        self.chance, self.written, self.story, self.was_killed = random.Random(seed), [], [], False
        self.addCleanup(lambda: print("\n".join(self.story)))
        self.worker = self.agent('. "$OUT/call-$N"')
        self.take_agents_turn(self.begin)
        for _ in range(ROUNDS):
            self.take_persons_turn()
            self.take_agents_turn(lambda: self.start("resume"))
            self.assert_every_line_can_be_had()
        self.assert_no_commit_touches_a_persons_line()
        self.cli("restore .env")
        self.assertEqual(self.read(".env"), "person-0-end\n")
        self.assert_sound()


for seed in range(SEEDS):
    setattr(Interleaving, f"test_seed_{seed}", lambda self, seed=seed: self.play(seed))
