/* The files that this process's output ends up in. */
#pragma once
#include "base/error.h"

/*
 * The absolute paths of the regular files that stdout and stderr are redirected to, and of those that the later
 * commands of our pipeline have open for writing, as `tee` does. NULL if there are none, or there is no /proc.
 */
GStrv own_output_files(void);
