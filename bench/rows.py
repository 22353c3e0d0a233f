"""What is measured, beside what, and its target. Each row checks that the work was really done."""

import json
import os
import random
import shutil
import subprocess
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from trees import BIG, MEDIUM, SMALL, tree, without_goal
from workbench import Sample, Workbench

Side = Callable[[], Sample]
Sides = list[Side]  # ours, then the baseline if there is one

HOOK_EVENTS = Path(__file__).resolve().parents[1] / "tests/hosts/captures/claude/hooks"
EXHAUSTED = 10
PLENTY = 100_000
HASH_IN_PYTHON = """
import hashlib, subprocess
whole = hashlib.sha256()
for path in subprocess.check_output(["git", "ls-files", "-z"]).split(b"\\0")[:-1]:
    with open(path, "rb") as file:
        whole.update(path + hashlib.sha256(file.read()).digest())
print(whole.hexdigest())
"""


@dataclass
class Row:
    name: str
    work: str
    beside: str
    limit: float  # a ratio; with no baseline, in `unit`
    prepare: Callable[[Workbench], Sides]
    rounds: int
    warm_ups: int = 1
    unit: str = "ms"


def task(name: str, scope: str, check: str = "check", **more: Any) -> dict[str, Any]:
    return {"id": name, "deliverable": f"Deliver {name}.", "scope": [scope], "predicate_ids": [check], **more}


def contract(bench: Workbench, iterations: int = PLENTY, **more: Any) -> Path:
    """By default one task, and a check that does nothing and fails, so that only `iterations` ends the goal."""
    fields = {
        "schema_version": 1,
        "goal_id": "bench",
        "objective": "Keep the loop turning.",
        "scope": {"allowed": ["src"]},
        "predicates": [{"id": "check", "command": [bench.program("false")]}],
        "tasks": [task("work", "src")],
        "limits": {"max_iterations": iterations, "max_stalls": PLENTY},
    }
    return bench.write("contract.json", json.dumps({**fields, **more}))


def open_goal(bench: Workbench, root: Path, **more: Any) -> Sample:
    return bench.raphael(without_goal(root), "init", "--project", root, "--contract", contract(bench, **more))


def script(bench: Workbench, text: str) -> str:
    return f"sh '{bench.write('agent.sh', text)}'"


def run_words(bench: Workbench, iterations: int, agent: str) -> list[str]:
    return ["run", "--json", "--contract", str(contract(bench, iterations)), "--agent-cmd", agent]


def idle_run(bench: Workbench, root: Path, iterations: int, agent: str = "") -> Sample:
    words = run_words(bench, iterations, agent or bench.program("true"))
    sample = bench.raphael(without_goal(root), *words, code=EXHAUSTED)
    bench.require(bench.answer["counters"]["iterations"] == iterations, f"{iterations} iterations")
    return sample


def bash_loop(bench: Workbench, root: Path, iterations: int) -> Sample:
    body = f"{bench.program('true')}; git status --porcelain; {bench.program('false')}"
    return bench.run(root, bench.program("bash"), "-c", f"for ((i = 0; i < {iterations}; i++)); do {body}; done; :")


def cold_fingerprint(bench: Workbench) -> Sides:
    root = tree(bench, BIG)
    return [
        partial(bench.raphael, root, "fingerprint"),
        partial(bench.run, root, "/usr/bin/python3", "-c", HASH_IN_PYTHON),
    ]


def warm_status(bench: Workbench) -> Sides:
    root = tree(bench, BIG)
    open_goal(bench, root)
    return [partial(bench.raphael, root, "status"), partial(bench.git, root, "status", "--porcelain")]


def one_more_iteration(bench: Workbench) -> Sides:
    """The difference between a long run and a short one, which leaves out the cost of starting."""
    root = tree(bench, BIG)
    return [
        lambda: (idle_run(bench, root, 2001) - idle_run(bench, root, 1)) / 2000,
        lambda: (bash_loop(bench, root, 21) - bash_loop(bench, root, 1)) / 20,
    ]


