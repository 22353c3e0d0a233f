#include "view/patch.h"

#include "base/text.h"
#include "view/digest.h"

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

void patch_each_line(const char *patch, PatchVisitor *visit, void *data)
{
	g_autoptr(GString) line = g_string_new(NULL);
	bool in_header = true;
	for (const char *start = patch ? patch : ""; *start;) {
		const char *end = start + strcspn(start, "\n");
		in_header = g_str_has_prefix(start, "diff ") || (in_header && *start != '@');
		Tone tone = *start == '+'   ? TONE_GOOD
		            : *start == '-' ? TONE_BAD
		            : *start == '@' ? TONE_LIVE
		                            : TONE_PLAIN;
		spell_out(g_string_truncate(line, 0), start, end > start && end[-1] == '\r' ? end - 1 : end);
		visit(line->str, in_header ? TONE_STRONG : tone, data);
		start = *end ? end + 1 : end;
	}
}

static void paint_line(const char *line, Tone tone, void *data)
{
	Pen *pen = data;
	pen_paint(pen, tone, line, strlen(line));
	g_string_append_c(pen->out, '\n');
}

void view_patch(Pen *pen, const char *patch)
{
	patch_each_line(patch, paint_line, pen);
}

char *patch_totals(const json_t *files)
{
	int64_t added = 0, removed = 0;
	EACH_JSON (file, files) {
		added += json_get_integer(file, "added_lines");
		removed += json_get_integer(file, "removed_lines");
	}
	g_autofree char *count = digest_plural((int64_t)json_array_size(files), "file");
	return g_strdup_printf("%s, +%" PRId64 " -%" PRId64, count, added, removed);
}

void view_patch_counts(Pen *pen, const json_t *files)
{
	int width = 0;
	EACH_JSON (file, files)
		width = MAX(width, pen_width(json_get_string(file, "path")));
	EACH_JSON (file, files) {
		pen_printf(pen, TONE_DIM, "%-9s", json_get_string(file, "kind"));
		int start = pen->column;
		pen_put(pen, TONE_PLAIN, json_get_string(file, "path"));
		pen_move_to(pen, start + MIN(width, WIDEST_PATH));
		if (json_get_bool(file, "binary")) {
			pen_put(pen, TONE_DIM, "  binary or too large");
		} else {
			pen_printf(pen, TONE_GOOD, "  +%" PRId64, json_get_integer(file, "added_lines"));
			pen_printf(pen, TONE_BAD, " -%" PRId64, json_get_integer(file, "removed_lines"));
		}
		pen_end(pen);
	}
	g_autofree char *totals = patch_totals(files);
	pen_whole(pen, TONE_STRONG, totals);
}
