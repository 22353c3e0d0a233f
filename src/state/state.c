/* The state as it is stored: its field tables, and making, loading and freeing it. */
#include "state/state.h"

const char *const OUTCOME_NAMES[] = { "running", "succeeded", "exhausted", "blocked", "cancelled", NULL };
const char *const PHASE_NAMES[] = { "",         "starting", "executing", "verifying", "fixing",
	                            "complete", "failed",   "cancelled", NULL };
const char *const EVIDENCE_NAMES[] = { "", "passed", "failed", "unstable", NULL };
const char *const HOLD_NAMES[] = { "", "wait", "ask", "pause", NULL };
const char *const ROLE_NAMES[] = { "", "worker", "reviewer", "cleanup", "planner", NULL };
const char *const TASK_STATUS_NAMES[] = { "open", "active", "verified", "failed", "blocked", NULL };
static const char *const DELIVERY_NAMES[] = { "", "pending", "fell-short", "needs-retry", NULL };

/* clang-format off */
const RecordType USAGE_RECORD = RECORD(Usage,
	FIELD(Usage, tokens, FIELD_AMOUNT),
	FIELD(Usage, cache_read_tokens, FIELD_AMOUNT),
	FIELD(Usage, cost_micros, FIELD_AMOUNT),
	FIELD(Usage, unknown_tokens, FIELD_AMOUNT),
	FIELD(Usage, unknown_cost, FIELD_AMOUNT));

const RecordType CHECK_RUN_RECORD = RECORD(CheckRun,
	FIELD(CheckRun, passed, FIELD_BOOL),
	FIELD(CheckRun, timed_out, FIELD_BOOL),
	FIELD(CheckRun, unstarted, FIELD_BOOL),
	FIELD(CheckRun, watched, FIELD_BOOL),
	FIELD(CheckRun, tolerated, FIELD_BOOL),
	FIELD(CheckRun, has_metric, FIELD_BOOL),
	FIELD(CheckRun, metric_micros, FIELD_AMOUNT),
	FIELD(CheckRun, exit_code, FIELD_INTEGER),
	FIELD(CheckRun, signal, FIELD_INTEGER),
	FIELD(CheckRun, duration_ms, FIELD_INTEGER));

const RecordType MEASURE_RECORD = RECORD(Measure,
	FIELD(Measure, known, FIELD_BOOL),
	FIELD(Measure, by_metric, FIELD_BOOL),
	FIELD(Measure, micros, FIELD_AMOUNT),
	FIELD(Measure, spread_micros, FIELD_AMOUNT),
	FIELD(Measure, reporter, FIELD_TEXT),
	FIELD(Measure, tests_run, FIELD_INTEGER),
	FIELD(Measure, tests_passed, FIELD_INTEGER),
	FIELD(Measure, tests_skipped, FIELD_INTEGER),
	FIELD(Measure, broke, FIELD_BOOL),
	FIELD(Measure, summary_expected, FIELD_BOOL),
	FIELD(Measure, stopped_early, FIELD_BOOL),
	FIELD(Measure, build_errors, FIELD_INTEGER));

const RecordType FAILING_TESTS_RECORD = RECORD(FailingTests,
	FIELD(FailingTests, names, FIELD_TEXTS),
	FIELD(FailingTests, count, FIELD_INTEGER),
	FIELD(FailingTests, complete, FIELD_BOOL),
	FIELD(FailingTests, files, FIELD_TEXTS));

static const RecordType CHECK_BASELINE_RECORD = RECORD(CheckBaseline,
	FIELD(CheckBaseline, taken, FIELD_BOOL),
	FIELD(CheckBaseline, before_any_change, FIELD_BOOL),
	FIELD(CheckBaseline, failed, FIELD_BOOL),
	FIELD(CheckBaseline, exit_code, FIELD_INTEGER),
	FIELD(CheckBaseline, measure, FIELD_STRUCT, .type = &MEASURE_RECORD),
	FIELD(CheckBaseline, failing, FIELD_STRUCT, .type = &FAILING_TESTS_RECORD));

