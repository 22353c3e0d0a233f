/*
 * The forge's tokens in the environment. Taking them out keeps them from all that this process starts from then on:
 * agents, checks, --setup and commit hooks. It hides nothing that the same user can read in another way, such as
 * gh's own login, git's credential helper or /proc.
 */
#pragma once
#include "base/error.h"

/* Removes them, and returns their names and values in pairs, for `gh` and `git push`. NULL if there are none. */
GStrv tokens_take(void);

/* The same for a process that needs them no more. */
void tokens_drop(void);
