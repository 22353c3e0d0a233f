/* The parts of the HTML report that list the journal's events. */
#pragma once
#include "view/report.h"

/* The events, folded by iteration. Of a long history it keeps the start and the end. */
void html_timeline(GString *out, const Report *report);

/* What people did, and who signed which gate. */
void html_approvals(GString *out, const Report *report);
