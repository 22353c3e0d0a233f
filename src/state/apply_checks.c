/* What events do to evidence, gates and commits. */
#include "state/apply.h"

enum {
	KEPT_CHECK_WRITES = 500,
	KEPT_DOUBTS = 200,
	KEPT_FAILED_FINGERPRINTS = 8,
};

APPLIER(predicate_reset)
{
	record_clear(&PREDICATE_RECORD, state_predicate(state, contract_predicate(state->contract, event->predicate)));
}

static void take_baseline(CheckBaseline *baseline, const Evidence *first)
{
	baseline->taken = true;
	baseline->before_any_change = first->at_baseline;
	baseline->failed = first->status != EVIDENCE_PASSED || first->failing.count > 0;
	baseline->exit_code = first->exit_code;
	record_copy(&MEASURE_RECORD, &baseline->measure, &first->measure);
	record_copy(&FAILING_TESTS_RECORD, &baseline->failing, &first->failing);
}

APPLIER(evidence)
{
	const Evidence *fresh = &event->evidence;
	PredicateState *predicate = state_predicate(state, contract_predicate(state->contract, fresh->predicate));
	text_set(&predicate->setback, event->text);
	record_copy(&EVIDENCE_RECORD, &predicate->evidence, fresh);
	predicate->evidence_seq = event->seq;
	predicate->ever_passed |= fresh->status == EVIDENCE_PASSED;
	if (fresh->measure.known)
		record_copy(&MEASURE_RECORD, &predicate->last_measure, &fresh->measure);
	if (!predicate->baseline.taken)
		take_baseline(&predicate->baseline, fresh);
	else if (!predicate->counted) /* a person has changed the tests */
		record_copy(&MEASURE_RECORD, &predicate->baseline.measure, &fresh->measure);
	EACH_STRING (written, fresh->rewrote)
		if (!strings_contain(state->check_written, written))
			strings_add_bounded(&state->check_written, written, KEPT_CHECK_WRITES);
	if (!predicate->counted)
		predicate->tests_expected = fresh->measure.tests_run;
	predicate->counted = true;
	if (fresh->status == EVIDENCE_FAILED && !strings_contain(predicate->failed_on, fresh->fingerprint))
		strings_add_bounded(&predicate->failed_on, fresh->fingerprint, KEPT_FAILED_FINGERPRINTS);
}

APPLIER(evidence_dropped)
{
	PredicateState *predicate = state_predicate(state, contract_predicate(state->contract, event->predicate));
	record_clear(&EVIDENCE_RECORD, &predicate->evidence);
	strings_set(&predicate->failed_on, NULL);
}

APPLIER(doubted)
{
	EACH_STRING (path, event->paths)
		if (record_list_count(state->doubts) < KEPT_DOUBTS)
			record_list_add(&DOUBT_RECORD, &state->doubts,
			                &(Doubt){ (char *)path, .reason = (char *)event->text });
}

APPLIER(review_waived)
{
	remove_idle_attempts(state, ROLE_REVIEWER, NULL);
	text_set(&state->gates.waived, event->fingerprint);
	text_set(&state->gates.waiver, event->text);
}

APPLIER(proof)
{
	GateState *gates = &state->gates;
	bool held = event->result == RESULT_APPROVE;
	text_set(text_equal(event->gate, GATE_CLEAN) ? &gates->clean : &gates->repro, held ? event->fingerprint : NULL);
	if (!held)
		text_set(&gates->rejected, event->gate);
}

APPLIER(signoff)
{
	GateState *gates = &state->gates;
	const char *approved = event->result == RESULT_APPROVE ? event->fingerprint : NULL;
	gates->skipped = false;
	text_set(&state->void_attempt, NULL);
	remove_idle_attempts(state, ROLE_REVIEWER, NULL);
	if (text_equal(event->gate, GATE_CLEANUP)) {
		remove_idle_attempts(state, ROLE_CLEANUP, NULL);
		gates->cleaned = true;
		gates->cleanup_changed_tree |= event->changed;
		return;
	}
	text_set(text_equal(event->gate, GATE_REVIEW) ? &gates->reviewed : &gates->visual, approved);
	if (task && text_equal(event->gate, GATE_REVIEW))
		text_set(&task->reviewed, approved);
	if (!task && text_equal(event->gate, GATE_REVIEW))
		text_set(&gates->reviewed_whole, approved);
	if (!approved && text_equal(event->gate, GATE_REVIEW)) {
		gates->ever_rejected = true;
		gates->opinion_rejected |= state_has_second_opinion(state);
	}
	if (!approved || text_equal(gates->rejected, event->gate))
		text_set(&gates->rejected, approved ? NULL : event->gate);
	gates->cleaned &= approved != NULL;
}

APPLIER(gate_skipped)
{
	state->iterations = event->iteration;
	state->gates.skipped = true;
	add_usage(&state->usage, &event->usage);
}

APPLIER(approved)
{
	add_once(&state->approved_gates, event->gate);
}

APPLIER(committed)
{
	CommitState *commits = &state->commits;
	text_set(&state->commit_due, NULL);
	if (!event->task)
		text_set(&state->committed, event->fingerprint);
	commits->rewrites = 0;
	text_set(&commits->fault, event->text);
	commits->message_refused &= event->text != NULL;
	if (event->key) {
		add_saturating(&commits->count, 1);
		text_set(&commits->last, event->key);
	}
}

APPLIER(commit_rewritten)
{
	add_saturating(&state->commits.rewrites, 1);
}

APPLIER(commit_refused)
{
	text_set(&state->commit_due, NULL);
	text_set(&state->gates.rejected, event->gate);
	text_set(&state->commits.fault, event->text);
	state->commits.message_refused = event->changed;
	state->commits.rewrites = 0;
}

APPLIER(uncommitted)
{
	strings_set(&state->commits.uncommitted, event->paths);
	strings_set(&state->commits.reasons, event->items);
	state->commits.uncommitted_count = event->count;
}

const EventRule CHECK_EVENT_RULES[EVENT_TYPES] = {
	[EVENT_PREDICATE_RESET] = { predicate_reset },
	[EVENT_EVIDENCE] = { evidence },
	[EVENT_SIGNOFF] = { signoff },
	[EVENT_GATE_SKIPPED] = { gate_skipped },
	[EVENT_APPROVED] = { approved },
	[EVENT_COMMITTED] = { committed },
	[EVENT_COMMIT_REWRITTEN] = { commit_rewritten },
	[EVENT_COMMIT_REFUSED] = { commit_refused },
	[EVENT_UNCOMMITTED] = { uncommitted },
	[EVENT_EVIDENCE_DROPPED] = { evidence_dropped },
	[EVENT_DOUBTED] = { doubted },
	[EVENT_REVIEW_WAIVED] = { review_waived },
	[EVENT_PROOF] = { proof },
};
