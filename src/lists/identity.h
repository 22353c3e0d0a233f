/* Knowing a list and its entries again, after they have been ticked, moved or edited. Pure. */
#pragma once
#include "lists/task_list.h"

/*
 * Gives each entry its digest and a unique task id, which is never `reserved_id`. An entry whose digest is a key of
 * `known_ids` (which may be NULL) gets that id again.
 */
void list_identify(TaskList *list, const char *reserved_id, GHashTable *known_ids);

/* A digest of all that the list says, but for what is marked done or begun. */
char *list_digest(const TaskList *list);
