/* Running one predicate's command into evidence: its runs, their quorum, the log and the signature. */
#pragma once
#include "goal/goal.h"

/*
 * Runs the predicate in a workspace that has been scanned, with the state unlocked, and scans it again afterwards. For
 * the project's own, the goal's facts are outdated until goal_look(). A pass that moved the tree, or on a tree where
 * the check had failed, has to repeat. `*log` is the caller's to store.
 *
 * A check that fails or cannot start is no error. A cancel, a signal or the observer calling it off is:
 * EXIT_REFUSED, "interrupted".
 */
MUST_CHECK bool check_run(Goal *goal, Workspace *workspace, const Predicate *predicate, Evidence *evidence,
                          GString **log, GError **error);

bool check_was_interrupted(const GError *error);
