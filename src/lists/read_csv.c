/* A tracker's table, as Jira and Linear import and export it, and as a spreadsheet saves it. */
#include "base/text.h"
#include "lists/fields.h"
#include "lists/formats.h"

enum {
	MAX_ROWS_ABOVE_HEADER = 10,
	MAX_CELLS_ABOVE_HEADER = 2, /* in a row, if the header is no wider */
	MAX_COLUMNS = 2000,
};

/* Jira names its columns in the user's language. */
#define TITLE_COLUMNS                                                                                                  \
	NAMES("summary", "title", "task", "taskname", "name", "subject", "resumen", "resumo", "résumé",                \
	      "zusammenfassung", "riepilogo", "título", "titre", "titel", "тема", "概要", "标题", "要約", "요약")
#define TYPE_COLUMNS NAMES("issuetype", "worktype", "workitemtype", "type")
#define PARENT_COLUMNS NAMES("parentkey", "parentid", "parentissue", "parent", "epiclink", "epic", "parentsummary")
/* By any of which another row may name this one as its parent. */
#define NAME_COLUMNS NAMES("id", "issuekey", "key", "identifier", "issueid", "workitemid", "epicname", "title")

static const char YEAR[] = "\\d{4}";

/* The names under which fields.h knows other columns. */
static const struct {
	const char *name;
	const char *const *columns;
} COLUMN_NAMES[] = {
	{ "status", NAMES("estado", "état", "statut", "stato", "статус", "状态", "ステータス", "상태") },
	{ "description", NAMES("descripción", "descrição", "beschreibung", "descrizione", "описание", "描述", "説明") },
	{ "priority", NAMES("prioridad", "prioridade", "priorité", "priorität", "priorità", "приоритет") },
	{ "issue key", NAMES("clavedeincidencia", "chavedaitem", "chavedoitem", "clédeticket", "vorgangsschlüssel") },
	{ "issue type", NAMES("tipodeincidencia", "tipodeitem", "typedeticket", "vorgangstyp") },
	{ "blocked by", NAMES("inwardissuelinkblocks", "isblockedby") },
	{ "blocks", NAMES("outwardissuelinkblocks", "blocks", "blocking") },
	{ "acceptance criteria", NAMES("customfieldacceptancecriteria") },
	{ "epic link", NAMES("customfieldepiclink") },
};

typedef struct {
	const char *at;
	char separator;
	size_t line;       /* of `at` */
	size_t row_line;   /* where the last row began */
	bool is_unclosed;  /* the last row has a quote that never closes */
	bool allows_prose; /* a separator before a space is text */
} CsvCursor;

static bool ends_cell(const CsvCursor *cursor, const char *at)
{
	if (*at == cursor->separator)
		return !cursor->allows_prose || at[1] != ' ';
	return *at == '\n';
}

