#include "base/dotenv.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>

enum {
	LONGEST_PLAIN_WORD = 15,
};

static const char *const FILE_NAMES[] = {
	".env", ".env.local", ".env.development", ".env.production", ".env.test", ".envrc", ".dev.vars", NULL,
};

/* Without its quotes, or without a comment after it. */
static char *read_value(const char *text)
{
	text += strspn(text, " \t");
	const char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
	if (closing)
		return g_strndup(text + 1, (size_t)(closing - text - 1));
	return g_strndup(text, strcspn(text, " \t\r"));
}

/* A development password is often the project's name, and masking that would garble every log. */
static bool is_plain_word(const char *value)
{
	size_t length = strspn(value, "abcdefghijklmnopqrstuvwxyz_-");
	return !value[length] && length <= LONGEST_PLAIN_WORD;
}

static void add_line(GStrvBuilder *entries, const char *line)
{
	line += strspn(line, " \t");
	if (g_str_has_prefix(line, "export "))
		line += strlen("export ");
	const char *equals = strchr(line, '=');
	if (!equals || *line == '#')
		return;
	g_autofree char *name = g_strstrip(g_strndup(line, (size_t)(equals - line)));
	g_autofree char *value = read_value(equals + 1);
	g_autofree char *entry = g_strconcat(name, "=", value, NULL);
	if (*value != '$' && !is_plain_word(value))
		g_strv_builder_add(entries, entry);
}

GStrv dotenv_extend(char *const *env, const char *folder)
{
	g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
	g_auto(GStrv) own = env ? NULL : g_get_environ();
	EACH_STRING (entry, env ? env : own)
		g_strv_builder_add(entries, entry);
	EACH_STRING (name, FILE_NAMES) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *text = file_read_text_at(AT_FDCWD, path, 0);
		g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
		EACH_STRING (line, lines)
			add_line(entries, line);
	}
	return g_strv_builder_end(entries);
}
