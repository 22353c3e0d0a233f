/* The goal's clock, and what is left of its limits. Each `_spent` function gives the reason, or NULL. Pure. */
#pragma once
#include "base/clock.h"
#include "state/facts.h"
#include "state/state.h"

/* How long a goal waits, in all, before it asks a person. */
#define MAX_WAITED_MS (24 * HOUR_MS)

enum {
	WINDOW_STEP = 10,
};

/* Time since the start, less holds, a runner's death, and the time for which the goal had ended. */
int64_t budget_elapsed_ms(const State *state, const Facts *facts);

/* Until the minutes or the deadline are reached, at least 0; INT64_MAX with neither. */
int64_t budget_time_left_ms(const State *state, const Facts *facts);

/* Iterations that have begun, by a claim or by a worker's call, and are not yet recorded. Those of a round are
 * in the count, but are not their task's. */
bool budget_task_in_hand(const State *state, const Task *task);
int64_t budget_in_hand(const State *state);

/* The iteration window as it stands, or max_iterations if that is lower or there is no window. */
int64_t budget_iteration_limit(const State *state);

char *budget_time_spent(const State *state, const Facts *facts);
char *budget_usage_spent(const State *state);
char *budget_iterations_spent(const State *state, int64_t in_hand);
char *budget_recoveries_spent(const State *state);

/* Why no further iteration can begin, by any of the first three. */
char *budget_bars_iteration(const State *state, const Facts *facts, int64_t in_hand);
