/* Backlog.md: a file for each task, with its fields in front matter; and the folder of them. */
#include "base/file.h"
#include "base/text.h"
#include "lists/fields.h"
#include "lists/formats.h"
#include "lists/input.h"
#include "lists/phases.h"
#include "lists/yaml_document.h"

static const char CRITERIA_SECTION[] = CRITERIA_HEADING;
/* What agents write down as they work. It does not change the task. */
static const char RECORD_SECTION[] = "(?i)^(?:implementation (?:plan|notes)|final summary|comments)$";

static bool has_field(const Outline *outline, const char *start)
{
	for (size_t i = 0; i < outline->markdown->body; i++)
		if (g_str_has_prefix(outline->lines[i].source.text, start))
			return true;
	return false;
}

bool is_backlog_task(const ListFile *file)
{
	const Outline *outline = file->outline;
	if (!has_field(outline, "id:") || !has_field(outline, "title:") || !has_field(outline, "status:"))
		return false;
	return has_field(outline, "dependencies:") || has_field(outline, "created_date:") ||
	       has_field(outline, "labels:") || strstr(file->path, " - ") || !has_task_headings(file);
}

/* With the same offsets as the file. People are blanked out, since "assignee: @name" is common and is no valid YAML. */
static char *front_matter(const ListFile *file)
{
	const Outline *outline = file->outline;
	const PlanLine *closing = &outline->lines[outline->markdown->body - 1];
	char *yaml = g_strndup(file->text, outline_offset(outline, closing->source.text));
	bool is_person = false;
	for (const PlanLine *line = outline->lines + 1; line < closing; line++) {
		const char *text = line->source.text;
		if (g_ascii_isalpha(*text))
			is_person = g_str_has_prefix(text, "assignee:") || g_str_has_prefix(text, "reporter:");
		if (is_person)
			memset(yaml + outline_offset(outline, text), ' ', strlen(text));
	}
	return yaml;
}

static void read_body(const Outline *outline, ListEntry *entry)
{
	g_autoptr(GString) record = g_string_new(NULL);
	for (const PlanLine *line = outline->lines + outline->markdown->body; line < outline->end; line++) {
		const char *text = line->source.text;
		if (g_str_has_prefix(text, "<!-- ") && (strstr(text, ":BEGIN -->") || strstr(text, ":END -->")))
			continue;
		if (line_has_box(line) && line_find_section(outline, line, CRITERIA_SECTION)) {
			g_ptr_array_add(entry->criteria, g_strdup(line->source.content));
			outline_add_tick(outline, entry, line);
			continue;
		}
		bool is_record = line_find_section(outline, line, RECORD_SECTION) ||
		                 (line->level && line_matches(outline, line, RECORD_SECTION));
		bool heads_criteria = line->level && line_matches(outline, line, CRITERIA_SECTION);
		bool is_spare = !*text && (line == outline->lines || !*line[-1].source.text);
		if (!heads_criteria && !is_spare)
			g_string_append_printf(is_record ? record : entry->detail, "%s\n", text);
	}
	if (record->len)
		entry->attached = g_strdup(record->str);
}

/* Gives the id of its parent, or NULL, in `parent`. */
static ListEntry *read_task_file(TaskList *list, const ListFile *file, char **parent, GError **error)
{
	g_autofree char *name = g_utf8_make_valid(input_name(file->path), -1);
	if (!file->outline->markdown->body) {
		error_set(
		        error, EXIT_USAGE, "bad-list",
		        "%s:1: a task of Backlog.md begins with its id, title and status between two lines of \"---\".",
		        name);
		return NULL;
	}
	g_autofree char *yaml = front_matter(file);
	g_autoptr(Document) document = yaml_document_parse(yaml, name, error);
	if (!document)
		return NULL;
	ListEntry *entry =
	        fields_read_entry(&(FieldReader){ list, document, "Done", "To Do" }, document->root, NULL, error);
	if (!entry)
		return NULL;
	if (entry->label)
		g_string_append_printf(entry->detail, "id: %s\n", entry->label);
	read_body(file->outline, entry);
	*parent = field_find_text(document->root, NAMES("parenttaskid", "parent"));
	return entry;
}

