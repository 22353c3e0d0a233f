#include "core/list_rules.h"

#include "base/path.h"
#include "base/text.h"

bool list_holds_path(const Contract *contract, const char *path)
{
	return contract->list.path && *contract->list.path != '/' && path_within(path, contract->list.path);
}

bool list_was_changed(const Contract *contract, const TreeFacts *tree)
{
	if (!contract->list.path)
		return false;
	EACH_STRING (path, tree->altered)
		if (list_holds_path(contract, path))
			return true;
	EACH_STRING (path, tree->added)
		if (list_holds_path(contract, path))
			return true;
	return false;
}

void list_note_digest(Transition *transition, const char *digest)
{
	EMIT(transition, EVENT_LIST_READ, .key = digest);
}

void list_note_attempt(Transition *transition)
{
	const State *state = transition->state;
	const Facts *facts = &transition->facts;
	if (!facts->tree.fingerprint)
		return;
	bool is_edited = list_was_changed(state->contract, &facts->tree) && !facts->list_is_only_ticked;
	if (is_edited != state->list_is_disputed)
		EMIT(transition, EVENT_LIST_READ, .key = state->list_digest, .changed = is_edited);
}

bool list_edit_is_by_person(const State *state)
{
	if (state->list_is_disputed || state->runner)
		return false;
	EACH_STRING (path, state->final_violations)
		if (list_holds_path(state->contract, path))
			return false;
	return state->outcome != OUTCOME_RUNNING || (!state_turn(state) && !state_count_tasks(state, TASK_ACTIVE));
}

const Task *list_task_to_set_aside(const State *state)
{
	if (state->merge.task) /* whose changes would pass for the blocked task's */
		return NULL;
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		if (task->entry && task_state->status == TASK_BLOCKED && !task_state->is_set_aside &&
		    !state_running_attempt(state, task))
			return task;
	}
	return NULL;
}

bool list_change_is_work_of(const State *state, const Task *task, const char *path)
{
	if (path_is_reserved(path) || path_within_any(path, state->adopted_lately))
		return false;
	/* Ticks stay. An edit that the attempt left is a violation, and would block every later task too. */
	if (list_holds_path(state->contract, path))
		return state->list_is_disputed;
	return state_count_tasks(state, TASK_ACTIVE) == 0 || path_within_any(path, task->scope);
}

void list_task_set_aside(Transition *transition, const Task *task, const char *patch, const char *fault)
{
	EMIT(transition, EVENT_SET_ASIDE, .task = task->id, .key = patch, .text = fault);
}

const Task *list_task_to_mark(const State *state)
{
	if (!state->contract->list.mark_done || state->merge.task)
		return NULL;
	const Task *due = NULL;
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		/* A tick changes the tree, and would void the checks and the review of that delivery. */
		if (task_state->delivery == DELIVERY_PENDING)
			return NULL;
		if (!due && task->entry && task_state->is_ticked != (task_state->status == TASK_VERIFIED))
			due = task;
	}
	return due;
}

void list_task_marked(Transition *transition, const Task *task, const char *fault)
{
	bool is_verified = state_task(transition->state, task)->status == TASK_VERIFIED;
	EMIT(transition, is_verified ? EVENT_TICKED : EVENT_UNTICKED, .task = task->id, .text = fault);
}
