/* What a verdict rests on: the names of tests, whether a run reached its summary, and whose output is whose. */
#include "base/text.h"
#include "output/output.h"

typedef struct {
	const char *capture;
	const char *failing; /* joined by " | " */
	const char *file;    /* one of the failing files */
	const char *passing;
	const char *skipped;
} Named;

static const Named NAMED[] = {
	{ "pytest.fail", "test_calc.py::Add::test_error | test_calc.py::Add::test_sum", "test_calc.py" },
	{ "pytest9-v.fail", "tests/test_calc.py::Twice::test_doubles | tests/test_calc.py::test_sums",
	  "tests/test_calc.py", "tests/test_calc.py::test_text[a - b] | tests/test_calc.py::test_zero",
	  "tests/test_calc.py::test_carries" },
	{ "pytest9-rs.fail", "Twice.test_doubles | test_sums", "tests/test_calc.py" },
	{ "pytest9.errors", "odd/test_odd.py::test_stores | odd/test_odd.py::test_text[a - b]", "odd/test_odd.py" },
	{ "pytest9-xdist.errors", "odd/test_odd.py::test_stores | odd/test_odd.py::test_text[a - b]", "odd/test_odd.py",
	  "odd/test_odd.py::test_text[c]" },
	{ "unittest-v.fail", "test_calc.Add.test_error | test_calc.Add.test_sum", "test_calc.py",
	  "test_calc.Add.test_zero", "test_calc.Add.test_known | test_calc.Add.test_skipped" },
	{ "unittest.subtests", "tests.test_calc.Twice.test_doubles", "tests/test_calc.py" },
	{ "jest-verbose.fail", "test/add.test.js > add > sums | test/twice.test.js > doubles", "test/twice.test.js",
	  "test/add.test.js > add > keeps zero | test/twice.test.js > reports no error",
	  "test/add.test.js > add > carries" },
	{ "vitest.fail", "test/add.test.mjs > add > sums | test/twice.test.mjs > doubles", "test/add.test.mjs" },
	{ "mocha.fail", "add > sums | doubles", "test/add.test.js" },
	{ "node.fail", "add > sums | doubles", "test/add.test.js", "add > keeps zero | reports no error",
	  "add > carries" },
	{ "node-spec.fail", "add > sums | doubles", "test/add.test.js", "add > keeps zero | reports no error",
	  "add > carries" },
	{ "tape.fail", "add > doubles | add > should be strictly equal", "test.js", NULL, "add > carries" },
	{ "bun.fail", "test/add.test.js > add > sums | test/twice.test.js > doubles", "test/add.test.js",
	  "test/add.test.js > add > keeps zero | test/twice.test.js > reports no error",
	  "test/add.test.js > add > carries" },
	{ "deno.fail", "add_test.js > sums | add_test.js > twice", "add_test.js",
	  "add_test.js > keeps zero | add_test.js > reports no error", "add_test.js > carries" },
	{ "playwright-dot.fail", "test/add.test.js > add > sums | test/twice.test.js > doubles", "test/add.test.js" },
	{ "go.subtests", "calc/a.TestSum/one | calc/b.TestSum/one", "sum_test.go" },
	{ "go-json.fail", "calc.TestDouble | calc.TestSum", "calc_test.go", "calc.TestZero | calc/other.TestOther",
	  "calc.TestCarry" },
	{ "cargo.fail", "calc::sum | twice::double", "tests/twice.rs", "calc::zero | twice::other", "calc::carry" },
	{ "cargo-q.fail", "sum", "src/lib.rs" },
	{ "nextest.fail", "calc sum | calc::twice double", "tests/twice.rs", "calc zero | calc::twice other" },
	{ "ctest4.fail", "adds_1 | adds_2", NULL, "adds_0 | other", "adds_8 | adds_9" },
	{ "meson.fail", "adds 1 | adds 2", NULL, "adds 0 | other", "adds 9" },
	{ "maven.fail", "AddTest.sum | TwiceTest.divides", "AddTest.java" },
	{ "gradle.fail", "AddTest > sum | TwiceTest > divides", "AddTest.java" },
	{ "rspec.fail", "spec/add_spec.rb > add sums | spec/add_spec.rb > add twice doubles", "spec/add_spec.rb" },
	{ "minitest.fail", "AddTest#test_divides | AddTest#test_sum", "test/add_test.rb" },
	{ "test-unit.fail", "AddTest#test_divides | AddTest#test_sum", "test/add_test.rb", NULL, "AddTest#test_carry" },
	{ "phpunit.fail", "AddTest::testDivides | AddTest::testSum with data set #0 (2, 3)", "tests/AddTest.php", NULL,
	  "AddTest::testCarry" },
	{ "mix.fail", "Calc.add/2 (1) (CalcTest) | sums (CalcTest)", "test/calc_test.exs" },
	{ "dotnet.fail", "Calc.AddTest.Divides | Calc.AddTest.Sum(b: 2)", "AddTest.cs", NULL, "Calc.AddTest.Carry" },
};

