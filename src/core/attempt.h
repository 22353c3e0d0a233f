/*
 * The life of an attempt (state/state.h). However it was driven, and whatever its role, it ends in attempt_end(), which
 * derives all that follows: the iteration, a stall, a retry, a signoff, new tasks or a pause. Pure.
 */
#pragma once

#include "core/transition.h"

typedef enum {
	DRIVER_STEPS, /* single commands, which can be refused and given again */
	DRIVER_RUNNER,
	DRIVER_SESSION,
} Driver;

typedef enum {
	ATTEMPT_FINISHED,    /* with a delivery, a verdict, a cleanup or a plan */
	ATTEMPT_NO_PROGRESS, /* by the worker's own word */
	ATTEMPT_FAILED,      /* a worker's, with a signature */
	ATTEMPT_UNANSWERED,  /* another role's, which did not give what it was asked for */
	ATTEMPT_INTERRUPTED, /* by a signal, an outcome or its runner's death */
	ATTEMPT_UNUSED,      /* its agent did not start, or its model could not be used: it is no iteration */
} AttemptEnding;

/* What a driver saw of an attempt. All of it is borrowed. */
typedef struct {
	Driver driver;
	Role role;
	const Task *task; /* for a reviewer, NULL means the task that waits for one, else the whole goal */
	int64_t attempt;  /* its id; 0 for the one that belongs to the task's lease or to the role */
	AttemptEnding ending;
	const char *by;    /* the lease's owner, or who signs. A runner and a session may leave the owner NULL. */
	Usage usage;       /* what has not been charged yet */
	const char *text;  /* what was tried, or why it is unanswered or unused; or NULL */
	int64_t inbox_seq; /* the last message that its prompt carried */

	const char *signature;        /* for ATTEMPT_FAILED */
	char *const *artifacts;       /* a worker's */
	const char *snapshot, *patch; /* of its workspace, for a worker in a round (core/rounds.h) */
	bool approve;                 /* a reviewer's */
	char *const *findings;
	const Contract *plan; /* a planner's */
} AttemptReport;

/*
 * Journals a runner's call, by the agent whose turn it is (core/chain.h), and returns the attempt that it is for. A
 * worker's task has to be claimed first. `snapshot` is what the attempt's own workspace was made from, or NULL.
 */
const Attempt *attempt_start_call(Transition *transition, Role role, const Task *task, const char *snapshot);

/* For a call that no agent can make now (chain_has_agent()): holds the goal, or goes without an optional review. */
void attempt_postpone(Transition *transition, Role role, const Task *task);

/* How the process of such a call ended. All of it is borrowed. */
typedef struct {
	Usage usage;
	int64_t duration_ms;
	const char *ending; /* "finished", "failed: CAUSE", "was stopped: WHY" */
	bool failed;        /* by itself, or by running out of time */
	const char *last_words;
	char *const *denied_tools;
} CallEnd;

/* Charges what that call spent, at once: the rest of an ending can take time, and be cut short. */
void attempt_charge_call(Transition *transition, int64_t attempt, const CallEnd *end);

/*
 * Whether a worker that its model's limit cut off may have finished all the same: it has changed the tree, within the
 * scope, and a check of its task was failing. If they all pass now, its work is a delivery.
 */
bool attempt_may_be_complete(const Transition *transition, int64_t attempt);

/* It needs the tree's facts, but for an attempt that was interrupted, unused or in a round. Those are never refused. */
MUST_CHECK bool attempt_end(Transition *transition, const AttemptReport *report, GError **error);
