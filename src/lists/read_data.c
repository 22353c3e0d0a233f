/* Lists in JSON or YAML of no fixed shape, such as prd.json and tasks.yaml; and Task Master's. */
#include "base/text.h"
#include "lists/fields.h"
#include "lists/formats.h"
#include "lists/input.h"

enum {
	MAX_NESTING = 4,
	SHOWN_TAGS = 8,
};

#define LIST_KEYS NAMES("userstories", "stories", "tasks", "features", "items", "backlog", "todos", "todo", "issues")
#define GROUP_KEYS NAMES("phases", "epics", "milestones", "sprints", "groups", "categories", "sections", "waves")

/* Where in the document an element is. */
typedef struct {
	int depth;
	bool among_groups;
	ListEntry *group;
} DataNesting;

/* An array of objects, or objects by their ids. */
static bool holds_objects(const json_t *value)
{
	const json_t *first = json_object_iter_value(json_object_iter((json_t *)value));
	return json_is_object(json_array_get(value, 0)) || field_find(first, TITLE_KEYS, field_has_text);
}

static bool holds_anything(const json_t *value)
{
	return json_array_size(value) > 0;
}

static const json_t *find_elements(const json_t *object, DataNesting *nesting)
{
	const json_t *elements = field_find(object, LIST_KEYS, holds_objects);
	if (elements)
		return elements;
	elements = field_find(object, GROUP_KEYS, holds_objects);
	nesting->among_groups = elements != NULL;
	return elements ? elements : field_find(object, LIST_KEYS, holds_anything);
}

static bool read_elements(const FieldReader *reader, const json_t *elements, DataNesting nesting, GError **error);

/* An element with a list of its own is a group, such as a phase, unless it is a story whose tasks are its steps. */
static bool is_group(const json_t *element, bool among_groups)
{
	if (!field_find(element, LIST_KEYS, among_groups ? holds_anything : holds_objects) &&
	    !field_find(element, GROUP_KEYS, holds_objects))
		return false;
	if (among_groups || field_find(element, NAMES("userstories", "stories"), holds_objects))
		return true;
	return !field_find(element, DONE_KEYS, field_has_text) && !field_find(element, STATUS_KEYS, field_has_text) &&
	       !field_find(element, NAMES("acceptancecriteria", "acceptance", "criteria"), holds_anything);
}

static bool read_group(const FieldReader *reader, const json_t *object, DataNesting outer, GError **error)
{
	TaskList *list = reader->list;
	g_autofree char *title = field_find_text(object, TITLE_KEYS), *command = field_find_text(object, COMMAND_KEYS);
	DataNesting nesting = { outer.depth + 1, .group = list_add_entry(list, NULL, title ? title : "") };
	nesting.group->state = ENTRY_GROUP;
	entry_set_parent(nesting.group, outer.group);
	unsigned first = list->entries->len;
	const json_t *elements = find_elements(object, &nesting);
	if (!read_elements(reader, elements, nesting, error))
		return false;

	const json_t *named = field_find(object, TITLE_KEYS, field_has_text);
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, key, value)
		if (value != elements && value != named && !field_is(key, STATUS_KEYS) && !field_is(key, ID_KEYS))
			field_describe(nesting.group->detail, key, value);
	if (command)
		list_remark(list, "warning: the command of a whole phase is not run unless --check names it: %s",
		            command);

	g_autofree char *status = field_find_text(object, STATUS_KEYS);
	EntryState state =
	        field_says(object, DONE_KEYS, NAMES("true", "yes", "1")) ? ENTRY_DONE : status_meaning(status);
	for (unsigned i = first; i < list->entries->len; i++) {
		ListEntry *entry = list->entries->pdata[i];
		if (entry->state == ENTRY_OPEN && (!entry->has_state || state == ENTRY_DROPPED))
			entry->state = state;
	}
	return true;
}

static bool read_element(const FieldReader *reader, const json_t *element, const char *label, DataNesting nesting,
                         GError **error)
{
	if (json_is_null(element))
		return true;
	if (nesting.depth < MAX_NESTING && is_group(element, nesting.among_groups))
		return read_group(reader, element, nesting, error);
	ListEntry *entry = fields_read_entry(reader, element, label, error);
	if (entry)
		entry_set_parent(entry, nesting.group);
	return entry != NULL;
}

static bool read_elements(const FieldReader *reader, const json_t *elements, DataNesting nesting, GError **error)
{
	EACH_JSON (element, elements)
		if (!read_element(reader, element, NULL, nesting, error))
			return false;
	const char *key = NULL;
	json_t *member = NULL;
	json_object_foreach ((json_t *)elements, key, member)
		if (!read_element(reader, member, key, nesting, error))
			return false;
	return true;
}

