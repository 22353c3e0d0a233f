/* The scope rule: which changes are violations, and which tasks may be leased together. Pure. */
#pragma once
#include "state/facts.h"
#include "state/state.h"

/*
 * Why any change to `path` is a violation ("prohibited", "frozen", ...), or NULL. `is_new`: the baseline does not have
 * it. Whether a change to a guarded file is one depends on the change, and only scope_violations() can tell.
 */
const char *scope_objection(const State *state, const char *path, bool is_new);

/* The facts' changes but for `except`, which may be as the state stores them; sorted, and never NULL. */
GStrv scope_changes(const Facts *facts, char *const *except);

/* The violations among the facts' changes, sorted; never NULL. */
GStrv scope_violations(const State *state, const Facts *facts);
bool scope_is_clean(const State *state, const Facts *facts);

/* The same for the changes that a worker on `task` made in a workspace of its own. */
GStrv scope_violations_in(const State *state, const Facts *facts, const Task *task, const TreeFacts *work);

/* Whether it would be clean once `task` is claimed. */
bool scope_is_clean_with(const State *state, const Facts *facts, const Task *task);

/* Refuses while there is a violation, naming the paths. */
MUST_CHECK bool scope_require_clean(const State *state, const Facts *facts, GError **error);

/* "scope:1:<the paths>". */
char *scope_signature(char *const *violations);

/* The first of `others` (Task) that shares a resource with the task, or has a scope path at, above or below one of its
 * own; or NULL. */
const Task *scope_first_overlap(const Facts *facts, const Task *task, const GPtrArray *others);
const Task *scope_first_sharing_resource(const Task *task, const GPtrArray *others);
