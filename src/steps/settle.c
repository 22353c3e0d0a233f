#include "steps/settle.h"

#include "base/text.h"
#include "core/holds.h"
#include "core/progress.h"
#include "core/scope.h"
#include "core/work.h"
#include "goal/actions.h"
#include "goal/advice.h"
#include "goal/verify.h"
#include "prompt/prompt.h"
#include "steps/call.h"
#include "steps/commits.h"

#include <inttypes.h>

#define PATCH_MAX_BYTES (4 * MIB)

enum {
	ROUNDS_A_CHECK = 3,
	SPARE_ROUNDS = 5,
};

typedef struct {
	Goal *goal;
	bool restores, commits;
	int64_t rounds_left; /* of checks and decisions: a tree that never stays still must not keep us for ever */
	GError *fault;
} Advance;

void settle_pause(Goal *goal, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *reason = text_preview(text, TEXT_MAX_BYTES);
	if (holds_begin(&goal->transition, &(Hold){ HOLD_PAUSE, reason }, NULL))
		goal_say(goal, "paused: %s", reason);
}

static void tell_of_violations(Goal *goal, char *const *violations)
{
	g_autofree char *named = strings_summary(violations, SHOWN_PATHS);
	g_autofree char *adopt = advice_to_adopt(goal, violations);
	goal_say(goal, "violation: %s may not change, so no check is run\n  if that edit was yours: %s", named, adopt);
}

static bool keep_violating_diff(Goal *goal, const Attempt *attempt, char *const *violations, GError **error)
{
	g_autofree char *name = g_strdup_printf("violation-%04" PRId64 ".patch", goal->state->iterations + 1);
	g_autofree char *path = attempt->call ? call_file(goal->store->folder, attempt->call, "violation.patch")
	                                      : goal_path(goal, name);
	g_autofree char *diff = goal_diff_text(goal, goal->state->baseline, violations, PATCH_MAX_BYTES, error);
	return diff && file_write(path, diff, strlen(diff), error);
}

bool settle_attempt(Goal *goal, const Attempt *attempt, GError **error)
{
	g_auto(GStrv) violations = scope_violations(goal->state, &goal->transition.facts);
	g_autofree char *signature = *violations ? scope_signature(violations) : NULL;
	g_autofree char *owner = g_strdup(state_task(goal->state, attempt->task)->owner);
	g_autofree char *summary = attempt->summary ? text_preview(attempt->summary, LINE_MAX_BYTES) : NULL;
	Iteration iteration = { owner, signature ? RESULT_FAILURE : RESULT_PROGRESS, attempt->usage, signature,
		                summary };
	if ((signature && !keep_violating_diff(goal, attempt, violations, error)) ||
	    !work_record(&goal->transition, attempt->task, &iteration, error))
		return false;
	if (signature)
		tell_of_violations(goal, violations);
	prompt_mark_read(goal, attempt->task, attempt->inbox_seq);
	return true;
}

/* Each of the steps below tells whether the goal has moved on. A failure is left in advance->fault. */

static bool have_a_round(Advance *advance)
{
	if (advance->rounds_left-- > 0)
		return true;
	settle_pause(advance->goal, "the tree keeps changing while its checks run. Stop what writes to it, or add "
	                            "those paths to the contract's scope.ignore");
	return false;
}

static bool verify(Advance *advance, const Step *step)
{
	if (!have_a_round(advance))
		return true;
	g_autoptr(GPtrArray) results =
	        verify_predicates(advance->goal, step->predicates, ROUND_RENEWS_PASSES, &advance->fault);
	return results != NULL;
}

static bool decide(Advance *advance)
{
	Outcome outcome = OUTCOME_RUNNING;
	g_autofree char *reason = NULL;
	if (!have_a_round(advance))
		return true;
	if (!goal_decide(advance->goal, &outcome, &reason, &advance->fault))
		return false;
	if (advance->commits && advance->goal->state->outcome == OUTCOME_SUCCEEDED)
		commits_make(advance->goal, NULL);
	return outcome == advance->goal->state->outcome;
}

