"""The repository as a source of one skill for the `skills` CLI, and as a plugin marketplace for the real hosts."""

import json

import pytest

from clients import ClientCase
from harness import BINARY, ROOT, files

SKILL = "raphael-loop"
PLUGIN = "raphael-loop@raphael-loop"


def contents(folder):
    return {path.relative_to(folder): (data, path.stat().st_mode & 0o100) for path, data in files(folder).items()}


class CloneCase(ClientCase):
    def setUp(self):
        """A clone of the sources as they are now, committed or not."""
        super().setUp()
        (self.out / "bin/raphael").symlink_to(BINARY)
        origin, self.clone = self.tmp / "origin.git", self.tmp / "clone"
        self.git("init", "--bare", origin)
        for command in ["add", "--all"], ["commit", "--message", "Sources"]:
            self.git("-C", ROOT, "--git-dir", origin, "--work-tree", ".", *command)
        self.git("clone", origin, self.clone)

    def succeed(self, line, *args, **options):
        return self.spawn(*line.split(), *args, **options).expect(0)


class SkillsCli(CloneCase):
    def setUp(self):
        super().setUp()
        self.link("node", "node")
        self.link("skills", "skills")
        self.env.update(DO_NOT_TRACK="1", NO_COLOR="1")

    def test_it_finds_one_skill_and_installs_that_and_nothing_else(self):
        self.assertRegex(self.succeed("skills add", self.clone, "--list").text, rf"Found 1 skill\b(?s:.*){SKILL}")
        self.succeed("skills add", self.clone, "--skill", SKILL, "--agent", "claude-code", "codex", "--yes")
        added = self.git("status", "--porcelain").split()[1::2]
        self.assertEqual(added, [".agents/", ".claude/", "skills-lock.json"])
        for host in ".agents", ".claude":
            (copy,) = self.project.glob(f"{host}/*/*")
            self.assertEqual(contents(copy.resolve()), contents(ROOT / "skills" / SKILL))

    @pytest.mark.long
    def test_the_installed_skill_installs_its_roles_and_both_can_be_removed(self):
        self.succeed("skills add", self.clone, "--skill", SKILL, "--agent", "claude-code", "codex", "--global", "--yes")
        installer = self.home / ".claude/skills" / SKILL / "scripts/install-agents.sh"
        self.spawn(installer, "--harness", "claude").expect(0)
        self.assertEqual(len(list(self.home.glob(".claude/agents/*.md"))), 6)
        self.cli("install --harness codex")
        self.cli("install --harness codex --skill --check")  # this copy of the skill is the bundled one
        self.cli("install --uninstall")
        self.succeed(f"skills remove {SKILL} --global --yes")
        self.assertEqual([*self.home.glob(".*/skills/*"), *self.home.glob(".*/agents/*")], [])


class Plugin(CloneCase):
    def test_claude_code_installs_it_and_has_its_skill_roles_tools_and_hooks(self):
        self.use("claude")
        self.succeed("claude plugin validate", self.clone)
        self.succeed("claude plugin marketplace add", self.clone)
        self.succeed(f"claude plugin install {PLUGIN}")
        self.init()
        self.serve({"shell": "raphael attach"}, {"shell": "raphael cancel"}, {"shell": "raphael ask Why"})
        stream = self.succeed("claude -p --allowedTools Bash --output-format stream-json --verbose", stdin="Go").out
        start = next(event for event in map(json.loads, stream.splitlines()) if event.get("subtype") == "init")
        ours = {key: [name for name in start[key] if "raphael" in name] for key in ("skills", "agents", "tools")}
        self.assertEqual(ours["skills"], [f"{SKILL}:{SKILL}"])
        self.assertEqual(len(ours["agents"]), 6)
        self.assertIn("mcp__plugin_raphael-loop_raphael__status", ours["tools"])
        self.assertTrue(self.model_saw("`raphael cancel` is for people"))
        self.succeed(f"claude plugin uninstall {PLUGIN}")

    def test_codex_installs_it_and_has_its_skill_and_tools(self):
        self.use("codex")
        self.succeed("codex plugin marketplace add", self.clone)
        self.succeed(f"codex plugin add {PLUGIN}")
        self.init()
        self.serve({"tool": "exec", "input": "text(await tools.mcp__raphael__status({}));"}, {"say": "Done."})
        self.succeed("codex exec --json -", stdin=f"${SKILL}:{SKILL}")
        self.assertTrue(self.model_saw("You do the work."))
        self.assertTrue(self.model_saw("raphael verify --predicate check-alpha"))
        self.succeed(f"codex plugin remove {PLUGIN}")
