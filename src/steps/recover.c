#include "steps/recover.h"

#include "base/child.h"
#include "base/text.h"
#include "core/attempt.h"
#include "core/holds.h"
#include "goal/kept_trees.h"
#include "goal/tree_doubts.h"
#include "steps/call.h"
#include "steps/merges.h"
#include "tree/worktree.h"

#include <inttypes.h>

static bool end_orphaned_attempt(Goal *goal, const Attempt *attempt, GError **error)
{
	const State *state = goal->state;
	AttemptReport report = { DRIVER_RUNNER, attempt->role,       contract_task(state->contract, attempt->task),
		                 attempt->id,   ATTEMPT_INTERRUPTED, .text = "it was cut short when its runner died" };
	g_autofree char *usage_file = call_file(goal->store->folder, attempt->call, "usage.json");
	AgentUsage reported = agent_usage_read(usage_file);
	Usage usage = call_usage(&reported, &state->run_options);
	goal_say(goal, "the last runner died during call %" PRId64 ", which is counted", attempt->call);
	attempt_charge_call(&goal->transition, attempt->id, &(CallEnd){ usage, .ending = "its runner died" });
	if (attempt->role == ROLE_WORKER && !attempt->snapshot && !kept_trees_note_attempt(goal, error))
		return false;
	return !report.task || attempt_end(&goal->transition, &report, error);
}

static bool keep_workers_work(Goal *goal, GError **error)
{
	g_autofree char *folder = goal_path(goal, "patches");
	g_auto(GStrv) patches = worktrees_prune(goal_tree(goal), folder, error);
	EACH_STRING (patch, patches) {
		g_autofree char *note =
		        g_strdup_printf("The unfinished work of an interrupted worker is kept in %s", patch);
		goal_say(goal, "%s", note);
		holds_add_note(&goal->transition, note);
	}
	return patches != NULL;
}

bool recover_and_begin(Goal *goal, GError **error)
{
	if (!goal_begin(goal, error))
		return false;
	const State *state = goal->state;
	if (goal->runner_alive || goal_caller_is_agent())
		return true;
	child_end_orphans(goal->children);
	if (!merges_recover(goal, error))
		return false;
	if (!state->runner)
		return true;
	if (state_running_attempt(state, NULL) && goal_look(goal, TREE_CACHED, NULL) &&
	    !goal_note_writer(goal, WRITER_AGENT, error))
		return false;
	while (state_running_attempt(state, NULL))
		if (!end_orphaned_attempt(goal, state_running_attempt(state, NULL), error))
			return false;
	return tree_recover_by_products(goal_tree(goal), state->baseline, error) && keep_workers_work(goal, error) &&
	       goal_commit(goal, error) && goal_begin(goal, error);
}
