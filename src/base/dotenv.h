/* The variables in a project's .env files, read only so that their secrets can be masked. */
#pragma once
#include "base/error.h"

/* A copy of the "NAME=value" entries of `env` (NULL: our own), and after them those of the .env files in `folder`. */
GStrv dotenv_extend(char *const *env, const char *folder);
