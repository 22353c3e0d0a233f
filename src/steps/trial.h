/* Checks that run outside the project's own tree, and whether a new workspace does as well as the checkout. */
#pragma once
#include "goal/goal.h"

/* One check's result there. It is never stored as evidence, which is about the project's own tree. */
typedef struct {
	Evidence evidence;
	char *excerpt; /* of its log; NULL for a hidden check */
} Trial;

void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* Runs the check in a workspace that has been scanned, and tells the observer, beginning with `where`. */
MUST_CHECK bool trial_run(Goal *goal, Workspace *workspace, const Predicate *predicate, const char *where, Trial *trial,
                          GError **error);

/* " It lacks these files that git ignores: a, b." for the worktree's project at `root`; empty if it lacks none. */
char *trial_describe_lacking(const char *checkout, const char *root);

/*
 * Runs the checks in a copy of the project, before any work. One that does worse than by the goal's own evidence is
 * EXIT_USAGE, "worktree-fails", with what to add.
 */
MUST_CHECK bool trial_of_copy(Goal *goal, Workspace *copy, GError **error);

/*
 * The same for a goal that has just been made in a worktree of `checkout`. A check that failed runs in the checkout
 * too, unless it reported its failures in the usual way and the worktree lacks nothing.
 */
MUST_CHECK bool trial_of_goal_worktree(Goal *goal, const char *checkout, GError **error);
