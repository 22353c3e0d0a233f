/*
 * cmark-gfm finds the fences, comments and headings. Checkboxes are read from the source, since its task list
 * extension takes "- [ ] mentions [x]" as ticked, and misses those in block quotes.
 */
#include "lists/markdown.h"

#include "lists/input.h"

#include <cmark-gfm.h>

enum {
	MAX_PARSED_BYTES = 80,
};

static const char *const TICKS[] = { "x", "X", "✓", "✔", "✔️", "✅", "√", NULL };
/* Also the marks for "begun" and "put off", which are not done. */
static const char *const BLANKS[] = { "", " ", "  ", "\t", "\u00a0", "\u3000", "-", "~", "/", ">", "!", "?", NULL };
static const char *const QUOTING_LANGUAGES[] = { "markdown", "md", "mdx", NULL };

static const char *skip_space(const char *text)
{
	while (*text && g_unichar_isspace(g_utf8_get_char(text)))
		text = g_utf8_next_char(text);
	return text;
}

/* The length of the bullet, number or hashes at the start, or 0. */
static size_t marker_length(const char *text)
{
	size_t digits = strspn(text, G_CSET_DIGITS), length = strspn(text, "#");
	if (digits && (text[digits] == '.' || text[digits] == ')'))
		length = digits + 1;
	else if (*text == '-' || *text == '*' || *text == '+')
		length = 1;
	else if (g_str_has_prefix(text, "•"))
		length = strlen("•");
	bool ends = skip_space(text + length) > text + length || (*text == '-' && text[1] == '[');
	return ends ? length : 0;
}

/* Some editors save a box with its brackets escaped. */
static void read_box(MarkdownLine *line)
{
	const char *open = line->content + (*line->content == '\\');
	const char *close = *open == '[' ? strchr(open, ']') : NULL;
	if (!close || (close[1] && strchr("([:", close[1]) && !g_str_has_prefix(close, "][P]")))
		return;
	size_t length = (size_t)(close - open - 1) - (close[-1] == '\\');
	g_autofree char *mark = g_strndup(open + 1, length);
	line->box = g_strv_contains(BLANKS, mark) ? BOX_OPEN : BOX_NONE;
	if (g_strv_contains(TICKS, g_strstrip(mark)))
		line->box = BOX_TICKED;
	if (!line->box)
		return;
	line->mark = open + 1;
	line->mark_length = length;
	line->is_optional = g_str_has_prefix(close, "]* ") || g_str_has_prefix(close, "]\\* ");
	line->content = skip_space(line->is_optional ? strchr(close, ' ') : close + 1);
}

static MarkdownLine line_read(const char *text, size_t *marker_count)
{
	MarkdownLine line = { text, skip_space(text) };
	for (size_t length = 0; (length = *line.content == '>' ? 1 : marker_length(line.content));) {
		line.is_item |= *line.content != '>' && *line.content != '#';
		line.content = skip_space(line.content + length);
		++*marker_count;
	}
	read_box(&line);
	return line;
}

/*
 * Only blocks matter, and the parser takes quadratic time over some inline markup and over deep nesting. So it gets
 * the start of each line, with nothing inline in it, and any end of a comment.
 */
static void feed_outline(cmark_parser *parser, const MarkdownLine *line)
{
	char outline[MAX_PARSED_BYTES + 1];
	g_strlcpy(outline, line->text, sizeof outline);
	for (char *at = outline; (at = strstr(at, NO_BREAK_SPACE));)
		memset(at, ' ', strlen(NO_BREAK_SPACE));
	size_t start = (size_t)(line->content - line->text);
	bool is_fence = g_str_has_prefix(line->content, "```"), opens_comment = g_str_has_prefix(line->content, "<!--");
	for (size_t i = 0; outline[i]; i++) {
		bool kept = i >= start && ((opens_comment && i < start + 2) || (is_fence && outline[i] == '`'));
		bool is_inline = strchr("[]_<!&\\`", outline[i]) || (i >= start && outline[i] == '*');
		if ((is_inline && !kept) || (unsigned char)outline[i] >= 0x80)
			outline[i] = 'a';
	}
	cmark_parser_feed(parser, outline, strlen(outline));
	const char *end = strstr(line->text, "-->") ? " -->\n" : "\n";
	cmark_parser_feed(parser, end, strlen(end));
}

static size_t count_lines(const char *text)
{
	size_t count = 0;
	for (; (text = strchr(text, '\n')); text++)
		count++;
	return count;
}

static void mark_fence(Markdown *markdown, size_t first, size_t inner_count)
{
	size_t closing = first + inner_count + 1;
	for (size_t i = first; i < MIN(closing, markdown->count); i++) {
		markdown->lines[i].is_sample = true;
		markdown->lines[i].is_code = i > first;
	}
	if (closing >= markdown->count)
		markdown->open_fence = first + 1;
	else if (strspn(markdown->lines[closing].content, "`~") >= 3)
		markdown->lines[closing].is_sample = true;
}

