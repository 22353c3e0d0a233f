/* Marking an entry as done in the user's own file. */
#pragma once
#include "lists/task_list.h"

/*
 * Sets the entry's ticks and those of its steps, or with `done` false takes them back, and changes no other byte. The
 * file must still be as the list was read from it. It is replaced atomically. An entry with no tick is EXIT_REFUSED.
 */
MUST_CHECK bool list_write_ticks(const TaskList *list, const ListEntry *entry, bool done, GError **error);
