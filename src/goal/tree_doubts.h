/* The doubts (core/doubts.h) that need the project's tree: its diff, its guarded files and its ignored files. */
#pragma once

#include "goal/goal.h"
#include "tree/ignored_files.h"

/* For goal_look(): sets the facts' `tolerated` and `has_doubts`. It takes a diff only where they depend on one. */
MUST_CHECK bool goal_weigh_doubts(Goal *goal, GError **error);

/* All the doubts of the last look, as a new list of Doubt. */
GPtrArray *goal_doubts(Goal *goal, GError **error);

/*
 * Says who has been at work on the project since the last call. What an agent did to ignored files becomes a doubt, so
 * that call is made within a change. It needs a fresh scan.
 */
MUST_CHECK bool goal_note_writer(Goal *goal, Writer writer, GError **error);

/* For Evidence.rewrote: those of `paths` that are guarded, with their present content. */
GStrv goal_guarded_writes(const Goal *goal, char *const *paths);
