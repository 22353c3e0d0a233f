"""The bubblewrap line of docs/checks.md keeps a check from the network and from writing outside the project."""

import re
import shlex
import socket
import subprocess
import sys

from harness import CHECK, FIX, OBJECTIVE, ROOT, Case


def documented_wrapper(project):
    line = re.search(r'--check-wrapper "(bwrap .*?)"\n', (ROOT / "docs/checks.md").read_text(), re.DOTALL)[1]
    return line.replace("\\\n", "").replace("$PWD", str(project))


class Bubblewrap(Case):
    def run_probe(self, *options):
        """Runs a goal whose check also tries a server of this test's and a file beside the project.

        Returns whether it reached the one, and whether it wrote the other.
        """
        server = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        server.setblocking(False)
        outside = self.tmp / f"outside-{self.project.name}"
        connect = f"import socket; socket.create_connection({server.getsockname()}, 5)"
        probe = f"{sys.executable} -c {shlex.quote(connect)} 2>/dev/null\ntouch {outside}\ntouch inside\n{CHECK}\n"
        self.commit({"probe.sh": probe})
        self.cli("run", OBJECTIVE, "--check", "sh probe.sh", "--agent-cmd", self.agent(FIX), *options)
        self.assertTrue((self.project / "inside").exists())
        try:
            server.accept()[0].close()
        except BlockingIOError:
            return False, outside.exists()
        return True, outside.exists()

    def test_a_check_is_confined_by_the_wrapper_and_only_by_it(self):
        self.assertEqual(self.run_probe(), (True, True))
        self.new_project("confined")
        wrapper = documented_wrapper(self.project)
        if subprocess.run(["sh", "-c", f"{wrapper} true"], cwd=self.project).returncode:
            self.skipTest("bubblewrap cannot make its namespaces on this machine")
        self.assertEqual(self.run_probe("--check-wrapper", wrapper), (False, False))
