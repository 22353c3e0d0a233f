/* The entry point: chooses a command, and runs it. docs/architecture.md maps the folders. */
#include "base/text.h"
#include "front/catalog.h"
#include "front/console.h"
#include "front/options.h"
#include "front/settings.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void prepare_process(void)
{
	/* Otherwise a goal's journal could be opened in the place of a closed stdout, and be printed to. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
			_exit(EXIT_STATE);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL); /* if the parent ignored it, no check's exit status would reach us */
}

static const Command *choose_command(const char *word, GError **error)
{
	if (!word || text_equal(word, "--help") || text_equal(word, "-h"))
		return catalog_find("help", error);
	if (text_equal(word, "--version"))
		return catalog_find("version", error);
	if (*word != '-')
		return catalog_find(word, error);
	error_set(error, EXIT_USAGE, "missing-command",
	          "the command comes first: raphael COMMAND [OPTIONS]. `raphael help` lists the commands.");
	return NULL;
}

/* Removes a flag that is the front end's own, and tells whether it was there. */
static bool take_flag(json_t *args, const char *name)
{
	return json_object_del(args, name) == 0;
}

static json_t *run_words(Console *console, char *const *words, GError **error)
{
	Invocation *invocation = &console->invocation;
	invocation->json = text_equal(*words, "--json");
	words += invocation->json;
	if (!*words)
		invocation->exit_status = EXIT_USAGE;
	console->command = choose_command(*words, error);
	if (!console->command) {
		invocation->json |= strings_contain(words, "--json");
		return NULL;
	}
	bool sound = options_parse(console->command, *words ? words + 1 : words, invocation->args, error);
	invocation->json |= take_flag(invocation->args, "json");
	if (take_flag(invocation->args, "help")) {
		g_clear_error(error);
		json_set_text(invocation->args, "command", console->command->name);
		console->command = catalog_find("help", error);
	} else if (!sound) {
		return NULL;
	}
	return settings_run_command(console->command, invocation, error);
}

int main(int argc, char **argv)
{
	prepare_process();
	json_auto_t *args = json_object();
	g_autoptr(GError) error = NULL;
	Console console;
	console_init(&console);
	console.invocation.args = args;
	json_auto_t *result = run_words(&console, argv + (argc > 0), &error);
	int status = console_finish(&console, result, error);
	/* To a host, a hook's exit 2 means "block": a mistyped hook line would trap the session. */
	bool hook = console.command && text_equal(console.command->name, "hook");
	return hook && status == EXIT_USAGE ? EXIT_REFUSED : status;
}
