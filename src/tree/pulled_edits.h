/* Brings colleagues' commits into the baseline while an agent may be at work, so that no snapshot says what they did.
 */
#pragma once

#include "tree/tree.h"

/* The lists are sorted, and never NULL. */
typedef struct {
	char *baseline; /* the new one, if anything was adopted */
	GStrv adopted;
	GStrv unclear; /* the baseline has other content for the lines that they changed, so these are left as they are
	                */
} PulledEdits;

void pulled_edits_clear(PulledEdits *edits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PulledEdits, pulled_edits_clear)

/*
 * Merges into the scan's baseline what colleagues changed between two commits (git/pulled.h). It is read from git, and
 * not from the work tree, so the goal's own changes to those files stay its own.
 */
MUST_CHECK bool tree_take_pulled_edits(Tree *tree, const TreeScan *scan, const char *old_commit, const char *new_commit,
                                       PulledEdits *edits, GError **error);
