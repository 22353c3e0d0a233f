/*
 * The goal's snapshots/ folder: listings, manifests and copies of files, each named by its SHA-256.
 * An object gets its name only once it is durable, so one that exists is whole. One that was written with no
 * sync has a suffix, and no durable snapshot relies on it.
 */
#pragma once
#include "scan/folder.h"

typedef struct Objects Objects;

Objects *objects_new(const char *goal_folder);
void objects_free(Objects *objects);

/* Where to read an object. */
char *objects_path(const Objects *objects, const Content *content);

/* Whether the bytes of this file or link are stored here. Those that git held when a snapshot was taken are not. */
bool objects_has_copy(const Objects *objects, const Content *content);

/* An object, checked against its name; else EXIT_STATE, "damaged-snapshot". */
GString *objects_read(const Objects *objects, const Content *content, GError **error);

/* The listing that `content` names, or an empty one if it is no folder. Kept in memory, and borrowed. */
const Folder *objects_listing(Objects *objects, const Content *content, GError **error);

/* What the tree `root` holds at `path`. */
MUST_CHECK bool objects_find(Objects *objects, const Content *root, const char *path, Content *found, GError **error);

/* New objects, which appear together at object_batch_commit(). Freeing the batch drops the rest. */
typedef struct ObjectBatch ObjectBatch;

ObjectBatch *object_batch_new(const Objects *objects, GError **error);
ObjectBatch *object_batch_new_unsynced(const Objects *objects);
void object_batch_free(ObjectBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ObjectBatch, object_batch_free)

MUST_CHECK bool object_batch_add(ObjectBatch *batch, const Content *content, const GString *bytes, GError **error);

/* Copies a file or a link's target. `*kept` is false if the path no longer holds `content`. */
MUST_CHECK bool object_batch_copy(ObjectBatch *batch, const Content *content, const char *path, bool *kept,
                                  GError **error);

MUST_CHECK bool object_batch_commit(ObjectBatch *batch, GError **error);
