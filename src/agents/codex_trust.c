#include "agents/codex_trust.h"

#include "base/hash.h"

static char *snake_case(const char *event)
{
	GString *name = g_string_new(NULL);
	for (const char *letter = event; *letter; letter++) {
		if (letter != event && g_ascii_isupper(*letter))
			g_string_append_c(name, '_');
		g_string_append_c(name, g_ascii_tolower(*letter));
	}
	return g_string_free(name, false);
}

char *codex_trust_key(const char *file, const char *event, size_t group, size_t position)
{
	g_autofree char *name = snake_case(event);
	return g_strdup_printf("%s:%s:%zu:%zu", file, name, group, position);
}

char *codex_trust_hash(const char *event, const char *matcher, const json_t *handler)
{
	g_autofree char *name = snake_case(event);
	json_t *filled = json_deep_copy(handler);
	json_object_set_new(filled, "async", json_false());
	json_auto_t *definition =
	        json_pack("{s:s, s:s*, s:[o]}", "event_name", name, "matcher", matcher, "hooks", filled);
	g_autofree char *canonical = json_format(definition, JSON_COMPACT | JSON_SORT_KEYS);
	g_autofree char *hash = hash_bytes(canonical, strlen(canonical));
	return g_strconcat("sha256:", hash, NULL);
}
