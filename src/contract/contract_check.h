/* The steps from a document to a canonical contract. Only the contract*.c files include this. */
#pragma once
#include "contract/contract.h"

/* What is wrong with a document, a line each, and the place that is being looked at. */
typedef struct {
	GString *lines;
	size_t count;
	GString *place; /* "tasks[2].scope[0]" */
} Faults;

void faults_add(Faults *faults, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A fault about a word of the user's, with the candidate that it is probably a misspelling of. */
void faults_add_unknown(Faults *faults, const char *what, const char *word, const char *const *candidates);

/*
 * Checks each value by itself, and returns the document with its defaults spelled out. A faulty
 * member is left out and a faulty element becomes null, so that the rest keeps its place.
 */
json_t *contract_check_shape(const json_t *document, Faults *faults);

/* Checks what the values of such a document say about each other, and fills in what they imply. */
void contract_check_links(json_t *canonical, Faults *faults);

/* The decimal number, to 15 digits, in millionths. False if it had to be rounded, which is away from 0. */
bool contract_to_micros(double number, int64_t *micros);

/* The names of the review gates, from REVIEW_IF_SUSPECT on. */
extern const char *const CONTRACT_REVIEW_NAMES[];
