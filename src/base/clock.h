/* Time, as integer milliseconds. */
#pragma once
#include "base/error.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)

/* Since the epoch. It may jump, so it never orders events or times a child. */
int64_t clock_now_ms(void);

/* For timeouts. It does not count what clock_leave_out() was given: the time for which the process was suspended. */
int64_t clock_monotonic_ms(void);
void clock_leave_out(int64_t duration_ms);

/* ISO 8601 in UTC: 2026-01-31T22:15:00Z. */
char *clock_format(int64_t epoch_ms);

/* ISO 8601. Without a zone it is local time; a date alone is its first moment. */
MUST_CHECK bool clock_parse(const char *text, int64_t *epoch_ms);

/* For people: "850 ms", "4.2 s", "3 min 10 s", "2 h 5 min". */
char *clock_format_duration(int64_t duration_ms);
