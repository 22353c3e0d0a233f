/* Ctrl-C, SIGTERM and SIGHUP as a flag, for commands that have children to stop and work to record. */
#pragma once
#include "base/error.h"

/* From now on these signals set the flag and interrupt a wait. One that was ignored (nohup) stays ignored. */
void signals_catch(void);

/* The first signal caught, or 0. */
int signals_caught(void);

/* Sleeps, but no longer than until a signal. */
void signals_sleep(int64_t duration_ms);
