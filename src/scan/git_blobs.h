/* Blobs that git already has, so that a snapshot need not copy them. */
#pragma once
#include "scan/live.h"

/* One record of a snapshot's table of such blobs, which is sorted by digest. */
typedef struct {
	uint8_t digest[HASH_BYTES];
	uint8_t id_size;        /* 20 or 32 */
	uint8_t id[HASH_BYTES]; /* git's */
} GitBlob;

/*
 * The table of the covered files that are, byte for byte, a blob of their repository's HEAD. Each is hashed,
 * since with filters or converted line endings a file that git calls unchanged differs from its blob.
 * `git_dirs` gets the repositories that hold them.
 */
GString *git_blobs_list(const LiveTree *live, GStrv *git_dirs);

const GitBlob *git_blobs_find(const char *table, size_t size, const Content *content);

/* A file to be written with known content. */
typedef struct {
	const char *path; /* in the project */
	Content content;
	char *target;
	bool found;
} StagedFile;

/* Writes those of the StagedFile not yet found that the repository can give, checked by hash. */
MUST_CHECK bool git_blobs_fetch(const char *table, size_t size, const GitCall *repository, const GPtrArray *files,
                                int64_t max_bytes, GError **error);
