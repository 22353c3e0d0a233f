#include "git/forge_words.h"

#include <glib.h>

#define ACTED_ON "(?<!\\w)@(?=\\w)|#(?=\\d)|\\bGH-(?=\\d)|/(?:issues|pulls?)/(?=\\d)|\\[(?=skip |no ci|\\w+ skip)"

char *forge_words_defuse(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autoptr(GRegex) acted_on = g_regex_new(ACTED_ON, G_REGEX_CASELESS, 0, NULL);
	return g_regex_replace(acted_on, valid, -1, 0, "\\0 ", 0, NULL);
}
