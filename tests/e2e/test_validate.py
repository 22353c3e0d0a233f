"""`validate`: the rules of a contract, its hash, and the limits on input."""

import copy
import json
import resource

import pytest

from harness import CHECK, Case, contract, files, predicate, task

MIB = 1024 * 1024
EFFECT = {"description": "Publish.", "approval_gate": "release", "idempotency_key": "v1"}


def changed(place, value, goal=None):
    """A contract with a value at a place such as tasks.0.id; None removes it."""
    goal = copy.deepcopy(goal or contract())
    *outer, last = (int(key) if key.isdigit() else key for key in place.split("."))
    holder = goal
    for key in outer:
        holder = holder[key] if isinstance(key, int) else holder.setdefault(key, {})
    if value is None:
        del holder[last]
    else:
        holder[last] = value
    return goal


def chain(count):
    tasks = [task("alpha", id=f"t{n}", depends_on=[f"t{n + 1}"] * (n + 1 < count)) for n in range(count)]
    return contract(tasks=tasks)


class Rules(Case):
    def refuses(self, place, *values, saying="", goal=None):
        shown = "".join(f"[{key}]" if key.isdigit() else f".{key}" for key in place.split("."))[1:]
        for value in values:
            message = self.validate(changed(place, value, goal), code=2).err
            self.assertIn(f"\n  {shown}", message, value)
            self.assertIn(saying, message)

    def hash(self, goal):
        return self.cli("validate --json --contract -", stdin=json.dumps(goal)).json["contract_hash"]

    def test_it_writes_nothing_runs_nothing_and_shows_the_default_limit(self):
        before = files(self.project)
        result = self.validate(changed("predicates.0.command", ["touch", "ran"]))
        self.assertIn("at most 10 iterations", result.out)
        self.assertEqual(files(self.project), before)

    def test_what_is_required_may_be_neither_absent_nor_empty(self):
        for place in "schema_version", "goal_id", "objective", "predicates.0.id", "tasks.0.id", "tasks.0.deliverable":
            self.refuses(place, None, " ")
        for place in "scope.allowed", "predicates", "predicates.0.command", "tasks", "tasks.0.scope":
            self.refuses(place, None, [])
        self.refuses("tasks.0.predicate_ids", None, [])
        self.refuses("schema_version", 2)

    def test_every_fault_is_listed_at_once(self):
        goal = contract("alpha", "beta", "gamma", goal_id="Bad", limits={"max_cost": 0})
        error = self.cli("validate --json --contract", self.save(changed("tasks.2.scope.0", "docs", goal)), code=2)
        self.assertEqual(error.json["error"]["code"], "invalid-contract")
        places = [line.split(":")[0].strip() for line in error.json["error"]["message"].splitlines()[1:]]
        self.assertEqual(places, ["goal_id", "limits.max_cost", "tasks[2].scope[0]"])

    def test_bad_syntax_has_a_line_and_a_column(self):
        for text, place in ('{\n  "a": 1,\n}', "3:1"), ('{"a": 1,\n"a": 2}', "2:3"), ('{"a": NaN}', "1:9"), ("", "1:0"):
            self.assertIn(f"stdin:{place}:", self.cli("validate --contract -", stdin=text, code=2).err)

    def test_ids(self):
        self.refuses("goal_id", "Upper", "under_score", "-a", "a-", "a--b", "../a", "a\n", "é", "a" * 64, 1)
        self.validate(changed("goal_id", "a" * 63))
        self.refuses("tasks.1.id", "alpha", saying="unique", goal=contract("alpha", "beta"))
        self.refuses("predicates.1.id", "check-alpha", saying="unique", goal=contract("alpha", "beta"))
        self.refuses("approval_gates", ["a", {"id": "a"}], saying="unique")

    def test_choices(self):
        for place, choices in [
            ("success_mode", "all any"),
            ("predicates.0.kind", "custom test lint typecheck e2e performance security"),
            ("gates.review", "final each-task if-suspect"),
        ]:
            self.assertEqual(len({self.hash(changed(place, word)) for word in choices.split()}), len(choices.split()))
            self.refuses(place, "other", True, saying=choices.split()[1])

    def test_paths_stay_in_the_project(self):
        bad = "/etc", "..", "src/../x", ".git", "src/.GIT/hooks", ".raphael-loop/x", ""
        for place in "scope.allowed", "scope.prohibited", "scope.frozen", "scope.ignore", "tasks.0.scope":
            self.refuses(place, *([path] for path in bad))
        self.refuses("predicates.0.cwd", *bad)

    def test_a_path_that_resolves_outside_is_refused_at_init(self):
        (self.project / "src/away").symlink_to(self.out)
        goal = changed("tasks.0.scope", ["src/away/x"])
        self.validate(goal)
        self.assertIn("src/away/x", self.init(goal, code=2).err)

    def test_a_tasks_scope_is_within_allowed_and_not_under_prohibited(self):
        self.refuses("tasks.0.scope.0", "src2", ".", saying="scope.allowed")
        goal = changed("scope.prohibited", ["src/beta"])
        self.refuses("tasks.0.scope.0", "src/beta", "src/beta/x", saying="scope.prohibited", goal=goal)
        self.validate(changed("tasks.0.scope", ["src", "src/beta2"], goal))
        self.validate(changed("scope.allowed", ["."]))

    def test_a_command_is_an_array_of_words(self):
        self.refuses("predicates.0.command", "npm test", [""], ["npm", 1], saying='["npm", "test"]')
        self.refuses("predicates.0.env", {"A": 1}, {"A=B": "c"}, ["A=1"])

    def test_runs_and_metrics(self):
        self.refuses("predicates.0.runs", 0, 1.5, 101)
        self.refuses("predicates.0.required_passes", 0, 2)
        self.refuses("predicates.0.timeout_seconds", 0, "1")
        metric = {"pattern": "took (\\d+)", "direction": "min", "target": -1.5}
        goal = changed("predicates.0.metric", metric, changed("predicates.0.runs", 100))
        self.validate(goal)
        self.refuses("predicates.0.metric.pattern", "(", "no group", None, goal=goal)
        self.refuses("predicates.0.metric.direction", "down", None, goal=goal)

    def test_only_a_check_that_cannot_fail_draws_a_warning(self):
        for command, warned in [
            (["true"], True),
            (["/bin/echo", "ok"], True),
            (["sh", "-c", "npm test ||\n  true"], True),
            (["sh", "-c", "npm test | tail"], True),
            (["sh", "-c", "npm test && echo ok"], False),
            (["sh", "-c", "set -e; npm test; echo ok"], False),
        ]:
            self.assertEqual("cannot fail" in self.validate(changed("predicates.0.command", command)).out, warned)

    def test_references_exist_and_a_cycle_is_shown(self):
        self.refuses("tasks.0.predicate_ids.0", "check-alpah", saying='did you mean "check-alpha"')
        self.refuses("tasks.0.depends_on", ["gone"], saying="unknown task")
        self.refuses("tasks.0.depends_on", ["alpha"], saying="alpha -> alpha")
        self.assertIn("t1 -> t2 -> t1", self.validate(changed("tasks.2.depends_on", ["t1"], chain(3)), code=2).err)

    def test_limits_are_positive_and_have_two_names(self):
        for name in "iterations minutes tokens cost recoveries stalls task_stalls repeats workers".split():  # noqa: SIM905
            self.refuses(f"limits.max_{name}", 0, -1, "7", 1e300)
            goal = changed(f"limits.max_{name}", 7)
            self.assertEqual(self.hash(changed(f"limits.{name}", 7)), self.hash(goal))
            self.refuses(f"limits.{name}", 7, saying="the same as", goal=goal)
        self.refuses("limits.iteration_window", 0, 0.5)
        self.refuses("limits.deadline", "tomorrow", "2030-02-30", 1900000000)

    def test_a_side_effect_needs_a_declared_gate_and_a_key_of_its_own(self):
        goal = contract("alpha", "beta", approval_gates=["release", {"id": "pay", "description": "Pay."}])
        goal = changed("tasks.0.side_effects", [EFFECT], goal)
        self.validate(goal)
        self.refuses("tasks.0.side_effects.0.approval_gate", "other", None, goal=goal)
        self.refuses("tasks.1.side_effects", [EFFECT], saying="unique", goal=goal)

    def test_an_unknown_key_gets_a_suggestion(self):
        self.refuses("objectve", "x", saying='did you mean "objective"')
        self.refuses("limits.max_iteration", 1, saying='did you mean "max_iterations"')
        self.refuses("tasks.0.dependsOn", [], saying='did you mean "depends_on"')

    def test_the_hash_is_of_the_meaning(self):
        plain = self.hash(contract())
        for place, value in [
            ("$schema", "contract.schema.json"),
            ("tasks.0.x-note", {"any": 1}),
            ("success_mode", "all"),
            ("scope.allowed", ["./src/"]),
            ("limits.max_iterations", 10.0),
            ("predicates.0.timeout_seconds", 600),
            ("predicates.0.required_passes", 1),
            ("tasks.0.depends_on", []),
        ]:
            self.assertEqual(self.hash(changed(place, value)), plain, place)
        saved = "\ufeff" + json.dumps(contract(), indent=8, sort_keys=True).replace("\n", "\r\n")
        self.assertEqual(self.cli("validate --json --contract -", stdin=saved).json["contract_hash"], plain)
        self.assertNotEqual(self.hash(changed("limits.max_iterations", 11)), plain)
        zones = [changed("limits.deadline", time) for time in ("2030-01-31T07:00Z", "2030-01-31T09:00:00+02:00")]
        self.assertEqual(*map(self.hash, zones))


