"""Attempts in workspaces of their own, merged and judged in the project: --best-of and --optimistic."""

import re
import signal

from harness import APPROVE, FIX, FIX_TASK, HANG, REJECT, Case, contract, task, usage

PATIENT = "--max-stalls 9 --max-repeats 9"
OPTIMISTIC = "--parallel 2 --optimistic"


def wait_for(condition):
    """The shell fragment that waits for a condition, and gives up after a minute."""
    return f"for _ in $(seq 1200); do {condition} && break; sleep 0.05; done; {condition} || exit 1"


def together(count):
    """The shell fragment that waits until so many agents have been at work."""
    return 'touch "$OUT/at-work.$$"; ' + wait_for(f'[ $(ls "$OUT" | grep -c at-work) -ge {count} ]')


def after_event(kind):
    return wait_for(f"""grep -q '"type":"{kind}"' "$(dirname "$RAPHAEL_STATE")/events.jsonl" """)


class Rounds(Case):
    def assert_changes(self, *lines):
        self.assertEqual(self.git("status", "--porcelain").splitlines(), list(lines))

    def assert_tidy(self):
        self.assertEqual(self.git("worktree", "list").count("\n"), 1)
        self.assertEqual([*self.home.glob(".local/share/raphael/workers/*/*")], [])
        self.assert_sound()

    def patches(self):
        return "".join(path.read_text() for path in self.folder.rglob("*.patch"))

    def prompts(self, name):
        """Those that agents kept with KEEP_PROMPT, for one task."""
        return [path.read_text() for path in sorted(self.out.glob(f"prompt-{name}-*"))]


KEEP_PROMPT = 'cat > "$OUT/prompt-$RAPHAEL_TASK-$RAPHAEL_ITERATION"'


