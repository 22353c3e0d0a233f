/* Which entries of a list become tasks, under which ids and in which order. Pure. */
#pragma once
#include "lists/list.h"

typedef struct {
	const Entry *entry;
	char *id;
	GPtrArray *needs; /* Planned, borrowed */
} Planned;

/*
 * Planned, for each entry that is open or, with `include_done`, for all: in dependency order, then by priority,
 * then as in the file. No id is `reserved_id`. An unknown or ambiguous dependency, or a cycle, is EXIT_USAGE.
 */
GPtrArray *list_order(const TaskList *list, bool include_done, const char *reserved_id, GError **error);
