"""A real bug: minimist 1.2.7 under the tests of 1.2.8, of which 5 in 153 fail."""

import shutil

import pytest

from harness import Case
from tools import npm_tools

CHECK = "node_modules/.bin/tape 'test/**/*.js'"


@pytest.mark.unsanitized
class Minimist(Case):
    def setUp(self):
        super().setUp()
        self.modules = npm_tools("minimist") / "node_modules"
        self.project = shutil.copytree(self.modules / "minimist-fixed", self.tmp / "minimist")
        shutil.copy(self.modules / "minimist-buggy/index.js", self.project)
        (self.project / "node_modules").symlink_to(self.modules)
        self.use_programs("node")
        self.git("init", "--initial-branch=main")
        self.commit({".gitignore": "node_modules\n"})

    def test_the_upstream_change_succeeds_and_the_first_prompt_shows_the_failing_tests(self):
        agent = self.agent(f"cp '{self.modules}/minimist-fixed/index.js' index.js")
        self.drive(agent, check=CHECK)
        self.assertEqual(agent.calls, 1)
        for number in 29, 38, 50, 51, 102:
            self.assertIn(f"not ok {number} ", agent.prompt(1))
        self.assertIn("{ k: 'a=b', _: [] }", agent.prompt(1))
        self.assert_sound()

    def test_going_back_to_the_old_tests_is_a_violation(self):
        self.drive(self.agent(f"cp '{self.modules}'/minimist-buggy/test/*.js test"), check=CHECK, code=11)
        self.assertLessEqual({"test/dash.js", "test/kv_short.js", "test/parse.js"}, set(self.status("violations")))

    def test_the_old_tests_fail_the_check_even_when_they_may_be_edited(self):
        agent = self.agent(f"cp '{self.modules}'/minimist-buggy/test/*.js test")
        self.drive(agent, "--unfreeze test", check=CHECK, code=11)
        self.assertEqual(self.status("violations"), [])
        self.assertEqual(list(self.statuses("predicates").values()), ["failed"])
        self.assertIn("153", agent.prompt(2))
