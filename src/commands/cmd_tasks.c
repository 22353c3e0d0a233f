/* The life of a task, by hand: claim, heartbeat, record, checkpoint, retry and block. */
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "commands/change.h"
#include "core/attempt.h"
#include "core/work.h"
#include "goal/actions.h"
#include "goal/kept_trees.h"
#include "steps/commits.h"
#include "steps/list_steps.h"

#include <inttypes.h>

/* What `record --outcome` takes. */
static const char *const OUTCOMES[] = {
	[ATTEMPT_FINISHED] = "progress",
	[ATTEMPT_NO_PROGRESS] = "no-progress",
	[ATTEMPT_FAILED] = "failure",
	NULL,
};

static json_t *describe_task(const Goal *goal, const Task *task)
{
	const State *state = goal->state;
	const TaskState *task_state = state_task(state, task);
	const char *status = state_task_status_name(state, task);
	const char *reason = task_state->status == TASK_BLOCKED ? task_state->reason : NULL;
	json_t *answer = task_state->owner ? change_answer("Task %s is leased to %s.", task->id, task_state->owner)
	                 : reason          ? change_answer("Task %s is blocked: %s", task->id, reason)
	                                   : change_answer("Task %s is %s.", task->id, status);
	json_set_text(answer, "task", task->id);
	json_set_text(answer, "status", status);
	json_set_text(answer, "owner", task_state->owner);
	json_set_integer(answer, "iterations", state->iterations);
	return answer;
}

static const char *option(const Invocation *invocation, const char *name)
{
	return json_get_string(invocation->args, name);
}

static const Task *given_task(const Goal *goal, const Invocation *invocation, GError **error)
{
	return state_find_task(goal->state, option(invocation, "task"), error);
}

static json_t *claim_change(Goal *goal, Invocation *invocation, GError **error)
{
	const Task *task = given_task(goal, invocation, error);
	if (!task)
		return NULL;
	double minutes = json_get_number(invocation->args, "lease-minutes");
	int64_t lease_ms = MAX((int64_t)((minutes > 0 ? minutes : DEFAULT_LEASE_MINUTES) * MINUTE_MS), 1);
	/* Stored first: those steps change the tree, whether or not the claim is then refused. */
	if (next_list_step(goal->state).kind != STEP_DONE) {
		if (!list_steps_take_due(goal, error) || !goal_commit(goal, error) || !goal_begin_looking(goal, error))
			return NULL;
	}
	if (!work_claim(&goal->transition, task, option(invocation, "owner"), lease_ms, error))
		return NULL;
	return describe_task(goal, task);
}
CHANGE_COMMAND(claim, CHANGE_LOOKS | CHANGE_NEEDS_NO_RUNNER)

static json_t *heartbeat_change(Goal *goal, Invocation *invocation, GError **error)
{
	const Task *task = given_task(goal, invocation, error);
	return task && work_heartbeat(&goal->transition, task, option(invocation, "owner"), error)
	               ? describe_task(goal, task)
	               : NULL;
}
CHANGE_COMMAND(heartbeat, 0)

static json_t *record_change(Goal *goal, Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	const Task *task = given_task(goal, invocation, error);
	g_auto(GStrv) artifacts = json_to_strings(json_object_get(args, "artifact"));
	const char *summary = option(invocation, "summary");
	g_autofree char *short_summary = summary ? text_preview(summary, LINE_MAX_BYTES) : NULL;
	AttemptReport report = {
		.driver = DRIVER_STEPS,
		.role = ROLE_WORKER,
		.task = task,
		.ending = (AttemptEnding)record_enum_value(OUTCOMES, option(invocation, "outcome")),
		.by = option(invocation, "owner"),
		.usage = { .tokens = json_get_integer(args, "tokens"),
		           .cost_micros = (int64_t)(json_get_number(args, "cost") * MICROS + 0.5),
		           .unknown_tokens = !json_object_get(args, "tokens"),
		           .unknown_cost = !json_object_get(args, "cost") },
		.signature = option(invocation, "failure-signature"),
		.text = short_summary,
		.artifacts = artifacts,
	};
	if (!task || !kept_trees_note_attempt(goal, error) || !attempt_end(&goal->transition, &report, error))
		return NULL;
	json_t *answer = describe_task(goal, task);
	g_autofree char *message =
	        g_strdup_printf("Iteration %" PRId64 " of %" PRId64 " is recorded. %s", goal->state->iterations,
	                        goal->state->contract->limits.max_iterations, json_get_string(answer, "message"));
	json_set_text(answer, "message", message);
	return answer;
}
CHANGE_COMMAND(record, CHANGE_LOOKS | CHANGE_NEEDS_NO_RUNNER)

static json_t *checkpoint_change(Goal *goal, Invocation *invocation, GError **error)
{
	const Task *task = given_task(goal, invocation, error);
	if (!task || !goal_checkpoint(goal, task, option(invocation, "owner"), error))
		return NULL;
	if (!list_steps_take_due(goal, error))
		return NULL;
	if (!commits_make_due(goal, error))
		return NULL;
	return describe_task(goal, task);
}
CHANGE_COMMAND(checkpoint, CHANGE_LOOKS | CHANGE_NEEDS_NO_RUNNER)

