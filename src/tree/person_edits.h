/*
 * Tells a person's changes from the goal's. When the last agent stops, a snapshot marks the start of a quiet period.
 * Whatever differs from it later is the person's: a file that only they changed joins the baseline, and so do their
 * lines in a file that the goal had changed too, if a three-way merge can separate the two.
 */
#pragma once
#include "git/queries.h"
#include "tree/tree.h"

/* Keeps the scanned tree, and what git ignores in it, and returns the snapshot's id. */
char *tree_mark_quiet(Tree *tree, const TreeScan *scan, GError **error);

/* The scan's changes that the goal had no part in at the quiet period's start; sorted. It reads no file. */
GStrv tree_changes_by_person(Tree *tree, const TreeScan *scan, const char *quiet, GError **error);

typedef struct {
	const char *snapshot;    /* of tree_mark_quiet() */
	const char *old_commit;  /* HEAD at that time, or NULL */
	const char *new_commit;  /* HEAD now, or NULL */
	char *const *violations; /* the scan's: the goal's part of such a file is never adopted */
	bool notes_user_work;    /* in tree/authors.h, for a goal that commits */
} QuietFacts;

/* All lists are sorted, and never NULL. */
typedef struct {
	char *baseline; /* the new one; it may differ though no path was adopted */
	GStrv adopted;
	GStrv replaced;   /* those of them that were adopted whole, over a committed change of the goal's */
	GStrv shared;     /* both changed the same lines, so the file stays the goal's change */
	GStrv conflicted; /* likewise, but in a commit or in a violation. With any, nothing else is done. */
} PersonEdits;

void person_edits_clear(PersonEdits *edits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PersonEdits, person_edits_clear)

/* It may scan the tree again. Files that git has come to ignore since the quiet period's start stay ignored from now
 * on. */
MUST_CHECK bool tree_take_person_edits(Tree *tree, const TreeScan *scan, const QuietFacts *quiet, PersonEdits *edits,
                                       GError **error);

/* Of the scan's changes and the `ignored` files, those made after this time, by the file system's word; sorted. */
GStrv tree_changes_after(const Tree *tree, const TreeScan *scan, char *const *ignored, int64_t time_ms);
