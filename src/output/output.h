/* Reads what a check printed: how many tests ran and failed, a measure, and what kind of failure it is. Pure. */
#pragma once
#include "base/error.h"

enum {
	OUTPUT_MAX_NAMES = 2000, /* in each list of a reading */
};

#define REPORTER_JUNIT "junit"

typedef struct {
	const char *reporter; /* the tool whose summary was found ("pytest", "tsc"), or NULL. Static. */
	bool counts_tests;    /* a test runner reported its tests, in a mode in which a pass reports them too */
	int64_t tests_run;    /* without the skipped ones and those expected to fail */
	int64_t tests_passed;
	int64_t tests_failed; /* also where tests are not counted, and with the errors around tests, as in a fixture */
	bool has_failures;    /* false if the run broke before its tests ran, or its output shows nothing to count */
	int64_t failures;     /* failed tests and errors; for an unknown tool, lines that begin with FAIL or error */
	bool no_test_fails;   /* the tests ran and passed, or a type checker or a linter spoke; never for a compiler */
	char *error_class;    /* short, one line, never empty; the same for the same failure, another for another */

	/* A test runner ran to its closing summary, also one that says 0 tests. Not if it crashed or was cut off. */
	bool has_summary;
	bool summary_fails;    /* some summary reports a failure, whether or not the run got to its end */
	bool summary_expected; /* it has one, and its runner also prints one when all tests pass */
	bool may_go_on;        /* its summaries are one for each package, and nothing marks the last */
	bool stopped_early;    /* it was set to stop at a failure, so some tests may not have run */
	bool broke;            /* it did not build, or some test file did not load */
	int64_t build_errors;  /* compiler and type errors, and files that did not load */
	int64_t tests_skipped; /* with those expected to fail, and those still to do */

	/*
	 * The last summary is green, and nothing shows that the failures before it came from a command of their own:
	 * a passing test may have printed them. They are counted all the same. What is printed between a runner's
	 * banner and its summary is known to be its tests' output, and is never counted.
	 */
	bool failures_may_be_quoted;

	/*
	 * Sorted; NULL if there are none. A test has one name in every run, whatever its outcome. Where several tests
	 * of a list share a name, the second is "NAME #2". A file that did not load is no test, and a parent
	 * whose subtest failed is left to that subtest.
	 */
	GStrv failing_tests;
	GStrv passing_tests; /* all of them, or NULL: most runners name only the failing ones */
	GStrv skipped_tests;
	/* If Go's is the only runner: the packages in which tests ran. A test's name is its package, a dot, and more.
	 */
	GStrv packages;
	/* failing_tests holds every failure and error that the summary counts, and no other tool reported one. */
	bool names_all_failures;
	/* Sorted paths that the output ties to a failure: relative to the project or the runner, or a base name. */
	GStrv failing_files;
} OutputReading;

/* `text` is any bytes, colours included. `project_root` (or NULL) is taken out of paths in the class. */
OutputReading output_read(const char *text, size_t size, const char *project_root);
void output_reading_clear(OutputReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OutputReading, output_reading_clear)

/*
 * Adds one JUnit XML file to a reading that starts zeroed, or that holds other such files. `name` is for messages.
 * A file that is empty, cut off or no JUnit report is an error that says which, and leaves the reading as it was.
 */
MUST_CHECK bool output_add_junit(OutputReading *reading, const char *text, size_t size, const char *name,
                                 GError **error);

/* Whether a run of the shell line `command` has printed its summary, and says that it waits for files to change. */
bool output_shows_watch_mode(const char *command, const char *text, size_t size);

/* The number in the first group of the last match of `pattern`, in millionths. False if there is none. */
MUST_CHECK bool output_metric(const char *text, size_t size, const char *pattern, int64_t *micros);

/* The part of a log that shows why it failed, which need not be its tail: printable, without the tests that passed, at
 * most `max_bytes`. */
char *output_failing_part(const char *text, size_t size, size_t max_bytes);
