#include "install/json_edit.h"

#define WHITE_SPACE " \t\r\n"

typedef struct {
	GString *out;
	const char *start, *end; /* of the old text with its escapes mended, which is what is parsed */
	const char *original;    /* and as it was, at the same offsets, which is what is copied */
	const char *newline;
	char *indent;
} JsonWriter;

/* The value at `*at` in the old text, or NULL at a closing bracket. `*at` moves to the end of it. */
static json_t *read_value(const JsonWriter *writer, const char **at)
{
	json_error_t place;
	json_t *value = json_loadb(*at, (size_t)(writer->end - *at), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &place);
	*at += value ? place.position : 0;
	return value;
}

/* What identifies a member across the two documents: its key, or in an array its content. */
static char *identify(const char *key, const json_t *value)
{
	return key ? g_strdup(key) : json_format(value, JSON_COMPACT);
}

/* Where each member of the old object or array at `at` starts, by identify(). Empty for anything else. */
static GHashTable *locate_members(const JsonWriter *writer, const char *at)
{
	GHashTable *starts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	if (!at || (*at != '{' && *at != '['))
		return starts;
	for (bool has_keys = *at++ == '{';;) {
		at += strspn(at, WHITE_SPACE ",");
		const char *start = at;
		json_auto_t *key = has_keys ? read_value(writer, &at) : NULL;
		at += strspn(at, WHITE_SPACE ":");
		json_auto_t *value = read_value(writer, &at);
		if (!value)
			return starts;
		g_hash_table_insert(starts, identify(json_string_value(key), value), (char *)start);
	}
}

static void start_line(JsonWriter *writer, int depth)
{
	g_string_append(writer->out, writer->newline);
	for (int i = 0; i < depth; i++)
		g_string_append(writer->out, writer->indent);
}

static void write_plain(JsonWriter *writer, const json_t *value)
{
	g_autofree char *text = json_format(value, 0);
	g_string_append(writer->out, text);
}

static void copy_old(JsonWriter *writer, const char *from, const char *to)
{
	g_string_append_len(writer->out, writer->original + (from - writer->start), to - from);
}

/* Writes a key as it is spelled at `old`, unless that is NULL. Returns where its old value starts. */
static const char *write_key(JsonWriter *writer, const char *key, const char *old)
{
	const char *end = old;
	json_auto_t *name = old ? read_value(writer, &end) : json_string(key);
	if (old)
		copy_old(writer, old, end);
	else
		write_plain(writer, name);
	g_string_append(writer->out, ": ");
	return old ? end + strspn(end, WHITE_SPACE ":") : NULL;
}

/* `old` is where the value's earlier form starts in the old text, or NULL. */
static void write_value(JsonWriter *writer, const json_t *value, const char *old, int depth)
{
	const char *old_end = old;
	json_auto_t *before = old ? read_value(writer, &old_end) : NULL;
	if (json_equal(before, value)) {
		copy_old(writer, old, old_end);
		return;
	}
	size_t count = json_object_size(value) + json_array_size(value);
	if (count == 0) {
		write_plain(writer, value);
		return;
	}
	g_string_append(writer->out, json_is_array(value) ? "[" : "{");
	g_autoptr(GHashTable) starts = locate_members(writer, old);
	void *member = json_object_iter((json_t *)value);
	for (size_t i = 0; i < count; i++, member = json_object_iter_next((json_t *)value, member)) {
		const char *key = json_object_iter_key(member);
		const json_t *inner = key ? json_object_iter_value(member) : json_array_get(value, i);
		g_string_append(writer->out, i ? "," : "");
		start_line(writer, depth + 1);
		g_autofree char *identity = identify(key, inner);
		const char *old_member = g_hash_table_lookup(starts, identity);
		if (key)
			old_member = write_key(writer, key, old_member);
		write_value(writer, inner, old_member, depth + 1);
	}
	start_line(writer, depth);
	g_string_append(writer->out, json_is_array(value) ? "]" : "}");
}

void json_rewrite(GString *text, const json_t *value)
{
	g_autofree char *body = g_strdup(text->str);
	json_mend_escapes(body);
	const char *old = body + strspn(body, WHITE_SPACE);
	const char *second_line = old + strcspn(old, "\n");
	second_line += strspn(second_line, "\r\n");
	size_t indent_width = strspn(second_line, " \t");
	g_autofree char *indent = indent_width ? g_strndup(second_line, indent_width) : g_strdup("  ");
	g_autoptr(GString) out = g_string_new(NULL);
	JsonWriter writer = { out, body, body + text->len, text->str, strstr(body, "\r\n") ? "\r\n" : "\n", indent };
	write_value(&writer, value, old, 0);
	if (!*old || g_str_has_suffix(old, "\n"))
		g_string_append(out, writer.newline);
	g_string_assign(text, out->str);
}
