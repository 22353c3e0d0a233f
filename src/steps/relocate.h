/* Makes files that were copied from a checkout into a worktree lead to the worktree. */
#pragma once
#include "base/error.h"

/*
 * Mends `path` under `to`, a copy of the same path under `from`, and all that is in it: symlinks, the launchers in bin
 * and .bin folders, and Python's editable installs. Otherwise the copy would run, test and alter the original.
 */
MUST_CHECK bool relocate(const char *from, const char *to, const char *path, GError **error);

/*
 * Warnings for what would still make Python import the checkout at `top` from anywhere else: PYTHONPATH, or an editable
 * install in the environment that is in use. `root` is the project in it. NULL if there are none.
 */
GStrv relocate_python_warnings(const char *top, const char *root);
