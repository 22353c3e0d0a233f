/* One run of a host's interactive program on a goal: what `raphael session` does once it has the goal. */
#pragma once
#include "prompt/prompt_session.h"
#include "session/interactive.h"

typedef struct {
	const AgentProgram *host;
	const char *model;      /* or NULL */
	char *const *arguments; /* the user's own, for the host */
	const char *notify;     /* a shell line, or NULL */
	Planning planning;
	char *const *watch_options; /* for `raphael watch` */
} HostSessionOptions;

/*
 * Lifts a pause, and gives the terminal to the host until it exits or a signal comes (`*signal_caught`). Then it
 * removes what it made, pauses the goal if that is unfinished, and returns the status. A goal whose outcome is due
 * already gets it, and no host.
 */
json_t *host_session_run(Goal *goal, const HostSessionOptions *options, int *signal_caught, GError **error);

/* Refuses while a session is open on the goal in `folder`. */
MUST_CHECK bool host_session_require_none(const char *folder, GError **error);

/*
 * Within a change, takes the plan that a session was asked for before its work. The session's next event then
 * binds it, so that no turn of the interview counts as an iteration.
 */
MUST_CHECK bool host_session_take_plan(Goal *goal, const char *plan, GError **error);
