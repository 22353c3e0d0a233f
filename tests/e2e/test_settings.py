"""raphael.yaml and the user's config.yaml: options that are written down once."""

import json
import re

from harness import CHECK, FIX, FIX_ONE, Case, contract
from test_session import SessionCase

CHECK_LINE = f"check: {CHECK}\n"


class Settings(Case):
    def project_file(self, text):
        self.commit({"raphael.yaml": text})

    def user_file(self, text):
        self.write(self.home / ".config/raphael/config.yaml", text)

    def design(self, options="", **more):
        return self.cli(f"design Mend {options}", **more)


class Layers(Settings):
    def test_typed_is_over_the_project_and_that_is_over_the_user(self):
        self.user_file("max-cost: 1\nmax-tokens: 1\nmax-minutes: 1\n")
        self.project_file(f"{CHECK_LINE}max-cost: 2\nmax-tokens: 2\n")
        result = self.design("--max-cost 3")
        self.assertEqual([result.json["limits"][f"max_{key}"] for key in ("cost", "tokens", "minutes")], [3, 2, 1])
        said = f"Settings from raphael.yaml: check, max-tokens 2\n  check: {CHECK}\n  overridden: max-cost\n"
        self.assertIn(said, result.err)
        self.assertIn("config.yaml: max-minutes 1\n", result.err)
        self.assertNotIn("max_cost", self.design("--no-settings --check a").json["limits"])

    def test_the_users_file_follows_xdg_config_home(self):
        self.write(self.out / "raphael/config.yaml", "max-cost: 4\n")
        self.env["XDG_CONFIG_HOME"] = str(self.out)
        self.assertEqual(self.design("--check a").json["limits"]["max_cost"], 4)

    def test_a_list_is_replaced_whole_with_what_belonged_to_it(self):
        self.project_file("check: [a, b]\nmetric: '(\\d+)'\nat-least: 3\n")
        self.assertEqual(self.design("--at-most 0").json["predicates"][1]["metric"]["direction"], "min")
        (only,) = self.design("--check c").json["predicates"]
        self.assertEqual((only["command"], "metric" in only), (["c"], False))

    def test_a_stronger_source_overrides_what_contradicts_it(self):
        self.user_file("cleanup: true\nprohibit: docs\nno-review: true\n")
        self.project_file(f"{CHECK_LINE}cleanup: false\nprohibit: []\nreview: true\n")
        goal = self.design().json
        self.assertEqual((goal["gates"]["review"], goal["gates"]["cleanup"]), ("final", False))
        self.assertEqual(goal["scope"]["prohibited"], [])
        self.assertEqual(self.design("--review-if-suspect").json["gates"]["review"], "if-suspect")

    def test_a_model_goes_with_its_agent(self):
        self.project_file(f"{CHECK_LINE}agent: claude\nmodel: opus\nagent-args: --a 'b c'\n")
        self.assertRegex(self.design("--agent claude").err, "model opus, agent-args\n.*\n  agent-args: --a 'b c'\n")
        for other in "--agent codex", "--agent-cmd x":
            self.assertIn("overridden: agent, model, agent-args\n", self.design(other).err)

    def test_a_contract_keeps_all_that_it_says(self):
        self.project_file("check: other\nreview: true\nplan: true\nmax-iterations: 7\nmax-cost: 7\nmax-stalls: 7\n")
        path = self.save(contract(limits={"iterations": 2, "max_cost": 2}))
        plain = self.cli("design --no-settings --contract", path).json
        plain["limits"]["max_stalls"] = 7
        self.assertEqual(self.cli("design --contract", path).json, plain)

    def test_paths_and_checks_start_from_the_top_of_the_project(self):
        self.commit({"src/docs/a.md": "", "plan.md": "- [ ] One\n"})
        self.project_file("check: a\nprohibit: docs\nfreeze: docs/*.md\nresults: '*.xml'\nfrom: plan.md\n")
        at_top = self.cli("design").json
        self.assertEqual(at_top["tasks"][0]["deliverable"], "One")
        self.assertEqual(self.cli("design", cwd=self.project / "src").json, at_top)
        self.assertEqual(self.cli("design --project", self.project, cwd=self.out).json, at_top)
        self.assertEqual(self.design().json["tasks"][0]["id"], "main")

    def test_a_check_of_several_lines_fails_with_any_of_them(self):
        self.project_file("check: |\n  false\n  true\n")
        self.assertEqual(self.design().json["predicates"][0]["command"], ["sh", "-c", "set -e\nfalse\ntrue"])

    def test_init_ignores_what_only_run_can_do(self):
        self.project_file(f"{CHECK_LINE}plan: true\ncommit: true\nmax-iterations: 4\n")
        self.assertEqual(self.cli("init Mend --json").json["limits"]["max_iterations"], 4)

    def test_an_agent_is_not_shown_a_hidden_check(self):
        self.user_file("hidden-check: otter\n")
        self.assertIn("otter", self.design("--check a").out)
        self.env["RAPHAEL_ROLE"] = "worker"
        self.assertNotIn("otter", self.design("--check a").text)


