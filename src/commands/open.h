/* The goal that a command is about. */
#pragma once
#include "commands/command.h"
#include "goal/goal.h"

/* Tells a goal's steps to `invocation`. */
Observer command_observer(Invocation *invocation);

/* The goal of --state, --goal, $RAPHAEL_STATE or the current folder, telling its steps to `invocation`. Not loaded. */
Goal *command_goal(Invocation *invocation, GError **error);

/* command_goal(), loaded as a reader. */
Goal *command_read_goal(Invocation *invocation, GError **error);
