/* Which of two trees is better, by their checks. Each is given as a list of Evidence, which may lack some checks. Pure.
 */
#pragma once

#include "state/facts.h"
#include "state/state.h"

/* The evidence (borrowed) that these predicates have for the present tree. A hidden check has no part in a rank. */
GPtrArray *rank_present(const State *state, const Facts *facts, const GPtrArray *predicates);

/* Why such a tree cannot be the best, as when it breaks a check that passed at the baseline; or NULL. */
char *rank_objection(const State *state, const GPtrArray *evidence);

/*
 * Positive if `one` is better, negative if `other` is, and else 0. Only the checks that both have count. The tree on
 * which more of them pass is better; else the one that has some measure better and none worse.
 */
int rank_compare(const Contract *contract, const GPtrArray *one, const GPtrArray *other);

/* Whether the metric has moved the right way, by more than the spread of either's runs. Both are known. */
bool rank_metric_gained(const Metric *metric, const Measure *before, const Measure *now);

/* For people: "1 of 2 checks pass, measure 43". */
char *rank_describe(const State *state, const GPtrArray *evidence);
