/* The work tree's Merkle tree, kept up to date across scans by stamps, a saved cache and events. */
#pragma once
#include "scan/cover.h"

typedef struct {
	char *root;
	GStrv ignore, covered;
	char *cache_path; /* or NULL */
	bool wants_watch, names_only;

	/* What the last update found. */
	Folder *folder;
	Repository *repository; /* or NULL */
	Excludes excludes;

	Folder *ignored; /* the last listing of ignored_files.h, where no file keeps it; or NULL */

	IgnoreFile *builtin;
	char *cache_storage;
	struct Watch *watch;
	size_t entries, unsaved;
	int64_t trust_events_until_ms;
} LiveTree;

/* `rules` and `cache_path` may be NULL. */
LiveTree *live_tree_new(const char *root, const TreeRules *rules, const char *cache_path);
void live_tree_free(LiveTree *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveTree, live_tree_free)

/* What a goal holds fixed from its baseline on. */
typedef struct {
	Objects *objects;
	Content root;
	const Excludes *excludes; /* all but its local rules stay in force; NULL: ask git for the present ones */
} LiveBaseline;

MUST_CHECK bool live_tree_update(LiveTree *live, const LiveBaseline *baseline, TreeScanMode mode, GError **error);

/* Calls `visit` for each covered file, and for each folder that holds one after all that is in it. */
typedef bool LiveVisitor(const char *path, const FolderEntry *entry, void *data);
bool live_tree_each(const LiveTree *live, LiveVisitor *visit, void *data);

/* Calls `visit` for each topmost entry that is left out, but for .git and the goals' folder. */
typedef void LeftOutVisitor(const char *path, bool is_folder, void *data);
void live_tree_each_left_out(const LiveTree *live, LeftOutVisitor *visit, void *data);

/* Their paths, less those of scope.ignore; sorted. Outside git, none. */
GStrv live_tree_list_hidden(const LiveTree *live);
