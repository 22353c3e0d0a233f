#include "steps/list_steps.h"

#include "base/path.h"
#include "base/text.h"
#include "core/list_rules.h"
#include "goal/actions.h"
#include "goal/list_file.h"
#include "lists/identity.h"
#include "lists/ticks.h"
#include "steps/baseline.h"
#include "tree/worktree.h"

#include <inttypes.h>

/* A scan whose changes are the task's alone: those since the last checkpoint, but for other people's. */
static TreeScan *scan_work(Goal *goal, const Task *task, GError **error)
{
	const State *state = goal->state;
	Tree *tree = goal_tree(goal);
	const char *start = state_last_snapshot(state);
	g_autoptr(TreeScan) scan = tree_scan(tree, start, TREE_CACHED, error);
	if (!scan)
		return NULL;
	g_auto(GStrv) others = NULL;
	EACH (TreeChange, change, scan->changes)
		if (!list_change_is_work_of(state, task, change->path))
			strings_add(&others, change->path);
	if (!others)
		return g_steal_pointer(&scan);
	g_autofree char *with_others = tree_adopt(tree, scan, others, error);
	return with_others ? tree_scan(tree, with_others, TREE_CACHED, error) : NULL;
}

/* A patch that is there already is from a try that was killed, and may hold more than the tree does now. */
static bool move_to_patch(Goal *goal, const Task *task, const char *patch, GError **error)
{
	g_autoptr(TreeScan) work = scan_work(goal, task, error);
	if (!work)
		return false;
	if (work->changes->len == 0)
		return true;
	g_autofree char *folder = g_path_get_dirname(patch);
	bool is_second_try = g_file_test(patch, G_FILE_TEST_EXISTS);
	if (!folder_make(folder, error))
		return false;
	if (!is_second_try && !worktree_save_patch(goal_tree(goal), work, patch, error))
		return false;
	return tree_restore(goal_tree(goal), work, (char *[]){ ".", NULL }, is_second_try ? folder : NULL, error);
}

static void set_aside(Goal *goal, const Task *task)
{
	g_autofree char *name = g_strdup_printf("blocked/%s-%" PRId64 ".patch", task->id, goal->state->revision);
	g_autofree char *patch = goal_path(goal, name);
	g_autoptr(GError) fault = NULL;
	if (!move_to_patch(goal, task, patch, &fault)) {
		goal_say(goal, "warning: the changes of task %s stay in the tree: %s", task->id, fault->message);
		list_task_set_aside(&goal->transition, task, NULL, fault->message);
		return;
	}
	g_autofree char *shown = g_file_test(patch, G_FILE_TEST_EXISTS) ? path_relative_to(patch, goal->root) : NULL;
	if (shown)
		goal_say(goal, "the changes of task %s are taken out of the tree, and kept in %s", task->id, shown);
	list_task_set_aside(&goal->transition, task, shown, NULL);
}

static TaskList *read_list(const Goal *goal, GError **error)
{
	TaskList *list = list_file_read(goal->state->contract, goal->root, error);
	if (list)
		list_identify(list, "", NULL);
	return list;
}

/* The list is read anew for each entry, since a tick may move the text after it. */
static bool write_tick(const Goal *goal, const char *digest, bool done, GError **error)
{
	g_autoptr(TaskList) list = read_list(goal, error);
	if (!list)
		return false;
	EACH (const ListEntry, entry, list->entries)
		if (text_equal(entry->digest, digest))
			return list_write_ticks(list, entry, done, error);
	return fail(error, EXIT_REFUSED, "no-tick", "its entry has been changed or removed");
}

