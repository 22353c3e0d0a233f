/* Getting content back out of snapshots, into temporary files. */
#pragma once
#include "tree/snapshot.h"

/* A list of StagedFile, whose targets are numbered files in a temporary folder that goes with it. */
typedef struct {
	char *folder;
	GPtrArray *files;
} Staging;

Staging *staging_new(GError **error);

/* In a folder that no other process uses meanwhile. What a kill has left there is removed. */
Staging *staging_new_at(const char *folder, GError **error);

void staging_free(Staging *staging);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Staging, staging_free)

/* Borrows `path`. The target is `side`/`number`, where `side` is 'a' or 'b'. */
StagedFile *staging_add(Staging *staging, char side, guint number, const char *path, const Content *content);

/*
 * Writes what it can find of the wanted files: among the copies, at their paths under `roots` (the first
 * is the project's own), or in git. False only if it cannot write or start git.
 */
MUST_CHECK bool staging_fetch(Staging *staging, const Objects *objects, const Snapshot *snapshot,
                              const char *const *roots, int64_t max_bytes, GError **error);
