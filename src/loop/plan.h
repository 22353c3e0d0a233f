/* --plan: from a Planner's answer to a contract. */
#pragma once
#include "intake/intake.h"
#include "loop/options.h"

/* `contract` with the tasks of the answer; or NULL, and in `*fault` why the plan is refused. */
Contract *plan_read(const Contract *contract, const char *answer, bool changed_tree, const BaselineFacts *baseline,
                    char **fault);

/* Tells the tasks, and each command of the model's that waits for a person's approval. */
void plan_announce(const Contract *planned, const Observer *observer);

/* For `design`: asks the Planner, twice at most, with no goal. Its files lie in a temporary folder. */
Contract *plan_without_goal(const Contract *contract, const char *root, const BaselineFacts *baseline,
                            const RunOptions *options, GError **error);

/* Within a change, gives a goal the tasks in `answer`, and looks at the tree. A plan that is refused sets `*fault`. */
MUST_CHECK bool plan_take(Goal *goal, const char *answer, bool changed_tree, char **fault, GError **error);
