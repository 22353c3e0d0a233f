#include "lists/outline.h"

#include "base/text.h"
#include "lists/fields.h"
#include "lists/words.h"

enum {
	MAX_MATCHED_BYTES = 2000,
};

#define LABEL "(?:#\\d+|[A-Z]{1,8}[-_]?" NUMBER_PATTERN "|\\d+(?:\\.\\d+)+[a-z]?)"

static const char LEADING_LABEL[] =
        "^[*_`\\[]*(?|(" LABEL ")|(?:Task|Subtask) (" NUMBER_PATTERN ")|(\\d+)(?=[.)]\\D))(?:[*_`\\]:.)]|\\s)";
static const char DONE_HEADING[] = "✅|✓|✔|\\[[xX]\\]|~~|[(\\[（【](?i:" DONE_PATTERN ")(?:[)\\],:）】]| [-–—\\d])|"
                                   "\\b(?:DONE|COMPLETED?|CONCLU[IÍ]D[AO])\\W*$|[-–—] (?i:" DONE_PATTERN ")\\W*$";
static const char STATUS_LINE[] = "(?i)^\\W*(?:status|estado|statut|stato|статус|状态|状態|ステータス|상태)[*_ ]*[:：]"
                                  "[^\\p{L}]*(\\p{L}+(?:[' -]\\p{L}+)*)";
/* The word is set off from the title, as it is not in "Add the order state CANCELLED". */
static const char DROPPED_TITLE[] =
        "(?i:[(\\[（【][*_]*" DROPPED_PATTERN "[*_]*(?:[)\\]）】:;]|, \\w+ | [-–—]| to | until ))|"
        "(?:^(?:\\S*\\d\\S* )?|[^\\w\\s,/|] |\\*\\*)[*_]*(?:DEFERRED|CANCELL?ED|SKIPPED)\\b(?:[*_]*[:)]|\\W*$| [-–—(])";
static const char BLOCKING_SECTION[] = "(?i)(?<!non-)\\bblocking\\b|\\bblocks all\\b";
static const char STRUCK_TITLE[] = "^(?:[\\w.*]+ )?~~.+~~";
static const char DROPPED_SECTION[] = "(?i)^[^\\p{L}]*(?:" DROPPED_PATTERN
                                      "|out of scope|non-goals)(?: (?:tasks|items|work|features))?\\W*(?:$|\\(|to )|"
                                      "[(\\[]" DROPPED_PATTERN "[)\\]]";
static const char COMMANDS_HEADING[] = "(?i)^\\W*((?:validation|verification) commands?|quality gates)\\W*$";
static const char INLINE_CODE[] = "(?|``(.+?)``|`([^`]+)`)";
static const char PHASE_WORD[] = "^\\W*((?i:" PHASE_WORDS ")) ?\\d";
static const char LABEL_LINE[] =
        "(?i)^\\W*(?:(?:phase|stage|milestone|sprint) ?\\w{1,3}\\b|阶段)|^[^.。]{1,80}[:：]\\**$|"
        "^\\*\\*[^*]+\\*\\*$|^[^ .。:`]+(?: [^ .。:`]+){0,2}$";
static const char DEPENDS_ON[] = "(?:^[\\W_]*|\\()(?i:depends(?: on)?|dependencies|blocked by)[*_: ]+"
                                 "((?:(?:(?i:tasks?) |and |[, ])*+(?:" LABEL "|" NUMBER_PATTERN ")(?![A-Za-z\\d]))+)";
static const char REFERENCE[] = "(" LABEL "|" NUMBER_PATTERN ")";
/* A box of a kind that is not read, or in a place where none is. */
static const char ODD_BOX[] = "^\\[[^P\\d]\\] |^\\[(?:TODO|WIP|todo|wip)\\]|^[☐⬜🔲]|\\| *(?:- )?(?:\\[ \\]|[☐⬜🔲])";
static const char SAMPLE_TASK[] = "(?i)^\\W*task \\d";

static const GRegex *compiled(const Outline *outline, const char *pattern)
{
	GRegex *regex = g_hash_table_lookup(outline->patterns, pattern);
	if (!regex) {
		regex = g_regex_new(pattern, 0, 0, NULL);
		g_hash_table_insert(outline->patterns, (void *)pattern, regex);
	}
	return regex;
}

