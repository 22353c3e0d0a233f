/* The dialects of prd.json and tasks.yaml. */
#include "base/text.h"
#include "contract/contract.h"
#include "lists/list.h"
#include "lists/words.h"

enum {
	MAX_ENTRIES = 5 * CONTRACT_MAX_TASKS, /* done ones included */
	MAX_NESTING = 4,
	MAX_KEY_BYTES = 40,
};

/* Names are compared in lower case, by their letters and digits alone. In a list of names, the first wins. */
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define LIST_KEYS NAMES("userstories", "stories", "tasks", "features", "items", "backlog", "todos", "todo", "issues")
#define GROUP_KEYS NAMES("phases", "epics", "milestones", "sprints", "groups", "categories", "sections", "waves")
#define ID_KEYS NAMES("id", "storyid", "taskid", "featureid", "key")
#define TITLE_KEYS                                                                                                     \
	NAMES("title", "name", "task", "feature", "story", "summary", "subject", "description", "text", "content")
#define DONE_KEYS                                                                                                      \
	NAMES("passes", "passed", "passing", "complete", "completed", "done", "isdone", "iscomplete", "iscompleted")
#define STATUS_KEYS NAMES("status", "state")
#define ASIDE_KEYS NAMES("skip", "skipped", "blocked", "cancelled", "canceled", "deferred", "wontdo", "wontfix")
#define CRITERIA_KEYS                                                                                                  \
	NAMES("acceptancecriteria", "acceptance", "criteria", "steps", "successcriteria", "definitionofdone",          \
	      "subtasks", "tasks")
#define AFTER_KEYS NAMES("dependson", "dependencies", "depends", "deps", "blockedby")
#define COMMAND_KEYS                                                                                                   \
	NAMES("verifycommand", "verifycommands", "verificationcommand", "verificationcommands", "validationcommand",   \
	      "validationcommands", "testcommand", "testcommands", "checkcommand")
/* These hold commands in some lists, and sentences in others. */
#define CHECK_KEYS NAMES("verification", "verify", "validation", "checks", "check", "qualitygates", "qualitychecks")

#define TRUE_WORDS NAMES("true", "yes", "1")
#define DONE_WORDS NAMES("passed", "passing", "pass", "complete", "completed", "done", "closed", "finished")

static const struct {
	const char *const *words;
	double rank;
} PRIORITIES[] = {
	{ NAMES("critical", "blocker", "urgent", "highest"), 0 },
	{ NAMES("high", "must", "musthave"), 1 },
	{ NAMES("medium", "med", "normal", "should", "shouldhave"), 2 },
	{ NAMES("low", "could", "couldhave", "nicetohave"), 3 },
	{ NAMES("lowest", "optional"), 4 },
};

static int rank_among(const char *name, const char *const *names)
{
	char plain[MAX_KEY_BYTES];
	size_t length = 0;
	for (; name && *name && length < sizeof plain - 1; name++)
		if (g_ascii_isalnum(*name))
			plain[length++] = g_ascii_tolower(*name);
	plain[length] = '\0';
	for (int i = 0; names[i]; i++)
		if (g_str_equal(plain, names[i]))
			return i;
	return -1;
}

static bool is_among(const char *name, const char *const *names)
{
	return rank_among(name, names) >= 0;
}

/* A scalar as text; NULL for a blank one, and for anything else. */
static char *text_of(const json_t *value)
{
	if (json_is_number(value) || json_is_boolean(value))
		return json_format(value, 0);
	g_autofree char *text = json_is_string(value) ? g_strstrip(g_strdup(json_string_value(value))) : NULL;
	return text_is_empty(text) ? NULL : g_steal_pointer(&text);
}

static bool is_text(const json_t *value)
{
	g_autofree char *text = text_of(value);
	return text != NULL;
}

/* The member that passes `test` and whose key comes first in `keys`, or NULL. */
static const json_t *find_member(const json_t *object, const char *const *keys, bool (*test)(const json_t *))
{
	const json_t *best = NULL;
	int best_rank = G_MAXINT;
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, key, value) {
		int rank = rank_among(key, keys);
		if (rank >= 0 && rank < best_rank && test(value)) {
			best = value;
			best_rank = rank;
		}
	}
	return best;
}

