#include "base/text.h"
#include "output/error_class.h"
#include "output/failing_files.h"
#include "output/name_list.h"
#include "output/nesting.h"
#include "output/output.h"
#include "output/test_list.h"

enum {
	STOPS_TESTS = LINE_BROKE | LINE_CRASHED,
};

/* What one tool said, summed over all its suites. */
typedef struct {
	int64_t counts[COUNT_KINDS];
	unsigned meanings;       /* of all its lines */
	unsigned package_faults; /* STOPS_TESTS since its last package, which that package's line confirms or not */
	bool has_packages;
	TestList *tests; /* NULL until it has a line */

	/* Line numbers, or 0. */
	size_t last_fault;
	size_t last_summary;
	size_t previous_summary;
} ToolReport;

typedef struct {
	ToolReport reports[TOOL_COUNT];
	Nesting *nesting;
	GPtrArray *packages; /* in which tests ran */
	FailingFiles *files;
	Clues clues;
	int64_t failure_lines;
	GHashTable *diagnostics; /* their lines, borrowed: some builds print each twice */
	int64_t counted_build_errors;
	int64_t unloaded_files;
	ToolId last_to_close;
	size_t last_start; /* the line of the last banner or command before that summary */
	size_t pending_start;
} OutputReader;

static bool begins_with_failure(const char *text)
{
	text += strspn(text, " \t");
	return g_str_has_prefix(text, "FAIL") || g_ascii_strncasecmp(text, "error", strlen("error")) == 0;
}

static TestList *tests_of(OutputReader *reader, ToolId tool)
{
	ToolReport *report = &reader->reports[tool];
	if (!report->tests)
		report->tests = test_list_new(tool);
	return report->tests;
}

/* The package's own line has the last word on the tests in it. */
static void close_package(ToolReport *report, const Line *line)
{
	int64_t failing = test_list_close_package(report->tests, line);
	report->has_packages = true;
	if (line->meaning & LINE_PASSED) {
		report->counts[COUNT_FAILED] -= failing;
		report->counts[COUNT_PASSED] += failing;
		report->package_faults = 0;
	} else if (failing == 0) {
		report->counts[COUNT_ERRORS]++;
	}
	report->meanings |= report->package_faults;
	report->package_faults = 0;
}

static void count_line(ToolReport *report, const Line *line)
{
	for (size_t kind = 0; kind < COUNT_KINDS; kind++)
		report->counts[kind] += line->match.counts[kind];
	report->counts[COUNT_ERRORS] += (line->meaning & LINE_ERROR) != 0;
	if (line->meaning & LINE_COUNTED) {
		report->counts[COUNT_PASSED] += (line->meaning & LINE_PASSED) != 0;
		report->counts[COUNT_FAILED] += (line->meaning & LINE_FAILED) != 0;
		report->counts[COUNT_SKIPPED] += (line->meaning & LINE_SKIPPED) != 0;
	}
	report->meanings |= line->meaning & ~(unsigned)STOPS_TESTS;
	report->package_faults |= line->meaning & STOPS_TESTS;
}

static void note_order(OutputReader *reader, ToolReport *report, const Line *line)
{
	const int64_t *counts = line->match.counts;
	bool is_counted_failure = line->meaning & LINE_COUNTED && line->meaning & LINE_FAILED;
	if (counts[COUNT_FAILED] || counts[COUNT_ERRORS] || is_counted_failure ||
	    line->meaning & (LINE_ERROR | LINE_BROKE))
		report->last_fault = line->number;
	if (line->meaning & (LINE_OPENS | LINE_COMMAND))
		reader->pending_start = line->number;
	if (line->meaning & LINE_CLOSES) {
		report->previous_summary = report->last_summary;
		report->last_summary = line->number;
		reader->last_to_close = line->tool;
		reader->last_start = reader->pending_start;
	}
}

static void count_build_errors(OutputReader *reader, const Line *line)
{
	reader->unloaded_files += (line->meaning & LINE_UNLOADED) != 0;
	if (!(line->meaning & LINE_BUILD_ERROR))
		return;
	/* cargo counts the same errors once for the library and, if it gets that far, again for its tests. */
	if (line->match.counts[COUNT_ERRORS] > 0)
		reader->counted_build_errors = MAX(reader->counted_build_errors, line->match.counts[COUNT_ERRORS]);
	else
		g_hash_table_add(reader->diagnostics, (char *)line->text);
}