def watching_ignored(bench: Workbench) -> Sides:
    """An iteration looks at them twice, before and after its check. This is what they add to it."""
    plain, laden = tree(bench, SMALL), tree(bench, SMALL, ignored=50_000)

    def iteration(root: Path) -> Sample:
        return (idle_run(bench, root, 21) - idle_run(bench, root, 1)) / 20

    idle_run(bench, laden, 1, script(bench, ": > node_modules/package-7/part-0/file-350.js"))
    bench.require("file-350.js" in str(bench.answer["suspects"]), "the patched file among the doubts")
    return [
        lambda: iteration(laden) - iteration(plain),
        partial(bench.run, laden, bench.program("find"), "node_modules", "-newer", ".git/whole"),
    ]


def small_loop(bench: Workbench) -> Sides:
    root = tree(bench, SMALL)
    return [partial(idle_run, bench, root, 200), partial(bash_loop, bench, root, 200)]


def small_iteration(bench: Workbench) -> Sides:
    root = tree(bench, SMALL)
    return [lambda: idle_run(bench, root, 200) / 200]


def long_history(bench: Workbench) -> Sides:
    root = tree(bench, SMALL)
    return [partial(idle_run, bench, root, iterations) for iterations in (2000, 200)]


def big_run(bench: Workbench) -> Sides:
    return [partial(idle_run, bench, tree(bench, BIG), 200)]


def flood(bench: Workbench) -> Sides:
    """Half of it in short lines on stdout, and half on stderr with no line break at all."""
    half = "head -c 500000000"
    agent = script(bench, f'yes "Still at work on it." | {half} && {half} /dev/zero >&2 && : > "$HOME/said"')

    def measure() -> Sample:
        sample = idle_run(bench, tree(bench, SMALL), 1, agent)
        bench.await_file("said")
        return sample

    return [measure]


def on_hold(measure: Callable[[Workbench, int], float], bench: Workbench) -> Sides:
    """The first call of the agent puts the goal on hold until there is a file `go`; the second ends the goal."""
    agent = script(bench, "test -e ~/go && : > ~/woke || { raphael wait --for-file ~/go && : > ~/held; }")

    def side() -> Sample:
        for name in "go", "held", "woke":
            (bench.scratch / name).unlink(missing_ok=True)
        with bench.background(tree(bench, SMALL), *run_words(bench, 2, agent), code=EXHAUSTED) as runner:
            bench.await_file("held")
            time.sleep(random.uniform(0.2, 0.7))  # at no fixed point of the runner's own rhythm
            value = measure(bench, runner)
            bench.write("go", "")
        bench.await_file("woke")
        return Sample(value, 0)

    return [side]


def share_of_a_core(_: Workbench, pid: int) -> float:
    def cpu_seconds() -> float:
        return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9

    before = cpu_seconds()
    time.sleep(2)
    return 100 * (cpu_seconds() - before) / 2


def idle_hud(bench: Workbench) -> Sides:
    root = tree(bench, SMALL)
    open_goal(bench, root)

    def side() -> Sample:
        screen, device = os.openpty()
        streams: dict[str, Any] = {"stdin": device, "stdout": device, "env": {**bench.env, "TERM": "xterm"}}
        with (
            open(screen, "r+b", buffering=0) as terminal,
            subprocess.Popen([bench.binary, "hud"], cwd=root, **streams) as hud,
        ):
            os.close(device)
            drew = terminal.read(65536)
            value = share_of_a_core(bench, hud.pid)
            terminal.write(b"q")
        bench.require(bool(drew) and hud.returncode == 0, "a HUD that draws, and ends with q")
        return Sample(value, 0)

    return [side]


def long_report(weighs: bool, bench: Workbench) -> Sides:
    root, page = tree(bench, SMALL), bench.scratch / "report.html"
    idle_run(bench, root, 2000)

    def side() -> Sample:
        sample = bench.raphael(root, "report", "-o", page)
        return Sample(page.stat().st_size / 1e6, 0) if weighs else sample

    return [side]


def time_to_wake(bench: Workbench, _: int) -> float:
    bench.write("go", "")
    return bench.await_file("woke")


def attached_goal(bench: Workbench) -> Path:
    root = tree(bench, SMALL)
    open_goal(bench, root)
    bench.raphael(root, "attach", "--session", "bench")
    return root


