#include "scan/objects.h"

#include "base/file.h"
#include "base/platform.h"
#include "scan/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define UNSYNCED_SUFFIX ".unsynced"

enum {
	MAX_SINGLE_SYNCS = 200, /* beyond this, syncing the whole file system is quicker */
};

struct Objects {
	char *folder;
	GHashTable *listings; /* Folder by its Content */
};

struct ObjectBatch {
	const Objects *objects;
	char *suffix;        /* of its temporary files */
	GHashTable *pending; /* the final paths */
	bool is_unsynced;
};

static guint hash_content(const void *content)
{
	guint hash = 0;
	memcpy(&hash, ((const Content *)content)->digest, sizeof hash);
	return hash;
}

static gboolean same_content(const void *a, const void *b)
{
	return content_equal(a, b);
}

Objects *objects_new(const char *goal_folder)
{
	Objects *objects = g_new(Objects, 1);
	objects->folder = g_build_filename(goal_folder, "snapshots", NULL);
	objects->listings = g_hash_table_new_full(hash_content, same_content, NULL, (GDestroyNotify)folder_free);
	return objects;
}

void objects_free(Objects *objects)
{
	g_hash_table_unref(objects->listings);
	g_free(objects->folder);
	g_free(objects);
}

static char *path_of(const Objects *objects, const Content *content, bool is_unsynced)
{
	g_autofree char *name = hash_to_hex(content->digest);
	return g_strconcat(objects->folder, "/", name, is_unsynced ? UNSYNCED_SUFFIX : "", NULL);
}

char *objects_path(const Objects *objects, const Content *content)
{
	g_autofree char *durable = path_of(objects, content, false);
	if (access(durable, F_OK) == 0)
		return g_steal_pointer(&durable);
	g_autofree char *unsynced = path_of(objects, content, true);
	return access(unsynced, F_OK) == 0 ? g_steal_pointer(&unsynced) : g_steal_pointer(&durable);
}

bool objects_has_copy(const Objects *objects, const Content *content)
{
	g_autofree char *copy = content_has_bytes(content) ? objects_path(objects, content) : NULL;
	return copy && g_file_test(copy, G_FILE_TEST_EXISTS);
}

static void report_damage(const Objects *objects, const Content *content, const char *cause, GError **error)
{
	g_autofree char *path = objects_path(objects, content);
	error_set(
	        error, EXIT_STATE, "damaged-snapshot",
	        "a part of the goal's snapshots, %s, cannot be used: %s. Put the file back from a backup, or move the "
	        "goal's folder away and start again.",
	        path, cause);
}

GString *objects_read(const Objects *objects, const Content *content, GError **error)
{
	g_autofree char *path = objects_path(objects, content);
	g_autoptr(GString) bytes = g_string_new(NULL);
	g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || !fd_read_all(fd, bytes, G_MAXINT)) {
		report_damage(objects, content, g_strerror(errno), error);
		return NULL;
	}
	Content found = content_of(content->kind, bytes->str, bytes->len);
	if (content_equal(&found, content))
		return g_steal_pointer(&bytes);
	report_damage(objects, content, "it was altered", error);
	return NULL;
}

const Folder *objects_listing(Objects *objects, const Content *content, GError **error)
{
	static const Folder EMPTY = { 0 };
	if (content->kind != KIND_FOLDER)
		return &EMPTY;
	Folder *listing = g_hash_table_lookup(objects->listings, content);
	if (listing)
		return listing;
	g_autoptr(GString) bytes = objects_read(objects, content, error);
	if (!bytes)
		return NULL;
	listing = folder_from_listing(g_memdup2(bytes->str, bytes->len), bytes->len);
	if (!listing) {
		report_damage(objects, content, "it is not a listing", error);
		return NULL;
	}
	listing->content = *content;
	g_hash_table_insert(objects->listings, &listing->content, listing);
	return listing;
}

bool objects_find(Objects *objects, const Content *root, const char *path, Content *found, GError **error)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	*found = *root;
	EACH_STRING (name, names) {
		const Folder *listing = objects_listing(objects, found, error);
		if (!listing)
			return false;
		const FolderEntry *entry = folder_find(listing, name);
		*found = entry ? entry->content : (Content){ 0 };
	}
	return true;
}

ObjectBatch *object_batch_new(const Objects *objects, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(objects->folder);
	bool made = mkdir(objects->folder, 0777) == 0;
	if (made ? !folder_sync(parent, error) : errno != EEXIST && !fail_errno(error, "create", objects->folder))
		return NULL;
	ObjectBatch *batch = object_batch_new_unsynced(objects);
	batch->is_unsynced = false;
	return batch;
}

ObjectBatch *object_batch_new_unsynced(const Objects *objects)
{
	ObjectBatch *batch = g_new(ObjectBatch, 1);
	*batch = (ObjectBatch){ objects, g_strdup_printf(".tmp-%08x", g_random_int()),
		                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), true };
	return batch;
}

void object_batch_free(ObjectBatch *batch)
{
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(batch->pending, NULL);
	EACH_STRING (path, paths) {
		g_autofree char *temporary = g_strconcat(path, batch->suffix, NULL);
		unlink(temporary);
	}
	g_hash_table_unref(batch->pending);
	g_free(batch->suffix);
	g_free(batch);
}

/* Where to write a new object, or NULL if it is there already. */
static char *temporary_for(const ObjectBatch *batch, const Content *content)
{
	g_autofree char *durable = path_of(batch->objects, content, false);
	g_autofree char *path = path_of(batch->objects, content, batch->is_unsynced);
	struct stat info;
	bool known = g_hash_table_contains(batch->pending, path) || access(durable, F_OK) == 0;
	if (!known && batch->is_unsynced) /* a power cut leaves such files empty */
		known = stat(path, &info) == 0 && info.st_size > 0;
	return known ? NULL : g_strconcat(path, batch->suffix, NULL);
}

bool object_batch_add(ObjectBatch *batch, const Content *content, const GString *bytes, GError **error)
{
	g_autofree char *temporary = temporary_for(batch, content);
	if (!temporary)
		return true;
	g_hash_table_add(batch->pending, path_of(batch->objects, content, batch->is_unsynced));
	return file_write(temporary, bytes->str, bytes->len, error);
}

bool object_batch_copy(ObjectBatch *batch, const Content *content, const char *path, bool *kept, GError **error)
{
	g_autofree char *temporary = temporary_for(batch, content);
	*kept = true;
	if (temporary && !copy_file(path, temporary, content, kept, error))
		return false;
	if (temporary && *kept)
		g_hash_table_add(batch->pending, path_of(batch->objects, content, batch->is_unsynced));
	return true;
}

bool object_batch_commit(ObjectBatch *batch, GError **error)
{
	guint count = 0;
	g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(batch->pending, &count);
	g_auto(Fd) folder = open(batch->objects->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool synced = batch->is_unsynced || (count > MAX_SINGLE_SYNCS && platform_sync_file_system(folder));
	EACH_STRING (path, paths) {
		g_autofree char *temporary = g_strconcat(path, batch->suffix, NULL);
		g_auto(Fd) fd = synced ? -1 : open(temporary, O_RDONLY | O_CLOEXEC);
		if ((!synced && (fd < 0 || !platform_sync(fd))) || rename(temporary, path) != 0)
			return fail_errno(error, "write", path);
	}
	g_hash_table_remove_all(batch->pending);
	return batch->is_unsynced || folder_sync(batch->objects->folder, error);
}
