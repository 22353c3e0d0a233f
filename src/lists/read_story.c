/* A BMAD story: its outermost boxes are tasks, which point at its numbered criteria. */
#include "base/text.h"
#include "lists/fields.h"
#include "lists/formats.h"

enum {
	MAX_NAMED_CRITERIA = 32,
};

static const char CRITERIA_SECTION[] = CRITERIA_HEADING;
static const char STORY_TITLE[] = "(?i)^\\W*story:? ?\\d+[.-]\\w+";
static const char STORY_TASKS[] = "(?i)^[^\\p{L}]*(?:implementation )?(?:tasks|t[aâ]ches|tarefas|tareas|任务|タスク)";
static const char REVIEW_BOX[] = "^\\W*\\[(?:AI-)?Review\\]";
static const char RECORD_SECTION[] = "(?i)^(?:dev agent record|change log|file list|completion notes(?: list)?)$";
static const char NO_LINE[] = "(*FAIL)";

bool is_bmad_story(const ListFile *file)
{
	const Outline *outline = file->outline;
	if (!outline->title || !line_matches(outline, outline->title, STORY_TITLE))
		return false;
	for (const PlanLine *line = outline->lines; line < outline->end; line++)
		if (line_has_box(line) && line_find_section(outline, line, STORY_TASKS))
			return !line_matches(outline, line->section, "(?i)^\\W*task \\d");
	return false;
}

/* The state that the story gives itself, in a line "Status: done" or in the line under a heading "Status". */
static EntryState read_story_status(const Outline *outline)
{
	for (const PlanLine *line = outline->lines; line < outline->end && !line_has_box(line); line++) {
		EntryState state = ENTRY_OPEN;
		if (line_read_status(outline, line, &state, NULL))
			return state;
		if (!line->level && *line->source.content && line->section &&
		    line_matches(outline, line->section, "(?i)^status\\W*$"))
			return status_meaning(line->source.content);
	}
	return ENTRY_OPEN;
}

/* The numbered criteria of a story, each with its lines. */
static GPtrArray *read_story_criteria(const Outline *outline)
{
	GPtrArray *criteria = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GString) text = g_string_new(NULL);
	for (const PlanLine *line = outline->lines; line <= outline->end; line++) {
		bool inside = line < outline->end && line_find_section(outline, line, CRITERIA_SECTION) &&
		              (!line->level || line->level > 2);
		g_autofree char *number = NULL;
		if (inside && !line_indent(line))
			number =
			        outline_find(outline, "^\\W*(?:AC[ #-]*(?=\\d)|(?=\\d+[.)]))(\\d+)", line->source.text);
		bool starts = number && g_ascii_strtoull(number, NULL, 10) == criteria->len + (text->len ? 2 : 1);
		if (text->len && (starts || !inside)) {
			g_ptr_array_add(criteria, g_strchomp(g_strdup(text->str)));
			g_string_truncate(text, 0);
		}
		if (starts || (text->len && *line->source.text))
			g_string_append_printf(text, "%s\n", line->source.text);
	}
	return criteria;
}

/* "(AC: #1, #3-5)" */
static void point_at_criteria(const Outline *outline, ListEntry *entry, const GPtrArray *criteria)
{
	g_autofree char *named = outline_find(outline, "\\bACs?[: ]*(#?\\d[-\\d#, AC]*)", entry->title);
	g_auto(GStrv) ranges = g_strsplit(named ? named : "", ",", MAX_NAMED_CRITERIA);
	EACH_STRING (range, ranges) {
		char *rest = NULL;
		uint64_t first = g_ascii_strtoull(range + strcspn(range, G_CSET_DIGITS), &rest, 10);
		uint64_t last = *rest == '-' ? g_ascii_strtoull(rest + strcspn(rest, G_CSET_DIGITS), NULL, 10) : first;
		for (uint64_t i = MAX(first, 1);
		     i <= MIN(last, criteria->len) && entry->criteria->len < MAX_NAMED_CRITERIA; i++)
			g_ptr_array_add(entry->criteria, g_strdup(criteria->pdata[i - 1]));
	}
}

/* BMAD tells an agent to fill in these sections, as it tells it to tick. */
static void take_record(Outline *outline)
{
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		bool heads_record = line->level && line_matches(outline, line, RECORD_SECTION);
		if (line->is_taken || line->source.box)
			continue;
		if (!heads_record && !line_find_section(outline, line, RECORD_SECTION))
			continue;
		g_string_append_printf(outline->list->record, "%s\n", line->source.text);
		line->is_taken = true;
	}
}

/* Each outermost box of its task section is a task, and so is each finding of a review. Inner boxes are steps. */
bool read_bmad_story(TaskList *list, const ListFile *file, G_GNUC_UNUSED GError **error)
{
	Outline *outline = file->outline;
	EntryState status = read_story_status(outline);
	g_autoptr(GPtrArray) criteria = read_story_criteria(outline);
	LineSet left_open = { 0 };
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!line_has_box(line) || line->is_taken)
			continue;
		if (!line_find_section(outline, line, STORY_TASKS) && !line_matches(outline, line, REVIEW_BOX))
			continue;
		ListEntry *entry = outline_add_item(outline, line, NO_LINE);
		point_at_criteria(outline, entry, criteria);
		if (entry->state == ENTRY_OPEN && status != ENTRY_OPEN)
			entry->state = status;
		if (entry->state == ENTRY_DONE && entry_has_unset_tick(entry))
			line_set_add(&left_open, line->number);
	}
	list_warn(list, &left_open, "open checkboxes in a task or a story that is marked done are left out");
	take_record(outline);
	outline_finish(outline);
	return true;
}
