/* The parts of the HTML report that come from the journal. */
#pragma once
#include "view/report.h"

void page_plots(GString *out, const Report *report);

/* The events, folded by iteration. Of a long history it keeps the start and the end. */
void page_timeline(GString *out, const Report *report);

/* What people did, and who signed which gate. */
void page_approvals(GString *out, const Report *report);
