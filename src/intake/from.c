#include "intake/from.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "goal/project.h"
#include "intake/list_tasks.h"
#include "lists/input.h"
#include "lists/list.h"
#include "lists/words.h"
#include "tree/goal_worktree.h"
#include "tree/worktree.h"

#define OMX_PROGRESS ".omx/progress.txt"

enum {
	MAX_SUMMARY_BYTES = 4000,
	MAX_LEDGER_NOTES = 1000,
	MAX_BRANCH_BYTES = 200,
};

char *from_find_list(Request *request)
{
	if (request->options->from.value)
		return g_strdup(request->options->from.value);
	if (request->kind != REQUEST_SESSION || request->options->omx_list_is_spent)
		return NULL;
	g_autofree char *path = g_build_filename(request->root, OMX_LIST, NULL);
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	g_autoptr(TaskList) list = list_read(path, NULL, NULL);
	if (!list || list_count(list, ENTRY_OPEN) > 0)
		return g_steal_pointer(&path);
	request_tell(request, OMX_LIST " has no open task, and is not imported.");
	return NULL;
}

/* The newest goal that took its tasks from this list, or NULL. */
static Goal *find_earlier_goal(const Request *request, const char *stored_path)
{
	g_auto(GStrv) roots = request->options->worktree.value ? worktrees_for_goals(request->root) : NULL;
	if (!request->options->worktree.value)
		strings_add(&roots, request->root);
	const char *chosen = request->options->goal.value;
	g_autoptr(Goal) newest = NULL;
	EACH_STRING (root, roots) {
		g_auto(GStrv) folders = project_goal_folders(root);
		EACH_STRING (folder, folders) {
			g_autoptr(Goal) goal = goal_new(folder);
			if (!goal_read(goal, NULL) || !text_equal(goal->state->contract->list.path, stored_path))
				continue;
			if (request->options->worktree.value && chosen &&
			    !text_equal(goal->state->contract->goal_id, chosen))
				continue; /* that id names a worktree of its own */
			if (newest && newest->state->created_ms > goal->state->created_ms)
				continue;
			g_clear_pointer(&newest, goal_free);
			newest = g_steal_pointer(&goal);
		}
	}
	return g_steal_pointer(&newest);
}

/* What the list says is no part of it, so the same command finds its goal again after the list has been edited. */
static char *make_key(const Request *request, const char *stored_path)
{
	const RequestOptions *options = request->options;
	json_auto_t *parts = json_pack("[ooooob]", json_text(stored_path), json_text(request->objective),
	                               json_strings(options->checks.value), json_strings(options->hidden_checks.value),
	                               json_text(options->metric.value), options->include_done.value);
	bool has_typed_check = options->checks.value && !origin_is_file(options->checks.origin);
	json_array_append_new(parts, json_text(has_typed_check ? request->folder : request_list_folder(request)));
	g_autofree char *text = json_format(parts, JSON_COMPACT);
	return hash_bytes(text, strlen(text));
}

/* Whether it is the same command again, in the work tree that holds the earlier goal's work. */
static bool builds_on(const Request *request, const Goal *earlier)
{
	if (request->options->fresh.value || !text_equal(earlier->state->request_key, request->key))
		return false;
	if (!request->options->worktree.value)
		return true;
	g_autofree char *name = request_worktree_name(request);
	g_autofree char *top = goal_worktree_newest(request_root(request), name);
	return top && path_within(earlier->root, top) && goal_worktree_is_attached(top);
}

/* Leaves out what the same command verified before, and returns the digests. With nothing else to do, it does not. */
static GStrv leave_out_verified(Request *request, TaskList *list, const State *earlier)
{
	g_autoptr(GHashTable) before = g_hash_table_new(g_str_hash, g_str_equal);
	EACH_STRING (digest, earlier->contract->list.verified)
		g_hash_table_add(before, (char *)digest);
	g_autoptr(GStrvBuilder) verified = g_strv_builder_new();
	EACH (ListEntry, entry, list->entries) {
		if (entry->state != ENTRY_OPEN && entry->state != ENTRY_DONE)
			continue;
		if (list_tasks_verified(earlier, entry) || g_hash_table_contains(before, entry->digest)) {
			entry->state = ENTRY_DONE;
			g_strv_builder_add(verified, entry->digest);
		}
		request->list_has_new_entry |=
		        entry->state == ENTRY_OPEN && !contract_task(earlier->contract, entry->id);
	}
	if (list_count(list, ENTRY_OPEN) > 0)
		return g_strv_builder_end(verified);
	request->finished_goal = g_strdup(earlier->contract->goal_id);
	EACH (ListEntry, entry, list->entries)
		if (entry->state == ENTRY_DONE && list_tasks_verified(earlier, entry))
			entry->state = ENTRY_OPEN;
	return NULL;
}

