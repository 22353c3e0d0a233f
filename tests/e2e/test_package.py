"""The demo, and the product as it reaches a user: a package, or a clone."""

import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path

import pytest

from harness import BINARY, CHECK, FIX, HANG, OBJECTIVE, ROOT, Case

HOMEPAGE = "https://example.invalid/owner/project"
MAX_BYTES = 5_000_000
PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}  # as Linux and as Node name them
SKILL_SCRIPTS = ROOT / "skills/raphael-loop/scripts"

# Mirrors may lack the source of a recent security update. So apt only looks up the files, and each is left empty.
APT_WITHOUT_SOURCES = """case "$*" in
*" source "*glibc=*) {apt} --print-uris "$@" | cut -d ' ' -f 2 | xargs touch ;;
*) exec {apt} "$@" ;;
esac"""

on_debian = pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="packages are made on Debian")


class Packaged(Case):
    def program(self, *argv, stdin="", cwd=None, **env):
        place = {"cwd": cwd or self.home, "env": {**self.env, **env}}
        run = subprocess.run(argv, input=stdin, capture_output=True, text=True, **place)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

    def build(self, *argv):
        """Run a script that builds. It gets the real environment, for the compilers, apt's mirrors and the cache."""
        self.script("build-tools/apt-get", APT_WITHOUT_SOURCES.format(apt=shutil.which("apt-get")))
        return self.program(*argv, **{**os.environ, "PATH": f"{self.out}/build-tools:{os.environ['PATH']}"})


class Delivered(Packaged):
    def unpack(self, folder):
        (package,) = folder.glob("*.deb")
        self.program("dpkg-deb", "--extract", package, self.out / "root")
        return self.out / "root/usr"

    def assert_works(self, binary):
        self.binary = binary
        self.drive(self.agent(FIX))
        self.cli("install --harness claude --skill")
        self.cli("install --harness claude --skill --check")
        self.assertTrue((self.home / ".claude/skills/raphael-loop/SKILL.md").is_file())

    def test_the_demo_refuses_both_shortcuts_and_then_succeeds(self):
        shown = self.program(ROOT / "scripts/demo", RAPHAEL=str(self.binary))
        self.assertIn("a script, not a model", shown)
        (self.project,) = (self.tmp / "tmp").glob("raphael-demo.*/project")
        self.assertEqual(self.status("outcome"), "succeeded")
        self.assert_counters(iterations=3)
        self.assertIn("tests/test_duration.py", shown)
        self.assertEqual(self.git("diff", "--name-only"), "duration.py\n")

    @pytest.mark.unsanitized
    @on_debian
    def test_the_deb_holds_all_that_a_user_needs(self):
        self.build(ROOT / "scripts/package", "--from", BINARY.parent, "--to", "dist", "deb")
        usr = self.unpack(self.home / "dist")
        for path in [
            "bin/raphael",
            "share/bash-completion/completions/raphael",
            "share/fish/vendor_completions.d/raphael.fish",
            "share/raphael/skills/raphael-loop/SKILL.md",
            "share/raphael/deploy/kubernetes-start.sh",
            "share/doc/raphael/licenses/libglib2.0",
            "share/doc/raphael/licenses/LGPL-3",
        ]:
            self.assertTrue((usr / path).is_file(), path)
        self.assertIn("nettle=", (usr / "share/doc/raphael/NOTICE").read_text())
        self.assertIn("RAPHAEL(1)", self.program("man", "--manpath", usr / "share/man", "raphael"))
        self.assertLessEqual((usr / "bin/raphael").stat().st_size, MAX_BYTES)
        headers = self.program("objdump", "--private-headers", usr / "bin/raphael").splitlines()
        needed = {line.split()[1] for line in headers if "NEEDED" in line}
        self.assertLessEqual({name for name in needed if not name.startswith("ld-")}, {"libc.so.6", "libm.so.6"})
        self.assert_works(usr / "bin/raphael")

    @pytest.mark.long
    @pytest.mark.unsanitized
    def test_a_clone_works_and_its_package_outlives_it(self):
        clone = self.tmp / "a clone"
        self.program("git", "-c", "safe.directory=*", "clone", "--quiet", ROOT.as_uri(), clone)
        self.assertIn("succeeded", self.program(clone / "scripts/demo"))
        self.assert_works(clone / "build/raphael")
        self.cli("install --harness claude --skill --uninstall")
        self.program(clone / "scripts/package", "deb")
        usr = self.unpack(clone / "dist")
        shutil.rmtree(clone)
        self.new_project("another")
        self.assert_works(usr / "bin/raphael")


