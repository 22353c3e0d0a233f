/* Reads JUnit XML. The format has no standard: this follows what the common runners write. */
#include "base/text.h"
#include "output/error_class.h"
#include "output/failing_files.h"
#include "output/name_list.h"
#include "output/output.h"

enum {
	NAME_MAX_BYTES = 400,
};

/* Of several marks on one test case, the last in this order holds. */
typedef enum {
	CASE_PASSED,
	CASE_SKIPPED,
	CASE_FAILED,
	CASE_TO_DO,    /* it may fail */
	CASE_UNLOADED, /* it stands for a file that did not load */
} CaseOutcome;

typedef struct {
	char *name; /* NULL outside a test case */
	char *file;
	CaseOutcome outcome;
} JunitCase;

typedef struct {
	bool is_report;
	GPtrArray *suites; /* the names of the open ones */
	JunitCase open_case;
	GPtrArray *passed, *failed, *skipped, *unloaded;
	FailingFiles *files;
	int64_t declared_failures; /* by the outermost suites */
	int64_t declared_in_all;   /* by the root */
	int64_t listed_failures;
	int64_t suite_errors; /* outside any test case */
} JunitFile;

static void junit_file_clear(JunitFile *file)
{
	g_free(file->open_case.name);
	g_free(file->open_case.file);
	GPtrArray *lists[] = { file->suites, file->passed, file->failed, file->skipped, file->unloaded };
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		g_ptr_array_unref(lists[i]);
	failing_files_free(file->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JunitFile, junit_file_clear)

typedef struct {
	const char **names;
	const char **values;
} XmlAttributes;

/* Empty if it is absent. */
static const char *attribute(XmlAttributes attributes, const char *name)
{
	for (size_t i = 0; attributes.names[i]; i++) {
		if (text_equal(attributes.names[i], name))
			return attributes.values[i];
	}
	return "";
}

static int64_t count_attribute(XmlAttributes attributes, const char *name)
{
	const char *digits = attribute(attributes, name);
	return shape_read_number(&digits);
}

static int64_t failures_declared_by(XmlAttributes attributes)
{
	return count_attribute(attributes, "failures") + count_attribute(attributes, "errors");
}

static char *case_name(const JunitFile *file, XmlAttributes attributes)
{
	const char *name = attribute(attributes, "name"), *class_name = attribute(attributes, "classname");
	g_autoptr(GString) full = g_string_new(NULL);
	if (text_equal(class_name, "test")) {
		/* node:test gives every case this class, and nests its suites instead. */
		EACH (char, suite, file->suites)
			g_string_append_printf(full, "%s > ", suite);
	} else if (*class_name && !text_equal(name, class_name)) {
		g_string_append_printf(full, "%s.", class_name);
	}
	g_string_append(full, name);
	g_autofree char *line = text_preview(full->str, full->len);
	return name_shorten(g_strstrip(line));
}

static void open_case(JunitFile *file, XmlAttributes attributes)
{
	JunitCase *test = &file->open_case;
	test->name = case_name(file, attributes);
	test->file = text_preview(attribute(attributes, "file"), NAME_MAX_BYTES);
	const char *status = attribute(attributes, "status");
	test->outcome = CASE_PASSED;
	if (text_equal(status, "disabled") || text_equal(status, "notrun"))
		test->outcome = CASE_SKIPPED;
}

static CaseOutcome outcome_of_failure(XmlAttributes attributes)
{
	const char *message = attribute(attributes, "message");
	/* pytest's words, and node:test's for a file that exited. */
	bool is_node = text_equal(attribute(attributes, "type"), "testCodeFailure");
	if (text_equal(message, "collection failure") || (is_node && text_equal(message, "test failed")))
		return CASE_UNLOADED;
	/* PHPUnit passes a test that asserts nothing, and writes it as an error. */
	if (g_str_has_suffix(attribute(attributes, "type"), "RiskyTestError"))
		return CASE_PASSED;
	return CASE_FAILED;
}

/* A flakyFailure or a flakyError is none: the test passed when it was tried again. */
static bool is_failure(const char *element)
{
	return text_equal(element, "failure") || text_equal(element, "error");
}

static void mark_case(JunitFile *file, const char *element, XmlAttributes attributes)
{
	CaseOutcome outcome = CASE_PASSED;
	if (is_failure(element)) {
		file->listed_failures++;
		file->suite_errors += !file->open_case.name;
		outcome = outcome_of_failure(attributes);
	} else if (text_equal(element, "skipped")) {
		outcome = text_equal(attribute(attributes, "type"), "todo") ? CASE_TO_DO : CASE_SKIPPED;
	}
	file->open_case.outcome = MAX(file->open_case.outcome, outcome);
}

static bool case_failed(const JunitCase *test)
{
	return test->name && (test->outcome == CASE_FAILED || test->outcome == CASE_UNLOADED);
}

static void close_case(JunitFile *file)
{
	JunitCase *test = &file->open_case;
	GPtrArray *lists[] = {
		[CASE_PASSED] = file->passed, [CASE_SKIPPED] = file->skipped,   [CASE_FAILED] = file->failed,
		[CASE_TO_DO] = file->skipped, [CASE_UNLOADED] = file->unloaded,
	};
	g_ptr_array_add(lists[test->outcome], g_steal_pointer(&test->name));
	if (case_failed(test))
		failing_files_add(file->files, test->file);
	g_clear_pointer(&test->file, g_free);
}

static void start_element(GMarkupParseContext *context, const char *element, const char **names, const char **values,
                          void *data, GError **error)
{
	JunitFile *file = data;
	XmlAttributes attributes = { names, values };
	bool is_suite = text_equal(element, "testsuite");
	if (!g_markup_parse_context_get_element_stack(context)->next) {
		file->is_report = is_suite || text_equal(element, "testsuites");
		if (!file->is_report) {
			g_set_error(error, G_MARKUP_ERROR, G_MARKUP_ERROR_UNKNOWN_ELEMENT,
			            "it begins with <%.40s>, not <testsuites> or <testsuite>", element);
			return;
		}
		file->declared_in_all = failures_declared_by(attributes);
	}
	if (is_suite) {
		if (file->suites->len == 0)
			file->declared_failures += failures_declared_by(attributes);
		g_ptr_array_add(file->suites, text_preview(attribute(attributes, "name"), NAME_MAX_BYTES));
	} else if (text_equal(element, "testcase") && !file->open_case.name) {
		open_case(file, attributes);
	} else {
		mark_case(file, element, attributes);
	}
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, void *data,
                        G_GNUC_UNUSED GError **error)
{
	JunitFile *file = data;
	if (text_equal(element, "testsuite"))
		g_ptr_array_set_size(file->suites, (int)file->suites->len - 1);
	else if (text_equal(element, "testcase") && file->open_case.name)
		close_case(file);
}

/* A failure's text is its traceback. */
static void read_text(GMarkupParseContext *context, const char *text, gsize size, void *data,
                      G_GNUC_UNUSED GError **error)
{
	JunitFile *file = data;
	const char *element = g_markup_parse_context_get_element(context);
	if (!case_failed(&file->open_case) || !is_failure(element))
		return;
	g_autofree char *printable = text_printable(text, (gssize)size);
	for (char *rest = printable; rest;)
		failing_files_add_line(file->files, &(Line){ .text = strsep(&rest, "\n"), .meaning = LINE_NAMES });
}

/* To NUL, or to half of a surrogate pair: D800 to DFFF, or 55296 to 57343. Some runners write them. */
static const char FORBIDDEN_REFERENCE[] =
        "&#(?:x?0+|xD[89A-F][\\dA-F]{2}|5529[6-9]|55[3-9]\\d\\d|56\\d{3}|57[0-2]\\d\\d|573[0-3]\\d|5734[0-3]);";

/* What the tests printed is in the file too, in any encoding. */
static char *without_stray_characters(const char *text, size_t size)
{
	g_autofree char *valid = g_utf8_make_valid(size ? text : "", (gssize)size);
	g_autoptr(GRegex) forbidden = g_regex_new(FORBIDDEN_REFERENCE, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	return g_regex_replace_literal(forbidden, valid, -1, 0, "\uFFFD", 0, NULL);
}

static bool parse(JunitFile *file, const char *text, size_t size, const char *name, GError **error)
{
	g_autofree char *xml = without_stray_characters(text, size);
	if (!xml[strspn(xml, " \t\r\n")])
		return fail(error, EXIT_USAGE, "results-empty", "the results file %s is empty", name);

	static const GMarkupParser PARSER = { .start_element = start_element,
		                              .end_element = end_element,
		                              .text = read_text };
	g_autoptr(GMarkupParseContext) context =
	        g_markup_parse_context_new(&PARSER, G_MARKUP_TREAT_CDATA_AS_TEXT, file, NULL);
	g_autoptr(GError) cause = NULL;
	if (!g_markup_parse_context_parse(context, xml, -1, &cause)) {
		g_autofree char *reason = text_preview(cause->message, NAME_MAX_BYTES);
		return fail(error, EXIT_USAGE, "results-not-junit", "the results file %s is not JUnit XML in UTF-8: %s",
		            name, reason);
	}
	if (!g_markup_parse_context_end_parse(context, NULL) || !file->is_report)
		return fail(error, EXIT_USAGE, "results-cut-off",
		            "the results file %s is cut off: the test runner did not finish writing it", name);
	return true;
}

static void set_error_class(OutputReading *reading)
{
	g_autofree Clues *clues = g_new0(Clues, 1);
	EACH_STRING (test, reading->failing_tests)
		clues_add(clues, &(Line){ .text = test, .meaning = LINE_NAMES });
	g_free(reading->error_class);
	reading->error_class = clues_to_class(clues, false, NULL, NULL);
}

static void add_file(OutputReading *reading, const JunitFile *file)
{
	int64_t declared = MAX(file->declared_failures, file->declared_in_all);
	int64_t unnamed = MAX(declared - file->listed_failures, 0) + file->suite_errors;
	bool names_all =
	        unnamed == 0 && file->unloaded->len == 0 && (!reading->reporter || reading->names_all_failures);
	names_all &= name_list_add(&reading->failing_tests, file->failed);
	bool names_all_passing = (int64_t)strings_count(reading->passing_tests) == reading->tests_passed;
	if (!names_all_passing || !name_list_add(&reading->passing_tests, file->passed))
		g_clear_pointer(&reading->passing_tests, g_strfreev);
	name_list_add_new(&reading->skipped_tests, file->skipped);
	failing_files_finish(file->files, &reading->failing_files);
	reading->names_all_failures = names_all;

	reading->reporter = REPORTER_JUNIT;
	reading->has_summary = reading->summary_expected = reading->counts_tests = true;
	reading->tests_passed += file->passed->len;
	reading->tests_failed += file->failed->len + unnamed;
	reading->tests_run = reading->tests_passed + reading->tests_failed;
	reading->tests_skipped += file->skipped->len;
	reading->build_errors += file->unloaded->len;
	reading->broke = reading->build_errors > 0;
	reading->summary_fails = reading->tests_failed > 0 || reading->broke;
	reading->has_failures = !reading->broke && reading->tests_run > 0;
	reading->failures = reading->has_failures ? reading->tests_failed : 0;
	reading->no_test_fails = reading->has_failures && reading->tests_failed == 0;
	set_error_class(reading);
}

bool output_add_junit(OutputReading *reading, const char *text, size_t size, const char *name, GError **error)
{
	g_auto(JunitFile) file = {
		.suites = g_ptr_array_new_with_free_func(g_free),
		.passed = g_ptr_array_new_with_free_func(g_free),
		.failed = g_ptr_array_new_with_free_func(g_free),
		.skipped = g_ptr_array_new_with_free_func(g_free),
		.unloaded = g_ptr_array_new_with_free_func(g_free),
		.files = failing_files_new(NULL),
	};
	if (!parse(&file, text, size, name, error))
		return false;
	add_file(reading, &file);
	return true;
}
