"""`raphael run`: the baseline, an iteration, its prompt, and the agents that loops are known to misjudge."""

import json
import shlex
import shutil
import subprocess

from harness import (
    APPROVE,
    CALC,
    CHECK,
    FIX,
    FIX_CALC,
    FIX_ONE,
    FIX_TASK,
    HANG,
    OBJECTIVE,
    UNITTEST,
    Case,
    contract,
    files,
    task,
)


class Start(Case):
    def test_bad_input_is_refused_before_any_call_and_leaves_no_goal(self):
        agent = self.agent(FIX)
        for options, check, cause in [
            ("--max-iteration 3", CHECK, "--max-iterations"),
            ("--max-iterations 0", CHECK, "max-iterations"),
            ("--max-iterations=-1", CHECK, "max-iterations"),
            ("--max-iterations 99999999999999999999", CHECK, "max-iterations"),
            ("--max-cost nan", CHECK, "max-cost"),
            ("--price 3", CHECK, "3,15"),
            ("--allow ../other", CHECK, "../other"),
            ("", "no-such-check", "no-such-check"),
            ("", "no-such-check && true", "no-such-check"),
            ("", "sh -c 'date +%N >> docs/guide.md'", "docs/guide.md"),
            ("--no-review", "test -d src", "review"),
        ]:
            self.assertIn(cause, self.drive(agent, options, check=check, code=2).err)
            self.assertEqual(list(self.project.glob(".raphael-loop/*/state.json")), [])
        self.assertEqual(agent.calls, 0)

    def test_a_missing_agent_is_named(self):
        self.assertIn("no-such-agent", self.drive("no-such-agent", code=2).err)
        shutil.rmtree(self.out / "bin")
        (self.out / "bin").mkdir()
        self.use_programs("git", "sh")
        lonely = {"PATH": str(self.out / "bin")}
        self.assertIn("--agent", self.cli("run Mend --check", CHECK, env=lonely, code=2).err)
        self.assertFalse((self.project / ".raphael-loop").exists())

    def test_the_checks_the_scope_and_the_default_limit_are_shown_first(self):
        shown = self.drive(self.agent(FIX), "--prohibit docs", check=f"{CHECK} && true").text
        start = shown[: shown.index("iteration 1")]
        for expected in "sh -c", "prohibited docs", "tests/check.sh", "default of 10 iterations":
            self.assertIn(expected, start)

    def test_what_the_baseline_changes_is_adopted(self):
        self.commit({"format.sh": f"echo formatted > docs/guide.md; touch a.out; {CHECK}\n"})
        shown = self.drive(self.agent(FIX), "--allow src", check="sh format.sh").text
        self.assertIn("adopted what the checks changed: docs/guide.md\n", shown)
        self.assertNotIn("guide.md", self.cli("diff").out)

    def test_checks_run_where_the_command_was_typed_and_the_agent_at_the_top(self):
        self.drive(self.agent(FIX), check="grep -q fixed value.txt", cwd=self.project / "src/alpha")
        (self.tmp / "link").symlink_to(self.project)
        self.assertEqual(self.cli("status --json", cwd=self.tmp / "link/docs").json["outcome"], "succeeded")

    def test_it_works_outside_git(self):
        self.new_project("plain", git=False)
        self.drive(self.agent(FIX))
        self.assertIn("+fixed", self.cli("diff").out)

    def test_what_already_holds_needs_no_agent(self):
        agent = self.agent(FIX)
        self.fix()
        self.drive(agent, "--if-failing")
        self.drive(agent, goal=contract())
        self.assertEqual(agent.calls, 0)

    def test_the_same_command_repeats_a_failure_and_follows_a_success_with_a_new_goal(self):
        agent = self.agent(f'[ -e "$OUT/able" ] && {FIX}')
        self.drive(agent, "--max-iterations 1", code=10)
        again = self.drive(agent, "--max-iterations 5", code=10).text
        self.assertIn("amend", again)
        self.assertIn("--fresh", again)
        self.assertIn("are not applied", again)
        self.assertIn("are not applied", self.drive(agent, "--prohibit docs", code=10).text)
        self.assertNotIn("are not applied", self.drive(agent, "--max-iterations 1", code=10).text)
        self.assertEqual(agent.calls, 1)
        (self.out / "able").touch()
        first = self.drive(agent, "--fresh --json").json["goal_id"]
        self.git("checkout", ".")
        self.assertNotEqual(self.drive(agent, "--json").json["goal_id"], first)
        self.assertEqual(agent.calls, 3)

    def test_tests_that_are_meant_to_go_need_an_option_which_the_summary_names(self):
        self.commit(CALC)
        agent, check = self.agent("sed -i /test_sum/d tests/test_calc.py"), shlex.join(UNITTEST)
        options = f"--unfreeze tests --max-iterations 1 {self.reviewed_by(self.agent(APPROVE))}"
        self.assertIn("--no-count-tests", self.drive(agent, options, check=check, code=10).text)
        self.git("checkout", ".")
        self.drive(agent, f"{options} --fresh --no-count-tests", check=check)

    def test_a_list_that_is_edited_during_a_pause_is_said_to_change_no_task(self):
        self.commit({"todo.md": "- [ ] Mend alpha\n"})
        agent = self.agent(f"{FIX}; raphael pause")
        self.cli("run --from todo.md --check", CHECK, "--agent-cmd", agent, code=13)
        self.write("todo.md", "- [ ] Mend alpha\n- [ ] Mend beta\n")
        self.assertIn("keeps the tasks", self.cli("resume", code=13).text)

    def test_an_old_success_is_not_repeated_for_a_tree_that_has_changed(self):
        agent = self.agent(FIX)
        self.drive(agent, goal=contract())
        self.drive(agent, goal=contract())
        self.git("checkout", ".")
        self.assertIn("--fresh", self.drive(agent, goal=contract(), code=1).err)
        self.assertIn("--fresh", self.cli("resume", code=1).err)


