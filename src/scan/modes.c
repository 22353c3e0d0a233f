#include "scan/modes.h"

#include "base/file.h"
#include "base/path.h"

#include <stdlib.h>

/* A value in the table is the mode, with this bit for a file that git ignores. */
enum {
	PERMISSIONS = 0777,
	IGNORED = 01000,
	READ_BY_OTHERS = S_IRGRP | S_IROTH,
};

/* Whether an unusual mode lets nobody but the owner read, where the umask would let others. */
static bool mode_is_private(mode_t unusual_mode)
{
	return unusual_mode && !(unusual_mode & READ_BY_OTHERS) && (READ_BY_OTHERS & ~file_creation_mask());
}

static GHashTable *modes_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static guint find(GHashTable *modes, const char *path)
{
	return GPOINTER_TO_UINT(g_hash_table_lookup(modes, path));
}

static void set(GHashTable *modes, const char *path, guint value)
{
	if (value)
		g_hash_table_insert(modes, g_strdup(path), GUINT_TO_POINTER(value));
	else
		g_hash_table_remove(modes, path);
}

static mode_t read_mode(const char *root, const char *path)
{
	g_autofree char *absolute = g_build_filename(root, path, NULL);
	struct stat info;
	return lstat(absolute, &info) == 0 ? mode_if_unusual(&info) : 0;
}

/* Cuts a path down to its folder. False if that is the project itself. */
static bool cut_to_parent(char *path)
{
	char *slash = strrchr(path, '/');
	if (slash)
		*slash = '\0';
	return slash != NULL;
}

static bool is_tracked(const LiveTree *live, const char *path)
{
	g_autofree char *absolute = g_build_filename(live->root, path, NULL);
	Tracked tracked = TRACKED_NOT;
	return live->repository && repository_tracks(live->repository, absolute, &tracked, NULL) &&
	       tracked != TRACKED_NOT;
}

/* Only a rule of the goal brings in a file that git ignores and does not track. */
static bool is_ignored(const LiveTree *live, const char *path, const FolderEntry *entry)
{
	return !entry->is_folder && entry->cover == COVER_PINNED && !is_tracked(live, path);
}

typedef struct {
	const LiveTree *live;
	GHashTable *modes;
} ModeListing;

static bool list_mode(const char *path, const FolderEntry *entry, void *data)
{
	const ModeListing *listing = data;
	mode_t mode = entry->is_folder || entry->unusual_mode ? read_mode(listing->live->root, path) : 0;
	guint value = mode | (is_ignored(listing->live, path, entry) ? IGNORED : 0);
	if (value)
		set(listing->modes, path, value);
	return true;
}

GHashTable *modes_of_live_tree(const LiveTree *live)
{
	ModeListing listing = { live, modes_new() };
	live_tree_each(live, list_mode, &listing);
	return listing.modes;
}

GHashTable *modes_load(const Objects *objects, const Content *stored, GError **error)
{
	g_autoptr(GString) text = stored->kind ? objects_read(objects, stored, error) : g_string_new(NULL);
	if (!text)
		return NULL;
	GHashTable *modes = modes_new();
	EACH_FIELD (field, text) {
		char *space = NULL;
		guint value = (guint)strtoul(field, &space, 8);
		if (*space)
			set(modes, space + 1, value);
	}
	return modes;
}

void modes_update(GHashTable *modes, const char *root, const GPtrArray *deltas)
{
	g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	EACH (Delta, delta, deltas) {
		g_autofree char *path = g_strdup(delta->path);
		set(modes, path, read_mode(root, path) | (find(modes, path) & IGNORED));
		while (delta->after.kind && cut_to_parent(path) && g_hash_table_add(folders, g_strdup(path)))
			set(modes, path, read_mode(root, path));
	}
}

void modes_copy(GHashTable *modes, GHashTable *source, const GPtrArray *deltas)
{
	EACH (Delta, delta, deltas) {
		g_autofree char *path = g_strdup(delta->path);
		set(modes, path, find(source, path));
		while (delta->after.kind && cut_to_parent(path))
			if (find(source, path))
				set(modes, path, find(source, path));
	}
}

bool modes_store(GHashTable *modes, ObjectBatch *batch, Content *stored, GError **error)
{
	g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(modes), (GCompareFunc)strcmp);
	g_autoptr(GString) text = g_string_new(NULL);
	for (const GList *link = paths; link; link = link->next) {
		g_string_append_printf(text, "%o ", find(modes, link->data));
		field_append(text, link->data);
	}
	*stored = text->len ? content_of(KIND_FILE, text->str, text->len) : (Content){ 0 };
	return !text->len || object_batch_add(batch, stored, text, error);
}

mode_t modes_find(GHashTable *modes, const char *path)
{
	return (mode_t)(find(modes, path) & PERMISSIONS);
}

void modes_apply(GHashTable *modes, const char *root)
{
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(modes, NULL);
	EACH_STRING (path, paths) {
		g_autofree char *absolute = g_build_filename(root, path, NULL);
		g_autofree char *resolved = path_resolve(absolute, "/");
		mode_t mode = modes_find(modes, path);
		if (!mode || !g_str_equal(absolute, resolved))
			continue;
		/* A folder that we may not write could not be removed again. */
		chmod(absolute, g_file_test(absolute, G_FILE_TEST_IS_DIR) ? mode | S_IRWXU : mode);
	}
}

bool modes_say_private(GHashTable *modes, const char *path)
{
	g_autofree char *part = g_strdup(path);
	do {
		if ((find(modes, part) & IGNORED) || mode_is_private(modes_find(modes, part)))
			return true;
	} while (cut_to_parent(part));
	return false;
}

static const FolderEntry *find_entry(const Folder *folder, const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	const FolderEntry *entry = NULL;
	EACH_STRING (name, names) {
		entry = folder ? folder_find(folder, name) : NULL;
		folder = entry && entry->is_folder ? entry->folder : NULL;
	}
	return entry;
}

bool live_file_is_private(const LiveTree *live, const char *path, GHashTable *open_folders)
{
	if (path_holds_secrets(path) && !is_tracked(live, path))
		return true;
	/* Not any ignored file: an agent's new ignore rule must not hide its source from a reviewer. */
	const FolderEntry *entry = path_within_any(path, live->covered) ? find_entry(live->folder, path) : NULL;
	if (entry && is_ignored(live, path, entry))
		return true;
	if (mode_is_private(read_mode(live->root, path)))
		return true;
	g_autofree char *folder = g_strdup(path);
	while (cut_to_parent(folder)) {
		if (g_hash_table_contains(open_folders, folder))
			continue;
		if (mode_is_private(read_mode(live->root, folder)))
			return true;
		g_hash_table_add(open_folders, g_strdup(folder));
	}
	return false;
}
