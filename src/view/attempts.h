/* What became of each attempt, and which tree was the best: for the status, the report's table and its plots. */
#pragma once

#include "view/report.h"

/* "iteration 3: measure 40", with how to get it back. NULL where that is no news, as for a success with no metric. */
char *attempts_name_best(const Status *status);

/*
 * Splits a check's measures into those of the trees that stayed and those that were undone; both are Point, by
 * iteration. `events` are LoggedEvent.
 */
void attempts_split_measures(const GPtrArray *events, const char *predicate, GArray *kept, GArray *undone);

/* The best tree, and a table of the attempts if any was undone or never merged; else nothing. */
void attempts_put_html(GString *out, const Report *report);
void attempts_put_markdown(GString *out, const Report *report);
