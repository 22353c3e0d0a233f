/* A host's own log files, followed as they grow. Patterns are globs below one folder. */
#pragma once
#include "agents/lines.h"

/* Starts zeroed. */
typedef struct {
	char *folder;        /* NULL: there are no logs */
	GStrv watched;       /* patterns of files that may appear at any time */
	GStrv awaited;       /* patterns of one file each, dropped once it is found */
	GHashTable *files;   /* Lines, by path */
	const char *current; /* the path of the file that is being read */
} Logs;

/* Awaits the file whose pattern is `before`, an id and `after`. What is not hex and hyphens is no id. */
void logs_await(Logs *logs, const char *before, const char *id, const char *after);

/* The same for any number of files, whenever they appear. */
void logs_watch(Logs *logs, const char *before, const char *id, const char *after);

/* Hands over the lines that are new, and tells whether any file grew. */
bool logs_follow(Logs *logs, LineHandler handle, void *data);

void logs_clear(Logs *logs);
