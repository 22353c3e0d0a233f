#include "output/secrets.h"

#include "base/text.h"

enum {
	SHORTEST_SECRET = 6,
	SHORTEST_NUMERIC_SECRET = 8,
};

/* A name is secret-looking if one of its words ends like these (PGPASSWORD, authToken), or is one of the next. */
static const char *const SECRET_ENDINGS[] = {
	"token",     "secret",    "secrets",    "password",   "passwd",      "passphrase", "apikey",
	"accesskey", "secretkey", "privatekey", "credential", "credentials", NULL,
};
static const char *const SECRET_WORDS[] = { "key",    "keys", "pass",    "auth", "authorization", "pat", "dsn",
	                                    "cookie", "jwt",  "webhook", NULL };

/* Unless its last word says that it is about a secret, not the secret itself: SSH_AUTH_SOCK. */
static const char *const HARMLESS_LAST_WORDS[] = {
	"file",   "path",   "dir",    "sock",     "socket", "name",   "user",     "username",
	"type",   "mode",   "method", "provider", "host",   "domain", "endpoint", "enabled",
	"header", "prefix", "ttl",    "timeout",  "limit",  NULL,
};
static const char *const PLAIN_VALUES[] = {
	"default", "enabled",  "disabled", "password",  "secret",   "testing",
	"example", "required", "optional", "undefined", "postgres", NULL,
};

static bool is_secret_word(const char *word)
{
	EACH_STRING (ending, SECRET_ENDINGS) {
		if (g_str_has_suffix(word, ending))
			return true;
	}
	return g_strv_contains(SECRET_WORDS, word);
}

static bool is_secret_name(const char *name, size_t length)
{
	g_autofree char *lower = g_ascii_strdown(name, (gssize)length);
	if (g_str_has_prefix(lower, "git_config_key_") || text_equal(lower, "pwd"))
		return false;
	bool secret = g_str_has_suffix(lower, "_pwd");
	const char *word = "";
	for (char *rest = lower; rest;) {
		word = strsep(&rest, "_-.");
		secret = secret || is_secret_word(word);
	}
	return secret && !g_strv_contains(HARMLESS_LAST_WORDS, word);
}

static bool is_plain_value(const char *value)
{
	size_t length = strlen(value);
	bool is_number = strspn(value, "0123456789.") == length;
	bool is_file = *value == '/' && strchr(value, '.');
	return length < (is_number ? SHORTEST_NUMERIC_SECRET : SHORTEST_SECRET) || is_file ||
	       g_strv_contains(PLAIN_VALUES, value);
}

/* The password of scheme://user:password@host, or NULL. */
static char *url_password(const char *value)
{
	const char *scheme_end = strstr(value, "://");
	if (!scheme_end)
		return NULL;
	const char *user = scheme_end + strlen("://"), *colon = user + strcspn(user, ":/@");
	size_t length = *colon == ':' ? strcspn(colon + 1, "/@") : 0;
	return length > 0 && colon[1 + length] == '@' ? g_strndup(colon + 1, length) : NULL;
}

static int longest_first(const void *a, const void *b)
{
	size_t first = strlen(*(char *const *)a), second = strlen(*(char *const *)b);
	return (first < second) - (first > second);
}

GPtrArray *secrets_in(char *const *env)
{
	GPtrArray *secrets = g_ptr_array_new_with_free_func(g_free);
	EACH_STRING (entry, env) {
		const char *equals = strchr(entry, '=');
		if (!equals)
			continue;
		if (!is_plain_value(equals + 1) && is_secret_name(entry, (size_t)(equals - entry)))
			g_ptr_array_add(secrets, g_strdup(equals + 1));
		g_autofree char *password = url_password(equals + 1);
		if (password && !is_plain_value(password))
			g_ptr_array_add(secrets, g_steal_pointer(&password));
	}
	g_ptr_array_sort(secrets, longest_first);
	return secrets;
}

/* How many bytes at `text` are the secret, whole or cut short; else 0. */
static size_t length_of_match(const char *secret, const char *text)
{
	size_t length = 0;
	while (secret[length] && secret[length] == text[length])
		length++;
	if (!secret[length])
		return length;
	return length >= SHORTEST_SECRET && g_str_has_prefix(text + length, "...") ? length : 0;
}

char *secrets_mask(const GPtrArray *secrets, const char *text)
{
	if (!text || !secrets || !secrets->len)
		return g_strdup(text);
	GString *masked = g_string_sized_new(strlen(text));
	while (*text) {
		size_t length = 0;
		for (guint i = 0; i < secrets->len && !length; i++)
			length = length_of_match(secrets->pdata[i], text);
		if (length)
			g_string_append(masked, SECRET_MASK);
		else
			g_string_append_c(masked, *text);
		text += MAX(length, 1);
	}
	return g_string_free(masked, false);
}
