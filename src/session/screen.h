/*
 * Reads a host's terminal screen. Pure.
 *
 * Both hosts draw an input box, a prompt sign between two rules, and keep it while they work; a dialog takes its
 * place. Whatever is not known to be that box, with no sign of work or of a dialog, is not idle.
 */
#pragma once
#include "base/error.h"

typedef enum {
	SCREEN_UNKNOWN,
	SCREEN_DIALOG,
	SCREEN_BUSY,
	SCREEN_PROMPT,
} ScreenKind;

typedef struct {
	ScreenKind kind;
	char *typed;        /* at a prompt: what is in the box, less its placeholder and all white space */
	char *conversation; /* and all that is above the box, which moves while the host works */
} Screen;

/* `captured` is valid UTF-8, and may have colours. `prompt_sign` is the host's. */
Screen screen_read(const char *captured, const char *title, const char *prompt_sign);
void screen_clear(Screen *screen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Screen, screen_clear)

/* Whether it is at a prompt whose box is empty, or holds no more than the start of `text`. */
bool screen_holds_only(const Screen *screen, const char *text);
