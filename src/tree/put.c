/* Writing the content of snapshots into a work tree, and keeping what that replaces. */
#include "tree/internal.h"

#include "base/file.h"
#include "base/platform.h"
#include "base/text.h"
#include "scan/modes.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* One that a kill leaves is out of the fingerprint, as an editor's file, and the next attempt replaces it. */
#define TEMPORARY_NAME ".raphael-new.swp"

/* In the goal's folder, which is most often on the project's file system. */
#define STAGING_FOLDER "staging"

enum {
	MAX_KEPT_MIB = 64, /* of a file that tree_keep() copies */
	BULK_FILES = 100,  /* beyond this many, syncing the whole file system is quicker than syncing each */
};

/* Where files are put, and where their modes come from. */
typedef struct {
	const char *root;
	const char *keep_folder;
	const char *source_root; /* the workspace that they are copied from, or NULL */
	GHashTable *modes;       /* the snapshot's */
	RecentFiles *replaced;
	bool syncs_each;
	bool is_bulk;         /* to create a file costs most, so old files are linked and new ones are moved */
	char *sound_parent;   /* the folder of the last file that was put: it exists, and no link leads to it */
	bool parent_is_plain; /* it hands no group down */
} Placement;

static void placement_clear(Placement *placement)
{
	g_clear_pointer(&placement->modes, g_hash_table_unref);
	g_free(placement->sound_parent);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Placement, placement_clear)

static bool write_piece(const void *bytes, size_t size, void *fd)
{
	return fd_write_all(*(int *)fd, bytes, size);
}

/* A copy, as a new file, of the file or the link's target that `info` describes. False with errno. */
static bool copy_to_new(const char *source, const struct stat *info, const char *target, mode_t mode, bool syncs)
{
	g_auto(Fd) fd = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	return fd >= 0 && content_stream(AT_FDCWD, source, info, write_piece, &fd) && (!syncs || platform_sync(fd));
}

/* Copies a file, or moves a folder, to its path under the keep folder, beside what was kept there before. */
static bool keep(const Placement *placement, const char *path, const struct stat *info, GError **error)
{
	if (!placement->keep_folder || !(S_ISREG(info->st_mode) || S_ISLNK(info->st_mode) || S_ISDIR(info->st_mode)))
		return true;
	g_autofree char *source = g_build_filename(placement->root, path, NULL);
	g_autofree char *target = g_build_filename(placement->keep_folder, path, NULL);
	g_autofree char *parent = g_path_get_dirname(target);
	struct stat taken;
	for (int number = 2; lstat(target, &taken) == 0; number++) {
		g_free(target);
		target = g_strdup_printf("%s/%s.%d", placement->keep_folder, path, number);
	}
	if (!folder_make(parent, error))
		return false;
	bool may_link = placement->is_bulk && S_ISREG(info->st_mode) && info->st_nlink == 1;
	if (may_link && link(source, target) == 0)
		return true;
	bool kept = S_ISDIR(info->st_mode)
	                    ? rename(source, target) == 0
	                    : copy_to_new(source, info, target, info->st_mode & 0700, placement->syncs_each);
	if (!kept)
		return fail_errno(error, "keep a copy of", source);
	return !placement->syncs_each || folder_sync(parent, error);
}

