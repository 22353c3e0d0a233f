/* A goal's history, plotted by iteration as HTML. A plot scales to the page's width, and its text does not. */
#pragma once
#include "view/report.h"

/* The checks' metrics and failures, the tasks verified, and the time, tokens and cost of each iteration. */
void plots_put(GString *out, const Report *report);
