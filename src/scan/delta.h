/* How two trees differ: a GPtrArray of Delta, one for each file, sorted by path. */
#pragma once
#include "scan/objects.h"
#include "scan/types.h"

typedef struct {
	Content before, after;
	char path[];
} Delta;

GPtrArray *deltas_new(void);
void deltas_add(GPtrArray *deltas, const char *path, const Content *before, const Content *after);
const Delta *deltas_find(const GPtrArray *deltas, const char *path);
bool deltas_hold_prefix(const GPtrArray *deltas, const char *prefix);
TreeChangeKind delta_kind(const Delta *delta);

/* From a stored tree to another, or to the work tree if `live` is given. It costs what differs. */
GPtrArray *deltas_between(Objects *objects, const Content *from, const Content *to, const Folder *live, GError **error);

/* Given two trees as deltas from the same third one, the deltas from the first to the second. */
GPtrArray *deltas_across(const GPtrArray *first, const GPtrArray *second);

/* Those at or below `paths`. */
GPtrArray *deltas_within(const GPtrArray *deltas, char *const *paths);

GPtrArray *deltas_reversed(const GPtrArray *deltas);
void deltas_sort(GPtrArray *deltas);
GStrv deltas_paths(const GPtrArray *deltas);

/* Turns `*root` into the root of that tree with `deltas` applied. `batch` (or NULL) gets the new listings. */
MUST_CHECK bool deltas_apply(Objects *objects, Content *root, const GPtrArray *deltas, ObjectBatch *batch,
                             GError **error);
