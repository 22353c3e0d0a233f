#include "tree/snapshot.h"

#include "base/file.h"
#include "base/text.h"
#include "scan/modes.h"

#define FORMAT "raphael-snapshot 2"
#define FORMAT_1 "raphael-snapshot 1"
#define FOLD_CASE "fold-case"

enum {
	MAX_COPIED_MIB = 512, /* for one snapshot */
	BLOCK_BYTES = 4096,
	MAX_NAMED_FILES = 3,
};

enum {
	AT_FORMAT,
	AT_ROOT,
	AT_GIT_BLOBS,
	AT_CASE,
	AT_GLOBAL_EXCLUDES,
	AT_LOCAL_EXCLUDES,
	AT_MODES,
	AT_IGNORED,
	AT_GIT_DIRS,
};

static void clear_snapshot(void *data)
{
	Snapshot *snapshot = data;
	g_free(snapshot->id);
	g_free(snapshot->excludes.local);
	g_free(snapshot->excludes.global);
	g_strfreev(snapshot->excludes.paths);
	g_strfreev(snapshot->git_dirs);
}

void snapshot_release(Snapshot *snapshot)
{
	g_rc_box_release_full(snapshot, clear_snapshot);
}

static bool parse_manifest(GStrv fields, Snapshot *snapshot)
{
	bool is_current = text_equal(fields[AT_FORMAT], FORMAT);
	if (!is_current && !text_equal(fields[AT_FORMAT], FORMAT_1))
		return false;
	size_t at_git_dirs = is_current ? AT_GIT_DIRS : AT_MODES;
	if (strings_count(fields) < at_git_dirs)
		return false;
	snapshot->excludes = (Excludes){ g_strdup(fields[AT_LOCAL_EXCLUDES]), g_strdup(fields[AT_GLOBAL_EXCLUDES]),
		                         g_str_equal(fields[AT_CASE], FOLD_CASE) };
	snapshot->git_dirs = g_strdupv(fields + at_git_dirs);
	if (is_current && !content_parse(fields[AT_MODES], &snapshot->modes))
		return false;
	if (is_current && !content_parse(fields[AT_IGNORED], &snapshot->ignored))
		return false;
	return content_parse(fields[AT_ROOT], &snapshot->root) &&
	       content_parse(fields[AT_GIT_BLOBS], &snapshot->git_blobs);
}

static bool load_ignored(const Objects *objects, Snapshot *snapshot, GError **error)
{
	if (!snapshot->ignored.kind)
		return true;
	g_autoptr(GString) list = objects_read(objects, &snapshot->ignored, error);
	if (!list)
		return false;
	Excludes *excludes = &snapshot->excludes;
	excludes->paths = fields_split(list);
	excludes->path_count = strings_count(excludes->paths);
	excludes->paths_key = key_mix(0, &snapshot->ignored, sizeof snapshot->ignored);
	return true;
}

/* `*stored` gets the list's object, or none if it is empty. */
static bool store_ignored(ObjectBatch *batch, char *const *paths, Content *stored, GError **error)
{
	GPtrArray *copies = g_ptr_array_new();
	EACH_STRING (path, paths)
		g_ptr_array_add(copies, g_strdup(path));
	g_auto(GStrv) sorted = strings_take_sorted(copies);
	g_autoptr(GString) list = g_string_new(NULL);
	EACH_STRING (path, sorted)
		field_append(list, path);
	*stored = list->len ? content_of(KIND_FILE, list->str, list->len) : (Content){ 0 };
	return !list->len || object_batch_add(batch, stored, list, error);
}

Snapshot *snapshot_load(const Objects *objects, const char *id, GError **error)
{
	g_autofree char *name = g_strconcat("f", id, NULL);
	Content content;
	g_autoptr(GString) manifest =
	        content_parse(name, &content) ? objects_read(objects, &content, error) : g_string_new(NULL);
	if (!manifest)
		return NULL;
	g_auto(GStrv) fields = fields_split(manifest);
	g_autoptr(Snapshot) snapshot = g_rc_box_new0(Snapshot);
	if (!parse_manifest(fields, snapshot)) {
		error_set(error, EXIT_STATE, "unknown-format",
		          "the snapshot \"%s\" is not one that this version can read. Use the raphael that made the "
		          "goal.",
		          id ? id : "");
		return NULL;
	}
	snapshot->id = g_strdup(id);
	return load_ignored(objects, snapshot, error) ? g_steal_pointer(&snapshot) : NULL;
}

