/* Panes of the tmux server that $TMUX names, else of the default one. The only place that runs `tmux`. */
#pragma once
#include "base/error.h"

#include <sys/types.h>

typedef struct {
	char *id;          /* "%3" */
	pid_t pid;         /* of its first process */
	bool ignores_keys; /* it is dead, takes no input, or is in copy mode or another */
	bool broadcast;    /* a key would reach its window's other panes too */
	char *command;     /* the leader of what runs in its foreground */
	char *title;
	char *screen; /* what is visible, with its colours */
} Pane;

/* The pane that this process runs in, or NULL. */
const char *tmux_own_pane(void);

/* `target` is anything that tmux takes after -t. If there is no such pane, the error is "no-pane". */
Pane *tmux_look(const char *target, GError **error);
void pane_free(Pane *pane);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pane, pane_free)

/* As a bracketed paste, so that the program takes none of it for a key. */
MUST_CHECK bool tmux_paste(const char *pane, const char *text, GError **error);
MUST_CHECK bool tmux_press_enter(const char *pane, GError **error);

/* Runs `argv`, of two words or more, in a new pane under `pane`, which keeps the focus. Returns its id. */
char *tmux_open_below(const char *pane, int rows, const char *const *argv, GError **error);

/* One that has gone already is fine. */
void tmux_close(const char *pane);
