/* The task graph as HTML. */
#pragma once
#include "view/pen.h"

/*
 * Draws the status's tasks from left to right, each after those that it depends on; those with no tie follow
 * below. Nothing for a single task, and a sentence for a graph that is too large to read.
 */
void graph_put(GString *out, const json_t *status);
