/*
 * The times for which a runner was suspended by Ctrl-Z, which the goal's clock leaves out. They are lines in the
 * runner's lock file, "FROM TO" in milliseconds since the epoch, so that every process counts alike. While the runner
 * is suspended, the last line has no end.
 */
#pragma once
#include "state/facts.h"

/* Replaces the Suspensions in `list` by those that the file holds. */
void suspensions_read(GArray *list, const char *lock_path);

/* Notes in the list and in the open file that a suspension begins now, or that the last one ends. */
void suspensions_note(GArray *list, int lock_fd, bool begins);

/* For a new runner. */
void suspensions_clear(GArray *list, int lock_fd);
