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
	history->spend = g_array_new(false, true, sizeof(IterationSpend));
	history->series_by_id = g_hash_table_new(g_str_hash, g_str_equal);
	history->iteration_by_task = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	history->open_claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	history->verified = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return history;
}

void history_free(History *history)
{
	g_hash_table_unref(history->series_by_id);
	g_hash_table_unref(history->iteration_by_task);
	g_hash_table_unref(history->open_claims);
	g_hash_table_unref(history->verified);
	g_ptr_array_unref(history->series);
	series_free(history->failures);
	g_array_unref(history->spend);
	g_free(history);
}

static bool ends_claim(EventType type)
{
	return type == EVENT_RECORDED || type == EVENT_RELEASED || type == EVENT_BLOCKED || type == EVENT_TASK_RESET;
}

/* These name a task, but may come long after its last iteration. */
static bool is_outside_attempts(EventType type)
{
	return type == EVENT_REOPENED || type == EVENT_SIGNOFF || type == EVENT_STEERED || type == EVENT_TASK_RESET;
}

/*
 * Few events carry their iteration. A claim without one opens the next iteration. Any other event belongs to the
 * last iteration of its task, or else to that of the event before it.
 */
static int64_t iteration_of(History *history, const Event *event)
{
	int64_t iteration = CLAMP(event->iteration, 0, event->seq);
	if (event->type == EVENT_RECORDED || event->type == EVENT_GATE_SKIPPED)
		history->recorded = iteration;
	if (!event->task)
		return iteration ? iteration : history->current;

	if (event->type == EVENT_CLAIMED) {
		g_hash_table_add(history->open_claims, g_strdup(event->task));
		if (!iteration)
			iteration = history->recorded + g_hash_table_size(history->open_claims);
	} else if (ends_claim(event->type)) {
		g_hash_table_remove(history->open_claims, event->task);
	}
	if (iteration)
		g_hash_table_insert(history->iteration_by_task, g_strdup(event->task), GSIZE_TO_POINTER(iteration));
	else if (!is_outside_attempts(event->type))
		iteration = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(history->iteration_by_task, event->task));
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

static void add_measure(History *history, const Evidence *evidence)
{
	const Measure *measure = &evidence->measure;
	/* A pass that prints nothing to count has no failures. */
	bool implies_zero = evidence->status == EVIDENCE_PASSED && !measure->by_metric;
	if (!evidence->predicate || (!measure->known && !implies_zero))
		return;

	Series *series = series_for(history, evidence->predicate);
	size_t moves_before = series->moves;
	double change = series_add(series, (Point){ history->current, (double)measure->micros / MICROS });
	series->by_metric = measure->by_metric;
	if (!measure->by_metric) {
		const Point *total = series_last(history->failures);
		series_add(history->failures, (Point){ history->current, (total ? total->value : 0) + change });
	}

	/* Until one has moved, show a metric or a check that has failures. */
	bool worth_showing = measure->by_metric || change != 0;
	if (!history->latest || series->moves > moves_before || (!history->latest->moves && worth_showing))
		history->latest = series;
}

static void add_spend(History *history, const Event *event)
{
	if (history->spend->len <= history->current)
		g_array_set_size(history->spend, (guint)history->current + 1);
	IterationSpend *spend = &g_array_index(history->spend, IterationSpend, history->current);
	int64_t elapsed_ms = MAX(event->elapsed_ms, history->elapsed_ms);
	spend->tokens += (double)event->usage.tokens;
	spend->cost += (double)event->usage.cost_micros / MICROS;
	spend->seconds += (double)(elapsed_ms - history->elapsed_ms) / 1000;
	history->elapsed_ms = elapsed_ms;
	if (!event->task)
		return;
	if (event->type == EVENT_VERIFIED)
		spend->verified += g_hash_table_add(history->verified, g_strdup(event->task));
	else if (event->type == EVENT_REOPENED || event->type == EVENT_TASK_RESET)
		spend->verified -= g_hash_table_remove(history->verified, event->task);
}

int64_t history_add(History *history, const Event *event)
{
	history->current = iteration_of(history, event);
	add_measure(history, &event->evidence);
	add_spend(history, event);
	return history->current;
}
