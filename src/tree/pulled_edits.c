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
static GPtrArray *files_to_merge(Tree *tree, const TreeScanDetail *scan, const GPtrArray *pulled, GError **error)
{
	g_auto(GStrv) listed = git_uncommitted_paths(tree->project_root, error);
	if (!listed)
		return NULL;
	g_autoptr(GHashTable) uncommitted = path_set_new(listed);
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
		if (!content_equal(&held, &exported))
			deltas_add(deltas, file->path, &held, &exported);
	}
	deltas_sort(deltas);
	return snapshot_derive(tree->objects, baseline, deltas, baseline->excludes.local, root, error);
}

bool tree_take_pulled_edits(Tree *tree, const TreeScan *scan, const char *old_commit, const char *new_commit,
                            PulledEdits *edits, GError **error)
{
	const Snapshot *baseline = scan->detail->baseline;
	*edits = (PulledEdits){ .adopted = g_new0(char *, 1), .unclear = g_new0(char *, 1) };
	g_autoptr(GPtrArray) pulled = git_pulled_files(tree->project_root, old_commit, new_commit, error);
	if (!pulled || !pulled->len)
		return pulled != NULL;
	g_autoptr(GPtrArray) files = files_to_merge(tree, scan->detail, pulled, error);
	if (!files)
		return false;
	g_autofree char *before = snapshot_of_side(tree, baseline, files, SIDE_BEFORE, error);
	g_autofree char *after = before ? snapshot_of_side(tree, baseline, files, SIDE_AFTER, error) : NULL;
	if (!after)
		return false;
	edits->baseline = tree_merge(tree, &(TreeMerge){ baseline->id, before, after }, &edits->unclear, error);
	if (!edits->baseline)
		return false;
	g_strfreev(edits->adopted);
	edits->adopted = tree_paths_between(tree, baseline->id, edits->baseline, error);
	return edits->adopted != NULL;
}
