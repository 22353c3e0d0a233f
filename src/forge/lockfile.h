/* How a fresh checkout gets its dependencies. */
#pragma once
#include "base/error.h"

/* The shell line that installs what the lockfiles at `root` name; NULL if none needs one, as for Cargo and Go. */
char *lockfile_install_command(const char *root);