const RecordType DOUBT_RECORD = RECORD(Doubt,
	FIELD(Doubt, path, FIELD_TEXT),
	FIELD(Doubt, check, FIELD_TEXT),
	FIELD(Doubt, reason, FIELD_TEXT));

const RecordType EVIDENCE_RECORD = RECORD(Evidence,
	FIELD(Evidence, status, FIELD_ENUM, .names = EVIDENCE_NAMES),
	FIELD(Evidence, predicate, FIELD_TEXT),
	FIELD(Evidence, kind, FIELD_TEXT),
	FIELD(Evidence, fingerprint, FIELD_TEXT),
	FIELD(Evidence, after_seq, FIELD_INTEGER),
	FIELD(Evidence, started_ms, FIELD_INTEGER),
	FIELD(Evidence, ended_ms, FIELD_INTEGER),
	FIELD(Evidence, runs, FIELD_LIST, .type = &CHECK_RUN_RECORD),
	FIELD(Evidence, passes, FIELD_INTEGER),
	FIELD(Evidence, required_passes, FIELD_INTEGER),
	FIELD(Evidence, log, FIELD_TEXT),
	FIELD(Evidence, log_sha256, FIELD_TEXT),
	FIELD(Evidence, measure, FIELD_STRUCT, .type = &MEASURE_RECORD),
	FIELD(Evidence, signature, FIELD_TEXT),
	FIELD(Evidence, note, FIELD_TEXT),
	FIELD(Evidence, exit_code, FIELD_INTEGER),
	FIELD(Evidence, failing, FIELD_STRUCT, .type = &FAILING_TESTS_RECORD),
	FIELD(Evidence, awaits_code, FIELD_BOOL),
	FIELD(Evidence, at_baseline, FIELD_BOOL),
	FIELD(Evidence, doubts, FIELD_TEXTS),
	FIELD(Evidence, rewrote, FIELD_TEXTS),
	FIELD(Evidence, by_products, FIELD_BOOL));

static const RecordType CHECK_AT_CHECKPOINT_RECORD = RECORD(CheckAtCheckpoint,
	FIELD(CheckAtCheckpoint, taken, FIELD_BOOL),
	FIELD(CheckAtCheckpoint, awaits_code, FIELD_BOOL),
	FIELD(CheckAtCheckpoint, failing, FIELD_STRUCT, .type = &FAILING_TESTS_RECORD),
	FIELD(CheckAtCheckpoint, tests_run, FIELD_INTEGER),
	FIELD(CheckAtCheckpoint, tests_passed, FIELD_INTEGER),
	FIELD(CheckAtCheckpoint, most_passed, FIELD_INTEGER));

const RecordType CHECK_MEMORY_RECORD = RECORD(CheckMemory,
	FIELD(CheckMemory, evidence, FIELD_STRUCT, .type = &EVIDENCE_RECORD),
	FIELD(CheckMemory, evidence_seq, FIELD_INTEGER),
	FIELD(CheckMemory, last_measure, FIELD_STRUCT, .type = &MEASURE_RECORD),
	FIELD(CheckMemory, ever_passed, FIELD_BOOL));

const RecordType PREDICATE_RECORD = RECORD(PredicateState,
	FIELD(PredicateState, checkpoint, FIELD_STRUCT, .type = &CHECK_AT_CHECKPOINT_RECORD),
	FIELD(PredicateState, baseline, FIELD_STRUCT, .type = &CHECK_BASELINE_RECORD),
	FIELD(PredicateState, evidence, FIELD_STRUCT, .type = &EVIDENCE_RECORD),
	FIELD(PredicateState, evidence_seq, FIELD_INTEGER),
	FIELD(PredicateState, last_measure, FIELD_STRUCT, .type = &MEASURE_RECORD),
	FIELD(PredicateState, setback, FIELD_TEXT),
	FIELD(PredicateState, ever_passed, FIELD_BOOL),
	FIELD(PredicateState, counted, FIELD_BOOL),
	FIELD(PredicateState, tests_expected, FIELD_INTEGER),
	FIELD(PredicateState, on_best, FIELD_STRUCT, .type = &CHECK_MEMORY_RECORD),
	FIELD(PredicateState, before_merge, FIELD_STRUCT, .type = &CHECK_MEMORY_RECORD),
	FIELD(PredicateState, failed_on, FIELD_TEXTS));

