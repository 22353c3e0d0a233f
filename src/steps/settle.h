/*
 * Settling an iteration, for the runner and for the Stop hook alike:
 *
 *	settle_show_violations()   once a worker's attempt has ended (core/attempt.h)
 *	settle_advance()           put back, verify, checkpoint, commit or retry, decide
 *
 * Both work within a change that has looked at the tree, and leave the last commit to the caller.
 */
#pragma once

#include "goal/goal.h"

/* If the tree has violations, tells of them and keeps their diff: beside the files of `call`, or with 0 by iteration.
 */
MUST_CHECK bool settle_show_violations(Goal *goal, int64_t call, GError **error);

/*
 * Takes each step that needs no agent and no person, and gives the first that does. STEP_CLAIM, STEP_WORK
 * and STEP_RESTORE all mean that a worker is to take `step->task`; after an outcome it is STEP_DONE.
 * Checks commit what came before them, and may fail as check_was_interrupted(), with the lock released.
 */
MUST_CHECK bool settle_advance(Goal *goal, Step *step, GError **error);

/* holds_pause(), and tells of it. */
void settle_pause(Goal *goal, const char *format, ...) G_GNUC_PRINTF(2, 3);
