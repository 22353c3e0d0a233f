#include "intake/list_tasks.h"

#include "base/path.h"
#include "base/text.h"
#include "intake/paths.h"
#include "lists/briefs.h"
#include "lists/identity.h"
#include "lists/list.h"
#include "lists/list_order.h"
#include "suspect/suspect.h"

enum {
	SHOWN_TASKS = 3,
	SHOWN_TITLE_BYTES = 80,
};

char *list_tasks_stored_path(const char *path, const char *root)
{
	if (g_str_equal(path, "-"))
		return NULL;
	g_autofree char *found = list_locate(path);
	char *inside = paths_find_in_project(found, root);
	if (inside)
		return inside;
	bool is_lasting = g_file_test(found, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR); /* as a pipe is not */
	return is_lasting ? g_canonicalize_filename(found, NULL) : NULL;
}

/* Ticks can change which format a file looks like, so one that has only been ticked is read as it was before. */
static TaskList *read_list(const char *path, const char *format, const State *earlier, GError **error)
{
	const ListSource *source = earlier ? &earlier->contract->list : NULL;
	if (!format && source && source->path && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		g_autoptr(TaskList) list = list_read(path, source->format, NULL);
		g_autofree char *digest = list ? list_digest(list) : NULL;
		if (digest && text_equal(digest, source->digest))
			return g_steal_pointer(&list);
	}
	return list_read(path, format, error);
}

TaskList *list_tasks_read(Request *request, const char *path, const State *earlier, GError **error)
{
	TaskList *list = read_list(path, request->options->from_format.value, earlier, error);
	if (!list)
		return NULL;
	g_autoptr(GHashTable) known_ids = g_hash_table_new(g_str_hash, g_str_equal);
	const GPtrArray *tasks = earlier ? earlier->contract->tasks : NULL;
	EACH (const Task, task, tasks)
		if (task->entry)
			g_hash_table_insert(known_ids, task->entry, task->id);
	list_identify(list, REPAIR_TASK_ID, known_ids);
	request->list_path = g_str_equal(path, "-") ? NULL : paths_find_in_project(list->path, request->root);
	request->list = json_object();
	g_autofree char *stored_path = list_tasks_stored_path(path, request->root), *digest = list_digest(list);
	if (stored_path)
		json_set_text(request->list, "path", stored_path);
	json_set_text(request->list, "format", list->format_id);
	json_set_text(request->list, "digest", digest);
	return list;
}

/* The first release kept no digests, so its tasks are compared by their first lines. */
bool list_task_is_same(const Task *task, const char *digest, const char *text)
{
	if (task->entry)
		return text_equal(task->entry, digest);
	size_t length = strcspn(text, "\n");
	return length == strcspn(task->deliverable, "\n") && strncmp(task->deliverable, text, length) == 0;
}

const Task *list_tasks_verified(const State *earlier, const ListEntry *entry)
{
	const Task *task = contract_task(earlier->contract, entry->id);
	if (!task || state_task(earlier, task)->status != TASK_VERIFIED)
		return NULL;
	return list_task_is_same(task, entry->digest, entry->title) ? task : NULL;
}