const RecordType REPEAT_RECORD = RECORD(Repeat,
	FIELD(Repeat, signature, FIELD_TEXT),
	FIELD(Repeat, count, FIELD_INTEGER));

const RecordType CANDIDATE_RECORD = RECORD(Candidate,
	FIELD(Candidate, id, FIELD_INTEGER),
	FIELD(Candidate, iteration, FIELD_INTEGER),
	FIELD(Candidate, start, FIELD_TEXT),
	FIELD(Candidate, snapshot, FIELD_TEXT),
	FIELD(Candidate, patch, FIELD_TEXT),
	FIELD(Candidate, was_rejected, FIELD_BOOL),
	FIELD(Candidate, evidence, FIELD_LIST, .type = &EVIDENCE_RECORD));

const RecordType ROUND_RECORD = RECORD(Round,
	FIELD(Round, is_open, FIELD_BOOL),
	FIELD(Round, is_race, FIELD_BOOL),
	FIELD(Round, origin, FIELD_TEXT),
	FIELD(Round, candidates, FIELD_LIST, .type = &CANDIDATE_RECORD),
	FIELD(Round, leader, FIELD_STRUCT, .type = &CANDIDATE_RECORD),
	FIELD(Round, failure, FIELD_TEXT));

const RecordType UNDONE_WORK_RECORD = RECORD(UndoneWork,
	FIELD(UndoneWork, start, FIELD_TEXT),
	FIELD(UndoneWork, snapshot, FIELD_TEXT),
	FIELD(UndoneWork, patch, FIELD_TEXT),
	FIELD(UndoneWork, why, FIELD_TEXT),
	FIELD(UndoneWork, is_continued, FIELD_BOOL),
	FIELD(UndoneWork, failure, FIELD_STRUCT, .type = &EVIDENCE_RECORD));

static const RecordType TASK_RECORD = RECORD(TaskState,
	FIELD(TaskState, status, FIELD_ENUM, .names = TASK_STATUS_NAMES),
	FIELD(TaskState, owner, FIELD_TEXT),
	FIELD(TaskState, lease_ms, FIELD_INTEGER),
	FIELD(TaskState, lease_ends_ms, FIELD_INTEGER),
	FIELD(TaskState, delivery, FIELD_ENUM, .names = DELIVERY_NAMES),
	FIELD(TaskState, delivery_seq, FIELD_INTEGER),
	FIELD(TaskState, delivery_changed_tree, FIELD_BOOL),
	FIELD(TaskState, delivery_late, FIELD_BOOL),
	FIELD(TaskState, progressed, FIELD_BOOL),
	FIELD(TaskState, stalls, FIELD_INTEGER),
	FIELD(TaskState, signature, FIELD_TEXT),
	FIELD(TaskState, repeats, FIELD_LIST, .type = &REPEAT_RECORD),
	FIELD(TaskState, history, FIELD_TEXTS),
	FIELD(TaskState, findings, FIELD_TEXTS),
	FIELD(TaskState, reviewed, FIELD_TEXT),
	FIELD(TaskState, reason, FIELD_TEXT),
	FIELD(TaskState, needs_scope, FIELD_TEXTS),
	FIELD(TaskState, artifacts, FIELD_TEXTS),
	FIELD(TaskState, agent, FIELD_TEXT),
	FIELD(TaskState, failed_agents, FIELD_TEXTS),
	FIELD(TaskState, handed_over, FIELD_BOOL),
	FIELD(TaskState, summary, FIELD_TEXT),
	FIELD(TaskState, patch, FIELD_TEXT),
	FIELD(TaskState, is_set_aside, FIELD_BOOL),
	FIELD(TaskState, is_ticked, FIELD_BOOL),
	FIELD(TaskState, round, FIELD_STRUCT, .type = &ROUND_RECORD),
	FIELD(TaskState, clashes, FIELD_INTEGER),
	FIELD(TaskState, undone, FIELD_STRUCT, .type = &UNDONE_WORK_RECORD),
	FIELD(TaskState, ever_verified, FIELD_BOOL),
	FIELD(TaskState, account, FIELD_TEXT),
	FIELD(TaskState, snapshot, FIELD_TEXT),
	FIELD(TaskState, previous_snapshot, FIELD_TEXT));