class Race(Rounds):
    def test_the_first_that_is_verified_wins_and_the_losers_leave_patches(self):
        agent = self.agent(f"""{usage(10)}; echo $RAPHAEL_SLOT >> "$OUT/slots"
            [ $RAPHAEL_ITERATION = 4 ] && echo slow > src/slow && echo $$ > "$OUT/hung.pid"
            {together(4)}
            case $RAPHAEL_ITERATION in
            1) echo 'exit 0' > tests/check.sh;;
            2) echo wrong > src/wrong;;
            3) {after_event("taken-out")}; {FIX};;
            4) exec sleep 120;;
            esac""")
        self.drive(agent, "--best-of 4 --max-workers 1")
        self.assert_changes(" M src/alpha/value.txt")
        self.assert_gone(self.pid("hung"))
        self.assert_counters(iterations=4, stalls=0, recoveries=0, tokens=40)
        self.assertCountEqual(self.noted("slots").split(), "1234")
        for line in "+exit 0", "+wrong", "+slow":
            self.assertIn(line, self.patches())
        report = self.cli("report --format markdown").out
        for number, fate in enumerate(["refused", "taken out", "kept", "stopped"], 1):
            self.assertRegex(report, rf"Iteration {number}\b.*{fate}")
        self.assert_tidy()

    def test_a_gate_has_to_pass_before_the_rivals_are_stopped(self):
        agent = self.agent(f"""{FIX}; [ $RAPHAEL_ITERATION = 1 ] && touch src/ugly && exit
            {after_event("taken-out")}""")
        reviewer = self.agent(f"if [ -e src/ugly ]; then {REJECT}; else {APPROVE}; fi")
        self.drive(agent, f"--best-of 2 --review {self.reviewed_by(reviewer)}")
        self.assert_changes(" M src/alpha/value.txt")
        self.assertEqual((agent.calls, reviewer.calls), (2, 2))

    def test_a_limit_of_four_gives_no_fifth_call_and_a_round_is_one_stall(self):
        agent = self.agent("echo $RAPHAEL_ITERATION > src/try")
        self.drive(agent, f"--best-of 3 --max-iterations 4 {PATIENT}", code=10)
        self.assertEqual(agent.calls, 4)
        self.assert_counters(iterations=4, stalls=2)
        self.assert_tidy()

    def test_agents_that_do_nothing_or_fail_stall_by_the_round(self):
        for number, body in enumerate(["true", "exit 1", "echo >> tests/check.sh", 'rm -rf "$PWD"']):
            self.new_project(f"project-{number}")
            agent = self.agent(body)
            self.drive(agent, "--best-of 2 --max-stalls 2 --max-repeats 9", code=11)
            self.assert_counters(iterations=4, stalls=2)
            self.assert_changes()
            self.assert_tidy()

    def test_when_none_passes_the_next_round_begins_from_the_best(self):
        agent = self.agent("""wc -l < src/faults.txt >> "$OUT/found"
            case $RAPHAEL_ITERATION in 2 | 4) sed -i 1,2d src/faults.txt;; *) sed -i 1d src/faults.txt;; esac""")
        self.drive(agent, "--best-of 3 --max-iterations 4", check=self.faults(4))
        self.assertEqual(self.noted("found").split(), ["4", "4", "4", "2"])

    def test_for_a_metric_the_best_wins_and_not_the_first(self):
        self.commit({"src/score": "52 problems\n"})
        agent = self.agent(f"""case $RAPHAEL_ITERATION in 1) n=29;; 2) n=12; {after_event("recorded")};; 3) n=40;; esac
            echo $n problems > src/score""")
        self.drive(agent, "--best-of 3 --metric '([0-9]+) problems' --at-most 30", check="cat src/score")
        self.assertEqual(self.read("src/score"), "12 problems\n")

    def test_it_is_spread_over_the_chain(self):
        first, second = self.agent(together(2)), self.agent(f"{together(2)}; {FIX}")
        self.drive(first, f"--best-of 2 --fallback-cmd {second}")
        self.assertEqual((first.calls, second.calls), (1, 1))

    def test_a_task_with_a_resource_is_not_raced_for(self):
        agent = self.agent(FIX)
        self.drive(agent, "--best-of 3", goal=contract(tasks=[task("alpha", resources=["database"])]))
        self.assertEqual(agent.calls, 1)

    def test_max_workers_counts_tasks(self):
        agent = self.agent(f"{together(4)}; {FIX_TASK}; echo $RAPHAEL_ITERATION > src/$RAPHAEL_TASK/by")
        self.drive(
            agent, "--best-of 2 --parallel 2 --commit", goal=contract("alpha", "beta", limits={"max_workers": 2})
        )
        self.assert_counters(iterations=4)
        self.assert_changes()
        self.assertEqual(self.git("rev-list", "--count", "HEAD"), "3\n")

    def test_the_tokens_of_all_attempts_count_against_one_limit(self):
        self.drive(self.agent(f"{usage(60)}; exec sleep 120"), "--best-of 2 --max-tokens 100", code=10)
        self.assert_counters(iterations=2, tokens=120)

    def test_a_persons_uncommitted_work_and_edits_during_the_race_stay(self):
        self.write("docs/guide.md", "Before.\n")
        agent = self.agent(f"""echo $$ > "$OUT/began.pid"; {wait_for('[ -e "$OUT/go" ]')}
            if [ $RAPHAEL_ITERATION = 1 ]; then touch src/wrong; else {after_event("taken-out")}; {FIX}; fi""")
        runner = self.launch(agent, "--best-of 2")
        self.until(lambda: agent.calls == 2, runner)
        self.write("src/beta/value.txt", "During.\n")
        (self.out / "go").touch()
        runner.expect(0)
        self.assert_changes(" M docs/guide.md", " M src/alpha/value.txt", " M src/beta/value.txt")

    def test_a_signal_during_a_trial_pauses_and_the_race_goes_on(self):
        check = self.script(
            "check", f'[ -e src/x ] && [ ! -e "$OUT/hung.pid" ] && {{ {HANG}; }}; sh tests/check.sh alpha'
        )
        agent = self.agent(f"""{together(2)}; [ $RAPHAEL_ITERATION = 1 ] && touch src/x && exit
            [ $RAPHAEL_ITERATION = 2 ] && exec sleep 120; {FIX}""")
        runner = self.launch(agent, "--best-of 2", check=check)
        self.pid("hung", runner)
        runner.child.send_signal(signal.SIGTERM)
        runner.expect(128 + signal.SIGTERM)
        self.cli("resume")
        self.assertEqual(self.read("src/alpha/value.txt"), "fixed\n")
        self.assert_tidy()

    def test_a_cancel_during_a_trial_leaves_the_tree_as_it_is(self):
        check = self.script("check", f"[ -e src/x ] && {{ {HANG}; }}; exit 1")
        runner = self.launch(self.agent("echo tried > src/x"), "--best-of 2", check=check)
        self.pid("hung", runner)
        self.cli("cancel --reason enough")
        runner.expect(12)
        self.assertIn("+tried", self.patches())
        self.assert_changes("?? src/x")
        self.assert_tidy()

    def test_it_needs_git_and_a_sane_number(self):
        self.assertIn("32 or fewer", self.drive(self.agent(FIX), "--best-of 500", code=2).err)
        self.new_project("plain", git=False)
        self.assertIn("git", self.drive(self.agent(FIX), "--best-of 2", code=(1, 2)).err)


