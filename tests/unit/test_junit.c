#include "base/text.h"
#include "output/output.h"

typedef struct {
	const char *capture;
	int64_t passed, skipped;
	const char *failing; /* joined by " | " */
	const char *file;    /* one of the failing files */
} Results;

static const Results CAPTURED[] = {
	{ "pytest9", 2, 1, "tests.test_calc.Twice.test_doubles | tests.test_calc.test_sums", "tests/test_calc.py" },
	{ "surefire", 1, 1, "AddTest.sum", "AddTest.java" },
	{ "gradle", 1, 1, "AddTest.sum", "AddTest.java" },
	{ "jest", 2, 1, "add sums | doubles", "/project/test/add.test.js" },
	{ "node", 2, 1, "add > sums | doubles", "/project/test/add.test.js" },
	{ "nextest", 2, 0, "calc.sum | calc::twice.double", "tests/twice.rs" },
	{ "ctest4", 2, 2, "adds_1 | adds_2" },
	{ "phpunit", 2, 1, "AddTest.testDivides | AddTest.testSum with data set #0", "/project/tests/AddTest.php" },
	{ "nextest-green", 1, 0 },
	{ "node-green", 1, 1 },
};

static char *capture(const char *name)
{
	g_autofree char *file = g_strconcat(name, ".xml", NULL);
	g_autofree char *path = g_test_build_filename(G_TEST_DIST, "output", file, NULL);
	char *text;
	g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
	return text;
}

static void add(OutputReading *reading, const char *text)
{
	g_autoptr(GError) error = NULL;
	bool added = output_add_junit(reading, text, strlen(text), "out.xml", &error);
	g_assert_no_error(error);
	g_assert_true(added);
}

static void add_capture(OutputReading *reading, const char *name)
{
	g_autofree char *text = capture(name);
	add(reading, text);
}

static void test_captured(const void *data)
{
	const Results *expected = data;
	g_auto(OutputReading) reading = { 0 };
	add_capture(&reading, expected->capture);
	g_autofree char *failing = reading.failing_tests ? g_strjoinv(" | ", reading.failing_tests) : NULL;
	g_assert_cmpstr(failing, ==, expected->failing);
	g_assert_cmpint(reading.tests_failed, ==, (int64_t)strings_count(reading.failing_tests));
	g_assert_cmpint(reading.tests_passed, ==, expected->passed);
	g_assert_cmpint((int64_t)strings_count(reading.passing_tests), ==, expected->passed);
	g_assert_cmpint(reading.tests_skipped, ==, expected->skipped);
	g_assert_true(reading.has_summary && reading.counts_tests && reading.names_all_failures && !reading.broke);
	g_assert_true(expected->file ? strings_contain(reading.failing_files, expected->file) : !reading.failing_files);
}

static void test_files_add_up(void)
{
	g_auto(OutputReading) reading = { 0 };
	add_capture(&reading, "ctest4");
	add_capture(&reading, "ctest4");
	g_assert_cmpint(reading.tests_run, ==, 8);
	g_assert_true(strings_contain(reading.failing_tests, "adds_1 #2") && reading.names_all_failures);
	add_capture(&reading, "pytest9-broken");
	add_capture(&reading, "node-green");
	g_assert_true(reading.broke && reading.build_errors == 1 && !reading.names_all_failures);
	g_assert_cmpint(reading.tests_run, ==, 9);
}

static void test_a_failure_outside_any_test_is_one(void)
{
	static const char *const TEXTS[] = {
		"<testsuite errors='1'><testcase name='a'/></testsuite>",
		"<testsuites failures='1'><testsuite><testcase name='a'/></testsuite></testsuites>",
		"<testsuite><testcase name='a'/><error>setup</error></testsuite>",
		NULL,
	};
	EACH_STRING (text, TEXTS) {
		g_auto(OutputReading) reading = { 0 };
		add(&reading, text);
		g_assert_true(reading.tests_failed == 1 && !reading.names_all_failures);
	}
}

static void test_stray_bytes_do_no_harm(void)
{
	g_auto(OutputReading) reading = { 0 };
	add(&reading, "<?xml version='1.0'?>\r\n<testsuite><testcase name='a&#10;&#27;[31mb'>"
	              "<failure>caf\xe9 &#0;&#55357;&#56832;&#xd83d;</failure></testcase></testsuite>\r\n");
	g_assert_cmpstr(reading.failing_tests[0], ==, "a b");
}

static void assert_refused(const char *text, size_t size, const char *code)
{
	g_auto(OutputReading) reading = { 0 };
	g_autoptr(GError) error = NULL;
	g_assert_false(output_add_junit(&reading, text, size, "out.xml", &error));
	g_assert_cmpstr(error_code(error), ==, code);
	g_assert_nonnull(strstr(error->message, "out.xml"));
	g_assert_false(reading.has_summary);
}

static void test_a_bad_file_says_what_is_wrong(void)
{
	static const char *const BAD[][2] = {
		{ "", "results-empty" },
		{ " \r\n", "results-empty" },
		{ "<html></html>", "results-not-junit" },
		{ "{\"tests\": 3}", "results-not-junit" },
		{ "<testsuite><testcase></testsuite>", "results-not-junit" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(BAD); i++)
		assert_refused(BAD[i][0], strlen(BAD[i][0]), BAD[i][1]);
	g_autofree char *whole = g_strchomp(capture("pytest9"));
	for (size_t size = 1; size < strlen(whole); size++)
		assert_refused(whole, size, "results-cut-off");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(CAPTURED); i++) {
		g_autofree char *name = g_strconcat("/junit/captured/", CAPTURED[i].capture, NULL);
		g_test_add_data_func(name, &CAPTURED[i], test_captured);
	}
	g_test_add_func("/junit/files-add-up", test_files_add_up);
	g_test_add_func("/junit/outside-a-test", test_a_failure_outside_any_test_is_one);
	g_test_add_func("/junit/stray-bytes", test_stray_bytes_do_no_harm);
	g_test_add_func("/junit/bad-files", test_a_bad_file_says_what_is_wrong);
	return g_test_run();
}
