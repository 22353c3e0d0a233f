/* The options that also apply to a contract that exists already: limits, known failures, the setup command. */
#pragma once
#include "contract/contract.h"
#include "intake/goal_options.h"

/* Sets in `limits`, the object of that name in a contract document, each limit that `options` give. */
void override_limits(json_t *limits, const LimitOptions *options);

/* Adds the known failures that `options` give to each of a contract document's `predicates`. */
void override_known_failures(json_t *predicates, const KnownFailureOptions *options);

/* Sets the `setup` of a contract document whose gates need a copy. One from a settings file yields to the document's.
 */
void override_setup(json_t *document, const TextOption *setup);

/* Validates `document`, and applies the limits and the known failures. A limit from a settings file yields to one in
 * `document`, which stays as it is. */
Contract *override_contract(const json_t *document, const LimitOptions *limits,
                            const KnownFailureOptions *known_failures, GError **error);

/*
 * `contract` with `paths` (from the project's root) opened to the tasks of these ids: allowed, in their scopes, and no
 * longer prohibited, frozen or guarded. A path below a prohibited folder is EXIT_USAGE.
 */
Contract *override_grant(const Contract *contract, char *const *paths, char *const *task_ids, GError **error);
