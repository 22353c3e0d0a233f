#include "front/mcp_call.h"

#include "base/file.h"
#include "base/text.h"
#include "front/mcp_tools.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* The process's side. */
typedef struct {
	Invocation invocation; /* first, so that its callbacks find the rest */
	int fd;
} Callee;

static void send_message(const Callee *callee, const json_t *message)
{
	g_autofree char *line = json_line(message);
	if (!fd_write_all(callee->fd, line, strlen(line)))
		raise(SIGTERM); /* the server is gone */
}

static void relay_bytes(Invocation *invocation, const char *bytes, size_t size)
{
	g_autofree char *printable = text_printable(bytes, (gssize)size);
	json_auto_t *message = json_string(printable);
	send_message((Callee *)invocation, message);
}

static void relay_text(Invocation *invocation, const char *text)
{
	relay_bytes(invocation, text, strlen(text));
}

static void run_callee(const McpCall *call, int fd)
{
	signal(SIGTERM, SIG_DFL);
	/* The protocol's streams are the server's alone: an argument "-" must not read the next request. */
	g_auto(Fd) nothing = open("/dev/null", O_RDWR);
	dup2(nothing, STDIN_FILENO);
	dup2(nothing, STDOUT_FILENO);
	Callee callee = { { .json = true, .say = relay_text, .write = relay_bytes }, fd };
	json_t *arguments = json_object_get(json_object_get(call->request, "params"), "arguments");
	json_auto_t *result = mcp_tool_call(call->command, arguments, &callee.invocation);
	send_message(&callee, result);
}

McpCall *mcp_call_new(json_t *request, const Command *command)
{
	McpCall call = { .request = json_incref(request), .command = command, .fd = -1, .inbox = g_string_new(NULL) };
	return g_memdup2(&call, sizeof call);
}

void mcp_call_free(McpCall *call)
{
	fd_close(&call->fd);
	if (call->pid)
		waitpid(call->pid, NULL, 0);
	json_decref(call->request);
	g_string_free(call->inbox, true);
	g_free(call);
}

bool mcp_call_start(McpCall *call, GError **error)
{
	int ends[2];
	if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
		return false;
	call->fd = ends[0];
	g_auto(Fd) write_end = ends[1];
	pid_t pid = fork();
	if (pid < 0)
		return fail_errno(error, "start a process for", call->command->name);
	if (pid == 0) {
		fd_close(&call->fd);
		run_callee(call, write_end);
		_exit(0);
	}
	call->pid = pid;
	return true;
}

void mcp_call_stop(const McpCall *call)
{
	if (call->pid)
		kill(call->pid, SIGTERM);
}

bool mcp_call_read(McpCall *call)
{
	char chunk[65536];
	ssize_t size = read(call->fd, chunk, sizeof chunk);
	if (size > 0)
		g_string_append_len(call->inbox, chunk, size);
	return size > 0;
}

json_t *mcp_call_take(McpCall *call)
{
	const char *end = memchr(call->inbox->str, '\n', call->inbox->len);
	if (!end)
		return NULL;
	json_t *message = json_loadb(call->inbox->str, (size_t)(end - call->inbox->str), JSON_DECODE_ANY, NULL);
	g_string_erase(call->inbox, 0, end + 1 - call->inbox->str);
	return message;
}
