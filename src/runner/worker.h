/* A worker's attempt under a runner: in the project itself or, beside others, in a workspace of its own. */
#pragma once
#include "runner/jobs.h"

/*
 * Within a change that has looked at the tree: claims the task and starts its agent. A worker in the
 * project itself is also awaited and ended, since the tree cannot be judged while it is at work.
 */
MUST_CHECK bool worker_begin(Jobs *jobs, const Task *task, GError **error);

/* For a job that has ended: charges it, brings its work into the project, records it and dismisses it. */
MUST_CHECK bool worker_end(Job *job, GError **error);

/* Within a change. With --parallel it finds out, before a planner is paid for, whether a worktree can run the checks.
 */
MUST_CHECK bool worker_try_workspace(Jobs *jobs, GError **error);