/* Text that was copied from a page has no-break spaces. */
static char *text_to_match(const char *text)
{
	g_autofree char *start = text_clip(text, MAX_MATCHED_BYTES);
	if (!strstr(start, NO_BREAK_SPACE))
		return g_steal_pointer(&start);
	g_auto(GStrv) words = g_strsplit(start, NO_BREAK_SPACE, -1);
	return g_strjoinv(" ", words);
}

char *outline_find(const Outline *outline, const char *pattern, const char *text)
{
	g_autofree char *start = text_to_match(text);
	g_autoptr(GMatchInfo) match = NULL;
	if (!g_regex_match(compiled(outline, pattern), start, 0, &match))
		return NULL;
	return g_match_info_fetch(match, g_match_info_get_match_count(match) > 1);
}

bool outline_matches(const Outline *outline, const char *pattern, const char *text)
{
	g_autofree char *found = outline_find(outline, pattern, text);
	return found != NULL;
}

static void find_all(const Outline *outline, const char *pattern, const char *text, GPtrArray *found)
{
	g_autofree char *start = text_clip(text, MAX_MATCHED_BYTES);
	g_autoptr(GMatchInfo) match = NULL;
	g_regex_match(compiled(outline, pattern), start, 0, &match);
	for (; g_match_info_matches(match); g_match_info_next(match, NULL))
		g_ptr_array_add(found, g_match_info_fetch(match, 1));
}

bool line_matches(const Outline *outline, const PlanLine *line, const char *pattern)
{
	return !line->source.is_sample && *line->source.content &&
	       outline_matches(outline, pattern, line->source.content);
}

PlanLine *line_find_section(const Outline *outline, const PlanLine *line, const char *pattern)
{
	PlanLine *heading = line->section;
	while (heading && !line_matches(outline, heading, pattern))
		heading = heading->section;
	return heading;
}

PlanLine *section_end(const Outline *outline, PlanLine *heading)
{
	PlanLine *line = heading + 1;
	if (!heading->level) {
		while (line < outline->end && !line->level && line_indent(line) > line_indent(heading))
			line++;
		return line;
	}
	while (line < outline->end && (!line->level || line->level > heading->level))
		line++;
	return line;
}

bool line_has_box(const PlanLine *line)
{
	return line->source.box && !line->source.is_sample && *line->source.content;
}

bool line_is_rule(const PlanLine *line)
{
	const char *text = line->source.text;
	return !line->source.is_sample && strlen(text) >= 3 && !text[strspn(text, "-*_= ")];
}

size_t line_indent(const PlanLine *line)
{
	size_t columns = 0;
	for (const char *at = line->source.text; *at && strchr(" \t>", *at); at++)
		columns += *at == '\t' ? 4 : 1;
	return columns;
}

/* The id that the line's text begins with, or NULL. */
static char *line_label(const Outline *outline, const PlanLine *line)
{
	return outline_find(outline, LEADING_LABEL, line->source.content);
}

size_t outline_offset(const Outline *outline, const char *place)
{
	return (size_t)(place - outline->markdown->storage);
}

bool line_read_status(const Outline *outline, const PlanLine *line, EntryState *state, ListEntry *entry)
{
	const char *content = line->source.content;
	if (line->source.is_sample || line->source.box || !*content)
		return false;
	g_autofree char *words = outline_find(outline, STATUS_LINE, content);
	if (!words)
		return false;
	if (outline_matches(outline, "(?i)^" DONE_PATTERN "\\b", words))
		*state = ENTRY_DONE;
	else if (outline_matches(outline, "(?i)^" DROPPED_PATTERN "\\b", words))
		*state = ENTRY_DROPPED;
	else
		*state = status_meaning(words);
	const char *colon = strchr(content, ':'), *written = strstr(colon ? colon : content, words);
	if (entry && written) {
		size_t start = outline_offset(outline, written);
		entry_add_tick(entry,
		               (Tick){ start, start + strlen(words), "Done", "In progress", *state == ENTRY_DONE });
	}
	return true;
}

bool heading_says_done(const Outline *outline, const PlanLine *heading)
{
	return heading->source.box == BOX_TICKED || line_matches(outline, heading, DONE_HEADING);
}

