/* Three-way merges of snapshots, and bringing a work tree from one snapshot to another. */
#pragma once

#include "tree/tree.h"

typedef enum {
	CONFLICT_KEEPS_FILE, /* as `onto` has it */
	CONFLICT_TAKES_FILE, /* as `to` has it */
} ConflictRule;

/* The changes between the snapshots `from` and `to`, to be made in the snapshot `onto`. */
typedef struct {
	const char *onto, *from, *to;
	ConflictRule rule;
} TreeMerge;

/*
 * Returns the snapshot that results, and touches no work tree. A file that both sides changed is merged by git.
 * `conflicts` (or NULL) gets the paths where that failed; no file ever has conflict markers.
 */
char *tree_merge(Tree *tree, const TreeMerge *merge, GStrv *conflicts, GError **error);

/* The files that differ between two snapshots; sorted. */
GStrv tree_paths_between(Tree *tree, const char *from, const char *to, GError **error);

/*
 * Makes a work tree that is as the snapshot `present` into `target`. Each file is replaced atomically, and is first
 * kept under `keep_folder` unless that is NULL. Content that cannot be had fails it as tree_restore() does.
 */
MUST_CHECK bool tree_switch(Tree *tree, const char *present, const char *target, const char *keep_folder,
                            GError **error);
