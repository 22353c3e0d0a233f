/* The full check of what a goal has stored. It changes nothing. */
#pragma once
#include "store/store.h"

/*
 * Loads the store, replays its journal to the same state, and checks every evidence log and quorum.
 * Returns the findings, each {"code", "message"}; damage is a finding. Only a folder that holds no goal,
 * or a newer format, is an error.
 */
json_t *audit_store(Store *store, GError **error);

void audit_add_finding(json_t *findings, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);
