"""The demo, and the product as it reaches a user: a package, or a clone."""

import shutil
import subprocess
import tarfile

import pytest

from harness import BINARY, FIX, ROOT, Case


class Delivered(Case):
    def program(self, *argv, **env):
        run = subprocess.run(argv, cwd=self.home, env={**self.env, **env}, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return run.stdout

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
    @pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="packages are made on Debian")
    def test_the_packages_hold_all_that_a_user_needs(self):
        self.program(ROOT / "scripts/package", "--from", BINARY.parent, "--to", "dist")
        usr = self.unpack(self.home / "dist")
        with tarfile.open(next(self.home.glob("dist/*-linux-*.tar.gz"))) as archive:
            names = {name.partition("/")[2] for name in archive.getnames()}
        for path in [
            "bin/raphael",
            "share/bash-completion/completions/raphael",
            "share/fish/vendor_completions.d/raphael.fish",
            "share/raphael/skills/raphael-loop/SKILL.md",
            "share/raphael/deploy/kubernetes-start.sh",
            "share/doc/raphael/licenses/libglib2.0",
            "share/doc/raphael/licenses/LGPL-3",
        ]:
            self.assertIn(path, names)
            self.assertTrue((usr / path).is_file(), path)
        self.assertLessEqual({"share/man/man1/raphael.1", "share/zsh/site-functions/_raphael"}, names)
        self.assertIn("nettle=", (usr / "share/doc/raphael/NOTICE").read_text())
        self.assertIn("RAPHAEL(1)", self.program("man", "--manpath", usr / "share/man", "raphael"))
        self.assertLessEqual((usr / "bin/raphael").stat().st_size, 3_000_000)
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
        self.program(clone / "scripts/package")
        usr = self.unpack(clone / "dist")
        shutil.rmtree(clone)
        self.new_project("another")
        self.assert_works(usr / "bin/raphael")
