/* From the canonical form to structs. */
#include "contract/contract.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/record.h"
#include "base/text.h"
#include "contract/contract_links.h"
#include "contract/contract_shape.h"

static int64_t get_micros(const json_t *object, const char *key)
{
	int64_t micros = 0;
	contract_to_micros(json_get_number(object, key), &micros);
	return micros;
}

/* A span that is given never rounds to 0, which would mean none. */
static int64_t get_ms(const json_t *object, const char *key, int64_t unit_ms)
{
	double span = json_get_number(object, key);
	return span > 0 ? (int64_t)CLAMP(span * (double)unit_ms + 0.5, 1, 1e17) : 0;
}

static char *get_text(const json_t *object, const char *key)
{
	return g_strdup(json_get_string(object, key));
}

static GStrv get_strings(const json_t *object, const char *key)
{
	return json_to_strings(json_object_get(object, key));
}

static GStrv environment_read(json_t *variables)
{
	g_autoptr(GStrvBuilder) entries = g_strv_builder_new();
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach (variables, name, value) {
		g_autofree char *entry = g_strconcat(name, "=", json_string_value(value), NULL);
		g_strv_builder_add(entries, entry);
	}
	return g_strv_builder_end(entries);
}

static void *predicate_new(const json_t *object, size_t index)
{
	const json_t *metric = json_object_get(object, "metric");
	Predicate predicate = {
		.id = get_text(object, "id"),
		.index = index,
		.kind = get_text(object, "kind"),
		.command = get_strings(object, "command"),
		.cwd = get_text(object, "cwd"),
		.env = environment_read(json_object_get(object, "env")),
		.timeout_ms = get_ms(object, "timeout_seconds", SECOND_MS),
		.runs = json_get_integer(object, "runs"),
		.required_passes = json_get_integer(object, "required_passes"),
		.count_tests = json_get_bool(object, "count_tests"),
		.metric.pattern = get_text(metric, "pattern"),
		.metric.maximize = text_equal(json_get_string(metric, "direction"), "max"),
		.metric.has_target = json_object_get(metric, "target") != NULL,
		.metric.is_open_ended = json_get_bool(metric, "open_ended") && !json_object_get(metric, "target"),
		.metric.target_micros = get_micros(metric, "target"),
		.results = get_strings(object, "results"),
		.known_failures = get_strings(object, "known_failures"),
		.no_new_failures = json_get_bool(object, "no_new_failures"),
		.hidden = json_get_bool(object, "hidden"),
		.approval_gate = get_text(object, "approval_gate"),
	};
	return g_memdup2(&predicate, sizeof predicate);
}

static void predicate_free(void *data)
{
	Predicate *predicate = data;
	g_free(predicate->id);
	g_free(predicate->kind);
	g_strfreev(predicate->command);
	g_free(predicate->cwd);
	g_strfreev(predicate->env);
	g_free(predicate->metric.pattern);
	g_strfreev(predicate->results);
	g_strfreev(predicate->known_failures);
	g_free(predicate->approval_gate);
	g_free(predicate);
}

static GPtrArray *read_entries(const json_t *object, const char *key, void *(*make)(const json_t *, size_t),
                               GDestroyNotify destroy)
{
	const json_t *entries = json_object_get(object, key);
	GPtrArray *list = g_ptr_array_new_full((guint)json_array_size(entries), destroy);
	for (size_t i = 0; i < json_array_size(entries); i++)
		g_ptr_array_add(list, make(json_array_get(entries, i), i));
	return list;
}

static void *side_effect_new(const json_t *object, G_GNUC_UNUSED size_t index)
{
	SideEffect effect = {
		.description = get_text(object, "description"),
		.approval_gate = get_text(object, "approval_gate"),
		.idempotency_key = get_text(object, "idempotency_key"),
	};
	return g_memdup2(&effect, sizeof effect);
}

static void side_effect_free(void *data)
{
	SideEffect *effect = data;
	g_free(effect->description);
	g_free(effect->approval_gate);
	g_free(effect->idempotency_key);
	g_free(effect);
}

static void *task_new(const json_t *object, size_t index)
{
	Task task = {
		.id = get_text(object, "id"),
		.index = index,
		.deliverable = get_text(object, "deliverable"),
		.criteria = get_strings(object, "criteria"),
		.scope = get_strings(object, "scope"),
		.resources = get_strings(object, "resources"),
		.rollback_plan = get_text(object, "rollback_plan"),
		.entry = get_text(object, "entry"),
		.tests_first = json_get_bool(object, "tests_first"),
		.dependencies = g_ptr_array_new(),
		.predicates = g_ptr_array_new(),
		.side_effects = read_entries(object, "side_effects", side_effect_new, side_effect_free),
	};
	return g_memdup2(&task, sizeof task);
}

