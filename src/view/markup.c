#include "view/markup.h"

#include "base/text.h"

#define INERT_IN_MARKDOWN G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " ,.;'\"()?!-+=/%"

static void put_escaped(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text ? text : "", -1);
	g_autofree char *escaped = g_markup_escape_text(printable, -1);
	g_string_append(out, escaped);
}

void html_put(GString *out, const char *markup, ...)
{
	va_list arguments;
	va_start(arguments, markup);
	for (const char *at = markup; *at; at++) {
		if (*at != '%' || *++at == '%') {
			g_string_append_c(out, *at);
		} else if (*at == 's') {
			put_escaped(out, va_arg(arguments, const char *));
		} else if (*at == 'd') {
			g_string_append_printf(out, "%d", va_arg(arguments, int));
		} else {
			g_assert(*at == 'f');
			g_string_append_printf(out, "%.2f", va_arg(arguments, double));
		}
	}
	va_end(arguments);
}

const char *html_class(Tone tone)
{
	static const char *const CLASSES[] = {
		[TONE_PLAIN] = "plain", [TONE_STRONG] = "strong", [TONE_DIM] = "dim",   [TONE_GOOD] = "good",
		[TONE_BAD] = "bad",     [TONE_WARN] = "warn",     [TONE_LIVE] = "live",
	};
	return CLASSES[tone];
}

void markdown_code(GString *out, const char *text)
{
	g_autofree char *line = printer_one_line(text);
	size_t longest = 0;
	for (const char *at = line; (at = strchr(at, '`')); at += strspn(at, "`"))
		longest = MAX(longest, strspn(at, "`"));
	g_autofree char *ticks = g_strnfill(longest + 1, '`');
	const char *padding = longest || !*line ? " " : "";
	if (out->len && out->str[out->len - 1] == '`')
		g_string_append_c(out, ' '); /* two spans that touch would be read as one */
	g_string_append_printf(out, "%s%s%s%s%s", ticks, padding, line, padding, ticks);
}

static bool is_inert(const char *word)
{
	for (const char *at = word; *at; at++)
		if (!strchr(INERT_IN_MARKDOWN, *at) && !(*at & 0x80) && !(*at == ':' && !at[1]))
			return false;
	return !strstr(word, "www.");
}

/* At the start of a line, "-", "---", "==" or "1." would begin a block. */
static bool could_begin_block(const char *word)
{
	const char *rest = word + strspn(word, G_CSET_DIGITS);
	return *rest && !rest[strspn(rest, "-+=.):")];
}

/* The end of the `quoted code` that `text` begins with, or NULL. */
static const char *quotation_end(const char *text)
{
	const char *close = *text == '`' ? strchr(text + 1, '`') : NULL;
	return close && close > text + 1 ? close + 1 : NULL;
}

void html_prose(GString *out, const char *text)
{
	const char *at = text ? text : "";
	while (*at) {
		const char *end = quotation_end(at);
		if (end) {
			g_autofree char *code = g_strndup(at + 1, (size_t)(end - at - 2));
			html_put(out, "<code>%s</code>", code);
		} else {
			end = at + 1 + strcspn(at + 1, "`");
			g_autofree char *prose = g_strndup(at, (size_t)(end - at));
			html_put(out, "%s", prose);
		}
		at = end;
	}
}

void markdown_text(GString *out, const char *text)
{
	g_autofree char *line = g_strstrip(printer_one_line(text));
	const char *at = line;
	while (*at) {
		const char *end = quotation_end(at);
		if (end) {
			g_autofree char *code = g_strndup(at + 1, (size_t)(end - at - 2));
			markdown_code(out, code);
		} else {
			end = at + MAX(strcspn(at, " "), 1);
			g_autofree char *word = g_strndup(at, (size_t)(end - at));
			if (!is_inert(word) || (at == line && could_begin_block(word)))
				markdown_code(out, word);
			else
				g_string_append(out, word);
		}
		at = end;
	}
}
