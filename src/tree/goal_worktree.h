/*
 * The worktrees of `run --worktree`. Those for one name lie side by side as NAME, NAME.2 and so on, each on a branch
 * of its own. One is unfinished until worktree_note_start(), and stays from then on until the user removes it.
 */
#pragma once
#include "base/error.h"

/* The file whose lock keeps two processes from making a worktree for `name` at once. Its folder may not exist. */
char *goal_worktree_lock_path(const char *root, const char *name);

/* The top of the newest worktree for `name`, or NULL. */
char *goal_worktree_newest(const char *root, const char *name);

bool goal_worktree_is_finished(const char *top);

/* False if its repository has gone, as when the project was cloned anew at the same path. */
bool goal_worktree_is_attached(const char *top);

/* Whether the project at `root` is just as it was when the worktree was made from it. */
bool goal_worktree_is_current(const char *root, const char *top);

/*
 * Makes the next worktree for `name` from the project as it is, and returns its top. Its new branch is `branch`,
 * or if that is NULL raphael/NAME, numbered if that is taken. `*start` is for worktree_note_start(). A failure leaves
 * nothing.
 */
char *goal_worktree_make(const char *root, const char *name, const char *branch, char **start, GError **error);

char *goal_worktree_branch(const char *top, GError **error);

/* Removes one that no agent has worked in, and its branch. */
void goal_worktree_discard(const char *root, const char *top);
