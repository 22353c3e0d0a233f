/* The goal that a command is about. */
#pragma once
#include "commands/command.h"
#include "runner/runner_setup.h"
#include "steps/start.h"

/* Tells a goal's steps to `invocation`. */
Observer command_observer(Invocation *invocation);

/* The goal of --state, --goal, $RAPHAEL_STATE or the current folder, telling its steps to `invocation`. Not loaded. */
Goal *command_goal(Invocation *invocation, GError **error);

/* command_goal(), loaded as a reader. */
Goal *command_read_goal(Invocation *invocation, GError **error);

/* From --replace and --fresh. */
StartOptions command_start_options(Invocation *invocation);

/* If a signal has come, makes the exit status of the failure that it caused 128 plus that signal. */
void command_blame_signal(GError **error);

/* The status and exit status of a goal that has ended. Exit 0 speaks of the present tree, or it is refused. */
json_t *command_repeat_outcome(Invocation *invocation, Goal *goal, GError **error);

/* For the commands that drive a goal (run, resume, session): their opening lines, exit status and closing summary. */
void command_announce(const Goal *goal, bool resumed);
int command_driver_exit(Outcome outcome, int signal_caught);
void command_render_summary(const Invocation *invocation, const json_t *status, GString *out);

/* The runner that a command's options ask for, over those of an `earlier` run (or NULL). */
RunnerSetup *command_runner_setup(const Invocation *invocation, const RunOptions *earlier, const char *root,
                                  GError **error);
