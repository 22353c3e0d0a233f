/* A Planner's answer into a contract. Only its tasks, and the checks that it proposes for them, are read. */
#include "base/text.h"
#include "intake/intake.h"
#include "intake/plan_merge.h"
#include "lists/words.h"

static const char *const TASK_KEYS[] = {
	"id", "deliverable", "criteria", "depends_on", "scope", "predicate_ids", "resources", "rollback_plan", NULL,
};

typedef struct {
	const Contract *contract;
	json_t *predicates; /* the goal's, then the proposed */
	IdSet *ids;
	const char *gate;
	GString *commands; /* the proposed, for the person who opens the gate */
} Draft;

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
static const char *propose(Draft *draft, const char *wanted_id, const json_t *value, GError **error)
{
	g_auto(GStrv) words = read_command(value, error);
	if (!words)
		return NULL;
	json_auto_t *command = json_strings(words);
	for (size_t i = 0; !wanted_id && i < json_array_size(draft->predicates); i++)
		if (json_equal(json_object_get(json_array_get(draft->predicates, i), "command"), command))
			return json_get_string(json_array_get(draft->predicates, i), "id");
	if (draft->contract->any_suffices) {
		error_set(error, EXIT_USAGE, "invalid-plan",
		          "any one check ends this goal, so a further one would loosen it. Use the goal's own checks.");
		return NULL;
	}
	const char *id = id_set_take(draft->ids, wanted_id ? wanted_id : "planned");
	const json_t *model = json_array_get(draft->predicates, 0);
	json_array_append_new(draft->predicates,
	                      json_pack("{ss sO sO sO ss}", "id", id, "command", command, "cwd",
	                                json_object_get(model, "cwd"), "timeout_seconds",
	                                json_object_get(model, "timeout_seconds"), "approval_gate", draft->gate));
	g_autofree char *line = text_shell_line(words);
	g_string_append_printf(draft->commands, "\n  %s", line);
	return id;
}

/* A plan may also be written as a contract is, with "predicates" of its own. The goal's stay as they are. */
static bool read_predicates(Draft *draft, const json_t *predicates, GError **error)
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

static json_t *read_task(Draft *draft, const json_t *proposed, GError **error)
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
	Draft draft = { contract, json_object_get(document, "predicates"), ids, id_set_take(gates, "planned-checks"),
		        commands };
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

Contract *intake_apply_plan(const Contract *contract, const json_t *plan, const BaselineFacts *baseline, GError **error)
{
	if (!check_plannable(contract, json_object_get(plan, "tasks"), error))
		return NULL;
	g_autoptr(Contract) proposed = read_plan(contract, plan, error);
	if (!proposed)
		return NULL;
	json_auto_t *document = json_copy(proposed->canonical);
	json_t *tasks = plan_merge(proposed, contract->predicates->len, baseline);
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
