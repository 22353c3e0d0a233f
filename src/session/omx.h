/*
 * A session imports .omx/prd.json once. That list is never written, so its tasks stay open; a note in
 * .raphael-loop/ says which goal took which version of it.
 */
#pragma once
#include "goal/goal.h"

/* Whether a goal took the list as it stands, other than `continued` (or NULL), which the same command goes on with. */
bool omx_list_is_spent(const char *root, const Goal *continued);

MUST_CHECK bool omx_note_import(const Goal *goal, GError **error);
