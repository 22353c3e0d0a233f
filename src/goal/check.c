#include "goal/check.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/dotenv.h"
#include "base/signals.h"
#include "base/text.h"
#include "core/list_rules.h"
#include "core/verdict.h"
#include "goal/results.h"
#include "goal/tree_doubts.h"
#include "output/capture.h"
#include "output/output.h"
#include "store/logs.h"
#include "suspect/suspect.h"

#include <inttypes.h>

enum {
	TICK_MS = 100,
	QUIET_MS = 5000, /* after which the output is searched for signs of watch mode */
};

typedef struct {
	Goal *goal;
	Workspace *workspace;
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

static Check check_for(Goal *goal, Workspace *workspace, const Predicate *predicate, Evidence *evidence)
{
	const Contract *contract = goal->state->contract;
	Check check = { goal,
		        workspace,
		        predicate,
		        contract,
		        goal->state->outcome,
		        g_strdupv(contract->check_wrapper),
		        g_get_environ() };
	EACH_STRING (word, predicate->command)
		strings_add(&check.argv, word);
	check.cwd = g_canonicalize_filename(predicate->cwd ? predicate->cwd : ".", workspace->root);
	check.env = g_environ_setenv(check.env, "PWD", check.cwd, true);
	check.env = g_environ_setenv(check.env, "CI", "true", false); /* or some runners would wait and watch */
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
	else if (observer_interrupts(&goal->observer))
		why = "it was interrupted";
	if (!why)
		return true;
	return fail(error, EXIT_REFUSED, "interrupted",
	            "%s was stopped and gave no evidence: %s. `raphael next` says what to do now.",
	            check->predicate->id, why);
}

typedef struct {
	Capture *capture;
	int64_t last_ms; /* when something last came; 0 once all of it has been searched */
} LiveOutput;

static void keep_output(G_GNUC_UNUSED ChildStream stream, const char *bytes, size_t size, void *data)
{
	LiveOutput *output = data;
	capture_add(output->capture, bytes, size);
	output->last_ms = clock_monotonic_ms();
}

static bool has_begun_to_watch(const Check *check, LiveOutput *output)
{
	if (!output->last_ms || clock_monotonic_ms() - output->last_ms < QUIET_MS)
		return false;
	output->last_ms = 0;
	g_autoptr(GString) text = capture_text(output->capture);
	g_autofree char *command = text_shell_line(check->predicate->command);
	return output_shows_watch_mode(command, text->str, text->len);
}

static bool execute(const Check *check, Capture *capture, CheckRun *run, GError **error)
{
	LiveOutput output = { capture };
	g_autoptr(GError) unstarted = NULL;
	ChildSpec spec = {
		.argv = (const char *const *)check->argv,
		.cwd = check->cwd,
		.env = (const char *const *)check->env,
		.merge_stderr = true,
		.timeout_ms = check->predicate->timeout_ms,
		.registry = check->goal->children,
		.leftovers = LEFTOVERS_NOTED,
		.on_output = keep_output,
		.data = &output,
	};
	g_autoptr(Child) child = child_start(&spec, &unstarted);
	if (!child) {
		*run = (CheckRun){ .unstarted = true, .exit_code = SHELL_NOT_FOUND };
		capture_add(capture, unstarted->message, strlen(unstarted->message));
		return true;
	}
	bool watched = false;
	for (int64_t asked_ms = clock_monotonic_ms(); !child_result(child);) {
		child_poll(&child, 1, TICK_MS);
		if (clock_monotonic_ms() - asked_ms < TICK_MS && !signals_caught())
			continue;
		asked_ms = clock_monotonic_ms();
		if (!may_go_on(check, error))
			return false;
		if (!child_result(child) && has_begun_to_watch(check, &output)) {
			watched = true;
			child_stop(child);
		}
	}
	const ChildResult *result = child_result(child);
	*run = (CheckRun){ .timed_out = watched || result->ending == CHILD_TIMED_OUT,
		           .watched = watched,
		           .exit_code = result->exit_code,
		           .signal = result->signal,
		           .duration_ms = result->duration_ms };
	return true;
}

static void append_added_lines(GString *out, const char *patch)
{
	for (const char *line = patch; (line = strstr(line, "\n+")); line++)
		g_string_append_len(out, line, (gssize)strcspn(line + 1, "\n") + 1);
}

/* Where they cannot be had there are none, and so no new test may fail. */
static RecentChanges find_recent_changes(const Check *check)
{
	const State *state = check->goal->state;
	const char *since = state_last_snapshot(state);
	g_autoptr(GPtrArray) diffs = tree_diff(check->workspace->tree, since, check->workspace->scan, NULL, NULL);
	RecentChanges changes = { .only_tests = true };
	GString *added = g_string_new(NULL);
	EACH (const TreeDiff, diff, diffs) {
		if (list_holds_path(state->contract, diff->path))
			continue;
		strings_add(&changes.paths, diff->path);
		changes.only_tests &= diff->removed_lines == 0 || suspect_is_test_file(diff->path);
		if (diff->kind == TREE_ADDED)
			strings_add(&changes.new_paths, diff->path);
		else if (suspect_is_test_file(diff->path))
			append_added_lines(added, diff->whole_patch ? diff->whole_patch : diff->patch);
	}
	changes.added_text = g_string_free(added, false);
	return changes;
}

/* A runner's results file says more than its output. A run that failed without writing one is read as it printed. */
static void read_output(const Check *check, CheckRun *run, const GString *text, const Results *results)
{
	const Predicate *predicate = check->predicate;
	g_auto(OutputReading) printed = output_read(text->str, text->len, check->workspace->root);
	g_auto(OutputReading) written = { 0 };
	g_autoptr(GError) unreadable = NULL;
	RunOutput output = { printed, .fault = run->unstarted ? text->str : NULL };
	if (*predicate->results && !run->unstarted) {
		if (results_read(results, &written, &unreadable))
			output.reading = written;
		else
			output.fault = unreadable->message;
	}
	if (printed.summary_fails && !output.reading.summary_fails) { /* of another runner in the same command */
		output.reading.summary_fails = true;
		output.reading.failures_may_be_quoted = printed.failures_may_be_quoted;
	}
	if (!output.reading.failing_tests)
		output.reading.error_class = printed.error_class;
	if (predicate->metric.pattern)
		output.has_metric =
		        output_metric(text->str, text->len, predicate->metric.pattern, &output.metric_micros);
	if (tests_first_is_at_work(check->goal->state))
		output.changes = find_recent_changes(check);
	verdict_add_run(check->goal->state, predicate, run, &output, check->evidence);
	recent_changes_clear(&output.changes);
}

static bool run_once(Check *check, CheckRun *run, GError **error)
{
	g_auto(GStrv) masked = dotenv_extend(check->env, check->goal->root);
	g_autoptr(Capture) output = capture_new(LOG_MAX_BYTES, masked);
	g_autoptr(Results) results = results_before_run(check->workspace->root, check->predicate->results);
	if (!execute(check, output, run, error))
		return false;
	g_autoptr(GString) text = capture_text(output);
	read_output(check, run, text, results);
	if (check->runs_logged++) {
		g_autofree char *divider = g_strdup_printf("\n--- run %" PRId64 " ---\n", check->runs_logged);
		capture_add(check->log, divider, strlen(divider));
	}
	capture_add(check->log, text->str, text->len);
	return true;
}

static bool scan_after_check(const Check *check, GStrv *moved, GError **error)
{
	if (!goal_refresh(check->goal, error)) /* a check can remove the goal's folder, as `git clean -x` does */
		return false;
	if (!workspace_scan_after_check(check->workspace, moved, error))
		return false;
	g_auto(GStrv) writes = goal_guarded_writes(check->goal, *moved);
	EACH_STRING (write, writes)
		strings_add(&check->evidence->rewrote, write);
	return true;
}

/* Adds the predicate's runs to the evidence, sets its status by their quorum, and says what they moved. */
static bool run_series(Check *check, GStrv *moved, GError **error)
{
	const Predicate *predicate = check->predicate;
	Workspace *workspace = check->workspace;
	int64_t passes = 0;
	if (check->goal->runner_lock >= 0 && !workspace_is_copy(workspace))
		tree_note_check(workspace->tree, workspace->scan);
	for (int64_t left = predicate->runs; left-- > 0;) {
		CheckRun run;
		if (!run_once(check, &run, error)) {
			scan_after_check(check, moved, NULL); /* what it wrote before it was stopped is no violation */
			return false;
		}
		passes += run.passed;
		if (!verdict_series_goes_on(predicate, &run, passes, left))
			break;
	}
	verdict_end_series(predicate, passes, check->evidence);
	return scan_after_check(check, moved, error);
}

/* A pass that moved the tree counts for nothing. */
static bool run_anew_if_moved(Check *check, GStrv *moved, GError **error)
{
	Evidence *evidence = check->evidence;
	if (evidence->status != EVIDENCE_PASSED || !**moved)
		return true;
	record_list_clear(&CHECK_RUN_RECORD, &evidence->runs);
	strings_set(&evidence->doubts, NULL);
	evidence->passes = evidence->required_passes = 0;
	return run_series(check, moved, error);
}

static bool run_until_settled(Check *check, GError **error)
{
	Evidence *evidence = check->evidence;
	g_auto(GStrv) moved = NULL;
	if (!run_series(check, &moved, error))
		return false;
	guint changes = check->workspace->scan->changes->len;
	if (!run_anew_if_moved(check, &moved, error))
		return false;
	bool found_own_output = check->workspace->scan->changes->len < changes;
	if (found_own_output && !run_anew_if_moved(check, &moved, error))
		return false;
	int repeats = verdict_confirmations(check->goal->state, check->predicate, check->workspace->facts.fingerprint);
	for (; repeats > 0 && evidence->status == EVIDENCE_PASSED && !*moved; repeats--)
		if (!run_series(check, &moved, error))
			return false;
	if (evidence->status == EVIDENCE_PASSED && *moved)
		verdict_mark_unstable(evidence, moved);
	return true;
}

bool check_run(Goal *goal, Workspace *workspace, const Predicate *predicate, Evidence *evidence, GString **log,
               GError **error)
{
	g_auto(Check) check = check_for(goal, workspace, predicate, evidence);
	*evidence = (Evidence){
		.predicate = g_strdup(predicate->id),
		.kind = g_strdup(predicate->kind),
		.after_seq = goal->store->head.seq,
		.started_ms = clock_now_ms(),
		.at_baseline = goal->store->head.seq == 0 || !goal_scan(goal)->changes->len,
	};
	if (!may_go_on(&check, error) || !run_until_settled(&check, error))
		return false;
	evidence->ended_ms = clock_now_ms();
	evidence->fingerprint = g_strdup(workspace->facts.fingerprint);
	evidence->by_products = tree_has_by_products(workspace->tree);
	verdict_finish(goal->state, predicate, evidence);
	*log = capture_text(check.log);
	return true;
}
