/*
 * Keeps a cache from taking a file that we put for the one that was there before. Python trusts its bytecode while the
 * source has the same size and the same second of modification. A date in the future or the past would mislead make,
 * so the remedy is to wait for the next second.
 */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* The files that were replaced or removed within the second in which they had been written. */
typedef struct RecentFiles RecentFiles;

RecentFiles *recent_files_new(void);
void recent_files_free(RecentFiles *recent);

/* For a file that is about to be replaced or removed. */
void recent_files_note(RecentFiles *recent, const char *path, const struct stat *info);

/* Returns once a file of this size can be written at `path` and be told from those: within about a second. */
void recent_files_wait(RecentFiles *recent, const char *path, off_t size);
