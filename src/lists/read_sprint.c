/* BMAD's sprint-status.yaml: the state of each story, whose text is in other files. */
#include "base/text.h"
#include "lists/fields.h"
#include "lists/formats.h"
#include "lists/input.h"
#include "lists/yaml_document.h"

enum {
	MAX_STORIES = 2000,
	MAX_STORY_BYTES = 32 * 1024,
};

#define STATUS_KEY "development_status"

/* From the folder of the list. */
static const char *const STORY_FOLDERS[] = { ".", "stories", "../stories", NULL };
static const char *const EPICS_FILES[] = { "../planning-artifacts/epics.md", "../project-planning-artifacts/epics.md",
	                                   "epics.md", "../epics.md", NULL };

bool is_sprint_status(const ListFile *file)
{
	return g_str_has_prefix(file->text, STATUS_KEY ":") || strstr(file->text, "\n" STATUS_KEY ":");
}

/* With all else blanked out: the rest is often no valid YAML, as in "story_location: {project-root}/stories". */
static char *status_section(const char *text)
{
	char *yaml = g_strdup(text);
	bool inside = false;
	for (char *line = yaml; *line;) {
		size_t length = strcspn(line, "\n");
		if (!strchr(" \t#\n", *line))
			inside = g_str_has_prefix(line, STATUS_KEY ":");
		if (!inside)
			memset(line, ' ', length);
		line += length + (line[length] == '\n');
	}
	return yaml;
}

static char *find_group(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static char *quote_file(const char *name, const char *text)
{
	g_autofree char *start = text_clip(text, MAX_STORY_BYTES);
	return g_strdup_printf("From %s (a path from the list's folder):\n\n%s", name, start);
}

/* A story that is drafted has a file of its own. Until then it is a section of the epics. */
static char *find_story(const char *folder, const char *key)
{
	EACH_STRING (place, STORY_FOLDERS) {
		g_autofree char *name = g_strdup_printf("%s/%s.md", place, key);
		g_autofree char *text = strchr(key, '/') ? NULL : input_unify_line_ends(input_peek(folder, name));
		if (text)
			return quote_file(name, text);
	}
	g_autofree char *number = find_group("^(?:story-)?(\\d+[-.]\\d+[a-z]?)\\b", key);
	if (!number)
		return NULL;
	g_autofree char *pattern =
	        g_strdup_printf("(?m)^(#{2,4} \\W*Story %s\\b.*+(?:\\n(?!#{1,4} \\W*(?:Story|Epic) ).*+)*+)",
	                        g_strdelimit(number, "-", '.'));
	EACH_STRING (name, EPICS_FILES) {
		g_autofree char *text = input_unify_line_ends(input_peek(folder, name));
		g_autofree char *section = text ? find_group(pattern, text) : NULL;
		if (section)
			return quote_file(name, section);
	}
	return NULL;
}

static ListEntry *read_story(const FieldReader *reader, const json_t *statuses, const char *key)
{
	g_autofree char *number = find_group("^(?:story-)?(\\d+[-.]\\d+[a-z]?)-.", key);
	g_autofree char *words =
	        g_strdelimit(g_strdup(number ? strstr(key, number) + strlen(number) + 1 : key), "-", ' ');
	g_autofree char *title = number ? g_strdup_printf("Story %s: %s", g_strdelimit(number, "-", '.'), words) : NULL;
	ListEntry *entry = list_add_entry(reader->list, key, title ? title : key);
	const json_t *value = json_object_get(statuses, key);
	const MemberPlace *place = document_place(reader->document, statuses, key);
	if (json_is_object(value)) {
		place = document_first_place(reader->document, value);
		fields_read_status(reader, entry, value, "status");
	} else {
		fields_read_status(reader, entry, statuses, key);
	}
	entry->line = place ? place->line : 0;
	return entry;
}

bool read_sprint_status(TaskList *list, const ListFile *file, GError **error)
{
	g_autofree char *yaml = status_section(file->text), *folder = g_path_get_dirname(file->path);
	g_autoptr(Document) document = yaml_document_parse(yaml, list->name, error);
	if (!document)
		return false;
	json_t *statuses = json_object_get(document->root, STATUS_KEY), *value = NULL;
	if (json_object_size(statuses) > MAX_STORIES)
		return fail(error, EXIT_USAGE, "too-large", "%s has over %d stories. Split it.", list->name,
		            MAX_STORIES);
	list->title = find_group("(?m)^project: *[\"']?([^\"'#\\n]*[^\"'#\\s])", file->text);
	FieldReader reader = { list, document, "done", "in-progress" };
	LineSet without_text = { 0 }, in_review = { 0 }, nested = { 0 };
	const char *key = NULL;
	json_object_foreach (statuses, key, value) {
		if (g_regex_match_simple("(?i)^epic\\b|retrospective$", key, 0, 0)) {
			const MemberPlace *place = document_first_place(document, value);
			if (json_is_object(value) || json_is_array(value))
				line_set_add(&nested, place ? place->line : 1);
			continue;
		}
		ListEntry *entry = read_story(&reader, statuses, key);
		entry->attached = find_story(folder, key);
		if (!entry->attached && entry->state == ENTRY_OPEN)
			line_set_add(&without_text, entry->line);
		if (field_is(json_string_value(value), NAMES("review")))
			line_set_add(&in_review, entry->line);
	}
	list_warn(list, &nested, "what is nested under an epic is not read; a story is a line \"1-2-name: backlog\"");
	list_warn(list, &without_text,
	          "stories with no file beside the list and no section in epics.md have only their names");
	list_warn(list, &in_review, "stories in review are taken as open");
	return true;
}
