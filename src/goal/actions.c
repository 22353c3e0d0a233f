#include "goal/actions.h"

#include "base/path.h"
#include "base/text.h"
#include "core/committing.h"
#include "core/holds.h"
#include "core/lifecycle.h"
#include "core/list_rules.h"
#include "core/ownership.h"
#include "core/scope.h"
#include "core/work.h"
#include "goal/list_file.h"
#include "goal/person_work.h"
#include "goal/state_folder.h"
#include "goal/tree_doubts.h"
#include "goal/uncommitted.h"
#include "tree/authors.h"

#include <errno.h>
#include <inttypes.h>

static bool describe_checkpoint(const Goal *goal, const Task *task, GError **error)
{
	const State *state = goal->state;
	json_t *evidence = json_array();
	EACH (Predicate, predicate, task->predicates)
		json_array_append_new(evidence,
		                      record_to_json(&EVIDENCE_RECORD, &state_predicate(state, predicate)->evidence));
	json_auto_t *checkpoint = json_pack("{ss sI ss ss so}", "task", task->id, "iteration",
	                                    (json_int_t)state->iterations, "fingerprint", goal_scan(goal)->fingerprint,
	                                    "snapshot", state_task(state, task)->snapshot, "evidence", evidence);
	g_autofree char *text = json_format(checkpoint, JSON_INDENT(2));
	g_autofree char *folder = goal_path(goal, "checkpoints");
	g_autofree char *path = g_strdup_printf("%s/%04" PRId64 "-%s.json", folder, state->iterations, task->id);
	if (mkdir(folder, 0777) != 0 && errno != EEXIST)
		return fail_errno(error, "create", folder);
	return file_replace(path, text, strlen(text), 0666, error);
}

bool goal_checkpoint(Goal *goal, const Task *task, const char *owner, GError **error)
{
	if (!work_may_checkpoint(&goal->transition, task, owner, error))
		return false;
	g_autofree char *snapshot = tree_snapshot(goal_tree(goal), goal_scan(goal), error);
	if (!snapshot)
		return false;
	state_folder_check_size(goal);
	work_checkpoint(&goal->transition, task, snapshot);
	lifecycle_upkeep(&goal->transition);
	return describe_checkpoint(goal, task, error);
}

bool goal_decide(Goal *goal, Outcome *outcome, char **reason, GError **error)
{
	const State *state = goal->state;
	*outcome = next_outcome(state, &goal->transition.facts, reason);
	if (state->outcome != OUTCOME_RUNNING)
		return true;
	if (*outcome == OUTCOME_SUCCEEDED) {
		g_clear_pointer(reason, g_free);
		if (!goal_look(goal, TREE_UNCACHED, error))
			return false;
		*outcome = next_outcome(state, &goal->transition.facts, reason);
	}
	if (*outcome != OUTCOME_RUNNING && goal_require_no_runner(goal, "decide", NULL)) {
		lifecycle_end(&goal->transition, *outcome, *reason, NULL);
		uncommitted_note_at_stop(goal);
	}
	return true;
}

bool goal_cancel(Goal *goal, const char *reason, const char *use, GError **error)
{
	if (!transition_require_text(reason, "the reason", TEXT_MAX_BYTES, error) ||
	    !transition_require_open(&goal->transition, error))
		return false;
	/* A runner notes the violations itself, once its agent has stopped. */
	if (!goal->runner_alive && !goal_look(goal, TREE_CACHED, NULL))
		goal_say(goal, "the tree could not be read, so no violation is noted");
	lifecycle_end(&goal->transition, OUTCOME_CANCELLED, reason, use);
	uncommitted_note_at_stop(goal);
	return true;
}

GStrv goal_changes_under(const Goal *goal, char *const *paths)
{
	GPtrArray *found = g_ptr_array_new();
	EACH (TreeChange, change, goal_scan(goal)->changes)
		if (path_within_any(change->path, paths))
			g_ptr_array_add(found, g_strdup(change->path));
	return strings_take_sorted(found);
}

GStrv goal_restorable_under(const Goal *goal, char *const *paths)
{
	GPtrArray *found = g_ptr_array_new();
	g_auto(GStrv) changes = goal_changes_under(goal, paths);
	g_auto(GStrv) lost = tree_lost_files(goal->workspace->tree, goal_scan(goal), paths);
	EACH_STRING (path, changes)
		g_ptr_array_add(found, g_strdup(path));
	/* Most by-products are build output, which nobody wants back with a whole folder's changes. */
	EACH_STRING (path, lost)
		if (!*changes || strings_contain(paths, path))
			g_ptr_array_add(found, g_strdup(path));
	return strings_take_sorted(found);
}

bool goal_restore(Goal *goal, char *const *paths, char **kept_in, GError **error)
{
	g_autofree char *name = goal_new_restored_name(goal);
	g_autofree char *folder = goal_path(goal, name);
	if (!tree_restore(goal_tree(goal), goal_scan(goal), paths, folder, error))
		return false;
	lifecycle_restored(&goal->transition, paths, name);
	committing_drop_uncommitted(&goal->transition, paths);
	*kept_in = path_relative_to(folder, goal->root);
	return goal_look(goal, TREE_CACHED, error);
}

