/*
 * The only scheduler, and the outcome. Every driver follows next_step(): the runner, the Stop hook,
 * `raphael next` and the skill. Both need the tree's facts, and lifecycle_upkeep() to have run. Pure.
 */
#pragma once
#include "state/facts.h"
#include "state/state.h"

typedef enum {
	STEP_DONE,       /* the goal has ended */
	STEP_DECIDE,     /* an outcome is due */
	STEP_WAIT,       /* a hold that ends by itself */
	STEP_PERSON,     /* a question or a pause */
	STEP_APPROVE,    /* gate */
	STEP_BUSY,       /* agents or sub-agents are at work */
	STEP_RESTORE,    /* there is a violation; task: who is to mend it, or NULL if all are verified */
	STEP_CLAIM,      /* task */
	STEP_WORK,       /* task: its owner works, then records */
	STEP_VERIFY,     /* predicates; task, if a delivery waits for them */
	STEP_CHECKPOINT, /* task */
	STEP_RETRY,      /* task */
	STEP_CLEANUP,
	STEP_REVIEW, /* task, or NULL for the final review */
	STEP_VISUAL,
	STEP_PLAN,      /* a planner is to replace the first tasks */
	STEP_PUT_BACK,  /* there is a violation, which the driver itself undoes (--on-violation restore) */
	STEP_COMMIT,    /* task, or NULL for all that is left before success */
	STEP_PROVE,     /* gate: GATE_CLEAN or GATE_REPRO */
	STEP_SET_ASIDE, /* task: it is blocked, and its changes go from the tree into a patch */
	STEP_MARK_DONE, /* task: its tick in the list is to be set, or taken back */
	STEP_DISCARD,   /* task: its last attempt is undone (core/best.h) */
	STEP_KEEP,      /* the present tree becomes the best */
	STEP_MERGE,     /* task (core/rounds.h) */
	STEP_ACCEPT,    /* task */
	STEP_TAKE_OUT,  /* task */
	STEP_SWITCH,    /* the files of a discard, a merge or its undoing are to be written */
} StepKind;

extern const char *const STEP_NAMES[];

typedef struct {
	StepKind kind;
	const Task *task;
	GPtrArray *predicates; /* Predicate, borrowed */
	const char *gate;
} Step;

Step next_step(const State *state, const Facts *facts);
void step_clear(Step *step);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Step, step_clear)

/* The agent that a driver has to call for the step; ROLE_NONE if it needs none. */
Role step_role(const Step *step);

/*
 * STEP_COMMIT if one is due, also during a hold; STEP_VERIFY if one waits for checks; else STEP_DONE. `checkpoint` and
 * `decide` take a commit as part of theirs.
 */
Step next_commit(const State *state, const Facts *facts);

/* STEP_SET_ASIDE or STEP_MARK_DONE if one is due; else STEP_DONE. `claim`, `checkpoint` and `decide` take them. */
Step next_list_step(const State *state);

/* The task whose round can begin while another's candidate is being judged; or NULL. It needs no look at the tree. */
const Task *next_task_beside_merge(const State *state, const Facts *facts);

/* The stored outcome, else the one that holds now. `*reason` is always set, and is the caller's. */
Outcome next_outcome(const State *state, const Facts *facts, char **reason);

/* Whether a sub-agent of the attached session is active. */
bool next_subagents_active(const State *state, int64_t now_ms);
