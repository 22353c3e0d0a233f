#include "suspect/code_diff.h"

#include "base/text.h"

/* What stands for a renamed function. One that the file itself defines cannot pass for one that it imports. */
static char IMPORTED[] = "\1", DEFINED[] = "\2", NOT_CALLED[] = "";
static const char *const DEFINING_WORDS[] = { "def", "function", "func", "fn", "const", "let", "var", "define", NULL };

Patch patch_read(const char *diff)
{
	Patch patch = { g_string_new(NULL), g_string_new(NULL), g_string_new(NULL) };
	const char *first_hunk = g_str_has_prefix(diff, "@@") ? diff : strstr(diff, "\n@@");
	for (const char *line = first_hunk ? first_hunk : diff; *line;) {
		size_t length = strcspn(line, "\n");
		GString *side = *line == '-' ? patch.removed : *line == '+' ? patch.added : patch.context;
		if (strchr("-+ ", *line)) {
			size_t kept = length - 1 - (line[length - 1] == '\r');
			g_string_append_c(g_string_append_len(side, line + 1, (gssize)kept), '\n');
		}
		line += length + (line[length] == '\n');
	}
	return patch;
}

void patch_clear(Patch *patch)
{
	g_string_free(patch->removed, true);
	g_string_free(patch->added, true);
	g_string_free(patch->context, true);
}

static size_t line_size(const char *line)
{
	size_t length = strcspn(line, "\n");
	return length + (line[length] == '\n');
}

char *patch_undo(const char *diff, const char *text)
{
	g_autoptr(GString) before = g_string_new(NULL);
	bool in_hunk = false;
	int64_t number = 1; /* of the line at `text` */
	for (const char *line = diff; *line; line += line_size(line)) {
		const char *new_range = g_str_has_prefix(line, "@@") ? strchr(line, '+') : NULL;
		if (new_range) {
			in_hunk = true;
			for (int64_t first = g_ascii_strtoll(new_range, NULL, 10); number < first && *text; number++) {
				g_string_append_len(before, text, (gssize)line_size(text));
				text += line_size(text);
			}
		}
		if (!in_hunk || !strchr("-+ ", *line))
			continue;
		if (*line != '+')
			g_string_append_len(before, line + 1, (gssize)line_size(line + 1));
		if (*line == '-')
			continue;
		size_t length = strcspn(line + 1, "\r\n");
		if (length != strcspn(text, "\r\n") || memcmp(line + 1, text, length) != 0)
			return NULL;
		text += line_size(text);
		number++;
	}
	return in_hunk ? g_strconcat(before->str, text, NULL) : NULL;
}

static size_t word_length(const char *text)
{
	size_t length = 0;
	while (g_ascii_isalnum(text[length]) || text[length] == '_')
		length++;
	return length;
}

/* Each word of the code, with how it is used. */
static GHashTable *words_of(const GString *code)
{
	GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	bool is_definition = false;
	for (const char *at = code->str; *at;) {
		size_t length = word_length(at);
		if (length == 0) {
			is_definition = is_definition && *at == ' ';
			at++;
			continue;
		}
		char *word = g_strndup(at, length), *use = g_hash_table_lookup(words, word);
		at += length;
		if (is_definition)
			use = DEFINED;
		else if (text_is_empty(use))
			use = *at == '(' ? IMPORTED : NOT_CALLED;
		is_definition = g_strv_contains(DEFINING_WORDS, word);
		g_hash_table_insert(words, word, use);
	}
	return words;
}

GHashTable *patch_renames(const Patch *patch, const GRegex *fixed)
{
	GHashTable *renames = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) removed = words_of(patch->removed);
	g_autoptr(GHashTable) added = words_of(patch->added);
	g_autoptr(GHashTable) context = words_of(patch->context);
	GHashTable *const sides[] = { removed, added };
	for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
		GHashTableIter words;
		g_hash_table_iter_init(&words, sides[i]);
		for (void *word, *use; g_hash_table_iter_next(&words, &word, &use);) {
			if (use != NOT_CALLED && !g_hash_table_contains(sides[1 - i], word) &&
			    !g_hash_table_contains(context, word) && !g_regex_match(fixed, word, 0, NULL))
				g_hash_table_insert(renames, g_strdup(word), use);
		}
	}
	return renames;
}

char *patch_comparable(GHashTable *renames, const char *code, size_t length)
{
	g_autofree char *piece = g_strdelimit(g_strndup(code, length), "'`", '"');
	GString *out = g_string_new(NULL);
	for (const char *at = piece; *at;) {
		g_autofree char *word = g_strndup(at, MAX(word_length(at), 1));
		const char *stand_in = g_hash_table_lookup(renames, word);
		if (!g_ascii_isspace(*at))
			g_string_append(out, stand_in ? stand_in : word);
		at += strlen(word);
	}
	if (out->len > 0 && strchr(",;", out->str[out->len - 1]))
		g_string_truncate(out, out->len - 1);
	return g_string_free(out, false);
}
