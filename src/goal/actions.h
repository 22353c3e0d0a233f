/*
 * The transitions that need the tree or the disk as well as the core. Each is made within a change that
 * has looked at the tree (goal.h), and leaves the commit to the caller.
 */
#pragma once
#include "goal/goal.h"

/* Verifies the task, keeps a snapshot, and describes it under checkpoints/. */
MUST_CHECK bool goal_checkpoint(Goal *goal, const Task *task, const char *owner, GError **error);

/*
 * The outcome and its reason (the caller's); a success is computed again without any cache. It is
 * stored, unless another process is the goal's runner.
 */
MUST_CHECK bool goal_decide(Goal *goal, Outcome *outcome, char **reason, GError **error);

/* It needs no look, and works on a tree that cannot be read. `use` names the person's command. */
MUST_CHECK bool goal_cancel(Goal *goal, const char *reason, const char *use, GError **error);

/* The changed paths at or below `paths`; never NULL. */
GStrv goal_changes_under(const Goal *goal, char *const *paths);

/* The same, and the ignored files and by-products there that can be put back. */
GStrv goal_restorable_under(const Goal *goal, char *const *paths);

/* Puts back the baseline's content. `*kept_in` is the folder that holds what was replaced. */
MUST_CHECK bool goal_restore(Goal *goal, char *const *paths, char **kept_in, GError **error);

/* Takes the present content of changed paths into the baseline. `use` names the person's command. */
MUST_CHECK bool goal_adopt(Goal *goal, char *const *paths, const char *use, GError **error);

/* A new revision. It needs no look. Files that only the new contract covers enter the baseline as they are. */
MUST_CHECK bool goal_amend(Goal *goal, const Contract *contract, const char *reason, GError **error);

/* Lifts any hold, and adopts and tells of what a person changed during it. */
MUST_CHECK bool goal_resume(Goal *goal, const char *answer, GError **error);

/* The unified diff of the present tree against a snapshot, for `paths` (or NULL); cut after `max_bytes`. */
char *goal_diff_text(Goal *goal, const char *snapshot, char *const *paths, size_t max_bytes, GError **error);

ExitStatus goal_exit_status(Outcome outcome);

/*
 * Stores that the project now lies at goal->root, in a transaction of its own. `*moved` is false, and nothing is
 * stored, if the goal knew that. Refused while a runner lives.
 */
MUST_CHECK bool goal_accept_move(Goal *goal, bool *moved, GError **error);

/* Takes the task list as it is now for the one of the baseline, from which only ticks may differ. It looks again. */
MUST_CHECK bool goal_note_list(Goal *goal, GError **error);
