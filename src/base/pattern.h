/*
 * The lists of scope.frozen and scope.ignore: paths and gitignore-style globs, the last match winning.
 *
 * An entry without a wildcard is a path from the project's root. One with a wildcard follows
 * gitignore: without an inner slash it matches at any depth. "!" in front takes a match back, also
 * below a matched folder. What matches a folder matches everything in it. Pure.
 */
#pragma once
#include "base/error.h"

/* Whether the normal, project-relative path of a file is in the list. */
bool patterns_match(char *const *patterns, const char *path);

/* Whether the entry is a plain path: no wildcard, and no "!". */
bool pattern_is_path(const char *pattern);