static void task_free(void *data)
{
	Task *task = data;
	g_free(task->id);
	g_free(task->deliverable);
	g_strfreev(task->criteria);
	g_strfreev(task->scope);
	g_strfreev(task->resources);
	g_free(task->rollback_plan);
	g_free(task->entry);
	g_ptr_array_unref(task->dependencies);
	g_ptr_array_unref(task->predicates);
	g_ptr_array_unref(task->side_effects);
	g_free(task);
}

static ListSource list_source_read(const json_t *object)
{
	return (ListSource){
		.path = get_text(object, "path"),
		.format = get_text(object, "format"),
		.digest = get_text(object, "digest"),
		.context = get_text(object, "context"),
		.cwd = get_text(object, "cwd"),
		.predicate_ids = get_strings(object, "predicate_ids"),
		.verified = get_strings(object, "verified"),
		.mark_done = json_get_bool(object, "mark_done"),
		.default_limit = json_get_bool(object, "default_limit"),
	};
}

static void list_source_clear(ListSource *list)
{
	g_free(list->path);
	g_free(list->format);
	g_free(list->digest);
	g_free(list->context);
	g_free(list->cwd);
	g_strfreev(list->predicate_ids);
	g_strfreev(list->verified);
}

static void *approval_gate_new(const json_t *object, G_GNUC_UNUSED size_t index)
{
	ApprovalGate gate = { get_text(object, "id"), get_text(object, "description") };
	return g_memdup2(&gate, sizeof gate);
}

static void approval_gate_free(void *data)
{
	ApprovalGate *gate = data;
	g_free(gate->id);
	g_free(gate->description);
	g_free(gate);
}

static Limits limits_read(const json_t *object)
{
	const char *deadline = json_get_string(object, "deadline");
	int64_t deadline_ms = 0;
	return (Limits){
		.max_iterations = json_get_integer(object, "max_iterations"),
		.max_ms = get_ms(object, "max_minutes", MINUTE_MS),
		.max_tokens = json_get_integer(object, "max_tokens"),
		.max_cost_micros = get_micros(object, "max_cost"),
		.deadline_ms = deadline && clock_parse(deadline, &deadline_ms) ? deadline_ms : 0,
		.max_recoveries = json_get_integer(object, "max_recoveries"),
		.max_stalls = json_get_integer(object, "max_stalls"),
		.max_task_stalls = json_get_integer(object, "max_task_stalls"),
		.max_repeats = json_get_integer(object, "max_repeats"),
		.max_workers = json_get_integer(object, "max_workers"),
		.iteration_window = json_get_integer(object, "iteration_window"),
	};
}

static Gates gates_read(const json_t *object)
{
	const char *review = json_get_string(object, "review");
	return (Gates){
		.all_tasks = json_get_bool(object, "all_tasks"),
		.review = review ? (ReviewGate)(REVIEW_IF_SUSPECT + record_enum_value(CONTRACT_REVIEW_NAMES, review))
		                 : REVIEW_NONE,
		.second_opinion = json_get_bool(object, "second_opinion"),
		.clean = json_get_bool(object, "clean"),
		.repro = json_get_bool(object, "repro"),
		.cleanup = json_get_bool(object, "cleanup"),
		.visual = json_get_integer(object, "visual"),
		.visual_reference = get_text(object, "visual_reference"),
	};
}

static bool resolve_ids(const json_t *ids, GHashTable *by_id, GPtrArray *found)
{
	for (size_t i = 0; i < json_array_size(ids); i++) {
		const char *id = json_string_value(json_array_get(ids, i));
		void *entry = id ? g_hash_table_lookup(by_id, id) : NULL;
		if (!entry)
			return false;
		g_ptr_array_add(found, entry);
	}
	return true;
}

/* False if something is missing that the users of a Contract rely on. */
static bool contract_link(Contract *contract)
{
	EACH (Predicate, predicate, contract->predicates) {
		if (!predicate->id || !predicate->kind || !predicate->cwd || !predicate->command[0] ||
		    predicate->required_passes < 1)
			return false;
		g_hash_table_insert(contract->predicates_by_id, predicate->id, predicate);
	}
	EACH (Task, task, contract->tasks) {
		if (!task->id || !task->deliverable)
			return false;
		g_hash_table_insert(contract->tasks_by_id, task->id, task);
	}
	EACH (Task, task, contract->tasks) {
		const json_t *object = json_array_get(json_object_get(contract->canonical, "tasks"), task->index);
		if (!resolve_ids(json_object_get(object, "depends_on"), contract->tasks_by_id, task->dependencies) ||
		    !resolve_ids(json_object_get(object, "predicate_ids"), contract->predicates_by_id,
		                 task->predicates))
			return false;
	}
	return contract->goal_id && contract->objective && contract->tasks->len > 0 && contract->predicates->len > 0 &&
	       contract->limits.max_iterations > 0;
}

