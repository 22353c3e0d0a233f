/* What a session is told. Both need a look at the tree. */
#pragma once
#include "goal/goal.h"

typedef enum {
	PLANNING_NONE,
	PLANNING_ALONE,     /* --plan */
	PLANNING_INTERVIEW, /* --prd */
} Planning;

/* For the whole session: the user's `notes`, the goal's overlay and the loop's rules. */
char *briefing_instructions(Goal *goal, const char *notes);

/* Its first message. */
char *briefing_opening(Goal *goal, Planning planning);