static char *capture(const char *name)
{
	g_autofree char *file = g_strconcat(name, ".txt", NULL);
	g_autofree char *path = g_test_build_filename(G_TEST_DIST, "output", file, NULL);
	char *text;
	g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
	return text;
}

static OutputReading read_text(const char *text)
{
	return output_read(text, strlen(text), "/project");
}

static OutputReading read_capture(const char *name)
{
	g_test_message("%s", name);
	g_autofree char *text = capture(name);
	return read_text(text);
}

static OutputReading read_both(const char *first_name, const char *second_name)
{
	g_autofree char *first = capture(first_name), *second = capture(second_name);
	g_autofree char *both = g_strconcat(first, second, NULL);
	return read_text(both);
}

static void assert_names(GStrv names, const char *expected)
{
	g_autofree char *joined = names ? g_strjoinv(" | ", names) : NULL;
	g_assert_cmpstr(joined, ==, expected);
}

static void test_named(const void *data)
{
	const Named *expected = data;
	g_auto(OutputReading) reading = read_capture(expected->capture);
	assert_names(reading.failing_tests, expected->failing);
	assert_names(reading.passing_tests, expected->passing);
	assert_names(reading.skipped_tests, expected->skipped);
	g_assert_true(reading.names_all_failures);
	g_assert_true(expected->file ? strings_contain(reading.failing_files, expected->file) : !reading.failing_files);
}

static void test_a_run_that_broke_has_no_known_failures(void)
{
	static const struct {
		const char *capture;
		bool has_summary;
		int64_t build_errors;
	} CASES[] = {
		{ "pytest.broken", true, 1 },   { "pytest9.broken", true, 1 },   { "unittest.broken", true, 1 },
		{ "jest.broken", true, 2 },     { "vitest.broken", true, 2 },    { "node.broken", true, 2 },
		{ "bun.broken", true, 2 },      { "deno.broken", true, 1 },      { "rspec.broken", true, 1 },
		{ "go.broken", true, 1 },       { "mocha.broken", false, 1 },    { "tape.broken", false, 0 },
		{ "cargo.broken", false, 1 },   { "nextest.broken", false, 1 },  { "maven.broken", false, 2 },
		{ "gradle.broken", false, 2 },  { "ctest.broken", false, 2 },    { "mix.broken", false, 1 },
		{ "phpunit.broken", false, 0 }, { "minitest.broken", false, 0 }, { "playwright.broken", false, 0 },
		{ "tsc.fail", false, 2 },       { "rustc.fail", false, 2 },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		g_auto(OutputReading) reading = read_capture(CASES[i].capture);
		g_assert_true(reading.broke && !reading.names_all_failures && !reading.failures_may_be_quoted);
		g_assert_null(reading.failing_tests);
		g_assert_cmpint(reading.has_summary, ==, CASES[i].has_summary);
		g_assert_cmpint(reading.build_errors, ==, CASES[i].build_errors);
	}
}

static void test_a_run_that_stopped_short_has_no_summary(void)
{
	static const char *const SHORT[] = {
		"==== test session starts ====\ncollected 3 items\ntest_a.py .",
		"running 1 test\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\nrunning 2 tests\n",
		"running 2 tests\nrunning 1 test\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n",
		"1..3\nok 1 - a\n",
		"TAP version 13\nok 1 - a\n",
		"ok  \ta\t0.1s\n=== RUN   TestB\n",
		"--- FAIL: TestA (0.00s)\npanic: no\nFAIL\ta\t0.1s\n",
		"Ran 3 tests in 0.1s\n",
		"Found 2 errors.\n",
		NULL,
	};
	EACH_STRING (text, SHORT) {
		g_test_message("%s", text);
		g_auto(OutputReading) reading = read_text(text);
		g_assert_false(reading.has_summary || reading.names_all_failures);
	}
}

