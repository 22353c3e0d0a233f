/*
 * Ctrl-Z, for a process that has more to suspend than itself.
 *
 * While there is a listener, a stop signal from the terminal only sets a flag and interrupts a wait, and whoever
 * waits must call suspend_if_asked(). Without one, the signal has its usual effect. Not for two threads at once.
 */
#pragma once
#include "base/error.h"

/*
 * Called with true before the process stops, newest listener first, and with false once it goes on, oldest first. It
 * may run a child to its end.
 */
typedef void SuspendListener(bool suspended, void *data);

void suspend_listen(SuspendListener *listener, void *data);

/* Removes the listener that has this `data`, if there is one. The last one to go carries out a pending stop. */
void suspend_stop_listening(const void *data);

/* Stops the process until SIGCONT, if a signal asked for that. clock_monotonic_ms() leaves the time out. */
void suspend_if_asked(void);
