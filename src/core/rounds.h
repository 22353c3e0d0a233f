/*
 * Rounds: how a runner works under --best-of and --optimistic. Pure.
 *
 * A round is one or more attempts at a task, made at once, each in a workspace of its own. What one makes is a
 * candidate. Candidates are merged into the project's tree one at a time, and judged there like any delivery, so that
 * all evidence is about the project's own tree:
 *
 *	STEP_MERGE      the next candidate goes in, unless it conflicts
 *	...             its checks, its review, its checkpoint, and the goal's gates
 *	STEP_ACCEPT     it stays and the round is over, or
 *	STEP_TAKE_OUT   the tree is as before
 *
 * A round of several attempts is a race, and each merge in it is a trial: a failure there is no stall and needs no
 * retry. If no trial wins, the best of them is merged once more, as the round's one delivery.
 */
#pragma once

#include "core/attempt.h"
#include "core/next.h"
#include "state/round_state.h"

/* How many attempts a round that began now would make; at least 1. */
int64_t rounds_size(const State *state, const Task *task);

/* For a task that has just been claimed. Its first call has to start in the same change. */
void rounds_begin(Transition *transition, const Task *task, const char *origin, int64_t size);

/* Whether one more call may start in the task's round. */
bool rounds_may_call(const State *state, const Facts *facts, const Task *task);

/* For attempt_end(). */
void rounds_record(Transition *transition, const AttemptReport *report, const Attempt *attempt);

/* While a candidate is in the tree: STEP_ACCEPT or STEP_TAKE_OUT, or STEP_DONE as long as it is being judged. */
Step rounds_settle_step(const State *state, const Facts *facts, bool gates_remain);

/* STEP_MERGE if a candidate's turn has come; else STEP_DONE. */
Step rounds_merge_step(const State *state);
const Candidate *rounds_next_candidate(const State *state, const Task *task);

/* The two ends of STEP_MERGE. `before` and `after` are snapshots of the project. */
void rounds_merge(Transition *transition, const Task *task, const char *before, const char *after);
void rounds_conflict(Transition *transition, const Task *task, char *const *paths);

void rounds_accept(Transition *transition);

/* Returns why, for people. */
char *rounds_take_out(Transition *transition);

/* Ends STEP_SWITCH. `left` are the files that stay as someone changed them; `fault` is why nothing was done, or NULL.
 */
void rounds_switched(Transition *transition, char *const *left, const char *fault);

/* For lifecycle_upkeep(): ends the rounds that have nothing left to try. */
void rounds_upkeep(Transition *transition);
