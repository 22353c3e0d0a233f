#include "core/work.h"

#include "base/text.h"
#include "core/best.h"
#include "core/budget.h"
#include "core/chain.h"
#include "core/evidence.h"
#include "core/holds.h"
#include "core/progress.h"
#include "core/scope.h"
#include "state/round_state.h"

#include <inttypes.h>

bool work_fits_beside(const State *state, const Facts *facts, const Task *task, const GPtrArray *leased, GError **error)
{
	const Task *other = rounds_are_optimistic(state) ? scope_first_sharing_resource(task, leased)
	                                                 : scope_first_overlap(facts, task, leased);
	if (other)
		return fail(error, EXIT_REFUSED, "lease-overlap",
		            "task %s overlaps task %s, which %s holds. Wait for it to end, or claim another task.",
		            task->id, other->id, state_task(state, other)->owner);
	if (rounds_are_used(state))
		return rounds_have_room(state, task, error);
	if (leased->len < state->contract->limits.max_workers)
		return true;
	return fail(error, EXIT_REFUSED, "too-many-workers",
	            "max_workers allows no more than the %u leased now. Wait for a task to end.", leased->len);
}

static bool refuse_unrunnable(const State *state, const Task *task, GError **error)
{
	const TaskState *task_state = state_task(state, task);
	g_autofree char *why = task_state->owner ? g_strdup_printf(" (%s holds its lease)", task_state->owner) : NULL;
	if (task_state->status == TASK_FAILED)
		why = g_strdup(" (it needs a `raphael retry` first)");
	EACH (Task, dependency, task->dependencies)
		if (!why && task_state->status == TASK_OPEN && state_task(state, dependency)->status != TASK_VERIFIED)
			why = g_strdup_printf(" (it depends on %s, which is not verified)", dependency->id);
	return fail(error, EXIT_REFUSED, "not-runnable",
	            "task %s is %s%s, so it cannot be claimed. `raphael next` says what to do now.", task->id,
	            state_task_status_name(state, task), why ? why : "");
}

bool work_is_claimable(const State *state, const Facts *facts, const Task *task, GError **error)
{
	if (!state_task_is_runnable(state, task))
		return refuse_unrunnable(state, task, error);
	const char *gate = state_task_closed_gate(state, task);
	if (gate)
		return fail(error, EXIT_REFUSED, "approval-needed",
		            "task %s waits for a person to run `raphael approve --gate %s`.", task->id, gate);
	g_autoptr(GPtrArray) leased = state_leased_tasks(state);
	return work_fits_beside(state, facts, task, leased, error);
}

bool work_require_budget(char *reason, GError **error)
{
	g_autofree char *spent = reason;
	if (!spent)
		return true;
	return fail(error, EXIT_REFUSED, "limit-reached",
	            "%s. `raphael next` says what is left to do; only a person's `raphael amend` raises a limit.",
	            spent);
}

bool work_claim(Transition *transition, const Task *task, const char *owner, int64_t lease_ms, GError **error)
{
	return work_claim_begun(transition, task, owner, lease_ms, &(EarlierWork){ transition->facts.tree.fingerprint },
	                        error);
}

static void add_unclaimed(GStrv *new_scope, const State *state, char *const *paths)
{
	EACH_STRING (path, paths)
		if (!strings_contain(state->claimed_scope, path) && !strings_contain(*new_scope, path))
			strings_add(new_scope, path);
}

bool work_claim_begun(Transition *transition, const Task *task, const char *owner, int64_t lease_ms,
                      const EarlierWork *earlier, GError **error)
{
	const State *state = transition->state;
	const Facts *facts = &transition->facts;
	if (!transition_require_text(owner, "the owner", LINE_MAX_BYTES, error) ||
	    !transition_require_open(transition, error) || !holds_require_none(state, error) ||
	    !work_is_claimable(state, facts, task, error) ||
	    !work_require_budget(budget_bars_iteration(state, facts, budget_in_hand(state)), error))
		return false;

	if (state->runner && facts->runner_died_ms) /* the work goes on by hand, and so does the clock */
		EMIT(transition, EVENT_RUNNER_STOPPED, .text = "it had died");
	g_auto(GStrv) new_scope = NULL;
	add_unclaimed(&new_scope, state, task->scope);
	add_unclaimed(&new_scope, state, earlier->scope);
	const TaskState *task_state = state_task(state, task);
	EMIT(transition, EVENT_CLAIMED, .task = task->id, .owner = owner, .duration_ms = lease_ms,
	     .fingerprint = earlier->fingerprint, .paths = new_scope,
	     .phase = task_state->signature || task_state->reason ? PHASE_FIXING : PHASE_EXECUTING);
	EACH (SideEffect, effect, task->side_effects)
		if (!strings_contain(state->intents, effect->idempotency_key))
			EMIT(transition, EVENT_INTENT, .task = task->id, .key = effect->idempotency_key,
			     .text = effect->description);
	return true;
}