static char *find_text(const json_t *object, const char *const *keys)
{
	return text_of(find_member(object, keys, is_text));
}

static bool says(const json_t *value, const char *const *words)
{
	g_autofree char *text = text_of(value);
	return is_among(text, words);
}

/* The texts in a value: its own, its elements', or of an object the first of `keys`, else all its members'. */
static void collect(const json_t *value, const char *const *keys, GPtrArray *texts)
{
	char *text = json_is_object(value) ? find_text(value, keys) : text_of(value);
	if (text) {
		g_ptr_array_add(texts, text);
		return;
	}
	for (size_t i = 0; i < json_array_size(value); i++)
		collect(json_array_get(value, i), keys, texts);
	const char *key = NULL;
	json_t *member = NULL;
	json_object_foreach ((json_t *)value, key, member)
		if (!json_is_boolean(member) && !is_among(key, NAMES("type", "method")))
			collect(member, keys, texts);
}

/* What is no command goes to `sentences`, if that is not NULL. */
static void collect_checks(const char *key, const json_t *value, GPtrArray *checks, GPtrArray *sentences)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	if (!json_is_boolean(value))
		collect(value, NAMES("command", "cmd", "run", "script"), texts);
	EACH (char, text, texts) {
		size_t length = strlen(text);
		bool in_ticks = length > 2 && *text == '`' && strchr(text + 1, '`') == text + length - 1;
		if (is_among(text, NAMES("none", "na", "manual")))
			continue;
		if (in_ticks)
			g_ptr_array_add(checks, g_strndup(text + 1, length - 2));
		else if (is_among(key, COMMAND_KEYS) || words_are_command(text))
			g_ptr_array_add(checks, g_strdup(text));
		else if (sentences)
			g_ptr_array_add(sentences, g_strdup(text));
	}
}

/* A criterion or a subtask that is an object. Task Master calls subtask 2 of task 5 "5.2". */
static void read_step(Entry *entry, const json_t *step, const json_t *title)
{
	const json_t *about = find_member(step, NAMES("description"), is_text);
	g_autofree char *name = text_of(title), *more = about == title ? NULL : text_of(about);
	g_ptr_array_add(entry->criteria, g_strjoin(": ", name, more, NULL));
	char *label = find_text(step, ID_KEYS);
	if (label && entry->label)
		g_ptr_array_add(entry->step_labels, g_strjoin(".", entry->label, label, NULL));
	if (label && strspn(label, G_CSET_DIGITS) < strlen(label))
		g_ptr_array_add(entry->step_labels, g_steal_pointer(&label));
	g_free(label);
}

static void read_criteria(Entry *entry, const json_t *value)
{
	if (!json_is_array(value))
		collect(value, TITLE_KEYS, entry->criteria);
	for (size_t i = 0; i < json_array_size(value); i++) {
		const json_t *step = json_array_get(value, i), *title = find_member(step, TITLE_KEYS, is_text);
		if (title)
			read_step(entry, step, title);
		else
			collect(step, TITLE_KEYS, entry->criteria);
		collect_checks(*COMMAND_KEYS, find_member(step, COMMAND_KEYS, is_text), entry->checks, NULL);
	}
}

/* A scope holds paths, so a glob stands for its folder. */
static void read_scope(Entry *entry, const json_t *value)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	collect(value, NAMES("path"), paths);
	EACH (char, path, paths) {
		char *star = strchr(path, '*');
		if (star)
			*star = '\0';
		g_ptr_array_add(entry->scope, star ? g_path_get_dirname(path) : g_strdup(path));
	}
}

static void read_priority(Entry *entry, const json_t *value)
{
	g_autofree char *text = text_of(value);
	if (!text)
		return;
	const char *digits = text + (g_ascii_tolower(*text) == 'p');
	if (g_ascii_isdigit(digits[*digits == '-']))
		entry->priority = g_ascii_strtod(digits, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(PRIORITIES); i++)
		if (is_among(text, PRIORITIES[i].words))
			entry->priority = PRIORITIES[i].rank;
}

