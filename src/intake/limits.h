/* The limit options, and the contract files that they may override. */
#pragma once
#include "contract/contract.h"

/* Sets in `limits` each limit that `args` give. */
void limits_apply(json_t *limits, const json_t *args);

/* Validates `document`, with the limits of `args` in place of its own. */
Contract *limits_override(const json_t *document, const json_t *args, GError **error);
