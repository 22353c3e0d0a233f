/* What a Stop is answered, once the turn is settled. Both need a look at the tree. */
#pragma once
#include "goal/goal.h"

/*
 * The prompt that sends the session back to a step of work, review or cleanup. If it is sure to arrive, this
 * also leases the task and marks the messages that it carries as read.
 */
char *stop_answer_prompt(Goal *goal, const Step *step, bool arrives, bool for_codex, GError **error);

/* For the person: the outcome, or what the goal waits for; and the command to go on with. */
char *stop_answer_summary(Goal *goal);
