"""The options and contract keys that say what a pass must prove: results, known failures, hidden checks, gates."""

import json

from harness import CHECK, OBJECTIVE, Case, contract, predicate, task

NEW_GATES = {"second_opinion", "clean", "repro"}


class ProofOptions(Case):
    def design(self, options="", **more):
        return self.cli(f"design '{OBJECTIVE}' --check '{CHECK}' {options}", **more)

    def test_keys_that_are_false_or_empty_do_not_change_the_hash(self):
        plain = contract()
        spelt = json.loads(json.dumps(plain))
        spelt["scope"]["guarded"] = []
        spelt["gates"] = plain.get("gates", {}) | dict.fromkeys(NEW_GATES, False)
        spelt["predicates"][0] |= {"results": [], "known_failures": [], "no_new_failures": False, "hidden": False}
        one, other = (self.cli("design --contract", self.save(goal)).out for goal in (plain, spelt))
        self.assertEqual(one, other)
        self.assertNotRegex(one, r'guarded|results|failures|hidden|second_opinion|"clean"|repro|setup')

    def test_results_belong_to_the_last_check_and_stay_out_of_the_fingerprint(self):
        goal = self.design("--check 'make t' --hidden-check 'make h' --results '*.xml' --results out/a.xml").json
        self.assertEqual([each.get("results") for each in goal["predicates"]], [None, ["*.xml", "out/a.xml"], None])
        self.assertEqual(goal["scope"]["ignore"], ["/*.xml", "out/a.xml"])
        self.assertEqual(self.cli("design --contract", self.save(goal)).json, goal)

    def test_results_are_named_from_where_the_command_was_typed(self):
        goal = self.design("--results '*.xml'", cwd=self.project / "src").json
        self.assertEqual(goal["predicates"][0]["results"], ["src/*.xml"])
        for path, cause in ("../out.xml", "outside the project"), (".", "whole project"):
            self.assertIn(cause, self.design(f"--results {path}", code=2).err)

    def test_known_failures_reach_every_check(self):
        goal = self.design("--check 'make t' --known-failure '*db*' --known-failure 'a b' --no-new-failures").json
        found = [(each["known_failures"], each["no_new_failures"]) for each in goal["predicates"]]
        self.assertEqual(found, [(["*db*", "a b"], True)] * 2)

    def test_a_hidden_check_is_in_no_task_and_no_message(self):
        self.commit({"otter.sh": "exit 1\n"})
        result = self.design("--hidden-check 'sh otter.sh' --hidden-check 'echo otter' --hidden-check 'sh otter.sh'")
        goal = result.json
        self.assertEqual([each["id"] for each in goal["predicates"] if each.get("hidden")], ["hidden", "hidden-2"])
        self.assertEqual(goal["tasks"][0]["predicate_ids"], [goal["predicates"][0]["id"]])
        self.assertNotIn("otter", result.err + json.dumps(goal["scope"]))
        self.assertRegex(result.err, r"(?s)no sandbox.*hidden-2.*cannot fail")

    def test_a_hidden_check_is_not_in_the_readable_plan(self):
        self.cli(f"init '{OBJECTIVE}' --check '{CHECK}' --hidden-check 'test -e otter'")
        (page,) = self.project.glob(".raphael-loop/**/prd.md")
        self.assertNotIn("otter", page.read_text())

    def test_a_hidden_check_cannot_be_one_that_the_worker_sees(self):
        self.assertIn("also a check that the worker sees", self.design(f"--hidden-check '{CHECK}'", code=2).err)
        goal = contract(predicates=[predicate("alpha", hidden=True)], tasks=[task("alpha")])
        faults = self.cli("validate --contract", self.save(goal), code=2).err
        self.assertRegex(faults, r"(?s)predicates: all are hidden.*tasks\[0\].predicate_ids: .* is hidden")

    def test_a_second_opinion_is_the_default_under_if_suspect(self):
        self.assertTrue(self.design().json["gates"]["second_opinion"])
        for option in "--review-if-suspect", "--review", "--no-review", "--feature":
            self.assertNotIn("second_opinion", self.design(option).json["gates"])
        for option in "--review", "--no-review":
            self.assertIn("cannot go with", self.design(f"--review-if-suspect {option}", code=2).err)

    def test_setup_is_stored_only_for_the_clean_copy(self):
        goal = self.design("--clean --repro --setup 'npm ci'").json
        self.assertEqual((goal["gates"]["clean"], goal["gates"]["repro"], goal["setup"]), (True, True, "npm ci"))
        self.assertNotIn("setup", self.design("--setup 'npm ci'").json)
        self.assertNotIn("setup", self.cli("design --setup 'npm ci' --contract", self.save(contract())).json)


class Detection(Case):
    def detected(self, files):
        self.commit(files)
        return " ".join(self.cli("design Mend").json["predicates"][0]["command"])

    def test_rake_runs_through_bundler_where_there_is_a_gemfile(self):
        self.assertEqual(self.detected({"Rakefile": "task default: :spec\n"}), "rake")
        self.assertEqual(self.detected({"Rakefile": "Rake::TestTask.new(:test)\n"}), "rake test")
        self.assertEqual(self.detected({"Gemfile": "gem 'rake'\n"}), "bundle exec rake test")

    def test_ctest_is_preferred_to_a_makefile_beside_it(self):
        self.assertEqual(self.detected({"Makefile": "test:\n\t./t\n"}), "make test")
        self.assertIn("ctest", self.detected({"CMakeLists.txt": "enable_testing()\n"}))
