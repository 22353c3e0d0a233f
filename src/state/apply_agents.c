/* What events do to a runner's calls and a host's session. */
#include "state/apply.h"

enum {
	KEPT_AGENTS = 64,
	KEPT_DENIED_TOOLS = 8,
};

APPLIER(attempt_began)
{
	add_attempt(state, event, event->role);
}

/* A claim has begun a worker's attempt already, and a cleanup's began when it was due. */
APPLIER(call_started)
{
	end_quiet_period(state);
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

APPLIER(attempt_void)
{
	if (event->role != ROLE_CLEANUP) /* the next cleanup answers for what this one changed, too */
		remove_attempt(state, state_attempt(state, event->attempt));
	text_set(&state->void_attempt, event->text);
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

APPLIER(runner_stopped)
{
	state->runner = false;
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
		end_quiet_period(state);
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

const EventRule AGENT_EVENT_RULES[EVENT_TYPES] = {
	[EVENT_CALL_STARTED] = { call_started },
	[EVENT_CALL_ENDED] = { call_ended },
	[EVENT_RUNNER_STARTED] = { runner_started },
	[EVENT_RUNNER_STOPPED] = { runner_stopped },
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
	[EVENT_AGENT_UNAVAILABLE] = { agent_unavailable },
};
