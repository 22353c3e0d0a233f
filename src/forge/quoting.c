#include "forge/quoting.h"

#include "base/text.h"
#include "git/forge_words.h"
#include "lists/input.h"

enum {
	TITLE_MAX_BYTES = 200,
	QUOTATION_MAX_BYTES = 32 * 1024,
	ALL_MAX_BYTES = 64 * 1024,
};

char *quoting_title(const char *text)
{
	g_autofree char *line = g_strstrip(text_preview(text, TITLE_MAX_BYTES));
	return forge_words_defuse(line);
}

void quoting_append(GString *out, const char *heading, const char *text)
{
	g_autofree char *unified = input_unify_line_ends(g_strdup(text ? text : ""));
	g_autofree char *printable = g_strchomp(text_printable(unified, -1));
	g_autofree char *clipped = text_clip(printable, QUOTATION_MAX_BYTES);
	g_autofree char *heading_line = text_preview(heading, TITLE_MAX_BYTES);
	g_auto(GStrv) lines = g_regex_split_simple("\\R", clipped, 0, 0);
	g_string_append_printf(out, "%s%s:\n", out->len ? "\n" : "", heading_line);
	EACH_STRING (line, lines)
		g_string_append_printf(out, ">%s%s\n", *line ? " " : "", line);
}

bool quoting_has_room(const GString *out)
{
	return out->len < ALL_MAX_BYTES;
}
