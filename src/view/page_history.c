#include "view/page_history.h"

#include "base/text.h"
#include "view/markup.h"
#include "view/plot.h"
#include "view/timeline.h"

enum {
	EVENT_BYTES = 600,
	HEADLINE_BYTES = 160,
	ITERATION_BYTES = 32 * 1024,
	TIMELINE_BYTES = 1500 * 1024,
	UNFOLDED_ITERATIONS = 12,
	UNFOLDED_EVENTS = 24,
	MOST_APPROVALS = 100,
};

void page_plots(GString *out, const Report *report)
{
	g_autoptr(History) history = history_new();
	EACH_JSON (event, report->events)
		history_add(history, event);
	if (history->spend->len < 2) {
		html_put(out, "<p class=\"aside\">There is no iteration to plot.</p>");
		return;
	}
	html_put(out, "<div class=\"plots\">\n");
	plots_put(out, report->status, history);
	html_put(out, "</div>");
}

static void put_event(GString *out, const json_t *event, const char *time_format)
{
	Tone tone = TONE_PLAIN;
	g_autofree char *words = timeline_describe(event, EVENT_BYTES, &tone);
	g_autofree char *time = timeline_time(json_get_integer(event, "at_ms"), time_format);
	if (words)
		html_put(out, "<li class=\"%s\"><time>%s</time><span>%s</span></li>\n", html_class(tone), time, words);
}

/* The event that best says how the iteration went: the last of the most telling kind. */
static const json_t *headline_of(const json_t *events)
{
	static const char *const TELLING[] = { "blocked",      "held",     "reopened", "verified", "delivery-failed",
		                               "gate-skipped", "recorded", "created",  "claimed",  NULL };
	const json_t *found = NULL;
	for (const char *const *type = TELLING; *type && !found; type++)
		EACH_JSON (event, events)
			if (text_equal(json_get_string(event, "type"), *type))
				found = event;
	return found ? found : json_array_get(events, 0);
}

static char *iteration_markup(const json_t *events, size_t iteration, bool open)
{
	GString *out = g_string_new(NULL);
	Tone tone = TONE_PLAIN;
	g_autofree char *headline = timeline_describe(headline_of(events), HEADLINE_BYTES, &tone);
	g_autofree char *time = timeline_time(json_get_integer(json_array_get(events, 0), "at_ms"), "%m-%d %R");
	html_put(out,
	         "<details class=\"row %s\"%s><summary><b>#%d</b><span>%s</span><time>%s</time></summary><ol "
	         "class=\"events\">\n",
	         html_class(tone), open ? " open" : "", (int)iteration, headline, time);
	size_t shown = 0;
	for (; shown < json_array_size(events) && out->len < ITERATION_BYTES; shown++)
		put_event(out, json_array_get(events, shown), "%T");
	if (shown < json_array_size(events))
		html_put(out,
		         "<li class=\"dim\"><span>The rest is in <code>raphael log --iteration %d</code>.</span></li>",
		         (int)iteration);
	html_put(out, "</ol></details>\n");
	return g_string_free(out, false);
}

/* An array of events for each iteration. */
static json_t *by_iteration(const json_t *events)
{
	g_autoptr(History) history = history_new();
	json_t *iterations = json_array();
	EACH_JSON (event, events) {
		size_t iteration = (size_t)history_add(history, event);
		while (json_array_size(iterations) <= iteration)
			json_array_append_new(iterations, json_array());
		json_array_append(json_array_get(iterations, iteration), (json_t *)event);
	}
	return iterations;
}

void page_timeline(GString *out, const Report *report)
{
	json_auto_t *iterations = by_iteration(report->events);
	size_t count = json_array_size(iterations), first = count, bytes = 0;
	if (!count) {
		html_put(out, "<p class=\"aside\">The journal cannot be read.</p>");
		return;
	}
	g_autoptr(GPtrArray) newest_first = g_ptr_array_new_with_free_func(g_free);
	while (first > 1 && bytes < TIMELINE_BYTES) {
		const json_t *events = json_array_get(iterations, --first);
		char *markup =
		        json_array_size(events)
		                ? iteration_markup(events, first, !bytes && json_array_size(events) <= UNFOLDED_EVENTS)
		                : g_strdup("");
		g_ptr_array_add(newest_first, markup);
		bytes += strlen(markup);
	}
	g_autofree char *start = iteration_markup(json_array_get(iterations, 0), 0, count == 1);
	g_string_append(out, start);
	if (first > 1)
		html_put(out,
		         "<p class=\"aside\">Iterations 1 to %d are left out. <code>raphael log</code> shows "
		         "them.</p>\n",
		         (int)first - 1);
	bool folds = newest_first->len > UNFOLDED_ITERATIONS + 1;
	if (folds)
		html_put(out, "<details class=\"more\"><summary>Iterations %d to %d</summary>\n", (int)first,
		         (int)count - UNFOLDED_ITERATIONS - 1);
	for (guint left = newest_first->len; left > 0; left--) {
		if (folds && left == UNFOLDED_ITERATIONS)
			html_put(out, "</details>\n");
		g_string_append(out, newest_first->pdata[left - 1]);
	}
}

void page_approvals(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) events = g_ptr_array_new();
	EACH_JSON (event, report->events)
		if (json_get_string(event, "person") || text_equal(json_get_string(event, "type"), "signoff"))
			g_ptr_array_add(events, (json_t *)event);
	guint left_out = events->len - MIN(events->len, MOST_APPROVALS);
	if (!events->len)
		html_put(out, "<p class=\"aside\">%s</p>",
		         report->events ? "No person stepped in, and no gate was signed."
		                        : "The journal cannot be read.");
	if (left_out)
		html_put(out,
		         "<p class=\"aside\">%d earlier ones are left out. <code>raphael log</code> shows them.</p>",
		         (int)left_out);
	html_put(out, "<ol class=\"events\">\n");
	for (guint i = left_out; i < events->len; i++)
		put_event(out, events->pdata[i], "%m-%d %R");
	html_put(out, "</ol>");
}
