/* Content that git already holds, so that a snapshot need not copy it. */
#pragma once
#include "tree/live.h"

/* One record of a snapshot's table of loans, which is sorted by digest. */
typedef struct {
	uint8_t digest[HASH_BYTES];
	uint8_t blob_size; /* 20 or 32 */
	uint8_t blob[HASH_BYTES];
} Loan;

/*
 * The table of the covered files that are, byte for byte, a blob of their repository's HEAD. Git's own
 * word is not taken for it, since filters and line endings come between. `git_dirs` gets the lenders.
 */
GString *loans_find(const LiveTree *live, GStrv *git_dirs);

const Loan *loans_look_up(const char *table, size_t size, const Content *content);

/* A file to be written with known content. */
typedef struct {
	const char *path; /* in the project */
	Content content;
	char *target;
	bool found;
} Wanted;

/* Writes those of the Wanted not yet found that the repository can give, checked by hash. */
MUST_CHECK bool loans_collect(const char *table, size_t size, const GitCall *lender, const GPtrArray *wanted,
                              int64_t max_bytes, GError **error);