static char *write_manifest(ObjectBatch *batch, const Snapshot *snapshot, GError **error)
{
	g_autofree char *root = content_format(&snapshot->root);
	g_autofree char *git_blobs = content_format(&snapshot->git_blobs);
	g_autofree char *modes = content_format(&snapshot->modes);
	g_autofree char *ignored = content_format(&snapshot->ignored);
	const Excludes *excludes = &snapshot->excludes;
	const char *fields[] = {
		FORMAT, root,    git_blobs, excludes->fold_case ? FOLD_CASE : "", excludes->global, excludes->local,
		modes,  ignored, NULL
	};
	g_autoptr(GString) manifest = g_string_new(NULL);
	EACH_STRING (field, fields)
		field_append(manifest, field);
	EACH_STRING (git_dir, snapshot->git_dirs)
		field_append(manifest, git_dir);
	Content content = content_of(KIND_FILE, manifest->str, manifest->len);
	if (!object_batch_add(batch, &content, manifest, error) || !object_batch_commit(batch, error))
		return NULL;
	return hash_to_hex(content.digest);
}

typedef struct {
	const Delta *delta;
	size_t size;
} SizedDelta;

static int compare_sizes(const void *a, const void *b)
{
	size_t first = ((const SizedDelta *)a)->size, second = ((const SizedDelta *)b)->size;
	return (first > second) - (first < second);
}

/* Copies what the deltas lead to, the smallest first, as far as the room goes. `lost` gets the paths of the rest. */
static bool copy_files(ObjectBatch *batch, const char *root, const GPtrArray *deltas, size_t max_bytes, GPtrArray *lost,
                       GError **error)
{
	g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(SizedDelta));
	EACH (Delta, delta, deltas) {
		g_autofree char *path = g_build_filename(root, delta->path, NULL);
		struct stat info;
		SizedDelta candidate = { delta, BLOCK_BYTES + (lstat(path, &info) == 0 ? (size_t)info.st_size : 0) };
		if (delta->after.kind)
			g_array_append_val(candidates, candidate);
	}
	g_array_sort(candidates, compare_sizes);
	size_t used = 0;
	for (guint i = 0; i < candidates->len; i++) {
		const Delta *delta = g_array_index(candidates, SizedDelta, i).delta;
		g_autofree char *path = g_build_filename(root, delta->path, NULL);
		bool kept = false;
		used += g_array_index(candidates, SizedDelta, i).size;
		if (used <= max_bytes && !object_batch_copy(batch, &delta->after, path, &kept, error))
			return false;
		if (!kept)
			g_ptr_array_add(lost, (char *)delta->path);
	}
	return true;
}

typedef struct {
	ObjectBatch *batch;
	const GString *git_blobs;
	GPtrArray *not_in_git;
	GError **error;
} SnapshotWriter;

static bool keep_listing(ObjectBatch *batch, const Folder *folder, GError **error)
{
	g_autoptr(GString) listing = folder_to_listing(folder);
	return !listing->len || object_batch_add(batch, &folder->content, listing, error);
}

static bool take_entry(const char *path, const FolderEntry *entry, void *data)
{
	const SnapshotWriter *writer = data;
	if (entry->is_folder)
		return keep_listing(writer->batch, entry->folder, writer->error);
	if (!git_blobs_find(writer->git_blobs->str, writer->git_blobs->len, &entry->content))
		deltas_add(writer->not_in_git, path, &(Content){ 0 }, &entry->content);
	return true;
}

static char *describe_loss(GPtrArray *lost)
{
	if (!lost->len)
		return NULL;
	g_ptr_array_add(lost, NULL);
	g_autofree char *names = strings_summary((char **)lost->pdata, MAX_NAMED_FILES);
	return g_strdup_printf(
	        "the baseline has no copy of %s: too large (it copies at most %d MiB), not readable by you, or "
	        "still changing. A change to such a file is seen, but cannot be shown or restored. "
	        "Commit it to git, or leave it out with scope.ignore.",
	        names, MAX_COPIED_MIB);
}

