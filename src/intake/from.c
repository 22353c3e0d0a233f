#include "intake/from.h"

#include "base/text.h"
#include "intake/paths.h"
#include "lists/input.h"
#include "lists/list_order.h"
#include "lists/words.h"

#define OMX_PROGRESS ".omx/progress.txt"

enum {
	MAX_SUMMARY_BYTES = 4000,
	MAX_LEDGER_NOTES = 1000,
	MAX_NAMED = 5,
};

static size_t count_open(const TaskList *list)
{
	size_t count = 0;
	EACH (const Entry, entry, list->entries)
		count += !entry->done;
	return count;
}

char *from_find_list(Request *request)
{
	if (request->options->from.value)
		return g_strdup(request->options->from.value);
	if (request->kind != REQUEST_SESSION || request->options->omx_list_is_spent)
		return NULL;
	g_autofree char *path = g_build_filename(request->root, OMX_LIST, NULL);
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	g_autoptr(TaskList) list = list_read(path, NULL);
	if (!list || count_open(list) > 0)
		return g_steal_pointer(&path);
	request_tell(request, OMX_LIST " has no open task, and is not imported.");
	return NULL;
}

static bool check_size(const TaskList *list, size_t count, GError **error)
{
	g_autoptr(GString) remarks = g_string_new(NULL);
	EACH_STRING (remark, list->remarks)
		g_string_append_printf(remarks, "\n%s", remark);
	if (list->entries->len == 0)
		return fail(error, EXIT_USAGE, "bad-list",
		            "%s holds no task. In Markdown, write checkboxes (- [ ] ...) or headings such as "
		            "\"## Task 1: ...\"; in JSON or YAML, an array, by itself or under userStories, stories, "
		            "features or tasks.%s",
		            list->name, remarks->str);
	if (count == 0)
		return fail(error, EXIT_USAGE, "no-open-task",
		            "%s has no open task: all its entries (%u) are marked done. Add one, or take them all "
		            "again with --include-done.%s",
		            list->name, list->entries->len, remarks->str);
	return count <= CONTRACT_MAX_TASKS ||
	       fail(error, EXIT_USAGE, "too-large", "%s has %zu tasks, and the limit is %d. Split the list.",
	            list->name, count, CONTRACT_MAX_TASKS);
}

/* In a script of several lines, any that fails must fail the check. */
static char *strict_command(const char *text)
{
	g_autofree char *script = g_strstrip(g_strdup(text));
	bool has_lines = g_regex_match_simple("(?<!\\\\)\\n", script, 0, 0);
	return g_strconcat(has_lines ? "set -e\n" : "", script, NULL);
}

static json_t *make_check_ids(Request *request, const Entry *entry, CheckSet *checks, GError **error)
{
	json_auto_t *ids = json_strings(request->goal_checks);
	EACH (const char, text, entry->checks) {
		g_autofree char *command = strict_command(text);
		const char *id = check_set_add(checks, command, request->folder, error);
		if (!id)
			return NULL;
		json_array_append_new(ids, json_string(id));
	}
	return json_array_size(ids) || check_set_require_goal_check(checks, error) ? json_incref(ids) : NULL;
}

static json_t *make_scope(const Request *request, const Entry *entry)
{
	json_t *scope = entry->scope->len ? json_array() : json_incref(json_object_get(request->scope, "allowed"));
	EACH (const char, path, entry->scope)
		json_array_append_new(scope, json_string(path));
	return scope;
}

static json_t *make_task(Request *request, const Planned *planned, CheckSet *checks, GError **error)
{
	const Entry *entry = planned->entry;
	json_t *check_ids = make_check_ids(request, entry, checks, error);
	if (!check_ids)
		return NULL;
	g_autofree char *deliverable = g_strchomp(g_strconcat(entry->title, "\n\n", entry->detail->str, NULL));
	json_t *criteria = json_array(), *after = json_array();
	EACH (const char, criterion, entry->criteria)
		json_array_append_new(criteria, json_string(criterion));
	EACH (const Planned, needed, planned->needs)
		json_array_append_new(after, json_string(needed->id));
	return json_pack("{ss so so so so so}", "id", planned->id, "deliverable", json_text(deliverable), "criteria",
	                 criteria, "depends_on", after, "scope", make_scope(request, entry), "predicate_ids",
	                 check_ids);
}

