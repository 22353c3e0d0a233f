#include "front/mcp.h"

#include "base/assets.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/signals.h"
#include "base/text.h"
#include "front/mcp_call.h"
#include "front/mcp_tools.h"

#include <poll.h>
#include <unistd.h>

#define MESSAGE_LIMIT (16 * MIB)

enum {
	MAX_RUNNING_CALLS = 32, /* later ones wait their turn */
	TICK_MS = 500,
	KEEP_ALIVE_MS = 10000, /* a client may give up on a call that shows no progress */
	LINGER_MS = 2000,      /* for the calls in hand when stdin ends, as in `echo ... | raphael mcp` */
};

typedef enum {
	RPC_PARSE_ERROR = -32700,
	RPC_INVALID_REQUEST = -32600,
	RPC_METHOD_NOT_FOUND = -32601,
	RPC_INVALID_PARAMS = -32602,
	RPC_INTERNAL_ERROR = -32603,
} RpcError;

/* Newest first. */
static const char *const PROTOCOL_VERSIONS[] = { "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", NULL };

typedef struct {
	Invocation *invocation;
	GString *line;      /* of the message that is coming in */
	bool line_too_long; /* and so was dropped */
	int64_t stop_at_ms; /* when the calls in hand are stopped; 0 while stdin is open */
	GPtrArray *calls;   /* in the order of their requests */
} Server;

/* Takes `message`. */
static void send_message(const Server *server, json_t *message)
{
	json_set_text(message, "jsonrpc", "2.0");
	g_autofree char *line = json_line(message);
	server->invocation->write(server->invocation, line, strlen(line));
	json_decref(message);
}

/* NULL for a notification, and for an id of a type that cannot be one. */
static json_t *id_of(const json_t *request)
{
	json_t *id = json_object_get(request, "id");
	return json_is_string(id) || json_is_number(id) ? id : NULL;
}

static json_t *param_of(const json_t *request, const char *name)
{
	return json_object_get(json_object_get(request, "params"), name);
}

/* Takes `result`. */
static void send_result(const Server *server, const json_t *request, json_t *result)
{
	send_message(server, json_pack("{sO so}", "id", id_of(request), "result", result));
}

static void send_error(const Server *server, const json_t *request, RpcError code, const char *message)
{
	send_message(server, json_pack("{sO? s{si so}}", "id", id_of(request), "error", "code", code, "message",
	                               json_text(message)));
}

static void send_progress(const Server *server, McpCall *call, json_t *text)
{
	json_t *token = json_object_get(param_of(call->request, "_meta"), "progressToken");
	call->progress_at_ms = clock_monotonic_ms();
	if (token && !call->cancelled)
		send_message(server, json_pack("{ss s{sO sI sO*}}", "method", "notifications/progress", "params",
		                               "progressToken", token, "progress", (json_int_t)++call->progress,
		                               "message", text));
}

static json_t *greeting(const json_t *request)
{
	const char *wanted = json_string_value(param_of(request, "protocolVersion"));
	const char *version = strings_contain((char *const *)PROTOCOL_VERSIONS, wanted) ? wanted : PROTOCOL_VERSIONS[0];
	return json_pack("{ss s{s{}} s{ss ss} ss}", "protocolVersion", version, "capabilities", "tools", "serverInfo",
	                 "name", "raphael", "version", RAPHAEL_VERSION, "instructions",
	                 asset_text("assets/help/mcp-instructions.txt"));
}

static void accept_call(Server *server, json_t *request)
{
	const char *name = json_string_value(param_of(request, "name"));
	const json_t *arguments = param_of(request, "arguments");
	if (!name || (arguments && !json_is_object(arguments) && !json_is_null(arguments))) {
		send_error(server, request, RPC_INVALID_PARAMS,
		           "give the tool as `name`, and `arguments` as an object.");
		return;
	}
	g_autoptr(GError) error = NULL;
	const Command *command = mcp_tool_find(name, &error);
	if (command)
		g_ptr_array_add(server->calls, mcp_call_new(request, command));
	else
		send_error(server, request, RPC_INVALID_PARAMS, error->message);
}

static void cancel_call(Server *server, const json_t *id)
{
	EACH (McpCall, call, server->calls) {
		if (!json_equal(id_of(call->request), id))
			continue;
		call->cancelled = true;
		mcp_call_stop(call);
		if (!call->pid)
			g_ptr_array_remove(server->calls, call);
		return;
	}
}

static void handle_request(Server *server, json_t *request, const char *method)
{
	if (text_equal(method, "initialize"))
		send_result(server, request, greeting(request));
	else if (text_equal(method, "ping"))
		send_result(server, request, json_object());
	else if (text_equal(method, "tools/list"))
		send_result(server, request, mcp_tools_list());
	else if (text_equal(method, "tools/call"))
		accept_call(server, request);
	else
		send_error(server, request, RPC_METHOD_NOT_FOUND,
		           "no such method. Use initialize, ping, tools/list or tools/call.");
}

