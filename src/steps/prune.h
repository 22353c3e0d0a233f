/*
 * Clearing away finished goals: their folders, their worktrees, and temporary files that a kill left.
 *
 * A goal goes only if it has succeeded or was cancelled, and holds no work that is nowhere else (tree/sole_copy.h).
 * A worktree goes or stays together with its goals; its branch always stays. Whatever cannot be judged is kept.
 */
#pragma once
#include "base/error.h"

typedef enum {
	PRUNE_GOAL,
	PRUNE_WORKTREE,
	PRUNE_TEMPORARY,
} PruneKind;

typedef struct {
	PruneKind kind;
	char *name, *path;
	char *kept_because; /* NULL if it was removed, or in a dry run would be */
} PruneItem;

/* PruneItem, for the checkout at `root`. */
GPtrArray *prune_project(const char *root, bool dry_run, GError **error);
