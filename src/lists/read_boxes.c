/* Markdown lists whose tasks are checkboxes: checklists, Kiro's and OpenSpec's among them; Spec Kit; a BMAD story. */
#include "base/path.h"
#include "base/text.h"
#include "lists/fields.h"
#include "lists/formats.h"
#include "lists/phases.h"

enum {
	MAX_PARENTS = 16,
	MAX_ROW_PATHS = 200,
	MAX_NAMED_CRITERIA = 32,
};

static const char CRITERIA_SECTION[] = CRITERIA_HEADING;
static const char BLOCKING_SECTION[] = "(?i)(?<!non-)\\bblocking\\b|\\bblocks all\\b";
static const char SPEC_KIT_ID[] = "^[*_`\\[]*(T-?\\d{3,4}[A-Za-z]?\\d?)\\b";
static const char PARALLEL_MARK[] = "\\[P\\]";
static const char TESTS_SECTION[] = "(?i)^[^\\p{L}]*(?:phase [\\d.]+\\W+)?(?:\\w+ )?tests\\b|\\btests? first\\b";
static const char WRITES_TESTS[] = "(?i)^\\S+ (?:\\[[^]]*\\] )*(?:(?:write|add|create) (?:\\S+ ){0,3}tests?\\b(?! "
                                   "project)|(?:contract|integration|unit) tests? )";
static const char PATH_WORD[] = "^[\\w.@/()\\[\\]-]+(?:/|\\w\\.[A-Za-z]\\w{0,9})$";
/* "Phase 5: Smoke tests" is work, whatever it is called. */
static const char NUMBERED_SECTION[] = "^[^\\p{L}]*(?i:" PHASE_WORDS ") ?\\d+(?:[:.]| [-–—])";
static const char STORY_TITLE[] = "(?i)^\\W*story:? ?\\d+[.-]\\w+";
static const char STORY_TASKS[] = "(?i)^[^\\p{L}]*(?:implementation )?(?:tasks|t[aâ]ches|tarefas|tareas|任务|タスク)";
static const char REVIEW_BOX[] = "^\\W*\\[(?:AI-)?Review\\]";

/* Reads a box and the lines that follow it, with the boxes that are indented under it if those are its `steps`. */
static ListEntry *read_box(Outline *outline, PlanLine *box, bool steps, LineSet *plain_items)
{
	g_autofree char *label = line_label(outline, box);
	ListEntry *entry = outline_add_entry(outline, box, label);
	for (PlanLine *line = box + 1; line < outline->end; line++) {
		bool is_inner = line_indent(line) > line_indent(box);
		if (line->level || line->is_taken || line_is_rule(line))
			break;
		if (line_has_box(line) && (!steps || !is_inner || line_matches(outline, line, SPEC_KIT_ID)))
			break;
		bool is_sibling = line->source.is_item && !line->source.is_sample && !is_inner && !box->level;
		if (is_sibling && line[-1].source.is_item && !line->source.box)
			line_set_add(plain_items, line->number);
		outline_take_line(outline, entry, line);
	}
	return entry;
}

static void finish(Outline *outline, const LineSet *plain_items)
{
	list_warn(outline->list, plain_items, "list items with no checkbox are taken as notes on the box above them");
	outline_finish(outline);
}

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
		if (whole->state == ENTRY_DROPPED && entry->state == ENTRY_OPEN)
			entry->state = ENTRY_DROPPED;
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

static void warn_of_phases_without_boxes(const Outline *outline)
{
	g_auto(Phases) found = phases_find(outline, false);
	LineSet lines = { 0 };
	EACH (const Phase, phase, found.phases) {
		bool has_task = phase->heading->group || phase->heading->is_taken || phase->heading == outline->title;
		EACH (const PlanLine, repeat, phase->repeats)
			has_task |= repeat->is_taken;
		if (!has_task && !phase_says_done(outline, phase))
			line_set_add(&lines, phase->heading->number);
	}
	list_warn(outline->list, &lines,
	          "numbered sections with no checkbox are no tasks, unless you give --from-format phases");
}

/* Boxes under "Success criteria" and the like are tasks only in a list that has no others. */
static bool is_criterion(const Outline *outline, const PlanLine *line)
{
	const PlanLine *section = line_find_section(outline, line, CRITERIA_SECTION);
	return section && !line_matches(outline, section, NUMBERED_SECTION);
}

bool read_checklist(TaskList *list, const ListFile *file, G_GNUC_UNUSED GError **error)
{
	Outline *outline = file->outline;
	outline_take_commands(outline);
	bool has_work = false;
	for (const PlanLine *line = outline->lines; line < outline->end && !has_work; line++)
		has_work = line_has_box(line) && !line->is_taken && !is_criterion(outline, line);
	Parents parents = { 0 };
	LineSet plain_items = { 0 };
	size_t stage = 0;
	const PlanLine *blocking = NULL;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!line_has_box(line) || line->is_taken || (has_work && is_criterion(outline, line)))
			continue;
		ListEntry *entry = read_box(outline, line, false, &plain_items);
		place_part(&parents, entry, line);
		const PlanLine *section = line_find_section(outline, line, BLOCKING_SECTION);
		stage += section != blocking;
		blocking = section;
		entry->stage = stage;
	}
	if (!has_work && list->entries->len)
		list_remark(list, "warning: %s has no checkboxes but its criteria, so those are its tasks", list->name);
	close_begun_parents(outline);
	warn_of_phases_without_boxes(outline);
	finish(outline, &plain_items);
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

