/* What would move a goal that has ended as blocked or exhausted. */
#pragma once

#include "goal/goal.h"

typedef struct {
	char *message;
	char *amendment; /* `amend` with its options, and no placeholder among them */
} Reopening;

/* From the last look. Both strings are the caller's. */
Reopening reopening_for(const Goal *goal);
