/* What differs between systems. Only Linux is tested; elsewhere each function has a stated, weaker answer. */
#pragma once
#include "base/error.h"

#include <sys/types.h>

/* The running program's absolute path. Without /proc, the `raphael` on PATH. */
char *platform_executable(void);

/* A descriptor that becomes readable when the child ends, or -1 if it has to be polled. */
int platform_exit_descriptor(pid_t pid);

/* What tells a live process from every other that has had its pid, or NULL if it is gone or there is no /proc. */
char *platform_process_identity(pid_t pid);

/* The names of the programs in the foreground of the terminal that `pid` has; NULL without /proc. */
GStrv platform_foreground_programs(pid_t pid);

/* Signals each other process whose environment holds "NAME=value", and counts them; 0 without /proc. */
int platform_signal_marked(const char *entry, int number);

/* Makes all that was written to the file system of `fd` durable at once. False where that cannot be done, or failed. */
MUST_CHECK bool platform_sync_file_system(int fd);

/* The times in a struct stat, under their POSIX names. */
#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif
