/* Mending a goal's scope or its contract: restore, approve and amend. */
#include "base/path.h"
#include "base/text.h"
#include "commands/change.h"
#include "commands/open.h"
#include "commands/params.h"
#include "core/best.h"
#include "core/holds.h"
#include "goal/actions.h"
#include "goal/advice.h"
#include "goal/kept_trees.h"
#include "goal/project.h"
#include "intake/intake.h"
#include "intake/override.h"
#include "steps/baseline.h"
#include "steps/list_steps.h"

/* The last component is not resolved: it may be a symlink that is to be put back. */
static char *from_current_folder(const Goal *goal, const char *given)
{
	g_autofree char *absolute = g_canonicalize_filename(given, NULL);
	g_autofree char *parent = g_path_get_dirname(absolute);
	g_autofree char *name = g_path_get_basename(absolute);
	g_autofree char *real_parent = path_resolve(parent, "/");
	g_autofree char *path = g_build_filename(real_parent, name, NULL);
	return path_relative_to(path, goal->root);
}

typedef GStrv FindPaths(const Goal *goal, char *const *paths);

/* A path is taken from the current folder, else from the project's root, as messages print it. */
static bool add_changes_at(const Goal *goal, const char *given, FindPaths *find, GPtrArray *changes, GError **error)
{
	g_autofree char *from_here = *given ? from_current_folder(goal, given) : NULL;
	g_autofree char *from_root = path_normalize(given);
	bool exists_here = from_here && g_file_test(given, G_FILE_TEST_EXISTS);
	g_auto(GStrv) found = find(goal, (char *[]){ from_here, NULL });
	if (!*found && !exists_here) {
		g_strfreev(found);
		found = find(goal, (char *[]){ from_root, NULL });
	}
	EACH_STRING (path, found)
		g_ptr_array_add(changes, g_strdup(path));
	if (*found || exists_here)
		return true;
	return fail(error, EXIT_USAGE, "no-such-change",
	            "%s is no path in the project that has changed. `raphael diff --stat` lists those.", given);
}

/* It looks by itself: adopting a person's changes first would leave them nothing to name. */
static GStrv named_changes(Goal *goal, const json_t *given, FindPaths *find, GError **error)
{
	goal->defers_adoption = true;
	if (!goal_look(goal, TREE_CACHED, error))
		return NULL;
	g_auto(GStrv) paths = json_to_strings(given);
	g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
	EACH_STRING (path, paths)
		if (!add_changes_at(goal, path, find, found, error))
			return NULL;
	g_ptr_array_add(found, NULL);
	return find(goal, (char *const *)found->pdata);
}

static json_t *with_paths(json_t *answer, char *const *paths)
{
	json_object_set_new(answer, "paths", json_strings(paths));
	return answer;
}

static json_t *restore_best(Goal *goal, GError **error)
{
	g_auto(BestRestored) restored = { 0 };
	/* While a runner's worker has the tree, nothing else writes to it. */
	bool is_worker = text_equal(g_getenv("RAPHAEL_ROLE"), ROLE_NAMES[ROLE_WORKER]);
	if ((!is_worker && !goal_require_no_runner(goal, "restore --best", error)) ||
	    !goal_look(goal, TREE_CACHED, error) || !kept_trees_restore_best(goal, &restored, error))
		return NULL;
	g_autofree char *which = best_name(goal->state);
	g_autofree char *named = strings_summary(restored.restored, SHOWN_PATHS);
	g_autofree char *left = strings_summary(restored.left, SHOWN_PATHS);
	g_autoptr(GString) message = g_string_new(NULL);
	if (*restored.restored)
		g_string_printf(message, "The best tree is %s. Put back: %s.", which, named);
	else
		g_string_printf(message, "The best tree is %s, and nothing is to be put back.", which);
	if (restored.kept_in)
		g_string_append_printf(message, " What was there is kept in %s.", restored.kept_in);
	if (*left)
		g_string_append_printf(message, " What has been changed since the last attempt stays: %s.", left);
	json_t *answer = change_answer("%s", message->str);
	json_set_text(answer, "kept_in", restored.kept_in);
	return with_paths(answer, restored.restored);
}

static json_t *restore_change(Goal *goal, Invocation *invocation, GError **error)
{
	bool wants_best = json_get_bool(invocation->args, "best");
	if (wants_best == (json_array_size(json_object_get(invocation->args, "path")) > 0)) {
		error_set(error, EXIT_USAGE, wants_best ? "conflicting-options" : "missing-option",
		          "say what to put back: either a PATH, as the baseline has it, or --best.");
		return NULL;
	}
	if (!text_is_empty(g_getenv("RAPHAEL_WORKTREE"))) {
		error_set(error, EXIT_REFUSED, "in-worktree",
		          "you work in a worktree of your own, and `restore` would change the project, which other "
		          "workers build on. Undo your changes by editing the files.");
		return NULL;
	}
	if (wants_best)
		return restore_best(goal, error);
	g_auto(GStrv) paths =
	        named_changes(goal, json_object_get(invocation->args, "path"), goal_restorable_under, error);
	g_autofree char *kept_in = NULL;
	if (!paths || (*paths && !goal_restore(goal, paths, &kept_in, error)))
		return NULL;
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	json_t *answer = *paths ? change_answer("Put back: %s. What was there is kept in %s.", named, kept_in)
	                        : change_answer("That is as the baseline has it already.");
	json_set_text(answer, "kept_in", kept_in);
	return with_paths(answer, paths);
}
CHANGE_COMMAND(restore, 0)

