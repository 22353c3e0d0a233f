"""`raphael install` and `raphael doctor`, in a scratch home."""

import json
import shlex
import shutil
import subprocess
import tomllib

import pytest
import yaml

from harness import ROOT, Case, Process, files

EVENTS = {"SessionStart", "PreToolUse", "PostToolUse", "Stop", "SubagentStart", "SubagentStop"}
MY_HOOK = {"hooks": [{"type": "command", "command": "my-own-hook"}]}

MY_JSON = """{
    "theme": "d\\u00e4rk",
    "cost": 0.30000000000000004,
    "sizes": [1e3, 2.50],
    "permissions": {
        "allow": [
            "Bash(ls:*)"
        ]
    },
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "my-own-hook"}]}
        ]
    },
    "last": 7
}
"""
MY_TOML = """# My settings
model = "gpt" # the good one
instructions = '''
[mcp_servers.raphael]
notify = "only text"
'''
when = 1979-05-27 07:32:00Z

# My servers
[mcp_servers.mine]
command = "mine"
args = [
  "a]", # a bracket
  { deep = [1_000, -2.5e3, 0xff] },
]

[[skills.config]]
path = "a"

[[skills.config]]
path = "b"
# The end
"""
MY_YAML = """# My rows
- id: session-title-llm
  disabled: true # no titles
"""
MY_SETTINGS = {
    ".claude/settings.json": MY_JSON,
    ".claude.json": '{\n\t"numStartups": 3\n}',
    ".codex/config.toml": MY_TOML,
    ".codex/hooks.json": json.dumps({"hooks": {"Stop": [MY_HOOK]}}, indent=2) + "\n",
    ".dsh/cordis.patch.yml": MY_YAML,
}


class InstallCase(Case):
    def put(self, name, text):
        return self.write(self.home / name, text)

    def load(self, name):
        parse = {"json": json.loads, "toml": tomllib.loads, "yml": yaml.safe_load}[str(name).rpartition(".")[2]]
        return parse(self.read(self.home / name).removeprefix("\ufeff"))

    def kept(self):
        """The files in the home, backups aside."""
        return {path: data for path, data in files(self.home).items() if "backups" not in path.parts}

    def backups(self):
        return [data for path, data in files(self.home).items() if "backups" in path.parts]

    def states(self, line, code):
        """The names and states of the targets that a check does not find current."""
        (host,) = self.cli(f"install --check --json {line}", code=code).json["hosts"]
        targets = [target for part in host["parts"] for target in part["targets"]]
        return {(t["path"].rpartition("/")[2], t["state"]) for t in targets if t["state"] != "current"}


class Roles(InstallCase):
    def test_they_are_installed_checked_and_backed_up(self):
        for host, variable in ("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME"):
            config = self.home / f"{host}-config"
            self.env[variable] = str(config)
            self.cli(f"install --harness {host} --check", code=10)
            self.cli(f"install --harness {host}")
            self.cli(f"install --harness {host} --check")
            source = ROOT / "skills/raphael-loop/agents" / host
            roles = {config / "agents" / path.name: data for path, data in files(source).items()}
            self.assertEqual(files(config / "agents"), roles)
            role = min(roles)
            role.write_text(f"My own role for {host}")
            self.assertEqual(self.states(f"--harness {host}", 3), {(role.name, "modified")})
            self.assertIn("backups", self.cli(f"install --harness {host}").out)
            self.assertEqual(role.read_bytes(), roles[role])
            self.assertIn(f"My own role for {host}".encode(), self.backups())
            role.unlink()
            self.assertEqual(self.states(f"--harness {host}", 3), {(role.name, "missing")})

    def test_dsh_roles_are_only_validated(self):
        before = files(self.home)
        self.assertIn("no role registry", self.cli("install --harness dsh").out)
        self.cli("install --harness dsh --check")
        self.assertEqual(files(self.home), before)

    def test_an_earlier_version_is_outdated_and_its_leftovers_go(self):
        self.cli("install --harness claude")
        manifest = self.load(".claude/raphael-loop/manifest.json")
        for name in "raphael-worker.md", "raphael-retired.md", "../outside.md":
            self.put(f".claude/agents/{name}", "")
            manifest["parts"]["roles"][name] = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
        self.put(".claude/raphael-loop/manifest.json", json.dumps(manifest))
        outdated = {("raphael-worker.md", "outdated"), ("raphael-retired.md", "outdated")}
        self.assertEqual(self.states("--harness claude", 3), outdated)
        self.cli("install --harness claude")
        self.cli("install --harness claude --check")
        self.assertEqual(len(files(self.home / ".claude/agents")), 6)
        self.assertTrue((self.home / ".claude/outside.md").exists())

    def test_uninstall_refuses_a_modified_file_and_changes_nothing(self):
        self.cli("install --harness claude --all")
        self.put(".claude/agents/raphael-worker.md", "My own role")
        before = files(self.home)
        self.assertIn("raphael-worker.md", self.cli("install --harness claude --uninstall", code=1).err)
        self.assertEqual(files(self.home), before)
        self.cli("install --harness claude")
        self.cli("install --harness claude --uninstall")
        self.cli("install --harness claude --check", code=10)
        self.assertIn(b"My own role", self.backups())

    def test_a_damaged_manifest_is_replaced_and_a_newer_one_is_not(self):
        self.cli("install --harness claude")
        self.put(".claude/raphael-loop/manifest.json", "{damaged")
        self.assertIn("damaged", self.cli("install --harness claude").out)
        self.assertIn(b"{damaged", self.backups())
        self.put(".claude/raphael-loop/manifest.json", '{"format": 2}')
        self.assertIn("newer raphael", self.cli("install --harness claude", code=3).err)


