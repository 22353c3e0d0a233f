/* A goal's history, plotted by iteration as HTML. A plot takes the width that it is given, and its text keeps its size.
 */
#pragma once
#include "view/history.h"

/* The checks' metrics and failures, the tasks verified, and the time, tokens and cost of each iteration. */
void plots_put(GString *out, const json_t *status, const History *history);
