#include "suspect/inline_tests.h"

/*
 * One match for each piece of Rust that decides where an item ends. Comments and literals are matched whole, so that
 * the brackets in them do not count.
 */
static const char TOKEN[] = "//[^\\n]*+"
                            "|(?<comment>/\\*(?:[^/*]++|(?&comment)|(?!\\*/).)*+\\*/)"
                            "|\\b[bc]?r(?<hashes>#*)\".*?\"\\k<hashes>"
                            "|\"(?:[^\"\\\\]++|\\\\.)*+\""
                            "|'(?:[^'\\\\]|\\\\.[^']*)'"
                            "|#\\[(?=cfg\\((?:all\\()?test\\b|(?:\\w+::)?test\\b)"
                            "|[][(){};]";

typedef struct {
	GString *code, *tests;
} Source;

static void source_clear(Source *source)
{
	g_string_free(source->code, true);
	g_string_free(source->tests, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

static Source split(const char *text)
{
	g_autoptr(GRegex) token = g_regex_new(TOKEN, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	Source source = { g_string_new(NULL), g_string_new(NULL) };
	int depth = 0, item_start = 0;
	bool is_test = false;
	for (g_regex_match(token, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
		int start = 0, end = 0;
		g_match_info_fetch_pos(match, 0, &start, &end);
		char first = text[start];
		is_test |= first == '#' && depth == 0; /* the token ends in the attribute's opening bracket */
		depth += (strchr("#[({", first) != NULL) - (strchr("])}", first) != NULL);
		bool ends_item = depth == 0 && (first == ';' || (first == '}' && text[end] != ';'));
		if (!ends_item)
			continue;
		g_string_append_len(is_test ? source.tests : source.code, text + item_start, end - item_start);
		item_start = end;
		is_test = false;
	}
	g_string_append(source.code, text + item_start);
	return source;
}

bool inline_tests_possible_in(const char *path)
{
	return g_str_has_suffix(path, ".rs");
}

char *inline_tests_of(const char *source)
{
	g_auto(Source) parts = split(source);
	return g_strdup(parts.tests->str);
}

char *inline_tests_graft(const char *old, const char *new)
{
	g_auto(Source) before = split(old);
	g_auto(Source) after = split(new);
	if (!after.tests->len || g_string_equal(before.tests, after.tests))
		return NULL;
	return g_strconcat(before.code->str, "\n", after.tests->str, "\n", NULL);
}
