#include "scan/ignored_listing.h"

#include "base/clock.h"
#include "base/file.h"
#include "scan/thread_pool.h"
#include "scan/tool_output.h"

#include <fcntl.h>
#include <stdatomic.h>

static const Folder EMPTY = { 0 };

typedef struct {
	int root_fd;
	int64_t now_ms;
	const OutputRules *rules;
	atomic_bool differs;
} Lister;

typedef struct {
	Folder *folder;
	const Folder *last; /* the same folder in the last listing, or EMPTY */
	char path[];
} ListingJob;

/* A folder that hides all of itself with its own .gitignore is as good as ignored. */
static bool is_left_out(const FolderEntry *entry)
{
	if (entry->cover == COVER_LEFT_OUT)
		return true;
	if (!entry->is_folder || entry->content.kind)
		return false;
	const FolderEntry *rules = folder_find(entry->folder, ".gitignore");
	return rules && rules->cover == COVER_SELF_HIDING;
}

/* Finds the topmost entries below `folder` that the fingerprint leaves out, and that are no tool's output. */
static void find_tops(const Lister *lister, const Folder *folder, GString *path, GArray *entries, GString *names)
{
	size_t length = path->len;
	EACH_ENTRY (entry, folder) {
		bool left_out = is_left_out(entry);
		if (!left_out && !entry->is_folder)
			continue;
		const char *name = entry_name(folder, entry);
		g_string_append(path, name);
		if (left_out) {
			bool installed = path_in_dependencies(path->str);
			bool built = entry->is_folder && !installed && output_of_manifest(folder, name);
			if (!built && !output_has_name(lister->rules, name, entry->is_folder, installed)) {
				FolderEntry top = { .name = (uint32_t)names->len,
					            .cover = COVER_PLAIN,
					            .is_folder = entry->is_folder };
				g_array_append_val(entries, top);
				field_append(names, path->str);
			}
		} else if (!output_is_program_folder(name)) {
			find_tops(lister, entry->folder, g_string_append_c(path, '/'), entries, names);
		}
		g_string_truncate(path, length);
	}
}

/* The entry of `last` for the same thing as `entry` of `folder`, or NULL. */
static const FolderEntry *find_same(const Folder *last, const Folder *folder, const FolderEntry *entry)
{
	const char *name = entry_name(folder, entry);
	size_t index = (size_t)(entry - folder->entries);
	bool in_place = index < last->count && g_str_equal(entry_name(last, &last->entries[index]), name);
	const FolderEntry *same = in_place ? &last->entries[index] : folder_find(last, name);
	return same && same->is_folder == entry->is_folder ? same : NULL;
}

static void add_job(PoolThread *thread, FolderEntry *entry, const FolderEntry *last, const char *parent,
                    const char *name)
{
	size_t size = strlen(parent) + strlen(name) + 2;
	ListingJob *job = g_malloc(sizeof *job + size);
	job->folder = entry->folder = g_new0(Folder, 1);
	job->last = last && last->folder ? last->folder : &EMPTY;
	g_snprintf(job->path, size, "%s%s%s", parent, *parent ? "/" : "", name);
	thread_pool_add(thread, job);
}

/* A compiled program gets KIND_PROGRAM, and any other file KIND_FILE. Returns whether it differs from `last`. */
static bool stamp_file(int fd, const char *parent, const char *name, FolderEntry *entry, const FolderEntry *last)
{
	struct stat info;
	bool is_file =
	        fstatat(fd, name, &info, AT_SYMLINK_NOFOLLOW) == 0 && (S_ISREG(info.st_mode) || S_ISLNK(info.st_mode));
	entry->stamp = is_file ? stamp_of(&info) : 0;
	if (last && last->stamp == entry->stamp) {
		entry->content.kind = last->content.kind;
		return false;
	}
	entry->content.kind = is_file ? KIND_FILE : KIND_NONE;
	if (is_file && info.st_mode & S_IXUSR && !path_in_dependencies(parent) && !path_in_dependencies(name) &&
	    output_is_compiled(fd, name))
		entry->content.kind = KIND_PROGRAM;
	return true;
}

static void visit_entries(PoolThread *thread, Lister *lister, int fd, const char *path, Folder *folder,
                          const Folder *last)
{
	bool differs = folder->count != last->count || folder->keys.stamp != last->keys.stamp;
	EACH_ENTRY (entry, folder) {
		const FolderEntry *same = find_same(last, folder, entry);
		differs |= !same || same->cover != entry->cover;
		if (entry->cover == COVER_LEFT_OUT)
			continue;
		if (entry->is_folder)
			add_job(thread, entry, same, path, entry_name(folder, entry));
		else
			differs |= stamp_file(fd, path, entry_name(folder, entry), entry, same);
	}
	if (differs)
		lister->differs = true;
	thread_pool_count_work(thread, folder->count);
}

static void copy_names(Folder *folder, const Folder *last)
{
	folder->count = last->count;
	folder->names_size = last->names_size;
	folder->names = g_memdup2(last->names, last->names_size);
	folder->entries = g_memdup2(last->entries, last->count * sizeof(FolderEntry));
	EACH_ENTRY (entry, folder)
		if (entry->is_folder)
			entry->folder = NULL;
}

