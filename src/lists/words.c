#include "lists/words.h"

#include "base/child.h"
#include "base/text.h"
#include "contract/contract.h"

enum {
	MAX_SHOWN_BYTES = 200,
	SLUG_SOURCE_BYTES = 400,
	MAX_SUFFIX_LENGTH = 8,
};

/* What only a shell can do at the start of a line: an assignment, a keyword or a built-in. */
#define SHELL_START                                                                                                    \
	"^(?:[A-Za-z_]\\w*=|(?:[!.:{]|cd|source|export|unset|set|exit|exec|eval|command|type|ulimit|umask|time)"       \
	"(?:\\s|$))"

static bool needs_shell(const char *text)
{
	char quote = 0;
	for (const char *at = text; *at; at++) {
		bool starts_word = at == text || g_ascii_isspace(at[-1]);
		if (quote && *at == quote)
			quote = 0;
		else if (quote == '\'')
			continue;
		else if (*at == '\\' && at[1])
			at++;
		else if (strchr(quote ? "$`" : starts_word ? "$`|&;<>()*?[\n#~" : "$`|&;<>()*?[\n", *at))
			return true;
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
	}
	return g_regex_match_simple(SHELL_START, text, 0, 0);
}

GStrv words_split_command(const char *text, GError **error)
{
	g_autofree char *line = g_strstrip(g_strdup(text));
	if (needs_shell(line))
		return g_strdupv((char *[]){ "sh", "-c", line, NULL });
	g_auto(GStrv) words = NULL;
	if (g_shell_parse_argv(line, NULL, &words, NULL) && *words[0])
		return g_steal_pointer(&words);
	g_autofree char *shown = text_preview(line, MAX_SHOWN_BYTES);
	error_set(error, EXIT_USAGE, "bad-command", "the command `%s` %s. Write it as you would in a shell.", shown,
	          *line && !words ? "has a quote that is never closed" : "names no program");
	return NULL;
}

#define QUOTED "'[^']*+'|\"[^\"]*+\"|(?m)(?<!\\S)#.*+"
#define PROSE                                                                                                          \
	"(?<!\\S)(?:the|that|this|sure|should|must|is|are|and|with|without|pass|passes|succeeds|returns|shows|works|"  \
	"exits|prints|outputs|completes|compiles|builds|runs|green|manually|successfully|->|=>)"                       \
	"[.,]?(?!\\S)|→|—"
#define TOOLS                                                                                                          \
	"^(?:npm|npx|pnpm|yarn|bun|bunx|deno|node|tsc|jest|vitest|eslint|pytest|python3?|uv|poetry|ruff|mypy|tox|"     \
	"cargo|go|make|just|cmake|ctest|meson|mvn|gradle|dotnet|swift|mix|bundle|rspec|composer|php|flutter|docker)$"

bool words_are_command(const char *text)
{
	g_autoptr(GRegex) quoted = g_regex_new(QUOTED, 0, 0, NULL);
	g_autofree char *bare = g_strstrip(g_regex_replace_literal(quoted, text, -1, 0, "", 0, NULL));
	g_autofree char *program = g_strndup(bare, strcspn(bare, " \t\n"));
	if (strchr(bare, '\'') || g_regex_match_simple(PROSE, bare, 0, 0))
		return false;
	if (g_regex_match_simple(SHELL_START "|^(?:\\(|\\[\\[? |\\.{0,2}/)", bare, 0, 0))
		return true;
	g_autofree char *installed = child_find_program(program, NULL, NULL);
	return g_ascii_islower(*program) && (installed || g_regex_match_simple(TOOLS, program, 0, 0) ||
	                                     g_regex_match_simple("^\\S+\\.sh\\b| --?[a-z]|&&", bare, 0, 0));
}

char *words_slug(const char *text, size_t max_length, const char *fallback)
{
	g_autofree char *start = text_preview(text, SLUG_SOURCE_BYTES);
	g_autofree char *decomposed = g_utf8_normalize(start, -1, G_NORMALIZE_NFKD);
	g_autoptr(GString) slug = g_string_new(NULL);
	for (const char *at = decomposed; *at; at = g_utf8_next_char(at)) {
		bool inside_word = *at == '\'' || g_unichar_ismark(g_utf8_get_char(at));
		if (g_ascii_isalnum(*at))
			g_string_append_c(slug, g_ascii_tolower(*at));
		else if (!inside_word && slug->len && slug->str[slug->len - 1] != '-')
			g_string_append_c(slug, '-');
	}
	if (slug->len > max_length) {
		const char *gap = g_strrstr_len(slug->str, (gssize)max_length + 1, "-");
		g_string_truncate(slug, gap ? (size_t)(gap - slug->str) : max_length);
	}
	if (g_str_has_suffix(slug->str, "-"))
		g_string_truncate(slug, slug->len - 1);
	return g_strdup(slug->len ? slug->str : fallback);
}

IdSet *id_set_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* An id's value is the last number tried after it, so that many equal titles cost linear time. */
const char *id_set_take(IdSet *set, const char *wanted)
{
	char *id = g_strdup(wanted);
	void *first = NULL, *tried = NULL;
	if (g_hash_table_lookup_extended(set, wanted, &first, &tried)) {
		g_autofree char *stem = words_slug(wanted, CONTRACT_MAX_ID_LENGTH - MAX_SUFFIX_LENGTH, wanted);
		unsigned number = GPOINTER_TO_UINT(tried);
		while (g_hash_table_contains(set, id)) {
			g_free(id);
			id = g_strdup_printf("%s-%u", stem, ++number);
		}
		g_hash_table_insert(set, g_strdup(wanted), GUINT_TO_POINTER(number));
	}
	g_hash_table_insert(set, id, GUINT_TO_POINTER(1));
	return id;
}
