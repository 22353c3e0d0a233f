#include "commands/open.h"

#include "base/signals.h"
#include "commands/params.h"
#include "goal/actions.h"
#include "goal/lookup.h"
#include "goal/status.h"
#include "steps/recover.h"
#include "view/summary.h"

static void say_to_invocation(const char *line, void *data)
{
	Invocation *invocation = data;
	invocation->say(invocation, line);
}

Observer command_observer(Invocation *invocation)
{
	return (Observer){ .say = say_to_invocation, .data = invocation };
}

Goal *command_goal(Invocation *invocation, GError **error)
{
	const char *state = json_get_string(invocation->args, "state"), *id = json_get_string(invocation->args, "goal");
	g_autofree char *here = g_get_current_dir();
	bool in_worktree = false;
	g_autofree char *folder = lookup_goal(state, id, here, &in_worktree, error);
	if (!folder)
		return NULL;
	Goal *goal = goal_new(folder);
	goal->named_explicitly = state || id || in_worktree;
	goal->observer = command_observer(invocation);
	return goal;
}

Goal *command_read_goal(Invocation *invocation, GError **error)
{
	g_autoptr(Goal) goal = command_goal(invocation, error);
	return goal && goal_read(goal, error) ? g_steal_pointer(&goal) : NULL;
}

StartOptions command_start_options(Invocation *invocation)
{
	return (StartOptions){ .replace = json_get_bool(invocation->args, "replace"),
		               .fresh = json_get_bool(invocation->args, "fresh"),
		               .observer = command_observer(invocation) };
}

void command_blame_signal(GError **error)
{
	if (!signals_caught())
		return;
	g_clear_error(error);
	error_set(error, (ExitStatus)(EXIT_SIGNALLED + signals_caught()), "interrupted",
	          "stopped by a signal (%s). No goal was made.", g_strsignal(signals_caught()));
}

json_t *command_repeat_outcome(Invocation *invocation, Goal *goal, GError **error)
{
	const State *state = goal->state;
	bool runner_died = state->runner && !goal->runner_alive; /* after the outcome, with worktrees left */
	if (runner_died && (!recover_and_begin(goal, error) || !goal_commit(goal, error)))
		return NULL;
	json_auto_t *status = goal_look(goal, TREE_CACHED, error) ? goal_status(goal) : NULL;
	if (!status)
		return NULL;
	if (state->outcome == OUTCOME_SUCCEEDED && json_get_bool(status, "changed_since_outcome")) {
		error_set(error, EXIT_REFUSED, "tree-changed",
		          "goal %s succeeded, but the tree has changed since. `raphael run --fresh` runs it on the "
		          "present tree.",
		          state->contract->goal_id);
		return NULL;
	}
	invocation->exit_status = (int)goal_exit_status(state->outcome);
	goal_say(goal, "goal %s has ended already; `raphael run --fresh` starts it anew", state->contract->goal_id);
	return json_incref(status);
}

void command_announce(const Goal *goal, bool resumed)
{
	goal_say(goal, "goal %s%s", goal->state->contract->goal_id,
	         resumed ? " goes on, with its stored contract" : "");
	start_announce(goal);
}

int command_driver_exit(Outcome outcome, int signal_caught)
{
	if (outcome != OUTCOME_RUNNING)
		return (int)goal_exit_status(outcome);
	return signal_caught ? EXIT_SIGNALLED + signal_caught : EXIT_NEEDS_HUMAN;
}

void command_render_summary(const Invocation *invocation, const json_t *status, GString *out)
{
	g_string_append_c(out, '\n');
	view_summary(status, invocation->colour, invocation->columns, out);
}

RunnerSetup *command_runner_setup(const Invocation *invocation, const RunOptions *earlier, const char *root,
                                  GError **error)
{
	g_auto(RunOptions) options = { 0 };
	if (earlier) {
		params_fill_from(invocation, ORIGIN_TYPED, &RUN_OPTIONS_RECORD, &options);
		run_options_inherit(&options, earlier);
	} else {
		params_fill(invocation, &RUN_OPTIONS_RECORD, &options);
	}
	RunnerSetup *setup = runner_setup_new(&options, root, error);
	if (!setup)
		return NULL;
	setup->quiet = json_get_bool(invocation->args, "quiet");
	setup->total_file = json_get_string(invocation->args, "total-file");
	return setup;
}
