#include "scan/live.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "scan/cache.h"
#include "scan/walk.h"

enum {
	/* Saving an entry costs about this much less than reading a small file. */
	ENTRIES_SAVED_PER_READ = 256,
	MIN_READS_TO_SAVE = 16,
	/* Events miss a write through a new hard link, so a fiftieth of the time may go to looking at everything. */
	TRUST_PER_PASS = 50,
	MIN_TRUST_MS = 1000,
};

LiveTree *live_tree_new(const char *root, const TreeRules *rules, const char *cache_path)
{
	LiveTree *live = g_new0(LiveTree, 1);
	live->root = g_strdup(root);
	live->ignore = rules ? g_strdupv((GStrv)rules->ignore) : NULL;
	live->covered = rules ? g_strdupv((GStrv)rules->covered) : NULL;
	live->cache_path = g_strdup(cache_path);
	live->builtin = ignore_file_builtin();
	return live;
}

static void forget(LiveTree *live)
{
	g_clear_pointer(&live->folder, folder_free);
	g_clear_pointer(&live->cache_storage, g_free);
	g_clear_pointer(&live->repository, repository_free);
}

void live_tree_free(LiveTree *live)
{
	forget(live);
	g_clear_pointer(&live->watch, watch_free);
	g_clear_pointer(&live->ignored, folder_free);
	ignore_file_free(live->builtin);
	g_free(live->excludes.local);
	g_free(live->excludes.global);
	g_free(live->cache_path);
	g_strfreev(live->covered);
	g_strfreev(live->ignore);
	g_free(live->root);
	g_free(live);
}

static bool read_repository_settings(LiveTree *live, const Excludes *fixed, GError **error)
{
	g_autoptr(Repository) found = repository_around(live->root);
	if (!found || !live->repository || found->key != live->repository->key) {
		g_clear_pointer(&live->repository, repository_free);
		live->repository = g_steal_pointer(&found);
	}
	Excludes *excludes = &live->excludes;
	g_free(excludes->local);
	g_free(excludes->global);
	excludes->local = live->repository ? repository_excludes(live->repository) : g_strdup("");
	excludes->fold_case = fixed && fixed->fold_case;
	if (fixed || !live->repository)
		excludes->global = g_strdup(fixed ? fixed->global : "");
	else
		excludes->global = repository_global_excludes(live->repository, &excludes->fold_case, error);
	return excludes->global != NULL;
}

static void take_events(LiveTree *live)
{
	if (live->wants_watch)
		live->watch = watch_new();
	live->wants_watch = false;
	if (!live->watch || !watch_drain(live->watch, walk_note_event, live->folder) ||
	    clock_monotonic_ms() >= live->trust_events_until_ms)
		live->folder->watched = false;
}

/* The cache is rewritten only once the work that it would spare outweighs writing it. */
static void save_if_worthwhile(LiveTree *live, bool urgent)
{
	if (!live->cache_path ||
	    (!urgent && live->unsaved < MIN_READS_TO_SAVE + live->entries / ENTRIES_SAVED_PER_READ))
		return;
	cache_save(live->cache_path, live->folder);
	live->unsaved = 0;
}

static bool walk(LiveTree *live, const LiveBaseline *baseline, GError **error)
{
	Excludes excludes = live->excludes;
	if (baseline->excludes) {
		excludes = *baseline->excludes;
		excludes.local = live->excludes.local;
	}
	WalkSpec spec = {
		{ live->root, &(TreeRules){ live->ignore, live->covered }, live->builtin, live->repository, excludes,
		  baseline->objects, baseline->root },
		live->watch,
		live->names_only,
	};
	WalkReport report;
	bool thorough = !live->folder->watched;
	int64_t began_ms = clock_monotonic_ms();
	if (!walk_update(live->folder, &spec, &report, error))
		return false;
	int64_t now_ms = clock_monotonic_ms();
	live->unsaved += report.learned;
	if (thorough) {
		live->entries = report.entries;
		live->trust_events_until_ms = now_ms + MAX(MIN_TRUST_MS, TRUST_PER_PASS * (now_ms - began_ms));
	}
	if (report.watch_failed)
		g_clear_pointer(&live->watch, watch_free);
	if (thorough || !report.new_links)
		return true;
	live->folder->watched = false;
	return walk(live, baseline, error);
}

bool live_tree_update(LiveTree *live, const LiveBaseline *baseline, TreeScanMode mode, GError **error)
{
	if (mode == TREE_UNCACHED)
		forget(live);
	else if (!live->folder && live->cache_path)
		live->folder = cache_load(live->cache_path, &live->cache_storage);
	bool afresh = !live->folder;
	if (afresh)
		live->folder = g_new0(Folder, 1);
	take_events(live);
	bool known = read_repository_settings(live, baseline->excludes, error);
	bool had_index = live->repository && live->repository->index;
	if (!known || !walk(live, baseline, error)) {
		forget(live);
		return false;
	}
	bool ran_git = !had_index && live->repository && live->repository->index;
	save_if_worthwhile(live, afresh || (ran_git && !live->watch));
	return true;
}

static bool each_in(const Folder *folder, GString *path, LiveVisitor *visit, void *data)
{
	size_t length = path->len;
	EACH_ENTRY (entry, folder) {
		if (!entry_counts(folder, entry))
			continue;
		g_string_truncate(path, length);
		g_string_append(length ? g_string_append_c(path, '/') : path, entry_name(folder, entry));
		if ((entry->is_folder && !each_in(entry->folder, path, visit, data)) || !visit(path->str, entry, data))
			return false;
	}
	g_string_truncate(path, length);
	return true;
}

bool live_tree_each(const LiveTree *live, LiveVisitor *visit, void *data)
{
	g_autoptr(GString) path = g_string_new(NULL);
	return each_in(live->folder, path, visit, data);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the project's folders
static void each_left_out(const Folder *folder, GString *path, LeftOutVisitor *visit, void *data)
{
	size_t length = path->len;
	EACH_ENTRY (entry, folder) {
		if (entry->cover != COVER_LEFT_OUT && !entry->is_folder)
			continue;
		g_string_append(path, entry_name(folder, entry));
		if (entry->cover != COVER_LEFT_OUT)
			each_left_out(entry->folder, g_string_append_c(path, '/'), visit, data);
		else if (!path_is_reserved(path->str))
			visit(path->str, entry->is_folder, data);
		g_string_truncate(path, length);
	}
}

void live_tree_each_left_out(const LiveTree *live, LeftOutVisitor *visit, void *data)
{
	g_autoptr(GString) path = g_string_new(NULL);
	each_left_out(live->folder, path, visit, data);
}

typedef struct {
	char *const *scope_ignore;
	GPtrArray *paths;
} HiddenList;

static void list_hidden(const char *path, bool is_folder, void *data)
{
	const HiddenList *list = data;
	if (!(is_folder ? patterns_match_folder : patterns_match)(list->scope_ignore, path))
		g_ptr_array_add(list->paths, g_strdup(path));
}

GStrv live_tree_list_hidden(const LiveTree *live)
{
	HiddenList list = { live->ignore, g_ptr_array_new() };
	if (live->repository)
		live_tree_each_left_out(live, list_hidden, &list);
	return strings_take_sorted(list.paths);
}
