/* The rules of --commit: which work may be committed, and what follows from git's answer. See next_commit() for when.
 * Pure. */
#pragma once

#include "core/transition.h"

/* What a hook's refusal is, among the gates that can reject. */
#define GATE_COMMIT "commit"

/* A worker words the subject of its commit with this, and the subject in double quotes. */
#define COMMIT_SUBJECT_MARK "Commit subject: "

/*
 * Whether the commit for `task` may hold the change to `path`, which the tasks `authors` made. A NULL task is the
 * closing commit, for which every check and gate has passed on the whole tree.
 */
bool committing_takes(const State *state, const Task *task, const char *path, char *const *authors);

/* Whether the change is verified work, for a goal that stops with no closing commit. */
bool committing_is_verified(const State *state, char *const *authors);

/* Why nothing may be committed on `branch`, or NULL. */
char *committing_why_not_here(const State *state, const char *branch);

/* Ends the step. `commit` is NULL if there was nothing to commit, or if it failed for the reason `fault`. */
void committing_end(Transition *transition, const Task *task, const char *commit, const char *fault);

/* The tree changed under the hooks. The step is due again once the checks have passed on that tree, a few times at
 * most. */
void committing_rewritten(Transition *transition, const Task *task);

/* The pre-commit hook refused: `why`, and what it printed, go to the worker, and count as a failure. */
void committing_refused(Transition *transition, const Task *task, const char *why, const char *output);

/*
 * The same for a hook that refused the message; the worker is asked for a subject. The hook may want what no subject
 * can give, so ask committing_may_reword() first: it is false if the last commit failed in the same way.
 */
void committing_message_refused(Transition *transition, const Task *task, const char *why, const char *output);
bool committing_may_reword(const State *state);

/* Journals, if it is news, each of the goal's changes that is not committed, with its reason. */
void committing_note_uncommitted(Transition *transition, char *const *paths, char *const *reasons);

/* Takes off that list what is no longer a change of the goal's, since it was restored or adopted. */
void committing_drop_uncommitted(Transition *transition, char *const *paths);

/* Whether the goal has made its closing commit, and all its work is on its branch. */
bool committing_is_complete(const State *state);
