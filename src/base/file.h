/* Whole files, folders and locks. Failures are EXIT_STATE, but for the two that read a user's file. */
#pragma once
#include "base/error.h"

#include <sys/types.h>

#define MIB ((size_t)1024 * 1024)

/* A descriptor that closes with its scope: `g_auto(Fd) fd = open(...)`. */
typedef int Fd;
void fd_close(Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fd, fd_close)

/* These two leave the cause in errno. fd_read_all() stops once `out` is longer than `max_bytes`. */
MUST_CHECK bool fd_write_all(int fd, const void *data, size_t size);
MUST_CHECK bool fd_read_all(int fd, GString *out, size_t max_bytes);

/* A file that the user named ("-" is stdin). One that is unreadable or over `max_bytes` is EXIT_USAGE. */
GString *file_read_bytes(const char *path, size_t max_bytes, GError **error);

/* The same for a text file: without its BOM. */
GString *file_read_input(const char *path, size_t max_bytes, GError **error);

/* A small text file without its BOM; empty if it is missing or not a regular file. `flags` are added to open()'s. */
char *file_read_text_at(int folder_fd, const char *name, int flags);

/* Creates or overwrites, with no sync: for files whose loss in a crash does no harm. */
MUST_CHECK bool file_write(const char *path, const void *data, size_t size, GError **error);

/*
 * Replaces a file atomically and durably: temporary file, sync, rename, sync of the folder. The file
 * is whole afterwards, old or new. It is new despite a failure only if the last sync failed ("not-synced").
 */
MUST_CHECK bool file_replace(const char *path, const void *data, size_t size, int mode, GError **error);

MUST_CHECK bool folder_sync(const char *path, GError **error);

/* Whether it is for lack of permission, on it or on a folder above it, that `path` cannot be read. */
bool file_is_forbidden(const char *path);

/* The umask. */
mode_t file_creation_mask(void);

/* With its parents; one that exists is fine. */
MUST_CHECK bool folder_make(const char *path, GError **error);

/* The names in a folder, sorted; empty if it cannot be read. */
GStrv folder_list(const char *path);

/* Removes as much as it can of a folder and all in it, following no symlink. */
void folder_remove(const char *path);

typedef enum {
	LOCK_SHARED,
	LOCK_EXCLUSIVE,
} LockKind;

/*
 * Takes flock on `path` and returns the descriptor that holds it, or -1. An exclusive lock creates
 * the file. It waits for `patience_ms` (for ever if negative), then fails as EXIT_REFUSED, "busy".
 */
int file_lock(const char *path, LockKind kind, int64_t patience_ms, GError **error);