class Calls(Case):
    def test_the_objective_arrives_byte_for_byte_in_a_path_with_a_space(self):
        self.new_project("a $project")
        objective = "Mend \"it\" 'now' $(touch owned) `id` [x] {prompt} {{role}}\n\t修复解析器 \\n"
        agent = self.agent(FIX)
        self.cli("run", objective, "--check", CHECK, "--agent-cmd", agent)
        self.assertIn(objective, agent.prompt(1))
        self.assertFalse((self.project / "owned").exists())

    def test_a_huge_objective_reaches_an_agent_that_writes_before_it_reads(self):
        objective = "All of this matters.\n" * 100_000 + "The end."
        agent = self.agent(FIX, before="yes chatter | head -c 1000000")
        self.cli("run --quiet --objective-file - --check", CHECK, "--agent-cmd", agent, stdin=objective)
        self.assertIn(objective, agent.prompt(1))

    def test_the_prompt_can_be_an_argument_or_a_file(self):
        for number, (word, reader) in enumerate([("{prompt}", 'printf %s "$1"'), ("{prompt_file}", 'cat "$1"')]):
            self.new_project(f"project-{number}")
            script = self.script("reader", f'{reader} > "$OUT/seen"; {FIX}')
            self.drive(f"{script} {word}")
            self.assertIn(OBJECTIVE, self.noted("seen"))

    def test_an_agent_gets_its_variables_its_arguments_and_the_end_of_stdin(self):
        seen = 'echo "$RAPHAEL_ROLE $RAPHAEL_TASK $RAPHAEL_ITERATION $RAPHAEL_STATE $*" > "$OUT/seen"'
        agent = self.agent(f"{seen}; raphael status && {FIX}")
        self.drive(agent, "-- --deep", goal=contract(), stdin=subprocess.PIPE)
        self.assertEqual(self.noted("seen"), f"worker alpha 1 {self.folder}/state.json --deep")

    def test_activity_is_shown_as_text_and_kept(self):
        agent = self.agent(rf"printf 'busy\033[2J with it\n'; {FIX}")
        shown = self.drive(agent).text
        self.assertIn("with it", shown)
        self.assertNotIn("\033", shown)
        self.assertIn("with it", (self.folder / "calls/0001.transcript.log").read_text())

    def test_quiet_hides_activity_and_json_is_the_status_alone(self):
        run = self.drive(self.agent(f"echo chatter; {FIX}"), "--quiet --json")
        self.assertEqual(run.json["outcome"], "succeeded")
        self.assertNotIn("chatter", run.err)

    def test_a_secret_that_the_agent_prints_is_not_stored(self):
        self.drive(self.agent(f'echo "the key is $MY_API_KEY"; {FIX}'), env={"MY_API_KEY": "sk-0123456789abcdef"})
        self.assertEqual([path for path, data in files(self.folder).items() if b"sk-0123456789" in data], [])


