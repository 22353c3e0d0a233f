/* The labelled blocks of lines that the status, the closing summary and the HUD are made of. */
#pragma once
#include "view/pen.h"

/* Begins a line with a label in the margin; NULL leaves the margin empty. */
void block_label(Pen *pen, const char *label);

/* Labelled text; nothing, if it is empty. */
void block_field(Pen *pen, const char *label, const char *text);

/* Why the goal stands as it does, or its open question. */
void block_reason(Pen *pen, const json_t *status);

/* The goal's standing and id. It leaves the line open. */
void block_headline(Pen *pen, const json_t *status);

/* A bar for each budget; two to a line if `paired`. */
void block_budgets(Pen *pen, const json_t *status, bool paired);

/* These take at most `lines`, or 2 if that is more. */
void block_tasks(Pen *pen, const json_t *status, size_t lines);
void block_checks(Pen *pen, const json_t *status, size_t lines);

/* With at most `items` of each. */
void block_remarks(Pen *pen, const json_t *status, size_t items);

void block_next(Pen *pen, const json_t *status);
