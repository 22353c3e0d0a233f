/*
 * A runner's chain of agents: the worker's, then each fallback. The first that is available works, and a task goes to
 * one that has not had it before it is blocked. An agent is known by its label, such as "codex:gpt-5.5". Pure.
 *
 * A reviewer that the user chose has no fallback, since no other was trusted with the review.
 */
#pragma once
#include "core/transition.h"

/* Why an agent's model could not be used. */
typedef struct {
	const char *reason;
	bool needs_person;   /* a login, credit or an option; else it is a rate limit or an outage */
	int64_t reset_at_ms; /* 0 if the agent did not say */
} AgentOutage;

/* Who makes the next call in this role. `task` may be NULL. NULL only if no runner has named its agents. */
const char *chain_choose(const State *state, int64_t now_ms, Role role, const Task *task);

/* False if every agent that could make that call is unavailable. */
bool chain_has_agent(const State *state, int64_t now_ms, Role role, const Task *task);

/*
 * For such a call, the hold that is due: a wait until an agent is back, or a pause if all that could make it need a
 * person. Its reason is the caller's.
 */
Hold chain_hold(const State *state, int64_t now_ms, Role role, const Task *task);

/* After its call is charged: leaves the agent out until its reset, or for a backoff that doubles with each failure. */
void chain_mark_unavailable(Transition *transition, const char *label, const AgentOutage *outage);

/*
 * For a task that is about to be blocked because of `why`: passes it on, with its stalls and repeats forgotten. False
 * if no runner drives the goal, or every agent has had the task.
 */
bool chain_hand_over(Transition *transition, const Task *task, const char *why);
