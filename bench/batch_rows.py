"""The rows of `raphael batch`. Each goal gets a worktree, one agent call, a check and a commit."""

import json
import tempfile
from functools import partial
from pathlib import Path

from rows import Row, Sides, memory, script, task
from trees import write_files
from workbench import Sample, Workbench

PROJECT_FILES = 20


def save_contract(folder: Path, name: str) -> Path:
    fields = {
        "schema_version": 1,
        "goal_id": name,
        "objective": f"Make {name}.",
        "scope": {"allowed": ["src"]},
        "predicates": [{"id": "check", "command": ["sh", "-c", f"test -e src/{name}"]}],
        "tasks": [task(name, "src")],
    }
    path = folder / f"{name}.json"
    path.write_text(json.dumps(fields))
    return path


def run_batch(bench: Workbench, count: int) -> Sample:
    """In a new project each time, since a batch repeats no goal that is finished."""
    folder = Path(tempfile.mkdtemp(dir=bench.scratch))
    root = folder / "project"
    write_files(root, PROJECT_FILES)
    bench.git(root, "init", "--initial-branch=main")
    bench.git(root, "add", "--all")
    bench.git(root, "commit", "--quiet", "--message=Start")
    contracts = [save_contract(folder, f"part-{number}") for number in range(count)]
    agent = script(bench, """: > "src/$RAPHAEL_TASK"; echo '{"tokens": 1}' > "$RAPHAEL_USAGE_FILE\"""")
    sample = bench.raphael(root, "batch", "--json", "--total-tokens", str(count + 1), "--agent-cmd", agent, *contracts)
    branches = {goal["branch"] for goal in bench.answer["goals"] if goal["outcome"] == "succeeded"}
    bench.require(len(branches) == bench.answer["spent"]["tokens"] == count, f"{count} successes, each with a branch")
    return sample


def many_goals(bench: Workbench) -> Sides:
    return [partial(run_batch, bench, 200), partial(run_batch, bench, 20)]


BATCH_ROWS = [
    Row("batch", "a batch of 200 goals", "20", 12, many_goals, 3, warm_ups=0),
    memory("batch", "a batch of 200 goals", 32, many_goals, 1),
]