bool read_backlog_task(TaskList *list, const ListFile *file, GError **error)
{
	g_autofree char *parent = NULL;
	list->unknown_dependency = UNKNOWN_IS_OUTSIDE;
	return read_task_file(list, file, &parent, error) != NULL;
}

/* "task-208" and "BACK-208" are one task: a project may change its prefix. Leading zeros do not count either. */
static char *id_number(const char *id)
{
	const char *digits = id + strcspn(id, G_CSET_DIGITS);
	digits += strspn(digits, "0");
	return g_strndup(digits, strspn(digits, G_CSET_DIGITS "."));
}

static int compare_names(const void *a, const void *b)
{
	g_autofree char *one = id_number(*(char *const *)a), *other = id_number(*(char *const *)b);
	for (char *at = one, *other_at = other; *at || *other_at; at += *at == '.', other_at += *other_at == '.') {
		uint64_t part = g_ascii_strtoull(at, &at, 10), other_part = g_ascii_strtoull(other_at, &other_at, 10);
		if (part != other_part)
			return part < other_part ? -1 : 1;
	}
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Dependencies get the ids that the entries have now. One on a task that was filed as completed is met. */
static void link_tasks(const TaskList *list, const GPtrArray *parents)
{
	g_autoptr(GHashTable) by_number = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *completed = g_build_filename(list->path, "..", "completed", NULL);
	g_auto(GStrv) filed = folder_list(completed);
	EACH_STRING (name, filed)
		g_hash_table_insert(by_number, id_number(name), NULL);
	EACH (ListEntry, entry, list->entries)
		if (entry->label)
			g_hash_table_insert(by_number, id_number(entry->label), entry);
	for (unsigned i = 0; i < list->entries->len; i++) {
		ListEntry *entry = list->entries->pdata[i];
		g_autofree char *parent = parents->pdata[i] ? id_number(parents->pdata[i]) : NULL;
		if (parent)
			entry_set_parent(entry, g_hash_table_lookup(by_number, parent));
		for (unsigned j = entry->after->len; j-- > 0;) {
			g_autofree char *number = id_number(entry->after->pdata[j]);
			const ListEntry *needed = g_hash_table_lookup(by_number, number);
			if (needed)
				text_set((char **)&entry->after->pdata[j], needed->label);
			else if (g_hash_table_contains(by_number, number))
				g_ptr_array_remove_index(entry->after, j);
		}
	}
}

static bool read_file_of_folder(TaskList *list, const char *name, GPtrArray *parents, GError **error)
{
	g_autofree char *path = g_build_filename(list->path, name, NULL);
	if (!g_str_has_suffix(name, ".md") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return true;
	g_autofree char *text = input_unify_line_ends(input_read_text(path, error));
	g_autoptr(Outline) outline = text ? outline_new(list, text, error) : NULL;
	if (!outline)
		return false;
	if (!has_field(outline, "title:")) {
		g_autofree char *shown = g_utf8_make_valid(path, -1);
		if (g_ascii_strcasecmp(name, "readme.md") != 0)
			list_remark(list, "warning: %s:1: this file has no front matter with a title, and is left out",
			            shown);
		return true;
	}
	char *parent = NULL;
	ListEntry *entry = read_task_file(list, &(ListFile){ path, text, .outline = outline }, &parent, error);
	if (!entry)
		return false;
	entry->file = g_steal_pointer(&path);
	g_ptr_array_add(parents, parent);
	return true;
}

bool read_backlog_folder(TaskList *list, G_GNUC_UNUSED const ListFile *file, GError **error)
{
	g_auto(GStrv) names = folder_list(list->path);
	qsort(names, strings_count(names), sizeof *names, compare_names);
	g_autoptr(GPtrArray) parents = g_ptr_array_new_with_free_func(g_free);
	EACH_STRING (name, names)
		if (!read_file_of_folder(list, name, parents, error))
			return false;
	link_tasks(list, parents);
	list->unknown_dependency = UNKNOWN_IS_OUTSIDE;
	return true;
}
