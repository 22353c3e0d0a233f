/* The rules that hold only for a goal whose tasks come from a list. Pure. */
#pragma once
#include "core/transition.h"

/* Whether `path` is the goal's list, or a file in a list that is a folder. */
bool list_holds_path(const Contract *contract, const char *path);

/* Whether the last scan shows a change to the list. */
bool list_was_changed(const Contract *contract, const TreeFacts *tree);

/* Stores the digest of the list as it is now in the baseline. Ticks are told from edits by it. */
void list_note_digest(Transition *transition, const char *digest);

/* As an attempt ends: notes whether the list has been edited, since then the agent may have done it. */
void list_note_attempt(Transition *transition);

/* Whether an edit to the list, if there is one, was made while no agent was at work. */
bool list_edit_is_by_person(const State *state);

/* A blocked task whose changes are still in the tree, or NULL. */
const Task *list_task_to_set_aside(const State *state);

/* Whether a change to `path` since the last checkpoint is that task's, and is set aside with it. */
bool list_change_is_work_of(const State *state, const Task *task, const char *path);

/* `patch` is where they are kept, or NULL if there were none. `fault` says why they stay in the tree. */
void list_task_set_aside(Transition *transition, const Task *task, const char *patch, const char *fault);

/* With --mark-done: a task that is verified and not ticked, or ticked and open again. Else NULL. */
const Task *list_task_to_mark(const State *state);

/* Counts it as dealt with, also where `fault` says why the list could not be written. */
void list_task_marked(Transition *transition, const Task *task, const char *fault);
