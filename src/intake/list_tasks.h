/* The entries of a list as the tasks of a contract: for a new goal, and for an open one whose list has changed. */
#pragma once
#include "intake/checks.h"
#include "lists/task_list.h"
#include "state/state.h"

/*
 * Reads the list of the request's options, and gives its entries their ids: those that the `earlier` goal (or NULL)
 * gave them, where they have not changed. Sets request->list_path.
 */
TaskList *list_tasks_read(Request *request, const char *path, const State *earlier, GError **error);

/* The list's path as a contract stores it: from the root, or absolute outside the project. NULL for stdin. */
char *list_tasks_stored_path(const char *path, const char *root);

/* Whether the task was made from the entry that has this digest, and whose title `text` begins with. */
bool list_task_is_same(const Task *task, const char *digest, const char *text);

/* The earlier goal's task for this entry if it is verified and the entry is still the same, else NULL. */
const Task *list_tasks_verified(const State *earlier, const ListEntry *entry);

/* Opens each entry that was ticked during the earlier goal without being verified, and says so. */
void list_tasks_ignore_ticks(Request *request, TaskList *list, const State *earlier);

/*
 * Makes the open entries request->list_tasks, and describes the list in request->list. `verified` are the digests of
 * those that are left out because earlier goals verified them. The goal's own checks are in request->goal_checks.
 */
MUST_CHECK bool list_tasks_make(Request *request, TaskList *list, CheckSet *checks, char *const *verified,
                                GError **error);
