#include "base/assets.h"

#include "base/text.h"

const char *asset_text(const char *path)
{
	for (const Asset *asset = ASSETS; asset->path; asset++)
		if (g_str_equal(asset->path, path))
			return asset->data;
	g_error("no asset %s", path);
}

/* Writes what `tag` stands for, and returns where the template goes on. */
static const char *expand(GString *out, const char *tag, const char *rest, const json_t *values)
{
	if (*tag != '#' && *tag != '/') {
		const char *value = json_get_string(values, tag);
		g_string_append(out, value ? value : "");
		return rest;
	}
	if (*tag == '#' && text_is_empty(json_get_string(values, tag + 1))) {
		g_autofree char *end = g_strdup_printf("{{/%s}}", tag + 1);
		rest = strstr(rest, end);
		g_assert(rest);
		rest += strlen(end);
	}
	bool on_its_own_line = *rest == '\n' && (out->len == 0 || out->str[out->len - 1] == '\n');
	return on_its_own_line ? rest + 1 : rest;
}

char *asset_render(const char *path, const json_t *values)
{
	GString *out = g_string_new(NULL);
	const char *rest = asset_text(path);
	for (const char *open = NULL; (open = strstr(rest, "{{"));) {
		const char *close = strstr(open, "}}");
		g_assert(close);
		g_autofree char *tag = g_strndup(open + 2, (size_t)(close - open - 2));
		g_string_append_len(out, rest, open - rest);
		rest = expand(out, tag, close + 2, values);
	}
	return g_string_free(g_string_append(out, rest), false);
}
