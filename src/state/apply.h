/*
 * What the files behind event_apply() share. Each has the rules for some types of event, and none holds any policy.
 * Their KEPT_ bounds are part of the stored format, since a replay must give the same state.
 */
#pragma once
#include "base/text.h"
#include "state/event.h"

enum {
	KEPT_HISTORY = 8,
};

/* `task` is the state of event->task, for the types that need one. */
typedef void Applier(State *state, TaskState *task, const Event *event);
#define APPLIER(name)                                                                                                  \
	static void name(G_GNUC_UNUSED State *state, G_GNUC_UNUSED TaskState *task, G_GNUC_UNUSED const Event *event)

typedef struct {
	Applier *apply;
	bool needs_task;
} EventRule;

/* By EventType. A type has a row in one table at most; one that has none is history only. */
extern const EventRule TASK_EVENT_RULES[EVENT_TYPES], CHECK_EVENT_RULES[EVENT_TYPES], AGENT_EVENT_RULES[EVENT_TYPES];

static inline void add_saturating(int64_t *sum, int64_t more)
{
	if (__builtin_add_overflow(*sum, more, sum))
		*sum = INT64_MAX;
}

static inline void add_usage(Usage *sum, const Usage *more)
{
	add_saturating(&sum->tokens, more->tokens);
	add_saturating(&sum->cache_read_tokens, more->cache_read_tokens);
	add_saturating(&sum->cost_micros, more->cost_micros);
	add_saturating(&sum->unknown_tokens, more->unknown_tokens);
	add_saturating(&sum->unknown_cost, more->unknown_cost);
}

static inline void add_once(GStrv *strings, const char *text)
{
	if (text && !strings_contain(*strings, text))
		strings_add(strings, text);
}

static inline void remember(TaskState *task, const char *label, const char *text)
{
	if (text_is_empty(text))
		return;
	g_autofree char *line = g_strconcat(label, text, NULL);
	strings_add_bounded(&task->history, line, KEPT_HISTORY);
}

static inline Attempt *add_attempt(State *state, const Event *event, Role role)
{
	Attempt attempt = { .id = event->seq,
		            .role = role,
		            .task = (char *)event->task,
		            .fingerprint = (char *)event->fingerprint,
		            .iterations = state->iterations };
	return record_list_add(&ATTEMPT_RECORD, &state->attempts, &attempt);
}

/* `attempt` may be NULL. */
static inline void remove_attempt(State *state, Attempt *attempt)
{
	if (attempt)
		record_list_remove(&ATTEMPT_RECORD, state->attempts, attempt);
}

/* Those of `task`, or with NULL of any. One that a call is at work on stays until that call is charged. */
static inline void remove_idle_attempts(State *state, Role role, const char *task)
{
	for (size_t i = record_list_count(state->attempts); i-- > 0;) {
		Attempt *attempt = state->attempts->pdata[i];
		bool is_idle = !attempt->call && !attempt->is_turn;
		if (is_idle && attempt->role == role && (!task || text_equal(attempt->task, task)))
			remove_attempt(state, attempt);
	}
}

static inline void end_lease(State *state, const Event *event, TaskStatus status)
{
	TaskState *task = state_task(state, contract_task(state->contract, event->task));
	task->status = status;
	task->delivery = DELIVERY_NONE;
	task->lease_ms = task->lease_ends_ms = task->delivery_seq = 0;
	task->progressed = task->delivery_changed_tree = task->delivery_late = false;
	text_set(&task->owner, NULL);
	text_set(&task->reviewed, NULL);
	remove_idle_attempts(state, ROLE_WORKER, event->task);
}

static inline void forget_failures(TaskState *task)
{
	task->stalls = 0;
	record_list_clear(&REPEAT_RECORD, &task->repeats);
}

static inline void end_quiet_period(State *state)
{
	text_set(&state->quiet.snapshot, NULL);
	text_set(&state->quiet.branch, NULL);
	text_set(&state->quiet.commit, NULL);
	state->quiet.in_operation = false;
}