/* What stands beside the list, which is `taken`; or beside the object that wraps it, if that is NULL. */
static void read_heading(TaskList *list, const json_t *object, const json_t *taken)
{
	const json_t *title =
	        field_find(object, NAMES("title", "name", "project", "projectname", "feature"), field_has_text);
	const json_t *branch = field_find(object, NAMES("branchname", "branch"), field_has_text);
	if (!list->title)
		list->title = field_text(title);
	if (!list->description)
		list->description = field_find_text(object, NAMES("description", "goal", "overview", "summary"));
	if (!list->branch)
		list->branch = field_text(branch);
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, key, value) {
		if (value == taken || value == title || value == branch || (!taken && json_is_object(value)))
			continue;
		if (field_is(key, COMMAND_KEYS) || field_is(key, CHECK_KEYS))
			field_collect_checks(key, value, list->checks, NULL);
		if (field_is(key, LIST_KEYS) && holds_objects(value))
			list_remark(list, "warning: %s has a second list, \"%s\", which is left out", list->name, key);
		else if (!field_is(key, COMMAND_KEYS) && !field_is(key, STATUS_KEYS))
			field_describe(list->context, key, value);
	}
}

/* The list is in `object`, or in an object that it wraps. */
static bool read_container(const FieldReader *reader, const json_t *object, int depth, GError **error)
{
	DataNesting nesting = { depth };
	const json_t *elements = find_elements(object, &nesting);
	if (reader->list->entries->len == 0 && (depth == 0 || elements))
		read_heading(reader->list, object, elements);
	if (elements)
		return read_elements(reader, elements, nesting, error);
	const char *key = NULL;
	json_t *inner = NULL;
	json_object_foreach ((json_t *)object, key, inner)
		if (depth < MAX_NESTING && json_is_object(inner) && !read_container(reader, inner, depth + 1, error))
			return false;
	return true;
}

/* The first status in the document that is a plain word for "done", or NULL. The list's own tools will know that one.
 */
static const char *find_done_word(const json_t *value)
{
	const char *word = json_string_value(field_find(value, STATUS_KEYS, field_has_text));
	if (word && g_regex_match_simple("(?i)\\A(?:done|completed?|closed|passed)\\z", word, 0, 0))
		return word;
	EACH_JSON (element, value)
		if ((word = find_done_word(element)))
			return word;
	const char *key = NULL;
	json_t *member = NULL;
	json_object_foreach ((json_t *)value, key, member)
		if ((word = find_done_word(member)))
			return word;
	return NULL;
}

static bool read_value(TaskList *list, const Document *document, const json_t *value, GError **error)
{
	const char *done_word = find_done_word(value);
	FieldReader reader = { list, document, done_word ? done_word : "done", "pending" };
	bool read = json_is_array(value) ? read_elements(&reader, value, (DataNesting){ 0 }, error)
	                                 : read_container(&reader, value, 0, error);
	list_add_documents(list, list->context->str);
	LineSet unfinished = { 0 };
	EACH (const ListEntry, entry, list->entries) {
		bool has_open_step = false;
		EACH (const ListEntry, step, entry->steps)
			has_open_step |= step->has_state && step->state == ENTRY_OPEN;
		if (entry->state == ENTRY_DONE && has_open_step)
			line_set_add(&unfinished, entry->line);
	}
	list_warn(list, &unfinished, "tasks that are marked done are left out, though they have open subtasks");
	return read;
}

bool read_data(TaskList *list, const ListFile *file, GError **error)
{
	return read_value(list, file->document, file->document->root, error);
}

/* Task Master keeps a list for each tag, all with the same ids. Its older files have one list, and no tag. */
static GStrv find_tags(const json_t *root)
{
	g_autoptr(GStrvBuilder) tags = g_strv_builder_new();
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)root, key, value)
		if (json_is_array(json_object_get(value, "tasks")) &&
		    (json_object_get(value, "metadata") || g_str_equal(key, "master")))
			g_strv_builder_add(tags, key);
	return g_strv_builder_end(tags);
}

bool is_task_master(const ListFile *file)
{
	const json_t *root = file->document->root;
	g_auto(GStrv) tags = find_tags(root);
	return *tags || json_object_get(json_array_get(json_object_get(root, "tasks"), 0), "testStrategy");
}

bool read_task_master(TaskList *list, const ListFile *file, GError **error)
{
	const json_t *root = file->document->root;
	g_auto(GStrv) tags = find_tags(root);
	if (strings_count(tags) < 2)
		return read_data(list, file, error);
	g_autofree char *folder = g_path_get_dirname(file->path), *text = input_peek(folder, "../state.json");
	json_auto_t *state = text ? json_loads(text, 0, NULL) : NULL;
	const char *tag = json_get_string(state, "currentTag");
	if (!strings_contain(tags, tag))
		tag = strings_contain(tags, "master") ? "master" : tags[0];
	g_autofree char *named = strings_summary(tags, SHOWN_TAGS);
	list_remark(list, "Of its tags (%s), only \"%s\" is read; `task-master use-tag NAME` chooses another.", named,
	            tag);
	return read_value(list, file->document, json_object_get(root, tag), error);
}
