#include "state/round_state.h"

#include "base/text.h"

enum {
	MAX_CLASHES = 2, /* after which a task is redone on a tree that stays still, so that it cannot starve */
};

bool rounds_are_optimistic(const State *state)
{
	const RunOptions *options = &state->run_options;
	return state->runner && options->optimistic.value && options->parallel.value > 1 &&
	       state->contract->tasks->len > 1;
}

bool rounds_are_used(const State *state)
{
	return rounds_are_optimistic(state) || (state->runner && state->run_options.best_of.value > 1);
}

bool rounds_any_is_open(const State *state)
{
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->round.is_open)
			return true;
	return false;
}

bool rounds_has_worker(const State *state, const Task *task)
{
	EACH (Attempt, attempt, state->attempts)
		if (attempt->role == ROLE_WORKER && text_equal(attempt->task, task->id))
			return true;
	return false;
}

const Task *rounds_right_of_way(const State *state)
{
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->round.is_open && state_task(state, task)->clashes >= MAX_CLASHES)
			return task;
	return NULL;
}

bool rounds_have_room(const State *state, const Task *task, GError **error)
{
	/* Work that only waits for its merge takes no worker. */
	int64_t busy = 0;
	EACH (Task, other, state->contract->tasks)
		if (state_task(state, other)->round.is_open)
			busy += !rounds_are_optimistic(state) || rounds_has_worker(state, other);
	bool is_full = busy >= MIN(MAX(state->run_options.parallel.value, 1), state->contract->limits.max_workers);
	bool needs_still_tree = state_task(state, task)->clashes >= MAX_CLASHES;
	if (is_full || state_task(state, task)->round.is_open || state_running_attempt(state, task) ||
	    (needs_still_tree && (state->merge.task || rounds_right_of_way(state))))
		return fail(error, EXIT_REFUSED, "too-many-workers",
		            "task %s has to wait for the attempts that are under way.", task->id);
	return true;
}

bool rounds_attempt_is_needless(const State *state, const Attempt *attempt)
{
	const Task *task = attempt && attempt->in_round ? contract_task(state->contract, attempt->task) : NULL;
	return task && !state_task(state, task)->round.is_open;
}

bool rounds_is_on_trial(const State *state, const Task *task)
{
	return state->merge.is_trial && task && text_equal(state->merge.task, task->id);
}

bool rounds_failure_is_clash(const State *state, const Task *task)
{
	const Merge *merge = &state->merge;
	return rounds_are_optimistic(state) && text_equal(merge->task, task->id) && merge->is_overtaken &&
	       !text_equal(merge->before, merge->after) && state_task(state, task)->clashes < MAX_CLASHES;
}
