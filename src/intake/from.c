#include "intake/from.h"

#include "base/text.h"
#include "intake/paths.h"
#include "lists/briefs.h"
#include "lists/identity.h"
#include "lists/input.h"
#include "lists/list.h"
#include "lists/list_order.h"
#include "lists/words.h"

#define OMX_PROGRESS ".omx/progress.txt"

enum {
	MAX_SUMMARY_BYTES = 4000,
	MAX_LEDGER_NOTES = 1000,
	MAX_NAMED = 5,
	SHOWN_TASKS = 3,
	SHOWN_TITLE_BYTES = 80,
};

char *from_find_list(Request *request)
{
	if (request->options->from.value)
		return g_strdup(request->options->from.value);
	if (request->kind != REQUEST_SESSION || request->options->omx_list_is_spent)
		return NULL;
	g_autofree char *path = g_build_filename(request->root, OMX_LIST, NULL);
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	g_autoptr(TaskList) list = list_read(path, NULL, NULL);
	if (!list || list_count(list, ENTRY_OPEN) > 0)
		return g_steal_pointer(&path);
	request_tell(request, OMX_LIST " has no open task, and is not imported.");
	return NULL;
}

static bool check_size(const TaskList *list, GError **error)
{
	size_t open = list_count(list, ENTRY_OPEN), done = list_count(list, ENTRY_DONE);
	size_t dropped = list_count(list, ENTRY_DROPPED);
	g_autoptr(GString) remarks = g_string_new(NULL);
	EACH_STRING (remark, list->remarks)
		g_string_append_printf(remarks, "\n%s", remark);
	if (open + done + dropped == 0)
		return fail(
		        error, EXIT_USAGE, "bad-list",
		        "%s, read as %s, holds no task. In Markdown, write checkboxes (- [ ] ...) or headings such as "
		        "\"## Task 1: ...\" or \"## Phase 1\"; headings that have only a number need --from-format "
		        "phases. In JSON or YAML, write an array, by itself or under userStories, stories, features or "
		        "tasks. An epic is no task.%s",
		        list->name, list->format, remarks->str);
	if (open == 0)
		return fail(error, EXIT_USAGE, "no-open-task",
		            "%s, read as %s, has no open task: %zu marked done, %zu cancelled or deferred. Add one, or "
		            "take "
		            "the done ones again with --include-done.%s",
		            list->name, list->format, done, dropped, remarks->str);
	if (open > CONTRACT_MAX_TASKS)
		return fail(error, EXIT_USAGE, "too-large", "%s has %zu tasks, and the limit is %d. Split the list.",
		            list->name, open, CONTRACT_MAX_TASKS);
	return true;
}

static json_t *make_check_ids(Request *request, const ListEntry *entry, CheckSet *checks, GError **error)
{
	json_auto_t *ids = json_strings(request->goal_checks);
	EACH (const char, text, entry->checks) {
		g_autofree char *command = check_strict_command(text);
		const char *id = check_set_add(checks, command, request->folder, error);
		if (!id)
			return NULL;
		json_array_append_new(ids, json_string(id));
	}
	return json_array_size(ids) || check_set_require_goal_check(checks, error) ? json_incref(ids) : NULL;
}

static json_t *make_scope(const Request *request, const ListEntry *entry)
{
	json_t *scope = entry->scope->len ? json_array() : json_incref(json_object_get(request->scope, "allowed"));
	EACH (const char, path, entry->scope)
		json_array_append_new(scope, json_string(path));
	return scope;
}

static json_t *make_task(Request *request, const OrderedEntry *ordered, CheckSet *checks, GError **error)
{
	const ListEntry *entry = ordered->entry;
	json_t *check_ids = make_check_ids(request, entry, checks, error);
	if (!check_ids)
		return NULL;
	g_autofree char *deliverable = entry_brief(entry);
	json_t *criteria = json_array(), *after = json_array();
	EACH (const char, criterion, entry->criteria)
		json_array_append_new(criteria, json_string(criterion));
	EACH (const ListEntry, needed, ordered->needs)
		json_array_append_new(after, json_string(needed->id));
	return json_pack("{ss so so so so so}", "id", entry->id, "deliverable", json_text(deliverable), "criteria",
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
	size_t dropped = list_count(list, ENTRY_DROPPED);
	g_autofree char *also = dropped ? g_strdup_printf(", %zu as cancelled or deferred", dropped) : g_strdup("");
	request_tell(request, "Tasks from %s: %u to do, %zu left out as done%s.",
	             request->list_path ? request->list_path : list->name, order->len, list_count(list, ENTRY_DONE),
	             also);
	request_tell(request, "It is read as %s:", list->format);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	for (unsigned i = 0; i < order->len; i++) {
		const ListEntry *entry = ((const OrderedEntry *)order->pdata[i])->entry;
		g_autofree char *title = text_preview(entry->title, SHOWN_TITLE_BYTES);
		if (i < SHOWN_TASKS)
			request_tell(request, "  %u. %s", i + 1, title);
		if (entry->is_optional)
			g_strv_builder_add(builder, entry->id);
	}
	if (order->len > SHOWN_TASKS)
		request_tell(request, "  and %u more", order->len - SHOWN_TASKS);
	g_auto(GStrv) optional = g_strv_builder_end(builder);
	g_autofree char *named = strings_summary(optional, MAX_NAMED);
	if (*optional)
		request_tell(request, "warning: not done, so taken, though marked optional, skipped or blocked: %s",
		             named);
	EACH_STRING (remark, list->remarks)
		request_tell(request, "%s", remark);
	if (request->options->parallel.value > 1 && !((const OrderedEntry *)order->pdata[0])->entry->scope->len)
		request_tell(request,
		             "Tasks that may change the same files run one at a time. For --parallel, give each "
		             "its own paths: \"allowedPaths\" in the list, or a contract from `raphael design`.");
}

bool from_read_list(Request *request, const char *path, CheckSet *checks, GError **error)
{
	g_autoptr(TaskList) list = list_read(path, NULL, error);
	if (!list)
		return false;
	list_identify(list, REPAIR_TASK_ID, NULL);
	EACH (ListEntry, entry, list->entries)
		if (entry->state == ENTRY_DONE && request->options->include_done.value)
			entry->state = ENTRY_OPEN;
	if (!check_size(list, error))
		return false;
	g_autoptr(GPtrArray) order = list_order(list, error);
	if (!order)
		return false;
	request->list_path = g_str_equal(path, "-") ? NULL : paths_find_in_project(list->path, request->root);
	if (!request->objective)
		describe_goal(request, list);
	tell_of_list(request, list, order);

	g_autoptr(GPtrArray) declared = g_ptr_array_new_with_free_func(g_free);
	EACH (const char, text, list->checks)
		g_ptr_array_add(declared, check_strict_command(text));
	g_ptr_array_add(declared, NULL);
	if (!check_set_add_goal_checks(checks, (GStrv)declared->pdata, error))
		return false;
	request->list_tasks = json_array();
	EACH (const OrderedEntry, ordered, order)
		if (json_array_append_new(request->list_tasks, make_task(request, ordered, checks, error)) != 0)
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
