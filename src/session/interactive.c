#include "session/interactive.h"

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"

const AgentProgram *interactive_host(const char *name)
{
	const AgentProgram *program = agent_program(name);
	return program && program->prompt_sign ? program : NULL;
}

char *interactive_unread_notes(const AgentProgram *host, const char *root)
{
	return host->settings == SETTINGS_CLAUDE ? claude_unread_notes(root) : codex_unread_notes(root);
}

bool interactive_add_options(const AgentProgram *host, HostCommand *host_command, GError **error)
{
	if (host->settings == SETTINGS_CLAUDE)
		return claude_add_session_options(host_command, error);
	return codex_add_session_options(host_command, error);
}

static bool check_arguments(const AgentProgram *host, char *const *arguments, GError **error)
{
	EACH_STRING (word, arguments) {
		g_autofree char *option = g_strndup(word, strcspn(word, "="));
		if (g_strv_contains(host->session_options, option))
			return fail(error, EXIT_USAGE, "conflicting-options",
			            "%s after -- would replace what the session gives %s. Put it into %s's own "
			            "configuration instead.",
			            option, host->name, host->name);
	}
	return true;
}

const AgentProgram *interactive_choose(const char *name, char *const *arguments, GError **error)
{
	if (!name && interactive_host(g_getenv("RAPHAEL_AGENT")))
		name = g_getenv("RAPHAEL_AGENT");
	EACH_STRING (candidate, AGENT_NAMES_INTERACTIVE) {
		g_autofree char *program = child_find_program(candidate, NULL, NULL);
		const AgentProgram *host = interactive_host(candidate);
		if (program && (!name || text_equal(name, candidate)))
			return check_arguments(host, arguments, error) ? host : NULL;
	}
	error_set(error, EXIT_USAGE, "missing-agent",
	          "a session needs %s on PATH. Install it, or drive any other agent with `raphael run`.",
	          name ? name : "claude or codex");
	return NULL;
}

char *interactive_read(const char *path)
{
	g_autoptr(GString) text = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_input(path, MIB, NULL) : NULL;
	return text ? text_printable(text->str, -1) : NULL;
}
