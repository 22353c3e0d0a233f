/* A Planner's answer into a contract. Only its tasks, and the checks that it proposes for them, are read. */
#include "base/text.h"
#include "intake/intake.h"
#include "lists/words.h"

enum {
	PLAN_MAX_TASKS = 200,
};

static const char *const TASK_KEYS[] = {
	"id", "deliverable", "criteria", "depends_on", "scope", "predicate_ids", "resources", "rollback_plan", NULL,
};

typedef struct {
	const Contract *contract;
	json_t *predicates; /* the goal's, then the proposed */
	IdSet *ids;
	const char *gate;
	GString *commands; /* the proposed, for the person who opens the gate */
} PlanDraft;

static GStrv read_command(const json_t *value, GError **error)
{
	if (json_is_string(value))
		return words_split_command(json_string_value(value), error);
	g_auto(GStrv) words = json_to_strings(value);
	if (*words && strings_count(words) == json_array_size(value))
		return g_steal_pointer(&words);
	error_set(error, EXIT_USAGE, "invalid-plan", "a proposed check must be a command line, or an array of words.");
	return NULL;
}

/* The id of the predicate that runs this command; one that the goal lacks is added behind the gate. */
static const char *propose(PlanDraft *draft, const char *wanted_id, const json_t *value, GError **error)
{
	g_auto(GStrv) words = read_command(value, error);
	if (!words)
		return NULL;
	json_auto_t *command = json_strings(words);
	EACH_JSON (known, draft->predicates)
		if (!wanted_id && !json_get_bool(known, "hidden") &&
		    json_equal(json_object_get(known, "command"), command))
			return json_get_string(known, "id");
	if (draft->contract->any_suffices) {
		error_set(error, EXIT_USAGE, "invalid-plan",
		          "any one check ends this goal, so a further one would loosen it. Use the goal's own checks.");
		return NULL;
	}
	const char *id = id_set_take(draft->ids, wanted_id ? wanted_id : "planned");
	const json_t *model = json_array_get(draft->predicates, 0);
	json_array_append_new(draft->predicates,
	                      json_pack("{ss sO sO sO sO* ss}", "id", id, "command", command, "cwd",
	                                json_object_get(model, "cwd"), "timeout_seconds",
	                                json_object_get(model, "timeout_seconds"), "known_failures",
	                                json_object_get(model, "known_failures"), "approval_gate", draft->gate));
	g_autofree char *line = text_shell_line(words);
	g_string_append_printf(draft->commands, "\n  %s", line);
	return id;
}

/* A plan may also be written as a contract is, with "predicates" of its own. The goal's stay as they are. */
static bool read_predicates(PlanDraft *draft, const json_t *predicates, GError **error)
{
	for (size_t i = 0; i < json_array_size(predicates); i++) {
		const json_t *predicate = json_array_get(predicates, i);
		const char *id = json_get_string(predicate, "id");
		if (id && !g_hash_table_contains(draft->ids, id) &&
		    !propose(draft, id, json_object_get(predicate, "command"), error))
			return false;
	}
	return true;
}

static json_t *read_task(PlanDraft *draft, const json_t *proposed, GError **error)
{
	json_auto_t *task =
	        json_pack("{so s[]}", "scope", json_strings(draft->contract->scope.allowed), "predicate_ids");
	EACH_STRING (key, TASK_KEYS)
		if (json_object_get(proposed, key) && !json_is_null(json_object_get(proposed, key)))
			json_object_set_new(task, key, json_deep_copy(json_object_get(proposed, key)));
	json_t *ids = json_object_get(task, "predicate_ids"), *given = json_object_get(proposed, "checks");
	json_auto_t *checks = json_is_array(given) ? json_copy(given) : json_pack("[O*]", given);
	json_array_append(checks, json_object_get(proposed, "check"));
	for (size_t i = 0; i < json_array_size(checks); i++) {
		const json_t *check = json_array_get(checks, i);
		if (json_is_null(check))
			continue;
		const Predicate *named = contract_predicate(draft->contract, json_string_value(check));
		const char *id = named ? named->id : propose(draft, NULL, check, error);
		if (!id)
			return NULL;
		json_array_append_new(ids, json_string(id));
	}
	if (json_array_size(ids) == 0)
		EACH (const Predicate, predicate, draft->contract->predicates)
			if (!predicate->hidden)
				json_array_append_new(ids, json_string(predicate->id));
	return json_incref(task);
}

