/* The file, or the folder, that a goal's tasks came from. Anyone may tick it; any other change is a violation. */
#pragma once
#include "goal/workspace.h"
#include "lists/task_list.h"
#include "state/state.h"

/* The list as it is now under `root`, read in the format that the goal read it in. */
TaskList *list_file_read(const Contract *contract, const char *root, GError **error);

/* Its list_digest(), or NULL if it cannot be read. */
char *list_file_digest(const Contract *contract, const char *root);

/* Whether the workspace's last scan shows a change to the list that is no more than ticks. */
bool list_file_is_only_ticked(const State *state, const Workspace *workspace);

/* In a copy that has been scanned: takes back such ticks, which would collide with those of other workers. */
MUST_CHECK bool list_file_drop_ticks(const State *state, Workspace *copy, GError **error);
