#include "lists/task_list.h"

#include "base/text.h"
#include "lists/input.h"

enum {
	MAX_NESTING = 24,
	MAX_REMARKS = 30,
	MAX_DOCUMENTS = 20,
};

static const char DOCUMENT[] = "(?<![\\w./:-])@?+((?:\\.{0,2}/)*+[\\w.@-]{1,200}(?:/[\\w.@-]{1,200}){0,20}\\.md)\\b";

static void tick_clear(void *data)
{
	const Tick *tick = data;
	g_free((char *)tick->done);
	g_free((char *)tick->open);
}

static void entry_free(void *data)
{
	ListEntry *entry = data;
	g_free(entry->label);
	g_free(entry->id);
	g_free(entry->digest);
	g_free(entry->title);
	g_string_free(entry->detail, true);
	g_free(entry->attached);
	g_ptr_array_unref(entry->criteria);
	g_ptr_array_unref(entry->after);
	g_ptr_array_unref(entry->checks);
	g_ptr_array_unref(entry->scope);
	g_ptr_array_unref(entry->paths);
	g_ptr_array_unref(entry->steps);
	g_array_unref(entry->ticks);
	g_free(entry->file);
	g_free(entry);
}

static ListEntry *add_entry(GPtrArray *entries, const char *label, const char *title)
{
	ListEntry *entry = g_new(ListEntry, 1);
	*entry = (ListEntry){
		.label = g_strdup(label),
		.title = g_strstrip(g_strdup(title)),
		.detail = g_string_new(NULL),
		.criteria = g_ptr_array_new_with_free_func(g_free),
		.after = g_ptr_array_new_with_free_func(g_free),
		.checks = g_ptr_array_new_with_free_func(g_free),
		.scope = g_ptr_array_new_with_free_func(g_free),
		.paths = g_ptr_array_new_with_free_func(g_free),
		.steps = g_ptr_array_new_with_free_func(entry_free),
		.ticks = g_array_new(false, false, sizeof(Tick)),
		.priority = G_MAXDOUBLE,
	};
	g_array_set_clear_func(entry->ticks, tick_clear);
	g_ptr_array_add(entries, entry);
	return entry;
}

TaskList *list_new(const char *path)
{
	TaskList *list = g_new(TaskList, 1);
	*list = (TaskList){
		.path = g_strdup(path),
		.name = g_utf8_make_valid(input_name(path), -1),
		.context = g_string_new(NULL),
		.record = g_string_new(NULL),
		.entries = g_ptr_array_new_with_free_func(entry_free),
		.checks = g_ptr_array_new_with_free_func(g_free),
	};
	return list;
}

void list_free(TaskList *list)
{
	if (!list)
		return;
	g_free(list->path);
	g_free(list->name);
	g_free(list->title);
	g_free(list->description);
	g_free(list->branch);
	g_string_free(list->context, true);
	g_string_free(list->record, true);
	g_strfreev(list->documents);
	g_ptr_array_unref(list->entries);
	g_ptr_array_unref(list->checks);
	g_strfreev(list->remarks);
	g_free(list);
}

ListEntry *list_add_entry(TaskList *list, const char *label, const char *title)
{
	return add_entry(list->entries, label, title);
}

ListEntry *entry_add_step(ListEntry *entry, const char *label, const char *title)
{
	return add_entry(entry->steps, label, title);
}

void entry_add_tick(ListEntry *entry, Tick tick)
{
	tick.done = g_strdup(tick.done);
	tick.open = g_strdup(tick.open);
	g_array_append_val(entry->ticks, tick);
}

bool entry_has_unset_tick(const ListEntry *entry)
{
	for (unsigned i = 0; i < entry->ticks->len; i++)
		if (!g_array_index(entry->ticks, Tick, i).is_set)
			return true;
	return false;
}

void entry_make_group(ListEntry *entry)
{
	if (entry->state == ENTRY_DROPPED)
		return;
	entry->is_open_epic = entry->state == ENTRY_OPEN;
	entry->state = ENTRY_GROUP;
	EACH (const char, criterion, entry->criteria)
		g_string_append_printf(entry->detail, "- %s\n", criterion);
}

void entry_set_parent(ListEntry *entry, ListEntry *parent)
{
	int depth = 0;
	for (const ListEntry *outer = parent; outer; outer = outer->parent)
		if (outer == entry || ++depth > MAX_NESTING)
			return;
	if (parent)
		entry->parent = parent;
}

bool entry_is_within(const ListEntry *entry, const ListEntry *outer)
{
	while (entry && entry != outer)
		entry = entry->parent;
	return entry != NULL;
}

void list_add_documents(TaskList *list, const char *text)
{
	if (!strstr(text, ".md") || strings_count(list->documents) >= MAX_DOCUMENTS)
		return;
	g_autoptr(GRegex) regex = g_regex_new(DOCUMENT, 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_regex_match(regex, text, 0, &match);
	while (g_match_info_matches(match) && strings_count(list->documents) < MAX_DOCUMENTS) {
		g_autofree char *path = g_match_info_fetch(match, 1);
		strings_add(&list->documents, path);
		g_match_info_next(match, NULL);
	}
}

size_t list_count(const TaskList *list, EntryState state)
{
	size_t count = 0;
	EACH (const ListEntry, entry, list->entries)
		count += entry->state == state;
	return count;
}

void list_remark(TaskList *list, const char *format, ...)
{
	size_t count = strings_count(list->remarks);
	if (count == MAX_REMARKS)
		strings_add(&list->remarks, "warning: there are more remarks on the list than are shown here");
	if (count >= MAX_REMARKS)
		return;
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *remark = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!strings_contain(list->remarks, remark))
		strings_add(&list->remarks, remark);
}

void line_set_add(LineSet *set, size_t line)
{
	if (set->count < SHOWN_LINES)
		set->first[set->count] = line;
	set->count++;
}

void list_warn(TaskList *list, const LineSet *set, const char *what)
{
	if (set->count == 0)
		return;
	g_autoptr(GString) others = g_string_new(NULL);
	for (size_t i = 1; i < MIN(set->count, SHOWN_LINES); i++)
		if (set->first[i] != set->first[i - 1])
			g_string_append_printf(others, "%s%zu", others->len ? ", " : "; see also line ", set->first[i]);
	if (others->len && set->count > SHOWN_LINES)
		g_string_append(others, "...");
	list_remark(list, "warning: %s:%zu: %s (%zu)%s", list->name, set->first[0], what, set->count, others->str);
}
