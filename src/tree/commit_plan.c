#include "tree/commit_plan.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "git/queries.h"
#include "scan/tool_output.h"
#include "tree/authors.h"
#include "tree/ignored_copies.h"
#include "tree/internal.h"

#include <fcntl.h>
#include <unistd.h>

enum {
	KEY_HEADER_BYTES = 48,
};

typedef struct {
	Tree *tree;
	const TreeScanDetail *scan;
	const CommitRules *rules;
	Repository *repository;
	Snapshot *ignored_copies; /* or NULL */
	GStrv uncommitted, unwatched;
	GHashTable *uncommitted_set, *user_work, *task_work;
} CommitFacts;

static void commit_facts_clear(CommitFacts *facts)
{
	g_clear_pointer(&facts->repository, repository_free);
	g_clear_pointer(&facts->uncommitted_set, g_hash_table_unref);
	g_clear_pointer(&facts->user_work, g_hash_table_unref);
	g_clear_pointer(&facts->task_work, g_hash_table_unref);
	g_clear_pointer(&facts->ignored_copies, snapshot_release);
	g_strfreev(facts->uncommitted);
	g_strfreev(facts->unwatched);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommitFacts, commit_facts_clear)

static bool gather(CommitFacts *facts, GError **error)
{
	const char *root = facts->tree->project_root;
	facts->repository = repository_require(root, error);
	if (!facts->repository)
		return false;
	facts->uncommitted = git_uncommitted_paths(root, error);
	if (!facts->uncommitted)
		return false;
	facts->uncommitted_set = path_set_new(facts->uncommitted);
	facts->unwatched = git_unwatched_paths(root, error);
	if (!facts->unwatched)
		return false;
	facts->user_work = authors_user_work(facts->tree, error);
	if (!facts->user_work)
		return false;
	facts->ignored_copies = ignored_copies_load(facts->tree);
	facts->task_work = authors_task_work(facts->tree, error);
	/* The first question reads the index. Later ones cannot fail. */
	return facts->task_work && repository_tracks(facts->repository, root, &(Tracked){ 0 }, error);
}

static bool is_tracked(const CommitFacts *facts, const char *path)
{
	g_autofree char *absolute = g_build_filename(facts->tree->project_root, path, NULL);
	Tracked tracked = TRACKED_NOT;
	return repository_tracks(facts->repository, absolute, &tracked, NULL) && tracked == TRACKED_ITSELF;
}

/* In a worktree a submodule's files are plain ones, below a folder that the index holds as a whole. */
static bool lies_in_another_repository(const CommitFacts *facts, const char *path)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		g_autofree char *folder = g_strndup(path, (size_t)(slash - path));
		g_autofree char *absolute = g_build_filename(facts->tree->project_root, folder, NULL);
		g_autoptr(Repository) nested = repository_at(absolute);
		bool was_a_file = deltas_find(facts->scan->own, folder) != NULL;
		if (nested || (!was_a_file && is_tracked(facts, folder)))
			return true;
	}
	return false;
}

static bool head_holds(const CommitFacts *facts, const char *path)
{
	g_autofree char *absolute = g_build_filename(facts->tree->project_root, path, NULL);
	return git_commit_holds(facts->tree->project_root, "HEAD", path, absolute);
}

static bool differs_from_head(const CommitFacts *facts, const char *path, const Content *content)
{
	if (g_hash_table_contains(facts->uncommitted_set, path))
		return true;
	if (strings_contain(facts->unwatched, path))
		return !head_holds(facts, path);
	return content->kind && !is_tracked(facts, path); /* git ignores it */
}

static bool is_new(const CommitFacts *facts, const char *path)
{
	g_autofree char *name = g_strconcat("HEAD:./", path, NULL);
	return !git_do(&(GitCall){ facts->tree->project_root }, GIT_ARGS("cat-file", "-e", name), NULL);
}