class Running(Settings):
    def test_the_file_alone_drives_a_goal(self):
        agent = self.agent(FIX_ONE)
        self.project_file(f"check: [{self.faults(9)}]\nagent-cmd: {agent}\nmax-iterations: 2\n")
        self.assertIn(f"  agent-cmd: {agent}\n", self.cli("run Mend", code=10).text)
        self.cli("run Mend --fresh --max-iterations 3", code=10)
        self.assertEqual(agent.calls, 5)

    def test_no_goal_may_change_the_file_or_add_it_even_where_git_ignores_it(self):
        self.commit({".gitignore": "raphael.yaml\n"})
        self.init(contract(scope={"allowed": ["."]}))
        self.write("raphael.yaml", "max-iterations: 99\n")
        self.assertEqual(self.status("violations"), ["raphael.yaml"])
        self.cli("approve --change raphael.yaml")
        self.assertEqual(self.status("violations"), [])

    def test_a_goal_that_goes_on_keeps_its_stored_options(self):
        other = self.agent(FIX)
        work = f"""
            if [ $N = 1 ]; then
                cp raphael.yaml "$OUT/kept"
                printf '{CHECK_LINE}agent-cmd: {other}\\nnotify: touch {self.out}/notified\\n' > raphael.yaml
                raphael ask 'Go on?'
            else cp "$OUT/kept" raphael.yaml; {FIX}
            fi"""
        agent = self.agent(work)
        self.project_file(f"{CHECK_LINE}agent-cmd: {agent}\n")
        self.cli("run Mend", code=13)
        self.cli("resume --no-run --answer Yes", code=1)
        self.assertIn("keeps its stored options", self.cli("run Mend").text)
        self.assertEqual((agent.calls, other.calls, (self.out / "notified").exists()), (2, 0, False))


class Sessions(SessionCase):
    def test_a_session_alone_goes_on_although_the_file_describes_goals(self):
        self.commit({"raphael.yaml": f"{CHECK_LINE}max-iterations: 7\nmodel: small\n"})
        self.host()
        self.cli("session Mend", code=13)
        self.assertIn("small", self.arguments)
        self.assertIn("goes on", self.cli("session", code=13).text)
        self.assertEqual(self.status()["limits"]["max_iterations"], 7)

    def test_it_takes_no_model_that_is_meant_for_an_agent_that_it_cannot_open(self):
        self.commit({"raphael.yaml": f"{CHECK_LINE}agent-cmd: other\nmodel: small\n"})
        self.host()
        self.cli("session Mend", code=13)
        self.assertNotIn("small", self.arguments)


