#include "output/error_class.h"

#include "base/hash.h"
#include "base/text.h"

#include <stdlib.h>

enum {
	CLUE_MAX_BYTES = 400,
	HEADLINE_MAX_BYTES = 72,
	HASH_DIGITS = 8,
};

/* What differs between two runs of the same failure. Other numbers stay: part 1 is not part 2. */
static const char VOLATILE_PARTS[] =
        "(?<![\\w.])(?=/)[^\\s'\"]*?/(?:tmp|temp/|var/folders/)[^\\s'\":,)]*" /* temporary paths */
        "|\\btmp[._-]?(?=[a-z_]*[A-Z\\d])\\w{6,}"                             /* and names */
        "|\\b0x[[:xdigit:]]{5,}"                                              /* addresses */
        "|\\b[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"         /* UUIDs */
        "|\\b(?=[a-f]*\\d)[\\da-f]{10,}\\b|(?<=\\w@)[\\da-f]{6,8}\\b"         /* hashes and epochs */
        "|\\b\\d{4}[-/]\\d\\d[-/]\\d\\d(?:T[\\d:_.]+Z?)?"                     /* dates */
        "|\\b\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d+)?"                              /* times of day */
        "|\\(?\\b(?:\\d+m)?\\d+(?:\\.\\d+)? ?(?:[nuµm]?s|secs?|(?:milli)?seconds?|min(?:utes?)?)\\b\\)?" /* durations */
        "|(?:\\.\\w+|localhost|node|Makefile)\\K(?::\\d+)+|:\\d+(?=:)"   /* places in a file, and ports */
        "|[(\\[]\\d+,\\d+[)\\]](?=[: ])(?<=\\d.)(?! (?:to|!=|==))"       /* the same, from tsc and Maven */
        "|^[ >]*\\d+ ?\\|"                                               /* the margin of quoted code */
        "|\\b(?i:line|column|pid|process|port|seed|goroutine)[ =:]+\\d+" /* named numbers */
        "|==\\d+==|(?<=\\w)\\[\\d{3,}\\](?=:)|(?<=' )\\(\\d+\\)";        /* process and thread ids */

static void list_add(ClueList *list, Clue clue)
{
	if (list->count < CLUES_MAX)
		list->kept[list->count] = clue;
	list->count++;
}

void clues_add(Clues *clues, const Line *line)
{
	if (line->meaning & LINE_NOISE)
		return;
	Clue whole = { line->text, strnlen(line->text, CLUE_MAX_BYTES) };
	Clue name = { line->match.name, MIN(line->match.name_length, CLUE_MAX_BYTES) };
	if (line->meaning & LINE_NAMES)
		list_add(&clues->names, name.length && !(line->meaning & LINE_WHOLE_CLUE) ? name : whole);
	else if (line->meaning & (LINE_TROUBLE | LINE_BROKE))
		list_add(&clues->trouble, whole);
	clues->tail[clues->line_count++ % CLUES_IN_TAIL] = whole;
}

static void squeeze_blanks(char *text)
{
	char *out = text;
	for (const char *at = g_strstrip(g_strdelimit(text, "\t", ' ')); *at; at++) {
		if (*at != ' ' || at[1] != ' ')
			*out++ = *at;
	}
	*out = '\0';
}

typedef struct {
	GPtrArray *texts;
	const char *project_root;
	GRegex *volatile_parts; /* compiled for the first clue that needs it */
} StableClues;

static void add_stable(StableClues *stable, Clue clue)
{
	const char *end;
	g_utf8_validate_len(clue.text, clue.length, &end);
	g_autoptr(GString) relative = g_string_new_len(clue.text, end - clue.text);
	if (!text_is_empty(stable->project_root) && !text_equal(stable->project_root, "/")) {
		g_autofree char *folder = g_build_filename(stable->project_root, "/", NULL);
		g_string_replace(relative, folder, "", 0);
	}
	char *text = NULL;
	if (strpbrk(relative->str, "0123456789/") || strstr(relative->str, "tmp")) {
		if (!stable->volatile_parts)
			stable->volatile_parts = g_regex_new(VOLATILE_PARTS, 0, 0, NULL);
		text = g_regex_replace_literal(stable->volatile_parts, relative->str, -1, 0, "", 0, NULL);
	}
	if (!text)
		text = g_strdup(relative->str);
	squeeze_blanks(text);
	if (*text && !g_ptr_array_find_with_equal_func(stable->texts, text, g_str_equal, NULL))
		g_ptr_array_add(stable->texts, text);
	else
		g_free(text);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, since tests that run in parallel fail in any order. */
static void add_list(StableClues *stable, const ClueList *list)
{
	size_t first = stable->texts->len;
	for (size_t i = 0; i < MIN(list->count, CLUES_MAX); i++)
		add_stable(stable, list->kept[i]);
	if (stable->texts->len > first)
		qsort(stable->texts->pdata + first, stable->texts->len - first, sizeof(char *), compare_texts);
	if (list->count > CLUES_MAX)
		g_ptr_array_add(stable->texts, g_strdup_printf("%zu in all", list->count));
}

static char *summarize(GPtrArray *texts)
{
	if (texts->len == 0)
		return g_strdup("no message");
	g_autofree char *headline = text_clip(texts->pdata[0], HEADLINE_MAX_BYTES);
	if (texts->len == 1 && text_equal(headline, texts->pdata[0]))
		return g_steal_pointer(&headline);
	g_ptr_array_add(texts, NULL);
	g_autofree char *all = g_strjoinv("\n", (char **)texts->pdata);
	g_autofree char *hash = hash_bytes(all, strlen(all));
	return g_strdup_printf("%s [%.*s]", headline, HASH_DIGITS, hash);
}

char *clues_to_class(const Clues *clues, bool broke, const char *places, const char *project_root)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	StableClues stable = { .texts = texts, .project_root = project_root };
	add_list(&stable, &clues->names);
	if (broke || texts->len == 0)
		add_list(&stable, &clues->trouble);
	size_t from_tail = texts->len == 0 ? MIN(clues->line_count, CLUES_IN_TAIL) : 0;
	for (size_t i = 0; i < from_tail; i++)
		add_stable(&stable, clues->tail[(clues->line_count - 1 - i) % CLUES_IN_TAIL]);
	g_clear_pointer(&stable.volatile_parts, g_regex_unref);
	if (places)
		g_ptr_array_add(texts, g_strdup(places));
	return summarize(texts);
}
