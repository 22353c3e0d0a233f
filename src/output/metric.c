#include "base/text.h"
#include "output/output.h"

static const double MILLION = 1e6;
static const double LARGEST_MEASURE = 9e12; /* its millionths still fit in 64 bits */

/* Drops the separators of "1,234" and "1_234". Any other comma is a decimal one. */
static void plain_number(char *text)
{
	char *out = text;
	for (const char *at = text; *at; at++) {
		if (*at != ',' && *at != '_')
			*out++ = *at;
		else if (strspn(at + 1, "0123456789") != 3)
			*out++ = '.';
	}
	*out = '\0';
}

static bool parse_micros(char *text, int64_t *micros)
{
	plain_number(text);
	char *end;
	double number = g_ascii_strtod(text, &end);
	if (end == text || !(ABS(number) <= LARGEST_MEASURE))
		return false;
	*micros = (int64_t)(number * MILLION + (number < 0 ? -0.5 : 0.5));
	return true;
}

bool output_metric(const char *text, size_t size, const char *pattern, int64_t *micros)
{
	g_autoptr(GRegex) regex = size ? g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL) : NULL;
	if (!regex)
		return false;
	g_autofree char *printable = text_printable(text, (gssize)size);
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GError) gave_up = NULL;
	int start = -1, end = -1;
	for (bool found = g_regex_match_full(regex, printable, -1, 0, 0, &match, &gave_up); found;
	     found = g_match_info_next(match, &gave_up)) {
		if (!g_match_info_fetch_pos(match, 1, &start, &end))
			start = -1;
	}
	if (gave_up || start < 0)
		return false;
	printable[end] = '\0';
	return parse_micros(printable + start, micros);
}
