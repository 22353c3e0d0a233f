/* What events do to the goal as a whole, and event_apply() itself. */
#include "state/apply.h"

#include "base/path.h"

enum {
	KEPT_ADOPTED = 1000,
	KEPT_INTERVENTIONS = 50,
	KEPT_MESSAGES = 20,
	KEPT_NOTES = 20,
};

APPLIER(quiet_began)
{
	text_set(&state->quiet.snapshot, event->snapshot);
	text_set(&state->quiet.branch, event->text);
	text_set(&state->quiet.commit, event->key);
	state->quiet.in_operation = event->changed;
}

APPLIER(quiet_ended)
{
	end_quiet_period(state);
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

/* Each agent is a fresh process, so a message that was read lives on in the notes. */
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

APPLIER(restore_failed)
{
	text_set(&state->unrestorable, event->fingerprint);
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

static const EventRule GOAL_EVENT_RULES[EVENT_TYPES] = {
	[EVENT_CREATED] = { created },
	[EVENT_AMENDED] = { amended },
	[EVENT_ADOPTED] = { adopted },
	[EVENT_HELD] = { held },
	[EVENT_LIFTED] = { lifted },
	[EVENT_STEERED] = { steered },
	[EVENT_MESSAGE_READ] = { message_read },
	[EVENT_NOTED] = { noted },
	[EVENT_PHASE] = { phase_set },
	[EVENT_WINDOW] = { window_set },
	[EVENT_VIOLATIONS] = { violations },
	[EVENT_ENDED] = { ended },
	[EVENT_HEAD_SEEN] = { head_seen },
	[EVENT_QUIET_BEGAN] = { quiet_began },
	[EVENT_QUIET_ENDED] = { quiet_ended },
	[EVENT_IGNORED_NOTED] = { ignored_noted },
	[EVENT_RESTORE_FAILED] = { restore_failed },
	[EVENT_LIST_READ] = { list_read },
	[EVENT_MOVED] = { moved },
};

static EventRule rule_for(EventType type)
{
	const EventRule *const tables[] = { GOAL_EVENT_RULES, TASK_EVENT_RULES, CHECK_EVENT_RULES, AGENT_EVENT_RULES };
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		if (tables[i][type].apply || tables[i][type].needs_task)
			return tables[i][type];
	return (EventRule){ 0 };
}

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
	return !rule_for(event->type).needs_task || contract_task(contract, event->task);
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
	Applier *apply = rule_for(event->type).apply;
	if (apply)
		apply(state, task ? state_task(state, task) : NULL, event);
	event_apply_to_search(state, event);
	return true;
}
