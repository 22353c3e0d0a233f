/* --plan: from a Planner's answer to a contract. */
#pragma once
#include "intake/intake.h"
#include "runner/runner_setup.h"

/* For `design`: asks the Planner, twice at most, with no goal. Its files lie in a temporary folder. */
Contract *plan_without_goal(const Contract *contract, const char *root, const BaselineFacts *baseline,
                            const RunOptions *options, GError **error);

/* Within a change, gives a goal the tasks in `answer`, and looks at the tree. A plan that is refused sets `*fault`. */
MUST_CHECK bool plan_take(Goal *goal, const char *answer, bool changed_tree, char **fault, GError **error);