/* Makes up for ticks that were undone, or that earlier goals of the same command did not write. */
static void tick_all_verified(Goal *goal)
{
	const Contract *contract = goal->state->contract;
	g_autoptr(GHashTable) verified = g_hash_table_new(g_str_hash, g_str_equal);
	EACH_STRING (digest, contract->list.verified)
		g_hash_table_add(verified, (char *)digest);
	EACH (const Task, task, contract->tasks)
		if (task->entry && state_task(goal->state, task)->status == TASK_VERIFIED)
			g_hash_table_add(verified, task->entry);
	g_autoptr(TaskList) list = read_list(goal, NULL);
	const GPtrArray *entries = list ? list->entries : NULL;
	EACH (const ListEntry, entry, entries) {
		if (entry->state != ENTRY_OPEN || !g_hash_table_contains(verified, entry->digest))
			continue;
		g_autoptr(GError) fault = NULL;
		if (!write_tick(goal, entry->digest, true, &fault)) {
			goal_say(goal, "warning: %s is not updated: %s", contract->list.path, fault->message);
			return;
		}
	}
}

static void mark_done(Goal *goal, const Task *task)
{
	g_autoptr(GError) fault = NULL;
	if (write_tick(goal, task->entry, state_task(goal->state, task)->status == TASK_VERIFIED, &fault))
		tick_all_verified(goal);
	else
		goal_say(goal, "warning: %s is not updated for task %s: %s", goal->state->contract->list.path, task->id,
		         fault->message);
	list_task_marked(&goal->transition, task, fault ? fault->message : NULL);
}

bool list_step_take(Goal *goal, const Step *step, GError **error)
{
	if (step->kind == STEP_SET_ASIDE)
		set_aside(goal, step->task);
	else
		mark_done(goal, step->task);
	if (!goal_look(goal, TREE_CACHED, error))
		return false;
	if (goal->state->list_is_disputed)
		list_note_attempt(&goal->transition);
	return true;
}

bool list_steps_take_due(Goal *goal, GError **error)
{
	while (true) {
		g_auto(Step) step = next_list_step(goal->state);
		if (step.kind == STEP_DONE)
			return true;
		if (!list_step_take(goal, &step, error))
			return false;
	}
}

bool list_steps_amend(Goal *goal, const Contract *contract, const char *reason, GError **error)
{
	goal->defers_adoption = true; /* the list is adopted below, once the goal has its tasks */
	if (!goal_amend(goal, contract, reason, error))
		return false;
	char *paths[] = { contract->list.path, NULL };
	g_auto(GStrv) edited = goal_changes_under(goal, paths);
	if (*edited)
		return goal_adopt(goal, edited, "adopted with the list", error);
	goal->defers_adoption = false;
	return goal_note_list(goal, error);
}

bool list_steps_follow(Goal *goal, const Request *request, GError **error)
{
	const State *state = goal->state;
	if (state_is_over_for_good(state) && request_marks_done(request) && !state->contract->list.mark_done)
		goal_say(goal, "warning: nothing is ticked now. --mark-done ticks these tasks with the next new one.");
	if (!request_list_differs(request, state->contract) || state_is_over_for_good(state))
		return true;
	if (!goal_begin(goal, error) || !goal_require_no_runner(goal, "run", error))
		return false;
	if (request_list_is_edited(request, state->contract) &&
	    (goal_caller_is_agent() || !list_edit_is_by_person(state))) {
		g_autofree char *path = text_shell_word(state->contract->list.path);
		return fail(
		        error, EXIT_REFUSED, "list-edited",
		        "%s is not what goal %s read, and an agent may have edited it. `raphael diff` shows the edit. "
		        "If it is yours, take it with `raphael amend --from %s`; else `raphael restore %s`.",
		        state->contract->list.path, state->contract->goal_id, path, path);
	}
	g_auto(GStrv) messages = NULL;
	g_autoptr(Contract) contract = request_relist(request, state, &messages, error);
	if (!contract || !list_steps_amend(goal, contract, "the list has changed", error) ||
	    !baseline_write_prd(goal, error) || !goal_commit(goal, error))
		return false;
	EACH_STRING (message, messages)
		goal_say(goal, "%s", message);
	return goal_read(goal, error);
}