static void read_line(const Line *line, void *data)
{
	OutputReader *reader = data;
	clues_add(&reader->clues, line);
	failing_files_add_line(reader->files, line);
	reader->failure_lines += !(line->meaning & LINE_NOISE) && begins_with_failure(line->text);
	if (nesting_quotes(reader->nesting, line))
		return;

	ToolReport *report = &reader->reports[line->tool];
	count_line(report, line);
	note_order(reader, report, line);
	count_build_errors(reader, line);
	if (!tool_runs_tests(line->tool))
		return;
	TestList *tests = tests_of(reader, line->tool);
	if (line->naming == NAME_PACKAGE) {
		close_package(report, line);
		g_ptr_array_add(reader->packages, g_strndup(line->match.name, line->match.name_length));
	} else {
		test_list_add_line(tests, line);
	}
	/* node:test names a file that did not load in a line of TAP. */
	if (line->naming == NAME_WITHDRAWN)
		test_list_add_line(tests_of(reader, TOOL_TAP), line);
	g_autofree char *file = line->meaning & (LINE_FAILED | LINE_UNLOADED) ? test_list_file(tests, line) : NULL;
	if (file)
		failing_files_add(reader->files, file);
}

static bool has_reported(const OutputReader *reader, ToolId tool)
{
	return reader->reports[tool].meanings & LINE_REPORTS;
}

static bool is_reporter(const OutputReader *reader, ToolId tool)
{
	return has_reported(reader, tool) && !has_reported(reader, TOOLS[tool].part_of);
}

static bool was_cut(const OutputReader *reader)
{
	return reader->reports[TOOL_UNKNOWN].meanings & LINE_CUT;
}

static int64_t faults_of(const ToolReport *report)
{
	return report->counts[COUNT_FAILED] + report->counts[COUNT_ERRORS];
}

/* Whether a run in which every test passes would give a count to compare with this one. */
static bool count_is_comparable(const OutputReader *reader, ToolId tool)
{
	const ToolReport *report = &reader->reports[tool];
	if (TOOLS[tool].counts_lines && was_cut(reader))
		return false;
	if (TOOLS[tool].counting != COUNTS_IF_VERBOSE)
		return TOOLS[tool].counting == COUNTS_ALWAYS;
	return report->meanings & LINE_VERBOSE || (report->meanings & LINE_NO_TESTS && !report->has_packages);
}

static GPtrArray *names_of(OutputReader *reader, ToolId tool, unsigned outcome)
{
	GPtrArray *names = test_list_names(tests_of(reader, tool), outcome);
	if (tool == TOOL_NODE)
		g_ptr_array_extend_and_steal(names, test_list_names(tests_of(reader, TOOL_TAP), outcome));
	return names;
}

/* Removes the names that are in `excluded` (or NULL), and those that came before. */
static GPtrArray *distinct_names(const GPtrArray *names, const GPtrArray *excluded)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	EACH (char, name, excluded)
		g_hash_table_add(seen, name);
	GPtrArray *distinct = g_ptr_array_new_with_free_func(g_free);
	EACH (char, name, names) {
		if (g_hash_table_add(seen, name))
			g_ptr_array_add(distinct, g_strdup(name));
	}
	return distinct;
}

/* A parent fails with its subtest, so a person who accepts the subtest's failure should not have to name both. */
static GPtrArray *without_parents(const GPtrArray *names, const char *joiner)
{
	g_autoptr(GHashTable) parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	EACH (char, name, names) {
		for (const char *at = strstr(name, joiner); at; at = strstr(at + 1, joiner))
			g_hash_table_add(parents, g_strndup(name, (size_t)(at - name)));
	}
	GPtrArray *leaves = g_ptr_array_new_with_free_func(g_free);
	EACH (char, name, names) {
		if (!g_hash_table_contains(parents, name))
			g_ptr_array_add(leaves, g_strdup(name));
	}
	return leaves;
}

/* The failing tests of a runner, each once. `names_all` says whether every fault that it counts was named. */
static GPtrArray *failing_names(OutputReader *reader, ToolId tool, bool *names_all)
{
	int64_t faults = faults_of(&reader->reports[tool]);
	g_autoptr(GPtrArray) names = names_of(reader, tool, LINE_FAILED);
	*names_all = names->len >= faults;
	/* They passed when they were tried again. */
	if (faults == 0 && reader->reports[tool].meanings & LINE_CLOSES)
		g_ptr_array_set_size(names, 0);
	/* A name that comes twice is two tests only if the count needs it to be. */
	g_autoptr(GPtrArray) distinct = distinct_names(names, NULL);
	GPtrArray *failing = TOOLS[tool].has_unique_names || distinct->len >= faults ? distinct : names;
	if (tool == TOOL_GO)
		return without_parents(failing, "/");
	if (tool == TOOL_NODE || tool == TOOL_TAP)
		return without_parents(failing, " > ");
	return g_ptr_array_ref(failing);
}

