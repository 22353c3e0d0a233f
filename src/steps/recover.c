#include "steps/recover.h"

#include "base/child.h"
#include "base/text.h"
#include "core/work.h"
#include "steps/call.h"
#include "tree/worktree.h"

#include <inttypes.h>

bool recover_caller_is_agent(void)
{
	return !text_is_empty(g_getenv("RAPHAEL_ROLE"));
}

static void charge_first_call(Goal *goal)
{
	const State *state = goal->state;
	const Call *call = state->calls->pdata[0];
	const Task *task = call->role == ROLE_WORKER ? contract_task(state->contract, call->task) : NULL;
	g_autofree char *usage_file = call_file(goal->store->folder, call->number, "usage.json");
	AgentUsage reported = agent_usage_read(usage_file);
	goal_say(goal, "the last runner died during call %" PRId64 ", which is counted", call->number);
	EMIT(&goal->transition, EVENT_CALL_ENDED, .call = call->number, .role = call->role, .task = call->task,
	     .usage = call_usage(&reported, state->run_options), .text = "its runner died");
	if (task)
		work_record_interrupted(&goal->transition, task, "it was cut short when its runner died");
}

static bool keep_workers_work(Goal *goal, GError **error)
{
	g_autofree char *folder = goal_path(goal, "patches");
	g_auto(GStrv) patches = worktrees_prune(goal_tree(goal), folder, error);
	EACH_STRING (patch, patches) {
		g_autofree char *note =
		        g_strdup_printf("The unfinished work of an interrupted worker is kept in %s", patch);
		goal_say(goal, "%s", note);
		EMIT(&goal->transition, EVENT_NOTED, .text = note);
	}
	return patches != NULL;
}

bool recover_and_begin(Goal *goal, GError **error)
{
	if (!goal_begin(goal, error))
		return false;
	const State *state = goal->state;
	if (goal->runner_alive || recover_caller_is_agent())
		return true;
	child_end_orphans(goal->children);
	if (!state->runner)
		return true;
	while (record_list_count(state->calls))
		charge_first_call(goal);
	return tree_recover_by_products(goal_tree(goal), state->baseline, error) && keep_workers_work(goal, error) &&
	       goal_commit(goal, error) && goal_begin(goal, error);
}
