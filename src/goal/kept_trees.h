/* The trees of a goal's attempts, and the best of them (core/best.h). Each function needs a look at the tree. */
#pragma once

#include "goal/goal.h"

/*
 * Before a worker's attempt in the project is ended: gives the facts a snapshot. The ratchet rests on it, so there it
 * is synced, and a failure is an error. Otherwise a failure is told, and the attempt goes without.
 */
MUST_CHECK bool kept_trees_note_attempt(Goal *goal, GError **error);

/* After new evidence, or for STEP_KEEP: the present tree becomes the best. A failure is as above. */
MUST_CHECK bool kept_trees_take_best(Goal *goal, GError **error);

/* The best tree's snapshot, with the changes that a person has had adopted between it and the last attempt. */
char *kept_trees_best(Goal *goal, GError **error);

/* What `restore --best` did. */
typedef struct {
	GStrv restored;
	GStrv left;    /* these differ from the best tree still, since they have been changed after the last attempt */
	char *kept_in; /* the folder that holds what was replaced, from the root */
} BestRestored;

void best_restored_clear(BestRestored *restored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BestRestored, best_restored_clear)

/* Within a change: undoes what attempts did after the best. It fails if there is no best tree. */
MUST_CHECK bool kept_trees_restore_best(Goal *goal, BestRestored *restored, GError **error);

/* TreeDiff of the tree that an iteration left, against the baseline of its time. It reads the journal, and no tree. */
GPtrArray *kept_trees_diff(Goal *goal, int64_t iteration, GError **error);

/* The status's "best", or null. */
json_t *kept_trees_status(const Goal *goal);
