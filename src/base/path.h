/*
 * Project-relative paths. A normal one has no empty, "." or ".." component and no slash at either
 * end; the project itself is ".". Only path_resolve() touches the file system.
 */
#pragma once
#include "base/error.h"

#define STATE_FOLDER ".raphael-loop"

/* The normal form, or NULL for a path that is empty, absolute or has a ".." component. */
char *path_normalize(const char *path);

/* Whether `path` is `parent` or lies below it, by whole components. Both normal, or both absolute. */
bool path_within(const char *path, const char *parent);
bool path_within_any(const char *path, char *const *parents);

/* The same for many paths at once. The set borrows its paths; the answer is the entry that `path` is within, or NULL.
 */
GHashTable *path_set_new(char *const *paths);
const char *path_set_parent(GHashTable *set, const char *path);

/* Whether a component is .git or .raphael-loop. */
bool path_is_reserved(const char *path);

/* Whether the file's name is one under which secrets are kept: .env, a private key. Not .env.example. */
bool path_holds_secrets(const char *path);

/* Case and Unicode form folded, to compare names as the most lenient file system would. */
char *path_fold(const char *path);

/* The normal path of the absolute `path` under the absolute `root`, or NULL if it lies outside. */
char *path_relative_to(const char *path, const char *root);

/* Absolute, taken from `base` if relative, with symlinks resolved as far as the path exists. */
char *path_resolve(const char *path, const char *base);
