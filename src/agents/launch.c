#include "agents/host.h"

enum {
	HOOK_TIMEOUT_SECONDS = 30,
};

void launch_add(Launch *launch, const char *const *words)
{
	EACH_STRING (word, words)
		strings_add(&launch->argv, word);
}

void launch_add_default(Launch *launch, const char *flag, const char *value)
{
	if (value && !launch_user_gave(launch, WORDS(flag)))
		launch_add(launch, WORDS(flag, value));
}

void launch_add_folders(Launch *launch, const char *flag)
{
	EACH_STRING (folder, launch->spec->writable_folders)
		launch_add(launch, WORDS(flag, folder));
}

bool launch_user_gave(const Launch *launch, const char *const *flags)
{
	EACH_STRING (word, launch->agent->extra_args) {
		g_autofree char *flag = g_strndup(word, strcspn(word, "="));
		if (g_strv_contains(flags, flag))
			return true;
	}
	return false;
}

void launch_default_variable(Launch *launch, const char *name, const char *value)
{
	launch->env = g_environ_setenv(launch->env, name, value, false);
}

json_t *launch_hook_handler(const Launch *launch)
{
	return json_pack("{ss so si}", "type", "command", "command", json_text(launch->spec->hook_command), "timeout",
	                 HOOK_TIMEOUT_SECONDS);
}
