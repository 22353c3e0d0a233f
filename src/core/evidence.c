#include "core/evidence.h"

#include "base/text.h"
#include "core/progress.h"

#include <inttypes.h>

static double plain(int64_t micros)
{
	return (double)micros / MICROS;
}

bool evidence_is_consistent(const Evidence *evidence)
{
	int64_t passes = 0;
	EACH (CheckRun, run, evidence->runs) {
		if (run->passed && (run->exit_code || run->timed_out))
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
	return fresh && facts->trusted[predicate->index] ? evidence->status : EVIDENCE_NONE;
}

bool evidence_satisfies_goal(const State *state, const Facts *facts)
{
	size_t passed = 0;
	EACH (Predicate, predicate, state->contract->predicates)
		passed += evidence_status(state, facts, predicate) == EVIDENCE_PASSED;
	return state->contract->any_suffices ? passed > 0 : passed == state->contract->predicates->len;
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
	EACH (Predicate, predicate, state->contract->predicates)
		if (awaited[predicate->index] || evidence_status(state, facts, predicate) != EVIDENCE_PASSED)
			g_ptr_array_add(wanted, predicate);
	return wanted;
}

static char *describe_better_measure(const Predicate *predicate, const Measure *before, const Measure *now)
{
	if (!before->known || !now->known)
		return NULL;
	if (predicate->metric.pattern) {
		if (predicate->metric.maximize ? now->micros <= before->micros : now->micros >= before->micros)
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

/* The progress that new evidence shows, or NULL. */
static char *describe_progress(const Predicate *predicate, const PredicateState *history, const Evidence *evidence)
{
	if (evidence->status == EVIDENCE_PASSED && !history->ever_passed)
		return g_strdup_printf("%s passes for the first time", predicate->id);
	if (evidence->status == EVIDENCE_UNSTABLE || !history->evidence_seq)
		return NULL;
	const Measure *before = &history->last_measure, *now = &evidence->measure;
	char *better = describe_better_measure(predicate, before, now);
	if (better || !now->known || now->tests_passed <= before->tests_passed)
		return better;
	return g_strdup_printf("%" PRId64 " tests of %s pass, up from %" PRId64, now->tests_passed, predicate->id,
	                       before->tests_passed);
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

static void accept_one(Transition *transition, const Evidence *evidence)
{
	const State *state = transition->state;
	const Predicate *predicate = contract_predicate(state->contract, evidence->predicate);
	g_autofree char *progress = describe_progress(predicate, state_predicate(state, predicate), evidence);
	bool fixing = evidence->status != EVIDENCE_PASSED && state->phase == PHASE_VERIFYING;
	EMIT(transition, EVENT_EVIDENCE, .evidence = *evidence, .phase = fixing ? PHASE_FIXING : PHASE_UNCHANGED);
	if (progress) {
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
	EACH (Evidence, evidence, results)
		accept_one(transition, evidence);
	EACH (Task, task, transition->state->contract->tasks) {
		const Evidence *failure = failure_of_delivery(transition->state, task, results);
		if (failure)
			progress_fail_delivery(transition, task, failure->signature);
	}
}
