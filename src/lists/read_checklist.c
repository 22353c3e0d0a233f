/* Markdown lists in which each checkbox is a task: plain checklists, and Kiro's and OpenSpec's. */
#include "lists/formats.h"
#include "lists/phases.h"

enum {
	MAX_PARENTS = 16,
};

static const char CRITERIA_SECTION[] = CRITERIA_HEADING;
static const char WORK_SECTION[] = "(?i)" TASK_WORDS "|to-?\\s?do|backlog|implement|steps|plan|roadmap|work";
/* "Phase 5: Smoke tests" is work, whatever it is called, and so is OpenSpec's "5.1" under "5. Smoke tests". */
static const char NUMBERED_BOX[] = "^\\d+\\.\\d+ ";
static const char NUMBERED_SECTION[] = "^[^\\p{L}]*(?i:" PHASE_WORDS ") ?\\d+(?:[:.]| [-–—])";

/* The boxes that the next one may be a part of, outermost first. */
typedef struct {
	struct {
		ListEntry *entry;
		const PlanLine *line;
	} open[MAX_PARENTS];
	size_t depth;
} Parents;

/* By its indent; or by its number alone, as 2.1 is a part of 2. */
static bool is_part_of(const ListEntry *entry, const PlanLine *line, const ListEntry *whole, const PlanLine *whole_line)
{
	bool by_number = entry->label && whole->label && g_str_has_prefix(entry->label, whole->label) &&
	                 entry->label[strlen(whole->label)] == '.';
	return by_number || (line->section == whole_line->section && line_indent(line) > line_indent(whole_line));
}

static void place_part(Parents *parents, ListEntry *entry, const PlanLine *line)
{
	for (; parents->depth; parents->depth--) {
		ListEntry *whole = parents->open[parents->depth - 1].entry;
		if (!is_part_of(entry, line, whole, parents->open[parents->depth - 1].line))
			continue;
		entry_set_parent(entry, whole);
		if (!entry->is_optional && entry->state != ENTRY_DROPPED)
			g_ptr_array_add(whole->criteria, g_strdup(entry->title));
		break;
	}
	if (parents->depth < MAX_PARENTS) {
		parents->open[parents->depth].entry = entry;
		parents->open[parents->depth++].line = line;
	}
}

/* Kiro leaves "[-]", begun, on a parent whose parts are all ticked. */
static void close_begun_parents(const Outline *outline)
{
	g_autoptr(GHashTable) with_open_part = g_hash_table_new(NULL, NULL);
	const GPtrArray *entries = outline->list->entries;
	for (unsigned i = entries->len; i-- > 0;) {
		ListEntry *entry = entries->pdata[i];
		const char *mark = outline->lines[entry->line - 1].source.mark;
		if (entry->state == ENTRY_OPEN && *mark == '-' && entry->criteria->len &&
		    !g_hash_table_contains(with_open_part, entry))
			entry->state = ENTRY_DONE;
		if (entry->state == ENTRY_OPEN && !entry->is_optional)
			g_hash_table_add(with_open_part, entry->parent);
	}
}

/* The one section that holds all the tasks, if it comes after several others and is not named as the work. */
static const PlanLine *find_closing_checklist(const Outline *outline)
{
	const PlanLine *closing = NULL;
	size_t before = 0;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!line->source.heading_level || line == outline->title || line->section)
			continue;
		if (line->group && closing)
			return NULL;
		if (line->group)
			closing = line;
		before += !closing;
	}
	return closing && before > 1 && !line_matches(outline, closing, WORK_SECTION) ? closing : NULL;
}

/* Says where the headings, and not the boxes, may be the work. */
static void remark_on_phases(const Outline *outline)
{
	g_auto(Phases) found = phases_find(outline, false);
	LineSet without_task = { 0 };
	EACH (const ListPhase, phase, found.phases) {
		bool has_task = phase->heading->group || phase->heading->is_taken || phase->heading == outline->title;
		EACH (const PlanLine, repeat, phase->repeats)
			has_task |= repeat->is_taken;
		if (!has_task && !phase_says_done(outline, phase))
			line_set_add(&without_task, phase->heading->number);
	}
	TaskList *list = outline->list;
	const PlanLine *closing = find_closing_checklist(outline);
	if (without_task.count)
		list_warn(list, &without_task,
		          "numbered sections with no checkbox are no tasks, unless you give --from-format phases");
	else if (found.phases->len > 1)
		list_remark(list,
		            "Each checkbox is a task. To make one of each phase instead, give --from-format phases.");
	else if (closing)
		list_remark(
		        list,
		        "warning: %s:%zu: the checkboxes of this section are the only tasks. If the sections before it "
		        "are the work, number them, and give --from-format phases.",
		        list->name, closing->number);
}

/* Boxes under "Success criteria" and the like are tasks only in a list that has no others. */
static bool is_criterion(const Outline *outline, const PlanLine *line)
{
	const PlanLine *section = line_find_section(outline, line, CRITERIA_SECTION);
	return section && !line_matches(outline, section, NUMBERED_SECTION) &&
	       !line_matches(outline, line, NUMBERED_BOX);
}

bool read_checklist(TaskList *list, const ListFile *file, G_GNUC_UNUSED GError **error)
{
	Outline *outline = file->outline;
	outline_take_commands(outline);
	bool has_work = false;
	for (const PlanLine *line = outline->lines; line < outline->end && !has_work; line++)
		has_work = line_has_box(line) && !line->is_taken && !is_criterion(outline, line);
	Parents parents = { 0 };
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!line_has_box(line) || line->is_taken || (has_work && is_criterion(outline, line)))
			continue;
		place_part(&parents, outline_add_item(outline, line, NULL), line);
	}
	if (!has_work && list->entries->len)
		list_remark(list, "warning: %s has no checkboxes but its criteria, so those are its tasks", list->name);
	close_begun_parents(outline);
	remark_on_phases(outline);
	outline_finish(outline);
	return true;
}

static bool has_file_beside(const ListFile *file, const char *name)
{
	g_autofree char *folder = g_path_get_dirname(file->path), *path = g_build_filename(folder, name, NULL);
	return g_str_has_suffix(file->path, "tasks.md") && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool is_kiro(const ListFile *file)
{
	return strstr(file->path, ".kiro/") || strstr(file->text, "- _Requirements:");
}

bool is_openspec(const ListFile *file)
{
	return strstr(file->path, "openspec/changes/") || has_file_beside(file, "proposal.md");
}