def hook(bench: Workbench, root: Path, name: str, expected: str, **fields: Any) -> Sample:
    event = json.loads((HOOK_EVENTS / f"{name}.json").read_text())
    event.update({"session_id": "bench", "cwd": root, "transcript_path": bench.write("transcript.jsonl", ""), **fields})
    sample = bench.raphael(root, "hook", stdin=json.dumps(event, default=str))
    bench.require(expected in bench.output, expected)
    return sample


def deny_hook(bench: Workbench) -> Sides:
    root = attached_goal(bench)
    edit = {"file_path": root / ".gitignore", "content": "*\n"}
    return [
        partial(hook, bench, root, "PreToolUse-Write", '"deny"', tool_input=edit),
        partial(bench.run, root, bench.program("true")),
    ]


def counters(bench: Workbench, root: Path) -> Any:
    bench.raphael(root, "status", "--json")
    return bench.answer["counters"]


def stop(bench: Workbench, root: Path, **fields: Any) -> Sample:
    before = counters(bench, root)["iterations"]
    sample = hook(bench, root, "Stop", '"block"', prompt_id=uuid.uuid4(), **fields)
    bench.require(counters(bench, root)["iterations"] == before + 1, "one more iteration")
    return sample


def stop_hook(bench: Workbench) -> Sides:
    return [
        partial(stop, bench, attached_goal(bench)),
        partial(bench.run, bench.scratch, bench.program("node"), "-e", "0"),
    ]


def long_transcript(bench: Workbench) -> Sides:
    """As in a session, the transcript has grown by one reply since the last Stop."""
    root, transcript = attached_goal(bench), bench.scratch / "long.jsonl"

    def add_replies(count: int) -> None:
        with open(transcript, "a") as file:
            for _ in range(count):
                usage = {"input_tokens": 3, "output_tokens": 7}
                message = {
                    "id": str(uuid.uuid4()),
                    "usage": usage,
                    "content": [{"type": "text", "text": "word " * 400}],
                }
                print(json.dumps({"type": "assistant", "message": message}), file=file)

    def long() -> Sample:
        add_replies(1)
        before = counters(bench, root)["tokens"] or 0
        sample = stop(bench, root, transcript_path=transcript)
        bench.require(counters(bench, root)["tokens"] == before + 10, "the tokens of one reply")
        return sample

    add_replies(10_000)
    stop(bench, root, transcript_path=transcript)
    return [long, partial(stop, bench, root)]


def many_tasks(words: list[str], bench: Workbench) -> Sides:
    """A command on a new goal whose tasks form a binary tree; with no words, its `init`."""
    root = tree(bench, SMALL)

    def measure(count: int) -> Sample:
        tasks = [task(f"t{n}", f"src/t{n}", depends_on=[f"t{(n - 1) // 2}"] if n else []) for n in range(count)]
        sample = open_goal(bench, root, tasks=tasks)
        return bench.raphael(root, *words) if words else sample

    return [partial(measure, count) for count in (10_000, 1000)]


def many_files(bench: Workbench) -> Sides:
    return [partial(open_goal, bench, tree(bench, count)) for count in (BIG, MEDIUM)]


def fresh_copy(bench: Workbench, count: int) -> Path:
    """A project that a row may change. The copy is on the disk, so that no sync of the row has to write it."""
    root = bench.scratch / "project"
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(tree(bench, count), root)
    bench.git(root, "update-index", "-q", "--refresh")
    os.sync()
    return root


def run_to_success(bench: Workbench, iterations: int, *words: str | Path) -> Sample:
    sample = bench.raphael(fresh_copy(bench, SMALL), "run", "--json", *words)
    bench.require(bench.answer["counters"]["iterations"] == iterations, f"{iterations} iterations")
    return sample


def file_makers(bench: Workbench, names: list[str], scope: str, seconds: int) -> list[str | Path]:
    """The options of a goal in which each task takes so long to make a file of its name."""
    checks = [{"id": name, "command": ["sh", "-c", f"test -e src/{name}"]} for name in names]
    goal = contract(bench, predicates=checks, tasks=[task(name, scope.format(name), name) for name in names])
    return ["--contract", goal, "--agent-cmd", script(bench, f'sleep {seconds}; echo done > "src/$RAPHAEL_TASK"')]


