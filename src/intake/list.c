#include "intake/list.h"

#include "base/text.h"
#include "intake/input.h"
#include "intake/yaml_document.h"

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
		.priority = G_MAXDOUBLE,
	};
	g_ptr_array_add(list->entries, entry);
	return entry;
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
	if (format == FORMAT_MARKDOWN) {
		list_read_markdown(list, text);
		return g_steal_pointer(&list);
	}
	json_auto_t *document = format == FORMAT_JSON ? json_parse(text, strlen(text), list->name, error)
	                                              : yaml_document_parse(text, list->name, error);
	return document && list_read_data(list, document, error) ? g_steal_pointer(&list) : NULL;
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
