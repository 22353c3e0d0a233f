/* Quick 64-bit keys, and the stamps of files that spare reading them again. */
#pragma once
#include "base/error.h"

#include <sys/stat.h>

/* A quick hash for cache keys and checksums, where nobody forges a collision. Never 0. */
uint64_t key_mix(uint64_t key, const void *bytes, size_t size);
uint64_t key_mix_text(uint64_t key, const char *text);

/* Stands for the inode, mode, size and times: it differs after any change in a later clock tick. */
uint64_t stamp_of(const struct stat *info);

/* When the file or its inode last changed, which no program can set. */
int64_t stamp_changed_ms(const struct stat *info);

/* The stamp, or 0 if the file changed so close to `now_ms` that a further change could keep it. */
uint64_t stamp_if_settled(const struct stat *info, int64_t now_ms);
