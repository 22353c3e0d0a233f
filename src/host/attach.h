/*
 * The one-time token that binds a host session to a goal. The state keeps only its hash.
 *
 * `raphael attach` prints it, and the PostToolUse event that carries it binds that event's session. A host
 * that is started with the token in $RAPHAEL_ATTACH is bound by its first event instead.
 */
#pragma once
#include "goal/goal.h"

#define ATTACH_VARIABLE "RAPHAEL_ATTACH"

/* A new token, in the place of any earlier one. Within a change. */
char *attach_offer(Goal *goal, GError **error);

/* The same in two steps, for a host that is started before it is to be bound. */
char *attach_token_new(void);
MUST_CHECK bool attach_offer_token(Goal *goal, const char *token, GError **error);

/* Whether `text`, which may be NULL, holds the token on offer. */
bool attach_token_in(const State *state, const char *text);
