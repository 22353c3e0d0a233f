/* Holds, the inbox and the notes. A hold is no outcome: the goal stands still, clock and leases too. Pure. */
#pragma once
#include "core/transition.h"

/* continue, waiting, needs-human or phase-complete. */
const char *holds_continuation(const State *state);

/* Refuses while a wait, a question or a pause stands. */
MUST_CHECK bool holds_require_none(const State *state, GError **error);

/* Puts a hold in place of the one that stands. A wait never displaces what needs a person, nor a pause a question. */
MUST_CHECK bool holds_begin(Transition *transition, const Hold *hold, GError **error);

/* For a goal that format 1 paused, which has no quiet period: what has changed since. Never NULL. */
GStrv holds_changes_by_person(const State *state, const Facts *facts);

/* A person lifts whatever hold stands. The answer (or NULL) goes to the inbox. */
MUST_CHECK bool holds_resume(Transition *transition, const char *answer, GError **error);

/* Ends a wait whose time or file has come, and turns one into a question after 24 hours of waiting in all. */
void holds_upkeep(Transition *transition);

MUST_CHECK bool holds_approve_gate(Transition *transition, const char *gate, GError **error);

/* `task` may be NULL. */
MUST_CHECK bool holds_steer(Transition *transition, const char *text, const Task *task, GError **error);
MUST_CHECK bool holds_note(Transition *transition, const char *text, GError **error);

/* Pauses the goal for a person. False if it has ended, or needs one already. */
bool holds_pause(Transition *transition, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether a message is for the agent on `task`, which may be NULL. */
bool holds_message_is_for(const Message *message, const Task *task);

/* Moves the messages that a prompt carried, those for `task` up to `inbox_seq`, to the notes. */
void holds_mark_read(Transition *transition, const Task *task, int64_t inbox_seq);

/* holds_note() for a text of our own, which is cut to size and never refused. */
void holds_add_note(Transition *transition, const char *text);
