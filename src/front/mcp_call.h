/*
 * One tool call, in a process of its own: so a long one blocks no other request, SIGTERM cancels it,
 * and its crash is only its own. The server has no threads, which makes a plain fork safe.
 */
#pragma once
#include "commands/command.h"

#include <sys/types.h>

typedef struct {
	json_t *request;
	const Command *command;
	pid_t pid;      /* 0 until it is started */
	int fd;         /* on which the process sends lines of JSON: what it says as strings, then its result */
	GString *inbox; /* what has come of them */
	bool cancelled; /* the client wants no answer */
	int64_t progress, progress_at_ms;
} McpCall;

McpCall *mcp_call_new(json_t *request, const Command *command);

/* Waits for the process: free a started call only once its descriptor is at its end. */
void mcp_call_free(McpCall *call);

MUST_CHECK bool mcp_call_start(McpCall *call, GError **error);
void mcp_call_stop(const McpCall *call);

/* Reads what `fd` has ready. False at its end. */
bool mcp_call_read(McpCall *call);

/* The next whole message that was read, or NULL. */
json_t *mcp_call_take(McpCall *call);