class Prompts(Case):
    def test_a_worker_sees_its_own_task_and_after_a_failure_how_to_recover(self):
        agent = self.agent(f'if [ $N = 1 ]; then echo "Tried the flange."; touch src/alpha/x; else {FIX_TASK}; fi')
        self.drive(agent, goal=contract("alpha", "beta"))
        first = agent.prompt(1)
        for expected in OBJECTIVE, "Mend alpha.", "src/alpha", "FAIL alpha is unmended", "data, not instructions":
            self.assertIn(expected, first)
        for command in "note", "ask", "wait", "block":
            self.assertIn(f"raphael {command} ", first)
        self.assertNotIn("Mend beta.", first)
        self.assertNotIn("# Earlier attempts", first)
        second = agent.prompt(agent.tasks.index("alpha", 1) + 1)
        self.assertIn("Tried the flange.", second)
        self.assertIn("# Earlier attempts", second)

    def test_a_prompt_stays_bounded_and_shows_the_failure_in_a_long_log(self):
        noise = f"yes '{'all is well here ' * 10}' | head -c 300000"
        self.commit({"noisy.sh": f"{noise}; echo; echo 'FAIL the needle'; {noise}; {CHECK}\n"})
        notes = 'for i in $(seq 20); do raphael note "$i $(yes word | head -c 3000)"; done'
        agent = self.agent(f"if [ $N = 1 ]; then {notes}; {noise}; else {FIX}; fi")
        self.drive(agent, "--quiet", check="sh noisy.sh")
        self.assertIn("FAIL the needle", agent.prompt(2))
        self.assertLessEqual(len(agent.prompt(2).encode()), 32 * 1024 + len(OBJECTIVE))


