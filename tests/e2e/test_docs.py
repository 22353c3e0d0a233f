"""The manual's command lines run, its contracts are valid, and its links lead somewhere.

A shell block is exempt only under a comment that calls it an illustration, or that names what runs it.
"""

import json
import os
import re
import subprocess

import pytest

from harness import CHECK, FIX, ROOT, Case

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^(?:<!-- (illustration|run by \S+) -->\n)?```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
VERDICT = json.dumps({"verdict": "approve", "findings": []})
REPLIES = {
    "claude": [{"type": "result", "subtype": "success", "is_error": False, "result": VERDICT}],
    "codex": [
        {"type": "item.completed", "item": {"type": "agent_message", "text": VERDICT}},
        {"type": "turn.completed"},
    ],
}


def blocks(language):
    for page in PAGES:
        for mark, kind, text in BLOCK.findall(page.read_text()):
            if kind == language:
                yield page, mark, text


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.unsanitized
class Manual(Case):
    def follow(self, lines):
        """In a project whose `npm test` fails, with stand-ins for the hosts, and a goal unless the lines make one."""
        (self.out / "bin/raphael").symlink_to(self.binary)
        self.script("bin/npm", CHECK)
        for host, events in REPLIES.items():
            stream = "\n".join(map(json.dumps, events))
            self.script(f"bin/{host}", f"[ \"$RAPHAEL_ROLE\" = worker ] && {FIX}\ncat <<'END'\n{stream}\nEND")
        for name in "make-the-change", "my-agent":
            self.write(name, f"#!/bin/sh\n{FIX}\n").chmod(0o755)
        self.commit({"README.md": "A project.\n", "prd.json": '[{"title": "Mend the parser"}]'})
        if not re.search(r"raphael (run|init)\b", lines):
            self.init()
        options = {"cwd": self.project, "env": self.env, "stdin": subprocess.DEVNULL, "timeout": 60}
        run = subprocess.run(["bash", "-exc", lines], capture_output=True, text=True, **options)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def test_each_contract_is_valid(self):
        contracts = [text for _, _, text in blocks("json") if "schema_version" in text]
        self.assertTrue(contracts)
        for text in contracts:
            self.validate(json.loads(text))

    def test_each_command_and_option_that_is_named_exists(self):
        manual = self.cli("manual").out.replace("\\-", "-")
        for page in PAGES:
            for command, rest in re.findall(r"(?:^|`)raphael ([a-z-]+)([^`\n\"]*)", page.read_text(), re.MULTILINE):
                self.assertIn(f"raphael {command} ", manual, page)
                for option in re.findall(r" (--[a-z-]+)", rest.partition(" -- ")[0]):
                    self.assertIn(option, self.cli("help", command).out, page)

    def test_each_link_leads_somewhere(self):
        for page in [*PAGES, *ROOT.glob("examples/README.md"), *ROOT.glob("examples/*/README.md")]:
            for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page)
        for page, mark, _ in blocks("sh"):
            if mark.startswith("run by"):
                self.assertTrue(os.path.exists(ROOT / mark.split()[-1]), f"{page}: {mark}")


for number, (page, mark, lines) in enumerate(blocks("sh")):
    if not mark:
        name = re.sub(r"\W", "_", page.stem.lower())
        setattr(Manual, f"test_block_{number}_in_{name}", lambda self, lines=lines: self.follow(lines))
