/* What a driver does for a goal whose tasks come from a list. All work within a change that has looked at the tree. */
#pragma once
#include "goal/goal.h"
#include "intake/intake.h"

/*
 * Takes STEP_SET_ASIDE or STEP_MARK_DONE, and looks again. Only that look can fail: a list that cannot be written, or
 * changes that cannot be put back, draw a warning.
 */
MUST_CHECK bool list_step_take(Goal *goal, const Step *step, GError **error);

/* Takes each such step that is due: for the single steps, which have no command of their own for them. */
MUST_CHECK bool list_steps_take_due(Goal *goal, GError **error);

/* Amends the goal to `contract`, which was made from its list as that is now, and adopts the list. */
MUST_CHECK bool list_steps_amend(Goal *goal, const Contract *contract, const char *reason, GError **error);

/*
 * For the same command again, on a goal that is only loaded: amends it if the request's list has been edited. An edit
 * that an agent may have made is refused.
 */
MUST_CHECK bool list_steps_follow(Goal *goal, const Request *request, GError **error);
