#include "tree/commit.h"

#include "base/file.h"
#include "base/path.h"
#include "tree/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Paths from the project's root, each ending in a NUL. */
#define USER_WORK_FILE "user-work"

static const char *const OPERATION_MARKS[] = {
	"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply", NULL,
};

bool commit_check_ready(const char *root, GError **error)
{
	g_autoptr(Repository) repository = repository_require(root, error);
	if (!repository)
		return false;
	EACH_STRING (mark, OPERATION_MARKS) {
		g_autofree char *path = g_build_filename(repository->git_dir, mark, NULL);
		if (access(path, F_OK) == 0)
			return fail(error, EXIT_REFUSED, "git-busy",
			            "git is in the middle of a merge, a rebase or the like (%s exists). Finish or "
			            "abort it.",
			            path);
	}
	return git_do(&(GitCall){ root }, GIT_ARGS("var", "GIT_AUTHOR_IDENT"), error) &&
	       git_do(&(GitCall){ root }, GIT_ARGS("var", "GIT_COMMITTER_IDENT"), error);
}

/* The project's files that differ from HEAD, in the index or the work tree, or that are untracked and not ignored. */
static GString *list_uncommitted(const char *root, GError **error)
{
	g_autoptr(Repository) repository = repository_require(root, error);
	if (!repository)
		return NULL;
	g_autoptr(GString) status = git_run(&(GitCall){ root },
	                                    GIT_ARGS("status", "--porcelain", "-z", "--no-renames",
	                                             "--untracked-files=all", "--ignore-submodules=all", "--", "."),
	                                    error);
	if (!status)
		return NULL;
	GString *paths = g_string_new(NULL);
	EACH_FIELD (line, status) {
		g_autofree char *path = g_build_filename(repository->top, line + strlen("XY "), NULL);
		field_append(paths, path_below(path, root));
	}
	return paths;
}

/* Git is told not to look at these, which is how people keep local edits out of commits. */
static bool add_hidden(const char *root, GString *paths, GError **error)
{
	g_autoptr(GString) index = git_run(&(GitCall){ root }, GIT_ARGS("ls-files", "-v", "-z"), error);
	if (!index)
		return false;
	EACH_FIELD (line, index)
		if (*line == 'S' || g_ascii_islower(*line))
			field_append(paths, line + strlen("S "));
	return true;
}

static GString *read_user_work(const char *path, GError **error)
{
	g_autoptr(GString) noted = g_string_new(NULL);
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 ? errno == ENOENT : fd_read_all(fd, noted, G_MAXINT))
		return g_steal_pointer(&noted);
	error_set_errno(error, "read", path);
	return NULL;
}

bool commit_note_user_work(Tree *tree, char *const *paths, GError **error)
{
	g_autofree char *file = g_build_filename(tree->goal_folder, USER_WORK_FILE, NULL);
	g_autoptr(GString) noted = read_user_work(file, error);
	g_autoptr(GString) uncommitted = noted ? list_uncommitted(tree->project_root, error) : NULL;
	if (!uncommitted || !add_hidden(tree->project_root, uncommitted, error))
		return false;
	EACH_FIELD (path, uncommitted)
		if (path_within_any(path, paths))
			field_append(noted, path);
	return file_replace(file, noted->str, noted->len, 0666, error);
}

/* Paths from the project's root, as git reads them with -z. */
typedef struct {
	GString *gone, *present;
} Selection;

