/* Spec Kit's tasks.md. Its tasks have ids such as T001, on checkboxes or, less often, on headings or bullets. */
#include "base/path.h"
#include "base/text.h"
#include "lists/formats.h"
#include "lists/phases.h"

enum {
	MAX_ROW_PATHS = 200,
};

static const char SPEC_KIT_ID[] = "^[*_`\\[]*(T-?\\d{3,4}[A-Za-z]?\\d?)\\b";
static const char PARALLEL_MARK[] = "\\[P\\]";
static const char TESTS_SECTION[] = "(?i)^[^\\p{L}]*(?:phase [\\d.]+\\W+)?(?:\\w+ )?tests\\b|\\btests? first\\b";
static const char WRITES_TESTS[] = "(?i)^\\S+ (?:\\[[^]]*\\] )*(?:(?:write|add|create) (?:\\S+ ){0,3}tests?\\b(?! "
                                   "project)|(?:contract|integration|unit) tests? )";
static const char PATH_WORD[] = "^[\\w.@/()\\[\\]-]+(?:/|\\w\\.[A-Za-z]\\w{0,9})$";
static const char ANY_ID[] = "^[*_`\\[]*T-?\\d";
static const char NOTES_SECTION[] = "(?i)depend|parallel|order|summary|notes|strategy";

static bool has_id(const Outline *outline, const PlanLine *line)
{
	return line_matches(outline, line, SPEC_KIT_ID);
}

/* How many lines of each kind there are. */
typedef struct {
	size_t headings, boxes, bullets; /* with an id */
	size_t other_boxes;              /* outermost ones with no id, unless they are criteria */
} Census;

static bool is_bullet_with_id(const Outline *outline, const PlanLine *line)
{
	return line->source.is_item && !line->source.box && !line_indent(line) && has_id(outline, line) &&
	       !line_find_section(outline, line, NOTES_SECTION);
}

static Census take_census(const Outline *outline)
{
	Census census = { 0 };
	for (const PlanLine *line = outline->lines; line < outline->end; line++) {
		if (line->source.heading_level)
			census.headings += line != outline->title && has_id(outline, line);
		else if (!line_has_box(line))
			census.bullets += is_bullet_with_id(outline, line);
		else if (has_id(outline, line))
			census.boxes++;
		else if (!line_indent(line))
			census.other_boxes += !line_find_section(outline, line, CRITERIA_HEADING "|checklist|valida");
	}
	return census;
}

static bool tasks_are_headings(const Census *census)
{
	return census->headings > 0 && census->headings >= census->boxes;
}

bool is_spec_kit(const ListFile *file)
{
	Census census = take_census(file->outline);
	if (tasks_are_headings(&census) || census.boxes > census.other_boxes)
		return true;
	return census.bullets > 1 && census.other_boxes == 0 && !has_task_headings(file);
}

/* Marks the bullets that are tasks: the first with each id that no box has. The others only speak of a task. */
static GHashTable *find_bullet_tasks(Outline *outline)
{
	GHashTable *tasks = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (const PlanLine *line = outline->lines; line < outline->end; line++)
		if (line_has_box(line) && has_id(outline, line))
			g_hash_table_add(ids, outline_find(outline, SPEC_KIT_ID, line->source.content));
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		if (!is_bullet_with_id(outline, line))
			continue;
		if (g_hash_table_add(ids, outline_find(outline, SPEC_KIT_ID, line->source.content))) {
			g_hash_table_add(tasks, line);
			line->is_taken = true; /* so that the task above it ends there */
		}
	}
	return tasks;
}

/* A box that somebody added to a row of tasks, and gave no id. */
static bool continues_row(const PlanLine *box, const PlanLine *last_task)
{
	if (!last_task || box->section != last_task->section || line_indent(box) != line_indent(last_task))
		return false;
	for (const PlanLine *line = box - 1; line > last_task; line--)
		if (line_indent(line) <= line_indent(box))
			return false;
	return true;
}

static void read_items(Outline *outline)
{
	outline_take_commands(outline);
	g_autoptr(GHashTable) bullets = find_bullet_tasks(outline);
	const PlanLine *last_task = NULL;
	for (PlanLine *line = outline->lines; line < outline->end; line++) {
		bool is_task = g_hash_table_contains(bullets, line);
		if (line_has_box(line) && !line->is_taken)
			is_task = line_matches(outline, line, ANY_ID) || continues_row(line, last_task);
		if (!is_task)
			continue;
		outline_add_item(outline, line, SPEC_KIT_ID);
		last_task = line;
	}
	phases_warn_of_untaken(outline);
	outline_finish(outline);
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
static void set_stages(const Outline *outline)
{
	g_autoptr(GPtrArray) row_paths = g_ptr_array_new();
	const PlanLine *row = NULL; /* the last task, if it was a [P] task */
	size_t stage = 0;
	EACH (ListEntry, entry, outline->list->entries) {
		if (entry->state == ENTRY_GROUP)
			continue;
		const PlanLine *line = &outline->lines[entry->line - 1];
		bool joins =
		        entry->is_parallel && row && row->section == line->section && row_paths->len < MAX_ROW_PATHS;
		if (!joins || share_a_path(entry->paths, row_paths)) {
			stage++;
			g_ptr_array_set_size(row_paths, 0);
		}
		g_ptr_array_extend(row_paths, entry->paths, NULL, NULL);
		row = entry->is_parallel ? line : NULL;
		entry->stage = stage;
	}
}

bool read_spec_kit(TaskList *list, const ListFile *file, GError **error)
{
	Outline *outline = file->outline;
	Census census = take_census(outline);
	if (!tasks_are_headings(&census))
		read_items(outline);
	else if (!read_task_headings(list, file, error))
		return false;
	EACH (ListEntry, entry, list->entries) {
		if (entry->state == ENTRY_GROUP)
			continue;
		find_paths(entry, outline, entry->paths);
		const PlanLine *line = &outline->lines[entry->line - 1];
		entry->tests_first =
		        line_find_section(outline, line, TESTS_SECTION) || line_matches(outline, line, WRITES_TESTS);
		entry->is_parallel = line_matches(outline, line, PARALLEL_MARK) && entry->paths->len < MAX_ROW_PATHS;
	}
	set_stages(outline);
	return true;
}
