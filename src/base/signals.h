/* Ctrl-C, SIGTERM and SIGHUP as a flag, for commands that have children to stop and work to record. */
#pragma once
#include "base/error.h"

/* From now on these signals set the flag and interrupt a wait. One that was ignored (nohup) stays ignored. */
void signals_catch(void);

/* From now on Ctrl-C and Ctrl-\ do nothing to this process: they are meant for an interactive child. */
void signals_leave_keys_to_child(void);

/* Clears the flag, once the signal has had its effect, so that the work of ending is not cut short. */
void signals_forget(void);

/* The first signal caught, or 0. */
int signals_caught(void);

/* Sleeps, but no longer than until a signal. The process may be suspended here (base/suspend.h). */
void signals_sleep(int64_t duration_ms);
