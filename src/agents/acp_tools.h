/*
 * The tool calls of an ACP agent, and whether to permit them. An agent describes a call piece by piece, and its request
 * for permission may hold no more than the call's id, so the latest calls are remembered.
 */
#pragma once

#include "agents/agent.h"

enum {
	ACP_TOOLS_REMEMBERED = 64,
};

typedef struct {
	char *id, *title, *kind;
	GStrv paths;
	bool has_diff;
	bool running;
} AcpTool;

typedef struct {
	bool read_only;
	EditObjection *object_to_edit; /* or NULL */
	void *data;

	AcpTool recent[ACP_TOOLS_REMEMBERED]; /* a ring */
	size_t seen;
} AcpTools;

void acp_tools_clear(AcpTools *tools);

/* Takes in a description of a call. Returns its title if that is news, else NULL. */
const char *acp_tools_note(AcpTools *tools, const json_t *call);

/* Why the call may not go ahead; or NULL, and it then counts as begun. */
char *acp_tools_objection(AcpTools *tools, const json_t *call);

/* How many commands have begun and not ended. */
int acp_tools_running_commands(const AcpTools *tools);

/* The outcome of a request for permission: the best of its `options` for this decision. */
json_t *acp_permission_outcome(const json_t *options, bool allowed);
