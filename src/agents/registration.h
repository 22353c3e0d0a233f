/*
 * How `raphael hook` is registered with a host: the same table serves the installer, the plugin and a single run.
 *
 * Hosts add up their sources of hooks, so `raphael hook` may be given one event more than once.
 */
#pragma once
#include "base/json.h"

typedef struct {
	const char *event;
	const char *matcher; /* NULL: every tool or source */
	int timeout_seconds;
} Registration;

/* The last has no event. */
extern const Registration REGISTRATIONS[];

/* The shell command that runs the hook of this `raphael` program. */
char *registration_command(const char *program);

/* An entry of an event's list: {"matcher", "hooks": [{"type", "command", "timeout"}]}. */
json_t *registration_group(const Registration *registration, const char *command);
