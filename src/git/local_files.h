/*
 * The files of a checkout that git does not bring into a new worktree. Paths are from the top of the repository, with
 * a folder in place of its files where it can be. NULL is a failure.
 */
#pragma once
#include "base/error.h"

#define WORKTREE_INCLUDE_FILE ".worktreeinclude"

/* The installed dependencies: node_modules, Python's virtual environments, git's hooks, and the like. */
GStrv local_files_dependencies(const char *top, GError **error);

/*
 * The other untracked files that a .worktreeinclude names, which has the syntax of .gitignore. There has to be one at
 * `top` or at the project's `root`. A folder comes before the files in it, which are listed too.
 */
GStrv local_files_included(const char *top, const char *root, GError **error);

/* What git ignores at `top` and the worktree at `other_top` lacks, but for caches and editors' files. */
GStrv local_files_lacking(const char *top, const char *other_top, GError **error);