/* `named` is the number of failing tests if their names tell it, else 0. Returns the number that passed. */
static int64_t add_counts(OutputReading *reading, OutputReader *reader, ToolId tool, int64_t named)
{
	const ToolReport *report = &reader->reports[tool];
	const int64_t *counts = report->counts;
	int64_t listed = counts[COUNT_TOTAL] ? counts[COUNT_TOTAL] - counts[COUNT_SKIPPED]
	                                     : counts[COUNT_PASSED] + counts[COUNT_FAILED];
	int64_t run = MAX(listed - test_list_not_tests(tests_of(reader, tool)), 0);
	int64_t passed = CLAMP(named ? run - named : listed - counts[COUNT_FAILED], 0, run);
	int64_t failed = run - passed;
	if (!(report->meanings & LINE_BROKE))
		failed = MAX(failed, MIN(counts[COUNT_FAILED], 1)) + counts[COUNT_ERRORS];
	reading->tests_failed += failed;
	reading->tests_skipped += counts[COUNT_SKIPPED];
	if (count_is_comparable(reader, tool)) {
		reading->counts_tests = true;
		reading->tests_run += run;
		reading->tests_passed += passed;
	}
	return passed;
}

/* Adds one test runner's counts and names. Returns whether it named all its passing tests. */
static bool add_runner(OutputReading *reading, OutputReader *reader, ToolId tool)
{
	const Tool *runner = &TOOLS[tool];
	bool names_all = false;
	g_autoptr(GPtrArray) failing = failing_names(reader, tool, &names_all);
	/* Such a runner's summary counts each failing subtest. */
	bool names_count = names_all && runner->has_unique_names && reader->reports[tool].counts[COUNT_ERRORS] == 0;
	int64_t passed = add_counts(reading, reader, tool, names_count ? failing->len : 0);
	names_all &= name_list_add(&reading->failing_tests, failing);
	if (!names_all || (runner->has_many_summaries && was_cut(reader)))
		reading->names_all_failures = false;

	g_autoptr(GPtrArray) skipped = names_of(reader, tool, LINE_SKIPPED);
	name_list_add_new(&reading->skipped_tests, skipped);
	g_autoptr(GPtrArray) listed = names_of(reader, tool, LINE_PASSED);
	g_autoptr(GPtrArray) passing =
	        runner->has_unique_names ? distinct_names(listed, failing) : g_ptr_array_ref(listed);
	/* A line of plain TAP is an assertion, whose name may be another when it fails. */
	if (tool == TOOL_TAP || !count_is_comparable(reader, tool) || passing->len < passed)
		return false;
	return name_list_add(&reading->passing_tests, passing);
}

static bool ran_to_its_summary(const OutputReader *reader, ToolId tool)
{
	const ToolReport *report = &reader->reports[tool];
	const int64_t *counts = report->counts;
	if (!(report->meanings & LINE_CLOSES) || report->meanings & LINE_CRASHED)
		return false;
	return was_cut(reader) ||
	       counts[COUNT_PLANNED] <= counts[COUNT_PASSED] + counts[COUNT_FAILED] + counts[COUNT_SKIPPED];
}

/* Sums the tools' reports, and says whether the run broke before all its tests had run. */
static bool add_reports(OutputReading *reading, OutputReader *reader)
{
	unsigned of_reporters = 0, of_all = 0;
	int runners = 0;
	bool all_finished = !nesting_has_unfinished_run(reader->nesting), names_all_passing = true;
	reading->names_all_failures = true;
	for (ToolId tool = TOOL_UNKNOWN; tool < TOOL_COUNT; tool++) {
		ToolReport *report = &reader->reports[tool];
		report->meanings |= report->package_faults;
		of_all |= report->meanings;
		if (!is_reporter(reader, tool))
			continue;
		of_reporters |= report->meanings;
		if (!reading->reporter)
			reading->reporter = TOOLS[tool].name;
		reading->failures += faults_of(report);
		if (tool_runs_tests(tool)) {
			runners++;
			reading->stopped_early |= (report->meanings & (LINE_STOPS | LINE_WENT_ON)) == LINE_STOPS;
			all_finished &= ran_to_its_summary(reader, tool);
			names_all_passing &= add_runner(reading, reader, tool);
		} else if (faults_of(report) > 0) {
			reading->names_all_failures = false;
		}
	}
	reading->has_summary = runners > 0 && all_finished;
	if (runners == 1 && reader->packages->len > 0 && reader->packages->len <= OUTPUT_MAX_NAMES && !was_cut(reader))
		name_list_add_new(&reading->packages, reader->packages);
	reading->stopped_early |= reader->reports[TOOL_UNKNOWN].meanings & LINE_STOPS && reading->tests_failed > 0;
	if (!names_all_passing)
		g_clear_pointer(&reading->passing_tests, g_strfreev);
	return (reading->reporter ? of_reporters : of_all) & LINE_BROKE;
}

