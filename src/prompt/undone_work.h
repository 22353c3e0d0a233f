/* What a worker is told of earlier work on its task that is no longer in the tree. */
#pragma once

#include "prompt/parts.h"

/* "undone": why it went, its diff, and the log of the check that it failed. "is_continued": its workspace has it. */
void parts_add_undone_work(Parts *parts, Goal *goal, const Task *task);
