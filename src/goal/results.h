/* The JUnit XML files that a check writes (Predicate.results). Only those that the run itself wrote are believed. */
#pragma once

#include "output/output.h"

/* The files that the globs match before a run. */
typedef struct Results Results;

/* `globs` are from `root`, and both are borrowed. */
Results *results_before_run(const char *root, char *const *globs);
void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/*
 * Reads the files that are new or rewritten since then into a zeroed reading. It fails, saying which, if a glob matches
 * nothing or only stale files, or if a file is cut off, huge or no JUnit report.
 */
MUST_CHECK bool results_read(const Results *before, OutputReading *reading, GError **error);