const RecordType HOLD_RECORD = RECORD(Hold,
	FIELD(Hold, kind, FIELD_ENUM, .names = HOLD_NAMES),
	FIELD(Hold, reason, FIELD_TEXT),
	FIELD(Hold, since_ms, FIELD_INTEGER),
	FIELD(Hold, until_ms, FIELD_INTEGER),
	FIELD(Hold, file, FIELD_TEXT),
	FIELD(Hold, for_model, FIELD_BOOL),
	FIELD(Hold, adopts, FIELD_BOOL),
	FIELD(Hold, changed_before, FIELD_TEXTS));

const RecordType ATTEMPT_RECORD = RECORD(Attempt,
	FIELD(Attempt, id, FIELD_INTEGER),
	FIELD(Attempt, role, FIELD_ENUM, .names = ROLE_NAMES),
	FIELD(Attempt, task, FIELD_TEXT),
	FIELD(Attempt, fingerprint, FIELD_TEXT),
	FIELD(Attempt, snapshot, FIELD_TEXT),
	FIELD(Attempt, call, FIELD_INTEGER),
	FIELD(Attempt, agent, FIELD_TEXT),
	FIELD(Attempt, held, FIELD_BOOL),
	FIELD(Attempt, is_turn, FIELD_BOOL),
	FIELD(Attempt, number, FIELD_INTEGER),
	FIELD(Attempt, in_round, FIELD_BOOL),
	FIELD(Attempt, iterations, FIELD_INTEGER));

const RecordType AGENT_RECORD = RECORD(AgentState,
	FIELD(AgentState, label, FIELD_TEXT),
	FIELD(AgentState, calls, FIELD_INTEGER),
	FIELD(AgentState, iterations, FIELD_INTEGER),
	FIELD(AgentState, usage, FIELD_STRUCT, .type = &USAGE_RECORD),
	FIELD(AgentState, unavailable, FIELD_STRUCT, .type = &HOLD_RECORD),
	FIELD(AgentState, calls_at_fault, FIELD_INTEGER),
	FIELD(AgentState, backoff_ms, FIELD_INTEGER));

static const RecordType LAST_CALL_RECORD = RECORD(LastCall,
	FIELD(LastCall, number, FIELD_INTEGER),
	FIELD(LastCall, role, FIELD_ENUM, .names = ROLE_NAMES),
	FIELD(LastCall, agent, FIELD_TEXT),
	FIELD(LastCall, ending, FIELD_TEXT),
	FIELD(LastCall, last_words, FIELD_TEXT),
	FIELD(LastCall, failures, FIELD_INTEGER));

const RecordType MESSAGE_RECORD = RECORD(Message,
	FIELD(Message, seq, FIELD_INTEGER),
	FIELD(Message, text, FIELD_TEXT),
	FIELD(Message, task, FIELD_TEXT));

const RecordType SUBAGENT_RECORD = RECORD(Subagent,
	FIELD(Subagent, id, FIELD_TEXT),
	FIELD(Subagent, type, FIELD_TEXT),
	FIELD(Subagent, active_until_ms, FIELD_INTEGER));

