/* What a session is told of its goal when it has lost its context. */
#pragma once
#include "goal/goal.h"

/* The goal, its phase, the verified tasks, the budget and the next step, from the last look. */
char *recall_goal(Goal *goal);
