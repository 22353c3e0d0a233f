/* Whether a check passed: each run from how it ended and what its output said, and the runs together. Pure. */
#pragma once

#include "core/tests_first.h"
#include "output/output.h"
#include "state/state.h"

/* What was read of one run. */
typedef struct {
	OutputReading reading;
	bool has_metric; /* the predicate's pattern matched */
	int64_t metric_micros;
	const char *fault;     /* why the command could not start, or why its results cannot be read; or NULL */
	RecentChanges changes; /* only where tests_first_is_at_work() */
} RunOutput;

/*
 * Decides whether `run` passed, and adds it to the evidence, which describes its last failed run, else its last. What
 * makes a pass less than it looks goes into the evidence's doubts. Set evidence->at_baseline first.
 */
void verdict_add_run(const State *state, const Predicate *predicate, CheckRun *run, const RunOutput *output,
                     Evidence *evidence);

/* Whether the runs that are `left` of a series with `passes` so far are worth making, after this one. */
bool verdict_series_goes_on(const Predicate *predicate, const CheckRun *run, int64_t passes, int64_t left);

/* Sets the evidence's status by the quorum of a series that has just ended with `passes`. */
void verdict_end_series(const Predicate *predicate, int64_t passes, Evidence *evidence);

/* How many more series have to pass before a pass counts: none, unless the check has failed on this very tree. */
int verdict_confirmations(const State *state, const Predicate *predicate, const char *fingerprint);

/* Completes evidence that has its fingerprint: a pass of a check that has also failed on that tree is a doubt. */
void verdict_finish(const State *state, const Predicate *predicate, Evidence *evidence);

/* Whether a check does worse in `there` than in `here`, on the same files: the sign of a workspace that lacks
 * something. */
bool verdict_is_worse(const Evidence *there, const Evidence *here);

/* Whether something fails in `trial` that did not at the check's baseline, and that passes in its newest evidence. */
bool verdict_fails_anew(const State *state, const Predicate *predicate, const Evidence *trial);

/* Turns evidence into the finding that the tree would not stay still, because of `paths`. */
void verdict_mark_unstable(Evidence *evidence, char *const *paths);
