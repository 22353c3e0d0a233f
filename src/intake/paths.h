/* The paths that options name, as paths from the project's root. */
#pragma once
#include "intake/request.h"

/* Fills request->scope, freeze, unfreeze, results and reference. */
MUST_CHECK bool paths_read_options(Request *request, GError **error);

/* Refuses a contract with a scope path or a check's folder that leads out of `root` through a symlink. */
MUST_CHECK bool paths_check_inside(const Contract *contract, const char *root, GError **error);

/* A file that was named from the current folder, or NULL if it is not in the project proper. */
char *paths_find_in_project(const char *path, const char *root);
