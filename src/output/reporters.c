#include "output/reporters.h"

#include "output/capture.h"

const Tool TOOLS[TOOL_COUNT] = {
	[TOOL_CTEST] = { "CTest", COUNTS_ALWAYS },
	[TOOL_MESON] = { "Meson", COUNTS_ALWAYS },
	[TOOL_MAVEN] = { "Maven", COUNTS_IF_VERBOSE },
	[TOOL_GRADLE] = { "Gradle", COUNTS_NEVER },
	[TOOL_PYTEST] = { "pytest", COUNTS_ALWAYS },
	[TOOL_UNITTEST] = { "unittest", COUNTS_ALWAYS },
	[TOOL_JEST] = { "Jest", COUNTS_ALWAYS },
	[TOOL_VITEST] = { "Vitest", COUNTS_ALWAYS },
	[TOOL_MOCHA] = { "Mocha", COUNTS_ALWAYS },
	[TOOL_NODE] = { "node:test", COUNTS_ALWAYS },
	[TOOL_TAP] = { "TAP", COUNTS_ALWAYS, .has_no_summary = true, .part_of = TOOL_NODE },
	[TOOL_GO] = { "go test", COUNTS_IF_VERBOSE, .has_no_summary = true },
	[TOOL_CARGO] = { "cargo", COUNTS_ALWAYS },
	[TOOL_TSC] = { "tsc", .lints = true },
	[TOOL_ESLINT] = { "ESLint", .lints = true },
	[TOOL_MYPY] = { "mypy", .lints = true },
	[TOOL_RUFF] = { "Ruff", .lints = true, .part_of = TOOL_TSC },
	[TOOL_RUSTC] = { "rustc" },
	[TOOL_JAVAC] = { "javac" },
	[TOOL_GO_BUILD] = { "go build" },
	[TOOL_CC] = { "cc" },
};

enum {
	SUMMARY = LINE_REPORTS,
	WORDY_SUMMARY = LINE_REPORTS | LINE_IN_WORDS,
	FAILED_TEST = LINE_FAILED | LINE_NAMES,
	DIAGNOSTIC = LINE_REPORTS | LINE_ERROR | LINE_NAMES,
	UNLOADED = LINE_BROKE | LINE_NOT_A_TEST,
};

typedef struct {
	ToolId tool;
	const char *shape;
	unsigned meaning;
} Rule;

