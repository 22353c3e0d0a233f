"""Goals that earlier versions stored still open, audit and resume.

Each fixtures/format-N.tar.gz holds whole projects, and never changes. A goal is bound to its project's path, so
they are unpacked where they were made. For a new format, `python3 tests/e2e/record_format.py` adds an archive.
"""

import fcntl
import json
import os
import shutil
import tarfile
from pathlib import Path

from harness import Case

ARCHIVES = Path(__file__).resolve().parent / "fixtures"
PLACE = Path("/tmp/raphael-fixtures")
LASTING = "goal_id", "outcome", "contract_hash", "fingerprint", "changes", "violations", "notes", "limits"
SPEND = "iterations", "tokens", "cost", "recoveries"
AMEND = "amend --max-iterations 20 --reason Onward"

# What takes each goal to success; None if it has ended for good.
WAYS_ON = {
    "running": ["resume --agent-cmd ./agent"],
    "in-a-host": ["resume --agent-cmd ./agent"],
    "killed": ["resume"],
    "asking": ["resume --answer Yes"],
    "waiting": ["resume --agent-cmd ./agent"],
    "exhausted": [AMEND, "resume"],
    "blocked": ["restore docs/guide.md", AMEND, "resume"],
    "succeeded": None,
    "cancelled": None,
}


class InPlace(Case):
    def occupy(self, name):
        """Takes the fixed path of a goal, from any other run of the tests."""
        PLACE.mkdir(exist_ok=True)
        lock = os.open(PLACE / f"{name}.lock", os.O_CREAT | os.O_RDONLY)
        self.addCleanup(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)
        self.project = PLACE / name
        shutil.rmtree(self.project, ignore_errors=True)
        self.addCleanup(shutil.rmtree, self.project, ignore_errors=True)


class Formats(InPlace):
    def unpack(self, archive, name):
        """Returns the status that the goal had when it was stored."""
        self.occupy(name)
        with tarfile.open(archive) as tar:
            tar.extractall(PLACE, [member for member in tar if member.name.partition("/")[0] == name])
            return json.load(tar.extractfile(f"{name}.json"))

    def assert_opens_and_goes_on(self, archive, name):
        then = self.unpack(archive, name)
        now = self.status()
        self.assertLessEqual(then.keys(), now.keys())
        self.assertEqual({key: now[key] for key in LASTING}, {key: then[key] for key in LASTING})
        self.assert_counters(**{key: then["counters"][key] for key in SPEND})
        self.assertEqual(self.statuses("predicates"), {entry["id"]: entry["status"] for entry in then["predicates"]})
        self.assert_sound()
        for view in "log", "diff", "report":
            self.assertIn("alpha", self.cli(view).out)
        if WAYS_ON[name] is None:
            self.cli("resume", code=0 if name == "succeeded" else 12)
            return
        for line in WAYS_ON[name]:
            self.cli(line)
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assertGreater(self.status("counters")["tokens"], then["counters"]["tokens"])
        self.assert_sound()

    def test_the_present_format_has_an_archive(self):
        self.init()
        present = json.loads((self.folder / "state.json").read_text())["format"]
        self.assertTrue((ARCHIVES / f"format-{present}.tar.gz").exists())


def add_test(archive, name):
    label = f"test_{archive.name.partition('.')[0]}_{name}".replace("-", "_")
    setattr(Formats, label, lambda self: self.assert_opens_and_goes_on(archive, name))


for archive in ARCHIVES.glob("format-*.tar.gz"):
    for name in WAYS_ON:
        add_test(archive, name)
