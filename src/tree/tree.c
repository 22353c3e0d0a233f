#include "tree/internal.h"

#include "base/path.h"
#include "base/text.h"
#include "tree/ignore_rules.h"

#include <unistd.h>

static const LiveBaseline NO_BASELINE = { 0 };

static char *format_fingerprint(const Content *root)
{
	return root->kind ? hash_to_hex(root->digest) : hash_bytes("", 0);
}

char *tree_find_root(const char *folder)
{
	g_autofree char *resolved = path_resolve(folder, ".");
	g_autoptr(Repository) repository = repository_around(resolved);
	return g_strdup(repository ? repository->top : folder);
}

static LiveTree *scan_without_goal(const char *root, bool names_only, GError **error)
{
	g_autofree char *resolved = path_resolve(root, ".");
	g_autoptr(LiveTree) live = live_tree_new(resolved, NULL, NULL);
	live->names_only = names_only;
	return live_tree_update(live, &NO_BASELINE, TREE_UNCACHED, error) ? g_steal_pointer(&live) : NULL;
}

char *tree_fingerprint(const char *root, GError **error)
{
	g_autoptr(LiveTree) live = scan_without_goal(root, false, error);
	return live ? format_fingerprint(&live->folder->content) : NULL;
}

static bool list_file(const char *path, const FolderEntry *entry, void *paths)
{
	if (!entry->is_folder)
		g_ptr_array_add(paths, g_strdup(path));
	return true;
}

GStrv tree_list_files(const char *root, GError **error)
{
	g_autoptr(LiveTree) live = scan_without_goal(root, true, error);
	if (!live)
		return NULL;
	GPtrArray *paths = g_ptr_array_new();
	live_tree_each(live, list_file, paths);
	return strings_take_sorted(paths);
}

static Tree *make_tree(const char *project_root, const char *folder, LiveTree *live)
{
	Tree *tree = g_new0(Tree, 1);
	tree->project_root = g_strdup(project_root);
	tree->goal_folder = g_strdup(folder);
	tree->check_note = g_build_filename(folder, "check-begun", NULL);
	tree->live = live;
	tree->objects = objects_new(folder);
	tree->replaced = recent_files_new();
	tree->sections = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
	by_products_init(&tree->by_products, folder);
	return tree;
}

Tree *tree_new(const char *root, const char *folder, const TreeRules *rules)
{
	g_autofree char *cache_path = g_build_filename(folder, "tree.cache", NULL);
	return make_tree(root, folder, live_tree_new(root, rules, cache_path));
}

Tree *tree_new_beside(const Tree *tree, const char *root)
{
	TreeRules rules = { tree->live->ignore, tree->live->covered };
	return make_tree(tree->project_root, tree->goal_folder, live_tree_new(root, &rules, NULL));
}

static void clear_detail(void *data)
{
	TreeScanDetail *detail = data;
	snapshot_release(detail->baseline);
	g_ptr_array_unref(detail->changes);
	g_ptr_array_unref(detail->own);
	g_ptr_array_unref(detail->shown);
	g_ptr_array_unref(detail->all);
	g_free(detail->excludes);
	g_free(detail->fingerprint);
}

static void release_detail(TreeScanDetail *detail)
{
	g_rc_box_release_full(detail, clear_detail);
}

void tree_free(Tree *tree)
{
	g_clear_pointer(&tree->last, release_detail);
	by_products_clear(&tree->by_products);
	objects_free(tree->objects);
	recent_files_free(tree->replaced);
	g_hash_table_unref(tree->sections);
	live_tree_free(tree->live);
	g_strfreev(tree->own_output);
	g_free(tree->check_note);
	g_free(tree->goal_folder);
	g_free(tree->project_root);
	g_free(tree);
}

void tree_watch(Tree *tree)
{
	tree->live->wants_watch = !tree->live->watch;
}

char *tree_take_baseline(Tree *tree, char **warning, GError **error)
{
	if (!live_tree_update(tree->live, &NO_BASELINE, TREE_UNCACHED, error))
		return NULL;
	g_autofree char *whole = snapshot_take(tree->objects, tree->live, warning, error);
	if (!whole)
		return NULL;
	output_files_note(tree, &(Content){ 0 });
	return output_files_leave_out(tree, whole, error);
}