class Options(InstallCase):
    def test_bad_usage(self):
        before = files(self.home)
        for options in "--harness abacus --check", "--check --dry-run", "--check --uninstall", "--project nowhere":
            self.cli(f"install {options}", code=2)
        self.assertEqual(files(self.home), before)

    def test_a_dry_run_lists_every_target_and_writes_nothing(self):
        before = files(self.home)
        plan = self.cli("install --all --dry-run").out
        self.assertEqual(list(self.home.iterdir()), list(before))
        self.cli("install --all")
        installed = files(self.home)
        for path in installed.keys() - before.keys():
            self.assertIn(str(path), plan)
        self.assertIn("would be removed", self.cli("install --uninstall --dry-run").out)
        self.assertEqual(files(self.home), installed)

    def test_without_a_harness_each_host_in_use_is_meant(self):
        self.env["PATH"] = str(self.out / "bin")
        shutil.rmtree(self.out / "bin")
        self.assertIn("--harness", self.cli("install --all", code=2).err)
        self.script("bin/claude", "exit 127")
        (self.home / ".codex").mkdir()
        hosts = self.cli("install --all --json").json["hosts"]
        self.assertEqual([host["harness"] for host in hosts], ["claude", "codex"])

    def test_a_second_install_changes_nothing_and_uninstall_leaves_nothing(self):
        before = self.kept()
        self.cli("install --all")
        installed = files(self.home)
        self.cli("install --all")
        self.assertEqual(files(self.home), installed)
        self.cli("install --uninstall")
        self.assertEqual(self.kept(), before)
        self.assertIn("nothing to do", self.cli("install --uninstall --all").out)

    def test_one_part_can_be_checked_and_removed(self):
        self.cli("install --harness claude --skill")
        self.cli("install --harness claude --hooks --check", code=10)
        self.cli("install --harness claude --hooks")
        self.cli("install --harness claude --hooks --uninstall")
        self.assertFalse((self.home / ".claude/settings.json").exists())
        self.cli("install --harness claude --skill --check")
        self.cli("install --harness claude --skill --uninstall")
        self.cli("install --harness claude --check", code=10)

    def test_the_skill_is_whole_and_a_linked_one_is_left_alone(self):
        self.cli("install --harness codex --skill")
        skill, source = self.home / ".agents/skills/raphael-loop", ROOT / "skills/raphael-loop"
        expected = {skill / path.relative_to(source): data for path, data in files(source).items()}
        self.assertEqual(files(skill), expected)
        self.assertTrue((skill / "scripts/install-agents.sh").stat().st_mode & 0o100)
        (self.home / ".claude/skills").mkdir(parents=True)
        (self.home / ".claude/skills/raphael-loop").symlink_to(skill)
        self.cli("install --harness claude --skill")
        self.cli("install --harness claude --skill --uninstall")
        self.assertEqual(files(skill), expected)

    def test_project_level(self):
        (self.out / "bin/raphael").symlink_to(self.binary)
        self.put(".codex/config.toml", 'key = "secret"\n')
        self.commit({".claude/settings.json": "{}\n"})
        before = self.kept()
        self.cli("install --all --project .")
        self.cli("install --check --project", self.project)
        self.cli("install --harness claude --check", code=10)
        self.assertEqual(self.load(self.project / ".mcp.json")["mcpServers"]["raphael"]["command"], "raphael")
        self.assertEqual(self.kept().keys(), before.keys())
        self.assertEqual(self.load(".codex/config.toml").keys(), {"key", "hooks"})
        self.assertFalse([path for path, data in files(self.project).items() if b'"secret"' in data])
        self.cli("install --uninstall --project .")
        self.assertEqual(self.kept(), before)
        self.assertEqual(self.git("status", "--porcelain"), "")


