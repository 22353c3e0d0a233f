#include "tree/ignored_files.h"

#include "base/file.h"
#include "base/stamp.h"
#include "base/text.h"
#include "scan/cache.h"
#include "scan/ignored_listing.h"
#include "scan/tool_output.h"
#include "tree/ignored_copies.h"

#include <fcntl.h>

#define LISTING_FILE "ignored-files"
#define LOCK_FILE "ignored-files.lock"

/*
 * The ignored paths that checks write, each ending in a NUL. A plain path is a file, or a folder with all in it.
 * One that ends in a slash is a folder in which files come and go. Losing it only raises more doubts.
 */
#define CHECK_OUTPUT_FILE "check-output"

enum {
	MAX_PATHS = 100,
	MAX_PATHS_IN_FOLDER = 10, /* beyond this, the folder is named */
};

static GHashTable *read_check_output(const char *file)
{
	GHashTable *output = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	g_auto(Fd) fd = open(file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || !fd_read_all(fd, text, G_MAXINT))
		return output;
	EACH_FIELD (path, text)
		if (path + strlen(path) < text->str + text->len) /* a crash may have cut the last one short */
			g_hash_table_add(output, g_strdup(path));
	return output;
}

static bool write_check_output(const char *file, GHashTable *output, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(output, NULL);
	EACH_STRING (path, paths)
		field_append(text, path);
	return file_write(file, text->str, text->len, error);
}

/* The folder in which the change's file, or its whole folder, came or went; with its last slash. */
static char *parent_of_whole(const IgnoredChange *change)
{
	size_t length = change->whole_length;
	while (length && change->path[length - 1] != '/')
		length--;
	return g_strndup(change->path, length);
}

/* A check that installs a package does not make it its output: a later patch to it would stay in force. */
static void learn(GHashTable *output, const IgnoredChange *change)
{
	g_autofree char *whole = g_strndup(change->path, change->whole_length);
	bool installed = path_in_dependencies(change->path);
	if (installed && change->kind != TREE_MODIFIED &&
	    (!path_in_dependencies(whole) || path_is_installed_package(whole)))
		return;
	g_hash_table_add(output, g_steal_pointer(&whole));
	g_autofree char *parent = parent_of_whole(change);
	bool whole_is_file = !change->path[change->whole_length];
	if (!installed && change->in_ignored_folder && whole_is_file)
		g_hash_table_add(output, g_steal_pointer(&parent));
}

static bool is_check_output(GHashTable *output, const IgnoredChange *change)
{
	bool installed = path_in_dependencies(change->path);
	g_autofree char *path = g_strdup(change->path);
	for (;;) {
		if (g_hash_table_contains(output, path))
			return !installed || path_in_dependencies(path);
		char *slash = strrchr(path, '/');
		if (!slash)
			return false;
		*slash = '\0';
	}
}

/* A new file beside a check's output is taken for more of it, as from the agent's own run of that check. */
static bool joins_check_output(GHashTable *output, const IgnoredChange *change)
{
	g_autofree char *parent = parent_of_whole(change);
	return change->kind != TREE_MODIFIED && !path_in_dependencies(change->path) &&
	       g_hash_table_contains(output, parent);
}

/* A file that git now tracks has left the listing, but not the project. */
static bool became_covered(const Tree *tree, const IgnoredChange *change)
{
	if (change->kind != TREE_DELETED)
		return false;
	g_autofree char *path = g_build_filename(tree->live->root, change->path, NULL);
	struct stat info;
	return lstat(path, &info) == 0;
}

/* The length of the deepest folder that holds more than MAX_PATHS_IN_FOLDER of the paths from `first` on, or 0. */
static size_t crowded_folder(char *const *paths, size_t first, size_t count)
{
	if (first + MAX_PATHS_IN_FOLDER >= count)
		return 0;
	const char *a = paths[first], *b = paths[first + MAX_PATHS_IN_FOLDER];
	size_t length = 0;
	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		if (a[i] == '/')
			length = i;
	return length;
}

