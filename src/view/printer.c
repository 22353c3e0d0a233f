#include "view/printer.h"

#include "base/text.h"

enum {
	NARROWEST_WRAP = 12,
};

char *printer_one_line(const char *text)
{
	return g_strdelimit(text_printable(text ? text : "", -1), "\n\t", ' ');
}

static int character_width(gunichar character)
{
	if (g_unichar_iszerowidth(character))
		return 0;
	return g_unichar_iswide(character) ? 2 : 1;
}

/* The end of the longest start of `line` that fits in `room` columns, and its width. */
static const char *fit(const char *line, int room, int *width)
{
	for (*width = 0; *line; line = g_utf8_next_char(line)) {
		int more = character_width(g_utf8_get_char(line));
		if (more > room - *width)
			break;
		*width += more;
	}
	return line;
}

int printer_width(const char *text)
{
	g_autofree char *line = printer_one_line(text);
	int width = 0;
	fit(line, G_MAXINT, &width);
	return width;
}

void printer_paint(Printer *printer, Tone tone, const char *text, size_t length)
{
	static const char *const CODES[] = {
		[TONE_STRONG] = "1", [TONE_DIM] = "2",   [TONE_GOOD] = "32",
		[TONE_BAD] = "31",   [TONE_WARN] = "33", [TONE_LIVE] = "36",
	};
	bool coloured = printer->colour && tone != TONE_PLAIN && length;
	if (coloured)
		g_string_append_printf(printer->out, "\x1b[%sm", CODES[tone]);
	g_string_append_len(printer->out, text, (gssize)length);
	if (coloured)
		g_string_append(printer->out, "\x1b[0m");
}

static int room_left(const Printer *printer)
{
	return printer->columns ? MAX(printer->columns - printer->column, 0) : G_MAXINT;
}

static void put_within(Printer *printer, Tone tone, const char *text, int room)
{
	g_autofree char *line = printer_one_line(text);
	int width = 0;
	const char *end = fit(line, room, &width);
	bool cut = *end && room > 0;
	if (cut)
		end = fit(line, room - 1, &width);
	printer_paint(printer, tone, line, (size_t)(end - line));
	if (cut)
		printer_paint(printer, tone, "…", strlen("…"));
	printer->column += width + cut;
	if (cut && room == room_left(printer) + width + 1)
		printer->column =
		        printer->columns; /* a wide character may have left one column, which nothing should fill */
}

void printer_put(Printer *printer, Tone tone, const char *text)
{
	put_within(printer, tone, text, room_left(printer));
}

void printer_printf(Printer *printer, Tone tone, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	printer_put(printer, tone, text);
}

void printer_move_to(Printer *printer, int column)
{
	for (; printer->column < column && room_left(printer) > 0; printer->column++)
		g_string_append_c(printer->out, ' ');
}

void printer_cell(Printer *printer, Tone tone, int width, const char *text)
{
	int end = printer->column + width;
	put_within(printer, tone, text, MIN(width, room_left(printer)));
	printer_move_to(printer, end);
}

void printer_end_line(Printer *printer)
{
	while (printer->out->len && printer->out->str[printer->out->len - 1] == ' ')
		g_string_truncate(printer->out, printer->out->len - 1);
	g_string_append_c(printer->out, '\n');
	printer->column = 0;
}

/* The last space before `end`, unless that would leave most of the line empty, as in text that has few spaces. */
static const char *break_point(const char *start, const char *end)
{
	for (const char *at = end; *end && at > start + (end - start) / 3; at--)
		if (*at == ' ')
			return at;
	return end;
}

void printer_wrap(Printer *printer, Tone tone, const char *text)
{
	if (printer->cuts_lines) {
		printer_unbroken(printer, tone, text);
		return;
	}
	g_autofree char *line = printer_one_line(text);
	int indent = printer->column, room = MAX(room_left(printer), NARROWEST_WRAP), width = 0;
	const char *start = line;
	do {
		const char *end = break_point(start, fit(start, room, &width));
		printer_move_to(printer, indent);
		printer_paint(printer, tone, start, (size_t)(end - start));
		printer_end_line(printer);
		start = end + strspn(end, " ");
	} while (*start);
}

void printer_unbroken(Printer *printer, Tone tone, const char *text)
{
	put_within(printer, tone, text, printer->cuts_lines ? room_left(printer) : G_MAXINT);
	printer_end_line(printer);
}

void printer_bar(Printer *printer, Tone tone, int width, double share)
{
	int filled = 0;
	if (share >= 1)
		filled = width;
	else if (share > 0) /* so it looks neither empty nor full */
		filled = CLAMP((int)(share * width + 0.5), 1, width - 1);
	g_autoptr(GString) used = g_string_new(NULL);
	g_autoptr(GString) left = g_string_new(NULL);
	for (int i = 0; i < width; i++)
		g_string_append(i < filled ? used : left, i < filled ? "█" : "░");
	printer_put(printer, tone, used->str);
	printer_put(printer, TONE_DIM, left->str);
}
