"""The work of scripts/mutate. tests/mutations.txt describes its own format."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

COPY = Path("build-mutate").absolute()
ENTRY = re.compile(r"^(?P<rule>[^#\s].*)\n  in (?P<file>\S+), by (?P<test>\S+)\n  - (?P<old>.+)\n  \+ ?(?P<new>.*)$")


@dataclass
class Mutation:
    rule: str
    file: str
    test: str
    old: str
    new: str


def read_mutations() -> list[Mutation]:
    mutations = []
    for block in Path("tests/mutations.txt").read_text().strip().split("\n\n"):
        if entry := ENTRY.match(block):
            mutations.append(Mutation(**entry.groupdict()))
        elif not block.startswith("#"):
            sys.exit(f"This entry of tests/mutations.txt is not in the form that the file's head gives:\n{block}")
    return mutations


def run(*argv: str) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, "RAPHAEL": str(COPY / "build/raphael"), "G_TEST_SRCDIR": str(COPY / "tests/unit")}
    return subprocess.run(argv, cwd=COPY, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")


def copy_sources() -> None:
    shutil.rmtree(COPY, ignore_errors=True)
    listing = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    for path in map(Path, os.fsdecode(listing).split("\0")):
        if path.is_file():
            (COPY / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, COPY / path)
    setup = run("meson", "setup", "build", "-Dbuildtype=plain")
    if setup.returncode:
        sys.exit(setup.stdout)


def test_passes(test: str) -> bool:
    """Builds what the test needs, and runs it. A build that fails, or a name that selects nothing, is no answer."""
    file, _, name = test.partition(":")
    target = f"tests/unit/{Path(file).stem}" if file.endswith(".c") else "raphael"
    build = run("ninja", "-C", "build", target)
    if build.returncode:
        raise LookupError(f"it does not build:\n{build.stdout[-2000:]}")
    if file.endswith(".c"):
        result = run(f"build/{target}", *(["-p", name] if name else []))
        found = result.returncode != 0 or "\nok " in result.stdout
    else:
        result = run(sys.executable, "-m", "pytest", "--exitfirst", f"tests/e2e/{file}", "-k", name)
        found = result.returncode in (0, 1)
    if not found:
        raise LookupError(f"there is no test {test}")
    return result.returncode == 0


def is_caught(mutation: Mutation) -> bool:
    path = COPY / mutation.file
    source = path.read_text()
    mutated, places = re.subn(r"\s+".join(map(re.escape, mutation.old.split())), lambda _: mutation.new, source)
    if places != 1:
        raise LookupError(f"its text stands in {mutation.file} {places} times, and has to stand there once")
    if not test_passes(mutation.test):
        raise LookupError(f"{mutation.test} fails even without it")
    try:
        path.write_text(mutated)
        return not test_passes(mutation.test)
    finally:
        path.write_text(source)


def main(words: list[str]) -> int:
    chosen = [each for each in read_mutations() if not words or any(w in f"{each.rule} {each.file}" for w in words)]
    if not chosen:
        sys.exit("No rule in tests/mutations.txt holds any of these words.")
    copy_sources()
    caught = 0
    for mutation in chosen:
        try:
            verdict, detail = ("caught", "") if is_caught(mutation) else ("SURVIVED", f": {mutation.test} passes")
        except LookupError as fault:
            verdict, detail = "UNUSABLE", f": {fault}"
        caught += verdict == "caught"
        print(f"{verdict:8}  {mutation.rule}{detail}", flush=True)
    print(f"{caught} of {len(chosen)} mutations were caught.")
    return 0 if caught == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
