/* What each event does to the state. The bounds here are part of the stored format: a replay must give the same state.
 */
#include "core/event.h"

#include "base/path.h"
#include "base/text.h"

enum {
	KEPT_SUMMARY_BYTES = 300,
	KEPT_ADOPTED = 1000,
	KEPT_AGENTS = 64,
	KEPT_ARTIFACTS = 32,
	KEPT_CHECK_WRITES = 500,
	KEPT_DOUBTS = 200,
	KEPT_DENIED_TOOLS = 8,
	KEPT_FAILED_FINGERPRINTS = 8,
	KEPT_HISTORY = 8,
	KEPT_INTERVENTIONS = 50,
	KEPT_MESSAGES = 20,
	KEPT_NOTES = 20,
	KEPT_OWNERS = 256,
	KEPT_SIGNATURES = 16,
};

/* `task` is the state of event->task, for the types that need one. */
typedef void Applier(State *state, TaskState *task, const Event *event);
#define APPLIER(name)                                                                                                  \
	static void name(G_GNUC_UNUSED State *state, G_GNUC_UNUSED TaskState *task, G_GNUC_UNUSED const Event *event)

static void add_saturating(int64_t *sum, int64_t more)
{
	if (__builtin_add_overflow(*sum, more, sum))
		*sum = INT64_MAX;
}

static void add_usage(Usage *sum, const Usage *more)
{
	add_saturating(&sum->tokens, more->tokens);
	add_saturating(&sum->cache_read_tokens, more->cache_read_tokens);
	add_saturating(&sum->cost_micros, more->cost_micros);
	add_saturating(&sum->unknown_tokens, more->unknown_tokens);
	add_saturating(&sum->unknown_cost, more->unknown_cost);
}

static void add_once(GStrv *strings, const char *text)
{
	if (text && !strings_contain(*strings, text))
		strings_add(strings, text);
}

static void remember(TaskState *task, const char *label, const char *text)
{
	if (text_is_empty(text))
		return;
	g_autofree char *line = g_strconcat(label, text, NULL);
	strings_add_bounded(&task->history, line, KEPT_HISTORY);
}

static Attempt *add_attempt(State *state, const Event *event, Role role)
{
	Attempt attempt = { .id = event->seq,
		            .role = role,
		            .task = (char *)event->task,
		            .fingerprint = (char *)event->fingerprint,
		            .iterations = state->iterations };
	return record_list_add(&ATTEMPT_RECORD, &state->attempts, &attempt);
}

/* `attempt` may be NULL. */
static void remove_attempt(State *state, Attempt *attempt)
{
	if (attempt)
		record_list_remove(&ATTEMPT_RECORD, state->attempts, attempt);
}

/* Those of `task`, or with NULL of any. One that a call is at work on stays until that call is charged. */
static void remove_idle_attempts(State *state, Role role, const char *task)
{
	for (size_t i = record_list_count(state->attempts); i-- > 0;) {
		Attempt *attempt = state->attempts->pdata[i];
		bool is_idle = !attempt->call && !attempt->is_turn;
		if (is_idle && attempt->role == role && (!task || text_equal(attempt->task, task)))
			remove_attempt(state, attempt);
	}
}

static void end_lease(State *state, const Event *event, TaskStatus status)
{
	TaskState *task = state_task(state, contract_task(state->contract, event->task));
	task->status = status;
	task->delivery = DELIVERY_NONE;
	task->lease_ms = task->lease_ends_ms = task->delivery_seq = 0;
	task->progressed = task->delivery_changed_tree = task->delivery_late = false;
	text_set(&task->owner, NULL);
	text_set(&task->reviewed, NULL);
	remove_idle_attempts(state, ROLE_WORKER, event->task);
}

static void forget_failures(TaskState *task)
{
	task->stalls = 0;
	record_list_clear(&REPEAT_RECORD, &task->repeats);
}

APPLIER(quiet_began)
{
	text_set(&state->quiet.snapshot, event->snapshot);
	text_set(&state->quiet.branch, event->text);
	text_set(&state->quiet.commit, event->key);
	state->quiet.in_operation = event->changed;
}

APPLIER(quiet_ended)
{
	quiet_began(state, task, &(Event){ 0 });
}

APPLIER(created)
{
	text_set(&state->project_root, event->text);
	text_set(&state->request_key, event->key);
	text_set(&state->baseline, event->snapshot);
	state->created_ms = event->at_ms;
	state->revision = 1;
}

