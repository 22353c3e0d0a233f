"""A person and an agent take turns on one repository, at random, with stops and kills between them.

Every line that the person writes is unique. Whatever happens, each can be had back, and no commit of the goal's adds
or removes one. $RAPHAEL_TEST_SEEDS asks for more histories.
"""

import os
import random
import re
import subprocess
import time

from harness import APPROVE, Case, contract, predicate, task, usage

SEEDS = int(os.environ.get("RAPHAEL_TEST_SEEDS", "8"))
ROUNDS = 6
TRACKED = ["src/a.txt", "src/b.txt", "src/c.txt", "docs/guide.md"]
PERSONS_LINE = re.compile(r"person-\d+-end")

PULL = "git rebase -q --autostash origin/main || git rebase --abort; git reset -q"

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
    PULL: 1.5,
    "echo dist > .gitignore": 1,
    "echo /$FILE >> .gitignore": 0.5,
    "echo '*.txt' >> .git/info/exclude": 0.5,
}
STOPS = ["kill -TERM $PPID", "kill -KILL $PPID", "raphael ask Well?", usage(10**6)]


class Interleaving(Case):
    def try_git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.project, env=self.env, capture_output=True, check=False)
        return done.returncode == 0

    def new_line(self, path):
        line = f"person-{len(self.written)}-end"
        self.written[line] = path
        return line + "\n"

    # The person

    def edit(self):
        path = self.chance.choice([*TRACKED, "src/draft.txt", f"notes-{len(self.written)}.md"])
        old = self.read(path) if (self.project / path).exists() else ""
        line = self.new_line(path)
        self.write(path, line + old if self.chance.random() < 0.7 else old + line)

    def commit_some(self):
        self.edit()
        self.try_git("commit", "--message=Mine", *self.chance.choice([["--all"], [self.chance.choice(TRACKED)]]))

    def amend(self):
        self.edit()
        if "Raphael-Goal" not in self.git("log", "-1"):
            self.try_git("commit", "--amend", "--no-edit", self.chance.choice(TRACKED))

    def stash(self):
        if self.chance.random() < 0.6:
            self.try_git("stash", *self.chance.choice([[], ["--include-untracked"]]))
        elif not self.try_git("stash", "apply"):
            self.try_git("reset")

    def colleague_pushes(self):
        upstream = self.tmp / "upstream"
        path = upstream / self.chance.choice([*TRACKED, "tests/theirs.txt"])
        path.write_text(self.new_line(path.relative_to(upstream)) + (path.read_text() if path.exists() else ""))
        self.git("-C", str(upstream), "add", "--force", str(path))
        self.git("-C", str(upstream), "commit", "--author=Colleague <c@example.invalid>", "--message=Theirs")
        self.git("update-ref", "refs/remotes/origin/main", "upstream")

    def rebase(self):
        self.colleague_pushes()
        if not self.try_git("rebase", "--autostash", "origin/main"):
            self.try_git("rebase", "--abort")
        self.try_git("reset")  # of an autostash that did not apply cleanly

    def switch(self):
        if not self.try_git("switch", "--force-create", "elsewhere"):
            return
        calls = self.worker.calls
        self.edit()
        if not self.was_killed:
            self.resume().expect(13)
            self.assertEqual(self.worker.calls, calls, "an agent was called on another branch")
        self.git("switch", "main")

    def take_persons_turn(self):
        weights = {
            self.edit: 4,
            self.commit_some: 2,
            self.amend: 1,
            self.stash: 1,
            self.colleague_pushes: 2,
            self.rebase: 2,
            self.switch: 1,
        }
        for action in self.chance.choices(list(weights), list(weights.values()), k=self.chance.randint(1, 3)):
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
            # A pull that the same call takes out of the branch again leaves just what an agent's own edit would.
            lines.sort(key=PULL.__eq__)
            if number == 1:  # so that every history has a commit
                lines = ["echo agent > src/first.txt"]
            if number == last:
                lines.append(self.chance.choice(STOPS))
            self.story.append(f"call {number}, on {path}: {'; '.join(lines)}")
            (self.out / f"call-{number}").write_text("\n".join([f"FILE={path}", *lines]))

    def resume(self):
        status = self.status()
        if status["outcome"] == "exhausted":
            self.cli("amend --reason More --max-tokens", status["counters"]["tokens"] + 1000)
        return self.start("resume")

    def take_agents_turn(self, start):
        self.plan_calls()
        calls = self.worker.calls
        run = start()
        if run.code == 13 and self.worker.calls == calls:  # it could not tell whose a change is
            for path in re.findall(r"[\w./-]+\.(?:txt|md)|\.gitignore", self.status("reason")):
                self.cli("approve --change", path, code=(0, 2))
            run = self.start("resume")
        self.story.append(run.text)
        run.expect((-9, 10, 13, 143))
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

    def lines_not_in_sight(self):
        """Neither in git, nor in the work tree, nor in the copies that the goal names, nor in its baseline."""
        found = self.git("log", "--reflog", "--all", "--patch", "-m", "--format=") + self.cli("diff").out
        for folder in self.project, self.folder / "kept", self.folder / "restored":
            for path in folder.rglob("*"):
                if path.is_file() and {".git", ".raphael-loop"}.isdisjoint(path.relative_to(folder).parts):
                    found += path.read_text(errors="replace")
        return set(self.written) - set(PERSONS_LINE.findall(found))

    def assert_every_line_can_be_had(self):
        for line in self.lines_not_in_sight():  # of a file that an agent's rule has hidden
            self.cli("restore", self.written[line], code=(0, 2))
        self.assertEqual(self.lines_not_in_sight(), set())

    def begin(self):
        padding = "".join(f"line {number}\n" for number in range(8))
        self.commit({".gitignore": ".env\n", **dict.fromkeys(TRACKED, padding)})
        for _ in range(2 * ROUNDS):  # for the agent's resets
            self.git("commit", "--allow-empty", "--message=Earlier")
        self.git("worktree", "add", "-b", "upstream", str(self.tmp / "upstream"))
        self.colleague_pushes()
        self.write(".env", "KEY=mine\n")
        self.edit()
        tasks = [task(f"t{number}", scope=["."], predicate_ids=["check-alpha"]) for number in range(4 * ROUNDS)]
        goal = contract(
            scope={"allowed": ["."], "frozen": ["tests"]},
            predicates=[predicate("alpha", "true")],
            tasks=tasks,
            gates={"all_tasks": True, "review": "if-suspect"},
            limits={
                "max_tokens": 1000,
                **dict.fromkeys(["max_iterations", "max_stalls", "max_repeats", "max_task_stalls"], 100),
            },
        )
        options = f"--commit --on-violation restore {self.reviewed_by(self.agent(APPROVE))}"
        return self.launch(self.worker, options, goal=goal)

    def play(self, seed):
        self.chance, self.written, self.story, self.was_killed = random.Random(seed), {}, [], False
        self.addCleanup(lambda: print("\n".join(self.story)))
        self.worker = self.agent('. "$OUT/call-$N"')
        self.take_agents_turn(self.begin)
        for _ in range(ROUNDS):
            self.take_persons_turn()
            self.take_agents_turn(self.resume)
            self.assert_every_line_can_be_had()
        self.assert_no_commit_touches_a_persons_line()
        self.cli("restore .env")
        self.assertEqual(self.read(".env"), "KEY=mine\n")
        self.assert_sound()


for seed in range(SEEDS):
    setattr(Interleaving, f"test_seed_{seed}", lambda self, seed=seed: self.play(seed))
