/* Tests that lie in the same file as the code that they test, as in Rust. Pure. */
#pragma once
#include "base/error.h"

bool inline_tests_possible_in(const char *path);

/* The items at the top level of `source` that have the attribute #[cfg(test)] or #[test]. */
char *inline_tests_of(const char *source);

/* The source `old` with the tests of `new` in place of its own. NULL if `new` has no tests, or the same ones. */
char *inline_tests_graft(const char *old, const char *new);
