/* Which entries of a list become tasks, and in which order. Pure. */
#pragma once
#include "lists/task_list.h"

typedef struct {
	const ListEntry *entry;
	GPtrArray *needs; /* ListEntry, borrowed */
} OrderedEntry;

/*
 * OrderedEntry, for each entry that is open: in dependency order, then by priority, then as in the file. The entries
 * need their ids. A cycle, or a dependency that is ambiguous or unknown, is EXIT_USAGE or a remark, as the list says.
 */
GPtrArray *list_order(TaskList *list, GError **error);
