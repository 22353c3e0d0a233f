/* The shell lines that a person gave to be run: --setup and --notify. They are never an agent's text. */
#pragma once
#include "goal/goal.h"

/* Prepares the worktree at `root`, with RAPHAEL_SLOT unless `slot` is 0. It stops for a signal or the observer, as
 * check_was_interrupted(). */
MUST_CHECK bool shell_set_up(const char *line, const char *root, int64_t slot, const char *registry,
                             const Observer *observer, GError **error);

/* Runs in the project with the status on stdin, for 30 s at most. A failure is only told. */
void shell_notify(const char *line, const json_t *status, const Observer *observer);
