"""The skill's files and scripts, and the plugin's: what they say must agree with the program."""

import json
import re
import shutil
import subprocess
import sys
import tomllib

import yaml

from harness import ROOT, Case, Process, files

SKILL = ROOT / "skills/raphael-loop"
PLUGIN = ROOT / ".claude-plugin"


def by_name(folder):
    return {path.relative_to(folder): data for path, data in files(folder).items()}


class ScriptCase(Case):
    def shell(self, script, *args, stdin="", **env):
        return Process([script, *args], self.streams, stdin, cwd=self.project, env={**self.env, **env})

    def put_on_path(self):
        (self.out / "bin/raphael").symlink_to(self.binary)


class Texts(Case):
    def test_the_hosts_forms_have_not_drifted_from_the_roles(self):
        subprocess.run([sys.executable, "-B", ROOT / "scripts/lib/roles.py", self.out / "agents"], check=True)
        self.assertEqual(by_name(SKILL / "agents"), by_name(self.out / "agents"), "run scripts/lib/roles.py")

    def test_each_form_parses_and_holds_its_role(self):
        sources = list(SKILL.glob("roles/*.md"))
        self.assertEqual(len(sources), 6)
        for source in sources:
            _, head, body = source.read_text().split("---\n", 2)
            role, name = yaml.safe_load(head), f"raphael-{source.stem}"
            self.assertEqual(role["read_only"], source.stem != "worker")
            codex = tomllib.loads((SKILL / f"agents/codex/{name}.toml").read_text())
            forms = [(codex, codex["developer_instructions"])]
            for host in "claude", "dsh":
                _, head, prompt = (SKILL / f"agents/{host}/{name}.md").read_text().split("---\n", 2)
                forms.append((yaml.safe_load(head), prompt))
            for fields, prompt in forms:
                self.assertEqual((fields["name"], fields["description"]), (name, role["description"]))
                self.assertIn(body, prompt)

    def test_links_stay_inside_the_skill(self):
        for page in SKILL.rglob("*.md"):
            for link in re.findall(r"\]\(([^)]+)\)", page.read_text()):
                self.assertIn((page.parent / link).resolve(), files(SKILL), page)


class Scripts(ScriptCase):
    def test_the_launcher_finds_raphael_or_says_how_to_get_it(self):
        launcher = SKILL / "scripts/raphael"
        path = f"{launcher.parent}:{self.env['PATH']}"
        advice = self.shell(launcher, "--version", PATH=path).expect(127).err
        self.assertIn(f"{launcher.parent}/get-raphael.sh", advice)
        self.assertIn("scripts/build", advice)
        self.put_on_path()
        self.assertEqual(self.shell(launcher, "--version", PATH=path).expect(0).out, self.cli("--version").out)

    def test_where_npm_cannot_get_the_program_the_other_way_is_named(self):
        self.script("bin/npm", "exit 1")
        self.assertIn("scripts/build", self.shell(SKILL / "scripts/get-raphael.sh").expect(1).err)

    def test_install_agents_validates_the_skill_then_installs(self):
        self.put_on_path()
        skill = shutil.copytree(SKILL, self.out / "a copy")
        script = skill / "scripts/install-agents.sh"
        for options, code in ("codex --check", 10), ("codex", 0), ("codex --check", 0), ("abacus", 2):
            self.shell(script, "--harness", *options.split()).expect(code)
        (skill / "agents/claude/raphael-worker.md").unlink()
        (skill / "agents/codex/raphael-planner.toml").write_text("")
        complaint = self.shell(script, "--harness", "claude").expect(4).err
        self.assertRegex(complaint, "raphael-planner.toml(?s:.*)raphael-worker.md")
        self.assertFalse((self.home / ".claude").exists())


class Plugin(ScriptCase):
    def test_it_agrees_with_the_installer(self):
        plugin = json.loads((PLUGIN / "plugin.json").read_text())
        self.assertIn(plugin["version"], self.cli("--version").out.split())
        self.assertEqual({ROOT / path for path in plugin["agents"]}, files(SKILL / "agents/claude").keys())
        self.cli("install --harness claude --hooks")

        def registrations(path):
            return json.loads(path.read_text(), object_hook=lambda fields: {**fields, "command": None})

        self.assertEqual(registrations(ROOT / plugin["hooks"]), registrations(self.home / ".claude/settings.json"))

    def test_its_hook_stands_down_for_the_installed_one(self):
        def answer(env):
            return self.shell(PLUGIN / "hook.sh", stdin="event", **env).expect(0).text

        self.assertEqual(answer({}), "")
        self.script("bin/raphael", 'echo "$1 $(cat)"')
        for host, env in ("claude", {}), ("codex", {"PLUGIN_ROOT": str(ROOT)}):
            self.assertEqual(answer(env), "hook event\n")
            self.cli(f"install --harness {host} --hooks --project .")
            self.assertEqual(answer(env), "")
            self.cli(f"install --harness {host} --uninstall --project .")
            self.assertEqual(answer(env), "hook event\n")
            self.cli(f"install --harness {host} --hooks")
            self.assertEqual(answer(env), "")
