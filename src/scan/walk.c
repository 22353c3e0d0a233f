#include "scan/walk.h"

#include "base/clock.h"
#include "base/file.h"
#include "scan/thread_pool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>

enum {
	SMALL_FILE_BYTES = 8192, /* hashing this much costs about as much as opening a file */
	READ_COST = 5,           /* in files looked at */
};

typedef struct {
	const WalkSpec *spec;
	Coverage *coverage;
	int root_fd;
	int64_t now_ms;
	pthread_mutex_t lock; /* for the two below */
	WalkReport report;
	GError *error;
} Walk;

/* The job for one folder. No other job touches the folder, so it needs no lock. */
typedef struct {
	Folder *folder;
	GString *path; /* absolute */
	Cover cover;
	CoverScope scope;
	bool thorough; /* the folder is not watched, so every entry is looked at */
	int fd;        /* opened at the first need */
	WalkReport report;
} FolderVisit;

static void plan_visit(PoolThread *thread, Folder *folder, const char *path, Cover cover, CoverScope scope,
                       bool thorough)
{
	thorough |= !folder->watched;
	if (!thorough && !folder->due && folder->keys.rules_key == scope.rules_key &&
	    folder->keys.pins_key == scope.pins_key)
		return;
	FolderVisit *visit = g_new(FolderVisit, 1);
	*visit = (FolderVisit){ folder, g_string_new(path), cover, scope, thorough, .fd = -1 };
	thread_pool_add(thread, visit);
}

/* What has gone, or may not be read, counts as empty, as it does for git. */
static bool is_absence(int fault)
{
	return fault == ENOENT || fault == ENOTDIR || fault == ELOOP || fault == EACCES || fault == EPERM;
}

