#include "core/verdict.h"

#include "base/text.h"
#include "core/transition.h"

#include <inttypes.h>

enum {
	CONFIRMATIONS = 2,
};

static Measure measure_of(const Predicate *predicate, const PredicateState *history, const CheckRun *run,
                          const RunOutput *output)
{
	const OutputReading *reading = &output->reading;
	Measure measure = { .by_metric = predicate->metric.pattern != NULL, .reporter = (char *)reading->reporter };
	if (reading->counts_tests) {
		measure.tests_run = reading->tests_run;
		measure.tests_passed = reading->tests_passed;
	}
	if (run->timed_out || run->unstarted)
		return measure;
	bool broke_before_its_tests = history->last_measure.tests_run > 0 && measure.tests_run == 0;
	if (measure.by_metric) {
		measure.known = output->has_metric;
		measure.micros = output->metric_micros;
	} else if (!broke_before_its_tests && (reading->has_failures || run->exit_code == 0)) {
		measure.known = true;
		measure.micros = run->exit_code ? reading->failures * MICROS : 0;
	}
	return measure;
}

static char *why_target_is_missed(const Metric *metric, const Measure *measure)
{
	if (!metric->has_target)
		return NULL;
	if (!measure->known)
		return g_strdup_printf("the output has no number that matches the metric's pattern, %s",
		                       metric->pattern);
	if (metric->maximize ? measure->micros >= metric->target_micros : measure->micros <= metric->target_micros)
		return NULL;
	return g_strdup_printf("the measure is %.15g, and has to be at %s %.15g", (double)measure->micros / MICROS,
	                       metric->maximize ? "least" : "most", (double)metric->target_micros / MICROS);
}

/* Why a run that exited 0 does not pass, or NULL. */
static char *shortfall(const Predicate *predicate, const PredicateState *history, const Measure *measure)
{
	if (predicate->count_tests && measure->tests_run < history->tests_expected)
		return g_strdup_printf("tests vanished: %" PRId64 " ran, but %" PRId64
		                       " ran in the goal's first evidence",
		                       measure->tests_run, history->tests_expected);
	return why_target_is_missed(&predicate->metric, measure);
}

static void set_signature(Evidence *evidence, const char *ending, const char *error_class)
{
	g_autofree char *whole = g_strjoin(":", evidence->predicate, ending, error_class, NULL);
	g_free(evidence->signature);
	evidence->signature = text_preview(whole, LINE_MAX_BYTES);
}

void verdict_add_run(const State *state, const Predicate *predicate, CheckRun *run, const RunOutput *output,
                     Evidence *evidence)
{
	const PredicateState *history = state_predicate(state, predicate);
	Measure measure = measure_of(predicate, history, run, output);
	g_autofree char *note = NULL;
	if (run->unstarted)
		note = text_preview(output->fault, LINE_MAX_BYTES);
	else if (run->timed_out)
		note = g_strdup_printf("it timed out after %g s", (double)predicate->timeout_ms / 1000);
	else if (run->exit_code == 0)
		note = shortfall(predicate, history, &measure);
	run->passed = run->exit_code == 0 && !note;
	record_list_add(&CHECK_RUN_RECORD, &evidence->runs, run);
	if (!run->passed || !evidence->signature)
		record_copy(&MEASURE_RECORD, &evidence->measure, &measure);
	if (run->passed)
		return;
	g_autofree char *ending = run->timed_out ? g_strdup("timeout") : g_strdup_printf("%" PRId64, run->exit_code);
	set_signature(evidence, ending, note && !run->timed_out ? note : output->reading.error_class);
	text_set(&evidence->note, note);
}

bool verdict_series_goes_on(const Predicate *predicate, const CheckRun *run, int64_t passes, int64_t left)
{
	bool out_of_reach = passes + left < predicate->required_passes;
	return !run->unstarted && !(run->timed_out && out_of_reach);
}

void verdict_end_series(const Predicate *predicate, int64_t passes, Evidence *evidence)
{
	evidence->passes += passes;
	evidence->required_passes += predicate->required_passes;
	evidence->status = passes >= predicate->required_passes ? EVIDENCE_PASSED : EVIDENCE_FAILED;
	if (evidence->status == EVIDENCE_PASSED) {
		text_set(&evidence->signature, NULL);
		text_set(&evidence->note, NULL);
	}
}

int verdict_confirmations(const State *state, const Predicate *predicate, const char *fingerprint)
{
	const PredicateState *history = state_predicate(state, predicate);
	bool confirmed_before =
	        history->evidence.status == EVIDENCE_PASSED && text_equal(history->evidence.fingerprint, fingerprint);
	return strings_contain(history->failed_on, fingerprint) && !confirmed_before ? CONFIRMATIONS : 0;
}

void verdict_mark_unstable(Evidence *evidence, char *const *paths)
{
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	g_autofree char *note = g_strdup_printf("the tree keeps changing while it is checked: %s. If that is only the "
	                                        "check's own output, untrack it and list it in scope.ignore (--ignore)",
	                                        named);
	evidence->status = EVIDENCE_UNSTABLE;
	set_signature(evidence, "unknown", "the tree keeps changing");
	text_set(&evidence->note, note);
}
