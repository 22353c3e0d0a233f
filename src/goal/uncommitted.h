/* For a goal with --commit: whose work each change is, what a commit may hold, and what is left uncommitted. */
#pragma once

#include "goal/goal.h"
#include "tree/commit_plan.h"

/* For goal_look(): within a change, notes which leased task made each new change. */
MUST_CHECK bool uncommitted_note_authors(Goal *goal, GError **error);

/* A merged candidate may be taken out again, so it is noted only now, as it is about to be accepted. */
MUST_CHECK bool uncommitted_note_merge(Goal *goal, GError **error);

/* What the commit for `task` holds, or with NULL the closing commit. */
CommitPlan *uncommitted_plan(Goal *goal, const Task *task, GError **error);

/* Journals what the plan left out and, unless it was committed, also what it held. */
void uncommitted_note(Goal *goal, const CommitPlan *plan, bool was_committed);

/* The same for a goal that stops without its closing commit. It does nothing if git cannot be asked. */
void uncommitted_note_at_stop(Goal *goal);
