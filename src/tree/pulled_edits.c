#include "tree/pulled_edits.h"

#include "base/path.h"
#include "base/text.h"
#include "git/pulled.h"
#include "git/queries.h"
#include "tree/checkout.h"
#include "tree/merge.h"

#include <fcntl.h>

typedef enum {
	SIDE_BEFORE,
	SIDE_AFTER,
} PulledSide;

void pulled_edits_clear(PulledEdits *edits)
{
	g_free(edits->baseline);
	g_strfreev(edits->adopted);
	g_strfreev(edits->unclear);
}

/*
 * The files for which the baseline is not HEAD's: those that have changed in the work tree, and those that an agent
 * has put back to what they were before the pull.
 */
static GPtrArray *files_to_merge(Tree *tree, const TreeScanDetail *scan, const GPtrArray *pulled,
                                 GHashTable *uncommitted)
{
	GPtrArray *files = g_ptr_array_new();
	EACH (PulledFile, file, pulled) {
		bool was_put_back =
		        g_hash_table_contains(uncommitted, file->path) && !path_is_reserved(file->path) &&
		        tree_path_state(tree, scan->baseline->id, tree->project_root, file->path) != TREE_LEFT_OUT;
		if (was_put_back || deltas_find(scan->own, file->path))
			g_ptr_array_add(files, file);
	}
	return files;
}

static const char *commit_of(const PulledFile *file, PulledSide side)
{
	return side == SIDE_BEFORE ? file->before : file->after;
}

static bool export_side(const Tree *tree, const GPtrArray *files, PulledSide side, const char *folder, GError **error)
{
	g_auto(GStrv) commits = NULL;
	EACH (PulledFile, file, files)
		if (!strings_contain(commits, commit_of(file, side)))
			strings_add(&commits, commit_of(file, side));
	EACH_STRING (commit, commits) {
		g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
		EACH (PulledFile, file, files)
			if (g_str_equal(commit_of(file, side), commit))
				g_strv_builder_add(builder, file->path);
		g_auto(GStrv) paths = g_strv_builder_end(builder);
		if (!git_export_files(tree->project_root, commit, paths, folder, error))
			return false;
	}
	return true;
}

/* Whether git takes the baseline's version for the one that the colleagues found, as with other line endings. */
static bool is_same_to_git(const Tree *tree, const Snapshot *baseline, const PulledFile *file, const Content *held)
{
	g_autoptr(Staging) staging = content_has_bytes(held) ? staging_new(NULL) : NULL;
	if (!staging)
		return false;
	const StagedFile *copy = staging_add(staging, 'a', 0, file->path, held);
	return tree_fetch(tree, staging, baseline, G_MAXINT64, NULL) && copy->found &&
	       git_commit_holds(tree->project_root, file->before, file->path, copy->target);
}

/* Keeps the baseline with each of the files as it is on one side of the colleagues' change. */
static char *snapshot_of_side(Tree *tree, const Snapshot *baseline, const GPtrArray *files, PulledSide side,
                              GError **error)
{
	g_autoptr(Staging) scratch = staging_new(error);
	if (!scratch)
		return NULL;
	g_autofree char *top = g_build_filename(scratch->folder, "export", NULL);
	g_autofree char *root = checkout_project(tree->project_root, top);
	if (!export_side(tree, files, side, top, error))
		return NULL;
	g_autoptr(GPtrArray) deltas = deltas_new();
	EACH (PulledFile, file, files) {
		g_autofree char *absolute = g_build_filename(root, file->path, NULL);
		Content held, exported = { 0 };
		struct stat info;
		if (!objects_find(tree->objects, &baseline->root, file->path, &held, error))
			return NULL;
		if (held.kind == KIND_FOLDER)
			held = (Content){ 0 };
		if (lstat(absolute, &info) == 0 && !content_read(AT_FDCWD, absolute, &info, &exported)) {
			error_set_errno(error, "read", absolute);
			return NULL;
		}
		if (content_equal(&held, &exported))
			continue;
		if (side == SIDE_AFTER || held.kind != exported.kind || !is_same_to_git(tree, baseline, file, &held))
			deltas_add(deltas, file->path, &held, &exported);
	}
	deltas_sort(deltas);
	return snapshot_derive(tree->objects, baseline, deltas, baseline->excludes.local, root, error);
}

/* The changes in each submodule that is at just the commit to which colleagues have moved it, but for untracked files.
 */
static GPtrArray *changes_in_submodules(const Tree *tree, const TreeScanDetail *scan, const GPtrArray *pulled,
                                        GHashTable *uncommitted, const char *new_commit)
{
	GPtrArray *changes = deltas_new();
	EACH (PulledFile, file, pulled) {
		g_autofree char *top = g_build_filename(tree->project_root, file->path, NULL);
		g_autoptr(Repository) submodule = repository_at(top);
		if (!submodule || !g_str_equal(file->after, new_commit) ||
		    g_hash_table_contains(uncommitted, file->path))
			continue;
		g_auto(GStrv) untracked = git_uncommitted_paths(top, NULL);
		g_autoptr(GPtrArray) within =
		        untracked ? deltas_within(scan->own, (char *[]){ file->path, NULL }) : NULL;
		EACH (Delta, delta, within)
			if (!strings_contain(untracked, path_below(delta->path, file->path)))
				deltas_add(changes, delta->path, &delta->before, &delta->after);
	}
	deltas_sort(changes);
	return changes;
}

static char *merge_files(Tree *tree, const Snapshot *baseline, const GPtrArray *files, GStrv *unclear, GError **error)
{
	g_autofree char *before = snapshot_of_side(tree, baseline, files, SIDE_BEFORE, error);
	g_autofree char *after = before ? snapshot_of_side(tree, baseline, files, SIDE_AFTER, error) : NULL;
	return after ? tree_merge(tree, &(TreeMerge){ baseline->id, before, after }, unclear, error) : NULL;
}

bool tree_take_pulled_edits(Tree *tree, const TreeScan *scan, const char *old_commit, const char *new_commit,
                            PulledEdits *edits, GError **error)
{
	const Snapshot *baseline = scan->detail->baseline;
	*edits = (PulledEdits){ .adopted = g_new0(char *, 1), .unclear = g_new0(char *, 1) };
	g_autoptr(GPtrArray) pulled = git_pulled_files(tree->project_root, old_commit, new_commit, error);
	if (!pulled || !pulled->len)
		return pulled != NULL;
	g_auto(GStrv) listed = git_uncommitted_paths(tree->project_root, error);
	if (!listed)
		return false;
	g_autoptr(GHashTable) uncommitted = path_set_new(listed);

	g_autoptr(GPtrArray) files = files_to_merge(tree, scan->detail, pulled, uncommitted);
	g_autofree char *id = merge_files(tree, baseline, files, &edits->unclear, error);
	g_autoptr(Snapshot) merged = id ? snapshot_load(tree->objects, id, error) : NULL;
	if (!merged)
		return false;
	g_autoptr(GPtrArray) updates = changes_in_submodules(tree, scan->detail, pulled, uncommitted, new_commit);
	edits->baseline =
	        snapshot_derive(tree->objects, merged, updates, merged->excludes.local, tree->live->root, error);
	if (!edits->baseline)
		return false;
	g_strfreev(edits->adopted);
	edits->adopted = tree_paths_between(tree, baseline->id, edits->baseline, error);
	return edits->adopted != NULL;
}