static json_t *approve_change(Goal *goal, Invocation *invocation, GError **error)
{
	const char *gate = json_get_string(invocation->args, "gate");
	const json_t *changes = json_object_get(invocation->args, "change");
	if (!gate == !changes) {
		error_set(error, EXIT_USAGE, "missing-option",
		          "say what you approve: either --change PATH or --gate ID.");
		return NULL;
	}
	if (gate) {
		if (!goal_look(goal, TREE_CACHED, error) || !holds_approve_gate(&goal->transition, gate, error))
			return NULL;
		return change_answer("The gate %s is open.", gate);
	}
	g_auto(GStrv) paths = named_changes(goal, changes, goal_changes_under, error);
	if (!paths || (*paths && !goal_adopt(goal, paths, "approve --change", error)))
		return NULL;
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	return with_paths(*paths ? change_answer("Adopted into the baseline: %s.", named)
	                         : change_answer("That is as the baseline has it already."),
	                  paths);
}
CHANGE_COMMAND(approve, 0)

static bool require_no_other_open(const Goal *goal, GError **error)
{
	g_autofree char *folder = project_latest_folder(goal->root);
	if (!folder || text_equal(folder, goal->store->folder))
		return true;
	g_autoptr(Goal) other = goal_new(folder);
	if (!goal_read(other, NULL) || other->state->outcome != OUTCOME_RUNNING)
		return true;
	return fail(error, EXIT_REFUSED, "goal-open",
	            "goal %s is open in this work tree, which has room for one. Finish or cancel it first.",
	            other->state->contract->goal_id);
}

/* A list that the goal has read before is read with what the goal keeps of that command. */
static Contract *contract_from_list(Goal *goal, Invocation *invocation, GStrv *messages, GError **error)
{
	const State *state = goal->state;
	RequestOptions options = {
		.from.value = (char *)json_get_string(invocation->args, "from"),
		.from_format.value = (char *)json_get_string(invocation->args, "from-format"),
		.mark_done.value = state->contract->list.mark_done,
		.parallel = state->run_options.parallel,
		.best_of = state->run_options.best_of,
		.optimistic = state->run_options.optimistic,
	};
	return intake_relist(state, goal->root, &options, messages, error);
}

/* A verified task keeps its scope, or it would have to be done again. */
static Contract *with_grants(const State *state, const Contract *contract, const Invocation *invocation, GError **error)
{
	g_auto(GStrv) paths = json_to_strings(json_object_get(invocation->args, "grant"));
	if (!*paths)
		return contract_from_stored(contract->canonical, error);
	g_auto(GStrv) unfinished = NULL;
	EACH (Task, task, contract->tasks) {
		const Task *present = contract_task(state->contract, task->id);
		if (!present || state_task(state, present)->status != TASK_VERIFIED)
			strings_add(&unfinished, task->id);
	}
	return override_grant(contract, paths, unfinished, error);
}

static bool amend_goal(Goal *goal, Invocation *invocation, GError **error)
{
	const char *reason = json_get_string(invocation->args, "reason");
	bool has_list = json_object_get(invocation->args, "from") != NULL;
	g_auto(GStrv) messages = NULL;
	g_autoptr(Contract) relisted = has_list ? contract_from_list(goal, invocation, &messages, error) : NULL;
	if (has_list && !relisted)
		return false;
	g_autoptr(Contract) amended =
	        params_amended_contract(invocation, has_list ? relisted : goal->state->contract, goal->root, error);
	g_autoptr(Contract) contract = amended ? with_grants(goal->state, amended, invocation, error) : NULL;
	if (!contract || !require_no_other_open(goal, error))
		return false;
	if (!has_list)
		return goal_amend(goal, contract, reason, error);
	if (!list_steps_amend(goal, contract, reason ? reason : "the list has changed", error))
		return false;
	EACH_STRING (message, messages)
		goal_say(goal, "%s", message);
	return true;
}

static json_t *amend_change(Goal *goal, Invocation *invocation, GError **error)
{
	const State *state = goal->state;
	if (!amend_goal(goal, invocation, error) || !project_set_latest(goal, error) ||
	    !baseline_write_prd(goal, error))
		return NULL;
	const Contract *contract = state->contract;
	baseline_warn_of_known_failures(goal);
	g_autofree char *reason = NULL;
	g_autofree char *warning = next_outcome(state, &goal->transition.facts, &reason) == OUTCOME_EXHAUSTED
	                                   ? g_strdup_printf(" But %s, so amend that limit too.", reason)
	                                   : g_strdup("");
	json_t *answer = change_answer("Goal %s is at revision %" G_GINT64_FORMAT ", and keeps what it has spent.%s",
	                               contract->goal_id, state->revision, warning);
	json_set_integer(answer, "revision", state->revision);
	json_set_text(answer, "contract_hash", contract->hash);
	return answer;
}

