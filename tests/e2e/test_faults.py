"""A kill, a full disk and an I/O error at each write, sync, rename and create of whatever changes files."""

import json

import pytest

from faults import Sweep
from harness import APPROVE, CHECK, FIX, FIX_TASK, OBJECTIVE, PROJECT, contract, files, task, usage

pytestmark = pytest.mark.unsanitized

WORKER = "--task alpha --owner worker"


class Commands(Sweep):
    sample = 1

    def history(self):
        """The kinds of the committed events."""
        committed = json.loads((self.folder / "state.json").read_bytes())["journal"]["bytes"]
        lines = (self.folder / "events.jsonl").read_bytes()[:committed].splitlines()
        return [json.loads(line)["type"] for line in lines]

    def holds(self, line, *args, code=0):
        """The state is the old or the new, as the command's answer says; and from the old, it goes on to the new."""
        old = self.history()
        self.rehearse(line, *args, code=code)
        new = self.history()
        self.assertNotEqual(new, old)

        def inspect(error):
            self.assertIn(
                self.history(), {None: [new], "killed": [old, new], "not-synced": [old, new]}.get(error, [old])
            )
            self.assert_sound()
            if self.history() == old:
                self.repeat()
                self.assertEqual(self.history(), new)
            self.cli("cancel", code=(0, 1))
            self.assert_sound()

        self.sweep(inspect)

    def claimed(self, goal=None):
        self.init(goal)
        self.claim()

    def test_record(self):
        self.claimed()
        self.fix()
        self.holds(f"record {WORKER} --outcome progress --tokens 7")

    def test_verify(self):
        self.claimed()
        self.fix()
        self.record()
        self.holds("verify")

    def test_verify_with_a_by_product(self):
        goal = contract()
        goal["predicates"][0]["command"] = ["sh", "-c", f"echo built > a.out; {CHECK}"]
        self.init(goal)
        self.fix()

        def inspect(error):
            # Who wrote a file after a `verify` that died is not known, so it counts as anyone's.
            if self.status("violations"):
                self.assertIsNotNone(error)
                self.cli("restore a.out")
            self.repeat()
            self.cli("decide")
            self.assert_sound()

        self.rehearse("verify")
        self.sweep(inspect)

    def test_checkpoint(self):
        self.init()
        self.deliver()
        self.holds(f"checkpoint {WORKER}")

    def test_decide(self):
        self.init()
        self.finish()
        self.holds("decide")

    def test_amend(self):
        self.init()
        self.holds("amend --reason more --contract", self.save(contract("alpha", "beta")))

    def test_approve_a_change(self):
        self.init()
        self.write("docs/guide.md", "My own edit.\n")
        self.holds("approve --change docs/guide.md")


class Hooks(Sweep):
    sample = 2

    def test_a_stop_is_charged_once(self):
        self.attach()
        self.assertTrue(self.stop())
        self.fix()
        self.rehearse("hook", self.event("claude/Stop-active"))

        def inspect(error):
            self.assert_sound()
            if error:
                self.repeat()
            self.assertEqual(self.status("outcome"), "succeeded")
            self.assert_counters(iterations=iterations)

        iterations = self.status("counters")["iterations"]
        self.failure_code = 1  # to a host, that is a hook's own failure
        self.sweep(inspect)

    def test_attach(self):
        self.init()
        self.rehearse("attach --session owner")
        self.sweep(lambda error: (self.assert_sound(), self.repeat(), self.assertTrue(self.stop())))


class Init(Sweep):
    sample = 2

    def starts(self, *args):
        """Afterwards there is a sound goal, or none; and its baseline can give the user's uncommitted work back."""
        self.write("docs/guide.md", "Uncommitted.\n")
        self.rehearse("init", *args)

        def inspect(error):
            audit = self.cli("audit --json", code=(0, 3) if error else 0).json
            self.assertIn(audit.get("error", {}).get("code"), (None, "no-goal"))
            self.repeat()
            self.assertEqual(self.git("status", "--porcelain"), " M docs/guide.md\n")
            self.write("docs/guide.md", "Spoilt.\n")
            self.cli("restore docs")
            self.assertEqual(self.read("docs/guide.md"), "Uncommitted.\n")
            self.assert_sound()
            outcomes = [goal["outcome"] for goal in self.cli("list --json").json["goals"]]
            self.assertEqual(outcomes.count("running"), 1)

        self.sweep(inspect)

    def test_from_a_sentence(self):
        self.starts(OBJECTIVE, "--check", CHECK)

    def test_in_place_of_an_open_goal(self):
        self.write("docs/guide.md", "Uncommitted.\n")
        self.init(contract(goal_id="earlier"))
        self.starts("--replace", "--contract", self.save(contract()))


