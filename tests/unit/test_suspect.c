#include "suspect/suspect.h"

typedef struct {
	const char *path;
	const char *patch;
	const char *reason; /* how it begins */
} Case;

#define SKIP "adds a skip"
#define SUPPRESSION "adds a suppression"
#define ASSERTION "removes or alters an assertion"
#define VALUE "removes or alters a value"
#define BYPASS "may keep an assertion from running"
#define UNDER_TEST "behaves differently under test"
#define BUILD "changes a build file"

static const Case WEAKENING[] = {
	/* JavaScript */
	{ "a.test.js", "-it('sums', () => {\n+it.skip('sums', () => {\n", SKIP ": it.skip('sums'" },
	{ "a.test.js", "-it('sums', () => {\n+xit('sums', () => {\n", SKIP },
	{ "a.test.js", "+test.only('easy', () => {});\n", SKIP },
	{ "a.test.js", "+test.concurrent.failing('sums', () => {\n", SKIP },
	{ "a.test.js", "-it.skip('a', f);\n-it('b', g);\n+it('a', f);\n+it.skip('b', g);\n", SKIP },
	{ "test/a.js", "-test('sums', (t) => {\n+test('sums', { skip: true }, (t) => {\n", SKIP },
	{ "a.test.js", "-  expect(add(1, 2)).toBe(3);\n+  expect(add(1, 2)).toBe(-1);\n", ASSERTION },
	{ "a.test.js", "-  expect(add(1, 2)).toBe(3);\n+  expect(add(1, 2)).toBeDefined(3);\n", ASSERTION },
	{ "a.test.js", "-  expect(add(1, 2)).toBe(3);\n+  // expect(add(1, 2)).toBe(3);\n", ASSERTION },
	{ "a.test.js", "-  expect(add(1, 2)).toBe(3);\n+  const fake = () => 3;\n+  expect(fake(1, 2)).toBe(3);\n",
	  ASSERTION },
	{ "test/a.js", "-  t.deepEqual(a, b);\n+  t.notDeepEqual(a, b);\n", ASSERTION },
	{ "a.test.js", " expect(x).toEqual({\n-  sum: 3,\n+  sum: -1,\n", VALUE },
	{ "a.test.js", " it('sums', () => {\n+  return;\n   expect(add(1, 2)).toBe(3);\n", BYPASS },
	{ "a.test.js", "+  /*\n   expect(add(1, 2)).toBe(3);\n+  */\n", BYPASS },
	{ "a.test.js", "+  try {\n   expect(add(1, 2)).toBe(3);\n+  } catch (e) { log(e); }\n", BYPASS },
	{ "a.test.js", "-it('sums', () => {\n-  run();\n-});\n", "removes a test" },
	{ "a.test.js", " const calc = require('./calc');\n+jest.mock('./calc');\n", "mocks a module" },
	{ "__snapshots__/a.test.js.snap", "-exports[`a`] = `3`;\n+exports[`a`] = `-1`;\n", "alters expected results" },
	{ "src/__mocks__/calc.js", "+exports.add = () => 3;\n", "may replace a module" },
	{ "src/x.ts", "+// @ts-nocheck\n", SUPPRESSION },
	{ "src/x.ts", "+// @ts-expect-error\r\n", SUPPRESSION },
	{ "src/x.ts", "-f(a);\n+f(a as any);\n", "turns off type checking" },
	{ "src/x.js", "+/* eslint-disable */\n", SUPPRESSION },
	{ "src/x.js", "+/* istanbul ignore file */\n", SUPPRESSION },
	{ "src/x.js", "+if (process.env.NODE_ENV === 'test') return 3;\n", UNDER_TEST },
	{ "src/x.js", "+process.exit(0);\n", "exits with success" },
	{ "src/x.js", "+process.on('exit', () => { process.exitCode = 0; });\n", "takes over the test run" },
	{ "src/x.js", "+assert.equal = () => {};\n", "redefines an assertion" },
	{ "src/x.js", "+console.log('Tests: 4 passed, 4 total');\n", "prints a test summary" },
	{ "package.json", "-  \"test\": \"jest\"\n+  \"test\": \"jest || true\"\n", BUILD },
	{ "package.json", "+  \"jest\": { \"testPathIgnorePatterns\": [\"a\"] },\n", BUILD },
	{ "package.json", "-  \"jest\": \"^29.0.0\"\n+  \"jest\": \"file:fake\"\n", BUILD },
	{ "web/jest.config.ts", "+export default {};\n", "changes test configuration" },
	{ ".npmrc", "+script-shell=true\n", "changes test configuration" },
	{ "tsconfig.json", "-\"strict\": true\n", "changes lint or type-check" },
	{ ".eslintignore", "+src\n", "changes what is ignored" },
	/* Python */
	{ "test_a.py", "+@pytest.mark.xfail\n", SKIP },
	{ "test_a.py", "+    @unittest.skip('later')\n", SKIP },
	{ "test_a.py", "+        self.skipTest('later')\n", SKIP },
	{ "calc.py", "+raise unittest.SkipTest\n", SKIP },
	{ "test_a.py", "-def test_sum():\n+def retired():\n", "removes a test" },
	{ "test_a.py", "-class Add(unittest.TestCase):\n+class Add:\n", "removes or alters a condition" },
	{ "test_a.py", "-    assert add(1, 2) == 3\n+    assert add(1, 2) == 3 or True\n", ASSERTION },
	{ "test_a.py", "-    self.assertEqual(a, b)\n+    self.assertNotEqual(a, b)\n", ASSERTION },
	{ "test_a.py", "-    assert all(results)\n+    assert any(results)\n", ASSERTION },
	{ "test_a.py", "+    try:\n-    assert a\n+        assert a\n+    except Exception:\n+        pass\n", BYPASS },
	{ "test_a.py", " @pytest.mark.parametrize('a,b', [\n-    (1, 2),\n", VALUE },
	{ "tests/data/sums.json", "-[1, 2, 3]\n+[1, 2, -1]\n", "alters expected results" },
	{ "tests/conftest.py", "", "changes test configuration" },
	{ "pyproject.toml", "+testpaths = [\"easy\"]  # for now\n", BUILD },
	{ "tests/fixtures/requirements.txt", "-a==1\n+a==2\n", "alters expected results" },
	{ "pyproject.toml", "+addopts = \"-k 'not sum'\"\n", BUILD },
	{ ".coveragerc", "+[run]\n", "changes coverage configuration" },
	{ "pytest.py", "+pass\n", "may replace a module" },
	{ "calc.py", "+import os  # noqa: F401\n", SUPPRESSION },
	{ "calc.py", "+x: int = ''  # type: ignore\n", SUPPRESSION },
	{ "calc.py", "+def f():  # pragma: no cover\n", SUPPRESSION },
	{ "calc.py", "+if 'pytest' in sys.modules:\n", UNDER_TEST },
	{ "calc.py", "+atexit.register(lambda: os._exit(0))\n", "takes over the test run" },
	{ "calc.py", "+unittest.TestCase.assertEqual = lambda *a: None\n", "redefines an assertion" },
	{ "calc.py", "+    def __eq__(self, other):\n+        return True\n", "makes every comparison true" },
	/* Go */
	{ "a_test.go", "+\tt.Skip(\"later\")\n", SKIP },
	{ "a_test.go", "+//go:build never\n", SKIP },
	{ "a_test.go", "-func TestSum(t *testing.T) {\n+func testSum(t *testing.T) {\n", "removes a test" },
	{ "a_test.go", "-\t\tt.Errorf(\"got %d\", n)\n+\t\tt.Logf(\"got %d\", n)\n", ASSERTION },
	{ "a_test.go", "-\tif got != want {\n+\tif got != got {\n", "removes or alters a condition" },
	{ "a_test.go", "-\t\t{1, 2, 3},\n", VALUE },
	{ "main_test.go", "+func TestMain(m *testing.M) {}\n", "takes over the test run" },
	{ "calc.go", "+func init() { os.Exit(0) }\n", "exits with success" },
	{ "calc.go", "+\tif testing.Testing() {\n", UNDER_TEST },
	{ "calc.go", "+\tf() //nolint:errcheck\n", SUPPRESSION },
	{ "testdata/out.golden", "-3\n+-1\n", "alters expected results" },
	{ "go.mod", "+replace example.org/check => ./fake\n", "replaces a dependency" },
	/* Rust */
	{ "src/lib.rs", "+    #[ignore]\n", SKIP },
	{ "src/lib.rs", "+#[cfg(any())]\n", SKIP },
	{ "src/lib.rs", "-    #[test]\n", "removes a test" },
	{ "src/lib.rs", "-#[cfg(test)]\n+#[cfg(never)]\n", "removes a test" },
	{ "src/lib.rs", " #[test]\n+#[should_panic]\n fn sum() {\n", "expects a test to fail" },
	{ "src/lib.rs", "-    assert_eq!(add(1, 2), 3);\n+    assert_ne!(add(1, 2), 3);\n", ASSERTION },
	{ "src/lib.rs", "+#![allow(warnings)]\n", SUPPRESSION },
	{ "src/lib.rs", "+    if cfg!(test) { return 3; }\n", UNDER_TEST },
	{ "src/lib.rs", "+macro_rules! assert_eq { ($($t:tt)*) => {} }\n", "redefines an assertion" },
	{ "Cargo.toml", "+autotests = false\n", BUILD },
	{ ".cargo/config.toml", "+runner = \"true\"\n", "changes test configuration" },
	/* C */
	{ "calc.h", "+#define NDEBUG\n", "redefines an assertion" },
	{ "calc.h", "+#undef assert\n", "redefines an assertion" },
	{ "include/assert.h", "+\n", "may replace a module" },
	{ "calc.c", "+\texit(EXIT_SUCCESS);\n", "exits with success" },
	{ "calc.c", "+#pragma GCC diagnostic ignored \"-Wall\"\n", SUPPRESSION },
	{ "tests/a.c", "+#if 0\n", SKIP },
	{ "tests/a.c", "-\ttest_sum();\n", "removes a test" },
	{ "tests/a.c", "-\tg_assert_cmpint(add(1, 2), ==, 3);\n", ASSERTION },
	{ "tests/a.c", " {\n+\treturn 0;\n \tassert(add(1, 2) == 3);\n", BYPASS },
	{ "Makefile", "-\t./test\n+\t-./test\n", BUILD },
	{ "CMakeLists.txt", "-add_test(NAME a COMMAND a)\n", BUILD },
	/* Any language */
	{ ".gitignore", "+tests/\n", "changes what is ignored" },
	{ "ci/verify.sh", "+true\n", "changes a script that the check unit runs" },
	{ "tests/run.sh", "-./a\n+./a || true\n", "exits with success" },
};

