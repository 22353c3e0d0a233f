#include "output/reporters.h"

#include "output/line_rules.h"

static const char *const TROUBLE_WORDS[] = { "error", "fail", "fatal", "assert", "exception", "panic", "undefined" };

enum {
	ANY_START = 0,
	TROUBLE_WITHIN_BYTES = 1024,
	WILDCARD_LINE_MAX_BYTES = 4096, /* a longer line is data, and is not searched from end to end by every rule */
};

typedef struct {
	/* The rules chained by the first byte that is not blank, so that a line is compared with only a few. */
	const LineRule *first[UCHAR_MAX + 1];
	const LineRule **next;
	OutputPart part;
} Scanner;

bool tool_runs_tests(ToolId tool)
{
	return tool > TOOL_UNKNOWN && tool < TOOL_TSC;
}

static guchar index_key(const char *text)
{
	return g_ascii_isdigit(*text) || *text == '%' ? '0' : (guchar)*text;
}

static void index_rules(Scanner *scanner)
{
	for (size_t i = LINE_RULE_COUNT; i-- > 0;) {
		const char *start = LINE_RULES[i].shape + strspn(LINE_RULES[i].shape, " \t~");
		guchar key = shape_is_wildcard(*start) ? ANY_START : index_key(start);
		scanner->next[i] = scanner->first[key];
		scanner->first[key] = &LINE_RULES[i];
	}
}

static bool has_trouble_word(const char *text)
{
	char lower[TROUBLE_WITHIN_BYTES + 1];
	size_t length = strnlen(text, TROUBLE_WITHIN_BYTES);
	for (size_t i = 0; i < length; i++)
		lower[i] = (char)(text[i] | ('a' - 'A'));
	lower[length] = '\0';
	for (size_t i = 0; i < G_N_ELEMENTS(TROUBLE_WORDS); i++) {
		if (strstr(lower, TROUBLE_WORDS[i]))
			return true;
	}
	return false;
}

/* The word beside the number that runs from `digits` to `after` in `text`, or NULL. */
static const CountWord *word_beside(ToolId tool, const char *text, const char *digits, const char *after)
{
	for (const CountWord *entry = COUNT_WORDS; entry->word; entry++) {
		if (entry->tool != TOOL_UNKNOWN && entry->tool != tool)
			continue;
		size_t length = strlen(entry->word);
		if (*entry->word == ' ' && strncmp(after, entry->word, length) == 0)
			return entry;
		if (*entry->word != ' ' && (size_t)(digits - text) >= length &&
		    memcmp(digits - length, entry->word, length) == 0)
			return entry;
	}
	return NULL;
}

/* False if no number has a known word beside it: then the line only looked like a summary. */
static bool read_counts_in_words(ToolId tool, const char *text, ShapeMatch *match)
{
	bool found = false;
	for (const char *at = text; *(at += strcspn(at, "0123456789"));) {
		const char *digits = at;
		int64_t number = shape_read_number(&at);
		const CountWord *word = word_beside(tool, text, digits, at);
		if (word && word->kind < COUNT_KINDS) {
			match->counts[word->kind] += number;
			found = true;
		}
	}
	return found;
}

/* The parameters of a test, in brackets, may hold the same dash that comes before the message. */
static void drop_message(ShapeMatch *match)
{
	const char *end = strstr(match->name, " - "), *bracket = strchr(match->name, '[');
	if (end && bracket && bracket < end) {
		end = strstr(bracket, "] - ");
		if (end)
			end++;
	}
	if (end)
		match->name_length = (size_t)(end - match->name);
}

static bool apply_rules(Scanner *scanner, guchar key, Line *line)
{
	for (const LineRule *rule = scanner->first[key]; rule; rule = scanner->next[rule - LINE_RULES]) {
		ShapeMatch match;
		if (rule->only != IN_ANY && rule->only != scanner->part)
			continue;
		if (!shape_match(rule->shape, line->text, &match))
			continue;
		if (rule->meaning & LINE_IN_WORDS && !read_counts_in_words(rule->tool, line->text, &match))
			continue;
		if (rule->message_follows)
			drop_message(&match);
		if (rule->begins != IN_ANY)
			scanner->part = rule->begins;
		line->tool = rule->tool;
		line->meaning = rule->meaning;
		line->naming = rule->naming;
		line->match = match;
		return true;
	}
	return false;
}

void reporters_scan(char *text, void (*visit)(const Line *line, void *data), void *data)
{
	g_autofree const LineRule **next = g_new(const LineRule *, LINE_RULE_COUNT);
	Scanner scanner = { .next = next, .part = IN_OTHER };
	index_rules(&scanner);
	size_t number = 0;
	for (char *rest = text; rest;) {
		Line line = { .text = strsep(&rest, "\n"), .number = ++number };
		const char *start = line.text + strspn(line.text, " \t");
		if (!*start)
			continue;
		bool is_known = apply_rules(&scanner, index_key(start), &line);
		if (!is_known && strnlen(line.text, WILDCARD_LINE_MAX_BYTES) < WILDCARD_LINE_MAX_BYTES)
			apply_rules(&scanner, ANY_START, &line);
		if (!(line.meaning & (LINE_NOISE | LINE_NAMES | LINE_IN_WORDS)) && has_trouble_word(start))
			line.meaning |= LINE_TROUBLE;
		visit(&line, data);
	}
}
