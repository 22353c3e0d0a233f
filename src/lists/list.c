#include "lists/list.h"

#include "base/text.h"
#include "lists/input.h"
#include "lists/yaml_document.h"

enum {
	MAX_CONTEXT_BYTES = 200,
};

typedef enum {
	FORMAT_JSON,
	FORMAT_YAML,
	FORMAT_MARKDOWN,
} Format;

static void entry_free(void *data)
{
	Entry *entry = data;
	g_free(entry->label);
	g_free(entry->title);
	g_string_free(entry->detail, true);
	g_ptr_array_unref(entry->criteria);
	g_ptr_array_unref(entry->after);
	g_ptr_array_unref(entry->checks);
	g_ptr_array_unref(entry->scope);
	g_ptr_array_unref(entry->step_labels);
	g_free(entry);
}

Entry *list_add_entry(TaskList *list, const char *label, const char *title)
{
	Entry *entry = g_new(Entry, 1);
	*entry = (Entry){
		.label = g_strdup(label),
		.title = g_strstrip(g_strdup(title)),
		.detail = g_string_new(NULL),
		.criteria = g_ptr_array_new_with_free_func(g_free),
		.after = g_ptr_array_new_with_free_func(g_free),
		.checks = g_ptr_array_new_with_free_func(g_free),
		.scope = g_ptr_array_new_with_free_func(g_free),
		.step_labels = g_ptr_array_new_with_free_func(g_free),
		.priority = G_MAXDOUBLE,
	};
	g_ptr_array_add(list->entries, entry);
	return entry;
}

void list_add_context(Entry *entry, const char *label, const char *text)
{
	if (!text)
		return;
	g_autofree char *shown = text_preview(text, MAX_CONTEXT_BYTES);
	g_string_truncate(entry->detail, strlen(g_strchomp(entry->detail->str)));
	g_string_append_printf(entry->detail, "%s%s: %s", entry->detail->len ? "\n\n" : "", label, shown);
}

void list_remark(TaskList *list, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *remark = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	strings_add(&list->remarks, remark);
}

static Format format_of(const char *path, const char *text)
{
	if (g_regex_match_simple("(?i)\\.json$", path, G_REGEX_RAW, 0))
		return FORMAT_JSON;
	if (g_regex_match_simple("(?i)\\.ya?ml$", path, G_REGEX_RAW, 0))
		return FORMAT_YAML;
	if (g_regex_match_simple("(?i)\\.(?:md|mdx|markdown)$", path, G_REGEX_RAW, 0))
		return FORMAT_MARKDOWN;
	if (g_regex_match_simple("\\A\\s*+(?:\\{|\\[\\s*+[{\"])", text, G_REGEX_RAW, 0))
		return FORMAT_JSON;
	const char *yaml = "(?m)^(?:(?:tasks|stories|user_?[sS]tories|features): *$|- (?:id|title): )";
	return g_regex_match_simple(yaml, text, G_REGEX_RAW, 0) ? FORMAT_YAML : FORMAT_MARKDOWN;
}

static void unify_line_ends(char *text)
{
	char *to = text;
	for (const char *from = text; *from; from++)
		if (*from != '\r' || from[1] != '\n')
			*to++ = *from;
	*to = '\0';
	g_strdelimit(text, "\r", '\n');
}

static bool is_tag(const json_t *value)
{
	return json_is_array(json_object_get(value, "tasks")) && json_object_get(value, "metadata");
}

/* Task Master keeps a list for each tag, all with the same ids, and the tag in use in a file of its own. */
static const json_t *choose_tag(TaskList *list, const json_t *document, const char *path)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)document, key, value)
		if (is_tag(value))
			g_strv_builder_add(builder, key);
	g_auto(GStrv) tags = g_strv_builder_end(builder);
	if (strings_count(tags) < 2)
		return document;
	g_autofree char *folder = g_path_get_dirname(path), *text = input_peek(folder, "../state.json");
	json_auto_t *state = text ? json_loads(text, 0, NULL) : NULL;
	const char *tag = json_get_string(state, "currentTag");
	if (!tag || !strings_contain(tags, tag))
		tag = strings_contain(tags, "master") ? "master" : tags[0];
	list_remark(list, "Of its %zu tags, only \"%s\" is read; `task-master use-tag NAME` chooses another.",
	            strings_count(tags), tag);
	return json_object_get(document, tag);
}

TaskList *list_read(const char *path, GError **error)
{
	g_autofree char *text = input_read_text(path, error);
	if (!text)
		return NULL;
	unify_line_ends(text);
	g_autoptr(TaskList) list = g_new0(TaskList, 1);
	list->name = input_name(path);
	list->entries = g_ptr_array_new_with_free_func(entry_free);
	list->checks = g_ptr_array_new_with_free_func(g_free);
	Format format = format_of(path, text);
	if (format == FORMAT_MARKDOWN)
		return list_read_markdown(list, text, error) ? g_steal_pointer(&list) : NULL;
	json_auto_t *document = format == FORMAT_JSON ? input_parse_json(text, list->name, error)
	                                              : yaml_document_parse(text, list->name, error);
	bool read = document && list_read_data(list, choose_tag(list, document, path), error);
	return read ? g_steal_pointer(&list) : NULL;
}

void list_free(TaskList *list)
{
	if (!list)
		return;
	g_free(list->title);
	g_free(list->description);
	g_ptr_array_unref(list->entries);
	g_ptr_array_unref(list->checks);
	g_strfreev(list->remarks);
	g_free(list);
}
