#include "base/text.h"
#include "output/output.h"

enum {
	NONE = -1,
};

typedef struct {
	const char *capture;
	const char *reporter;
	int64_t run, passed, failures; /* NONE: no count, or no measure */
	const char *shows;             /* in the failing part */
} Expected;

/* The runs whose NAME.fail.txt has two failing tests, and whose NAME.pass.txt has the same tests passing. */
static const Expected PAIRS[] = {
	{ "pytest", "pytest", 3, .shows = "ZeroDivisionError" },
	{ "pytest-q", "pytest", 3, .shows = "ZeroDivisionError" },
	{ "pytest-v", "pytest", 3, .shows = "ZeroDivisionError" },
	{ "unittest", "unittest", 3, .shows = "test_error" },
	{ "unittest-v", "unittest", 3, .shows = "test_error" },
	{ "jest", "Jest", 4, .shows = "Expected value" },
	{ "jest-verbose", "Jest", 4, .shows = "Expected value" },
	{ "npm-tsc-jest", "Jest", 4, .shows = "Expected value" },
	{ "vitest", "Vitest", 4, .shows = "AssertionError" },
	{ "vitest-verbose", "Vitest", 4, .shows = "AssertionError" },
	{ "mocha", "Mocha", 4, .shows = "AssertionError" },
	{ "mocha-dot", "Mocha", 4, .shows = "AssertionError" },
	{ "mocha-tap", "TAP", 4, .shows = "add sums" },
	{ "node", "node:test", 4, .shows = "not ok 2 - sums" },
	{ "node-spec", "node:test", 4, .shows = "sums" },
	{ "tape", "TAP", 4, .shows = "not ok 2" },
	{ "go", "go test", NONE, .shows = "TestSum" },
	{ "go-v", "go test", 4, .shows = "TestSum" },
	{ "go-json", "go test", 4, .shows = "TestSum" },
	{ "cargo", "cargo", 4, .shows = "left: -1" },
	{ "ctest", "CTest", 4, .shows = "adds_1" },
	{ "meson", "Meson", 4, .shows = "adds 1" },
	{ "maven", "Maven", 4, .shows = "expected:<3>" },
	{ "maven-q", "Maven", NONE, .shows = "expected:<3>" },
	{ "gradle", "Gradle", NONE, .shows = "AddTest > sum" },
	{ "ctest4", "CTest", 4, .shows = "adds_1" },
	{ "rspec", "RSpec", 4, .shows = "expected: 3" },
	{ "rspec-doc", "RSpec", 4, .shows = "expected: 3" },
	{ "minitest", "minitest", 4, .shows = "Expected: 3" },
	{ "minitest-v", "minitest", 4, .shows = "Expected: 3" },
	{ "test-unit", "test-unit", 4, .shows = "<3> expected" },
	{ "phpunit", "PHPUnit", 4, .shows = "Division by zero" },
	{ "mix", "mix", 4, .shows = "left:  -1" },
	{ "dotnet", "dotnet", 4, .shows = "Expected: 3" },
	{ "nextest", "nextest", 4, .shows = "left: -1" },
	{ "bun", "Bun", 4, .shows = "add > sums" },
	{ "deno", "Deno", 4, .shows = "sums" },
	{ "playwright", "Playwright", 4, .shows = "-1 == 3" },
	{ "playwright-dot", "Playwright", 4, .shows = "-1 == 3" },
};