class Settings(InstallCase):
    def test_half_an_emoji_and_a_nul_are_kept_as_node_wrote_them(self):
        state = '{\n  "history": ["cut at \\ud83d", "a \\u0000"],\n  "key \\udc00": 1\n}\n'
        self.put(".claude.json", state)
        self.cli("install --harness claude --mcp")
        self.assertEqual(self.load(".claude.json").keys(), {*json.loads(state), "mcpServers"})
        self.cli("install --harness claude --uninstall")
        self.assertEqual(self.read(self.home / ".claude.json"), state)

    def test_all_that_is_the_users_comes_back_byte_for_byte(self):
        for bom, newline in ("", "\n"), ("", "\r\n"), ("\ufeff", "\r\n"):
            for name, text in MY_SETTINGS.items():
                self.put(name, ("" if "hooks" in name else bom) + text.replace("\n", newline))
            before = self.kept()
            self.cli("install --all")
            self.cli("install --check")
            for name in MY_SETTINGS:
                self.assertNotIn("\n", self.read(self.home / name).replace(newline, ""), name)
                self.assertIn(before[self.home / name], self.backups())
            settings, config = self.load(".claude/settings.json"), self.load(".codex/config.toml")
            self.assertEqual(settings["hooks"].keys(), EVENTS)
            self.assertEqual(settings["hooks"]["Stop"][0], MY_HOOK)
            self.assertEqual(settings["permissions"]["allow"], ["Bash(ls:*)", "mcp__raphael"])
            self.assertEqual(config["notify"], [str(self.binary.resolve()), "hook"])
            self.assertEqual(config["mcp_servers"].keys(), {"mine", "raphael"})
            self.assertEqual(len(self.load(".dsh/cordis.patch.yml")), 3)
            self.cli("install --uninstall")
            self.assertEqual(self.kept(), before)

    def test_a_file_that_does_not_parse_is_reported_and_nothing_changes(self):
        for name, text in [
            (".claude/settings.json", '{"theme": "dark",}'),
            (".claude/settings.json", "[]"),
            (".claude/settings.json", '{"hooks": {"Stop": {}}}'),
            (".claude/settings.json", '{"permissions": []}'),
            (".claude.json", '{"mcpServers": 3}'),
            (".codex/hooks.json", "// none yet"),
            (".codex/config.toml", "model = gpt"),
            (".codex/config.toml", "hooks = true"),
            (".codex/config.toml", "[[mcp_servers]]"),
            (".dsh/cordis.patch.yml", "- id: [unclosed"),
            (".dsh/cordis.patch.yml", "id: not-a-list"),
            (".dsh/cordis.patch.yml", "[{id: a}]"),
            (".dsh/cordis.patch.yml", "- id: a\n...\n"),
        ]:
            path = self.put(name, text)
            before = files(self.home)
            self.assertIn(str(path), self.cli("install --all", code=2).err)
            self.assertIn(str(path), self.cli("install --all --check", code=3).out)
            self.assertEqual(files(self.home), before)
            path.unlink()

    def test_an_empty_file_is_no_settings(self):
        for name in MY_SETTINGS:
            self.put(name, "")
        self.cli("install --all")
        self.assertEqual(self.load(".claude/settings.json")["hooks"].keys(), EVENTS)
        self.cli("install --check")

    def test_links_and_modes_are_kept(self):
        real = self.put("dotfiles/settings.json", "{}")
        real.chmod(0o666)
        links = {".claude/settings.json": real, ".claude.json": self.home / "dotfiles/not-yet.json"}
        (self.home / ".claude").mkdir()
        for name, target in links.items():
            (self.home / name).symlink_to(target)
        for options, keys in ("--all", {"hooks", "permissions"}), ("--uninstall", set()):
            self.cli(f"install --harness claude {options}")
            self.assertEqual({name: (self.home / name).readlink() for name in links}, links)
            self.assertEqual(self.load(real).keys(), keys)
            self.assertEqual([path.stat().st_mode & 0o777 for path in links.values()], [0o666, 0o600])

    def test_a_moved_program_is_outdated_and_its_path_stays_one_word(self):
        self.cli("install --all")
        moved = self.out / 'it\'s $a "new" place' / "raphael"
        moved.parent.mkdir()
        self.binary = shutil.copy(self.binary, moved)
        self.cli("install --check", code=3)
        self.cli("install")
        (group,) = self.load(".claude/settings.json")["hooks"]["Stop"]
        self.assertEqual(shlex.split(group["hooks"][0]["command"]), [str(moved), "hook"])
        self.assertEqual(self.load(".codex/config.toml")["mcp_servers"]["raphael"]["command"], str(moved))
        self.assertEqual(self.load(".dsh/cordis.patch.yml")[1]["insert"][0]["config"]["command"], str(moved))

    def test_a_hook_of_the_users_in_our_group_survives(self):
        self.cli("install --harness claude --hooks")
        settings = self.load(".claude/settings.json")
        settings["hooks"]["Stop"][0]["hooks"] += MY_HOOK["hooks"]
        self.put(".claude/settings.json", json.dumps(settings))
        self.cli("install --harness claude --uninstall")
        self.assertEqual(self.load(".claude/settings.json"), {"hooks": {"Stop": [MY_HOOK]}})

    def test_hooks_that_the_user_switched_off_stay_off_and_are_reported(self):
        self.put(".claude/settings.json", '{"disableAllHooks": true}')
        self.put(".codex/config.toml", "features.hooks = false\n")
        for host, setting in ("claude", "disableAllHooks"), ("codex", "hooks = false"):
            self.assertIn(setting, self.cli(f"install --harness {host} --hooks").out)
            self.assertIn(setting, self.cli(f"install --harness {host} --check", code=3).out)


