/* The report of a goal. Its size is bounded whatever the goal's; it says what it leaves out, and where to find it. */
#pragma once
#include "view/pen.h"

typedef struct {
	const json_t *status;   /* with its suspects */
	const json_t *contract; /* the canonical form */
	const json_t *events;   /* NULL if the journal cannot be read */
	const json_t *files;    /* as in view/patch.h */
	const json_t *excerpts; /* of each check's newest log, by its id; absent if the log is missing or was altered */
	const json_t *findings; /* the audit's */
	int64_t now_ms;
} Report;

/* One page that needs no other file, no network and no script. */
char *report_html(const Report *report);

/* The short form, for a pull request. */
char *report_markdown(const Report *report);

/* What evidence does not prove: a sentence a line. */
#define REPORT_CAVEATS "assets/report/caveats.txt"

/* A place in a template, and what writes its markup. */
typedef struct {
	const char *name;
	void (*write)(GString *out, const Report *report);
} ReportPart;

/* Fills a template from `parts`, which end in { 0 }, and from the plain words that both forms share. */
char *report_fill(const char *asset, const ReportPart *parts, const Report *report);
