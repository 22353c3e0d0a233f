#include "lists/briefs.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "lists/input.h"

enum {
	MAX_TITLE_BYTES = 200,
	MAX_SHARED_BYTES = 3000, /* of the text that an entry gets from one section or parent */
	MAX_CONTEXT_BYTES = 12000,
	MAX_QUOTED_DOCUMENTS = 4,
	MAX_DOCUMENTS = 12,
};

/* Titles that ask for a failing test, and one that only speaks of failing tests. */
static const char *const FAILING_TESTS[] = {
	"(?i)\\b(?:write|add|create)\\b.*\\b(?:failing|red) (?:\\S+ ){0,3}(?:tests?|specs?)\\b",
	"(?i)^\\W*(?:\\S+ ){0,3}(?:an? )?failing tests? (?:for|of)\\b",
	"(?i)\\btests? first\\b",
	"^(?!.*\\bGREEN\\b).*\\bRED\\b",
	NULL,
};
static const char MENDS_TESTS[] = "(?i)\\b(?:fix|repair|mend|make|remove|investigate)\\b.*\\bfailing";
/* Said in a task that writes tests, or in its section. */
static const char WRITES_TESTS[] = "(?i)\\b(?:write|add|create)\\b.*\\b(?:tests?|specs?)\\b|\\btests? (?:for|of)\\b";
static const char MEANT_TO_FAIL[] = "(?i)\\bTDD\\b|\\btests? first\\b|\\bfailing tests\\b|"
                                    "\\b(?:must|should|will|they|expected to) (?:initially )?fail\\b";

static void add_paragraph(GString *out, const char *text)
{
	g_autofree char *trimmed = g_strchomp(g_strdup(text ? text + strspn(text, "\n") : ""));
	if (*trimmed)
		g_string_append_printf(out, "%s%s", out->len ? "\n\n" : "", trimmed);
}

static char *step_heading(const ListEntry *step)
{
	const char *start = step->state == ENTRY_DONE ? "Done already, so not to be done again: subtask" : "Subtask";
	return g_strdup_printf("%s%s%s: %s", start, step->label ? " " : "", step->label ? step->label : "",
	                       step->title);
}

/* An open step that is only a title is among the criteria already. */
static void add_steps(GString *out, const ListEntry *entry, EntryState state)
{
	EACH (const ListEntry, step, entry->steps) {
		if (step->state != state || (state == ENTRY_OPEN && !step->detail->len))
			continue;
		g_autofree char *heading = step_heading(step),
		                *text = g_strjoin("\n", heading, step->detail->str, NULL);
		add_paragraph(out, text);
	}
}

bool entry_brief_has_done_step(const char *brief, const ListEntry *step)
{
	g_autofree char *heading = step_heading(step);
	return strstr(brief, heading) != NULL;
}

static void add_outer(GString *out, const ListEntry *outer, size_t max_bytes)
{
	if (!*outer->title && !outer->detail->len)
		return;
	g_autofree char *title = text_preview(outer->title, MAX_TITLE_BYTES);
	g_autofree char *detail = text_clip(outer->detail->str, max_bytes);
	bool is_cut = outer->detail->len > max_bytes;
	g_autofree char *text = g_strdup_printf("%s: %s\n%s%s", outer->state == ENTRY_GROUP ? "Section" : "Part of",
	                                        title, detail, is_cut ? " [the list has the rest]" : "");
	add_paragraph(out, text);
}

char *entry_brief(const ListEntry *entry, size_t task_count)
{
	size_t shared_bytes = MIN(MAX_SHARED_BYTES, MIB / MAX(task_count, 1));
	GString *out = g_string_new(entry->title);
	add_paragraph(out, entry->detail->str);
	add_steps(out, entry, ENTRY_OPEN);
	add_steps(out, entry, ENTRY_DONE);
	add_paragraph(out, entry->attached);
	for (const ListEntry *outer = entry->parent; outer; outer = outer->parent)
		add_outer(out, outer, shared_bytes);
	return g_string_free(out, false);
}

static bool matches_early(const char *pattern, const char *text)
{
	g_autofree char *start = text_preview(text, MAX_SHARED_BYTES);
	return g_regex_match_simple(pattern, start, 0, 0);
}

