/* Making and removing the git worktrees behind worktree.h. */
#pragma once
#include "tree/internal.h"

/* Where the worktrees of `sort` that belong to the absolute path `owner` go. */
char *checkout_parent(const char *sort, const char *owner);

/* `git worktree add`, which other processes may be running too. */
MUST_CHECK bool checkout_add(const char *root, const char *top, const char *revision, bool detach, GError **error);

/*
 * Makes a detached worktree at `top` in which the project is `snapshot` of `tree`. Returns its Tree.
 * A failure leaves nothing.
 */
Tree *checkout_make(const Tree *tree, const char *snapshot, const char *top, GError **error);

/* The folder in the worktree at `top` that stands for the project at `root`. */
char *checkout_project(const char *root, const char *top);

/* Removes it, and git's record of it, in whatever state a kill left them. */
void checkout_remove(const char *root, const char *top);

/* The worktrees directly in `parent` that git or the file system knows. */
GStrv checkout_list(const char *root, const char *parent);
