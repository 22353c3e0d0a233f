#include "agents/adapter.h"
#include "base/file.h"

enum {
	HOOK_TIMEOUT_SECONDS = 30,
};

void launch_add(Launch *launch, const char *const *words)
{
	EACH_STRING (word, words)
		strings_add(&launch->argv, word);
}

void launch_add_user_arguments(Launch *launch)
{
	launch_add(launch, (const char *const *)launch->agent->extra_args);
}

static bool is_one_of(const char *word, const char *const *flags)
{
	g_autofree char *flag = g_strndup(word, strcspn(word, "="));
	return g_strv_contains(flags, flag);
}

void launch_add_user_arguments_except(Launch *launch, const char *const *flags)
{
	bool dropping = false;
	EACH_STRING (word, launch->agent->extra_args) {
		if (*word == '-')
			dropping = is_one_of(word, flags);
		if (!dropping)
			strings_add(&launch->argv, word);
	}
}

bool launch_add_file(Launch *launch, const char *flag, const char *name, const char *text, GError **error)
{
	g_autofree char *path = g_build_filename(launch->spec->scratch, name, NULL);
	launch_add(launch, WORDS(flag, path));
	folder_remove(launch->spec->scratch); /* the logs of a call that was killed must not count again */
	return folder_make(launch->spec->scratch, error) && file_write(path, text, strlen(text), error);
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
	EACH_STRING (word, launch->agent->extra_args)
		if (is_one_of(word, flags))
			return true;
	return false;
}

const char *launch_variable(const Launch *launch, const char *name)
{
	const char *value = g_environ_getenv(launch->env, name);
	return text_is_empty(value) ? NULL : value;
}

const char *launch_home(const Launch *launch)
{
	const char *home = launch_variable(launch, "HOME");
	return home ? home : g_get_home_dir();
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
