#include "agents/agent.h"

static bool opens_object(const char *brace)
{
	return brace[1 + strspn(brace + 1, " \t\r\n")] == '"';
}

json_t *agent_message_object(const char *message, const char *key)
{
	g_autofree char *quoted_key = g_strdup_printf("\"%s\"", key);
	const char *end = message + strlen(message);
	json_t *found = NULL;
	for (const char *at = strchr(message, '{'); at; at = strchr(at, '{')) {
		if (!opens_object(at)) {
			at++;
			continue;
		}
		json_error_t parsed;
		json_auto_t *object =
		        json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &parsed);
		bool has_key = object ? json_object_get(object, key) != NULL
		                      : g_strstr_len(at, parsed.position, quoted_key) != NULL;
		if (has_key) {
			json_decref(found);
			found = json_incref(object);
		}
		/* The last byte read may be the brace that broke this object and opens the next. */
		at += MAX(parsed.position - 1, 1);
	}
	return found;
}

char *agent_last_lines(const char *text, size_t max_bytes)
{
	const char *end = text + strlen(text);
	while (end > text && g_ascii_isspace(end[-1]))
		end--;
	const char *start = end;
	for (const char *at = end; at > text;) {
		at--;
		if (at > text && at[-1] != '\n')
			continue;
		if (start < end && (size_t)(end - at) > max_bytes)
			break;
		start = at;
	}
	return g_strndup(start, (size_t)(end - start));
}
