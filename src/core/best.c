#include "core/best.h"

#include "base/text.h"
#include "core/budget.h"
#include "core/evidence.h"
#include "core/rank.h"
#include "core/scope.h"
#include "state/round_state.h"

#include <inttypes.h>

bool best_has_ratchet(const State *state)
{
	if (!state->runner || rounds_are_optimistic(state)) /* which takes out all that fails */
		return false;
	return state->run_options.keep_best.value || contract_is_open_ended(state->contract);
}

GPtrArray *best_evidence(const State *state)
{
	GPtrArray *evidence = g_ptr_array_new();
	EACH (Predicate, predicate, state->contract->predicates) {
		CheckMemory *memory = &state_predicate(state, predicate)->on_best;
		if (memory->evidence_seq && !predicate->hidden)
			g_ptr_array_add(evidence, &memory->evidence);
	}
	return evidence;
}

static bool lacks_evidence(const State *state, const Facts *facts, const Predicate *predicate)
{
	return !predicate->hidden && evidence_status(state, facts, predicate) == EVIDENCE_NONE &&
	       evidence_may_be_taken(state, facts, predicate);
}

/* The ratchet has every check run. Without it, those of the last task have to do. */
static bool is_measured(const State *state, const Facts *facts)
{
	const Task *task = best_has_ratchet(state) ? NULL : contract_task(state->contract, state->last_tree.task);
	EACH (const Predicate, predicate, task ? task->predicates : state->contract->predicates)
		if (lacks_evidence(state, facts, predicate))
			return false;
	return true;
}

/* An amendment of the checks leaves nothing to compare with. */
static bool beats_best(const State *state, const GPtrArray *evidence)
{
	g_autofree char *objection = rank_objection(state, evidence);
	g_autoptr(GPtrArray) best = best_evidence(state);
	return !objection && evidence->len && (!best->len || rank_compare(state->contract, evidence, best) > 0);
}

bool best_is_beaten(const State *state, const Facts *facts)
{
	if (state->merge.is_trial || !is_measured(state, facts))
		return false;
	g_autoptr(GPtrArray) present = rank_present(state, facts, state->contract->predicates);
	return beats_best(state, present) && scope_is_clean(state, facts);
}

void best_take(Transition *transition, const char *snapshot)
{
	const State *state = transition->state;
	int64_t iteration = state->last_tree.iteration ? state->last_tree.iteration : state->iterations;
	if (text_equal(snapshot, state->best.snapshot))
		iteration = state->best.iteration;
	g_autoptr(GPtrArray) present = rank_present(state, &transition->facts, state->contract->predicates);
	g_autofree char *text = rank_describe(state, present);
	EMIT(transition, EVENT_BEST, .count = iteration, .snapshot = snapshot,
	     .fingerprint = transition->facts.tree.fingerprint, .text = text);
}

bool best_is_origin_of(const State *state, const char *fingerprint)
{
	if (!fingerprint)
		return false;
	const KeptTree *last = &state->last_tree;
	return text_equal(fingerprint, state->best.fingerprint) ||
	       (last->began_on_best && text_equal(fingerprint, last->fingerprint));
}

bool best_allows_progress(const State *state, const GPtrArray *results)
{
	if (state->merge.is_trial)
		return false;
	return !best_has_ratchet(state) || beats_best(state, results);
}

static bool is_settled(const State *state)
{
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		if (task_state->round.is_open || task_state->delivery == DELIVERY_PENDING)
			return false;
	}
	return !state_running_attempt(state, NULL);
}

/* The task whose last attempt made the present tree out of the best; or NULL. */
static const Task *challenger(const State *state)
{
	const KeptTree *last = &state->last_tree;
	if (!last->began_on_best || text_equal(last->snapshot, state->best.snapshot))
		return NULL;
	return contract_task(state->contract, last->task);
}

