#include "view/attempts.h"

#include "base/text.h"
#include "view/history.h"
#include "view/markup.h"

#include <inttypes.h>

enum {
	HTML_ROWS = 200,
	MARKDOWN_ROWS = 12,
	CELL_BYTES = 200,
};

/* It borrows from the events. */
typedef struct {
	int64_t iteration;
	const char *task, *agent, *patch;
	const char *fate, *why;
	bool is_undone;      /* or was never in the project's tree */
	GPtrArray *evidence; /* Evidence, of its checks as they first ran on it */
} AttemptRow;

static void row_free(void *data)
{
	AttemptRow *row = data;
	g_ptr_array_unref(row->evidence);
	g_free(row);
}

static AttemptRow *row_for(GPtrArray *rows, int64_t iteration)
{
	for (guint i = rows->len; i-- > 0;)
		if (((AttemptRow *)rows->pdata[i])->iteration == iteration)
			return rows->pdata[i];
	AttemptRow row = { iteration, .fate = "kept", .evidence = g_ptr_array_new() };
	g_ptr_array_add(rows, g_memdup2(&row, sizeof row));
	return rows->pdata[rows->len - 1];
}

static void set_fate(AttemptRow *row, const char *fate, const char *why, bool is_undone)
{
	row->fate = fate;
	row->why = why;
	row->is_undone = is_undone;
}

static void add_recorded(AttemptRow *row, const Event *event)
{
	row->task = event->task;
	row->agent = event->agent;
	row->patch = event->key;
	if (event->in_round && event->result == RESULT_INTERRUPTED)
		set_fate(row, "stopped", NULL, true);
	else if (event->in_round && event->result == RESULT_FAILURE)
		set_fate(row, "refused", event->text, true);
	else if (event->in_round)
		set_fate(row, "not tried", NULL, true);
}

static const Evidence *evidence_for(const AttemptRow *row, const char *predicate)
{
	EACH (const Evidence, evidence, row->evidence)
		if (text_equal(evidence->predicate, predicate))
			return evidence;
	return NULL;
}

static int by_iteration(const void *a, const void *b)
{
	int64_t first = (*(AttemptRow *const *)a)->iteration, second = (*(AttemptRow *const *)b)->iteration;
	return (first > second) - (first < second);
}

/* AttemptRow, by iteration. The first is the start. */
static GPtrArray *rows_of(const GPtrArray *events)
{
	GPtrArray *rows = g_ptr_array_new_with_free_func(row_free);
	AttemptRow *in_tree = row_for(rows, 0);
	EACH (const LoggedEvent, logged, events) {
		const Event *event = &logged->event;
		switch (event->type) {
		case EVENT_RECORDED: {
			AttemptRow *row = row_for(rows, event->count ? event->count : event->iteration);
			add_recorded(row, event);
			in_tree = event->in_round ? in_tree : row;
			break;
		}
		case EVENT_MERGED:
			in_tree = row_for(rows, event->iteration);
			set_fate(in_tree, "kept", NULL, false);
			break;
		case EVENT_CONFLICTED:
			set_fate(row_for(rows, event->iteration), "not merged", event->text, true);
			break;
		case EVENT_TAKEN_OUT:
			set_fate(row_for(rows, event->iteration), "taken out",
			         event->result == RESULT_REJECT || event->result == RESULT_CLASH ? event->text : NULL,
			         true);
			in_tree = NULL;
			break;
		case EVENT_DISCARDED:
			if (event->count)
				set_fate(row_for(rows, event->count), "discarded", event->text, true);
			in_tree = NULL;
			break;
		case EVENT_EVIDENCE:
			if (in_tree && !evidence_for(in_tree, event->evidence.predicate))
				g_ptr_array_add(in_tree->evidence, (Evidence *)&event->evidence);
			break;
		default:
			break;
		}
	}
	g_ptr_array_sort(rows, by_iteration);
	return rows;
}

void attempts_split_measures(const GPtrArray *events, const char *predicate, GArray *kept, GArray *undone)
{
	g_autoptr(GPtrArray) rows = rows_of(events);
	EACH (const AttemptRow, row, rows) {
		const Evidence *evidence = evidence_for(row, predicate);
		if (!evidence || !evidence->measure.known)
			continue;
		Point point = { row->iteration, (double)evidence->measure.micros / MICROS };
		g_array_append_val(row->is_undone ? undone : kept, point);
	}
}