/* A member of no known meaning may still tell the worker something: notes, files, details. */
static void read_detail(Entry *entry, const char *key, const json_t *value)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	if (!json_is_boolean(value) && !json_is_number(value))
		collect(value, TITLE_KEYS, texts);
	if (texts->len == 0)
		return;
	g_ptr_array_add(texts, NULL);
	g_autofree char *joined = g_strjoinv("; ", (GStrv)texts->pdata);
	bool plain = is_among(key, NAMES("description"));
	g_string_append_printf(entry->detail, "%s%s%s\n", plain ? "" : key, plain ? "" : ": ", joined);
}

static void read_member(Entry *entry, const char *key, const json_t *value)
{
	entry->has_flag |= is_among(key, DONE_KEYS) || is_among(key, STATUS_KEYS);
	if (is_among(key, DONE_KEYS)) {
		entry->done |= says(value, TRUE_WORDS);
	} else if (is_among(key, STATUS_KEYS)) {
		entry->done |= says(value, DONE_WORDS);
		entry->set_aside |= says(value, ASIDE_KEYS);
	} else if (is_among(key, ASIDE_KEYS)) {
		entry->set_aside |= says(value, TRUE_WORDS);
	} else if (is_among(key, CRITERIA_KEYS)) {
		read_criteria(entry, value);
	} else if (is_among(key, AFTER_KEYS)) {
		collect(value, ID_KEYS, entry->after);
	} else if (is_among(key, COMMAND_KEYS) || is_among(key, CHECK_KEYS)) {
		collect_checks(key, value, entry->checks, entry->criteria);
	} else if (is_among(key, NAMES("priority"))) {
		read_priority(entry, value);
	} else if (is_among(key, NAMES("allowedpaths"))) {
		read_scope(entry, value);
	} else {
		read_detail(entry, key, value);
	}
}

static bool read_entry(TaskList *list, const json_t *value, const char *fallback_label, GError **error)
{
	const json_t *id = find_member(value, ID_KEYS, is_text);
	const json_t *title = json_is_object(value) ? find_member(value, TITLE_KEYS, is_text) : value;
	g_autofree char *label = id ? text_of(id) : g_strdup(fallback_label), *text = text_of(title);
	if (!text)
		return fail(error, EXIT_USAGE, "bad-list",
		            "%s: entry %u%s%s has no text to say what is to be done. Give it a title or a description.",
		            list->name, list->entries->len + 1, label ? ", " : "", label ? label : "");
	if (list->entries->len == MAX_ENTRIES)
		return fail(error, EXIT_USAGE, "too-large",
		            "%s has over %d entries, and a goal at most %d tasks. Split it.", list->name, MAX_ENTRIES,
		            CONTRACT_MAX_TASKS);
	Entry *entry = list_add_entry(list, label, text);
	const char *key = NULL;
	json_t *member = NULL;
	json_object_foreach ((json_t *)value, key, member)
		if (member != id && member != title)
			read_member(entry, key, member);
	return true;
}

/* An array of objects, or objects by their ids. */
static bool holds_objects(const json_t *value)
{
	const json_t *first = json_object_iter_value(json_object_iter((json_t *)value));
	return json_is_object(json_array_get(value, 0)) || find_member(first, TITLE_KEYS, is_text);
}

static bool holds_anything(const json_t *value)
{
	return json_array_size(value) > 0;
}

typedef struct {
	int depth;
	bool among_groups;
} Level;

static const json_t *find_elements(const json_t *object, Level *level)
{
	const json_t *entries = find_member(object, LIST_KEYS, holds_objects);
	const json_t *groups = entries ? NULL : find_member(object, GROUP_KEYS, holds_objects);
	level->among_groups = groups != NULL;
	if (entries || groups)
		return entries ? entries : groups;
	return find_member(object, LIST_KEYS, holds_anything);
}

