/* Keeping a goal's folder from harm: from `git clean`, from an agent that removes it, and from growing unseen. */
#pragma once

#include "goal/goal.h"

/*
 * Makes the folder look like a repository of its own, with an empty .git, because `git clean -fdx` and `git stash
 * --all` pass over those. It is not synced: a later call mends it.
 */
MUST_CHECK bool state_folder_protect(const Goal *goal, GError **error);

/*
 * If the folder has gone under its runner, notes that outside the project, so that it brings no new budget. Not during
 * a quiet period: then it was a person's doing.
 */
void state_folder_note_if_removed(const Goal *goal);

/* Refuses the request whose goal was removed in that way and is still gone, unless `fresh`, which drops the note. */
MUST_CHECK bool state_folder_require_not_removed(const char *root, const char *request_key, bool fresh, GError **error);

/* Warns, once, of a folder that could soon pass 1 GB. It takes at most a hundredth of the time between calls. */
void state_folder_check_size(Goal *goal);