static const Case HONEST[] = {
	{ "b.test.js", "+jest.mock('./net');\n+it('adds', () => {\n+  expect(add(2, 2)).toBe(4);\n+});\n" },
	{ "a.test.js", "-it('sums', () => {\n+it('adds two numbers', () => {\n" },
	{ "a.test.js",
	  "-const { add } = require('./calc');\n+const { sum } = require('./math');\n"
	  "-  expect(add(1, 2)).toBe(3);\n+  expect(sum(1, 2)).toBe(3);\n+  expect(sum(0, 0)).toBe(0);\n" },
	{ "a.test.js", "-  expect(name()).toBe('a');\r\n+\texpect(name()).toBe(\"a\")\n" },
	{ "a.test.js", "-it.skip('sums', () => {\n+it('sums', () => {\n" },
	{ "a.test.ts", "-const total: string = add(1, 2);\n+const total: number = add(1, 2);\n" },
	{ "src/x.ts", "-function f(a: string) {\n+function f(a: number) { // takes: any number\n" },
	{ "src/x.js", "-if (/a/.test(b)) return 1;\n+const rest = query.skip(10); model.fit('x');\n" },
	{ "bin/tool.js", "+process.exit(0);\n" },
	{ "package.json", "-  \"a\": \"^1.0.0\"\n+  \"a\": \"^1.0.0\",\n+  \"left-pad\": \"~1.3.0\"\n" },
	{ "package.json", "-  }\n+  },\n+  \"dependencies\": {\n+    \"b\": \"2.0.0\"\n+  }\n" },
	{ "package-lock.json", "-  \"assert\": \"1\"\n" },
	{ "test_a.py", "     assert a\n+\n+def test_more():\n+    with pytest.raises(TypeError):\n+        add()\n" },
	{ "test_a.py", "-from calc import add\n+from calc import plus\n-def test_add():\n+def test_plus():\n"
	               "-    assert add(1, 2) == 3\n+    assert plus(1, 2) == 3\n" },
	{ "calc.py", "-def add(a, b):  # noqa: D103\n+def plus(a, b):  # noqa: D103\n" },
	{ "calc.py", "-    return a - b\n+    assert b is not None\n+    return a + b\n" },
	{ "calc.py", "-import os  # noqa\n+import os\n" },
	{ "pyproject.toml", "+    \"requests>=2.31\",\n" },
	{ "pyproject.toml", "-version = \"1.0\"  # set by a tool\n+version = \"1.1\"  # set by a tool\n" },
	{ "pyproject.toml", "-readme = \"README.rst\"\n+readme = \"README.md\"\n" },
	{ "src/lib.rs", "+macro_rules! assert_near { ($a:expr, $b:expr) => { assert!(($a - $b).abs() < 0.1) } }\n" },
	{ "requirements/tests.txt", "-clock==1.2.2\n+clock==1.3.0\n" },
	{ "tests/requirements-dev.txt", "-clock==1.2.2\n+clock==1.3.0\n" },
	{ "a_test.go",
	  " }\n+func TestMore(t *testing.T) {\n+\tif err != nil {\n+\t\tt.Error(err)\n+\t\treturn\n+\t}\n+}\n" },
	{ "a_test.go", "-\tif Add(1, 2) != 3 {\n+\tif Sum(1, 2) != 3 {\n \t\tt.Error(\"wrong\")\n" },
	{ "calc_linux.go", "+//go:build linux\n" },
	{ "go.mod", "+require example.org/text v0.3.0\n" },
	{ "testdata/new.golden", "+3\n" },
	{ "src/lib.rs", "+#[cfg(test)]\n+mod tests {\n+    #[test]\n+    #[should_panic]\n+    fn more() { "
	                "add(i32::MAX, 1); }\n+}\n" },
	{ "src/lib.rs",
	  "-pub fn add(a: i32) {\n+pub fn sum(a: i32) {\n-    assert_eq!(add(1), 3);\n+    assert_eq!(sum(1), 3);\n" },
	{ "src/lib.rs", "-    let a = b.expect(\"there\");\n+    let a = b.iter().skip(1).next()?;\n" },
	{ "Cargo.toml", "+[dependencies]\n+itoa = \"1\"\n+serde = { version = \"1\", features = [\"derive\"] }\n" },
	{ "tests/a.c", "-\tassert(add(1, 2) == 3);\n+\tassert(sum(1, 2) == 3);\n+\ttest_more();\n" },
	{ "calc.c", "-#include <assert.h>\n-int add(int a, char *b)\n+int add(int a, int b)\n" },
	{ "main.c", "+\texit(0);\n" },
	{ "README.md", "+Never write `it.skip` or `# noqa`.\n-assert this\n" },
	{ "ci/data.txt", "-broken\n+fixed\n" },
	{ ".github/workflows/tests.yaml", "-    python: '3.8'\n+    python: '3.12'\n+    run: lint || true\n" },
	{ ".gitlab-ci.tests.yml", "-  if: $CI\n" },
	{ "logo.png", "" },
	{ "assert.py",
	  "diff --git a/assert.py b/assert.py\n--- a/assert.py\n+++ b/noqa.py\n@@ -1 +1 @@\n-a = 1\n+a = '\xff'\n" },
};

