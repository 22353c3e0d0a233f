#include "tree/authors.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "git/queries.h"
#include "tree/internal.h"

#include <errno.h>
#include <fcntl.h>

/* Both are fields that each end in a NUL. */
#define USER_WORK_FILE "user-work" /* paths */
#define TASK_WORK_FILE "task-work" /* for each file: its path, its content, and its tasks' ids with spaces between */

static GStrv read_fields(const Tree *tree, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(tree->goal_folder, name, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 ? errno == ENOENT : fd_read_all(fd, text, G_MAXINT))
		return fields_split(text);
	error_set_errno(error, "read", path);
	return NULL;
}

static bool write_fields(const Tree *tree, const char *name, const GString *text, GError **error)
{
	g_autofree char *path = g_build_filename(tree->goal_folder, name, NULL);
	return file_replace(path, text->str, text->len, 0666, error);
}

GHashTable *authors_user_work(const Tree *tree, GError **error)
{
	g_auto(GStrv) paths = read_fields(tree, USER_WORK_FILE, error);
	if (!paths)
		return NULL;
	GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	EACH_STRING (path, paths)
		g_hash_table_add(set, g_strdup(path));
	return set;
}

bool authors_update_user_work(Tree *tree, char *const *added, char *const *dropped, GError **error)
{
	g_autoptr(GHashTable) set = authors_user_work(tree, error);
	if (!set)
		return false;
	bool changed = false;
	EACH_STRING (path, dropped)
		changed |= g_hash_table_remove(set, path);
	EACH_STRING (path, added)
		changed |= g_hash_table_add(set, g_strdup(path));
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(set, NULL);
	EACH_STRING (path, paths)
		field_append(text, path);
	return !changed || write_fields(tree, USER_WORK_FILE, text, error);
}

bool authors_note_user_work(Tree *tree, char *const *paths, GError **error)
{
	g_auto(GStrv) uncommitted = git_uncommitted_paths(tree->project_root, error);
	/* Telling git not to look at a file is how people keep a local edit out of commits. */
	g_auto(GStrv) unwatched = uncommitted ? git_unwatched_paths(tree->project_root, error) : NULL;
	if (!unwatched)
		return false;
	g_autoptr(GHashTable) wanted = path_set_new(paths);
	g_autoptr(GPtrArray) added = g_ptr_array_new();
	EACH_STRING (path, uncommitted)
		if (path_set_parent(wanted, path))
			g_ptr_array_add(added, (char *)path);
	EACH_STRING (path, unwatched)
		if (path_set_parent(wanted, path))
			g_ptr_array_add(added, (char *)path);
	g_ptr_array_add(added, NULL);
	return authors_update_user_work(tree, (char **)added->pdata, NULL, error);
}

bool authors_claim_by_products(Tree *tree, char *const *paths, GError **error)
{
	return by_products_forget(&tree->by_products, paths, error);
}

static void task_work_free(void *data)
{
	TaskWork *work = data;
	g_free(work->content);
	g_strfreev(work->tasks);
	g_free(work);
}

static void add_task_work(GHashTable *table, const char *path, const char *content, const char *tasks)
{
	TaskWork *work = g_new(TaskWork, 1);
	*work = (TaskWork){ g_strdup(content), g_strsplit(tasks, " ", -1) };
	g_hash_table_insert(table, g_strdup(path), work);
}

GHashTable *authors_task_work(const Tree *tree, GError **error)
{
	g_auto(GStrv) fields = read_fields(tree, TASK_WORK_FILE, error);
	if (!fields)
		return NULL;
	GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, task_work_free);
	for (char **at = fields; at[0] && at[1] && at[2]; at += 3)
		add_task_work(table, at[0], at[1], at[2]);
	return table;
}

/* Once a file is as in the baseline, nothing of its earlier tasks is left in it. */
static void note_content(TaskWork *work, const char *content, const char *task)
{
	if (!*work->content || !*content)
		strings_set(&work->tasks, NULL);
	text_set(&work->content, content);
	if (task && !strings_contain(work->tasks, task))
		strings_add(&work->tasks, task);
}

static bool write_task_work(const Tree *tree, GHashTable *table, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(table, NULL);
	EACH_STRING (path, paths) {
		const TaskWork *work = g_hash_table_lookup(table, path);
		g_autofree char *tasks = work->tasks ? g_strjoinv(" ", work->tasks) : g_strdup("");
		field_append(text, path);
		field_append(text, work->content);
		field_append(text, tasks);
	}
	return write_fields(tree, TASK_WORK_FILE, text, error);
}

bool authors_note_task_work(Tree *tree, const TreeScan *scan, TaskAtPath *task_at, void *data, GError **error)
{
	g_autoptr(GHashTable) table = authors_task_work(tree, error);
	if (!table)
		return false;
	const GPtrArray *own = scan->detail->own;
	EACH (Delta, delta, own)
		if (!g_hash_table_contains(table, delta->path))
			add_task_work(table, delta->path, "", "");
	bool changed = false;
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(table, NULL);
	EACH_STRING (path, paths) {
		const Delta *delta = deltas_find(own, path);
		g_autofree char *content = delta ? content_format(&delta->after) : g_strdup("");
		TaskWork *work = g_hash_table_lookup(table, path);
		if (g_str_equal(work->content, content))
			continue;
		note_content(work, content, task_at(path, data));
		changed = true;
	}
	return !changed || write_task_work(tree, table, error);
}
