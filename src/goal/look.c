/* goal_look(): gathers what the core has to know of the project's tree. */
#include "goal/goal.h"

#include "base/path.h"
#include "base/text.h"
#include "goal/list_file.h"
#include "goal/person_work.h"
#include "goal/tree_doubts.h"
#include "goal/uncommitted.h"
#include "store/logs.h"

static void weigh_evidence(Goal *goal)
{
	const State *state = goal->state;
	goal->trusted = g_renew(bool, goal->trusted, state->contract->predicates->len);
	EACH (Predicate, predicate, state->contract->predicates) {
		const PredicateState *known = state_predicate(state, predicate);
		goal->trusted[predicate->index] =
		        text_equal(known->evidence.fingerprint, goal_scan(goal)->fingerprint) &&
		        (!goal->own_evidence_only ||
		         g_hash_table_contains(goal->own_evidence, GSIZE_TO_POINTER(known->evidence_seq))) &&
		        logs_intact(goal->store->folder, &known->evidence);
	}
}

/* Two scopes can overlap through a symlink. That matters only for a claim beside a lease, so only then is it asked. */
static void resolve_scopes(Goal *goal)
{
	const State *state = goal->state;
	g_hash_table_remove_all(goal->symlinked_scopes);
	if (!state_count_tasks(state, TASK_ACTIVE))
		return;
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	EACH (Task, task, state->contract->tasks) {
		if (state_task(state, task)->status == TASK_VERIFIED)
			continue;
		EACH_STRING (path, task->scope) {
			if (text_equal(path, ".") || !g_hash_table_add(seen, (char *)path))
				continue;
			g_autofree char *resolved = path_resolve(path, goal->root);
			g_autofree char *target = path_relative_to(resolved, goal->root);
			if (target && !text_equal(target, path))
				g_hash_table_insert(goal->symlinked_scopes, (char *)path, g_steal_pointer(&target));
		}
	}
}

bool goal_look(Goal *goal, TreeScanMode mode, GError **error)
{
	Workspace *workspace = goal_workspace(goal);
	if (!workspace_scan(workspace, mode, error) || !person_work_follow(goal, error) ||
	    !uncommitted_note_authors(goal, error))
		return false;
	weigh_evidence(goal);
	resolve_scopes(goal);
	Facts *facts = &goal->transition.facts;
	facts->snapshot = NULL;
	facts->symlinked_scopes = goal->symlinked_scopes;
	facts->trusted = goal->trusted;
	facts->list_is_only_ticked = list_file_is_only_ticked(goal->state, workspace);
	if (!goal_weigh_doubts(goal, error))
		return false;
	goal_tick(goal);
	return true;
}

bool goal_begin_looking(Goal *goal, GError **error)
{
	return goal_begin(goal, error) &&
	       (goal->transition.facts.tree.fingerprint || goal_look(goal, TREE_CACHED, error));
}
