#include "base/clock.h"

#include <time.h>

static _Atomic int64_t left_out_ms;

int64_t clock_now_ms(void)
{
	return g_get_real_time() / 1000;
}

int64_t clock_monotonic_ms(void)
{
	return g_get_monotonic_time() / 1000 - left_out_ms;
}

void clock_leave_out(int64_t duration_ms)
{
	left_out_ms += duration_ms;
}

char *clock_format(int64_t epoch_ms)
{
	time_t seconds = (time_t)(epoch_ms / SECOND_MS);
	struct tm parts;
	char text[64];
	if (!gmtime_r(&seconds, &parts) || !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts))
		return g_strdup("an unknown time");
	return g_strdup(text);
}

bool clock_parse(const char *text, int64_t *epoch_ms)
{
	/* GLib wants the seconds, which people leave out. */
	size_t date = strlen("2026-01-31"), minutes = strlen("2026-01-31T22:15"), length = strlen(text);
	g_autoptr(GString) whole = g_string_new(text);
	if (length == date)
		g_string_append(whole, "T00:00:00");
	else if (length >= minutes && text[minutes - 3] == ':' && text[minutes] != ':')
		g_string_insert(whole, (gssize)minutes, ":00");
	g_autoptr(GTimeZone) local = g_time_zone_new_local();
	g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole->str, local);
	if (time)
		*epoch_ms = g_date_time_to_unix(time) * SECOND_MS + g_date_time_get_microsecond(time) / 1000;
	return time != NULL;
}

char *clock_format_duration(int64_t duration_ms)
{
	if (duration_ms < SECOND_MS)
		return g_strdup_printf("%d ms", (int)duration_ms);
	if (duration_ms < MINUTE_MS)
		return g_strdup_printf("%.1f s", (double)duration_ms / 1000);
	if (duration_ms < HOUR_MS)
		return g_strdup_printf("%d min %d s", (int)(duration_ms / MINUTE_MS),
		                       (int)(duration_ms / SECOND_MS % 60));
	return g_strdup_printf("%d h %d min", (int)(duration_ms / HOUR_MS), (int)(duration_ms / MINUTE_MS % 60));
}
