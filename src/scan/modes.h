/*
 * What a snapshot knows beyond content: the permissions that the umask would not give, and which of its files git
 * ignores. It is a table by project-relative path, for files and folders. Most projects' is empty.
 */
#pragma once
#include "scan/delta.h"
#include "scan/live.h"

GHashTable *modes_of_live_tree(const LiveTree *live);

/* An empty table if `stored` is none. */
GHashTable *modes_load(const Objects *objects, const Content *stored, GError **error);

/* Reads anew the modes of what `deltas` lead to under `root`, and of the folders above. */
void modes_update(GHashTable *modes, const char *root, const GPtrArray *deltas);

/* The same, from another snapshot's table. */
void modes_copy(GHashTable *modes, GHashTable *source, const GPtrArray *deltas);

/* `*stored` gets the table's object, or none if it is empty. */
MUST_CHECK bool modes_store(GHashTable *modes, ObjectBatch *batch, Content *stored, GError **error);

/* The unusual mode of `path`, or 0. */
mode_t modes_find(GHashTable *modes, const char *path);

/* Gives each file and folder under `root` its mode from the table, following no symlink. */
void modes_apply(GHashTable *modes, const char *root);

/* Whether git ignored the file, or only its owner could read it or a folder above it. */
bool modes_say_private(GHashTable *modes, const char *path);

/*
 * The same for the file as it is now; also true for an untracked one with a name such as .env. `open_folders` is a set
 * that owns its keys, in which it notes the folders that need no second look.
 */
bool live_file_is_private(const LiveTree *live, const char *path, GHashTable *open_folders);