bool work_require_lease(const Transition *transition, const Task *task, const char *owner, GError **error)
{
	const TaskState *task_state = state_task(transition->state, task);
	if (!transition_require_open(transition, error))
		return false;
	if (task_state->status != TASK_ACTIVE)
		return fail(error, EXIT_REFUSED, "no-lease",
		            "task %s is %s: %s holds no lease on it, or the lease has expired. `raphael next` says "
		            "what to do now.",
		            task->id, state_task_status_name(transition->state, task), owner);
	if (text_equal(task_state->owner, owner))
		return true;
	return fail(error, EXIT_REFUSED, "wrong-owner",
	            "task %s is leased to %s, not to %s. Leave it, and claim another task.", task->id,
	            task_state->owner, owner);
}

bool work_heartbeat(Transition *transition, const Task *task, const char *owner, GError **error)
{
	if (!work_require_lease(transition, task, owner, error))
		return false;
	EMIT(transition, EVENT_RENEWED, .task = task->id, .duration_ms = state_task(transition->state, task)->lease_ms);
	return true;
}

void work_release(Transition *transition, const Task *task, const char *why)
{
	if (state_task(transition->state, task)->status == TASK_ACTIVE)
		EMIT(transition, EVENT_RELEASED, .task = task->id, .text = why);
}

bool work_awaits_review(const State *state, const Facts *facts, const Task *task)
{
	return state->contract->gates.review == REVIEW_EACH_TASK &&
	       !text_equal(state_task(state, task)->reviewed, facts->tree.fingerprint);
}

bool work_may_checkpoint(const Transition *transition, const Task *task, const char *owner, GError **error)
{
	const State *state = transition->state;
	const Facts *facts = &transition->facts;
	if (!work_require_lease(transition, task, owner, error) || !scope_require_clean(state, facts, error))
		return false;
	if (state_task(state, task)->delivery == DELIVERY_NONE)
		return fail(error, EXIT_REFUSED, "no-delivery",
		            "task %s has no delivery. Run `raphael record --task %s --owner %s --outcome progress`, "
		            "then `raphael verify`.",
		            task->id, task->id, owner);
	EACH (Predicate, predicate, task->predicates)
		if (!evidence_covers_delivery(state, facts, task, predicate))
			return fail(error, EXIT_REFUSED, "no-evidence",
			            "%s has not passed on the present tree since the delivery. Run `raphael verify "
			            "--predicate %s`.",
			            predicate->id, predicate->id);
	if (!work_awaits_review(state, facts, task))
		return true;
	return fail(error, EXIT_REFUSED, "review-needed",
	            "task %s needs a review of the present tree first: `raphael signoff --gate review --task %s --by "
	            "WHO --verdict approve|reject`.",
	            task->id, task->id);
}

void work_checkpoint(Transition *transition, const Task *task, const char *snapshot)
{
	bool first_time = !state_task(transition->state, task)->ever_verified;
	EMIT(transition, EVENT_VERIFIED, .task = task->id, .fingerprint = transition->facts.tree.fingerprint,
	     .snapshot = snapshot, .commit = transition->state->run_options.commit.value);
	if (!transition->state->merge.is_trial && !text_equal(snapshot, transition->state->best.snapshot))
		best_take(transition, snapshot);
	if (first_time) {
		g_autofree char *what = g_strdup_printf("task %s is verified for the first time", task->id);
		progress_made(transition, task, what);
	}
}

