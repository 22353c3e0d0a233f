/* The main job: run, and resume. */
#include "base/signals.h"
#include "base/text.h"
#include "commands/change.h"
#include "commands/open.h"
#include "commands/params.h"
#include "commands/run_forge.h"
#include "forge/tokens.h"
#include "git/queries.h"
#include "goal/actions.h"
#include "goal/project.h"
#include "goal/state_folder.h"
#include "goal/status.h"
#include "runner/runner.h"
#include "steps/recover.h"
#include "steps/start_worktree.h"
#include "steps/user_commands.h"

/* What --notify is told of a runner that its state, the disk or git has failed; else NULL. */
static json_t *describe_failure(Goal *goal, const GError *fault)
{
	if (error_status(fault) != EXIT_STATE)
		return NULL;
	goal->transition.facts.tree = (TreeFacts){ 0 };
	goal->runner_alive = false;
	json_t *status = goal_status(goal);
	g_autofree char *reason = goal_mask(goal, fault->message);
	json_set_text(status, "reason", reason);
	json_set_text(status, "continuation", "needs-human");
	return status;
}

/* Takes the goal, and frees it before --notify runs, which may then resume it. */
static json_t *run_goal(Invocation *invocation, Goal *goal, const RunnerSetup *setup, Lift lift, GError **error)
{
	if (setup->options.hide_forge_tokens.value || goal->state->run_options.hide_forge_tokens.value)
		tokens_drop();
	GError *fault = NULL;
	json_t *status = runner_run(goal, setup, lift, json_get_string(invocation->args, "answer"), &fault);
	json_auto_t *news = status ? json_incref(status) : describe_failure(goal, fault);
	if (!status) {
		state_folder_note_if_removed(goal);
		g_propagate_error(error, fault);
	}
	Outcome outcome = goal->state->outcome;
	Observer observer = goal->observer;
	goal_free(goal);
	invocation->exit_status = command_driver_exit(outcome, signals_caught());
	if (news && setup->options.notify.value && !signals_caught())
		shell_notify(setup->options.notify.value, news, &observer);
	return status;
}

static void announce(const Goal *goal, const RunnerSetup *setup, bool resumed)
{
	command_announce(goal, resumed);
	runner_setup_announce(setup, goal);
}

static Goal *open_goal(Invocation *invocation, const Request *request, const char *root, const RunnerSetup *setup,
                       bool *resumed, GError **error)
{
	bool in_worktree = json_get_bool(invocation->args, "worktree");
	const char *branch = json_get_string(invocation->args, "branch");
	if (branch && !in_worktree) {
		error_set(error, EXIT_USAGE, "missing-option",
		          "--branch names the branch of --worktree. Add --worktree, or switch to the branch yourself.");
		return NULL;
	}
	StartOptions start = command_start_options(invocation);
	WorktreeOptions worktree = { branch, setup->options.setup.value };
	start.runs_baseline = true;
	start.root = root;
	Goal *goal = in_worktree && !root ? start_goal_in_worktree(request, &start, &worktree, resumed, error)
	                                  : start_goal(request, &start, resumed, error);
	if (goal)
		goal->named_explicitly |= in_worktree || json_object_get(invocation->args, "project");
	return goal;
}

static json_t *run_request(Invocation *invocation, const Request *request, const char *root, GError **error)
{
	g_autoptr(RunnerSetup) setup = command_runner_setup(invocation, NULL, request_root(request), error);
	if (!setup)
		return NULL;
	if (setup->options.hide_forge_tokens.value)
		tokens_drop();
	text_set(&setup->options.list.value, request_list_path(request));
	signals_catch();
	bool resumed = false;
	g_autoptr(Goal) goal = open_goal(invocation, request, root, setup, &resumed, error);
	if (!goal) {
		command_blame_signal(error);
		return NULL;
	}
	if (resumed && request_departs_from(request, goal->state->contract))
		goal_say(goal, "warning: the limits or the scope given here are not the goal's, and are not applied. "
		               "`raphael amend` changes them; --fresh starts over with them.");
	if (goal->state->outcome != OUTCOME_RUNNING)
		return command_repeat_outcome(invocation, goal, error);
	/* The goal's agent may have edited raphael.yaml since the start, and must not choose its own reviewer. */
	if (goal->state->was_run && json_object_size(invocation->origins) > 0) {
		goal_say(goal, "Settings are for a new goal. This one keeps its stored options, except for those that "
		               "you typed now.");
		runner_setup_free(setup);
		setup = command_runner_setup(invocation, &goal->state->run_options, goal->root, error);
		if (!setup)
			return NULL;
	}
	if (!goal->runner_alive)
		announce(goal, setup, resumed);
	return run_goal(invocation, g_steal_pointer(&goal), setup, goal_caller_is_agent() ? LIFT_NOTHING : LIFT_PAUSE,
	                error);
}

