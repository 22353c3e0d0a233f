/*
 * Git worktrees: one for each parallel worker, or one for a whole goal. Each starts as the project's
 * present tree, uncommitted and untracked work included. They lie under $XDG_DATA_HOME/raphael, where
 * the project's own tools do not find them. Unlike tree.h, this writes under .git; it runs no hook.
 * Outside git, making one is EXIT_USAGE, "not-git".
 */
#pragma once
#include "tree/tree.h"

MUST_CHECK bool worktree_check_possible(const char *root, GError **error);

/*
 * Makes a worktree in which the project is `snapshot` of `tree`, and returns its Tree. `*top` gets its folder, whose
 * name begins with `name`. A failure leaves nothing. goal/workspace.h is how the rest of the program uses one.
 */
Tree *worktree_add(const Tree *tree, const char *snapshot, const char *name, char **top, GError **error);

/* The folder in the worktree at `top` that stands for the project at `root`. */
char *worktree_project(const char *root, const char *top);

/* Durably notes the snapshot from which its changes are counted, for worktrees_prune(). */
MUST_CHECK bool worktree_note_start(const char *top, const char *snapshot, GError **error);

/* That snapshot; empty if the worktree was never finished. */
char *worktree_read_start(const char *top);

/* Takes that note back: the worktree holds no work that is not kept elsewhere. */
void worktree_forget_start(const char *top);

/* Removes from it the untracked files that git ignores. */
MUST_CHECK bool worktree_remove_ignored(const char *top, GError **error);

/* Removes the worktree at `top`, with whatever is in it. */
void worktree_remove(const char *root, const char *top);

/*
 * Durably writes the changes as a patch of the files' own bytes, with paths from the project's root. Run
 * there, `GIT_DIR=/dev/null git apply` takes it always; plain `git apply` not with LFS, or below git's top.
 */
MUST_CHECK bool worktree_save_patch(Tree *tree, const TreeScan *work, const char *path, GError **error);

/*
 * Makes the changes in the main tree, all or none. If a path there is neither as the worker found it nor
 * as it left it: EXIT_REFUSED, "conflict". After a kill midway, worktrees_prune() has the whole patch.
 */
MUST_CHECK bool worktree_apply(Tree *tree, const TreeScan *work, GError **error);

/*
 * Removes the workers' worktrees that a dead runner of this goal left; call it once their agents are gone.
 * Work in one is first kept as a patch in `patch_folder`, which is made if need be. Returns those patches' paths.
 */
GStrv worktrees_prune(Tree *tree, const char *patch_folder, GError **error);

/* The project's folder in each worktree that was made for a goal of `root`, by name; or NULL. */
GStrv worktrees_for_goals(const char *root);

/* Whether `root` lies in such a worktree. */
bool worktree_holds(const char *root);
