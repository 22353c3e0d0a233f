"""Our own output, redirected or piped into the project, is no change."""

import shlex

from harness import CHECK, FIX, FIX_TASK, OBJECTIVE, Case, Process, contract


class OwnOutput(Case):
    def shell(self, line, code=0):
        """Runs a line in which $R is the program."""
        env = {**self.env, "R": str(self.binary)}
        process = Process(["bash", "-o", "pipefail", "-c", line], self.streams, "", cwd=self.project, env=env)
        self.addCleanup(process.kill)
        return process.expect(code)

    def run_line(self, agent, options=""):
        return f"$R run '{OBJECTIVE}' --check '{CHECK}' --agent-cmd {shlex.quote(str(agent))} {options}"

    def wait_for(self, log):
        """A shell line. On a busy machine, a short command can end before the next of its pipeline has started."""
        return f"until [ -e '{self.project / log}' ]; do sleep 0.01; done"

    def changes(self):
        return [file["path"] for file in self.cli("diff --json").json["files"]]

    def assert_no_change(self, redirection, before=""):
        run = self.run_line(self.agent(f"{self.wait_for('run.log')}; {FIX}"), "--allow src --commit")
        self.shell(f"{before} {run} {redirection}")
        self.assertIn("ucceeded", self.read("run.log"))
        self.assertFalse(self.status("changed_since_outcome"))
        self.assertEqual(self.changes(), ["src/alpha/value.txt"])
        self.assertEqual(self.git("show", "--name-only", "--format=").split(), ["src/alpha/value.txt"])
        self.assert_sound()

    def test_redirected(self):
        self.assert_no_change("> run.log 2>&1", before="nohup")

    def test_piped_to_tee(self):
        self.assert_no_change("| tee run.log")

    def test_at_the_end_of_a_longer_pipeline(self):
        self.assert_no_change("2>&1 | cat | cat > run.log")

    def test_with_a_reader_that_opens_its_file_late(self):
        self.assert_no_change("| { read -r first; exec cat > run.log; }")

    def test_into_a_tracked_file(self):
        self.commit({"run.log": "An earlier run.\n"})
        self.assert_no_change(">> run.log")

    def test_a_resumed_run_with_an_old_log_and_a_new_one(self):
        self.write("old.log", "In the baseline.\n")
        agent = self.agent(f"[ $N = 1 ] || {FIX}")
        self.shell(self.run_line(agent, "--allow src --max-iterations 1 > first.log"), code=10)
        self.cli("amend --max-iterations 3 --reason more")
        self.shell("$R resume >> old.log 2> errors.log")
        self.assertEqual(self.changes(), ["src/alpha/value.txt"])

    def test_in_parallel(self):
        goal = self.save(contract("alpha", "beta"))
        agent = self.agent(f"{self.wait_for('run.log')}; {FIX_TASK}")
        self.shell(f"$R run --contract {goal} --parallel 2 --agent-cmd {agent} | tee run.log")
        self.assertEqual(self.changes(), ["src/alpha/value.txt", "src/beta/value.txt"])

    def test_single_commands_leave_the_evidence_current(self):
        self.init()
        self.deliver()
        self.shell(f"({self.wait_for('verify.log')}; $R verify) | tee verify.log; $R report > report.html")
        self.assertEqual(self.statuses("predicates"), {"check-alpha": "passed"})
        self.assertEqual(self.status("violations"), [])

    def test_a_single_command_cannot_hide_a_change_to_the_projects_files(self):
        self.init()
        self.shell("$R status > tests/check.sh")
        self.assertEqual(self.changes(), ["tests/check.sh"])

    def test_what_an_agent_redirects_is_its_change(self):
        self.drive(self.agent(f"{FIX}; raphael status > src/status.txt"))
        self.assertEqual(self.changes(), ["src/alpha/value.txt", "src/status.txt"])