/* Indented code is not taken as a sample: people indent real checklists. */
static void mark_block(Markdown *markdown, cmark_node *node)
{
	size_t first = (size_t)cmark_node_get_start_line(node) - 1;
	if (first >= markdown->count)
		return;
	int length = 0, offset = 0;
	char character = 0;
	cmark_node_type type = cmark_node_get_type(node);
	if (type == CMARK_NODE_HEADING)
		markdown->lines[first].heading_level = cmark_node_get_heading_level(node);
	if (type == CMARK_NODE_CODE_BLOCK && cmark_node_get_fenced(node, &length, &offset, &character))
		mark_fence(markdown, first, count_lines(cmark_node_get_literal(node)));
	size_t end = type == CMARK_NODE_HTML_BLOCK ? first + count_lines(cmark_node_get_literal(node)) : first;
	for (size_t i = first; i < MIN(end, markdown->count); i++)
		markdown->lines[i].is_sample = true;
}

/* What follows the three backticks that begin the line, or NULL if it is no such fence. */
static const char *fence_language(const MarkdownLine *line)
{
	const char *start = skip_space(line->text);
	return strspn(start, "`") == 3 && !strchr(start + 3, '`') ? skip_space(start + 3) : NULL;
}

/*
 * A plan may quote a Markdown file, fences and all, in a fence that is no longer than they are. The inner ones open
 * with a language. Returns the index of the line that ends the quotation, or 0 if the fences do not pair up.
 */
static size_t find_quotation_end(const Markdown *markdown, size_t first)
{
	bool in_inner = false;
	for (size_t i = first + 1; i < markdown->count; i++) {
		const char *language = fence_language(&markdown->lines[i]);
		if (!language)
			continue;
		if (!*language && !in_inner)
			return i;
		if (*language && in_inner)
			return 0;
		in_inner = !in_inner;
	}
	return 0;
}

/* A chat program hands a file over inside a fence, and people save it so. The two lines are blanked out. */
static void unwrap(Markdown *markdown)
{
	MarkdownLine *first = markdown->lines, *last = first + markdown->count - 1;
	while (last > first && !*last->text)
		last--;
	size_t length = strspn(first->text, "`");
	if (length < 3 || !g_strv_contains(QUOTING_LANGUAGES, first->text + length))
		return;
	if (strspn(last->text, "`") != length || last->text[length])
		return;
	*first = (MarkdownLine){ first->text + strlen(first->text), first->text + strlen(first->text) };
	*last = (MarkdownLine){ last->text + length, last->text + length };
}

static void feed_lines(cmark_parser *parser, const Markdown *markdown)
{
	size_t quotation_end = 0;
	for (size_t i = 0; i < markdown->count; i++) {
		const MarkdownLine *line = &markdown->lines[i];
		const char *language = fence_language(line);
		if (i < markdown->body || (language && i < quotation_end)) {
			cmark_parser_feed(parser, "\n", 1);
			continue;
		}
		if (language && g_strv_contains(QUOTING_LANGUAGES, language))
			quotation_end = find_quotation_end(markdown, i);
		feed_outline(parser, line);
	}
}

static void mark_front_matter(Markdown *markdown)
{
	if (markdown->count < 2 || !g_str_equal(markdown->lines[0].text, "---") ||
	    !g_regex_match_simple("^[\\w-]+:", markdown->lines[1].text, 0, 0))
		return;
	for (size_t i = 1; i < markdown->count && !markdown->body; i++)
		if (g_str_has_prefix(markdown->lines[i].text, "---"))
			markdown->body = i + 1;
	for (size_t i = 0; i < markdown->body; i++)
		markdown->lines[i].is_sample = true;
}

static void mark_blocks(Markdown *markdown)
{
	cmark_parser *parser = cmark_parser_new(CMARK_OPT_DEFAULT);
	feed_lines(parser, markdown);
	cmark_node *document = cmark_parser_finish(parser);
	cmark_iter *nodes = cmark_iter_new(document);
	for (cmark_event_type event = CMARK_EVENT_NONE; (event = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;)
		if (event == CMARK_EVENT_ENTER)
			mark_block(markdown, cmark_iter_get_node(nodes));
	cmark_iter_free(nodes);
	cmark_node_free(document);
	cmark_parser_free(parser);
}

Markdown *markdown_read(const char *text, const char *name, GError **error)
{
	size_t parts = count_lines(text) + 1;
	if (!input_check_parts(parts, "lines", name, error))
		return NULL;
	g_autoptr(Markdown) markdown = g_new0(Markdown, 1);
	markdown->storage = g_strdup(text);
	markdown->lines = g_new(MarkdownLine, parts);
	for (char *rest = markdown->storage; rest;)
		markdown->lines[markdown->count++] = line_read(g_strchomp(strsep(&rest, "\n")), &parts);
	if (!input_check_parts(parts, "lines and bullets", name, error))
		return NULL;
	unwrap(markdown);
	mark_front_matter(markdown);
	mark_blocks(markdown);
	return g_steal_pointer(&markdown);
}

void markdown_free(Markdown *markdown)
{
	if (!markdown)
		return;
	g_free(markdown->storage);
	g_free(markdown->lines);
	g_free(markdown);
}
