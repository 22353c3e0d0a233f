"""Runs and measures commands, with a home and a PATH of their own."""

import json
import os
import shutil
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAMS = ["bash", "false", "find", "git", "head", "node", "sh", "sleep", "test", "true", "yes"]
PATIENCE_SECONDS = 20


class Failure(Exception):
    """A command did not do the work that its row is to measure."""


@dataclass
class Sample:
    value: float  # in the row's unit
    cpu_ms: float

    def __sub__(self, other: "Sample") -> "Sample":
        return Sample(self.value - other.value, self.cpu_ms - other.cpu_ms)

    def __truediv__(self, count: int) -> "Sample":
        return Sample(self.value / count, self.cpu_ms / count)


class Workbench:
    """A Sample is the wall time in ms; with `weighs` set, the peak MB of the largest process that ran."""

    def __init__(self, binary: Path, cache: Path, scratch: Path) -> None:
        self.binary, self.cache, self.scratch = binary, cache, scratch
        self.weighs = False
        self.bin = scratch / "bin"
        self.bin.mkdir()
        for name in PROGRAMS:
            (self.bin / name).symlink_to(shutil.which(name, path=f"/usr/bin:/bin:{os.environ['PATH']}") or name)
        self.env = {"HOME": str(scratch), "PATH": str(self.bin), "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        self.write(".gitconfig", "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n")

    def program(self, name: str) -> str:
        return str((self.bin / name).readlink())

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.write_text(text)
        return path

    @property
    def output(self) -> str:
        """Of the last command."""
        return (self.scratch / "out").read_text()

    @property
    def answer(self) -> Any:
        return json.loads(self.output)

    def start(self, cwd: Path, argv: list[str], stdin: str = "") -> tuple[int, float]:
        """The process's id, and the time just before it began."""
        for name in "in", "out", "err":  # ext4 writes a truncated file out when it is closed
            (self.scratch / name).unlink(missing_ok=True)
        os.chdir(cwd)
        with (
            open(self.write("in", stdin)) as source,
            open(self.scratch / "out", "w") as out,
            open(self.scratch / "err", "w") as err,
        ):
            streams = [(os.POSIX_SPAWN_DUP2, file.fileno(), fd) for fd, file in enumerate([source, out, err])]
            began = time.perf_counter()
            return os.posix_spawn(argv[0], argv, self.env, file_actions=streams), began

    def require_exit(self, argv: list[str], status: int, code: int) -> None:
        if (actual := os.waitstatus_to_exitcode(status)) != code:
            said = self.output + (self.scratch / "err").read_text()
            raise Failure(f"`{' '.join(argv)}` exited {actual}, not {code}:\n{said[-1000:]}")

    def run(self, cwd: Path, *words: str | Path, code: int = 0, stdin: str = "") -> Sample:
        argv = [str(word) for word in words]
        peak = self.scratch / "peak"
        if self.weighs:  # a child of Python's would start with Python's own peak
            argv = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak}", *argv]
        pid, began = self.start(cwd, argv, stdin)
        _, status, usage = os.wait4(pid, 0)
        wall_ms = (time.perf_counter() - began) * 1000
        self.require_exit(argv, status, code)
        value = int(peak.read_text()) * 1024 / 1e6 if self.weighs else wall_ms
        return Sample(value, (usage.ru_utime + usage.ru_stime) * 1000)

    @contextmanager
    def background(self, cwd: Path, *words: str | Path, code: int = 0) -> Iterator[int]:
        """Gives the id of a raphael that must end by itself after the block."""
        argv = [str(word) for word in (self.binary, *words)]
        pid, _ = self.start(cwd, argv)
        try:
            yield pid
        except BaseException:
            os.kill(pid, signal.SIGTERM)
            raise
        finally:
            _, status = os.waitpid(pid, 0)
        self.require_exit(argv, status, code)

    def await_file(self, name: str) -> float:
        """The ms until the file is there."""
        began = time.perf_counter()
        while not (self.scratch / name).exists():
            if time.perf_counter() - began > PATIENCE_SECONDS:
                raise Failure(f"the agent never made the file `{name}`:\n{(self.scratch / 'err').read_text()[-1000:]}")
            time.sleep(0.0005)
        return (time.perf_counter() - began) * 1000

    def raphael(self, cwd: Path, *words: str | Path, code: int = 0, stdin: str = "") -> Sample:
        return self.run(cwd, self.binary, *words, code=code, stdin=stdin)

    def git(self, cwd: Path, *words: str) -> Sample:
        return self.run(cwd, self.program("git"), *words)

    def require(self, holds: bool, what: str) -> None:
        if not holds:
            raise Failure(f"expected {what}, but the answer was:\n{self.output[-1000:]}")