static GStrv summarize(GHashTable *changed)
{
	GPtrArray *list = g_ptr_array_new();
	g_autofree char **keys = (char **)g_hash_table_get_keys_as_array(changed, NULL);
	EACH_STRING (path, keys)
		g_ptr_array_add(list, g_strdup(path));
	g_auto(GStrv) paths = strings_take_sorted(list);
	size_t count = strings_count(paths);
	GPtrArray *summary = g_ptr_array_new();
	for (size_t i = 0; i < count && summary->len < MAX_PATHS;) {
		const char *first = paths[i];
		size_t length = crowded_folder(paths, i++, count);
		g_ptr_array_add(summary, length ? g_strndup(first, length) : g_strdup(first));
		while (length && i < count && strncmp(paths[i], first, length + 1) == 0)
			i++;
	}
	return strings_take_sorted(summary);
}

/* Learns from a check's changes, or picks an agent's. */
static GStrv attribute(const Tree *tree, const GPtrArray *changes, Writer writer, GError **error)
{
	g_autofree char *file = g_build_filename(tree->goal_folder, CHECK_OUTPUT_FILE, NULL);
	g_autoptr(GHashTable) output = read_check_output(file);
	g_autoptr(GHashTable) changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	guint known = g_hash_table_size(output);
	EACH (IgnoredChange, change, changes) {
		if (is_check_output(output, change) || became_covered(tree, change) ||
		    strings_contain(tree->own_output, change->path))
			continue;
		if (writer == WRITER_CHECK || joins_check_output(output, change))
			learn(output, change);
		else
			g_hash_table_add(changed, g_strndup(change->path, change->whole_length));
	}
	if (g_hash_table_size(output) > known && !write_check_output(file, output, error))
		return NULL;
	return summarize(changed);
}

static bool is_project(const Tree *tree)
{
	return g_str_equal(tree->live->root, tree->project_root);
}

static void drop_older(const Tree *tree, GPtrArray *changes, int64_t began_ms)
{
	for (guint i = changes->len; i-- > 0;) {
		const IgnoredChange *change = changes->pdata[i];
		g_autofree char *path = g_build_filename(tree->live->root, change->path, NULL);
		struct stat info;
		if (lstat(path, &info) == 0 && stamp_changed_ms(&info) < began_ms)
			g_ptr_array_remove_index_fast(changes, i);
	}
}

/* Returns the paths, and gives `*now` the new listing if it differs from `last`. */
static GStrv look(const Tree *tree, const Folder *last, Writer writer, int64_t began_ms, Folder **now, GError **error)
{
	bool differs = false;
	g_autoptr(Folder) listing = ignored_listing_take(tree->live, last, &differs, error);
	if (!listing)
		return NULL;
	if (!differs)
		return g_new0(char *, 1);
	g_autoptr(GPtrArray) changes = ignored_listing_compare(last, listing);
	if (writer == WRITER_PERSON && is_project(tree) && !ignored_copies_keep(tree, changes, error))
		return NULL;
	if (!last && writer == WRITER_AGENT)
		drop_older(tree, changes, began_ms);
	/* Without a listing, nothing says that a check wrote what is there. */
	bool attributable = writer == WRITER_AGENT || (writer == WRITER_CHECK && last);
	GStrv paths = attributable && changes->len ? attribute(tree, changes, writer, error) : g_new0(char *, 1);
	if (paths)
		*now = g_steal_pointer(&listing);
	return paths;
}

GStrv tree_ignored_changes(Tree *tree, const TreeScan *scan, Writer writer, int64_t began_ms, GError **error)
{
	/* The scan brought the live tree up to date, unless a failure has dropped that since. */
	if (!tree->live->folder) {
		g_autoptr(TreeScan) fresh = tree_scan(tree, scan->detail->baseline->id, TREE_CACHED, error);
		if (!fresh)
			return NULL;
	}
	g_autofree char *lock_path = g_build_filename(tree->goal_folder, LOCK_FILE, NULL);
	g_auto(Fd) lock = file_lock(lock_path, LOCK_EXCLUSIVE, -1, error);
	if (lock < 0)
		return NULL;

	g_autofree char *file = g_build_filename(tree->goal_folder, LISTING_FILE, NULL);
	g_autofree char *storage = NULL;
	g_autoptr(Folder) stored = is_project(tree) ? cache_load(file, &storage) : NULL;
	g_autoptr(Folder) now = NULL;
	GStrv paths = look(tree, is_project(tree) ? stored : tree->live->ignored, writer, began_ms, &now, error);
	if (now && is_project(tree)) {
		cache_save(file, now);
	} else if (now) {
		g_clear_pointer(&tree->live->ignored, folder_free);
		tree->live->ignored = g_steal_pointer(&now);
	}
	return paths;
}