static const RecordType GATES_RECORD = RECORD(GateState,
	FIELD(GateState, reviewed, FIELD_TEXT),
	FIELD(GateState, visual, FIELD_TEXT),
	FIELD(GateState, cleaned, FIELD_BOOL),
	FIELD(GateState, cleanup_changed_tree, FIELD_BOOL),
	FIELD(GateState, rejected, FIELD_TEXT),
	FIELD(GateState, ever_rejected, FIELD_BOOL),
	FIELD(GateState, opinion_rejected, FIELD_BOOL),
	FIELD(GateState, reviewed_whole, FIELD_TEXT),
	FIELD(GateState, waived, FIELD_TEXT),
	FIELD(GateState, waiver, FIELD_TEXT),
	FIELD(GateState, clean, FIELD_TEXT),
	FIELD(GateState, repro, FIELD_TEXT),
	FIELD(GateState, skipped, FIELD_BOOL));

static const RecordType KNOWN_HEAD_RECORD = RECORD(KnownHead,
	FIELD(KnownHead, seen, FIELD_BOOL),
	FIELD(KnownHead, branch, FIELD_TEXT),
	FIELD(KnownHead, commit, FIELD_TEXT));

static const RecordType QUIET_RECORD = RECORD(QuietPeriod,
	FIELD(QuietPeriod, snapshot, FIELD_TEXT),
	FIELD(QuietPeriod, branch, FIELD_TEXT),
	FIELD(QuietPeriod, commit, FIELD_TEXT),
	FIELD(QuietPeriod, in_operation, FIELD_BOOL));

static const RecordType COMMITS_RECORD = RECORD(CommitState,
	FIELD(CommitState, count, FIELD_INTEGER),
	FIELD(CommitState, last, FIELD_TEXT),
	FIELD(CommitState, fault, FIELD_TEXT),
	FIELD(CommitState, message_refused, FIELD_BOOL),
	FIELD(CommitState, rewrites, FIELD_INTEGER),
	FIELD(CommitState, uncommitted, FIELD_TEXTS),
	FIELD(CommitState, reasons, FIELD_TEXTS),
	FIELD(CommitState, uncommitted_count, FIELD_INTEGER));

const RecordType KEPT_TREE_RECORD = RECORD(KeptTree,
	FIELD(KeptTree, iteration, FIELD_INTEGER),
	FIELD(KeptTree, task, FIELD_TEXT),
	FIELD(KeptTree, snapshot, FIELD_TEXT),
	FIELD(KeptTree, fingerprint, FIELD_TEXT),
	FIELD(KeptTree, baseline, FIELD_TEXT),
	FIELD(KeptTree, began_on_best, FIELD_BOOL));

const RecordType MERGE_RECORD = RECORD(Merge,
	FIELD(Merge, task, FIELD_TEXT),
	FIELD(Merge, candidate, FIELD_STRUCT, .type = &CANDIDATE_RECORD),
	FIELD(Merge, before, FIELD_TEXT),
	FIELD(Merge, after, FIELD_TEXT),
	FIELD(Merge, last_snapshot, FIELD_TEXT),
	FIELD(Merge, is_trial, FIELD_BOOL),
	FIELD(Merge, is_overtaken, FIELD_BOOL));

const RecordType SWITCH_RECORD = RECORD(Switch,
	FIELD(Switch, from, FIELD_TEXT),
	FIELD(Switch, to, FIELD_TEXT));

