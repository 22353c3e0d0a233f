/*
 * The calls that cost tokens and time but no iteration: review, cleanup and planning. Each is made within
 * a change that has looked at the tree, and leaves one. A call that does not count is made once more at
 * the next step, and then the goal is paused for a person.
 */
#pragma once
#include "runner/jobs.h"

/* Of a task, or with NULL of the whole goal. */
MUST_CHECK bool aside_review(Team *team, const Task *task, GError **error);

MUST_CHECK bool aside_clean_up(Team *team, GError **error);

/* Makes the Planner's tasks the contract's next revision. */
MUST_CHECK bool aside_plan(Team *team, GError **error);
