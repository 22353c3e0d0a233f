#include "commands/open.h"
#include "goal/kept_trees.h"
#include "goal/status.h"
#include "view/patch.h"
#include "view/summary.h"

static json_t *status_run(Invocation *invocation, GError **error)
{
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	if (!goal)
		return NULL;
	if (!json_get_bool(invocation->args, "line") && !goal_look(goal, TREE_CACHED, error))
		return NULL;
	return goal_status(goal);
}

static json_t *contract_run(Invocation *invocation, GError **error)
{
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	return goal ? goal_shown_contract(goal) : NULL;
}

static void status_render(const Invocation *invocation, const json_t *result, GString *out)
{
	if (json_get_bool(invocation->args, "line"))
		view_status_line(result, invocation->colour, invocation->columns, out);
	else
		view_status(result, invocation->colour, invocation->columns, out);
}

static GPtrArray *checkpoint_diffs(Goal *goal, const char *id, GError **error)
{
	const Task *task = state_find_task(goal->state, id, error);
	if (!task)
		return NULL;
	const TaskState *task_state = state_task(goal->state, task);
	if (!task_state->snapshot) {
		error_set(error, EXIT_REFUSED, "no-checkpoint",
		          "task %s has no checkpoint yet. Without --task, `raphael diff` shows all changes so far.",
		          id);
		return NULL;
	}
	return tree_diff_snapshots(goal_tree(goal), task_state->previous_snapshot, task_state->snapshot, NULL, error);
}

static GPtrArray *baseline_diffs(Goal *goal, GError **error)
{
	if (!goal_look(goal, TREE_CACHED, error))
		return NULL;
	return tree_diff(goal_tree(goal), goal->state->baseline, goal_scan(goal), NULL, error);
}

static json_t *diff_run(Invocation *invocation, GError **error)
{
	const char *task = json_get_string(invocation->args, "task");
	int64_t iteration = json_get_integer(invocation->args, "iteration");
	if (task && iteration) {
		error_set(error, EXIT_USAGE, "conflicting-options",
		          "--task cannot go with --iteration. Leave one of them out.");
		return NULL;
	}
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	if (!goal)
		return NULL;
	g_autoptr(GPtrArray) diffs = NULL;
	if (iteration)
		diffs = kept_trees_diff(goal, iteration, error);
	else
		diffs = task ? checkpoint_diffs(goal, task, error) : baseline_diffs(goal, error);
	if (!diffs)
		return NULL;
	return json_pack("{ss? so}", "task", task, "files",
	                 status_of_diffs(diffs, !json_get_bool(invocation->args, "stat")));
}

static void diff_render(const Invocation *invocation, const json_t *result, GString *out)
{
	g_autoptr(GPtrArray) files = diffs_from_json(json_object_get(result, "files"));
	Printer printer = { out, invocation->colour };
	if (!files->len)
		printer_unbroken(&printer, TONE_PLAIN,
		                 json_get_string(invocation->args, "task") ? "This checkpoint changed nothing."
		                                                           : "Nothing differs from the baseline.");
	else if (json_get_bool(invocation->args, "stat"))
		view_patch_counts(&printer, files);
	else
		EACH (FileDiff, file, files)
			view_patch(&printer, file->patch);
}

static const Param STATUS_PARAMS[] = {
	{ "line", PARAM_FLAG, 0, NULL, "One line, for a prompt or a status line; it reads no tree" },
	{ 0 },
};

static const Param DIFF_PARAMS[] = {
	{ "stat", PARAM_FLAG, 0, NULL, "Only the files, with their counts of lines" },
	{ "task", PARAM_TEXT, 0, "TASK", "The task's checkpoint, against the checkpoint before it" },
	{ "iteration", PARAM_COUNT, 0, "N",
	  "The tree that this attempt left, even if it was discarded or lost a race" },
	{ 0 },
};

const Command STATUS_COMMANDS[] = {
	{
	        .name = "status",
	        .section = SECTION_VIEW,
	        .flags = COMMAND_ON_GOAL | COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	        .summary = "Show where the goal stands, why, and what to do next",
	        .description = "A check counts as passed or failed only on intact evidence for the present tree. The "
	                       "exit status is 0 whatever the outcome; `decide` gives the outcome's own.",
	        .params = { STATUS_PARAMS },
	        .run = status_run,
	        .render = status_render,
	},
	{
	        .name = "diff",
	        .section = SECTION_VIEW,
	        .flags = COMMAND_ON_GOAL | COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	        .summary = "Show the goal's changes against its baseline",
	        .description = "Work that was uncommitted when the goal began, and files that checks leave behind, are "
	                       "not among them.",
	        .params = { DIFF_PARAMS },
	        .run = diff_run,
	        .render = diff_render,
	},
	{
	        .name = "contract",
	        .section = SECTION_VIEW,
	        .flags = COMMAND_ON_GOAL | COMMAND_READ_ONLY | COMMAND_PRINTS_JSON,
	        .summary = "Print the goal's contract, as it is stored",
	        .description = "To change it, save it, edit it, and pass it to `raphael amend --contract`.",
	        .run = contract_run,
	},
	{ 0 },
};
