/* Changes that could have weakened a check, by one table of patterns. A suspicion, never a verdict. Pure. */
#pragma once
#include "contract/contract.h"

/*
 * Why the change to `path` is suspect ("adds a skip: it.skip"), or NULL. `patch` is its unified diff:
 * all "+" lines for a new file, all "-" lines for a deleted one, empty for a binary one. `content` (or NULL)
 * is the file as it now is.
 */
char *suspect_reason(const Contract *contract, const char *path, const char *patch, const char *content);

/* Whether the file's content tells more about a change than its diff alone. */
bool suspect_reads_content(const char *path);

/* Whether the check runs the file as a program. */
bool suspect_check_runs_file(const Predicate *predicate, const char *path);

/* Whether the path is that of a test, or of its data, by the conventions of the common languages. */
bool suspect_is_test_file(const char *path);