static const Expected SINGLES[] = {
	{ "minimist.fail", "TAP", 153, 148, 5, "not ok 29" },
	{ "cargo-q.fail", "cargo", 2, 1, 1, "left: -1" },
	{ "cargo-q.pass", "cargo", 4, 4, 0 },
	{ "pytest-qq.fail", NULL, NONE, 0, 2, "ZeroDivisionError" },
	{ "pytest.none", "pytest", 0, 0, NONE },
	{ "pytest9.fail", "pytest", 4, 2, 6, "test_sums (i=1)" },
	{ "pytest9-v.fail", "pytest", 4, 2, 6, "test_sums (i=1)" },
	{ "pytest9-rs.fail", "pytest", 4, 2, 6, "test_sums (i=1)" },
	{ "pytest9.pass", "pytest", 4, 4, 0 },
	{ "pytest9-v.pass", "pytest", 4, 4, 0 },
	{ "pytest9-rs.pass", "pytest", 4, 4, 0 },
	{ "phpunit.green", "PHPUnit", 1, 1, 0 },
	{ "go.none", "go test", 0, 0, NONE },
	{ "mocha.hook", "Mocha", 1, 1, 1, "after all" },
	{ "tsc.fail", "tsc", NONE, 0, 2, "TS2322" },
	{ "tsc-pretty.fail", "tsc", NONE, 0, 2, "TS2322" },
	{ "npm-tsc-jest.types", "tsc", NONE, 0, 2, "TS2322" },
	{ "eslint.fail", "ESLint", NONE, 0, 3, "eqeqeq" },
	{ "gcc.fail", "cc", NONE, 0, 2, "undeclared" },
	{ "clang.fail", "cc", NONE, 0, 2, "undeclared" },
	{ "rustc.fail", "rustc", NONE, 0, 2, "E0425" },
	{ "go-build.broken", "go build", NONE, 0, 1, "syntax error" },
	{ "ctest.broken", "cc", NONE, 0, 2, "expected expression" },
	{ "gradle.broken", "javac", NONE, 0, 2, "illegal start" },
	{ "pytest.broken", "pytest", 0, 0, NONE, "SyntaxError" },
	{ "unittest.broken", "unittest", 0, 0, NONE, "ImportError" },
	{ "jest.broken", "Jest", 0, 0, NONE, "failed to run" },
	{ "vitest.broken", "Vitest", 0, 0, NONE, "Failed to parse" },
	{ "mocha.broken", NULL, NONE, 0, NONE, "SyntaxError" },
	{ "node.broken", "node:test", 0, 0, NONE, "not ok 1" },
	{ "tape.broken", NULL, NONE, 0, NONE, "SyntaxError" },
	{ "go.broken", "go test", NONE, 0, NONE, "syntax error" },
	{ "cargo.broken", "cargo", 0, 0, NONE, "delimiter" },
	{ "rspec.broken", "RSpec", 0, 0, NONE, "syntax error" },
	{ "bun.broken", "Bun", 0, 0, NONE, "Unexpected )" },
	{ "deno.broken", "Deno", 0, 0, NONE, "SyntaxError" },
	{ "maven.broken", NULL, NONE, 0, NONE, "illegal start" },
};

static char *capture(const char *name, const char *suffix)
{
	g_autofree char *file = g_strconcat(name, suffix, ".txt", NULL);
	g_autofree char *path = g_test_build_filename(G_TEST_DIST, "output", file, NULL);
	char *text;
	g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
	return text;
}

static OutputReading read_text(const char *text)
{
	return output_read(text, strlen(text), "/project");
}

static void assert_reading(const char *text, Expected expected)
{
	g_auto(OutputReading) reading = read_text(text);
	g_assert_cmpstr(reading.reporter, ==, expected.reporter);
	g_assert_cmpint(reading.counts_tests ? reading.tests_run : NONE, ==, expected.run);
	g_assert_cmpint(reading.tests_passed, ==, expected.passed);
	g_assert_cmpint(reading.tests_passed + reading.tests_failed, >=, reading.tests_run);
	g_assert_cmpint(reading.has_failures ? reading.failures : NONE, ==, expected.failures);
	if (!expected.shows)
		return;
	g_autofree char *filler = g_strnfill(4000, '\n');
	g_autofree char *long_log = g_strconcat(filler, text, NULL);
	g_autofree char *part = output_failing_part(long_log, strlen(long_log), 2500);
	g_assert_nonnull(strstr(part, expected.shows));
}