/* The first rule that fits a line wins. One that begins with a wildcard is tried last, on LINE_TROUBLE alone. */
static const Rule RULES[] = {
	{ TOOL_CTEST, "Test project *", LINE_QUOTES },
	{ TOOL_CTEST, "%d% tests passed, %f tests failed out of %t", SUMMARY },
	{ TOOL_CTEST, "~%d - * (Skipped)*", LINE_SKIPPED | LINE_NOISE },
	{ TOOL_CTEST, "~%d - * (Disabled)*", LINE_NOISE },
	{ TOOL_CTEST, "~%d - @ (Not Run)*", LINE_NAMES | LINE_BROKE },
	{ TOOL_CTEST, "\t~%d - @ (*)*", LINE_NAMES },
	{ TOOL_CTEST, "~%d/%d Test~#%d: * Passed *", LINE_NOISE },

	{ TOOL_MESON, "~%d/%d @ FAIL ~%d.%ds*", LINE_NAMES | LINE_QUOTES },
	{ TOOL_MESON, "Ok:    ~%p~", SUMMARY },
	{ TOOL_MESON, "Fail:    ~%f~", 0 },
	{ TOOL_MESON, "Timeout:    ~%f~", 0 },

	{ TOOL_MAVEN, "[INFO] Running *", LINE_VERBOSE | LINE_QUOTES },
	{ TOOL_MAVEN, "[*] Tests run: *, Time elapsed: *", LINE_NOISE },
	{ TOOL_MAVEN, "[*] Tests run: %t, Failures: *", WORDY_SUMMARY },
	{ TOOL_MAVEN, "Tests run: *, Time elapsed: *", LINE_VERBOSE | LINE_NOISE },
	{ TOOL_MAVEN, "Tests run: %t, Failures: *, Errors: *", WORDY_SUMMARY },
	{ TOOL_MAVEN, "[ERROR] @ Time elapsed: * <<< *", LINE_NAMES },
	{ TOOL_MAVEN, "[ERROR] COMPILATION ERROR*", LINE_BROKE },
	{ TOOL_MAVEN, "[ERROR] *.java:[%d,%d] *", LINE_NAMES },

	{ TOOL_GRADLE, "%t test* completed, *", WORDY_SUMMARY },
	{ TOOL_GRADLE, "> Task *", LINE_NOISE },

	{ TOOL_PYTEST, "=* FAILURES =*", LINE_QUOTES },
	{ TOOL_PYTEST, "=* ERRORS =*", LINE_QUOTES },
	{ TOOL_PYTEST, "=*= %d * in %d.%d*=", WORDY_SUMMARY },
	{ TOOL_PYTEST, "= %d * in %d.%d*=", WORDY_SUMMARY },
	{ TOOL_PYTEST, "=* no tests ran in %d*", SUMMARY },
	{ TOOL_PYTEST, "no tests ran in %d*", SUMMARY },
	{ TOOL_PYTEST, "%d * in %d.%ds", WORDY_SUMMARY },
	{ TOOL_PYTEST, "%d * in %d.%ds (%d:%d:%d)", WORDY_SUMMARY },
	{ TOOL_PYTEST, "_* ERROR collecting @ _*", LINE_NAMES | LINE_BROKE },
	{ TOOL_PYTEST, "ImportError while loading conftest *", LINE_BROKE },
	{ TOOL_PYTEST, "__*_ @ __*", LINE_NAMES },
	{ TOOL_PYTEST, "SUBFAIL*", LINE_NOT_A_TEST },
	{ TOOL_UNITTEST, "FAILED (*=%d)", LINE_IN_WORDS },
	{ TOOL_PYTEST, "FAILED *::@ - *", LINE_NAMES },
	{ TOOL_PYTEST, "FAILED *::@", LINE_NAMES },
	{ TOOL_PYTEST, "E   *", LINE_EXPLAINS },

	{ TOOL_UNITTEST, "Ran %t test* in %d.%ds", SUMMARY },
	{ TOOL_UNITTEST, "OK (*=%d)", LINE_IN_WORDS },
	{ TOOL_UNITTEST, "ERROR: @ (unittest.loader._FailedTest*", LINE_NAMES | UNLOADED },
	{ TOOL_UNITTEST, "ERROR: setUpClass (@)", LINE_NAMES | LINE_BROKE },
	{ TOOL_UNITTEST, "ERROR: setUpModule (@)", LINE_NAMES | LINE_BROKE },
	{ TOOL_UNITTEST, "ERROR: test* (@)*", LINE_NAMES },
	{ TOOL_UNITTEST, "FAIL: test* (@)*", LINE_NAMES },

	{ TOOL_JEST, "Tests: ~%d *total", WORDY_SUMMARY },
	{ TOOL_JEST, "  ● Test suite failed to run", LINE_NAMES | LINE_BROKE },
	{ TOOL_JEST, "  ● Console", LINE_NOISE },
	{ TOOL_JEST, "  ● @", LINE_NAMES },

	{ TOOL_VITEST, " ~Tests  %d * (%d)", WORDY_SUMMARY },
	{ TOOL_VITEST, " ~Tests  no tests", SUMMARY },
	{ TOOL_VITEST, " FAIL  @ [ * ]", LINE_NAMES | LINE_BROKE },
	{ TOOL_VITEST, " FAIL  * > @", LINE_NAMES },

	{ TOOL_MOCHA, "  %p passing (%d*)", SUMMARY },
	{ TOOL_MOCHA, "  %f failing", LINE_EXPLAINS },
	{ TOOL_MOCHA, " ~%d) \"*\" hook*", LINE_NAMES },
	{ TOOL_MOCHA, " ~\"before *\" hook*:", UNLOADED },
	{ TOOL_MOCHA, " ~\"after *\" hook*:", LINE_NOT_A_TEST },
	{ TOOL_MOCHA, "  ~%d) @", LINE_NAMES },
	{ TOOL_MOCHA, "~Exception during run: *", LINE_BROKE },

	{ TOOL_NODE, "# pass %p", 0 },
	{ TOOL_NODE, "# fail %f", 0 },
	{ TOOL_NODE, "# cancelled %f", 0 },
	{ TOOL_NODE, "# duration_ms %d*", SUMMARY },
	{ TOOL_NODE, "  exitCode: %d", UNLOADED },
	{ TOOL_NODE, "ℹ pass %p", 0 },
	{ TOOL_NODE, "ℹ fail %f", 0 },
	{ TOOL_NODE, "ℹ cancelled %f", 0 },
	{ TOOL_NODE, "ℹ duration_ms %d*", SUMMARY },
	{ TOOL_NODE, "  'test failed'", UNLOADED },
	{ TOOL_NODE, "~✖ @ (%d.%dms)", LINE_NAMES },

	{ TOOL_TAP, "TAP version %d", SUMMARY },
	{ TOOL_TAP, "1..%d*", SUMMARY },
	{ TOOL_TAP, "~ok %d*# SKIP*", LINE_NOISE },
	{ TOOL_TAP, "~ok %d*# skip*", LINE_NOISE },
	{ TOOL_TAP, "~ok %d*# TODO*", LINE_NOISE },
	{ TOOL_TAP, "~not ok %d*# TODO*", LINE_NOISE },
	{ TOOL_TAP, "ok %d*", LINE_PASSED | LINE_NOISE },
	{ TOOL_TAP, " ~ok %d*", LINE_NOISE },
	{ TOOL_TAP, "not ok %d - @", FAILED_TEST },
	{ TOOL_TAP, "not ok %d*", FAILED_TEST }, /* tape: many assertions share a name, so the number stays */
	{ TOOL_TAP, " ~not ok %d - @", LINE_NAMES },
	{ TOOL_TAP, "    operator: fail", LINE_NOT_A_TEST },
	{ TOOL_TAP, "Bail out!*", LINE_BROKE },

	{ TOOL_GO, "=== RUN  *", LINE_VERBOSE | LINE_NOISE },
	{ TOOL_GO, "~--- PASS: * (%d.%ds)", LINE_REPORTS | LINE_PASSED | LINE_NOISE },
	{ TOOL_GO, "~--- FAIL: @ (%d.%ds)", LINE_REPORTS | FAILED_TEST },
	{ TOOL_GO, "{*\"Action\":\"pass\",*\"Test\":*", LINE_REPORTS | LINE_VERBOSE | LINE_PASSED | LINE_NOISE },
	{ TOOL_GO, "{*\"Action\":\"fail\",*\"Test\":\"@\"*", LINE_REPORTS | LINE_VERBOSE | FAILED_TEST },
	{ TOOL_GO, "ok  \t*", SUMMARY | LINE_NOISE },
	{ TOOL_GO, "FAIL\t* [* failed]", SUMMARY | LINE_BROKE },
	{ TOOL_GO, "panic: *", LINE_BROKE },

	{ TOOL_CARGO, "test result: *. %p passed; %f failed; *", SUMMARY },
	{ TOOL_CARGO, "---- @ stdout ----", LINE_NAMES | LINE_QUOTES },
	{ TOOL_CARGO, "test @ ... FAILED", LINE_NAMES },
	{ TOOL_CARGO, "test * ... ok", LINE_NOISE },
	{ TOOL_CARGO, "error: could not compile * (*test*) due to *", SUMMARY | LINE_BROKE },
	{ TOOL_RUSTC, "error: could not compile * due to %e previous error*", SUMMARY },
	{ TOOL_RUSTC, "error[E%d]: *", LINE_NAMES },

	{ TOOL_ESLINT, "✖ %e problem* (%d error*", SUMMARY },
	{ TOOL_ESLINT, "  ~%d:%d ~error ~@", LINE_NAMES },
	{ TOOL_ESLINT, "  ~%d:%d ~warning ~*", LINE_EXPLAINS },
	{ TOOL_RUFF, "Found %e error.", SUMMARY },
	{ TOOL_RUFF, "Found %e errors.", SUMMARY },
	{ TOOL_TSC, "error TS%d: *", DIAGNOSTIC },
	{ TOOL_GO_BUILD, "./*.go:%d:%d: *", DIAGNOSTIC },

	{ TOOL_UNKNOWN, CAPTURE_CUT_BEFORE "%d" CAPTURE_CUT_AFTER, LINE_CUT | LINE_NOISE },
	{ TOOL_UNKNOWN, "Traceback (most recent call last):", LINE_BROKE },
	{ TOOL_UNKNOWN, "Node.js v%d.%d.%d", LINE_BROKE | LINE_NOISE },
	{ TOOL_UNKNOWN, "Segmentation fault*", LINE_BROKE },
	{ TOOL_UNKNOWN, "npm error A complete log *", LINE_NOISE },
	{ TOOL_UNKNOWN, "npm ERR! A complete log *", LINE_NOISE },
	{ TOOL_UNKNOWN, "make*: *] Error %d", LINE_NOISE },
	{ TOOL_UNKNOWN, "error Command failed with exit code *", LINE_NOISE },
	{ TOOL_UNKNOWN, "~ELIFECYCLE *", LINE_NOISE },
	{ TOOL_UNKNOWN, "~✓ *", LINE_NOISE },
	{ TOOL_UNKNOWN, "~✔ *", LINE_NOISE },

	{ TOOL_TSC, "*(%d,%d): error TS%d: *", DIAGNOSTIC },
	{ TOOL_TSC, "*:%d:%d - error TS%d: *", DIAGNOSTIC },
	{ TOOL_MYPY, "*.py:%d: error: *", DIAGNOSTIC },
	{ TOOL_JAVAC, "*.java:%d: error: *", DIAGNOSTIC },
	{ TOOL_CC, "*:%d:%d: error: *", DIAGNOSTIC },
	{ TOOL_CC, "*:%d:%d: fatal error: *", DIAGNOSTIC | LINE_BROKE },
	{ TOOL_CC, "*: undefined reference to @", DIAGNOSTIC },
	{ TOOL_GRADLE, "* > @ FAILED", LINE_NAMES },
	{ TOOL_PYTEST, "*::* PASSED*", LINE_NOISE },
};

