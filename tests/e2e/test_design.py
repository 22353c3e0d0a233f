"""`design`: from the goal options and the project to a contract."""

import json

from harness import CALC, CHECK, OBJECTIVE, Case, contract, files


class Design(Case):
    def design(self, options="", check=CHECK, **more):
        return self.cli(f"design '{OBJECTIVE}' {options}", *(["--check", check] if check else []), **more)


class Options(Design):
    def test_it_prints_a_valid_contract_and_does_nothing_else(self):
        before = files(self.project)
        result = self.design(check="touch ran")
        self.assertEqual(files(self.project), before)
        self.assertEqual(result.json["goal_id"], "mend-the-broken-parts")
        self.assertIn("default of 10 iterations", result.err)
        self.assertEqual(self.cli("design --contract -", stdin=result.out).out, result.out)

    def test_the_objective_is_kept_byte_for_byte(self):
        text = "修复 `a` $(touch ran) \"b\" %s\r\n\t'c'\n"
        for words in [text], ["--objective-file", self.write("goal.txt", text)]:
            self.assertEqual(self.cli("design --check", CHECK, *words).json["objective"], text)
        self.assertEqual(self.cli("design 修复 --check", CHECK).json["goal_id"], "goal")

    def test_a_check_gets_a_shell_only_if_it_needs_one(self):
        for text, words in ("pytest -k 'a and (b)'", ["pytest", "-k", "a and (b)"]), (r"a b\ c#d", ["a", "b c#d"]):
            self.assertEqual(self.design(check=text).json["predicates"][0]["command"], words)
        for text in "a && b", "a | b", "a > b", "CI=1 a", 'a "$B"', "a *.js", "cd b", "! a", "a ~/b":
            self.assertEqual(self.design(check=text).json["predicates"][0]["command"], ["sh", "-c", text])

    def test_options_for_checks(self):
        options = "--check 'npm run lint' --runs 3 --check-timeout 1.5 --metric '(\\d+)%' --at-least 80"
        goal = self.design(f"{options} --check-wrapper 'nice -n 5'").json
        lint, last = goal["predicates"]
        self.assertEqual((lint["id"], lint["kind"], "metric" in lint), ("lint", "lint", False))
        self.assertEqual((last["runs"], last["required_passes"], last["timeout_seconds"]), (3, 3, 1.5))
        self.assertEqual(last["metric"], {"pattern": "(\\d+)%", "direction": "max", "target": 80})
        self.assertEqual(goal["check_wrapper"], ["nice", "-n", "5"])

    def test_each_limit_reaches_the_contract_and_overrides_a_files(self):
        names = "iterations", "minutes", "tokens", "cost", "recoveries", "stalls", "task_stalls", "repeats", "workers"
        limits = {f"max_{name}": number for number, name in enumerate(names, 21)}
        limits |= {"iteration_window": 5, "deadline": "2030-01-31T07:00:00Z"}
        options = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in limits.items())
        self.assertEqual(self.design(options).json["limits"], limits)
        path = self.save(contract(limits={"iterations": 2}))
        self.assertEqual(self.cli(f"design {options} --contract", path).json["limits"], limits)

    def test_gates(self):
        for options, review in ("", "if-suspect"), ("--feature", "final"), ("--review", "final"), ("--no-review", None):
            self.assertEqual(self.design(options).json["gates"].get("review"), review)
        goal = self.design("--cleanup --visual 90 --reference docs/guide.md").json
        expected = {"cleanup": True, "visual": 90, "visual_reference": "docs/guide.md"}
        self.assertLessEqual(expected.items(), goal["gates"].items())
        self.assertIn("docs/guide.md", goal["scope"]["frozen"])

    def test_paths_and_checks_are_from_where_the_command_was_typed(self):
        options = "--allow alpha --allow ../docs --prohibit alpha/value.txt --ignore '*.log'"
        goal = self.design(options, cwd=self.project / "src").json
        expected = {"allowed": ["src/alpha", "docs"], "prohibited": ["src/alpha/value.txt"], "ignore": ["*.log"]}
        self.assertLessEqual(expected.items(), goal["scope"].items())
        self.assertEqual(goal["predicates"][0]["cwd"], "src")
        outside = self.design(f"--project {self.project} --allow src", cwd=self.home).json
        self.assertEqual((outside["scope"]["allowed"], outside["predicates"][0]["cwd"]), (["src"], "."))

    def test_bad_options_are_refused_with_the_cause(self):
        for options, cause in [
            ("--allow ..", "outside the project"),
            ("--allow .git", "no goal may change"),
            ("--allow 'src/*.c'", "is a glob"),
            ("--allow src --prohibit src", "Prohibit less"),
            ("--at-least 5", "needs --metric"),
            ("--metric plain", "a group"),
            ("--feature --no-review", "a review"),
            ("--goal My_Goal", "--goal my-goal"),
            ("--deadline soon", "ISO 8601"),
            ("--runs 101", "1 to 100"),
            ("--visual 90 --reference gone.png", "not a file"),
            ("--project gone", "not a folder"),
            ("--contract goal.json", "only the limits"),
            ("""--check "a 'b" """, "never closed"),
            ("--check ' '", "--check|no program"),
        ]:
            self.assertRegex(self.design(options, code=2).err, cause)
        self.assertIn("there is no goal", self.cli("design", code=2).err)


