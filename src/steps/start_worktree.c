#include "steps/start_worktree.h"

#include "base/text.h"
#include "git/local_files.h"
#include "goal/project.h"
#include "goal/state_folder.h"
#include "steps/trial.h"
#include "steps/workspace_setup.h"
#include "tree/goal_worktree.h"
#include "tree/worktree.h"

#include <unistd.h>

typedef struct {
	const Request *request;
	const StartOptions *options;
	const char *checkout;
	const char *name;
	const WorktreeOptions *worktree;
} WorktreeStart;

static bool announce(const WorktreeStart *start, const char *top, const char *root, GError **error)
{
	g_autofree char *branch = goal_worktree_branch(top, error);
	if (!branch)
		return false;
	if (start->worktree->branch && !g_str_equal(branch, start->worktree->branch))
		return fail(error, EXIT_USAGE, "conflicting-options",
		            "the worktree of this goal, %s, is on the branch %s. Leave --branch out, or start another "
		            "goal with --goal ID.",
		            top, branch);
	observer_say(&start->options->observer, "working in %s, on the branch %s", root, branch);
	workspace_warn_of_checkout(start->checkout, &start->options->observer);
	return true;
}

static Goal *start_at(const WorktreeStart *start, const char *root, bool *resumed, GError **error)
{
	StartOptions options = *start->options;
	options.root = root;
	return start_goal(start->request, &options, resumed, error);
}

static void explain_unstarted_check(const WorktreeStart *start, const char *root, GError *fault)
{
	g_autofree char *lacking = trial_describe_lacking(start->checkout, root);
	g_autofree char *message = fault->message;
	fault->message = g_strdup_printf("%s\nIt ran in a new worktree.%s " WORKTREE_INCLUDE_FILE
	                                 " and --setup can add to that.",
	                                 message, lacking);
}

static Goal *prepare_and_start(const WorktreeStart *start, const char *top, GError **error)
{
	g_autofree char *root = worktree_project(start->checkout, top);
	WorkspaceSetup setup = { start->checkout, root, start->worktree->setup, .observer = &start->options->observer };
	if (!announce(start, top, root, error) || !workspace_set_up(&setup, error))
		return NULL;
	bool resumed = false;
	g_autoptr(GError) fault = NULL;
	g_autoptr(Goal) goal = start_at(start, root, &resumed, &fault);
	if (goal)
		return trial_of_goal_worktree(goal, start->checkout, error) ? g_steal_pointer(&goal) : NULL;
	if (text_equal(error_code(fault), "check-cannot-start"))
		explain_unstarted_check(start, root, fault);
	g_propagate_error(error, g_steal_pointer(&fault));
	return NULL;
}

/* `earlier` (or NULL) is the goal in the last worktree, which ends once the new one is known to be sound. */
static Goal *start_in_new_worktree(const WorktreeStart *start, Goal *earlier, GError **error)
{
	g_autofree char *snapshot = NULL;
	g_autofree char *top =
	        goal_worktree_make(start->checkout, start->name, start->worktree->branch, &snapshot, error);
	if (!top)
		return NULL;
	g_autoptr(Goal) goal = prepare_and_start(start, top, error);
	if (goal && (!earlier || start_retire(earlier, error)) && worktree_note_start(top, snapshot, error))
		return g_steal_pointer(&goal);
	goal_worktree_discard(start->checkout, top);
	return NULL;
}

/* A task list that has grown leaves out the tasks that were verified, so it needs the worktree that has their work. */
static bool extends_list(const Request *request)
{
	g_autoptr(Contract) contract = request_contract(request, request_suggested_id(request), NULL, NULL);
	return contract && !request_is_contract(request) && strings_count(contract->list.verified);
}

/* Whether the request is about the goal in the worktree at `top`: to go on with it, or to be refused because of it. */
static bool concerns_earlier_goal(const WorktreeStart *start, const char *top, const Goal *earlier)
{
	const StartOptions *options = start->options;
	if (extends_list(start->request))
		return true;
	if (!start_resumes(start->request, options, earlier))
		return !options->fresh && !options->replace && !state_is_over_for_good(earlier->state);
	/* A success says nothing about a checkout that has changed since. */
	if (earlier->state->outcome == OUTCOME_SUCCEEDED && request_is_contract(start->request))
		return goal_worktree_is_current(start->checkout, top);
	return true;
}

static Goal *find_or_make(const WorktreeStart *start, bool *resumed, GError **error)
{
	g_autofree char *top = goal_worktree_newest(start->checkout, start->name);
	if (!top)
		return start_in_new_worktree(start, NULL, error);
	g_autofree char *root = worktree_project(start->checkout, top);
	if (!state_folder_require_not_removed(root, request_key(start->request), start->options->fresh, error))
		return NULL;
	g_autofree char *folder = project_latest_folder(root);
	g_autoptr(Goal) earlier = folder ? goal_new(folder) : NULL;
	bool readable = earlier && goal_read(earlier, NULL);
	bool was_used = earlier && (!readable || earlier->state->was_run || earlier->state->iterations);
	if (!was_used && !goal_worktree_is_finished(top)) { /* a kill left it */
		goal_worktree_discard(start->checkout, top);
		if (g_file_test(top, G_FILE_TEST_EXISTS))
			return start_in_new_worktree(start, NULL, error);
		return find_or_make(start, resumed, error);
	}
	if (!goal_worktree_is_attached(top)) {
		observer_say(&start->options->observer, "%s belongs to an earlier clone, and is left as it is", top);
		return start_in_new_worktree(start, NULL, error);
	}
	bool is_damaged = earlier && !readable && !start->options->fresh;
	if (is_damaged || (readable && concerns_earlier_goal(start, top, earlier)))
		return announce(start, top, root, error) ? start_at(start, root, resumed, error) : NULL;
	observer_say(&start->options->observer, "the earlier worktree %s is left as it is", top);
	return start_in_new_worktree(start, readable ? earlier : NULL, error);
}

Goal *start_goal_in_worktree(const Request *request, const StartOptions *options, const WorktreeOptions *worktree,
                             bool *resumed, GError **error)
{
	g_autofree char *name = request_worktree_name(request);
	WorktreeStart start = { request, options, request_root(request), name, worktree };
	g_autofree char *lock_path = goal_worktree_lock_path(start.checkout, name);
	g_autofree char *parent = g_path_get_dirname(lock_path);
	if (!worktree_check_possible(start.checkout, error) || !folder_make(parent, error))
		return NULL;
	g_auto(Fd) lock = file_lock(lock_path, LOCK_EXCLUSIVE, 0, error);
	if (lock < 0)
		return NULL;
	*resumed = false;
	Goal *goal = find_or_make(&start, resumed, error);
	unlink(lock_path);
	rmdir(parent);
	return goal;
}
