/* Markdown plans, whose tasks are numbered headings; and checklists, whose tasks are checkboxes. */
#include "base/text.h"
#include "lists/list.h"
#include "lists/markdown.h"
#include "lists/words.h"

enum {
	MAX_MATCHED_BYTES = 2000,
	MAX_PARENTS = 16,
};

#define NUMBER "[A-Z]?\\d+(?:[.-]\\d+)*[a-z]?"
#define LABEL "(?:#\\d+|[A-Z]{1,8}[-_]?" NUMBER "|\\d+(?:\\.\\d+)+)"
#define FINISHED "(?:done|completed?|finished)"

typedef enum {
	TASK_HEADING,
	PHASE_HEADING,
	LEADING_LABEL,
	DONE_HEADING,
	DONE_STATUS,
	COMMANDS_HEADING,
	INLINE_CODE,
	PHASE_LINE,
	DEPENDS_ON,
	REFERENCE,
	PATTERN_COUNT,
} Pattern;

static const char *const PATTERNS[] = {
	[TASK_HEADING] = "^[^\\p{L}\\d]*(?|(?i:task|任务)[ -]?#?(" NUMBER ")|(US-\\d+))(?![A-Za-z\\d])",
	[PHASE_HEADING] = "^[^\\p{L}\\d]*((?i:phase|stage|step|milestone|阶段|步骤) ?" NUMBER ")(?![A-Za-z\\d])",
	[LEADING_LABEL] = "^[*_`\\[]*(?|(" LABEL ")|Task (" NUMBER ")|(\\d+)(?=[.)]\\D))(?:[*_`\\]:.)]|\\s)",
	[DONE_HEADING] = "✅|✓|✔|\\[[xX]\\]|~~|[(\\[](?i:" FINISHED ")[)\\]]|\\b(?:DONE|COMPLETED?)\\W*$",
	[DONE_STATUS] = "(?i)^\\W*status\\W+" FINISHED "\\b",
	[COMMANDS_HEADING] = "(?i)^\\W*((?:validation|verification) commands?|quality gates)\\W*$",
	[INLINE_CODE] = "(?|``(.+?)``|`([^`]+)`)",
	[PHASE_LINE] = "(?i)^\\W*(?:(?:phase|stage|milestone|sprint) ?\\w{1,3}\\b|阶段)|^[^.。]{1,80}[:：]\\**$|"
	               "^\\*\\*[^*]+\\*\\*$|^[^ .。:`]+(?: [^ .。:`]+){0,2}$",
	[DEPENDS_ON] = "(?:^[\\W_]*|\\()(?i:depends(?: on)?|dependencies|blocked by)[*_: ]+"
	               "((?:(?:(?i:tasks?) |and |[, ])*+(?:" LABEL "|" NUMBER ")(?![A-Za-z\\d]))+)",
	[REFERENCE] = "(" LABEL "|" NUMBER ")",
};

typedef struct {
	TaskList *list;
	const Line *lines, *end;
	GRegex *patterns[PATTERN_COUNT];
	Pattern task_heading; /* in a plan with neither Task headings nor checkboxes, PHASE_HEADING */
	size_t samples;       /* open checkboxes in fences and comments */
	size_t strays;        /* those outside the tasks of a plan */
} Reader;

/* The first group of the first match, or all of it; NULL if there is none. */
static char *find(const Reader *reader, Pattern pattern, const char *text)
{
	g_autofree char *start = text_clip(text, MAX_MATCHED_BYTES);
	g_autoptr(GMatchInfo) match = NULL;
	if (!g_regex_match(reader->patterns[pattern], start, 0, &match))
		return NULL;
	return g_match_info_fetch(match, g_match_info_get_match_count(match) > 1);
}

static bool matches(const Reader *reader, Pattern pattern, const char *text)
{
	g_autofree char *found = find(reader, pattern, text);
	return found != NULL;
}

static bool has_box(const Line *line)
{
	return line->box && !line->is_sample && *line->content;
}

static bool is_task_heading(const Reader *reader, const Line *line)
{
	return line->heading_level && matches(reader, reader->task_heading, line->content);
}

static bool is_rule(const Line *line)
{
	return !line->is_sample && strlen(line->text) >= 3 && !line->text[strspn(line->text, "-*_= ")];
}