static void selection_clear(Selection *selection)
{
	g_string_free(selection->gone, true);
	g_string_free(selection->present, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

/* A file that is as in the baseline, yet differs from HEAD, was changed for an earlier commit and then put back. */
static bool select_path(Tree *tree, const TreeScan *scan, const char *path, Selection *selection, GError **error)
{
	const Delta *delta = deltas_find(scan->detail->own, path);
	Content content = delta ? delta->after : (Content){ 0 };
	g_autofree char *absolute = g_build_filename(tree->project_root, path, NULL);
	struct stat info;
	if (!delta && !objects_find(tree->objects, &scan->detail->baseline->root, path, &content, error))
		return false;
	if (content_has_bytes(&content))
		field_append(selection->present, path);
	else if (delta ? !content.kind : lstat(absolute, &info) != 0 || S_ISDIR(info.st_mode))
		field_append(selection->gone, path);
	return true;
}

static bool lies_in_another_repository(const char *root, const char *path)
{
	g_autofree char *absolute = g_build_filename(root, path, NULL);
	g_autofree char *folder = g_path_get_dirname(absolute);
	g_autoptr(Repository) repository = repository_around(folder);
	return repository && !path_within(root, repository->top);
}

static bool select_paths(Tree *tree, const TreeScan *scan, char *const *paths, Selection *selection,
                         GPtrArray *left_out, GError **error)
{
	g_autofree char *file = g_build_filename(tree->goal_folder, USER_WORK_FILE, NULL);
	g_autoptr(GString) noted = read_user_work(file, error);
	g_autoptr(GString) uncommitted = noted ? list_uncommitted(tree->project_root, error) : NULL;
	if (!uncommitted)
		return false;
	g_autoptr(GHashTable) theirs = g_hash_table_new(g_str_hash, g_str_equal);
	EACH_FIELD (path, noted)
		g_hash_table_add(theirs, (char *)path);
	EACH (Delta, delta, scan->detail->own)
		if (path_within_any(delta->path, paths) &&
		    (g_hash_table_contains(theirs, delta->path) ||
		     lies_in_another_repository(tree->project_root, delta->path)))
			g_ptr_array_add(left_out, delta);
	EACH_FIELD (path, uncommitted)
		if (path_within_any(path, paths) && !g_hash_table_contains(theirs, path) &&
		    !g_str_has_suffix(path, "/") && !select_path(tree, scan, path, selection, error))
			return false;
	return true;
}

static bool update_index(GitCall call, const Selection *selection, GError **error)
{
	call.input = selection->gone;
	if (call.input->len && !git_do(&call, GIT_ARGS("update-index", "--force-remove", "-z", "--stdin"), error))
		return false;
	call.input = selection->present;
	return !call.input->len ||
	       git_do(&call, GIT_ARGS("update-index", "--add", "--replace", "-z", "--stdin"), error);
}

/* Builds the commit in an index of its own, so that what the user has staged stays out. "" if it would be empty. */
static char *make_commit(const char *root, const char *head, const Selection *selection, const char *message,
                         GError **error)
{
	g_autoptr(Staging) scratch = staging_new(error);
	if (!scratch)
		return NULL;
	g_autofree char *index = g_build_filename(scratch->folder, "index", NULL);
	GitCall call = { root, .env = GIT_ARGS("GIT_INDEX_FILE", index) };
	if (!git_do(&call, GIT_ARGS("read-tree", head ? head : "--empty"), error))
		return NULL;
	g_autofree char *before = git_line(&call, GIT_ARGS("write-tree"), error);
	g_autofree char *after =
	        before && update_index(call, selection, error) ? git_line(&call, GIT_ARGS("write-tree"), error) : NULL;
	if (!after || g_str_equal(before, after))
		return after ? g_strdup("") : NULL;
	g_autoptr(GString) input = g_string_new(message);
	call.input = g_str_has_suffix(message, "\n") ? input : g_string_append_c(input, '\n');
	return git_line(&call, GIT_ARGS("commit-tree", after, head ? "-p" : NULL, head), error);
}

char *commit_changes(Tree *tree, const TreeScan *scan, char *const *paths, const char *message, GStrv *left_out,
                     GError **error)
{
	const char *root = tree->project_root;
	g_auto(Selection) selection = { g_string_new(NULL), g_string_new(NULL) };
	g_autoptr(GPtrArray) skipped = g_ptr_array_new();
	bool selected = commit_check_ready(root, error) && select_paths(tree, scan, paths, &selection, skipped, error);
	*left_out = deltas_paths(skipped);
	if (!selected)
		return NULL;
	GitCall call = { root };
	g_autofree char *head = git_line(&call, GIT_ARGS("rev-parse", "--verify", "HEAD"), NULL);
	g_autofree char *commit = make_commit(root, head, &selection, message, error);
	/* The index goes first: where it is locked, nothing is committed. */
	if (commit && *commit &&
	    (!update_index(call, &selection, error) ||
	     !git_do(&call,
	             GIT_ARGS("update-ref", "-m", "commit: raphael checkpoint", "HEAD", commit, head ? head : ""),
	             error)))
		return NULL;
	return g_steal_pointer(&commit);
}
