"""Secrets and the lines of private files reach nobody else, and files keep their modes."""

import os
import shutil

from harness import APPROVE, CHECK, FIX, FIX_TASK, Case, Mcp, contract, files

SECRET = "s3cr3t-4f9a1c77"
LINE = "the launch is on the ninth"


def mode(path):
    return path.stat().st_mode & 0o777


class WithUsualUmask(Case):
    def setUp(self):
        self.addCleanup(os.umask, os.umask(0o022))
        super().setUp()

    def assert_unseen(self, text, *more):
        """Nowhere in the views, nor in a file of the goal that others may read."""
        self.cli("report -o", self.out / "goal.patch")
        views = "status", "status --json", "log", "log --json", "diff", "diff --json"
        places = {line: self.cli(line).text for line in (*views, "report", "report --format markdown")}
        places["patch"] = (self.out / "goal.patch").read_text()
        places |= {f"output {number}": output for number, output in enumerate(more)}
        for path, content in files(self.folder).items():
            if mode(path) & 0o044 and not path.is_symlink():
                places[path.name] = content.decode(errors="replace")
        self.assertEqual([name for name, content in places.items() if text in content], [])


class PrivateFiles(WithUsualUmask):
    def assert_withheld(self, path, change, options="", code=0):
        reviewer = self.agent(APPROVE)
        run = self.drive(self.agent(f"{FIX}; {change}"), f"--review {self.reviewed_by(reviewer)} {options}", code=code)
        self.assert_unseen(LINE, run.text, *map(reviewer.prompt, range(1, reviewer.calls + 1)))
        self.assertRegex(self.cli("diff").out, rf"(?s){path}.*not shown")
        self.assertIn(f"private or ignored by git: {path}", (self.out / "goal.patch").read_text())

    def test_an_ignored_file_that_is_prohibited(self):
        self.commit({".gitignore": "local.cfg\n"})
        self.write("local.cfg", f"{LINE}\n")
        self.assert_withheld("local.cfg", "echo more >> local.cfg", "--prohibit local.cfg --max-iterations 1", (10, 11))

    def test_an_ignored_file_that_is_deleted_with_its_rule(self):
        self.commit({".gitignore": "local.cfg\n"})
        self.write("local.cfg", f"{LINE}\n")
        self.assert_withheld(
            "local.cfg", "rm -f local.cfg .gitignore", "--prohibit local.cfg --max-iterations 1", (10, 11)
        )

    def test_a_file_for_its_owner_alone_that_is_written_anew(self):
        self.write("plans.txt", f"{LINE}\n").chmod(0o600)
        self.assert_withheld("plans.txt", "rm plans.txt; echo other > plans.txt")

    def test_a_file_in_a_private_folder(self):
        self.write("mine/plans.txt", f"{LINE}\n").parent.chmod(0o700)
        self.assert_withheld("mine/plans.txt", "echo more >> mine/plans.txt")

    def test_a_new_env_file(self):
        self.assert_withheld(".env.local", f"echo '{LINE}' > .env.local")

    def test_a_suspect_line_in_a_private_file_is_a_doubt_but_is_not_quoted(self):
        reviewer = self.agent(APPROVE)
        agent = self.agent(f"{FIX}; echo 'import sys; sys.exit(0) # {LINE}' > conftest.py; chmod 600 conftest.py")
        run = self.drive(agent, self.reviewed_by(reviewer))
        self.assert_unseen(LINE, run.text, reviewer.prompt(1))

    def test_the_shared_patch_still_applies(self):
        self.drive(self.agent(f"{FIX}; echo '{LINE}' > .env"))
        self.cli("report -o", self.out / "goal.patch")
        self.git("checkout", "src")
        self.git("apply", self.out / "goal.patch")
        self.assertEqual(self.read("src/alpha/value.txt"), "fixed\n")

    def test_with_a_strict_umask_no_file_is_private_by_its_mode(self):
        os.umask(0o077)
        self.init()
        self.write("src/new.txt", f"{LINE}\n")
        self.assertIn(LINE, self.cli("diff").out)

    def test_a_new_ignore_rule_hides_no_source(self):
        self.write("src/draft.txt", "A draft.\n")
        self.init()
        self.write(".gitignore", "draft.txt\n")
        self.write("src/draft.txt", f"{LINE}\n")
        self.assertIn(LINE, self.cli("diff").out)


