#include "tree/internal.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tree/ignored_copies.h"

/* In the goal's folder: the files of the project that changed while a check ran. */
#define KEPT_DURING_CHECKS "kept/during-checks"

enum {
	MAX_BY_PRODUCTS_MIB = 64, /* for one check */
	MAX_REBUILT_MIB = 1,      /* of those in a by-product folder that it wrote again, which is mostly a build's */
	MAX_KEPT_FILES = 50,      /* more are a formatter's work, not a person's */
};

bool keep_written_during_check(Tree *tree, const CheckEffect *effect, GError **error)
{
	if (!g_str_equal(tree->live->root, tree->project_root))
		return true;
	g_autoptr(GPtrArray) written = deltas_across(effect->before, effect->after);
	g_autoptr(GPtrArray) by_products = deltas_new();
	g_autoptr(GPtrArray) rebuilt = deltas_new();
	g_auto(GStrv) others = NULL;
	EACH (Delta, delta, written) {
		if (!content_has_bytes(&delta->after))
			continue;
		const Delta *change = deltas_find(effect->after, delta->path);
		bool is_rebuilt = delta->before.kind && by_products_hold_folder_of(&tree->by_products, delta->path);
		if (change && by_products_find(&tree->by_products, change))
			deltas_add(is_rebuilt ? rebuilt : by_products, delta->path, &delta->before, &delta->after);
		else if (strings_count(others) < MAX_KEPT_FILES)
			strings_add(&others, delta->path);
	}
	g_autofree char *folder = g_build_filename(tree->goal_folder, KEPT_DURING_CHECKS, NULL);
	return snapshot_keep_files(tree->objects, by_products, tree->live->root, MAX_BY_PRODUCTS_MIB * MIB, error) &&
	       snapshot_keep_files(tree->objects, rebuilt, tree->live->root, MAX_REBUILT_MIB * MIB, error) &&
	       tree_keep(tree, others, folder, error);
}

/* What a check left at `path`, if that is a by-product which has changed or gone since, and there is a copy. */
static const Content *find_lost_by_product(const Tree *tree, const TreeScan *scan, const char *path)
{
	const Content *left = g_hash_table_lookup(tree->by_products.left, path);
	if (!left || deltas_find(scan->detail->own, path))
		return NULL;
	const Delta *now = deltas_find(scan->detail->all, path);
	g_autofree char *absolute = g_build_filename(tree->live->root, path, NULL);
	bool is_lost = now ? !content_equal(&now->after, left) : !g_file_test(absolute, G_FILE_TEST_EXISTS);
	return is_lost && objects_has_copy(tree->objects, left) ? left : NULL;
}

/* The ignored files to put back. One that the baseline has come to hold is restored from that. */
static GPtrArray *find_lost_ignored(const Tree *tree, const TreeScan *scan, const Snapshot *copies, char *const *paths)
{
	GPtrArray *lost = ignored_copies_lost(tree, copies, paths);
	for (guint i = lost->len; i-- > 0;) {
		const Delta *delta = lost->pdata[i];
		Content held;
		if (!objects_find(tree->objects, &scan->detail->baseline->root, delta->path, &held, NULL) ||
		    held.kind || deltas_find(scan->detail->all, delta->path))
			g_ptr_array_remove_index(lost, i);
	}
	return lost;
}

static bool restore_ignored(Tree *tree, const TreeScan *scan, char *const *paths, const char *keep_folder,
                            GError **error)
{
	g_autoptr(Snapshot) copies = ignored_copies_load(tree);
	g_autoptr(GPtrArray) lost = find_lost_ignored(tree, scan, copies, paths);
	g_autoptr(GPtrArray) named = g_ptr_array_new();
	EACH (Delta, delta, lost)
		if (strings_contain(paths, delta->path))
			g_ptr_array_add(named, delta);
	return !named->len || tree_put(tree, copies, named, tree->live->root, keep_folder, error);
}

GStrv tree_lost_files(Tree *tree, const TreeScan *scan, char *const *paths)
{
	GPtrArray *lost = g_ptr_array_new();
	g_autofree char **known = (char **)g_hash_table_get_keys_as_array(tree->by_products.left, NULL);
	EACH_STRING (path, known)
		if (path_within_any(path, paths) && find_lost_by_product(tree, scan, path))
			g_ptr_array_add(lost, g_strdup(path));
	g_autoptr(Snapshot) copies = ignored_copies_load(tree);
	g_autoptr(GPtrArray) ignored = find_lost_ignored(tree, scan, copies, paths);
	EACH (Delta, delta, ignored)
		g_ptr_array_add(lost, g_strdup(delta->path));
	return strings_take_sorted(lost);
}

bool tree_restore(Tree *tree, const TreeScan *scan, char *const *paths, const char *keep_folder, GError **error)
{
	g_autoptr(GPtrArray) chosen = deltas_within(scan->detail->own, paths);
	g_autoptr(GPtrArray) undoing = deltas_reversed(chosen);
	EACH_STRING (path, paths) {
		const Content *left = find_lost_by_product(tree, scan, path);
		if (left)
			deltas_add(undoing, path, &(Content){ 0 }, left);
	}
	if (!tree_put(tree, scan->detail->baseline, undoing, tree->live->root, keep_folder, error) ||
	    !restore_ignored(tree, scan, paths, keep_folder, error))
		return false;
	if (!scan_changes_excludes(scan) || !path_within_any(TREE_EXCLUDES_PATH, paths))
		return true;
	return fail(error, EXIT_REFUSED, "cannot-restore",
	            "raphael writes nothing under .git. Undo the change to " TREE_EXCLUDES_PATH
	            " by hand (`raphael diff` "
	            "shows it), or keep it with `raphael approve --change " TREE_EXCLUDES_PATH "`.");
}