static const RecordType STATE_RECORD = RECORD(State,
	FIELD(State, project_root, FIELD_TEXT),
	FIELD(State, request_key, FIELD_TEXT),
	FIELD(State, revision, FIELD_INTEGER),
	FIELD(State, baseline, FIELD_TEXT),
	FIELD(State, seq, FIELD_INTEGER),
	FIELD(State, created_ms, FIELD_INTEGER),
	FIELD(State, at_ms, FIELD_INTEGER),
	FIELD(State, elapsed_ms, FIELD_INTEGER),
	FIELD(State, waited_ms, FIELD_INTEGER),
	FIELD(State, outcome, FIELD_ENUM, .names = OUTCOME_NAMES),
	FIELD(State, reason, FIELD_TEXT),
	FIELD(State, final_fingerprint, FIELD_TEXT),
	FIELD(State, completed_ms, FIELD_INTEGER),
	FIELD(State, final_violations, FIELD_TEXTS),
	FIELD(State, phase, FIELD_ENUM, .names = PHASE_NAMES),
	FIELD(State, phase_normalized_from, FIELD_TEXT),
	FIELD(State, iterations, FIELD_INTEGER),
	FIELD(State, recoveries, FIELD_INTEGER),
	FIELD(State, stalls, FIELD_INTEGER),
	FIELD(State, window, FIELD_INTEGER),
	FIELD(State, progress_iteration, FIELD_INTEGER),
	FIELD(State, usage, FIELD_STRUCT, .type = &USAGE_RECORD),
	FIELD(State, claimed_scope, FIELD_TEXTS),
	FIELD(State, owners, FIELD_TEXTS),
	FIELD(State, approved_gates, FIELD_TEXTS),
	FIELD(State, intents, FIELD_TEXTS),
	FIELD(State, last_verified, FIELD_TEXT),
	FIELD(State, last_snapshot, FIELD_TEXT),
	FIELD(State, gates, FIELD_STRUCT, .type = &GATES_RECORD),
	FIELD(State, doubts, FIELD_LIST, .type = &DOUBT_RECORD),
	FIELD(State, check_written, FIELD_TEXTS),
	FIELD(State, hold, FIELD_STRUCT, .type = &HOLD_RECORD),
	FIELD(State, inbox, FIELD_LIST, .type = &MESSAGE_RECORD),
	FIELD(State, notes, FIELD_TEXTS),
	FIELD(State, messages, FIELD_TEXTS),
	FIELD(State, adopted_lately, FIELD_TEXTS),
	FIELD(State, list_digest, FIELD_TEXT),
	FIELD(State, list_is_disputed, FIELD_BOOL),
	FIELD(State, interventions, FIELD_TEXTS),
	FIELD(State, attempts, FIELD_LIST, .type = &ATTEMPT_RECORD),
	FIELD(State, void_attempt, FIELD_TEXT),
	FIELD(State, plan_wanted, FIELD_BOOL),
	FIELD(State, planned, FIELD_BOOL),
	FIELD(State, commit_due, FIELD_TEXT),
	FIELD(State, committed, FIELD_TEXT),
	FIELD(State, commits, FIELD_STRUCT, .type = &COMMITS_RECORD),
	FIELD(State, head, FIELD_STRUCT, .type = &KNOWN_HEAD_RECORD),
	FIELD(State, quiet, FIELD_STRUCT, .type = &QUIET_RECORD),
	FIELD(State, unrestorable, FIELD_TEXT),
	FIELD(State, best, FIELD_STRUCT, .type = &KEPT_TREE_RECORD),
	FIELD(State, last_tree, FIELD_STRUCT, .type = &KEPT_TREE_RECORD),
	FIELD(State, merge, FIELD_STRUCT, .type = &MERGE_RECORD),
	FIELD(State, switch_due, FIELD_STRUCT, .type = &SWITCH_RECORD),
	FIELD(State, person_had_tree, FIELD_BOOL),
	FIELD(State, runner, FIELD_BOOL),
	FIELD(State, was_run, FIELD_BOOL),
	FIELD(State, run_options, FIELD_STRUCT, .type = &RUN_OPTIONS_RECORD),
	FIELD(State, call_count, FIELD_INTEGER),
	FIELD(State, last_call, FIELD_STRUCT, .type = &LAST_CALL_RECORD),
	FIELD(State, chain, FIELD_TEXTS),
	FIELD(State, reviewer, FIELD_TEXT),
	FIELD(State, agents, FIELD_LIST, .type = &AGENT_RECORD),
	FIELD(State, held_for_agents, FIELD_BOOL),
	FIELD(State, denied_tools, FIELD_TEXTS),
	FIELD(State, session, FIELD_TEXT),
	FIELD(State, subagents, FIELD_LIST, .type = &SUBAGENT_RECORD),
	FIELD(State, attached_ms, FIELD_INTEGER),
	FIELD(State, attach_token, FIELD_TEXT),
	FIELD(State, host, FIELD_TEXT),
	FIELD(State, host_token, FIELD_TEXT),
	FIELD(State, staffing, FIELD_JSON),
	FIELD(State, nudges, FIELD_INTEGER),
	FIELD(State, nudged_ms, FIELD_INTEGER));