/* A bare line above checkboxes, or a phase in bold, that stands for a heading. */
static bool is_label(const Outline *outline, const PlanLine *line)
{
	const MarkdownLine *source = &line->source;
	if (source->is_sample || source->is_item || !*source->text || line_indent(line) || line_is_rule(line))
		return false;
	if (g_str_has_prefix(source->content, "**") && line_matches(outline, line, PHASE_WORD))
		return true;
	if (source->box)
		return false;
	const PlanLine *next = line + 1;
	while (next < outline->end && !*next->source.text)
		next++;
	if (next == outline->end || !line_has_box(next) || line_indent(next))
		return false;
	bool follows_gap = line == outline->lines || !*line[-1].source.text;
	return line_matches(outline, line, LABEL_LINE) && (follows_gap || strpbrk(source->content, ":0123456789"));
}

/* "Phase 2" on a bare line is not a part of the heading "Phase 1" above it, but the next of its kind. */
static int level_of_label(const Outline *outline, const PlanLine *label, const PlanLine *heading)
{
	g_autofree char *word = outline_find(outline, PHASE_WORD, label->source.content);
	for (; word && heading; heading = heading->section) {
		g_autofree char *other = outline_find(outline, PHASE_WORD, heading->source.content);
		if (text_equal(word, other))
			return heading->level;
	}
	return LABEL_LEVEL;
}

static void find_sections(Outline *outline)
{
	PlanLine *current = NULL;
	bool is_first = true;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		line->level = line->source.heading_level;
		if (!line->level && is_label(outline, line))
			line->level = level_of_label(outline, line, current);
		if (line->level == 1 && is_first)
			outline->title = line;
		if (line->source.heading_level || line_has_box(line))
			is_first = false;
		while (line->level && current && current->level >= line->level)
			current = current->section;
		line->section = current;
		if (line->level && line != outline->title)
			current = line;
	}
}

Outline *outline_new(TaskList *list, const char *text, GError **error)
{
	Markdown *markdown = markdown_read(text, list->name, error);
	if (!markdown)
		return NULL;
	Outline *outline = g_new(Outline, 1);
	*outline = (Outline){
		.list = list,
		.markdown = markdown,
		.lines = g_new(PlanLine, markdown->count),
		.patterns = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_regex_unref),
	};
	outline->end = outline->lines + markdown->count;
	for (size_t i = 0; i < markdown->count; i++)
		outline->lines[i] = (PlanLine){ markdown->lines[i], i + 1 };
	find_sections(outline);
	return outline;
}

void outline_free(Outline *outline)
{
	if (!outline)
		return;
	markdown_free(outline->markdown);
	g_free(outline->lines);
	g_hash_table_unref(outline->patterns);
	g_free(outline);
}

static void read_dependencies(const Outline *outline, ListEntry *entry, const PlanLine *line)
{
	if (line->source.is_sample || !*line->source.content)
		return;
	g_autofree char *named = outline_find(outline, DEPENDS_ON, line->source.content);
	if (named)
		find_all(outline, REFERENCE, named, entry->after);
}

static ListEntry *group_of(Outline *outline, PlanLine *heading)
{
	if (!heading)
		return NULL;
	if (!heading->group) {
		ListEntry *outer = group_of(outline, heading->section);
		heading->group = list_add_entry(outline->list, NULL, heading->source.content);
		heading->group->state = ENTRY_GROUP;
		heading->group->line = heading->number;
		entry_set_parent(heading->group, outer);
		heading->is_taken = true;
	}
	return heading->group;
}

void outline_add_tick(const Outline *outline, ListEntry *entry, const PlanLine *line)
{
	if (!line_has_box(line))
		return;
	size_t start = outline_offset(outline, line->source.mark);
	entry_add_tick(entry,
	               (Tick){ start, start + line->source.mark_length, "x", " ", line->source.box == BOX_TICKED });
}

static EntryState read_state(Outline *outline, const PlanLine *line)
{
	if (line->source.box == BOX_TICKED)
		return ENTRY_DONE;
	if (line_find_section(outline, line, DROPPED_SECTION))
		return ENTRY_DROPPED;
	if (line->source.box && line_matches(outline, line, STRUCK_TITLE))
		return ENTRY_DROPPED;
	if (!line_matches(outline, line, DROPPED_TITLE))
		return ENTRY_OPEN;
	line_set_add(&outline->dropped_titles, line->number);
	return ENTRY_DROPPED;
}

