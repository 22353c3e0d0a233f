/* What is wrong with a contract document, a line for each fault. */
#pragma once
#include "base/error.h"

enum {
	FAULT_SHOWN_BYTES = 80, /* how much of a value a fault quotes */
};

typedef struct {
	GString *lines;
	size_t count;
	GString *place; /* what is being checked, such as "tasks[2].scope[0]"; it begins the next fault's line */
} Faults;

void faults_add(Faults *faults, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A fault about a word of the user's, with the candidate that it is probably a misspelling of. */
void faults_add_unknown(Faults *faults, const char *what, const char *word, const char *const *candidates);