/* Makes an absolute path that lies in the project follow it to `new_root`. */
static void follow_move(char **path, const char *old_root, const char *new_root)
{
	g_autofree char *inside = *path && g_path_is_absolute(*path) ? path_relative_to(*path, old_root) : NULL;
	if (!inside)
		return;
	g_free(*path);
	*path = g_build_filename(new_root, inside, NULL);
}

APPLIER(moved)
{
	if (!event->text)
		return;
	follow_move(&state->hold.file, state->project_root, event->text);
	follow_move(&state->run_options.list.value, state->project_root, event->text);
	text_set(&state->project_root, event->text);
}

APPLIER(amended)
{
	state->revision++;
	state->planned |= event->changed || !event->person; /* only a planner's revision is no person's */
	remove_idle_attempts(state, ROLE_PLANNER, NULL);
	text_set(&state->void_attempt, NULL);
	text_set(&state->commit_due, NULL);
	state->outcome = OUTCOME_RUNNING;
	state->completed_ms = state->stalls = 0;
	state->gates.skipped = false;
	if (state_all_verified(state)) /* the rejected task is gone */
		text_set(&state->gates.rejected, NULL);
	text_set(&state->reason, NULL);
	text_set(&state->final_fingerprint, NULL);
	strings_set(&state->final_violations, NULL);
	EACH (Task, each, state->contract->tasks) {
		TaskState *task_state = state_task(state, each);
		forget_failures(task_state);
		strings_set(&task_state->failed_agents, NULL);
		if (task_state->status == TASK_BLOCKED) {
			task_state->status = TASK_OPEN;
			text_set(&task_state->reason, NULL);
			strings_set(&task_state->needs_scope, NULL);
		}
	}
}

APPLIER(task_reset)
{
	end_lease(state, event, TASK_OPEN);
	if (!event->changed)
		return;
	strings_set(&task->findings, NULL);
	strings_set(&task->history, NULL);
	text_set(&task->reason, NULL);
	text_set(&task->signature, NULL);
}

APPLIER(predicate_reset)
{
	record_clear(&PREDICATE_RECORD, state_predicate(state, contract_predicate(state->contract, event->predicate)));
}

APPLIER(renewed)
{
	task->lease_ms = event->duration_ms;
	task->lease_ends_ms = event->duration_ms;
	if (event->duration_ms)
		add_saturating(&task->lease_ends_ms, event->elapsed_ms);
}

APPLIER(claimed)
{
	quiet_ended(state, task, event);
	end_lease(state, event, TASK_ACTIVE);
	renewed(state, task, event);
	text_set(&task->owner, event->owner);
	text_set(&task->agent, NULL);
	task->handed_over = false;
	remove_idle_attempts(state, ROLE_CLEANUP, NULL); /* what changes from here on is the worker's */
	add_attempt(state, event, ROLE_WORKER);
	if (event->owner && !strings_contain(state->owners, event->owner))
		strings_add_bounded(&state->owners, event->owner, KEPT_OWNERS);
	EACH_STRING (path, event->paths)
		strings_add(&state->claimed_scope, path);
}

APPLIER(intent)
{
	add_once(&state->intents, event->key);
}

APPLIER(released)
{
	end_lease(state, event, TASK_OPEN);
}

APPLIER(attempt_began)
{
	add_attempt(state, event, event->role);
}

/* A claim has begun a worker's attempt already, and a cleanup's began when it was due. */
APPLIER(call_started)
{
	quiet_ended(state, task, event);
	if (event->role != ROLE_WORKER && event->role != ROLE_CLEANUP)
		remove_idle_attempts(state, event->role, NULL);
	Attempt *attempt = state_idle_attempt(state, event->role, event->task);
	if (!attempt)
		attempt = add_attempt(state, event, event->role);
	attempt->call = state->call_count = event->call;
	attempt->number = event->iteration;
	attempt->in_round = task && event->role == ROLE_WORKER && task->round.is_open;
	text_set(&attempt->snapshot, event->snapshot);
	text_set(&attempt->agent, event->agent);
	if (task && event->role == ROLE_WORKER)
		text_set(&task->agent, event->agent);
	state->held_for_agents = false;
}

