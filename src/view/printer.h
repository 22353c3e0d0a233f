/*
 * Lines for a terminal. All text passes through here, so that none of it can hold a control character,
 * break its line or pass the right edge, and so that wide characters line up.
 */
#pragma once
#include "base/error.h"

typedef enum {
	TONE_PLAIN,
	TONE_STRONG,
	TONE_DIM,
	TONE_GOOD,
	TONE_BAD,
	TONE_WARN,
	TONE_LIVE,
} Tone;

typedef struct {
	GString *out;
	bool colour;
	int columns;     /* 0: there is no edge */
	int column;      /* how many columns of the line are used */
	bool cuts_lines; /* for a fixed screen: printer_wrap() and printer_unbroken() cut at the edge too */
} Printer;

/* Printable, with spaces for newlines and tabs. NULL is empty, here and below. */
char *printer_one_line(const char *text);

/* The columns that `text` takes once it is on one line. */
int printer_width(const char *text);

/* Text that is cut at the edge, with an ellipsis. */
void printer_put(Printer *printer, Tone tone, const char *text);
void printer_printf(Printer *printer, Tone tone, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Text that is cut or padded to `width`. */
void printer_cell(Printer *printer, Tone tone, int width, const char *text);

/* Text that wraps, indented to the column where it began. It ends the line. */
void printer_wrap(Printer *printer, Tone tone, const char *text);

/* Text to be copied, such as a command: it is neither cut nor broken. It ends the line. */
void printer_unbroken(Printer *printer, Tone tone, const char *text);

/* A progress bar, `width` columns wide and filled to `share` (0 to 1). */
void printer_bar(Printer *printer, Tone tone, int width, double share);

/* Pads with spaces up to `column`. */
void printer_move_to(Printer *printer, int column);
void printer_end_line(Printer *printer);

/* Appends text that is already printable, in its tone. */
void printer_paint(Printer *printer, Tone tone, const char *text, size_t length);
