/* What a session is told. Both prompts need a look at the tree. */
#pragma once
#include "goal/goal.h"

/* What the watcher types into a stalled session. */
#define SESSION_NUDGE "Ralph loop active continue"

typedef enum {
	PLANNING_NONE,
	PLANNING_ALONE,     /* --plan */
	PLANNING_INTERVIEW, /* --prd */
} Planning;

/* For the whole session: the user's `notes`, the goal, who does what, and the loop's rules. */
char *prompt_for_session(Goal *goal, const char *notes, const char *staffing);

/* Its first message. */
char *prompt_for_session_start(Goal *goal, Planning planning);