static bool only_linters_reported(const OutputReader *reader)
{
	bool any = false;
	for (ToolId tool = TOOL_UNKNOWN + 1; tool < TOOL_COUNT; tool++) {
		if (has_reported(reader, tool) && !TOOLS[tool].lints)
			return false;
		any |= has_reported(reader, tool);
	}
	return any;
}

static bool last_run_failed(const OutputReader *reader)
{
	const Tool *runner = &TOOLS[reader->last_to_close];
	const ToolReport *report = &reader->reports[reader->last_to_close];
	if (runner->has_many_summaries)
		return faults_of(report) > 0 || report->meanings & LINE_BROKE;
	if (runner->fails_after_summary && report->previous_summary > 0)
		return report->last_fault >= report->last_summary;
	return report->last_fault > report->previous_summary;
}

static bool failures_may_be_quoted(const OutputReader *reader)
{
	size_t first_fault = SIZE_MAX, last_fault = 0;
	for (ToolId tool = TOOL_UNKNOWN + 1; tool < TOOL_COUNT; tool++) {
		const ToolReport *report = &reader->reports[tool];
		bool has_fault = faults_of(report) > 0 || report->meanings & LINE_BROKE;
		if (!tool_runs_tests(tool) || !is_reporter(reader, tool) || !has_fault)
			continue;
		first_fault = MIN(first_fault, report->last_fault);
		last_fault = MAX(last_fault, report->last_fault);
	}
	if (last_fault == 0 || last_run_failed(reader))
		return false;
	return reader->last_start < first_fault && last_fault < reader->reports[reader->last_to_close].last_summary;
}

static void conclude(OutputReading *reading, OutputReader *reader, const char *project_root)
{
	bool broke = add_reports(reading, reader);
	if (!reading->reporter)
		reading->failures = reader->failure_lines;
	bool ran_nothing = !reading->reporter || (reading->counts_tests && reading->tests_run == 0);
	reading->has_failures = !broke && (reading->failures > 0 || !ran_nothing);
	if (!reading->has_failures)
		reading->failures = 0;
	bool tests_pass = !broke && reading->tests_run > 0 && reading->tests_failed == 0;
	reading->no_test_fails = tests_pass || only_linters_reported(reader);

	reading->build_errors =
	        g_hash_table_size(reader->diagnostics) + reader->counted_build_errors + reader->unloaded_files;
	reading->broke = broke || (reading->build_errors > 0 && !reading->has_summary);
	if (!reading->has_summary || reading->broke)
		reading->names_all_failures = false;
	bool any_summary = tool_runs_tests(reader->last_to_close) && is_reporter(reader, reader->last_to_close);
	reading->summary_fails = (any_summary || reading->has_summary) && (reading->tests_failed > 0 || reading->broke);
	reading->summary_expected =
	        reading->has_summary && (reading->counts_tests || !TOOLS[reader->last_to_close].may_pass_silently);
	reading->may_go_on = reader->reports[reader->last_to_close].has_packages;
	reading->failures_may_be_quoted = reading->summary_fails && failures_may_be_quoted(reader);
	if (reading->broke || reading->failures > 0)
		failing_files_finish(reader->files, &reading->failing_files);
	g_autofree char *places = reading->failing_tests ? failing_files_places_in_tests(reader->files) : NULL;
	reading->error_class = clues_to_class(&reader->clues, broke, places, project_root);
}

OutputReading output_read(const char *text, size_t size, const char *project_root)
{
	g_autofree char *printable = text_printable(size ? text : "", (gssize)size);
	g_autoptr(Nesting) nesting = nesting_new(printable);
	g_autoptr(FailingFiles) files = failing_files_new(project_root);
	g_autoptr(GHashTable) diagnostics = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) packages = g_ptr_array_new_with_free_func(g_free);
	OutputReader reader = { .nesting = nesting, .packages = packages, .files = files, .diagnostics = diagnostics };
	reporters_scan(printable, read_line, &reader);

	OutputReading reading = { 0 };
	conclude(&reading, &reader, project_root);
	for (ToolId tool = TOOL_UNKNOWN; tool < TOOL_COUNT; tool++)
		g_clear_pointer(&reader.reports[tool].tests, test_list_free);
	return reading;
}

void output_reading_clear(OutputReading *reading)
{
	g_free(reading->error_class);
	g_strfreev(reading->failing_tests);
	g_strfreev(reading->passing_tests);
	g_strfreev(reading->skipped_tests);
	g_strfreev(reading->packages);
	g_strfreev(reading->failing_files);
	*reading = (OutputReading){ 0 };
}
