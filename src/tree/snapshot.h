/* A snapshot's manifest, and making snapshots. docs/fingerprint.md has the format. */
#pragma once
#include "scan/delta.h"
#include "scan/git_blobs.h"

typedef struct {
	char *id;
	Content root;
	Content git_blobs; /* the table of the files that git holds, or none */
	Content modes;     /* the table of scan/modes.h, or none */
	Content ignored;   /* the list of excludes.paths, or none */
	Excludes excludes;
	GStrv git_dirs; /* that hold those: absolute, or from the project's root */
} Snapshot;

/* Counted references. */
Snapshot *snapshot_load(const Objects *objects, const char *id, GError **error);
void snapshot_release(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_release)

/* Keeps the whole live tree, and returns the id. `*warning` is set if some content could not be kept. */
char *snapshot_take(const Objects *objects, const LiveTree *live, char **warning, GError **error);

/* Keeps `base` with `deltas` applied, whose content lies under `root`, and with these local excludes. */
char *snapshot_derive(Objects *objects, const Snapshot *base, const GPtrArray *deltas, const char *excludes,
                      const char *root, GError **error);

/* The same, into a batch that it commits. */
char *snapshot_derive_into(ObjectBatch *batch, Objects *objects, const Snapshot *base, const GPtrArray *deltas,
                           const char *excludes, const char *root, GError **error);

/* Keeps `base` with `deltas` applied, whose content `source` or the batch holds. It commits the batch. */
char *snapshot_combine(Objects *objects, const Snapshot *base, const GPtrArray *deltas, const Snapshot *source,
                       ObjectBatch *batch, GError **error);

/* Keeps the snapshot `id` with another list of the paths that stay ignored, in any order. */
char *snapshot_set_ignored(Objects *objects, const char *id, char *const *paths, GError **error);

/* Keeps copies of what `deltas` lead to under `root`, the smallest first, up to `max_bytes` in all. */
MUST_CHECK bool snapshot_keep_files(Objects *objects, const GPtrArray *deltas, const char *root, size_t max_bytes,
                                    GError **error);
