#include "core/rank.h"

#include "base/text.h"
#include "core/evidence.h"

#include <inttypes.h>

GPtrArray *rank_present(const State *state, const Facts *facts, const GPtrArray *predicates)
{
	GPtrArray *evidence = g_ptr_array_new();
	EACH (const Predicate, predicate, predicates)
		if (!predicate->hidden && evidence_status(state, facts, predicate) != EVIDENCE_NONE)
			g_ptr_array_add(evidence, &state_predicate(state, predicate)->evidence);
	return evidence;
}

char *rank_objection(const State *state, const GPtrArray *evidence)
{
	EACH (const Evidence, result, evidence) {
		const PredicateState *check =
		        state_predicate(state, contract_predicate(state->contract, result->predicate));
		if (result->status == EVIDENCE_PASSED || !check->baseline.taken)
			continue;
		if (result->status == EVIDENCE_UNSTABLE)
			return g_strdup_printf("%s gives no answer on it", result->predicate);
		/* A check that only missed its target had passed in all else. */
		bool began_to_crash = result->measure.by_metric && result->exit_code && !check->baseline.exit_code;
		if (!check->baseline.failed || began_to_crash)
			return g_strdup_printf("it breaks %s", result->predicate);
		bool counts_tests = contract_predicate(state->contract, result->predicate)->count_tests;
		if (counts_tests && result->measure.tests_run < check->tests_expected)
			return g_strdup_printf("%s runs fewer tests than at the baseline", result->predicate);
	}
	return NULL;
}

bool rank_metric_gained(const Metric *metric, const Measure *before, const Measure *now)
{
	double gain = (double)now->micros - (double)before->micros;
	return (metric->maximize ? gain : -gain) > (double)MAX(before->spread_micros, now->spread_micros);
}

static bool measures_better(const Predicate *predicate, const Evidence *one, const Evidence *other)
{
	const Measure *ours = &one->measure, *theirs = &other->measure;
	if (predicate->metric.pattern)
		return ours->known && (!theirs->known || rank_metric_gained(&predicate->metric, theirs, ours));
	if (one->status == EVIDENCE_PASSED || other->status == EVIDENCE_PASSED)
		return other->status != EVIDENCE_PASSED;
	if (ours->tests_passed != theirs->tests_passed)
		return ours->tests_passed > theirs->tests_passed;
	if (ours->broke != theirs->broke)
		return theirs->broke;
	if (ours->build_errors && theirs->build_errors)
		return ours->build_errors < theirs->build_errors;
	return ours->known && theirs->known && ours->micros < theirs->micros && ours->tests_run >= theirs->tests_run;
}

static const Evidence *find_evidence(const GPtrArray *evidence, const char *predicate)
{
	EACH (const Evidence, result, evidence)
		if (result->status && text_equal(result->predicate, predicate))
			return result;
	return NULL;
}

int rank_compare(const Contract *contract, const GPtrArray *one, const GPtrArray *other)
{
	int passes = 0;
	bool has_better = false, has_worse = false;
	EACH (const Evidence, ours, one) {
		const Evidence *theirs = find_evidence(other, ours->predicate);
		const Predicate *predicate = contract_predicate(contract, ours->predicate);
		if (!theirs || !predicate)
			continue;
		passes += (ours->status == EVIDENCE_PASSED) - (theirs->status == EVIDENCE_PASSED);
		has_better |= measures_better(predicate, ours, theirs);
		has_worse |= measures_better(predicate, theirs, ours);
	}
	return passes ? passes : has_better - has_worse;
}

char *rank_describe(const State *state, const GPtrArray *evidence)
{
	GString *text = g_string_new(NULL);
	int64_t passing = 0, failures = 0, tests_run = 0, tests_passed = 0;
	const Measure *metric = NULL;
	EACH (const Evidence, result, evidence) {
		const Measure *measure = &result->measure;
		passing += result->status == EVIDENCE_PASSED;
		tests_run += measure->tests_run;
		tests_passed += measure->tests_passed;
		if (!measure->by_metric)
			failures += measure->micros / MICROS;
		else if (measure->known && !metric)
			metric = measure;
	}
	if (metric)
		g_string_append_printf(text, ", measure %.15g", (double)metric->micros / MICROS);
	if (metric && metric->spread_micros)
		g_string_append_printf(text, " (spread %.15g)", (double)metric->spread_micros / MICROS);
	if (tests_run)
		g_string_append_printf(text, ", %" PRId64 " of %" PRId64 " tests pass", tests_passed, tests_run);
	else if (failures)
		g_string_append_printf(text, ", %" PRId64 " failing", failures);
	if (state->contract->predicates->len > 1 && evidence->len > 1)
		g_string_append_printf(text, ", %" PRId64 " of %u checks pass", passing, evidence->len);
	if (!text->len)
		g_string_append(text, passing ? ", the check passes" : ", no check passes");
	return g_string_free(g_string_erase(text, 0, strlen(", ")), false);
}
