#include "base/text.h"
#include "output/output.h"
#include "output/reporters.h"

enum {
	LINE_MAX_BYTES = 400,
	LINES_BEFORE = 2,
	TAIL_LINES = 12,
	PASSES_SHOWN = 4, /* a log with no more than this is left whole */
	TAIL_SHARE = 5,   /* the tail takes at most this fraction of the room, if a failure is shown */
	SHOWS_FAILURE = LINE_NAMES | LINE_BROKE | LINE_EXPLAINS,
};

static const char GAP[] = "[...]\n";
static const char PASSES[] = "[passing tests]\n";

/* How many lines to show after each failure: the first of these that leaves room for all the failures. */
static const size_t LINES_AFTER[] = { 40, 20, 10, 5, 2 };

typedef struct {
	const char *text;
	unsigned meaning;
} LogLine;

typedef struct {
	GArray *lines;     /* LogLine */
	unsigned meanings; /* of all of them */
} Log;

static void keep_line(const Line *line, void *data)
{
	Log *log = data;
	LogLine kept = { line->text, line->meaning };
	bool marks_passes = strncmp(line->text, PASSES, strlen(PASSES) - 1) == 0;
	if (marks_passes || line->meaning & LINE_NOISE)
		kept.meaning = LINE_NOISE;
	g_array_append_val(log->lines, kept);
	log->meanings |= kept.meaning;
}

static const LogLine *line_at(const Log *log, size_t number)
{
	return &g_array_index(log->lines, LogLine, number);
}

static size_t shown_size(const LogLine *line)
{
	return strnlen(line->text, LINE_MAX_BYTES) + 1;
}

static void append_line(GString *out, const LogLine *line)
{
	g_autofree char *clipped = text_clip(line->text, LINE_MAX_BYTES);
	g_string_append_c(g_string_append(out, clipped), '\n');
}

/* Where the last lines begin that fit in `room`. */
static size_t tail_start(const Log *log, size_t max_lines, size_t room)
{
	size_t start = log->lines->len;
	while (start > 0 && log->lines->len - start < max_lines && shown_size(line_at(log, start - 1)) <= room)
		room -= shown_size(line_at(log, --start));
	return start;
}

typedef struct {
	unsigned wanted; /* the meanings of the lines to show */
	size_t lines_after;
	size_t end; /* the line at which the tail begins */
	size_t room;
} Selection;

static bool precedes_wanted(const Log *log, const Selection *selection, size_t number)
{
	for (size_t i = number + 1; i <= number + LINES_BEFORE && i < log->lines->len; i++) {
		if (line_at(log, i)->meaning & selection->wanted)
			return true;
	}
	return false;
}

/* Writes the wanted lines with those around them, and says whether all of them fitted. */
static bool write_failures(GString *out, const Log *log, const Selection *selection)
{
	g_string_truncate(out, 0);
	size_t shown_until = 0, context_end = 0;
	bool fits = true;
	for (size_t i = 0; i < selection->end && fits; i++) {
		const LogLine *line = line_at(log, i);
		if (line->meaning & LINE_NOISE) {
			context_end = 0;
			continue;
		}
		if (line->meaning & selection->wanted)
			context_end = i + 1 + selection->lines_after;
		if (i >= context_end && !precedes_wanted(log, selection, i))
			continue;
		fits = out->len + 2 * strlen(GAP) + shown_size(line) <= selection->room;
		if (fits) {
			g_string_append(out, i > shown_until ? GAP : "");
			append_line(out, line);
			shown_until = i + 1;
		}
	}
	g_string_append(out, shown_until < selection->end ? GAP : "");
	return fits;
}

static void note_meaning(const Line *line, void *meanings)
{
	g_array_set_size(meanings, (guint)line->number);
	g_array_index((GArray *)meanings, unsigned, line->number - 1) = line->meaning;
}

static bool is_pass(const GArray *meanings, size_t number)
{
	return number < meanings->len && g_array_index(meanings, unsigned, number) & LINE_PASSED;
}

/* How many lines tell of a passing test at `number`: with the line that announces it, and TAP's block of details. */
static size_t lines_of_pass(char *const *lines, const GArray *meanings, size_t number)
{
	size_t end = number;
	const char *start = lines[number] + strspn(lines[number], " ");
	if (g_str_has_prefix(start, "# Subtest: ") || g_str_has_prefix(start, "=== RUN "))
		end++;
	if (!is_pass(meanings, end++))
		return 0;
	if (!lines[end] || !g_str_has_suffix(lines[end], "  ---"))
		return end - number;
	for (size_t i = end; lines[i] && lines[i][0] == ' '; i++)
		if (g_str_has_suffix(lines[i], "  ..."))
			return i + 1 - number;
	return end - number;
}

static char *without_passes(const char *text)
{
	g_autofree char *scanned = g_strdup(text);
	g_autoptr(GArray) meanings = g_array_new(false, true, sizeof(unsigned));
	reporters_scan(scanned, note_meaning, meanings);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(GString) kept = g_string_new(NULL);
	size_t passes = 0;
	bool in_passes = false;
	for (size_t i = 0; lines[i];) {
		size_t count = lines_of_pass(lines, meanings, i);
		if (count == 0) {
			g_string_append(g_string_append(kept, lines[i]), lines[i + 1] ? "\n" : "");
			in_passes = false;
			i++;
			continue;
		}
		if (!in_passes)
			g_string_append(kept, PASSES);
		in_passes = true;
		passes++;
		i += count;
	}
	return g_strdup(passes > PASSES_SHOWN ? kept->str : text);
}

char *output_failing_part(const char *text, size_t size, size_t max_bytes)
{
	g_autofree char *whole = text_printable(size ? text : "", (gssize)size);
	g_autofree char *printable = without_passes(whole);
	if (strlen(printable) <= max_bytes)
		return g_steal_pointer(&printable);
	g_autoptr(GArray) lines = g_array_new(false, false, sizeof(LogLine));
	Log log = { .lines = lines };
	reporters_scan(printable, keep_line, &log);

	Selection selection = { .wanted = log.meanings & LINE_NAMES ? SHOWS_FAILURE : SHOWS_FAILURE | LINE_TROUBLE };
	selection.end = log.meanings & selection.wanted
	                        ? tail_start(&log, TAIL_LINES, max_bytes / TAIL_SHARE)
	                        : tail_start(&log, SIZE_MAX, max_bytes - MIN(max_bytes, strlen(GAP)));
	if (selection.end == lines->len && lines->len > 0 && !(log.meanings & selection.wanted))
		return text_clip(line_at(&log, lines->len - 1)->text, max_bytes);
	g_autoptr(GString) tail = g_string_new(NULL);
	for (size_t i = selection.end; i < lines->len; i++)
		append_line(tail, line_at(&log, i));
	selection.room = max_bytes - tail->len;

	g_autoptr(GString) out = g_string_new(NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(LINES_AFTER); i++) {
		selection.lines_after = LINES_AFTER[i];
		if (write_failures(out, &log, &selection))
			break;
	}
	g_string_append(out, tail->str);
	return out->len <= max_bytes ? g_strdup(out->str) : g_strdup("");
}
