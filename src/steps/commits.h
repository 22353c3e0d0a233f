/* --commit: a git commit for each checkpoint, through the user's hooks. */
#pragma once
#include "goal/goal.h"

/*
 * Takes STEP_COMMIT: commits a task's work, or with NULL all that is left. Call it within a change that has looked.
 * It stores that change and holds no lock while the hooks run, and ends within a new one. The work is safe in the tree
 * either way, so git's failure is only journaled and told. False is a failure of the state, or "interrupted".
 */
MUST_CHECK bool commits_make(Goal *goal, const Task *task, GError **error);

/* Takes each such step that is due, for the single commands. */
MUST_CHECK bool commits_make_due(Goal *goal, GError **error);
