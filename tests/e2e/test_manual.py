"""The help, the man page and the completions, read by the real man and shells."""

import re
import subprocess

import pytest

from harness import Case

# Types a line and a tab into an interactive zsh, and prints the screen.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -u -D"
zpty -w shell "raphael() { print -r -- GOT \$* END; exit }"
zpty -w shell "$2"$'\t'
zpty -r shell screen '*GOT [a-z]*END*'
print -r -- $screen
"""
BASH = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _raphael; echo "${COMPREPLY[*]}"'


class Manual(Case):
    def program(self, *argv):
        run = subprocess.run(argv, cwd=self.project, env=self.env, capture_output=True, text=True, timeout=60)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return run.stdout

    def saved(self, line, name):
        return self.write(self.out / name, self.cli(line).out)

    def test_each_command_has_its_help_and_its_part_of_the_man_page(self):
        page = self.program("man", "--warnings", "--local-file", self.saved("manual", "raphael.1"))
        overview = self.cli("help").out
        names = re.findall(r"^  ([a-z-]+)  ", overview, re.MULTILINE)
        self.assertLessEqual({"run", "status", "claim", "mcp"}, set(names))
        for name in names:
            text = self.cli(f"{name} --frob --help").out
            self.assertTrue(text.startswith(f"Usage: raphael {name} "), text)
            self.assertLessEqual(max(map(len, text.splitlines())), 80, text)
            self.assertIn(f"   raphael {name} ", page)
            for option in re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE):
                self.assertIn(option, page)

    def test_bash_completes(self):
        script = self.saved("completion bash", "raphael")
        for words, expected in [
            ("heartb", "heartbeat"),
            ("help heartb", "heartbeat"),
            ("claim --json --ow", "--owner"),
            ("record --outcome no", "no-progress"),
            ("record --outcome = no", "no-progress"),
            ("claim --owner n", ""),
            ("completion z", "zsh"),
        ]:
            self.assertEqual(self.program("bash", "-c", BASH, script, "raphael", *words.split()).strip(), expected)

    def test_fish_completes(self):
        script = self.saved("completion fish", "raphael.fish")
        for line, expected in [
            ("heartb", "heartbeat"),
            ("claim --ow", "--owner"),
            ("record --outcome no", "no-progress"),
            ("validate --contract docs/g", "docs/guide.md"),
        ]:
            offered = self.program("fish", "--no-config", "-c", f"source {script}; complete -C 'raphael {line}'")
            self.assertEqual(offered.split()[0], expected)

    @pytest.mark.unsanitized
    def test_zsh_completes(self):
        self.saved("completion zsh", "_raphael")
        for line, expected in [
            ("heartb", "heartbeat"),
            ("run --max-tok", "run --max-tokens"),
            ("run Mend --max-tok", "run Mend --max-tokens"),
            ("record --outcome no", "record --outcome no-progress"),
            ("validate --contract docs/g", "validate --contract docs/guide.md"),
        ]:
            self.assertIn(f"GOT {expected}", self.program("zsh", "-fc", ZSH, "zsh", self.out, f"raphael {line}"))