static size_t indent_of(const Line *line)
{
	return strspn(line->text, " \t>");
}

static void read_dependencies(const Reader *reader, Entry *entry, const Line *line)
{
	g_autofree char *named = line->is_sample || !*line->content ? NULL : find(reader, DEPENDS_ON, line->content);
	g_autoptr(GMatchInfo) match = NULL;
	if (named)
		g_regex_match(reader->patterns[REFERENCE], named, 0, &match);
	for (; match && g_match_info_matches(match); g_match_info_next(match, NULL))
		g_ptr_array_add(entry->after, g_match_info_fetch(match, 1));
}

static void add_detail(const Reader *reader, Entry *entry, const Line *line)
{
	if (!is_rule(line) && (*line->text || entry->detail->len))
		g_string_append_printf(entry->detail, "%s\n", line->text);
	read_dependencies(reader, entry, line);
}

/* This and the next two read a part that begins at `first`, and return the line after it. */
static const Line *read_commands(Reader *reader, const Line *first)
{
	g_autofree char *heading = find(reader, COMMANDS_HEADING, first->content);
	bool may_be_prose = g_ascii_tolower(*heading) == 'q';
	const Line *line = first + 1;
	for (; line < reader->end && !line->heading_level; line++) {
		if (may_be_prose && has_box(line))
			break;
		const char *text = line->text + strspn(line->text, " \t");
		bool lists_one = !line->is_sample && (line->is_item || *line->content == '`');
		char *command = lists_one ? find(reader, INLINE_CODE, line->content) : NULL;
		if (line->is_code && *text && *text != '#')
			command = g_strdup(text + (g_str_has_prefix(text, "$ ") ? 2 : 0));
		while (command && line->is_code && g_str_has_suffix(command, "\\") && line + 1 < reader->end &&
		       strlen(command) < MAX_MATCHED_BYTES) {
			g_autofree char *start = command;
			command = g_strconcat(start, "\n", (++line)->text, NULL);
		}
		if (command && may_be_prose && !words_are_command(command))
			g_free(command);
		else if (command)
			g_ptr_array_add(reader->list->checks, command);
		else if (has_box(line))
			break;
	}
	return line;
}

static const Line *read_plan_task(Reader *reader, const Line *first)
{
	g_autofree char *label = find(reader, reader->task_heading, first->content);
	Entry *entry = list_add_entry(reader->list, label, first->content);
	read_dependencies(reader, entry, first);
	bool said_done = first->box == BOX_TICKED || matches(reader, DONE_HEADING, first->content);
	size_t open = first->box == BOX_OPEN, ticked = 0;
	const Line *line = first + 1;
	for (; line < reader->end; line++) {
		bool nests = reader->task_heading == TASK_HEADING && is_task_heading(reader, line);
		if (nests || (line->heading_level && line->heading_level <= first->heading_level))
			break;
		add_detail(reader, entry, line);
		open += has_box(line) && line->box == BOX_OPEN;
		ticked += has_box(line) && line->box == BOX_TICKED;
		said_done |= !line->is_sample && *line->content && matches(reader, DONE_STATUS, line->content);
	}
	entry->done = !open && (ticked || said_done);
	bool only_groups_others = !open && !ticked && line < reader->end && line->heading_level > first->heading_level;
	if (only_groups_others)
		g_ptr_array_remove_index(reader->list->entries, reader->list->entries->len - 1);
	return line;
}

/* A bare line that stands for a heading. */
static bool is_phase(const Reader *reader, const Line *line)
{
	if (line->is_sample || line->is_item || line->box || !*line->text || indent_of(line) || is_rule(line))
		return false;
	const Line *next = line + 1;
	while (next < reader->end && !*next->text)
		next++;
	if (next == reader->end || !has_box(next) || indent_of(next))
		return false;
	bool follows_gap = line == reader->lines || !*line[-1].text;
	return matches(reader, PHASE_LINE, line->content) && (follows_gap || strpbrk(line->content, ":0123456789"));
}