class BadInput(Settings):
    def test_a_fault_is_refused_with_its_file_its_line_and_what_to_do(self):
        for line, advice in [
            ("max-iteration: 2", "Did you mean max-iterations?"),
            ("qqqq: 2", "raphael help run"),
            ("max-cost: five", "a number above 0"),
            ("max-cost: [1, 2]", "one value"),
            ("commit: maybe", "true or false"),
            ("agent: claud", "claude"),
            ("allow:\n  - a: b", "quotes"),
            ("Check: b", "on line 1 already"),
            ("fresh: true", "must be typed"),
            ("replace: false", "must be typed"),
            ("pr: true", "must be typed"),
            ("model: a: b", "Put quotes around"),
            ("freeze: *.md", "Put quotes around"),
            ("\tmax-cost: 5", "no tabs"),
            ("deadline: soon", "ISO 8601"),
            ("runs: 101", "from 1 to 100"),
            ("allow: ../x", "outside the project"),
        ]:
            self.write("raphael.yaml", f"{CHECK_LINE}\n{line}\n")
            message = self.design(code=2).err
            self.assertIn("raphael.yaml:3", message)
            self.assertIn(advice, message)

    def test_a_false_that_seems_to_turn_a_default_off_is_warned_of(self):
        self.write("raphael.yaml", f"{CHECK_LINE}commit: false\nreview: false\n")
        warnings = [line for line in self.design().err.splitlines() if line.startswith("warning")]
        self.assertEqual(len(warnings), 1)
        self.assertRegex(warnings[0], 'raphael.yaml:3: .*"no-review: true"')

    def test_a_choice_may_have_capitals(self):
        self.write("raphael.yaml", f"{CHECK_LINE}agent: Claude\n")
        self.assertIn("agent claude", self.design().err)

    def test_a_file_that_is_no_mapping_is_refused(self):
        self.user_file("max-cost:5\n")
        self.assertRegex(self.design("--check a", code=2).err, "config.yaml:1: .*space after the colon")

    def test_a_broken_file_stops_only_the_commands_that_read_it(self):
        self.init()
        self.user_file("[")
        self.cli("status")
        self.design("--check a --no-settings")

    def test_a_file_as_people_save_it_reads_like_the_clean_one(self):
        clean = "check: [make t]\nmax-cost: 5\nreview: true\n"
        self.write("raphael.yaml", clean)
        expected = self.design().json
        for data in [
            b"\xef\xbb\xbf" + clean.replace("\n", "\r\n").encode(),
            clean.encode("utf-16"),
            b"---\n# ours\ncheck: make t\nmax_cost: '5'\nReview: Yes\nallow:\nx-note: a",
            b'{"$schema": "s.json", "check": ["make t"], "--max-cost": 5.0, "review": true}',
        ]:
            (self.project / "raphael.yaml").write_bytes(data)
            self.assertEqual(self.design().json, expected)

    def test_a_link_to_a_file_that_an_agent_could_edit_is_refused(self):
        link = self.project / "raphael.yaml"
        link.symlink_to(self.write("docs/ours.yaml", CHECK_LINE))
        self.assertIn("an agent could edit", self.design(code=2).err)
        link.unlink()
        link.symlink_to(self.write(self.out / "ours.yaml", CHECK_LINE))
        self.design("--save --runs 2")
        self.assertEqual((link.is_symlink(), link.read_text()), (True, f"{CHECK_LINE}runs: 2\n"))

    def test_a_misnamed_file_draws_a_warning(self):
        self.write("raphael.yml", "max-cost: 5\n")
        self.assertIn("raphael.yml is not read", self.design("--check a").err)


