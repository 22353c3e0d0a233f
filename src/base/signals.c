#include "base/signals.h"

#include "base/suspend.h"

#include <poll.h>
#include <signal.h>

static volatile sig_atomic_t caught;

static void note_signal(int number)
{
	if (!caught)
		caught = number;
}

void signals_catch(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART }, previous;
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		if (sigaction(numbers[i], NULL, &previous) == 0 && previous.sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
}

/* A child would inherit SIG_IGN, but not a handler. */
static void do_nothing(G_GNUC_UNUSED int number)
{
}

void signals_leave_keys_to_child(void)
{
	struct sigaction action = { .sa_handler = do_nothing, .sa_flags = SA_RESTART };
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGQUIT, &action, NULL);
}

void signals_forget(void)
{
	caught = 0;
}

int signals_caught(void)
{
	return caught;
}

void signals_sleep(int64_t duration_ms)
{
	if (!caught)
		poll(NULL, 0, (int)CLAMP(duration_ms, 0, G_MAXINT));
	suspend_if_asked();
}
