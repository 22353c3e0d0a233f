/*
 * A work tree as one goal sees it: its fingerprint, what differs from the baseline, and snapshots.
 *
 * Paths are normal and project-relative, and may hold any bytes. A snapshot is immutable, lives in the
 * goal's folder, is durable once its id is returned, and is named by that id alone, so that storing the
 * id commits it. A baseline is a snapshot. Nothing here stores the folder's own path (it may be
 * renamed between two Trees), recreates a folder that has gone, or writes under .git. Several
 * processes may use one folder at once; where it is read-only, scanning still works.
 */
#pragma once
#include "scan/types.h"

#define TREE_EXCLUDES_PATH ".git/info/exclude"

typedef struct Tree Tree;

typedef struct {
	char *path;
	TreeChangeKind kind;
} TreeChange;

/* The tree at one moment. */
typedef struct {
	char *fingerprint;
	/*
	 * TreeChange against the baseline, sorted by path; by-products are never among them. A change to
	 * git's own exclude rules that hides a file is listed as TREE_EXCLUDES_PATH. Scans may share it: do not alter
	 * it.
	 */
	GPtrArray *changes;
	struct TreeScanDetail *detail;
} TreeScan;

/* The top of the git work tree around `folder`, else `folder`. It starts no process. */
char *tree_find_root(const char *folder);

/* The fingerprint under no goal's rules. It writes nothing. */
char *tree_fingerprint(const char *root, GError **error);

/* The files that such a fingerprint covers, sorted, without reading them. */
GStrv tree_list_files(const char *root, GError **error);

/* Does no I/O, and copies its arguments. `root` and `folder` are absolute and resolved. */
Tree *tree_new(const char *root, const char *folder, const TreeRules *rules);
void tree_free(Tree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tree, tree_free)

/* For a long-lived process: later cached scans may rest on file system events, and cost what changed. */
void tree_watch(Tree *tree);

typedef enum {
	OWN_OUTPUT_COUNTS,    /* as any other change: the default, and for an agent's commands */
	OWN_OUTPUT_NEW_FILES, /* is left out, unless the baseline holds the file */
	OWN_OUTPUT_ANY_FILE,
} OwnOutputRule;

/*
 * Says what later scans make of a file that this process's output goes to (base/own_output.h). One that is left out
 * is noted in the goal's folder, and from then on is no change for any process.
 */
void tree_set_own_output_rule(Tree *tree, OwnOutputRule rule);

/* Keeps the present tree as a baseline, and returns its id. `*warning` is set if some content could not be kept. */
char *tree_take_baseline(Tree *tree, char **warning, GError **error);

/*
 * `baseline` without the by-products of the goal in `earlier_folder` that are untracked and still as its
 * checks left them. They stay by-products, or a check that rebuilds one would cause a violation.
 */
char *tree_inherit_by_products(Tree *tree, const char *baseline, const char *earlier_folder, GError **error);

TreeScan *tree_scan(Tree *tree, const char *baseline, TreeScanMode mode, GError **error);
TreeScan *tree_scan_copy(const TreeScan *scan);
void tree_scan_free(TreeScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TreeScan, tree_scan_free)

typedef enum {
	TREE_HELD,     /* by the baseline; or that cannot be read */
	TREE_NEW,      /* writing it would add it to the changes */
	TREE_LEFT_OUT, /* ignored, or a by-product */
} PathState;

/*
 * What a file at `path` is or would be, under `root`: the tree's own, or a worktree's. It reads the baseline's
 * listings and the ignore files along the path, lists no folder and starts no process.
 */
PathState tree_path_state(Tree *tree, const char *baseline, const char *root, const char *path);

/* Whether the goal's folder has its register of by-products, which the first check that leaves one makes. */
bool tree_has_by_products(const Tree *tree);

/* Whether two scans with one baseline have different fingerprints, because of by-products alone. */
bool tree_scans_differ_in_by_products_alone(const TreeScan *before, const TreeScan *after);

