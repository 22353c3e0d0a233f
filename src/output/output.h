/* Reads what a check printed: how many tests ran and failed, a measure, and what kind of failure it is. Pure. */
#pragma once
#include "base/error.h"

typedef struct {
	const char *reporter; /* the tool whose summary was found ("pytest", "tsc"), or NULL. Static. */
	bool counts_tests;    /* a test runner reported its tests, in a mode in which a pass reports them too */
	int64_t tests_run;    /* without the skipped ones and those expected to fail */
	int64_t tests_passed;
	int64_t tests_failed;
	bool has_failures;  /* false if the run broke before its tests ran, or its output shows nothing to count */
	int64_t failures;   /* failed tests and errors; for an unknown tool, lines that begin with FAIL or error */
	bool no_test_fails; /* the tests ran and passed, or a type checker or a linter spoke; never for a compiler */
	char *error_class;  /* short, one line, never empty; the same for the same failure, another for another */
} OutputReading;

/* `text` is any bytes, colours included. `project_root` (or NULL) is taken out of paths in the class. */
OutputReading output_read(const char *text, size_t size, const char *project_root);
void output_reading_clear(OutputReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OutputReading, output_reading_clear)

/* The number in the first group of the last match of `pattern`, in millionths. False if there is none. */
MUST_CHECK bool output_metric(const char *text, size_t size, const char *pattern, int64_t *micros);

/* The part of a log that shows why it failed, which need not be its tail: printable, at most `max_bytes`. */
char *output_failing_part(const char *text, size_t size, size_t max_bytes);
