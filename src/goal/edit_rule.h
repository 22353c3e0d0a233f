/*
 * Whether an agent may edit a path, asked before it does. The tool guard and the answers to an ACP agent both follow
 * this rule. It lists no folder and starts no process.
 */
#pragma once

#include "goal/goal.h"

typedef struct {
	const char *cwd;      /* for a relative path */
	const char *task;     /* the id of the task that a runner gave it, or NULL */
	const char *worktree; /* the project's folder in a parallel worker's worktree, or NULL */
} Editor;

/* Why the edit would be a violation and what to do instead, in words for the agent; or NULL. The goal is loaded. */
char *edit_rule_objection(Goal *goal, const Editor *editor, const char *path);
