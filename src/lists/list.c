#include "lists/list.h"

#include "base/text.h"
#include "lists/formats.h"
#include "lists/input.h"
#include "lists/yaml_document.h"

typedef enum {
	SYNTAX_MARKDOWN,
	SYNTAX_DATA, /* JSON, JSON Lines or YAML */
	SYNTAX_SPRINT,
	SYNTAX_TABLE,
	SYNTAX_FOLDER,
} Syntax;

typedef struct {
	const char *id; /* for --from-format */
	const char *name;
	Syntax syntax;
	FormatTest *test; /* NULL takes any file of that syntax */
	FormatReader *read;
} ListFormat;

static const ListFormat FORMATS[] = {
	{ "backlog", "a Backlog.md task", SYNTAX_MARKDOWN, is_backlog_task, read_backlog_task },
	{ "bmad-story", "a BMAD story", SYNTAX_MARKDOWN, is_bmad_story, read_bmad_story },
	{ "spec-kit", "Spec Kit tasks", SYNTAX_MARKDOWN, is_spec_kit, read_spec_kit },
	{ "superpowers", "a Superpowers plan", SYNTAX_MARKDOWN, is_superpowers, read_task_headings },
	{ "headings", "a plan of Task headings", SYNTAX_MARKDOWN, has_task_headings, read_task_headings },
	{ "phases", "a plan of numbered phases", SYNTAX_MARKDOWN, is_phased, read_phases },
	{ "kiro", "Kiro tasks", SYNTAX_MARKDOWN, is_kiro, read_checklist },
	{ "openspec", "OpenSpec tasks", SYNTAX_MARKDOWN, is_openspec, read_checklist },
	{ "checklist", "a checklist", SYNTAX_MARKDOWN, NULL, read_checklist },
	{ "beads", "Beads issues", SYNTAX_DATA, is_beads, read_beads },
	{ "github", "GitHub issues", SYNTAX_DATA, is_github_issues, read_github_issues },
	{ "task-master", "Task Master tasks", SYNTAX_DATA, is_task_master, read_task_master },
	{ "data", "a list in JSON or YAML", SYNTAX_DATA, NULL, read_data },
	{ "bmad-sprint", "a BMAD sprint status", SYNTAX_SPRINT, NULL, read_sprint_status },
	{ "csv", "a tracker's CSV", SYNTAX_TABLE, NULL, read_tracker_csv },
	{ "backlog", "a Backlog.md folder", SYNTAX_FOLDER, NULL, read_backlog_folder },
};

/* What a folder stands for, if it has one of these in it. */
static const char *const LISTS_IN_FOLDER[] = { "tasks.md",   "issues.jsonl",     "sprint-status.yaml",
	                                       "tasks.json", "tasks/tasks.json", "tasks",
	                                       NULL };

/* What Spec Kit, Kiro and OpenSpec keep beside a tasks.md, to say what its tasks are for. */
static const char *const SPECIFICATIONS[] = {
	"spec.md", "plan.md", "requirements.md", "proposal.md", "design.md", NULL
};

static bool matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool looks_like_json(const ListFile *file)
{
	if (matches("(?i)\\.(?:jsonl?|ndjson)$", file->path))
		return true;
	return !matches("(?i)\\.ya?ml$", file->path) && matches("\\A\\s*+(?:\\{|\\[\\s*+[{\"\\]])", file->text);
}

static Syntax syntax_of(const ListFile *file)
{
	if (matches("(?i)\\.(?:md|mdx|markdown)$", file->path))
		return SYNTAX_MARKDOWN;
	if (matches("(?i)\\.[ct]sv$", file->path))
		return SYNTAX_TABLE;
	if (is_sprint_status(file))
		return SYNTAX_SPRINT;
	if (looks_like_json(file) || matches("(?i)\\.ya?ml$", file->path) ||
	    matches("(?m)^(?:(?:tasks|stories|user_?[sS]tories|features): *$|- (?:id|title): )", file->text))
		return SYNTAX_DATA;
	return is_tracker_csv(file) ? SYNTAX_TABLE : SYNTAX_MARKDOWN;
}

