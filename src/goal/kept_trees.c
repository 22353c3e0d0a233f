#include "goal/kept_trees.h"

#include "base/path.h"
#include "base/text.h"
#include "core/best.h"
#include "core/lifecycle.h"
#include "core/rank.h"
#include "tree/merge.h"

#include <inttypes.h>

/* `*snapshot` stays NULL after a failure that is only told. */
static bool take_snapshot(Goal *goal, char **snapshot, GError **error)
{
	if (best_has_ratchet(goal->state)) {
		*snapshot = tree_snapshot(goal_tree(goal), goal_scan(goal), error);
		return *snapshot != NULL;
	}
	g_autoptr(GError) fault = NULL;
	*snapshot = tree_snapshot_unsynced(goal_tree(goal), goal_scan(goal), &fault);
	if (!*snapshot)
		goal_say(goal, "warning: no snapshot of this tree is kept: %s", fault->message);
	return true;
}

bool kept_trees_note_attempt(Goal *goal, GError **error)
{
	if (!goal->transition.facts.tree.fingerprint)
		return true;
	g_clear_pointer(&goal->snapshot, g_free);
	bool is_sound = take_snapshot(goal, &goal->snapshot, error);
	goal->transition.facts.snapshot = goal->snapshot;
	return is_sound;
}

bool kept_trees_take_best(Goal *goal, GError **error)
{
	const KeptTree *last = &goal->state->last_tree;
	bool is_kept = text_equal(last->fingerprint, goal_scan(goal)->fingerprint) &&
	               text_equal(last->baseline, goal->state->baseline) && !best_has_ratchet(goal->state);
	g_autofree char *snapshot = is_kept ? g_strdup(last->snapshot) : NULL;
	if (!is_kept && !take_snapshot(goal, &snapshot, error))
		return false;
	if (snapshot)
		best_take(&goal->transition, snapshot);
	return true;
}

char *kept_trees_best(Goal *goal, GError **error)
{
	const KeptTree *best = &goal->state->best, *last = &goal->state->last_tree;
	TreeMerge merge = { last->baseline ? last->baseline : best->baseline, best->baseline, best->snapshot };
	return tree_merge(goal_tree(goal), &merge, NULL, error);
}

void best_restored_clear(BestRestored *restored)
{
	g_strfreev(restored->restored);
	g_strfreev(restored->left);
	g_free(restored->kept_in);
}

/* The second merge is for the best tree's changes that someone has put back to the baseline, as by `git checkout`. */
static char *merge_back_to_best(Goal *goal, const char *present, const char *best, GError **error)
{
	const State *state = goal->state;
	const KeptTree *last = state->last_tree.snapshot ? &state->last_tree : &state->best;
	Tree *tree = goal_tree(goal);
	g_autofree char *undone = tree_merge(tree, &(TreeMerge){ present, last->snapshot, best }, NULL, error);
	return undone ? tree_merge(tree, &(TreeMerge){ undone, last->baseline, best }, NULL, error) : NULL;
}

bool kept_trees_restore_best(Goal *goal, BestRestored *restored, GError **error)
{
	if (!goal->state->best.snapshot)
		return fail(error, EXIT_REFUSED, "no-best",
		            "no tree of this goal has been ranked yet. `raphael verify` ranks the present one.");
	Tree *tree = goal_tree(goal);
	g_autofree char *best = kept_trees_best(goal, error);
	g_autofree char *present = best ? tree_snapshot(tree, goal_scan(goal), error) : NULL;
	g_autofree char *target = present ? merge_back_to_best(goal, present, best, error) : NULL;
	if (!target)
		return false;
	restored->restored = tree_paths_between(tree, present, target, error);
	restored->left = restored->restored ? tree_paths_between(tree, target, best, error) : NULL;
	if (!restored->left)
		return false;
	if (!*restored->restored)
		return true;
	g_autofree char *name = goal_new_restored_name(goal);
	g_autofree char *folder = goal_path(goal, name);
	if (!tree_switch(tree, present, target, folder, error))
		return false;
	lifecycle_restored(&goal->transition, restored->restored, name);
	restored->kept_in = path_relative_to(folder, goal->root);
	return goal_look(goal, TREE_CACHED, error);
}

GPtrArray *kept_trees_diff(Goal *goal, int64_t iteration, GError **error)
{
	json_auto_t *events = goal_events(goal, &(JournalHead){ 0 }, error);
	if (!events)
		return NULL;
	g_autofree char *baseline = NULL, *from = NULL, *to = NULL;
	for (size_t i = 0; i < json_array_size(events); i++) {
		g_auto(Event) event = { 0 };
		if (!event_from_json(&event, json_array_get(events, i)) || !event.snapshot)
			continue;
		if (event.type == EVENT_CREATED || event.type == EVENT_ADOPTED)
			text_set(&baseline, event.snapshot);
		if (event.type == EVENT_RECORDED && event.count == iteration) {
			text_set(&from, baseline);
			text_set(&to, event.snapshot);
		}
	}
	if (to)
		return tree_diff_snapshots(goal_tree(goal), from, to, NULL, error);
	error_set(error, EXIT_REFUSED, "no-snapshot",
	          "there is no snapshot of iteration %" PRId64 "; the goal has recorded %" PRId64
	          ". `raphael log` lists them.",
	          iteration, goal->state->iterations);
	return NULL;
}

static const Evidence *first_with_metric(const GPtrArray *evidence)
{
	EACH (const Evidence, result, evidence)
		if (result->measure.by_metric && result->measure.known)
			return result;
	return NULL;
}

json_t *kept_trees_status(const Goal *goal)
{
	const State *state = goal->state;
	const KeptTree *best = &state->best;
	if (!best->snapshot)
		return json_null();
	g_autoptr(GPtrArray) evidence = best_evidence(state);
	g_autofree char *summary = rank_describe(state, evidence);
	g_autofree char *gain = best_describe_gain(state);
	const Evidence *figure = first_with_metric(evidence);
	const char *present = goal->transition.facts.tree.fingerprint;
	bool is_last = !state->last_tree.snapshot || state->last_tree.iteration == best->iteration;
	json_t *object = json_object();
	json_set_integer(object, "iteration", best->iteration);
	json_set_text(object, "fingerprint", best->fingerprint);
	json_set_text(object, "summary", summary);
	json_set_text(object, "gain", gain);
	json_object_set_new(object, "measure",
	                    figure ? json_real((double)figure->measure.micros / MICROS) : json_null());
	json_object_set_new(object, "superseded",
	                    json_boolean(present && !is_last && !text_equal(present, best->fingerprint)));
	return object;
}
