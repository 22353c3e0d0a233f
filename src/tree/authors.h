/*
 * Whose work each uncommitted file holds, so that a commit takes only a verified task's. Two durable files in the
 * goal's folder say so. Change them only under the goal's lock.
 */
#pragma once
#include "tree/tree.h"

/*
 * Notes that what is uncommitted at or below `paths` is the user's. Call it with "." when a goal begins to commit,
 * and with the paths of each change of a person's. It runs git.
 */
MUST_CHECK bool authors_note_user_work(Tree *tree, char *const *paths, GError **error);

/* Notes exactly the files `added` as the user's, and `dropped` as no longer so. */
MUST_CHECK bool authors_update_user_work(Tree *tree, char *const *added, char *const *dropped, GError **error);

/* The set of those files. */
GHashTable *authors_user_work(const Tree *tree, GError **error);

/* Makes by-products the goal's own changes: files that a hook has generated for the commit. */
MUST_CHECK bool authors_claim_by_products(Tree *tree, char *const *paths, GError **error);

/* The id of the task that is at work on `path`, or NULL. */
typedef const char *TaskAtPath(const char *path, void *data);

/* Notes which task made each change that is new since the last call. */
MUST_CHECK bool authors_note_task_work(Tree *tree, const TreeScan *scan, TaskAtPath *task_at, void *data,
                                       GError **error);

typedef struct {
	char *content; /* as content_format() writes it; empty if the file is as in the baseline again */
	GStrv tasks;   /* that changed it; may be NULL */
} TaskWork;

/* TaskWork by path, for each file that the goal has ever changed. */
GHashTable *authors_task_work(const Tree *tree, GError **error);
