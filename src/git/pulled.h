/* What colleagues' commits brought when HEAD moved. Paths are relative to the project's `root`, as in queries.h. */
#pragma once

#include "base/error.h"

/* A file that colleagues changed, and two commits: one holds it as they found it, and one as they left it. */
typedef struct {
	char *path;
	char *before, *after;
} PulledFile;

/*
 * PulledFile for each file that differs between `from` and `to`, and that a colleague's commit new in `to` changed.
 * That is a commit on a remote whose author is not the user. Going back in history brings none.
 */
GPtrArray *git_pulled_files(const char *root, const char *from, const char *to, GError **error);

/*
 * Checks out under `folder`, which stands for the repository's top, those of `paths` that `commit` holds. The user's
 * index and work tree are not touched.
 */
MUST_CHECK bool git_export_files(const char *root, const char *commit, char *const *paths, const char *folder,
                                 GError **error);
