/*
 * Makes a commit as `git commit --only PATH...` would, with the user's hooks and signing, but step by step, so
 * that the caller can look at the work tree between the hooks and the commit:
 *
 *	git_commit_begin()       stages the paths in an index of its own
 *	git_commit_run_hooks()   pre-commit, prepare-commit-msg, commit-msg
 *	git_commit_finish()      signs it, updates the user's index for those paths, and moves the branch
 *	git_commit_announce()    post-commit
 *
 * What the user has staged stays staged, and out of the commit. What a hook stages is not part of it. Until
 * git_commit_finish(), nothing but loose objects is written under .git. Nothing is pushed.
 */
#pragma once
#include "git/queries.h"

typedef struct GitCommit GitCommit;

/* All of it is borrowed until the commit is freed. Paths are relative to `root`. */
typedef struct {
	const char *root;
	const GitHead *head;
	char *const *present, *const *gone;
	const char *message;
	bool no_verify;                 /* no hook runs */
	const char *registry;           /* of the hooks' processes (base/child.h), or NULL */
	bool (*keep_going)(void *data); /* asked about ten times a second while a hook runs; or NULL */
	void *data;
} GitCommitSpec;

/* Whether git could commit here now: it knows who the user is, and no merge or the like is under way. */
MUST_CHECK bool git_commit_check_ready(const char *root, GError **error);

GitCommit *git_commit_begin(const GitCommitSpec *spec, GError **error);
void git_commit_free(GitCommit *commit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GitCommit, git_commit_free)

/* Whether it would change nothing. */
bool git_commit_is_empty(const GitCommit *commit);

/*
 * A hook's refusal is EXIT_REFUSED: "files-refused" from pre-commit, else "message-refused". `*output` then gets the
 * end of what it printed. A hook that keep_going() or a signal stopped is "interrupted".
 */
MUST_CHECK bool git_commit_run_hooks(GitCommit *commit, char **output, GError **error);

/* The new files that the hooks have staged; may be NULL. */
GStrv git_commit_added_by_hooks(const GitCommit *commit);

/* Returns the commit's id. It fails, and commits nothing, if HEAD is no longer `head`. */
char *git_commit_finish(GitCommit *commit, GError **error);

/* As with git, what this hook answers changes nothing. */
void git_commit_announce(GitCommit *commit);
