/* The files in the project that our own output goes to, as with `nohup` or `| tee run.log`. */
#include "base/file.h"
#include "base/own_output.h"
#include "base/path.h"
#include "base/text.h"
#include "tree/internal.h"

#include <fcntl.h>

/* In the goal's folder: paths that each end in a NUL. Any process appends to it, without a lock. */
#define OUTPUT_FILES "output-files"

void tree_set_own_output_rule(Tree *tree, OwnOutputRule rule)
{
	tree->own_output_rule = rule;
}

/* What is known stays known, also where the goal's folder cannot be written. */
bool output_files_refresh(Tree *tree)
{
	g_autofree char *path = g_build_filename(tree->goal_folder, OUTPUT_FILES, NULL);
	g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	g_autoptr(GString) text = g_string_new(NULL);
	if (fd < 0 || !fd_read_all(fd, text, MIB))
		return false;
	size_t known = strings_count(tree->own_output);
	EACH_FIELD (noted, text) {
		bool whole = noted + strlen(noted) < text->str + text->len;
		if (whole && !strings_contain(tree->own_output, noted))
			strings_add(&tree->own_output, noted);
	}
	return strings_count(tree->own_output) > known;
}

static bool may_note(Tree *tree, const Content *baseline, const char *path)
{
	if (path_is_reserved(path) || strings_contain(tree->own_output, path))
		return false;
	if (tree->own_output_rule == OWN_OUTPUT_ANY_FILE)
		return true;
	Content held;
	return objects_find(tree->objects, baseline, path, &held, NULL) && !held.kind;
}

/* A note that cannot be stored only makes the file a change for other processes. */
static void note(Tree *tree, const char *file)
{
	strings_add(&tree->own_output, file);
	g_autofree char *path = g_build_filename(tree->goal_folder, OUTPUT_FILES, NULL);
	g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0666);
	G_GNUC_UNUSED bool stored = fd >= 0 && fd_write_all(fd, file, strlen(file) + 1);
}

/* Asked again whenever the tree has changed, because `tee` may open its file later than we start. */
void output_files_note(Tree *tree, const Content *baseline)
{
	g_auto(GStrv) files = tree->own_output_rule == OWN_OUTPUT_COUNTS ? NULL : own_output_files();
	EACH_STRING (file, files) {
		g_autofree char *path = path_relative_to(file, tree->live->root);
		if (path && may_note(tree, baseline, path))
			note(tree, path);
	}
}

guint output_files_drop(const Tree *tree, GPtrArray *deltas)
{
	guint dropped = 0;
	EACH_STRING (path, tree->own_output) {
		const Delta *delta = deltas_find(deltas, path);
		if (delta)
			dropped += (guint)g_ptr_array_remove(deltas, (Delta *)delta);
	}
	return dropped;
}

char *output_files_leave_out(Tree *tree, const char *id, GError **error)
{
	if (!tree->own_output)
		return g_strdup(id);
	g_autoptr(Snapshot) snapshot = snapshot_load(tree->objects, id, error);
	if (!snapshot)
		return NULL;
	Repository *repository = tree->live->repository;
	g_autoptr(GPtrArray) removals = deltas_new();
	EACH_STRING (path, tree->own_output) {
		g_autofree char *absolute = g_build_filename(tree->live->root, path, NULL);
		Tracked tracked = TRACKED_NOT;
		Content held;
		if (!objects_find(tree->objects, &snapshot->root, path, &held, error))
			return NULL;
		if (repository && !repository_tracks(repository, absolute, &tracked, error))
			return NULL;
		if (held.kind && tracked == TRACKED_NOT)
			deltas_add(removals, path, &held, &(Content){ 0 });
	}
	deltas_sort(removals);
	return snapshot_derive(tree->objects, snapshot, removals, snapshot->excludes.local, tree->live->root, error);
}
