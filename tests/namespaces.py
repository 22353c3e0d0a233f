"""namespaces.py COMMAND...: runs it with a loopback-only network, and ends all that it started when it ends.

scripts/test puts the suites that start servers here. It needs root, or else user namespaces.
"""

import os
import subprocess
import sys

MARK = "RAPHAEL_TEST_NAMESPACES"


def require() -> None:
    assert os.environ.get(MARK), "this suite starts servers: run it with scripts/test, which gives it its own network"


def program(name: str) -> str:
    """One that scripts/test has installed for the suite."""
    require()
    return os.path.join(os.environ["RAPHAEL_TEST_PROGRAMS"], name)


def main(command: list[str]) -> int:
    if not os.environ.get(MARK):
        user = [] if os.getuid() == 0 else ["--map-root-user"]
        unshare = ["unshare", *user, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        os.execvpe("unshare", [*unshare, sys.executable, __file__, *command], {**os.environ, MARK: "1"})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    child = subprocess.Popen(command)
    while True:  # as the first process, this one reaps the orphans
        pid, status = os.wait()
        if pid == child.pid:
            return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
