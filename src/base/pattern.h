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

/* Whether every file that could lie in this folder is in the list. */
bool patterns_match_folder(char *const *patterns, const char *path);

/* One line of a gitignore file. */
typedef struct {
	const char *text;
	char first, last; /* what a match must begin and end with, or 0 */
	bool negated, folders_only;
	bool anchored; /* it is matched against the whole path, not the last name */
} Glob;

/* Cuts `line` short, and points into it. */
Glob glob_parse(char *line);

/* Whether it matches this very path, whatever `negated` says. `name` is the path's last component. */
bool glob_matches(const Glob *glob, const char *path, const char *name, bool is_folder, bool fold_case);