bool goal_adopt(Goal *goal, char *const *paths, const char *use, GError **error)
{
	if (ownership_is_quiet(goal->state) && !person_work_keep_replaced(goal, paths, error))
		return false;
	g_autofree char *baseline = tree_adopt(goal_tree(goal), goal_scan(goal), paths, error);
	bool commits = goal->state->run_options.commit.value;
	if (!baseline || (commits && !authors_note_user_work(goal_tree(goal), paths, error)))
		return false;
	lifecycle_adopt(&goal->transition, paths, baseline, use);
	committing_drop_uncommitted(&goal->transition, paths);
	person_work_note_list(goal, paths);
	goal->defers_adoption = false;
	return goal_look(goal, TREE_CACHED, error);
}

bool goal_note_list(Goal *goal, GError **error)
{
	if (!goal->state->contract->list.path)
		return true;
	g_autofree char *digest = list_file_digest(goal->state->contract, goal->root);
	list_note_digest(&goal->transition, digest);
	return goal_look(goal, TREE_CACHED, error);
}

bool goal_amend(Goal *goal, const Contract *contract, const char *reason, GError **error)
{
	if (!goal_look(goal, TREE_CACHED, error))
		return false;
	g_auto(GStrv) changed_before = scope_changes(&goal->transition.facts, NULL);
	if (!lifecycle_amend(&goal->transition, contract, reason, error) || !goal_look(goal, TREE_CACHED, error))
		return false;
	/* An ignored .env that is now prohibited would look added, and `restore` would remove it. */
	g_auto(GStrv) uncovered = scope_changes(&goal->transition.facts, changed_before);
	if (!*uncovered)
		return true;
	g_autofree char *named = strings_summary(uncovered, SHOWN_PATHS);
	goal_say(goal, "adopted as they are, since only the new contract covers them: %s", named);
	return goal_adopt(goal, uncovered, "adopted on amend", error);
}

bool goal_resume(Goal *goal, const char *answer, GError **error)
{
	g_auto(GStrv) own = holds_changes_by_person(goal->state, &goal->transition.facts);
	if (goal->state->hold.adopts && !goal_note_writer(goal, WRITER_PERSON, error))
		return false;
	if (!holds_resume(&goal->transition, answer, error))
		return false;
	ownership_end_quiet(&goal->transition);
	if (!*own)
		return true;
	g_autofree char *named = strings_summary(own, SHOWN_PATHS);
	goal_say(goal, "adopted as your own, changed during the pause: %s", named);
	return goal_adopt(goal, own, "adopted on resume", error);
}

char *goal_diff_text(Goal *goal, const char *snapshot, char *const *paths, size_t max_bytes, GError **error)
{
	g_autoptr(GPtrArray) diffs = tree_diff(goal_tree(goal), snapshot, goal_scan(goal), paths, error);
	if (!diffs)
		return NULL;
	size_t total = 0;
	EACH (TreeDiff, diff, diffs)
		total += strlen(diff->patch);
	/* Where not all fits, each file gets its share, so that one huge file does not hide the others. */
	GString *text = g_string_new(NULL);
	for (guint i = 0; i < diffs->len && text->len < max_bytes; i++) {
		const TreeDiff *diff = diffs->pdata[i];
		size_t share = total <= max_bytes ? max_bytes
		                                  : MAX((max_bytes - text->len) / (diffs->len - i), LINE_MAX_BYTES);
		g_autofree char *patch = text_clip(diff->patch, share);
		g_string_append_printf(text, "%s%s", patch, g_str_has_suffix(patch, "\n") ? "" : "\n");
	}
	return g_string_free(text, false);
}

ExitStatus goal_exit_status(Outcome outcome)
{
	static const ExitStatus STATUSES[] = {
		[OUTCOME_RUNNING] = EXIT_REFUSED,     [OUTCOME_SUCCEEDED] = EXIT_DONE,
		[OUTCOME_EXHAUSTED] = EXIT_EXHAUSTED, [OUTCOME_BLOCKED] = EXIT_BLOCKED,
		[OUTCOME_CANCELLED] = EXIT_CANCELLED,
	};
	return STATUSES[outcome];
}

/* A copy's registry names the processes of the original, which may still be at work and are no orphans. */
static bool forget_originals_children(const Goal *goal, GError **error)
{
	g_autofree char *name = g_path_get_basename(goal->store->folder);
	g_autofree char *original = g_build_filename(goal->state->project_root, STATE_FOLDER, name, NULL);
	g_autofree char *resolved = path_resolve(original, "/");
	if (!g_file_test(resolved, G_FILE_TEST_IS_DIR) || g_str_equal(resolved, goal->store->folder))
		return true;
	folder_remove(goal->children);
	return folder_make(goal->children, error);
}

bool goal_accept_move(Goal *goal, bool *moved, GError **error)
{
	goal->store->may_have_moved = true;
	if (!goal_begin(goal, error))
		return false;
	*moved = store_has_moved(goal->store);
	if (*moved) {
		if (!goal_require_no_runner(goal, "amend", error) || !forget_originals_children(goal, error))
			return false;
		g_autofree char *root = g_utf8_make_valid(goal->root, -1);
		lifecycle_moved(&goal->transition, root);
	}
	return goal_commit(goal, error);
}