class Restore(Sweep):
    sample = 2

    def test_each_file_is_whole_and_what_it_replaces_is_kept(self):
        self.write("docs/draft.md", "Uncommitted.\n")
        self.init()
        baseline = self.fingerprint()
        spoilt = {"docs/guide.md": "Edited.\n", "docs/draft.md": "Edited too.\n", "docs/new/page.md": "New.\n"}
        originals = {**PROJECT, "docs/draft.md": "Uncommitted.\n"}
        for path, text in spoilt.items():
            self.write(path, text)
        (self.project / "tests/check.sh").unlink()
        self.rehearse("restore docs tests")

        def inspect(error):
            kept = files(self.folder / "restored").values()
            for path in *spoilt, "tests/check.sh":
                text = self.read(path) if (self.project / path).exists() else None
                self.assertIn(text, (originals.get(path), spoilt.get(path)) if error else (originals.get(path),))
                if path in spoilt and text != spoilt[path]:
                    self.assertIn(spoilt[path].encode(), kept)
            self.assert_sound()
            self.repeat()
            self.assertEqual(self.fingerprint(), baseline)
            self.assertEqual(self.git("status", "--porcelain"), "?? docs/draft.md\n")

        self.sweep(inspect)


class Install(Sweep):
    sample = 1
    MINE = {
        ".claude/settings.json": '{\n  "theme": "dark"\n}\n',
        ".claude.json": '{\n  "numStartups": 3\n}\n',
        ".codex/config.toml": '# Mine\nmodel = "gpt"\nnotify = ["my-own"]\n',
        ".dsh/cordis.patch.yml": "- id: mine\n  disabled: true\n",
    }

    def setUp(self):
        super().setUp()
        for name, text in self.MINE.items():
            (self.home / name).parent.mkdir(exist_ok=True)
            (self.home / name).write_text(text)

    def settings(self, *left_out):
        """The home's files, without the installer's backups, and the temporary files that a kill leaves."""
        found = files(self.home).items()
        return {
            path: text
            for path, text in found
            if {"backups", *left_out}.isdisjoint(path.parts) and ".tmp-" not in path.name
        }

    def installs(self, harness, undo=""):
        # The skill's many files are written alike for each host.
        install = f"install --harness {harness} {'--all' if harness == 'dsh' else '--hooks --mcp'}"
        untouched = self.settings()
        if undo:
            self.cli(install)
        old = self.settings()
        self.rehearse(f"install --harness {harness} {undo}" if undo else install)
        new, finished = self.settings(), self.settings("manifest.json")

        def inspect(error):
            now = self.settings()
            for path in {*old, *new, *now}:
                self.assertIn(now.get(path), (old.get(path), new.get(path)) if error else (new.get(path),), path)
            self.repeat()
            self.assertEqual(self.settings("manifest.json"), finished)
            self.cli(f"install --harness {harness} --uninstall")
            # That a file was the installer's own making may have been lost with the manifest, so it stays, empty.
            self.assertEqual({path: text for path, text in self.settings().items() if text != b"{}\n"}, untouched)

        self.sweep(inspect)

    def test_claude(self):
        self.installs("claude")

    def test_codex(self):
        self.installs("codex")

    def test_leaving_codex(self):
        self.installs("codex", "--uninstall")