@pytest.mark.unsanitized
class Size(Case):
    """Under caps on memory and on processor time, which a loaded machine does not change."""

    def capped(self, name, content, code, seconds=1):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
            resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

        path = self.write(name, content if isinstance(content, str) else json.dumps(content, separators=(",", ":")))
        line = "validate --contract" if name == "contract" else f"design --check '{CHECK}' --from"
        return self.cli(line, path, code=code, preexec_fn=cap)

    def test_each_limit_is_refused_at_once(self):
        checks = [predicate("alpha"), *(predicate(f"n{n}") for n in range(1000))]
        for name, content, limit in [
            ("contract", json.dumps(contract()).ljust(4 * MIB + 1), "4 MiB"),
            ("contract", chain(10001), "10000"),
            ("contract", contract(predicates=checks), "1000"),
            ("contract", changed("predicates.0.runs", 101), "100"),
            ("a.md", "- [ ] A".ljust(4 * MIB + 1), "4 MiB"),
            ("a.md", "- [ ] A\n" * 10001, "10000"),
            ("a.json", [{"title": "A", "verifyCommand": f"try {n}"} for n in range(1000)], "1000"),
        ]:
            self.assertIn(limit, self.capped(name, content, 2).err)
        self.assertIn("4 MiB", self.cli("validate --contract /dev/zero", code=2).err)

    def test_four_mebibytes_of_tiny_parts_are_refused(self):
        for name, content in [
            ("contract", contract(tasks=[{}] * MIB)),
            ("contract", contract(approval_gates=["a"] * (MIB - 999))),
            ("a.json", ["a"] * (MIB - 9)),
            ("a.yaml", "[" + "{}," * MIB + "]"),
            ("a.md", "- [ ] A\n" * (MIB // 2)),
            ("a.md", ("- " * 31 + "A\n") * (MIB // 16)),
        ]:
            self.assertRegex(self.capped(name, content, 2, seconds=2).err, "(?i)split")

    def test_the_largest_input_costs_linear_time(self):
        """A pass over all the tasks for each of them would not fit."""
        self.capped("contract", json.dumps(contract()).ljust(4 * MIB), 0)
        self.capped("contract", chain(10000), 0, seconds=2)
        self.capped("contract", changed("predicates.0.command", ["sh", "-c", "\n" * MIB + "x"]), 0, seconds=2)
        boxes = "".join(f"- [ ] T{n} Same (depends on T{n + 1})\n" for n in range(10000))
        for name, content in ("a.md", boxes), ("a.json", [{"title": "Same"}] * 10000):
            self.assertEqual(len(self.capped(name, content, 0, seconds=3).json["tasks"]), 10000)
