/* Chooses what a commit of the goal's work holds, and says why each other change stays out. It writes nothing. */
#pragma once
#include "tree/tree.h"

typedef enum {
	OMITTED_NOT,
	OMITTED_USER_WORK,        /* the file also holds the user's uncommitted work */
	OMITTED_OTHER_REPOSITORY, /* a submodule, or a nested repository */
	OMITTED_IGNORED,
	OMITTED_BY_PRODUCT, /* a check made it, and something else has changed it since */
	OMITTED_SECRET,     /* a new .env or key file that the scope does not name */
	OMITTED_UNVERIFIED, /* it holds work of a task that is not to be committed */
} Omission;

/* Whether the goal's change to `path`, which `tasks` made, may be committed. `tasks` may be NULL. */
typedef bool IsVerified(const char *path, char *const *tasks, void *data);

typedef struct {
	IsVerified *is_verified;
	void *data;
	char *const *named;   /* the entries of the scope */
	char *const *ignored; /* what agents changed among the files that git ignores */
} CommitRules;

typedef struct {
	Omission why;
	char path[];
} OmittedPath;

typedef struct {
	GStrv present, gone; /* what the commit adds or alters, and what it removes; sorted */
	GPtrArray *omitted;  /* OmittedPath: the goal's other uncommitted changes */
	bool is_whole_tree;  /* with this commit, HEAD holds just what was scanned */
} CommitPlan;

/* It runs git. Outside git it is EXIT_USAGE, "not-git". */
CommitPlan *commit_plan_new(Tree *tree, const TreeScan *scan, const CommitRules *rules, GError **error);
void commit_plan_free(CommitPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CommitPlan, commit_plan_free)
