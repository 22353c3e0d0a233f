#include "core/progress.h"

#include "base/text.h"
#include "core/best.h"
#include "core/chain.h"
#include "core/evidence.h"
#include "core/rank.h"
#include "state/round_state.h"

#include <inttypes.h>

void progress_made(Transition *transition, const Task *task, const char *what)
{
	char *ids[] = { task ? task->id : NULL, NULL };
	EMIT(transition, EVENT_PROGRESSED, .text = what, .items = ids);
}

void progress_by_person(Transition *transition, const char *what)
{
	g_autoptr(GStrvBuilder) hindered = g_strv_builder_new();
	EACH (Task, task, transition->state->contract->tasks) {
		const TaskState *task_state = state_task(transition->state, task);
		if (task_state->stalls || task_state->repeats)
			g_strv_builder_add(hindered, task->id);
	}
	g_auto(GStrv) ids = g_strv_builder_end(hindered);
	EMIT(transition, EVENT_PROGRESSED, .text = what, .items = ids);
}

static char *describe_stalls(int64_t count, const char *why)
{
	return g_strdup_printf("%" PRId64 " iterations without progress; in the last, %s", count, why);
}

/* Before the goal is blocked for its stalls, the tasks that had them go to other agents. */
static void hand_over_stalled_tasks(Transition *transition, const char *why)
{
	const State *state = transition->state;
	g_autofree char *reason = describe_stalls(state->stalls, why);
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		if (task_state->stalls && task_state->status != TASK_BLOCKED && task_state->status != TASK_VERIFIED)
			chain_hand_over(transition, task, reason);
	}
}

void progress_stalled(Transition *transition, const Task *task, const char *why)
{
	const State *state = transition->state;
	if (rounds_is_on_trial(state, task))
		return;
	EMIT(transition, EVENT_STALLED, .task = task ? task->id : NULL, .text = why);
	const TaskState *task_state = task ? state_task(state, task) : NULL;
	int64_t limit = state->contract->limits.max_task_stalls;
	if (task_state && limit && task_state->stalls >= limit && task_state->status != TASK_BLOCKED) {
		g_autofree char *reason = describe_stalls(limit, why);
		if (!chain_hand_over(transition, task, reason))
			EMIT(transition, EVENT_BLOCKED, .task = task->id, .text = reason);
	}
	if (state->stalls >= state->contract->limits.max_stalls)
		hand_over_stalled_tasks(transition, why);
}

void progress_fail_delivery(Transition *transition, const Task *task, const char *signature)
{
	const TaskState *task_state = state_task(transition->state, task);
	Result result = task_state->delivery_changed_tree ? RESULT_FAILURE : RESULT_NO_PROGRESS;
	if (task_state->progressed)
		result = RESULT_PROGRESS;
	bool is_clash = rounds_failure_is_clash(transition->state, task);
	if (is_clash) /* it needs no retry either */
		result = RESULT_NO_PROGRESS;
	EMIT(transition, EVENT_DELIVERY_FAILED, .task = task->id, .signature = signature, .result = result,
	     .phase = PHASE_FIXING);
	if (result != RESULT_PROGRESS && !is_clash)
		progress_stalled(transition, task,
		                 result == RESULT_FAILURE ? "the change brought no check nearer to passing"
		                                          : "nothing changed, and the check still fails");
}

void progress_drop_delivery(Transition *transition, const Task *task)
{
	const TaskState *task_state = state_task(transition->state, task);
	if (task_state->delivery == DELIVERY_PENDING && !task_state->progressed)
		progress_stalled(transition, task, "a delivery was dropped unverified");
}

/* What new evidence shows */

static double plain(int64_t micros)
{
	return (double)micros / MICROS;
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
		if (evidence->status != EVIDENCE_PASSED && evidence_began_after_delivery(evidence, task_state) &&
		    task_names_predicate(task, contract_predicate(state->contract, evidence->predicate)))
			return evidence;
	return NULL;
}

void progress_accept_evidence(Transition *transition, const GPtrArray *results)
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
