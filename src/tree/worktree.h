/*
 * Git worktrees: one for each parallel worker, or one for a whole goal. Each starts as the project's
 * present tree, uncommitted and untracked work included. They lie under $XDG_DATA_HOME/raphael, where
 * the project's own tools do not find them. Unlike tree.h, this writes under .git; it runs no hook.
 * Outside git, making one is EXIT_USAGE, "not-git".
 */
#pragma once
#include "tree/tree.h"

/* A worker's: new, (setup, worktree_mark_start), work, scan, apply or save a patch, free. */
typedef struct Worktree Worktree;

MUST_CHECK bool worktree_check_possible(const char *root, GError **error);

/* `tree` is borrowed, and `scan` is a fresh one of it. `name` is a task's id. */
Worktree *worktree_new(Tree *tree, const TreeScan *scan, const char *name, GError **error);

/* Removes the worktree, with whatever is in it. */
void worktree_free(Worktree *worktree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worktree, worktree_free)

/* Frees it, but leaves its files for worktrees_prune(). */
void worktree_leave(Worktree *worktree);

/* The project's folder in it, where the worker starts. */
const char *worktree_root(const Worktree *worktree);

/* What has changed so far, as by a setup command, is not the worker's. */
MUST_CHECK bool worktree_mark_start(Worktree *worktree, GError **error);

/* Its `changes` are the worker's; the goal's by-products are not among them. */
TreeScan *worktree_scan(Worktree *worktree, GError **error);

/*
 * Durably writes the changes as a patch of the files' own bytes, with paths from the project's root. Run
 * there, `GIT_DIR=/dev/null git apply` takes it always; plain `git apply` not with LFS, or below git's top.
 */
MUST_CHECK bool worktree_save_patch(Worktree *worktree, const TreeScan *work, const char *path, GError **error);

/*
 * Makes the changes in the main tree, all or none. If a path there is neither as the worker found it nor
 * as it left it: EXIT_REFUSED, "conflict". After a kill midway, worktrees_prune() has the whole patch.
 */
MUST_CHECK bool worktree_apply(Worktree *worktree, const TreeScan *work, GError **error);

/*
 * Removes the workers' worktrees that a dead runner of this goal left; call it once their agents are gone.
 * Work in one is first kept as a patch in `patch_folder`, which is made if need be. Returns those patches' paths.
 */
GStrv worktrees_prune(Tree *tree, const char *patch_folder, GError **error);

/*
 * The project's folder in the worktree for the goal `name`, made with a new branch (raphael/NAME, numbered
 * if that is taken) unless it exists. `*branch` is the branch that it is on. It stays until the user removes it.
 */
char *worktree_for_goal(const char *root, const char *name, char **branch, GError **error);

/* The project's folder in each worktree that was made for a goal of `root`, by name; or NULL. */
GStrv worktrees_for_goals(const char *root);

/* Whether `root` lies in such a worktree. */
bool worktree_holds(const char *root);
