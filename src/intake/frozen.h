/* The files that an agent could edit to make a check pass without doing the work. */
#pragma once
#include "intake/request.h"

/* Fills request->scripts and request->test_patterns, from its predicates and the project's files. */
MUST_CHECK bool frozen_find(Request *request, GError **error);

/* The entries of scope.frozen. */
json_t *frozen_entries(const Request *request);

/* The entries of scope.guarded, for a goal whose tests fail at the start: the project's test files. */
json_t *frozen_guarded_entries(const Request *request);