/* Whether --moved is all that it asks for. */
static bool only_moves(const json_t *args)
{
	static const char *const NO_CHANGE[] = { "moved", "reason", "state", "goal", NULL };
	size_t given = 0;
	EACH_STRING (name, NO_CHANGE)
		given += json_object_get(args, name) != NULL;
	return json_get_bool(args, "moved") && given == json_object_size(args);
}

static json_t *accept_move(Invocation *invocation, GError **error)
{
	g_autoptr(Goal) goal = command_goal(invocation, error);
	bool moved = false;
	if (!goal || !goal_accept_move(goal, &moved, error))
		return NULL;
	const Contract *contract = goal->state->contract;
	json_t *answer = moved ? change_answer("Goal %s now lies in %s, and keeps what it has spent.",
	                                       contract->goal_id, goal->root)
	                       : change_answer("Goal %s already lies in %s.", contract->goal_id, goal->root);
	json_set_integer(answer, "revision", goal->state->revision);
	json_set_text(answer, "contract_hash", contract->hash);
	return answer;
}

static json_t *amend_run(Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	if (only_moves(args))
		return accept_move(invocation, error);
	if (json_object_get(args, "from") && json_object_get(args, "contract")) {
		error_set(error, EXIT_USAGE, "conflicting-options",
		          "--from cannot go with --contract. Leave one of them out.");
		return NULL;
	}
	if (json_object_get(args, "from-format") && !json_object_get(args, "from")) {
		error_set(error, EXIT_USAGE, "missing-option",
		          "--from-format needs --from. Add it, as in --from plan.md.");
		return NULL;
	}
	if (!json_get_string(args, "reason") && !json_object_get(args, "from")) {
		error_set(error, EXIT_USAGE, "missing-option", "amend needs --reason. See `raphael help amend`.");
		return NULL;
	}
	if (json_get_bool(args, "moved")) {
		json_auto_t *answer = accept_move(invocation, error);
		if (!answer)
			return NULL;
		invocation->say(invocation, json_get_string(answer, "message"));
	}
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	if (!goal)
		return NULL;
	/* It may reopen a goal, so it takes the project's lock, as making a goal does. */
	g_auto(Fd) lock = project_lock(goal->root, error);
	return lock >= 0 ? change_goal(invocation, "amend", CHANGE_NEEDS_NO_RUNNER, amend_change, error) : NULL;
}

static const Param RESTORE[] = {
	{ "path", PARAM_PATH, PARAM_POSITIONAL | PARAM_REPEATED, "PATH", "A file or folder" },
	{ "best", PARAM_FLAG, 0, NULL, "Bring back the best tree that any attempt made, in place of a PATH" },
	{ 0 },
};

static const Param APPROVE[] = {
	{ "change", PARAM_PATH, PARAM_REPEATED, "PATH",
	  "Count the change to this file or folder as yours, and not as the goal's" },
	{ "gate", PARAM_TEXT, 0, "ID", "Open this approval gate" },
	{ 0 },
};

static const Param AMEND[] = {
	{ "reason", PARAM_TEXT, 0, "TEXT",
	  "Why, for the journal; required, except with --from, or with --moved alone" },
	{ "moved", PARAM_FLAG, 0, NULL, "The project was moved or copied to this path: go on with the goal here" },
	{ "contract", PARAM_PATH, 0, "FILE", "The whole new contract (- for stdin)" },
	{ "grant", PARAM_PATH, PARAM_REPEATED, "PATH", "Let the unfinished tasks change this path too" },
	{ "from", PARAM_PATH, 0, "FILE", "Read the goal's task list again, and keep what is verified and unchanged" },
	{ "from-format", PARAM_TEXT, 0, "FORMAT",
	  "That list's format, such as checklist or phases (default: detected)" },
	{ 0 },
};

const Command REVISE_COMMANDS[] = {
	{ "approve",
	  SECTION_RUN,
	  COMMAND_ON_GOAL | COMMAND_FOR_PEOPLE,
	  "Accept a change as your own, or open an approval gate",
	  NULL,
	  { APPROVE },
	  approve_run,
	  change_render },
	{ "restore",
	  SECTION_RUN,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Put files back as they were before the goal, or as the best attempt left them",
	  "What it replaces is kept in the goal's folder.",
	  { RESTORE },
	  restore_run,
	  change_render },
	{ "amend",
	  SECTION_RUN,
	  COMMAND_ON_GOAL | COMMAND_FOR_PEOPLE,
	  "Change a goal's limits, its known failures or its contract",
	  "It reopens an exhausted or blocked goal; `raphael resume` then goes on with it. What was spent still "
	  "counts, and verified tasks stay verified unless you change them. Stalls are forgotten, and blocked tasks "
	  "are tried again.",
	  { AMEND, LIMIT_PARAMS, KNOWN_FAILURE_PARAMS },
	  amend_run,
	  change_render },
	{ 0 },
};
