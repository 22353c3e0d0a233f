/*
 * A workspace: a folder in which agents work and checks run, with its tree, its last scan and the facts of that scan.
 *
 * A goal has one for the project itself, whose changes count from the baseline. Any number of others can be made from
 * it, each in a git worktree, and their changes count from the tree that they were made with.
 */
#pragma once

#include "state/facts.h"
#include "tree/tree.h"

typedef struct {
	char *root; /* the project's folder in it */
	Tree *tree;
	char *start;     /* the snapshot from which its changes are counted */
	TreeScan *scan;  /* the last one, or NULL */
	TreeFacts facts; /* of that scan, and valid as long as it is */
	int64_t slot;    /* of a worker's copy: its number among those that exist, from 1 */

	/* Private. */
	char *project_root, *worktree; /* NULL for the project's own */
	char *origin;                  /* the snapshot that a copy was made from, before any setup */
	GPtrArray *added, *altered;
} Workspace;

/* The project's own. It does no I/O. `folder` is the goal's. */
Workspace *workspace_open(const char *root, const char *folder, const TreeRules *rules);

/* A new one, in which the project is `snapshot`. `name` is a task's id. Outside git: "not-git". */
Workspace *workspace_copy(const Workspace *source, const char *snapshot, const char *name, GError **error);

/* A new one that holds `snapshot`, only for checks: no one's work is in it, so none is kept after a crash. */
Workspace *workspace_for_trial(const Workspace *source, const char *snapshot, const char *name, GError **error);

/* For a copy: removes what git ignores. A snapshot has such files where the scope names them. */
MUST_CHECK bool workspace_remove_ignored(Workspace *workspace, GError **error);

/* Also removes the files of a copy, with whatever work is in them. */
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* Frees a copy, but leaves its files for the next runner, which keeps their work as a patch. */
void workspace_abandon(Workspace *workspace);

bool workspace_is_copy(const Workspace *workspace);

/* A failed scan leaves the last one in place. */
MUST_CHECK bool workspace_scan(Workspace *workspace, TreeScanMode mode, GError **error);

/* Takes these paths out of the facts of the last scan. */
void workspace_leave_out(Workspace *workspace, char *const *paths);

/*
 * The same after a check, which began on the last scan. See tree_scan_after_check() for `moved`. A copy is not scanned,
 * and nothing has moved in it: the register of by-products describes the project's own files.
 */
MUST_CHECK bool workspace_scan_after_check(Workspace *workspace, GStrv *moved, GError **error);

/* For a copy: what has changed so far, as by a setup command, is not an agent's work. */
MUST_CHECK bool workspace_mark_start(Workspace *workspace, GError **error);

/* For a copy whose work is kept elsewhere: no patch is made of it after a crash. */
void workspace_retire(Workspace *workspace);

/* Makes such a copy hold `snapshot`, as if it were new. What its setup changed stays, and so does what git ignores. */
MUST_CHECK bool workspace_reuse(Workspace *workspace, const char *snapshot, GError **error);

/* For a copy that is as it started: makes the changes between two snapshots in it, but for files that conflict. */
MUST_CHECK bool workspace_take_changes(Workspace *workspace, const char *from, const char *to, GError **error);

/* For a copy that has been scanned: worktree_apply() and worktree_save_patch() of its changes. */
MUST_CHECK bool workspace_apply(Workspace *workspace, GError **error);
MUST_CHECK bool workspace_save_patch(Workspace *workspace, const char *path, GError **error);
