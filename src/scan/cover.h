/* Which files a fingerprint covers: git's rules, the built-in table and the goal's rules, for one walk. */
#pragma once
#include "git/ignore.h"
#include "git/repository.h"
#include "scan/objects.h"
#include "scan/types.h"

/* The ignore rules that lie outside the work tree. */
typedef struct {
	char *local;  /* .git/info/exclude */
	char *global; /* core.excludesFile */
	bool fold_case;
	GStrv paths; /* what git ignored when the goal began, sorted; or NULL. It stays left out. */
	size_t path_count;
	uint64_t paths_key; /* differs whenever they do */
} Excludes;

/* Whether the project-relative path is itself among `paths`. */
bool excludes_hold_path(const Excludes *excludes, const char *path);

/* All of it is borrowed. */
typedef struct {
	const char *root;
	const TreeRules *rules;
	const IgnoreFile *builtin;
	Repository *repository; /* around the root, or NULL */
	Excludes excludes;
	Objects *objects;
	Content baseline; /* its root, or none */
} CoverFacts;

/* What holds inside one folder. */
typedef struct {
	Repository *repository;
	const IgnoreFile *ignore;
	bool ignored; /* the folder itself is, and so all in it */
	uint64_t rules_key, pins_key;
} CoverScope;

/* Threads may share one. It owns what its scopes point to. */
typedef struct Coverage Coverage;

/* `outside` gets the scope that reaches the root from above. */
Coverage *coverage_new(const CoverFacts *facts, CoverScope *outside);
void coverage_free(Coverage *coverage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

/* The scope that reaches a folder with this cover from its parent's. */
CoverScope cover_scope_below(const CoverScope *scope, Cover cover);

/* Adds the listed folder's own .git and .gitignore to the scope that reached it. Paths here are absolute. */
void coverage_enter(Coverage *coverage, CoverScope *scope, const Folder *folder, const char *path, Cover cover);

/* Whether the rules leave out a new file or folder at the project-relative `path`. It lists no folder, and runs no git.
 */
bool coverage_leaves_out(Coverage *coverage, CoverScope outside, const char *path, bool is_folder);

/* Decides an entry. Only one that is ignored can make it run git. */
MUST_CHECK bool coverage_decide(Coverage *coverage, const CoverScope *scope, const char *path, FolderEntry *entry,
                                GError **error);
