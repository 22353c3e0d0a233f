"""What an agent is told."""

import os
import re

from harness import APPROVE, CALC, FIX, FIX_CALC, OBJECTIVE, UNITTEST, Case

BREAK_ZERO = "sed -i 's/a - b/a - b + 5/' src/calc.py"


class Worker(Case):
    def test_the_objective_comes_once_however_long_it_is(self):
        for name, objective in ("short", OBJECTIVE), ("long", f"{OBJECTIVE}.\n" + "Und überall dasselbe. " * 200):
            with self.subTest(name):
                self.new_project(name)
                agent = self.agent(f"{FIX}; {APPROVE}")
                self.cli("run --review --check 'sh tests/check.sh alpha' --agent-cmd", agent, objective)
                self.assertEqual([agent.prompt(number).count(OBJECTIVE) for number in (1, 2)], [1, 1])

    def test_a_retry_has_one_voice_and_begins_as_the_first_prompt_did(self):
        agent = self.agent("echo $N > src/try; raphael note 'A heron.'")
        self.drive(agent, code=11)
        first, retry = agent.prompt(1), agent.prompt(2)
        self.assertEqual(len(re.findall("^You are ", retry, re.M)), 1)
        self.assertNotIn("say so and stop", retry)
        self.assertEqual(["Repeating the last attempt" in prompt for prompt in (first, retry)], [False, True])
        shared = os.path.commonprefix([first, retry])
        for text in "raphael ask", OBJECTIVE, "You may change", "sh tests/check.sh alpha":
            self.assertIn(text, shared)

    def test_it_is_told_what_has_changed_and_that_the_last_change_made_things_worse(self):
        self.commit(CALC)
        steps = f"case $N in 1) touch src/new.py;; 2) {BREAK_ZERO};; 4) raphael restore src/calc.py; {FIX_CALC};; esac"
        agent = self.agent(steps)
        self.drive(agent, "--max-stalls 5 --max-repeats 5", check=" ".join(UNITTEST))
        self.assertNotIn("changed so far", agent.prompt(1))
        self.assertIn("src/calc.py, src/new.py (new)", agent.prompt(3))
        told = ["fell from 1 to 0" in agent.prompt(number) for number in (1, 2, 3, 4)]
        self.assertEqual(told, [False, False, True, True])

    def test_a_worse_measure_is_a_setback_too(self):
        agent = self.agent("echo FAIL more >> src/faults.txt")
        self.drive(agent, check=self.faults(3), code=11)
        self.assertRegex(agent.prompt(2), "made things worse\n\n- the failures of .* from 3 to 4")


class Codex(Case):
    def test_a_long_prompt_is_shortened_and_names_a_file_with_the_whole(self):
        self.commit({"tests/loud.sh": 'seq -f "FAIL case %g: the widget is not mended yet" 300; exit 1\n'})
        objective = "A sentence of the specification goes here. " * 300 + "THE END"
        self.cli("init", objective, "--check", "sh tests/loud.sh", "--allow", "src")
        self.cli("attach --session owner")
        self.cli("steer 'Mind the heron'")
        self.fix()
        reason = self.stop("codex/Stop")
        self.assertLess(len(reason.encode()), 10000)
        for text in "Mind the heron", "You may change: src", "sh tests/loud.sh", "FAIL case", "prompt.md":
            self.assertIn(text, reason)
        whole = self.read(self.folder / "prompt.md")
        self.assertTrue("THE END" in whole and "Mind the heron" in whole)
