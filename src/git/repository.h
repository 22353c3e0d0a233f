/* A git work tree, found without running git, and the paths that its index tracks. */
#pragma once
#include "git/git.h"

typedef struct {
	char *top;          /* absolute */
	char *git_dir;      /* absolute */
	uint64_t key;       /* differs whenever the index does */
	GString *index;     /* its paths, read at the first question */
	GPtrArray *tracked; /* into `index`, sorted */
} Repository;

/* The repository whose top is `folder`, or the nearest at or above it; NULL if there is none. */
Repository *repository_at(const char *folder);
Repository *repository_around(const char *folder);

/* repository_around(), for what cannot do without one: EXIT_USAGE, "not-git". */
Repository *repository_require(const char *folder, GError **error);
void repository_free(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_free)

GitCall repository_call(const Repository *repository);

/* The git folder that it shares with its worktrees. */
char *repository_common_dir(const Repository *repository);

/* The text of its info/exclude. */
char *repository_excludes(const Repository *repository);

/* The text of the user's global ignore file, and whether names are compared without case. It runs git. */
char *repository_global_excludes(const Repository *repository, bool *fold_case, GError **error);

typedef enum {
	TRACKED_NOT,
	TRACKED_ITSELF,
	TRACKED_BELOW,
} Tracked;

/* What the index holds of an absolute path under the top. The first call runs git. */
MUST_CHECK bool repository_tracks(Repository *repository, const char *path, Tracked *tracked, GError **error);

/* The rest of the absolute `path`, which lies at or under `top`; empty for `top` itself. */
const char *path_below(const char *path, const char *top);
