/* The labelled blocks of lines that the status, the closing summary and the HUD are made of. */
#pragma once
#include "view/wording.h"

/* Begins a line with a label in the margin; NULL leaves the margin empty. */
void block_label(Printer *printer, const char *label);

/* Labelled text; nothing, if it is empty. */
void block_field(Printer *printer, const char *label, const char *text);

/* Why the goal has ended or is on hold, or its open question. */
void block_reason(Printer *printer, const Status *status);

/* The goal's badge and id. It leaves the line open. */
void block_headline(Printer *printer, const Status *status);

/* A bar for each budget; two to a line if `paired`. */
void block_budgets(Printer *printer, const Status *status, bool paired);

/* A line for each, up to `lines` (at least 2). If there are more, the most urgent and a count of the rest. */
void block_tasks(Printer *printer, const Status *status, size_t lines);
void block_checks(Printer *printer, const Status *status, size_t lines);

/* The remarks (view/remarks.h), each with at most `items` entries. */
void block_remarks(Printer *printer, const Status *status, size_t items);

void block_next(Printer *printer, const Status *status);
