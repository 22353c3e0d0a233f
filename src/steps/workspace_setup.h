/* What a new worktree needs beyond the project's files, so that its checks can run. */
#pragma once
#include "goal/goal.h"

typedef struct {
	const char *checkout; /* the project's root */
	const char *root;     /* the same folder in the worktree */
	const char *command;  /* of --setup, or NULL */
	const char *registry; /* for its processes (base/child.h), or NULL */
	const Observer *observer;
	int64_t slot; /* of a worker's workspace, or 0 */
} WorkspaceSetup;

/*
 * Copies what .worktreeinclude names, runs the command, and then copies the installed dependencies that the command
 * did not make. It stops for a signal or the observer, as check_was_interrupted().
 */
MUST_CHECK bool workspace_set_up(const WorkspaceSetup *setup, GError **error);

/* Warns of what would make a check in any worktree test the checkout instead. */
void workspace_warn_of_checkout(const char *checkout, const Observer *observer);
