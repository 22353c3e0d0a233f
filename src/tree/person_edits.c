#include "tree/person_edits.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/platform.h"
#include "base/text.h"
#include "tree/authors.h"
#include "tree/internal.h"

#include <fcntl.h>

enum {
	MAX_MERGED_MIB = 16,
};

/* One call of tree_take_person_edits(). */
typedef struct {
	Tree *tree;
	const QuietFacts *facts;
	Snapshot *quiet;
	TreeScan *scan;
	GStrv moved;           /* the files that differ between the two commits */
	GPtrArray *by_goal;    /* deltas from the baseline to that snapshot */
	GPtrArray *edits;      /* deltas from that snapshot to the present */
	GPtrArray *adoption;   /* deltas from the baseline to the new one */
	GHashTable *from_head; /* the merged paths where the person's part is what HEAD holds */
	GStrv replaced, shared, conflicted;
} Separation;

static void separation_clear(Separation *separation)
{
	g_clear_pointer(&separation->quiet, snapshot_release);
	g_clear_pointer(&separation->scan, tree_scan_free);
	g_clear_pointer(&separation->by_goal, g_ptr_array_unref);
	g_clear_pointer(&separation->edits, g_ptr_array_unref);
	g_ptr_array_unref(separation->adoption);
	g_hash_table_unref(separation->from_head);
	g_strfreev(separation->moved);
	g_strfreev(separation->replaced);
	g_strfreev(separation->shared);
	g_strfreev(separation->conflicted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Separation, separation_clear)

void person_edits_clear(PersonEdits *edits)
{
	g_free(edits->baseline);
	g_strfreev(edits->adopted);
	g_strfreev(edits->replaced);
	g_strfreev(edits->shared);
	g_strfreev(edits->conflicted);
}

char *tree_mark_quiet(Tree *tree, const TreeScan *scan, GError **error)
{
	const TreeScanDetail *now = scan->detail;
	g_autofree char *id =
	        snapshot_derive(tree->objects, now->baseline, now->shown, now->excludes, tree->live->root, error);
	g_auto(GStrv) hidden = live_tree_list_hidden(tree->live);
	return id ? snapshot_set_ignored(tree->objects, id, hidden, error) : NULL;
}

GStrv tree_changes_by_person(Tree *tree, const TreeScan *scan, const char *quiet, GError **error)
{
	g_autoptr(Snapshot) then = snapshot_load(tree->objects, quiet, error);
	if (!then)
		return NULL;
	const Snapshot *baseline = scan->detail->baseline;
	g_autoptr(GPtrArray) by_goal = deltas_between(tree->objects, &baseline->root, &then->root, NULL, error);
	if (!by_goal)
		return NULL;
	bool goal_changed_excludes = !g_str_equal(then->excludes.local, baseline->excludes.local);
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
	EACH (TreeChange, change, scan->changes) {
		bool is_excludes = g_str_equal(change->path, TREE_EXCLUDES_PATH);
		if (is_excludes ? !goal_changed_excludes : !deltas_find(by_goal, change->path))
			g_strv_builder_add(paths, change->path);
	}
	return g_strv_builder_end(paths);
}

/* What git ignores */

/* A folder that was ignored as a whole no longer is, once a commit has brought a file into it. */
static bool release_ignored(Separation *separation, GError **error)
{
	const Snapshot *baseline = separation->scan->detail->baseline;
	g_autoptr(GHashTable) kept = path_set_new(baseline->excludes.paths);
	EACH_STRING (path, separation->moved)
		if (path_set_parent(kept, path))
			g_hash_table_remove(kept, path_set_parent(kept, path));
	if (g_hash_table_size(kept) == strings_count(baseline->excludes.paths))
		return true;
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(kept, NULL);
	g_autofree char *id = snapshot_set_ignored(separation->tree->objects, baseline->id, paths, error);
	TreeScan *scan = id ? tree_scan(separation->tree, id, TREE_CACHED, error) : NULL;
	if (!scan)
		return false;
	tree_scan_free(separation->scan);
	separation->scan = scan;
	return true;
}

/* Not what was hidden at the quiet period's start already: that may be an agent's file, which a mended rule has to
 * show. */
static char *add_newly_ignored(const Separation *separation, const char *id, GError **error)
{
	g_auto(GStrv) hidden = live_tree_list_hidden(separation->tree->live);
	g_autoptr(GHashTable) all = path_set_new(separation->scan->detail->baseline->excludes.paths);
	EACH_STRING (path, hidden)
		if (!excludes_hold_path(&separation->quiet->excludes, path))
			g_hash_table_add(all, (char *)path);
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(all, NULL);
	return snapshot_set_ignored(separation->tree->objects, id, paths, error);
}

/* Files that both changed */

static bool is_regular(const Content *content)
{
	return content->kind == KIND_FILE || content->kind == KIND_PROGRAM;
}

/* The three versions of one file. */
typedef struct {
	const StagedFile *baseline, *quiet, *present;
} Versions;

static bool fetch_versions(const Separation *separation, Staging *staging, const Delta *by_goal, const Delta *edit,
                           Versions *versions, GError **error)
{
	*versions = (Versions){
		staging_add(staging, 'a', 0, edit->path, &by_goal->before),
		staging_add(staging, 'a', 1, edit->path, &edit->before),
		staging_add(staging, 'a', 2, edit->path, &edit->after),
	};
	return tree_fetch(separation->tree, staging, separation->scan->detail->baseline, MAX_MERGED_MIB * (int64_t)MIB,
	                  error);
}

/* Applies the person's edit to the baseline's version, in its staged file. False if the two overlap. */
static bool merge(const Staging *staging, const Versions *versions)
{
	const StagedFile *files[] = { versions->baseline, versions->quiet, versions->present };
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		if (!files[i]->found || !is_regular(&files[i]->content))
			return false;
	return git_do(&(GitCall){ staging->folder },
	              GIT_ARGS("merge-file", "--quiet", files[0]->target, files[1]->target, files[2]->target), NULL);
}

static bool adopt_merged(Separation *separation, const Versions *versions, GError **error)
{
	const StagedFile *merged = versions->baseline;
	struct stat info;
	Content content;
	if (lstat(merged->target, &info) != 0 || !content_read(AT_FDCWD, merged->target, &info, &content))
		return fail_errno(error, "read", merged->target);
	bool person_set_mode = versions->present->content.kind != versions->quiet->content.kind;
	content.kind = person_set_mode ? versions->present->content.kind : merged->content.kind;
	g_autoptr(ObjectBatch) batch = object_batch_new(separation->tree->objects, error);
	if (!batch || !object_batch_copy(batch, &content, merged->target, &(bool){ false }, error) ||
	    !object_batch_commit(batch, error))
		return false;
	deltas_add(separation->adoption, merged->path, &merged->content, &content);
	if (git_commit_holds(separation->tree->project_root, separation->facts->new_commit, merged->path,
	                     merged->target))
		g_hash_table_add(separation->from_head, g_strdup(merged->path));
	return true;
}

/* Where the goal's part was committed, and a later commit changed it, git itself tells the two apart. */
static bool was_committed(const Separation *separation, const StagedFile *then)
{
	return then->found && git_commit_holds(separation->tree->project_root, separation->facts->old_commit,
	                                       then->path, then->target);
}

static bool separate_file(Separation *separation, const Delta *by_goal, const Delta *edit, GError **error)
{
	g_autoptr(Staging) staging = staging_new(error);
	Versions versions;
	if (!staging || !fetch_versions(separation, staging, by_goal, edit, &versions, error))
		return false;
	if (merge(staging, &versions))
		return adopt_merged(separation, &versions, error);
	/* A violation would be asked back, and the person's lines with it. */
	bool is_violation = strings_contain(separation->facts->violations, edit->path);
	bool by_commit = strings_contain(separation->moved, edit->path);
	if (!is_violation && !by_commit) {
		strings_add(&separation->shared, edit->path);
	} else if (!is_violation && was_committed(separation, versions.quiet)) {
		deltas_add(separation->adoption, edit->path, &by_goal->before, &edit->after);
		strings_add(&separation->replaced, edit->path);
	} else {
		strings_add(&separation->conflicted, edit->path);
	}
	return true;
}

static bool separate(Separation *separation, GError **error)
{
	const TreeScanDetail *now = separation->scan->detail;
	separation->by_goal =
	        deltas_between(separation->tree->objects, &now->baseline->root, &separation->quiet->root, NULL, error);
	if (!separation->by_goal)
		return false;
	separation->edits = deltas_across(separation->by_goal, now->own);
	EACH (Delta, edit, separation->edits) {
		const Delta *by_goal = deltas_find(separation->by_goal, edit->path);
		if (!deltas_find(now->own, edit->path))
			continue; /* it is as in the baseline again */
		if (!by_goal)
			deltas_add(separation->adoption, edit->path, &edit->before, &edit->after);
		else if (!separate_file(separation, by_goal, edit, error))
			return false;
	}
	return true;
}

/*
 * A file that a person first saved while a check ran passes for a by-product, and they may have gone on with it. It
 * stays one, but as they left it.
 */
static bool keep_edited_by_products(const Separation *separation, GError **error)
{
	Tree *tree = separation->tree;
	const TreeScanDetail *now = separation->scan->detail;
	g_autoptr(GPtrArray) untouched = deltas_new();
	g_autoptr(GPtrArray) edited = deltas_new();
	EACH (Delta, delta, now->shown) {
		const Delta *then = deltas_find(separation->by_goal, delta->path);
		bool is_edited = !then || !content_equal(&then->after, &delta->after);
		if (is_edited && by_products_find(&tree->by_products, delta))
			deltas_add(edited, delta->path, &delta->before, &delta->after);
	}
	CheckEffect effect = { tree->objects, &now->baseline->root, tree->live->root, .before = untouched,
		               .after = edited };
	g_autoptr(GPtrArray) created = deltas_new();
	return keep_written_during_check(tree, &effect, error) &&
	       by_products_note(&tree->by_products, &effect, created, error);
}

/* Whose uncommitted work */

/* Git does not list it as uncommitted, but will once an agent drops the rule that hides it. */
static bool is_untracked(const Separation *separation, const Delta *edit)
{
	const LiveTree *live = separation->tree->live;
	g_autofree char *absolute = g_build_filename(live->root, edit->path, NULL);
	Tracked tracked = TRACKED_NOT;
	return edit->after.kind && live->repository && repository_tracks(live->repository, absolute, &tracked, NULL) &&
	       tracked == TRACKED_NOT;
}

static bool note_user_work(const Separation *separation, GError **error)
{
	const char *root = separation->tree->project_root;
	g_auto(GStrv) listed = git_uncommitted_paths(root, error);
	if (!listed)
		return false;
	g_autoptr(GHashTable) uncommitted = path_set_new(listed);
	g_autoptr(GStrvBuilder) added = g_strv_builder_new();
	g_autoptr(GStrvBuilder) dropped = g_strv_builder_new();
	EACH (Delta, edit, separation->edits) {
		bool is_theirs = (g_hash_table_contains(uncommitted, edit->path) || is_untracked(separation, edit)) &&
		                 !g_hash_table_contains(separation->from_head, edit->path);
		g_strv_builder_add(is_theirs ? added : dropped, edit->path);
	}
	/* A reset moves the branch and leaves the files, so a commit of one of them would undo it. */
	EACH_STRING (path, separation->moved)
		if (!deltas_find(separation->edits, path))
			g_strv_builder_add(g_hash_table_contains(uncommitted, path) ? added : dropped, path);
	g_auto(GStrv) theirs = g_strv_builder_end(added);
	g_auto(GStrv) not_theirs = g_strv_builder_end(dropped);
	return authors_update_user_work(separation->tree, theirs, not_theirs, error);
}

static GStrv copy_or_empty(GStrv strings)
{
	return strings ? g_strdupv(strings) : g_new0(char *, 1);
}

static bool make_baseline(const Separation *separation, PersonEdits *edits, GError **error)
{
	Tree *tree = separation->tree;
	const TreeScanDetail *now = separation->scan->detail;
	const char *excludes = now->baseline->excludes.local;
	g_autoptr(GPtrArray) adopted = g_ptr_array_new_with_free_func(g_free);
	EACH (Delta, delta, separation->adoption)
		g_ptr_array_add(adopted, g_strdup(delta->path));
	if (scan_changes_excludes(separation->scan) && g_str_equal(separation->quiet->excludes.local, excludes)) {
		excludes = now->excludes;
		g_ptr_array_add(adopted, g_strdup(TREE_EXCLUDES_PATH));
	}
	edits->adopted = strings_take_sorted(g_steal_pointer(&adopted));
	g_autofree char *id =
	        snapshot_derive(tree->objects, now->baseline, separation->adoption, excludes, tree->live->root, error);
	edits->baseline = id ? add_newly_ignored(separation, id, error) : NULL;
	return edits->baseline != NULL;
}

bool tree_take_person_edits(Tree *tree, const TreeScan *scan, const QuietFacts *quiet, PersonEdits *edits,
                            GError **error)
{
	g_auto(Separation) separation = {
		tree,
		quiet,
		.scan = tree_scan_copy(scan),
		.adoption = deltas_new(),
		.from_head = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	separation.quiet = snapshot_load(tree->objects, quiet->snapshot, error);
	if (!separation.quiet)
		return false;
	separation.moved = git_changed_paths(tree->project_root, quiet->old_commit, quiet->new_commit, error);
	if (!separation.moved || !release_ignored(&separation, error) || !separate(&separation, error))
		return false;
	edits->replaced = copy_or_empty(separation.replaced);
	edits->shared = copy_or_empty(separation.shared);
	edits->conflicted = copy_or_empty(separation.conflicted);
	if (separation.conflicted) {
		edits->adopted = g_new0(char *, 1);
		return true;
	}
	if (!keep_edited_by_products(&separation, error))
		return false;
	bool anything_changed = separation.edits->len || *separation.moved;
	if (quiet->notes_user_work && anything_changed && !note_user_work(&separation, error))
		return false;
	return make_baseline(&separation, edits, error);
}

/* For a file that has gone, the nearest folder tells the latest time at which it can have. */
static int64_t last_change_ms(const char *root, const char *path)
{
	g_autofree char *absolute = g_build_filename(root, path, NULL);
	struct stat info = { 0 };
	while (lstat(absolute, &info) != 0 && strlen(absolute) > strlen(root))
		*strrchr(absolute, '/') = '\0';
	return info.st_ctim.tv_sec * SECOND_MS + info.st_ctim.tv_nsec / 1000000;
}

GStrv tree_changes_after(const Tree *tree, const TreeScan *scan, char *const *ignored, int64_t time_ms)
{
	const char *root = tree->live->root;
	GPtrArray *paths = g_ptr_array_new();
	EACH (Delta, delta, scan->detail->shown)
		if (last_change_ms(root, delta->path) > time_ms)
			g_ptr_array_add(paths, g_strdup(delta->path));
	EACH_STRING (path, ignored) {
		g_autofree char *absolute = g_build_filename(root, path, NULL);
		bool is_hidden_file =
		        g_file_test(absolute, G_FILE_TEST_IS_REGULAR) && !deltas_find(scan->detail->shown, path);
		if (is_hidden_file && last_change_ms(root, path) > time_ms)
			g_ptr_array_add(paths, g_strdup(path));
	}
	return strings_take_sorted(paths);
}