def three_workers(bench: Workbench) -> Sides:
    serial = partial(run_to_success, bench, 3, *file_makers(bench, ["one", "two", "three"], "src/{}", 3))
    return [partial(serial, "--parallel", "3"), serial]


def list_words(bench: Workbench, count: int, seconds: int) -> list[str | Path]:
    """The options that run a list. Each task may change anything, and makes one file."""
    plan = bench.write(f"plan-{count}.md", "".join(f"- [ ] Make part {number}\n" for number in range(count)))
    pause = f"sleep {seconds}; " if seconds else ""
    agent = script(bench, pause + 'echo "$RAPHAEL_TASK" > "src/$RAPHAEL_TASK"')
    reviewer = bench.write("reviewer.sh", """echo '{"verdict": "approve", "findings": []}'""")
    return ["--from", plan, "--check", "test -d src", "--agent-cmd", agent, "--review-agent-cmd", f"sh '{reviewer}'"]


def optimistic_workers(bench: Workbench) -> Sides:
    serial = partial(run_to_success, bench, 12, *list_words(bench, 12, 2))
    return [partial(serial, "--parallel", "4", "--max-workers", "4", "--optimistic"), serial]


def race(bench: Workbench) -> Sides:
    words = file_makers(bench, ["one"], "src", 3)
    return [partial(run_to_success, bench, 4, *words, "--best-of", "4"), partial(run_to_success, bench, 1, *words)]


def long_list(bench: Workbench) -> Sides:
    return [partial(run_to_success, bench, count, *list_words(bench, count, 0)) for count in (200, 20)]


def restore_all(bench: Workbench) -> Sides:
    root = fresh_copy(bench, MEDIUM)
    open_goal(bench, root)
    paths = list(root.glob("src/**/*.js"))

    def measure(undo: Side) -> Sample:
        shutil.rmtree(root / ".raphael-loop/bench/restored", ignore_errors=True)
        for path in paths:
            with open(path, "a") as file:
                file.write("// changed\n")
        os.sync()
        sample = undo()
        bench.git(root, "status", "--porcelain")
        bench.require(not bench.output, "no change that is left")
        return sample

    return [
        partial(measure, partial(bench.raphael, root, "restore", "src")),
        partial(measure, partial(bench.git, root, "checkout", "--", "src")),
    ]


def clean_copy(bench: Workbench) -> Sides:
    """The difference between a run with `--clean` and one without."""
    root, worktree = fresh_copy(bench, MEDIUM), bench.scratch / "worktree"
    agent = script(bench, "echo done > src/one")

    def run(*options: str) -> Sample:
        (root / "src/one").unlink(missing_ok=True)
        without_goal(root)
        os.sync()
        words = ["Make one", "--check", "test -e src/one", "--agent-cmd", agent, "--no-review", *options]
        sample = bench.raphael(root, "run", "--json", *words)
        bench.require(("clean copy" in bench.answer["reason"]) == bool(options), "a clean copy only with --clean")
        return sample

    def add_worktree() -> Sample:
        os.sync()
        sample = bench.git(root, "worktree", "add", "--detach", str(worktree))
        bench.git(root, "worktree", "remove", str(worktree))
        return sample

    return [lambda: run("--clean") - run(), add_worktree]


def huge_file(bench: Workbench) -> Sides:
    root = bench.scratch / "project"
    root.mkdir()
    with open(root / "disk.img", "wb") as file:
        file.truncate(4 << 30)
    return [partial(bench.raphael, root, "fingerprint", "--project", root)]


def memory(name: str, work: str, limit: float, prepare: Callable[[Workbench], Sides], rounds: int) -> Row:
    ours = partial(weighed, lambda bench: prepare(bench)[:1])
    return Row(f"memory-{name}", f"peak memory of {work}", "", limit, ours, rounds, warm_ups=0, unit="MB")


