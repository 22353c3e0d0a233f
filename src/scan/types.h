/* The types of tree/tree.h that scanning itself needs. */
#pragma once
#include "base/error.h"

typedef struct {
	char *const *ignore;  /* untracked files to leave out (base/pattern.h) */
	char *const *covered; /* files to cover even if git ignores them; other entries have no effect */
} TreeRules;

typedef enum {
	TREE_ADDED,
	TREE_MODIFIED,
	TREE_DELETED,
} TreeChangeKind;

typedef enum {
	TREE_CACHED,   /* the same answer, sooner */
	TREE_UNCACHED, /* lists and reads everything afresh */
} TreeScanMode;