char *attempts_name_best(const Status *status)
{
	const StatusBest *best = &status->best;
	bool is_lost = best->superseded && status->outcome != OUTCOME_SUCCEEDED;
	if (!best->summary || !status->counters.iterations || (!best->gain && !(is_lost && best->iteration)))
		return NULL;
	GString *text = g_string_new(best->iteration ? NULL : "the start");
	if (best->iteration)
		g_string_printf(text, "iteration %" PRId64, best->iteration);
	g_string_append_printf(text, ": %s", best->summary);
	if (is_lost && status->runner != STATUS_RUNNER_ALIVE)
		g_string_append(text, "; `raphael restore --best` brings it back");
	return g_string_free(text, false);
}

static char *describe_checks(const AttemptRow *row)
{
	g_autoptr(GString) text = g_string_new(NULL);
	EACH (const Evidence, evidence, row->evidence) {
		const Measure *measure = &evidence->measure;
		g_string_append_printf(text, "%s%s ", text->len ? "; " : "", evidence->predicate);
		if (measure->by_metric && measure->known)
			g_string_append_printf(text, "%.15g", (double)measure->micros / MICROS);
		else if (evidence->status != EVIDENCE_PASSED && measure->tests_run)
			g_string_append_printf(text, "%" PRId64 " of %" PRId64, measure->tests_passed,
			                       measure->tests_run);
		else
			g_string_append(text, evidence->status == EVIDENCE_PASSED ? "passed" : "failed");
	}
	return text_preview(text->len ? text->str : "not run", CELL_BYTES);
}

static char *describe_fate(const AttemptRow *row, const Status *status)
{
	bool is_best = status->best.gain && status->best.iteration == row->iteration;
	g_autofree char *text =
	        g_strconcat(row->fate, is_best ? ", the best" : "", row->why ? ": " : "", row->why, NULL);
	return text_preview(text, CELL_BYTES);
}

/* The last `limit` attempts; none, if all were kept. `*left_out` counts those before them. */
static GPtrArray *shown_rows(const Report *report, guint limit, guint *left_out)
{
	GPtrArray *rows = rows_of(report->events);
	bool any_undone = false;
	EACH (const AttemptRow, row, rows)
		any_undone |= row->is_undone;
	g_ptr_array_remove_range(rows, 0, any_undone ? 1 : rows->len);
	*left_out = rows->len - MIN(rows->len, limit);
	g_ptr_array_remove_range(rows, 0, *left_out);
	return rows;
}

void attempts_put_html(GString *out, const Report *report)
{
	g_autofree char *best = attempts_name_best(report->status);
	if (best) {
		html_put(out, "<p><b>Best:</b> ");
		html_prose(out, best);
		html_put(out, "</p>\n");
	}
	guint left_out = 0;
	g_autoptr(GPtrArray) rows = shown_rows(report, HTML_ROWS, &left_out);
	if (!rows->len)
		return;
	html_put(out,
	         "<div "
	         "class=\"attempts\"><table><tr><th>Iteration</th><th>Task</th><th>Checks</th><th>Result</th></tr>\n");
	EACH (const AttemptRow, row, rows) {
		g_autofree char *checks = describe_checks(row), *fate = describe_fate(row, report->status);
		html_put(out, "<tr class=\"%s\"><td>%d</td><td>%s%s%s</td><td>%s</td><td>%s",
		         row->is_undone ? "undone" : "kept", (int)row->iteration, row->task, row->agent ? ", by " : "",
		         row->agent, checks, fate);
		if (row->is_undone && row->patch)
			html_put(out, "<br><code>%s</code>", row->patch);
		html_put(out, "</td></tr>\n");
	}
	html_put(out, "</table></div><p class=\"note\">");
	if (left_out)
		html_put(out, "The first %d are left out. ", (int)left_out);
	html_put(out, "<code>raphael diff --iteration N</code> shows any of them.</p>");
}

void attempts_put_markdown(GString *out, const Report *report)
{
	g_autofree char *best = attempts_name_best(report->status);
	if (best) /* our own words and figures */
		g_string_append_printf(out, "**Best:** %s\n\n", best);
	guint left_out = 0;
	g_autoptr(GPtrArray) rows = shown_rows(report, MARKDOWN_ROWS, &left_out);
	if (left_out)
		g_string_append_printf(out, "- %u earlier attempts\n", left_out);
	EACH (const AttemptRow, row, rows) {
		g_autofree char *checks = describe_checks(row), *fate = describe_fate(row, report->status);
		g_autofree char *line =
		        g_strdup_printf("%s%s%s — %s — %s", row->task ? row->task : "", row->agent ? ", by " : "",
		                        row->agent ? row->agent : "", checks, fate);
		g_string_append_printf(out, "- **Iteration %" PRId64 "** ", row->iteration);
		markdown_text(out, line);
		g_string_append_c(out, '\n');
	}
}
