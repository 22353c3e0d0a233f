/* The command table as MCP tools. Nothing that is for people is offered or accepted. */
#pragma once
#include "commands/command.h"

/* The result of tools/list. */
json_t *mcp_tools_list(void);

/* The command behind a tool. The error says whether there is none, or it is not offered. */
const Command *mcp_tool_find(const char *name, GError **error);

/*
 * Checks the arguments (an object, or NULL), runs the command, and returns the result of tools/call.
 * A refusal is a result with isError; an answer of "no", such as a failed check, is an ordinary result.
 */
json_t *mcp_tool_call(const Command *command, json_t *arguments, Invocation *invocation);
