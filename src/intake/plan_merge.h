/* Tasks that could only pass together become one. Pure. */
#pragma once
#include "intake/intake.h"

enum {
	PLAN_MAX_TASKS = 200,
};

/*
 * The tasks of `plan`, merged. Its first `goal_check_count` predicates are the goal's own, of which
 * `baseline` says which fail (NULL: all); the rest were proposed, and are taken to fail.
 */
json_t *plan_merge(const Contract *plan, size_t goal_check_count, const BaselineFacts *baseline);
