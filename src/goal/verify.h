/* Running several checks, so that all their evidence is for one and the same tree. */
#pragma once
#include "goal/goal.h"

typedef enum {
	VERIFY_KEEPS_LOGS = 1 << 0,
	VERIFY_RENEWS_PASSES = 1 << 1, /* if the tree moves, also run what had passed before */
} VerifyFlags;

/*
 * Runs the predicates from the last look, with the state unlocked, and records nothing. Where one moves
 * the tree, those before it run again; if that moves it too, they are unstable. Returns Evidence.
 */
GPtrArray *verify_run_checks(Goal *goal, const GPtrArray *predicates, unsigned flags, GError **error);

/* Emits the results of verify_run_checks() within a change, as evidence that this process ran, and takes the last look
 * anew.
 */
MUST_CHECK bool verify_accept(Goal *goal, const GPtrArray *results, GError **error);

/* Within a change that has looked at the tree: commits it, runs the checks, begins anew and accepts the results. */
GPtrArray *verify_predicates(Goal *goal, const GPtrArray *predicates, unsigned flags, GError **error);

/* For people: "passed (12 tests, 1.2 s)", "failed: exit 1, 3 failures (0.4 s)". */
char *verify_describe(const Predicate *predicate, const Evidence *evidence);

/* "failing: a, b and 3 more", or for a pass "known failures: a"; NULL if the evidence names no test. */
char *verify_name_failing(const Evidence *evidence, size_t limit);