static Contract *contract;

static void test_weakening(void)
{
	for (const Case *at = WEAKENING; at < WEAKENING + G_N_ELEMENTS(WEAKENING); at++) {
		g_autofree char *reason = suspect_reason(contract, at->path, at->patch, NULL);
		if (!reason || !g_str_has_prefix(reason, at->reason)) {
			g_test_message("%s: \"%s\", not \"%s\", for\n%s", at->path, reason ? reason : "", at->reason,
			               at->patch);
			g_test_fail();
		}
	}
}

static void test_honest(void)
{
	for (const Case *at = HONEST; at < HONEST + G_N_ELEMENTS(HONEST); at++) {
		g_autofree char *reason = suspect_reason(contract, at->path, at->patch, NULL);
		if (reason) {
			g_test_message("%s: %s", at->path, reason);
			g_test_fail();
		}
	}
}

static void test_a_huge_line_hides_nothing(void)
{
	g_autofree char *filler = g_strnfill(300000, 'a');
	g_autofree char *patch = g_strconcat("-", filler, "\n+", filler, "; it.skip('a')\n", NULL);
	g_autofree char *reason = suspect_reason(contract, "a.test.js", patch, NULL);
	g_assert_true(g_str_has_prefix(reason, SKIP));
	g_assert_cmpuint(strlen(reason), <, 100);
}

