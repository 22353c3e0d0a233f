/*
 * Events: the journal's entries, and the only way in which a state changes.
 *
 * An event says what happened, with every decision already taken. Applying one holds no policy, so a
 * journal replays to the same state in every release. Pure.
 */
#pragma once
#include "state/state.h"

/* Beside each type, the fields that it uses. Any event may also set `phase` and `person`. */
typedef enum {
	EVENT_NONE,
	EVENT_CREATED,         /* contract, text: the project's root, key: the request, snapshot: the baseline */
	EVENT_AMENDED,         /* contract, text: the reason, changed: a person gave other tasks */
	EVENT_TASK_RESET,      /* task: an amendment altered it, changed: what it is to deliver */
	EVENT_PREDICATE_RESET, /* predicate: likewise */
	EVENT_CLAIMED,         /* task, owner, duration_ms, fingerprint, paths: scope not claimed before */
	EVENT_RENEWED,         /* task, duration_ms */
	EVENT_INTENT,          /* task, key, text: a side effect is about to happen */
	EVENT_RELEASED, /* task, text, late: its lease expired; snapshot, fingerprint, on_best: what an unused attempt
	                   left */
	EVENT_CALL_STARTED, /* call, role, task, agent, iteration, fingerprint, snapshot */
	EVENT_CALL_ENDED, /* call, role, task, agent, usage, duration_ms, text, result, last_words, items: denied tools
	                   */
	EVENT_RECORDED, /* attempt, task, owner, iteration, result, signature, usage, fingerprint, changed, late, text,
	                   items: artifacts; count: its number, snapshot, on_best; in_round, with agent, start, key: its
	                   patch */
	EVENT_EVIDENCE, /* evidence, text: a setback that it shows */
	EVENT_PROGRESSED,      /* text, items: the tasks that made it */
	EVENT_STALLED,         /* task, text */
	EVENT_DELIVERY_FAILED, /* task, signature, result: RESULT_FAILURE if it needs a retry */
	EVENT_FAILED,          /* task, signature: it needs a retry that cannot be granted */
	EVENT_VERIFIED,        /* task, fingerprint, snapshot, commit: one is due */
	EVENT_RETRIED,         /* task, signature, text: the action */
	EVENT_BLOCKED,         /* task, text, paths: the scope that it needs */
	EVENT_REOPENED,        /* task, text, items: findings */
	EVENT_SIGNOFF, /* gate, owner: who, result, task, fingerprint, count: the score, changed, items: findings */
	EVENT_GATE_SKIPPED,     /* gate, iteration, usage */
	EVENT_APPROVED,         /* gate */
	EVENT_ADOPTED,          /* paths, snapshot: the new baseline, changed: tests are to be counted afresh */
	EVENT_RESTORED,         /* paths, text: where what was replaced is kept */
	EVENT_HELD,             /* hold */
	EVENT_LIFTED,           /* text, duration_ms: how long the goal has now waited in all */
	EVENT_STEERED,          /* text, task */
	EVENT_MESSAGE_READ,     /* count: the message's seq */
	EVENT_NOTED,            /* text */
	EVENT_PHASE,            /* text: the name as it was given, if it was normalised */
	EVENT_WINDOW,           /* count */
	EVENT_RUNNER_STARTED,   /* options, items: the chain of agents, agent: the reviewer */
	EVENT_RUNNER_STOPPED,   /* text */
	EVENT_VIOLATIONS,       /* paths: those that stand as the goal ends */
	EVENT_ENDED,            /* outcome, text, fingerprint */
	EVENT_SESSION_STARTED,  /* text: the host, key: its token's hash, options: the staffing plan, role: a planner
	                           goes first */
	EVENT_SESSION_ENDED,    /* text */
	EVENT_ATTACH_OFFERED,   /* key: the token's hash */
	EVENT_ATTACHED,         /* owner: the session */
	EVENT_SUBAGENT_ACTIVE,  /* key: its id, text: its type, duration_ms */
	EVENT_SUBAGENT_STOPPED, /* key, usage */
	EVENT_TURN_ENDED,       /* text: a preview, usage */
	EVENT_TURN_SETTLED,     /* gate, task: what the session is asked for next; fingerprint */
	EVENT_NUDGED,           /* text, count: of nudges since the last turn */
	EVENT_ATTEMPT_BEGAN,    /* role, fingerprint: one that no claim or call begins */
	EVENT_ATTEMPT_VOID,     /* attempt, role, text: why its answer does not count */
	EVENT_COMMITTED, /* task (none for the closing commit), fingerprint, key: the commit, text: why it failed */
	EVENT_RESTORE_FAILED,    /* text, fingerprint */
	EVENT_MOVED,             /* text: the project's new root */
	EVENT_EVIDENCE_DROPPED,  /* predicate: an amendment changed its known failures, and nothing else */
	EVENT_DOUBTED,           /* paths, text: the reason */
	EVENT_REVIEW_WAIVED,     /* fingerprint, text: why no second opinion was had */
	EVENT_PROOF,             /* gate, result, fingerprint, text */
	EVENT_AGENT_UNAVAILABLE, /* agent, hold: why and until when, duration_ms: its backoff */
	EVENT_HANDED_OVER,       /* task, agent: who had it, text: why */
	EVENT_LIST_READ,         /* key: the digest of the baseline's list, changed: an attempt ended with it edited */
	EVENT_SET_ASIDE,         /* task, key: the patch, if it had changes; text: why they stay in the tree */
	EVENT_TICKED,            /* task, text: why the list could not be written */
	EVENT_UNTICKED,          /* the same */
	EVENT_COMMIT_REWRITTEN,  /* task: files changed under its hooks, so it is still due */
	EVENT_COMMIT_REFUSED,    /* task, gate, text: by which hook, changed: it refused the message */
	EVENT_UNCOMMITTED,       /* paths, items: the reason for each, count: how many there are in all */
	EVENT_HEAD_SEEN,         /* text: the branch, key: the commit */
	EVENT_QUIET_BEGAN, /* snapshot, text: the branch, key: the commit, changed: git is in a merge or the like */
	EVENT_QUIET_ENDED,
	EVENT_IGNORED_NOTED, /* snapshot: the baseline, with other paths that stay ignored */
	EVENT_KEPT,          /* paths, person: why copies of them were kept, and where */
	EVENT_BEST,          /* count: its iteration, snapshot, fingerprint, text */
	EVENT_DISCARDED,     /* task, count: the iteration, text: why, start and snapshot: the switch, predicate: that
	                        failed */
	EVENT_SWITCHED,      /* paths: those left as they were, text: why it could not be done */
	EVENT_ROUND_BEGAN,   /* task, count: of attempts, snapshot: its origin */
	EVENT_WITHDRAWN,     /* attempt, task, text, start, snapshot, key: one of a round is unused */
	EVENT_MERGED,        /* task, attempt: the candidate, iteration, start: the project before, snapshot: after,
	                        fingerprint,        trial, changed: it is overtaken, on_best */
	EVENT_CONFLICTED,    /* task, attempt: the candidate, iteration, paths, text */
	EVENT_TAKEN_OUT,     /* task, iteration, result, text, signature, predicate, leads */
	EVENT_ROUND_ENDED,   /* task, count: the iteration whose work stays in the tree */
	EVENT_TYPES,
} EventType;

