/* --plan: from a Planner's answer to a contract. */
#pragma once

#include "core/attempt.h"
#include "goal/goal.h"
#include "intake/intake.h"

/* `contract` with the tasks of the answer; or NULL, and in `*fault` why the plan is refused. */
Contract *plan_read(const Contract *contract, const char *answer, const BaselineFacts *baseline, char **fault);

/*
 * Within a change that has looked at the tree, ends a planner's attempt with its answer, and leaves such a change. A
 * faulty plan that is given by hand is EXIT_USAGE; a runner's does not count.
 */
MUST_CHECK bool plan_end(Goal *goal, Driver driver, int64_t attempt, const char *answer, GError **error);