ListEntry *outline_add_entry(Outline *outline, PlanLine *line, const char *label)
{
	ListEntry *group = group_of(outline, line->section);
	ListEntry *entry = list_add_entry(outline->list, label, line->source.content);
	entry_set_parent(entry, group);
	entry->line = line->number;
	entry->is_optional = line->source.is_optional;
	entry->state = read_state(outline, line);
	const PlanLine *blocking = line_find_section(outline, line, BLOCKING_SECTION);
	outline->stage += blocking != outline->blocking;
	outline->blocking = blocking;
	entry->stage = outline->stage;
	outline_add_tick(outline, entry, line);
	read_dependencies(outline, entry, line);
	line->is_taken = true;
	return entry;
}

/* Blank lines at the start, and after another, say nothing outside code. */
static void append_line(GString *out, const PlanLine *line)
{
	bool is_spare = !*line->source.text && !line->source.is_code &&
	                (!out->len || g_str_has_suffix(out->str + out->len - MIN(out->len, 2), "\n\n"));
	if (!is_spare && !line_is_rule(line))
		g_string_append_printf(out, "%s\n", line->source.text);
}

void outline_take_line(Outline *outline, ListEntry *entry, PlanLine *line)
{
	append_line(entry->detail, line);
	read_dependencies(outline, entry, line);
	outline_add_tick(outline, entry, line);
	line->is_taken = true;
}

/* An unindented paragraph after a gap. */
static bool begins_loose_text(const PlanLine *line)
{
	const MarkdownLine *source = &line->source;
	return *source->text && !*line[-1].source.text && !line_indent(line) && !source->is_item && !source->is_sample;
}

static bool is_after_last_box(const Outline *outline, const PlanLine *line)
{
	while (line < outline->end && !line->source.heading_level && !line_has_box(line))
		line++;
	return line == outline->end || line->source.heading_level;
}

/*
 * Text after a section's last item, such as Spec Kit's "Checkpoint", is the section's, so that an item can be added
 * before it without changing the one above. That is not so in a list where items have such paragraphs.
 */
static bool closes_section(Outline *outline, const PlanLine *line, bool is_first_item)
{
	if (outline->has_loose_text)
		return false;
	if (is_after_last_box(outline, line))
		return !is_first_item || line_matches(outline, line, "(?i)^\\W*checkpoint\\b");
	outline->has_loose_text = true;
	return false;
}

ListEntry *outline_add_item(Outline *outline, PlanLine *item, const char *task_pattern)
{
	bool is_first = outline->list->entries->len == 0;
	g_autofree char *label = line_label(outline, item);
	ListEntry *entry = outline_add_entry(outline, item, label);
	bool may_close = !item->level;
	for (PlanLine *line = item + 1; line < outline->end; line++) {
		if (line->level || line->is_taken || line_is_rule(line))
			break;
		bool is_inner = line_indent(line) > line_indent(item);
		if (line_has_box(line) && (!is_inner || !task_pattern || line_matches(outline, line, task_pattern)))
			break;
		if (may_close && begins_loose_text(line)) {
			if (closes_section(outline, line, is_first))
				break;
			may_close = false;
		}
		bool is_sibling = line->source.is_item && !line->source.is_sample && !is_inner && !item->level;
		if (is_sibling && line[-1].source.is_item && !line->source.box)
			line_set_add(&outline->plain_items, line->number);
		outline_take_line(outline, entry, line);
	}
	return entry;
}

/* The command of a list item or of a line of code, or NULL. `*line` moves over a continued one. */
static char *read_command(const Outline *outline, PlanLine **line)
{
	const MarkdownLine *source = &(*line)->source;
	if (!source->is_sample && (source->is_item || *source->content == '`'))
		return outline_find(outline, INLINE_CODE, source->content);
	const char *text = source->text + strspn(source->text, " \t");
	if (!source->is_code || !*text || *text == '#')
		return NULL;
	GString *command = g_string_new(text + (g_str_has_prefix(text, "$ ") ? 2 : 0));
	while (g_str_has_suffix(command->str, "\\") && *line + 1 < outline->end && command->len < MAX_MATCHED_BYTES)
		g_string_append_printf(command, "\n%s", (++*line)->source.text);
	return g_string_free(command, false);
}