/* For a goal in a worktree, whose work is to be found there. */
static void add_branch(json_t *status)
{
	const char *root = json_get_string(status, "project_root");
	g_auto(GitHead) head = { 0 };
	if (root && !json_object_get(status, "branch") && git_read_head(root, &head, NULL) && head.branch)
		json_set_text(status, "branch", head.branch + strlen("refs/heads/"));
}

static json_t *run_plainly(Invocation *invocation, GError **error)
{
	g_autoptr(Request) request = params_request(invocation, REQUEST_RUN, error);
	return request ? run_request(invocation, request, NULL, error) : NULL;
}

static json_t *run_run(Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	bool needs_forge = json_object_get(args, "issue") || json_get_bool(args, "pr");
	json_t *status = needs_forge ? run_with_forge(invocation, run_request, error) : run_plainly(invocation, error);
	if (status && json_get_bool(args, "worktree"))
		add_branch(status);
	return status;
}

static json_t *lift_change(Goal *goal, Invocation *invocation, GError **error)
{
	const char *what = goal->state->hold.kind == HOLD_NONE ? "The goal was not on hold" : "The hold is lifted";
	if (!goal_resume(goal, json_get_string(invocation->args, "answer"), error))
		return NULL;
	json_t *status = goal_status(goal);
	if (goal->state->hold.kind == HOLD_PAUSE)
		what = "The goal stays paused: `raphael status` says why";
	json_object_set_new(status, "message",
	                    json_sprintf("%s%s.", what, goal->runner_alive ? "; its runner goes on" : ""));
	invocation->exit_status = EXIT_REFUSED;
	return status;
}

static json_t *resume_run(Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	if (!goal)
		return NULL;
	if (goal->state->outcome != OUTCOME_RUNNING)
		return command_repeat_outcome(invocation, goal, error);
	bool has_agent = goal->state->was_run || json_object_get(args, "agent") || json_object_get(args, "agent-cmd") ||
	                 json_object_get(args, "agent-acp");
	if (!has_agent || goal->runner_alive || json_get_bool(args, "no-run"))
		return change_goal(invocation, "resume", CHANGE_LOOKS, lift_change, error);
	g_autoptr(RunnerSetup) setup = command_runner_setup(invocation, &goal->state->run_options, goal->root, error);
	if (!setup)
		return NULL;
	signals_catch();
	announce(goal, setup, true);
	return run_goal(invocation, g_steal_pointer(&goal), setup, LIFT_ANY_HOLD, error);
}

static void run_render(const Invocation *invocation, const json_t *status, GString *out)
{
	if (json_object_get(status, "message") && json_object_get(status, "pull_request"))
		g_string_append(out, json_get_string(status, "message"));
	else if (json_object_get(status, "message"))
		change_render(invocation, status, out);
	else
		command_render_summary(invocation, status, out);
}

