/* The workers of rounds (core/rounds.h). None of this reads or writes the project's tree while a merge is judged. */
#pragma once

#include "runner/jobs.h"

/* Within a change, which has looked at the tree unless a merge is open: claims the task and starts its attempts. */
MUST_CHECK bool round_workers_begin(Jobs *jobs, const Task *task, GError **error);

/* For a job that has ended: charges it, keeps its work as a candidate and as a patch, commits, and dismisses it. */
MUST_CHECK bool round_workers_end(Job *job, GError **error);

/* Jobs.keep_busy: ends the workers that have finished, and gives their places to other tasks. */
MUST_CHECK bool round_workers_keep_busy(Jobs *jobs, GError **error);
