/* What differs between Linux and macOS. The macOS part compiles and links (scripts/cross), but has never been run. */
#pragma once
#include "base/error.h"

#include <sys/types.h>

/* The running program's absolute path. If the system does not tell, the `raphael` on PATH. */
char *platform_executable(void);

/* A descriptor that becomes readable when the child ends, or -1 if it has to be polled. */
int platform_exit_descriptor(pid_t pid);

/* What tells a live process from every other that has had its pid, or NULL if it is gone. */
char *platform_process_identity(pid_t pid);

/* The names of the programs in the foreground of the terminal that `pid` has. */
GStrv platform_foreground_programs(pid_t pid);

/*
 * Children that are started from now until platform_unmark_children(), and their descendants, count as having
 * "NAME=value" in their environment even if they clear it, or overwrite it as Redis and nginx do. Only on Linux.
 */
void platform_mark_children(const char *entry);
void platform_unmark_children(void);

/* Signals each other process whose environment holds "NAME=value", and counts them. */
int platform_signal_marked(const char *entry, int number);

/* Makes what was written to a file or a folder outlast a power cut. Use it in place of fsync(). False with errno. */
MUST_CHECK bool platform_sync(int fd);

/* Makes all that was written to the file system of `fd` durable at once. */
MUST_CHECK bool platform_sync_file_system(int fd);

/* The words before SOURCE and TARGET that copy a tree with its links, modes and times, by reflink where there is one.
 */
#ifdef __APPLE__
#define PLATFORM_COPY_COMMAND "/bin/cp", "-cRp"
#else
#define PLATFORM_COPY_COMMAND "/bin/cp", "-RP", "--preserve=mode,timestamps,links", "--reflink=auto"
#endif

/* The times in a struct stat, under their POSIX names. */
#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif
