#include "view/plot.h"

#include "base/text.h"
#include "view/attempts.h"
#include "view/history.h"
#include "view/markup.h"

#include <stddef.h>

enum {
	MOST_MEASURES = 6,
	MOST_MARKS = 120, /* bars or vertices; beyond that, each covers several iterations */
	MOST_DOTS = 20,
	MOST_TICKS = 6,
};

typedef struct {
	const char *title, *note;
	const GArray *points; /* Point */
	bool bars;
	bool has_target;
	double target;
	int64_t last; /* iteration */
	double low, high;
	const GArray *undone; /* Point: of attempts that did not stay, off the line; or NULL */
} Plot;

static const Point *point_at(const Plot *plot, guint index)
{
	return &g_array_index(plot->points, Point, index);
}

/* Places are in percent of the plot. */
static double x_of(const Plot *plot, double iteration)
{
	return (iteration + 0.5) / (double)(plot->last + 1) * 100;
}

static double y_of(const Plot *plot, double value)
{
	return (plot->high - value) / (plot->high - plot->low) * 100;
}

/* The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least `least`. */
static double round_step(double least)
{
	double power = 1e-6;
	while (power * 10 < least)
		power *= 10;
	least *= 0.999999; /* allow for rounding errors in `power` */
	if (power >= least)
		return power;
	if (power * 2 >= least)
		return power * 2;
	if (power * 5 >= least)
		return power * 5;
	return power * 10;
}

/* `extent`, rounded up to an even number of round steps, so that the middle rule has a round label too. */
static double round_out(double extent)
{
	if (extent <= 0)
		return 0;
	double step = round_step(extent / 10), steps = (double)(int64_t)(extent / step / 2 + 0.999999);
	return steps * 2 * step;
}

static void find_range(Plot *plot)
{
	double low = MIN(plot->target, 0), high = MAX(plot->target, 0);
	bool single_digits = true;
	for (guint i = 0; i < plot->points->len; i++) {
		double value = point_at(plot, i)->value;
		low = MIN(low, value);
		high = MAX(high, value);
		single_digits &= value < 10 && value >= 0 && value == (int)value;
	}
	for (guint i = 0; plot->undone && i < plot->undone->len; i++) {
		low = MIN(low, g_array_index(plot->undone, Point, i).value);
		high = MAX(high, g_array_index(plot->undone, Point, i).value);
	}
	plot->low = low < 0 ? -round_out(-low) : 0;
	if (single_digits && high < 10)
		plot->high = MAX((int)(high + 1.999) / 2 * 2, 2); /* the next even number */
	else
		plot->high = round_out(high);
	if (plot->high == plot->low)
		plot->high = 1;
}

static char *short_number(double value)
{
	static const char *const SUFFIXES[] = { "", "k", "M", "G", "T" };
	size_t scale = 0;
	for (; ABS(value) >= 1000 && scale + 1 < G_N_ELEMENTS(SUFFIXES); scale++)
		value /= 1000;
	return g_strdup_printf("%.4g%s", value, SUFFIXES[scale]);
}

static void put_level(GString *out, const Plot *plot, const char *style, double value)
{
	html_put(out, "<line class=\"%s\" x2=\"100%%\" y1=\"%f%%\" y2=\"%f%%\"/>", style, y_of(plot, value),
	         y_of(plot, value));
}

static void put_axes(GString *out, const Plot *plot)
{
	for (int i = 0; i <= 2; i++) {
		double value = plot->low + (plot->high - plot->low) * i / 2;
		g_autofree char *label = short_number(value);
		put_level(out, plot, "rule", value);
		html_put(out, "<text class=\"y\" x=\"-6\" y=\"%f%%\" dy=\"4\">%s</text>", y_of(plot, value), label);
	}
	int64_t step = (int64_t)(round_step(MAX((double)plot->last / MOST_TICKS, 1)) + 0.5);
	for (int64_t iteration = 0; iteration <= plot->last; iteration += step)
		html_put(out, "<text x=\"%f%%\" y=\"100%%\" dy=\"16\">%d</text>", x_of(plot, (double)iteration),
		         (int)iteration);
	if (plot->has_target)
		put_level(out, plot, "target", plot->target);
}

static guint stride_of(const Plot *plot)
{
	return (plot->points->len + MOST_MARKS - 1) / MOST_MARKS;
}

/* A bar that stands for several iterations shows the highest. */
static void put_bars(GString *out, const Plot *plot)
{
	guint stride = stride_of(plot);
	for (guint i = 0; i < plot->points->len; i += stride) {
		const Point *first = point_at(plot, i), *top = first,
		            *end = point_at(plot, MIN(i + stride, plot->points->len) - 1);
		for (const Point *point = first; point <= end; point++)
			top = point->value > top->value ? point : top;
		g_autofree char *value = short_number(top->value);
		double left = x_of(plot, (double)first->iteration - 0.35), y = y_of(plot, top->value);
		html_put(out,
		         "<rect x=\"%f%%\" width=\"%f%%\" y=\"%f%%\" height=\"%f%%\"><title>Iteration %d: "
		         "%s</title></rect>",
		         left, x_of(plot, (double)end->iteration + 0.35) - left, y, 100 - y, (int)top->iteration,
		         value);
	}
}

static void put_vertex(GString *out, const Plot *plot, const Point *point)
{
	html_put(out, "%f,%f ", x_of(plot, (double)point->iteration), y_of(plot, point->value));
}

/* Where a step covers several iterations, the line passes through their extremes, so that no spike is lost. */
static void put_line(GString *out, const Plot *plot)
{
	guint stride = stride_of(plot), count = plot->points->len;
	html_put(out, "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\"><polyline points=\"");
	for (guint i = 0; i < count; i += stride) {
		const Point *low = point_at(plot, i), *high = low;
		for (const Point *point = low; point <= point_at(plot, MIN(i + stride, count) - 1); point++) {
			low = point->value < low->value ? point : low;
			high = point->value > high->value ? point : high;
		}
		put_vertex(out, plot, MIN(low, high));
		put_vertex(out, plot, MAX(low, high));
	}
	put_vertex(out, plot, point_at(plot, count - 1));
	html_put(out, "\"/></svg>");
	for (guint i = count > MOST_DOTS ? count - 1 : 0; i < count; i++) {
		const Point *point = point_at(plot, i);
		g_autofree char *value = short_number(point->value);
		html_put(out, "<circle cx=\"%f%%\" cy=\"%f%%\" r=\"3.5\"><title>Iteration %d: %s</title></circle>",
		         x_of(plot, (double)point->iteration), y_of(plot, point->value), (int)point->iteration, value);
	}
}

static void put_undone(GString *out, const Plot *plot)
{
	guint count = plot->undone ? plot->undone->len : 0;
	for (guint i = count - MIN(count, MOST_MARKS); i < count; i++) {
		const Point *point = &g_array_index(plot->undone, Point, i);
		g_autofree char *value = short_number(point->value);
		html_put(out,
		         "<circle class=\"undone\" cx=\"%f%%\" cy=\"%f%%\" r=\"3.5\"><title>Iteration %d, discarded: "
		         "%s</title></circle>",
		         x_of(plot, (double)point->iteration), y_of(plot, point->value), (int)point->iteration, value);
	}
}

static void put_plot(GString *out, Plot plot)
{
	find_range(&plot);
	html_put(out, "<figure><figcaption><b>%s</b> %s</figcaption><div class=\"plot\">", plot.title, plot.note);
	html_put(out, "<svg role=\"img\" aria-label=\"%s, by iteration\">", plot.title);
	put_axes(out, &plot);
	if (plot.bars)
		put_bars(out, &plot);
	else
		put_line(out, &plot);
	put_undone(out, &plot);
	html_put(out, "</svg></div></figure>\n");
}

static void put_series(GString *out, const Report *report, const Series *series, int64_t last)
{
	const Predicate *predicate = contract_predicate(report->contract, series->predicate);
	Plot plot = { series->by_metric ? "Measure" : "Failures", .points = series->points, .last = last };
	g_autoptr(GArray) kept = g_array_new(false, false, sizeof(Point));
	g_autoptr(GArray) undone = g_array_new(false, false, sizeof(Point));
	if (series->predicate)
		attempts_split_measures(report->events, series->predicate, kept, undone);
	if (kept->len && undone->len) {
		plot.points = kept;
		plot.undone = undone;
	}
	const Point *points = point_at(&plot, 0);
	g_autoptr(GString) note = g_string_new(NULL);
	if (series->predicate)
		g_string_append_printf(note, "%s: ", series->predicate);
	g_string_append_printf(note, "%.6g", points->value);
	if (plot.points->len > 1)
		g_string_append_printf(note, " → %.6g", points[plot.points->len - 1].value);
	if (predicate && predicate->metric.has_target) {
		plot.has_target = true;
		plot.target = (double)predicate->metric.target_micros / MICROS;
		g_string_append_printf(note, ", target %.6g", plot.target);
	}
	if (plot.undone)
		g_string_append(note, "; ● kept, ○ discarded");
	plot.note = note->str;
	put_plot(out, plot);
}

static int by_moves(const void *a, const void *b)
{
	size_t first = (*(Series *const *)a)->moves, second = (*(Series *const *)b)->moves;
	return (first < second) - (first > second);
}

static void put_measures(GString *out, const Report *report, const History *history)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();
	int64_t last = history->spend->len - 1;
	EACH (Series, series, history->series)
		if (series->by_metric)
			g_ptr_array_add(sorted, series);
	g_ptr_array_sort(sorted, by_moves);
	for (guint i = 0; i < MIN(sorted->len, MOST_MEASURES); i++)
		put_series(out, report, sorted->pdata[i], last);
	if (history->failures->points->len && (history->failures->moves || !sorted->len))
		put_series(out, report, history->failures, last);
}

/* The member of each IterationSpend that lies at `offset`. NULL if it is always 0. */
static GArray *points_of(const History *history, size_t offset, bool cumulative)
{
	g_autoptr(GArray) points = g_array_new(false, false, sizeof(Point));
	Point point = { 0 };
	bool any = false;
	for (; point.iteration < history->spend->len; point.iteration++) {
		double value = G_STRUCT_MEMBER(double, &g_array_index(history->spend, IterationSpend, point.iteration),
		                               offset);
		point.value = cumulative ? point.value + value : value;
		any |= value > 0;
		g_array_append_val(points, point);
	}
	return any ? g_steal_pointer(&points) : NULL;
}

static void put_spend(GString *out, const History *history, const char *title, size_t offset, bool partial)
{
	g_autoptr(GArray) points = points_of(history, offset, false);
	if (points)
		put_plot(out, (Plot){ title, partial ? "by iteration, as far as reported" : "by iteration", points,
		                      .bars = true, .last = history->spend->len - 1 });
}

static void put_tasks_verified(GString *out, const Status *status, const History *history)
{
	size_t tasks = record_list_count(status->tasks);
	g_autoptr(GArray) verified = points_of(history, offsetof(IterationSpend, verified), true);
	g_autofree char *note = g_strdup_printf("%zu of %zu", status_count_tasks(status, ITEM_VERIFIED), tasks);
	if (verified && tasks > 1)
		put_plot(out, (Plot){ "Tasks verified", note, verified, .last = history->spend->len - 1 });
}

void plots_put(GString *out, const Report *report)
{
	const StatusCounters *counters = &report->status->counters;
	g_autoptr(History) history = history_new();
	EACH (LoggedEvent, logged, report->events)
		history_add(history, &logged->event);
	if (history->spend->len < 2) {
		html_put(out, "<p class=\"note\">There is no iteration to plot.</p>");
		return;
	}
	html_put(out, "<div class=\"plots\">\n");
	put_measures(out, report, history);
	put_tasks_verified(out, report->status, history);
	put_spend(out, history, "Tokens", offsetof(IterationSpend, tokens), counters->unreported_tokens > 0);
	put_spend(out, history, "Cost", offsetof(IterationSpend, cost), counters->unreported_cost > 0);
	put_spend(out, history, "Seconds", offsetof(IterationSpend, seconds), false);
	html_put(out, "</div>");
}
