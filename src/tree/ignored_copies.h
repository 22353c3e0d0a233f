/*
 * Copies of the user's small ignored files, such as .env, which nothing else could give back after an agent's
 * `git clean -x`. They are a snapshot of their own, whose id is in the goal's folder.
 */
#pragma once
#include "tree/internal.h"

/* Copies what a person added or altered (IgnoredChange), but for installed dependencies: the topmost 100, of 1 MiB
 * each. */
MUST_CHECK bool ignored_copies_keep(const Tree *tree, const GPtrArray *changes, GError **error);

/* NULL if there are none, or if they cannot be read. */
Snapshot *ignored_copies_load(const Tree *tree);

/* The deltas that put back the copied files which `paths` name and which differ, and those below them that have gone.
 */
GPtrArray *ignored_copies_lost(const Tree *tree, const Snapshot *copies, char *const *paths);
