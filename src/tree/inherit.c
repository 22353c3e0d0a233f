/* The by-products that a new goal takes over from the one before it. */
#include "base/text.h"
#include "tree/internal.h"

/* The deltas that take them out of the baseline. */
static GPtrArray *find_leftovers(Tree *tree, const Snapshot *baseline, const ByProducts *earlier, GError **error)
{
	g_autoptr(GPtrArray) removals = deltas_new();
	GHashTableIter entries;
	void *path = NULL, *left = NULL;
	for (g_hash_table_iter_init(&entries, earlier->left); g_hash_table_iter_next(&entries, &path, &left);) {
		if (!content_has_bytes(left) || strings_contain(tree->live->covered, path))
			continue;
		g_autofree char *absolute = g_build_filename(tree->live->root, path, NULL);
		Repository *repository = tree->live->repository;
		Tracked tracked = TRACKED_NOT;
		Content present;
		if (!objects_find(tree->objects, &baseline->root, path, &present, error) ||
		    (repository && !repository_tracks(repository, absolute, &tracked, error)))
			return NULL;
		if (tracked == TRACKED_NOT && content_equal(&present, left))
			deltas_add(removals, path, &present, &(Content){ 0 });
	}
	deltas_sort(removals);
	return g_steal_pointer(&removals);
}

static char *inherit(Tree *tree, const char *baseline, const ByProducts *earlier, GError **error)
{
	g_autoptr(Snapshot) whole = snapshot_load(tree->objects, baseline, error);
	g_autoptr(GPtrArray) removals = whole ? find_leftovers(tree, whole, earlier, error) : NULL;
	if (!removals)
		return NULL;
	g_autofree char *id =
	        snapshot_derive(tree->objects, whole, removals, whole->excludes.local, tree->live->root, error);
	g_autoptr(Snapshot) rest = id ? snapshot_load(tree->objects, id, error) : NULL;
	if (!rest || !by_products_inherit(&tree->by_products, earlier, removals, tree->objects, &rest->root, error))
		return NULL;
	return g_steal_pointer(&id);
}

char *tree_inherit_by_products(Tree *tree, const char *baseline, const char *earlier_folder, GError **error)
{
	ByProducts earlier;
	by_products_init(&earlier, earlier_folder);
	/* A damaged goal must not keep a new one from starting. */
	bool has_some = by_products_refresh(&earlier, true, NULL) && g_hash_table_size(earlier.left);
	char *id = has_some ? inherit(tree, baseline, &earlier, error) : g_strdup(baseline);
	by_products_clear(&earlier);
	return id;
}
