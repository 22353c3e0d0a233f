/* The limit options, and the contracts whose limits they override. */
#pragma once
#include "contract/contract.h"
#include "intake/goal_options.h"

/* Sets in `limits`, the object of that name in a contract, each limit that `options` give. */
void limits_apply(json_t *limits, const LimitOptions *options);

/* Validates `document`, with the limits of `options` in place of its own. */
Contract *limits_override(const json_t *document, const LimitOptions *options, GError **error);