/* Returns the line after the section. Quality gates are often sentences, or boxes to tick. */
static PlanLine *take_commands(Outline *outline, PlanLine *heading)
{
	g_autofree char *name = outline_find(outline, COMMANDS_HEADING, heading->source.content);
	bool may_be_prose = g_ascii_tolower(*name) == 'q';
	PlanLine *line = heading + 1;
	for (; line < outline->end && !line->source.heading_level && !line->is_taken; line++) {
		if (may_be_prose && line_has_box(line))
			break;
		g_autofree char *command = read_command(outline, &line);
		if (!command && line_has_box(line))
			break;
		if (!command || (may_be_prose && !words_are_command(command)))
			continue;
		g_ptr_array_add(outline->list->checks, g_steal_pointer(&command));
		line->is_taken = line_has_box(line);
	}
	return line;
}

void outline_take_commands(Outline *outline)
{
	for (PlanLine *line = outline->lines; line < outline->end;) {
		if ((!line->is_taken || line->group) && !line->source.box &&
		    line_matches(outline, line, COMMANDS_HEADING))
			line = take_commands(outline, line);
		else
			line++;
	}
}

static bool is_sample_of_work(const Outline *outline, const MarkdownLine *source)
{
	if (!source->is_sample)
		return false;
	if (*source->text == '#')
		return outline_matches(outline, SAMPLE_TASK, source->text);
	return source->is_item && source->box == BOX_OPEN;
}

static void warn_of_untaken_work(const Outline *outline)
{
	TaskList *list = outline->list;
	LineSet boxes = { 0 }, odd_boxes = { 0 }, samples = { 0 };
	for (const PlanLine *line = outline->lines; line < outline->end; line++) {
		const MarkdownLine *source = &line->source;
		if (line_has_box(line) && source->box == BOX_OPEN && !line->is_taken)
			line_set_add(&boxes, line->number);
		else if (!source->box && line_matches(outline, line, ODD_BOX))
			line_set_add(&odd_boxes, line->number);
		else if (is_sample_of_work(outline, source))
			line_set_add(&samples, line->number);
	}
	list_warn(list, &outline->plain_items, "list items with no checkbox are taken as notes on the box above them");
	list_warn(list, &outline->dropped_titles, "entries whose titles call them cancelled or deferred are left out");
	list_warn(list, &boxes,
	          "open checkboxes that are in no task reach the agents as text, and as tasks are left out");
	list_warn(list, &odd_boxes, "lines that look like open work, but do not begin with \"- [ ]\", are no tasks");
	list_warn(list, &samples, "checkboxes and Task headings in code fences or comments are taken as samples");
	if (outline->markdown->open_fence)
		list_remark(list, "warning: %s:%zu: this code fence is never closed, so no task after it is read",
		            list->name, outline->markdown->open_fence);
}

/* What a plan names before its first task is there to be read first. */
static void find_documents(const Outline *outline)
{
	for (const PlanLine *line = outline->lines; line < outline->end; line++) {
		if (line->is_taken && !line->group)
			break;
		if (!line->source.is_code)
			list_add_documents(outline->list, line->source.text);
	}
}

/* A section that holds every task, such as the last one before "### Task 1", speaks for the whole plan. */
static void dissolve_outer_sections(Outline *outline)
{
	const ListEntry *first = NULL, *last = NULL;
	EACH (const ListEntry, entry, outline->list->entries) {
		if (entry->state == ENTRY_GROUP)
			continue;
		first = first ? first : entry;
		last = entry;
	}
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!line->group || !entry_is_within(first, line->group) || !entry_is_within(last, line->group))
			continue;
		text_set(&line->group->title, "");
		line->group = NULL;
		line->is_taken = false;
	}
}

void outline_finish(Outline *outline)
{
	TaskList *list = outline->list;
	list->unknown_dependency = UNKNOWN_IS_PROSE;
	if (outline->title && !outline->title->is_taken)
		list->title = g_strdup(outline->title->source.content);
	warn_of_untaken_work(outline);
	find_documents(outline);
	dissolve_outer_sections(outline);
	for (const PlanLine *line = outline->lines; line < outline->end; line++) {
		if (line->is_taken || line == outline->title)
			continue;
		const PlanLine *heading = line->section;
		while (heading && !heading->group)
			heading = heading->section;
		append_line(heading ? heading->group->detail : list->context, line);
	}
}
