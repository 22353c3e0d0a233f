#include "steps/merges.h"

#include "base/text.h"
#include "core/best.h"
#include "core/rounds.h"
#include "goal/kept_trees.h"
#include "goal/uncommitted.h"
#include "tree/merge.h"

#include <inttypes.h>

static bool discard(Goal *goal, GError **error)
{
	g_autofree char *best = kept_trees_best(goal, error);
	if (!best)
		return false;
	g_autofree char *why = best_why_discarded(goal->state, &goal->transition.facts);
	int64_t iteration = goal->state->last_tree.iteration;
	if (iteration)
		goal_say(goal, "iteration %" PRId64 " is discarded: %s", iteration, why);
	best_discard(&goal->transition, best);
	return true;
}

static bool merge(Goal *goal, const Task *task, GError **error)
{
	const Round *round = &state_task(goal->state, task)->round;
	const Candidate *candidate = rounds_next_candidate(goal->state, task);
	g_auto(GStrv) conflicts = NULL;
	g_autofree char *before = tree_snapshot(goal_tree(goal), goal_scan(goal), error);
	if (!before)
		return false;
	g_autofree char *after = tree_merge(
	        goal_tree(goal), &(TreeMerge){ before, candidate->start, candidate->snapshot }, &conflicts, error);
	if (!after)
		return false;
	if (conflicts) {
		g_autofree char *named = strings_summary(conflicts, SHOWN_PATHS);
		goal_say(goal, "iteration %" PRId64 " (task %s) conflicts in %s, and is not merged",
		         candidate->iteration, task->id, named);
		rounds_conflict(&goal->transition, task, conflicts);
		goal_tick(goal);
		return true;
	}
	if (text_equal(before, after))
		goal_say(goal, "iteration %" PRId64 " (task %s) has nothing to merge", candidate->iteration, task->id);
	else if (candidate == &round->leader)
		goal_say(goal, "iteration %" PRId64 " is the best of its round, and is merged", candidate->iteration);
	else
		goal_say(goal, "iteration %" PRId64 " (task %s) is merged%s", candidate->iteration, task->id,
		         round->is_race ? " on trial" : "");
	rounds_merge(&goal->transition, task, before, after);
	return true;
}

static void take_out(Goal *goal)
{
	int64_t iteration = goal->state->merge.candidate.iteration;
	bool is_empty = text_equal(goal->state->merge.before, goal->state->merge.after);
	g_autofree char *why = rounds_take_out(&goal->transition);
	if (!is_empty)
		goal_say(goal, "iteration %" PRId64 " is taken out: %s", iteration, why);
}

static bool accept_merge(Goal *goal, GError **error)
{
	if (!uncommitted_note_merge(goal, error))
		return false;
	if (goal->state->merge.is_trial)
		goal_say(goal, "iteration %" PRId64 " wins", goal->state->merge.candidate.iteration);
	rounds_accept(&goal->transition);
	return true;
}

/*
 * The tree may have changed since the decision. Where that conflicts, a person's change stays. What a check or a
 * cleanup wrote goes with the work that it was made of, and a copy of it is kept.
 */
static bool write_files(Goal *goal, GStrv *left, GError **error)
{
	const State *state = goal->state;
	g_autofree char *present = tree_snapshot(goal_tree(goal), goal_scan(goal), error);
	if (!present)
		return false;
	bool may_be_persons = state->person_had_tree || state->merge.task || goal->runner_lock < 0;
	TreeMerge merge = { present, state->switch_due.from, state->switch_due.to,
		            may_be_persons ? CONFLICT_KEEPS_FILE : CONFLICT_TAKES_FILE };
	g_auto(GStrv) conflicts = NULL;
	g_autofree char *target = tree_merge(goal_tree(goal), &merge, &conflicts, error);
	if (!target)
		return false;
	g_autofree char *name = goal_new_restored_name(goal);
	g_autofree char *keep_folder = conflicts && !may_be_persons ? goal_path(goal, name) : NULL;
	if (may_be_persons)
		*left = g_steal_pointer(&conflicts);
	return tree_switch(goal_tree(goal), present, target, keep_folder, error);
}

static bool switch_tree(Goal *goal, GError **error)
{
	if (!goal_commit(goal, error) || !goal_begin(goal, error) || !goal_look(goal, TREE_CACHED, error))
		return false;
	if (!goal->state->switch_due.to)
		return true;
	g_auto(GStrv) left = NULL;
	g_autoptr(GError) refusal = NULL;
	if (!write_files(goal, &left, &refusal) && !text_equal(error_code(refusal), "cannot-restore")) {
		g_propagate_error(error, g_steal_pointer(&refusal));
		return false;
	}
	g_autofree char *named = strings_summary(left, SHOWN_PATHS);
	if (refusal)
		goal_say(goal, "warning: %s", refusal->message);
	else if (left)
		goal_say(goal, "left as it is, since someone has changed the same lines: %s", named);
	rounds_switched(&goal->transition, left, refusal ? refusal->message : NULL);
	return goal_look(goal, TREE_CACHED, error);
}

bool merges_take_step(Goal *goal, const Step *step, GError **error)
{
	switch (step->kind) {
	case STEP_DISCARD:
		return discard(goal, error);
	case STEP_KEEP:
		return kept_trees_take_best(goal, error);
	case STEP_MERGE:
		return merge(goal, step->task, error);
	case STEP_TAKE_OUT:
		take_out(goal);
		return true;
	case STEP_ACCEPT:
		return accept_merge(goal, error);
	default:
		return switch_tree(goal, error);
	}
}

bool merges_recover(Goal *goal, GError **error)
{
	return !goal->state->switch_due.to || switch_tree(goal, error);
}
