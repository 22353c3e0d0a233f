/* What a killed process leaves behind: orphans, calls that were never settled, and workers' worktrees. */
#pragma once
#include "goal/goal.h"

/*
 * goal_begin() for whoever is about to change a goal. If its runner died, this first ends that runner's
 * agents, charges their attempts and keeps their work, in a transaction of its own. An agent that calls
 * (RAPHAEL_ROLE is set) recovers nothing: it may be the orphan itself.
 */
MUST_CHECK bool recover_and_begin(Goal *goal, GError **error);
