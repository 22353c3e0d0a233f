/* What a Stop is answered, once the turn is settled. Both need a look at the tree. */
#pragma once
#include "goal/goal.h"

/* The gate that a step asks a session to pass, or NULL. */
const char *reply_gate(const Step *step);

/*
 * The prompt that sends the session back to a step of work, review or cleanup. If it is sure to arrive, this
 * also leases the task and marks the messages that it carries as read.
 */
char *reply_prompt(Goal *goal, const Step *step, bool arrives, GError **error);

/* For the person: the outcome, or what the goal waits for; and the command to go on with. */
char *reply_goal_summary(Goal *goal);
