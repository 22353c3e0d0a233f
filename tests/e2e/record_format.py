"""Stores a goal in each of its standings with the present binary, as the archive that test_formats.py reads."""

import io
import json
import sys
import tarfile

from harness import FIX_TASK, PROJECT, contract, task, usage
from test_formats import ARCHIVES, WAYS_ON, InPlace

# It lies in the project, so that the stored options still hold. $MISHAP is what it does in place of task beta.
AGENT = f"""#!/bin/sh
{usage(100, 0.25)}
case $RAPHAEL_ROLE:$RAPHAEL_TASK in
reviewer:*) echo '{{"verdict":"approve","findings":[]}}' ;;
cleanup:*) ;;
*:beta) if [ -n "$MISHAP" ]; then eval "$MISHAP"; else {FIX_TASK}; fi ;;
*) raphael note "A note" && {FIX_TASK} ;;
esac
"""
GOAL = contract(
    "alpha",
    "beta",
    tasks=[task("alpha", criteria=["It is mended."]), task("beta", depends_on=["alpha"])],
    gates={"review": "final", "cleanup": True},
)


class Recorder(InPlace):
    def make_project(self, name):
        self.occupy(name)
        for path, text in PROJECT.items():
            self.write(path, text)
        self.write("agent", AGENT).chmod(0o755)
        self.git("init", "--initial-branch=main", "--template=")
        self.commit()
        self.write("src/uncommitted.txt", "The user's own.\n")

    def run_with(self, mishap, code, options=""):
        self.drive("./agent", options, goal=GOAL, env={"MISHAP": mishap}, code=code)

    def running(self):
        self.init(GOAL)
        self.finish("alpha")
        self.cli("steer Onward")
        self.claim("beta")

    def in_a_host(self):
        self.attach(GOAL)
        self.fix("alpha")
        self.assertIn("beta", self.stop())

    def killed(self):
        self.run_with("kill -KILL $PPID", -9)

    def asking(self):
        self.run_with("raphael ask 'May I?'", 13)

    def waiting(self):
        self.running()
        self.cli("wait --for-file never")

    def exhausted(self):
        self.run_with(":", 10, "--max-iterations 2")

    def blocked(self):
        self.run_with("echo $RAPHAEL_ITERATION > docs/guide.md", 11)

    def succeeded(self):
        self.run_with("", 0)

    def cancelled(self):
        self.asking()
        self.cli("cancel --reason Enough")


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if member.name.endswith("/bin/raphael") else member


def main():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in WAYS_ON:
            recorder = Recorder()
            recorder.setUp()
            recorder.make_project(name)
            getattr(recorder, name.replace("-", "_"))()
            number = json.loads((recorder.folder / "state.json").read_text())["format"]
            tar.add(
                recorder.write(recorder.out / "status", json.dumps(recorder.status())), f"{name}.json", filter=anonymous
            )
            tar.add(recorder.project, name, filter=anonymous)
            recorder.doCleanups()
    path = ARCHIVES / f"format-{number}.tar.gz"
    if path.exists():
        sys.exit(f"{path} exists, and has to stay as it is.")
    path.write_bytes(packed.getvalue())


if __name__ == "__main__":
    main()
