/* What events do to the best tree (core/best.h) and to rounds (core/rounds.h). As in apply.c, there is no policy here.
 */
#include "state/event.h"

#include "base/text.h"

static void memorize(CheckMemory *memory, const PredicateState *check)
{
	CheckMemory present = { check->evidence, check->evidence_seq, check->last_measure, check->ever_passed };
	record_copy(&CHECK_MEMORY_RECORD, memory, &present);
}

/* Newer evidence of the same tree stands: it may be a failure. */
static void recall_evidence(PredicateState *check, const CheckMemory *memory)
{
	if (!memory->evidence_seq || text_equal(check->evidence.fingerprint, memory->evidence.fingerprint))
		return;
	record_copy(&EVIDENCE_RECORD, &check->evidence, &memory->evidence);
	check->evidence_seq = memory->evidence_seq;
	text_set(&check->setback, NULL);
}

static void note_last_tree(State *state, const Event *event, int64_t iteration, const char *fingerprint)
{
	KeptTree tree = { iteration,           (char *)event->task, (char *)event->snapshot,
		          (char *)fingerprint, state->baseline,     event->on_best };
	record_copy(&KEPT_TREE_RECORD, &state->last_tree, &tree);
	state->person_had_tree = false;
}

static void order_switch(State *state, const char *from, const char *to)
{
	if (!text_equal(from, to))
		record_copy(&SWITCH_RECORD, &state->switch_due, &(Switch){ (char *)from, (char *)to });
}

/* `undone` borrows, and gets the evidence of the check that the event names. */
static void note_undone_work(State *state, TaskState *task, const Event *event, UndoneWork undone)
{
	const Predicate *failed = contract_predicate(state->contract, event->predicate);
	if (failed)
		undone.failure = state_predicate(state, failed)->evidence;
	undone.why = (char *)event->text;
	if (!text_equal(undone.start, undone.snapshot))
		record_copy(&UNDONE_WORK_RECORD, &task->undone, &undone);
}

static void best(State *state, const Event *event)
{
	KeptTree tree = { event->count, NULL, (char *)event->snapshot, (char *)event->fingerprint, state->baseline };
	record_copy(&KEPT_TREE_RECORD, &state->best, &tree);
	state->last_tree.began_on_best = false;
	EACH (Predicate, predicate, state->contract->predicates) {
		PredicateState *check = state_predicate(state, predicate);
		if (text_equal(check->evidence.fingerprint, event->fingerprint))
			memorize(&check->on_best, check);
	}
}

static void discarded(State *state, TaskState *task, const Event *event)
{
	note_undone_work(state, task, event, (UndoneWork){ (char *)event->snapshot, (char *)event->start });
	order_switch(state, event->start, event->snapshot);
	state->last_tree.began_on_best = false;
	EACH (Predicate, predicate, state->contract->predicates) {
		PredicateState *check = state_predicate(state, predicate);
		recall_evidence(check, &check->on_best);
		if (check->on_best.evidence_seq)
			record_copy(&MEASURE_RECORD, &check->last_measure, &check->on_best.last_measure);
	}
}

static void recorded_in_round(State *state, TaskState *task, const Event *event)
{
	if (!task->round.is_open)
		return;
	Candidate made = { event->seq, event->count, (char *)event->start, (char *)event->snapshot,
		           (char *)event->key };
	if (event->result == RESULT_PROGRESS) {
		record_list_add(&CANDIDATE_RECORD, &task->round.candidates, &made);
		return;
	}
	bool has_failed = event->result == RESULT_FAILURE;
	if (has_failed)
		text_set(&task->round.failure, event->signature);
	note_undone_work(state, task, event,
	                 (UndoneWork){ made.start, made.snapshot, made.patch, .is_continued = !has_failed });
}

/* Moves the candidate that the event names out of its round. */
static void take_candidate(Round *round, const Event *event, Candidate *taken)
{
	if (round->leader.id == event->attempt) {
		record_copy(&CANDIDATE_RECORD, taken, &round->leader);
		record_clear(&CANDIDATE_RECORD, &round->leader);
	}
	EACH (Candidate, candidate, round->candidates)
		if (candidate->id == event->attempt) {
			record_copy(&CANDIDATE_RECORD, taken, candidate);
			record_list_remove(&CANDIDATE_RECORD, round->candidates, candidate);
			return;
		}
}

static void merged(State *state, TaskState *task, const Event *event)
{
	Merge merge = { (char *)event->task,  { 0 },        (char *)event->start, (char *)event->snapshot,
		        state->last_snapshot, event->trial, event->changed };
	record_copy(&MERGE_RECORD, &state->merge, &merge);
	take_candidate(&task->round, event, &state->merge.candidate);
	order_switch(state, event->start, event->snapshot);
	note_last_tree(state, event, event->iteration, NULL);
	if (!event->trial)
		record_clear(&UNDONE_WORK_RECORD, &task->undone);
	EACH (Predicate, predicate, contract_task(state->contract, event->task)->predicates)
		memorize(&state_predicate(state, predicate)->before_merge, state_predicate(state, predicate));
}

