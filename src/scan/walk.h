/* Brings a Merkle tree up to date with the work tree, looking at as little as is safe. */
#pragma once
#include "base/watch.h"
#include "scan/cover.h"

typedef struct {
	CoverFacts facts;
	Watch *watch;    /* or NULL */
	bool names_only; /* files are not read, and their digests mean nothing */
} WalkSpec;

typedef struct {
	size_t entries;    /* in the folders that it visited */
	size_t learned;    /* the work that a saved cache would spare next time, in small files read */
	bool watch_failed; /* some folder has no events */
	bool new_links;    /* a file has gained a second name, which may be anywhere in the tree */
} WalkReport;

/* After a failure the tree must be dropped. */
MUST_CHECK bool walk_update(Folder *root, const WalkSpec *spec, WalkReport *report, GError **error);

/* Marks what has to be looked at again after a file system event. `root` is the Folder. */
WatchHandler walk_note_event;
