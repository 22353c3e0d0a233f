/* What a reader should know before believing an outcome, or has to decide. Every view shows the same remarks. */
#pragma once
#include "view/wording.h"

typedef struct {
	const char *label; /* one word */
	Tone tone;
	const char *text;
	GStrv items;         /* or NULL */
	const char *command; /* that the text leads up to, or NULL; borrowed from the status */
} Remark;

/* Remark, the most pressing first. */
GPtrArray *remarks_of(const Status *status);
