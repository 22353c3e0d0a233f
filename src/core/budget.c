#include "core/budget.h"

#include <inttypes.h>

/* Whether the hold is a wait that ends at its time, and does not turn into a question first. */
static bool ends_at_its_time(const State *state)
{
	const Hold *hold = &state->hold;
	return hold->kind == HOLD_WAIT && hold->until_ms &&
	       hold->until_ms - hold->since_ms < MAX_WAITED_MS - state->waited_ms;
}

static int64_t suspended_between(const Facts *facts, int64_t from_ms, int64_t to_ms)
{
	int64_t total_ms = 0;
	for (guint i = 0; facts->suspensions && i < facts->suspensions->len; i++) {
		const Suspension *suspension = &g_array_index(facts->suspensions, Suspension, i);
		int64_t begins_ms = MAX(suspension->from_ms, from_ms), ends_ms = MIN(suspension->to_ms, to_ms);
		if (ends_ms > begins_ms)
			total_ms += ends_ms - begins_ms;
	}
	return MIN(total_ms, to_ms - from_ms);
}

int64_t budget_elapsed_ms(const State *state, const Facts *facts)
{
	int64_t from_ms = state->at_ms, to_ms = facts->now_ms;
	if (state->runner && facts->runner_died_ms)
		to_ms = MIN(to_ms, facts->runner_died_ms);
	if (ends_at_its_time(state))
		from_ms = MAX(from_ms, state->hold.until_ms);
	else if (state->hold.kind != HOLD_NONE)
		return state->elapsed_ms;
	if (state->outcome != OUTCOME_RUNNING || to_ms <= from_ms || state_awaited_gate(state))
		return state->elapsed_ms;
	return state->elapsed_ms + (to_ms - from_ms) - suspended_between(facts, from_ms, to_ms);
}

int64_t budget_time_left_ms(const State *state, const Facts *facts)
{
	const Limits *limits = &state->contract->limits;
	int64_t left_ms = INT64_MAX;
	if (limits->max_ms)
		left_ms = limits->max_ms - budget_elapsed_ms(state, facts);
	if (limits->deadline_ms)
		left_ms = MIN(left_ms, limits->deadline_ms - facts->now_ms);
	return MAX(left_ms, 0);
}

bool budget_task_in_hand(const State *state, const Task *task)
{
	const TaskState *task_state = state_task(state, task);
	if (task_state->round.is_open)
		return false;
	const Attempt *call = state_running_attempt(state, task);
	return (task_state->status == TASK_ACTIVE && task_state->delivery == DELIVERY_NONE) ||
	       (call && call->role == ROLE_WORKER && !call->in_round);
}

int64_t budget_in_hand(const State *state)
{
	int64_t count = 0;
	EACH (Task, task, state->contract->tasks)
		count += budget_task_in_hand(state, task);
	EACH (Attempt, attempt, state->attempts)
		count += attempt->in_round;
	return count;
}

int64_t budget_iteration_limit(const State *state)
{
	const Limits *limits = &state->contract->limits;
	if (!limits->iteration_window)
		return limits->max_iterations;
	return MIN(limits->max_iterations, MAX(limits->iteration_window, state->window));
}

char *budget_time_spent(const State *state, const Facts *facts)
{
	const Limits *limits = &state->contract->limits;
	if (budget_time_left_ms(state, facts) > 0)
		return NULL;
	if (limits->deadline_ms && facts->now_ms >= limits->deadline_ms) {
		g_autofree char *deadline = clock_format(limits->deadline_ms);
		return g_strdup_printf("the deadline, %s, has passed", deadline);
	}
	return g_strdup_printf("the limit of %g minutes is reached", (double)limits->max_ms / (double)MINUTE_MS);
}

char *budget_usage_spent(const State *state)
{
	const Limits *limits = &state->contract->limits;
	if (limits->max_tokens && state->usage.tokens >= limits->max_tokens)
		return g_strdup_printf("the tokens are used up: %" PRId64 " of %" PRId64, state->usage.tokens,
		                       limits->max_tokens);
	if (limits->max_cost_micros && state->usage.cost_micros >= limits->max_cost_micros)
		return g_strdup_printf("the cost limit is reached: %g of %g", (double)state->usage.cost_micros / MICROS,
		                       (double)limits->max_cost_micros / MICROS);
	return NULL;
}

char *budget_iterations_spent(const State *state, int64_t in_hand)
{
	int64_t limit = budget_iteration_limit(state);
	if (state->iterations + in_hand < limit)
		return NULL;
	if (state->iterations < limit)
		return g_strdup_printf("the finished and running iterations reach the limit of %" PRId64, limit);
	if (limit < state->contract->limits.max_iterations)
		return g_strdup_printf("the iteration window of %" PRId64
		                       " is reached, with no progress in the last %d iterations",
		                       limit, WINDOW_STEP);
	return g_strdup_printf("the iterations are used up: %" PRId64 " of %" PRId64, state->iterations, limit);
}

char *budget_recoveries_spent(const State *state)
{
	int64_t limit = state->contract->limits.max_recoveries;
	if (!limit || state->recoveries < limit)
		return NULL;
	return g_strdup_printf("the recoveries are used up: %" PRId64 " of %" PRId64, state->recoveries, limit);
}

char *budget_bars_iteration(const State *state, const Facts *facts, int64_t in_hand)
{
	char *reason = budget_time_spent(state, facts);
	reason = reason ? reason : budget_iterations_spent(state, in_hand);
	return reason ? reason : budget_usage_spent(state);
}
