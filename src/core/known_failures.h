/* Tests that may go on failing: those that a pattern names, or with no_new_failures all that failed at first. Pure. */
#pragma once

#include "state/state.h"

/*
 * Whether the predicate tolerates this test's failure. `is_first`: the run in question is its baseline.
 *
 * A glob matches a test's whole name, or an end of it that begins at a word: `test_sum` is `calc.Add.test_sum`. What it
 * matches in that way stands for all that it holds: a file or a suite for its tests, a test for its cases.
 */
bool known_failure(const Predicate *predicate, const CheckBaseline *baseline, const char *name, bool is_first);

/* The predicate's patterns that match none of the tests that failed at its baseline; NULL if there are none. */
GStrv known_failures_unmatched(const State *state, const Predicate *predicate);

/* Whether some tests failed at the baseline, and nothing but known failures: so the checks cannot tell done. */
bool known_failures_explain_baseline(const State *state);

/*
 * If each failing check fails only in tests that failed before any work, the names of those that are not yet known
 * failures; else NULL.
 */
GStrv known_failures_to_declare(const State *state);
