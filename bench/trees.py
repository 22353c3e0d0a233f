"""Generated git projects, from a fixed seed: 20 files to a folder, 6.5 kB to a file on average."""

import math
import os
import random
import shutil
import sys
from pathlib import Path

from workbench import Workbench

SMALL, MEDIUM, BIG = 200, 10_000, 100_000
FILES_PER_FOLDER = 20
MEAN_BYTES = 6500
IGNORED = "/build/\n*.log\n*.o\ncoverage/\n.env\n"


def write_files(root: Path, count: int) -> None:
    chance = random.Random(count)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(2000)]
    text = "\n".join(" ".join(chance.choices(words, k=8)) for _ in range(40_000)).encode()
    for number in range(count):
        folder = number // FILES_PER_FOLDER
        path = root / f"src/package-{folder // 100}/module-{folder // 10 % 10}/part-{folder % 10}/file-{number}.js"
        path.parent.mkdir(parents=True, exist_ok=True)
        size = int(chance.lognormvariate(math.log(MEAN_BYTES) - 0.5, 1))
        start = chance.randrange(len(text) // 2)
        path.write_bytes(b"// %d\n" % number + text[start : start + size])
    (root / ".gitignore").write_text(IGNORED)
    (root / "build").mkdir()
    (root / "build" / "main.o").write_bytes(text[:MEAN_BYTES])


def without_goal(root: Path) -> Path:
    shutil.rmtree(root / ".raphael-loop", ignore_errors=True)
    return root


def write_dependencies(root: Path, count: int) -> None:
    """Packages of 50 files, ten to a folder."""
    for number in range(count):
        path = root / f"node_modules/package-{number // 50}/part-{number // 10 % 5}/file-{number}.js"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def tree(bench: Workbench, count: int, ignored: int = 0) -> Path:
    """The committed project of `count` files, with no goal. It is kept between runs: change nothing else in it."""
    root = bench.cache / (f"tree-{count}-{ignored}" if ignored else f"tree-{count}")
    whole = root / ".git" / "whole"
    if not whole.exists():
        print(f"Making {root}", file=sys.stderr)
        shutil.rmtree(root, ignore_errors=True)
        write_files(root, count)
        bench.git(root, "init", "--initial-branch=main")
        bench.git(root, "config", "core.untrackedCache", "true")
        # Straight into one pack, as in a clone.
        bench.git(root, "-c", "core.bigFileThreshold=1", "-c", "pack.compression=1", "add", "--all")
        bench.git(root, "commit", "--quiet", "--message=Start")
        write_dependencies(root, ignored)
        os.sync()
        whole.touch()
    return without_goal(root)
