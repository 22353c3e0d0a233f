#include "steps/settle.h"

#include "base/text.h"
#include "core/holds.h"
#include "core/lifecycle.h"
#include "core/scope.h"
#include "core/work.h"
#include "goal/actions.h"
#include "goal/advice.h"
#include "goal/verify.h"
#include "steps/call.h"
#include "steps/commits.h"
#include "steps/list_steps.h"
#include "steps/merges.h"
#include "steps/proofs.h"

#include <inttypes.h>

#define PATCH_MAX_BYTES (4 * MIB)

enum {
	TRIES_PER_CHECK = 3,
	SPARE_TRIES = 7,
};

typedef struct {
	Goal *goal;
	int64_t tries_left; /* of checks and decisions: a tree that never stays still must not keep us for ever */
	GError *fault;
} Advance;

void settle_pause(Goal *goal, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (holds_pause(&goal->transition, "%s", text))
		goal_say(goal, "paused: %s", goal->state->hold.reason);
}

static void tell_of_violations(Goal *goal, char *const *violations)
{
	g_autofree char *named = strings_summary(violations, SHOWN_PATHS);
	g_autofree char *adopt = advice_to_adopt(goal, violations);
	goal_say(goal, "violation: %s may not change, so no check is run\n  if that edit was yours: %s", named, adopt);
}

bool settle_show_violations(Goal *goal, int64_t call, GError **error)
{
	g_auto(GStrv) violations = scope_violations(goal->state, &goal->transition.facts);
	if (!*violations)
		return true;
	g_autofree char *name = g_strdup_printf("violation-%04" PRId64 ".patch", goal->state->iterations);
	g_autofree char *path = call ? call_file(goal->store->folder, call, "violation.patch") : goal_path(goal, name);
	g_autofree char *diff = goal_diff_text(goal, goal->state->baseline, violations, PATCH_MAX_BYTES, error);
	if (!diff || !file_write(path, diff, strlen(diff), error))
		return false;
	tell_of_violations(goal, violations);
	return true;
}

static int64_t tries_allowed(const State *state)
{
	return TRIES_PER_CHECK * (int64_t)state->contract->predicates->len + SPARE_TRIES +
	       (int64_t)state_count_tasks(state, TASK_ACTIVE);
}

/* Pauses the goal if none is left. */
static bool spend_try(Advance *advance)
{
	if (advance->tries_left-- > 0)
		return true;
	settle_pause(advance->goal, "the tree keeps changing while its checks run. Stop what writes to it, or add "
	                            "those paths to the contract's scope.ignore");
	return false;
}

/* Each of the steps below tells whether the goal has moved on. A failure is left in advance->fault. */

static bool verify(Advance *advance, const Step *step)
{
	if (!spend_try(advance))
		return true;
	g_autoptr(GPtrArray) results =
	        verify_predicates(advance->goal, step->predicates, VERIFY_RENEWS_PASSES, &advance->fault);
	return results != NULL;
}

static bool decide(Advance *advance)
{
	Outcome outcome = OUTCOME_RUNNING;
	g_autofree char *reason = NULL;
	if (!spend_try(advance))
		return true;
	if (!goal_decide(advance->goal, &outcome, &reason, &advance->fault))
		return false;
	return outcome == advance->goal->state->outcome;
}

static bool checkpoint(Advance *advance, const Task *task)
{
	Goal *goal = advance->goal;
	g_autofree char *owner = g_strdup(state_task(goal->state, task)->owner);
	if (!goal_checkpoint(goal, task, owner, &advance->fault))
		return false;
	goal_say(goal, "task %s is verified", task->id);
	return true;
}

static bool retry(Advance *advance, const Task *task)
{
	Goal *goal = advance->goal;
	const TaskState *task_state = state_task(goal->state, task);
	g_autofree char *signature = g_strdup(task_state->signature ? task_state->signature : "unknown");
	if (!work_retry(&goal->transition, task, signature, NULL, &advance->fault))
		return false;
	if (task_state->status == TASK_BLOCKED)
		goal_say(goal, "task %s is blocked: %s", task->id, task_state->reason);
	return true;
}

/* What could not be put back is left to the agent. A failed write is not its fault, and ends the run. */
static bool put_back(Advance *advance)
{
	Goal *goal = advance->goal;
	g_auto(GStrv) violations = scope_violations(goal->state, &goal->transition.facts);
	g_autofree char *named = strings_summary(violations, SHOWN_PATHS);
	g_autofree char *kept_in = NULL;
	g_autoptr(GError) refusal = NULL;
	if (!spend_try(advance))
		return true;
	if (goal_restore(goal, violations, &kept_in, &refusal)) {
		goal_say(goal, "put back: %s; what was there is kept in %s", named, kept_in);
		return true;
	}
	if (error_status(refusal) == EXIT_STATE) {
		advance->fault = g_steal_pointer(&refusal);
		return false;
	}
	goal_say(goal, "%s", refusal->message);
	if (!goal_look(goal, TREE_CACHED, &advance->fault))
		return false;
	lifecycle_restore_failed(&goal->transition, refusal->message);
	return true;
}

static bool blame_violations(Goal *goal, const Task *task)
{
	if (!work_blame_violations(&goal->transition, task))
		return work_release_if_fell_short(&goal->transition, task);
	g_auto(GStrv) violations = scope_violations(goal->state, &goal->transition.facts);
	tell_of_violations(goal, violations);
	return true;
}

static bool take_step(Advance *advance, const Step *step)
{
	switch (step->kind) {
	case STEP_VERIFY:
		return verify(advance, step);
	case STEP_DECIDE:
		return decide(advance);
	case STEP_CHECKPOINT:
		return checkpoint(advance, step->task);
	case STEP_RETRY:
		return retry(advance, step->task);
	case STEP_RESTORE:
		return blame_violations(advance->goal, step->task);
	case STEP_PUT_BACK:
		return put_back(advance);
	case STEP_PROVE:
		if (!spend_try(advance))
			return true;
		return proofs_take(advance->goal, step->gate, &advance->fault);
	case STEP_SET_ASIDE:
	case STEP_MARK_DONE:
		return list_step_take(advance->goal, step, &advance->fault);
	case STEP_MERGE: /* each candidate was paid for with an iteration */
		advance->tries_left = tries_allowed(advance->goal->state);
		return merges_take_step(advance->goal, step, &advance->fault);
	case STEP_KEEP:
		if (!spend_try(advance))
			return true;
		return merges_take_step(advance->goal, step, &advance->fault);
	case STEP_DISCARD:
	case STEP_ACCEPT:
	case STEP_TAKE_OUT:
	case STEP_SWITCH:
		return merges_take_step(advance->goal, step, &advance->fault);
	case STEP_COMMIT:
		return commits_make(advance->goal, step->task, &advance->fault);
	case STEP_WORK: /* the next attempt at a task takes a lease of its own */
		return work_release_if_fell_short(&advance->goal->transition, step->task);
	default:
		return false;
	}
}

bool settle_advance(Goal *goal, Step *step, GError **error)
{
	Advance advance = { goal, tries_allowed(goal->state) };
	do {
		step_clear(step);
		*step = goal_next(goal);
	} while (take_step(&advance, step));
	if (advance.fault)
		g_propagate_error(error, advance.fault);
	return !advance.fault;
}
