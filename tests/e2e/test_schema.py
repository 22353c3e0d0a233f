"""`raphael schema` and `raphael validate` give the same answers on shape. ajv reads the schema."""

import copy
import json
import re
import shutil
import subprocess

import pytest

from harness import Case, contract, predicate, task
from tools import npm_tools

pytestmark = pytest.mark.unsanitized

AJV = """
const {schema, documents} = JSON.parse(require("fs").readFileSync(0, "utf8"));
const check = new (require("ajv"))({strictTypes: true, strictTuples: false}).compile(schema);
console.log(JSON.stringify(documents.map(document => check(document))));
"""
# What no schema can see: how the parts relate, and whether a regular expression or a date is sound.
BEYOND_SHAPE = re.compile(
    r"unknown (task|predicate|approval gate)|must be unique|scope\.(allowed|prohibited)$|cycle|hidden|never be met"
    r"|metric\.pattern: (Error while|must be a regular)"
)
AMOUNTS = "iterations", "minutes", "tokens", "cost", "recoveries", "stalls", "task_stalls", "repeats", "workers"
FULL = contract(
    success_mode="all",
    scope={"allowed": ["."], "prohibited": ["docs"], "frozen": ["*.snap"], "guarded": ["t/"], "ignore": ["out"]},
    setup="make deps",
    list={"path": "plan.md", "format": "checklist", "digest": "d", "context": "Mind the cat.", "cwd": "src"}
    | {"predicate_ids": ["check-alpha"], "verified": ["e"], "mark_done": True, "default_limit": True},
    check_wrapper=["nice", "-n9"],
    predicates=[
        predicate("alpha", "make", "test", kind="test", cwd="src", env={"CI": "1"}, timeout_seconds=1, runs=100)
        | {"required_passes": 1, "count_tests": True, "approval_gate": "pay"}
        | {"metric": {"pattern": "(.)", "direction": "min", "target": 1, "open_ended": True}}
        | {"results": ["out/*.xml"], "known_failures": ["*_db"], "no_new_failures": True, "hidden": False}
    ],
    limits={f"max_{name}": 1 for name in AMOUNTS} | {"iteration_window": 1, "deadline": "2030-01-31T07:00Z"},
    gates={"all_tasks": True, "review": "final", "cleanup": True, "visual": 90, "visual_reference": "a.png"}
    | {"second_opinion": True, "clean": True, "repro": True},
    approval_gates=["ship", {"id": "pay", "description": "Pay."}],
    tasks=[
        task("alpha", criteria=["Sound."], depends_on=["beta"], resources=["db"], rollback_plan="Undo.")
        | {"side_effects": [{"description": "Ship.", "approval_gate": "ship", "idempotency_key": "k"}]},
        task("beta", predicate_ids=["check-alpha"], tests_first=True, entry="e"),
    ],
)
ANY = [None, True, 1, "a", [], ["a"], {}]
NUMBERS = [-1, 0, 0.5, 2.0, 100, 101, 10**12, 10**12 + 1, -(10**12) - 1, 10**15, 10**15 + 1]
TEXTS = ["", " \n", "A", "a--b", "a\n", "a" * 63, "a" * 64, "/a", "a/../b", "a/.Git"]
PATHS = [".", "..", "...", "a/", "./a", ".gitx", ".raphael-loop/a", "/", "/*", "/*/", "/*//", "/a/*", "//*", "/[", "\n"]


def places(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(inner, (*path, key))


def edited(path, *value):
    """FULL with a value at a path, or without what is there."""
    goal = holder = copy.deepcopy(FULL)
    for key in path[:-1]:
        holder = holder[key]
    if value:
        holder[path[-1]] = value[0]
    else:
        del holder[path[-1]]
    return goal


def variants():
    for path, value in places(FULL):
        if path:
            yield edited(path)
            alike = {str: TEXTS, int: NUMBERS}.get(type(value), [])
            yield from (edited(path, other) for other in ANY + alike)
        if isinstance(value, dict):
            yield from (edited((*path, key), "a") for key in ("x-a", "$schema", "$schemas", "other", "a=b", ""))
    for path in PATHS:
        yield from (edited(("scope", key, 0), sign + path) for key in ("prohibited", "frozen") for sign in ("", "!"))
    for name in AMOUNTS:
        yield from (edited(("limits",), {name: number}) for number in (0, 0.5, 1))
        yield edited(("limits", name), 1)
    for deadline in "2030-01-31", "2030-01-31 07:00", "20300131T070000+0200", "2030-W05-4T07:00:00", "31.1.2030":
        yield edited(("limits", "deadline"), deadline)
    for count in 1000, 1001:
        yield contract(predicates=[predicate("alpha"), *(predicate(f"n{n}") for n in range(1, count))])
    for count in 10000, 10001:
        yield contract(tasks=[task("alpha", id=f"n{n}") for n in range(count)])
        yield contract(approval_gates=[f"n{n}" for n in range(count)])


class Schema(Case):
    def ajv(self, documents):
        given = json.dumps({"schema": self.cli("schema").json, "documents": documents})
        options = {"cwd": npm_tools("ajv"), "env": self.env, "capture_output": True, "text": True}
        result = subprocess.run([shutil.which("node"), "-e", AJV], input=given, check=False, **options)
        self.assertEqual(result.stderr, "")
        return json.loads(result.stdout)

    def faults(self, goal):
        argv = [self.binary, "validate", "--contract", "-"]
        result = subprocess.run(argv, input=json.dumps(goal), env=self.env, capture_output=True, text=True, check=False)
        faults = result.stderr.splitlines()[1:]
        self.assertEqual(result.returncode, 2 if faults else 0, result.stderr)
        return faults

    def test_they_agree_on_a_change_to_each_place(self):
        documents = list(variants())
        answers = self.ajv(documents)
        self.assertGreater(min(answers.count(True), answers.count(False)), 200)
        for goal, accepted in zip(documents, answers, strict=True):
            faults = self.faults(goal)
            if accepted:
                self.assertEqual([fault for fault in faults if not BEYOND_SHAPE.search(fault)], [])
            else:
                self.assertTrue(faults, f"only the schema refuses {json.dumps(goal)[:2000]}")

    def test_the_full_contract_has_every_key_that_either_knows(self):
        self.assertEqual((self.faults(FULL), self.ajv([FULL])), ([], [True]))
        used = {key for _, value in places(FULL) if isinstance(value, dict) for key in value} - {"CI"}
        listed = {
            key for path, value in places(self.cli("schema").json) if path[-1:] == ("properties",) for key in value
        }
        known = set()
        for path, value in places(FULL):
            if isinstance(value, dict) and path[-1:] != ("env",):
                (fault,) = self.faults(edited((*path, "qqqqqqqq"), 1))
                known.update(fault.split("known are ")[1].split(", "))
        self.assertEqual(used, known)
        self.assertEqual(listed, known | set(AMOUNTS))

    def test_the_schemas_choices_and_defaults_are_the_programs(self):
        schema = self.cli("schema").json
        goal = self.cli("design --contract", self.save(contract())).json
        self.assertEqual(self.ajv([goal]), [True])
        for name, path in (None, ()), ("predicate", ("predicates", 0)), ("limits", ("limits",)), ("gates", ("gates",)):
            for key, rule in (schema["definitions"][name] if name else schema)["properties"].items():
                if "default" in rule:
                    self.assertEqual(dict(places(goal))[(*path, key)], rule["default"])
                if "enum" in rule:
                    (fault,) = self.faults(edited((*path, key), 1))
                    self.assertCountEqual(re.findall('"(.+?)"', fault), rule["enum"])
