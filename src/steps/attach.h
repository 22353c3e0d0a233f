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

/* A token that is not on offer yet. Both it and `*hash` are the caller's. */
char *attach_token_new(char **hash);

/* Whether this process runs under the host that `raphael session` started on the goal. */
bool attach_is_within_session(const State *state);

/* Whether `text`, which may be NULL, holds the token on offer. */
bool attach_token_in(const State *state, const char *text);

/* Tells of a limit that a host session cannot feed. */
void attach_warn_of_limits(const Goal *goal);