class Codex(InstallCase):
    CONFIG = ".codex/config.toml"

    def test_entries_join_tables_in_every_style(self):
        for text in [
            'mcp_servers = { mine = { command = "a" } }\nhooks = {}\n',
            'mcp_servers.mine.command = "a"\nhooks.state.mine.enabled = true\n',
            '[mcp_servers]\nmine = {command = "a"}\n[hooks]\nstate = {mine = {enabled = true}}\n',
            '[ "mcp_servers" . mine ]\ncommand = "a"\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "a"\n',
        ]:
            path = self.put(self.CONFIG, text)
            self.cli("install --harness codex --all")
            self.cli("install --harness codex --check")
            config = self.load(self.CONFIG)
            self.assertEqual(config["mcp_servers"]["mine"], {"command": "a"})
            self.assertEqual(config["mcp_servers"]["raphael"]["args"], ["mcp"])
            self.assertEqual(len(config["hooks"]["state"].keys() - {"mine"}), len(EVENTS))
            self.cli("install --harness codex --uninstall")
            self.assertEqual(path.read_text(), text)

    def test_the_users_notify_and_server_options_are_kept(self):
        self.put(self.CONFIG, 'notify = ["chime"]\n[mcp_servers.raphael]\ndefault_tools_approval_mode = "prompt"')
        self.assertIn("Your own `notify`", self.cli("install --harness codex --all").out)
        self.cli("install --harness codex --check")
        self.assertEqual(self.load(self.CONFIG)["mcp_servers"]["raphael"]["default_tools_approval_mode"], "prompt")
        self.cli("install --harness codex --uninstall")
        self.assertEqual(self.load(self.CONFIG), {"notify": ["chime"]})

    def test_untrusted_and_disabled_hooks_are_found(self):
        self.assertIn("trust", self.cli("install --harness codex --hooks").out)
        trusted = self.read(self.home / self.CONFIG)
        self.put(self.CONFIG, trusted.replace("sha256:", "sha256:0", 1))
        self.assertEqual(self.states("--harness codex", 3), {("config.toml", "untrusted")})
        for command, code in ("install --harness codex --check", 3), ("doctor", 1):
            self.assertRegex(self.cli(command, code=code).out, "untrusted(?s:.*)install --harness codex --hooks")
        self.cli("install --harness codex --hooks")
        self.assertEqual(self.read(self.home / self.CONFIG), trusted)
        self.put(self.CONFIG, trusted + "enabled = false\n")
        self.assertIn("switched off", self.cli("install --harness codex --check", code=3).out)


