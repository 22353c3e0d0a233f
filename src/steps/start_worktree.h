/* Finding or making a goal in a worktree of its own, for `run --worktree`. */
#pragma once
#include "steps/start.h"

typedef struct {
	const char *branch; /* of --branch, or NULL */
	const char *setup;  /* of --setup, or NULL */
} WorktreeOptions;

/*
 * As start_goal(). The same request goes on in its worktree; a new goal always gets a new worktree, made from the
 * checkout as it is now. If no goal can start there, that worktree is removed.
 */
Goal *start_goal_in_worktree(const Request *request, const StartOptions *options, const WorktreeOptions *worktree,
                             bool *resumed, GError **error);