static bool checkpoint(Advance *advance, const Task *task)
{
	Goal *goal = advance->goal;
	g_autofree char *owner = g_strdup(state_task(goal->state, task)->owner);
	if (!goal_checkpoint(goal, task, owner, &advance->fault))
		return false;
	goal_say(goal, "task %s is verified", task->id);
	if (advance->commits)
		commits_make(goal, task);
	return true;
}

static bool retry(Advance *advance, const Task *task)
{
	Goal *goal = advance->goal;
	const TaskState *task_state = state_task(goal->state, task);
	g_autofree char *signature = g_strdup(task_state->signature ? task_state->signature : "unknown");
	if (!work_retry(&goal->transition, task, signature, "find the root cause, and try something new",
	                &advance->fault))
		return false;
	if (task_state->status == TASK_BLOCKED)
		goal_say(goal, "task %s is blocked: %s", task->id, task_state->reason);
	return true;
}

/* Once only: what could not be put back is left to the agent. A failed write is not its fault, and ends the run. */
static bool restore(Advance *advance)
{
	Goal *goal = advance->goal;
	g_auto(GStrv) violations = scope_violations(goal->state, &goal->transition.facts);
	g_autofree char *named = strings_summary(violations, SHOWN_PATHS);
	g_autofree char *kept_in = NULL;
	g_autoptr(GError) refusal = NULL;
	advance->restores = false;
	if (goal_restore(goal, violations, &kept_in, &refusal)) {
		goal_say(goal, "put back: %s; what was there is kept in %s", named, kept_in);
		return true;
	}
	if (error_status(refusal) == EXIT_STATE) {
		advance->fault = g_steal_pointer(&refusal);
		return false;
	}
	goal_say(goal, "%s", refusal->message);
	return goal_look(goal, TREE_CACHED, &advance->fault);
}

/* The next attempt at a task takes a lease of its own. */
static bool release_if_fell_short(Goal *goal, const Task *task)
{
	if (state_task(goal->state, task)->delivery != DELIVERY_FELL_SHORT)
		return false;
	work_release(&goal->transition, task, "its checks do not pass yet");
	return true;
}

/* A violation that no attempt has just been failed for: it came after the delivery, or from a cleanup. */
static bool assign_violation(Goal *goal, const Task *task)
{
	if (task && state_task(goal->state, task)->delivery != DELIVERY_PENDING)
		return release_if_fell_short(goal, task);
	g_auto(GStrv) violations = scope_violations(goal->state, &goal->transition.facts);
	g_autofree char *signature = scope_signature(violations);
	tell_of_violations(goal, violations);
	if (task)
		progress_fail_delivery(&goal->transition, task, signature);
	else
		work_reopen(&goal->transition, work_last_task(goal->state), "files changed that may not", NULL);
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
		return assign_violation(advance->goal, step->task);
	case STEP_WORK:
		return release_if_fell_short(advance->goal, step->task);
	default:
		return false;
	}
}

static bool has_to_restore(const Advance *advance)
{
	const State *state = advance->goal->state;
	return advance->restores && state->outcome == OUTCOME_RUNNING && state->hold.kind == HOLD_NONE &&
	       !scope_is_clean(state, &advance->goal->transition.facts);
}

bool settle_advance(Goal *goal, const Settling *settling, Step *step, GError **error)
{
	const Contract *contract = goal->state->contract;
	int64_t rounds = ROUNDS_A_CHECK * (int64_t)contract->predicates->len + SPARE_ROUNDS +
	                 (int64_t)state_count_tasks(goal->state, TASK_ACTIVE);
	Advance advance = { goal, settling->restores_violations, settling->commits, rounds };
	do {
		step_clear(step);
		*step = goal_next(goal);
	} while (has_to_restore(&advance) ? restore(&advance) : take_step(&advance, step));
	if (advance.fault)
		g_propagate_error(error, advance.fault);
	return !advance.fault;
}