static void describe_goal(Request *request, const TaskList *list)
{
	g_autofree char *name = g_utf8_make_valid(request->list_path ? request->list_path : list->name, -1);
	g_autofree char *about = g_strjoin("\n\n", list->title ? list->title : "", list->description, NULL);
	g_autofree char *summary = text_clip(g_strstrip(about), MAX_SUMMARY_BYTES);
	request->objective =
	        g_strdup_printf("%s%sDeliver the tasks taken from %s, one at a time. Leave that list as it is: "
	                        "what is done is recorded elsewhere.",
	                        summary, *summary ? "\n\n" : "", name);
	g_autofree char *stem = g_path_get_basename(name);
	stem[strcspn(stem, ".")] = '\0';
	g_autofree char *fallback = words_slug(stem, SUGGESTED_ID_LENGTH, "tasks");
	const char *title = list->title ? list->title : "";
	if (g_regex_match_simple("(?i)^(?:tasks|prd|(?:implementation )?plan):", title, 0, 0))
		title = strchr(title, ':');
	request->suggested_id = words_slug(title, SUGGESTED_ID_LENGTH, fallback);
}

static void tell_of_list(Request *request, const TaskList *list, const GPtrArray *order)
{
	request_tell(request, "Tasks from %s: %u to do, %u left out as done.",
	             request->list_path ? request->list_path : list->name, order->len, list->entries->len - order->len);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	EACH (const Planned, planned, order)
		if (planned->entry->set_aside && !planned->entry->done)
			g_strv_builder_add(builder, planned->id);
	g_auto(GStrv) aside = g_strv_builder_end(builder);
	g_autofree char *named = strings_summary(aside, MAX_NAMED);
	if (*aside)
		request_tell(request, "warning: not done, so taken, though marked optional, skipped or blocked: %s",
		             named);
	EACH_STRING (remark, list->remarks)
		request_tell(request, "%s", remark);
	if (request->options->parallel.value > 1 && !((const Planned *)order->pdata[0])->entry->scope->len)
		request_tell(request,
		             "Tasks that may change the same files run one at a time. For --parallel, give each "
		             "its own paths: \"allowedPaths\" in the list, or a contract from `raphael design`.");
}

bool from_read_list(Request *request, const char *path, CheckSet *checks, GError **error)
{
	g_autoptr(TaskList) list = list_read(path, error);
	bool include_done = request->options->include_done.value;
	if (!list || !check_size(list, include_done ? list->entries->len : count_open(list), error))
		return false;
	g_autoptr(GPtrArray) order = list_order(list, include_done, REPAIR_TASK_ID, error);
	if (!order)
		return false;
	request->list_path = g_str_equal(path, "-") ? NULL : paths_find_in_project(path, request->root);
	if (!request->objective)
		describe_goal(request, list);
	tell_of_list(request, list, order);

	g_autoptr(GPtrArray) declared = g_ptr_array_new_with_free_func(g_free);
	EACH (const char, text, list->checks)
		g_ptr_array_add(declared, strict_command(text));
	g_ptr_array_add(declared, NULL);
	if (!check_set_add_goal_checks(checks, (GStrv)declared->pdata, error))
		return false;
	request->list_tasks = json_array();
	EACH (const Planned, planned, order)
		if (json_array_append_new(request->list_tasks, make_task(request, planned, checks, error)) != 0)
			return false;
	return true;
}

void from_read_progress(Request *request, const char *list_path)
{
	if (!list_path && request->kind != REQUEST_SESSION)
		return;
	g_autofree char *folder = list_path && !g_str_equal(list_path, "-") ? g_path_get_dirname(list_path) : NULL;
	g_autofree char *beside = folder ? input_peek(folder, "progress.txt") : NULL;
	g_autofree char *kept = input_peek(request->root, OMX_PROGRESS);
	g_autofree char *text = g_strjoin("\n", kept && !text_equal(kept, beside) ? kept : "", beside, NULL);
	g_autoptr(GPtrArray) lines = g_ptr_array_new();
	for (char *rest = text; rest;) {
		char *line = g_strstrip(strsep(&rest, "\r\n"));
		if (line[strspn(line, "-=")])
			g_ptr_array_add(lines, line);
	}
	if (lines->len == 0)
		return;
	unsigned count = MIN(lines->len, MAX_LEDGER_NOTES), dropped = lines->len - count;
	request_tell(request, "The ledger begins with the %slines of progress.txt (%u).", dropped ? "last " : "",
	             count);
	g_ptr_array_add(lines, NULL);
	request->ledger = g_strdupv((GStrv)lines->pdata + dropped);
}
