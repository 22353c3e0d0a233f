/* The host session that owns a goal: how it is bound, its sub-agents, its turns and a watcher's nudges. Pure. */
#pragma once
#include "core/next.h"
#include "core/transition.h"

/* The owner of the leases that a Stop hook takes. */
#define SESSION_OWNER "session"

enum {
	SESSION_MAX_NUDGES = 3, /* with no turn in between */
	SESSION_MAX_SUBAGENTS = 64,
};

/* `raphael session` has started `host` on the goal. Until a session is attached anew, none owns it. */
void session_started(Transition *transition, const char *host, const char *token_hash, json_t *staffing, bool plans);

/* That host has exited, and its sub-agents with it. Ends the leases of SESSION_OWNER that have no delivery. */
void session_ended(Transition *transition, const char *why);

/* An empty or NULL id owns nothing. */
bool session_owns(const State *state, const char *id);

/* Makes the token with this hash the one that can bind a session, once. */
MUST_CHECK bool session_offer(Transition *transition, const char *token_hash, GError **error);

/* Binds a session in the place of any other, and spends the token on offer. */
MUST_CHECK bool session_attach(Transition *transition, const char *id, GError **error);

/* Whether session_subagent_seen() would have anything to store: it is unknown, or half its time has passed. */
bool session_subagent_is_due(const State *state, const Facts *facts, const char *id);

/* A sub-agent has started or made a tool call, and so is active for the length of a lease. */
void session_subagent_seen(Transition *transition, const char *id, const char *type);
void session_subagent_stopped(Transition *transition, const char *id, const Usage *usage);

/* Whether a lease that can run out is half spent; and the renewal of every such lease. */
bool session_leases_are_due(const State *state, const Facts *facts);
void session_renew_leases(Transition *transition);

/* The owner has ended a turn. This sets the count of nudges to 0, and charges `usage`, which may be NULL. */
void session_turn_ended(Transition *transition, const char *preview, const Usage *usage);

/* Leases a task to SESSION_OWNER, who is about to be asked for it. */
MUST_CHECK bool session_claim(Transition *transition, const Task *task, GError **error);

/*
 * Ends the attempts that the owner made in the turn that is over, each as one iteration, and charges `*usage` with the
 * first; it is then zeroed. A turn that was worked with no lease counts for the task that it was most likely for. It
 * needs the tree's facts.
 */
MUST_CHECK bool session_end_attempts(Transition *transition, const char *summary, Usage *usage, GError **error);

/* The owner's work so far is settled, and its next turn is for `step`. */
void session_settled(Transition *transition, const Step *step);

/* If the last turn was asked for this very review, cleanup or plan, ends that attempt as unanswered, and is true. */
bool session_end_undone_step(Transition *transition, const Step *step);

/*
 * Journals a nudge that is about to be typed. After SESSION_MAX_NUDGES it stops the goal for a person
 * instead, and is false: commit either way. Needs an open goal that is not on hold.
 */
bool session_nudge(Transition *transition, const char *text);
