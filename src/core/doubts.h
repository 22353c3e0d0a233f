/*
 * Doubts: whatever makes a pass less than it looks. A doubt is never a verdict. It draws a review under the gate
 * if-suspect, and is shown to every reviewer and in the status. They come from the diff (suspect/suspect.h, and the
 * guarded files below), from the newest evidence (core/verdict.h), and from what was journaled by doubts_raise(). Pure.
 */
#pragma once

#include "core/transition.h"

/* Journals a doubt about each of `paths` that does not have this one yet. */
void doubts_raise(Transition *transition, char *const *paths, const char *reason);

/* The paths of those: what an agent has changed among the ignored files. May be NULL. */
GStrv doubts_raised_paths(const State *state);

/* Appends (as Doubt records) those that were journaled, and those of the evidence for the present tree. */
void doubts_of_state(const State *state, const Facts *facts, GPtrArray **doubts);

/* Whether changes to this file of the baseline fall under scope.guarded, in a goal where a review could allow one. */
bool doubts_guard_is_gentle(const State *state, const char *path);

/* A change to such a file. */
typedef struct {
	const char *path;
	const char *patch;   /* its unified diff; empty if it is binary */
	const char *content; /* as it is now; empty if it was deleted */
	const char *sha256;  /* of that content */
} GuardedChange;

/* Why the change is only a doubt, or NULL if it is a violation. Static. */
const char *doubts_about_guarded(const State *state, const GuardedChange *change);
