/*
 * Settling an iteration, for the runner and for the Stop hook alike:
 *
 *	settle_attempt()    scope, record
 *	settle_advance()    verify, checkpoint or retry, decide
 *
 * Both work within a change that has looked at the tree, and leave the last commit to the caller.
 */
#pragma once
#include "goal/goal.h"

/* Zeroed, it is the default. */
typedef struct {
	bool restores_violations; /* --on-violation restore */
	bool commits;             /* --commit */
} Settling;

typedef struct {
	const Task *task;    /* active: it is recorded for its owner */
	Usage usage;         /* what has not been charged yet */
	const char *summary; /* what the agent said it did, or NULL */
	int64_t call;        /* the runner's call, or 0 */
	int64_t inbox_seq;   /* from prompt_for_worker() */
} Attempt;

/* Records a delivery; or, with a violation, a failure, whose diff it keeps. */
MUST_CHECK bool settle_attempt(Goal *goal, const Attempt *attempt, GError **error);

/*
 * Takes each step that needs no agent and no person, and gives the first that does. STEP_CLAIM, STEP_WORK
 * and STEP_RESTORE all mean that a worker is to take `step->task`; after an outcome it is STEP_DONE.
 * Checks commit what came before them, and may fail as check_was_interrupted(), with the lock released.
 */
MUST_CHECK bool settle_advance(Goal *goal, const Settling *settling, Step *step, GError **error);

/* Pauses the goal for a person, unless it has ended or needs one already. */
void settle_pause(Goal *goal, const char *format, ...) G_GNUC_PRINTF(2, 3);
