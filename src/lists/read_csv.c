/* A tracker's table, as Jira and Linear import and export it, and as a spreadsheet saves it. */
#include "base/text.h"
#include "lists/fields.h"
#include "lists/formats.h"

enum {
	MAX_ROWS_ABOVE_HEADER = 10,
	MAX_COLUMNS = 2000,
};

#define TITLE_COLUMNS NAMES("summary", "title", "task", "taskname", "name", "subject")
#define TYPE_COLUMNS NAMES("issuetype", "worktype", "workitemtype", "type")
#define PARENT_COLUMNS NAMES("parentkey", "parentid", "parentissue", "parent", "epiclink", "epic", "parentsummary")
/* By any of which another row may name this one as its parent. */
#define NAME_COLUMNS NAMES("id", "issuekey", "key", "identifier", "issueid", "workitemid", "epicname", "title")

typedef struct {
	const char *at;
	char separator;
	size_t line;      /* of `at` */
	size_t row_line;  /* where the last row began */
	bool is_unclosed; /* the last row has a quote that never closes */
} CsvCursor;

static char *read_cell(CsvCursor *cursor)
{
	g_autoptr(GString) cell = g_string_new(NULL);
	const char *at = cursor->at + strspn(cursor->at, " ");
	bool quoted = *at == '"';
	for (at += quoted; *at && (quoted || (*at != cursor->separator && *at != '\n')); at++) {
		if (quoted && *at == '"' && at[1] != '"') {
			quoted = false;
			continue;
		}
		at += quoted && *at == '"';
		cursor->line += *at == '\n';
		g_string_append_c(cell, *at);
	}
	cursor->is_unclosed = quoted;
	cursor->at = at;
	return g_strdup(cell->str);
}

static bool is_blank(const char *cell)
{
	return !cell[strspn(cell, " \t\n")];
}

/* The cells of the next row, without the empty ones at its end. */
static GPtrArray *read_row(CsvCursor *cursor)
{
	GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
	cursor->row_line = cursor->line;
	g_ptr_array_add(cells, read_cell(cursor));
	while (*cursor->at == cursor->separator) {
		cursor->at++;
		g_ptr_array_add(cells, read_cell(cursor));
	}
	if (*cursor->at == '\n') {
		cursor->at++;
		cursor->line++;
	}
	while (cells->len && is_blank(cells->pdata[cells->len - 1]))
		g_ptr_array_remove_index(cells, cells->len - 1);
	return cells;
}

static int find_column(const GPtrArray *header, const char *const *names)
{
	EACH_STRING (name, names)
		for (unsigned i = 0; i < header->len; i++)
			if (field_is(header->pdata[i], NAMES(name)))
				return (int)i;
	return -1;
}

/* The widest of the first rows that has a column for the title, by any separator; or NULL. `found` is left after it. */
static GPtrArray *find_header(const char *text, CsvCursor *found)
{
	g_autoptr(GPtrArray) header = NULL;
	for (const char *separator = ",;\t|"; *separator; separator++) {
		CsvCursor cursor = { text, *separator, 1 };
		for (int i = 0; i < MAX_ROWS_ABOVE_HEADER && *cursor.at; i++) {
			g_autoptr(GPtrArray) row = read_row(&cursor);
			if (row->len > MAX_COLUMNS || find_column(row, TITLE_COLUMNS) < 0)
				continue;
			if (!header || row->len > header->len) {
				g_clear_pointer(&header, g_ptr_array_unref);
				header = g_steal_pointer(&row);
				*found = cursor;
			}
			if (header->len > 1)
				break;
		}
	}
	return g_steal_pointer(&header);
}

bool is_tracker_csv(const ListFile *file)
{
	CsvCursor cursor = { 0 };
	g_autoptr(GPtrArray) header = find_header(file->text, &cursor);
	return header && cursor.separator != '|' &&
	       find_column(header, NAMES("description", "status", "priority")) >= 0;
}

/* Gives the columns the names under which fields.h knows them. */
static void rename_columns(GPtrArray *header)
{
	int title = find_column(header, TITLE_COLUMNS);
	for (unsigned i = 0; i < header->len; i++) {
		char **slot = (char **)&header->pdata[i];
		g_autofree char *name = g_strstrip(g_strdup(*slot));
		if ((int)i == title)
			text_set(slot, "title");
		else if (field_is(name, NAMES("inwardissuelinkblocks", "isblockedby")))
			text_set(slot, "blocked by");
		else if (field_is(name, NAMES("customfieldacceptancecriteria")))
			text_set(slot, "acceptance criteria");
		else if (field_is(name, NAMES("customfieldepiclink")))
			text_set(slot, "epic link");
		else
			text_set(slot, *name ? name : "note");
	}
}

