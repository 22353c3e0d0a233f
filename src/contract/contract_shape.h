/* The first step of validation: each value by itself. assets/contract.schema.json says the same to editors. */
#pragma once
#include "base/json.h"
#include "contract/faults.h"

/*
 * Returns the document with its defaults spelled out. A faulty member is left out and a faulty
 * element becomes null, so that the rest keeps its place.
 */
json_t *contract_check_shape(const json_t *document, Faults *faults);

/* The decimal number, to 15 digits, in millionths. False if it had to be rounded, which is away from 0. */
bool contract_to_micros(double number, int64_t *micros);

/* The names of the review gates, from REVIEW_IF_SUSPECT on. */
extern const char *const CONTRACT_REVIEW_NAMES[];