const Param RUNNER_PARAMS[] = {
	{ "fallback", PARAM_TEXT, PARAM_REPEATED, "NAME[:MODEL]",
	  "Another agent, which takes over when those before it are rate limited or fail at a task",
	  .topic = TOPIC_AGENT, .sequence = "fallbacks" },
	{ "fallback-acp", PARAM_TEXT, PARAM_REPEATED, "CMD",
	  "The same, for an agent that speaks the Agent Client Protocol", .sequence = "fallbacks" },
	{ "fallback-cmd", PARAM_TEXT, PARAM_REPEATED, "CMD", "The same, for any other program",
	  .sequence = "fallbacks" },
	{ "review-agent", PARAM_TEXT, 0, "NAME", "The agent that reviews (default: the worker's)", AGENT_NAMES },
	{ "review-agent-acp", PARAM_TEXT, 0, "CMD", "A reviewer that speaks the Agent Client Protocol" },
	{ "review-agent-cmd", PARAM_TEXT, 0, "CMD", "Any other program that reviews" },
	{ "review-model", PARAM_TEXT, 0, "MODEL", "The model that reviews" },
	{ "price", PARAM_TEXT, 0, "IN,OUT[,CACHED]",
	  "The prices of a million input, output and cached tokens, for an agent that reports no cost (default for "
	  "CACHED: a tenth of IN)" },
	{ "on-violation", PARAM_TEXT, 0, "ACTION",
	  "What to do about a change that the scope forbids: ask the agent to undo it (the default), or restore the "
	  "file",
	  (const char *const[]){ "ask", "restore", NULL }, .topic = TOPIC_RUNNING },
	{ "parallel", PARAM_COUNT, 0, "N",
	  "Work on up to N tasks at once, each in a git worktree, if their scopes do not overlap" },
	{ "optimistic", PARAM_FLAG, 0, NULL,
	  "With --parallel: run tasks whose scopes overlap too, and merge their work" },
	{ "best-of", PARAM_COUNT, 0, "N", "Make N attempts at a task at once; the first that is verified wins" },
	{ "keep-best", PARAM_FLAG, 0, NULL, "Undo each attempt that is no better than the best, and end on the best" },
	{ "commit", PARAM_FLAG, PARAM_COMMON, NULL, "Commit each verified task" },
	{ "no-verify", PARAM_FLAG, 0, NULL, "Skip git's hooks for the commits of --commit" },
	{ "notify", PARAM_TEXT, 0, "CMD",
	  "A shell line to run when the goal ends or needs a person; the status JSON is on its stdin" },
	{ "quiet", PARAM_FLAG, 0, NULL, "Do not show what the agent is doing", .letter = 'q' },
	{ 0 },
};

const Param RUN_PARAMS[] = {
	{ "worktree", PARAM_FLAG, PARAM_COMMON, NULL,
	  "Work in a new git worktree and branch, and leave this checkout alone", .topic = TOPIC_RUNNING },
	{ "branch", PARAM_TEXT, 0, "NAME", "The new branch of --worktree (default: raphael/ and the goal's id)" },
	{ 0 },
};

const Param FORGE_PARAMS[] = {
	{ "issue", PARAM_TEXT, 0, "N",
	  "Take the objective from this issue (a number or an address), or the feedback on this pull request",
	  .topic = TOPIC_GOAL },
	{ "pr", PARAM_FLAG, PARAM_FOR_PEOPLE, NULL,
	  "On success, push the goal's branch and open a pull request; implies --worktree, --commit and --clean",
	  .topic = TOPIC_RUNNING },
	{ "hide-forge-tokens", PARAM_FLAG, 0, NULL,
	  "Keep GH_TOKEN and the like from agents and checks, as --issue and --pr do" },
	{ "total-file", PARAM_PATH, 0, "FILE",
	  "Share the total in this file with other goals; `raphael batch` passes it", .topic = TOPIC_LIMITS },
	{ 0 },
};

static const Param RESUME[] = {
	{ "answer", PARAM_TEXT, 0, "TEXT", "The answer to the open question" },
	{ "no-run", PARAM_FLAG, 0, NULL, "Only end the pause or the wait, and start no agent" },
	{ "setup", PARAM_TEXT, 0, "CMD", "A shell line that prepares each new worktree" },
	{ 0 },
};

const Command RUN_COMMANDS[] = {
	{ "run",
	  SECTION_RUN,
	  0,
	  "Drive an agent until the checks pass, or the goal stops for a stated reason",
	  "Run the same command again to resume the goal. Options can also be kept in raphael.yaml. The exit status is "
	  "0 only if the goal succeeded; 10 if it is exhausted, 11 blocked, 12 cancelled, and 13 if it needs a person.",
	  { REQUEST_PARAMS, LIMIT_PARAMS, START_PARAMS, AGENT_PARAMS, RUN_PARAMS, RUNNER_PARAMS, FORGE_PARAMS },
	  run_run,
	  run_render },
	{ "resume",
	  SECTION_RUN,
	  COMMAND_ON_GOAL | COMMAND_FOR_PEOPLE,
	  "Go on with a goal that is paused, waiting or interrupted",
	  "It uses the options that the goal has stored, unless you give others. What you changed during a pause "
	  "counts as your own work. It exits as `run` does. If it starts no agent, it exits with 1: with --no-run, for "
	  "a goal that `run` never drove, or while another runner is at work.",
	  { RESUME, RUNNER_PARAMS, AGENT_PARAMS },
	  resume_run,
	  run_render },
	{ 0 },
};