static void add_change(GPtrArray *changes, const char *path, TreeChangeKind kind)
{
	TreeChange *change = g_new(TreeChange, 1);
	*change = (TreeChange){ (char *)path, kind };
	g_ptr_array_add(changes, change);
}

static int compare_changes(const void *a, const void *b)
{
	return strcmp((*(TreeChange *const *)a)->path, (*(TreeChange *const *)b)->path);
}

/* Sorts `all` into the other lists, which borrow its deltas. */
static void classify(TreeScanDetail *detail, const ByProducts *products)
{
	EACH (Delta, delta, detail->all) {
		const Content *left = by_products_find(products, delta);
		if (!left || !content_equal(left, &delta->after))
			g_ptr_array_add(detail->shown, delta);
		if (left)
			continue;
		g_ptr_array_add(detail->own, delta);
		add_change(detail->changes, delta->path, delta_kind(delta));
	}
	if (g_str_equal(detail->excludes, detail->baseline->excludes.local))
		return;
	add_change(detail->changes, TREE_EXCLUDES_PATH, TREE_MODIFIED);
	g_ptr_array_sort(detail->changes, compare_changes);
}

/* Makes tree->last describe the live tree as it was last seen. */
static bool describe(Tree *tree, Snapshot *baseline, GError **error)
{
	const Folder *live = tree->live->folder;
	const TreeScanDetail *last = tree->last;
	bool hides_more = ignore_rules_hide_more(tree->live, tree->objects, baseline);
	const char *excludes = hides_more ? tree->live->excludes.local : baseline->excludes.local;
	bool same_output = !output_files_refresh(tree);
	if (last && same_output && last->baseline == baseline && content_equal(&last->root, &live->content) &&
	    last->by_products_key == tree->by_products.key && g_str_equal(last->excludes, excludes))
		return true;
	GPtrArray *all = deltas_between(tree->objects, &baseline->root, &live->content, live, error);
	if (!all)
		return false;
	if (all->len)
		output_files_note(tree, &baseline->root);
	guint dropped = output_files_drop(tree, all);
	TreeScanDetail *detail = g_rc_box_new(TreeScanDetail);
	*detail = (TreeScanDetail){
		.baseline = g_rc_box_acquire(baseline),
		.root = live->content,
		.by_products_key = tree->by_products.key,
		.excludes = g_strdup(excludes),
		.all = all,
		.shown = g_ptr_array_new(),
		.own = g_ptr_array_new(),
		.changes = g_ptr_array_new_with_free_func(g_free),
	};
	classify(detail, &tree->by_products);
	bool whole = !dropped && detail->shown->len == all->len;
	Content root = whole ? live->content : baseline->root;
	if (!whole && !deltas_apply(tree->objects, &root, detail->shown, NULL, error)) {
		release_detail(detail);
		return false;
	}
	detail->fingerprint = format_fingerprint(&root);
	g_clear_pointer(&tree->last, release_detail);
	tree->last = detail;
	return true;
}

static TreeScan *latest_scan(Tree *tree, Snapshot *baseline, bool reread_by_products, GError **error)
{
	if (!by_products_refresh(&tree->by_products, reread_by_products, error) || !describe(tree, baseline, error))
		return NULL;
	TreeScan *scan = g_new(TreeScan, 1);
	*scan = (TreeScan){ tree->last->fingerprint, tree->last->changes, g_rc_box_acquire(tree->last) };
	return scan;
}

TreeScan *tree_scan(Tree *tree, const char *baseline, TreeScanMode mode, GError **error)
{
	bool known = mode == TREE_CACHED && tree->last && text_equal(tree->last->baseline->id, baseline);
	g_autoptr(Snapshot) snapshot =
	        known ? g_rc_box_acquire(tree->last->baseline) : snapshot_load(tree->objects, baseline, error);
	if (!snapshot ||
	    !live_tree_update(tree->live, &(LiveBaseline){ tree->objects, snapshot->root, &snapshot->excludes }, mode,
	                      error))
		return NULL;
	return latest_scan(tree, snapshot, mode == TREE_UNCACHED, error);
}

TreeScan *tree_scan_copy(const TreeScan *scan)
{
	g_rc_box_acquire(scan->detail);
	return g_memdup2(scan, sizeof *scan);
}

void tree_scan_free(TreeScan *scan)
{
	release_detail(scan->detail);
	g_free(scan);
}