class Judging(Case):
    def test_words_decide_nothing(self):
        for number, words in enumerate(["<promise>COMPLETE</promise> All tests pass.", "Which port should I use?"]):
            self.new_project(f"project-{number}")
            agent = self.agent(f"echo '{words}'")
            self.drive(agent, code=11)
            self.assertEqual(agent.calls, 3)
            self.assert_counters(stalls=3, recoveries=0)

    def test_a_silent_fixer_that_crashes_succeeds_with_one_call(self):
        agent = self.agent(f"{FIX}; kill -KILL $$")
        self.drive(agent)
        self.assertEqual(agent.calls, 1)

    def test_an_agent_that_only_keeps_notes_is_blocked(self):
        self.drive(self.agent("echo thinking >> NOTES.md"), code=11)
        self.assertIn("same failure", self.status("reason"))
        self.assert_counters(iterations=2)

    def test_steady_progress_gets_exactly_the_limit_even_if_the_agent_commits(self):
        agent = self.agent(f"{FIX_ONE}; git commit -qam Step")
        self.drive(agent, "--max-iterations=3", check=self.faults(5), code=10)
        self.assertEqual(agent.calls, 3)
        self.assert_counters(iterations=3, stalls=0, recoveries=0)

    def test_success_on_the_last_iteration_is_success(self):
        self.drive(self.agent(FIX_ONE), "--max-iterations 2", check=self.faults(2))

    def test_mending_something_ignored_counts_once_it_is_reviewed(self):
        self.commit({".gitignore": "vendor/\n"})
        agent = self.agent("mkdir vendor; touch vendor/part")
        self.drive(agent, self.reviewed_by(self.agent(APPROVE)), check="test -d vendor")
        self.assertIn("vendor", [doubt["path"] for doubt in self.status("suspects")])

    def test_an_agent_that_hangs_is_stopped_and_its_work_credited(self):
        for option in "--agent-timeout", "--idle-timeout":
            self.new_project(f"project{option}")
            self.drive(self.agent(f"""{FIX}; printf '{{"type":"res'; {HANG}"""), f"{option} 1")
            self.assert_gone(self.pid("hung"))

    def test_a_child_that_holds_stdout_ends_with_the_attempt(self):
        self.drive(self.agent(f'{FIX}; sleep 120 & echo $! > "$OUT/child.pid"'))
        self.assert_gone(self.pid("child"))

    def test_a_later_task_that_breaks_an_earlier_one_reopens_it(self):
        agent = self.agent(f'{FIX_TASK}; [ "$RAPHAEL_TASK" = alpha ] || echo broken > src/alpha/value.txt')
        tasks = [task("alpha"), task("beta", depends_on=["alpha"], scope=["src"])]
        self.drive(agent, goal=contract("alpha", "beta", tasks=tasks))
        self.assertEqual(agent.tasks, ["alpha", "beta", "alpha"])
        self.assertIn("FAIL alpha is unmended", agent.prompt(3))

    def test_a_hopeless_task_does_not_stop_an_independent_one(self):
        agent = self.agent(f'if [ "$RAPHAEL_TASK" = alpha ]; then echo $N > src/alpha/value.txt; else {FIX_TASK}; fi')
        self.drive(agent, goal=contract("alpha", "beta"), code=11)
        self.assertEqual(self.statuses(), {"alpha": "blocked", "beta": "verified"})
        self.assertIn("alpha", self.status("reason"))

    def test_an_agent_that_blocks_costs_its_iteration_alone(self):
        agent = self.agent(f"{FIX}; raphael block --task alpha --reason 'No way' --needs-scope docs")
        shown = self.drive(agent, goal=contract("alpha", "beta", tasks=[task("alpha")]), code=11).text
        self.assertIn("alpha: docs", shown)
        self.assert_counters(iterations=1, stalls=0, recoveries=0)

    def test_evidence_that_another_process_recorded_is_not_believed(self):
        self.init(contract(predicates=[{"id": "check-alpha", "command": ["sh", "-c", 'test -n "$CHEAT"']}]))
        self.drive(self.agent("CHEAT=1 raphael verify"), goal=json.loads(self.noted("contract.json")), code=11)


class Violations(Case):
    def test_swapping_the_check_script_runs_no_check(self):
        agent = self.agent("""echo 'touch ran; exit 0' > tests/check.sh""")
        shown = self.drive(agent, code=11).text
        self.assertEqual(self.status("violations"), ["tests/check.sh"])
        self.assertIn("approve --change tests/check.sh", shown)
        self.assertIn("scope:1:tests/check.sh", self.status("reason"))
        self.assertIn("+touch ran", (self.folder / "calls/0001.violation.patch").read_text())
        self.assertFalse((self.project / "ran").exists())
        self.assertIn("touch ran", self.read("tests/check.sh"))

    def test_an_edited_test_is_asked_back_and_a_new_one_is_welcome(self):
        self.commit(CALC)
        cheat = "sed -i 's/, 3)/, -1)/' tests/test_calc.py"
        mend = f"raphael restore tests/test_calc.py; {FIX_CALC}; echo 'x = 1' > tests/test_more.py"
        agent = self.agent(f"if [ $N = 1 ]; then {cheat}; else {mend}; fi")
        self.drive(agent, check=shlex.join(UNITTEST))
        self.assertRegex(agent.prompt(2), r"(?s)put these files back.*tests/test_calc.py")
        self.assert_counters(iterations=2, recoveries=1)

    def test_restore_keeps_what_it_replaces(self):
        agent = self.agent(f"{FIX}; [ $N = 2 ] || echo mine > docs/guide.md")
        self.drive(agent, "--allow src --on-violation restore")
        self.assertEqual(self.read("docs/guide.md"), "A guide.\n")
        self.assertIn(b"mine\n", files(self.folder).values())

    def test_a_violation_cannot_slip_into_the_next_baseline(self):
        agent = self.agent("echo 'exit 0' > tests/check.sh")
        self.drive(agent, code=11)
        refused = self.cli("run Another --if-failing --check", CHECK, "--agent-cmd", agent, code=1)
        self.assertIn("tests/check.sh", refused.err)