bool tree_keep(const Tree *tree, char *const *paths, const char *keep_folder, GError **error)
{
	Placement placement = { tree->live->root, keep_folder, .syncs_each = true };
	EACH_STRING (path, paths) {
		g_autofree char *absolute = g_build_filename(tree->live->root, path, NULL);
		struct stat info;
		bool is_file = lstat(absolute, &info) == 0 && S_ISREG(info.st_mode) && access(absolute, R_OK) == 0;
		if (is_file && (size_t)info.st_size <= MAX_KEPT_MIB * MIB && !keep(&placement, path, &info, error))
			return false;
	}
	return true;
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

/* find_obstacle(), once for a run of paths in one folder. */
static char *find_obstacle_to(Placement *placement, const char *path)
{
	g_autofree char *parent = g_path_get_dirname(path);
	if (text_equal(parent, placement->sound_parent))
		return NULL;
	char *obstacle = find_obstacle(placement->root, path);
	if (!obstacle)
		text_set(&placement->sound_parent, parent);
	return obstacle;
}

/* Notes and keeps each file that is to be replaced or removed, before any is. */
static bool keep_old_files(Placement *placement, const GPtrArray *deltas, GError **error)
{
	EACH (Delta, delta, deltas) {
		g_autofree char *obstacle = find_obstacle_to(placement, delta->path);
		g_autofree char *absolute = g_build_filename(placement->root, delta->path, NULL);
		struct stat info;
		if (obstacle || lstat(absolute, &info) != 0 || S_ISDIR(info.st_mode))
			continue;
		recent_files_note(placement->replaced, absolute, &info);
		if (!keep(placement, delta->path, &info, error))
			return false;
	}
	text_set(&placement->sound_parent, NULL);
	return true;
}

static bool remove_file(const Placement *placement, const char *path, GError **error)
{
	g_autofree char *obstacle = find_obstacle(placement->root, path);
	g_autofree char *absolute = g_build_filename(placement->root, path, NULL);
	struct stat info;
	if (obstacle || (lstat(absolute, &info) == 0 && S_ISDIR(info.st_mode)))
		return true;
	if (unlink(absolute) != 0 && errno != ENOENT)
		return fail_errno(error, "remove", absolute);
	do
		*strrchr(absolute, '/') = '\0';
	while (strlen(absolute) > strlen(placement->root) && rmdir(absolute) == 0);
	return !placement->syncs_each || !g_file_test(absolute, G_FILE_TEST_IS_DIR) || folder_sync(absolute, error);
}

/* Keeps what no delta names, but is where a file or its folder has to go. That is rare, so it is synced at once. */
static bool keep_obstacle(const Placement *placement, const char *path, GError **error)
{
	g_autofree char *absolute = g_build_filename(placement->root, path, NULL);
	Placement durable = { placement->root, placement->keep_folder, .syncs_each = true };
	struct stat info;
	return lstat(absolute, &info) != 0 || keep(&durable, path, &info, error);
}

/* The mode of the file or folder at its source, else in the snapshot; 0 if it is the usual one. */
static mode_t unusual_mode(const Placement *placement, const char *path)
{
	g_autofree char *source = placement->source_root ? g_build_filename(placement->source_root, path, NULL) : NULL;
	struct stat info;
	mode_t mode = source && lstat(source, &info) == 0 ? mode_if_unusual(&info) : 0;
	return mode ? mode : modes_find(placement->modes, path);
}

/* Its own unusual mode, else that of the file which it replaces, else 0. The executable bits follow the content. */
static mode_t choose_mode(const Placement *placement, const StagedFile *file, const struct stat *old)
{
	mode_t mode = unusual_mode(placement, file->path);
	if (!mode && S_ISREG(old->st_mode))
		mode = old->st_mode & 0777;
	if (file->content.kind != KIND_PROGRAM)
		return mode & 0666;
	return !mode || (mode & S_IXUSR) ? mode : mode | S_IXUSR | (mode & 0444) >> 2;
}

/* False with errno. */
static bool make_temporary(const Placement *placement, const StagedFile *file, const struct stat *staged,
                           const char *temporary, mode_t mode)
{
	if (file->content.kind == KIND_LINK) {
		g_autofree char *text = file_read_text_at(AT_FDCWD, file->target, 0);
		return symlink(text, temporary) == 0;
	}
	mode_t usual = file->content.kind == KIND_PROGRAM ? 0777 : 0666;
	if (!copy_to_new(file->target, staged, temporary, mode ? mode : usual, placement->syncs_each))
		return false;
	return !(mode & file_creation_mask()) || chmod(temporary, mode) == 0;
}

/* False if it has to be copied: onto another file system, or to get the group that its folder hands down. */
static bool move_staged(const Placement *placement, const StagedFile *file, const char *target, mode_t mode)
{
	mode_t usual = (file->content.kind == KIND_PROGRAM ? 0777 : 0666) & ~file_creation_mask();
	return placement->is_bulk && placement->parent_is_plain && file->content.kind != KIND_LINK &&
	       chmod(file->target, mode ? mode : usual) == 0 && utimensat(AT_FDCWD, file->target, NULL, 0) == 0 &&
	       rename(file->target, target) == 0;
}

/* Clears the way to the folder of `path`, and makes what is missing of it. */
static bool prepare_folder(Placement *placement, const char *path, const char *temporary, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(path);
	if (text_equal(parent, placement->sound_parent))
		return true;
	g_autofree char *obstacle = find_obstacle(placement->root, path);
	if (obstacle && (!keep_obstacle(placement, obstacle, error) || !remove_file(placement, obstacle, error)))
		return false;
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		g_autofree char *part = g_strndup(path, (size_t)(slash - path));
		g_autofree char *absolute = g_build_filename(placement->root, part, NULL);
		if (g_file_test(absolute, G_FILE_TEST_IS_DIR))
			continue;
		mode_t mode = unusual_mode(placement, part);
		if (mkdir(absolute, mode ? mode | S_IRWXU : 0777) != 0 && errno != EEXIST)
			return fail_errno(error, "create", absolute);
	}
	unlink(temporary);
	g_autofree char *folder = g_path_get_dirname(temporary);
	struct stat info;
	placement->parent_is_plain = stat(folder, &info) == 0 && !(info.st_mode & S_ISGID);
	text_set(&placement->sound_parent, parent);
	return true;
}

