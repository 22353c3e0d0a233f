#include "session/screen.h"

#include "base/text.h"

#include <stdlib.h>

#define RULE "───"
#define PLACEHOLDER "AskCodextodoanything"

/* A numbered choice with the cursor on it, or the keys of a dialog. Enter would answer it. */
#define DIALOG "^\\s*[❯›]\\s*\\d+\\.\\s|(enter|esc) (to )?(confirm|cancel|continue|select)"
#define DIALOG_TITLE "Action Required"
#define BUSY "(esc|ctrl\\+c) to interrupt"
#define BUSY_TITLE "^[\\x{2801}-\\x{28FF}]" /* a spinner */

enum {
	MAX_FOOTER_LINES = 8,
	SGR_RESET = 0,
	SGR_DIM = 2,
	SGR_REVERSE = 7,
	SGR_NOT_DIM = 22,
	SGR_NOT_REVERSE = 27,
	SGR_FOREGROUND = 38, /* both are followed by 5;N or 2;R;G;B */
	SGR_BACKGROUND = 48,
};

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

typedef struct {
	bool dim, reverse;
} Style;

static void restyle(Style *style, const char *parameters, size_t length)
{
	g_autofree char *whole = g_strndup(parameters, length);
	g_auto(GStrv) codes = g_strsplit(length ? whole : "0", ";", -1);
	size_t count = strings_count(codes);
	for (size_t i = 0; i < count; i++) {
		long code = strtol(codes[i], NULL, 10);
		if ((code == SGR_FOREGROUND || code == SGR_BACKGROUND) && i + 1 < count)
			i += g_str_equal(codes[i + 1], "5") ? 2 : 4;
		if (code == SGR_RESET || code == SGR_DIM || code == SGR_NOT_DIM)
			style->dim = code == SGR_DIM;
		if (code == SGR_RESET || code == SGR_REVERSE || code == SGR_NOT_REVERSE)
			style->reverse = code == SGR_REVERSE;
	}
}

/*
 * The lines of the screen without its dim text, which is how hosts show a placeholder or a suggestion. A cursor that
 * is drawn in reverse video just before dim text stands on that text's first letter.
 */
static GStrv bright_lines(const char *captured)
{
	g_autoptr(GString) text = g_string_new(NULL);
	Style style = { 0 };
	size_t before_cursor = 0;
	for (const char *at = captured; *at; at++) {
		size_t length = g_str_has_prefix(at, "\x1b[") ? strspn(at + 2, "0123456789;:") : 0;
		if (g_str_has_prefix(at, "\x1b[") && at[2 + length] == 'm') {
			restyle(&style, at + 2, length);
			at += 2 + length;
		} else if (style.dim && *at != '\n') {
			g_string_truncate(text, before_cursor);
		} else {
			g_string_append_c(text, *at);
			before_cursor = style.reverse && *at != '\n' ? before_cursor : text->len;
		}
	}
	return g_strsplit(text->str, "\n", -1);
}

static void append_without_space(GString *out, const char *text)
{
	for (const char *at = text; *at; at = g_utf8_next_char(at))
		if (!g_unichar_isspace(g_utf8_get_char(at)))
			g_string_append_unichar(out, g_utf8_get_char(at));
}

/* The nearest rule above line `below`, or -1. */
static int rule_above(char *const *lines, int below)
{
	int line = below - 1;
	while (line >= 0 && !g_str_has_prefix(lines[line], RULE))
		line--;
	return MAX(line, -1);
}

static char *typed_between(const char *captured, int top, int bottom, const char *prompt_sign)
{
	g_auto(GStrv) lines = bright_lines(captured);
	g_autoptr(GString) typed = g_string_new(NULL);
	for (int line = top + 1; line < bottom && line < (int)strings_count(lines); line++)
		append_without_space(typed, lines[line]);
	const char *text = typed->str + (g_str_has_prefix(typed->str, prompt_sign) ? strlen(prompt_sign) : 0);
	return g_strdup(g_str_equal(text, PLACEHOLDER) ? "" : text);
}

Screen screen_read(const char *captured, const char *title, const char *prompt_sign)
{
	g_autofree char *plain = g_strchomp(text_printable(captured, -1));
	g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
	int count = (int)strings_count(lines), bottom = rule_above(lines, count), top = rule_above(lines, bottom);
	bool boxed =
	        top >= 0 && count - bottom <= MAX_FOOTER_LINES + 1 && g_str_has_prefix(lines[top + 1], prompt_sign);
	/* Above a box, the words of a dialog are only conversation. */
	g_autofree char *lower_part = g_strjoinv("\n", lines + (boxed ? top : 0));
	if (matches(DIALOG, lower_part) || matches(DIALOG_TITLE, title))
		return (Screen){ SCREEN_DIALOG };
	if (matches(BUSY, plain) || matches(BUSY_TITLE, title))
		return (Screen){ SCREEN_BUSY };
	if (!boxed)
		return (Screen){ SCREEN_UNKNOWN };
	return (Screen){ SCREEN_PROMPT, typed_between(captured, top, bottom, prompt_sign),
		         g_strndup(plain, strlen(plain) - strlen(lower_part)) };
}

void screen_clear(Screen *screen)
{
	g_free(screen->typed);
	g_free(screen->conversation);
}

bool screen_holds_only(const Screen *screen, const char *text)
{
	g_autoptr(GString) wanted = g_string_new(NULL);
	append_without_space(wanted, text);
	return screen->kind == SCREEN_PROMPT && g_str_has_prefix(wanted->str, screen->typed);
}
