#include "install/toml_edit.h"

#include "base/text.h"
#include "install/toml.h"

static void append_string(GString *out, const char *text)
{
	json_auto_t *string = json_text(text);
	g_autofree char *quoted = json_format(string, 0);
	g_string_append(out, quoted);
}

static void append_keys(GString *out, const char *const *path, size_t from, size_t to)
{
	for (size_t i = from; i < to; i++) {
		g_string_append(out, i > from ? "." : "");
		if (toml_key_is_bare(path[i]))
			g_string_append(out, path[i]);
		else
			append_string(out, path[i]);
	}
}

/* "key = value", for the keys of `path` from the `base`-th on. */
static void append_pair(GString *out, const char *const *path, size_t base, const json_t *value)
{
	g_autofree char *formatted = toml_format(value);
	append_keys(out, path, base, strings_count((char **)path));
	g_string_append_printf(out, " = %s", formatted);
}

char *toml_format(const json_t *value)
{
	if (!json_is_array(value) && !json_is_object(value))
		return json_format(value, 0);
	GString *out = g_string_new(json_is_array(value) ? "[" : "{");
	const char *key = NULL;
	json_t *member = NULL;
	json_object_foreach ((json_t *)value, key, member) {
		g_string_append(out, out->len > 1 ? ", " : "");
		append_pair(out, KEYS(key), 0, member);
	}
	for (size_t i = 0; i < json_array_size(value); i++) {
		g_autofree char *element = toml_format(json_array_get(value, i));
		g_string_append_printf(out, "%s%s", i ? ", " : "", element);
	}
	return g_string_free(g_string_append(out, json_is_array(value) ? "]" : "}"), false);
}

/* How many keys the entry's path and `path` begin with in common. */
static size_t keys_shared(const TomlEntry *entry, const char *const *path)
{
	size_t count = 0;
	while (path[count] && text_equal(path[count], entry->path[count]))
		count++;
	return count;
}

static const char *line_ending(const GString *text)
{
	return strstr(text->str, "\r\n") ? "\r\n" : "\n";
}

static void insert_line(GString *text, size_t at, const char *line)
{
	bool mid_line = at > 0 && text->str[at - 1] != '\n';
	g_autofree char *whole = g_strconcat(mid_line ? line_ending(text) : "", line, line_ending(text), NULL);
	g_string_insert(text, (gssize)at, whole);
}

static void append_table(GString *text, const char *const *path, size_t depth)
{
	g_autoptr(GString) header = g_string_new("[");
	append_keys(header, path, 0, depth);
	if (text->len > 0)
		insert_line(text, text->len, "");
	insert_line(text, text->len, g_string_append(header, "]")->str);
}

static void write_pair(GString *text, const Toml *toml, const char *const *path, const json_t *value)
{
	size_t depth = strings_count((char **)path) - 1;
	const TomlEntry *holder = NULL;  /* the key itself, or else the innermost inline table around it */
	const TomlEntry *sibling = NULL; /* the last line that belongs to the key's table */
	EACH (TomlEntry, entry, toml->entries) {
		size_t shared = keys_shared(entry, path);
		if (!holder && entry->value && !entry->path[shared])
			holder = entry;
		if (!entry->in_inline_table && shared >= depth && entry->base <= depth)
			sibling = entry;
	}
	size_t held = holder ? strings_count(holder->path) : 0;
	g_autoptr(GString) pair = g_string_new(NULL);
	if (holder && held > depth) {
		g_autofree char *formatted = toml_format(value);
		g_string_erase(text, (gssize)holder->value_start, (gssize)(holder->value_end - holder->value_start));
		g_string_insert(text, (gssize)holder->value_start, formatted);
	} else if (holder && json_is_object(holder->value)) {
		size_t at = holder->value_start + 1;
		append_pair(pair, path, held, value);
		g_string_append(pair, json_object_size(holder->value) ? ", " : "");
		g_string_insert(text, (gssize)(at + strspn(text->str + at, " \t")), pair->str);
	} else if (sibling || depth == 0) {
		append_pair(pair, path, sibling ? sibling->base : 0, value);
		insert_line(text, sibling ? sibling->end : 0, pair->str);
	} else {
		append_pair(pair, path, depth, value);
		append_table(text, path, depth);
		insert_line(text, text->len, pair->str);
	}
}

bool toml_set(GString *text, const char *name, const char *const *path, const json_t *value, GError **error)
{
	g_autoptr(Toml) before = toml_parse(text, name, error);
	if (!before)
		return false;
	write_pair(text, before, path, value);
	g_autoptr(Toml) after = toml_parse(text, name, NULL);
	const json_t *written = after ? after->root : NULL;
	EACH_STRING (key, path)
		written = json_object_get(written, key);
	g_autoptr(GString) keys = g_string_new(NULL);
	append_keys(keys, path, 0, strings_count((char **)path));
	return written || fail(error, EXIT_USAGE, "bad-settings",
	                       "%s: cannot set %s, because a key on that path is of another type. Correct that key.",
	                       name, keys->str);
}

static const TomlEntry *last_within(const Toml *toml, const char *const *path)
{
	const TomlEntry *last = NULL;
	EACH (TomlEntry, entry, toml->entries)
		if (!path[keys_shared(entry, path)])
			last = entry;
	return last;
}

/* A header takes the blank line above it along, as append_table() wrote one. */
static void cut(GString *text, const TomlEntry *entry)
{
	size_t start = entry->start;
	const char *ending = line_ending(text);
	size_t width = strlen(ending);
	if (!entry->value && start > width && text->str[start - width - 1] == '\n' &&
	    strncmp(text->str + start - width, ending, width) == 0)
		start -= width;
	g_string_erase(text, (gssize)start, (gssize)(entry->end - start));
}

bool toml_remove(GString *text, const char *name, const char *const *path, GError **error)
{
	for (;;) {
		g_autoptr(Toml) toml = toml_parse(text, name, error);
		const TomlEntry *entry = toml ? last_within(toml, path) : NULL;
		if (!entry)
			return toml != NULL;
		cut(text, entry);
	}
}
