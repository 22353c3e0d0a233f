"""Sums up gcov's counts for scripts/coverage: count_lines.py BUILD [--lines] [FOLDER...]."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

FLOOR_PERCENT = 95
DEFAULT_FOLDERS = ["src/core", "src/state", "src/store"]


def read_counts(build: Path) -> dict[Path, dict[int, bool]]:
    """Whether each line of each source file ran. A file that no test entered has notes but no data, and counts."""
    notes = [str(path.relative_to(build)) for path in build.glob("libraphael.a.p/*.gcno")]
    output = subprocess.run(["gcov", "--json-format", "--stdout", *notes], cwd=build, capture_output=True, check=True)
    ran: dict[Path, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    for report in output.stdout.splitlines():
        for source in json.loads(report)["files"]:
            for line in source["lines"]:
                ran[Path(os.path.relpath(build / source["file"]))][line["line_number"]] |= line["count"] > 0
    return ran


def report(folder: str, ran: dict[Path, dict[int, bool]], with_lines: bool) -> bool:
    lines = [(path, number) for path in sorted(ran) if path.is_relative_to(folder) for number in sorted(ran[path])]
    if not lines:
        sys.exit(f"{folder} holds no compiled source. Name a folder such as src/core.")
    missed = [(path, number) for path, number in lines if not ran[path][number]]
    for path, number in missed if with_lines else []:
        print(f"{path}:{number}: {path.read_text().splitlines()[number - 1].strip()}")
    percent = 100 * (1 - len(missed) / len(lines))
    print(f"{folder}: {len(lines) - len(missed)} of {len(lines)} lines, {percent:.1f}%")
    return percent >= FLOOR_PERCENT


def main(build: str, *words: str) -> int:
    ran = read_counts(Path(build))
    folders = [word for word in words if word != "--lines"] or DEFAULT_FOLDERS
    enough = [report(folder, ran, "--lines" in words) for folder in folders]
    return 0 if all(enough) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
