#include "base/text.h"
#include "output/error_class.h"
#include "output/name_list.h"
#include "output/output.h"

/* What one tool said, summed over all its suites. */
typedef struct {
	int64_t counts[COUNT_KINDS];
	int64_t not_tests;
	unsigned meanings; /* of all its lines */
} Report;

typedef struct {
	Report reports[TOOL_COUNT];
	ToolId quoting;
	int64_t failure_lines;
	Clues clues;
	GPtrArray *names;
} Reader;

static bool begins_with_failure(const char *text)
{
	text += strspn(text, " \t");
	return g_str_has_prefix(text, "FAIL") || g_ascii_strncasecmp(text, "error", strlen("error")) == 0;
}

static void read_line(const Line *line, void *data)
{
	Reader *reader = data;
	clues_add(&reader->clues, line);
	reader->failure_lines += !(line->meaning & LINE_NOISE) && begins_with_failure(line->text);
	if (reader->quoting && reader->quoting != line->tool && !(line->meaning & LINE_CUT))
		return;
	if (line->meaning & (LINE_QUOTES | LINE_REPORTS))
		reader->quoting = line->meaning & LINE_QUOTES ? line->tool : TOOL_UNKNOWN;

	if (line->meaning & LINE_NAMES && line->match.name) {
		g_autofree char *name = g_strndup(line->match.name, line->match.name_length);
		if (!g_ptr_array_find_with_equal_func(reader->names, name, g_str_equal, NULL) &&
		    reader->names->len < OUTPUT_MAX_NAMES)
			g_ptr_array_add(reader->names, g_steal_pointer(&name));
	}
	Report *report = &reader->reports[line->tool];
	report->meanings |= line->meaning;
	for (size_t kind = 0; kind < COUNT_KINDS; kind++)
		report->counts[kind] += line->match.counts[kind];
	report->counts[COUNT_PASSED] += (line->meaning & LINE_PASSED) != 0;
	report->counts[COUNT_FAILED] += (line->meaning & LINE_FAILED) != 0;
	report->counts[COUNT_SKIPPED] += (line->meaning & LINE_SKIPPED) != 0;
	report->counts[COUNT_ERRORS] += (line->meaning & LINE_ERROR) != 0;
	report->not_tests += (line->meaning & LINE_NOT_A_TEST) != 0;
}

static bool has_reported(const Reader *reader, ToolId tool)
{
	return reader->reports[tool].meanings & LINE_REPORTS;
}

/* Whether a run in which every test passes would give a count to compare with this one. */
static bool count_is_comparable(const Reader *reader, ToolId tool)
{
	if (TOOLS[tool].has_no_summary && reader->reports[TOOL_UNKNOWN].meanings & LINE_CUT)
		return false;
	return TOOLS[tool].counting == COUNTS_ALWAYS ||
	       (TOOLS[tool].counting == COUNTS_IF_VERBOSE && reader->reports[tool].meanings & LINE_VERBOSE);
}

static void add_tests(OutputReading *reading, const Report *report)
{
	const int64_t *counts = report->counts;
	int64_t listed = counts[COUNT_TOTAL] ? counts[COUNT_TOTAL] - counts[COUNT_SKIPPED]
	                                     : counts[COUNT_PASSED] + counts[COUNT_FAILED];
	int64_t run = MAX(listed - report->not_tests, 0);
	int64_t passed = CLAMP(listed - counts[COUNT_FAILED], 0, run);
	reading->counts_tests = true;
	reading->tests_run += run;
	reading->tests_skipped += counts[COUNT_SKIPPED];
	reading->tests_passed += passed;
	reading->tests_failed += run - passed;
}

/* Sums the tools' reports, and says whether the run broke before all its tests had run. */
static bool add_reports(OutputReading *reading, const Reader *reader)
{
	unsigned of_reporters = 0, of_all = reader->reports[TOOL_UNKNOWN].meanings;
	for (ToolId tool = TOOL_UNKNOWN + 1; tool < TOOL_COUNT; tool++) {
		const Report *report = &reader->reports[tool];
		of_all |= report->meanings;
		if (!has_reported(reader, tool) || has_reported(reader, TOOLS[tool].part_of))
			continue;
		of_reporters |= report->meanings;
		if (!reading->reporter)
			reading->reporter = TOOLS[tool].name;
		reading->failures += report->counts[COUNT_FAILED] + report->counts[COUNT_ERRORS];
		if (tool < TOOL_TSC)
			reading->has_summary = true;
		else
			reading->build_errors += report->counts[COUNT_ERRORS];
		if (count_is_comparable(reader, tool))
			add_tests(reading, report);
	}
	return (reading->reporter ? of_reporters : of_all) & LINE_BROKE;
}

static bool only_linters_reported(const Reader *reader)
{
	bool any = false;
	for (ToolId tool = TOOL_UNKNOWN + 1; tool < TOOL_COUNT; tool++) {
		if (has_reported(reader, tool) && !TOOLS[tool].lints)
			return false;
		any |= has_reported(reader, tool);
	}
	return any;
}

OutputReading output_read(const char *text, size_t size, const char *project_root)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	Reader reader = { .names = names };
	g_autofree char *printable = text_printable(size ? text : "", (gssize)size);
	reporters_scan(printable, read_line, &reader);

	OutputReading reading = { 0 };
	bool broke = add_reports(&reading, &reader);
	if (!reading.reporter)
		reading.failures = reader.failure_lines;
	bool ran_nothing = !reading.reporter || (reading.counts_tests && reading.tests_run == 0);
	reading.has_failures = !broke && (reading.failures > 0 || !ran_nothing);
	if (!reading.has_failures)
		reading.failures = 0;
	bool tests_pass = !broke && reading.tests_run > 0 && reading.tests_failed == 0;
	reading.no_test_fails = tests_pass || only_linters_reported(&reader);
	reading.error_class = clues_to_class(&reader.clues, broke, project_root);
	reading.broke = broke || reading.build_errors > 0;
	name_list_add(&reading.failing_tests, names);
	reading.names_all_failures = reading.has_summary && !reading.broke && names->len >= reading.failures;
	return reading;
}

void output_reading_clear(OutputReading *reading)
{
	g_free(reading->error_class);
	g_strfreev(reading->failing_tests);
	g_strfreev(reading->passing_tests);
	g_strfreev(reading->skipped_tests);
	g_strfreev(reading->failing_files);
	*reading = (OutputReading){ 0 };
}
