#include "agents/log_files.h"

#include "base/text.h"

#include <glob.h>

enum {
	PATTERNS_MAX = 64,
	FILES_MAX = 256,
	ID_MAX_BYTES = 64,
};

static bool is_plain_id(const char *id)
{
	return !text_is_empty(id) && !id[strspn(id, "0123456789abcdef-")] && strlen(id) <= ID_MAX_BYTES;
}

static void add_pattern(GStrv *patterns, const char *before, const char *id, const char *after)
{
	if (!is_plain_id(id))
		return;
	g_autofree char *pattern = g_strconcat(before, id, after, NULL);
	if (!strings_contain(*patterns, pattern))
		strings_add_bounded(patterns, pattern, PATTERNS_MAX);
}

void logs_watch(Logs *logs, const char *before, const char *id, const char *after)
{
	add_pattern(&logs->watched, before, id, after);
}

void logs_await(Logs *logs, const char *before, const char *id, const char *after)
{
	add_pattern(&logs->awaited, before, id, after);
}

static void lines_free(void *lines)
{
	lines_clear(lines);
	g_free(lines);
}

/* Whether the pattern matches any file. */
static bool find_files(Logs *logs, const char *pattern)
{
	g_autoptr(GString) whole = g_string_new(NULL);
	for (const char *at = logs->folder; *at; at++)
		g_string_append_printf(whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
	g_string_append_printf(whole, "/%s", pattern);
	glob_t matches = { 0 };
	bool found = glob(whole->str, 0, NULL, &matches) == 0;
	for (size_t i = 0; i < matches.gl_pathc && g_hash_table_size(logs->files) < FILES_MAX; i++)
		if (!g_hash_table_contains(logs->files, matches.gl_pathv[i]))
			g_hash_table_insert(logs->files, g_strdup(matches.gl_pathv[i]), g_new0(Lines, 1));
	globfree(&matches);
	return found;
}

bool logs_follow(Logs *logs, LineHandler handle, void *data)
{
	if (!logs->folder)
		return false;
	if (!logs->files)
		logs->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, lines_free);
	EACH_STRING (pattern, logs->watched)
		find_files(logs, pattern);
	g_auto(GStrv) awaited = g_steal_pointer(&logs->awaited);
	EACH_STRING (pattern, awaited)
		if (!find_files(logs, pattern))
			strings_add(&logs->awaited, pattern);

	bool grew = false;
	GHashTableIter files;
	g_hash_table_iter_init(&files, logs->files);
	for (void *path = NULL, *lines = NULL; g_hash_table_iter_next(&files, &path, &lines);) {
		logs->current = path;
		grew |= lines_follow(lines, path, handle, data);
	}
	logs->current = NULL;
	return grew;
}

void logs_clear(Logs *logs)
{
	g_clear_pointer(&logs->folder, g_free);
	g_clear_pointer(&logs->watched, g_strfreev);
	g_clear_pointer(&logs->awaited, g_strfreev);
	g_clear_pointer(&logs->files, g_hash_table_unref);
}
