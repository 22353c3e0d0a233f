#include "tree/internal.h"

static bool is_ignored(const Tree *tree, const Snapshot *baseline, const char *root, const char *path)
{
	g_autoptr(IgnoreFile) builtin = ignore_file_builtin();
	g_autoptr(Repository) repository = repository_around(root);
	TreeRules rules = { tree->live->ignore, tree->live->covered };
	CoverFacts facts = { root, &rules, builtin, repository, baseline->excludes, tree->objects, baseline->root };
	CoverScope outside;
	g_autoptr(Coverage) coverage = coverage_new(&facts, &outside);
	return coverage_leaves_out(coverage, outside, path);
}

PathState tree_path_state(Tree *tree, const char *baseline, const char *root, const char *path)
{
	g_autoptr(Snapshot) snapshot = snapshot_load(tree->objects, baseline, NULL);
	Content held;
	if (!snapshot || !objects_find(tree->objects, &snapshot->root, path, &held, NULL) || held.kind)
		return TREE_HELD;
	bool is_by_product = by_products_refresh(&tree->by_products, false, NULL) &&
	                     g_hash_table_contains(tree->by_products.left, path);
	return is_by_product || is_ignored(tree, snapshot, root, path) ? TREE_LEFT_OUT : TREE_NEW;
}
