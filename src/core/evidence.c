#include "core/evidence.h"

#include "base/text.h"
#include "core/best.h"
#include "core/progress.h"
#include "core/rank.h"
#include "core/tests_first.h"

#include <inttypes.h>

static double plain(int64_t micros)
{
	return (double)micros / MICROS;
}

bool evidence_is_consistent(const Evidence *evidence)
{
	int64_t passes = 0;
	EACH (CheckRun, run, evidence->runs) {
		if (run->passed && ((run->exit_code && !run->tolerated) || run->timed_out))
			return false;
		passes += run->passed;
	}
	return passes == evidence->passes && evidence->required_passes > 0 &&
	       (evidence->status != EVIDENCE_PASSED || passes >= evidence->required_passes);
}

EvidenceStatus evidence_status(const State *state, const Facts *facts, const Predicate *predicate)
{
	const Evidence *evidence = &state_predicate(state, predicate)->evidence;
	bool fresh = facts->tree.fingerprint && text_equal(evidence->fingerprint, facts->tree.fingerprint);
	if (evidence->awaits_code && !tests_first_may_wait(state)) /* no later task is left to write it */
		return EVIDENCE_NONE;
	return fresh && facts->trusted[predicate->index] ? evidence->status : EVIDENCE_NONE;
}

bool evidence_satisfies_goal(const State *state, const Facts *facts)
{
	size_t passed = 0;
	EACH (Predicate, predicate, state->contract->predicates)
		passed += evidence_status(state, facts, predicate) == EVIDENCE_PASSED &&
		          !state_predicate(state, predicate)->evidence.awaits_code;
	return state->contract->any_suffices ? passed > 0 : passed == state->contract->predicates->len;
}

bool evidence_may_be_taken(const State *state, const Facts *facts, const Predicate *predicate)
{
	if (state_predicate_closed_gate(state, predicate))
		return false;
	if (!predicate->hidden)
		return true;
	if (state->contract->gates.all_tasks && !state_all_verified(state))
		return false;
	EACH (Predicate, other, state->contract->predicates)
		if (!other->hidden && evidence_status(state, facts, other) != EVIDENCE_PASSED)
			return false;
	return true;
}

static bool began_after_delivery(const Evidence *evidence, const TaskState *task)
{
	return evidence->after_seq >= task->delivery_seq;
}

bool evidence_covers_delivery(const State *state, const Facts *facts, const Task *task, const Predicate *predicate)
{
	return evidence_status(state, facts, predicate) == EVIDENCE_PASSED &&
	       began_after_delivery(&state_predicate(state, predicate)->evidence, state_task(state, task));
}

GPtrArray *evidence_wanted(const State *state, const Facts *facts)
{
	g_autofree bool *awaited = g_new0(bool, state->contract->predicates->len);
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->delivery == DELIVERY_PENDING)
			EACH (Predicate, predicate, task->predicates)
				awaited[predicate->index] |= !evidence_covers_delivery(state, facts, task, predicate);
	GPtrArray *wanted = g_ptr_array_new();
	EACH (Predicate, predicate, state->contract->predicates) {
		if (predicate->hidden && !evidence_may_be_taken(state, facts, predicate))
			continue;
		if (awaited[predicate->index] || evidence_status(state, facts, predicate) != EVIDENCE_PASSED)
			g_ptr_array_add(wanted, predicate);
	}
	return wanted;
}

static char *describe_better_measure(const Predicate *predicate, const Measure *before, const Measure *now)
{
	if (!before->known || !now->known)
		return NULL;
	if (predicate->metric.pattern) {
		if (!rank_metric_gained(&predicate->metric, before, now))
			return NULL;
		return g_strdup_printf("the measure of %s went from %.15g to %.15g", predicate->id,
		                       plain(before->micros), plain(now->micros));
	}
	/* Fewer failures mean nothing if fewer tests ran, as when one compiler error hides ten failing tests. */
	if (now->micros >= before->micros || now->tests_run < before->tests_run)
		return NULL;
	return g_strdup_printf("the failures of %s fell from %.15g to %.15g", predicate->id, plain(before->micros),
	                       plain(now->micros));
}

/* Progress that shows in a run whose failures cannot be counted, or after one. */
static char *describe_better_run(const Predicate *predicate, const Measure *before, const Measure *now)
{
	if (now->tests_passed > before->tests_passed)
		return g_strdup_printf("%" PRId64 " tests of %s pass, up from %" PRId64, now->tests_passed,
		                       predicate->id, before->tests_passed);
	if (before->broke && !now->broke && now->known)
		return g_strdup_printf("%s builds, and its tests run", predicate->id);
	if (now->build_errors > 0 && now->build_errors < before->build_errors &&
	    now->tests_passed == before->tests_passed)
		return g_strdup_printf("the build errors of %s fell from %" PRId64 " to %" PRId64, predicate->id,
		                       before->build_errors, now->build_errors);
	return NULL;
}

