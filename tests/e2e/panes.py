"""A tmux server of a test's own, on a socket in the test's folder."""

import shlex
import subprocess

TIMING = "--stale-seconds 0.1 --cooldown-seconds 3600"
NUDGE = "Ralph loop active continue"


class Tmux:
    """Its first pane runs a shell. `inside` are the words that go before the server's command line."""

    def __init__(self, case, inside=(), columns=100):
        self.case = case
        self.socket = case.tmp / "tmux"
        case.env.update({"SHELL": "/bin/sh", "TMUX_TMPDIR": str(case.tmp)})
        start = ["new-session", "-d", "-x", columns, "-y", "40", "-P", "-F", "#{pane_id}", "sh", "-i"]
        self.pane = self("-f", "/dev/null", *start, inside=inside)
        case.addCleanup(self.end, int(self("display-message", "-p", "#{pid}")))
        case.env["TMUX"] = f"{self.socket},0,0"

    def __call__(self, *words, inside=()):
        argv = [*inside, "tmux", "-u", "-S", self.socket, *map(str, words)]
        place = {"cwd": self.case.project, "env": self.case.env, "stdin": subprocess.DEVNULL}
        return subprocess.run(argv, check=True, capture_output=True, text=True, **place).stdout.strip()

    def end(self, server):
        self("kill-server")
        self.case.assert_gone(server)

    @property
    def panes(self):
        return self("list-panes", "-F", "#{pane_id}").split()

    def screen(self, pane=None):
        return self("capture-pane", "-p", "-J", "-t", pane or self.pane)

    def shows(self, text, pane=None):
        try:
            self.case.until(lambda: text in self.screen(pane))
        except AssertionError:
            self.case.fail(f"no {text!r} on the screen:\n{self.screen(pane)}")

    def keys(self, *keys):
        self("send-keys", "-t", self.pane, *keys)

    def run(self, *argv):
        """Type a command into the shell, which then prints `exit=CODE`."""
        self.keys(f"{shlex.join(map(str, argv))}; echo exit=$?", "Enter")

    def watch(self, timing=TIMING):
        return self.case.start(f"watch {timing} --pane", self.pane)

    def declines(self, watcher, reason):
        """Wait until the watcher's last word is that it types nothing, for this reason."""
        try:
            self.case.until(lambda: watcher.out.endswith(f"typing nothing: {reason}\n"), watcher)
        except AssertionError:
            self.case.fail(f"the watcher never said {reason!r}:\n{watcher.text}\n{self.screen()}")