static void conflicted(State *state, TaskState *task, const Event *event)
{
	Candidate candidate = { 0 };
	take_candidate(&task->round, event, &candidate);
	note_undone_work(state, task, event, (UndoneWork){ candidate.start, candidate.snapshot, candidate.patch });
	record_clear(&CANDIDATE_RECORD, &candidate);
	task->clashes++;
}

static void end_merge(State *state)
{
	const Task *task = contract_task(state->contract, state->merge.task);
	EACH (Predicate, predicate, task ? task->predicates : NULL)
		record_clear(&CHECK_MEMORY_RECORD, &state_predicate(state, predicate)->before_merge);
	record_clear(&MERGE_RECORD, &state->merge);
}

static void become_leader(State *state, TaskState *task, const Event *event)
{
	Candidate *leader = &task->round.leader;
	record_copy(&CANDIDATE_RECORD, leader, &state->merge.candidate);
	leader->was_rejected = event->result == RESULT_REJECT;
	EACH (Predicate, predicate, contract_task(state->contract, event->task)->predicates)
		record_list_add(&EVIDENCE_RECORD, &leader->evidence, &state_predicate(state, predicate)->evidence);
}

static void taken_out(State *state, TaskState *task, const Event *event)
{
	const Merge *merge = &state->merge;
	const Candidate *candidate = &merge->candidate;
	if (!text_equal(merge->task, event->task))
		return;
	bool is_clash = event->result == RESULT_CLASH;
	note_undone_work(state, task, event,
	                 (UndoneWork){ candidate->start, candidate->snapshot, candidate->patch,
	                               .is_continued = !event->trial && !is_clash });
	task->clashes += is_clash;
	if (event->trial && event->signature)
		text_set(&task->round.failure, event->signature);
	if (event->leads)
		become_leader(state, task, event);
	EACH (Predicate, predicate, contract_task(state->contract, event->task)->predicates) {
		PredicateState *check = state_predicate(state, predicate);
		recall_evidence(check, &check->before_merge);
		if (event->trial || is_clash) {
			record_copy(&MEASURE_RECORD, &check->last_measure, &check->before_merge.last_measure);
			check->ever_passed = check->before_merge.ever_passed;
		}
	}
	text_set(&state->last_snapshot, merge->last_snapshot);
	text_set(&state->commit_due, NULL);
	state->last_tree.began_on_best = false;
	order_switch(state, merge->after, merge->before);
	end_merge(state);
}

static void end_round(State *state, TaskState *task, const char *id)
{
	record_clear(&ROUND_RECORD, &task->round);
	if (text_equal(state->merge.task, id))
		end_merge(state);
}

static void apply_to_task(State *state, TaskState *task, const Event *event)
{
	switch (event->type) {
	case EVENT_RECORDED:
	case EVENT_RELEASED:
	case EVENT_WITHDRAWN:
		if (event->in_round) {
			recorded_in_round(state, task, event);
		} else if (event->snapshot) {
			note_last_tree(state, event, event->count, event->fingerprint);
			record_clear(&UNDONE_WORK_RECORD, &task->undone);
		}
		break;
	case EVENT_VERIFIED:
		record_clear(&UNDONE_WORK_RECORD, &task->undone);
		task->clashes = 0;
		break;
	case EVENT_DISCARDED:
		discarded(state, task, event);
		break;
	case EVENT_ROUND_BEGAN:
		record_copy(&ROUND_RECORD, &task->round, &(Round){ true, event->count > 1, (char *)event->snapshot });
		break;
	case EVENT_MERGED:
		merged(state, task, event);
		break;
	case EVENT_CONFLICTED:
		conflicted(state, task, event);
		break;
	case EVENT_TAKEN_OUT:
		taken_out(state, task, event);
		break;
	case EVENT_CLAIMED:
	case EVENT_TASK_RESET:
	case EVENT_ROUND_ENDED:
		end_round(state, task, event->task);
		break;
	default:
		break;
	}
}

void event_apply_to_search(State *state, const Event *event)
{
	const Task *task = contract_task(state->contract, event->task);
	if (task)
		apply_to_task(state, state_task(state, task), event);
	switch (event->type) {
	case EVENT_BEST:
		best(state, event);
		break;
	case EVENT_SWITCHED:
		record_clear(&SWITCH_RECORD, &state->switch_due);
		break;
	case EVENT_HELD:
	case EVENT_RUNNER_STARTED:
		state->person_had_tree = true;
		break;
	case EVENT_EVIDENCE_DROPPED: {
		PredicateState *check = state_predicate(state, contract_predicate(state->contract, event->predicate));
		record_clear(&CHECK_MEMORY_RECORD, &check->on_best);
		record_clear(&CHECK_MEMORY_RECORD, &check->before_merge);
		break;
	}
	case EVENT_AMENDED:
		if (!contract_task(state->contract, state->merge.task))
			end_merge(state);
		break;
	case EVENT_ENDED:
		EACH (Task, each, state->contract->tasks)
			end_round(state, state_task(state, each), each->id);
		break;
	default:
		break;
	}
}
