/* What the commands that change a goal share: one transaction, after any recovery, with the next step in the answer. */
#pragma once
#include "commands/command.h"
#include "goal/goal.h"

typedef enum {
	CHANGE_LOOKS = 1 << 0,           /* it needs the tree's facts */
	CHANGE_NEEDS_NO_RUNNER = 1 << 1, /* a runner does this by itself */
} ChangeFlags;

/* Makes the change on goal->transition, and returns the answer, which has a "message"; or refuses with NULL. */
typedef json_t *GoalChange(Goal *goal, Invocation *invocation, GError **error);

/* `name` is the command's. After a look, the answer also has "next". */
json_t *change_goal(Invocation *invocation, const char *name, unsigned flags, GoalChange *change, GError **error);

/* Defines NAME_run, a command's `run`, from the GoalChange called NAME_change. */
#define CHANGE_COMMAND(name, flags)                                                                                    \
	static json_t *name##_run(Invocation *invocation, GError **error)                                              \
	{                                                                                                              \
		return change_goal(invocation, #name, flags, name##_change, error);                                    \
	}

json_t *change_answer(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The task that --task names. Without that option `*task` is NULL, which is no error. */
MUST_CHECK bool change_find_task(const Goal *goal, const Invocation *invocation, const Task **task, GError **error);

/* The message, then the next step. */
void change_render(const Invocation *invocation, const json_t *result, GString *out);
