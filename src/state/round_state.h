/* What the state says of rounds (core/rounds.h), for the rules that they bear on. Pure. */
#pragma once

#include "state/state.h"

/* Whether the present runner's workers work in rounds; and whether on tasks whose scopes overlap. */
bool rounds_are_used(const State *state);
bool rounds_are_optimistic(const State *state);

bool rounds_any_is_open(const State *state);

/* Whether an agent is at work on the task. */
bool rounds_has_worker(const State *state, const Task *task);

/* The task that has clashed too often and is being redone, while no other work is merged; or NULL. */
const Task *rounds_right_of_way(const State *state);

/* Whether a round for this task can begin beside those that are open. `error` may be NULL. */
bool rounds_have_room(const State *state, const Task *task, GError **error);

/* Whether the round of an attempt is over, so that its agent is to be stopped. `attempt` may be NULL. */
bool rounds_attempt_is_needless(const State *state, const Attempt *attempt);

/* Whether the task's work is in the tree as a trial. */
bool rounds_is_on_trial(const State *state, const Task *task);

/* Whether a failed check of the task may be due to another task's work, which was merged while it was being made. */
bool rounds_failure_is_clash(const State *state, const Task *task);
