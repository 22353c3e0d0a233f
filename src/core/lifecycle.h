/* The life of a goal as a whole: what time does to it, its phase, its revisions and its end. Pure. */
#pragma once
#include "core/transition.h"

/* The first event of a goal. `request_key` and `baseline` are NULL for a trial that is never stored. */
void lifecycle_create(Transition *transition, const Contract *contract, const char *root, const char *request_key,
                      const char *baseline);

/* Notes that a person started it with --fresh. */
void lifecycle_mark_fresh(Transition *transition);

void lifecycle_runner_started(Transition *transition, const RunOptions *options, char *const *chain,
                              const char *reviewer);

/* Does nothing if no runner has started since the last one stopped. */
void lifecycle_runner_stopped(Transition *transition, bool died);

/*
 * Emits what follows from the facts alone: waits that are over, leases that expired, a window that
 * grows, tasks that a failing predicate reopens. Call it before any other rule, and before next_step().
 */
void lifecycle_upkeep(Transition *transition);

/* Sets a live phase by any of its spellings. */
MUST_CHECK bool lifecycle_set_phase(Transition *transition, const char *name, GError **error);

/* Makes `baseline`, which has the present content of `paths`, the baseline. `use` names the person's command. */
void lifecycle_adopt(Transition *transition, char *const *paths, const char *baseline, const char *use);

/* A new revision of the contract. It reopens an exhausted or blocked goal, and forgets the facts of the tree. */
MUST_CHECK bool lifecycle_amend(Transition *transition, const Contract *contract, const char *reason, GError **error);

/* Whether the goal still has its first tasks, and no work on them has begun. */
bool lifecycle_may_plan(const State *state);

/* The same for the tasks that a planner made before any work: no person's doing. */
void lifecycle_plan(Transition *transition, const Contract *planned);

/* Stores an outcome, with the violations that stand. `use` names a person's command, or is NULL. */
void lifecycle_end(Transition *transition, Outcome outcome, const char *reason, const char *use);

/* Notes the violations again, for a goal that ended while its agent was still at work. */
void lifecycle_note_violations(Transition *transition);

/* The baseline's content of `paths` was put back, and what it replaced is in the goal's folder under `kept_in`. */
void lifecycle_restored(Transition *transition, char *const *paths, const char *kept_in);

/* Violations could not be put back. They are left to a worker until the tree changes. */
void lifecycle_restore_failed(Transition *transition, const char *why);

/* Copies were kept of files that may hold a person's work, which the baseline does not. */
void lifecycle_kept(Transition *transition, char *const *paths, const char *why);

/* A person says that the project now lies at `root`. Nothing else changes, whatever the outcome. */
void lifecycle_moved(Transition *transition, const char *root);
