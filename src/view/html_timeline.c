#include "view/html_timeline.h"

#include "base/text.h"
#include "view/markup.h"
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

static void put_event(GString *out, const LoggedEvent *logged, const char *time_format)
{
	Tone tone = TONE_PLAIN;
	g_autofree char *words = timeline_describe(logged, EVENT_BYTES, &tone);
	g_autofree char *time = wording_time(logged->event.at_ms, time_format);
	if (words)
		html_put(out, "<li class=\"%s\"><time>%s</time><span>%s</span></li>\n", html_class(tone), time, words);
}

/* The event that best says how the iteration went: the last of the most telling type. */
static const LoggedEvent *headline_of(const GPtrArray *events)
{
	static const EventType TELLING[] = { EVENT_BLOCKED,         EVENT_HELD,         EVENT_REOPENED, EVENT_VERIFIED,
		                             EVENT_DELIVERY_FAILED, EVENT_GATE_SKIPPED, EVENT_RECORDED, EVENT_CREATED,
		                             EVENT_CLAIMED };
	const LoggedEvent *found = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(TELLING) && !found; i++)
		EACH (LoggedEvent, logged, events)
			if (logged->event.type == TELLING[i])
				found = logged;
	return found ? found : events->pdata[0];
}

/* Empty for an iteration that has no events. */
static char *iteration_markup(const GPtrArray *events, size_t iteration, bool open)
{
	if (!events->len)
		return g_strdup("");
	const LoggedEvent *first = events->pdata[0];
	GString *out = g_string_new(NULL);
	Tone tone = TONE_PLAIN;
	g_autofree char *headline = timeline_describe(headline_of(events), HEADLINE_BYTES, &tone);
	g_autofree char *time = wording_time(first->event.at_ms, "%m-%d %R");
	html_put(out,
	         "<details class=\"row %s\"%s><summary><b>#%d</b><span>%s</span><time>%s</time></summary><ol "
	         "class=\"events\">\n",
	         html_class(tone), open ? " open" : "", (int)iteration, headline, time);
	size_t shown = 0;
	for (; shown < events->len && out->len < ITERATION_BYTES; shown++)
		put_event(out, events->pdata[shown], "%T");
	if (shown < events->len)
		html_put(out,
		         "<li class=\"dim\"><span>The rest is in <code>raphael log --iteration %d</code>.</span></li>",
		         (int)iteration);
	html_put(out, "</ol></details>\n");
	return g_string_free(out, false);
}

/* For each iteration, a list of its events. */
static GPtrArray *by_iteration(const GPtrArray *events)
{
	g_autoptr(History) history = history_new();
	GPtrArray *iterations = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	EACH (LoggedEvent, logged, events) {
		size_t iteration = (size_t)history_add(history, &logged->event);
		while (iterations->len <= iteration)
			g_ptr_array_add(iterations, g_ptr_array_new());
		g_ptr_array_add(iterations->pdata[iteration], logged);
	}
	return iterations;
}

void html_timeline(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) iterations = by_iteration(report->events);
	size_t count = iterations->len, first = count, bytes = 0;
	if (!count) {
		html_put(out, "<p class=\"note\">The journal cannot be read.</p>");
		return;
	}
	g_autoptr(GPtrArray) newest_first = g_ptr_array_new_with_free_func(g_free);
	while (first > 1 && bytes < TIMELINE_BYTES) {
		first--;
		const GPtrArray *events = iterations->pdata[first];
		bool is_newest = bytes == 0;
		char *markup = iteration_markup(events, first, is_newest && events->len <= UNFOLDED_EVENTS);
		g_ptr_array_add(newest_first, markup);
		bytes += strlen(markup);
	}
	g_autofree char *start = iteration_markup(iterations->pdata[0], 0, count == 1);
	g_string_append(out, start);
	if (first > 1)
		html_put(out,
		         "<p class=\"note\">Iterations 1 to %d are left out. <code>raphael log</code> shows "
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

void html_approvals(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) events = g_ptr_array_new();
	EACH (LoggedEvent, logged, report->events)
		if (logged->event.person || logged->event.type == EVENT_SIGNOFF)
			g_ptr_array_add(events, logged);
	guint left_out = events->len - MIN(events->len, MOST_APPROVALS);
	if (!events->len)
		html_put(out, "<p class=\"note\">%s</p>",
		         report->events ? "No person stepped in, and no gate was signed."
		                        : "The journal cannot be read.");
	if (left_out)
		html_put(out,
		         "<p class=\"note\">%d earlier ones are left out. <code>raphael log</code> shows them.</p>",
		         (int)left_out);
	html_put(out, "<ol class=\"events\">\n");
	for (guint i = left_out; i < events->len; i++)
		put_event(out, events->pdata[i], "%m-%d %R");
	html_put(out, "</ol>");
}