def memory_growth(name: str, work: str, beside: str, prepare: Callable[[Workbench], Sides]) -> Row:
    return Row(
        f"memory-{name}", f"peak memory of {work}", beside, 12, partial(weighed, prepare), 1, warm_ups=0, unit="MB"
    )


def weighed(prepare: Callable[[Workbench], Sides], bench: Workbench) -> Sides:
    sides = prepare(bench)
    bench.weighs = True
    return sides


def tasks_row(command: str, *words: str) -> Row:
    return Row(f"tasks-{command}", f"`{command}`, 10,000 tasks", "1,000", 12, partial(many_tasks, list(words)), 7)


ROWS = [
    Row("fingerprint", "cold `fingerprint`, 100,000 files", "Python", 0.45, cold_fingerprint, 7),
    Row("status", "warm `status`, 100,000 files", "`git status`", 1, warm_status, 31, warm_ups=3),
    Row("iteration-big", "one more iteration, 100,000 files", "bash loop", 0.25, one_more_iteration, 3, warm_ups=0),
    Row("iteration-small", "an iteration, 200 files", "", 25, small_iteration, 5),
    Row("ignored", "what 50,000 ignored files add to an iteration", "`find -newer`", 1.5, watching_ignored, 5),
    Row("loop", "200 iterations, 200 files", "bash loop", 1.5, small_loop, 7),
    Row("history", "2,000 iterations", "200", 12, long_history, 3, warm_ups=0),
    Row("hook-deny", "PreToolUse hook that denies an edit", "`true`", 2.5, deny_hook, 301, warm_ups=5),
    Row("hook-stop", "Stop hook that settles an iteration", "`node -e 0`", 0.25, stop_hook, 51, warm_ups=3),
    Row("hook-transcript", "Stop hook, 20 MB of transcript", "none", 1.5, long_transcript, 31, warm_ups=3),
    tasks_row("init"),
    tasks_row("next", "next"),
    tasks_row("claim", "claim", "--task", "t0", "--owner", "bench"),
    Row("files-init", "`init`, 100,000 files", "10,000", 12, many_files, 3),
    Row("parallel", "three tasks of 3 s, `--parallel 3`", "serial", 0.45, three_workers, 3, warm_ups=0),
    Row("optimistic", "12 tasks of 2 s, `--optimistic` on 4", "serial", 0.33, optimistic_workers, 3, warm_ups=0),
    Row("best-of", "`--best-of 4`, an agent of 3 s", "one attempt", 1.2, race, 3, warm_ups=0),
    Row("list", "a list of 200 tasks", "20", 12, long_list, 3),
    Row("restore", "`restore`, 10,000 files", "`git checkout`", 3, restore_all, 5),
    Row("clean", "what `--clean` adds, 10,000 files", "`git worktree add`", 2.5, clean_copy, 5),
    Row("wait-cpu", "CPU of a runner on hold", "", 1, partial(on_hold, share_of_a_core), 3, warm_ups=0, unit="%"),
    Row("wait-wake", "from the end of a hold to the agent", "", 1000, partial(on_hold, time_to_wake), 11, warm_ups=0),
    Row("hud-cpu", "CPU of an idle HUD", "", 1, idle_hud, 3, warm_ups=0, unit="%"),
    Row("report", "the report of 2,000 iterations", "", 2000, partial(long_report, False), 5),
    Row("report-size", "its size", "", 5, partial(long_report, True), 1, warm_ups=0, unit="MB"),
    memory("hook-deny", "the PreToolUse hook", 8, deny_hook, 5),
    memory("hook-stop", "the Stop hook", 8, stop_hook, 5),
    memory("small", "200 iterations, 200 files", 8, small_loop, 3),
    memory("big", "200 iterations, 100,000 files", 64, big_run, 1),
    memory("race", "`--best-of 4`, 200 files", 16, race, 1),
    memory("flood", "a run whose agent prints 1 GB", 32, flood, 1),
    memory("file", "`fingerprint`, one file of 4 GiB", 8, huge_file, 1),
    memory_growth("tasks", "`init`, 10,000 tasks", "1,000", partial(many_tasks, [])),
    memory_growth("files", "`init`, 100,000 files", "10,000", many_files),
]
