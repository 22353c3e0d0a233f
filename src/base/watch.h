/* File system events for single folders. Only Linux has them; elsewhere watch_new() is NULL. */
#pragma once
#include "base/error.h"

typedef struct Watch Watch;

typedef enum {
	WATCH_WRITTEN, /* the content or the attributes of `name` */
	WATCH_RENAMED, /* `name` came, went or was replaced */
} WatchEvent;

/* `name` is empty if the event concerns the folder itself. */
typedef void WatchHandler(const char *label, const char *name, WatchEvent event, void *data);

Watch *watch_new(void);
void watch_free(Watch *watch);

/*
 * Watches a folder, or gives a watched one a new label. False if changes there would go unreported:
 * too few watches, or a file system that others can write to unseen. Threads may call it at once.
 */
MUST_CHECK bool watch_add(Watch *watch, const char *path, const char *label);

/* Hands over the events so far, without waiting. False if some were lost. */
MUST_CHECK bool watch_drain(Watch *watch, WatchHandler *handler, void *data);