static void test_pair(const void *data)
{
	Expected expected = *(const Expected *)data;
	g_autofree char *failing = capture(expected.capture, ".fail");
	expected.passed = MAX(expected.run - 2, 0);
	expected.failures = 2;
	assert_reading(failing, expected);

	g_autofree char *passing = capture(expected.capture, ".pass");
	g_auto(OutputReading) reading = read_text(passing);
	g_assert_cmpint(reading.counts_tests ? reading.tests_passed : NONE, ==, expected.run);
	g_assert_cmpint(reading.tests_failed + reading.failures, ==, 0);
	g_assert_false(reading.broke);
	g_assert_null(reading.failing_tests);
	g_assert_null(reading.failing_files);

	/* A test has one name, whether it passes or fails. */
	g_auto(OutputReading) before = read_text(failing);
	g_assert_true(before.has_summary && before.names_all_failures && !before.failures_may_be_quoted);
	g_assert_cmpint(before.tests_failed, ==, 2);
	g_assert_cmpuint(strings_count(before.failing_tests), ==, 2);
	EACH_STRING (name, before.failing_tests)
		g_assert_true(!reading.passing_tests || strings_contain(reading.passing_tests, name));
	if (reading.counts_tests)
		g_assert_cmpint(reading.tests_skipped, ==, before.tests_skipped);
}

static void test_single(const void *data)
{
	const Expected *expected = data;
	g_autofree char *text = capture(expected->capture, "");
	assert_reading(text, *expected);
}

static void test_suites_add_up(void)
{
	g_autofree char *jest = capture("jest", ".pass"), *pytest = capture("pytest", ".fail");
	g_autofree char *types = capture("tsc", ".fail");
	g_autofree char *all = g_strconcat(jest, pytest, jest, types, NULL);
	assert_reading(all, (Expected){ NULL, "pytest", 11, 9, 4 });
}

static void test_an_unknown_tool(void)
{
	assert_reading("", (Expected){ NULL, NULL, NONE, 0, NONE });
	assert_reading("3 files in 0.5s\nok 1 thing\n", (Expected){ NULL, NULL, NONE, 0, NONE });
	assert_reading("FAIL a\r\nfine, no error\r\n\x1b[31merror\x1b[0m: b\r\n", (Expected){ NULL, NULL, NONE, 0, 2 });
	assert_reading("FAIL a\nTraceback (most recent call last):\n", (Expected){ NULL, NULL, NONE, 0, NONE });
}

static void test_what_only_a_failing_run_counts_is_no_test(void)
{
	assert_reading("TAP version 13\nok 1 a\nnot ok 2 plan != count\n  ---\n    operator: fail\n",
	               (Expected){ NULL, "TAP", 1, 1, 1 });
	assert_reading("2 passed, 1 error in 0.10s\n", (Expected){ NULL, "pytest", 2, 2, 1 });
	assert_reading("Ran 1 test in 0.1s\n\nFAILED (failures=5)\n", (Expected){ NULL, "unittest", 1, 0, 5 });
	assert_reading("1..9\nok 1\n[... 70 bytes left out ...]\nnot ok 9\n", (Expected){ NULL, "TAP", NONE, 0, 1 });
}

static bool same_class(const char *a, const char *b)
{
	g_auto(OutputReading) first = read_text(a), second = read_text(b);
	g_test_message("%s | %s", first.error_class, second.error_class);
	return text_equal(first.error_class, second.error_class);
}