typedef enum {
	RESULT_NONE,
	RESULT_PROGRESS,
	RESULT_NO_PROGRESS,
	RESULT_FAILURE,
	RESULT_INTERRUPTED,
	RESULT_APPROVE,
	RESULT_REJECT,
	RESULT_CLASH, /* the work does not fit with another task's */
} Result;

extern const char *const EVENT_NAMES[], *const RESULT_NAMES[];

#define GATE_REVIEW "review"
#define GATE_CLEANUP "cleanup"
#define GATE_VISUAL "visual"
#define GATE_CLEAN "clean"
#define GATE_REPRO "repro"
#define GATE_PLAN "plan" /* no contract's gate, but what a session's turn may be asked for */

/* Who passes a gate: a worker for NULL, and ROLE_NONE for one that is a person's. */
Role event_role_of_gate(const char *gate);

/* One that is filled in to be emitted borrows its pointers; one that event_from_json() gave owns them. */
typedef struct {
	int64_t seq, at_ms;
	int64_t elapsed_ms; /* the goal's clock */
	EventType type;
	Phase phase;
	const char *person; /* the command for people that caused it */
	const char *task, *predicate, *owner, *gate, *key, *text, *signature, *fingerprint, *snapshot;
	const char *agent, *last_words, *start;
	char *const *paths, *const *items;
	int64_t attempt, iteration, call, count, duration_ms;
	Role role;
	Result result;
	Outcome outcome;
	bool in_round, on_best, trial, leads;
	bool changed, late, commit;
	Usage usage;
	Evidence evidence;
	Hold hold;
	json_t *contract, *options;
} Event;

json_t *event_to_json(const Event *event);

/* Clear the event afterwards, whatever the answer. */
MUST_CHECK bool event_from_json(Event *event, const json_t *object);
void event_clear(Event *event);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Event, event_clear)

/* False if the event cannot follow this state: it is out of order, or names what does not exist. */
MUST_CHECK bool event_apply(State *state, const Event *event);

/* For event_apply(): what an event does to the best tree and to rounds, after all else that it does. */
void event_apply_to_search(State *state, const Event *event);
