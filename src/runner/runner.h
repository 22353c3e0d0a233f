/* The runner: follows next_step() with agents, until the goal ends, needs a person, or a signal comes. */
#pragma once
#include "runner/runner_setup.h"

typedef enum {
	LIFT_NOTHING,
	LIFT_PAUSE,
	LIFT_ANY_HOLD,
} Lift;

/*
 * Lifts a hold, passing on `answer` (or NULL), and runs. Call signals_catch() first. It returns the final
 * status, with no agent left alive. After EXIT_STATE the goal is left as a kill would leave it.
 */
json_t *runner_run(Goal *goal, const RunnerSetup *setup, Lift lift, const char *answer, GError **error);