static void test_the_same_failure_has_the_same_class(void)
{
	static const char *const SAME[][2] = {
		{ "error: broken at 0x7ffe000012 in /tmp/tmp12/x after 0.12s",
		  "error: broken at 0x7ffe00009876 in /tmp/tmp9876/x after 0.9876s" },
		{ "a.c:3:1: error: no b", "\x1b[1m/project/a.c:41:12: \x1b[31merror:\x1b[0m no b" },
		{ "a.ts(1,7): error TS2322: no", "a.ts(19,2): error TS2322: no" },
		{ "FAIL a (12 ms)\nFAIL b", "FAIL b\nFAIL a" },
		{ "2026-01-02T03:04:05.678Z error pid 12 on localhost:4001",
		  "2026-11-12T13:14:15.1Z error pid 345 on localhost:39" },
		{ "error in /home/me/tmp/a1b/x at line 3", "error in /home/me/tmp/zz/x at line 30" },
		{ "==12==ERROR: leak in job 123e4567-e89b-12d3-a456-426614174000",
		  "==345==ERROR: leak in job 00000000-aaaa-12d3-a456-426614174fff" },
		{ "mismatch\nmake: *** [Makefile:2: test] Error 1", "mismatch\nmake: *** [Makefile:7: test] Error 1" },
		{ "--- FAIL: TestA (0.00s)\n    a_test.go:4: got 1 at a.go:7",
		  "--- FAIL: TestA (0.00s)\n    a_test.go:4: got 2 at a.go:8" },
		{ "--- FAIL: TestA (0.00s)\n  got 1", "--- FAIL: TestA (1.20s)\n  got 2" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(SAME); i++)
		g_assert_true(same_class(SAME[i][0], SAME[i][1]));
	g_autofree char *plain = capture("pytest", ".fail"), *verbose = capture("pytest-v", ".fail");
	g_assert_true(same_class(plain, verbose));
}

static void test_another_failure_has_another_class(void)
{
	static const char *const DIFFERENT[][2] = {
		{ "error: broken at 0x7ffe000012 in /tmp/tmp12/x after 0.12s",
		  "error: overflow at 0x7ffe000012 in /tmp/tmp12/x after 0.12s" },
		{ "FAIL part 1", "FAIL part 2" },
		{ "FAIL a\nFAIL b", "FAIL a\nFAIL c" },
		{ "FAIL: got 0xff, not 12345", "FAIL: got 0xfe, not 12345" },
		{ "/project/a.c:3:1: error: no b", "/project/b.c:3:1: error: no b" },
		{ "too big\nmake: *** [Makefile:2: test] Error 1", "too small\nmake: *** [Makefile:2: test] Error 1" },
		{ "--- FAIL: TestA (0.00s)\n    a_test.go:4: no", "--- FAIL: TestA (0.00s)\n    a_test.go:9: no" },
		{ "not ok 1 should be equal", "not ok 2 should be equal" },
		{ "  ● Test suite failed to run\n SyntaxError: a", "  ● Test suite failed to run\n TypeError: b" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(DIFFERENT); i++)
		g_assert_false(same_class(DIFFERENT[i][0], DIFFERENT[i][1]));
}

static void test_the_failing_part_need_not_be_the_tail(void)
{
	g_autofree char *log = capture("minimist", ".fail");
	g_autofree char *part = output_failing_part(log, strlen(log), 4096);
	EACH_STRING (expected, ((const char *[]){ "not ok 29", "not ok 38", "not ok 50", "not ok 51", "not ok 102",
	                                          "{ k: 'a=b', _: [] }", "# fail  5", NULL }))
		g_assert_nonnull(strstr(part, expected));
}

static void test_the_failing_part_has_no_passing_tests(void)
{
	g_autoptr(GString) log = g_string_new("TAP version 13\n");
	for (int i = 1; i <= 20; i++)
		g_string_append_printf(log, "# Subtest: fine\nok %d - fine\n  ---\n  duration_ms: 1.2\n  ...\n", i);
	const char *failure =
	        "what it printed\n\n# Subtest: walrus\nnot ok 21 - walrus\n  ---\n  expected: 3\n  ...\n# fail 1\n";
	g_string_append(log, failure);
	g_autofree char *part = output_failing_part(log->str, log->len, 12000);
	g_autofree char *expected = g_strconcat("TAP version 13\n[passing tests]\n", failure, NULL);
	g_assert_cmpstr(part, ==, expected);
}

static void test_the_failing_part_without_a_known_failure_is_the_tail(void)
{
	const char *log = "first line\nsecond line\nthird line\nlast line\n";
	g_autofree char *tail = output_failing_part(log, strlen(log), 30),
	                *whole = output_failing_part(log, strlen(log), 99);
	g_assert_cmpstr(tail, ==, "[...]\nthird line\nlast line\n");
	g_assert_cmpstr(whole, ==, log);
}

/* Pieces of real output, cut anywhere and mixed with any bytes. */
static void test_any_bytes_give_a_sound_answer(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (int round = 0; round < 300; round++) {
		g_autoptr(GString) text = g_string_new(NULL);
		for (int piece = 0; piece < 4; piece++) {
			g_autofree char *real =
			        capture(PAIRS[g_rand_int_range(random, 0, G_N_ELEMENTS(PAIRS))].capture, ".fail");
			g_string_append(text, real + g_rand_int_range(random, 0, (int)strlen(real)));
			g_string_insert_c(text, g_rand_int_range(random, 0, (int)text->len), (char)g_rand_int(random));
		}
		g_auto(OutputReading) reading = output_read(text->str, text->len, NULL);
		g_assert_true(*reading.error_class && g_utf8_validate(reading.error_class, -1, NULL));
		g_assert_null(strchr(reading.error_class, '\n'));
		g_assert_cmpuint(strlen(reading.error_class), <, 100);
		g_assert_true(reading.tests_passed >= 0 && reading.tests_failed >= 0);
		size_t room = (size_t)round * 7;
		g_autofree char *part = output_failing_part(text->str, text->len, room);
		g_assert_true(strlen(part) <= MAX(room, strlen("...")) && g_utf8_validate(part, -1, NULL));
	}
}

static void test_metric(void)
{
	static const struct {
		const char *text;
		int64_t micros;
	} CASES[] = {
		{ "score=99\r\nscore=89\r\n", 89000000 },
		{ "score=\x1b[32m-0.25\x1b[0m", -250000 },
		{ "\xff\nscore=1,234.5", 1234500000 },
		{ "score=1,5", 1500000 },
		{ "score=1e-3", 1000 },
		{ "score=12ms", 12000000 },
		{ "score=nan", NONE },
		{ "score=1e99", NONE },
		{ "score=1\nscore=none", NONE },
		{ "", NONE },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		int64_t micros;
		bool found = output_metric(CASES[i].text, strlen(CASES[i].text), "^score=(\\S+)$", &micros);
		g_assert_cmpint(found ? micros : NONE, ==, CASES[i].micros);
	}
}

static void add_each(const Expected *cases, size_t count, GTestDataFunc test)
{
	for (size_t i = 0; i < count; i++) {
		g_autofree char *name = g_strconcat("/output/captured/", cases[i].capture, NULL);
		g_test_add_data_func(name, &cases[i], test);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add_each(PAIRS, G_N_ELEMENTS(PAIRS), test_pair);
	add_each(SINGLES, G_N_ELEMENTS(SINGLES), test_single);
	g_test_add_func("/output/suites-add-up", test_suites_add_up);
	g_test_add_func("/output/unknown-tool", test_an_unknown_tool);
	g_test_add_func("/output/no-test", test_what_only_a_failing_run_counts_is_no_test);
	g_test_add_func("/output/class/same", test_the_same_failure_has_the_same_class);
	g_test_add_func("/output/class/different", test_another_failure_has_another_class);
	g_test_add_func("/output/failing-part/middle", test_the_failing_part_need_not_be_the_tail);
	g_test_add_func("/output/failing-part/no-passes", test_the_failing_part_has_no_passing_tests);
	g_test_add_func("/output/failing-part/tail", test_the_failing_part_without_a_known_failure_is_the_tail);
	g_test_add_func("/output/any-bytes", test_any_bytes_give_a_sound_answer);
	g_test_add_func("/output/metric", test_metric);
	return g_test_run();
}
