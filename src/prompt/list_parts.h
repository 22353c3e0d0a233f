/* The parts of a prompt that place one task within its plan. */
#pragma once
#include "prompt/parts.h"

/* "plan": the list's own text and documents, cut so that `spare_bytes` of the room are left. */
void parts_add_plan(Parts *parts, const Contract *contract, size_t spare_bytes);

/* "finished": the verified tasks, each with what its worker said of it. */
void parts_add_finished(Parts *parts, const Goal *goal);

/* "awaited": the failing tests that earlier tasks wrote first, and whether this task may leave them so. */
void parts_add_awaited_tests(Parts *parts, const State *state, const Task *task);
