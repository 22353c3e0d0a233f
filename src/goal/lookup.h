/*
 * The goals that a person sees from a checkout: its own, and those of the worktrees that `run --worktree` made
 * for it. Hooks and new goals are about one work tree, and use goal/project.h.
 */
#pragma once
#include "goal/goal.h"

/* The nearest folder at or above `cwd` that has goals of either kind, resolved; or NULL. */
char *lookup_root(const char *cwd);

typedef struct {
	char *name; /* what --goal takes: the folder's name, and "@WORKTREE" after it where that is needed */
	char *folder;
	char *worktree; /* the project's folder in its worktree; NULL for a goal of the checkout */
} FoundGoal;

/* FoundGoal: the checkout's first. */
GPtrArray *lookup_goals(const char *root);

/*
 * The folder of the goal that a command means if it names none. That is the checkout's latest, if it is open or
 * the newest of all; otherwise the one that is open in a worktree; otherwise the newest. NULL without an error if
 * there is no goal, and with one (EXIT_USAGE, "several-goals") if it could be any of several open ones.
 */
char *lookup_default(const char *root, GError **error);

/* project_find_goal(), for goals of both kinds. `*in_worktree` says that the goal lies away from `cwd`, in one. */
char *lookup_goal(const char *state_file, const char *name, const char *cwd, bool *in_worktree, GError **error);

bool lookup_has_worktrees(const char *root);
