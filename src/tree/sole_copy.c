#include "tree/sole_copy.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "tree/internal.h"

#include <errno.h>
#include <fcntl.h>

/* KIND_NONE if nothing is there. False for a folder, and for what cannot be read. */
static bool read_content(const char *root, const char *path, Content *content)
{
	g_autofree char *file = g_build_filename(root, path, NULL);
	struct stat info;
	*content = (Content){ 0 };
	if (lstat(file, &info) != 0)
		return errno == ENOENT || errno == ENOTDIR;
	return !S_ISDIR(info.st_mode) && content_read(AT_FDCWD, file, &info, content);
}

static bool has_gone(const char *root, const char *path)
{
	Content content;
	return read_content(root, path, &content) && content.kind == KIND_NONE;
}

static bool checkout_has(const char *checkout, const char *path, const Content *wanted)
{
	Content present;
	return read_content(checkout, path, &present) && memcmp(present.digest, wanted->digest, HASH_BYTES) == 0;
}

/* Whether the bytes of `file` were ever committed at `path`. */
static bool history_has(const char *root, const char *path, const char *file)
{
	GitCall call = { root, .env = GIT_ARGS("GIT_LITERAL_PATHSPECS", "1") };
	g_autofree char *blob = git_line(&call, GIT_ARGS("hash-object", "--path", path, "--", file), NULL);
	if (!blob)
		return false;
	g_autofree char *commit =
	        git_line(&call,
	                 GIT_ARGS("log", "-1", "--format=%H", "--no-follow", "--full-history", "--branches", "--tags",
	                          "--remotes", "--find-object", blob, "--", path),
	                 NULL);
	return !text_is_empty(commit);
}

static bool replaces_sole_copy(const Tree *tree, const Delta *delta, const char *checkout)
{
	if (!objects_has_copy(tree->objects, &delta->before) || checkout_has(checkout, delta->path, &delta->before))
		return false;
	g_autofree char *copy = objects_path(tree->objects, &delta->before);
	return !history_has(checkout, delta->path, copy);
}

bool sole_copy_in_snapshot(Tree *tree, const char *snapshot, const char *checkout, char **path, GError **error)
{
	*path = NULL;
	g_autoptr(TreeScan) scan = tree_scan(tree, snapshot, TREE_CACHED, error);
	if (!scan)
		return false;
	EACH (Delta, delta, scan->detail->own) {
		if (replaces_sole_copy(tree, delta, checkout)) {
			*path = g_strdup(delta->path);
			break;
		}
	}
	return true;
}

GStrv sole_copies_keep(Tree *tree, const TreeScan *scan, char *const *paths, const char *keep_folder, GError **error)
{
	g_autoptr(GPtrArray) adopted = deltas_within(scan->detail->own, paths);
	g_autoptr(GPtrArray) copies = deltas_new();
	EACH (Delta, delta, adopted)
		if (replaces_sole_copy(tree, delta, tree->project_root))
			deltas_add(copies, delta->path, &(Content){ 0 }, &delta->before);
	if (copies->len && (!folder_make(keep_folder, error) ||
	                    !tree_put(tree, scan->detail->baseline, copies, keep_folder, NULL, error)))
		return NULL;
	return deltas_paths(copies);
}

bool sole_copy_of_lost_file(Tree *tree, const char *baseline, const char *checkout, char **path, GError **error)
{
	*path = NULL;
	g_autoptr(TreeScan) scan = tree_scan(tree, baseline, TREE_CACHED, error);
	if (!scan)
		return false;
	g_auto(GStrv) lost = tree_lost_files(tree, scan, (char *[]){ ".", NULL });
	EACH_STRING (file, lost) {
		if (has_gone(tree->project_root, file) && has_gone(checkout, file)) {
			*path = g_strdup(file);
			break;
		}
	}
	return true;
}

GStrv sole_copies_of_deleted(Tree *tree, const TreeScan *scan, char *const *ignored)
{
	GPtrArray *deleted = g_ptr_array_new();
	size_t examined = 0;
	EACH (Delta, delta, scan->detail->own) {
		if (delta->after.kind != KIND_NONE || !objects_has_copy(tree->objects, &delta->before))
			continue;
		if (replaces_sole_copy(tree, delta, tree->project_root))
			g_ptr_array_add(deleted, g_strdup(delta->path));
		if (++examined == SHOWN_PATHS)
			break;
	}
	g_auto(GStrv) lost = strings_count(ignored) ? tree_lost_files(tree, scan, ignored) : NULL;
	EACH_STRING (path, lost)
		if (has_gone(tree->live->root, path))
			g_ptr_array_add(deleted, g_strdup(path));
	return strings_take_sorted(deleted);
}

bool sole_copy_is(const char *copy, const char *checkout, const char *path)
{
	Content content;
	return !read_content(copy, "", &content) ||
	       (!checkout_has(checkout, path, &content) && !history_has(checkout, path, copy));
}

