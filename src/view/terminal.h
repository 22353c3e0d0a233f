/* The terminal under a live view: its size, its keys, and putting it back as it was. A process has one. */
#pragma once
#include "base/error.h"

#include <termios.h>

/* To be written on taking and on leaving it: the alternate screen, the cursor, and wrapping at the edge. */
#define TERMINAL_ENTER "\x1b[?1049h\x1b[?25l\x1b[?7l"
#define TERMINAL_LEAVE "\x1b[?7h\x1b[?25h\x1b[?1049l"

typedef struct {
	int rows, columns;
	bool reads_keys;
	struct termios saved;
} Terminal;

typedef enum {
	TERMINAL_IDLE,
	TERMINAL_REDRAW,  /* it was resized, or Ctrl-L was pressed */
	TERMINAL_SUSPEND, /* leave it, call terminal_suspend(), and take it again */
	TERMINAL_QUIT,    /* q, Ctrl-C or another signal, or the terminal has gone */
} TerminalEvent;

/* Whether stdout is a terminal that can be drawn on. */
bool terminal_is_drawable(void);

void terminal_take(Terminal *terminal);
void terminal_leave(const Terminal *terminal);

/* Stops the process, as Ctrl-Z would have, until it is continued. */
void terminal_suspend(void);

/* Sleeps until something happens, or for `timeout_ms`. */
TerminalEvent terminal_wait(Terminal *terminal, int timeout_ms);

/* What replaces the screen by `lines`, without clearing it first, which would flicker. */
GString *terminal_frame(const Terminal *terminal, const char *lines);