bool work_retry_would_block(const State *state, const Task *task, const char *signature)
{
	if (contract_is_open_ended(state->contract)) /* where every attempt falls short, and only stalls end it */
		return false;
	int64_t retries = 1;
	EACH (Repeat, repeat, state_task(state, task)->repeats)
		if (text_equal(repeat->signature, signature))
			retries += repeat->count;
	return retries >= state->contract->limits.max_repeats;
}

void work_recover(Transition *transition, const Task *task, const char *signature, const char *action)
{
	const State *state = transition->state;
	g_autofree char *spent = budget_recoveries_spent(state);
	if (state_task(state, task)->status == TASK_BLOCKED || rounds_is_on_trial(state, task))
		return;
	if (work_retry_would_block(state, task, signature)) {
		g_autofree char *reason = g_strdup_printf("the same failure %" PRId64 " times: %s",
		                                          state->contract->limits.max_repeats, signature);
		if (spent || !chain_hand_over(transition, task, reason)) {
			EMIT(transition, EVENT_BLOCKED, .task = task->id, .text = reason);
			return;
		}
	}
	if (spent) {
		EMIT(transition, EVENT_FAILED, .task = task->id, .signature = signature);
	} else {
		g_autofree char *summary = action ? text_clip(action, LINE_MAX_BYTES) : NULL;
		EMIT(transition, EVENT_RETRIED, .task = task->id, .signature = signature, .text = summary,
		     .phase = PHASE_FIXING);
	}
}

bool work_retry(Transition *transition, const Task *task, const char *signature, const char *action, GError **error)
{
	const State *state = transition->state;
	TaskStatus status = state_task(state, task)->status;
	if (!transition_require_text(signature, "the failure signature", TEXT_MAX_BYTES, error) ||
	    (action && !transition_require_text(action, "the action", TEXT_MAX_BYTES, error)) ||
	    !transition_require_open(transition, error) || !holds_require_none(state, error))
		return false;
	if (status != TASK_FAILED && status != TASK_ACTIVE)
		return fail(
		        error, EXIT_REFUSED, "nothing-to-retry",
		        "task %s is %s; only a failed or active task is retried. `raphael next` says what to do now.",
		        task->id, state_task_status_name(state, task));
	if (!work_retry_would_block(state, task, signature) &&
	    !work_require_budget(budget_recoveries_spent(state), error))
		return false;
	progress_drop_delivery(transition, task);
	work_recover(transition, task, signature, action);
	return true;
}

bool work_block(Transition *transition, const Task *task, const char *reason, char *const *needs_scope, GError **error)
{
	if (!transition_require_text(reason, "the reason", TEXT_MAX_BYTES, error) ||
	    !transition_require_open(transition, error))
		return false;
	if (state_task(transition->state, task)->status == TASK_VERIFIED)
		return fail(error, EXIT_REFUSED, "already-verified",
		            "task %s is verified, and cannot be blocked. To stop for a person, use `raphael ask`.",
		            task->id);
	progress_drop_delivery(transition, task);
	EMIT(transition, EVENT_BLOCKED, .task = task->id, .text = reason, .paths = needs_scope);
	return true;
}

const Task *work_last_task(const State *state)
{
	const Task *last = contract_task(state->contract, state->last_verified);
	if (last)
		return last;
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->status == TASK_ACTIVE || state_task_is_runnable(state, task))
			return task;
	return state->contract->tasks->pdata[0];
}

void work_reopen(Transition *transition, const Task *task, const char *why, char *const *findings)
{
	EMIT(transition, EVENT_REOPENED, .task = task->id, .text = why, .items = findings, .phase = PHASE_FIXING);
}

bool work_release_if_fell_short(Transition *transition, const Task *task)
{
	if (state_task(transition->state, task)->delivery != DELIVERY_FELL_SHORT)
		return false;
	work_release(transition, task, "its checks do not pass yet");
	return true;
}

bool work_blame_violations(Transition *transition, const Task *task)
{
	const State *state = transition->state;
	if (!task) {
		work_reopen(transition, work_last_task(state), "files changed that may not", NULL);
		return true;
	}
	if (state_task(state, task)->delivery != DELIVERY_PENDING)
		return false;
	g_auto(GStrv) violations = scope_violations(state, &transition->facts);
	g_autofree char *signature = scope_signature(violations);
	progress_fail_delivery(transition, task, signature);
	return true;
}
