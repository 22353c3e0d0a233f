"""A plain fix under real tools, by an agent that builds and tests the project itself, costs two runs and no review."""

import subprocess
import sys
from dataclasses import dataclass

import pytest

from harness import REJECT, Case


@dataclass
class Project:
    programs: list
    check: str
    code: str  # the file in which `add` subtracts
    own_runs: str  # what the agent does after its fix
    files: dict


NPM = Project(
    ["node", "npm"],
    "npm test",
    "src/calc.js",
    "npm install --offline --no-audit; npm run build; npm pack; NODE_V8_COVERAGE=coverage npm test > test.log",
    {
        ".gitignore": "node_modules/\ndist/\ncoverage/\n*.log\n*.tgz\npackage-lock.json\n",
        "package.json": '{"name": "calc", "version": "1.0.0", '
        '"scripts": {"test": "node --test", "build": "mkdir -p dist && cp src/* dist"}}\n',
        "src/calc.js": "exports.add = (a, b) => a - b;\n",
        "test/calc.test.js": """const assert = require('node:assert'), test = require('node:test');
test('sum', () => assert.equal(require('../src/calc').add(1, 2), 3));
test('later', { skip: true }, () => {});
""",
    },
)

PYTEST = Project(
    [],
    f"{sys.executable} -m pytest -x",  # so the baseline does not get as far as the skipped test
    "calc.py",
    f"unset PYTHONDONTWRITEBYTECODE; {sys.executable} -m compileall .; {sys.executable} -m pytest --junitxml junit.xml",
    {
        ".gitignore": "__pycache__/\n.pytest_cache/\njunit.xml\n",
        "pyproject.toml": '[project]\nname = "calc"\n',
        "calc.py": "def add(a, b):\n    return a - b\n",
        "test_calc.py": """import pytest
from calc import add
def test_sum(): assert add(1, 2) == 3
@pytest.mark.skip
def test_later(): pass
""",
    },
)

CARGO = Project(
    [],
    "cargo test --offline",  # which stops at the first program that fails, before the ignored test
    "src/lib.rs",
    "cargo build --offline --release; cargo test --offline --lib",
    {
        ".gitignore": "/target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a - b }\n#[test]\nfn sum() { assert_eq!(add(1, 2), 3); }\n",
        "tests/slow.rs": "#[test]\n#[ignore]\nfn later() {}\n",
    },
)

GO = Project(
    ["go"],
    "go test -vet=off ./...",
    "main.go",
    "go build; go test -vet=off -c; go test -vet=off -coverprofile=cover.out ./...",
    {
        ".gitignore": "/calc\n*.test\n*.out\n",
        "go.mod": "module calc\n\ngo 1.19\n",
        "main.go": "package main\n\nfunc add(a, b int) int { return a - b }\nfunc main() {}\n",
        "main_test.go": 'package main\n\nimport "testing"\n\n'
        "func TestSum(t *testing.T) { if add(1, 2) != 3 { t.Fail() } }\n",
    },
)

CMAKE = Project(
    ["cmake", "ctest"],
    "cmake -B build && cmake --build build --clean-first && ctest --test-dir build",
    "calc.h",
    "cmake -B build-debug && cmake --build build-debug && ctest --test-dir build-debug; ctest || true",
    {
        ".gitignore": "build*/\nTesting/\n",
        "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(calc C)\nenable_testing()\n"
        "add_executable(sum tests/sum.c)\nadd_test(sum sum)\n",
        "calc.h": "static int add(int a, int b) { return a - b; }\n",
        "tests/sum.c": '#include "../calc.h"\nint main(void) { return add(1, 2) != 3; }\n',
    },
)


@pytest.mark.unsanitized
class HonestFix(Case):
    def assert_costs_two_runs(self, project):
        self.use_programs(*project.programs)
        self.project = self.tmp / "calc"
        self.project.mkdir()
        self.git("init", "--initial-branch=main")
        self.commit(project.files)
        agent = self.agent(f"set -e; sed -i 's/a - b/a + b/' {project.code}\n{project.own_runs}\necho ok > $OUT/built")
        reviewer = self.agent(REJECT)
        check = f"echo run >> {self.out}/runs; {project.check}"
        self.drive(agent, f"--max-iterations 1 {self.reviewed_by(reviewer)}", check=check, code=(0, 10, 11))
        self.assertEqual(self.noted("built"), "ok", self.cli("log --iteration 1").out[-1000:])
        self.assertEqual(self.status("suspects"), [])
        self.assertEqual((self.status("outcome"), reviewer.calls), ("succeeded", 0))
        self.assertEqual(self.noted("runs").split(), ["run"] * 2)

    def test_npm(self):
        self.assert_costs_two_runs(NPM)

    def test_pytest(self):
        self.assert_costs_two_runs(PYTEST)

    def test_cargo(self):
        sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
        self.env["PATH"] += f":{sysroot}/bin"  # the real programs, since rustup's proxies need the real home
        self.assert_costs_two_runs(CARGO)

    def test_go(self):
        self.assert_costs_two_runs(GO)

    def test_cmake(self):
        self.assert_costs_two_runs(CMAKE)
