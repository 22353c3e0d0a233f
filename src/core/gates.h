/* The gates that add to the predicates: every task, cleanup, review and the visual score. Pure. */
#pragma once
#include "core/transition.h"

/* Whether only the gates below, or sub-agents, can still stand between the goal and success. */
bool gates_are_due(const State *state, const Facts *facts);

/* Whether the answer of gates_first_unmet() could depend on Facts.suspect. */
bool gates_ask_about_suspects(const State *state, const Facts *facts);

/* GATE_CLEANUP, GATE_REVIEW or GATE_VISUAL, in that order; NULL if all are met on the present tree. */
const char *gates_first_unmet(const State *state, const Facts *facts);

bool gates_task_awaits_review(const State *state, const Facts *facts, const Task *task);

typedef struct {
	const char *gate;
	const char *by;
	const Task *task;      /* NULL: the one that waits for a review, else the last verified */
	bool approve;          /* review */
	int64_t score;         /* visual */
	char *const *findings; /* for visual, the differences and suggestions */
	bool changed_tree;     /* cleanup */
	bool as_failure;       /* a rejection also takes a retry, with the findings as its class */
} Signoff;

/* It needs the tree's facts. A rejection is no refusal: it reopens the task. */
MUST_CHECK bool gates_signoff(Transition *transition, const Signoff *signoff, GError **error);

/* An asked-for review or cleanup was left undone: a stall, and an iteration if one is left. So asking is bounded. */
void gates_skipped(Transition *transition, const char *gate, const Usage *usage);