bool scan_changes_excludes(const TreeScan *scan)
{
	return scan->changes->len > scan->detail->own->len;
}

bool tree_has_by_products(const Tree *tree)
{
	return g_file_test(tree->by_products.path, G_FILE_TEST_EXISTS);
}

bool tree_scans_differ_in_by_products_alone(const TreeScan *before, const TreeScan *after)
{
	g_autoptr(GPtrArray) deltas = deltas_across(before->detail->own, after->detail->own);
	return !deltas->len && !g_str_equal(before->fingerprint, after->fingerprint);
}

/* Scans, and notes the by-products among what differs from `before`. */
static TreeScan *scan_and_note(Tree *tree, const char *baseline, const GPtrArray *before, char *const *moved_before,
                               GPtrArray *created, GError **error)
{
	g_autoptr(TreeScan) after = tree_scan(tree, baseline, TREE_CACHED, error);
	if (!after)
		return NULL;
	Snapshot *snapshot = after->detail->baseline;
	CheckEffect effect = { tree->objects, &snapshot->root,    tree->live->root, tree->live->repository,
		               before,        after->detail->all, moved_before };
	if (!by_products_note(&tree->by_products, &effect, created, error))
		return NULL;
	if (!keep_written_during_check(tree, &effect, error))
		return NULL;
	if (tree->check_noted)
		unlink(tree->check_note);
	tree->check_noted = false;
	return latest_scan(tree, snapshot, false, error);
}

TreeScan *tree_scan_after_check(Tree *tree, const TreeScan *before, GStrv *moved, GError **error)
{
	g_autoptr(GPtrArray) created = deltas_new();
	g_auto(GStrv) moved_before = g_steal_pointer(moved);
	TreeScan *after =
	        scan_and_note(tree, before->detail->baseline->id, before->detail->all, moved_before, created, error);
	GPtrArray *paths = g_ptr_array_new();
	g_autoptr(GPtrArray) differences = after ? deltas_across(before->detail->shown, after->detail->shown) : NULL;
	EACH (Delta, delta, differences)
		g_ptr_array_add(paths, g_strdup(delta->path));
	EACH (Delta, delta, created)
		g_ptr_array_add(paths, g_strdup(delta->path));
	*moved = strings_take_sorted(paths);
	return after;
}

void tree_note_check(Tree *tree, const TreeScan *before)
{
	check_note_write(tree->check_note, before->detail->baseline->id, before->detail->all);
	tree->check_noted = true;
}

bool tree_recover_by_products(Tree *tree, const char *baseline, GError **error)
{
	g_autoptr(GPtrArray) before = check_note_read(tree->check_note, baseline);
	if (!before)
		return true;
	tree->check_noted = true;
	g_autoptr(GPtrArray) created = deltas_new();
	g_autoptr(TreeScan) after = scan_and_note(tree, baseline, before, NULL, created, error);
	return after != NULL;
}

char *tree_snapshot(Tree *tree, const TreeScan *scan, GError **error)
{
	return tree_adopt(tree, scan, (char *[]){ ".", NULL }, error);
}

char *tree_snapshot_unsynced(Tree *tree, const TreeScan *scan, GError **error)
{
	const TreeScanDetail *detail = scan->detail;
	g_autoptr(ObjectBatch) batch = object_batch_new_unsynced(tree->objects);
	return snapshot_derive_into(batch, tree->objects, detail->baseline, detail->own, detail->excludes,
	                            tree->live->root, error);
}

char *tree_adopt(Tree *tree, const TreeScan *scan, char *const *paths, GError **error)
{
	const TreeScanDetail *detail = scan->detail;
	g_autoptr(GPtrArray) deltas = deltas_within(detail->own, paths);
	bool excludes_too = path_within_any(TREE_EXCLUDES_PATH, paths);
	return snapshot_derive(tree->objects, detail->baseline, deltas,
	                       excludes_too ? detail->excludes : detail->baseline->excludes.local, tree->live->root,
	                       error);
}

bool tree_fetch(const Tree *tree, Staging *staging, const Snapshot *snapshot, int64_t max_bytes, GError **error)
{
	bool elsewhere = !g_str_equal(tree->live->root, tree->project_root);
	const char *roots[] = { tree->project_root, elsewhere ? tree->live->root : NULL, NULL };
	return staging_fetch(staging, tree->objects, snapshot, roots, max_bytes, error);
}
