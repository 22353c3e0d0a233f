#include "base/suspend.h"

#include "base/clock.h"

#include <signal.h>

typedef struct {
	SuspendListener *call;
	void *data;
} Listener;

/* The last two reach a whole background job when any process in it uses the terminal. */
static const int STOP_SIGNALS[] = { SIGTSTP, SIGTTIN, SIGTTOU };

static GSList *listeners;
static bool is_suspending;
static volatile sig_atomic_t asked;

static void note_stop_signal(int number)
{
	asked = number;
}

/* A signal that is ignored, or that another module handles, is left as it is. */
static void replace_handlers(void (*from)(int), void (*to)(int))
{
	struct sigaction action = { .sa_handler = to, .sa_flags = SA_RESTART }, present;
	for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
		if (sigaction(STOP_SIGNALS[i], NULL, &present) == 0 && present.sa_handler == from)
			sigaction(STOP_SIGNALS[i], &action, NULL);
}

void suspend_listen(SuspendListener *listener, void *data)
{
	if (!listeners)
		replace_handlers(SIG_DFL, note_stop_signal);
	listeners = g_slist_prepend(listeners, g_memdup2(&(Listener){ listener, data }, sizeof(Listener)));
}

void suspend_stop_listening(const void *data)
{
	GSList *link = listeners;
	while (link && ((Listener *)link->data)->data != data)
		link = link->next;
	if (!link)
		return;
	g_free(link->data);
	listeners = g_slist_delete_link(listeners, link);
	if (listeners)
		return;
	replace_handlers(note_stop_signal, SIG_DFL);
	suspend_if_asked();
}

/* From a copy of the list, since a listener may start and end children, which listen too. */
static void tell_listeners(bool suspended)
{
	g_autoptr(GSList) in_order = g_slist_copy(listeners);
	if (!suspended)
		in_order = g_slist_reverse(in_order);
	for (const GSList *link = in_order; link; link = link->next) {
		const Listener *listener = link->data;
		listener->call(suspended, listener->data);
	}
}

void suspend_if_asked(void)
{
	if (!asked || is_suspending)
		return;
	is_suspending = true;
	tell_listeners(true);
	int64_t stopped_ms = clock_monotonic_ms();
	int number = asked;
	asked = 0;
	replace_handlers(note_stop_signal, SIG_DFL);
	raise(number);
	if (listeners)
		replace_handlers(SIG_DFL, note_stop_signal);
	clock_leave_out(clock_monotonic_ms() - stopped_ms);
	tell_listeners(false);
	is_suspending = false;
}