/* Most of its outermost boxes have an id such as T001. */
bool is_spec_kit(const ListFile *file)
{
	const Outline *outline = file->outline;
	size_t with_id = 0, without = 0;
	for (const PlanLine *line = outline->lines; line < outline->end; line++) {
		if (line_has_box(line) && line_matches(outline, line, SPEC_KIT_ID))
			with_id++;
		else if (line_has_box(line) && !line_indent(line))
			without += !line_find_section(outline, line, CRITERIA_HEADING "|checklist|valida");
	}
	return with_id > without;
}

/* The words of a task that look like files or folders. Without a slash in any, they may be names such as Node.js. */
static void find_paths(const ListEntry *entry, const Outline *outline, GPtrArray *paths)
{
	g_autofree char *text = g_strjoin(" ", entry->title, entry->detail->str, NULL);
	g_auto(GStrv) words = g_strsplit_set(text, " \t\n`,;:\"'", -1);
	bool has_slash = false;
	for (char **word = words; *word && paths->len < MAX_ROW_PATHS; word++) {
		char *start = *word + (**word == '(');
		size_t length = strlen(start);
		while (length && strchr(".)", start[length - 1]))
			start[--length] = '\0';
		char *path = strpbrk(start, "./") && outline_matches(outline, PATH_WORD, start) ? path_normalize(start)
		                                                                                : NULL;
		if (!path)
			continue;
		has_slash |= strchr(start, '/') != NULL;
		g_ptr_array_add(paths, path);
	}
	if (!has_slash)
		g_ptr_array_set_size(paths, 0);
}

static bool share_a_path(const GPtrArray *some, const GPtrArray *others)
{
	EACH (const char, one, some)
		EACH (const char, other, others)
			if (path_within(one, other) || path_within(other, one))
				return true;
	return false;
}

/* Tasks run in order, but for a row of [P] tasks under one heading that name different files. */
bool read_spec_kit(G_GNUC_UNUSED TaskList *list, const ListFile *file, G_GNUC_UNUSED GError **error)
{
	Outline *outline = file->outline;
	outline_take_commands(outline);
	g_autoptr(GPtrArray) row_paths = g_ptr_array_new();
	const PlanLine *row = NULL; /* the last task, if it was a [P] task */
	LineSet plain_items = { 0 };
	size_t stage = 0;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!line_has_box(line) || line->is_taken || !line_matches(outline, line, SPEC_KIT_ID))
			continue;
		ListEntry *entry = read_box(outline, line, true, &plain_items);
		find_paths(entry, outline, entry->paths);
		entry->tests_first =
		        line_find_section(outline, line, TESTS_SECTION) || line_matches(outline, line, WRITES_TESTS);
		bool is_parallel = line_matches(outline, line, PARALLEL_MARK) && entry->paths->len < MAX_ROW_PATHS;
		if (!is_parallel)
			g_ptr_array_set_size(entry->paths, 0);
		bool joins = is_parallel && row && row->section == line->section && row_paths->len < MAX_ROW_PATHS;
		if (!joins || share_a_path(entry->paths, row_paths)) {
			stage++;
			g_ptr_array_set_size(row_paths, 0);
		}
		g_ptr_array_extend(row_paths, entry->paths, NULL, NULL);
		row = is_parallel ? line : NULL;
		entry->stage = stage;
	}
	finish(outline, &plain_items);
	return true;
}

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
		g_autofree char *status = line_status(outline, line, NULL);
		if (status)
			return status_meaning(status);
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

/* Each outermost box of its task section is a task, and so is each finding of a review. Inner boxes are steps. */
bool read_bmad_story(TaskList *list, const ListFile *file, G_GNUC_UNUSED GError **error)
{
	Outline *outline = file->outline;
	EntryState status = read_story_status(outline);
	g_autoptr(GPtrArray) criteria = read_story_criteria(outline);
	LineSet plain_items = { 0 }, left_open = { 0 };
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!line_has_box(line) || line->is_taken)
			continue;
		if (!line_find_section(outline, line, STORY_TASKS) && !line_matches(outline, line, REVIEW_BOX))
			continue;
		ListEntry *entry = read_box(outline, line, true, &plain_items);
		point_at_criteria(outline, entry, criteria);
		if (entry->state == ENTRY_OPEN && status != ENTRY_OPEN)
			entry->state = status;
		if (entry->state == ENTRY_DONE && entry_has_unset_tick(entry))
			line_set_add(&left_open, line->number);
	}
	list_warn(list, &left_open, "open checkboxes in a task or a story that is marked done are left out");
	finish(outline, &plain_items);
	return true;
}