bool entry_writes_failing_tests(const ListEntry *entry)
{
	if (entry->tests_first)
		return true;
	g_autofree char *title = text_preview(entry->title, 2 * MAX_TITLE_BYTES);
	if (!g_regex_match_simple("(?i:test|spec)|RED", title, 0, 0) || g_regex_match_simple(MENDS_TESTS, title, 0, 0))
		return false;
	EACH_STRING (pattern, FAILING_TESTS)
		if (g_regex_match_simple(pattern, title, 0, 0))
			return true;
	if (!g_regex_match_simple(WRITES_TESTS, title, 0, 0))
		return false;
	EACH (const char, criterion, entry->criteria)
		if (matches_early(MEANT_TO_FAIL, criterion))
			return true;
	for (const ListEntry *outer = entry; outer; outer = outer->parent)
		if (matches_early(MEANT_TO_FAIL, outer->title) || matches_early(MEANT_TO_FAIL, outer->detail->str))
			return true;
	return false;
}

typedef struct {
	const char *root;
	char *folder, *list_path; /* absolute and resolved */
	GStrv paths;              /* the same */
} Documents;

static void add_file(Documents *found, const char *path)
{
	bool is_ours = path_within(path, found->root) || path_within(path, found->folder);
	if (is_ours && !g_str_equal(path, found->list_path) && !strings_contain(found->paths, path) &&
	    strings_count(found->paths) < MAX_DOCUMENTS && g_file_test(path, G_FILE_TEST_IS_REGULAR))
		strings_add(&found->paths, path);
}

/* A name is tried from the list's folder, then from the project's root. A folder stands for each NAME/spec.md in it. */
static void find_document(Documents *found, const char *name)
{
	name += strspn(name, "/");
	g_autofree char *path = path_resolve(name, found->folder);
	if (!g_file_test(path, G_FILE_TEST_EXISTS) && strchr(name, '/')) {
		g_free(path);
		path = path_resolve(name, found->root);
	}
	add_file(found, path);
	g_auto(GStrv) inner = folder_list(path);
	EACH_STRING (each, inner) {
		g_autofree char *spec = g_build_filename(each, "spec.md", NULL), *resolved = path_resolve(spec, path);
		add_file(found, resolved);
	}
}

static int compare_lengths(const void *a, const void *b)
{
	size_t one = strlen(**(char **const *)a), other = strlen(**(char **const *)b);
	return (one > other) - (one < other);
}

/* The longest that a text may be, if each gets an equal share of the room and the short ones leave theirs to the rest.
 */
static size_t fair_share(char **texts, size_t count, size_t room)
{
	char **by_length[MAX_QUOTED_DOCUMENTS + 1];
	for (size_t i = 0; i < count; i++)
		by_length[i] = &texts[i];
	qsort((void *)by_length, count, sizeof *by_length, compare_lengths);
	for (size_t i = 0; i < count; i++) {
		size_t length = strlen(*by_length[i]);
		if (length > room / (count - i))
			return room / (count - i);
		room -= length;
	}
	return MAX_CONTEXT_BYTES;
}

static void quote(GString *out, const char *name, const char *text, size_t max_bytes)
{
	if (!text[strspn(text, " \n")])
		return;
	g_autofree char *start = text_clip(text, max_bytes);
	const char *extent = strlen(text) > max_bytes ? "The start of" : "From";
	g_autofree char *quoted = g_strdup_printf("%s %s:\n\n%s", extent, name, start + strspn(start, "\n"));
	add_paragraph(out, quoted);
}

char *list_brief(const TaskList *list, const char *root, const char *name, GStrv *documents)
{
	g_autofree char *here = g_get_current_dir(), *list_path = path_resolve(list->path, here);
	g_autofree char *folder = g_path_get_dirname(list_path);
	Documents found = { root, folder, list_path };
	EACH_STRING (named, list->documents)
		find_document(&found, named);
	g_auto(GStrv) paths = found.paths;
	g_auto(GStrv) texts = NULL;
	g_autofree char *own_text = g_strconcat(list->context->str, list->record->str, NULL);
	strings_add(&texts, own_text);
	EACH_STRING (path, paths) {
		g_autofree char *relative = path_relative_to(path, root);
		g_autofree char *shown = g_utf8_make_valid(relative ? relative : path, -1);
		strings_add(documents, shown);
		if (strings_count(texts) <= MAX_QUOTED_DOCUMENTS) {
			g_autofree char *text = input_unify_line_ends(input_peek("/", path));
			strings_add(&texts, text ? text : "");
		}
	}

	g_autoptr(GString) out = g_string_new(NULL);
	g_autofree char *all = strings_summary(*documents, MAX_DOCUMENTS);
	if (*all)
		g_string_printf(out, "The plan points to these files: %s.", all);
	size_t share = fair_share(texts, strings_count(texts), MAX_CONTEXT_BYTES);
	for (size_t i = 0; texts[i]; i++)
		quote(out, i ? (*documents)[i - 1] : name, texts[i], share);
	return out->len ? g_strdup(out->str) : NULL;
}