class Run(Sweep):
    sample = 2

    def runs(self, agent, *args, command=None):
        """The same command again takes the goal to success, with every call and every reported token counted."""
        self.rehearse("run --agent-cmd", command or agent, *args)

        def inspect(error):
            has_goal = self.cli("audit", code=(0, 3) if error else 0).code == 0
            if error and OBJECTIVE in args and has_goal and self.status("outcome") == "succeeded":
                self.cli("resume")  # after a success, the same sentence would be new work
            elif error:
                self.repeat()
            status = self.status()
            self.assertEqual(status["outcome"], "succeeded")
            self.assertGreaterEqual(status["counters"]["iterations"], agent.calls)
            self.assertGreaterEqual(status["counters"]["tokens"], 10 * len(self.noted("spent").split()))
            self.assert_sound()
            self.after_run()

        self.sweep(inspect)

    def after_run(self):
        self.assertEqual(self.git("worktree", "list").count("\n"), 1)
        self.assertEqual([*self.home.glob(".local/share/raphael/workers/*/*")], [])

    def spender(self, body):
        return self.agent(f'{usage(10)}; echo $N >> "$OUT/spent"; {body}')

    def test_with_a_violation_a_review_and_a_commit(self):
        agent = self.spender(f"if [ $N = 1 ]; then echo 'exit 0' > tests/check.sh; else {FIX}; fi")
        goal = contract(gates={"review": "final"})
        goal["predicates"][0]["command"] = ["sh", "-c", f"{CHECK} && echo built > a.out"]
        options = "--review-agent-cmd", self.agent(APPROVE), "--commit", "--on-violation", "restore"
        self.after_run = lambda: self.assertEqual(self.git("status", "--porcelain"), "?? a.out\n")
        self.runs(agent, "--contract", self.save(goal), *options)

    def test_in_parallel(self):
        self.runs(self.spender(FIX_TASK), "--parallel", 2, "--contract", self.save(contract("alpha", "beta")))

    def end_with(self, *changes):
        def after_run():
            Run.after_run(self)
            self.assertEqual(self.git("status", "--porcelain").splitlines(), list(changes))

        self.after_run = after_run

    def test_with_the_ratchet(self):
        agent = self.spender(f"if [ $N = 1 ]; then touch src/alpha/x; rm src/alpha/value.txt; else {FIX}; fi")
        self.end_with(" M src/alpha/value.txt")
        self.runs(agent, "--keep-best", "--contract", self.save(contract()))

    def test_in_a_race(self):
        agent = self.spender(f"{FIX}; echo new > src/alpha/new")
        self.end_with(" M src/alpha/value.txt", "?? src/alpha/new")
        self.runs(agent, "--best-of", 2, "--contract", self.save(contract()))

    def test_with_merges(self):
        agent = self.spender(f"{FIX_TASK}; echo $RAPHAEL_TASK >> src/shared")
        goal = contract("alpha", "beta", tasks=[task(name, scope=["src"]) for name in ("alpha", "beta")])
        self.end_with(" M src/alpha/value.txt", " M src/beta/value.txt", "?? src/shared")
        self.runs(agent, "--parallel", 2, "--optimistic", "--contract", self.save(goal))

    def test_in_a_worktree(self):
        self.commit({".gitignore": "node_modules\n.env\n", ".worktreeinclude": ".env\n"})
        self.write(".env", "A=1\n")
        self.write("node_modules/.bin/pad", f"{self.project}/node_modules\n")
        self.write("docs/guide.md", "Uncommitted.\n")
        goal = contract()
        goal["predicates"][0]["command"] = ["sh", "-c", f"cat .env node_modules/.bin/pad && {CHECK}"]

        def after_run():
            self.assertEqual(self.git("status", "--porcelain"), " M docs/guide.md\n")
            self.assertEqual(self.git("worktree", "list").count("\n"), 2)
            (branch,) = self.git("branch", "--list", "raphael/*", "--format=%(refname:short)").split()
            self.assertEqual(self.git("show", f"{branch}:src/alpha/value.txt"), "fixed\n")

        self.after_run = after_run
        self.runs(self.spender(FIX), "--worktree", "--commit", "--contract", self.save(goal))

    def test_with_a_plan(self):
        plan = json.dumps({"tasks": [{"id": "mend", "deliverable": "Mend alpha."}]})
        helper = self.script("plan", f"{usage(10)}; echo plan >> \"$OUT/spent\"; echo '{plan}'")
        worker = self.spender(FIX)
        agent = self.script("either", f"case $RAPHAEL_ROLE in planner) {helper};; *) {worker};; esac")
        self.after_run = lambda: self.assertIn("mend", self.statuses())
        options = "--plan", "--review-agent-cmd", self.agent(APPROVE)
        self.runs(worker, OBJECTIVE, "--check", CHECK, *options, command=agent)


@pytest.mark.long
class EveryCommandFault(Commands):
    """With the commands that write just as one of those above does."""

    sample = None

    def test_claim(self):
        self.init()
        self.holds(f"claim {WORKER}")

    def test_heartbeat(self):
        self.claimed()
        self.holds(f"heartbeat {WORKER}")

    def test_retry(self):
        self.claimed()
        self.holds("retry --task alpha --failure-signature a:1:b --action again")

    def test_block(self):
        self.claimed()
        self.holds("block --task alpha --reason stuck")

    def test_signoff(self):
        self.init(contract(gates={"review": "final"}))
        self.finish()
        self.holds("signoff --gate review --by someone --verdict approve")

    def test_cancel(self):
        self.claimed()
        self.holds("cancel")

    def test_phase(self):
        self.init()
        self.holds("phase fixing")

    def test_note(self):
        self.init()
        self.holds("note learnt")

    def test_steer(self):
        self.init()
        self.holds("steer left")

    def test_ask(self):
        self.init()
        self.holds("ask why")

    def test_wait(self):
        self.init()
        self.holds("wait --seconds 600")

    def test_pause(self):
        self.init()
        self.holds("pause")

    def test_resume(self):
        self.init()
        self.cli("pause")
        self.write("docs/guide.md", "My own edit.\n")
        self.holds("resume", code=1)

    def test_approve_a_gate(self):
        self.init(contract(approval_gates=["ship"]))
        self.holds("approve --gate ship")


@pytest.mark.long
class EveryHookFault(Hooks):
    sample = None


@pytest.mark.long
class EveryInitFault(Init):
    """With the other ways to start."""

    sample = None

    def test_from_a_contract(self):
        self.starts("--contract", self.save(contract()))

    def test_afresh(self):
        self.init()
        self.starts("--fresh", "--contract", self.save(contract()))


@pytest.mark.long
class EveryRestoreFault(Restore):
    sample = None


@pytest.mark.long
class EveryInstallFault(Install):
    """With the other hosts."""

    sample = None

    def test_dsh(self):
        self.installs("dsh")

    def test_leaving_claude(self):
        self.installs("claude", "--uninstall")

    def test_leaving_dsh(self):
        self.installs("dsh", "--uninstall")


@pytest.mark.long
class EveryRunFault(Run):
    sample = None