/* clang-format on */

State *state_new(void)
{
	State *state = g_new0(State, 1);
	state->retired_contracts = g_ptr_array_new_with_free_func((GDestroyNotify)contract_free);
	return state;
}

static void clear_members(State *state)
{
	if (!state->contract)
		return;
	EACH (Task, task, state->contract->tasks)
		record_clear(&TASK_RECORD, state_task(state, task));
	EACH (Predicate, predicate, state->contract->predicates)
		record_clear(&PREDICATE_RECORD, state_predicate(state, predicate));
}

void state_free(State *state)
{
	clear_members(state);
	g_free(state->tasks);
	g_free(state->predicates);
	g_clear_pointer(&state->contract, contract_free);
	g_ptr_array_unref(state->retired_contracts);
	record_clear(&STATE_RECORD, state);
	g_free(state);
}

void state_set_contract(State *state, Contract *contract)
{
	TaskState *tasks = g_new0(TaskState, contract->tasks->len);
	PredicateState *predicates = g_new0(PredicateState, contract->predicates->len);
	if (state->contract) {
		EACH (Task, task, contract->tasks) {
			const Task *old = contract_task(state->contract, task->id);
			if (old)
				record_copy(&TASK_RECORD, &tasks[task->index], state_task(state, old));
		}
		EACH (Predicate, predicate, contract->predicates) {
			const Predicate *old = contract_predicate(state->contract, predicate->id);
			if (old)
				record_copy(&PREDICATE_RECORD, &predicates[predicate->index],
				            state_predicate(state, old));
		}
		clear_members(state);
		g_ptr_array_add(state->retired_contracts, state->contract);
	}
	g_free(state->tasks);
	g_free(state->predicates);
	state->contract = contract;
	state->tasks = tasks;
	state->predicates = predicates;
}

static void put_unless_empty(json_t *object, const char *id, const RecordType *type, const void *record)
{
	json_auto_t *value = record_to_json(type, record);
	if (json_object_size(value))
		json_object_set(object, id, value);
}

json_t *state_to_json(const State *state)
{
	json_t *present = record_to_json(&STATE_RECORD, state), *tasks = json_object(), *predicates = json_object();
	EACH (Task, task, state->contract->tasks)
		put_unless_empty(tasks, task->id, &TASK_RECORD, state_task(state, task));
	EACH (Predicate, predicate, state->contract->predicates)
		put_unless_empty(predicates, predicate->id, &PREDICATE_RECORD, state_predicate(state, predicate));
	json_object_set_new(present, "tasks", tasks);
	json_object_set_new(present, "predicates", predicates);
	return present;
}

bool state_load(State *state, const json_t *present)
{
	clear_members(state);
	State kept = { state->contract, state->retired_contracts, state->tasks, state->predicates };
	record_clear(&STATE_RECORD, state);
	*state = kept;

	const char *id = NULL;
	json_t *value = NULL;
	json_object_foreach (json_object_get(present, "tasks"), id, value) {
		const Task *task = contract_task(state->contract, id);
		if (!task || !record_from_json(&TASK_RECORD, state_task(state, task), value))
			return false;
	}
	json_object_foreach (json_object_get(present, "predicates"), id, value) {
		const Predicate *predicate = contract_predicate(state->contract, id);
		if (!predicate || !record_from_json(&PREDICATE_RECORD, state_predicate(state, predicate), value))
			return false;
	}
	return record_from_json(&STATE_RECORD, state, present) && state->project_root && state->baseline;
}

TaskState *state_task(const State *state, const Task *task)
{
	return &state->tasks[task->index];
}

PredicateState *state_predicate(const State *state, const Predicate *predicate)
{
	return &state->predicates[predicate->index];
}
