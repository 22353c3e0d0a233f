#include "goal/verify.h"

#include "base/clock.h"
#include "base/text.h"
#include "core/best.h"
#include "core/evidence.h"
#include "core/progress.h"
#include "core/verdict.h"
#include "goal/check.h"
#include "goal/kept_trees.h"
#include "goal/tree_doubts.h"
#include "store/logs.h"

#include <inttypes.h>

enum {
	PASSES_OVER_THE_LIST = 2,
};

static void evidence_free(void *evidence)
{
	record_clear(&EVIDENCE_RECORD, evidence);
	g_free(evidence);
}

/* Without this, a run that left a file out reads as "failed (14 of 14 tests pass)". */
static void describe_breakage(GString *text, const Measure *measure)
{
	if (measure->build_errors)
		g_string_append_printf(text, "%" PRId64 " %s in building or loading, ", measure->build_errors,
		                       measure->build_errors == 1 ? "error" : "errors");
	else
		g_string_append(text, "it broke off, ");
}

char *verify_describe(const Predicate *predicate, const Evidence *evidence)
{
	const Measure *measure = &evidence->measure;
	GString *text =
	        g_string_new(evidence->status == EVIDENCE_UNSTABLE ? "unknown" : EVIDENCE_NAMES[evidence->status]);
	if (predicate->hidden)
		return g_string_free(text, false);
	int64_t exit_code = 0;
	EACH (CheckRun, run, evidence->runs)
		exit_code = run->passed ? exit_code : run->exit_code;
	if (evidence->note)
		g_string_append_printf(text, ": %s", evidence->note);
	else if (evidence->status == EVIDENCE_FAILED)
		g_string_append_printf(text, ": exit %" PRId64, exit_code);
	g_string_append(text, " (");
	if (measure->known && measure->spread_micros)
		g_string_append_printf(text, "median %.15g, spread %.15g, ", (double)measure->micros / MICROS,
		                       (double)measure->spread_micros / MICROS);
	else if (predicate->metric.pattern && measure->known)
		g_string_append_printf(text, "measure %.15g, ", (double)measure->micros / MICROS);
	if (measure->tests_run)
		g_string_append_printf(text, "%" PRId64 " of %" PRId64 " tests pass, ", measure->tests_passed,
		                       measure->tests_run);
	else if (!predicate->metric.pattern && measure->micros)
		g_string_append_printf(text, "%" PRId64 " failing, ", measure->micros / MICROS);
	if (evidence->status == EVIDENCE_FAILED && measure->broke && (measure->tests_run || !measure->micros))
		describe_breakage(text, measure);
	if (evidence->awaits_code)
		g_string_append(text, "the tests that were written first still fail, ");
	else if (evidence->status == EVIDENCE_PASSED && evidence->failing.count)
		g_string_append_printf(text, "%" PRId64 " known to fail, ", evidence->failing.count);
	if (record_list_count(evidence->runs) > 1)
		g_string_append_printf(text, "%" PRId64 " of %u runs pass, ", evidence->passes, evidence->runs->len);
	g_autofree char *duration = clock_format_duration(MAX(evidence->ended_ms - evidence->started_ms, 0));
	g_string_append_printf(text, "%s)", duration);
	return g_string_free(text, false);
}

char *verify_name_failing(const Evidence *evidence, size_t limit)
{
	const FailingTests *failing = &evidence->failing;
	size_t shown = MIN(limit, strings_count(failing->names));
	if (!shown)
		return NULL;
	GString *text = g_string_new(evidence->status == EVIDENCE_PASSED ? "known failures: " : "failing: ");
	if (evidence->awaits_code)
		g_string_assign(text, "for later tasks: ");
	for (size_t i = 0; i < shown; i++) {
		g_autofree char *name = text_preview(failing->names[i], LINE_MAX_BYTES);
		g_string_append_printf(text, "%s%s", i ? ", " : "", name);
	}
	if (failing->count > (int64_t)shown)
		g_string_append_printf(text, " and %" PRId64 " more", failing->count - (int64_t)shown);
	return g_string_free(text, false);
}

static bool run_one(Goal *goal, const Predicate *predicate, Evidence *evidence, unsigned flags, GError **error)
{
	g_autoptr(GString) log = NULL;
	g_auto(GStrv) rewrote_before = g_steal_pointer(&evidence->rewrote);
	record_clear(&EVIDENCE_RECORD, evidence);
	if (!check_run(goal, goal->workspace, predicate, evidence, &log, error) ||
	    ((flags & VERIFY_KEEPS_LOGS) && !logs_store(goal->store->folder, evidence, log, error)))
		return false;
	EACH_STRING (write, rewrote_before)
		strings_add(&evidence->rewrote, write);
	g_autofree char *description = verify_describe(predicate, evidence);
	g_autofree char *failing = verify_name_failing(evidence, SHOWN_ITEMS);
	goal_say(goal, "check %s %s", predicate->id, description);
	if (failing)
		goal_say(goal, "  %s", failing);
	EACH_STRING (doubt, evidence->doubts)
		goal_say(goal, "  doubt: %s", doubt);
	return true;
}

