#include "core/session.h"

#include "base/path.h"
#include "base/text.h"
#include "core/attempt.h"
#include "core/budget.h"
#include "core/holds.h"
#include "core/lifecycle.h"
#include "core/scope.h"
#include "core/work.h"

#define LEASE_MS (DEFAULT_LEASE_MINUTES * MINUTE_MS)
#define SUBAGENT_SILENCE_MS LEASE_MS

void session_started(Transition *transition, const char *host, const char *token_hash, json_t *staffing, bool plans)
{
	EMIT(transition, EVENT_SESSION_STARTED, .text = host, .key = token_hash, .options = staffing,
	     .role = plans ? ROLE_PLANNER : ROLE_NONE);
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

/* NULL if it is not tracked. A tracked one may have been silent for too long to count as active. */
static const Subagent *find_subagent(const State *state, const char *id)
{
	EACH (Subagent, subagent, state->subagents)
		if (text_equal(subagent->id, id))
			return subagent;
	return NULL;
}

bool session_subagent_is_due(const State *state, const Facts *facts, const char *id)
{
	const Subagent *subagent = find_subagent(state, id);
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
	if (!find_subagent(state, id) && record_list_count(state->subagents) >= SESSION_MAX_SUBAGENTS)
		session_subagent_stopped(transition, longest_silent(state)->id, &(Usage){ 0 });
	EMIT(transition, EVENT_SUBAGENT_ACTIVE, .key = id, .text = type, .duration_ms = SUBAGENT_SILENCE_MS);
}

void session_subagent_stopped(Transition *transition, const char *id, const Usage *usage)
{
	if (find_subagent(transition->state, id) || usage->tokens)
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
		if (text_equal(task->id, state_turn(state)->task))
			return task;
		if (!first)
			first = task;
		if (!touched && is_touched(task, changes))
			touched = task;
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

/* Nothing happens if a task is leased, or none can be. */
static void claim_afterwards(Transition *transition)
{
	const State *state = transition->state;
	const Facts *facts = &transition->facts;
	g_auto(GStrv) changes = scope_changes(facts, NULL);
	bool awaits_plan = state->plan_wanted && lifecycle_may_plan(state) && !*changes;
	if (awaits_plan || state_count_tasks(state, TASK_ACTIVE))
		return;
	const Task *task = likeliest_task(state, facts, changes);
	if (!task)
		return;
	g_auto(GStrv) scope = scope_worked_in(state, changes);
	EarlierWork earlier = { state_turn(state)->fingerprint, scope };
	if (!earlier.fingerprint && !*changes)
		earlier.fingerprint = facts->tree.fingerprint;
	G_GNUC_UNUSED bool claimed = work_claim_begun(transition, task, SESSION_OWNER, LEASE_MS, &earlier, NULL);
}

/* By a `record` of the session's own. */
static bool turn_is_charged(const State *state)
{
	return state->iterations > state_turn(state)->iterations;
}

/* A turn that was asked for something else is an attempt at a task only if it changed the tree, and not as asked. */
static bool turn_was_work(const Transition *transition)
{
	const State *state = transition->state;
	const Attempt *turn = state_turn(state);
	if (!turn || turn_is_charged(state))
		return false;
	if (turn->role == ROLE_WORKER)
		return true;
	if (turn->role == ROLE_CLEANUP && state->gates.cleaned)
		return false;
	return !text_equal(turn->fingerprint, transition->facts.tree.fingerprint);
}

bool session_end_attempts(Transition *transition, const char *summary, Usage *usage, GError **error)
{
	const State *state = transition->state;
	if (!turn_was_work(transition))
		return true;
	const Task *asked = contract_task(state->contract, state_turn(state)->task);
	bool gave_up = asked && state_task(state, asked)->status == TASK_BLOCKED && !budget_in_hand(state);
	if (!gave_up)
		claim_afterwards(transition);
	EACH (Task, task, state->contract->tasks) {
		if (gave_up ? task != asked : !budget_task_in_hand(state, task))
			continue;
		AttemptReport report = { DRIVER_SESSION, ROLE_WORKER, task, .usage = *usage, .text = summary };
		if (!attempt_end(transition, &report, error))
			return false;
		*usage = (Usage){ 0 };
	}
	return true;
}

static const char *gate_of(const Step *step)
{
	if (step->kind == STEP_REVIEW)
		return GATE_REVIEW;
	return step->kind == STEP_APPROVE ? NULL : step->gate;
}

void session_settled(Transition *transition, const Step *step)
{
	EMIT(transition, EVENT_TURN_SETTLED, .gate = gate_of(step), .task = step->task ? step->task->id : NULL,
	     .fingerprint = transition->facts.tree.fingerprint);
}

bool session_end_undone_step(Transition *transition, const Step *step)
{
	const Attempt *turn = state_turn(transition->state);
	Role role = event_role_of_gate(gate_of(step));
	if (role == ROLE_WORKER || role == ROLE_NONE || !turn || turn_is_charged(transition->state))
		return false;
	if (turn->role != role || !text_equal(turn->task, step->task ? step->task->id : NULL))
		return false;
	AttemptReport report = { DRIVER_SESSION,     role,
		                 step->task,         turn->id,
		                 ATTEMPT_UNANSWERED, .text = "it was left undone" };
	return attempt_end(transition, &report, NULL);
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
