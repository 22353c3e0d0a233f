/* Who is told of steps as they happen, and who may call a long one off. */
#pragma once
#include "base/error.h"

/* Any member may be NULL. */
typedef struct {
	void (*say)(const char *line, void *data);
	bool (*keep_going)(void *data); /* asked about ten times a second while a check runs */
	void *data;
} Observer;

/* It masks no secrets; goal_say() does. */
void observer_say(const Observer *observer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether a long step is to stop, for a signal or because the observer says so. */
bool observer_interrupts(const Observer *observer);