/* Those that were asked for, then those that only have to run again if the tree moves. */
static GPtrArray *queue_checks(const Goal *goal, const GPtrArray *asked, unsigned flags)
{
	GPtrArray *queue = g_ptr_array_copy((GPtrArray *)asked, NULL, NULL);
	g_ptr_array_set_free_func(queue, NULL);
	if (flags & VERIFY_RENEWS_PASSES)
		EACH (Predicate, predicate, goal->state->contract->predicates)
			if (evidence_status(goal->state, &goal->transition.facts, predicate) == EVIDENCE_PASSED &&
			    !g_ptr_array_find(queue, predicate, NULL))
				g_ptr_array_add(queue, predicate);
	return queue;
}

static void mark_stale_as_unstable(const Goal *goal, const GPtrArray *results)
{
	EACH (Evidence, evidence, results) {
		if (text_equal(evidence->fingerprint, goal_scan(goal)->fingerprint))
			continue;
		verdict_mark_unstable(evidence, (char *[]){ "what the other checks write", NULL });
		text_set(&evidence->fingerprint, goal_scan(goal)->fingerprint);
	}
}

GPtrArray *verify_run_checks(Goal *goal, const GPtrArray *predicates, unsigned flags, GError **error)
{
	g_autoptr(GPtrArray) queue = queue_checks(goal, predicates, flags);
	g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(evidence_free);
	g_autofree char *first_fingerprint = g_strdup(goal_scan(goal)->fingerprint);
	goal->transition.facts.tree = (TreeFacts){ 0 }; /* the scan that they point into is about to be replaced */
	for (int pass = 0; pass < PASSES_OVER_THE_LIST; pass++)
		for (guint i = 0; i < queue->len; i++) {
			bool is_renewal = i >= MAX(predicates->len, results->len);
			if (is_renewal && text_equal(first_fingerprint, goal_scan(goal)->fingerprint))
				break;
			if (i == results->len)
				g_ptr_array_add(results, g_new0(Evidence, 1));
			Evidence *evidence = results->pdata[i];
			if (text_equal(evidence->fingerprint, goal_scan(goal)->fingerprint))
				continue;
			if (!run_one(goal, queue->pdata[i], evidence, flags, error)) {
				G_GNUC_UNUSED bool noted = goal_note_writer(goal, WRITER_CHECK, NULL);
				return NULL;
			}
		}
	if (!goal_note_writer(goal, WRITER_CHECK, error))
		return NULL;
	mark_stale_as_unstable(goal, results);
	return g_steal_pointer(&results);
}

bool verify_accept(Goal *goal, const GPtrArray *results, GError **error)
{
	progress_accept_evidence(&goal->transition, results);
	EACH (Evidence, evidence, results) {
		const Predicate *predicate = contract_predicate(goal->state->contract, evidence->predicate);
		g_hash_table_add(goal->own_evidence,
		                 GSIZE_TO_POINTER(state_predicate(goal->state, predicate)->evidence_seq));
	}
	if (!goal_look(goal, TREE_CACHED, error))
		return false;
	return !best_is_beaten(goal->state, &goal->transition.facts) || kept_trees_take_best(goal, error);
}

static bool may_run(const Goal *goal, const GPtrArray *predicates, GError **error)
{
	EACH (Predicate, predicate, predicates)
		if (state_predicate_closed_gate(goal->state, predicate))
			return fail(error, EXIT_REFUSED, "approval-needed",
			            "%s does not run until a person has read its command and run `raphael approve "
			            "--gate %s`.",
			            predicate->id, predicate->approval_gate);
	return transition_require_open(&goal->transition, error);
}

GPtrArray *verify_predicates(Goal *goal, const GPtrArray *predicates, unsigned flags, GError **error)
{
	const Contract *contract = goal->state->contract;
	if (!may_run(goal, predicates, error) || !goal_note_writer(goal, WRITER_AGENT, error) ||
	    !goal_commit(goal, error))
		return NULL;
	g_autoptr(GPtrArray) results = verify_run_checks(goal, predicates, flags | VERIFY_KEEPS_LOGS, error);
	if (!results || !goal_begin(goal, error))
		return NULL;
	if (goal->state->contract != contract || goal->state->outcome != OUTCOME_RUNNING) {
		error_set(error, EXIT_REFUSED, "interrupted",
		          "the goal ended or was amended while its checks ran, so they gave no evidence. `raphael "
		          "next` says what to do now.");
		return NULL;
	}
	return verify_accept(goal, results, error) ? g_steal_pointer(&results) : NULL;
}
