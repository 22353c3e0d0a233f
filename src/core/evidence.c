#include "core/evidence.h"

#include "base/text.h"
#include "core/tests_first.h"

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

bool evidence_began_after_delivery(const Evidence *evidence, const TaskState *task)
{
	return evidence->after_seq >= task->delivery_seq;
}

bool evidence_covers_delivery(const State *state, const Facts *facts, const Task *task, const Predicate *predicate)
{
	return evidence_status(state, facts, predicate) == EVIDENCE_PASSED &&
	       evidence_began_after_delivery(&state_predicate(state, predicate)->evidence, state_task(state, task));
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
