#include "core/chain.h"

#include "base/clock.h"
#include "base/text.h"

#define FIRST_BACKOFF_MS SECOND_MS
#define MAX_BACKOFF_MS (15 * MINUTE_MS)

/* The labels (borrowed) of those who may make the call, in order. */
static GPtrArray *candidates(const State *state, Role role, const Task *task)
{
	GPtrArray *labels = g_ptr_array_new();
	if (role == ROLE_REVIEWER && state->reviewer) {
		g_ptr_array_add(labels, state->reviewer);
		return labels;
	}
	char *const *failed = role == ROLE_WORKER && task ? state_task(state, task)->failed_agents : NULL;
	EACH_STRING (label, state->chain)
		if (!strings_contain(failed, label))
			g_ptr_array_add(labels, (char *)label);
	if (labels->len == 0) /* the chain has been shortened since */
		EACH_STRING (label, state->chain)
			g_ptr_array_add(labels, (char *)label);
	return labels;
}

/* Why the agent is left out just now, or NULL. Once the clock is set back, the end of that means nothing. */
static const Hold *absence(const State *state, const char *label, int64_t now_ms)
{
	const AgentState *agent = state_agent(state, label);
	if (!agent || now_ms >= agent->unavailable.until_ms || now_ms + MINUTE_MS < agent->unavailable.since_ms)
		return NULL;
	return &agent->unavailable;
}

/* The last call gave no usable answer; or it met a fault, whose backoff can be over once the checks have run. */
static bool has_just_failed(const State *state, const char *label)
{
	const AgentState *agent = state_agent(state, label);
	if (!agent || !text_equal(state->last_call.agent, label))
		return false;
	return agent->calls_at_fault == agent->calls || state->void_attempt;
}

static size_t count_calls_on(const State *state, const char *label, const Task *task)
{
	size_t count = 0;
	EACH (Attempt, attempt, state->attempts)
		count += task && attempt->call && text_equal(attempt->task, task->id) &&
		         text_equal(attempt->agent, label);
	return count;
}

/* A race is spread over the agents, so the one with the fewest calls on the task goes before their order. */
const char *chain_choose(const State *state, int64_t now_ms, Role role, const Task *task)
{
	g_autoptr(GPtrArray) labels = candidates(state, role, task);
	const char *last_resort = labels->len ? labels->pdata[0] : NULL;
	const char *chosen = NULL;
	const Task *raced = role == ROLE_WORKER ? task : NULL;
	EACH (const char, label, labels) {
		if (absence(state, label, now_ms))
			continue;
		if (has_just_failed(state, label))
			last_resort = label;
		else if (!chosen || count_calls_on(state, label, raced) < count_calls_on(state, chosen, raced))
			chosen = label;
	}
	return chosen ? chosen : last_resort;
}

bool chain_has_agent(const State *state, int64_t now_ms, Role role, const Task *task)
{
	return !absence(state, chain_choose(state, now_ms, role, task), now_ms);
}

/* Of those that come back by themselves; or NULL. */
static const char *first_to_return(const State *state, const GPtrArray *labels, int64_t now_ms)
{
	const char *first = NULL;
	int64_t first_ms = INT64_MAX;
	EACH (const char, label, labels) {
		const Hold *away = absence(state, label, now_ms);
		if (away && away->kind == HOLD_WAIT && away->until_ms < first_ms) {
			first = label;
			first_ms = away->until_ms;
		}
	}
	return first;
}

static char *describe_absences(const State *state, const GPtrArray *labels)
{
	g_autoptr(GString) text = g_string_new(NULL);
	EACH (const char, label, labels) {
		const Hold *away = &state_agent(state, label)->unavailable;
		g_string_append(text, text->len ? "; " : "");
		if (away->kind == HOLD_PAUSE)
			g_string_append_printf(text, "%s ", label);
		else if (strings_count(state->chain) > 1)
			g_string_append_printf(text, "%s has met ", label);
		g_string_append(text, away->reason);
	}
	return text_preview(text->str, TEXT_MAX_BYTES);
}

Hold chain_hold(const State *state, int64_t now_ms, Role role, const Task *task)
{
	g_autoptr(GPtrArray) labels = candidates(state, role, task);
	Hold hold = { HOLD_PAUSE, describe_absences(state, labels), .for_model = true };
	if (first_to_return(state, labels, now_ms)) {
		/* One that has given this task up may still take another. */
		g_autoptr(GPtrArray) all = candidates(state, role, NULL);
		hold.kind = HOLD_WAIT;
		hold.until_ms = state_agent(state, first_to_return(state, all, now_ms))->unavailable.until_ms;
	}
	return hold;
}

void chain_mark_unavailable(Transition *transition, const char *label, const AgentOutage *outage)
{
	const AgentState *agent = state_agent(transition->state, label);
	if (!agent || transition->state->outcome != OUTCOME_RUNNING)
		return;
	/* Never sooner than the backoff, or an agent that keeps naming a time just past would be called in a loop. */
	int64_t backoff_ms = FIRST_BACKOFF_MS;
	if (outage->needs_person)
		backoff_ms = MAX_BACKOFF_MS;
	else if (agent->calls_at_fault + 1 == agent->calls && agent->unavailable.kind != HOLD_PAUSE)
		backoff_ms = CLAMP(2 * agent->backoff_ms, FIRST_BACKOFF_MS, MAX_BACKOFF_MS);
	int64_t now_ms = transition->facts.now_ms;
	g_autofree char *reason = text_preview(outage->reason, TEXT_MAX_BYTES);
	Hold away = { outage->needs_person ? HOLD_PAUSE : HOLD_WAIT, reason, now_ms,
		      MAX(outage->reset_at_ms, now_ms + backoff_ms) };
	const Hold *known = absence(transition->state, label, now_ms); /* from a call beside this one */
	if (known && known->kind == away.kind)
		away.until_ms = MAX(away.until_ms, known->until_ms);
	EMIT(transition, EVENT_AGENT_UNAVAILABLE, .agent = label, .hold = away, .duration_ms = backoff_ms);
}

bool chain_hand_over(Transition *transition, const Task *task, const char *why)
{
	const State *state = transition->state;
	const TaskState *task_state = state_task(state, task);
	if (!state->runner || !task_state->agent)
		return false;
	if (task_state->handed_over) /* and the next agent has not had its turn */
		return true;
	EACH_STRING (label, state->chain) {
		if (text_equal(label, task_state->agent) || strings_contain(task_state->failed_agents, label))
			continue;
		EMIT(transition, EVENT_HANDED_OVER, .task = task->id, .agent = task_state->agent, .text = why);
		return true;
	}
	return false;
}