class Dsh(InstallCase):
    PATCH = ".dsh/cordis.patch.yml"

    def test_the_hook_row_is_on_only_where_the_bridge_is(self):
        self.assertIn("switched off", self.cli("install --harness dsh --hooks").out)
        self.assertIs(self.load(self.PATCH)[0]["insert"][0]["disabled"], True)
        (self.home / ".dsh/profiles/node_modules/@deepseek-ai/dsh-hooks-claude-code").mkdir(parents=True)
        self.cli("install --harness dsh --check", code=3)
        self.cli("install --harness dsh")
        (row,) = self.load(self.PATCH)[0]["insert"]
        self.assertNotIn("disabled", row)
        self.assertEqual(self.load(row["config"]["configPath"])["hooks"].keys(), EVENTS)

    def test_the_file_is_a_list_before_and_after(self):
        for text in "# Rows go in the [] below\n[]\n", "---\n  - id: indented", "\ufeff[] # none\n":
            self.put(self.PATCH, text)
            rows = self.load(self.PATCH)
            self.cli("install --harness dsh --hooks --mcp")
            self.cli("install --harness dsh --check")
            self.assertEqual(self.load(self.PATCH)[:-2], rows)
            self.cli("install --harness dsh --uninstall")
            self.assertEqual(self.load(self.PATCH), rows)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace injects the faults")
class Faults(InstallCase):
    def test_each_file_is_whole_after_a_kill_or_a_full_disk(self):
        install = "install --harness codex --hooks --mcp"

        def reset():
            shutil.rmtree(self.home / ".codex", ignore_errors=True)
            return [self.put(name, text) for name, text in MY_SETTINGS.items() if ".codex" in name]

        old = {path: path.read_bytes() for path in reset()}
        self.cli(install)
        new = {path: path.read_bytes() for path in old}
        env = {**self.env, "ASAN_OPTIONS": self.env["ASAN_OPTIONS"] + ":detect_leaks=0"}
        for fault, code in ("write:error=ENOSPC", 3), ("write:signal=KILL", -9):
            for number in range(1, 13):  # the writes: 3 for the backups, 6 roles, 2 settings files, the manifest
                reset()
                strace = ["strace", "-o", "/dev/null", "-e", f"inject={fault}:when={number}"]
                Process([*strace, self.binary, *install.split()], self.streams, subprocess.DEVNULL, env=env).expect(
                    code
                )
                for path in old:
                    self.assertIn(path.read_bytes(), (old[path], new[path]))
                self.cli(install)
                self.assertEqual({path: path.read_bytes() for path in old}, new)
                self.assertLessEqual(set(old.values()), set(self.backups()))


class Doctor(InstallCase):
    def test_it_reports_versions_and_writes_nothing(self):
        self.script("bin/claude", r"printf '\033[31m9.8.7 (Claude Code)\nmore\n'")
        (self.out / "bin/dsh").unlink()
        before = files(self.home)
        programs = {program["name"]: program for program in self.cli("doctor --json").json["programs"]}
        self.assertRegex(programs["git"]["version"], r"git version \d")
        self.assertEqual(programs["claude"]["version"], "9.8.7 (Claude Code)")
        self.assertEqual(programs["codex"], {"name": "codex", "path": str(self.out / "bin/codex"), "version": None})
        self.assertIn("raphael install --harness claude --all", self.cli("doctor").out)
        self.assertEqual(files(self.home), before)

    def test_it_fails_without_git(self):
        self.assertIn("git is missing", self.cli("doctor", env={"PATH": str(self.out / "bin")}, code=1).out)

    def test_it_looks_at_the_project_too(self):
        self.cli("install --harness codex --hooks --project .")
        self.cli("doctor")
        (self.home / ".codex/config.toml").unlink()
        self.assertIn(f"--hooks --project {self.project}", self.cli("doctor", code=1).out)
