/* --commit: a git commit for each checkpoint, whose trailers name the goal and the evidence. */
#pragma once
#include "goal/goal.h"

/*
 * Commits what the goal changed in a task's scope, or with NULL all that is left. The work is safe in the
 * tree either way, so a failure is only told.
 */
void commits_make(Goal *goal, const Task *task);
