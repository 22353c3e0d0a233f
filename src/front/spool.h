/*
 * Output that a thread of its own writes, so that a terminal stopped by Ctrl-S, or a pipe that nobody reads,
 * holds up nothing else. Text comes out in the order in which it was given.
 */
#pragma once
#include "base/error.h"

typedef struct Spool Spool;

/* NULL if no thread can be started. */
Spool *spool_new(void);

/* For a line that can be spared: while too much is waiting it is left out, and a later line says how many were. */
void spool_offer_line(Spool *spool, int fd, const char *line);

void spool_add(Spool *spool, int fd, const char *bytes, size_t size);

/*
 * Waits until all is written, but only briefly once a signal has been caught, and frees the spool.
 * Returns the errno of the first write to stdout that failed, or 0.
 */
int spool_close(Spool *spool);
