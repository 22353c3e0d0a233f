/*
 * Watches, by stat alone, the files that the fingerprint leaves out: what git ignores, installed
 * dependencies, and scope.ignore. A change there can make a check pass on this machine only.
 */
#pragma once
#include "tree/tree.h"

/* Who was at work since the last call. */
typedef enum {
	WRITER_PERSON,
	WRITER_AGENT,
	WRITER_CHECK,
} Writer;

/*
 * Compares those files with the listing that the last call kept, and keeps the new one. Call it with a fresh
 * `scan` whenever the writer changes, first with WRITER_PERSON before the baseline's checks.
 *
 * For WRITER_AGENT it returns the paths that were added, altered or removed: sorted, at most 100, with a folder
 * in place of its files where all of it is new or gone, or much of it changed. Caches, build output and what a
 * check has ever written are left out. Without a usable listing, as in a goal that an older
 * version made, every file that has changed after `began_ms` counts as added. For the other writers
 * the vector is empty. NULL is a failure.
 *
 * The project's listing lies in the goal's folder, unsynced. That of any other workspace lives as long as its Tree.
 */
GStrv tree_ignored_changes(Tree *tree, const TreeScan *scan, Writer writer, int64_t began_ms, GError **error);
