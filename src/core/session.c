#include "core/session.h"

#include "base/path.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/holds.h"
#include "core/scope.h"
#include "core/work.h"

#define LEASE_MS (DEFAULT_LEASE_MINUTES * MINUTE_MS)
#define SUBAGENT_SILENCE_MS LEASE_MS

void session_started(Transition *transition, const char *host, const char *token_hash, json_t *staffing)
{
	EMIT(transition, EVENT_SESSION_STARTED, .text = host, .key = token_hash, .options = staffing);
}

void session_ended(Transition *transition, const char *why)
{
	const State *state = transition->state;
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		if (text_equal(task_state->owner, SESSION_OWNER) && task_state->delivery == DELIVERY_NONE)
			work_release(transition, task, "its session ended");
	}
	EMIT(transition, EVENT_SESSION_ENDED, .text = why);
}

bool session_owns(const State *state, const char *id)
{
	return !text_is_empty(id) && text_equal(state->session, id);
}

bool session_offer(Transition *transition, const char *token_hash, GError **error)
{
	if (!transition_require_open(transition, error))
		return false;
	EMIT(transition, EVENT_ATTACH_OFFERED, .key = token_hash);
	return true;
}

bool session_attach(Transition *transition, const char *id, GError **error)
{
	if (!transition_require_text(id, "the session's id", LINE_MAX_BYTES, error) ||
	    !transition_require_open(transition, error))
		return false;
	EMIT(transition, EVENT_ATTACHED, .owner = id);
	return true;
}

const Subagent *session_subagent(const State *state, const char *id)
{
	EACH (Subagent, subagent, state->subagents)
		if (text_equal(subagent->id, id))
			return subagent;
	return NULL;
}

bool session_subagent_is_due(const State *state, const Facts *facts, const char *id)
{
	const Subagent *subagent = session_subagent(state, id);
	return !subagent || subagent->active_until_ms - facts->now_ms <= SUBAGENT_SILENCE_MS / 2;
}

static const Subagent *longest_silent(const State *state)
{
	const Subagent *found = NULL;
	EACH (Subagent, subagent, state->subagents)
		if (!found || subagent->active_until_ms < found->active_until_ms)
			found = subagent;
	return found;
}

void session_subagent_seen(Transition *transition, const char *id, const char *type)
{
	const State *state = transition->state;
	if (!session_subagent_is_due(state, &transition->facts, id))
		return;
	if (!session_subagent(state, id) && record_list_count(state->subagents) >= SESSION_MAX_SUBAGENTS)
		session_subagent_stopped(transition, longest_silent(state)->id, &(Usage){ 0 });
	EMIT(transition, EVENT_SUBAGENT_ACTIVE, .key = id, .text = type, .duration_ms = SUBAGENT_SILENCE_MS);
}

void session_subagent_stopped(Transition *transition, const char *id, const Usage *usage)
{
	if (session_subagent(transition->state, id) || usage->tokens)
		EMIT(transition, EVENT_SUBAGENT_STOPPED, .key = id, .usage = *usage);
}

static bool lease_is_due(const State *state, const Facts *facts, const Task *task)
{
	const TaskState *task_state = state_task(state, task);
	return task_state->status == TASK_ACTIVE && task_state->lease_ms &&
	       task_state->lease_ends_ms - budget_elapsed_ms(state, facts) <= task_state->lease_ms / 2;
}

bool session_leases_are_due(const State *state, const Facts *facts)
{
	EACH (Task, task, state->contract->tasks)
		if (lease_is_due(state, facts, task))
			return true;
	return false;
}

void session_renew_leases(Transition *transition)
{
	const State *state = transition->state;
	EACH (Task, task, state->contract->tasks)
		if (lease_is_due(state, &transition->facts, task))
			EMIT(transition, EVENT_RENEWED, .task = task->id,
			     .duration_ms = state_task(state, task)->lease_ms);
}

void session_turn_ended(Transition *transition, const char *preview, const Usage *usage)
{
	EMIT(transition, EVENT_TURN_ENDED, .text = preview, .usage = usage ? *usage : (Usage){ 0 });
}

bool session_claim(Transition *transition, const Task *task, GError **error)
{
	return work_claim(transition, task, SESSION_OWNER, LEASE_MS, error);
}

static bool is_touched(const Task *task, char *const *changes)
{
	EACH_STRING (path, changes)
		if (path_within_any(path, task->scope))
			return true;
	return false;
}

static const Task *likeliest_task(const State *state, const Facts *facts, char *const *changes)
{
	const Task *first = NULL, *touched = NULL;
	EACH (Task, task, state->contract->tasks) {
		if (!work_is_claimable(state, facts, task, NULL))
			continue;
		if (text_equal(task->id, state->turn.task))
			return task;
		first = first ? first : task;
		touched = touched || !is_touched(task, changes) ? touched : task;
	}
	return touched ? touched : first;
}

/* Until the first claim all the allowed scope is open, and a claim made in hindsight must not close it. */
static GStrv scope_worked_in(const State *state, char *const *changes)
{
	GStrv scope = NULL;
	EACH (Task, task, state->contract->tasks)
		if (!state->claimed_scope && !state_task_closed_gate(state, task) && is_touched(task, changes))
			EACH_STRING (path, task->scope)
				strings_add(&scope, path);
	return scope;
}

void session_claim_afterwards(Transition *transition)
{
	const State *state = transition->state;
	const Facts *facts = &transition->facts;
	g_auto(GStrv) changes = scope_changes(facts, NULL);
	const Task *task = state_count_tasks(state, TASK_ACTIVE) ? NULL : likeliest_task(state, facts, changes);
	if (!task)
		return;
	g_auto(GStrv) scope = scope_worked_in(state, changes);
	HeadStart head_start = { state->turn.fingerprint || *changes ? state->turn.fingerprint : facts->fingerprint,
		                 scope };
	G_GNUC_UNUSED bool claimed = work_claim_begun(transition, task, SESSION_OWNER, LEASE_MS, &head_start, NULL);
}

void session_settled(Transition *transition, const char *gate, const Task *task)
{
	EMIT(transition, EVENT_TURN_SETTLED, .gate = gate, .task = task ? task->id : NULL,
	     .fingerprint = transition->facts.fingerprint);
}

bool session_turn_is_charged(const State *state)
{
	return state->iterations > state->turn.iterations;
}

bool session_nudge(Transition *transition, const char *text)
{
	if (transition->state->nudges < SESSION_MAX_NUDGES) {
		EMIT(transition, EVENT_NUDGED, .text = text, .count = transition->state->nudges + 1);
		return true;
	}
	g_autofree char *question = g_strdup_printf(
	        "The session ended no turn after %d nudges. Look at its window, then run `raphael resume --no-run`.",
	        SESSION_MAX_NUDGES);
	G_GNUC_UNUSED bool held = holds_begin(transition, &(Hold){ .kind = HOLD_ASK, .reason = question }, NULL);
	return false;
}