static const Line *read_checkbox(Reader *reader, const Line *first)
{
	g_autofree char *label = find(reader, LEADING_LABEL, first->content);
	Entry *entry = list_add_entry(reader->list, label, first->content);
	entry->done = first->box == BOX_TICKED;
	entry->set_aside = first->is_optional;
	read_dependencies(reader, entry, first);
	const Line *line = first + 1;
	for (; line < reader->end && !has_box(line) && !line->heading_level && !is_rule(line); line++) {
		if (is_phase(reader, line))
			break;
		add_detail(reader, entry, line);
	}
	return line;
}

/* What a checkbox stands under. */
typedef struct {
	const char *section;
	struct {
		Entry *entry;
		size_t indent;
	} parents[MAX_PARENTS];
	size_t depth;
} Outline;

static void place_entry(Entry *entry, const Line *line, Outline *outline)
{
	while (outline->depth && outline->parents[outline->depth - 1].indent >= indent_of(line))
		outline->depth--;
	if (outline->depth) {
		Entry *whole = outline->parents[outline->depth - 1].entry;
		entry->whole = whole;
		list_add_context(entry, "Part of", whole->title);
		if (!entry->set_aside)
			g_ptr_array_add(whole->criteria, g_strdup(entry->title));
	}
	list_add_context(entry, "Section", outline->section);
	if (outline->depth < MAX_PARENTS) {
		outline->parents[outline->depth].entry = entry;
		outline->parents[outline->depth++].indent = indent_of(line);
	}
}

static void read_lines(Reader *reader, bool is_plan)
{
	GPtrArray *entries = reader->list->entries;
	Outline outline = { 0 };
	for (const Line *line = reader->lines, *next = NULL; line < reader->end; line = next) {
		next = line + 1;
		if (is_plan && is_task_heading(reader, line)) {
			next = read_plan_task(reader, line);
		} else if (has_box(line) && !is_plan) {
			next = read_checkbox(reader, line);
			place_entry(entries->pdata[entries->len - 1], line, &outline);
		} else if (has_box(line)) {
			reader->strays += line->box == BOX_OPEN;
		} else if (!line->is_sample && *line->content && matches(reader, COMMANDS_HEADING, line->content)) {
			next = read_commands(reader, line);
		} else if (line->heading_level == 1 && !reader->list->title && entries->len == 0) {
			reader->list->title = g_strdup(line->content);
		} else if (line->heading_level || is_phase(reader, line)) {
			outline = (Outline){ .section = line->content };
		}
	}
}

static void remark_on_boxes(const Reader *reader, const Markdown *markdown)
{
	TaskList *list = reader->list;
	if (reader->task_heading == PHASE_HEADING && list->entries->len)
		list_remark(list, "It has no checkbox and no Task heading, so each numbered phase or step is a task.");
	if (reader->strays)
		list_remark(list, "warning: open checkboxes under no Task heading are left out (%zu)", reader->strays);
	if (reader->samples)
		list_remark(list, "Checkboxes and Task headings in code fences or comments are taken as samples (%zu).",
		            reader->samples);
	if (reader->samples && markdown->open_fence)
		list_remark(list, "warning: %s:%zu: this code fence is never closed, so no task after it is read",
		            list->name, markdown->open_fence);
}

bool list_read_markdown(TaskList *list, const char *text, GError **error)
{
	g_autoptr(Markdown) markdown = markdown_read(text, list->name, error);
	if (!markdown)
		return false;
	Reader reader = { list, markdown->lines, markdown->lines + markdown->count, .task_heading = TASK_HEADING };
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		reader.patterns[i] = g_regex_new(PATTERNS[i], 0, 0, NULL);
	bool is_plan = false, has_boxes = false;
	for (const Line *line = reader.lines; line < reader.end; line++) {
		is_plan = is_plan || is_task_heading(&reader, line);
		has_boxes = has_boxes || has_box(line);
		reader.samples +=
		        line->is_sample && (line->box == BOX_OPEN ||
		                            (*line->text == '#' && matches(&reader, TASK_HEADING, line->content)));
	}
	list->after_is_prose = true;
	reader.task_heading = is_plan || has_boxes ? TASK_HEADING : PHASE_HEADING;
	read_lines(&reader, is_plan || !has_boxes);
	remark_on_boxes(&reader, markdown);
	for (size_t i = 0; i < PATTERN_COUNT; i++)
		g_regex_unref(reader.patterns[i]);
	return true;
}
