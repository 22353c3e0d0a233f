#include "base/text.h"

enum {
	ESCAPE = 0x1b,
	SUGGESTION_MAX_LENGTH = 64,
};

bool text_is_empty(const char *text)
{
	return !text || !*text;
}

bool text_equal(const char *a, const char *b)
{
	return g_strcmp0(a, b) == 0;
}

void text_set(char **slot, const char *text)
{
	char *copy = g_strdup(text);
	g_free(*slot);
	*slot = copy;
}

const char *text_skip_bom(const char *text, size_t length)
{
	return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

/* What follows the escape sequence at `escape`. An unfinished one never swallows more than its line. */
static const char *skip_escape(const char *escape)
{
	const char *at = escape + 1;
	if (*at == '[') {
		at += 1 + strspn(at + 1, "0123456789:;<=>? ");
		return *at >= '@' && *at <= '~' ? at + 1 : at;
	}
	if (*at == ']')
		return at + strcspn(at, "\a\x1b\n");
	return *at == '\\' ? at + 1 : at;
}

static bool is_direction_override(gunichar character)
{
	return (character >= 0x202a && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(const char *text, gssize length)
{
	char *valid = g_utf8_make_valid(text, length), *out = valid;
	for (const char *at = valid; *at;) {
		if (*at >= ' ' && *at <= '~') {
			*out++ = *at++;
			continue;
		}
		gunichar character = g_utf8_get_char(at);
		const char *next = character == ESCAPE ? skip_escape(at) : g_utf8_next_char(at);
		if (character == '\r' && *next != '\n') {
			*out++ = '\n';
		} else if (*at == '\n' || *at == '\t' ||
		           !(g_unichar_iscntrl(character) || is_direction_override(character))) {
			memmove(out, at, (size_t)(next - at));
			out += next - at;
		}
		at = next;
	}
	*out = '\0';
	return valid;
}

char *text_clip(const char *text, size_t max_bytes)
{
	if (strnlen(text, max_bytes + 1) <= max_bytes)
		return g_strdup(text);
	size_t kept = max_bytes > 3 ? max_bytes - 3 : 0;
	while (kept > 0 && (text[kept] & 0xc0) == 0x80)
		kept--;
	return g_strdup_printf("%.*s...", (int)kept, text);
}

char *text_preview(const char *text, size_t max_bytes)
{
	if (!text)
		return g_strdup("");
	g_autofree char *printable = text_printable(text, (gssize)strnlen(text, 4 * max_bytes + 1024));
	return text_clip(g_strstrip(g_strdelimit(printable, "\n\t", ' ')), max_bytes);
}

static size_t edit_distance(const char *a, const char *b)
{
	size_t row[SUGGESTION_MAX_LENGTH + 1], width = strnlen(b, SUGGESTION_MAX_LENGTH);
	for (size_t j = 0; j <= width; j++)
		row[j] = j;
	for (size_t i = 0; a[i] && i < SUGGESTION_MAX_LENGTH; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= width; j++) {
			size_t replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j - 1]));
			size_t shifted = MIN(row[j], row[j - 1]) + 1;
			diagonal = row[j];
			row[j] = MIN(replaced, shifted);
		}
	}
	return row[width];
}

const char *text_suggest(const char *word, const char *const *candidates)
{
	const char *best = NULL;
	size_t tolerated = MAX(2, strlen(word) / 3), best_distance = tolerated + 1;
	EACH_STRING (candidate, candidates) {
		size_t distance = edit_distance(word, candidate);
		if (strlen(word) >= 3 && strstr(candidate, word))
			distance = MIN(distance, tolerated);
		if (distance < best_distance) {
			best = candidate;
			best_distance = distance;
		}
	}
	return best;
}

char *text_shell_word(const char *word)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./@%";
	return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

char *text_shell_line(char *const *argv)
{
	GString *line = g_string_new(NULL);
	EACH_STRING (word, argv) {
		g_autofree char *quoted = text_shell_word(word);
		g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
	}
	return g_string_free(line, false);
}

size_t strings_count(char *const *strings)
{
	return strings ? g_strv_length((GStrv)strings) : 0;
}

bool strings_contain(char *const *strings, const char *text)
{
	return strings && text && g_strv_contains((const char *const *)strings, text);
}

void strings_add(GStrv *strings, const char *text)
{
	strings_add_bounded(strings, text, SIZE_MAX);
}

void strings_add_bounded(GStrv *strings, const char *text, size_t limit)
{
	size_t count = strings_count(*strings);
	GStrv grown = g_renew(char *, *strings, count + 2);
	grown[count++] = g_strdup(text);
	grown[count] = NULL;
	for (; count > limit; count--) {
		g_free(grown[0]);
		memmove(grown, grown + 1, count * sizeof *grown);
	}
	*strings = grown;
}

void strings_set(GStrv *strings, char *const *from)
{
	GStrv copy = g_strdupv((GStrv)from);
	g_strfreev(*strings);
	*strings = copy;
}

static int compare_strings(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv strings_take_sorted(GPtrArray *strings)
{
	g_ptr_array_sort(strings, compare_strings);
	g_ptr_array_add(strings, NULL);
	return (GStrv)g_ptr_array_free(strings, false);
}

char *strings_summary(char *const *strings, size_t limit)
{
	GString *out = g_string_new(NULL);
	size_t count = strings_count(strings);
	for (size_t i = 0; i < count && i < limit; i++)
		g_string_append_printf(out, "%s%s", i ? ", " : "", strings[i]);
	if (count > limit)
		g_string_append_printf(out, " and %zu more", count - limit);
	return g_string_free(out, false);
}
