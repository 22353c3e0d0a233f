/*
 * A work-stealing thread pool for jobs that may add further jobs. The calling thread works too, and
 * others start only once there is enough work, so a small tree pays for none.
 */
#pragma once
#include "base/error.h"

/* One thread's handle on the pool. A thread does the job that it added last, first. */
typedef struct PoolThread PoolThread;

/* Does a job, and owns it. */
typedef void PoolTask(PoolThread *thread, void *job, void *data);

/* Returns the calling thread's handle. */
PoolThread *thread_pool_new(PoolTask *task, void *data);
void thread_pool_add(PoolThread *thread, void *job);

/* Reports work done, in files looked at. The total decides when further threads start. */
void thread_pool_count_work(PoolThread *thread, size_t files);

/* Returns when all jobs are done, and frees the pool. */
void thread_pool_finish(PoolThread *thread);