static char *read_cell(CsvCursor *cursor)
{
	g_autoptr(GString) cell = g_string_new(NULL);
	const char *at = cursor->at + strspn(cursor->at, " ");
	bool quoted = *at == '"';
	for (at += quoted; *at && (quoted || !ends_cell(cursor, at)); at++) {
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
		unsigned widest = 0;
		for (int i = 0; i < MAX_ROWS_ABOVE_HEADER && *cursor.at; i++) {
			g_autoptr(GPtrArray) row = read_row(&cursor);
			bool is_data = widest > MAX_CELLS_ABOVE_HEADER &&
			               row->len <= widest; /* such as a row whose type is "Task" */
			widest = MAX(widest, row->len);
			if (is_data || row->len > MAX_COLUMNS || find_column(row, TITLE_COLUMNS) < 0)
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

static void rename_columns(GPtrArray *header)
{
	int title = find_column(header, TITLE_COLUMNS);
	for (unsigned i = 0; i < header->len; i++) {
		char **name = (char **)&header->pdata[i];
		if (!*g_strstrip(*name))
			text_set(name, "note");
		for (size_t j = 0; j < G_N_ELEMENTS(COLUMN_NAMES); j++)
			if (field_is(*name, COLUMN_NAMES[j].columns))
				text_set(name, COLUMN_NAMES[j].name);
	}
	text_set((char **)&header->pdata[title], "title");
}

/*
 * A comma in an unquoted cell splits it. A row with too many cells is read again with each comma before a space as
 * text, and is refused unless it then has exactly as many as the header.
 */
static GPtrArray *read_fitting_row(const TaskList *list, const GPtrArray *header, CsvCursor *cursor, LineSet *mended,
                                   GError **error)
{
	CsvCursor again = *cursor;
	g_autoptr(GPtrArray) cells = read_row(cursor);
	if (cursor->is_unclosed) {
		error_set(error, EXIT_USAGE, "bad-csv",
		          "%s:%zu: a quote in this row is never closed. Close it, and double each quote inside a cell.",
		          list->name, cursor->row_line);
		return NULL;
	}
	if (cells->len <= header->len)
		return g_steal_pointer(&cells);
	again.allows_prose = true;
	g_autoptr(GPtrArray) joined = read_row(&again);
	if (joined->len == header->len && again.at == cursor->at) {
		line_set_add(mended, cursor->row_line);
		return g_steal_pointer(&joined);
	}
	error_set(error, EXIT_USAGE, "bad-csv",
	          "%s:%zu: this row has %u cells, and the header has %u. Put quotes around each cell that holds a "
	          "\"%c\".",
	          list->name, cursor->row_line, cells->len, header->len, cursor->separator);
	return NULL;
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

/* In an export, other columns say what a project's own status means, and why an issue was closed. Else NULL. */
static char *find_standard_status(const json_t *record)
{
	g_autofree char *status = field_find_text(record, STATUS_KEYS);
	g_autofree char *resolution = field_find_text(record, NAMES("resolution"));
	if (status_meaning(resolution) == ENTRY_DROPPED)
		return g_steal_pointer(&resolution);
	if (status_meaning(status) != ENTRY_OPEN)
		return NULL;
	g_autofree char *completed = field_find_text(record, NAMES("completed"));
	g_autofree char *cancelled = field_find_text(record, NAMES("canceled"));
	if (cancelled && g_regex_match_simple(YEAR, cancelled, 0, 0))
		return g_strdup("cancelled");
	if (completed && g_regex_match_simple(YEAR, completed, 0, 0))
		return g_strdup("done");
	return field_find_text(record, NAMES("statuscategory"));
}

/* Linear has no types of issue, so people use a label. */
static bool is_epic(const json_t *record)
{
	g_autofree char *labels = field_find_text(record, NAMES("labels"));
	if (labels && g_regex_match_simple("(?i)(?:^|[,;]) *(?:type: ?)?epic *(?:$|[,;])", labels, 0, 0))
		return true;
	return field_says(record, TYPE_COLUMNS, NAMES("epic", "épica", "épico"));
}

static bool read_record(TaskList *list, json_t *record, size_t line, GError **error)
{
	if (!field_has_text(json_object_get(record, "title")))
		return fail(error, EXIT_USAGE, "bad-csv", "%s:%zu: this row has no title. Give it one, or remove it.",
		            list->name, line);
	g_autofree char *standard = find_standard_status(record);
	if (standard)
		json_string_set((json_t *)field_find(record, STATUS_KEYS, field_has_text), standard);
	FieldReader reader = { list, .ignored = NAMES("statuscategory", "statuscategorychanged", "resolution") };
	ListEntry *entry = fields_read_entry(&reader, record, NULL, error);
	if (!entry)
		return false;
	entry->line = line;
	if (entry->label)
		g_string_append_printf(entry->detail, "id: %s\n", entry->label);
	if (field_says(record, NAMES("priority"), NAMES("0"))) /* Linear's "no priority" */
		entry->priority = G_MAXDOUBLE;
	if (is_epic(record))
		entry_make_group(entry);
	return true;
}

/* `blocked` is a cell with names, or an array of such cells. */
static void link_blocked(GHashTable *by_name, const ListEntry *entry, const json_t *blocked)
{
	EACH_JSON (each, blocked)
		link_blocked(by_name, entry, each);
	g_auto(GStrv) names = json_is_string(blocked) ? g_strsplit(json_string_value(blocked), ",", -1) : NULL;
	EACH_STRING (name, names) {
		ListEntry *waiter = g_hash_table_lookup(by_name, g_strstrip((char *)name));
		if (waiter)
			g_ptr_array_add(waiter->after, g_strdup(entry->label ? entry->label : entry->title));
	}
}

/* A sub-task that names no parent belongs to the row above it. */
static void link_rows(const TaskList *list, const json_t *records)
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
		link_blocked(by_name, entry, json_object_get(record, "blocks"));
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
	LineSet mended = { 0 };
	while (*cursor.at) {
		g_autoptr(GPtrArray) cells = read_fitting_row(list, header, &cursor, &mended, error);
		if (!cells)
			return false;
		if (cells->len == 0)
			continue;
		json_t *record = make_record(header, cells);
		json_array_append_new(records, record);
		if (!read_record(list, record, cursor.row_line, error))
			return false;
	}
	link_rows(list, records);
	list_warn(list, &mended,
	          "in rows with more cells than the header, a separator before a space is taken as text");
	if (find_column(header, STATUS_KEYS) < 0 && find_column(header, DONE_KEYS) < 0)
		list_remark(list, "It has no Status column, so every row is taken as open.");
	list->unknown_dependency = UNKNOWN_IS_OUTSIDE;
	return true;
}
