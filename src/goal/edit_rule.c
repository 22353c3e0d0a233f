#include "goal/edit_rule.h"

#include "base/path.h"
#include "base/text.h"
#include "core/scope.h"

static const char *objection(const State *state, const Editor *editor, const char *path, bool is_new)
{
	const char *why = scope_objection(state, path, is_new);
	if (why)
		return why;
	const Task *own = editor->worktree ? contract_task(state->contract, editor->task) : NULL;
	return own && !path_within_any(path, own->scope) ? "outside the scope of your task" : NULL;
}

/* The baseline is asked only about a path that the scope objects to. Where it cannot say, the objection stands. */
static const char *objection_to_path(Goal *goal, const Editor *editor, const char *root, const char *path)
{
	const State *state = goal->state;
	const char *why = objection(state, editor, path, false);
	if (!why || path_is_reserved(path) || path_within_any(path, state->contract->scope.prohibited))
		return why;
	PathState path_state = tree_path_state(goal_tree(goal), state->baseline, root, path);
	if (path_state == TREE_HELD)
		return why;
	return path_state == TREE_NEW ? objection(state, editor, path, true) : NULL;
}

static char *describe_violation(const State *state, const Editor *editor, const char *path, const char *why)
{
	const Task *own = contract_task(state->contract, editor->task);
	GStrv goal_scope = state->claimed_scope ? state->claimed_scope : state->contract->scope.allowed;
	g_autofree char *scope = strings_summary(own ? own->scope : goal_scope, SHOWN_PATHS);
	return g_strdup_printf(
	        "%s is %s, so this edit would be a violation of goal %s. The scope is: %s. If the task "
	        "cannot be done without it, run `raphael block --task %s --reason TEXT --needs-scope PATH`.",
	        path, why, state->contract->goal_id, scope, own ? own->id : "TASK");
}

char *edit_rule_objection(Goal *goal, const Editor *editor, const char *path)
{
	g_autofree char *root = editor->worktree ? path_resolve(editor->worktree, "/") : g_strdup(goal->root);
	g_autofree char *absolute = path_resolve(path, editor->cwd);
	g_autofree char *relative = path_relative_to(absolute, root);
	if (!relative && path_within(absolute, goal->root))
		return g_strdup_printf("%s is outside your worktree. Edit the copy under %s.", absolute, root);
	if (!relative)
		return NULL;
	g_autofree char *folded = path_fold(relative);
	if (path_within(folded, STATE_FOLDER))
		return g_strdup_printf("%s is the goal's own record, which only `raphael` writes. Leave it alone.",
		                       relative);
	const char *why = objection_to_path(goal, editor, root, relative);
	return why ? describe_violation(goal->state, editor, relative, why) : NULL;
}
