/* A new goal's first steps: the snapshot, the checks before any work, and the contract that follows from them. */
#pragma once
#include "goal/goal.h"
#include "intake/intake.h"

/*
 * A draft that is ready for project_publish(); hold the project's lock, and discard the draft on a failure.
 * A check that cannot start, or leaves the tree restless, is EXIT_USAGE.
 */
Goal *baseline_draft(const Request *request, const char *root, const char *goal_id, bool runs_checks,
                     const Observer *observer, GError **error);

/* Writes the goal's readable prd.md, from its contract as it stands. */
MUST_CHECK bool baseline_write_prd(const Goal *goal, GError **error);

/* Tells of each pattern of known failures that matches no test of any check's baseline. */
void baseline_warn_of_known_failures(const Goal *goal);
