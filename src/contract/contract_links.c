#include "contract/contract_links.h"

#include "base/path.h"
#include "base/text.h"

enum {
	MAX_SHOWN_PATH_BYTES = 200,
	MAX_SHOWN_CYCLE_TASKS = 50,
};

/* A list whose entries have ids. */
typedef struct {
	const char *noun;
	bool complete;         /* if not, the list has a fault already, and any id may be meant to be in it */
	GHashTable *positions; /* by id, from 1 */
	GPtrArray *ids;        /* ends in NULL */
} Names;

typedef struct {
	Faults *faults;
	Names predicates, tasks, gates;
	GHashTable *allowed; /* NULL if the list has a fault */
	GHashTable *prohibited;
	GHashTable *idempotency_keys;
} Links;

static void names_init(Names *names, const char *noun, const json_t *contract, const char *key, Faults *faults)
{
	const json_t *list = json_object_get(contract, key);
	*names = (Names){ noun, list != NULL, g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new() };
	for (size_t i = 0; i < json_array_size(list); i++) {
		char *id = (char *)json_get_string(json_array_get(list, i), "id");
		size_t earlier = id ? GPOINTER_TO_SIZE(g_hash_table_lookup(names->positions, id)) : 0;
		if (!id) {
			names->complete = false;
		} else if (earlier) {
			g_string_printf(faults->place, "%s[%zu].id", key, i);
			faults_add(faults, "\"%s\" is already the id of %s[%zu]; ids must be unique", id, key,
			           earlier - 1);
		} else {
			g_hash_table_insert(names->positions, id, GSIZE_TO_POINTER(i + 1));
			g_ptr_array_add(names->ids, id);
		}
	}
	g_ptr_array_add(names->ids, NULL);
}

static void names_clear(Names *names)
{
	g_hash_table_unref(names->positions);
	g_ptr_array_unref(names->ids);
}

static void check_name(const Names *names, const char *id, Faults *faults)
{
	if (id && names->complete && !g_hash_table_contains(names->positions, id))
		faults_add_unknown(faults, names->noun, id, (const char *const *)names->ids->pdata);
}

static GHashTable *path_set(const json_t *paths)
{
	GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 0; i < json_array_size(paths); i++)
		if (json_is_string(json_array_get(paths, i)))
			g_hash_table_add(set, (char *)json_string_value(json_array_get(paths, i)));
	return set;
}

static void check_predicate(Links *links, json_t *predicate, size_t index)
{
	int64_t runs = json_get_integer(predicate, "runs"), passes = json_get_integer(predicate, "required_passes");
	g_string_printf(links->faults->place, "predicates[%zu].required_passes", index);
	if (runs && passes > runs)
		faults_add(links->faults, "is %d, so it can never be met in %d run%s; raise \"runs\"", (int)passes,
		           (int)runs, runs == 1 ? "" : "s");
	if (!passes)
		json_set_integer(predicate, "required_passes", runs);
	g_string_printf(links->faults->place, "predicates[%zu].approval_gate", index);
	check_name(&links->gates, json_get_string(predicate, "approval_gate"), links->faults);
}

static void check_task_scope(Links *links, const json_t *scope, size_t index)
{
	for (size_t i = 0; i < json_array_size(scope); i++) {
		const char *path = json_string_value(json_array_get(scope, i));
		bool prohibited = path && path_set_parent(links->prohibited, path);
		if (!path || (!prohibited && (!links->allowed || path_set_parent(links->allowed, path))))
			continue;
		g_autofree char *shown = text_preview(path, MAX_SHOWN_PATH_BYTES);
		g_string_printf(links->faults->place, "tasks[%zu].scope[%zu]", index, i);
		faults_add(links->faults, "\"%s\" is %s", shown,
		           prohibited ? "at or under a path of scope.prohibited" : "not within scope.allowed");
	}
}

/* What a check writes for us to read must not count as a change to the tree. */
static void ignore_results(const json_t *predicate, json_t *ignore)
{
	EACH_JSON (result, json_object_get(predicate, "results")) {
		const char *glob = json_string_value(result);
		if (!glob)
			continue;
		/* In scope.ignore, a glob without a slash would match at any depth. */
		bool needs_anchor = strpbrk(glob, "*?[") && !strchr(glob, '/');
		json_auto_t *entry = json_sprintf("%s%s", needs_anchor ? "/" : "", glob);
		bool present = false;
		EACH_JSON (other, ignore)
			present |= json_equal(other, entry);
		if (!present)
			json_array_append(ignore, entry);
	}
}

static void check_not_all_hidden(const json_t *predicates, Faults *faults)
{
	EACH_JSON (predicate, predicates)
		if (!json_get_bool(predicate, "hidden"))
			return;
	g_string_assign(faults->place, "predicates");
	if (json_array_size(predicates) > 0)
		faults_add(faults, "all are hidden; a worker needs at least one check that it can see");
}

static void check_names_no_hidden(Links *links, const json_t *predicates, const json_t *ids, size_t index)
{
	g_string_printf(links->faults->place, "tasks[%zu].predicate_ids", index);
	EACH_JSON (name, ids) {
		const char *id = json_string_value(name);
		size_t position = id ? GPOINTER_TO_SIZE(g_hash_table_lookup(links->predicates.positions, id)) : 0;
		if (position && json_get_bool(json_array_get(predicates, position - 1), "hidden"))
			faults_add(links->faults,
			           "\"%s\" is hidden, so no task may name it; it runs once the others pass", id);
	}
}

