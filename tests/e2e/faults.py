"""Fails each write of a command in turn, on the real binary, with strace."""

import errno
import os
import random
import re
import shlex
import shutil
import signal
from collections import Counter
from itertools import islice

from harness import Case, Process

ATTEMPTS = 6
KILL = "signal=KILL"
# Patterns, because the calls' names differ by architecture, and a name that is never used injects nothing.
CALLS = "/^(p?write|f(data)?sync|rename|open|creat|mkdir|(sym)?link|unlink|ftruncate|f?chmod|copy_file_range|sendfile)"


def faults_at(call):
    return [KILL] if call.startswith("unlink") else [KILL, "error=ENOSPC", "error=EIO"]


def is_point(line):
    """Whether a traced call creates, writes, syncs, renames or removes a file, other than the output."""
    if line.startswith("open"):
        return "O_CREAT" in line
    return not re.match(r"write\w*\(([12]<|\d+<(?!/))", line)


def points_among(calls):
    """strace's number and line for each point, by the call's name and its rank among such points."""
    ranks, points = Counter(), {}
    for name, number, line in calls:
        if is_point(line):
            ranks[name] += 1
            points[name, ranks[name]] = number, line
    return points


class Sweep(Case):
    """`sample` is how many of a command's faults are tried, by a seeded choice. None is all."""

    sample = None
    failure_code = 3

    def traced(self, argv, *options):
        """Runs `raphael` with its children untouched. Returns the process, and its calls as (name, number, line)."""
        trace = self.tmp / "trace"
        env = {**self.env, "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":detect_leaks=0"}
        strace = ["strace", "-y", "-o", trace, "-e", f"trace={CALLS}", *options]
        process = Process([*strace, self.binary, *argv, "--json"], self.streams, "", cwd=self.project, env=env)
        self.addCleanup(process.kill)
        self.assertIsNotNone(process.code)
        counts, calls = Counter(), []
        for name, rest in re.findall(r"^(\w+)(\(.*)", trace.read_text(errors="replace"), re.M):
            counts[name] += 1
            calls.append((name, counts[name], name + rest))
        return process, calls

    def keep_scene(self):
        shutil.rmtree(self.project / ".git/hooks")  # samples, which are most of what there is to copy
        for folder in self.project, self.home, self.out:
            shutil.copytree(folder, self.tmp / "scene" / folder.name, symlinks=True)

    def reset_scene(self):
        self.end_strays()
        for folder in self.project, self.home, self.out:
            shutil.rmtree(folder)
            shutil.copytree(self.tmp / "scene" / folder.name, folder, symlinks=True)

    def rehearse(self, line, *args, code=0):
        """Runs the command with no fault, to learn its points. The scene is left as the command left it."""
        self.argv, self.usual_code = [*shlex.split(line), *map(str, args)], code
        self.keep_scene()
        self.points = self.find_points()
        self.assertTrue(self.points)

    def find_points(self):
        self.reset_scene()
        process, calls = self.traced(self.argv)
        process.expect(self.usual_code)
        idle = "= -1 EEXIST", "= -1 ENOENT"  # making a folder that is there, removing a file that is not
        return {point: call for point, call in points_among(calls).items() if not any(e in call[1] for e in idle)}

    def strike(self, point, fault):
        """Runs the rehearsed command with the fault at the point. Returns the process and the call, or None."""
        points = self.points
        for _ in range(ATTEMPTS):
            if point in points:
                self.reset_scene()
                number, _ = points[point]
                process, calls = self.traced(self.argv, "-e", f"inject={point[0]}:{fault}:when={number}")
                _, line = points_among(calls).get(point, (0, ""))
                if line.endswith("= ?" if fault == KILL else "(INJECTED)"):
                    return process, line
            # strace counts the reads too, and how many files are read depends on how fresh they are.
            points = self.find_points()
        return None

    def sweep(self, inspect):
        """Calls inspect(error) after each fault. The error is the command's own, "killed", or None if it got by."""
        trials = [(point, fault) for point in self.points for fault in faults_at(point[0])]
        random.Random(self.id()).shuffle(trials)
        struck = ((fault, *hit) for point, fault in trials if (hit := self.strike(point, fault)))
        count, failures = 0, []
        for fault, process, line in islice(struck, self.sample):
            count += 1
            try:
                inspect(self.error_of(process, fault))
            except AssertionError as failure:
                failures.append(f"After {fault} at {line}\n{str(failure)[-500:]}")
        print(f"{count} of {len(trials)} faults: {self.id()}")
        self.assertEqual(len(failures), 0, "\n\n".join(failures[:20]))
        self.assertGreaterEqual(count, self.sample or 0.9 * len(trials))

    def error_of(self, process, fault):
        if fault == KILL:
            process.expect(-signal.SIGKILL)
            return "killed"
        process.expect((self.failure_code, self.usual_code))
        if process.code == self.usual_code:
            return None
        error = process.json["error"]
        self.assertIn(os.strerror(getattr(errno, fault.removeprefix("error="))), error["message"])
        return error["code"]

    def repeat(self):
        return self.cli("", *self.argv, code=self.usual_code)