/*
 * Scans after a check, with `before` taken just before it began, and durably notes the by-products
 * that it wrote. A by-product stays out of the fingerprint while it is as a check left it. `*moved`
 * gets the paths that the check changed in any other way, new by-products included; never NULL. A
 * by-product that someone else had altered is among them too, so with none the two fingerprints are equal.
 * On entry `*moved` is NULL, or what the same check's run just before moved: a file that the baseline
 * lacks, and that both runs rewrote, becomes a by-product too.
 */
TreeScan *tree_scan_after_check(Tree *tree, const TreeScan *before, GStrv *moved, GError **error);

/*
 * To survive a kill during a check. tree_note_check() notes `before` just before the check starts, with
 * no sync and no failure; tree_scan_after_check() drops the note. Whoever takes over from a dead process
 * calls tree_recover_by_products() once the check is gone, and before any agent starts: what was
 * created since a note that still stands becomes by-products. Without a note it does nothing.
 */
void tree_note_check(Tree *tree, const TreeScan *before);
MUST_CHECK bool tree_recover_by_products(Tree *tree, const char *baseline, GError **error);

/* Keeps the scanned tree, at the cost of its changes, and returns the snapshot's id. */
char *tree_snapshot(Tree *tree, const TreeScan *scan, GError **error);

/* The same with no sync. A power cut can damage such a snapshot, but no other, and reading it then says so. */
char *tree_snapshot_unsynced(Tree *tree, const TreeScan *scan, GError **error);

/* A new baseline: the scan's own, with the present content of the changes at or below `paths`. */
char *tree_adopt(Tree *tree, const TreeScan *scan, char *const *paths, GError **error);

/*
 * Puts back the baseline's content for the changes at or below `paths`, each file atomically, after
 * keeping what it replaces under `keep_folder`. Content that cannot be had fails it before any change
 * (EXIT_REFUSED, "cannot-restore"). So does TREE_EXCLUDES_PATH, but only once the rest has been put back.
 */
MUST_CHECK bool tree_restore(Tree *tree, const TreeScan *scan, char *const *paths, const char *keep_folder,
                             GError **error);

/*
 * The files at or below `paths` that are no change, but are lost and have a copy; sorted. They are the user's small
 * ignored files, and by-products, since a file that a person saved while a check ran passes for one. tree_restore()
 * puts back those that it is given by name.
 */
GStrv tree_lost_files(Tree *tree, const TreeScan *scan, char *const *paths);

/* Durably copies these files as they are now to their paths under `keep_folder`. */
MUST_CHECK bool tree_keep(const Tree *tree, char *const *paths, const char *keep_folder, GError **error);

typedef struct {
	char *path;
	TreeChangeKind kind;
	bool binary;  /* or too large to show */
	bool is_link; /* afterwards */
	int64_t added_lines, removed_lines;
	/*
	 * A unified diff with its header, and with secrets masked. For a private file it is the header alone: one that
	 * git ignores, that only its owner may read, or a .env.
	 */
	char *patch;
	char *whole_patch; /* if `patch` hides something, all of it: to be examined, never shown. Else NULL. */
} TreeDiff;

/*
 * TreeDiff for each file that differs between two snapshots, sorted by path; or between the snapshot
 * `from` and the tree of `scan`. `paths` (or NULL) keeps those at or below it.
 */
GPtrArray *tree_diff_snapshots(Tree *tree, const char *from, const char *to, char *const *paths, GError **error);
GPtrArray *tree_diff(Tree *tree, const char *from, const TreeScan *scan, char *const *paths, GError **error);

typedef enum {
	PATCH_WHOLE,
	PATCH_FOR_OTHERS, /* private files are named at its top, and left out */
} PatchKind;

/* The scan's own changes as one patch for `git apply`, binary files included. */
GString *tree_patch(Tree *tree, const TreeScan *scan, PatchKind kind, GError **error);
