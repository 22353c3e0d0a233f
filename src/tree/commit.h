/*
 * Committing a goal's changes, and none of the user's. It writes under .git: objects, the branch, and the
 * index entries of the committed paths. No hook runs, nothing is signed, and nothing is pushed. Outside
 * git it is EXIT_USAGE, "not-git".
 */
#pragma once
#include "tree/tree.h"

/* Whether git could commit here now: it knows who the user is, and no merge or rebase is under way. */
MUST_CHECK bool commit_check_ready(const char *root, GError **error);

/*
 * Durably notes, in the goal's folder, that what is uncommitted at or below `paths` is the user's. Call it
 * with "." at the baseline, and with the paths of each change of a person's that is adopted later.
 */
MUST_CHECK bool commit_note_user_work(Tree *tree, char *const *paths, GError **error);

/*
 * Commits, with `message` as it is, what the goal changed at or below `paths` and is not committed yet.
 * Returns the commit's id, or "" if there was nothing to commit. `*left_out` gets the changed paths that
 * held the user's uncommitted work or lie in another repository. By-products and files that git ignores
 * are never committed.
 */
char *commit_changes(Tree *tree, const TreeScan *scan, char *const *paths, const char *message, GStrv *left_out,
                     GError **error);