class Optimistic(Rounds):
    def launch_list(self, titles, agent, options=OPTIMISTIC, check="test -d src", reviewer=None):
        self.commit({"plan.md": "".join(f"- [ ] {title}\n" for title in titles.split())})
        agents = ["--agent-cmd", agent, "--review-agent-cmd", reviewer or self.agent(APPROVE)]
        return self.start(f"run --from plan.md {options} --check", check, *agents)

    def test_edits_of_one_file_are_merged_and_each_task_has_its_commit(self):
        self.commit({"src/list": "one\n" + "-\n" * 9 + "two\n"})
        agent = self.agent(f'{together(2)}; sed -i "s/$RAPHAEL_TASK/& done/" src/list')
        self.launch_list("One Two", agent, f"{OPTIMISTIC} --commit --mark-done").expect(0)
        self.assertEqual((agent.calls, self.read("src/list").count("done")), (2, 2))
        self.assert_changes()
        for commit in "HEAD", "HEAD~":
            self.assertEqual(self.git("show", "--format=", "--numstat", commit), "1\t1\tplan.md\n1\t1\tsrc/list\n")
        self.assert_tidy()

    def test_a_conflict_is_redone_with_its_patch_and_is_no_stall(self):
        self.commit({"src/list": "names:\n"})
        agent = self.agent(f'{together(2)}; sed -i "s/$/ $RAPHAEL_TASK/" src/list', KEEP_PROMPT)
        self.launch_list("One Two", agent, f"{OPTIMISTIC} --max-task-stalls 1").expect(0)
        _, first, second = self.read("src/list").split()
        self.assertCountEqual([first, second], ["one", "two"])
        self.assertIn(f"+names: {second}\n", self.prompts(second)[1])
        self.assert_counters(iterations=3, recoveries=0)
        self.assertEqual(self.events("stalled"), [])

    def test_every_kind_of_conflict_leaves_the_first_work_whole(self):
        kinds = {
            "removed": ("rm -f src/beta/value.txt", "echo two >> src/beta/value.txt"),
            "folder": ("echo one > src/new", "mkdir src/new; echo two > src/new/file"),
            "binary": (r"printf 'a\0one' > src/new", r"printf 'a\0two' > src/new"),
            "link": ("ln -s one src/new", "ln -s two src/new"),
        }
        for kind, (one, two) in kinds.items():
            self.new_project(kind)
            agent = self.agent(f"""case $RAPHAEL_ITERATION in
                1) {one};; 2) {after_event("verified")}; {two};;
                *) git status -s > "$OUT/{kind}"; touch src/two;; esac""")
            self.launch_list("One Two", agent).expect(0)
            self.assertEqual(len(self.events("conflicted")), 1, kind)
            self.assertEqual(self.noted(kind).count("\n"), 0, kind)

    def test_work_that_passes_alone_but_fails_merged_is_taken_out_and_redone(self):
        agent = self.agent(
            f"""{together(2)}; ls src >> "$OUT/seen-$RAPHAEL_ITERATION"
            if ls src/*.80; then touch src/$RAPHAEL_TASK.81; else echo port > src/$RAPHAEL_TASK.80; fi""",
            KEEP_PROMPT,
        )
        check = self.script("check", "[ $(ls src | grep -c 80) -le 1 ] || { echo FAIL the port is taken; exit 1; }")
        self.launch_list("One Two", agent, f"{OPTIMISTIC} --max-task-stalls 1", check).expect(0)
        self.assertEqual(self.noted("seen-3").count(".80"), 1)
        (redone,) = self.project.glob("src/*.81")
        self.assertRegex(self.prompts(redone.stem)[1], r"(?s)\+port.*the port is taken")

    def test_work_that_fails_by_itself_stalls_and_does_not_spoil_the_other_tasks(self):
        agent = self.agent('[ $RAPHAEL_TASK = bad ] && rm docs/guide.md; echo $RAPHAEL_ITERATION > "src/$RAPHAEL_TASK"')
        self.launch_list("Bad One Two", agent, check="test -e docs/guide.md").expect(11)
        self.assertEqual(self.statuses(), {"bad": "blocked", "one": "verified", "two": "verified"})
        self.assert_changes("?? src/one", "?? src/two")

    def test_tasks_that_all_conflict_all_get_through(self):
        self.commit({"src/list": "names:\n"})
        agent = self.agent(f'{together(4)}; sed -i "s/$/ $RAPHAEL_TASK/" src/list')
        self.launch_list("A B C D E F", agent, "--parallel 4 --max-workers 4 --optimistic").expect(0)
        self.assertCountEqual(self.read("src/list").split()[1:], "abcdef")

    def test_dependencies_and_resources_hold(self):
        tasks = [
            task("alpha", scope=["src"], resources=["database"]),
            task("beta", scope=["src"], resources=["database"]),
            task("gamma", scope=["src"], depends_on=["beta"]),
        ]
        agent = self.agent(f'cat src/*/value.txt | grep -c fixed >> "$OUT/found"; {FIX_TASK}')
        self.drive(agent, "--parallel 3 --optimistic", goal=contract("alpha", "beta", "gamma", tasks=tasks))
        self.assertEqual(self.noted("found").split(), ["0", "1", "2"])

    def test_workspaces_are_reused_and_keep_their_slot_and_their_setup(self):
        self.commit({".gitignore": "port\n"})
        setup = self.script("setup", 'echo $RAPHAEL_SLOT > port; echo >> "$OUT/setups"; echo made > generated')
        agent = self.agent(f"""{together(2)}; echo $RAPHAEL_SLOT $(cat port generated) "$PWD" >> "$OUT/places"
            touch src/$RAPHAEL_TASK; git add -A src; git commit -qm Work""")
        self.launch_list("A B C D E", agent, f"{OPTIMISTIC} --setup {setup}").expect(0)
        places = sorted(set(self.noted("places").splitlines()))
        self.assertEqual([place.split()[:3] for place in places], [["1", "1", "made"], ["2", "2", "made"]])
        self.assertEqual((self.out / "setups").read_text(), "\n\n")
        self.assert_changes(*(f"?? src/{name}" for name in "abcde"))

    def test_a_slow_check_does_not_hold_up_the_other_workers(self):
        check = self.script("check", "[ -e src/a ] || exit 0; " + wait_for('[ -e "$OUT/d" ]'))
        agent = self.agent(f"""[ $RAPHAEL_TASK = a ] || {{ {after_event("merged")}; }}
            touch src/$RAPHAEL_TASK "$OUT/$RAPHAEL_TASK" """)
        self.launch_list("A B C D", agent, check=check).expect(0)
        self.assert_counters(iterations=4)

    def test_a_slow_review_does_not_hold_up_the_other_workers(self):
        reviewer = self.agent(wait_for('[ -e "$OUT/d" ]') + f"; {APPROVE}")
        agent = self.agent('touch src/$RAPHAEL_TASK "$OUT/$RAPHAEL_TASK"')
        self.launch_list("A B C D", agent, reviewer=reviewer).expect(0)
        self.assert_counters(iterations=4)

    def test_work_that_a_review_rejects_is_continued_in_a_workspace(self):
        reviewer = self.agent(f"if grep -qs draft src/a; then {REJECT}; else {APPROVE}; fi")
        agent = self.agent("f=src/$RAPHAEL_TASK; [ -e $f ] && sed -i s/draft/final/ $f || echo draft > $f", KEEP_PROMPT)
        self.launch_list("A B", agent, reviewer=reviewer).expect(0)
        self.assertEqual(self.read("src/a"), "final\n")
        self.assertIn("walrus", self.prompts("a")[1])

    def test_a_question_holds_the_goal_and_no_work_is_lost(self):
        agent = self.agent(f"""echo "by $RAPHAEL_ITERATION" >> src/$RAPHAEL_TASK; {together(2)}
            [ $RAPHAEL_ITERATION != 1 ] || raphael ask 'Go on?'""")
        self.launch_list("A B", agent).expect(13)
        self.cli("resume --answer yes")
        self.assertEqual(re.findall(r"by [12]", self.read("src/a") + self.read("src/b")), ["by 1", "by 2"])
        self.assert_tidy()

    def test_a_worker_cannot_restore_in_the_project(self):
        agent = self.agent(f"""touch src/$RAPHAEL_TASK; [ $RAPHAEL_TASK = a ] && exit
            {after_event("verified")}; raphael restore src/a 2> "$OUT/refusal" """)
        self.launch_list("A B", agent).expect(0)
        self.assertIn("worktree", self.noted("refusal"))
        self.assert_changes("?? src/a", "?? src/b")

    def test_it_needs_parallel(self):
        self.assertIn("--parallel", self.drive(self.agent(FIX), "--optimistic", code=2).err)
