/* Keeps a person's changes apart from the goal's: core/ownership.h joined to the tree and to git. */
#pragma once

#include "goal/goal.h"

/*
 * For goal_look(), after its scan. Within a change it adopts what a person did during a quiet period, and what was
 * pulled from colleagues at any time, and may scan again. Otherwise, or where the goal has to stop for a person, their
 * changes are only left out of the facts. It sets the facts' `tree` and `needs_person`.
 */
MUST_CHECK bool person_work_follow(Goal *goal, GError **error);

/* Within a change that has looked: no agent or check is at work, so what changes from here on is a person's. */
MUST_CHECK bool person_work_begin_quiet(Goal *goal, GError **error);

/*
 * For a runner that follows one which died at `died_ms`. What changed later may be a person's or an orphaned agent's.
 * A copy of it is kept, it is never committed, and if it is a violation the goal pauses.
 */
MUST_CHECK bool person_work_after_death(Goal *goal, int64_t died_ms, GError **error);

/*
 * Before files that the goal had changed are adopted whole. The baseline may hold uncommitted work of the person's that
 * an agent has wiped out, so it is copied to kept/.
 */
MUST_CHECK bool person_work_keep_replaced(Goal *goal, char *const *paths, GError **error);

/* If the goal's task list is among the adopted paths, notes its digest, and says that the tasks stay as they are. */
void person_work_note_list(Goal *goal, char *const *adopted);
