/*
 * Questions about branches and commits. `root` is the project's folder, which may lie below the top of its
 * repository; paths are relative to it, and what lies outside it is left out. Nothing here writes.
 */
#pragma once
#include "git/git.h"

typedef struct {
	char *branch; /* "refs/heads/main"; NULL if HEAD is detached */
	char *commit; /* NULL before the branch's first commit. Outside git, both are NULL. */
} GitHead;

void git_head_clear(GitHead *head);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GitHead, git_head_clear)

/* It starts no process while the branch is a plain file, as it is after any commit. */
MUST_CHECK bool git_read_head(const char *root, GitHead *head, GError **error);

/* "a merge", "a rebase" or the like, if one is under way; else NULL. */
const char *git_operation(const char *root);

/* False for NULL, and for one that is lost from the repository. */
bool git_commit_exists(const char *root, const char *commit);

/* Whether `commit` is `ancestor`, or descends from it. NULL, which stands for no commit, is everything's ancestor. */
bool git_commit_contains(const char *root, const char *commit, const char *ancestor);

/* The files that differ between two commits. Either may be NULL, or lost from the repository: it is then empty. */
GStrv git_changed_paths(const char *root, const char *from, const char *to, GError **error);

/* The files that differ from HEAD in the index or the work tree, and those that are untracked and not ignored. */
GStrv git_uncommitted_paths(const char *root, GError **error);

/* Whether a tracked file of the repository that lies outside `root` differs from HEAD; true if git cannot tell. */
bool git_has_changes_outside(const char *root);

/* The tracked files that git is told not to look at (assume-unchanged, skip-worktree). */
GStrv git_unwatched_paths(const char *root, GError **error);

/* Whether `commit` holds at `path` what the absolute `file` holds, once git's filters for `path` have run. */
bool git_commit_holds(const char *root, const char *commit, const char *path, const char *file);
