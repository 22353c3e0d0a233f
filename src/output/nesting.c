#include "output/nesting.h"

enum {
	MAX_DEPTH = 16,
};

typedef struct {
	ToolId tool;
	size_t first_line;
	size_t last_line; /* 0 if no summary closed it */
	bool has_banner;
} RunSpan;

struct Nesting {
	GArray *spans; /* RunSpan, by their first lines */

	/* While the spans are found: the indexes of the open ones, outermost first. */
	guint open[MAX_DEPTH];
	size_t depth;

	/* While the lines are judged. */
	guint next_span;
	RunSpan outer;
	size_t quoted_until;
	bool has_unfinished_run;
};

static RunSpan *span_at(const Nesting *nesting, guint index)
{
	return &g_array_index(nesting->spans, RunSpan, index);
}

/* The depth of the tool's innermost open run, from 1, or 0. */
static size_t open_depth(const Nesting *nesting, ToolId tool)
{
	size_t depth = nesting->depth;
	while (depth > 0 && span_at(nesting, nesting->open[depth - 1])->tool != tool)
		depth--;
	return depth;
}

static void open_span(Nesting *nesting, const Line *line)
{
	/* So deep a stack is runs that crashed one after another: forget the last of them. */
	nesting->depth = MIN(nesting->depth, MAX_DEPTH - 1);
	nesting->open[nesting->depth++] = nesting->spans->len;
	RunSpan span = { line->tool, line->number, .has_banner = line->meaning & LINE_OPENS };
	g_array_append_val(nesting->spans, span);
}

static void find_span(const Line *line, void *data)
{
	Nesting *nesting = data;
	if (!(line->meaning & (LINE_OPENS | LINE_QUOTES | LINE_CLOSES)))
		return;
	size_t depth = open_depth(nesting, line->tool);
	if (!(line->meaning & LINE_CLOSES)) {
		if (line->meaning & LINE_OPENS || depth == 0)
			open_span(nesting, line);
	} else if (depth > 0) {
		span_at(nesting, nesting->open[depth - 1])->last_line = line->number;
		nesting->depth = depth - 1;
	}
}

Nesting *nesting_new(const char *text)
{
	Nesting *nesting = g_new0(Nesting, 1);
	nesting->spans = g_array_new(false, false, sizeof(RunSpan));
	g_autofree char *lines = g_strdup(text);
	reporters_scan(lines, find_span, nesting);
	return nesting;
}

void nesting_free(Nesting *nesting)
{
	g_array_unref(nesting->spans);
	g_free(nesting);
}

static void enter_span(Nesting *nesting, const RunSpan *span)
{
	if (span->first_line <= nesting->outer.last_line) {
		nesting->quoted_until = MAX(nesting->quoted_until, span->last_line);
		return;
	}
	nesting->outer = *span;
	if (span->last_line > 0)
		return;
	nesting->has_unfinished_run = true;
	/* After a banner, the runner may have crashed and another begun. Otherwise it has only left out its summary. */
	if (!span->has_banner)
		nesting->outer.last_line = SIZE_MAX;
}

bool nesting_quotes(Nesting *nesting, const Line *line)
{
	if (nesting->next_span < nesting->spans->len &&
	    span_at(nesting, nesting->next_span)->first_line == line->number)
		enter_span(nesting, span_at(nesting, nesting->next_span++));
	if (line->number > nesting->outer.last_line || line->meaning & LINE_CUT)
		return false;
	if (line->number <= nesting->quoted_until)
		return true;
	ToolId runner = nesting->outer.tool;
	bool sums_it_up = line->tool != TOOL_UNKNOWN && line->tool == TOOLS[runner].part_of;
	return line->tool != runner && !sums_it_up;
}

bool nesting_has_unfinished_run(const Nesting *nesting)
{
	return nesting->has_unfinished_run;
}
