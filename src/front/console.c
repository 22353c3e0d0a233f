#include "front/console.h"

#include "base/file.h"
#include "base/text.h"
#include "front/reply.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	EXIT_BROKEN_PIPE = EXIT_SIGNALLED + SIGPIPE,
};

static int report_lost_output(const Console *console)
{
	/* A reader that has seen enough, such as `head`, is no news to anyone. */
	if (console->write_errno == EPIPE)
		return EXIT_BROKEN_PIPE;
	fprintf(stderr, "raphael: cannot write to standard output: %s. Send it somewhere else.\n",
	        g_strerror(console->write_errno));
	return EXIT_STATE;
}

static void print(Console *console, const char *bytes, size_t size)
{
	if (console->spool)
		spool_add(console->spool, STDOUT_FILENO, bytes, size);
	else if (!console->write_errno && !fd_write_all(STDOUT_FILENO, bytes, size))
		console->write_errno = errno;
}

static void print_to_stderr(Console *console, const char *text)
{
	if (console->spool)
		spool_add(console->spool, STDERR_FILENO, text, strlen(text));
	else
		fputs(text, stderr);
}

static void write_now(Invocation *invocation, const char *bytes, size_t size)
{
	Console *console = (Console *)invocation;
	print(console, bytes, size);
	if (console->write_errno && (console->command->flags & COMMAND_READ_ONLY))
		_Exit(report_lost_output(console));
}

/* A command that changes a goal may have agents and checks to watch, so it never waits for its reader. */
static void say(Invocation *invocation, const char *text)
{
	Console *console = (Console *)invocation;
	g_autofree char *printable = text_printable(text, -1);
	g_autofree char *line = g_strconcat(printable, "\n", NULL);
	bool to_stderr = invocation->json || (console->command->flags & (COMMAND_PRINTS_JSON | COMMAND_PRINTS_VALUE));
	if (!console->spool && !(console->command->flags & COMMAND_READ_ONLY))
		console->spool = spool_new();
	if (console->spool)
		spool_offer_line(console->spool, to_stderr ? STDERR_FILENO : STDOUT_FILENO, line);
	else if (to_stderr)
		fputs(line, stderr);
	else
		write_now(invocation, line, strlen(line));
}

void console_init(Console *console)
{
	struct winsize size = { 0 };
	bool terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
	*console = (Console){ .invocation = { .columns = size.ws_col, .say = say, .write = write_now } };
	console->invocation.colour =
	        terminal && text_is_empty(g_getenv("NO_COLOR")) && !text_equal(g_getenv("TERM"), "dumb");
}

static void print_json(Console *console, const json_t *object)
{
	g_autofree char *line = json_line(object);
	print(console, line, strlen(line));
}

static void print_error(Console *console, const GError *error)
{
	if (console->invocation.json) {
		json_auto_t *object = reply_error(error);
		print_json(console, object);
	} else {
		g_autofree char *message = text_printable(error->message, -1);
		g_autofree char *line = g_strdup_printf("raphael: %s\n", message);
		print_to_stderr(console, line);
	}
}

int console_finish(Console *console, const json_t *result, const GError *error)
{
	if (!result) {
		print_error(console, error);
	} else if (console->invocation.json) {
		print_json(console, result);
	} else {
		g_autofree char *text = reply_text(console->command, &console->invocation, result);
		print(console, text, strlen(text));
	}
	if (console->spool)
		console->write_errno = spool_close(g_steal_pointer(&console->spool));
	int status = result ? console->invocation.exit_status : (int)error_status(error);
	int lost = console->write_errno ? report_lost_output(console) : 0;
	return status ? status : lost;
}
