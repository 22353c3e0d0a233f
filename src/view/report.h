/* The report of a goal. Its size is bounded whatever the goal's; it says what it leaves out, and where to find it. */
#pragma once
#include "view/wording.h"

typedef struct {
	const Status *status; /* with its suspects */
	const Contract *contract;
	const GPtrArray *events;   /* LoggedEvent; NULL if the journal cannot be read */
	const GPtrArray *files;    /* FileDiff */
	const GPtrArray *findings; /* ReportFinding, from the audit */
	GHashTable *excerpts; /* of each check's newest log, by its id; NULL for a log that is missing or was altered */
	int64_t now_ms;
} Report;

/* One page that needs no other file, no network and no script. */
char *report_html(const Report *report);

/* The short form, for a pull request. */
char *report_markdown(const Report *report);

/* The rest is what the two forms share. */

/* One of the things that the verdict rests on. */
typedef struct {
	const char *subject;
	Tone tone;        /* good, bad, warn, or dim for what does not apply */
	const char *mark; /* one column wide */
	char *text;
} Assurance;

/* Assurance: for the checks, the scope, suspect changes, the review and the audit. */
GPtrArray *report_assurances(const Report *report);

/* What evidence does not prove: a sentence a line. */
#define REPORT_CAVEATS "assets/report/caveats.txt"

/* A place in a template, and what writes its markup. */
typedef struct {
	const char *name;
	void (*write)(GString *out, const Report *report);
} ReportPart;

/* Fills a template from `parts`, which end in { 0 }, and from the plain words that both forms share. */
char *report_fill(const char *asset, const ReportPart *parts, const Report *report);