@pytest.mark.unsanitized
@on_debian
class OtherSystems(Packaged):
    def test_the_static_packages_work_outside_the_checkout(self):
        """One test, because the two builds take minutes."""
        self.dist = self.tmp / "dist"
        self.version = self.cli("--version").out.split()[1]
        options = ["--from", BINARY.parent, "--to", self.dist, "--homepage", HOMEPAGE]
        self.build(ROOT / "scripts/package", *options, "static", "lgpl")
        self.use_programs("node", "npm", "npx")
        self.env["npm_config_offline"] = "true"
        names = "raphael-loop", f"raphael-loop-linux-{PROCESSORS[platform.machine()]}"
        self.packages = [self.dist / f"{name}-{self.version}.tgz" for name in names]

        for processor in PROCESSORS:
            self.check_tarball(processor)
        if (ROOT / ".git").exists():
            self.check_formula()
        self.check_the_skill_gets_the_binary()
        self.check_npx()

    def check_tarball(self, processor):
        name = f"raphael-{self.version}-linux-{processor}"
        shutil.unpack_archive(self.dist / f"{name}.tar.gz", self.out)
        binary, share = self.out / name / "bin/raphael", self.out / name / "share"
        self.assertLess(binary.stat().st_size, MAX_BYTES)
        self.assertNotIn("INTERP", self.program("readelf", "--program-headers", binary))
        for path in "man/man1/raphael.1", "zsh/site-functions/_raphael", "doc/raphael/licenses/libc6":
            self.assertTrue((share / path).is_file(), path)

        notice = (share / "doc/raphael/NOTICE").read_text()
        self.assertIn(HOMEPAGE, notice)
        with tarfile.open(self.dist / f"raphael-{self.version}-lgpl-sources.tar") as archive:
            sources = " ".join(archive.getnames())
        for library in "glibc", "glib2.0", "nettle":
            version = re.search(rf"{library}=(\S+)", notice)[1]
            self.assertIn(f"{library}_{version}.dsc", sources)
            self.assertIn(f"{library}_{version.rpartition('-')[0]}.orig.tar", sources)

        with tarfile.open(self.dist / f"raphael-loop-linux-{PROCESSORS[processor]}-{self.version}.tgz") as archive:
            self.assertEqual(archive.extractfile("package/bin/raphael").read(), binary.read_bytes())
            self.assertEqual(archive.extractfile("package/NOTICE").read().decode(), notice)
            self.assertEqual(json.load(archive.extractfile("package/package.json"))["cpu"], [PROCESSORS[processor]])

        emulator = ""
        if processor != platform.machine():
            emulator = f"qemu-{processor}-static"
            self.use_programs(emulator)
        self.binary = self.script(f"{processor}/raphael", f'exec {emulator} {binary} "$@"')
        self.check_the_demos_goal(processor)
        plan = self.out / "plan.md"
        plan.write_text("- [ ] Mend the café\n", encoding="utf-16")  # a static C library can load no converter
        self.assertIn("café", self.cli("design --from", plan, "--check", "false").out)

    def check_the_demos_goal(self, processor):
        demo = shutil.copytree(ROOT / "examples/demo", self.tmp / f"demo-{processor}")
        self.project = demo / "project"
        self.git("init")
        self.commit()
        # The agent calls raphael too, and the kernel cannot start another processor's binary by itself.
        agent = f"env PATH={self.out / processor}:/usr/bin:/bin {demo}/scripted-agent.sh"
        self.cli("run 'Fix the failing duration tests' --check 'python3 -m unittest' --agent-cmd", agent)
        self.assertEqual(self.git("diff", "--name-only"), "duration.py\n")
        self.assert_sound()

    def check_formula(self):
        name = f"raphael-{self.version}-source.tar.gz"
        formula = (self.dist / "raphael-loop.rb").read_text()
        self.assertIn(f'url "{HOMEPAGE}/releases/download/v{self.version}/{name}"', formula)
        self.assertIn(f'sha256 "{hashlib.sha256((self.dist / name).read_bytes()).hexdigest()}"', formula)

    def check_the_skill_gets_the_binary(self):
        home = {"HOME": str(self.tmp / "another home")}
        self.program(SKILL_SCRIPTS / "get-raphael.sh", *self.packages, **home)
        self.assertIn(self.version, self.program(SKILL_SCRIPTS / "raphael", "--version", **home))

    def check_npx(self):
        packages = " ".join(f"--package {path}" for path in self.packages)
        self.binary = self.script("through-npx", f'exec npx --yes {packages} raphael-loop "$@"')
        self.new_project("for npx")
        runner = self.start("run --check", CHECK, OBJECTIVE, "--agent-cmd", self.agent(HANG))
        agent = self.pid("hung", runner)
        os.killpg(runner.child.pid, signal.SIGINT)  # Ctrl-C
        self.assert_gone(agent)
        self.until(lambda: "raphael resume" in runner.text)
        self.new_project("another")
        self.drive(self.agent("true"), "--max-iterations 1", code=10)
        self.new_project("a third")
        self.drive(self.agent(FIX))

        self.assertIn("only while npx runs", self.cli("install --harness claude --hooks").text)
        shutil.rmtree(self.home / ".npm")
        self.script("bin/node.new", "exit 127")
        (self.out / "bin/node.new").replace(self.out / "bin/node")
        self.binary = SKILL_SCRIPTS / "raphael"
        self.new_project("a fourth")
        self.init()
        self.cli("attach --session owner")
        (group,) = json.loads((self.home / ".claude/settings.json").read_text())["hooks"]["Stop"]
        event = {"hook_event_name": "Stop", "session_id": "owner", "cwd": str(self.project)}
        answer = self.program("sh", "-c", group["hooks"][0]["command"], stdin=json.dumps(event), cwd=self.project)
        self.assertEqual(json.loads(answer)["decision"], "block")

    @pytest.mark.long
    def test_the_port_to_macos_compiles_and_links(self):
        self.build(ROOT / "scripts/cross", "darwin-x64")
        symbols = self.program("llvm-nm", "--undefined-only", "--format=darwin", ROOT / "build-darwin-x64/raphael")
        self.assertIn("_proc_listallpids (from libSystem)", symbols)
        self.assertNotIn("dynamically looked up", symbols)
