/* The course of a goal as a whole: what time does to it, its phase, its revisions and its end. Pure. */
#pragma once
#include "core/transition.h"

/* Why a task was released, in the journal. */
#define LEASE_EXPIRED "its lease expired"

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

/* The same for the tasks that a planner made before any work: no person's doing. */
void lifecycle_plan(Transition *transition, const Contract *planned);

/* Stores an outcome, with the violations that stand. `use` names a person's command, or is NULL. */
void lifecycle_end(Transition *transition, Outcome outcome, const char *reason, const char *use);

/* Notes the violations again, for a goal that ended while its agent was still at work. */
void lifecycle_note_violations(Transition *transition);
