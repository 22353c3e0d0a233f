#include "steps/prune.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "goal/project.h"
#include "tree/sole_copy.h"
#include "tree/worktree.h"

#include <errno.h>

/* A folder gets this name before it is emptied, so that a kill leaves no half of a goal. */
#define REMOVED_FOLDER ".removed"
#define TEMPORARY_FILES "*.tmp-??????" /* of file_replace() */

/* Until then, a worktree that has no goal may be one that `run` is still setting up. */
#define SETUP_PATIENCE_MS (24 * HOUR_MS)

typedef struct {
	const char *checkout;
	bool dry_run;
	GPtrArray *items;
} Pruning;

static void item_free(void *data)
{
	PruneItem *item = data;
	g_free(item->name);
	g_free(item->path);
	g_free(item->kept_because);
	g_free(item);
}

static void add_item(const Pruning *pruning, PruneKind kind, const char *path, const char *kept_because)
{
	PruneItem *item = g_new(PruneItem, 1);
	*item = (PruneItem){ kind, g_path_get_basename(path), g_strdup(path), g_strdup(kept_because) };
	g_ptr_array_add(pruning->items, item);
}

/* The paths, from `folder`, of the files at any depth below its subfolder `below`. */
static void list_files(const char *folder, const char *below, GPtrArray *files)
{
	g_autofree char *here = g_build_filename(folder, below, NULL);
	g_auto(GStrv) names = folder_list(here);
	EACH_STRING (name, names) {
		g_autofree char *path = g_build_filename(below, name, NULL);
		g_autofree char *absolute = g_build_filename(here, name, NULL);
		struct stat info;
		if (lstat(absolute, &info) == 0 && S_ISDIR(info.st_mode))
			list_files(folder, path, files);
		else
			g_ptr_array_add(files, g_steal_pointer(&path));
	}
}

static GPtrArray *files_of_goal(const char *folder)
{
	GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
	list_files(folder, "", files);
	return files;
}

/* Work that was taken out of the tree, or never got into it. The reviewer's patch and a report are only views. */
static bool is_unapplied_work(const char *path)
{
	if (path_within(path, "restored"))
		return true;
	if (g_str_equal(path, "review.patch") || g_str_has_prefix(path, "report"))
		return false;
	return g_str_has_suffix(path, ".patch");
}

/* Each why_keep function returns the reason in words, or NULL if there is none. */
static char *why_keep_snapshot(const Pruning *pruning, Goal *goal, const char *snapshot, const char *when)
{
	g_autoptr(GError) fault = NULL;
	g_autofree char *path = NULL;
	if (!sole_copy_in_snapshot(goal_tree(goal), snapshot, pruning->checkout, &path, &fault))
		return g_strdup_printf("its snapshots cannot be read: %s", fault->message);
	return path ? g_strdup_printf("only its snapshots hold %s as it was %s", path, when) : NULL;
}

static char *why_keep_lost_file(const Pruning *pruning, Goal *goal)
{
	g_autoptr(GError) fault = NULL;
	g_autofree char *path = NULL;
	if (!sole_copy_of_lost_file(goal_tree(goal), goal->state->baseline, pruning->checkout, &path, &fault))
		return g_strdup_printf("its snapshots cannot be read: %s", fault->message);
	return path ? g_strdup_printf("%s has gone, and only its snapshots hold it", path) : NULL;
}

/* A person's version of a file lies at kept/OCCASION/PATH. */
static bool is_only_kept_version(const Pruning *pruning, const Goal *goal, const char *file)
{
	g_auto(GStrv) parts = g_strsplit(file, "/", 3);
	g_autofree char *copy = goal_path(goal, file);
	return strings_count(parts) == 3 && g_str_equal(parts[0], "kept") &&
	       sole_copy_is(copy, pruning->checkout, parts[2]);
}

