/* `raphael mcp`: JSON-RPC, a message a line, until stdin ends or a signal comes. No request ends it. */
#pragma once
#include "commands/command.h"

json_t *mcp_run(Invocation *invocation, GError **error);
