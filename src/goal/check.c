#include "goal/check.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/signals.h"
#include "base/text.h"
#include "core/evidence.h"
#include "output/capture.h"
#include "output/output.h"
#include "store/logs.h"

#include <inttypes.h>

enum {
	TICK_MS = 100,
	EXIT_NOT_FOUND = 127,
};

typedef struct {
	Goal *goal;
	const Predicate *predicate;
	const Contract *contract;
	Outcome outcome; /* the goal's, when the check began */
	GStrv argv, env;
	char *cwd;
	Capture *log;
	int64_t runs_logged;
	Evidence *evidence;
} Check;

static void check_clear(Check *check)
{
	g_strfreev(check->argv);
	g_strfreev(check->env);
	g_free(check->cwd);
	capture_free(check->log);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

static Check check_for(Goal *goal, const Predicate *predicate, Evidence *evidence)
{
	const Contract *contract = goal->state->contract;
	Check check = { goal,           predicate, contract, goal->state->outcome, g_strdupv(contract->check_wrapper),
		        g_get_environ() };
	EACH_STRING (word, predicate->command)
		strings_add(&check.argv, word);
	check.cwd = g_canonicalize_filename(predicate->cwd ? predicate->cwd : ".", goal->root);
	check.env = g_environ_setenv(check.env, "PWD", check.cwd, true);
	EACH_STRING (entry, predicate->env) {
		g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
		check.env = g_environ_setenv(check.env, name, entry + strlen(name) + 1, true);
	}
	check.log = capture_new(LOG_MAX_BYTES, check.env);
	check.evidence = evidence;
	return check;
}

bool check_was_interrupted(const GError *error)
{
	return error && text_equal(error_code(error), "interrupted");
}

static bool may_go_on(const Check *check, GError **error)
{
	Goal *goal = check->goal;
	goal_runner_beat(goal);
	if (!goal_refresh(goal, error))
		return false;
	const char *why = NULL;
	if (goal->state->outcome != check->outcome)
		why = "the goal has ended";
	else if (goal->state->contract != check->contract)
		why = "the contract was amended";
	else if (signals_caught() || (goal->observer.keep_going && !goal->observer.keep_going(goal->observer.data)))
		why = "it was interrupted";
	return !why || fail(error, EXIT_REFUSED, "interrupted",
	                    "%s was stopped and gave no evidence: %s. `raphael next` says what to do now.",
	                    check->predicate->id, why);
}

static void keep_output(G_GNUC_UNUSED ChildStream stream, const char *bytes, size_t size, void *capture)
{
	capture_add(capture, bytes, size);
}

static bool execute(const Check *check, Capture *output, CheckRun *run, GError **error)
{
	g_autoptr(GError) unstarted = NULL;
	ChildSpec spec = {
		.argv = (const char *const *)check->argv,
		.cwd = check->cwd,
		.env = (const char *const *)check->env,
		.merge_stderr = true,
		.timeout_ms = check->predicate->timeout_ms,
		.registry = check->goal->children,
		.on_output = keep_output,
		.data = output,
	};
	g_autoptr(Child) child = child_start(&spec, &unstarted);
	if (!child) {
		*run = (CheckRun){ .unstarted = true, .exit_code = EXIT_NOT_FOUND };
		capture_add(output, unstarted->message, strlen(unstarted->message));
		return true;
	}
	for (int64_t asked_ms = clock_monotonic_ms(); !child_result(child);) {
		child_poll(&child, 1, TICK_MS);
		if (clock_monotonic_ms() - asked_ms < TICK_MS && !signals_caught())
			continue;
		asked_ms = clock_monotonic_ms();
		if (!may_go_on(check, error))
			return false;
	}
	const ChildResult *result = child_result(child);
	*run = (CheckRun){ .timed_out = result->ending == CHILD_TIMED_OUT,
		           .exit_code = result->exit_code,
		           .signal = result->signal,
		           .duration_ms = result->duration_ms };
	return true;
}

static Measure measure_of(const Check *check, const CheckRun *run, const GString *text, const OutputReading *reading)
{
	const Metric *metric = &check->predicate->metric;
	const Measure *before = &state_predicate(check->goal->state, check->predicate)->last_measure;
	Measure measure = { .by_metric = metric->pattern != NULL, .reporter = (char *)reading->reporter };
	if (reading->counts_tests) {
		measure.tests_run = reading->tests_run;
		measure.tests_passed = reading->tests_passed;
	}
	bool broke_before_its_tests = before->tests_run > 0 && measure.tests_run == 0;
	if (run->timed_out || run->unstarted)
		return measure;
	if (metric->pattern) {
		measure.known = output_metric(text->str, text->len, metric->pattern, &measure.micros);
	} else if (!broke_before_its_tests && (reading->has_failures || run->exit_code == 0)) {
		measure.known = true;
		measure.micros = run->exit_code ? reading->failures * MICROS : 0;
	}
	return measure;
}

static void set_signature(Evidence *evidence, const char *ending, const char *error_class)
{
	g_autofree char *whole = g_strjoin(":", evidence->predicate, ending, error_class, NULL);
	g_free(evidence->signature);
	evidence->signature = text_preview(whole, LINE_MAX_BYTES);
}

/* Decides whether the run passed. The evidence describes its last failed run, else its last. */
static void judge(const Check *check, CheckRun *run, const GString *text)
{
	Evidence *evidence = check->evidence;
	g_auto(OutputReading) reading = output_read(text->str, text->len, check->goal->root);
	Measure measure = measure_of(check, run, text, &reading);
	g_autofree char *note = NULL;
	if (run->unstarted)
		note = text_preview(text->str, LINE_MAX_BYTES);
	else if (run->timed_out)
		note = g_strdup_printf("it timed out after %g s", (double)check->predicate->timeout_ms / 1000);
	else if (run->exit_code == 0)
		note = evidence_shortfall(check->predicate, state_predicate(check->goal->state, check->predicate),
		                          &measure);
	run->passed = run->exit_code == 0 && !note;
	if (!run->passed || !evidence->signature)
		record_copy(&MEASURE_RECORD, &evidence->measure, &measure);
	if (run->passed)
		return;
	g_autofree char *ending = run->timed_out ? g_strdup("timeout") : g_strdup_printf("%" PRId64, run->exit_code);
	set_signature(evidence, ending, note && !run->timed_out ? note : reading.error_class);
	text_set(&evidence->note, note);
}

static bool run_once(Check *check, CheckRun *run, GError **error)
{
	g_autoptr(Capture) output = capture_new(LOG_MAX_BYTES, check->env);
	if (!execute(check, output, run, error))
		return false;
	g_autoptr(GString) text = capture_text(output);
	judge(check, run, text);
	if (check->runs_logged++) {
		g_autofree char *divider = g_strdup_printf("\n--- run %" PRId64 " ---\n", check->runs_logged);
		capture_add(check->log, divider, strlen(divider));
	}
	capture_add(check->log, text->str, text->len);
	return true;
}

static bool look_after_check(Goal *goal, GStrv *moved, GError **error)
{
	if (!goal_refresh(goal, error)) /* a check can remove the goal's folder, as `git clean -x` does */
		return false;
	TreeScan *after = tree_scan_after_check(goal->tree, goal->scan, moved, error);
	if (!after)
		return false;
	tree_scan_free(goal->scan);
	goal->scan = after;
	return true;
}

/* Adds the predicate's runs to the evidence, sets its status by their quorum, and says what they moved. */
static bool run_series(Check *check, GStrv *moved, GError **error)
{
	const Predicate *predicate = check->predicate;
	Evidence *evidence = check->evidence;
	Goal *goal = check->goal;
	int64_t passes = 0;
	if (goal->runner_lock >= 0)
		tree_note_check(goal->tree, goal->scan);
	for (int64_t left = predicate->runs; left > 0; left--) {
		CheckRun run;
		if (!run_once(check, &run, error)) {
			look_after_check(goal, moved, NULL); /* what it wrote before it was stopped is no violation */
			return false;
		}
		record_list_add(&CHECK_RUN_RECORD, &evidence->runs, &run);
		passes += run.passed;
		if (run.unstarted || (run.timed_out && passes + left - 1 < predicate->required_passes))
			break;
	}
	evidence->passes += passes;
	evidence->required_passes += predicate->required_passes;
	evidence->status = passes >= predicate->required_passes ? EVIDENCE_PASSED : EVIDENCE_FAILED;

	return look_after_check(goal, moved, error);
}

void check_mark_unstable(Evidence *evidence, char *const *paths)
{
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	g_autofree char *note = g_strdup_printf("the tree keeps changing while it is checked: %s. If that is only the "
	                                        "check's own output, untrack it and list it in scope.ignore (--ignore)",
	                                        named);
	evidence->status = EVIDENCE_UNSTABLE;
	set_signature(evidence, "unknown", "the tree keeps changing");
	text_set(&evidence->note, note);
}

static bool needs_confirming(const Check *check)
{
	const PredicateState *history = state_predicate(check->goal->state, check->predicate);
	const char *fingerprint = check->goal->scan->fingerprint;
	bool confirmed_before =
	        history->evidence.status == EVIDENCE_PASSED && text_equal(history->evidence.fingerprint, fingerprint);
	return strings_contain(history->failed_on, fingerprint) && !confirmed_before;
}

/* A pass that moved the tree counts for nothing. */
static bool run_anew_if_moved(Check *check, GStrv *moved, GError **error)
{
	Evidence *evidence = check->evidence;
	if (evidence->status != EVIDENCE_PASSED || !**moved)
		return true;
	record_list_clear(&CHECK_RUN_RECORD, &evidence->runs);
	evidence->passes = evidence->required_passes = 0;
	return run_series(check, moved, error);
}

static bool run_until_settled(Check *check, GError **error)
{
	Evidence *evidence = check->evidence;
	g_auto(GStrv) moved = NULL;
	if (!run_series(check, &moved, error))
		return false;
	guint changes = check->goal->scan->changes->len;
	if (!run_anew_if_moved(check, &moved, error))
		return false;
	bool found_own_output = check->goal->scan->changes->len < changes;
	if (found_own_output && !run_anew_if_moved(check, &moved, error))
		return false;
	int repeats = evidence->status == EVIDENCE_PASSED && needs_confirming(check) ? CONFIRMATIONS : 0;
	for (; repeats > 0 && evidence->status == EVIDENCE_PASSED && !*moved; repeats--)
		if (!run_series(check, &moved, error))
			return false;
	if (evidence->status == EVIDENCE_PASSED) {
		text_set(&evidence->signature, NULL);
		text_set(&evidence->note, NULL);
		if (*moved)
			check_mark_unstable(evidence, moved);
	}
	return true;
}

bool check_run(Goal *goal, const Predicate *predicate, Evidence *evidence, GString **log, GError **error)
{
	g_auto(Check) check = check_for(goal, predicate, evidence);
	*evidence = (Evidence){
		.predicate = g_strdup(predicate->id),
		.kind = g_strdup(predicate->kind),
		.after_seq = goal->store->head.seq,
		.started_ms = clock_now_ms(),
	};
	if (!may_go_on(&check, error) || !run_until_settled(&check, error))
		return false;
	evidence->ended_ms = clock_now_ms();
	evidence->fingerprint = g_strdup(goal->scan->fingerprint);
	*log = capture_text(check.log);
	return true;
}
