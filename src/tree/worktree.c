#include "tree/worktree.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tree/checkout.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A file beside a worktree, written once that is whole. It holds the id of the snapshot that work starts from. */
#define START_SUFFIX ".start"

bool worktree_note_start(const char *top, const char *snapshot, GError **error)
{
	g_autofree char *path = g_strconcat(top, START_SUFFIX, NULL);
	return file_write(path, snapshot, strlen(snapshot), error);
}

char *worktree_read_start(const char *top)
{
	g_autofree char *path = g_strconcat(top, START_SUFFIX, NULL);
	return file_read_text_at(AT_FDCWD, path, 0);
}

void worktree_forget_start(const char *top)
{
	g_autofree char *path = g_strconcat(top, START_SUFFIX, NULL);
	unlink(path);
}

/* The start goes first, or a worktree that is half removed would pass for work. */
void worktree_remove(const char *root, const char *top)
{
	g_autofree char *parent = g_path_get_dirname(top);
	worktree_forget_start(top);
	checkout_remove(root, top);
	rmdir(parent);
}

bool worktree_check_possible(const char *root, GError **error)
{
	g_autoptr(Repository) repository = repository_require(root, error);
	return repository != NULL;
}

Tree *worktree_add(const Tree *tree, const char *snapshot, const char *name, char **top, GError **error)
{
	g_autofree char *parent = checkout_parent("workers", tree->goal_folder);
	g_autofree char *place = g_strdup_printf("%s/%s-%08x", parent, name, g_random_int());
	g_autoptr(Tree) copy = checkout_make(tree, snapshot, place, error);
	if (!copy)
		return NULL;
	*top = g_steal_pointer(&place);
	return g_steal_pointer(&copy);
}

bool worktree_remove_ignored(const char *top, GError **error)
{
	return git_do(&(GitCall){ top }, GIT_ARGS("clean", "-d", "-X", "--force", "--quiet"), error);
}

char *worktree_project(const char *root, const char *top)
{
	return checkout_project(root, top);
}

bool worktree_save_patch(Tree *tree, const TreeScan *work, const char *path, GError **error)
{
	g_autoptr(GString) patch = tree_patch(tree, work, PATCH_WHOLE, error);
	return patch && file_replace(path, patch->str, patch->len, 0600, error);
}

/* What the main tree holds at the delta's path, once the worker's deletions are made; false if something else is in the
 * way. */
static bool read_present(const char *root, const GPtrArray *deltas, const Delta *delta, Content *present)
{
	g_autofree char *obstacle = find_obstacle(root, delta->path);
	g_autofree char *path = g_build_filename(root, delta->path, NULL);
	g_autofree char *prefix = g_strconcat(delta->path, "/", NULL);
	struct stat info;
	*present = (Content){ 0 };
	if (obstacle)
		return deltas_find(deltas, obstacle) != NULL;
	if (lstat(path, &info) != 0)
		return errno == ENOENT;
	return S_ISDIR(info.st_mode) ? deltas_hold_prefix(deltas, prefix)
	                             : content_read(AT_FDCWD, path, &info, present);
}

/* The deltas that are still to be made. */
static GPtrArray *check_conflicts(const char *root, const GPtrArray *deltas, GError **error)
{
	g_autoptr(GPtrArray) pending = deltas_new();
	g_autoptr(GPtrArray) conflicts = deltas_new();
	EACH (Delta, delta, deltas) {
		Content present;
		bool known = read_present(root, deltas, delta, &present);
		if (!known || !content_equal(&present, &delta->after))
			deltas_add(known && content_equal(&present, &delta->before) ? pending : conflicts, delta->path,
			           &delta->before, &delta->after);
	}
	if (!conflicts->len)
		return g_steal_pointer(&pending);
	g_auto(GStrv) paths = deltas_paths(conflicts);
	g_autofree char *names = strings_summary(paths, SHOWN_ITEMS);
	error_set(error, EXIT_REFUSED, "conflict",
	          "%s changed in the project while the worker had it, so nothing was applied.", names);
	return NULL;
}

bool worktree_apply(Tree *tree, const TreeScan *work, GError **error)
{
	const char *root = tree->project_root;
	const Snapshot *start = work->detail->baseline;
	g_autoptr(GPtrArray) pending = check_conflicts(root, work->detail->own, error);
	if (!pending)
		return false;
	if (tree_put(tree, start, pending, root, NULL, error))
		return true;
	g_autoptr(GPtrArray) undoing = deltas_reversed(pending);
	g_autoptr(GPtrArray) applied = check_conflicts(root, undoing, NULL);
	if (!applied || !tree_put(tree, start, applied, root, NULL, NULL))
		g_prefix_error(error, "a part of the worker's change is left in the project: ");
	return false;
}

static bool rescue(const Tree *tree, const char *top, const char *patch_folder, GStrv *patches, GError **error)
{
	g_autofree char *start = worktree_read_start(top);
	g_autoptr(Repository) repository = repository_at(top);
	g_autofree char *root = checkout_project(tree->project_root, top);
	if (!*start || !repository || !g_file_test(root, G_FILE_TEST_IS_DIR))
		return true;
	g_autoptr(Tree) copy = tree_new_beside(tree, root);
	g_autoptr(TreeScan) work = tree_scan(copy, start, TREE_CACHED, error);
	if (!work || !work->detail->own->len)
		return work != NULL;
	g_autofree char *path = g_strconcat(patch_folder, strrchr(top, '/'), ".patch", NULL);
	strings_add(patches, path);
	return folder_make(patch_folder, error) && worktree_save_patch(copy, work, path, error);
}

GStrv worktrees_prune(Tree *tree, const char *patch_folder, GError **error)
{
	g_autofree char *parent = checkout_parent("workers", tree->goal_folder);
	g_auto(GStrv) patches = g_new0(char *, 1);
	g_auto(GStrv) tops = g_file_test(parent, G_FILE_TEST_IS_DIR) ? checkout_list(tree->project_root, parent) : NULL;
	EACH_STRING (top, tops) {
		if (!rescue(tree, top, patch_folder, &patches, error))
			return NULL;
		worktree_remove(tree->project_root, top);
	}
	folder_remove(parent); /* with any start that a kill left half written */
	return g_steal_pointer(&patches);
}

GStrv worktrees_for_goals(const char *root)
{
	GStrv projects = NULL;
	g_autofree char *parent = checkout_parent("worktrees", root);
	g_auto(GStrv) names = folder_list(parent);
	EACH_STRING (name, names) {
		g_autofree char *top = g_build_filename(parent, name, NULL);
		g_autofree char *project = checkout_project(root, top);
		if (g_file_test(project, G_FILE_TEST_IS_DIR))
			strings_add(&projects, project);
	}
	return projects;
}

bool worktree_holds(const char *root)
{
	g_autofree char *parent = checkout_parent("worktrees", root);
	g_autofree char *all_parents = g_path_get_dirname(parent);
	return path_within(root, all_parents);
}
