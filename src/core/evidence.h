/* The rules of evidence: what it says about the present tree. What follows from it is in core/progress.h. Pure.
 */
#pragma once
#include "core/transition.h"

/* Whether the status agrees with the runs and the quorum. */
bool evidence_is_consistent(const Evidence *evidence);

/* What is known of the present tree: EVIDENCE_NONE unless the evidence is trusted and for this fingerprint. */
EvidenceStatus evidence_status(const State *state, const Facts *facts, const Predicate *predicate);

/* Whether all the predicates pass on the present tree (or one does, where that suffices). */
bool evidence_satisfies_goal(const State *state, const Facts *facts);

/* False behind a closed approval gate, and for a hidden check until all the others pass. */
bool evidence_may_be_taken(const State *state, const Facts *facts, const Predicate *predicate);

bool evidence_began_after_delivery(const Evidence *evidence, const TaskState *task);

/* Whether the predicate passes on the present tree, in a run that began after the task's delivery. */
bool evidence_covers_delivery(const State *state, const Facts *facts, const Task *task, const Predicate *predicate);

/* The predicates that are not freshly passed, or whose pass is older than a delivery that waits for them. */
GPtrArray *evidence_wanted(const State *state, const Facts *facts);