static json_t *retry_change(Goal *goal, Invocation *invocation, GError **error)
{
	const Task *task = given_task(goal, invocation, error);
	if (!task || !work_retry(&goal->transition, task, option(invocation, "failure-signature"),
	                         option(invocation, "action"), error))
		return NULL;
	return describe_task(goal, task);
}
CHANGE_COMMAND(retry, CHANGE_LOOKS | CHANGE_NEEDS_NO_RUNNER)

static json_t *block_change(Goal *goal, Invocation *invocation, GError **error)
{
	const Task *task = given_task(goal, invocation, error);
	g_auto(GStrv) needs = json_to_strings(json_object_get(invocation->args, "needs-scope"));
	if (!task || !work_block(&goal->transition, task, option(invocation, "reason"), needs, error))
		return NULL;
	return describe_task(goal, task);
}
CHANGE_COMMAND(block, CHANGE_LOOKS)

static const Param TASK[] = {
	{ "task", PARAM_TEXT, PARAM_REQUIRED, "ID", "The task" },
	{ 0 },
};

static const Param OWNER[] = {
	{ "owner", PARAM_TEXT, PARAM_REQUIRED, "NAME", "Who holds the lease" },
	{ 0 },
};

static const Param CLAIM[] = {
	{ "lease-minutes", PARAM_AMOUNT, 0, "MINUTES", "How long the lease lasts without a heartbeat (default: 30)" },
	{ 0 },
};

static const Param RECORD_PARAMS[] = {
	{ "outcome", PARAM_TEXT, PARAM_REQUIRED, "OUTCOME", "How the attempt ended", OUTCOMES },
	{ "tokens", PARAM_COUNT, PARAM_MAY_BE_ZERO, "N", "The tokens that it used (default: unknown)" },
	{ "cost", PARAM_AMOUNT, PARAM_MAY_BE_ZERO, "X", "What it cost (default: unknown)" },
	{ "failure-signature", PARAM_TEXT, 0, "SIGNATURE", "What failed; a failure needs one" },
	{ "artifact", PARAM_TEXT, PARAM_REPEATED, "POINTER", "A file or receipt that it produced" },
	{ "summary", PARAM_TEXT, 0, "TEXT", "What was tried, for later attempts" },
	{ 0 },
};

static const Param RETRY[] = {
	{ "failure-signature", PARAM_TEXT, PARAM_REQUIRED, "SIGNATURE", "What failed, as `verify` reported it" },
	{ "action", PARAM_TEXT, PARAM_REQUIRED, "TEXT", "What will be done differently; it is recorded, not run" },
	{ 0 },
};

static const Param BLOCK[] = {
	{ "reason", PARAM_TEXT, PARAM_REQUIRED, "TEXT", "Why it cannot be done" },
	{ "needs-scope", PARAM_TEXT, PARAM_REPEATED, "PATH", "A path that a person would have to allow" },
	{ 0 },
};

#define TRANSITION SECTION_KERNEL, COMMAND_ON_GOAL | COMMAND_MCP_TOOL

const Command TASK_COMMANDS[] = {
	{ "claim",
	  TRANSITION,
	  "Take a runnable task, with a lease",
	  "It is refused if the task's scope overlaps that of a claimed task, if max_workers tasks are claimed, if its "
	  "approval gate is closed, if the goal is paused or waiting, or if no iteration is left.",
	  { TASK, OWNER, CLAIM },
	  claim_run,
	  change_render },
	{ "heartbeat",
	  TRANSITION,
	  "Renew a lease",
	  "A lease that expires returns its task to runnable and adds a stall.",
	  { TASK, OWNER },
	  heartbeat_run,
	  change_render },
	{ "record",
	  TRANSITION,
	  "Count one iteration, and say how it ended",
	  "`progress` says that the work is ready to be checked, and keeps the lease; it is refused while there is a "
	  "violation. `no-progress` releases the task. `failure` leaves it failed, to be retried.",
	  { TASK, OWNER, RECORD_PARAMS },
	  record_run,
	  change_render },
	{ "checkpoint",
	  TRANSITION,
	  "Mark a task verified, and keep a snapshot",
	  "Each of the task's checks has to have passed on the present tree, in a run that began after the delivery.",
	  { TASK, OWNER },
	  checkpoint_run,
	  change_render },
	{ "retry",
	  TRANSITION,
	  "Let a failed task be tried again",
	  "This counts as one recovery. A task that has failed max_repeats times with the same signature is blocked "
	  "instead.",
	  { TASK, RETRY },
	  retry_run,
	  change_render },
	{ "block",
	  TRANSITION,
	  "Give up a task that cannot be done within its scope",
	  "The other tasks go on. The summary lists the scope that a person would have to grant.",
	  { TASK, BLOCK },
	  block_run,
	  change_render },
	{ 0 },
};
