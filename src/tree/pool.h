/* Jobs that may add further jobs, done on the calling thread and, once there are enough, on helpers too. */
#pragma once
#include "base/error.h"

/* One thread's handle on the work. A thread does the job that it added last, first. */
typedef struct Crew Crew;

/* Does a job, and owns it. */
typedef void CrewTask(Crew *crew, void *job, void *data);

Crew *crew_new(CrewTask *task, void *data);
void crew_add(Crew *crew, void *job);

/* Tells of work done, in files looked at: threads start only when they would repay their start. */
void crew_count(Crew *crew, size_t files);

/* Returns when all jobs are done, and frees the crew. */
void crew_finish(Crew *crew);
