#include "goal/lookup.h"

#include "base/path.h"
#include "base/text.h"
#include "goal/project.h"
#include "tree/worktree.h"

enum {
	NAMED_GOALS = 10,
};

bool lookup_has_worktrees(const char *root)
{
	g_auto(GStrv) worktrees = worktrees_for_goals(root);
	return strings_count(worktrees) > 0;
}

char *lookup_root(const char *cwd)
{
	g_autofree char *folder = path_resolve(cwd, ".");
	while (true) {
		g_autofree char *goals = g_build_filename(folder, STATE_FOLDER, NULL);
		if (g_file_test(goals, G_FILE_TEST_IS_DIR) || lookup_has_worktrees(folder))
			return g_steal_pointer(&folder);
		g_autofree char *parent = g_path_get_dirname(folder);
		if (g_str_equal(parent, folder))
			return NULL;
		text_set(&folder, parent);
	}
}

static void found_goal_free(void *data)
{
	FoundGoal *found = data;
	g_free(found->name);
	g_free(found->folder);
	g_free(found->worktree);
	g_free(found);
}

static void add_goals(GPtrArray *goals, const char *root, bool is_worktree)
{
	g_auto(GStrv) folders = project_goal_folders(root);
	EACH_STRING (folder, folders) {
		FoundGoal *found = g_new(FoundGoal, 1);
		*found = (FoundGoal){ g_path_get_basename(folder), g_strdup(folder),
			              is_worktree ? g_strdup(root) : NULL };
		g_ptr_array_add(goals, found);
	}
}

/* "ID@WORKTREE", for a goal in a worktree. */
static char *full_name(const FoundGoal *found)
{
	g_autofree char *id = g_path_get_basename(found->folder);
	g_autofree char *top = tree_find_root(found->worktree);
	g_autofree char *worktree = g_path_get_basename(top);
	return g_strconcat(id, "@", worktree, NULL);
}

static bool has_folder_name(const FoundGoal *found, const char *name)
{
	return g_str_equal(strrchr(found->folder, '/') + 1, name);
}

GPtrArray *lookup_goals(const char *root)
{
	GPtrArray *goals = g_ptr_array_new_with_free_func(found_goal_free);
	g_auto(GStrv) worktrees = worktrees_for_goals(root);
	add_goals(goals, root, false);
	EACH_STRING (worktree, worktrees)
		add_goals(goals, worktree, true);

	EACH (FoundGoal, found, goals) {
		if (!found->worktree)
			continue;
		size_t namesakes = 0;
		EACH (FoundGoal, other, goals)
			namesakes += has_folder_name(other, found->name);
		if (namesakes > 1) {
			g_free(found->name);
			found->name = full_name(found);
		}
	}
	return goals;
}

static void report_several(const char *what, char *const *names, GError **error)
{
	g_autofree char *named = strings_summary(names, NAMED_GOALS);
	error_set(error, EXIT_USAGE, "several-goals", "several goals %s: %s. Choose one with --goal NAME.", what,
	          named);
}

typedef struct {
	bool readable, open;
	int64_t created_ms;
} GoalPreview;

static GoalPreview preview_of(const char *folder)
{
	g_autoptr(Goal) goal = goal_new(folder);
	goal->store->may_have_moved = true;
	if (!goal_read(goal, NULL))
		return (GoalPreview){ 0 };
	return (GoalPreview){ true, goal->state->outcome == OUTCOME_RUNNING, goal->state->created_ms };
}

char *lookup_default(const char *root, GError **error)
{
	g_autofree char *own = project_latest_folder(root);
	if (!lookup_has_worktrees(root))
		return g_steal_pointer(&own);
	GoalPreview own_preview = own ? preview_of(own) : (GoalPreview){ 0 };
	if (own && (own_preview.open || !own_preview.readable)) /* a damaged one may be open */
		return g_steal_pointer(&own);

	g_autoptr(GPtrArray) goals = lookup_goals(root);
	g_auto(GStrv) open_names = NULL;
	const FoundGoal *newest = NULL, *open = NULL;
	int64_t newest_ms = own ? own_preview.created_ms : -1;
	EACH (FoundGoal, found, goals) {
		g_autofree char *latest = found->worktree ? project_latest_folder(found->worktree) : NULL;
		if (!text_equal(found->folder, latest))
			continue;
		GoalPreview preview = preview_of(found->folder);
		if (preview.open) {
			open = found;
			strings_add(&open_names, found->name);
		}
		if (preview.created_ms > newest_ms) {
			newest = found;
			newest_ms = preview.created_ms;
		}
	}
	if (!newest)
		return g_steal_pointer(&own);
	if (strings_count(open_names) > 1) {
		report_several("are open, each in its worktree", open_names, error);
		return NULL;
	}
	return g_strdup(open ? open->folder : newest->folder);
}

/* NULL without an error if no goal has that name. An id alone means the checkout's goal, if it has one. */
static char *folder_by_name(const char *root, const char *name, GError **error)
{
	g_autoptr(GPtrArray) goals = lookup_goals(root);
	g_auto(GStrv) namesakes = NULL;
	EACH (FoundGoal, found, goals) {
		g_autofree char *full = found->worktree ? full_name(found) : NULL;
		if (g_str_equal(name, found->name) || text_equal(name, full))
			return g_strdup(found->folder);
		if (has_folder_name(found, name))
			strings_add(&namesakes, found->name);
	}
	if (namesakes)
		report_several("have that id", namesakes, error);
	return NULL;
}

char *lookup_goal(const char *state_file, const char *name, const char *cwd, bool *in_worktree, GError **error)
{
	*in_worktree = false;
	bool names_state = state_file || (!name && !text_is_empty(g_getenv("RAPHAEL_STATE")));
	g_autofree char *root = names_state ? NULL : lookup_root(cwd);
	if (!root || !lookup_has_worktrees(root))
		return project_find_goal(state_file, name, cwd, error);

	g_autoptr(GError) fault = NULL;
	char *folder = name ? folder_by_name(root, name, &fault) : lookup_default(root, &fault);
	if (fault) {
		g_propagate_error(error, g_steal_pointer(&fault));
		return NULL;
	}
	g_autofree char *own_goals = g_build_filename(root, STATE_FOLDER, NULL);
	if (!folder && name && !g_file_test(own_goals, G_FILE_TEST_IS_DIR)) {
		error_set(error, EXIT_STATE, "no-goal", "there is no goal \"%s\". `raphael list` shows the goals.",
		          name);
		return NULL;
	}
	if (!folder)
		return project_find_goal(NULL, name, root, error);
	*in_worktree = !path_within(folder, own_goals);
	return folder;
}
