#include "goal/observer.h"

#include "base/signals.h"

void observer_say(const Observer *observer, const char *format, ...)
{
	if (!observer->say)
		return;
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *line = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	observer->say(line, observer->data);
}

bool observer_interrupts(const Observer *observer)
{
	if (signals_caught())
		return true;
	return observer->keep_going && !observer->keep_going(observer->data);
}
