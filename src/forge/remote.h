/* The project's git remote. `root` is the user's checkout, and `tokens` is from forge/tokens.h, or NULL. */
#pragma once
#include "git/git.h"

/* The remote whose address ends in `repository` ("owner/name", or NULL); else origin; else the first. EXIT_USAGE. */
char *remote_choose(const char *root, const char *repository, GError **error);

/* Its address, with no password or token in it. */
char *remote_address(const char *root, const char *remote, GError **error);

/* The names of its branches, as it has them now. */
GStrv remote_list_branches(const char *root, const char *remote, char *const *tokens, GError **error);

/* `wanted`, or that with the first number after it that is neither a local branch nor among `taken`. */
char *remote_free_branch(const char *root, const char *wanted, char *const *taken);

/* Fetches one branch, and returns its commit. */
char *remote_fetch(const char *root, const char *remote, const char *branch, char *const *tokens, GError **error);

/* Moves that one branch forward to `commit`, or makes it. No force, no tag, no submodule. */
MUST_CHECK bool remote_push(const char *root, const char *remote, const char *commit, const char *branch,
                            char *const *tokens, bool runs_hooks, GError **error);
