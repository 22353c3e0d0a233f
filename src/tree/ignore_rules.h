/* The ignore rules as they are now, set against the baseline's. */
#pragma once
#include "tree/snapshot.h"

/* Whether the present .git/info/exclude hides a file that the baseline's did not, other than a tool's output. */
bool ignore_rules_hide_more(const LiveTree *live, Objects *objects, const Snapshot *baseline);