class Modes(WithUsualUmask):
    MODES = {"keys/deploy": 0o400, "keys": 0o700, "docs/guide.md": 0o640, "tests/check.sh": 0o750}

    def setUp(self):
        super().setUp()
        self.write("keys/deploy", f"{LINE}\n")
        for path, bits in self.MODES.items():
            (self.project / path).chmod(bits)

    def test_restore_gives_them_back(self):
        self.init()
        shutil.rmtree(self.project / "keys")
        (self.project / "tests/check.sh").unlink()
        self.write("docs/guide.md", "Spoilt.\n").chmod(0o666)
        self.cli("restore .")
        self.assertEqual({path: mode(self.project / path) for path in self.MODES}, self.MODES)

    def test_they_travel_to_a_workers_worktree_and_back(self):
        listing = f'stat -c %a {" ".join(self.MODES)} > "$OUT/$RAPHAEL_TASK"'
        agent = self.agent(f'{FIX_TASK}; {listing}; umask 077; echo x > "src/$RAPHAEL_TASK/own"')
        self.drive(agent, "--parallel 2", goal=contract("alpha", "beta"))
        self.assertEqual([int(bits, 8) for bits in self.noted("alpha").split()], [*self.MODES.values()])
        self.assertEqual(mode(self.project / "src/alpha/own"), 0o600)

    def test_a_kept_patch_is_whole_and_for_its_owner_alone(self):
        agent = self.agent(f"{FIX_TASK}; rm -f keys/deploy")
        self.drive(agent, "--parallel 2 --max-iterations 2", goal=contract("alpha", "beta"), code=10)
        patch = next(self.folder.rglob("*.patch"))
        self.assertEqual((mode(patch), LINE in patch.read_text()), (0o600, True))


class Masking(WithUsualUmask):
    def setUp(self):
        super().setUp()
        self.env["GH_TOKEN"] = SECRET

    def test_in_notes_summaries_findings_and_the_prompts_that_carry_them(self):
        agent = self.agent(f"""
            if [ "$RAPHAEL_ROLE" = worker ]; then
                raphael note "tried $GH_TOKEN"; echo "token = $GH_TOKEN # $N" > src/config; {FIX}; echo "used $GH_TOKEN"
            elif [ "$N" = 2 ]; then printf '{{"verdict":"reject","findings":["401 for %s"]}}' "$GH_TOKEN"
            else {APPROVE}; fi
        """)
        run = self.drive(agent, "--review")
        self.assertIn("401 for [masked]", agent.prompt(3))
        self.assertIn("+token = [masked]", agent.prompt(2))
        self.git("add", "src/config")
        self.git("rm", "--force", "src/config")  # a patch for `git apply` holds the work's own bytes
        self.assert_unseen(SECRET, run.text, *map(agent.prompt, range(1, 5)))
        self.assert_sound()

    def test_in_a_question(self):
        run = self.drive(self.agent('raphael ask "Is $GH_TOKEN right?"'), code=13)
        self.assertIn("Is [masked] right?", run.text)
        self.assert_unseen(SECRET, run.text)

    def test_in_what_single_commands_and_mcp_tools_are_given(self):
        self.init()
        self.claim()
        self.cli(f"record --task alpha --owner worker --outcome failure --failure-signature 401:{SECRET}")
        mcp = Mcp(self)
        mcp.initialize()
        self.assertFalse(mcp.call("note", text=f"it is {SECRET}")["result"].get("isError"))
        self.assert_unseen(SECRET, self.cli(f"block --task alpha --reason {SECRET}").text)

    def test_in_a_hosts_last_message_and_tool_calls(self):
        self.attach()
        self.hook("claude/PreToolUse-Bash", tool_input={"command": f"curl -H 'Token: {SECRET}'"})
        self.assert_unseen(SECRET, self.stop(last_assistant_message=f"I used {SECRET}"))

    def test_in_a_plan(self):
        plan = '{"tasks": [{"id": "one", "deliverable": "Log in with %s"}]}'
        agent = self.agent(f"""if [ "$RAPHAEL_ROLE" = planner ]; then printf '{plan}' "$GH_TOKEN"; else {FIX}; fi""")
        run = self.drive(agent, "--plan " + self.reviewed_by(self.agent(APPROVE)))
        self.assertIn("Log in with [masked]", run.text)
        self.assert_unseen(SECRET, run.text)

    def test_where_a_long_line_is_cut_in_the_middle_of_it(self):
        self.init()
        self.claim()
        self.cli("record --task alpha --owner worker --outcome no-progress --summary", "x" * 385 + SECRET + "x" * 9)
        self.assert_unseen(SECRET[:8])

    def test_the_values_of_an_env_file_are_secrets_too(self):
        del self.env["GH_TOKEN"]
        self.commit({".gitignore": ".env\n"})
        self.write(".env", f'# Keys\r\nexport API_KEY="{SECRET}" # live\r\nDB_PASSWORD=unmended\r\n')
        run = self.drive(self.agent(f'raphael note "$(cat .env)"; cat .env; {FIX}'), check=f"cat .env; {CHECK}")
        self.assert_unseen(SECRET, run.text)
        self.assertTrue([log for log in files(self.folder / "evidence").values() if b"is unmended" in log])


class NamesThatHoldAPassword(Case):
    """A development database's password is often the project's own name."""

    def setUp(self):
        super().setUp()
        self.env["DATABASE_URL"] = "postgres://walrus:walrus@localhost/db"

    def test_a_goal_commits_on_such_a_branch(self):
        self.git("switch", "--create", "walrus-fix")
        self.drive(self.agent(FIX), "--commit")
        self.assertEqual(self.status("commits")["count"], 1)

    def test_a_goal_moves_to_such_a_folder(self):
        self.init()
        self.project = self.project.rename(self.tmp / "walrus")
        self.cli("amend --moved")
        self.assert_sound()

    def test_the_fallback_of_such_a_name_gets_the_task(self):
        fallback = self.script("walrus", FIX)
        self.drive(self.agent(""), f"--fallback-cmd {fallback}")
