#include "front/reply.h"

#include "base/text.h"

/* The first colour (SGR) sequence in `text`, or else the text's end with a length of 0. */
static const char *find_colour(const char *text, size_t *length)
{
	for (const char *at = text; (at = strstr(at, "\x1b[")); at++) {
		*length = 2 + strspn(at + 2, G_CSET_DIGITS ";") + 1;
		if (at[*length - 1] == 'm')
			return at;
	}
	*length = 0;
	return strchr(text, '\0');
}

static GString *make_printable(const char *text, bool keep_colours)
{
	GString *out = g_string_new(NULL);
	for (size_t length = 0; *text;) {
		const char *colour = find_colour(text, &length);
		g_autofree char *plain = text_printable(text, colour - text);
		g_string_append(out, plain);
		if (keep_colours)
			g_string_append_len(out, colour, (gssize)length);
		text = colour + length;
	}
	return out;
}

char *reply_text(const Command *command, const Invocation *invocation, const json_t *result)
{
	if (command->flags & COMMAND_PRINTS_JSON) {
		g_autofree char *json = json_format(result, JSON_INDENT(2));
		return g_strconcat(json, "\n", NULL);
	}
	g_autoptr(GString) raw = g_string_new(command->render ? NULL : json_get_string(result, "message"));
	if (command->render)
		command->render(invocation, result, raw);
	GString *out = make_printable(raw->str, command->render && invocation->colour);
	if (out->len && out->str[out->len - 1] != '\n')
		g_string_append_c(out, '\n');
	return g_string_free(out, false);
}

json_t *reply_error(const GError *error)
{
	return json_pack("{s{ss so}}", "error", "code", error_code(error), "message", json_text(error->message));
}
