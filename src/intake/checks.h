/* The predicates of a request. */
#pragma once
#include "intake/request.h"

typedef struct CheckSet CheckSet;

/* Collects into request->predicates, with the --runs and --check-timeout of the request. */
CheckSet *check_set_new(Request *request);
void check_set_free(CheckSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckSet, check_set_free)

/* Adds the --check commands, then `declared`, as those that every task must pass; with neither, the project's own. */
MUST_CHECK bool check_set_add_goal_checks(CheckSet *set, char *const *declared, GError **error);

/* Fails, saying what to give, if that left the goal without a check. */
MUST_CHECK bool check_set_require_goal_check(const CheckSet *set, GError **error);

/* The id of the predicate for this command line, which is added unless it is there. Borrowed from the set. */
const char *check_set_add(CheckSet *set, const char *text, const char *cwd, GError **error);

/* Adds the --hidden-check commands. Call it last: check_set_add() must never find one of them. */
MUST_CHECK bool check_set_add_hidden_checks(CheckSet *set, GError **error);

/* Adds more checks that every task must pass, after check_set_add_goal_checks() or check_set_keep(). */
MUST_CHECK bool check_set_add_declared_checks(CheckSet *set, char *const *declared, GError **error);

/* Begins an empty set with the predicates of a stored contract, as they are. */
void check_set_keep(CheckSet *set, const Contract *contract);
