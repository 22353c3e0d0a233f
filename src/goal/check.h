/* Running one predicate's command into evidence: its runs, their quorum, the log and the signature. */
#pragma once
#include "goal/goal.h"

/*
 * Runs the predicate with the state unlocked, from the tree of goal->scan, and leaves in goal->scan the
 * tree after it; the facts are outdated until goal_look(). A pass that moved the tree, or on a tree
 * where the check had failed, has to repeat. `*log` is the caller's to store.
 *
 * A check that fails or cannot start is no error. A cancel, a signal or the observer calling it off is:
 * EXIT_REFUSED, "interrupted".
 */
MUST_CHECK bool check_run(Goal *goal, const Predicate *predicate, Evidence *evidence, GString **log, GError **error);

/* Turns evidence into the finding that the tree would not stay still, because of `paths`. */
void check_mark_unstable(Evidence *evidence, char *const *paths);

bool check_was_interrupted(const GError *error);