static const Predicate *first_not_passed(const State *state, const Facts *facts, const GPtrArray *predicates)
{
	EACH (const Predicate, predicate, predicates)
		if (!predicate->hidden && evidence_status(state, facts, predicate) != EVIDENCE_PASSED)
			return predicate;
	return NULL;
}

char *best_why_discarded(const State *state, const Facts *facts)
{
	if (!scope_is_clean(state, facts))
		return g_strdup("it changes files that it may not");
	if (!is_measured(state, facts))
		return g_strdup("there was no time left to check it");
	g_autoptr(GPtrArray) present = rank_present(state, facts, state->contract->predicates);
	char *objection = rank_objection(state, present);
	/* Work that passes its checks waits only for a gate, whose findings the next attempt has to answer. */
	if (objection || !first_not_passed(state, facts, challenger(state)->predicates))
		return objection;
	g_autoptr(GPtrArray) best = best_evidence(state);
	if (rank_compare(state->contract, present, best) > 0)
		return NULL;
	g_autofree char *ours = rank_describe(state, present), *theirs = rank_describe(state, best);
	return g_strdup_printf("it is no better (%s) than the best (%s)", ours, theirs);
}

Step best_next_step(const State *state, const Facts *facts, bool is_before_work)
{
	Step step = { STEP_DONE };
	if (!state->best.snapshot || text_equal(facts->tree.fingerprint, state->best.fingerprint) || !is_settled(state))
		return step;
	const Task *task = challenger(state);
	bool can_be_checked = scope_is_clean(state, facts) && budget_time_left_ms(state, facts) > 0;
	if (!task && (!is_before_work || !can_be_checked))
		return step;
	if (can_be_checked && !is_measured(state, facts)) {
		step = (Step){ STEP_VERIFY, .predicates = g_ptr_array_new() };
		EACH (Predicate, predicate, state->contract->predicates)
			if (lacks_evidence(state, facts, predicate))
				g_ptr_array_add(step.predicates, predicate);
		return step;
	}
	g_autofree char *why = task ? best_why_discarded(state, facts) : NULL;
	return (Step){ why ? STEP_DISCARD : STEP_KEEP, task };
}

void best_discard(Transition *transition, const char *snapshot)
{
	const State *state = transition->state;
	g_autofree char *why = best_why_discarded(state, &transition->facts);
	const char *failed = NULL;
	EACH (Predicate, predicate, state->contract->predicates) {
		if (predicate->hidden || evidence_status(state, &transition->facts, predicate) <= EVIDENCE_PASSED)
			continue;
		if (!failed || state_predicate(state, predicate)->on_best.evidence.status == EVIDENCE_PASSED)
			failed = predicate->id;
	}
	EMIT(transition, EVENT_DISCARDED, .task = state->last_tree.task, .count = state->last_tree.iteration,
	     .text = why, .start = state->last_tree.snapshot, .snapshot = snapshot, .predicate = failed);
}

char *best_name(const State *state)
{
	int64_t iteration = state->best.iteration;
	return iteration ? g_strdup_printf("that of iteration %" PRId64, iteration) : g_strdup("that of the start");
}

char *best_describe_gain(const State *state)
{
	EACH (Predicate, predicate, state->contract->predicates) {
		const PredicateState *check = state_predicate(state, predicate);
		const Measure *first = &check->baseline.measure, *best = &check->on_best.evidence.measure;
		if (!predicate->metric.pattern || predicate->hidden || !first->known || !best->known)
			continue;
		double from = (double)first->micros / MICROS, to = (double)best->micros / MICROS;
		if (first->micros == best->micros)
			return g_strdup_printf("the measure of %s stayed at %.15g", predicate->id, from);
		g_autofree char *share =
		        from > 0 ? g_strdup_printf(" (%+.1f%%)", (to - from) / from * 100) : g_strdup("");
		return g_strdup_printf("the measure of %s went from %.15g to %.15g%s", predicate->id, from, to, share);
	}
	return NULL;
}
