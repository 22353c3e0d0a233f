/* What the ignore rules hid when a goal began, and what later rules hide. */
#pragma once
#include "tree/snapshot.h"

/* The topmost paths that the last update left out, but for those of scope.ignore; sorted. Outside git, none. */
GStrv ignore_rules_list_hidden(const LiveTree *live);

/* Whether the present .git/info/exclude hides a file that the baseline's did not, other than a tool's output. */
bool ignore_rules_hide_more(const LiveTree *live, Objects *objects, const Snapshot *baseline);
