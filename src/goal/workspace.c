#include "goal/workspace.h"

#include "base/path.h"
#include "base/text.h"
#include "tree/merge.h"
#include "tree/worktree.h"

static Workspace *workspace_new(char *root, Tree *tree)
{
	Workspace *workspace = g_new0(Workspace, 1);
	workspace->root = root;
	workspace->tree = tree;
	workspace->added = g_ptr_array_new();
	workspace->altered = g_ptr_array_new();
	return workspace;
}

Workspace *workspace_open(const char *root, const char *folder, const TreeRules *rules)
{
	return workspace_new(g_strdup(root), tree_new(root, folder, rules));
}

Workspace *workspace_for_trial(const Workspace *source, const char *snapshot, const char *name, GError **error)
{
	const char *project_root = workspace_is_copy(source) ? source->project_root : source->root;
	if (!worktree_check_possible(project_root, error))
		return NULL;
	char *top = NULL;
	Tree *tree = worktree_add(source->tree, snapshot, name, &top, error);
	if (!tree)
		return NULL;
	Workspace *copy = workspace_new(worktree_project(project_root, top), tree);
	copy->start = g_strdup(snapshot);
	copy->origin = g_strdup(snapshot);
	copy->project_root = g_strdup(project_root);
	copy->worktree = top;
	return copy;
}

Workspace *workspace_copy(const Workspace *source, const char *snapshot, const char *name, GError **error)
{
	g_autoptr(Workspace) copy = workspace_for_trial(source, snapshot, name, error);
	if (!copy || !worktree_note_start(copy->worktree, snapshot, error))
		return NULL;
	return g_steal_pointer(&copy);
}

bool workspace_remove_ignored(Workspace *workspace, GError **error)
{
	return worktree_remove_ignored(workspace->worktree, error);
}

bool workspace_is_copy(const Workspace *workspace)
{
	return workspace->worktree != NULL;
}

void workspace_free(Workspace *workspace)
{
	if (workspace_is_copy(workspace))
		worktree_remove(workspace->project_root, workspace->worktree);
	workspace_abandon(workspace);
}

void workspace_abandon(Workspace *workspace)
{
	g_clear_pointer(&workspace->scan, tree_scan_free);
	tree_free(workspace->tree);
	g_ptr_array_unref(workspace->added);
	g_ptr_array_unref(workspace->altered);
	g_free(workspace->worktree);
	g_free(workspace->project_root);
	g_free(workspace->start);
	g_free(workspace->origin);
	g_free(workspace->root);
	g_free(workspace);
}

void workspace_leave_out(Workspace *workspace, char *const *paths)
{
	const TreeScan *scan = workspace->scan;
	g_autoptr(GHashTable) left_out = path_set_new(paths);
	g_ptr_array_set_size(workspace->added, 0);
	g_ptr_array_set_size(workspace->altered, 0);
	EACH (TreeChange, change, scan->changes)
		if (!g_hash_table_contains(left_out, change->path))
			g_ptr_array_add(change->kind == TREE_ADDED ? workspace->added : workspace->altered,
			                change->path);
	g_ptr_array_add(workspace->added, NULL);
	g_ptr_array_add(workspace->altered, NULL);
	workspace->facts = (TreeFacts){
		.fingerprint = scan->fingerprint,
		.added = (char *const *)workspace->added->pdata,
		.altered = (char *const *)workspace->altered->pdata,
	};
}

static bool take_scan(Workspace *workspace, TreeScan *scan)
{
	if (!scan)
		return false;
	g_clear_pointer(&workspace->scan, tree_scan_free);
	workspace->scan = scan;
	workspace_leave_out(workspace, NULL);
	return true;
}

bool workspace_scan(Workspace *workspace, TreeScanMode mode, GError **error)
{
	return take_scan(workspace, tree_scan(workspace->tree, workspace->start, mode, error));
}

bool workspace_scan_after_check(Workspace *workspace, GStrv *moved, GError **error)
{
	if (workspace_is_copy(workspace)) {
		g_strfreev(*moved);
		*moved = g_new0(char *, 1);
		return true;
	}
	return take_scan(workspace, tree_scan_after_check(workspace->tree, workspace->scan, moved, error));
}

bool workspace_mark_start(Workspace *workspace, GError **error)
{
	if (!workspace_scan(workspace, TREE_CACHED, error))
		return false;
	g_autofree char *start = tree_snapshot(workspace->tree, workspace->scan, error);
	if (!start)
		return false;
	text_set(&workspace->start, start);
	return worktree_note_start(workspace->worktree, start, error);
}

void workspace_retire(Workspace *workspace)
{
	worktree_forget_start(workspace->worktree);
}

bool workspace_reuse(Workspace *workspace, const char *snapshot, GError **error)
{
	Tree *tree = workspace->tree;
	g_autofree char *start =
	        tree_merge(tree, &(TreeMerge){ snapshot, workspace->origin, workspace->start }, NULL, error);
	if (!start)
		return false;
	text_set(&workspace->origin, snapshot);
	text_set(&workspace->start, start);
	return workspace_scan(workspace, TREE_CACHED, error) &&
	       tree_restore(tree, workspace->scan, (char *[]){ ".", NULL }, NULL, error) &&
	       worktree_note_start(workspace->worktree, start, error);
}

bool workspace_take_changes(Workspace *workspace, const char *from, const char *to, GError **error)
{
	g_autofree char *target = tree_merge(workspace->tree, &(TreeMerge){ workspace->start, from, to }, NULL, error);
	return target && tree_switch(workspace->tree, workspace->start, target, NULL, error);
}

bool workspace_apply(Workspace *workspace, GError **error)
{
	return worktree_apply(workspace->tree, workspace->scan, error);
}

bool workspace_save_patch(Workspace *workspace, const char *path, GError **error)
{
	return worktree_save_patch(workspace->tree, workspace->scan, path, error);
}
