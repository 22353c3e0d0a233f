#include "view/patch.h"

#include "base/text.h"

#include <inttypes.h>

enum {
	CONTROL_PICTURES = 0x2400,
	WIDEST_PATH = 56,
};

static void spell_out(GString *line, const char *start, const char *end)
{
	for (const char *at = start; at < end; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);
		gssize length = g_utf8_next_char(at) - at;
		g_autofree char *printable = character > '~' ? text_printable(at, length) : NULL;
		if (character < ' ' && character != '\t')
			g_string_append_unichar(line, CONTROL_PICTURES + character);
		else if (printable && !*printable)
			g_string_append_printf(line, "<U+%04X>", character);
		else
			g_string_append_len(line, at, length);
	}
}

static Tone tone_of_line(const char *line)
{
	switch (*line) {
	case '+':
		return TONE_GOOD;
	case '-':
		return TONE_BAD;
	case '@':
		return TONE_LIVE;
	default:
		return TONE_PLAIN;
	}
}

void patch_each_line(const char *patch, PatchVisitor *visit, void *data)
{
	g_autoptr(GString) line = g_string_new(NULL);
	bool in_header = true;
	for (const char *start = patch ? patch : ""; *start;) {
		const char *end = start + strcspn(start, "\n");
		const char *next = *end ? end + 1 : end;
		if (end > start && end[-1] == '\r')
			end--;
		if (g_str_has_prefix(start, "diff "))
			in_header = true;
		else if (*start == '@')
			in_header = false;
		g_string_truncate(line, 0);
		spell_out(line, start, end);
		visit(line->str, in_header ? TONE_STRONG : tone_of_line(start), data);
		start = next;
	}
}

static void paint_line(const char *line, Tone tone, void *data)
{
	Printer *printer = data;
	printer_paint(printer, tone, line, strlen(line));
	g_string_append_c(printer->out, '\n');
}

void view_patch(Printer *printer, const char *patch)
{
	patch_each_line(patch, paint_line, printer);
}

char *patch_totals(const GPtrArray *files)
{
	int64_t added = 0, removed = 0;
	EACH (FileDiff, file, files) {
		added += file->added_lines;
		removed += file->removed_lines;
	}
	g_autofree char *count = wording_plural(files->len, "file");
	return g_strdup_printf("%s, +%" PRId64 " -%" PRId64, count, added, removed);
}

void view_patch_counts(Printer *printer, const GPtrArray *files)
{
	int width = 0;
	EACH (FileDiff, file, files)
		width = MAX(width, printer_width(file->path));
	EACH (FileDiff, file, files) {
		printer_printf(printer, TONE_DIM, "%-9s", CHANGE_KIND_NAMES[file->kind]);
		int start = printer->column;
		printer_put(printer, TONE_PLAIN, file->path);
		printer_move_to(printer, start + MIN(width, WIDEST_PATH));
		if (file->binary) {
			printer_put(printer, TONE_DIM, "  binary or too large");
		} else {
			printer_printf(printer, TONE_GOOD, "  +%" PRId64, file->added_lines);
			printer_printf(printer, TONE_BAD, " -%" PRId64, file->removed_lines);
		}
		printer_end_line(printer);
	}
	g_autofree char *totals = patch_totals(files);
	printer_unbroken(printer, TONE_STRONG, totals);
}
