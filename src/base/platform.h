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

/* Signals each other process whose environment holds "NAME=value", and counts them; 0 without /proc. */
int platform_signal_marked(const char *entry, int number);
