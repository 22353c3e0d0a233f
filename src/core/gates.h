/* The gates that add to the predicates: every task, cleanup, the proofs, review and the visual score. Pure. */
#pragma once
#include "core/transition.h"

/* Whether only the gates below, or sub-agents, can still stand between the goal and success. */
bool gates_are_due(const State *state, const Facts *facts);

/* Whether the answer of gates_first_unmet() could depend on Facts.has_doubts. */
bool gates_ask_about_doubts(const State *state, const Facts *facts);

/* GATE_CLEANUP, _CLEAN, _REPRO, _REVIEW or _VISUAL, in that order; NULL if all are met on the present tree. */
const char *gates_first_unmet(const State *state, const Facts *facts);

typedef struct {
	const char *gate;
	const char *by;
	const Task *task;      /* NULL: the one that waits for a review, else the last verified */
	bool approve;          /* review */
	int64_t score;         /* visual */
	char *const *findings; /* for visual, the differences and suggestions */
	bool changed_tree;     /* cleanup */
} Signoff;

/*
 * For attempt_end(), and for a person's visual score. It needs the tree's facts. A rejection is no refusal: it reopens
 * the task, and a reviewer's also takes a retry, with the findings as its signature.
 */
MUST_CHECK bool gates_signoff(Transition *transition, const Signoff *signoff, GError **error);

/* Why a gate sends work back. All of it is borrowed. */
typedef struct {
	const char *gate;
	const char *why;       /* in a line */
	char *const *findings; /* for the worker */
	const char *cause;     /* the same for the same failure; NULL if this one takes no retry */
	const char *action;    /* what the retry is to do */
} GateRejection;

/* Reopens the task, counts a stall, and takes a retry. */
void gates_reject(Transition *transition, const Task *task, const GateRejection *rejection);

/* A session left the role that it was asked for undone: a stall, and an iteration if one is left. */
void gates_skipped(Transition *transition, Role role, const Usage *usage);

/* Whether the review that is due is a second opinion that the goal can go without: no doubt, and no rejection so far.
 */
bool gates_review_is_optional(const State *state, const Facts *facts);

/* Lets the present tree succeed without that review. */
void gates_waive_review(Transition *transition, const char *why);

/* The result of GATE_CLEAN or GATE_REPRO on the present tree. All of it is borrowed. */
typedef struct {
	const char *gate;
	bool held;
	const char *text;   /* what it showed, in a line; the same for the same failure */
	const char *detail; /* for the worker, such as a part of a log; or NULL */
} Proof;

/* A proof that failed reopens the last task, and takes a retry, as a rejection does. */
void gates_take_proof(Transition *transition, const Proof *proof);

/*
 * Begins the cleanup's attempt once it is due, so that its signoff can tell whether it changed the tree. Waives an
 * optional review that the budget leaves no room for.
 */
void gates_upkeep(Transition *transition);
