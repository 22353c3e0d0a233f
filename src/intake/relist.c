/* The next revision of an open goal, from its list as that is now. What is verified and unchanged stays verified. */
#include "base/text.h"
#include "intake/intake.h"
#include "intake/list_tasks.h"
#include "intake/paths.h"

static json_t *stored_task(const Contract *contract, const Task *task)
{
	return json_array_get(json_object_get(contract->canonical, "tasks"), task->index);
}

/* The checks that every task must pass, and that did not come from the list. */
static GStrv own_checks(const Contract *contract)
{
	if (contract->list.format)
		return *contract->list.predicate_ids ? g_strdupv(contract->list.predicate_ids) : NULL;
	GStrv ids = NULL;
	EACH (const Predicate, predicate, contract->predicates) {
		bool is_shared = true;
		EACH (const Task, task, contract->tasks)
			is_shared &= task_names_predicate(task, predicate);
		if (is_shared)
			strings_add(&ids, predicate->id);
	}
	return ids;
}

/* The goal's verified tasks stay in it, ticked or not. What earlier goals verified stays out. Returns its digests. */
static GStrv choose_entries(Request *draft, TaskList *list, const State *state)
{
	list_tasks_ignore_ticks(draft, list, state);
	g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
	EACH_STRING (digest, state->contract->list.verified)
		g_hash_table_add(earlier, (char *)digest);
	g_autoptr(GStrvBuilder) left_out = g_strv_builder_new();
	EACH (ListEntry, entry, list->entries) {
		if (entry->state != ENTRY_OPEN && entry->state != ENTRY_DONE)
			continue;
		if (list_tasks_verified(state, entry)) {
			entry->state = ENTRY_OPEN;
		} else if (g_hash_table_contains(earlier, entry->digest)) {
			entry->state = ENTRY_DONE;
			g_strv_builder_add(left_out, entry->digest);
		}
	}
	return g_strv_builder_end(left_out);
}

/* A verified task keeps its text, since the text around its entry is no reason to do it again. */
static json_t *merge_tasks(const Request *draft, const State *state)
{
	const Contract *contract = state->contract;
	const Task *repair = contract_task(contract, REPAIR_TASK_ID);
	json_t *tasks = json_array();
	if (repair) {
		json_t *task = json_copy(stored_task(contract, repair));
		json_object_set_new(task, "predicate_ids", json_strings(draft->goal_checks));
		json_array_append_new(tasks, task);
	}
	EACH_JSON (fresh, draft->list_tasks) {
		const Task *old = contract_task(contract, json_get_string(fresh, "id"));
		bool stays =
		        old && state_task(state, old)->status == TASK_VERIFIED &&
		        list_task_is_same(old, json_get_string(fresh, "entry"), json_get_string(fresh, "deliverable"));
		json_t *task = json_copy(stays ? stored_task(contract, old) : (json_t *)fresh);
		if (!stays || old->entry) {
			json_t *after = json_object_get(fresh, "depends_on");
			bool is_first = repair && json_array_size(after) == 0;
			json_object_set_new(task, "depends_on",
			                    is_first ? json_pack("[s]", REPAIR_TASK_ID) : json_incref(after));
			json_object_set(task, "predicate_ids", json_object_get(fresh, "predicate_ids"));
		}
		json_array_append_new(tasks, task);
	}
	return tasks;
}

/* Without the checks of entries that are gone. */
static json_t *merge_predicates(const Request *draft, const Contract *contract, const json_t *tasks)
{
	g_autoptr(GHashTable) orphans = g_hash_table_new(g_str_hash, g_str_equal);
	EACH (const Task, task, contract->tasks)
		EACH (const Predicate, predicate, task->predicates)
			g_hash_table_add(orphans, predicate->id);
	EACH_JSON (task, tasks)
		EACH_JSON (id, json_object_get(task, "predicate_ids"))
			g_hash_table_remove(orphans, json_string_value(id));
	json_t *predicates = json_array();
	EACH_JSON (predicate, draft->predicates)
		if (!g_hash_table_contains(orphans, json_get_string(predicate, "id")))
			json_array_append(predicates, (json_t *)predicate);
	return predicates;
}

static void tell_of_ids(Request *draft, const char *label, char *const *ids)
{
	g_autofree char *named = strings_summary(ids, SHOWN_ITEMS);
	if (ids)
		request_tell(draft, "  %s %s", label, named);
}

