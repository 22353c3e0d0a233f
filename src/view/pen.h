/*
 * Lines for a terminal. All text passes through here, so that none of it can hold a control character,
 * break its line or pass the right edge, and so that wide characters line up.
 */
#pragma once
#include "base/json.h"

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
	int columns; /* 0: there is no edge */
	int column;  /* where the pen stands */
	bool cuts;   /* nothing may take more than its line: pen_wrap() and pen_whole() cut too */
} Pen;

/* Printable, with spaces for newlines and tabs. NULL is empty, here and below. */
char *pen_one_line(const char *text);

/* The columns that `text` takes once it is on one line. */
int pen_width(const char *text);

/* Text that is cut at the edge, with an ellipsis. */
void pen_put(Pen *pen, Tone tone, const char *text);
void pen_printf(Pen *pen, Tone tone, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Text that is cut or padded to `width`. */
void pen_cell(Pen *pen, Tone tone, int width, const char *text);

/* Text that goes on below, from the column where it began. It ends the line. */
void pen_wrap(Pen *pen, Tone tone, const char *text);

/* Text to be copied, such as a command: it is neither cut nor broken. It ends the line. */
void pen_whole(Pen *pen, Tone tone, const char *text);

/* `share` of `width` columns filled. */
void pen_bar(Pen *pen, Tone tone, int width, double share);

void pen_move_to(Pen *pen, int column);
void pen_end(Pen *pen);

/* Appends text that is already printable, in its tone. */
void pen_paint(Pen *pen, Tone tone, const char *text, size_t length);