/* A comma in an unquoted cell splits it. Only in the last column is it plain where the pieces belong. */
static bool fit_row(TaskList *list, const GPtrArray *header, GPtrArray *cells, const CsvCursor *cursor, GError **error)
{
	if (cursor->is_unclosed)
		return fail(
		        error, EXIT_USAGE, "bad-csv",
		        "%s:%zu: a quote in this row is never closed. Close it, and double each quote inside a cell.",
		        list->name, cursor->row_line);
	if (cells->len <= header->len)
		return true;
	if (!field_is(header->pdata[header->len - 1], NAMES("description", "title", "notes")))
		return fail(error, EXIT_USAGE, "bad-csv",
		            "%s:%zu: this row has %u cells, and the header has %u. Put quotes around each cell that "
		            "holds a \"%c\".",
		            list->name, cursor->row_line, cells->len, header->len, cursor->separator);
	g_ptr_array_add(cells, NULL);
	char *last = g_strjoinv((char[]){ cursor->separator, '\0' }, (GStrv)cells->pdata + header->len - 1);
	g_ptr_array_set_size(cells, (int)header->len - 1);
	g_ptr_array_add(cells, last);
	list_remark(list, "warning: %s has rows with more cells than its header. They are read as part of \"%s\".",
	            list->name, (const char *)header->pdata[header->len - 1]);
	return true;
}

/* Jira repeats a column for each label, comment or link. */
static json_t *make_record(const GPtrArray *header, const GPtrArray *cells)
{
	json_t *record = json_object();
	for (unsigned i = 0; i < cells->len; i++) {
		if (is_blank(cells->pdata[i]))
			continue;
		json_t *earlier = json_object_get(record, header->pdata[i]), *cell = json_text(cells->pdata[i]);
		if (json_is_array(earlier))
			json_array_append_new(earlier, cell);
		else
			json_object_set_new(record, header->pdata[i],
			                    earlier ? json_pack("[Oo]", earlier, cell) : cell);
	}
	return record;
}

/* In an export, a project's own status has a standard category, and a closed issue says why it was closed. */
static void settle_status(json_t *record)
{
	g_autofree char *status = field_find_text(record, STATUS_KEYS);
	g_autofree char *resolution = field_find_text(record, NAMES("resolution"));
	g_autofree char *category = field_find_text(record, NAMES("statuscategory"));
	const char *settled = category && status_meaning(status) == ENTRY_OPEN ? category : NULL;
	if (status_meaning(resolution) == ENTRY_DROPPED)
		settled = resolution;
	json_t *value = (json_t *)field_find(record, STATUS_KEYS, field_has_text);
	if (settled && value)
		json_string_set(value, settled);
}

static bool read_record(TaskList *list, json_t *record, size_t line, GError **error)
{
	if (!field_has_text(json_object_get(record, "title")))
		return fail(error, EXIT_USAGE, "bad-csv", "%s:%zu: this row has no title. Give it one, or remove it.",
		            list->name, line);
	settle_status(record);
	FieldReader reader = { list, .ignored = NAMES("statuscategory", "statuscategorychanged", "resolution") };
	ListEntry *entry = fields_read_entry(&reader, record, NULL, error);
	if (!entry)
		return false;
	entry->line = line;
	if (entry->label)
		g_string_append_printf(entry->detail, "id: %s\n", entry->label);
	if (field_says(record, NAMES("priority"), NAMES("0"))) /* Linear's "no priority" */
		entry->priority = G_MAXDOUBLE;
	if (field_says(record, TYPE_COLUMNS, NAMES("epic")))
		entry_make_group(entry);
	return true;
}

/* A sub-task that names no parent belongs to the row above it. */
static void link_parents(const TaskList *list, const json_t *records)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (unsigned i = 0; i < list->entries->len; i++) {
		EACH_STRING (column, NAME_COLUMNS) {
			g_autofree char *name = field_find_text(json_array_get(records, i), NAMES(column));
			if (name && !g_hash_table_contains(by_name, name))
				g_hash_table_insert(by_name, g_steal_pointer(&name), list->entries->pdata[i]);
		}
	}
	ListEntry *above = NULL;
	for (unsigned i = 0; i < list->entries->len; i++) {
		ListEntry *entry = list->entries->pdata[i];
		const json_t *record = json_array_get(records, i);
		g_autofree char *name = field_find_text(record, PARENT_COLUMNS);
		if (!name && entry->state != ENTRY_GROUP)
			name = field_find_text(record, NAMES("epicname"));
		ListEntry *parent = name ? g_hash_table_lookup(by_name, name) : NULL;
		bool is_subtask = field_says(record, TYPE_COLUMNS, NAMES("subtask"));
		if (is_subtask && (!name || (parent && parent->state == ENTRY_GROUP)))
			parent = above;
		entry_set_parent(entry, parent);
		if (!is_subtask)
			above = entry;
	}
}

bool read_tracker_csv(TaskList *list, const ListFile *file, GError **error)
{
	CsvCursor cursor = { 0 };
	g_autoptr(GPtrArray) header = find_header(file->text, &cursor);
	if (!header)
		return fail(error, EXIT_USAGE, "bad-csv",
		            "%s:1: no column is named Summary or Title. Give that name to the one that says what is to "
		            "be done.",
		            list->name);
	rename_columns(header);
	json_auto_t *records = json_array();
	while (*cursor.at) {
		g_autoptr(GPtrArray) cells = read_row(&cursor);
		if (!fit_row(list, header, cells, &cursor, error))
			return false;
		if (cells->len == 0)
			continue;
		json_t *record = make_record(header, cells);
		json_array_append_new(records, record);
		if (!read_record(list, record, cursor.row_line, error))
			return false;
	}
	link_parents(list, records);
	if (find_column(header, STATUS_KEYS) < 0 && find_column(header, DONE_KEYS) < 0)
		list_remark(list, "It has no Status column, so every row is taken as open.");
	list->unknown_dependency = UNKNOWN_IS_OUTSIDE;
	return true;
}
