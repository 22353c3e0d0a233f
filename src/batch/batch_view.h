/* What a person sees of a batch: the live table, and the closing report. */
#pragma once
#include "batch/batch.h"
#include "view/printer.h"

/* A line of totals, and one for each goal that runs, up to a number that fits any screen. */
void batch_view_table(const Batch *batch, Printer *printer);

/* The answer of `raphael batch --json`. */
json_t *batch_view_json(const Batch *batch);

/* That answer as text: the goals that need a person come last, where they are seen. */
void batch_view_report(const json_t *answer, Printer *printer);
