#include "output/failing_files.h"

#include "base/text.h"
#include "output/name_list.h"
#include "output/output.h"

#include <inttypes.h>

enum {
	PATH_MAX_BYTES = 1024,
	EXTENSION_MAX_BYTES = 6,
	LINE_MAX_PLACES = 8,
	STRETCH_MAX_PLACES = 10 * OUTPUT_MAX_NAMES,
};

/* What follows a path where a line is named: a.c:3, Maven's a.java:[3, a.ts(3,1), a.cs:line 3, Python's "a.py", line 3.
 */
static const char *const PLACES[] = { ":%d*", ":[%d*", "(%d*", ":line %d*", "\", line %d*", NULL };
static const char *const FOREIGN_PARTS[] = { "node_modules/", "site-packages/", "../", "://", "node:", NULL };

typedef struct {
	char *path;
	int64_t line;
} FilePlace;

struct FailingFiles {
	char *root; /* with a final slash, or NULL */
	GHashTable *found;
	GHashTable *places_in_tests; /* "PATH:LINE" */
	GArray *in_stretch;          /* FilePlace */
	bool stretch_fails;
};

static void file_place_clear(void *place)
{
	g_free(((FilePlace *)place)->path);
}

FailingFiles *failing_files_new(const char *project_root)
{
	FailingFiles *files = g_new0(FailingFiles, 1);
	files->root = text_is_empty(project_root) ? NULL : g_build_filename(project_root, "/", NULL);
	files->found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	files->places_in_tests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	files->in_stretch = g_array_new(false, false, sizeof(FilePlace));
	g_array_set_clear_func(files->in_stretch, file_place_clear);
	return files;
}

void failing_files_free(FailingFiles *files)
{
	g_hash_table_unref(files->found);
	g_hash_table_unref(files->places_in_tests);
	g_array_unref(files->in_stretch);
	g_free(files->root);
	g_free(files);
}

/* The part of `path` that is within the project, or NULL if it is none of the project's. */
static const char *own_path(const FailingFiles *files, const char *path)
{
	const char *in_project = files->root ? strstr(path, files->root) : NULL;
	if (in_project == path || (in_project && g_str_has_prefix(path, "file:")))
		path = in_project + strlen(files->root);
	if (g_str_has_prefix(path, "./"))
		path += strlen("./");
	if (!*path || (files->root && *path == '/'))
		return NULL;
	EACH_STRING (part, FOREIGN_PARTS) {
		if (strstr(path, part))
			return NULL;
	}
	return path;
}

static void add_bounded(GHashTable *set, const char *text)
{
	if (text && g_hash_table_size(set) < OUTPUT_MAX_NAMES)
		g_hash_table_add(set, g_strdup(text));
}

void failing_files_add(FailingFiles *files, const char *path)
{
	/* A runner may put the name of a sub-project in front. */
	const char *blank = strrchr(path, ' ');
	add_bounded(files->found, own_path(files, blank && strchr(blank, '/') ? blank + 1 : path));
}

static bool is_place(const char *text)
{
	g_autofree char *start = g_strndup(text, strlen("\", line 0"));
	ShapeMatch match;
	EACH_STRING (shape, PLACES) {
		if (shape_match(shape, start, &match))
			return true;
	}
	return false;
}

/* Where the path begins whose extension begins at `dot`. It may hold blanks if it begins with the project's root. */
static const char *path_start(const FailingFiles *files, const char *line, const char *dot)
{
	const char *earliest = dot - MIN(dot - line, PATH_MAX_BYTES), *start = dot;
	while (start > earliest && !strchr(" \t\"'`([<=", start[-1]))
		start--;
	const char *root = files->root ? g_strrstr_len(earliest, dot - earliest, files->root) : NULL;
	bool follows_root = root && root < start && !memchr(root, ':', (size_t)(dot - root));
	return follows_root ? root : start;
}

static void add_places(FailingFiles *files, const char *line)
{
	size_t count = 0;
	for (const char *dot = strchr(line, '.'); dot && count < LINE_MAX_PLACES; dot = strchr(dot + 1, '.')) {
		const char *end = dot + 1;
		while (g_ascii_isalpha(*end) && end - dot <= EXTENSION_MAX_BYTES)
			end++;
		if (end == dot + 1 || !*end || !strchr(":(\"", *end) || !is_place(end))
			continue;
		/* A call in quoted code, as in self.add(1), is no place. */
		if (*end == '(' && !g_str_has_prefix(end + strspn(end, "(0123456789,"), "): "))
			continue;
		count++;
		const char *start = path_start(files, line, dot);
		g_autofree char *whole = g_strndup(start, (size_t)(end - start));
		const char *path = own_path(files, whole), *digits = end + strcspn(end, "0123456789");
		if (path && files->in_stretch->len < STRETCH_MAX_PLACES) {
			FilePlace place = { g_strdup(path), shape_read_number(&digits) };
			g_array_append_val(files->in_stretch, place);
		}
	}
}

static void keep_place(FailingFiles *files, const FilePlace *place)
{
	add_bounded(files->found, place->path);
	if (!strstr(place->path, "test") && !strstr(place->path, "Test") && !strstr(place->path, "spec"))
		return;
	g_autofree char *text = g_strdup_printf("%s:%" PRId64, place->path, place->line);
	add_bounded(files->places_in_tests, text);
}

static void end_stretch(FailingFiles *files)
{
	for (guint i = 0; files->stretch_fails && i < files->in_stretch->len; i++)
		keep_place(files, &g_array_index(files->in_stretch, FilePlace, i));
	g_array_set_size(files->in_stretch, 0);
	files->stretch_fails = false;
}

void failing_files_add_line(FailingFiles *files, const Line *line)
{
	bool shows_failure = line->meaning & (LINE_NAMES | LINE_BROKE | LINE_BUILD_ERROR);
	/* `go test -v` announces each subtest, between a failure's message and its verdict. */
	bool is_calm = line->meaning & LINE_NOISE && !(line->meaning & LINE_VERBOSE && line->meaning & LINE_QUOTES);
	if (!shows_failure && (is_calm || line->meaning & LINE_CLOSES)) {
		end_stretch(files);
		return;
	}
	files->stretch_fails |= shows_failure;
	if (!strstr(line->text, "warning: ") && !strstr(line->text, "Warning: "))
		add_places(files, line->text);
}

static void add_to_list(GStrv *list, GHashTable *set)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new();
	GHashTableIter entries;
	g_hash_table_iter_init(&entries, set);
	for (void *text; g_hash_table_iter_next(&entries, &text, NULL);)
		g_ptr_array_add(texts, text);
	name_list_add_new(list, texts);
}

void failing_files_finish(FailingFiles *files, GStrv *list)
{
	end_stretch(files);
	add_to_list(list, files->found);
}

char *failing_files_places_in_tests(const FailingFiles *files)
{
	g_auto(GStrv) places = NULL;
	add_to_list(&places, files->places_in_tests);
	return places ? g_strjoinv(" ", places) : NULL;
}