/* By its first line, since ssh-keygen and openssl write a key under any name. */
static bool is_private_key(const CommitFacts *facts, const char *path)
{
	g_autofree char *absolute = g_build_filename(facts->tree->project_root, path, NULL);
	g_auto(Fd) fd = open(absolute, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char start[KEY_HEADER_BYTES + 1] = { 0 };
	return fd >= 0 && read(fd, start, KEY_HEADER_BYTES) > 0 && g_str_has_prefix(start, "-----BEGIN ") &&
	       strstr(start, " PRIVATE KEY");
}

static bool is_new_secret(const CommitFacts *facts, const char *path, const Content *content)
{
	if (!content->kind || strings_contain(facts->rules->named, path))
		return false;
	if (!path_holds_secrets(path) && !is_private_key(facts, path))
		return false;
	return is_new(facts, path);
}

/* The user wrote to it while git ignored it, and then the rule went. */
static bool was_users_ignored_file(const CommitFacts *facts, const char *path)
{
	Content copy = { 0 };
	return facts->ignored_copies &&
	       objects_find(facts->tree->objects, &facts->ignored_copies->root, path, &copy, NULL) &&
	       content_has_bytes(&copy) && is_new(facts, path);
}

static Omission why_omitted(const CommitFacts *facts, const char *path, const Content *content)
{
	const TaskWork *work = g_hash_table_lookup(facts->task_work, path);
	if (g_hash_table_contains(facts->user_work, path) || was_users_ignored_file(facts, path))
		return OMITTED_USER_WORK;
	if (!g_hash_table_contains(facts->uncommitted_set, path))
		return OMITTED_IGNORED;
	if (is_new_secret(facts, path, content))
		return OMITTED_SECRET;
	if (!facts->rules->is_verified(path, work ? work->tasks : NULL, facts->rules->data))
		return OMITTED_UNVERIFIED;
	return OMITTED_NOT;
}

static void omit(CommitPlan *plan, const char *path, Omission why)
{
	size_t size = strlen(path) + 1;
	OmittedPath *omitted = g_malloc(sizeof *omitted + size);
	omitted->why = why;
	memcpy(omitted->path, path, size);
	g_ptr_array_add(plan->omitted, omitted);
	plan->is_whole_tree = false;
}

/*
 * The scan's changes, and the files that the goal changed, committed and then put back. Any other file in which
 * the scanned tree differs from HEAD is the user's.
 */
static GPtrArray *list_goals_changes(const CommitFacts *facts, CommitPlan *plan, GError **error)
{
	g_autoptr(GPtrArray) changes = deltas_within(facts->scan->own, (char *[]){ ".", NULL });
	EACH_STRING (path, facts->uncommitted) {
		if (deltas_find(facts->scan->all, path))
			continue;
		g_autofree char *name = g_strndup(path, strlen(path) - (g_str_has_suffix(path, "/") ? 1 : 0));
		g_autofree char *absolute = g_build_filename(facts->tree->project_root, name, NULL);
		Content held;
		struct stat info;
		if (!objects_find(facts->tree->objects, &facts->scan->baseline->root, name, &held, error))
			return NULL;
		bool is_left_out = !held.kind && lstat(absolute, &info) == 0;
		if (is_left_out && !is_tracked(facts, name))
			continue;
		bool was_put_back =
		        g_hash_table_contains(facts->task_work, name) && !g_hash_table_contains(facts->user_work, name);
		if (was_put_back && !is_left_out)
			deltas_add(changes, name, &held, held.kind == KIND_FOLDER ? &(Content){ 0 } : &held);
		else
			plan->is_whole_tree = false;
	}
	deltas_sort(changes);
	return g_steal_pointer(&changes);
}

static bool has_unwatched_edit(const CommitFacts *facts)
{
	EACH_STRING (path, facts->unwatched) {
		g_autofree char *absolute = g_build_filename(facts->tree->project_root, path, NULL);
		if (g_file_test(absolute, G_FILE_TEST_IS_REGULAR) && !head_holds(facts, path))
			return true;
	}
	return false;
}

static bool goal_changed_ignore_rules_for(const TreeScan *scan, const char *path)
{
	EACH (TreeChange, change, scan->changes) {
		g_autofree char *folder = g_path_get_dirname(change->path);
		g_autofree char *name = g_path_get_basename(change->path);
		if (g_str_equal(change->path, TREE_EXCLUDES_PATH) ||
		    (g_str_equal(name, ".gitignore") && path_within(path, folder)))
			return true;
	}
	return false;
}

/* An agent's work that is no change to the scan, but that the checks may have needed. */
static void omit_unlisted_work(const CommitFacts *facts, const TreeScan *scan, CommitPlan *plan)
{
	EACH (Delta, delta, facts->scan->shown)
		if (!deltas_find(facts->scan->own, delta->path))
			omit(plan, delta->path, OMITTED_BY_PRODUCT);
	Tree *tree = facts->tree;
	const Snapshot *baseline = facts->scan->baseline;
	g_autoptr(GHashTable) ignored_at_start = path_set_new(baseline->excludes.paths);
	EACH_STRING (path, facts->rules->ignored) {
		g_autofree char *absolute = g_build_filename(tree->project_root, path, NULL);
		g_autofree char *as_folder = g_strconcat(path, "/", NULL);
		bool shows = deltas_find(facts->scan->all, path) || deltas_hold_prefix(facts->scan->all, as_folder);
		if (shows || path_set_parent(ignored_at_start, path) || path_in_dependencies(path))
			continue;
		if (g_file_test(absolute, G_FILE_TEST_EXISTS) && goal_changed_ignore_rules_for(scan, path))
			omit(plan, path, OMITTED_IGNORED);
	}
}

CommitPlan *commit_plan_new(Tree *tree, const TreeScan *scan, const CommitRules *rules, GError **error)
{
	g_auto(CommitFacts) facts = { tree, scan->detail, rules };
	if (!gather(&facts, error))
		return NULL;
	g_autoptr(CommitPlan) plan = g_new0(CommitPlan, 1);
	plan->omitted = g_ptr_array_new_with_free_func(g_free);
	plan->is_whole_tree = !has_unwatched_edit(&facts) && !git_has_changes_outside(tree->project_root);
	g_autoptr(GPtrArray) changes = list_goals_changes(&facts, plan, error);
	if (!changes)
		return NULL;

	g_autoptr(GStrvBuilder) present = g_strv_builder_new();
	g_autoptr(GStrvBuilder) gone = g_strv_builder_new();
	EACH (Delta, change, changes) {
		Omission why = OMITTED_OTHER_REPOSITORY;
		if (!lies_in_another_repository(&facts, change->path)) {
			if (!differs_from_head(&facts, change->path, &change->after))
				continue;
			why = why_omitted(&facts, change->path, &change->after);
		}
		if (why)
			omit(plan, change->path, why);
		else
			g_strv_builder_add(change->after.kind ? present : gone, change->path);
	}
	omit_unlisted_work(&facts, scan, plan);
	plan->present = g_strv_builder_end(present);
	plan->gone = g_strv_builder_end(gone);
	return g_steal_pointer(&plan);
}

void commit_plan_free(CommitPlan *plan)
{
	g_strfreev(plan->present);
	g_strfreev(plan->gone);
	g_ptr_array_unref(plan->omitted);
	g_free(plan);
}
