#include "session/interactive.h"

#include "agents/roles.h"
#include "base/assets.h"
#include "base/child.h"
#include "base/file.h"
#include "base/text.h"

const char *const INTERACTIVE_NAMES[] = { "claude", "codex", NULL };
static const InteractiveHost *const HOSTS[] = { &INTERACTIVE_CLAUDE, &INTERACTIVE_CODEX };

const InteractiveHost *interactive_host(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(HOSTS); i++)
		if (text_equal(HOSTS[i]->name, name))
			return HOSTS[i];
	return NULL;
}

static bool check_arguments(const InteractiveHost *host, char *const *arguments, GError **error)
{
	EACH_STRING (word, arguments) {
		g_autofree char *option = g_strndup(word, strcspn(word, "="));
		if (g_strv_contains(host->taken_options, option))
			return fail(error, EXIT_USAGE, "conflicting-options",
			            "%s after -- would replace what the session gives %s. Put it into %s's own "
			            "configuration instead.",
			            option, host->name, host->name);
	}
	return true;
}

const InteractiveHost *interactive_choose(const char *name, char *const *arguments, GError **error)
{
	if (!name && interactive_host(g_getenv("RAPHAEL_AGENT")))
		name = g_getenv("RAPHAEL_AGENT");
	EACH_STRING (candidate, INTERACTIVE_NAMES) {
		g_autofree char *program = child_find_program(candidate, NULL, NULL);
		const InteractiveHost *host = interactive_host(candidate);
		if (program && (!name || text_equal(name, candidate)))
			return check_arguments(host, arguments, error) ? host : NULL;
	}
	error_set(error, EXIT_USAGE, "missing-agent",
	          "a session needs %s on PATH. Install it, or drive any other agent with `raphael run`.",
	          name ? name : "claude or codex");
	return NULL;
}

char *interactive_path(const Harness *harness, const char *root, const char *name)
{
	const char *moved = g_getenv(harness->folder_variable);
	if (!root && !text_is_empty(moved))
		return g_build_filename(moved, name, NULL);
	return g_build_filename(root ? root : g_get_home_dir(), harness->folder, name, NULL);
}

char *interactive_read(const char *path)
{
	g_autoptr(GString) text = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_input(path, MIB, NULL) : NULL;
	return text ? text_printable(text_skip_bom(text->str, text->len), -1) : NULL;
}

const char *interactive_role_toml(const char *role)
{
	g_autofree char *path = g_strconcat(SKILL_ASSETS "agents/codex/", role, ".toml", NULL);
	return asset_text(path);
}
