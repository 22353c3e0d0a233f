/* What a worker and a reviewer are told of a list and of each entry: bounded, and with the path to the rest. */
#pragma once
#include "lists/task_list.h"

/*
 * The entry's title on the first line; then its text, its steps, and the text of what it is a part of. That last is
 * repeated for each task, so a list of very many gets less of it.
 */
char *entry_brief(const ListEntry *entry, size_t task_count);

/* Whether that text of an entry says that this step of it is done. */
bool entry_brief_has_done_step(const char *brief, const ListEntry *step);

/* Whether the entry is to write tests that fail until a later task is done. */
bool entry_writes_failing_tests(const ListEntry *entry);

/*
 * The list's text outside its tasks, and the start of the files that it points to; or NULL. Only files in the project
 * at `root`, or in the list's own folder, are read. `name` is what to call the list. `*documents` gets their names.
 */
char *list_brief(const TaskList *list, const char *root, const char *name, GStrv *documents);
