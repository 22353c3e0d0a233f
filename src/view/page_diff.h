/* The changed files in the HTML report. */
#pragma once
#include "view/report.h"

/* Violations and suspect changes come first, so that they are the last to be left out. */
void page_diff(GString *out, const Report *report);
