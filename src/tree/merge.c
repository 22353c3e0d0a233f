#include "tree/merge.h"

#include "base/file.h"
#include "base/text.h"
#include "tree/internal.h"

#include <fcntl.h>

enum {
	MAX_MERGED_MIB = 64,
};

typedef struct {
	Tree *tree;
	Snapshot *onto, *from, *to;
	GPtrArray *wanted; /* the deltas from `from` to `to` */
	GPtrArray *result; /* those from `onto` to the result */
	ObjectBatch *batch;
} Merger;

static void merger_clear(Merger *merger)
{
	g_clear_pointer(&merger->onto, snapshot_release);
	g_clear_pointer(&merger->from, snapshot_release);
	g_clear_pointer(&merger->to, snapshot_release);
	g_clear_pointer(&merger->wanted, g_ptr_array_unref);
	g_clear_pointer(&merger->result, g_ptr_array_unref);
	g_clear_pointer(&merger->batch, object_batch_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merger, merger_clear)

static bool is_regular(const Content *content)
{
	return content->kind == KIND_FILE || content->kind == KIND_PROGRAM;
}

/* Whether `onto` keeps a file where the delta needs a folder, or a folder where it puts a file. */
static bool find_obstruction(const Merger *merger, const Delta *delta, bool *is_obstructed, GError **error)
{
	Objects *objects = merger->tree->objects;
	Content ours, base;
	*is_obstructed = false;
	if (!delta->after.kind)
		return true;
	for (const char *slash = delta->path; (slash = strchr(slash + 1, '/'));) {
		g_autofree char *parent = g_strndup(delta->path, (size_t)(slash - delta->path));
		if (!objects_find(objects, &merger->onto->root, parent, &ours, error))
			return false;
		const Delta *removal = deltas_find(merger->wanted, parent);
		if (ours.kind && ours.kind != KIND_FOLDER && !(removal && content_equal(&removal->before, &ours)))
			*is_obstructed = true;
	}
	if (!objects_find(objects, &merger->onto->root, delta->path, &ours, error) ||
	    !objects_find(objects, &merger->from->root, delta->path, &base, error))
		return false;
	*is_obstructed |= ours.kind == KIND_FOLDER && !content_equal(&ours, &base);
	return true;
}

/* `*merged` stays none if git cannot merge the three versions: they overlap, are binary, or cannot be had. */
static bool merge_lines(const Merger *merger, const Delta *delta, const Content *ours, Content *merged, GError **error)
{
	if (!is_regular(ours) || !is_regular(&delta->before) || !is_regular(&delta->after))
		return true;
	g_autoptr(Staging) staging = staging_new(error);
	if (!staging)
		return false;
	const StagedFile *mine = staging_add(staging, 'a', 0, delta->path, ours);
	const StagedFile *base = staging_add(staging, 'a', 1, delta->path, &delta->before);
	const StagedFile *theirs = staging_add(staging, 'a', 2, delta->path, &delta->after);
	if (!tree_fetch(merger->tree, staging, merger->onto, MAX_MERGED_MIB * (int64_t)MIB, error))
		return false;
	if (!mine->found || !base->found || !theirs->found)
		return true;
	if (!git_do(&(GitCall){ staging->folder },
	            GIT_ARGS("merge-file", "--quiet", mine->target, base->target, theirs->target), NULL))
		return true;
	struct stat info;
	if (lstat(mine->target, &info) != 0 || !content_read(AT_FDCWD, mine->target, &info, merged))
		return fail_errno(error, "read", mine->target);
	merged->kind = delta->after.kind != delta->before.kind ? delta->after.kind : ours->kind;
	return object_batch_copy(merger->batch, merged, mine->target, &(bool){ false }, error);
}

static bool merge_file(const Merger *merger, const Delta *delta, ConflictRule rule, bool *is_conflict, GError **error)
{
	Content ours, merged = { 0 };
	if (!find_obstruction(merger, delta, is_conflict, error) ||
	    !objects_find(merger->tree->objects, &merger->onto->root, delta->path, &ours, error))
		return false;
	if (ours.kind == KIND_FOLDER)
		ours = (Content){ 0 };
	if (*is_conflict || content_equal(&ours, &delta->after))
		return true;
	if (!content_equal(&ours, &delta->before)) {
		if (!merge_lines(merger, delta, &ours, &merged, error))
			return false;
		*is_conflict = !merged.kind;
	}
	if (!*is_conflict || rule == CONFLICT_TAKES_FILE)
		deltas_add(merger->result, delta->path, &ours, merged.kind ? &merged : &delta->after);
	return true;
}

static bool load_sides(Merger *merger, const TreeMerge *merge, GError **error)
{
	Objects *objects = merger->tree->objects;
	const char *ids[] = { merge->onto, merge->from, merge->to };
	Snapshot **sides[] = { &merger->onto, &merger->from, &merger->to };
	for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
		*sides[i] = snapshot_load(objects, ids[i], error);
		if (!*sides[i])
			return false;
	}
	merger->wanted = deltas_between(objects, &merger->from->root, &merger->to->root, NULL, error);
	return merger->wanted != NULL;
}

char *tree_merge(Tree *tree, const TreeMerge *merge, GStrv *conflicts, GError **error)
{
	if (text_equal(merge->from, merge->to))
		return g_strdup(merge->onto);
	if (text_equal(merge->from, merge->onto))
		return g_strdup(merge->to);
	g_auto(Merger) merger = { tree, .result = deltas_new(), .batch = object_batch_new(tree->objects, error) };
	if (!merger.batch || !load_sides(&merger, merge, error))
		return NULL;
	EACH (const Delta, delta, merger.wanted) {
		bool is_conflict = false;
		if (!merge_file(&merger, delta, merge->rule, &is_conflict, error))
			return NULL;
		if (is_conflict && conflicts)
			strings_add(conflicts, delta->path);
	}
	return snapshot_combine(tree->objects, merger.onto, merger.result, merger.to, merger.batch, error);
}

static GPtrArray *deltas_to(Tree *tree, const char *from, const Snapshot *to, GError **error)
{
	g_autoptr(Snapshot) start = snapshot_load(tree->objects, from, error);
	return start ? deltas_between(tree->objects, &start->root, &to->root, NULL, error) : NULL;
}

GStrv tree_paths_between(Tree *tree, const char *from, const char *to, GError **error)
{
	g_autoptr(Snapshot) end = snapshot_load(tree->objects, to, error);
	g_autoptr(GPtrArray) deltas = end ? deltas_to(tree, from, end, error) : NULL;
	return deltas ? deltas_paths(deltas) : NULL;
}

bool tree_switch(Tree *tree, const char *present, const char *target, const char *keep_folder, GError **error)
{
	if (text_equal(present, target))
		return true;
	g_autoptr(Snapshot) wanted = snapshot_load(tree->objects, target, error);
	g_autoptr(GPtrArray) deltas = wanted ? deltas_to(tree, present, wanted, error) : NULL;
	return deltas && tree_put(tree, wanted, deltas, tree->live->root, keep_folder, error);
}
