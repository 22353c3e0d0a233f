/*
 * Tells a runner's own lines from those that its tests printed. A run reaches from a runner's banner to its summary.
 * Within it, another tool's lines are quoted, and so is a whole run of the same tool.
 */
#pragma once
#include "output/reporters.h"

typedef struct Nesting Nesting;

/* Finds the runs in printable text. */
Nesting *nesting_new(const char *text);
void nesting_free(Nesting *nesting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nesting, nesting_free)

/* Call it with every line of the same text, in order. */
bool nesting_quotes(Nesting *nesting, const Line *line);

/* Whether, among the lines so far, a run was never closed by its summary. */
bool nesting_has_unfinished_run(const Nesting *nesting);
