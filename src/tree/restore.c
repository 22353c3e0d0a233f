#include "tree/internal.h"

#include "base/file.h"
#include "base/path.h"
#include "base/platform.h"
#include "base/text.h"
#include "scan/modes.h"
#include "tree/ignored_copies.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* One that a kill leaves is out of the fingerprint, as an editor's file, and the next attempt replaces it. */
#define TEMPORARY_NAME ".raphael-new.swp"

/* In the goal's folder: the files of the project that changed while a check ran. */
#define KEPT_DURING_CHECKS "kept/during-checks"

enum {
	MAX_KEPT_MIB = 64,   /* for one check: of its by-products, and of each other file */
	MAX_KEPT_FILES = 50, /* more are a formatter's work, not a person's */
	MAX_NAMED_FILES = 5,
};

static bool write_piece(const void *bytes, size_t size, void *fd)
{
	return fd_write_all(*(int *)fd, bytes, size);
}

/* A durable copy, as a new file, of a file or a link's target. False with errno. */
static bool copy_durably(const char *source, const char *target, mode_t mode)
{
	struct stat info;
	g_auto(Fd) fd = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	return fd >= 0 && lstat(source, &info) == 0 && content_stream(AT_FDCWD, source, &info, write_piece, &fd) &&
	       platform_sync(fd);
}

/* Copies a file, or moves a folder, to its path under `keep_folder`, beside what was kept there before. */
static bool keep(const char *root, const char *path, const char *keep_folder, GError **error)
{
	g_autofree char *source = g_build_filename(root, path, NULL);
	struct stat info, taken;
	if (!keep_folder || lstat(source, &info) != 0 ||
	    !(S_ISREG(info.st_mode) || S_ISLNK(info.st_mode) || S_ISDIR(info.st_mode)))
		return true;
	g_autofree char *target = g_build_filename(keep_folder, path, NULL);
	g_autofree char *parent = g_path_get_dirname(target);
	for (int number = 2; lstat(target, &taken) == 0; number++) {
		g_free(target);
		target = g_strdup_printf("%s/%s.%d", keep_folder, path, number);
	}
	if (!folder_make(parent, error))
		return false;
	bool kept =
	        S_ISDIR(info.st_mode) ? rename(source, target) == 0 : copy_durably(source, target, info.st_mode & 0700);
	return kept ? folder_sync(parent, error) : fail_errno(error, "keep a copy of", source);
}

bool tree_keep(const Tree *tree, char *const *paths, const char *keep_folder, GError **error)
{
	EACH_STRING (path, paths) {
		g_autofree char *absolute = g_build_filename(tree->live->root, path, NULL);
		struct stat info;
		bool is_file = lstat(absolute, &info) == 0 && S_ISREG(info.st_mode) && access(absolute, R_OK) == 0;
		if (is_file && (size_t)info.st_size <= MAX_KEPT_MIB * MIB &&
		    !keep(tree->live->root, path, keep_folder, error))
			return false;
	}
	return true;
}

bool keep_written_during_check(Tree *tree, const CheckEffect *effect, GError **error)
{
	if (!g_str_equal(tree->live->root, tree->project_root))
		return true;
	g_autoptr(GPtrArray) written = deltas_across(effect->before, effect->after);
	g_autoptr(GPtrArray) by_products = deltas_new();
	g_auto(GStrv) others = NULL;
	EACH (Delta, delta, written) {
		if (!content_has_bytes(&delta->after))
			continue;
		const Delta *change = deltas_find(effect->after, delta->path);
		bool is_rebuilt = delta->before.kind && by_products_hold_folder_of(&tree->by_products, delta->path);
		if (change && by_products_find(&tree->by_products, change)) {
			if (!is_rebuilt)
				deltas_add(by_products, delta->path, &delta->before, &delta->after);
		} else if (strings_count(others) < MAX_KEPT_FILES) {
			strings_add(&others, delta->path);
		}
	}
	g_autofree char *folder = g_build_filename(tree->goal_folder, KEPT_DURING_CHECKS, NULL);
	return snapshot_keep_files(tree->objects, by_products, tree->live->root, MAX_KEPT_MIB * MIB, error) &&
	       tree_keep(tree, others, folder, error);
}

