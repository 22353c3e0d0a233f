#include "tree/goal_worktree.h"

#include "base/file.h"
#include "base/text.h"
#include "tree/checkout.h"
#include "tree/worktree.h"

#define BRANCH_PREFIX "raphael/"

static char *place(const char *root, const char *name, const char *suffix)
{
	g_autofree char *parent = checkout_parent("worktrees", root);
	return g_strconcat(parent, "/", name, suffix, NULL);
}

static char *numbered_place(const char *root, const char *name, guint64 number)
{
	g_autofree char *suffix = g_strdup_printf(".%" G_GUINT64_FORMAT, number);
	return place(root, name, number > 1 ? suffix : "");
}

char *goal_worktree_lock_path(const char *root, const char *name)
{
	return place(root, name, ".lock");
}

/* 0 if there is no worktree for `name`. */
static guint64 highest_number(const char *root, const char *name)
{
	g_autofree char *parent = checkout_parent("worktrees", root);
	g_auto(GStrv) entries = folder_list(parent);
	guint64 highest = 0;
	EACH_STRING (entry, entries) {
		if (!g_str_has_prefix(entry, name))
			continue;
		const char *suffix = entry + strlen(name);
		guint64 number = 1;
		if (!*suffix ||
		    (*suffix == '.' && g_ascii_string_to_unsigned(suffix + 1, 10, 2, G_MAXINT, &number, NULL)))
			highest = MAX(highest, number);
	}
	return highest;
}

char *goal_worktree_newest(const char *root, const char *name)
{
	guint64 number = highest_number(root, name);
	return number ? numbered_place(root, name, number) : NULL;
}

bool goal_worktree_is_finished(const char *top)
{
	g_autofree char *start = worktree_read_start(top);
	return *start != '\0';
}

bool goal_worktree_is_attached(const char *top)
{
	g_autoptr(Repository) repository = repository_at(top);
	return repository != NULL;
}

/* The goal has no folder yet, so the snapshot that carries the user's work over lives in a temporary one. */
static Tree *open_checkout(const char *root, const Staging *scratch)
{
	Tree *tree = tree_new(root, scratch->folder, NULL);
	tree_set_own_output_rule(tree, OWN_OUTPUT_ANY_FILE);
	return tree;
}

bool goal_worktree_is_current(const char *root, const char *top)
{
	g_autoptr(Staging) scratch = staging_new(NULL);
	if (!scratch)
		return false;
	g_autoptr(Tree) tree = open_checkout(root, scratch);
	g_autofree char *now = tree_take_baseline(tree, NULL, NULL);
	g_autofree char *then = worktree_read_start(top);
	return text_equal(now, then);
}

static bool require_new_branch(const char *root, const char *branch, GError **error)
{
	g_autofree char *ref = g_strconcat("refs/heads/", branch, NULL), *shown = text_preview(branch, 200);
	GitCall call = { root };
	if (*branch == '-' || g_str_equal(branch, "HEAD") || !git_do(&call, GIT_ARGS("check-ref-format", ref), NULL))
		return fail(error, EXIT_USAGE, "bad-value",
		            "git takes no branch named \"%s\". Give --branch another name.", shown);
	if (git_do(&call, GIT_ARGS("show-ref", "--verify", ref), NULL))
		return fail(error, EXIT_USAGE, "branch-exists",
		            "the branch %s exists already. Give --branch a new name.", shown);
	return true;
}

static bool start_branch(const char *top, const char *name, const char *wanted, GError **error)
{
	GitCall call = { top };
	if (wanted)
		return git_do(&call, GIT_ARGS("checkout", "--quiet", "-b", wanted), error);
	g_autofree char *ref = g_strconcat("refs/heads/" BRANCH_PREFIX, name, NULL);
	for (int number = 2; git_do(&call, GIT_ARGS("show-ref", "--verify", ref), NULL); number++) {
		g_free(ref);
		ref = g_strdup_printf("refs/heads/" BRANCH_PREFIX "%s-%d", name, number);
	}
	return git_do(&call, GIT_ARGS("checkout", "--quiet", "-b", ref + strlen("refs/heads/")), error);
}

char *goal_worktree_make(const char *root, const char *name, const char *branch, char **start, GError **error)
{
	if (branch && !require_new_branch(root, branch, error))
		return NULL;
	g_autoptr(Staging) scratch = staging_new(error);
	if (!scratch)
		return NULL;
	g_autofree char *top = numbered_place(root, name, highest_number(root, name) + 1);
	worktree_remove(root, top); /* git may remember one whose folder was deleted */
	g_autoptr(Tree) tree = open_checkout(root, scratch);
	g_autofree char *snapshot = tree_take_baseline(tree, NULL, error);
	g_autoptr(Tree) copy = snapshot ? checkout_make(tree, snapshot, top, error) : NULL;
	if (!copy || !start_branch(top, name, branch, error)) {
		worktree_remove(root, top);
		return NULL;
	}
	*start = g_steal_pointer(&snapshot);
	return g_steal_pointer(&top);
}

char *goal_worktree_branch(const char *top, GError **error)
{
	return git_line(&(GitCall){ top }, GIT_ARGS("rev-parse", "--abbrev-ref", "HEAD"), error);
}

void goal_worktree_discard(const char *root, const char *top)
{
	g_autofree char *branch = goal_worktree_is_attached(top) ? goal_worktree_branch(top, NULL) : NULL;
	worktree_remove(root, top);
	if (!branch || g_str_equal(branch, "HEAD"))
		return;
	/* Git refuses if it has a commit that the checkout lacks. */
	G_GNUC_UNUSED bool deleted = git_do(&(GitCall){ root }, GIT_ARGS("branch", "--delete", branch), NULL);
}