/* The words beside the numbers of a summary. One with a blank in front follows its number. */
static const struct {
	const char *word;
	CountKind kind;
} COUNT_WORDS[] = {
	{ " passed", COUNT_PASSED },      { " failed", COUNT_FAILED },
	{ " skipped", COUNT_SKIPPED },    { " error", COUNT_ERRORS },
	{ " xfailed", COUNT_SKIPPED },    { " xpassed", COUNT_SKIPPED },
	{ " deselected", COUNT_SKIPPED }, { " todo", COUNT_SKIPPED },
	{ " total", COUNT_TOTAL },        { "expected failures=", COUNT_SKIPPED },
	{ "failures=", COUNT_FAILED },    { "errors=", COUNT_FAILED },
	{ "skipped=", COUNT_SKIPPED },    { "unexpected successes=", COUNT_FAILED },
	{ "Failures: ", COUNT_FAILED },   { "Errors: ", COUNT_FAILED },
	{ "Skipped: ", COUNT_SKIPPED },
};

static const char *const TROUBLE_WORDS[] = { "error", "fail", "fatal", "assert", "exception", "panic", "undefined" };

enum {
	RULE_COUNT = G_N_ELEMENTS(RULES),
	ANY_START = 0,
	TROUBLE_WITHIN_BYTES = 1024,
};