class Detection(Design):
    def detect(self, contents, **more):
        paths = [self.write(path, text) for path, text in contents.items()]
        result = self.design(check=None, **more)
        for path in paths:
            path.unlink()
        return result

    def test_each_kind_of_project(self):
        package = {"package.json": '\ufeff{"scripts": {"test": "jest", "lint": "eslint"}}'}
        for contents, start in [
            (package, "npm test"),
            (package | {"pnpm-lock.yaml": ""}, "pnpm test"),
            (package | {"bun.lock": ""}, "bun run test"),
            ({"Cargo.toml": ""}, "cargo test"),
            ({"go.mod": ""}, "go test ./..."),
            ({"pytest.ini": ""}, "python3 -m pytest"),
            ({"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": ""}, "uv run python -m pytest"),
            ({"tests/test_a.py": "", ".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
            ({"Makefile": "all test: a\n"}, "make test"),
            ({"Makefile": "test := 1\ncheck:\n"}, "make check"),
            ({"meson.build": ""}, "sh -c meson setup"),
            ({"CMakeLists.txt": ""}, "sh -c cmake"),
            ({"pom.xml": ""}, "mvn -B test"),
            ({"build.gradle.kts": "", "gradlew": ""}, "./gradlew test"),
        ]:
            result = self.detect(contents)
            (check,) = result.json["predicates"]
            self.assertEqual(" ".join(check["command"])[: len(start)], start)
            self.assertIn(f"from {next(iter(contents))}", result.err)

    def test_what_only_looks_like_a_test_command_is_none(self):
        placeholder = json.dumps({"scripts": {"test": 'echo "Error: no test specified" && exit 1'}})
        for contents in {}, {"package.json": placeholder}, {"package.json": "{"}, {"Makefile": "latest:\n"}:
            self.assertIn("--check", self.detect(contents, code=2).err)

    def test_the_nearest_project_wins_and_others_are_named(self):
        contents = {"go.mod": "", "src/Cargo.toml": "", "src/Makefile": "test:\n"}
        result = self.detect(contents, cwd=self.project / "src/alpha")
        (check,) = result.json["predicates"]
        self.assertEqual((check["command"][0], check["cwd"]), ("cargo", "src"))
        self.assertRegex(result.err, "Not run.*make test")


class Frozen(Design):
    def violations(self, options, check, *paths):
        self.cli(f"init '{OBJECTIVE}' {options} --check", check)
        for path in paths:
            self.write(path, "edited\n")
        return self.status("violations")

    def test_a_script_that_a_check_reaches_is_frozen(self):
        scripts = {"pretest": "node ci/a.js", "test": "make inner"}
        self.commit({"package.json": json.dumps({"scripts": scripts}), "Makefile": "inner:\n\t@./ci/b.sh\n"})
        self.commit({"ci/a.js": "", "ci/b.sh": "", "ci/data.txt": ""})
        for check, frozen in [
            ("npm test", ["ci/a.js", "ci/b.sh"]),
            ("cd ci && CI=1 timeout 9 bash b.sh data.txt", ["ci/b.sh"]),
            ("grep x ci/b.sh", []),
            ("node --check ci/a.js", []),
        ]:
            self.assertEqual(self.design("--feature", check).json["scope"]["frozen"], frozen)

    def test_test_files_are_guarded_and_what_was_named_is_frozen(self):
        self.commit(CALC)
        scope = self.design("--freeze docs --unfreeze tests/test_calc.py").json["scope"]
        self.assertEqual(scope["guarded"], ["**/tests/", "!tests/test_calc.py"])
        self.assertEqual(scope["frozen"], ["docs", "!tests/test_calc.py", "tests/check.sh"])
        self.assertNotIn("guarded", self.design("--feature").json["scope"])

    def test_failing_tests_are_guarded_but_new_ones_may_be_added(self):
        self.commit(CALC | {"src/a.test.js": "test()\n", "src/b.test.js": "test()\n"})
        edits = "tests/test_calc.py", "src/a.test.js", "src/b.test.js", "tests/test_new.py", "src/calc.py"
        self.assertEqual(self.violations("--no-review --unfreeze src/b.test.js", CHECK, *edits), sorted(edits[:2]))

    def test_passing_checks_freeze_only_their_script_and_need_a_review(self):
        self.fix()
        self.commit(CALC)
        self.assertIn("review", self.cli(f"init '{OBJECTIVE}' --no-review --check", CHECK, code=2).err)
        self.assertEqual(self.violations("", CHECK, "tests/test_calc.py", "tests/check.sh"), ["tests/check.sh"])


class Amend(Case):
    def contract(self):
        return json.loads((self.folder / "state.json").read_text())["contract"]

    def test_a_limit_changes_nothing_else(self):
        self.init(contract(limits={"iterations": 2, "cost": 0.1}))
        expected = self.contract()
        expected["limits"]["max_iterations"] = 5
        self.cli("amend --max-iterations 5 --reason more")
        self.assertEqual(self.contract(), expected)
        self.assert_sound()

    def test_known_failures_are_added_to_the_stored_ones(self):
        self.init(contract("alpha", "beta"))
        self.cli("amend --known-failure '*db*' --reason old")
        self.cli("amend --known-failure '*net*' --known-failure '*db*' --no-new-failures --reason old")
        found = [(each["known_failures"], each["no_new_failures"]) for each in self.contract()["predicates"]]
        self.assertEqual(found, [(["*db*", "*net*"], True)] * 2)

    def test_a_file_replaces_the_contract_and_the_prd(self):
        self.init()
        self.cli("amend --reason more --max-cost 3 --contract -", stdin=json.dumps(contract("alpha", "beta")))
        self.assertEqual((list(self.statuses()), self.contract()["limits"]["max_cost"]), (["alpha", "beta"], 3))
        self.assertIn("Mend beta.", (self.folder / "prd.md").read_text())

    def test_a_bad_amendment_changes_nothing(self):
        self.init()
        before = self.stored()
        (self.project / "away").symlink_to(self.out)
        for goal in contract(tasks=[]), contract(goal_id="other"), contract(scope={"allowed": ["src", "away"]}):
            self.cli("amend --reason more --contract", self.save(goal), code=(1, 2))
        self.cli("amend --reason more --deadline soon", code=2)
        self.assertEqual(self.stored(), before)