static void charge_agent(State *state, const Event *event)
{
	AgentState *agent = state_agent(state, event->agent);
	if (!agent && record_list_count(state->agents) >= KEPT_AGENTS)
		record_list_remove(&AGENT_RECORD, state->agents, state->agents->pdata[0]);
	if (!agent)
		agent = record_list_add(&AGENT_RECORD, &state->agents, &(AgentState){ (char *)event->agent });
	agent->calls++;
	add_usage(&agent->usage, &event->usage);
}

static void note_last_call(LastCall *last, const Event *event)
{
	last->number = event->call;
	last->role = event->role;
	last->failures = event->result == RESULT_FAILURE ? last->failures + 1 : 0;
	text_set(&last->agent, event->agent);
	text_set(&last->ending, event->text);
	text_set(&last->last_words, event->last_words);
}

APPLIER(call_ended)
{
	if (event->agent) {
		charge_agent(state, event);
		note_last_call(&state->last_call, event);
	}
	EACH_STRING (tool, event->items)
		if (!strings_contain(state->denied_tools, tool))
			strings_add_bounded(&state->denied_tools, tool, KEPT_DENIED_TOOLS);
	add_usage(&state->usage, &event->usage);
	EACH (Attempt, attempt, state->attempts)
		if (attempt->call == event->call)
			attempt->call = 0;
}

APPLIER(agent_unavailable)
{
	AgentState *agent = state_agent(state, event->agent);
	if (!agent)
		return;
	record_copy(&HOLD_RECORD, &agent->unavailable, &event->hold);
	agent->calls_at_fault = agent->calls;
	agent->backoff_ms = event->duration_ms;
}

APPLIER(handed_over)
{
	add_once(&task->failed_agents, event->agent);
	task->handed_over = true;
	forget_failures(task);
	state->stalls = 0;
	remember(task, "Taken from the agent that made those attempts: ", event->text);
}

APPLIER(attempt_void)
{
	if (event->role != ROLE_CLEANUP) /* the next cleanup answers for what this one changed, too */
		remove_attempt(state, state_attempt(state, event->attempt));
	text_set(&state->void_attempt, event->text);
}

APPLIER(failed)
{
	end_lease(state, event, TASK_FAILED);
	text_set(&task->signature, event->signature);
	remember(task, "Failed: ", event->signature);
}