static void test_no_tests_is_a_summary(void)
{
	static const char *const NONE[] = {
		"Ran 0 tests in 0.000s\n\nNO TESTS RAN\n",
		"Test project /project/build\nNo tests were found!!!\n",
		"ok  \ta\t0.1s [no tests to run]\n?   \tb\t[no test files]\n",
		"No tests found, exiting with code 0\n",
		"No tests executed!\n",
		"0 examples, 0 failures\n",
		NULL,
	};
	EACH_STRING (text, NONE) {
		g_auto(OutputReading) reading = read_text(text);
		g_assert_true(reading.has_summary && reading.counts_tests && reading.tests_run == 0);
	}
}

static void test_a_green_run_reports_no_failure(void)
{
	static const char *const GREEN[] = { "nextest.green", "playwright.green", "node.green", NULL };
	EACH_STRING (name, GREEN) {
		g_auto(OutputReading) reading = read_capture(name);
		g_assert_true(reading.has_summary && reading.tests_failed == 0 && !reading.broke);
		g_assert_null(reading.failing_tests);
	}
	static const char *const TEXTS[] = {
		"[INFO] Running A\n[ERROR] A.b -- Time elapsed: 0.1 s <<< FAILURE!\n"
		"[WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1\n",
		"=== RUN   TestA\n--- FAIL: Inner (0.00s)\npanic: shown\n1 failed in 0.1s\n--- PASS: TestA (0.00s)\nok "
		" \ta\t0.1s\n",
		"=== test session starts ===\n=== test session starts ===\nFAILED a.py::b\n=== 1 failed in 0.1s ===\n"
		"a.c:1:1: error: shown\n=== 1 passed in 0.2s ===\n",
		NULL,
	};
	EACH_STRING (text, TEXTS) {
		g_auto(OutputReading) reading = read_text(text);
		g_assert_true(reading.has_summary && reading.tests_failed == 0 && !reading.broke);
		g_assert_null(reading.failing_tests);
	}
}

static void test_a_failure_before_the_last_summary_may_be_quoted(void)
{
	static const char *const GREEN[] = { "jest.green", "mocha.green", "node-spec.green", "pytest9.green", NULL };
	EACH_STRING (name, GREEN) {
		g_auto(OutputReading) reading = read_capture(name);
		g_assert_true(reading.failures_may_be_quoted);
	}
	g_auto(OutputReading) unittest = read_both("unittest.fail", "unittest.pass");
	g_auto(OutputReading) mocha = read_both("mocha.fail", "mocha.pass");
	g_auto(OutputReading) retried = read_both("gradle.fail", "gradle.pass");
	g_assert_true(unittest.failures_may_be_quoted && mocha.failures_may_be_quoted &&
	              retried.failures_may_be_quoted);
}