static void open_folder(const Walk *walk, FolderVisit *visit)
{
	const char *relative = path_below(visit->path->str, walk->spec->facts.root);
	visit->fd = openat(walk->root_fd, *relative ? relative : ".", O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool refresh_names(const Walk *walk, FolderVisit *visit)
{
	Folder *folder = visit->folder;
	if (!visit->thorough && !folder->relist)
		return true;
	open_folder(walk, visit);
	if (visit->fd < 0) {
		folder->keys.stamp = 0;
		return is_absence(errno) && folder_relist(folder, -1);
	}
	if (visit->thorough && walk->spec->watch) {
		folder->watched = true;
		visit->report.watch_failed = !watch_add(walk->spec->watch, visit->path->str,
		                                        path_below(visit->path->str, walk->spec->facts.root));
	}
	struct stat info;
	if (fstat(visit->fd, &info) != 0)
		return false;
	if (!folder->relist && folder->keys.stamp == stamp_of(&info))
		return true;
	folder->relist = false;
	folder->keys.stamp = stamp_if_settled(&info, walk->now_ms);
	visit->report.learned += folder->keys.stamp ? 1 + folder->count / 16 : 0;
	return folder_relist(folder, visit->fd);
}

static void set_content(Folder *folder, FolderEntry *entry, const Content *content)
{
	folder->altered |= !content_equal(&entry->content, content);
	entry->content = *content;
}

static bool refresh_file(const Walk *walk, FolderVisit *visit, FolderEntry *entry)
{
	const char *name = entry_name(visit->folder, entry);
	struct stat info;
	if (visit->fd < 0)
		open_folder(walk, visit);
	if (visit->fd < 0 || fstatat(visit->fd, name, &info, AT_SYMLINK_NOFOLLOW) != 0) {
		entry->stamp = 0;
		set_content(visit->folder, entry, &(Content){ 0 });
		return is_absence(errno);
	}
	/* A write through a file's other name gives no event here. */
	entry->stale = info.st_nlink > 1;
	if (entry->stamp == stamp_of(&info))
		return true;
	entry->unusual_mode = mode_if_unusual(&info) != 0;
	visit->report.new_links |= entry->stale && !entry->content.kind;
	visit->folder->altered = true;
	if (walk->spec->names_only)
		entry->content.kind = S_ISREG(info.st_mode) || S_ISLNK(info.st_mode) ? KIND_FILE : KIND_NONE;
	else if (!content_read(visit->fd, name, &info, &entry->content))
		return false;
	entry->stamp = content_has_bytes(&entry->content) ? stamp_if_settled(&info, walk->now_ms) : 0;
	visit->report.learned += entry->stamp ? 1 + (size_t)info.st_size / SMALL_FILE_BYTES : 0;
	return true;
}

/* The visit's path with the entry's name, valid until the next call. */
static const char *entry_path(const FolderVisit *visit, const FolderEntry *entry, GString *buffer)
{
	g_string_assign(buffer, visit->path->len > 1 ? visit->path->str : "");
	g_string_append_c(buffer, '/');
	return g_string_append(buffer, entry_name(visit->folder, entry))->str;
}

static void settle_cover(Folder *folder, FolderEntry *entry, Cover before)
{
	folder->altered |= entry->cover != before;
	if (entry->cover != COVER_LEFT_OUT) {
		entry->stale |= !entry->is_folder && !entry->content.kind;
		if (entry->is_folder && !entry->folder)
			entry->folder = g_new0(Folder, 1);
		return;
	}
	if (entry->is_folder && entry->folder)
		folder_free(entry->folder);
	*entry = (FolderEntry){ .name = entry->name, .is_folder = entry->is_folder, .cover = COVER_LEFT_OUT };
}

static bool decide_entries(const Walk *walk, FolderVisit *visit, GString *buffer, GError **error)
{
	Folder *folder = visit->folder;
	folder->keys.rules_key = visit->scope.rules_key;
	folder->keys.pins_key = visit->scope.pins_key;
	coverage_enter(walk->coverage, &visit->scope, folder, visit->path->str, visit->cover);
	bool new_rules = folder->keys.own_rules_key != visit->scope.rules_key;
	bool new_pins = folder->keys.own_pins_key != visit->scope.pins_key;
	folder->keys.own_rules_key = visit->scope.rules_key;
	folder->keys.own_pins_key = visit->scope.pins_key;
	visit->report.learned += new_rules ? folder->count / 16 : 0;
	EACH_ENTRY (entry, folder) {
		Cover before = entry->cover;
		if (!new_rules && before != COVER_UNDECIDED && (!new_pins || before == COVER_PLAIN))
			continue;
		if (!coverage_decide(walk->coverage, &visit->scope, entry_path(visit, entry, buffer), entry, error))
			return false;
		settle_cover(folder, entry, before);
	}
	return true;
}

static bool visit_folder(PoolThread *thread, const Walk *walk, FolderVisit *visit, GError **error)
{
	Folder *folder = visit->folder;
	g_autoptr(GString) buffer = g_string_new(NULL);
	folder->visited = true;
	if (!refresh_names(walk, visit))
		return fail_errno(error, "list", visit->path->str);
	if (!decide_entries(walk, visit, buffer, error))
		return false;
	/* Folders first, so that other threads have work while this one reads. They get done in checkout order. */
	for (uint32_t i = folder->count; i-- > 0;) {
		const FolderEntry *entry = &folder->entries[i];
		if (entry->is_folder && entry->folder)
			plan_visit(thread, entry->folder, entry_path(visit, entry, buffer), entry->cover,
			           cover_scope_below(&visit->scope, entry->cover), visit->thorough);
	}
	/* No event tells of a nested repository's index. */
	folder->due = folder_find(folder, ".git") && !g_str_equal(visit->path->str, walk->spec->facts.root);
	EACH_ENTRY (entry, folder) {
		if (entry->is_folder || entry->cover == COVER_LEFT_OUT || !(visit->thorough || entry->stale))
			continue;
		if (!refresh_file(walk, visit, entry))
			return fail_errno(error, "read", entry_path(visit, entry, buffer));
		folder->due |= entry->stale;
	}
	return true;
}

static void do_visit(PoolThread *thread, void *job, void *data)
{
	Walk *walk = data;
	g_autofree FolderVisit *visit = job;
	g_autoptr(GError) error = NULL;
	bool done = visit_folder(thread, walk, visit, &error);
	thread_pool_count_work(thread,
	                       (visit->thorough ? visit->folder->count : 0) + READ_COST * visit->report.learned);
	pthread_mutex_lock(&walk->lock);
	walk->report.entries += visit->folder->count;
	walk->report.learned += visit->report.learned;
	walk->report.watch_failed |= visit->report.watch_failed;
	walk->report.new_links |= visit->report.new_links;
	if (!done && !walk->error)
		walk->error = g_steal_pointer(&error);
	pthread_mutex_unlock(&walk->lock);
	fd_close(&visit->fd);
	g_string_free(visit->path, true);
}

/* Hashes the visited folders from the leaves up. */
static void rehash(Folder *folder)
{
	EACH_ENTRY (entry, folder) {
		if (!entry->is_folder || !entry->folder)
			continue;
		if (entry->folder->visited)
			rehash(entry->folder);
		set_content(folder, entry, &entry->folder->content);
		folder->due |= entry->folder->due;
	}
	if (folder->altered)
		folder_hash(folder);
	folder->visited = folder->altered = false;
}

bool walk_update(Folder *root, const WalkSpec *spec, WalkReport *report, GError **error)
{
	g_auto(Fd) root_fd = open(spec->facts.root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (root_fd < 0)
		return fail_errno(error, "list", spec->facts.root);
	CoverScope outside;
	g_autoptr(Coverage) coverage = coverage_new(&spec->facts, &outside);
	Walk walk = { spec, coverage, root_fd, clock_now_ms(), PTHREAD_MUTEX_INITIALIZER };
	PoolThread *thread = thread_pool_new(do_visit, &walk);
	plan_visit(thread, root, spec->facts.root, COVER_PLAIN, outside, !spec->watch);
	thread_pool_finish(thread);
	*report = walk.report;
	if (walk.error) {
		g_propagate_error(error, walk.error);
		return false;
	}
	if (root->visited)
		rehash(root);
	return true;
}

/* The folder at `label`, with itself and those above it marked as due; NULL if it is not in the tree. */
static Folder *mark_way_to(Folder *folder, const char *label)
{
	g_auto(GStrv) names = g_strsplit(label, "/", -1);
	folder->due = true;
	EACH_STRING (name, names) {
		const FolderEntry *entry = folder_find(folder, name);
		if (!entry || !entry->is_folder || !entry->folder)
			return NULL;
		folder = entry->folder;
		folder->due = true;
	}
	return folder;
}

void walk_note_event(const char *label, const char *name, WatchEvent event, void *root)
{
	Folder *folder = mark_way_to(root, label);
	if (!folder)
		return;
	folder->watched &= *name != '\0';
	folder->relist |= event == WATCH_RENAMED;
	FolderEntry *entry = folder_find(folder, name);
	if (!entry || entry->cover == COVER_LEFT_OUT)
		return;
	if (entry->is_folder) {
		entry->folder->watched = false;
	} else {
		entry->stamp = 0;
		entry->stale = true;
	}
}