void list_tasks_ignore_ticks(Request *request, TaskList *list, const State *earlier)
{
	g_auto(GStrv) ticked = NULL;
	EACH (ListEntry, entry, list->entries) {
		const Task *task = contract_task(earlier->contract, entry->id);
		if (!task || list_tasks_verified(earlier, entry))
			continue;
		/* The same goes for subtasks, but for those that the goal already knew to be done. */
		EACH (ListEntry, step, entry->steps)
			if (step->state == ENTRY_DONE && !entry_brief_has_done_step(task->deliverable, step))
				step->state = ENTRY_OPEN;
		if (entry->state == ENTRY_DONE) {
			entry->state = ENTRY_OPEN;
			strings_add(&ticked, entry->id);
		}
	}
	g_autofree char *named = strings_summary(ticked, SHOWN_ITEMS);
	if (ticked)
		request_tell(request,
		             "warning: ticked, but not verified by goal %s as they are now, so still to do: %s. To "
		             "leave one "
		             "out, remove it from the list or mark it as cancelled.",
		             earlier->contract->goal_id, named);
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

static bool check_markable(const Request *request, const TaskList *list, GError **error)
{
	g_auto(GStrv) prohibited = json_to_strings(json_object_get(request->scope, "prohibited"));
	if (request->list_path && path_within_any(request->list_path, prohibited))
		return fail(
		        error, EXIT_USAGE, "conflicting-options",
		        "--mark-done writes to %s, which is prohibited. Leave --mark-done out, or narrow --prohibit.",
		        list->name);
	if (!json_object_get(request->list, "path"))
		return fail(error, EXIT_USAGE, "conflicting-options",
		            "--mark-done needs a list that is a file. Save it, and name it after --from.");
	EACH (const ListEntry, entry, list->entries) {
		if (entry->state != ENTRY_OPEN || entry->ticks->len)
			continue;
		g_autofree char *title = text_preview(entry->title, SHOWN_TITLE_BYTES);
		return fail(error, EXIT_USAGE, "conflicting-options",
		            "%s:%zu: --mark-done has nothing to tick for \"%s\". It sets a checkbox in Markdown, or a "
		            "flag or "
		            "a status in JSON or YAML. Give the entry one, or leave --mark-done out.",
		            list->name, MAX(entry->line, 1), title);
	}
	return true;
}

/* In a script of several lines, any that fails must fail the check. */
static char *strict_command(const char *text)
{
	g_autofree char *script = g_strstrip(g_strdup(text));
	bool has_lines = g_regex_match_simple("(?<!\\\\)\\n", script, 0, 0);
	return g_strconcat(has_lines ? "set -e\n" : "", script, NULL);
}

static json_t *make_check_ids(Request *request, const ListEntry *entry, CheckSet *checks, GError **error)
{
	json_auto_t *ids = json_strings(request->goal_checks);
	EACH (const char, text, entry->checks) {
		g_autofree char *command = strict_command(text);
		const char *id = check_set_add(checks, command, request_list_folder(request), error);
		if (!id)
			return NULL;
		json_array_append_new(ids, json_string(id));
	}
	if (json_array_size(ids) == 0 && !check_set_require_goal_check(checks, error))
		return NULL;
	return json_incref(ids);
}

static bool needs_disjoint_scopes(const Request *request)
{
	return request->options->parallel.value > 1 && !request->options->optimistic.value;
}

/* The files that a task names confine it only where that lets it run beside others. */
static json_t *make_scope(const Request *request, const ListEntry *entry)
{
	json_t *allowed = json_object_get(request->scope, "allowed");
	g_auto(GStrv) allowed_paths = json_to_strings(allowed);
	bool is_confined = entry->is_parallel && entry->paths->len > 0 && needs_disjoint_scopes(request);
	EACH (const char, path, entry->paths)
		is_confined &= path_within_any(path, allowed_paths) && !path_is_reserved(path);
	const GPtrArray *paths = is_confined ? entry->paths : entry->scope;
	if (paths->len == 0)
		return json_incref(allowed);
	json_t *scope = json_array();
	EACH (const char, path, paths)
		json_array_append_new(scope, json_string(path));
	return scope;
}

static json_t *make_task(Request *request, const OrderedEntry *ordered, size_t task_count, CheckSet *checks,
                         GError **error)
{
	const ListEntry *entry = ordered->entry;
	json_t *check_ids = make_check_ids(request, entry, checks, error);
	if (!check_ids)
		return NULL;
	g_autofree char *deliverable = entry_brief(entry, task_count);
	json_t *criteria = json_array(), *after = json_array();
	EACH (const char, criterion, entry->criteria)
		json_array_append_new(criteria, json_string(criterion));
	EACH (const ListEntry, needed, ordered->needs)
		json_array_append_new(after, json_string(needed->id));
	return json_pack("{ss so so so so so ss}", "id", entry->id, "deliverable", json_text(deliverable), "criteria",
	                 criteria, "depends_on", after, "scope", make_scope(request, entry), "predicate_ids", check_ids,
	                 "entry", entry->digest);
}

/* A sign that holds in any language. */
static bool names_only_tests(const ListEntry *entry)
{
	EACH (const char, path, entry->paths)
		if (!suspect_is_test_file(path))
			return false;
	return entry->paths->len > 0;
}

/* Tests may stay red only where a later task is there to turn them green. */
static void mark_tests_first(Request *request, const GPtrArray *order)
{
	size_t count = 0;
	bool has_later_work = false;
	for (unsigned i = order->len; i-- > 0;) {
		const ListEntry *entry = ((const OrderedEntry *)order->pdata[i])->entry;
		if (!entry_writes_failing_tests(entry) && !names_only_tests(entry)) {
			has_later_work = true;
		} else if (has_later_work) {
			json_object_set_new(json_array_get(request->list_tasks, i), "tests_first", json_true());
			count++;
		}
	}
	if (count)
		request_tell(
		        request,
		        "Tasks that write tests first may leave their own new tests failing (%zu). All tests must pass "
		        "at the end.",
		        count);
}

static void tell_of_tasks(Request *request, const TaskList *list, const GPtrArray *order, size_t verified)
{
	size_t dropped = list_count(list, ENTRY_DROPPED);
	g_autoptr(GString) also = g_string_new(NULL);
	if (verified)
		g_string_append_printf(also, ", %zu as verified earlier", verified);
	if (dropped)
		g_string_append_printf(also, ", %zu as cancelled or deferred", dropped);
	request_tell(request, "Tasks from %s: %u to do, %zu left out as done%s.",
	             request->list_path ? request->list_path : list->name, order->len,
	             list_count(list, ENTRY_DONE) - verified, also->str);
	request_tell(request, "It is read as %s:", list->format);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	for (unsigned i = 0; i < order->len; i++) {
		const ListEntry *entry = ((const OrderedEntry *)order->pdata[i])->entry;
		if (entry->is_optional)
			g_strv_builder_add(builder, entry->id);
		if (i >= SHOWN_TASKS)
			continue;
		g_autofree char *title = text_preview(entry->title, SHOWN_TITLE_BYTES);
		request_tell(request, "  - %s", title);
	}
	if (order->len > SHOWN_TASKS)
		request_tell(request, "  and %u more", order->len - SHOWN_TASKS);
	g_auto(GStrv) optional = g_strv_builder_end(builder);
	g_autofree char *named = strings_summary(optional, SHOWN_ITEMS);
	if (*optional)
		request_tell(request, "warning: not done, so taken, though marked optional, skipped or blocked: %s",
		             named);
	EACH_STRING (remark, list->remarks)
		request_tell(request, "%s", remark);
}

static void tell_of_parallel_work(Request *request, const GPtrArray *order)
{
	if (!needs_disjoint_scopes(request))
		return;
	bool has_scope = false, has_paths = false;
	EACH (const OrderedEntry, ordered, order) {
		has_scope |= ordered->entry->scope->len > 0;
		has_paths |= ordered->entry->is_parallel && ordered->entry->paths->len > 0;
	}
	if (has_paths)
		request_tell(request,
		             "So that [P] tasks can run side by side, each may change only the paths that it names.");
	else if (!has_scope)
		request_tell(request,
		             "Tasks that may change the same files run one at a time. Add --optimistic to run them at "
		             "once and merge their work, or give each "
		             "its own paths: \"allowedPaths\" in the list, or a contract from `raphael design`.");
}

static void describe_list(Request *request, const TaskList *list, char *const *verified)
{
	g_autofree char *name = g_utf8_make_valid(request->list_path ? request->list_path : list->name, -1);
	g_auto(GStrv) documents = NULL;
	g_autofree char *context = list_brief(list, request->root, name, &documents);
	if (context)
		json_set_text(request->list, "context", context);
	json_set_text(request->list, "cwd", request_list_folder(request));
	json_object_set_new(request->list, "verified", json_strings(verified));
	json_object_set_new(request->list, "mark_done", json_boolean(request->options->mark_done.value));
	if (request->options->mark_done.value && request->options->worktree.value && request->list_path)
		request_tell(request,
		             "--mark-done ticks the worktree's copy of %s, so the ticks are merged with the work.",
		             name);
	g_autofree char *named = strings_summary(documents, SHOWN_ITEMS);
	if (documents)
		request_tell(request, "Each worker and reviewer is also shown: %s", named);
}

/* Adds the checks that the list declares for all its tasks, and notes which of the goal's checks are not those. */
static bool add_goal_checks(Request *request, const TaskList *list, CheckSet *checks, GError **error)
{
	g_auto(GStrv) declared = NULL;
	EACH (const char, text, list->checks) {
		g_autofree char *command = strict_command(text);
		strings_add(&declared, command);
	}
	if (!request->goal_checks && (request->options->checks.value || !declared) &&
	    !check_set_add_goal_checks(checks, NULL, error))
		return false;
	json_object_set_new(request->list, "predicate_ids", json_strings(request->goal_checks));
	if (request->goal_checks)
		return check_set_add_declared_checks(checks, declared, error);
	return !declared || check_set_add_goal_checks(checks, declared, error);
}

bool list_tasks_make(Request *request, TaskList *list, CheckSet *checks, char *const *verified, GError **error)
{
	if (!check_size(list, error))
		return false;
	if (request->options->mark_done.value && !check_markable(request, list, error))
		return false;
	g_autoptr(GPtrArray) order = list_order(list, error);
	if (!order)
		return false;
	tell_of_tasks(request, list, order, strings_count(verified));
	tell_of_parallel_work(request, order);
	describe_list(request, list, verified);
	if (!add_goal_checks(request, list, checks, error))
		return false;
	request->list_tasks = json_array();
	EACH (const OrderedEntry, ordered, order)
		if (json_array_append_new(request->list_tasks,
		                          make_task(request, ordered, order->len, checks, error)) != 0)
			return false;
	mark_tests_first(request, order);
	return true;
}