class Saving(Settings):
    def saved(self):
        return (self.project / "raphael.yaml").read_bytes().decode()

    def test_it_writes_what_was_typed_and_nothing_else(self):
        self.user_file("max-tokens: 9\n")
        result = self.design("--save --goal one --max-cost 0.1 --commit --check 'make t'")
        self.assertEqual(self.saved(), "check:\n  - make t\nmax-cost: 0.1\ncommit: true\n")
        self.assertRegex(result.err, "Saved in raphael.yaml: check, max-cost, commit. Not saved.*: goal")

    def test_any_text_reads_back_as_it_was_typed(self):
        checks = ["true", "null", "a: b # c", "echo 'é' \"$X\" \\\\", "[ -f a ]", "1.10", "a && b"]
        typed = self.cli("design Mend --save", *(f"--check={check}" for check in checks)).json
        self.assertEqual(self.design().json, typed)

    def test_it_keeps_comments_other_keys_and_line_ends(self):
        before = "# ours\ncheck:\n  - a\n  - b\n\n# cap\nmax_cost: 1\nruns: 2 # flaky\nagent-cmd: x\n"
        (self.project / "raphael.yaml").write_bytes(before.replace("\n", "\r\n").encode())
        self.design("--save --check c --max-cost 2 --agent codex")
        after = "# ours\ncheck:\n  - c\n\n# cap\nmax-cost: 2\nruns: 2 # flaky\nagent: codex\n"
        self.assertEqual(self.saved(), after.replace("\n", "\r\n"))

    def test_a_chain_of_agents_keeps_its_order(self):
        self.project_file(f"fallback: gemini\nfallback-acp: c\n{CHECK_LINE}")
        self.design("--save --fallback-cmd b --fallback codex --fallback claude")
        chain = "fallback-cmd:\n  - b\nfallback:\n  - codex\n  - claude\n"
        self.assertEqual(self.saved(), f"{CHECK_LINE}{chain}")
        self.design("--save --runs 2")
        refusal = self.design("--save --fallback codex --fallback-cmd b --fallback claude", code=2).err
        self.assertIn("cannot keep this order", refusal)
        self.assertEqual(self.saved(), f"{CHECK_LINE}{chain}runs: 2\n")

    def test_it_needs_no_goal(self):
        self.cli("design --save --max-cost 5")
        self.assertIn("ISO 8601", self.cli("design --save --deadline soon", code=2).err)
        self.assertEqual(self.saved(), "max-cost: 5\n")

    def test_a_refusal_leaves_the_file_as_it_is(self):
        text = "{check: a, max-cost: 1}\n"
        self.project_file(text)
        self.assertIn("left as it is", self.design("--save --max-cost 2", code=2).err)
        self.assertIn("nothing to save", self.design("--save", code=2).err)
        self.assertIn("ISO 8601", self.design("--save --deadline soon", code=2).err)
        self.assertIn("top of the project", self.design("--save --check b", cwd=self.project / "src", code=2).err)
        self.env["RAPHAEL_ROLE"] = "worker"
        self.design("--save --runs 2", code=1)
        self.assertEqual(self.saved(), text)


class Table(Settings):
    def test_the_schema_has_the_options_of_run_but_those_that_must_be_typed(self):
        keys = self.cli("schema --settings").json["properties"]
        self.assertEqual((keys["max-cost"]["type"], keys["check"]["type"]), ("number", ["array", "string"]))
        options = set(re.findall(r"^  (?:-\w, )?--([a-z-]+)", self.cli("help run").out, re.MULTILINE))
        self.assertLessEqual({"fresh", "replace"}, options - set(keys))
        for key in options - set(keys):
            self.write("raphael.yaml", json.dumps({key: "a"}))
            self.assertIn("must be typed", self.design(code=2).err)

    def test_the_help_of_run_opens_with_ten_options_and_groups_the_rest(self):
        groups = dict(re.findall(r"^(\S.*):\n((?: .*\n)+)", self.cli("help run").out, re.MULTILINE))
        options = {title: re.findall(r"^  --([a-z-]+)", text, re.MULTILINE) for title, text in groups.items()}
        first = next(iter(options.values()))
        self.assertEqual((len(first), "check" in first, "max-cost" in first), (10, True, True))
        self.assertIn("max-tokens", options["Limits"])
        self.assertEqual(options["Other options"], ["json"])
