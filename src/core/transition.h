/*
 * A transition in the making: a state, the facts, and the events so far.
 *
 * The functions of the core that take one either refuse, with an error and no event, or emit events.
 * An event is applied as it is emitted, so that the next rule sees its effect. Nothing is stored
 * until the caller commits `events`. Pure.
 */
#pragma once
#include "state/event.h"
#include "state/facts.h"

enum {
	TEXT_MAX_BYTES = 8192, /* a note, a message, a question, a finding */
	LINE_MAX_BYTES = 400,  /* a signature, a name, a summary of an attempt */
};

typedef struct {
	State *state;
	Facts facts;
	json_t *events;
} Transition;

/* Gives the event its number and its times, masks its secrets, applies it, and adds it to the list. */
void transition_emit(Transition *transition, const Event *event);
#define EMIT(transition, ...) transition_emit(transition, &(Event){ .type = __VA_ARGS__ })

/* Refuses once the goal has an outcome. */
MUST_CHECK bool transition_require_open(const Transition *transition, GError **error);

/* Refuses, as bad input, text that is blank or longer than `max_bytes`. `what` is its name for people. */
MUST_CHECK bool transition_require_text(const char *text, const char *what, size_t max_bytes, GError **error);
