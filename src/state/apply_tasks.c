/* What events do to tasks: leases, deliveries, progress and retries. */
#include "state/apply.h"

enum {
	KEPT_SUMMARY_BYTES = 300,
	KEPT_ARTIFACTS = 32,
	KEPT_OWNERS = 256,
	KEPT_SIGNATURES = 16,
};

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

APPLIER(renewed)
{
	task->lease_ms = event->duration_ms;
	task->lease_ends_ms = event->duration_ms;
	if (event->duration_ms)
		add_saturating(&task->lease_ends_ms, event->elapsed_ms);
}

APPLIER(claimed)
{
	end_quiet_period(state);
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

APPLIER(handed_over)
{
	add_once(&task->failed_agents, event->agent);
	task->handed_over = true;
	forget_failures(task);
	state->stalls = 0;
	remember(task, "Taken from the agent that made those attempts: ", event->text);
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
	text_set(&task->previous_snapshot, state_last_snapshot(state));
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

const EventRule TASK_EVENT_RULES[EVENT_TYPES] = {
	[EVENT_TASK_RESET] = { task_reset, true },
	[EVENT_CLAIMED] = { claimed, true },
	[EVENT_RENEWED] = { renewed, true },
	[EVENT_INTENT] = { intent },
	[EVENT_RELEASED] = { released, true },
	[EVENT_RECORDED] = { recorded, true },
	[EVENT_PROGRESSED] = { progressed },
	[EVENT_STALLED] = { stalled },
	[EVENT_DELIVERY_FAILED] = { delivery_failed, true },
	[EVENT_FAILED] = { failed, true },
	[EVENT_VERIFIED] = { verified, true },
	[EVENT_RETRIED] = { retried, true },
	[EVENT_BLOCKED] = { blocked, true },
	[EVENT_REOPENED] = { reopened, true },
	[EVENT_SET_ASIDE] = { set_aside, true },
	[EVENT_TICKED] = { ticked, true },
	[EVENT_UNTICKED] = { ticked, true },
	[EVENT_DISCARDED] = { discarded, true },
	[EVENT_ROUND_BEGAN] = { NULL, true },
	[EVENT_WITHDRAWN] = { withdrawn, true },
	[EVENT_MERGED] = { merged, true },
	[EVENT_CONFLICTED] = { conflicted, true },
	[EVENT_TAKEN_OUT] = { taken_out, true },
	[EVENT_ROUND_ENDED] = { NULL, true },
	[EVENT_HANDED_OVER] = { handed_over, true },
};
