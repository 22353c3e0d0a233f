/*
 * Tests first: a task marked tests_first may leave its own new tests failing, and each later task is judged by no new
 * failures. The last task, and so the goal, has to pass outright. Pure.
 */
#pragma once
#include "output/output.h"
#include "state/state.h"

/* What has changed since the last checkpoint. */
typedef struct {
	GStrv paths;
	GStrv new_paths;
	char *added_text; /* the lines that the older test files have gained */
	bool only_tests;  /* each file is a test, or has only gained lines */
} RecentChanges;

void recent_changes_clear(RecentChanges *changes);

/* Whether a task that may add failing tests is at work. Only then are its RecentChanges needed. */
bool tests_first_is_at_work(const State *state);

/* Whether tests may still be failing: more than one task is left. */
bool tests_first_may_wait(const State *state);

/*
 * Whether a failed run is no worse than the plan expects. If it is worse although failures are expected, `*objection`
 * says how, and is the caller's.
 */
bool tests_first_expects(const State *state, const Predicate *predicate, const OutputReading *reading,
                         const RecentChanges *changes, char **objection);
