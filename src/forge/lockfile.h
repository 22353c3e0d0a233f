/* How a fresh checkout gets its dependencies. */
#pragma once
#include "base/error.h"

/* The shell line that installs from the lockfiles committed at `root`; NULL if none needs one, as Cargo's does not. */
char *lockfile_install_command(const char *root);