static bool check_plannable(const Contract *contract, const json_t *tasks, GError **error)
{
	if (json_array_size(tasks) == 0 || json_array_size(tasks) > PLAN_MAX_TASKS)
		return fail(error, EXIT_USAGE, "invalid-plan", "a plan needs \"tasks\": an array of 1 to %d objects.",
		            PLAN_MAX_TASKS);
	EACH (const Task, task, contract->tasks)
		if (task->side_effects->len)
			return fail(error, EXIT_USAGE, "invalid-plan",
			            "the task %s has side effects that a plan would drop. Leave --plan out.", task->id);
	return true;
}

static Contract *read_plan(const Contract *contract, const json_t *plan, GError **error)
{
	json_auto_t *document = json_deep_copy(contract->canonical);
	g_autoptr(GHashTable) ids = id_set_new(), gates = id_set_new();
	EACH (const Predicate, predicate, contract->predicates)
		id_set_take(ids, predicate->id);
	EACH (const ApprovalGate, gate, contract->approval_gates)
		id_set_take(gates, gate->id);
	g_autoptr(GString) commands = g_string_new("Run the commands that the Planner wrote:");
	PlanDraft draft = { contract, json_object_get(document, "predicates"), ids,
		            id_set_take(gates, "planned-checks"), commands };
	if (!read_predicates(&draft, json_object_get(plan, "predicates"), error))
		return NULL;
	json_t *tasks = json_object_get(document, "tasks"), *proposed = json_object_get(plan, "tasks");
	json_array_clear(tasks);
	for (size_t i = 0; i < json_array_size(proposed); i++)
		if (json_array_append_new(tasks, read_task(&draft, json_array_get(proposed, i), error)) != 0)
			return NULL;
	if (json_array_size(draft.predicates) > contract->predicates->len)
		json_array_append_new(json_object_get(document, "approval_gates"),
		                      json_pack("{ss ss}", "id", draft.gate, "description", commands->str));
	return contract_from_json(document, error);
}

/*
 * Tasks that could only pass together become one. A failing check is taken to be fixed by those of its tasks that name
 * the fewest other failing checks. Its other tasks wait for those, and tasks that wait for each other are merged.
 */
typedef struct {
	const Contract *plan;
	size_t goal_check_count;
	const BaselineFacts *baseline;
	bool needs[PLAN_MAX_TASKS][PLAN_MAX_TASKS]; /* directly */
	bool reaches[PLAN_MAX_TASKS][PLAN_MAX_TASKS];
} TaskGraph;

static bool is_goal_check(const TaskGraph *graph, const Predicate *predicate)
{
	return predicate->index < graph->goal_check_count;
}

static bool fails(const TaskGraph *graph, const Predicate *predicate)
{
	return !graph->baseline || !is_goal_check(graph, predicate) ||
	       strings_contain(graph->baseline->failing, predicate->id);
}

/* How many failing checks of the same origin the task names; SIZE_MAX if `check` is not among them. */
static size_t failing_count(const TaskGraph *graph, const Task *task, const Predicate *check)
{
	size_t count = 0;
	EACH (const Predicate, predicate, task->predicates)
		count += fails(graph, predicate) && is_goal_check(graph, predicate) == is_goal_check(graph, check);
	return g_ptr_array_find(task->predicates, check, NULL) ? count : SIZE_MAX;
}

static void wait_for_fixers(TaskGraph *graph, const Predicate *check)
{
	size_t failing_counts[PLAN_MAX_TASKS], least = SIZE_MAX, count = graph->plan->tasks->len;
	for (size_t i = 0; i < count; i++) {
		failing_counts[i] = failing_count(graph, graph->plan->tasks->pdata[i], check);
		least = MIN(least, failing_counts[i]);
	}
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; failing_counts[i] != SIZE_MAX && j < count; j++)
			graph->needs[i][j] |= failing_counts[j] == least;
}

