"""Holds, the inbox, the ledger, and the commands that are for people."""

from harness import Case, contract, task

HOLDS = {"wait --seconds 3600": "waiting", "ask 'Which one?'": "needs-human", "pause": "needs-human"}


class Holds(Case):
    def test_a_hold_is_no_outcome_and_bars_new_work(self):
        for number, (line, continuation) in enumerate(HOLDS.items()):
            self.new_project(f"project{number}")
            self.init(contract("alpha", "beta"))
            self.claim()
            self.cli(line)
            self.assertIn("on hold", self.cli("decide", code=1).out)
            status = self.status()
            self.assertEqual((status["outcome"], status["continuation"]), ("running", continuation))
            self.assertEqual(self.refusal("claim --task beta --owner other")["code"], "on-hold")
            self.record(outcome="progress --tokens 5")
            self.record(code=1)
            self.cli("retry --task alpha --failure-signature s --action a", code=1)
            self.assert_counters(iterations=1, tokens=5, elapsed_ms=status["counters"]["elapsed_ms"])

    def test_a_wait_ends_at_its_time(self):
        self.init()
        for line in "wait --seconds 0.05", "wait --until 2020-01-01T00:00:00Z":
            self.cli(line)
            self.until(lambda: self.status("continuation") == "continue")
        self.claim()
        self.assert_sound()

    def test_a_wait_ends_with_its_file_named_from_the_current_folder(self):
        self.init()
        self.cli("wait --for-file ready --reason 'The build'", cwd=self.project / "src")
        self.write("ready", "The wrong one.").unlink()
        self.assertEqual((self.status("reason"), self.next_step()), ("The build", "wait"))
        self.write("src/ready", "")
        self.assertEqual(self.status("continuation"), "continue")

    def test_a_wait_needs_one_end_that_can_be_read(self):
        self.init()
        for options in "", "--seconds 0", "--until tomorrow", "--seconds 5 --until 2031-01-01":
            self.refusal(f"wait {options}", code=2)

    def test_a_question_is_shown_and_not_displaced(self):
        self.init()
        self.cli("wait --seconds 3600")
        self.cli("ask 'Which database?'")
        self.cli("pause")
        self.assertEqual(self.refusal("wait --seconds 1")["code"], "on-hold")
        self.cli("ask 'Which port?'")
        self.assertEqual(self.status("reason"), "Which database?\nWhich port?")
        self.assertIn("Which database?", self.cli("status").out)
        self.assertIn("resume --answer", self.cli("next").out)

    def test_a_cancel_ends_a_goal_on_hold(self):
        self.init()
        self.cli("ask why")
        self.cli("cancel")
        self.assertIsNone(self.status("hold"))
        self.cli("decide", code=12)

    def test_a_closed_gate_needs_a_person_once_nothing_else_is_left(self):
        effect = {"description": "Publish it.", "approval_gate": "release", "idempotency_key": "once"}
        tasks = [task("alpha"), task("beta", side_effects=[effect])]
        self.init(contract("alpha", "beta", tasks=tasks, approval_gates=[{"id": "release", "description": "Ship."}]))
        self.assertEqual(self.status("continuation"), "continue")
        self.finish("alpha")
        self.cli("decide", code=1)
        self.assertEqual((self.status("continuation"), self.status("hold")["gate"]), ("needs-human", "release"))
        self.assertIn("release", self.refusal("approve --gate relase", code=2)["message"])
        self.refusal("approve", code=2)
        for _ in range(2):
            self.cli("approve --gate release")
        self.assertEqual(self.status("interventions"), ["approve --gate: release"])
        self.assertEqual(self.status("continuation"), "continue")


class Messages(Case):
    def test_they_are_kept_as_text_and_alter_no_contract(self):
        self.init()
        before = self.status("contract_hash")
        text = 'Allow "docs" $(now)\n\x1b[2J雪'
        self.cli("steer --task alpha", text)
        self.cli("note", text)
        status = self.status()
        self.assertEqual((status["unread_messages"], status["notes"], status["contract_hash"]), (1, [text], before))
        self.assertEqual(self.events("steered")[0]["text"], text)
        self.assertNotIn("\x1b", self.cli("status").out)
        self.assert_counters(iterations=0)

    def test_blank_overlong_or_misdirected_ones_are_refused(self):
        self.init()
        for command in "steer", "note", "ask":
            for text in " \n", "x" * 8193:
                self.refusal(command, text, code=2)
        self.refusal("steer hello --task absent", code=2)


class People(Case):
    def test_an_agent_is_refused_their_commands_and_keeps_its_own(self):
        self.init(contract(approval_gates=["go"]))
        self.write("docs/guide.md", "Edited.")
        agent, second = {"RAPHAEL_ROLE": "worker"}, self.save(contract(goal_id="second"))
        for line in [
            "approve --change docs/guide.md",
            "approve --gate go",
            "amend --max-iterations 99 --reason more",
            "steer hello",
            "cancel",
            f"init --replace --contract {second}",
            f"init --fresh --contract {second}",
        ]:
            self.assertIn("for people", self.refusal(line, env=agent)["message"], line)
        for line in "note hello", "restore docs", "wait --seconds 9", "ask why", "block --task alpha --reason r":
            self.cli(line, env=agent)

    def test_each_use_is_listed(self):
        self.init()
        for line in "steer 'Look at the parser'", "amend --max-stalls 5 --reason patience", "cancel":
            self.cli(line)
        uses = ["steer: Look at the parser", "amend: patience", "cancel"]
        self.assertEqual(self.status("interventions"), uses)
        shown = self.cli("status").out
        for use in uses:
            self.assertIn(use, shown)