static bool read_elements(TaskList *list, const json_t *elements, Level level, GError **error);

/* An element with a list of its own is a group, such as a phase, unless it is a story whose tasks are its steps. */
static bool is_group(const json_t *element, bool among_groups)
{
	const char *const *marks_of_story = NAMES("acceptancecriteria", "acceptance", "criteria");
	if (!find_member(element, LIST_KEYS, among_groups ? holds_anything : holds_objects) &&
	    !find_member(element, GROUP_KEYS, holds_objects))
		return false;
	if (among_groups || find_member(element, NAMES("userstories", "stories"), holds_objects))
		return true;
	return !find_member(element, DONE_KEYS, is_text) && !find_member(element, STATUS_KEYS, is_text) &&
	       !find_member(element, marks_of_story, holds_anything);
}

static bool read_group(TaskList *list, const json_t *group, int depth, GError **error)
{
	unsigned first = list->entries->len;
	Level level = { depth + 1 };
	const json_t *elements = find_elements(group, &level);
	if (!read_elements(list, elements, level, error))
		return false;
	g_autofree char *title = find_text(group, TITLE_KEYS), *command = find_text(group, COMMAND_KEYS);
	if (command && !list->remarks)
		list_remark(list, "warning: the command of a whole phase is not run unless --check names it: %s",
		            command);
	bool done = says(find_member(group, DONE_KEYS, is_text), TRUE_WORDS) ||
	            says(find_member(group, STATUS_KEYS, is_text), DONE_WORDS);
	for (unsigned i = first; i < list->entries->len; i++) {
		Entry *entry = list->entries->pdata[i];
		entry->done |= done && !entry->has_flag;
		list_add_context(entry, "Section", title);
	}
	return true;
}

static bool read_element(TaskList *list, const json_t *element, const char *label, Level level, GError **error)
{
	if (json_is_null(element))
		return true;
	if (level.depth < MAX_NESTING && is_group(element, level.among_groups))
		return read_group(list, element, level.depth, error);
	return read_entry(list, element, label, error);
}

static bool read_elements(TaskList *list, const json_t *elements, Level level, GError **error)
{
	for (size_t i = 0; i < json_array_size(elements); i++)
		if (!read_element(list, json_array_get(elements, i), NULL, level, error))
			return false;
	const char *key = NULL;
	json_t *element = NULL;
	json_object_foreach ((json_t *)elements, key, element)
		if (!read_element(list, element, key, level, error))
			return false;
	return true;
}

static void read_heading(TaskList *list, const json_t *object, const json_t *taken)
{
	if (!list->title)
		list->title = find_text(object, NAMES("title", "name", "project", "projectname", "feature"));
	if (!list->description)
		list->description = find_text(object, NAMES("description", "goal", "overview", "summary"));
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, key, value) {
		if (is_among(key, COMMAND_KEYS) || is_among(key, CHECK_KEYS))
			collect_checks(key, value, list->checks, NULL);
		if (value != taken && is_among(key, LIST_KEYS) && holds_objects(value))
			list_remark(list, "warning: %s has a second list, \"%s\", which is left out", list->name, key);
	}
}

/* The list is in `object`, or in an object that it wraps. */
static bool read_container(TaskList *list, const json_t *object, int depth, GError **error)
{
	Level level = { depth };
	const json_t *elements = find_elements(object, &level);
	if (list->entries->len == 0 && (depth == 0 || elements))
		read_heading(list, object, elements);
	if (elements)
		return read_elements(list, elements, level, error);
	const char *key = NULL;
	json_t *inner = NULL;
	json_object_foreach ((json_t *)object, key, inner)
		if (depth < MAX_NESTING && json_is_object(inner) && !read_container(list, inner, depth + 1, error))
			return false;
	return true;
}

bool list_read_data(TaskList *list, const json_t *document, GError **error)
{
	return json_is_array(document) ? read_elements(list, document, (Level){ 0 }, error)
	                               : read_container(list, document, 0, error);
}
