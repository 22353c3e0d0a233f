#include "goal/project.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "core/lifecycle.h"
#include "goal/state_folder.h"
#include "goal/tree_doubts.h"

#include <errno.h>

#define LATEST_FILE ".latest"

char *project_goal_folder(const char *root, const char *goal_id)
{
	return g_build_filename(root, STATE_FOLDER, goal_id, NULL);
}

char *project_find_root(const char *cwd)
{
	char *folder = path_resolve(cwd ? cwd : ".", ".");
	while (true) {
		g_autofree char *goals = g_build_filename(folder, STATE_FOLDER, NULL);
		if (g_file_test(goals, G_FILE_TEST_IS_DIR))
			return folder;
		g_autofree char *below = folder;
		if (!g_path_is_absolute(below) || g_str_equal(below, "/"))
			return NULL;
		folder = g_path_get_dirname(below);
	}
}

static bool is_goal_name(const char *name)
{
	return *name && *name != '.' && !strchr(name, '/');
}

GStrv project_goal_folders(const char *root)
{
	g_autofree char *goals = g_build_filename(root, STATE_FOLDER, NULL);
	g_auto(GStrv) names = folder_list(goals);
	GPtrArray *folders = g_ptr_array_new();
	EACH_STRING (name, names) {
		g_autofree char *folder = project_goal_folder(root, name);
		g_autoptr(Store) store = store_new(folder);
		bool holds_a_goal = g_file_test(store->state_path, G_FILE_TEST_EXISTS) ||
		                    g_file_test(store->journal_path, G_FILE_TEST_EXISTS) ||
		                    file_is_forbidden(store->state_path);
		if (is_goal_name(name) && holds_a_goal)
			g_ptr_array_add(folders, g_steal_pointer(&folder));
	}
	return strings_take_sorted(folders);
}

/*
 * Where the pointer is lost, as after `git clean -x`: an open goal, else a damaged one (it may be open), else the
 * newest. It takes no lock, since the caller may hold one; a state is replaced atomically.
 */
static char *search_for_latest(const char *root)
{
	g_auto(GStrv) folders = project_goal_folders(root);
	const char *best = NULL;
	int64_t best_rank = -1;
	EACH_STRING (folder, folders) {
		g_autoptr(Store) store = store_new(folder);
		int64_t rank = INT64_MAX - 1;
		if (store_load(store, NULL))
			rank = store->state->outcome == OUTCOME_RUNNING ? INT64_MAX : store->state->created_ms;
		if (rank > best_rank) {
			best = folder;
			best_rank = rank;
		}
	}
	return g_strdup(best);
}

char *project_latest_folder(const char *root)
{
	g_autofree char *pointer = project_goal_folder(root, LATEST_FILE);
	g_autofree char *name = NULL;
	if (g_file_get_contents(pointer, &name, NULL, NULL) && is_goal_name(g_strchomp(name))) {
		g_autofree char *folder = project_goal_folder(root, name);
		if (g_file_test(folder, G_FILE_TEST_IS_DIR))
			return g_steal_pointer(&folder);
	}
	return search_for_latest(root);
}

static char *folder_of_state_file(const char *state_file, const char *cwd, GError **error)
{
	g_autofree char *base = g_canonicalize_filename(cwd ? cwd : ".", NULL);
	g_autofree char *path = path_resolve(state_file, base);
	g_autofree char *name = g_path_get_basename(path);
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return g_steal_pointer(&path);
	if (g_str_equal(name, STATE_FILE))
		return g_path_get_dirname(path);
	error_set(error, EXIT_STATE, "state-missing",
	          "%s is no goal's state, which is " STATE_FOLDER "/GOAL/" STATE_FILE
	          " in its project. `raphael list` shows the goals.",
	          path);
	return NULL;
}

char *project_find_goal(const char *state_file, const char *goal_id, const char *cwd, GError **error)
{
	const char *from_environment = g_getenv("RAPHAEL_STATE");
	if (state_file || (!goal_id && !text_is_empty(from_environment)))
		return folder_of_state_file(state_file ? state_file : from_environment, cwd, error);
	if (goal_id && !is_goal_name(goal_id)) {
		error_set(error, EXIT_USAGE, "bad-goal-id", "\"%s\" is no goal id. `raphael list` shows the goals.",
		          goal_id);
		return NULL;
	}
	g_autofree char *root = project_find_root(cwd);
	if (root && goal_id)
		return project_goal_folder(root, goal_id);
	char *folder = root ? project_latest_folder(root) : NULL;
	if (folder)
		return folder;
	g_autofree char *goals = root ? g_build_filename(root, STATE_FOLDER, NULL) : NULL;
	if (goals && file_is_forbidden(goals))
		error_set_errno(error, "read", goals);
	else
		error_set(error, EXIT_STATE, "no-goal",
		          "there is no goal in this folder or above it. Start one with `raphael run` or "
		          "`raphael init`, or name one with --state.");
	return NULL;
}

