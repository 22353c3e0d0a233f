/* A goal as JSON: what `status --json` prints, and all that a view knows beside the events. Keys are only ever added.
 */
#pragma once
#include "goal/goal.h"

/*
 * From the last look. Without a look it reads no tree: "fingerprint" and "next" are then null, "changes"
 * and "violations" are empty, and every predicate is unknown, with its last evidence beside it.
 * "suspects" is null until the goal has ended or needs a person, for it takes a diff.
 */
json_t *goal_status(Goal *goal);

/* The doubts of the last look, each {"path", "check", "reason"}. */
json_t *status_of_suspects(Goal *goal, GError **error);

json_t *status_of_evidence(const Goal *goal, const Predicate *predicate, const Evidence *evidence);

/* TreeDiff as {"path", "kind", "binary", "added_lines", "removed_lines"}, and "patch" if that is wanted. */
json_t *status_of_diffs(const GPtrArray *diffs, bool with_patches);
