#include "core/progress.h"

#include "core/chain.h"
#include "core/round_state.h"

#include <inttypes.h>

void progress_made(Transition *transition, const Task *task, const char *what)
{
	char *ids[] = { task ? task->id : NULL, NULL };
	EMIT(transition, EVENT_PROGRESSED, .text = what, .items = ids);
}

void progress_by_person(Transition *transition, const char *what)
{
	g_autoptr(GStrvBuilder) hindered = g_strv_builder_new();
	EACH (Task, task, transition->state->contract->tasks) {
		const TaskState *task_state = state_task(transition->state, task);
		if (task_state->stalls || task_state->repeats)
			g_strv_builder_add(hindered, task->id);
	}
	g_auto(GStrv) ids = g_strv_builder_end(hindered);
	EMIT(transition, EVENT_PROGRESSED, .text = what, .items = ids);
}

static char *describe_stalls(int64_t count, const char *why)
{
	return g_strdup_printf("%" PRId64 " iterations without progress; in the last, %s", count, why);
}

/* Before the goal is blocked for its stalls, the tasks that had them go to other agents. */
static void hand_over_stalled_tasks(Transition *transition, const char *why)
{
	const State *state = transition->state;
	g_autofree char *reason = describe_stalls(state->stalls, why);
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		if (task_state->stalls && task_state->status != TASK_BLOCKED && task_state->status != TASK_VERIFIED)
			chain_hand_over(transition, task, reason);
	}
}

void progress_stalled(Transition *transition, const Task *task, const char *why)
{
	const State *state = transition->state;
	if (rounds_is_on_trial(state, task))
		return;
	EMIT(transition, EVENT_STALLED, .task = task ? task->id : NULL, .text = why);
	const TaskState *task_state = task ? state_task(state, task) : NULL;
	int64_t limit = state->contract->limits.max_task_stalls;
	if (task_state && limit && task_state->stalls >= limit && task_state->status != TASK_BLOCKED) {
		g_autofree char *reason = describe_stalls(limit, why);
		if (!chain_hand_over(transition, task, reason))
			EMIT(transition, EVENT_BLOCKED, .task = task->id, .text = reason);
	}
	if (state->stalls >= state->contract->limits.max_stalls)
		hand_over_stalled_tasks(transition, why);
}

void progress_fail_delivery(Transition *transition, const Task *task, const char *signature)
{
	const TaskState *task_state = state_task(transition->state, task);
	Result result = task_state->delivery_changed_tree ? RESULT_FAILURE : RESULT_NO_PROGRESS;
	if (task_state->progressed)
		result = RESULT_PROGRESS;
	bool is_clash = rounds_failure_is_clash(transition->state, task);
	if (is_clash) /* it needs no retry either */
		result = RESULT_NO_PROGRESS;
	EMIT(transition, EVENT_DELIVERY_FAILED, .task = task->id, .signature = signature, .result = result,
	     .phase = PHASE_FIXING);
	if (result != RESULT_PROGRESS && !is_clash)
		progress_stalled(transition, task,
		                 result == RESULT_FAILURE ? "the change brought no check nearer to passing"
		                                          : "nothing changed, and the check still fails");
}

void progress_drop_delivery(Transition *transition, const Task *task)
{
	const TaskState *task_state = state_task(transition->state, task);
	if (task_state->delivery == DELIVERY_PENDING && !task_state->progressed)
		progress_stalled(transition, task, "a delivery was dropped unverified");
}
