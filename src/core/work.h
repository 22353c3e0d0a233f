/* The life of a task: lease, delivery, checkpoint, retry, block. Each refusal says what to do next. Pure. */
#pragma once
#include "core/transition.h"

#define RUNNER_OWNER "runner"

enum {
	DEFAULT_LEASE_MINUTES = 30,
};

/* What work_claim() would say, but for holds and budgets. `error` may be NULL. */
bool work_is_claimable(const State *state, const Facts *facts, const Task *task, GError **error);

/* The part of that which depends on the `leased` tasks: their scopes, their resources and their number. */
bool work_fits_beside(const State *state, const Facts *facts, const Task *task, const GPtrArray *leased,
                      GError **error);

/* A lease of 0 lasts until it is released: a runner's. */
MUST_CHECK bool work_claim(Transition *transition, const Task *task, const char *owner, int64_t lease_ms,
                           GError **error);

/* Work that was done before its claim. */
typedef struct {
	const char *fingerprint; /* the tree as it found it; NULL for any but the present one */
	char *const *scope;      /* of the other tasks that it reached into */
} EarlierWork;

MUST_CHECK bool work_claim_begun(Transition *transition, const Task *task, const char *owner, int64_t lease_ms,
                                 const EarlierWork *earlier, GError **error);
MUST_CHECK bool work_heartbeat(Transition *transition, const Task *task, const char *owner, GError **error);

/* Refuses unless the goal is open and `owner` holds the task's lease. */
MUST_CHECK bool work_require_lease(const Transition *transition, const Task *task, const char *owner, GError **error);

/* Refuses if there is a `reason`, which is from core/budget.h and is freed. */
MUST_CHECK bool work_require_budget(char *reason, GError **error);

/* Ends a lease with nothing charged, and a pending delivery with it. */
void work_release(Transition *transition, const Task *task, const char *why);

/* Whether each task is reviewed, and this one has no approval for the present tree. */
bool work_awaits_review(const State *state, const Facts *facts, const Task *task);

/* Ask first, take the snapshot, then checkpoint. */
MUST_CHECK bool work_may_checkpoint(const Transition *transition, const Task *task, const char *owner, GError **error);
void work_checkpoint(Transition *transition, const Task *task, const char *snapshot);

/* Whether one more retry with this signature would block the task. */
bool work_retry_would_block(const State *state, const Task *task, const char *signature);
MUST_CHECK bool work_retry(Transition *transition, const Task *task, const char *signature, const char *action,
                           GError **error);

/* work_retry() for a task in any status. With the recoveries used up, it is left failed, and so the goal exhausted. */
void work_recover(Transition *transition, const Task *task, const char *signature, const char *action);

MUST_CHECK bool work_block(Transition *transition, const Task *task, const char *reason, char *const *needs_scope,
                           GError **error);

/* The task that answers for the goal as a whole: the last verified, else the first that can be worked on. */
const Task *work_last_task(const State *state);
void work_reopen(Transition *transition, const Task *task, const char *why, char *const *findings);

/* Ends the lease of a task whose checks failed without needing a retry, and tells whether it did. */
bool work_release_if_fell_short(Transition *transition, const Task *task);

/*
 * For violations that no attempt has just been failed for, since they came after a delivery or from a cleanup: fails
 * the pending delivery of `task`, or with NULL reopens the last task. False if there was nothing to fail.
 */
bool work_blame_violations(Transition *transition, const Task *task);