static void tell_of_changes(Request *draft, const State *state, const Contract *after)
{
	const Contract *before = state->contract;
	g_auto(GStrv) added = NULL, changed = NULL, removed = NULL;
	size_t kept = 0;
	EACH (const Task, task, after->tasks) {
		const Task *old = contract_task(before, task->id);
		if (!old)
			strings_add(&added, task->id);
		else if (!text_equal(old->entry, task->entry))
			strings_add(&changed, task->id);
		else
			kept += state_task(state, old)->status == TASK_VERIFIED;
	}
	EACH (const Task, task, before->tasks)
		if (!contract_task(after, task->id))
			strings_add(&removed, task->id);
	request_tell(draft, "Goal %s follows its list. Tasks that stay verified: %zu of %u.", after->goal_id, kept,
	             after->tasks->len);
	tell_of_ids(draft, "new    ", added);
	tell_of_ids(draft, "changed", changed);
	tell_of_ids(draft, "removed", removed);
	EACH (const Predicate, predicate, after->predicates) {
		g_autofree char *command = text_shell_line(predicate->command);
		if (!contract_predicate(before, predicate->id))
			request_tell(draft, "  check   %s: %s", predicate->id, command);
	}
	if (after->limits.max_iterations != before->limits.max_iterations)
		request_tell(draft, "  limit   %" G_GINT64_FORMAT " iterations", after->limits.max_iterations);
}

static json_t *make_document(const Request *draft, const State *state)
{
	const Contract *contract = state->contract;
	json_t *document = json_deep_copy(contract->canonical), *tasks = merge_tasks(draft, state);
	json_object_set_new(document, "tasks", tasks);
	json_object_set_new(document, "predicates", merge_predicates(draft, contract, tasks));
	json_object_set(document, "list", draft->list);
	if (draft->list_path && !text_equal(draft->list_path, contract->list.path) &&
	    !strings_contain(contract->scope.frozen, draft->list_path))
		json_array_append_new(json_object_get(json_object_get(document, "scope"), "frozen"),
		                      json_text(draft->list_path));
	/* The default limit grows with the list. One that a person chose stays. */
	if (contract->list.default_limit) {
		int64_t iterations = request_list_iterations(draft, json_array_size(tasks));
		json_set_integer(json_object_get(document, "limits"), "max_iterations",
		                 MAX(iterations, contract->limits.max_iterations));
		json_object_set_new(draft->list, "default_limit", json_true());
	}
	return document;
}

Contract *intake_relist(const State *state, const char *root, RequestOptions *options, GStrv *messages, GError **error)
{
	const Contract *contract = state->contract;
	if (!contract->list.format && !state->run_options.list.value) {
		error_set(error, EXIT_USAGE, "no-list",
		          "goal %s was not made from a list. Give it new tasks with --contract, or start another goal "
		          "with "
		          "`raphael run --from FILE --replace`.",
		          contract->goal_id);
		return NULL;
	}
	g_autoptr(Request) draft = g_new(Request, 1);
	*draft = (Request){
		.options = options,
		.root = g_strdup(root),
		.folder = g_strdup(contract->list.cwd ? contract->list.cwd : "."),
		.scope = json_incref(json_object_get(contract->canonical, "scope")),
		.goal_checks = own_checks(contract),
	};
	g_autoptr(CheckSet) checks = check_set_new(draft);
	check_set_keep(checks, contract);
	g_autoptr(TaskList) list = list_tasks_read(draft, options->from.value, state, error);
	if (!list)
		return NULL;
	g_auto(GStrv) verified = choose_entries(draft, list, state);
	if (!list_tasks_make(draft, list, checks, verified, error))
		return NULL;
	json_auto_t *document = make_document(draft, state);
	g_autoptr(Contract) amended = contract_from_json(document, error);
	if (!amended || !paths_check_inside(amended, root, error))
		return NULL;
	tell_of_changes(draft, state, amended);
	*messages = g_steal_pointer(&draft->messages);
	return g_steal_pointer(&amended);
}

Contract *request_relist(const Request *request, const State *state, GStrv *messages, GError **error)
{
	/* The goal has its checks already. The copy only borrows. */
	const RequestOptions *given = request->options;
	RequestOptions options = {
		.from.value = request->list_argument,
		.from_format = given->from_format,
		.mark_done = given->mark_done,
		.parallel = given->parallel,
		.best_of = given->best_of,
		.optimistic = given->optimistic,
		.runs = given->runs,
		.check_timeout = given->check_timeout,
		.no_count_tests = given->no_count_tests,
	};
	return intake_relist(state, request->root, &options, messages, error);
}

bool request_marks_done(const Request *request)
{
	return request->list && request->options->mark_done.value;
}

bool request_list_is_edited(const Request *request, const Contract *stored)
{
	return request->list && stored->list.path &&
	       !text_equal(json_get_string(request->list, "digest"), stored->list.digest);
}

bool request_list_differs(const Request *request, const Contract *stored)
{
	if (!request->list || !stored->list.path)
		return false;
	return request_list_is_edited(request, stored) || request_marks_done(request) != stored->list.mark_done ||
	       request->list_has_new_entry;
}
