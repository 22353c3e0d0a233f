/*
 * Revives a stalled host session by typing into its tmux pane. It fails closed: what it cannot read, or does not
 * recognise, is a reason to type nothing.
 */
#pragma once
#include "goal/goal.h"

typedef struct {
	const char *pane;
	int64_t stale_ms, cooldown_ms;
} WatcherOptions;

/*
 * Watches a loaded goal until it ends, or the pane or this process's parent does, or a signal comes. It tells the
 * observer each nudge, and each new reason to type nothing. Returns {"message", "nudges"}.
 */
json_t *watcher_run(Goal *goal, const WatcherOptions *options, GError **error);
