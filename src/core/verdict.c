#include "core/verdict.h"

#include "base/text.h"
#include "core/known_failures.h"
#include "core/transition.h"

#include <inttypes.h>

enum {
	CONFIRMATIONS = 2,
	KEPT_NAMES = 50, /* of the failing tests, in all evidence but the first */
};

/* One run, and what is held against it. */
typedef struct {
	const State *state;
	const Gates *gates;
	const Predicate *predicate;
	const PredicateState *history;
	const CheckRun *run;
	const OutputReading *reading;
	const RecentChanges *changes;
	bool is_baseline; /* the first evidence, before any change */
	Measure measure;
	bool tolerated;   /* tests failed, but only known ones */
	bool awaits_code; /* or only those that were written first */
	char *note;       /* why it fails, where the exit code does not say */
	GStrv doubts;
} Judgement;

static void judgement_clear(Judgement *judgement)
{
	g_free(judgement->note);
	g_strfreev(judgement->doubts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judgement, judgement_clear)

/* Takes `text`. The first reason stands. */
static void refuse(Judgement *judgement, char *text)
{
	if (judgement->note)
		g_free(text);
	else
		judgement->note = text;
}

/* Takes `text`. */
static void doubt(Judgement *judgement, char *text)
{
	strings_add(&judgement->doubts, text);
	g_free(text);
}

/* Where no reviewer could weigh it, a doubt of this kind is a failure. */
static void doubt_if(Judgement *judgement, bool is_reviewed, char *text)
{
	if (is_reviewed)
		doubt(judgement, text);
	else
		refuse(judgement, text);
}

static bool rests_on_review(const Gates *gates)
{
	return gates->review == REVIEW_FINAL || gates->review == REVIEW_EACH_TASK;
}

static Measure measure_of(const Predicate *predicate, const PredicateState *history, const CheckRun *run,
                          const RunOutput *output)
{
	const OutputReading *reading = &output->reading;
	Measure measure = { .by_metric = predicate->metric.pattern != NULL, .reporter = (char *)reading->reporter };
	if (reading->counts_tests) {
		measure.tests_run = reading->tests_run;
		measure.tests_passed = reading->tests_passed;
		measure.tests_skipped = reading->tests_skipped;
	}
	measure.broke = reading->broke;
	measure.build_errors = reading->build_errors;
	measure.summary_expected = reading->summary_expected;
	measure.stopped_early = reading->stopped_early;
	if (run->timed_out || run->unstarted)
		return measure;
	bool broke_before_its_tests = history->last_measure.tests_run > 0 && measure.tests_run == 0;
	if (measure.by_metric) {
		measure.known = output->has_metric;
		measure.micros = output->metric_micros;
	} else if (!broke_before_its_tests && (reading->has_failures || run->exit_code == 0)) {
		measure.known = true;
		if (run->exit_code || reading->summary_fails)
			measure.micros = reading->failures * MICROS;
	}
	return measure;
}

static void check_target(Judgement *judgement)
{
	const Metric *metric = &judgement->predicate->metric;
	Measure *measure = &judgement->measure;
	if (!metric->has_target && !metric->is_open_ended)
		return;
	bool wants_none = metric->has_target && !metric->maximize && metric->target_micros == 0;
	bool fell_silent = !measure->known && judgement->history->last_measure.known;
	if (wants_none && fell_silent && judgement->gates->review != REVIEW_NONE) {
		measure->known = true;
		measure->micros = 0;
		doubt(judgement,
		      g_strdup("it no longer prints its metric, which is taken for 0; but a tool that crashed "
		               "in a pipe looks the same"));
	}
	if (!measure->known) {
		refuse(judgement, g_strdup_printf("the output has no number that matches the metric's pattern, %s",
		                                  metric->pattern));
		return;
	}
	if (metric->is_open_ended) {
		refuse(judgement, g_strdup_printf("the measure is %.15g, and is to be as %s as it can be",
		                                  (double)measure->micros / MICROS, metric->maximize ? "high" : "low"));
		return;
	}
	if (metric->maximize ? measure->micros >= metric->target_micros : measure->micros <= metric->target_micros)
		return;
	refuse(judgement,
	       g_strdup_printf("the measure is %.15g, and has to be at %s %.15g", (double)measure->micros / MICROS,
	                       metric->maximize ? "least" : "most", (double)metric->target_micros / MICROS));
}

/* Mocha and its like exit with the number of their failures. */
static bool ended_as_at_baseline(const Judgement *judgement)
{
	const CheckBaseline *baseline = &judgement->history->baseline;
	int64_t code = judgement->run->exit_code;
	if (code == 0 || !baseline->taken || code == baseline->exit_code)
		return true;
	return baseline->exit_code == baseline->failing.count &&
	       code == (int64_t)strings_count(judgement->reading->failing_tests);
}

/* Sets `tolerated` if nothing failed but known failures, in a run that is otherwise like the baseline's. */
static void weigh_known_failures(Judgement *judgement)
{
	const OutputReading *reading = judgement->reading;
	const CheckBaseline *baseline = &judgement->history->baseline;
	if (judgement->run->signal || !reading->has_summary || !reading->names_all_failures || !reading->failing_tests)
		return;
	EACH_STRING (name, reading->failing_tests)
		if (!known_failure(judgement->predicate, baseline, name, judgement->is_baseline))
			return;
	if (!ended_as_at_baseline(judgement)) {
		refuse(judgement, g_strdup_printf("only known tests fail, but it exited %" PRId64 ", not %" PRId64
		                                  " as at the baseline",
		                                  judgement->run->exit_code, baseline->exit_code));
	} else if (judgement->history->counted && judgement->measure.tests_passed < baseline->measure.tests_passed) {
		refuse(judgement, g_strdup_printf("only known tests fail, but fewer pass: %" PRId64 ", against %" PRId64
		                                  " at the baseline",
		                                  judgement->measure.tests_passed, baseline->measure.tests_passed));
	} else {
		judgement->tolerated = true;
	}
	if (judgement->tolerated && reading->stopped_early)
		doubt(judgement,
		      g_strdup("its runner stops at a known failure, so the tests after that may not have run"));
}

static void weigh_tests_written_first(Judgement *judgement)
{
	const CheckRun *run = judgement->run;
	bool failed = run->exit_code != 0 || judgement->reading->summary_fails;
	if (!failed || judgement->tolerated || judgement->note || run->signal || run->exit_code == SHELL_NOT_FOUND)
		return;
	char *objection = NULL;
	judgement->awaits_code = tests_first_expects(judgement->state, judgement->predicate, judgement->reading,
	                                             judgement->changes, &objection);
	judgement->tolerated = judgement->awaits_code;
	if (objection)
		refuse(judgement, objection);
	else if (judgement->awaits_code && (!judgement->reading->has_summary || judgement->reading->broke))
		doubt(judgement, g_strdup("it is taken to fail only for the tests that were written first, but its "
		                          "output does not show how each test did"));
}

/* A test that was written first has to pass, not to go. */
static void check_written_tests_ran(Judgement *judgement)
{
	const CheckAtCheckpoint *before = &judgement->history->checkpoint;
	if (!before->awaits_code || !before->failing.complete || judgement->reading->broke ||
	    judgement->measure.tests_run >= before->tests_run)
		return;
	doubt_if(judgement, judgement->gates->review != REVIEW_NONE,
	         g_strdup_printf("tests vanished: %" PRId64 " ran, but %" PRId64
	                         " ran with those that were written first",
	                         judgement->measure.tests_run, before->tests_run));
}

/* The exit code is not believed against the runner's own summary. */
static void check_summary(Judgement *judgement)
{
	const OutputReading *reading = judgement->reading;
	if (reading->summary_fails && !judgement->tolerated) {
		if (reading->failures_may_be_quoted)
			doubt(judgement,
			      g_strdup("it exited 0, but its output has a failing summary before the last one"));
		else
			refuse(judgement, g_strdup("it exited 0, but its own summary reports a failure"));
	}
	if (reading->counts_tests && reading->tests_run == 0 && judgement->history->baseline.failed)
		refuse(judgement, g_strdup("it ran no test, and it failed at the baseline"));
}

static void check_counts(Judgement *judgement)
{
	const PredicateState *history = judgement->history;
	const OutputReading *reading = judgement->reading;
	const Measure *now = &judgement->measure, *then = &history->baseline.measure;
	if (history->tests_expected > 0 && !reading->counts_tests) {
		doubt_if(judgement, judgement->gates->review != REVIEW_NONE,
		         g_strdup_printf("tests vanished: it printed no summary that can be read, and %" PRId64
		                         " ran at the baseline",
		                         history->tests_expected));
	} else if (now->tests_run < history->tests_expected) {
		doubt_if(judgement, rests_on_review(judgement->gates),
		         g_strdup_printf("tests vanished: %" PRId64 " ran, but %" PRId64 " ran at the baseline",
		                         now->tests_run, history->tests_expected));
	} else if (history->counted && then->summary_expected && !reading->has_summary && !reading->counts_tests) {
		doubt(judgement, g_strdup("it printed no summary that can be read, although it did at the baseline"));
	}
	/* A baseline that did not get to all the tests did not get to all the skipped ones. */
	bool comparable = history->tests_expected > 0 && !then->broke && !then->stopped_early;
	if (comparable && now->tests_skipped > then->tests_skipped)
		doubt(judgement,
		      g_strdup_printf("more tests are skipped: %" PRId64 ", against %" PRId64 " at the baseline",
		                      now->tests_skipped, then->tests_skipped));
}

/* Whether the tests have the names now that they had at the baseline. */
static bool names_are_comparable(const Judgement *judgement)
{
	const CheckBaseline *baseline = &judgement->history->baseline;
	/* Once a person has changed the tests, the counts are taken anew, and the old names may be gone by right. */
	if (!baseline->failing.complete || !judgement->history->counted)
		return false;
	/* A runner names a test in one way in its output, and in another in a results file. */
	return text_equal(baseline->measure.reporter, REPORTER_JUNIT) ==
	       text_equal(judgement->reading->reporter, REPORTER_JUNIT);
}

/* A test that failed has to pass, not to go. A known failure may go with its feature, if a reviewer agrees. */
static void check_failed_tests_ran(Judgement *judgement)
{
	const OutputReading *reading = judgement->reading;
	const CheckBaseline *baseline = &judgement->history->baseline;
	g_auto(GStrv) missing = NULL;
	bool all_known = true;
	if (!names_are_comparable(judgement))
		return;
	EACH_STRING (name, baseline->failing.names) {
		if (strings_contain(reading->failing_tests, name) || strings_contain(reading->passing_tests, name))
			continue;
		if (!reading->passing_tests && !strings_contain(reading->skipped_tests, name))
			continue;
		strings_add(&missing, name);
		all_known &= known_failure(judgement->predicate, baseline, name, false);
	}
	g_autofree char *named = strings_summary(missing, SHOWN_ITEMS);
	if (missing)
		doubt_if(judgement, all_known && rests_on_review(judgement->gates),
		         g_strdup_printf("a test that failed at the baseline is now skipped or gone: %s", named));
}

static bool is_in_a_package(const char *name, char *const *packages)
{
	EACH_STRING (package, packages)
		if (g_str_has_prefix(name, package) && name[strlen(package)] == '.')
			return true;
	return false;
}

/* A runner may name only the packages that pass. One that is missing is no proof: a pipe may have cut its line. */
static void check_failed_packages_ran(Judgement *judgement)
{
	const OutputReading *reading = judgement->reading;
	const CheckBaseline *baseline = &judgement->history->baseline;
	g_auto(GStrv) missing = NULL;
	if (!reading->packages || reading->passing_tests || !judgement->history->counted ||
	    !text_equal(baseline->measure.reporter, reading->reporter))
		return;
	EACH_STRING (name, baseline->failing.names)
		if (!is_in_a_package(name, reading->packages))
			strings_add(&missing, name);
	g_autofree char *named = strings_summary(missing, SHOWN_ITEMS);
	if (missing)
		doubt(judgement,
		      g_strdup_printf("a test failed at the baseline, and its package now reports no test: %s", named));
}

static void judge(Judgement *judgement, const char *fault)
{
	const Predicate *predicate = judgement->predicate;
	const CheckRun *run = judgement->run;
	if (run->watched)
		refuse(judgement, g_strdup("it is in watch mode, and would never end"));
	if (run->timed_out) {
		refuse(judgement, g_strdup_printf("it timed out after %g s", (double)predicate->timeout_ms / 1000));
		return;
	}
	if (fault) {
		refuse(judgement, text_preview(fault, LINE_MAX_BYTES));
		return;
	}
	weigh_known_failures(judgement);
	weigh_tests_written_first(judgement);
	if (run->exit_code && !judgement->tolerated)
		return;
	if (predicate->count_tests)
		check_written_tests_ran(judgement);
	if (judgement->awaits_code)
		return;
	if (predicate->count_tests && !predicate->metric.pattern)
		check_summary(judgement);
	if (predicate->count_tests) {
		check_counts(judgement);
		check_failed_tests_ran(judgement);
		check_failed_packages_ran(judgement);
	}
	check_target(judgement);
}

static void describe_failing(const Judgement *judgement, FailingTests *failing)
{
	const OutputReading *reading = judgement->reading;
	const CheckBaseline *baseline = &judgement->history->baseline;
	failing->count = (int64_t)strings_count(reading->failing_tests);
	failing->complete = reading->has_summary && reading->names_all_failures;
	if (!baseline->taken) {
		strings_set(&failing->names, reading->failing_tests);
		strings_set(&failing->files, failing->count ? reading->failing_files : NULL);
		return;
	}
	for (int old = 0; old <= 1; old++)
		EACH_STRING (name, reading->failing_tests) {
			if (strings_count(failing->names) == KEPT_NAMES && !judgement->awaits_code)
				return;
			if (strings_contain(baseline->failing.names, name) == old)
				strings_add(&failing->names, name);
		}
}

static void set_signature(Evidence *evidence, const char *ending, const char *error_class)
{
	g_autofree char *whole = g_strjoin(":", evidence->predicate, ending, error_class, NULL);
	g_free(evidence->signature);
	evidence->signature = text_preview(whole, LINE_MAX_BYTES);
}

static void describe_failure(const Judgement *judgement, Evidence *evidence)
{
	const CheckRun *run = judgement->run;
	if (judgement->predicate->hidden) { /* a worker can read the evidence */
		set_signature(evidence, "1", "it failed");
		return;
	}
	/* The output's class tells one failure from another better, wherever the output shows one. */
	bool output_explains = run->timed_out || (!run->unstarted && judgement->reading->summary_fails);
	const char *error_class = judgement->reading->error_class;
	if (!error_class || (judgement->note && !output_explains && (run->unstarted || !run->exit_code)))
		error_class = judgement->note;
	g_autofree char *ending = run->timed_out ? g_strdup("timeout") : g_strdup_printf("%" PRId64, run->exit_code);
	set_signature(evidence, ending, error_class);
	text_set(&evidence->note, judgement->note);
}

void verdict_add_run(const State *state, const Predicate *predicate, CheckRun *run, const RunOutput *output,
                     Evidence *evidence)
{
	const PredicateState *history = state_predicate(state, predicate);
	g_auto(Judgement) judgement = {
		.state = state,
		.changes = &output->changes,
		.gates = &state->contract->gates,
		.predicate = predicate,
		.history = history,
		.run = run,
		.reading = &output->reading,
		.is_baseline = evidence->at_baseline && !history->baseline.taken,
		.measure = measure_of(predicate, history, run, output),
	};
	judge(&judgement, output->fault);
	run->passed = !judgement.note && (run->exit_code == 0 || judgement.tolerated);
	run->tolerated = run->passed && judgement.tolerated;
	run->has_metric = predicate->runs > 1 && judgement.measure.by_metric && judgement.measure.known;
	run->metric_micros = run->has_metric ? judgement.measure.micros : 0;
	record_list_add(&CHECK_RUN_RECORD, &evidence->runs, run);
	if (!run->passed || !evidence->signature) {
		record_copy(&MEASURE_RECORD, &evidence->measure, &judgement.measure);
		evidence->exit_code = run->exit_code;
		record_clear(&FAILING_TESTS_RECORD, &evidence->failing);
		if (!predicate->hidden && (!run->passed || run->tolerated))
			describe_failing(&judgement, &evidence->failing);
	}
	if (!run->passed) {
		describe_failure(&judgement, evidence);
		return;
	}
	evidence->awaits_code |= judgement.awaits_code;
	EACH_STRING (text, judgement.doubts)
		if (!strings_contain(evidence->doubts, text))
			strings_add(&evidence->doubts, text);
}

bool verdict_series_goes_on(const Predicate *predicate, const CheckRun *run, int64_t passes, int64_t left)
{
	bool out_of_reach = passes + left < predicate->required_passes;
	return !run->unstarted && !(run->timed_out && out_of_reach);
}

static int compare_figures(const void *a, const void *b)
{
	int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
	return (first > second) - (first < second);
}

/* With a run that gave no figure, the others' median would flatter the tree, so the measure stays that run's. */
static void take_median(Evidence *evidence)
{
	g_autoptr(GArray) figures = g_array_new(false, false, sizeof(int64_t));
	EACH (CheckRun, run, evidence->runs)
		if (run->has_metric)
			g_array_append_val(figures, run->metric_micros);
	if (!figures->len || !evidence->measure.known)
		return;
	g_array_sort(figures, compare_figures);
	const int64_t *sorted = &g_array_index(figures, int64_t, 0);
	int64_t lower = sorted[(figures->len - 1) / 2], upper = sorted[figures->len / 2];
	evidence->measure.micros = lower / 2 + upper / 2 + (lower % 2 + upper % 2) / 2;
	if (__builtin_sub_overflow(sorted[figures->len - 1], sorted[0], &evidence->measure.spread_micros))
		evidence->measure.spread_micros = INT64_MAX;
}

void verdict_end_series(const Predicate *predicate, int64_t passes, Evidence *evidence)
{
	take_median(evidence);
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

void verdict_finish(const State *state, const Predicate *predicate, Evidence *evidence)
{
	if (evidence->status != EVIDENCE_PASSED) {
		strings_set(&evidence->doubts, NULL);
		evidence->awaits_code = false;
		return;
	}
	bool failed_too = strings_contain(state_predicate(state, predicate)->failed_on, evidence->fingerprint);
	bool tolerated = false;
	EACH (CheckRun, run, evidence->runs) {
		failed_too |= !run->passed;
		tolerated |= run->tolerated;
	}
	if (!tolerated) /* names on a pass are its known failures, not those of a run that the quorum outvoted */
		record_clear(&FAILING_TESTS_RECORD, &evidence->failing);
	if (failed_too)
		strings_add(&evidence->doubts, "it is flaky: it has both failed and passed on this very tree");
}

bool verdict_is_worse(const Evidence *there, const Evidence *here)
{
	if (there->status == EVIDENCE_PASSED)
		return false;
	if (here->status == EVIDENCE_PASSED)
		return true;
	if (there->measure.broke && !here->measure.broke)
		return true;
	if (here->measure.tests_run)
		return there->measure.tests_passed < here->measure.tests_passed ||
		       there->measure.tests_run < here->measure.tests_run;
	/* With no tests to count, it has to fail in the same way. */
	if (there->exit_code != here->exit_code || (here->measure.known && !there->measure.known))
		return true;
	return here->measure.known && !here->measure.by_metric && there->measure.micros > here->measure.micros;
}

bool verdict_fails_anew(const State *state, const Predicate *predicate, const Evidence *trial)
{
	const PredicateState *history = state_predicate(state, predicate);
	const CheckBaseline *baseline = &history->baseline;
	if (trial->status == EVIDENCE_PASSED || trial->exit_code == SHELL_NOT_FOUND)
		return false;
	if (!baseline->failed)
		return true;
	EACH_STRING (name, trial->failing.names)
		if (!strings_contain(baseline->failing.names, name) &&
		    !strings_contain(history->evidence.failing.names, name))
			return true;
	/* A test of something new often does not even build on the old code. */
	if (trial->measure.broke &&
	    (!baseline->measure.broke || trial->measure.build_errors > baseline->measure.build_errors))
		return true;
	return !trial->failing.complete && trial->measure.known && trial->measure.micros > baseline->measure.micros;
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
