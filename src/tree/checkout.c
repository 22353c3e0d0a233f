#include "tree/checkout.h"

#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "scan/modes.h"
#include "scan/thread_pool.h"

#include <fcntl.h>
#include <unistd.h>

enum {
	TRIES_TO_ADD = 5,
	RETRY_STEP_MS = 100,
};

char *checkout_parent(const char *sort, const char *owner)
{
	g_autofree char *name = g_path_get_basename(owner);
	g_autofree char *hash = hash_bytes(owner, strlen(owner));
	g_autofree char *parent = g_strdup_printf("raphael/%s/%s-%.12s", sort, name, hash);
	return path_resolve(parent, g_get_user_data_dir());
}

char *checkout_project(const char *root, const char *top)
{
	g_autofree char *main_top = tree_find_root(root);
	return g_canonicalize_filename(path_below(root, main_top), top);
}

/* HEAD, or for a repository with no commit an empty one that no branch holds. */
static char *starting_commit(const char *root, GError **error)
{
	GitCall call = { root };
	char *head = git_line(&call, GIT_ARGS("rev-parse", "--verify", "HEAD"), NULL);
	if (head)
		return head;
	call.env = GIT_ARGS("GIT_AUTHOR_NAME", "raphael", "GIT_AUTHOR_EMAIL", "", "GIT_COMMITTER_NAME", "raphael",
	                    "GIT_COMMITTER_EMAIL", "");
	g_autofree char *empty = git_line(&call, GIT_ARGS("mktree"), error);
	return empty ? git_line(&call, GIT_ARGS("commit-tree", "-m", "Start", empty), error) : NULL;
}

static Tree *mirror(const Tree *tree, const char *snapshot, const char *top, GError **error)
{
	g_autofree char *root = checkout_project(tree->project_root, top);
	g_autoptr(Tree) copy = tree_new_beside(tree, root);
	g_autoptr(TreeScan) scan = folder_make(root, error) ? tree_scan(copy, snapshot, TREE_CACHED, error) : NULL;
	if (!scan)
		return NULL;
	g_autoptr(GPtrArray) undoing = deltas_reversed(scan->detail->all);
	const Snapshot *wanted = scan->detail->baseline;
	g_autoptr(GHashTable) modes = modes_load(tree->objects, &wanted->modes, error);
	if (!modes || !tree_put(tree, wanted, undoing, root, NULL, error))
		return NULL;
	modes_apply(modes, root); /* to the files that git checked out */
	return g_steal_pointer(&copy);
}

/* Git reads every worktree's record first, and dies at a `commondir` that another git has yet to fill. */
bool checkout_add(const char *root, const char *top, const char *revision, bool detach, GError **error)
{
	GitCall call = { root, .setting = "checkout.workers=0" }; /* one for each core */
	for (int tries = 1;; tries++) {
		g_autoptr(GError) fault = NULL;
		if (git_do(&call,
		           GIT_ARGS("worktree", "add", "--quiet", detach ? "--detach" : "--no-detach", top, revision),
		           &fault))
			return true;
		if (tries == TRIES_TO_ADD || !strstr(fault->message, "/commondir")) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return false;
		}
		signals_sleep(tries * RETRY_STEP_MS);
	}
}

Tree *checkout_make(const Tree *tree, const char *snapshot, const char *top, GError **error)
{
	const char *root = tree->project_root;
	g_autofree char *commit = starting_commit(root, error);
	bool added = commit && checkout_add(root, top, commit, true, error);
	Tree *copy = added ? mirror(tree, snapshot, top, error) : NULL;
	if (!copy)
		checkout_remove(root, top);
	return copy;
}

/* Removes the files of the folder, and leaves each folder in it to another job. It follows no symlink. */
static void empty_folder(PoolThread *thread, void *job, G_GNUC_UNUSED void *data)
{
	g_autofree char *path = job;
	g_auto(Fd) fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	g_auto(GStrv) names = fd < 0 ? NULL : folder_list(path);
	EACH_STRING (name, names)
		if (unlinkat(fd, name, 0) != 0)
			thread_pool_add(thread, g_build_filename(path, name, NULL));
	thread_pool_count_work(thread, strings_count(names));
}

/* Not `git worktree prune`, which would also forget the user's worktrees on a drive that is not mounted. */
void checkout_remove(const char *root, const char *top)
{
	PoolThread *pool = thread_pool_new(empty_folder, NULL);
	thread_pool_add(pool, g_strdup(top));
	thread_pool_finish(pool);
	folder_remove(top);
	G_GNUC_UNUSED bool known =
	        git_do(&(GitCall){ root }, GIT_ARGS("worktree", "remove", "--force", "--force", top), NULL);
}

GStrv checkout_list(const char *root, const char *parent)
{
	GStrv tops = g_new0(char *, 1);
	g_auto(GStrv) names = folder_list(parent);
	EACH_STRING (name, names) {
		g_autofree char *top = g_build_filename(parent, name, NULL);
		if (g_file_test(top, G_FILE_TEST_IS_DIR))
			strings_add(&tops, top);
	}
	g_autofree char *listing = git_line(&(GitCall){ root }, GIT_ARGS("worktree", "list", "--porcelain"), NULL);
	g_auto(GStrv) lines = listing ? g_strsplit(listing, "\n", -1) : NULL;
	EACH_STRING (line, lines) {
		const char *top = g_str_has_prefix(line, "worktree ") ? line + strlen("worktree ") : "";
		if (path_within(top, parent) && !strings_contain(tops, top))
			strings_add(&tops, top);
	}
	return tops;
}