static Document *parse_data(const ListFile *file, const char *name, GError **error)
{
	if (!looks_like_json(file))
		return yaml_document_parse(file->text, name, error);
	bool has_lines = matches("\\A\\s*+\\{.*\\}[ \\t]*+\\n\\s*+[{<]", file->text);
	if (has_lines || (matches("(?i)\\.(?:jsonl|ndjson)$", file->path) && !matches("\\A\\s*+\\[", file->text)))
		return document_from_json_lines(file->text, name, error);
	return document_from_json(file->text, name, error);
}

static const ListFormat *find_named_format(const char *id, bool is_folder, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);
	for (const ListFormat *format = FORMATS; format < FORMATS + G_N_ELEMENTS(FORMATS); format++) {
		if ((format->syntax == SYNTAX_FOLDER) != is_folder)
			continue;
		if (g_str_equal(format->id, id))
			return format;
		g_string_append_printf(known, "%s%s", known->len ? ", " : "", format->id);
	}
	error_set(error, EXIT_USAGE, "bad-format", "--from-format \"%s\" is no format of a %s. Choose from: %s.", id,
	          is_folder ? "folder" : "file", known->str);
	return NULL;
}

static const ListFormat *tell_format(Syntax syntax, const ListFile *file)
{
	const ListFormat *format = FORMATS;
	while (format->syntax != syntax || (format->test && !format->test(file)))
		format++;
	return format;
}

char *list_locate(const char *path)
{
	EACH_STRING (name, LISTS_IN_FOLDER) {
		g_autofree char *inner = g_build_filename(path, name, NULL);
		if (g_file_test(inner, G_FILE_TEST_EXISTS))
			return g_steal_pointer(&inner);
	}
	return g_strdup(path);
}

/* They go before the documents that the text names, and count however the tasks are written. */
static void add_specifications(TaskList *list, const ListFile *file)
{
	if (!matches("(?i)tasks[^/]*\\.md$", file->path))
		return;
	g_auto(GStrv) named = g_steal_pointer(&list->documents);
	list->documents = g_strdupv((GStrv)SPECIFICATIONS);
	if (is_openspec(file))
		strings_add(&list->documents, "specs");
	EACH_STRING (name, named)
		strings_add(&list->documents, name);
}

static void drop_parts_of_dropped(TaskList *list)
{
	size_t count = 0;
	EACH (ListEntry, entry, list->entries) {
		const ListEntry *outer = entry->parent;
		while (outer && outer->state != ENTRY_DROPPED)
			outer = outer->parent;
		if (outer && entry->state == ENTRY_OPEN) {
			entry->state = ENTRY_DROPPED;
			count++;
		}
	}
	if (count)
		list_remark(list, "The open parts of cancelled or deferred entries are left out with them (%zu).",
		            count);
}

TaskList *list_read(const char *path, const char *format_id, GError **error)
{
	bool is_stdin = g_str_equal(path, "-");
	g_autofree char *found = is_stdin ? g_strdup(path) : list_locate(path);
	bool is_folder = !is_stdin && g_file_test(found, G_FILE_TEST_IS_DIR);
	const ListFormat *format = format_id ? find_named_format(format_id, is_folder, error) : NULL;
	if (format_id && !format)
		return NULL;
	g_autofree char *text = is_folder ? g_strdup("") : input_unify_line_ends(input_read_text(found, error));
	if (!text)
		return NULL;
	ListFile file = { found, text };
	Syntax syntax = SYNTAX_FOLDER;
	if (!is_folder)
		syntax = format ? format->syntax : syntax_of(&file);

	g_autoptr(TaskList) list = list_new(found);
	g_autoptr(Document) document = syntax == SYNTAX_DATA ? parse_data(&file, list->name, error) : NULL;
	g_autoptr(Outline) outline = syntax == SYNTAX_MARKDOWN ? outline_new(list, text, error) : NULL;
	if ((syntax == SYNTAX_DATA && !document) || (syntax == SYNTAX_MARKDOWN && !outline))
		return NULL;
	file.document = document;
	file.outline = outline;
	if (!format)
		format = tell_format(syntax, &file);
	list->has_fields = syntax == SYNTAX_DATA || syntax == SYNTAX_TABLE;
	list->format = format->name;
	list->format_id = format->id;
	if (!format->read(list, &file, error))
		return NULL;
	drop_parts_of_dropped(list);
	add_specifications(list, &file);
	return g_steal_pointer(&list);
}
