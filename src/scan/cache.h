/*
 * The Merkle tree saved between processes, in this machine's own layout. It only spares work: it is
 * written without a sync, and one that is damaged or from another version is passed over.
 */
#pragma once
#include "scan/folder.h"

/* The saved tree, or NULL. It borrows from `*storage`, which the caller frees after it. */
Folder *cache_load(const char *path, char **storage);

/* Does nothing where it cannot write. */
void cache_save(const char *path, const Folder *root);