static bool hide_from_git(const char *root, GError **error)
{
	g_autofree char *ignore = project_goal_folder(root, ".gitignore");
	if (g_file_test(ignore, G_FILE_TEST_EXISTS))
		return true;
	return file_replace(ignore, "*\n", 2, 0666, error) && folder_sync(root, error);
}

Fd project_lock(const char *root, GError **error)
{
	g_autofree char *goals = g_build_filename(root, STATE_FOLDER, NULL);
	g_autofree char *path = project_goal_folder(root, ".lock");
	if (g_file_test(goals, G_FILE_TEST_IS_SYMLINK)) {
		error_set(error, EXIT_STATE, "state-moved",
		          "%s is a symlink, but a goal's state has to lie in its project. Remove the link.", goals);
		return -1;
	}
	if (!folder_make(goals, error))
		return -1;
	g_auto(Fd) lock = file_lock(path, LOCK_EXCLUSIVE, -1, error);
	if (lock < 0 || !hide_from_git(root, error))
		return -1;
	Fd taken = lock;
	lock = -1;
	return taken;
}

static bool point_at(const char *root, const char *name, GError **error)
{
	g_autofree char *pointer = project_goal_folder(root, LATEST_FILE);
	return file_replace(pointer, name, strlen(name), 0666, error);
}

bool project_set_latest(const Goal *goal, GError **error)
{
	g_autofree char *name = g_path_get_basename(goal->store->folder);
	return point_at(goal->root, name, error);
}

static Goal *begin_draft(const char *root, const Contract *contract, const char *request_key, const char *baseline,
                         const Observer *observer)
{
	g_autofree char *folder = project_goal_folder(root, PROJECT_DRAFT_FOLDER);
	Goal *draft = goal_new(folder);
	draft->observer = *observer;
	draft->transition.facts.now_ms = clock_now_ms();
	lifecycle_create(&draft->transition, contract, root, request_key, baseline);
	return draft;
}

void project_discard_draft(const char *root)
{
	g_autofree char *folder = project_goal_folder(root, PROJECT_DRAFT_FOLDER);
	g_autoptr(Goal) draft = goal_new(folder);
	child_end_orphans(draft->children);
	child_end_leftovers(draft->children);
	folder_remove(folder);
}

Goal *project_draft(const char *root, const Contract *contract, const Observer *observer, GError **error)
{
	project_discard_draft(root);
	g_autoptr(Goal) draft = begin_draft(root, contract, NULL, NULL, observer);
	g_autofree char *warning = NULL;
	if (!folder_make(draft->children, error) || !state_folder_protect(draft, error))
		return NULL;
	g_autofree char *whole = tree_take_baseline(goal_tree(draft), &warning, error);
	g_autofree char *earlier = project_latest_folder(root);
	draft->state->baseline = whole && earlier ? tree_inherit_by_products(goal_tree(draft), whole, earlier, error)
	                                          : g_steal_pointer(&whole);
	if (warning)
		goal_say(draft, "warning: %s", warning);
	if (!draft->state->baseline || !goal_look(draft, TREE_CACHED, error) ||
	    !goal_note_writer(draft, WRITER_PERSON, error))
		return NULL;
	return g_steal_pointer(&draft);
}

Goal *project_redraft(const Goal *draft, const Contract *contract, const char *request_key, const char *baseline,
                      GError **error)
{
	g_autoptr(Goal) final = begin_draft(draft->root, contract, request_key, baseline, &draft->observer);
	return goal_look(final, TREE_CACHED, error) ? g_steal_pointer(&final) : NULL;
}

static bool move_away(const char *folder, GError **error)
{
	for (int number = 1; g_file_test(folder, G_FILE_TEST_EXISTS); number++) {
		g_autofree char *numbered = g_strdup_printf("%s.%d", folder, number);
		if (!g_file_test(numbered, G_FILE_TEST_EXISTS) && rename(folder, numbered) != 0)
			return fail_errno(error, "set aside", folder);
	}
	return true;
}

Goal *project_publish(Goal *draft, GError **error)
{
	const char *id = draft->state->contract->goal_id;
	g_autofree char *goals = g_path_get_dirname(draft->store->folder);
	g_autofree char *folder = project_goal_folder(draft->root, id);
	g_autofree char *lock = goal_path(draft, STATE_FILE ".lock");
	/* The pointer goes first: one that leads nowhere is searched past, but one to an older goal would be believed.
	 */
	if (!file_write(lock, "", 0, error) || !store_commit(draft->store, draft->transition.events, error) ||
	    !point_at(draft->root, id, error) || !move_away(folder, error))
		return NULL;
	if (rename(draft->store->folder, folder) != 0) {
		error_set_errno(error, "create", folder);
		return NULL;
	}
	if (!folder_sync(goals, error))
		return NULL;
	Goal *goal = goal_new(folder);
	goal->observer = draft->observer;
	g_hash_table_unref(goal->own_evidence);
	goal->own_evidence = g_hash_table_ref(draft->own_evidence);
	return goal;
}