APPLIER(recorded)
{
	state->iterations = event->iteration;
	state->gates.skipped = false;
	add_usage(&state->usage, &event->usage);
	if (!event->in_round || event->result != RESULT_INTERRUPTED)
		remember(task, "Attempt: ", event->text);
	AgentState *agent = state_agent(state, event->in_round ? event->agent : task->agent);
	if (agent)
		agent->iterations++;
	if (event->attempt)
		remove_attempt(state, state_attempt(state, event->attempt));
	else
		remove_idle_attempts(state, ROLE_WORKER, event->task);
	EACH_STRING (artifact, event->items)
		if (!strings_contain(task->artifacts, artifact))
			strings_add_bounded(&task->artifacts, artifact, KEPT_ARTIFACTS);
	if (event->in_round) /* the task is its round's, and stays as it is */
		return;
	if (event->result == RESULT_FAILURE) {
		failed(state, task, event);
	} else if (event->result == RESULT_PROGRESS) {
		task->progressed &= task->delivery != DELIVERY_PENDING; /* that was the earlier delivery's */
		task->delivery = DELIVERY_PENDING;
		text_set(&task->account, event->text);
		task->delivery_seq = event->seq;
		task->delivery_changed_tree = event->changed;
		task->delivery_late = event->late;
		text_set(&task->reviewed, NULL);
		add_attempt(state, event, ROLE_WORKER); /* the owner keeps the lease, and may work on */
	} else if (task->status == TASK_ACTIVE) {
		end_lease(state, event, TASK_OPEN);
	}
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

APPLIER(progressed)
{
	state->stalls = 0;
	state->progress_iteration = state->iterations;
	EACH_STRING (id, event->items) {
		const Task *maker = contract_task(state->contract, id);
		if (maker) {
			forget_failures(state_task(state, maker));
			state_task(state, maker)->progressed = state_task(state, maker)->status == TASK_ACTIVE;
		}
	}
}

APPLIER(stalled)
{
	add_saturating(&state->stalls, 1);
	if (task)
		add_saturating(&task->stalls, 1);
}

APPLIER(delivery_failed)
{
	task->delivery = event->result == RESULT_FAILURE ? DELIVERY_NEEDS_RETRY : DELIVERY_FELL_SHORT;
	task->progressed = false;
	text_set(&task->signature, event->signature);
	remember(task, event->result == RESULT_PROGRESS ? "Better, but still failing: " : "Failed: ", event->signature);
}

static void note_checkpoint(PredicateState *predicate)
{
	const Evidence *evidence = &predicate->evidence;
	CheckAtCheckpoint *checkpoint = &predicate->checkpoint;
	int64_t most_before = checkpoint->taken ? checkpoint->most_passed : predicate->baseline.measure.tests_passed;
	checkpoint->taken = true;
	checkpoint->awaits_code = evidence->awaits_code;
	checkpoint->tests_run = evidence->measure.tests_run;
	checkpoint->tests_passed = evidence->measure.tests_passed;
	checkpoint->most_passed = MAX(checkpoint->tests_passed, evidence->awaits_code ? most_before : 0);
	record_copy(&FAILING_TESTS_RECORD, &checkpoint->failing,
	            evidence->awaits_code ? &evidence->failing : &(FailingTests){ 0 });
}

APPLIER(verified)
{
	bool is_list = state->contract->list.format != NULL;
	EACH (Predicate, predicate, contract_task(state->contract, event->task)->predicates) {
		PredicateState *check = state_predicate(state, predicate);
		if (is_list || check->evidence.awaits_code || check->checkpoint.taken)
			note_checkpoint(check);
	}
	size_t attempts = strings_count(task->history);
	if (is_list && attempts) {
		g_free(task->summary);
		task->summary = text_clip(task->history[attempts - 1], KEPT_SUMMARY_BYTES);
	}
	text_set(&task->patch, NULL);
	strings_set(&state->adopted_lately, NULL);
	end_lease(state, event, TASK_VERIFIED);
	task->ever_verified = true;
	text_set(&task->signature, NULL);
	text_set(&task->reason, NULL);
	strings_set(&task->findings, NULL);
	strings_set(&task->history, NULL);
	text_set(&task->previous_snapshot, state->last_snapshot ? state->last_snapshot : state->baseline);
	text_set(&task->snapshot, event->snapshot);
	text_set(&state->last_snapshot, event->snapshot);
	text_set(&state->last_verified, event->task);
	text_set(&state->commit_due, event->commit ? event->task : NULL);
	text_set(&state->gates.rejected, NULL);
}

APPLIER(retried)
{
	end_lease(state, event, TASK_OPEN);
	add_saturating(&state->recoveries, 1);
	text_set(&task->signature, event->signature);
	remember(task, "Recovery: ", event->text);
	if (task->handed_over) /* the failure was another agent's */
		return;
	EACH (Repeat, repeat, task->repeats)
		if (text_equal(repeat->signature, event->signature)) {
			add_saturating(&repeat->count, 1);
			return;
		}
	if (record_list_count(task->repeats) >= KEPT_SIGNATURES)
		record_list_remove(&REPEAT_RECORD, task->repeats, task->repeats->pdata[0]);
	record_list_add(&REPEAT_RECORD, &task->repeats, &(Repeat){ (char *)event->signature, 1 });
}

APPLIER(blocked)
{
	end_lease(state, event, TASK_BLOCKED);
	task->is_set_aside = false;
	text_set(&task->reason, event->text);
	strings_set(&task->needs_scope, event->paths);
}

APPLIER(reopened)
{
	end_lease(state, event, TASK_OPEN);
	text_set(&task->reason, event->text);
	strings_set(&task->findings, event->items);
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

APPLIER(adopted)
{
	EACH_STRING (path, event->paths)
		if (state->contract->list.format && !strings_contain(state->adopted_lately, path))
			strings_add_bounded(&state->adopted_lately, path, KEPT_ADOPTED);
	text_set(&state->baseline, event->snapshot);
	if (event->changed)
		EACH (Predicate, predicate, state->contract->predicates) {
			state_predicate(state, predicate)->counted = false;
			state_predicate(state, predicate)->tests_expected = 0;
		}
}

APPLIER(held)
{
	record_copy(&HOLD_RECORD, &state->hold, &event->hold);
	state->held_for_agents |= event->hold.for_model;
	if (event->hold.kind == HOLD_PAUSE || event->hold.for_model)
		return;
	EACH (Attempt, attempt, state->attempts)
		attempt->held |= attempt->call != 0;
}

APPLIER(lifted)
{
	record_clear(&HOLD_RECORD, &state->hold);
	state->waited_ms = event->duration_ms;
	if (event->person && state->held_for_agents) /* who may have mended any of them */
		EACH (AgentState, agent, state->agents) {
			record_clear(&HOLD_RECORD, &agent->unavailable);
			agent->calls_at_fault = agent->backoff_ms = 0;
		}
	state->nudges = 0;
}

APPLIER(steered)
{
	if (event->text)
		strings_add_bounded(&state->messages, event->text, KEPT_MESSAGES);
	record_list_add(&MESSAGE_RECORD, &state->inbox,
	                &(Message){ event->seq, (char *)event->text, (char *)event->task });
}

/* Each agent is a fresh process, so a message that was read lives on in the ledger. */
APPLIER(message_read)
{
	EACH (Message, message, state->inbox)
		if (message->seq == event->count) {
			g_autofree char *note = g_strconcat("From a person: ", message->text, NULL);
			strings_add_bounded(&state->notes, note, KEPT_NOTES);
			record_list_remove(&MESSAGE_RECORD, state->inbox, message);
			break;
		}
}

APPLIER(noted)
{
	if (event->text)
		strings_add_bounded(&state->notes, event->text, KEPT_NOTES);
}

APPLIER(phase_set)
{
	text_set(&state->phase_normalized_from, event->text);
}

APPLIER(window_set)
{
	state->window = event->count;
}

APPLIER(runner_started)
{
	state->runner = state->was_run = true;
	strings_set(&state->chain, event->items);
	text_set(&state->reviewer, event->agent);
	strings_set(&state->denied_tools, NULL);
	run_options_clear(&state->run_options);
	options_merge(&RUN_OPTIONS_RECORD, &state->run_options, event->options, ORIGIN_STORED);
	state->plan_wanted = state->run_options.plan.value;
	text_set(&state->void_attempt, NULL);
	text_set(&state->unrestorable, NULL);
	remove_idle_attempts(state, ROLE_REVIEWER, NULL);
}

APPLIER(committed)
{
	CommitState *commits = &state->commits;
	text_set(&state->commit_due, NULL);
	if (!event->task)
		text_set(&state->committed, event->fingerprint);
	commits->rewrites = 0;
	text_set(&commits->fault, event->text);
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
	state->commits.rewrites = 0;
}

APPLIER(uncommitted)
{
	strings_set(&state->commits.uncommitted, event->paths);
	strings_set(&state->commits.reasons, event->items);
	state->commits.uncommitted_count = event->count;
}

APPLIER(head_seen)
{
	if (!state->head.seen)
		text_set(&state->head.branch, event->text);
	state->head.seen = true;
	text_set(&state->head.commit, event->key);
}

APPLIER(ignored_noted)
{
	text_set(&state->baseline, event->snapshot);
}

APPLIER(list_read)
{
	text_set(&state->list_digest, event->key);
	state->list_is_disputed = event->changed;
}

APPLIER(set_aside)
{
	task->is_set_aside = true;
	if (event->key)
		text_set(&task->patch, event->key);
}

APPLIER(ticked)
{
	task->is_ticked = event->type == EVENT_TICKED;
}

APPLIER(restore_failed)
{
	text_set(&state->unrestorable, event->fingerprint);
}

APPLIER(runner_stopped)
{
	state->runner = false;
}

APPLIER(violations)
{
	strings_set(&state->final_violations, event->paths);
}

APPLIER(ended)
{
	state->outcome = event->outcome;
	state->completed_ms = event->at_ms;
	text_set(&state->reason, event->text);
	text_set(&state->final_fingerprint, event->fingerprint);
	record_clear(&HOLD_RECORD, &state->hold);
}

APPLIER(session_ended)
{
	text_set(&state->host, NULL);
	text_set(&state->host_token, NULL);
	text_set(&state->attach_token, NULL);
	record_list_clear(&SUBAGENT_RECORD, &state->subagents);
	state->nudges = 0;
}

APPLIER(session_started)
{
	session_ended(state, task, event);
	text_set(&state->host, event->text);
	text_set(&state->host_token, event->key);
	text_set(&state->session, NULL);
	state->plan_wanted = event->role == ROLE_PLANNER;
	json_decref(state->staffing);
	state->staffing = json_incref(event->options);
}

APPLIER(attach_offered)
{
	text_set(&state->attach_token, event->key);
}

APPLIER(turn_settled)
{
	remove_attempt(state, state_turn(state));
	add_attempt(state, event, event_role_of_gate(event->gate))->is_turn = true;
}

APPLIER(attached)
{
	if (state->hold.kind == HOLD_NONE)
		quiet_ended(state, task, event);
	text_set(&state->attach_token, NULL);
	if (text_equal(state->session, event->owner))
		return;
	text_set(&state->session, event->owner);
	state->attached_ms = event->at_ms;
	state->nudges = 0;
	record_list_clear(&SUBAGENT_RECORD, &state->subagents);
	turn_settled(state, task, event);
}

APPLIER(subagent_stopped)
{
	add_usage(&state->usage, &event->usage);
	EACH (Subagent, subagent, state->subagents)
		if (text_equal(subagent->id, event->key)) {
			record_list_remove(&SUBAGENT_RECORD, state->subagents, subagent);
			break;
		}
}

APPLIER(subagent_active)
{
	subagent_stopped(state, task, event);
	Subagent subagent = { (char *)event->key, (char *)event->text, event->at_ms };
	add_saturating(&subagent.active_until_ms, event->duration_ms);
	record_list_add(&SUBAGENT_RECORD, &state->subagents, &subagent);
}

APPLIER(turn_ended)
{
	add_usage(&state->usage, &event->usage);
	state->nudges = 0;
}

APPLIER(nudged)
{
	state->nudges = event->count;
	state->nudged_ms = event->at_ms;
}

APPLIER(discarded)
{
	remember(task, "Discarded: ", event->text);
}

APPLIER(withdrawn)
{
	remove_attempt(state, state_attempt(state, event->attempt));
}

/* Between its merges, the task is its round's. */
static void hold_for_round(State *state, TaskState *task, const Event *event)
{
	if (task->status == TASK_BLOCKED)
		return;
	end_lease(state, event, TASK_ACTIVE);
	text_set(&task->owner, event->owner);
	remove_idle_attempts(state, ROLE_CLEANUP, NULL);
}

APPLIER(merged)
{
	hold_for_round(state, task, event);
	if (event->result == RESULT_REJECT) /* it has been judged already */
		return;
	task->delivery = DELIVERY_PENDING;
	task->delivery_seq = event->seq;
	task->delivery_changed_tree = !text_equal(event->start, event->snapshot);
}

APPLIER(taken_out)
{
	if (event->trial)
		hold_for_round(state, task, event);
	if (event->result == RESULT_CLASH)
		remember(task, "Taken out: ", event->text);
}

APPLIER(conflicted)
{
	remember(task, "Not merged: ", event->text);
}

/* A type that has no row is history only. */
static const struct {
	Applier *apply;
	bool needs_task;
} APPLIERS[EVENT_TYPES] = {
	[EVENT_CREATED] = { created },
	[EVENT_AMENDED] = { amended },
	[EVENT_TASK_RESET] = { task_reset, true },
	[EVENT_PREDICATE_RESET] = { predicate_reset },
	[EVENT_CLAIMED] = { claimed, true },
	[EVENT_RENEWED] = { renewed, true },
	[EVENT_INTENT] = { intent },
	[EVENT_RELEASED] = { released, true },
	[EVENT_CALL_STARTED] = { call_started },
	[EVENT_CALL_ENDED] = { call_ended },
	[EVENT_RECORDED] = { recorded, true },
	[EVENT_EVIDENCE] = { evidence },
	[EVENT_PROGRESSED] = { progressed },
	[EVENT_STALLED] = { stalled },
	[EVENT_DELIVERY_FAILED] = { delivery_failed, true },
	[EVENT_FAILED] = { failed, true },
	[EVENT_VERIFIED] = { verified, true },
	[EVENT_RETRIED] = { retried, true },
	[EVENT_BLOCKED] = { blocked, true },
	[EVENT_REOPENED] = { reopened, true },
	[EVENT_SIGNOFF] = { signoff },
	[EVENT_GATE_SKIPPED] = { gate_skipped },
	[EVENT_APPROVED] = { approved },
	[EVENT_ADOPTED] = { adopted },
	[EVENT_HELD] = { held },
	[EVENT_LIFTED] = { lifted },
	[EVENT_STEERED] = { steered },
	[EVENT_MESSAGE_READ] = { message_read },
	[EVENT_NOTED] = { noted },
	[EVENT_PHASE] = { phase_set },
	[EVENT_WINDOW] = { window_set },
	[EVENT_RUNNER_STARTED] = { runner_started },
	[EVENT_RUNNER_STOPPED] = { runner_stopped },
	[EVENT_VIOLATIONS] = { violations },
	[EVENT_ENDED] = { ended },
	[EVENT_SESSION_STARTED] = { session_started },
	[EVENT_SESSION_ENDED] = { session_ended },
	[EVENT_ATTACH_OFFERED] = { attach_offered },
	[EVENT_ATTACHED] = { attached },
	[EVENT_SUBAGENT_ACTIVE] = { subagent_active },
	[EVENT_SUBAGENT_STOPPED] = { subagent_stopped },
	[EVENT_TURN_ENDED] = { turn_ended },
	[EVENT_TURN_SETTLED] = { turn_settled },
	[EVENT_NUDGED] = { nudged },
	[EVENT_ATTEMPT_BEGAN] = { attempt_began },
	[EVENT_ATTEMPT_VOID] = { attempt_void },
	[EVENT_COMMITTED] = { committed },
	[EVENT_COMMIT_REWRITTEN] = { commit_rewritten },
	[EVENT_COMMIT_REFUSED] = { commit_refused },
	[EVENT_UNCOMMITTED] = { uncommitted },
	[EVENT_HEAD_SEEN] = { head_seen },
	[EVENT_QUIET_BEGAN] = { quiet_began },
	[EVENT_QUIET_ENDED] = { quiet_ended },
	[EVENT_IGNORED_NOTED] = { ignored_noted },
	[EVENT_RESTORE_FAILED] = { restore_failed },
	[EVENT_EVIDENCE_DROPPED] = { evidence_dropped },
	[EVENT_DOUBTED] = { doubted },
	[EVENT_REVIEW_WAIVED] = { review_waived },
	[EVENT_PROOF] = { proof },
	[EVENT_LIST_READ] = { list_read },
	[EVENT_SET_ASIDE] = { set_aside, true },
	[EVENT_TICKED] = { ticked, true },
	[EVENT_UNTICKED] = { ticked, true },
	[EVENT_MOVED] = { moved },
	[EVENT_AGENT_UNAVAILABLE] = { agent_unavailable },
	[EVENT_DISCARDED] = { discarded, true },
	[EVENT_ROUND_BEGAN] = { NULL, true },
	[EVENT_WITHDRAWN] = { withdrawn, true },
	[EVENT_MERGED] = { merged, true },
	[EVENT_CONFLICTED] = { conflicted, true },
	[EVENT_TAKEN_OUT] = { taken_out, true },
	[EVENT_ROUND_ENDED] = { NULL, true },
	[EVENT_HANDED_OVER] = { handed_over, true },
};

static bool take_contract(State *state, const Event *event)
{
	if (event->type != EVENT_CREATED && event->type != EVENT_AMENDED)
		return true;
	Contract *contract = event->contract ? contract_from_stored(event->contract, NULL) : NULL;
	if (contract)
		state_set_contract(state, contract);
	return contract != NULL;
}

static bool names_are_known(const Contract *contract, const Event *event)
{
	if (event->type == EVENT_EVIDENCE)
		return event->evidence.fingerprint && contract_predicate(contract, event->evidence.predicate);
	if (event->type == EVENT_PREDICATE_RESET || event->type == EVENT_EVIDENCE_DROPPED)
		return contract_predicate(contract, event->predicate);
	return !APPLIERS[event->type].needs_task || contract_task(contract, event->task);
}

bool event_apply(State *state, const Event *event)
{
	bool in_order = event->seq == state->seq + 1 && (event->type == EVENT_CREATED) == (state->seq == 0);
	if (!in_order || event->type == EVENT_NONE || !take_contract(state, event) ||
	    !names_are_known(state->contract, event))
		return false;
	state->seq = event->seq;
	state->at_ms = event->at_ms;
	state->elapsed_ms = event->elapsed_ms;
	if (event->phase) {
		state->phase = event->phase;
		text_set(&state->phase_normalized_from, NULL);
	}
	if (event->person)
		strings_add_bounded(&state->interventions, event->person, KEPT_INTERVENTIONS);
	const Task *task = contract_task(state->contract, event->task);
	if (APPLIERS[event->type].apply)
		APPLIERS[event->type].apply(state, task ? state_task(state, task) : NULL, event);
	event_apply_to_search(state, event);
	return true;
}
