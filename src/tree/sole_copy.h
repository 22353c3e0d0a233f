/*
 * What would be lost with a goal's snapshots or with its worktree.
 *
 * A version of a file is safe if `checkout` has it at the same path, or if a branch or a tag has it anywhere in
 * that path's history. Each function stops at the first version that is not, and sets `*path` to its path; it
 * leaves `*path` NULL if all are safe. False, with an error, if that cannot be told.
 */
#pragma once
#include "tree/tree.h"

/* Among the copies that `snapshot` keeps. What the tree itself still holds is not looked at. */
MUST_CHECK bool sole_copy_in_snapshot(Tree *tree, const char *snapshot, const char *checkout, char **path,
                                      GError **error);

/*
 * Before the scan's changes at or below `paths` are adopted: writes under `keep_folder` each version of the
 * baseline's that they replace, and that is not safe. Returns their paths.
 */
GStrv sole_copies_keep(Tree *tree, const TreeScan *scan, char *const *paths, const char *keep_folder, GError **error);

/* Among the copies of ignored files and of by-products, for those that have gone from the tree. */
MUST_CHECK bool sole_copy_of_lost_file(Tree *tree, const char *baseline, const char *checkout, char **path,
                                       GError **error);

/*
 * The files that have been deleted, and of which the goal holds the only copy: among the scan's changes, and among the
 * ignored files at or below `ignored`. Sorted. Of many changes it looks at the first few, since it asks git about each.
 */
GStrv sole_copies_of_deleted(Tree *tree, const TreeScan *scan, char *const *ignored);

/* Whether `copy`, an absolute path, holds a version of the project's file `path` that is not safe. */
bool sole_copy_is(const char *copy, const char *checkout, const char *path);

/*
 * Among the files of the worktree that holds the folder `project`. Folders that git ignores count as caches and
 * dependencies. `tree` and `baseline` are those of its latest goal, or NULL. That goal's by-products do not count,
 * and its own changes are safe only once they are committed in the worktree.
 */
MUST_CHECK bool sole_copy_in_worktree(const char *project, Tree *tree, const char *baseline, const char *checkout,
                                      char **path, GError **error);

/* Whether a branch or a tag holds the commit that the worktree is on. */
bool worktree_head_is_kept(const char *project);

/* Whether the user has locked it, with `git worktree lock`. */
bool worktree_is_locked(const char *project);