/* The rules chained by the first byte that is not blank, so that a line is compared with only a few. */
typedef struct {
	const Rule *first[UCHAR_MAX + 1];
	const Rule *next[RULE_COUNT];
} RuleIndex;

static guchar index_key(const char *text)
{
	return g_ascii_isdigit(*text) || *text == '%' ? '0' : (guchar)*text;
}

static void index_rules(RuleIndex *index)
{
	for (size_t i = RULE_COUNT; i-- > 0;) {
		const char *start = RULES[i].shape + strspn(RULES[i].shape, " \t~");
		guchar key = *start == '*' ? ANY_START : index_key(start);
		index->next[i] = index->first[key];
		index->first[key] = &RULES[i];
	}
}

static bool has_trouble_word(const char *text)
{
	char lower[TROUBLE_WITHIN_BYTES + 1];
	size_t length = strnlen(text, TROUBLE_WITHIN_BYTES);
	for (size_t i = 0; i < length; i++)
		lower[i] = (char)(text[i] | ('a' - 'A'));
	lower[length] = '\0';
	for (size_t i = 0; i < G_N_ELEMENTS(TROUBLE_WORDS); i++) {
		if (strstr(lower, TROUBLE_WORDS[i]))
			return true;
	}
	return false;
}

/* False if no number has a known word beside it: then the line only looked like a summary. */
static bool read_counts_in_words(const char *text, ShapeMatch *match)
{
	bool found = false;
	for (const char *at = text; *(at += strcspn(at, "0123456789"));) {
		size_t before = (size_t)(at - text);
		const char *digits = at;
		int64_t number = shape_read_number(&at);
		for (size_t i = 0; i < G_N_ELEMENTS(COUNT_WORDS); i++) {
			const char *word = COUNT_WORDS[i].word;
			size_t length = strlen(word);
			if (*word == ' ' ? strncmp(at, word, length) == 0
			                 : before >= length && memcmp(digits - length, word, length) == 0) {
				match->counts[COUNT_WORDS[i].kind] += number;
				found = true;
				break;
			}
		}
	}
	return found;
}

static bool apply_rules(const RuleIndex *index, guchar key, Line *line)
{
	for (const Rule *rule = index->first[key]; rule; rule = index->next[rule - RULES]) {
		ShapeMatch match;
		if (!shape_match(rule->shape, line->text, &match) ||
		    (rule->meaning & LINE_IN_WORDS && !read_counts_in_words(line->text, &match)))
			continue;
		line->tool = rule->tool;
		line->meaning |= rule->meaning;
		line->match = match;
		return true;
	}
	return false;
}

void reporters_scan(char *text, void (*visit)(const Line *line, void *data), void *data)
{
	RuleIndex index = { 0 };
	index_rules(&index);
	for (char *rest = text; rest;) {
		Line line = { .text = strsep(&rest, "\n") };
		const char *start = line.text + strspn(line.text, " \t");
		if (!*start)
			continue;
		bool is_known = apply_rules(&index, index_key(start), &line);
		if (!(line.meaning & (LINE_NOISE | LINE_NAMES | LINE_IN_WORDS)) && has_trouble_word(start)) {
			line.meaning |= LINE_TROUBLE;
			if (!is_known)
				apply_rules(&index, ANY_START, &line);
		}
		visit(&line, data);
	}
}