static char *why_keep_files(const Pruning *pruning, Goal *goal)
{
	const State *state = goal->state;
	g_autoptr(GPtrArray) files = files_of_goal(goal->store->folder);
	EACH (char, path, files)
		if (is_unapplied_work(path) || is_only_kept_version(pruning, goal, path))
			return g_strdup_printf("it holds work that is not in the tree: %s", path);
	char *reason = why_keep_snapshot(pruning, goal, state->baseline, "before the goal");
	if (!reason && state->last_snapshot)
		reason = why_keep_snapshot(pruning, goal, state->last_snapshot, "when it was verified");
	return reason ? reason : why_keep_lost_file(pruning, goal);
}

/* Loads the goal, and ends what it left running once it is known to be over. */
static char *why_keep_goal(const Pruning *pruning, Goal *goal)
{
	g_autoptr(GError) fault = NULL;
	goal->store->may_have_moved = true;
	if (!goal_read(goal, &fault))
		return g_strdup_printf("it cannot be read: %s", fault->message);
	const State *state = goal->state;
	if (state->outcome == OUTCOME_RUNNING)
		return g_strdup("it is open");
	if (!state_is_over_for_good(state))
		return g_strdup_printf("it is %s, and can go on after `raphael amend`", OUTCOME_NAMES[state->outcome]);
	if (goal->runner_alive)
		return g_strdup("its runner has not stopped yet");
	if (!pruning->dry_run && !store_has_moved(goal->store)) {
		/* A worker's worktree that a kill left becomes a patch, which then keeps the goal. */
		child_end_orphans(goal->children);
		g_autofree char *folder = goal_path(goal, "patches");
		g_auto(GStrv) patches = worktrees_prune(goal_tree(goal), folder, &fault);
		if (!patches)
			return g_strdup_printf("a worker's worktree cannot be cleared: %s", fault->message);
	}
	return why_keep_files(pruning, goal);
}

static void remove_temporary(const Pruning *pruning, const char *path)
{
	struct stat info;
	if (lstat(path, &info) != 0)
		return;
	if (!pruning->dry_run && S_ISDIR(info.st_mode))
		folder_remove(path);
	else if (!pruning->dry_run)
		remove(path);
	bool gone = pruning->dry_run || lstat(path, &info) != 0;
	add_item(pruning, PRUNE_TEMPORARY, path, gone ? NULL : "it could not be removed");
}

/* The caller has made sure that nothing writes in `folder`. */
static void remove_temporary_files(const Pruning *pruning, const char *folder)
{
	g_auto(GStrv) names = folder_list(folder);
	EACH_STRING (name, names) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		if (g_pattern_match_simple(TEMPORARY_FILES, name))
			remove_temporary(pruning, path);
	}
}

static void prune_goal(const Pruning *pruning, const char *folder, const char *removed_folder)
{
	g_autoptr(Goal) goal = goal_new(folder);
	g_autofree char *reason = why_keep_goal(pruning, goal);
	if (!reason && !pruning->dry_run) {
		if (rename(folder, removed_folder) == 0)
			folder_remove(removed_folder);
		else
			reason = g_strdup_printf("it could not be removed: %s", g_strerror(errno));
	}
	add_item(pruning, PRUNE_GOAL, folder, reason);
	if (reason && state_is_over_for_good(goal->state) && !goal->runner_alive)
		remove_temporary_files(pruning, folder);
}

/* The lock keeps new goals from being made meanwhile. A dry run, or a folder that has no goals, needs none. */
static bool lock_goals(const Pruning *pruning, const char *root, Fd *lock, GError **error)
{
	g_autofree char *goals = g_build_filename(root, STATE_FOLDER, NULL);
	if (pruning->dry_run || !g_file_test(goals, G_FILE_TEST_IS_DIR))
		return true;
	*lock = project_lock(root, error);
	return *lock >= 0;
}

