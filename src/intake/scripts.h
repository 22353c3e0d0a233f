/* The project's own scripts that a command runs, as opposed to the files that it only reads or builds. */
#pragma once
#include "base/json.h"

/*
 * Those of the sorted `files` that the "command" of any of `predicates` runs from its "cwd": directly,
 * through an interpreter, or through a package.json script or a Makefile's recipe. Sorted.
 */
GStrv scripts_named(const json_t *predicates, const char *root, char *const *files);
