/*
 * A failing check is mended by the tasks that name it and the fewest other failing checks; any other task
 * that names it only guards against a relapse. So each waits for those, and tasks that wait for each other merge.
 */
#include "intake/plan_merge.h"

#include "base/text.h"

typedef struct {
	const Contract *plan;
	size_t goal_check_count;
	const BaselineFacts *baseline;
	bool needs[PLAN_MAX_TASKS][PLAN_MAX_TASKS]; /* directly */
	bool reaches[PLAN_MAX_TASKS][PLAN_MAX_TASKS];
} Graph;

static bool is_goal_check(const Graph *graph, const Predicate *predicate)
{
	return predicate->index < graph->goal_check_count;
}

static bool fails(const Graph *graph, const Predicate *predicate)
{
	return !graph->baseline || !is_goal_check(graph, predicate) ||
	       strings_contain(graph->baseline->failing, predicate->id);
}

/* How many failing checks of the same origin the task names; SIZE_MAX if `check` is not among them. */
static size_t breadth(const Graph *graph, const Task *task, const Predicate *check)
{
	size_t count = 0;
	EACH (const Predicate, predicate, task->predicates)
		count += fails(graph, predicate) && is_goal_check(graph, predicate) == is_goal_check(graph, check);
	return g_ptr_array_find(task->predicates, check, NULL) ? count : SIZE_MAX;
}

static void wait_for_menders(Graph *graph, const Predicate *check)
{
	size_t breadths[PLAN_MAX_TASKS], least = SIZE_MAX, count = graph->plan->tasks->len;
	for (size_t i = 0; i < count; i++) {
		breadths[i] = breadth(graph, graph->plan->tasks->pdata[i], check);
		least = MIN(least, breadths[i]);
	}
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; breadths[i] != SIZE_MAX && j < count; j++)
			graph->needs[i][j] |= breadths[j] == least;
}

static void link_tasks(Graph *graph)
{
	EACH (const Task, task, graph->plan->tasks)
		EACH (const Task, dependency, task->dependencies)
			graph->needs[task->index][dependency->index] = true;
	EACH (const Predicate, check, graph->plan->predicates)
		if (fails(graph, check))
			wait_for_menders(graph, check);
	memcpy(graph->reaches, graph->needs, sizeof graph->reaches);
	size_t count = graph->plan->tasks->len;
	for (size_t via = 0; via < count; via++)
		for (size_t from = 0; from < count; from++)
			for (size_t to = 0; graph->reaches[from][via] && to < count; to++)
				graph->reaches[from][to] |= graph->reaches[via][to];
}

/* The first of the tasks that merge with this one. */
static const Task *leader_of(const Graph *graph, size_t index)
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

json_t *plan_merge(const Contract *plan, size_t goal_check_count, const BaselineFacts *baseline)
{
	g_autofree Graph *graph = g_new(Graph, 1);
	*graph = (Graph){ plan, goal_check_count, baseline };
	link_tasks(graph);
	json_auto_t *copies = json_deep_copy(json_object_get(plan->canonical, "tasks"));
	json_t *merged = json_array();
	EACH (const Task, task, plan->tasks) {
		const Task *leader = leader_of(graph, task->index);
		json_t *copy = json_array_get(copies, leader->index), *after = json_object_get(copy, "depends_on");
		if (leader == task) {
			json_array_clear(after);
			json_array_append(merged, copy);
		} else {
			absorb(copy, json_array_get(copies, task->index));
		}
		for (size_t i = 0; i < plan->tasks->len; i++)
			if (graph->needs[task->index][i] && leader_of(graph, i) != leader)
				json_array_append_new(after, json_string(leader_of(graph, i)->id));
	}
	return merged;
}
