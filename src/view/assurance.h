/* Whether to believe a report's verdict, in a few lines. */
#pragma once
#include "view/digest.h"
#include "view/report.h"

typedef struct {
	const char *subject;
	Tone tone; /* good, bad, warn, or dim for what does not apply */
	char *text;
} Ground;

/* Ground: the checks, the scope, suspect changes, the review and the audit. */
GPtrArray *grounds_of(const Report *report);

/* One column wide. */
const char *ground_mark(const Ground *ground);

/* What has to be said before the verdict, because the goal is damaged or is not over; or NULL. */
const char *grounds_warning(const Report *report);
