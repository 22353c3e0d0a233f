/*
 * The best tree that a goal has had (core/rank.h), and the ratchet that holds a runner's goal to it. Pure.
 *
 * A tree that a task was verified on is the best from then on, since checks cannot weigh finished tasks. So is, under
 * the ratchet, a tree that someone has changed between two attempts: only an attempt's own changes are ever undone.
 */
#pragma once

#include "core/next.h"
#include "core/transition.h"

/* Under --keep-best, or with a metric that has no end. */
bool best_has_ratchet(const State *state);

/* The evidence (borrowed) for the best tree. */
GPtrArray *best_evidence(const State *state);

/* Whether the present tree is better. Ask after new evidence; then take its snapshot, and call best_take(). */
bool best_is_beaten(const State *state, const Facts *facts);
void best_take(Transition *transition, const char *snapshot);

/* Whether an attempt that began on this fingerprint can be undone by a return to the best tree. */
bool best_is_origin_of(const State *state, const char *fingerprint);

/* False for results (Evidence) whose gains will not last, since their tree will be discarded. */
bool best_allows_progress(const State *state, const GPtrArray *results);

/* The ratchet's STEP_VERIFY, STEP_DISCARD or STEP_KEEP; else STEP_DONE. */
Step best_next_step(const State *state, const Facts *facts, bool is_before_work);

/* Why the present tree is discarded. */
char *best_why_discarded(const State *state, const Facts *facts);

/* Takes STEP_DISCARD. `snapshot` is the best tree's, with what a person has had adopted since. */
void best_discard(Transition *transition, const char *snapshot);

/* "that of iteration 3", or "that of the start". */
char *best_name(const State *state);

/* "the measure of lint went from 52 to 43 (-17.3%)", for the first check with a metric; NULL if that is not known. */
char *best_describe_gain(const State *state);
