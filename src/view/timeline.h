/* The journal's events in words. One of a type that is not known here is shown by its name and fields. */
#pragma once
#include "view/history.h"
#include "view/wording.h"

/* Whether it is of no interest to a reader, such as a renewed lease. */
bool timeline_is_upkeep(const LoggedEvent *logged);

/* A line of printable text, at most `max_bytes` long; NULL for upkeep. */
char *timeline_describe(const LoggedEvent *logged, size_t max_bytes, Tone *tone);

/* Where a timeline that is written in parts has got to. Start it with a new history. */
typedef struct {
	History *history;
	char *day;
} Timeline;

void timeline_clear(Timeline *timeline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

/* A line for each LoggedEvent. */
void view_timeline(Printer *printer, Timeline *timeline, const GPtrArray *events);

/* A heading, and below it text of many lines, such as a log. */
void view_document(Printer *printer, const char *heading, const char *text);
