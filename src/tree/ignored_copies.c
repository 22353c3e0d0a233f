#include "tree/ignored_copies.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "scan/ignored_listing.h"
#include "scan/tool_output.h"

#include <fcntl.h>

#define ID_FILE "ignored-copies"

enum {
	MAX_FILES = 100,
	MAX_FILE_MIB = 1,
};

Snapshot *ignored_copies_load(const Tree *tree)
{
	g_autofree char *path = g_build_filename(tree->goal_folder, ID_FILE, NULL);
	g_autofree char *id = file_read_text_at(AT_FDCWD, path, 0);
	return *id ? snapshot_load(tree->objects, id, NULL) : NULL;
}

static int depth_of(const IgnoredChange *change)
{
	int depth = 0;
	for (const char *at = change->path; *at; at++)
		depth += *at == '/';
	return depth;
}

static int compare_depths(const void *a, const void *b)
{
	return depth_of(*(IgnoredChange *const *)a) - depth_of(*(IgnoredChange *const *)b);
}

/* None if it has gone, or is too large. */
static Content read_small_file(const Tree *tree, const char *path)
{
	g_autofree char *absolute = g_build_filename(tree->live->root, path, NULL);
	struct stat info;
	Content content;
	if (lstat(absolute, &info) != 0 || (size_t)info.st_size > MAX_FILE_MIB * MIB ||
	    !content_read(AT_FDCWD, absolute, &info, &content))
		return (Content){ 0 };
	return content;
}

bool ignored_copies_keep(const Tree *tree, const GPtrArray *changes, GError **error)
{
	g_autoptr(GPtrArray) candidates = g_ptr_array_new();
	EACH (IgnoredChange, change, changes)
		if (change->kind != TREE_DELETED && !path_in_dependencies(change->path) &&
		    !strings_contain(tree->own_output, change->path))
			g_ptr_array_add(candidates, change);
	g_ptr_array_sort(candidates, compare_depths);
	g_autoptr(GPtrArray) deltas = deltas_new();
	for (guint i = 0; i < candidates->len && deltas->len < MAX_FILES; i++) {
		const IgnoredChange *change = candidates->pdata[i];
		Content content = read_small_file(tree, change->path);
		if (content_has_bytes(&content))
			deltas_add(deltas, change->path, &(Content){ 0 }, &content);
	}
	if (!deltas->len)
		return true;
	deltas_sort(deltas);

	g_autoptr(Snapshot) earlier = ignored_copies_load(tree);
	Snapshot empty = { .excludes = { "", "" } };
	g_autofree char *id =
	        snapshot_derive(tree->objects, earlier ? earlier : &empty, deltas, "", tree->live->root, error);
	g_autofree char *path = g_build_filename(tree->goal_folder, ID_FILE, NULL);
	return id && file_replace(path, id, strlen(id), 0666, error);
}

GPtrArray *ignored_copies_lost(const Tree *tree, const Snapshot *copies, char *const *paths)
{
	GPtrArray *lost = deltas_new();
	g_autoptr(GPtrArray) all =
	        copies ? deltas_between(tree->objects, &(Content){ 0 }, &copies->root, NULL, NULL) : NULL;
	EACH (Delta, copy, all) {
		if (!path_within_any(copy->path, paths))
			continue;
		g_autofree char *absolute = g_build_filename(tree->live->root, copy->path, NULL);
		struct stat info;
		Content now = read_small_file(tree, copy->path);
		bool has_gone = lstat(absolute, &info) != 0;
		if (has_gone || (strings_contain(paths, copy->path) && !content_equal(&now, &copy->after)))
			deltas_add(lost, copy->path, &now, &copy->after);
	}
	return lost;
}
