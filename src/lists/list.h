/* Task lists as people keep them. Failures are EXIT_USAGE, and name the file and the place. */
#pragma once
#include "lists/task_list.h"

/*
 * Reads a file, a folder that holds a list, or stdin for "-". The format is told from the name and the content,
 * unless `format_id` names one. The list may have no entries.
 */
TaskList *list_read(const char *path, const char *format_id, GError **error);

/* What list_read() reads for this path: a folder may stand for a list in it, such as its tasks.md. */
char *list_locate(const char *path);