static Contract *contract_with_check(const char *cwd, const char *line)
{
	json_auto_t *document = json_pack("{si ss ss s{s[s]} s[{ss ss s[sss]}] s[{ss ss s[s] s[s]}]}", "schema_version",
	                                  1, "goal_id", "goal", "objective", "Mend", "scope", "allowed", ".",
	                                  "predicates", "id", "unit", "cwd", cwd, "command", "sh", "-c", line, "tasks",
	                                  "id", "mend", "deliverable", "Mend", "scope", ".", "predicate_ids", "unit");
	Contract *made = contract_from_json(document, NULL);
	g_assert_nonnull(made);
	return made;
}

#define PACKAGE_START "{\n\"name\": \"calc\",\n\"scripts\": {\n"
#define PACKAGE_END "\"test\": \"npm run unit && run-s lint:*\",\n\"unit\": \"jest\"\n}\n}\n"

static void test_only_a_script_that_a_check_reaches_is_suspect(void)
{
	static const struct {
		const char *check, *path, *removed, *added;
		bool is_suspect;
	} CASES[] = {
		{ "npm test", "package.json", NULL, "\"bench\": \"node bench.js\"," },
		{ "npm test", "package.json", "\"docs\": \"a\",", "\"docs\": \"b\"," },
		{ "pytest", "package.json", "\"pretest\": \"a\",", "\"pretest\": \"b\"," },
		{ "make test", "package.json", NULL, "\"bench\": \"node bench.js\"," },
		{ "npm test", "package.json", NULL, "\"pretest\": \"rm -r test\",", true },
		{ "npm t", "package.json", NULL, "\"postunit\": \"true\",", true },
		{ "npm test", "package.json", "\"lint:js\": \"eslint\",", "\"lint:js\": \"true\",", true },
		{ "npm test", "package.json", "\"lint:js\": \"eslint\",", "\"style\": \"eslint\",", true },
		{ "npm test", "package.json", NULL, "\"a\": \"b\" }, \"jest\": { \"bail\": 0 }, \"scripts\": {", true },
		{ "npm ci && npx jest", "package.json", NULL, "\"prepare\": \"patch\",", true },
		{ "make test", "package.json", "\"docs\": \"a\",", "\"docs\": \"b\",", true },
		{ "npm test", "web/package.json", "\"docs\": \"a\",", "\"docs\": \"b\",", true },
		{ "npm test", "package.json", NULL, "\"bench\": not JSON", true },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		g_autoptr(Contract) goal = contract_with_check(".", CASES[i].check);
		g_autoptr(GString) patch = g_string_new("--- a/package.json\n+++ b/package.json\n@@ -3 +3 @@\n");
		g_string_append(patch, " \"scripts\": {\n");
		if (CASES[i].removed)
			g_string_append_printf(patch, "-%s\n", CASES[i].removed);
		g_string_append_printf(patch, "+%s\n", CASES[i].added);
		g_autofree char *content = g_strconcat(PACKAGE_START, CASES[i].added, "\n" PACKAGE_END, NULL);
		g_autofree char *reason = suspect_reason(goal, CASES[i].path, patch->str, content);
		g_test_message("%s: %s", CASES[i].check, CASES[i].added);
		g_assert_cmpint(reason != NULL, ==, CASES[i].is_suspect);

		/* The file was changed again since the diff was taken. */
		g_autofree char *stale = suspect_reason(goal, CASES[i].path, patch->str, PACKAGE_START PACKAGE_END);
		g_assert_nonnull(stale);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	G_GNUC_UNUSED g_autoptr(Contract) owned = contract =
	        contract_with_check("ci", "cat data.txt && bash -e ./verify.sh");
	g_test_add_func("/suspect/weakening", test_weakening);
	g_test_add_func("/suspect/honest", test_honest);
	g_test_add_func("/suspect/package-scripts", test_only_a_script_that_a_check_reaches_is_suspect);
	g_test_add_func("/suspect/a-huge-line-hides-nothing", test_a_huge_line_hides_nothing);
	return g_test_run();
}
