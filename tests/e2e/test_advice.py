"""A goal that is blocked or exhausted ends with a line that, pasted as it is, really moves it."""

import subprocess

from harness import FIX, REJECT, Case, contract, usage

SECOND_TRY = f'[ -e "$OUT/again" ] && {FIX}'


class Advice(Case):
    def paste(self):
        """Runs the last line of `status` in a shell, and expects the goal to succeed."""
        (self.out / "again").touch()
        (self.out / "bin/raphael").symlink_to(self.binary)
        line = self.cli("status").out.splitlines()[-1]
        self.assertEqual(line.strip(), " && ".join(self.status("next")["commands"]))
        options = {"cwd": self.project, "env": self.env, "capture_output": True, "text": True}
        run = subprocess.run(line, shell=True, check=False, **options)
        self.assertEqual((run.returncode, self.status("outcome")), (0, "succeeded"), line + run.stdout + run.stderr)

    def test_after_the_last_iteration(self):
        self.drive(self.agent(SECOND_TRY), "--max-iterations 1", code=10)
        self.paste()

    def test_after_the_tokens_and_the_cost(self):
        self.drive(self.agent(f"{usage(100, 1)}; {SECOND_TRY}"), "--max-tokens 100 --max-cost 1", code=10)
        self.paste()

    def test_after_the_deadline(self):
        self.drive(self.agent(SECOND_TRY), "--max-iterations 1", code=10)
        self.cli("amend --max-iterations 5 --deadline 2020-01-01 --reason Late")
        self.cli("resume", code=10)
        self.paste()

    def test_after_the_recoveries(self):
        reviewer = self.agent(f"""[ -e "$OUT/again" ] && echo '{{"verdict":"approve"}}' || {REJECT}""")
        options = f"--review --max-recoveries 1 --max-repeats 9 {self.reviewed_by(reviewer)}"
        self.drive(self.agent(FIX), options, code=10)
        self.paste()

    def test_after_stalls(self):
        self.drive(self.agent(SECOND_TRY), code=11)
        self.paste()

    def test_after_a_violation_that_stands(self):
        self.drive(self.agent(f"{FIX}; [ $N = 1 ] && echo mine > docs/guide.md"), "--allow src", code=11)
        self.paste()

    def test_after_a_task_asked_for_scope(self):
        ask = "raphael block --task alpha --reason Docs --needs-scope docs/guide.md --needs-scope ./tests/check.sh"
        work = f"{FIX}; echo New >> docs/guide.md; echo '# New' >> tests/check.sh"
        goal = contract(scope={"allowed": ["src"], "frozen": ["tests"], "prohibited": ["docs/guide.md"]})
        self.drive(self.agent(f'if [ -e "$OUT/again" ]; then {work}; else {ask}; fi'), goal=goal, code=11)
        self.paste()

    def test_a_grant_outside_the_project_is_refused(self):
        self.init()
        self.assertEqual(self.refusal("amend --grant ../other --reason More", code=2)["code"], "bad-path")
