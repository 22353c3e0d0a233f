#include "view/history.h"

#include "base/text.h"

static Series *series_new(const char *predicate)
{
	return g_memdup2(&(Series){ g_strdup(predicate), g_array_new(false, false, sizeof(Point)) }, sizeof(Series));
}

static void series_free(void *data)
{
	Series *series = data;
	g_free(series->predicate);
	g_array_unref(series->points);
	g_free(series);
}

static Point *series_last(const Series *series)
{
	return series->points->len ? &g_array_index(series->points, Point, series->points->len - 1) : NULL;
}

/* Returns by how much the value has changed. */
static double series_add(Series *series, Point point)
{
	Point *last = series_last(series);
	double change = point.value - (last ? last->value : 0);
	series->moves += last && change != 0;
	if (last && last->iteration >= point.iteration)
		last->value = point.value;
	else
		g_array_append_val(series->points, point);
	return change;
}

History *history_new(void)
{
	History *history = g_new0(History, 1);
	history->series = g_ptr_array_new_with_free_func(series_free);
	history->failures = series_new(NULL);
	history->spend = g_array_new(false, true, sizeof(Spend));
	history->series_by_id = g_hash_table_new(g_str_hash, g_str_equal);
	history->iteration_by_task = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	history->in_hand = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	history->verified = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return history;
}

void history_free(History *history)
{
	g_hash_table_unref(history->series_by_id);
	g_hash_table_unref(history->iteration_by_task);
	g_hash_table_unref(history->in_hand);
	g_hash_table_unref(history->verified);
	g_ptr_array_unref(history->series);
	series_free(history->failures);
	g_array_unref(history->spend);
	g_free(history);
}

double history_amount(const json_t *object, const char *key)
{
	return json_get_number(object, key) / 1e6;
}

static bool is(const json_t *event, const char *type)
{
	return text_equal(json_get_string(event, "type"), type);
}

/* Only a call and a record name their iteration. A claim opens the next one; the rest follow their task. */
static int64_t place(History *history, const json_t *event)
{
	const char *task = json_get_string(event, "task");
	int64_t iteration = CLAMP(json_get_integer(event, "iteration"), 0, json_get_integer(event, "seq"));
	if (is(event, "recorded") || is(event, "gate-skipped"))
		history->recorded = iteration;
	if (!task)
		return iteration ? iteration : history->current;
	if (is(event, "claimed")) {
		g_hash_table_add(history->in_hand, g_strdup(task));
		iteration = iteration ? iteration : history->recorded + g_hash_table_size(history->in_hand);
	} else if (is(event, "recorded") || is(event, "released") || is(event, "blocked") || is(event, "task-reset")) {
		g_hash_table_remove(history->in_hand, task);
	}
	if (iteration)
		g_hash_table_insert(history->iteration_by_task, g_strdup(task), GSIZE_TO_POINTER(iteration));
	else if (!is(event, "reopened") && !is(event, "signoff") && !is(event, "steered") && !is(event, "task-reset"))
		iteration = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(history->iteration_by_task, task));
	return iteration ? iteration : history->current;
}

static Series *series_for(History *history, const char *predicate)
{
	Series *series = g_hash_table_lookup(history->series_by_id, predicate);
	if (series)
		return series;
	series = series_new(predicate);
	g_ptr_array_add(history->series, series);
	g_hash_table_insert(history->series_by_id, series->predicate, series);
	return series;
}

static void add_measure(History *history, const json_t *evidence)
{
	const json_t *measure = json_object_get(evidence, "measure");
	const char *predicate = json_get_string(evidence, "predicate");
	bool by_metric = json_get_bool(measure, "by_metric");
	bool passed = text_equal(json_get_string(evidence, "status"), "passed");
	/* A pass that prints nothing to count has no failures. */
	if (!predicate || !(json_get_bool(measure, "known") || (passed && !by_metric)))
		return;
	Series *series = series_for(history, predicate);
	size_t moves = series->moves;
	double change = series_add(series, (Point){ history->current, history_amount(measure, "micros") });
	const Point *total = series_last(history->failures);
	series->by_metric = by_metric;
	if (!by_metric)
		series_add(history->failures, (Point){ history->current, (total ? total->value : 0) + change });
	if (series->moves > moves || !history->latest || (!history->latest->moves && (by_metric || change != 0)))
		history->latest = series;
}

static void add_spend(History *history, const json_t *event)
{
	if (history->spend->len <= history->current)
		g_array_set_size(history->spend, (guint)history->current + 1);
	Spend *spend = &g_array_index(history->spend, Spend, history->current);
	const json_t *usage = json_object_get(event, "usage");
	const char *task = json_get_string(event, "task");
	int64_t elapsed_ms = MAX(json_get_integer(event, "elapsed_ms"), history->elapsed_ms);
	spend->tokens += json_get_number(usage, "tokens");
	spend->cost += history_amount(usage, "cost_micros");
	spend->seconds += (double)(elapsed_ms - history->elapsed_ms) / 1000;
	history->elapsed_ms = elapsed_ms;
	if (task && is(event, "verified"))
		spend->verified += g_hash_table_add(history->verified, g_strdup(task));
	else if (task && (is(event, "reopened") || is(event, "task-reset")))
		spend->verified -= g_hash_table_remove(history->verified, task);
}

int64_t history_add(History *history, const json_t *event)
{
	history->current = place(history, event);
	add_measure(history, json_object_get(event, "evidence"));
	add_spend(history, event);
	return history->current;
}
