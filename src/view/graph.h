/* The task graph as HTML. */
#pragma once
#include "view/model.h"

/*
 * Draws the status's tasks from left to right, each after those that it depends on; those that have neither a
 * dependency nor a dependant follow below. Nothing for a single task, and a sentence for a graph too large to read.
 */
void graph_put(GString *out, const Status *status);
