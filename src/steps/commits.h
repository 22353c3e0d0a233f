/* --commit: a git commit for each checkpoint, whose trailers name the goal and the evidence. */
#pragma once
#include "goal/goal.h"

/*
 * Takes STEP_COMMIT: commits what the goal changed in a task's scope, or with NULL all that is left. The work is safe
 * in the tree either way, so a failure is only journaled and told.
 */
void commits_make(Goal *goal, const Task *task);

/* Takes each such step that is due, for the single commands. */
void commits_make_due(Goal *goal);
