/* What the files behind tree.h and the other public headers share. */
#pragma once
#include "tree/byproducts.h"
#include "tree/recent_files.h"
#include "tree/staging.h"
#include "tree/tree.h"

/* Counted references; never changed once made. */
typedef struct TreeScanDetail {
	Snapshot *baseline;
	Content root;             /* of the whole live tree */
	uint64_t by_products_key; /* of the register that it was read with */
	char *excludes; /* the text of .git/info/exclude if that hides more than the baseline's, else that one's */
	/* Deltas from the baseline. */
	GPtrArray *all;
	GPtrArray *shown; /* in the fingerprint: all but the by-products that are as a check left them */
	GPtrArray *own;   /* all but the by-products */
	char *fingerprint;
	GPtrArray *changes;
} TreeScanDetail;

struct Tree {
	char *project_root; /* of the goal; a worker's tree has another live->root */
	char *goal_folder;
	char *check_note;
	bool check_noted;
	LiveTree *live;
	Objects *objects;
	ByProducts by_products;
	RecentFiles *replaced;
	GHashTable *sections; /* what git has said of two contents, for diffs */
	size_t section_bytes;
	OwnOutputRule own_output_rule;
	GStrv own_output;
	TreeScanDetail *last; /* the latest scan, or NULL */
};

/* A tree at `root` with the rules, snapshots and by-products of `tree`, and no saved cache. */
Tree *tree_new_beside(const Tree *tree, const char *root);

/* Reads the noted files of our own output anew, and is true if they have changed. */
bool output_files_refresh(Tree *tree);

/* Notes the files that this process's output goes to, as far as the tree's rule allows. `baseline` may be none. */
void output_files_note(Tree *tree, const Content *baseline);

/* Removes the deltas of noted files, and returns how many there were. */
guint output_files_drop(const Tree *tree, GPtrArray *deltas);

/* The snapshot `id` without the noted files that git does not track. */
char *output_files_leave_out(Tree *tree, const char *id, GError **error);

bool scan_changes_excludes(const TreeScan *scan);

/* staging_fetch() from every place that the tree knows. */
MUST_CHECK bool tree_fetch(const Tree *tree, Staging *staging, const Snapshot *snapshot, int64_t max_bytes,
                           GError **error);

/*
 * Makes each delta's `after` of `snapshot` true under `root`, each file atomically; and durably, if that is the
 * project. What is replaced, or stands in the way, is first kept under `keep_folder`, or lost if that is NULL.
 */
MUST_CHECK bool tree_put(const Tree *tree, const Snapshot *snapshot, const GPtrArray *deltas, const char *root,
                         const char *keep_folder, GError **error);

/* Keeps copies of what was written while a check ran, for that may have been a person. */
MUST_CHECK bool keep_written_during_check(Tree *tree, const CheckEffect *effect, GError **error);

/* The first folder above `path` that is something else under `root`, or NULL: nothing is done through a link. */
char *find_obstacle(const char *root, const char *path);