char *snapshot_take(const Objects *objects, const LiveTree *live, char **warning, GError **error)
{
	g_autoptr(ObjectBatch) batch = object_batch_new(objects, error);
	if (!batch)
		return NULL;
	g_auto(GStrv) git_dirs = NULL;
	g_autoptr(GString) git_blobs = git_blobs_list(live, &git_dirs);
	g_autoptr(GPtrArray) not_in_git = deltas_new();
	g_autoptr(GPtrArray) lost = g_ptr_array_new();
	Snapshot snapshot = { .root = live->folder->content, .excludes = live->excludes, .git_dirs = git_dirs };
	if (git_blobs->len)
		snapshot.git_blobs = content_of(KIND_FILE, git_blobs->str, git_blobs->len);
	if ((git_blobs->len && !object_batch_add(batch, &snapshot.git_blobs, git_blobs, error)) ||
	    !live_tree_each(live, take_entry, &(SnapshotWriter){ batch, git_blobs, not_in_git, error }) ||
	    !keep_listing(batch, live->folder, error) ||
	    !copy_files(batch, live->root, not_in_git, MAX_COPIED_MIB * MIB, lost, error))
		return NULL;
	g_autoptr(GHashTable) modes = modes_of_live_tree(live);
	if (!modes_store(modes, batch, &snapshot.modes, error))
		return NULL;
	g_auto(GStrv) hidden = live_tree_list_hidden(live);
	if (!store_ignored(batch, hidden, &snapshot.ignored, error))
		return NULL;
	char *id = write_manifest(batch, &snapshot, error);
	if (id && warning)
		*warning = describe_loss(lost);
	return id;
}

char *snapshot_derive(Objects *objects, const Snapshot *base, const GPtrArray *deltas, const char *excludes,
                      const char *root, GError **error)
{
	if (!deltas->len && g_str_equal(excludes, base->excludes.local))
		return g_strdup(base->id);
	g_autoptr(ObjectBatch) batch = object_batch_new(objects, error);
	return batch ? snapshot_derive_into(batch, objects, base, deltas, excludes, root, error) : NULL;
}

char *snapshot_derive_into(ObjectBatch *batch, Objects *objects, const Snapshot *base, const GPtrArray *deltas,
                           const char *excludes, const char *root, GError **error)
{
	if (!deltas->len && g_str_equal(excludes, base->excludes.local))
		return g_strdup(base->id);
	Snapshot snapshot = *base;
	snapshot.excludes.local = (char *)excludes;
	g_autoptr(GPtrArray) lost = g_ptr_array_new();
	if (!deltas_apply(objects, &snapshot.root, deltas, batch, error) ||
	    !copy_files(batch, root, deltas, MAX_COPIED_MIB * MIB, lost, error))
		return NULL;
	g_autoptr(GHashTable) modes = modes_load(objects, &base->modes, error);
	if (!modes)
		return NULL;
	modes_update(modes, root, deltas);
	if (!modes_store(modes, batch, &snapshot.modes, error))
		return NULL;
	return write_manifest(batch, &snapshot, error);
}

char *snapshot_combine(Objects *objects, const Snapshot *base, const GPtrArray *deltas, const Snapshot *source,
                       ObjectBatch *batch, GError **error)
{
	if (!deltas->len)
		return g_strdup(base->id);
	Snapshot snapshot = *base;
	g_autoptr(GHashTable) modes = modes_load(objects, &base->modes, error);
	g_autoptr(GHashTable) source_modes = modes ? modes_load(objects, &source->modes, error) : NULL;
	if (!source_modes || !deltas_apply(objects, &snapshot.root, deltas, batch, error))
		return NULL;
	modes_copy(modes, source_modes, deltas);
	if (!modes_store(modes, batch, &snapshot.modes, error))
		return NULL;
	return write_manifest(batch, &snapshot, error);
}

char *snapshot_set_ignored(Objects *objects, const char *id, char *const *paths, GError **error)
{
	g_autoptr(Snapshot) base = snapshot_load(objects, id, error);
	g_autoptr(ObjectBatch) batch = base ? object_batch_new(objects, error) : NULL;
	if (!batch)
		return NULL;
	Snapshot snapshot = *base;
	if (!store_ignored(batch, paths, &snapshot.ignored, error))
		return NULL;
	return content_equal(&snapshot.ignored, &base->ignored) ? g_strdup(id)
	                                                        : write_manifest(batch, &snapshot, error);
}

bool snapshot_keep_files(Objects *objects, const GPtrArray *deltas, const char *root, size_t max_bytes, GError **error)
{
	if (!deltas->len)
		return true;
	g_autoptr(GPtrArray) lost = g_ptr_array_new();
	g_autoptr(ObjectBatch) batch = object_batch_new(objects, error);
	return batch && copy_files(batch, root, deltas, max_bytes, lost, error) && object_batch_commit(batch, error);
}
