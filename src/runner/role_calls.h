/*
 * The attempts that cost tokens and time but no iteration: review, cleanup and planning. Each is made within a change
 * that has looked at the tree, and leaves one.
 */
#pragma once

#include "runner/jobs.h"

/* Of a task, or with NULL of the whole goal. */
MUST_CHECK bool role_call_review(Jobs *jobs, const Task *task, GError **error);
MUST_CHECK bool role_call_cleanup(Jobs *jobs, GError **error);
MUST_CHECK bool role_call_plan(Jobs *jobs, GError **error);