static void link_tasks(TaskGraph *graph)
{
	EACH (const Task, task, graph->plan->tasks)
		EACH (const Task, dependency, task->dependencies)
			graph->needs[task->index][dependency->index] = true;
	EACH (const Predicate, check, graph->plan->predicates)
		if (fails(graph, check))
			wait_for_fixers(graph, check);
	memcpy(graph->reaches, graph->needs, sizeof graph->reaches);
	size_t count = graph->plan->tasks->len;
	for (size_t via = 0; via < count; via++)
		for (size_t from = 0; from < count; from++)
			for (size_t to = 0; graph->reaches[from][via] && to < count; to++)
				graph->reaches[from][to] |= graph->reaches[via][to];
}

/* The first of the tasks that merge with this one. */
static const Task *first_of_group(const TaskGraph *graph, size_t index)
{
	size_t first = 0;
	while (first != index && !(graph->reaches[first][index] && graph->reaches[index][first]))
		first++;
	return graph->plan->tasks->pdata[first];
}

static void add_unique(json_t *list, json_t *value)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (json_equal(json_array_get(list, i), value))
			return;
	json_array_append(list, value);
}

static void absorb(json_t *task, const json_t *other)
{
	EACH_STRING (key, ((const char *[]){ "deliverable", "rollback_plan", NULL })) {
		const char *ours = json_get_string(task, key), *theirs = json_get_string(other, key);
		if (theirs)
			json_object_set_new(task, key,
			                    json_sprintf("%s%s%s", ours ? ours : "", ours ? "\n\n" : "", theirs));
	}
	EACH_STRING (key, ((const char *[]){ "criteria", "scope", "predicate_ids", "resources", NULL }))
		for (size_t i = 0; i < json_array_size(json_object_get(other, key)); i++)
			add_unique(json_object_get(task, key), json_array_get(json_object_get(other, key), i));
}

/*
 * The tasks of `plan`, merged. Its first `goal_check_count` predicates are the goal's own, of which
 * `baseline` says which fail (NULL: all); the rest were proposed, and are taken to fail.
 */
static json_t *merge_tasks(const Contract *plan, size_t goal_check_count, const BaselineFacts *baseline)
{
	g_autofree TaskGraph *graph = g_new(TaskGraph, 1);
	*graph = (TaskGraph){ plan, goal_check_count, baseline };
	link_tasks(graph);
	json_auto_t *copies = json_deep_copy(json_object_get(plan->canonical, "tasks"));
	json_t *merged = json_array();
	EACH (const Task, task, plan->tasks) {
		const Task *first = first_of_group(graph, task->index);
		json_t *copy = json_array_get(copies, first->index), *after = json_object_get(copy, "depends_on");
		if (first == task) {
			json_array_clear(after);
			json_array_append(merged, copy);
		} else {
			absorb(copy, json_array_get(copies, task->index));
		}
		for (size_t i = 0; i < plan->tasks->len; i++)
			if (graph->needs[task->index][i] && first_of_group(graph, i) != first)
				json_array_append_new(after, json_string(first_of_group(graph, i)->id));
	}
	return merged;
}

Contract *intake_apply_plan(const Contract *contract, const json_t *plan, const BaselineFacts *baseline, GError **error)
{
	if (!check_plannable(contract, json_object_get(plan, "tasks"), error))
		return NULL;
	g_autoptr(Contract) proposed = read_plan(contract, plan, error);
	if (!proposed)
		return NULL;
	json_auto_t *document = json_copy(proposed->canonical);
	json_t *tasks = merge_tasks(proposed, contract->predicates->len, baseline);
	json_object_set_new(document, "tasks", tasks);
	if (json_array_size(tasks) <= (size_t)contract->limits.max_iterations)
		return contract_from_json(document, error);
	error_set(error, EXIT_USAGE, "invalid-plan",
	          "the plan has %zu tasks, but the goal has only %d iterations. Plan fewer, larger tasks.",
	          json_array_size(tasks), (int)contract->limits.max_iterations);
	return NULL;
}

json_t *intake_plan_as_approved(const Contract *planned, const Contract *before)
{
	json_t *document = json_deep_copy(planned->canonical);
	json_t *predicates = json_object_get(document, "predicates");
	for (size_t i = before->predicates->len; i < json_array_size(predicates); i++)
		json_object_del(json_array_get(predicates, i), "approval_gate");
	json_array_remove(json_object_get(document, "approval_gates"), before->approval_gates->len);
	return document;
}
