/*
 * What an agent last did: activity.json in the goal's folder, for the HUD and the watcher.
 * It is no part of the state: it is not journaled, not synced and not locked, and nothing is decided by it.
 */
#pragma once
#include "goal/goal.h"

/* Notes that `text` happened now. With a NULL `quota` the last one is kept. A failure is ignored. */
void activity_note(const Goal *goal, const char *text, const json_t *quota);

/* {"at_ms", "text", "quota" (optional)}, or NULL if there is none or it is torn. */
json_t *activity_read(const Goal *goal);