static void describe_goal(Request *request, const TaskList *list)
{
	g_autofree char *name = g_utf8_make_valid(request->list_path ? request->list_path : list->name, -1);
	g_autofree char *about = g_strjoin("\n\n", list->title ? list->title : "", list->description, NULL);
	g_autofree char *summary = text_clip(g_strstrip(about), MAX_SUMMARY_BYTES);
	request->objective =
	        g_strdup_printf("%s%sDeliver the tasks taken from %s, one at a time. Leave that list as it is: "
	                        "what is done is recorded elsewhere, and a tick in it proves nothing.",
	                        summary, *summary ? "\n\n" : "", name);
	g_autofree char *stem = g_path_get_basename(name);
	stem[strcspn(stem, ".")] = '\0';
	g_autofree char *fallback = words_slug(stem, SUGGESTED_ID_LENGTH, "tasks");
	const char *title = list->title ? list->title : "";
	if (g_regex_match_simple("(?i)^(?:tasks|prd|(?:implementation )?plan):", title, 0, 0))
		title = strchr(title, ':');
	request->suggested_id = words_slug(title, SUGGESTED_ID_LENGTH, fallback);
}

static void offer_branch(Request *request, const TaskList *list)
{
	if (!list->branch || request->options->branch.value || request->kind == REQUEST_SESSION)
		return;
	g_autofree char *name = text_preview(list->branch, MAX_BRANCH_BYTES), *word = text_shell_word(name);
	request_tell(request, "The list names a branch. To work on it, give `raphael run` --worktree --branch %s",
	             word);
}

bool from_read_list(Request *request, const char *path, CheckSet *checks, GError **error)
{
	const RequestOptions *options = request->options;
	g_autofree char *stored_path = list_tasks_stored_path(path, request->root);
	g_autoptr(Goal) earlier = stored_path ? find_earlier_goal(request, stored_path) : NULL;
	g_autoptr(TaskList) list = list_tasks_read(request, path, earlier ? earlier->state : NULL, error);
	if (!list)
		return false;
	request->list_argument = g_strdup(path);
	request->key = stored_path ? make_key(request, stored_path) : NULL;
	EACH (ListEntry, entry, list->entries)
		if (entry->state == ENTRY_DONE && options->include_done.value)
			entry->state = ENTRY_OPEN;
	if (!request->objective)
		describe_goal(request, list);
	g_auto(GStrv) verified = NULL;
	if (earlier)
		list_tasks_ignore_ticks(request, list, earlier->state);
	if (earlier && builds_on(request, earlier))
		verified = leave_out_verified(request, list, earlier->state);
	if (!list_tasks_make(request, list, checks, verified, error))
		return false;
	json_object_set_new(request->list, "default_limit", json_boolean(!request->iterations_given));
	offer_branch(request, list);
	return true;
}

void from_read_progress(Request *request, const char *list_path)
{
	if (!list_path && request->kind != REQUEST_SESSION)
		return;
	g_autofree char *folder = list_path && !g_str_equal(list_path, "-") ? g_path_get_dirname(list_path) : NULL;
	g_autofree char *beside = folder ? input_peek(folder, "progress.txt") : NULL;
	g_autofree char *kept = input_peek(request->root, OMX_PROGRESS);
	g_autofree char *text = g_strjoin("\n", kept && !text_equal(kept, beside) ? kept : "", beside, NULL);
	g_autoptr(GPtrArray) lines = g_ptr_array_new();
	for (char *rest = text; rest;) {
		char *line = g_strstrip(strsep(&rest, "\r\n"));
		if (line[strspn(line, "-=")])
			g_ptr_array_add(lines, line);
	}
	if (lines->len == 0)
		return;
	unsigned count = MIN(lines->len, MAX_LEDGER_NOTES), dropped = lines->len - count;
	request_tell(request, "The goal's notes begin with the %slines of progress.txt (%u).", dropped ? "last " : "",
	             count);
	g_ptr_array_add(lines, NULL);
	request->first_notes = g_strdupv((GStrv)lines->pdata + dropped);
}