static bool prune_checkout(const Pruning *pruning, GError **error)
{
	const char *root = pruning->checkout;
	g_auto(Fd) lock = -1;
	if (!lock_goals(pruning, root, &lock, error))
		return false;
	g_autofree char *goals = g_build_filename(root, STATE_FOLDER, NULL);
	g_autofree char *removed_folder = project_goal_folder(root, REMOVED_FOLDER);
	g_autofree char *draft = project_goal_folder(root, PROJECT_DRAFT_FOLDER);
	remove_temporary(pruning, removed_folder);
	remove_temporary_files(pruning, goals);
	if (g_file_test(draft, G_FILE_TEST_IS_DIR)) {
		if (!pruning->dry_run)
			project_discard_draft(root);
		add_item(pruning, PRUNE_TEMPORARY, draft, NULL);
	}
	g_auto(GStrv) folders = project_goal_folders(root);
	EACH_STRING (folder, folders)
		prune_goal(pruning, folder, removed_folder);
	return true;
}

static char *why_keep_worktree_files(const Pruning *pruning, const char *project)
{
	g_autoptr(GError) fault = NULL;
	g_autofree char *latest = project_latest_folder(project);
	g_autoptr(Goal) goal = latest ? goal_new(latest) : NULL;
	Tree *tree = NULL;
	const char *baseline = NULL;
	if (goal && goal_read(goal, NULL)) {
		tree = goal_tree(goal);
		baseline = goal->state->baseline;
	}
	g_autofree char *path = NULL;
	if (!sole_copy_in_worktree(project, tree, baseline, pruning->checkout, &path, &fault))
		return g_strdup_printf("it cannot be read: %s", fault->message);
	if (path)
		return g_strdup_printf("its change to %s is not committed", path);
	if (!worktree_head_is_kept(project))
		return g_strdup("it is on a commit that no branch holds");
	return NULL;
}

static char *why_keep_worktree(const Pruning *pruning, const char *project)
{
	g_auto(GStrv) folders = project_goal_folders(project);
	struct stat info;
	if (!strings_count(folders) && stat(project, &info) == 0 &&
	    clock_now_ms() - info.st_mtime * SECOND_MS < SETUP_PATIENCE_MS)
		return g_strdup("it has no goal, but was in use today, so one may be starting");
	if (worktree_is_locked(project))
		return g_strdup("it is locked; see `git worktree unlock`");
	EACH_STRING (folder, folders) {
		g_autoptr(Goal) goal = goal_new(folder);
		g_autofree char *reason = why_keep_goal(pruning, goal);
		g_autofree char *name = g_path_get_basename(folder);
		if (reason)
			return g_strdup_printf("goal %s is kept: %s", name, reason);
	}
	return why_keep_worktree_files(pruning, project);
}

static void prune_worktree(const Pruning *pruning, const char *project)
{
	g_autofree char *top = tree_find_root(project);
	if (!worktree_holds(top)) { /* it has lost its .git, so `top` is some repository above it */
		add_item(pruning, PRUNE_WORKTREE, project, "it is no git worktree any more");
		return;
	}
	g_autoptr(GError) fault = NULL;
	g_auto(Fd) lock = -1;
	if (!lock_goals(pruning, project, &lock, &fault)) {
		add_item(pruning, PRUNE_WORKTREE, top, fault->message);
		return;
	}
	g_autofree char *reason = why_keep_worktree(pruning, project);
	if (!reason && !pruning->dry_run) {
		worktree_remove(pruning->checkout, top);
		if (g_file_test(top, G_FILE_TEST_EXISTS))
			reason = g_strdup("some of it could not be removed");
	}
	add_item(pruning, PRUNE_WORKTREE, top, reason);
}

GPtrArray *prune_project(const char *root, bool dry_run, GError **error)
{
	g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(item_free);
	Pruning pruning = { root, dry_run, items };
	if (!prune_checkout(&pruning, error))
		return NULL;
	g_auto(GStrv) worktrees = worktrees_for_goals(root);
	EACH_STRING (project, worktrees)
		prune_worktree(&pruning, project);
	return g_steal_pointer(&items);
}