char *find_obstacle(const char *root, const char *path)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		g_autofree char *part = g_strndup(path, (size_t)(slash - path));
		g_autofree char *absolute = g_build_filename(root, part, NULL);
		struct stat info;
		if (lstat(absolute, &info) == 0 && !S_ISDIR(info.st_mode))
			return g_steal_pointer(&part);
	}
	return NULL;
}

static bool remove_file(const char *root, const char *path, const char *keep_folder, GError **error)
{
	g_autofree char *obstacle = find_obstacle(root, path);
	g_autofree char *absolute = g_build_filename(root, path, NULL);
	struct stat info;
	if (obstacle || (lstat(absolute, &info) == 0 && S_ISDIR(info.st_mode)))
		return true;
	if (!keep(root, path, keep_folder, error))
		return false;
	if (unlink(absolute) != 0 && errno != ENOENT)
		return fail_errno(error, "remove", absolute);
	do
		*strrchr(absolute, '/') = '\0';
	while (strlen(absolute) > strlen(root) && rmdir(absolute) == 0);
	return !g_file_test(absolute, G_FILE_TEST_IS_DIR) || folder_sync(absolute, error);
}

/* Where files are put, and where their modes come from. */
typedef struct {
	const char *root;
	const char *keep_folder;
	const char *source_root; /* the workspace that they are copied from, or NULL */
	GHashTable *modes;       /* the snapshot's */
} Placement;

/* The mode of the file or folder at its source, else in the snapshot; 0 if it is the usual one. */
static mode_t unusual_mode(const Placement *placement, const char *path)
{
	g_autofree char *source = placement->source_root ? g_build_filename(placement->source_root, path, NULL) : NULL;
	struct stat info;
	mode_t mode = source && lstat(source, &info) == 0 ? mode_if_unusual(&info) : 0;
	return mode ? mode : modes_find(placement->modes, path);
}

/* Its own unusual mode, else that of the file which it replaces, else 0. The executable bits follow the content. */
static mode_t choose_mode(const Placement *placement, const StagedFile *file, const char *target)
{
	mode_t mode = unusual_mode(placement, file->path);
	struct stat old;
	if (!mode && lstat(target, &old) == 0 && S_ISREG(old.st_mode))
		mode = old.st_mode & 0777;
	if (file->content.kind != KIND_PROGRAM)
		return mode & 0666;
	return !mode || (mode & S_IXUSR) ? mode : mode | S_IXUSR | (mode & 0444) >> 2;
}

/* False with errno. */
static bool make_temporary(const StagedFile *file, const char *temporary, mode_t mode)
{
	unlink(temporary);
	if (file->content.kind == KIND_LINK) {
		g_autofree char *text = file_read_text_at(AT_FDCWD, file->target, 0);
		return symlink(text, temporary) == 0;
	}
	if (!mode)
		return copy_durably(file->target, temporary, file->content.kind == KIND_PROGRAM ? 0777 : 0666);
	return copy_durably(file->target, temporary, mode) && chmod(temporary, mode) == 0;
}

/* Makes those folders above `path` that are missing. */
static bool make_parents(const Placement *placement, const char *path, GError **error)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		g_autofree char *part = g_strndup(path, (size_t)(slash - path));
		g_autofree char *absolute = g_build_filename(placement->root, part, NULL);
		if (g_file_test(absolute, G_FILE_TEST_IS_DIR))
			continue;
		mode_t mode = unusual_mode(placement, part);
		if (mkdir(absolute, mode ? mode | S_IRWXU : 0777) != 0 && errno != EEXIST)
			return fail_errno(error, "create", absolute);
	}
	return true;
}

