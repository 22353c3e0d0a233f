"""The tutorial's commands, in order and in one shell, with a stand-in for the agent."""

import json
import re
import subprocess
import sys

from harness import ROOT, Case

BLOCK = re.compile(r"^<!-- run by tests/e2e/test_tutorial.py -->\n```sh\n(.*?)^```", re.MULTILINE | re.DOTALL)
RESULT = {"type": "result", "subtype": "success", "result": json.dumps({"verdict": "approve", "findings": []})}
AGENT = f"""cat > /dev/null
case $RAPHAEL_ROLE:$RAPHAEL_TASK in
worker:main) sed -i 's/total = int/total += int/' duration.py ;;
worker:accept*) sed -i 's/{{"h"/{{"d": 86400, "h"/; s/hms/dhms/' duration.py ;;
worker:*) printf '\\n\\ndef format_duration(seconds):\\n    return f"{{seconds}}s"\\n' >> duration.py ;;
esac
cat <<'END'
{json.dumps(RESULT)}
END"""


class Tutorial(Case):
    def test_it_leads_from_a_red_test_to_a_commit_for_each_task(self):
        (self.out / "bin/raphael").symlink_to(self.binary)
        self.script("bin/python3", f'exec {sys.executable} "$@"')
        self.script("bin/claude", AGENT)
        lines = "".join(BLOCK.findall((ROOT / "docs/tutorial.md").read_text()))
        options = {"cwd": self.home, "env": self.env, "stdin": subprocess.DEVNULL, "timeout": 300}
        run = subprocess.run(["bash", "-ec", lines], capture_output=True, text=True, check=False, **options)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        self.assertRegex(run.stdout + run.stderr, r"(?s)failing: .*test_several_units.*✓ succeeded")
        self.project = self.home / "durations"
        self.assertEqual(self.status("outcome"), "succeeded", self.read("night.log"))
        self.assertEqual(self.git("log", "--format=%B").count("Raphael-Evidence"), 3)
        self.assertEqual(self.git("status", "--porcelain"), "?? night.log\n")
        self.assertIn("format_duration", (self.home / "report.html").read_text())
