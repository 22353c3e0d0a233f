#include "view/pen.h"

#include "base/text.h"

enum {
	NARROWEST_WRAP = 12,
};

char *pen_one_line(const char *text)
{
	return g_strdelimit(text_printable(text ? text : "", -1), "\n\t", ' ');
}

/* The end of the longest start of `line` that fits in `room` columns, and its width. */
static const char *fit(const char *line, int room, int *width)
{
	for (*width = 0; *line; line = g_utf8_next_char(line)) {
		gunichar character = g_utf8_get_char(line);
		int more = g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
		if (more > room - *width)
			break;
		*width += more;
	}
	return line;
}

int pen_width(const char *text)
{
	g_autofree char *line = pen_one_line(text);
	int width = 0;
	fit(line, G_MAXINT, &width);
	return width;
}

void pen_paint(Pen *pen, Tone tone, const char *text, size_t length)
{
	static const char *const CODES[] = {
		[TONE_STRONG] = "1", [TONE_DIM] = "2",   [TONE_GOOD] = "32",
		[TONE_BAD] = "31",   [TONE_WARN] = "33", [TONE_LIVE] = "36",
	};
	bool coloured = pen->colour && tone != TONE_PLAIN && length;
	if (coloured)
		g_string_append_printf(pen->out, "\x1b[%sm", CODES[tone]);
	g_string_append_len(pen->out, text, (gssize)length);
	if (coloured)
		g_string_append(pen->out, "\x1b[0m");
}

static int room_left(const Pen *pen)
{
	return pen->columns ? MAX(pen->columns - pen->column, 0) : G_MAXINT;
}

static void put_within(Pen *pen, Tone tone, const char *text, int room)
{
	g_autofree char *line = pen_one_line(text);
	int width = 0;
	const char *end = fit(line, room, &width);
	bool cut = *end && room > 0;
	if (cut)
		end = fit(line, room - 1, &width);
	pen_paint(pen, tone, line, (size_t)(end - line));
	if (cut)
		pen_paint(pen, tone, "…", strlen("…"));
	pen->column += width + cut;
	if (cut && room == room_left(pen) + width + 1)
		pen->column = pen->columns; /* a wide character may have left one column, which nothing should fill */
}

void pen_put(Pen *pen, Tone tone, const char *text)
{
	put_within(pen, tone, text, room_left(pen));
}

void pen_printf(Pen *pen, Tone tone, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	pen_put(pen, tone, text);
}

void pen_move_to(Pen *pen, int column)
{
	for (; pen->column < column && room_left(pen) > 0; pen->column++)
		g_string_append_c(pen->out, ' ');
}

void pen_cell(Pen *pen, Tone tone, int width, const char *text)
{
	int end = pen->column + width;
	put_within(pen, tone, text, MIN(width, room_left(pen)));
	pen_move_to(pen, end);
}

void pen_end(Pen *pen)
{
	while (pen->out->len && pen->out->str[pen->out->len - 1] == ' ')
		g_string_truncate(pen->out, pen->out->len - 1);
	g_string_append_c(pen->out, '\n');
	pen->column = 0;
}

/* The last space before `end`, unless that would leave most of the line empty, as in text that has few spaces. */
static const char *break_point(const char *start, const char *end)
{
	for (const char *at = end; *end && at > start + (end - start) / 3; at--)
		if (*at == ' ')
			return at;
	return end;
}

void pen_wrap(Pen *pen, Tone tone, const char *text)
{
	if (pen->cuts) {
		pen_whole(pen, tone, text);
		return;
	}
	g_autofree char *line = pen_one_line(text);
	int indent = pen->column, room = MAX(room_left(pen), NARROWEST_WRAP), width = 0;
	const char *start = line;
	do {
		const char *end = break_point(start, fit(start, room, &width));
		pen_move_to(pen, indent);
		pen_paint(pen, tone, start, (size_t)(end - start));
		pen_end(pen);
		start = end + strspn(end, " ");
	} while (*start);
}

void pen_whole(Pen *pen, Tone tone, const char *text)
{
	put_within(pen, tone, text, pen->cuts ? room_left(pen) : G_MAXINT);
	pen_end(pen);
}

void pen_bar(Pen *pen, Tone tone, int width, double share)
{
	int filled = share >= 1 ? width : share <= 0 ? 0 : CLAMP((int)(share * width + 0.5), 1, width - 1);
	g_autoptr(GString) used = g_string_new(NULL);
	g_autoptr(GString) left = g_string_new(NULL);
	for (int i = 0; i < width; i++)
		g_string_append(i < filled ? used : left, i < filled ? "█" : "░");
	pen_put(pen, tone, used->str);
	pen_put(pen, TONE_DIM, left->str);
}
