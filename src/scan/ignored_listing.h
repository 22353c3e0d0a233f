/*
 * A listing of the files that the fingerprint leaves out, with their stamps. It is a Folder, so that cache.h can
 * store it. The top folder's names are whole project-relative paths: the topmost entries that are left out.
 * A cache or build output is COVER_LEFT_OUT here too, and is not looked at.
 */
#pragma once
#include "scan/live.h"

/* Lists them as they are now. `last` (or NULL) spares reading folders; `*differs` is false if it is still exact. */
Folder *ignored_listing_take(const LiveTree *live, const Folder *last, bool *differs, GError **error);

typedef struct {
	TreeChangeKind kind;
	size_t whole_length; /* of the path of the topmost folder that came or went with it; else of its own */
	bool in_ignored_folder;
	char path[];
} IgnoredChange;

/* An IgnoredChange for each file that differs. `last` may be NULL. */
GPtrArray *ignored_listing_compare(const Folder *last, const Folder *now);