static void handle_message(Server *server, json_t *message)
{
	const char *method = json_get_string(message, "method");
	bool is_response = !method && (json_object_get(message, "result") || json_object_get(message, "error"));
	if (method && !json_object_get(message, "id")) {
		if (text_equal(method, "notifications/cancelled"))
			cancel_call(server, param_of(message, "requestId"));
	} else if (method && id_of(message)) {
		handle_request(server, message, method);
	} else if (!is_response) {
		send_error(server, message, RPC_INVALID_REQUEST,
		           "not a request. Send one object a line, with a `method`, and a string or a number as `id`.");
	}
}

static void handle_line(Server *server)
{
	GString *line = server->line;
	if (server->line_too_long) {
		send_error(server, NULL, RPC_INVALID_REQUEST, "the message is over 16 MiB. Send a shorter one.");
	} else if (json_count_values(line->str, line->len) > JSON_MESSAGE_MAX_VALUES) {
		send_error(server, NULL, RPC_INVALID_REQUEST, "the message holds too many values. Send a shorter one.");
	} else if (strspn(line->str, " \t\r") < line->len) {
		/* NUL is let through so that its refusal can carry the request's id. */
		json_error_t fault;
		json_auto_t *message =
		        json_parse_foreign(line->str, line->len, JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
		if (message)
			handle_message(server, message);
		else
			send_error(server, NULL, RPC_PARSE_ERROR, fault.text);
	}
	g_string_truncate(line, 0);
	server->line_too_long = false;
}

static void read_input(Server *server)
{
	char chunk[65536];
	ssize_t size = read(STDIN_FILENO, chunk, sizeof chunk);
	if (size <= 0) {
		handle_line(server);
		server->stop_at_ms = clock_monotonic_ms() + LINGER_MS;
		return;
	}
	for (const char *at = chunk, *end = chunk + size; at < end;) {
		const char *newline = memchr(at, '\n', (size_t)(end - at));
		size_t length = (size_t)((newline ? newline : end) - at);
		server->line_too_long |= server->line->len + length > MESSAGE_LIMIT;
		if (!server->line_too_long)
			g_string_append_len(server->line, at, (gssize)length);
		if (!newline)
			break;
		handle_line(server);
		at = newline + 1;
	}
}

/* Passes on what a call has sent, and tells whether it goes on. */
static bool relay(const Server *server, McpCall *call)
{
	bool open = mcp_call_read(call);
	for (json_t *taken = NULL; (taken = mcp_call_take(call));) {
		json_auto_t *message = taken;
		if (json_is_string(message)) {
			send_progress(server, call, message);
			continue;
		}
		if (!call->cancelled)
			send_result(server, call->request, json_incref(message));
		return false;
	}
	if (!open && !call->cancelled)
		send_error(server, call->request, RPC_INTERNAL_ERROR,
		           "the call ended without an answer. Call status to see where the goal stands.");
	return open;
}

/* Starts the call if it is new, and keeps it going. False if it cannot be. */
static bool tend(const Server *server, McpCall *call, bool stopping)
{
	g_autoptr(GError) error = NULL;
	if (!call->pid) {
		call->progress_at_ms = clock_monotonic_ms();
		if (stopping || !mcp_call_start(call, &error)) {
			send_error(server, call->request, RPC_INTERNAL_ERROR,
			           error ? error->message : "the server is closing. Start it again.");
			return false;
		}
	}
	if (stopping)
		mcp_call_stop(call);
	if (clock_monotonic_ms() - call->progress_at_ms >= KEEP_ALIVE_MS)
		send_progress(server, call, NULL);
	return true;
}

static void serve_once(Server *server)
{
	bool stopping = server->stop_at_ms && clock_monotonic_ms() >= server->stop_at_ms;
	struct pollfd watched[MAX_RUNNING_CALLS + 1];
	guint count = 0;
	while (count < MIN(server->calls->len, MAX_RUNNING_CALLS)) {
		McpCall *call = server->calls->pdata[count];
		if (tend(server, call, stopping))
			watched[count++] = (struct pollfd){ .fd = call->fd, .events = POLLIN };
		else
			g_ptr_array_remove_index(server->calls, count);
	}
	watched[count] = (struct pollfd){ .fd = server->stop_at_ms ? -1 : STDIN_FILENO, .events = POLLIN };
	if (poll(watched, count + 1, TICK_MS) <= 0)
		return;
	for (guint i = count; i-- > 0;)
		if (watched[i].revents && !relay(server, server->calls->pdata[i]))
			g_ptr_array_remove_index(server->calls, i);
	if (watched[count].revents)
		read_input(server);
}

json_t *mcp_run(Invocation *invocation, G_GNUC_UNUSED GError **error)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)mcp_call_free);
	Server server = { .invocation = invocation, .line = line, .calls = calls };
	signals_catch();
	while (!server.stop_at_ms || calls->len) {
		serve_once(&server);
		if (signals_caught())
			server.stop_at_ms = clock_monotonic_ms();
	}
	invocation->json = false; /* stdout carries the protocol alone */
	return json_object();
}