/* An id that is named twice is kept once. */
static void check_references(Links *links, json_t *task, size_t index, const char *key, const Names *names)
{
	json_t *ids = json_object_get(task, key);
	json_auto_t *once = json_array();
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 0; i < json_array_size(ids); i++) {
		const char *id = json_string_value(json_array_get(ids, i));
		if (!id || !g_hash_table_add(seen, (char *)id))
			continue;
		json_array_append(once, json_array_get(ids, i));
		g_string_printf(links->faults->place, "tasks[%zu].%s[%zu]", index, key, i);
		check_name(names, id, links->faults);
	}
	json_object_set(task, key, once);
}

static void check_side_effects(Links *links, const json_t *effects, size_t index)
{
	for (size_t i = 0; i < json_array_size(effects); i++) {
		const json_t *effect = json_array_get(effects, i);
		g_string_printf(links->faults->place, "tasks[%zu].side_effects[%zu].approval_gate", index, i);
		check_name(&links->gates, json_get_string(effect, "approval_gate"), links->faults);
		const char *key = json_get_string(effect, "idempotency_key");
		g_string_printf(links->faults->place, "tasks[%zu].side_effects[%zu].idempotency_key", index, i);
		if (key && !g_hash_table_add(links->idempotency_keys, (char *)key))
			faults_add(links->faults, "is already the key of another side effect; keys must be unique");
	}
}

/* A task on the path of the search, and how many of its dependencies have been followed. */
typedef struct {
	size_t task, followed;
} Visit;

static void report_cycle(const json_t *tasks, const Visit *cycle, size_t length, Faults *faults)
{
	const char *first = json_get_string(json_array_get(tasks, cycle[0].task), "id");
	g_autoptr(GString) chain = g_string_new(NULL);
	for (size_t i = 0; i < MIN(length, MAX_SHOWN_CYCLE_TASKS); i++)
		g_string_append_printf(chain, "%s -> ", json_get_string(json_array_get(tasks, cycle[i].task), "id"));
	if (length > MAX_SHOWN_CYCLE_TASKS)
		g_string_append_printf(chain, "(%zu more) -> ", length - MAX_SHOWN_CYCLE_TASKS);
	g_string_printf(faults->place, "tasks[%zu].depends_on", cycle[0].task);
	faults_add(faults, "the dependencies form a cycle: %s%s; remove one of them", chain->str, first);
}

/* Depth first, on a stack of its own: a chain may be as long as the list. */
static void check_cycles(Links *links, const json_t *tasks)
{
	static const size_t finished = SIZE_MAX;
	size_t count = json_array_size(tasks);
	g_autofree size_t *depths = g_new0(size_t, count); /* 0 until a task is reached */
	g_autofree Visit *path = g_new(Visit, count);
	for (size_t start = 0; start < count; start++) {
		if (depths[start])
			continue;
		size_t depth = depths[start] = 1;
		path[0] = (Visit){ start, 0 };
		while (depth > 0) {
			Visit *visit = &path[depth - 1];
			const json_t *needs = json_object_get(json_array_get(tasks, visit->task), "depends_on");
			const char *id = json_string_value(json_array_get(needs, visit->followed++));
			size_t position = id ? GPOINTER_TO_SIZE(g_hash_table_lookup(links->tasks.positions, id)) : 0;
			size_t reached = position ? depths[position - 1] : finished;
			if (!id) {
				depths[visit->task] = finished;
				depth--;
			} else if (reached == 0) {
				path[depth] = (Visit){ position - 1, 0 };
				depths[position - 1] = ++depth;
			} else if (reached != finished) {
				report_cycle(tasks, path + reached - 1, depth - reached + 1, links->faults);
			}
		}
	}
}

static void check_gates(json_t *gates, Faults *faults)
{
	const char *review = json_get_string(gates, "review");
	if (review && !g_str_equal(review, "if-suspect"))
		json_object_set_new(gates, "all_tasks", json_true());
	if (!review || text_equal(review, "final"))
		json_object_del(gates, "second_opinion");
	g_string_assign(faults->place, "gates.visual_reference");
	if (json_object_get(gates, "visual_reference") && !json_object_get(gates, "visual"))
		faults_add(faults, "needs gates.visual, the lowest score that passes");
}

void contract_check_links(json_t *canonical, Faults *faults)
{
	const json_t *scope = json_object_get(canonical, "scope");
	g_autoptr(GHashTable) allowed = path_set(json_object_get(scope, "allowed"));
	g_autoptr(GHashTable) prohibited = path_set(json_object_get(scope, "prohibited"));
	g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
	Links links = { faults, .allowed = g_hash_table_size(allowed) ? allowed : NULL, .prohibited = prohibited,
		        .idempotency_keys = keys };
	names_init(&links.predicates, "predicate", canonical, "predicates", faults);
	names_init(&links.gates, "approval gate", canonical, "approval_gates", faults);
	names_init(&links.tasks, "task", canonical, "tasks", faults);

	size_t index = 0;
	json_t *entry = NULL, *tasks = json_object_get(canonical, "tasks");
	json_t *predicates = json_object_get(canonical, "predicates");
	json_array_foreach (predicates, index, entry) {
		check_predicate(&links, entry, index);
		ignore_results(entry, json_object_get(scope, "ignore"));
	}
	check_not_all_hidden(predicates, faults);
	check_gates(json_object_get(canonical, "gates"), faults);
	json_array_foreach (tasks, index, entry) {
		check_references(&links, entry, index, "depends_on", &links.tasks);
		check_task_scope(&links, json_object_get(entry, "scope"), index);
		check_references(&links, entry, index, "predicate_ids", &links.predicates);
		check_names_no_hidden(&links, predicates, json_object_get(entry, "predicate_ids"), index);
		check_side_effects(&links, json_object_get(entry, "side_effects"), index);
	}
	check_cycles(&links, tasks);

	names_clear(&links.predicates);
	names_clear(&links.gates);
	names_clear(&links.tasks);
}