static bool put_file(const Placement *placement, const StagedFile *file, GError **error)
{
	const char *root = placement->root;
	g_autofree char *obstacle = find_obstacle(root, file->path);
	g_autofree char *target = g_build_filename(root, file->path, NULL);
	g_autofree char *parent = g_path_get_dirname(target);
	g_autofree char *temporary = g_build_filename(parent, TEMPORARY_NAME, NULL);
	if (obstacle && !remove_file(root, obstacle, placement->keep_folder, error))
		return false;
	rmdir(target);
	if (!make_parents(placement, file->path, error) || !keep(root, file->path, placement->keep_folder, error))
		return false;
	if (make_temporary(file, temporary, choose_mode(placement, file, target)) && rename(temporary, target) == 0)
		return folder_sync(parent, error);
	error_set_errno(error, "write", target);
	unlink(temporary);
	return false;
}

static bool check_found(const Staging *staging, GError **error)
{
	g_autoptr(GPtrArray) missing = g_ptr_array_new();
	EACH (StagedFile, file, staging->files) {
		if (file->content.kind == KIND_UNREADABLE)
			return fail(error, EXIT_REFUSED, "cannot-restore",
			            "you may not read %s, so there is no copy of it. Nothing was changed. Make it "
			            "readable, "
			            "or put it back by hand; `raphael approve --change PATH` keeps a change.",
			            file->path);
		if (!file->found)
			g_ptr_array_add(missing, (char *)file->path);
	}
	if (!missing->len)
		return true;
	g_ptr_array_add(missing, NULL);
	g_autofree char *names = strings_summary((char **)missing->pdata, MAX_NAMED_FILES);
	return fail(error, EXIT_REFUSED, "cannot-restore",
	            "the content of %s cannot be had: git no longer holds it (as after a rebase and a gc), or no copy "
	            "could be kept. Nothing was changed. Put it back by hand, or keep the change with `raphael approve "
	            "--change PATH`.",
	            names);
}

bool tree_put(const Tree *tree, const Snapshot *snapshot, const GPtrArray *deltas, const char *root,
              const char *keep_folder, GError **error)
{
	g_autoptr(Staging) staging = staging_new(error);
	if (!staging)
		return false;
	EACH (Delta, delta, deltas)
		if (delta->after.kind)
			staging_add(staging, 'b', staging->files->len, delta->path, &delta->after);
	if (!tree_fetch(tree, staging, snapshot, G_MAXINT64, error) || !check_found(staging, error))
		return false;
	g_autoptr(GHashTable) modes = modes_load(tree->objects, &snapshot->modes, error);
	if (!modes)
		return false;
	const char *source_root = g_str_equal(root, tree->live->root) ? NULL : tree->live->root;
	Placement placement = { root, keep_folder, source_root, modes };
	EACH (Delta, delta, deltas)
		if (!delta->after.kind && !remove_file(root, delta->path, keep_folder, error))
			return false;
	EACH (StagedFile, file, staging->files)
		if (!put_file(&placement, file, error))
			return false;
	return true;
}

/* What a check left at `path`, if that is a by-product which has changed or gone since, and there is a copy. */
static const Content *find_lost_by_product(const Tree *tree, const TreeScan *scan, const char *path)
{
	const Content *left = g_hash_table_lookup(tree->by_products.left, path);
	if (!left || !content_has_bytes(left) || deltas_find(scan->detail->own, path))
		return NULL;
	const Delta *now = deltas_find(scan->detail->all, path);
	g_autofree char *absolute = g_build_filename(tree->live->root, path, NULL);
	g_autofree char *copy = objects_path(tree->objects, left);
	bool is_lost = now ? !content_equal(&now->after, left) : !g_file_test(absolute, G_FILE_TEST_EXISTS);
	return is_lost && g_file_test(copy, G_FILE_TEST_EXISTS) ? left : NULL;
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