/* A file that is gone from the worktree is safe once it is gone from the checkout too. */
static bool file_is_safe(const char *worktree, const char *checkout, const char *path)
{
	Content content;
	if (!read_content(worktree, path, &content))
		return false;
	if (checkout_has(checkout, path, &content))
		return true;
	g_autofree char *file = g_build_filename(worktree, path, NULL);
	return content.kind != KIND_NONE && history_has(worktree, path, file);
}

typedef struct {
	const char *project, *checkout;
	const char *top, *checkout_top; /* git's paths are from these */
	Tree *tree;
	const char *baseline;
	const GPtrArray *changes; /* Delta: the goal's own */
} WorktreeSearch;

/* The path from the project's folder, or NULL if it lies outside that. */
static char *path_in_project(const WorktreeSearch *search, const char *path_from_top)
{
	g_autofree char *file = g_build_filename(search->top, path_from_top, NULL);
	return path_relative_to(file, search->project);
}

/* `entry` is of git's status: "XY PATH", where X is about the index and Y about the file. */
static bool uncommitted_is_safe(const WorktreeSearch *search, const char *entry)
{
	const char *path_from_top = entry + strlen("XY ");
	bool untracked = entry[0] == '?';
	if (!untracked && entry[0] != ' ' && entry[1] != ' ')
		return false; /* the index holds yet another version */
	g_autofree char *path = path_in_project(search, path_from_top);
	if (search->tree && path) {
		if (deltas_find(search->changes, path))
			return false;
		if (untracked &&
		    tree_path_state(search->tree, search->baseline, search->project, path) == TREE_LEFT_OUT)
			return true; /* a by-product */
	}
	return file_is_safe(search->top, search->checkout_top, path_from_top);
}

static bool search_uncommitted(const WorktreeSearch *search, char **found, GError **error)
{
	g_autoptr(GString) entries = git_run(&(GitCall){ search->top },
	                                     GIT_ARGS("status", "--porcelain", "-z", "--no-renames", "-uall"), error);
	if (!entries)
		return false;
	EACH_FIELD (entry, entries) {
		if (!uncommitted_is_safe(search, entry)) {
			*found = g_strdup(entry + strlen("XY "));
			break;
		}
	}
	return true;
}

static bool search_ignored(const WorktreeSearch *search, char **found, GError **error)
{
	g_autoptr(GString) paths = git_run(
	        &(GitCall){ search->top },
	        GIT_ARGS("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"), error);
	if (!paths)
		return false;
	const char *folder = NULL; /* git may go on to list what lies in one */
	EACH_FIELD (path, paths) {
		if (folder && g_str_has_prefix(path, folder))
			continue;
		if (g_str_has_suffix(path, "/")) {
			folder = path;
		} else if (!path_is_reserved(path) && !file_is_safe(search->top, search->checkout_top, path)) {
			*found = g_strdup(path);
			break;
		}
	}
	return true;
}

/* Git's status misses some of these: a worktree holds a submodule's files as plain files. */
static char *search_goal_changes(const WorktreeSearch *search)
{
	EACH (Delta, delta, search->changes)
		if (delta->after.kind != KIND_NONE && !file_is_safe(search->project, search->checkout, delta->path))
			return g_strdup(delta->path);
	return NULL;
}

bool sole_copy_in_worktree(const char *project, Tree *tree, const char *baseline, const char *checkout, char **path,
                           GError **error)
{
	g_autofree char *top = tree_find_root(project);
	g_autofree char *checkout_top = tree_find_root(checkout);
	WorktreeSearch search = { project, checkout, top, checkout_top, tree, baseline };
	*path = NULL;
	g_autoptr(TreeScan) scan = NULL;
	if (tree) {
		scan = tree_scan(tree, baseline, TREE_CACHED, error);
		if (!scan)
			return false;
		search.changes = scan->detail->own;
	}
	if (!search_uncommitted(&search, path, error))
		return false;
	if (!*path && !search_ignored(&search, path, error))
		return false;
	if (!*path)
		*path = search_goal_changes(&search);
	return true;
}

bool worktree_head_is_kept(const char *project)
{
	g_autofree char *ref = git_line(
	        &(GitCall){ project },
	        GIT_ARGS("for-each-ref", "--count=1", "--contains=HEAD", "refs/heads", "refs/tags", "refs/remotes"),
	        NULL);
	return !text_is_empty(ref);
}

bool worktree_is_locked(const char *project)
{
	g_autofree char *git_dir = git_line(&(GitCall){ project }, GIT_ARGS("rev-parse", "--absolute-git-dir"), NULL);
	if (!git_dir)
		return false;
	g_autofree char *lock = g_build_filename(git_dir, "locked", NULL);
	return g_file_test(lock, G_FILE_TEST_EXISTS);
}