/* Breaking the build and mending it again gains nothing. */
static bool is_back_where_it_was(const Measure *last_known, const Measure *now)
{
	return last_known->known && now->known && now->micros == last_known->micros &&
	       now->tests_passed == last_known->tests_passed && now->build_errors == last_known->build_errors;
}

/* The progress that new evidence shows, or NULL. */
static char *describe_progress(const Predicate *predicate, const PredicateState *history, const Evidence *evidence)
{
	if (evidence->status == EVIDENCE_PASSED && !history->ever_passed)
		return g_strdup_printf("%s passes for the first time", predicate->id);
	if (evidence->status == EVIDENCE_UNSTABLE || !history->evidence_seq)
		return NULL;
	char *better = describe_better_measure(predicate, &history->last_measure, &evidence->measure);
	if (better || is_back_where_it_was(&history->last_measure, &evidence->measure))
		return better;
	const Measure *previous = history->evidence.status ? &history->evidence.measure : &history->last_measure;
	return describe_better_run(predicate, previous, &evidence->measure);
}

/* How new evidence is worse than that of the tree before, or NULL. A new test that fails is no setback. */
static char *describe_setback(const Predicate *predicate, const PredicateState *history, const Evidence *evidence)
{
	const Evidence *earlier = &history->evidence;
	const Measure *before = &earlier->measure, *now = &evidence->measure;
	if (evidence->status != EVIDENCE_FAILED || !earlier->status || predicate->hidden)
		return NULL;
	if (text_equal(earlier->fingerprint, evidence->fingerprint))
		return g_strdup(history->setback);
	if (!predicate->metric.pattern && before->tests_run) {
		if (now->tests_passed >= before->tests_passed)
			return NULL;
		return g_strdup_printf("the passing tests of %s fell from %" PRId64 " to %" PRId64, predicate->id,
		                       before->tests_passed, now->tests_passed);
	}
	if (earlier->status == EVIDENCE_PASSED)
		return g_strdup_printf("%s passed before, and fails now", predicate->id);
	g_autofree char *gain_if_undone = describe_better_measure(predicate, now, before);
	if (!gain_if_undone)
		return NULL;
	return g_strdup_printf("the %s of %s went from %.15g to %.15g",
	                       predicate->metric.pattern ? "measure" : "failures", predicate->id, plain(before->micros),
	                       plain(now->micros));
}

/* The tasks at work on a predicate; if there are none, those that name it and have failures to forget. */
static GStrv credited_tasks(const State *state, const Predicate *predicate)
{
	g_autoptr(GStrvBuilder) working = g_strv_builder_new();
	g_autoptr(GStrvBuilder) idle = g_strv_builder_new();
	bool any_working = false;
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		bool active = task_state->status == TASK_ACTIVE;
		if ((active || task_state->stalls || task_state->repeats) && task_names_predicate(task, predicate)) {
			g_strv_builder_add(active ? working : idle, task->id);
			any_working |= active;
		}
	}
	return g_strv_builder_end(any_working ? working : idle);
}

static void accept_one(Transition *transition, const Evidence *evidence, bool may_progress)
{
	const State *state = transition->state;
	const Predicate *predicate = contract_predicate(state->contract, evidence->predicate);
	g_autofree char *progress = describe_progress(predicate, state_predicate(state, predicate), evidence);
	if (progress && predicate->hidden && evidence->status != EVIDENCE_PASSED) /* a worker can read the journal */
		text_set(&progress, "a hidden check does better");
	g_autofree char *setback = describe_setback(predicate, state_predicate(state, predicate), evidence);
	bool fixing = evidence->status != EVIDENCE_PASSED && state->phase == PHASE_VERIFYING;
	EMIT(transition, EVENT_EVIDENCE, .evidence = *evidence, .text = setback,
	     .phase = fixing ? PHASE_FIXING : PHASE_UNCHANGED);
	if (progress && may_progress) {
		g_auto(GStrv) tasks = credited_tasks(state, predicate);
		EMIT(transition, EVENT_PROGRESSED, .text = progress, .items = tasks);
	}
}

static const Evidence *failure_of_delivery(const State *state, const Task *task, const GPtrArray *results)
{
	const TaskState *task_state = state_task(state, task);
	if (task_state->delivery != DELIVERY_PENDING)
		return NULL;
	EACH (Evidence, evidence, results)
		if (evidence->status != EVIDENCE_PASSED && began_after_delivery(evidence, task_state) &&
		    task_names_predicate(task, contract_predicate(state->contract, evidence->predicate)))
			return evidence;
	return NULL;
}

void evidence_accept(Transition *transition, const GPtrArray *results)
{
	bool may_progress = best_allows_progress(transition->state, results);
	EACH (Evidence, evidence, results)
		accept_one(transition, evidence, may_progress);
	EACH (Task, task, transition->state->contract->tasks) {
		const Evidence *failure = failure_of_delivery(transition->state, task, results);
		if (failure)
			progress_fail_delivery(transition, task, failure->signature);
	}
}
