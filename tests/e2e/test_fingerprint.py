"""The fingerprint and the scope rule on odd names, huge files and a git that is out of order.

tests/unit/test_tree_repositories.c has the kinds of repository.
"""

import os
import shutil
import subprocess

import pytest

from harness import FIX, PATIENCE, Case, contract

NAMES = [" two  words ", "new\nline", "测试", os.fsdecode(b"caf\xe9"), "*", "\x1b[2Jescape"]


class Names(Case):
    def test_each_byte_of_a_name_counts(self):
        seen = {self.fingerprint()}
        for name in *NAMES, os.fsdecode(b"caf\xe8"):
            path = self.write(name, "same\n")
            seen.add(self.fingerprint())
            path.unlink()
        self.assertEqual(len(seen), len(NAMES) + 2)

    def test_a_violation_is_shown_and_restored_whatever_its_name(self):
        paths = [f"docs/{name}" for name in NAMES]
        self.commit(dict.fromkeys(paths, "old\n"))
        self.init()
        for path in paths:
            self.write(path, "new\n")
        self.assertEqual(self.status("violations"), sorted(os.fsencode(p).decode(errors="replace") for p in paths))
        for command in "status", "diff", "diff --stat":
            self.assertNotIn("\x1b", self.cli(command).text)
        for done, path in enumerate(paths, 1):
            self.cli("restore", path)
            self.assertEqual(self.read(path), "old\n")
            self.assertEqual(len(self.status("violations")), len(paths) - done)
        self.assert_sound()

    def test_a_person_can_adopt_a_change_whatever_its_name(self):
        self.init()
        for name in NAMES:
            self.write(f"docs/{name}", "new\n")
            self.cli("approve --change", f"docs/{name}")
        self.assertEqual(self.status("violations"), [])
        self.assert_sound()


class Git(Case):
    def test_a_missing_git_is_named_and_leaves_no_goal(self):
        no_git = {"PATH": str(self.out / "bin")}
        self.assertIn("Install git", self.cli("fingerprint", code=2, env=no_git).err)
        self.assertIn("Install git", self.init(code=2, env=no_git).err)
        self.assertEqual(list(self.project.glob(".raphael-loop/*/state.json")), [])

    def test_outside_git_a_goal_is_scanned_and_restored_without_it(self):
        self.new_project("plain", git=False)
        self.env["PATH"] = str(self.out / "bin")
        self.init()
        self.write("docs/guide.md", "Changed.\n")
        self.assertEqual(self.status("violations"), ["docs/guide.md"])
        self.cli("restore docs/guide.md")
        self.assertEqual(self.read("docs/guide.md"), "A guide.\n")

    def test_a_stale_index_lock_stops_nothing_and_stays(self):
        self.commit({".gitignore": "*.log\n", "junk.log": "makes the scan ask git\n"})
        lock = self.write(".git/index.lock", "")
        self.drive(self.agent(FIX))
        self.assertTrue(lock.exists())

    def test_a_damaged_index_is_named_and_never_guessed_at(self):
        self.commit({".gitignore": "*.log\n", "junk.log": "makes the scan ask git\n"})
        self.write(".git/index", "not an index, but long enough to be read as one" * 2)
        self.assertIn("index", self.cli("fingerprint", code=3).err)

    def test_the_callers_git_variables_change_nothing(self):
        self.commit({".gitignore": "*.log\n", "kept.log": "tracked\n"})
        self.git("add", "--force", "kept.log")
        plain = self.fingerprint()
        self.env.update(GIT_DIR=str(self.out), GIT_INDEX_FILE=str(self.out / "index"), GIT_WORK_TREE=str(self.out))
        self.assertEqual(self.fingerprint(), plain)

    def test_the_same_files_have_one_fingerprint_anywhere(self):
        plain = self.fingerprint()
        copy = shutil.copytree(self.project, self.tmp / "copy", ignore=shutil.ignore_patterns(".git"))
        self.project = self.tmp / "link"
        self.project.symlink_to(copy)
        self.assertEqual(self.fingerprint(), plain)


@pytest.mark.unsanitized
class HugeFile(Case):
    def begin_beside(self, size):
        """Both commands get less memory than the file's size."""
        with open(self.project / "disk.img", "wb") as file:
            file.truncate(size)

        def capped(*args):
            argv = ["sh", "-c", 'ulimit -v 262144; exec "$@"', "sh", self.binary, *args]
            options = {"cwd": self.project, "env": self.env, "capture_output": True, "text": True}
            return subprocess.run(argv, check=True, timeout=PATIENCE * 5, **options)

        begun = capped("init", "--contract", self.save(contract()), "--project", self.project)
        self.assertIn("no copy of disk.img", begun.stdout + begun.stderr)
        with open(self.project / "disk.img", "r+b") as file:
            file.seek(size - 1)
            file.write(b"x")
        self.assertIn("disk.img", capped("status").stdout)

    @pytest.mark.long
    def test_a_file_too_large_to_copy_is_said_so_and_still_covered(self):
        self.begin_beside(513 << 20)
        self.assertIn("approve --change", self.cli("restore disk.img", code=1).err)

    @pytest.mark.long
    def test_the_last_byte_beyond_4_gib_counts(self):
        self.begin_beside((4 << 30) + 1)