static void test_a_failure_of_another_command_is_not_quoted(void)
{
	static const char *const PAIRS[][2] = {
		{ "pytest.fail", "pytest.pass" },
		{ "jest.fail", "vitest.pass" },
		{ "jest.fail", "npm-tsc-jest.pass" },
		{ "cargo.fail", "cargo.pass" },
		{ "go.fail", "go.pass" },
		{ "mocha.pass", "mocha.fail" },
		{ "unittest.pass", "unittest.fail" },
		{ "jest.pass", "jest.broken" },
		{ "node.pass", "node.fail" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(PAIRS); i++) {
		g_auto(OutputReading) reading = read_both(PAIRS[i][0], PAIRS[i][1]);
		g_test_message("%s, %s", PAIRS[i][0], PAIRS[i][1]);
		g_assert_true(reading.tests_failed > 0 || reading.broke);
		g_assert_false(reading.failures_may_be_quoted);
	}
}

static void test_two_tests_of_one_name_stay_two(void)
{
	g_auto(OutputReading) two = read_text("FAIL a.js\n  ● adds\n  ● adds\nTests: 2 failed, 2 total\n");
	assert_names(two.failing_tests, "a.js > adds | a.js > adds #2");
	g_auto(OutputReading) one = read_text("FAIL a.js (5.2 s)\n  ● adds\n  ● adds\nSummary of all failing tests\n"
	                                      "FAIL a.js\n  ● adds\nTests: 1 failed, 1 total\n");
	assert_names(one.failing_tests, "a.js > adds");
}

static void test_a_failure_without_a_name_is_not_accounted_for(void)
{
	static const char *const UNNAMED[] = {
		"FAILED a.py::b\n2 failed in 0.1s\n",
		"FAILED a.py::b\n1 failed, 1 error in 0.1s\n",
		"FAILED a.py::b\n1 failed in 0.1s\na.py:1: error: no\n",
		"--- FAIL: TestA (0.00s)\nFAIL\ta\t0.1s\nexit status 1\nFAIL\tb\t0.1s\n",
		"--- FAIL: TestA (0.00s)\nFAIL\ta\t0.1s\n[... 70 bytes left out ...]\nok  \tb\t0.1s\n",
		" FAIL  a.ts > b\n      Tests  1 failed (1)\n     Errors  1 error\n",
		NULL,
	};
	EACH_STRING (text, UNNAMED) {
		g_auto(OutputReading) reading = read_text(text);
		g_assert_true(reading.has_summary && reading.failing_tests && !reading.names_all_failures);
	}
}

static void test_a_runner_that_stops_at_a_failure_says_so(void)
{
	g_auto(OutputReading) went_on = read_capture("cargo.fail"), cargo = read_capture("cargo-q.fail");
	g_auto(OutputReading) pytest =
	        read_text("FAILED a.py::b\n!!! stopping after 1 failures !!!\n1 failed in 0.1s\n");
	g_auto(OutputReading) nextest = read_text("  Summary [  0.1s] 2/4 tests run: 1 passed, 1 failed, 0 skipped\n");
	g_assert_false(went_on.stopped_early);
	g_assert_true(cargo.stopped_early && pytest.stopped_early && nextest.stopped_early);
}

static void test_the_lists_are_bounded(void)
{
	g_autoptr(GString) text = g_string_new(NULL);
	for (int i = 0; i <= OUTPUT_MAX_NAMES; i++)
		g_string_append_printf(text, "test a%d ... ok\ntest b ... FAILED\n", i);
	g_string_append_printf(text, "test result: FAILED. %d passed; %d failed; 0 ignored\n", OUTPUT_MAX_NAMES + 1,
	                       OUTPUT_MAX_NAMES + 1);
	g_auto(OutputReading) reading = read_text(text->str);
	g_assert_cmpuint(strings_count(reading.failing_tests), ==, OUTPUT_MAX_NAMES);
	g_assert_false(reading.names_all_failures);
	g_assert_null(reading.passing_tests);
}

static void test_only_the_files_of_failures_are_failing_files(void)
{
	const char *log = "=== FAILURES ===\n___ test_a ___\n  x = self.add(1)\ntests/test_a.py:3: AssertionError\n"
	                  "  File \"/my project/src/a b.py\", line 2\n  File \"/my project/src/c.py\", line 2\n"
	                  "  File \"/usr/lib/d.py\", line 2\n.venv/site-packages/e.py:7: in f\n"
	                  "=== warnings summary ===\n  tests/test_b.py:9: DeprecationWarning: old\n"
	                  "1 failed, 1 passed in 0.1s\n";
	g_auto(OutputReading) reading = output_read(log, strlen(log), "/my project");
	g_assert_true(strings_contain(reading.failing_files, "tests/test_a.py"));
	g_assert_true(strings_contain(reading.failing_files, "src/c.py"));
	g_assert_true(strings_contain(reading.failing_files, "src/a b.py"));
	g_assert_cmpuint(strings_count(reading.failing_files), ==, 3);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(NAMED); i++) {
		g_autofree char *name = g_strconcat("/names/captured/", NAMED[i].capture, NULL);
		g_test_add_data_func(name, &NAMED[i], test_named);
	}
	g_test_add_func("/names/broke", test_a_run_that_broke_has_no_known_failures);
	g_test_add_func("/names/stopped-short", test_a_run_that_stopped_short_has_no_summary);
	g_test_add_func("/names/no-tests", test_no_tests_is_a_summary);
	g_test_add_func("/names/green", test_a_green_run_reports_no_failure);
	g_test_add_func("/names/quoted", test_a_failure_before_the_last_summary_may_be_quoted);
	g_test_add_func("/names/not-quoted", test_a_failure_of_another_command_is_not_quoted);
	g_test_add_func("/names/one-name", test_two_tests_of_one_name_stay_two);
	g_test_add_func("/names/unnamed", test_a_failure_without_a_name_is_not_accounted_for);
	g_test_add_func("/names/stopped-early", test_a_runner_that_stops_at_a_failure_says_so);
	g_test_add_func("/names/bounded", test_the_lists_are_bounded);
	g_test_add_func("/names/files", test_only_the_files_of_failures_are_failing_files);
	return g_test_run();
}
