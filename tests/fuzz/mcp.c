/* Lines from an MCP client. A tool's arguments are checked as usual, but its command is not run. */
#include "target.h"

/* The server's reader is private, and its loop would fork for each call. */
#include "front/mcp.c" /* NOLINT(bugprone-suspicious-include) */

static void assert_one_message(G_GNUC_UNUSED Invocation *invocation, const char *bytes, size_t size)
{
	json_auto_t *message = json_loadb(bytes, size, JSON_ALLOW_NUL, NULL);
	g_assert_true(memchr(bytes, '\n', size) == bytes + size - 1);
	g_assert_cmpstr(json_get_string(message, "jsonrpc"), ==, "2.0");
	g_assert_true(!json_object_get(message, "result") != !json_object_get(message, "error"));
}

static json_t *echo_arguments(Invocation *invocation, G_GNUC_UNUSED GError **error)
{
	return json_incref(invocation->args);
}

static void answer(const Server *server, const McpCall *call)
{
	Command harmless = *call->command;
	harmless.run = echo_arguments;
	harmless.flags |= COMMAND_PRINTS_JSON;
	Invocation invocation = { .json = true };
	send_result(server, call->request, mcp_tool_call(&harmless, param_of(call->request, "arguments"), &invocation));
}

void feed_mcp(const GString *input)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)mcp_call_free);
	Server server = { .invocation = &(Invocation){ .write = assert_one_message }, .line = line, .calls = calls };
	for (size_t i = 0; i <= input->len; i++)
		if (i == input->len || input->str[i] == '\n')
			handle_line(&server);
		else
			g_string_append_c(line, input->str[i]);
	EACH (const McpCall, call, calls)
		answer(&server, call);
}