static bool put_file(Placement *placement, const StagedFile *file, GError **error)
{
	g_autofree char *target = g_build_filename(placement->root, file->path, NULL);
	g_autofree char *parent = g_path_get_dirname(target);
	g_autofree char *temporary = g_build_filename(parent, TEMPORARY_NAME, NULL);
	struct stat staged, old = { 0 };
	if (!prepare_folder(placement, file->path, temporary, error))
		return false;
	bool is_folder = lstat(target, &old) == 0 && S_ISDIR(old.st_mode);
	if (is_folder && rmdir(target) != 0 && !keep_obstacle(placement, file->path, error))
		return false;
	if (lstat(file->target, &staged) != 0)
		return fail_errno(error, "read", file->target);
	recent_files_wait(placement->replaced, target, staged.st_size);
	mode_t mode = choose_mode(placement, file, &old);
	if (move_staged(placement, file, target, mode))
		return true;
	if (make_temporary(placement, file, &staged, temporary, mode) && rename(temporary, target) == 0)
		return !placement->syncs_each || folder_sync(parent, error);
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
	g_autofree char *names = strings_summary((char **)missing->pdata, SHOWN_ITEMS);
	return fail(error, EXIT_REFUSED, "cannot-restore",
	            "the content of %s cannot be had: git no longer holds it (as after a rebase and a gc), or no copy "
	            "could be kept. Nothing was changed. Put it back by hand, or keep the change with `raphael approve "
	            "--change PATH`.",
	            names);
}

static bool sync_file_system(const char *folder)
{
	g_auto(Fd) fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd >= 0 && platform_sync_file_system(fd);
}

static bool put_all(Placement *placement, const GPtrArray *deltas, const Staging *staging, GError **error)
{
	EACH (Delta, delta, deltas)
		if (!delta->after.kind && !remove_file(placement, delta->path, error))
			return false;
	EACH (StagedFile, file, staging->files)
		if (!put_file(placement, file, error))
			return false;
	return true;
}

bool tree_put(const Tree *tree, const Snapshot *snapshot, const GPtrArray *deltas, const char *root,
              const char *keep_folder, GError **error)
{
	if (!deltas->len)
		return true;
	/* Any other work tree can be made again. Not every system can sync a whole file system. */
	bool is_project = g_str_equal(root, tree->project_root);
	bool is_bulk = is_project && deltas->len > BULK_FILES && sync_file_system(root);
	g_autofree char *nearby = g_build_filename(tree->goal_folder, STAGING_FOLDER, NULL);
	g_autoptr(Staging) staging = is_bulk ? staging_new_at(nearby, error) : staging_new(error);
	if (!staging)
		return false;
	EACH (Delta, delta, deltas)
		if (delta->after.kind)
			staging_add(staging, 'b', staging->files->len, delta->path, &delta->after);
	if (!tree_fetch(tree, staging, snapshot, G_MAXINT64, error) || !check_found(staging, error))
		return false;
	g_auto(Placement) placement = {
		.root = root,
		.keep_folder = keep_folder,
		.source_root = g_str_equal(root, tree->live->root) ? NULL : tree->live->root,
		.modes = modes_load(tree->objects, &snapshot->modes, error),
		.replaced = tree->replaced,
		.syncs_each = is_project && !is_bulk,
		.is_bulk = is_bulk,
	};
	if (!placement.modes)
		return false;
	/* A link has the mode of its file, which a private folder may have hidden. */
	if (is_bulk && keep_folder && g_mkdir_with_parents(keep_folder, 0700) != 0)
		return fail_errno(error, "create", keep_folder);
	if (!keep_old_files(&placement, deltas, error))
		return false;
	if (is_bulk && !sync_file_system(tree->goal_folder))
		return fail_errno(error, "sync", tree->goal_folder);
	if (!put_all(&placement, deltas, staging, error))
		return false;
	return !is_bulk || sync_file_system(root) || fail_errno(error, "sync", root);
}