Contract *contract_from_stored(json_t *canonical, GError **error)
{
	const json_t *scope = json_object_get(canonical, "scope");
	g_autofree char *text = json_format(canonical ? canonical : json_null(), JSON_COMPACT | JSON_SORT_KEYS);
	g_autoptr(Contract) contract = g_new(Contract, 1);
	*contract = (Contract){
		.goal_id = get_text(canonical, "goal_id"),
		.objective = get_text(canonical, "objective"),
		.any_suffices = text_equal(json_get_string(canonical, "success_mode"), "any"),
		.scope.allowed = get_strings(scope, "allowed"),
		.scope.prohibited = get_strings(scope, "prohibited"),
		.scope.frozen = get_strings(scope, "frozen"),
		.scope.guarded = get_strings(scope, "guarded"),
		.scope.ignore = get_strings(scope, "ignore"),
		.check_wrapper = get_strings(canonical, "check_wrapper"),
		.setup = get_text(canonical, "setup"),
		.predicates = read_entries(canonical, "predicates", predicate_new, predicate_free),
		.tasks = read_entries(canonical, "tasks", task_new, task_free),
		.approval_gates = read_entries(canonical, "approval_gates", approval_gate_new, approval_gate_free),
		.limits = limits_read(json_object_get(canonical, "limits")),
		.gates = gates_read(json_object_get(canonical, "gates")),
		.list = list_source_read(json_object_get(canonical, "list")),
		.canonical = json_incref(canonical),
		.hash = hash_bytes(text, strlen(text)),
		.tasks_by_id = g_hash_table_new(g_str_hash, g_str_equal),
		.predicates_by_id = g_hash_table_new(g_str_hash, g_str_equal),
	};
	if (contract_link(contract))
		return g_steal_pointer(&contract);
	error_set(error, EXIT_STATE, "damaged-state",
	          "the stored contract is incomplete. Run `raphael audit` to see what is damaged.");
	return NULL;
}

Contract *contract_from_json(const json_t *document, GError **error)
{
	g_autoptr(GString) lines = g_string_new(NULL);
	g_autoptr(GString) place = g_string_new(NULL);
	Faults faults = { .lines = lines, .place = place };
	json_auto_t *canonical = contract_check_shape(document, &faults);
	contract_check_links(canonical, &faults);
	if (faults.count == 0)
		return contract_from_stored(canonical, error);
	error_set(error, EXIT_USAGE, "invalid-contract", "the contract has %zu fault%s to correct:%s", faults.count,
	          faults.count == 1 ? "" : "s", lines->str);
	return NULL;
}

void contract_free(Contract *contract)
{
	if (!contract)
		return;
	g_free(contract->goal_id);
	g_free(contract->objective);
	g_strfreev(contract->scope.allowed);
	g_strfreev(contract->scope.prohibited);
	g_strfreev(contract->scope.frozen);
	g_strfreev(contract->scope.guarded);
	g_strfreev(contract->scope.ignore);
	g_strfreev(contract->check_wrapper);
	g_free(contract->setup);
	g_ptr_array_unref(contract->predicates);
	g_ptr_array_unref(contract->tasks);
	g_ptr_array_unref(contract->approval_gates);
	g_free(contract->gates.visual_reference);
	list_source_clear(&contract->list);
	json_decref(contract->canonical);
	g_free(contract->hash);
	g_hash_table_unref(contract->tasks_by_id);
	g_hash_table_unref(contract->predicates_by_id);
	g_free(contract);
}

const Task *contract_task(const Contract *contract, const char *id)
{
	return id ? g_hash_table_lookup(contract->tasks_by_id, id) : NULL;
}

const Predicate *contract_predicate(const Contract *contract, const char *id)
{
	return id ? g_hash_table_lookup(contract->predicates_by_id, id) : NULL;
}

json_t *contract_without_hidden(const json_t *canonical)
{
	json_t *copy = json_deep_copy(canonical), *predicate = NULL;
	size_t index = 0;
	json_array_foreach (json_object_get(copy, "predicates"), index, predicate) {
		if (!json_get_bool(predicate, "hidden"))
			continue;
		json_object_set_new(predicate, "command", json_pack("[s]", CONTRACT_HIDDEN_COMMAND));
		json_object_set_new(predicate, "env", json_object());
		json_object_del(predicate, "metric");
	}
	return copy;
}

bool contract_is_open_ended(const Contract *contract)
{
	EACH (Predicate, predicate, contract->predicates)
		if (predicate->metric.is_open_ended)
			return true;
	return false;
}
