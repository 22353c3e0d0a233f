/* The questions that rules and views ask of a state. */
#include "state/state.h"

#include "base/text.h"

static void report_unknown(const char *kind, const char *id, GHashTable *known, GError **error)
{
	g_autofree const char **ids = (const char **)g_hash_table_get_keys_as_array(known, NULL);
	const char *similar = text_suggest(id, ids);
	g_autofree char *code = g_strconcat("unknown-", kind, NULL);
	g_autofree char *hint = similar ? g_strdup_printf(" Did you mean %s?", similar) : g_strdup("");
	error_set(error, EXIT_USAGE, code, "the contract has no %s \"%s\".%s `raphael status` lists them.", kind, id,
	          hint);
}

const Task *state_find_task(const State *state, const char *id, GError **error)
{
	const Task *task = contract_task(state->contract, id);
	if (!task)
		report_unknown("task", id, state->contract->tasks_by_id, error);
	return task;
}

const Predicate *state_find_predicate(const State *state, const char *id, GError **error)
{
	const Predicate *predicate = contract_predicate(state->contract, id);
	if (!predicate)
		report_unknown("predicate", id, state->contract->predicates_by_id, error);
	return predicate;
}

bool state_task_is_runnable(const State *state, const Task *task)
{
	if (state_task(state, task)->status != TASK_OPEN)
		return false;
	EACH (Task, dependency, task->dependencies)
		if (state_task(state, dependency)->status != TASK_VERIFIED)
			return false;
	return true;
}

const char *state_task_status_name(const State *state, const Task *task)
{
	TaskStatus status = state_task(state, task)->status;
	if (status != TASK_OPEN)
		return TASK_STATUS_NAMES[status];
	return state_task_is_runnable(state, task) ? "runnable" : "pending";
}

bool state_has_second_opinion(const State *state)
{
	if (!state->contract->gates.second_opinion)
		return false;
	if (!state->runner)
		return state->session != NULL;
	return state->contract->gates.review == REVIEW_EACH_TASK || run_options_reviewer_is_known(&state->run_options);
}

bool state_is_over_for_good(const State *state)
{
	return state->outcome == OUTCOME_SUCCEEDED || state->outcome == OUTCOME_CANCELLED;
}

const char *state_last_snapshot(const State *state)
{
	return state->last_snapshot ? state->last_snapshot : state->baseline;
}

size_t state_count_tasks(const State *state, TaskStatus status)
{
	size_t count = 0;
	EACH (Task, task, state->contract->tasks)
		count += state_task(state, task)->status == status;
	return count;
}

bool state_all_verified(const State *state)
{
	return state_count_tasks(state, TASK_VERIFIED) == state->contract->tasks->len;
}

GPtrArray *state_leased_tasks(const State *state)
{
	GPtrArray *leased = g_ptr_array_new();
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->status == TASK_ACTIVE)
			g_ptr_array_add(leased, task);
	return leased;
}

Attempt *state_attempt(const State *state, int64_t id)
{
	EACH (Attempt, attempt, state->attempts)
		if (attempt->id == id)
			return attempt;
	return NULL;
}

Attempt *state_idle_attempt(const State *state, Role role, const char *task)
{
	EACH (Attempt, attempt, state->attempts)
		if (attempt->role == role && text_equal(attempt->task, task) && !attempt->call && !attempt->is_turn)
			return attempt;
	return NULL;
}

AgentState *state_agent(const State *state, const char *label)
{
	EACH (AgentState, agent, state->agents)
		if (text_equal(agent->label, label))
			return agent;
	return NULL;
}

Attempt *state_turn(const State *state)
{
	EACH (Attempt, attempt, state->attempts)
		if (attempt->is_turn)
			return attempt;
	return NULL;
}

Attempt *state_running_attempt(const State *state, const Task *task)
{
	EACH (Attempt, attempt, state->attempts)
		if (attempt->call && (!task || text_equal(attempt->task, task->id)))
			return attempt;
	return NULL;
}

const char *state_predicate_closed_gate(const State *state, const Predicate *predicate)
{
	return strings_contain(state->approved_gates, predicate->approval_gate) ? NULL : predicate->approval_gate;
}

const char *state_task_closed_gate(const State *state, const Task *task)
{
	EACH (SideEffect, effect, task->side_effects)
		if (!strings_contain(state->approved_gates, effect->approval_gate))
			return effect->approval_gate;
	EACH (Predicate, predicate, task->predicates)
		if (state_predicate_closed_gate(state, predicate))
			return predicate->approval_gate;
	return NULL;
}

const char *state_awaited_gate(const State *state)
{
	if (state->contract->approval_gates->len == 0)
		return NULL;
	const char *gate = NULL;
	EACH (Task, task, state->contract->tasks) {
		TaskStatus status = state_task(state, task)->status;
		bool runnable = state_task_is_runnable(state, task);
		const char *closed = runnable ? state_task_closed_gate(state, task) : NULL;
		if (status == TASK_ACTIVE || status == TASK_FAILED || (runnable && !closed))
			return NULL;
		gate = gate ? gate : closed;
	}
	if (!gate && state_all_verified(state))
		EACH (Predicate, predicate, state->contract->predicates)
			gate = gate ? gate : state_predicate_closed_gate(state, predicate);
	return gate;
}

bool task_names_predicate(const Task *task, const Predicate *predicate)
{
	return g_ptr_array_find(task->predicates, predicate, NULL);
}
