"""Runs the rows of rows.py and batch_rows.py, and prints them as a Markdown table. scripts/bench starts it."""

import argparse
import fcntl
import os
import platform
import statistics
import sys
import tempfile
from pathlib import Path

from batch_rows import BATCH_ROWS
from rows import ROWS, Row
from workbench import Failure, Sample, Workbench

COLUMNS = ["Row", "Work", "Ours", "Beside", "Result (middle half)", "CPU ratio", "At most", "Met"]


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def with_spread(values: list[float]) -> str:
    low, middle, high = statistics.quantiles(values, method="inclusive") if len(values) > 1 else values * 3
    return f"{figure(middle)} ({figure(low)}-{figure(high)})"


def measure(row: Row, bench: Workbench, rounds: int) -> tuple[list[Sample], list[Sample]]:
    """Ours and the baseline in turn, each going first in every other round."""
    sides = row.prepare(bench)
    samples: tuple[list[Sample], list[Sample]] = [], []
    for number in range(-row.warm_ups, rounds):
        for side, kept in list(zip(sides, samples, strict=False))[:: 1 if number % 2 else -1]:
            sample = side()
            if number >= 0:
                kept.append(sample)
    return samples


def print_cells(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def report(row: Row, ours: list[Sample], theirs: list[Sample]) -> bool:
    values = [sample.value for sample in ours]
    cells = [f"`{row.name}`", row.work, f"{figure(statistics.median(values))} {row.unit}"]
    if theirs:
        pairs = list(zip(ours, theirs, strict=True))
        values = [one.value / other.value for one, other in pairs]
        cpu = statistics.median(one.cpu_ms / other.cpu_ms for one, other in pairs)
        beside = f"{row.beside}: {figure(statistics.median(sample.value for sample in theirs))} {row.unit}"
        cells += [beside, with_spread(values), figure(cpu), f"{row.limit:g}"]
    else:
        cells += ["", with_spread(values), "", f"{row.limit:g} {row.unit}"]
    met = statistics.median(values) <= row.limit
    print_cells([*cells, "yes" if met else "**no**"])
    return met


def run(rows: list[Row], binary: Path, cache: Path, rounds: int | None) -> int:
    print(f"{platform.platform()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}. Medians.\n")
    print_cells(COLUMNS)
    print_cells(["---"] * len(COLUMNS))
    status = 0
    for row in rows:
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=cache) as scratch:
            try:
                bench = Workbench(binary, cache, Path(scratch))
                met = report(row, *measure(row, bench, rounds or row.rounds))
                status = max(status, 0 if met else 1)
            except Failure as failure:
                print(f"{row.name} was not measured: {failure}", file=sys.stderr)
                status = 2
    return status


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", usage="%(prog)s [--list] [--rounds N] [ROW...]")
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--rounds", type=int)
    parser.add_argument("names", nargs="*")
    options = parser.parse_intermixed_args()
    known = {row.name: row for row in [*ROWS, *BATCH_ROWS]}
    if options.list:
        print(*(f"{row.name:20}{row.work}" for row in known.values()), sep="\n")
        return 0
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no row {unknown[0]}. --list names them.")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be 1 or more.")
    if not os.access(options.binary, os.X_OK):
        parser.error(f"{options.binary} is no program. Unset RAPHAEL to have one built.")
    options.cache.mkdir(parents=True, exist_ok=True)
    with open(options.cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two runs would share the trees
        rows = [known[name] for name in options.names or known]
        return run(rows, options.binary.resolve(), options.cache.resolve(), options.rounds)


if __name__ == "__main__":
    sys.exit(main())