static void leave_out_output(const Lister *lister, Folder *folder, const char *path)
{
	bool installed = path_in_dependencies(path);
	bool marked = !installed && output_is_marked(folder);
	EACH_ENTRY (entry, folder) {
		bool output = marked ||
		              output_has_name(lister->rules, entry_name(folder, entry), entry->is_folder, installed);
		entry->cover = output ? COVER_LEFT_OUT : COVER_PLAIN;
	}
}

/* A folder that has gone, or cannot be read, counts as empty. */
static void list_folder(PoolThread *thread, void *job_data, void *data)
{
	Lister *lister = data;
	g_autofree ListingJob *job = job_data;
	g_auto(Fd) fd = openat(lister->root_fd, job->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat info;
	bool opened = fd >= 0 && fstat(fd, &info) == 0;
	if (opened && job->last->keys.stamp == stamp_of(&info)) {
		copy_names(job->folder, job->last);
		job->folder->keys.stamp = job->last->keys.stamp;
	} else if (opened && folder_relist(job->folder, fd)) {
		leave_out_output(lister, job->folder, job->path);
		job->folder->keys.stamp = stamp_if_settled(&info, lister->now_ms);
	}
	visit_entries(thread, lister, fd, job->path, job->folder, job->last);
}

Folder *ignored_listing_take(const LiveTree *live, const Folder *last, bool *differs, GError **error)
{
	g_auto(Fd) root_fd = open(live->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (root_fd < 0) {
		error_set_errno(error, "list", live->root);
		return NULL;
	}
	g_autoptr(OutputRules) rules = output_rules_new();
	Lister lister = { root_fd, clock_now_ms(), rules, .differs = !last };
	g_autoptr(GString) path = g_string_new(NULL);
	g_autoptr(GString) names = g_string_new(NULL);
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(FolderEntry));
	find_tops(&lister, live->folder, path, entries, names);

	Folder *listing = g_new0(Folder, 1);
	folder_set_entries(listing, entries, names);
	PoolThread *thread = thread_pool_new(list_folder, &lister);
	visit_entries(thread, &lister, root_fd, "", listing, last ? last : &EMPTY);
	thread_pool_finish(thread);
	*differs = lister.differs;
	return listing;
}

typedef struct {
	GPtrArray *changes;
	GString *path;
	size_t depth;
} ListingComparison;

static void add_change(const ListingComparison *comparison, TreeChangeKind kind, size_t whole_length)
{
	const GString *path = comparison->path;
	IgnoredChange *change = g_malloc(sizeof *change + path->len + 1);
	change->kind = kind;
	change->whole_length = whole_length ? whole_length : path->len;
	change->in_ignored_folder = comparison->depth > 1;
	memcpy(change->path, path->str, path->len + 1);
	g_ptr_array_add(comparison->changes, change);
}

static void compare_folders(ListingComparison *comparison, const Folder *last, const Folder *now, size_t whole_length);

/* Either entry may be NULL. */
static void compare_entry(ListingComparison *comparison, const char *name, const FolderEntry *last,
                          const FolderEntry *now, size_t whole_length)
{
	const FolderEntry *entry = now ? now : last;
	if (entry->cover == COVER_LEFT_OUT)
		return;
	uint64_t last_stamp = last && !last->is_folder ? last->stamp : 0;
	uint64_t stamp = now && !now->is_folder ? now->stamp : 0;
	if (!entry->is_folder && (last_stamp == stamp || entry->content.kind == KIND_PROGRAM))
		return;

	GString *path = comparison->path;
	size_t length = path->len;
	if (length)
		g_string_append_c(path, '/');
	g_string_append(path, name);
	if (entry->is_folder) {
		if (!whole_length && !(last && now))
			whole_length = path->len;
		compare_folders(comparison, last && last->folder ? last->folder : &EMPTY, now ? now->folder : &EMPTY,
		                whole_length);
	} else if (!last_stamp) {
		add_change(comparison, TREE_ADDED, whole_length);
	} else {
		add_change(comparison, stamp ? TREE_MODIFIED : TREE_DELETED, whole_length);
	}
	g_string_truncate(path, length);
}

static void compare_folders(ListingComparison *comparison, const Folder *last, const Folder *now, size_t whole_length)
{
	comparison->depth++;
	EACH_ENTRY (entry, now)
		compare_entry(comparison, entry_name(now, entry), find_same(last, now, entry), entry, whole_length);
	EACH_ENTRY (entry, last)
		if (!find_same(now, last, entry))
			compare_entry(comparison, entry_name(last, entry), entry, NULL, whole_length);
	comparison->depth--;
}

GPtrArray *ignored_listing_compare(const Folder *last, const Folder *now)
{
	g_autoptr(GString) path = g_string_new(NULL);
	ListingComparison comparison = { g_ptr_array_new_with_free_func(g_free), path };
	compare_folders(&comparison, last ? last : &EMPTY, now, 0);
	return comparison.changes;
}
