/* Progress and stalls: what ends an iteration well or badly. Pure. */
#pragma once
#include "core/transition.h"

/* Clears the goal's stalls, and those of `task` (or of no task, for NULL). */
void progress_made(Transition *transition, const Task *task, const char *what);

/* A person has lifted a blocker, which may have stood in the way of any task. */
void progress_by_person(Transition *transition, const char *what);

/* Adds a stall, and hands over or blocks a task that reaches max_task_stalls. `task` may be NULL. */
void progress_stalled(Transition *transition, const Task *task, const char *why);

/* Ends a pending delivery whose check failed or which broke the scope: a stall, unless it made progress. */
void progress_fail_delivery(Transition *transition, const Task *task, const char *signature);

/* To be called before a lease ends in any other way: a pending delivery that made no progress is a stall. */
void progress_drop_delivery(Transition *transition, const Task *task);

/* Takes the results (Evidence) of checks on one tree, credits progress, and ends the deliveries that failed. */
void progress_accept_evidence(Transition *transition, const GPtrArray *results);
