/* A goal in the host's own window: session, plan and watch. */
#include "base/clock.h"
#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "commands/change.h"
#include "commands/open.h"
#include "commands/params.h"
#include "goal/project.h"
#include "session/host_session.h"
#include "session/omx.h"
#include "session/watcher.h"

enum {
	DEFAULT_SECONDS = 60,
};

static const Param TIMING[] = {
	{ "stale-seconds", PARAM_AMOUNT, PARAM_MAY_BE_ZERO, "N",
	  "How long the session may be silent before a nudge (default: 60)", .topic = TOPIC_RUNNING },
	{ "cooldown-seconds", PARAM_AMOUNT, PARAM_MAY_BE_ZERO, "N", "The least time between nudges (default: 60)" },
	{ 0 },
};

/* The latest goal, if there may be more to do for it. start_goal() reports a goal that cannot be read. */
static Goal *unfinished_goal(Invocation *invocation, const char *folder)
{
	g_autoptr(Goal) goal = folder ? goal_new(folder) : NULL;
	if (!goal || !goal_read(goal, NULL) || state_is_over_for_good(goal->state))
		return NULL;
	goal->observer = command_observer(invocation);
	return g_steal_pointer(&goal);
}

/* Whether the typed options describe no goal, so that they mean the one that is there. */
static bool means_latest(const Invocation *invocation, const Goal *latest)
{
	const Param *const groups[] = { REQUEST_PARAMS, LIMIT_PARAMS, START_PARAMS };
	const char *id = json_get_string(invocation->args, "goal");
	for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
		for (const Param *param = groups[i]; param->name; param++)
			if (params_origin(invocation, param->name) == ORIGIN_TYPED &&
			    !strings_contain((char *[]){ "project", "goal", "plan", "no-settings", NULL }, param->name))
				return false;
	return latest && (!id || text_equal(id, latest->state->contract->goal_id));
}

static Goal *open_goal(Invocation *invocation, bool *resumed, GError **error)
{
	StartOptions start = command_start_options(invocation);
	g_autofree char *root = params_project_root(invocation);
	g_autofree char *folder = project_latest_folder(root);
	if (folder && !host_session_require_none(folder, error))
		return NULL;
	g_autoptr(Goal) latest = unfinished_goal(invocation, folder);
	if ((*resumed = means_latest(invocation, latest)))
		return g_steal_pointer(&latest);
	bool list_is_spent = omx_list_is_spent(root, start.replace ? NULL : latest);
	g_autoptr(Request) request = params_session_request(invocation, list_is_spent, error);
	start.runs_baseline = true;
	signals_catch();
	g_autoptr(Goal) goal = request ? start_goal(request, &start, resumed, error) : NULL;
	if (!goal || (text_equal(request_list_path(request), OMX_LIST) && !omx_note_import(goal, error)))
		return NULL;
	return g_steal_pointer(&goal);
}

static GStrv watch_options(const json_t *args)
{
	GStrv words = NULL;
	for (const Param *param = TIMING; param->name; param++) {
		const json_t *given = json_object_get(args, param->name);
		g_autofree char *word = g_strdup_printf("--%s=%.3f", param->name, json_number_value(given));
		if (given)
			strings_add(&words, word);
	}
	return words;
}

static json_t *session_run(Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	g_auto(GStrv) arguments = json_to_strings(json_object_get(args, "agent-args"));
	g_auto(GStrv) timing = watch_options(args);
	Planning planning = json_get_bool(args, "prd")    ? PLANNING_INTERVIEW
	                    : json_get_bool(args, "plan") ? PLANNING_ALONE
	                                                  : PLANNING_NONE;
	HostSessionOptions options = { interactive_choose(json_get_string(args, "agent"), arguments, error),
		                       json_get_string(args, "model"),
		                       arguments,
		                       json_get_string(args, "notify"),
		                       planning,
		                       timing };
	bool resumed = false;
	g_autoptr(Goal) goal = options.host ? open_goal(invocation, &resumed, error) : NULL;
	if (!goal) {
		command_blame_signal(error);
		return NULL;
	}
	if (goal->state->outcome != OUTCOME_RUNNING)
		return command_repeat_outcome(invocation, goal, error);
	goal->named_explicitly |= json_object_get(args, "project") != NULL;
	command_announce(goal, resumed);
	signals_catch();
	int signal_caught = 0;
	json_t *status = host_session_run(goal, &options, &signal_caught, error);
	invocation->exit_status = command_driver_exit(goal->state->outcome, signal_caught);
	return status;
}

static json_t *plan_change(Goal *goal, Invocation *invocation, GError **error)
{
	if (!host_session_take_plan(goal, json_get_string(invocation->args, "plan"), error))
		return NULL;
	return change_answer("The plan is stored, and prd.md shows it. Begin the work.");
}

/* Stdin is read before the state is locked. */
static json_t *plan_run(Invocation *invocation, GError **error)
{
	if (text_equal(json_get_string(invocation->args, "plan"), "-")) {
		g_autoptr(GString) text = file_read_input("-", MIB, error);
		if (!text)
			return NULL;
		json_set_text(invocation->args, "plan", text->str);
	}
	return change_goal(invocation, "plan", CHANGE_LOOKS | CHANGE_NEEDS_NO_RUNNER, plan_change, error);
}

static int64_t duration_ms(const json_t *args, const char *name)
{
	return (int64_t)((json_object_get(args, name) ? json_get_number(args, name) : DEFAULT_SECONDS) * SECOND_MS);
}

static json_t *watch_run(Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	WatcherOptions options = { json_get_string(args, "pane"), duration_ms(args, "stale-seconds"),
		                   duration_ms(args, "cooldown-seconds") };
	/* tmux takes an empty target for the active pane, and a final ";" for the end of a command. */
	if (!*options.pane || g_str_has_suffix(options.pane, ";")) {
		error_set(error, EXIT_USAGE, "bad-value", "--pane needs a pane's id, such as %%3, from $TMUX_PANE.");
		return NULL;
	}
	signals_catch();
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	json_t *result = goal ? watcher_run(goal, &options, error) : NULL;
	invocation->exit_status = signals_caught() ? EXIT_SIGNALLED + signals_caught() : EXIT_DONE;
	return result;
}

static const Param SESSION[] = {
	{ "agent", PARAM_TEXT, PARAM_COMMON, "NAME", "The host (default: $RAPHAEL_AGENT, else the first on PATH)",
	  AGENT_NAMES_INTERACTIVE, .topic = TOPIC_AGENT },
	{ "model", PARAM_TEXT, PARAM_COMMON, "MODEL", "The host's model" },
	{ "prd", PARAM_FLAG, 0, NULL,
	  "Have the host interview you briefly, and then write the tasks and their criteria" },
	{ "notify", PARAM_TEXT, 0, "CMD",
	  "A shell line to run at the start and the end; the status JSON is on its stdin" },
	{ "agent-args", PARAM_TEXT, PARAM_AFTER_DASHES, "ARGS", "Further options for the host" },
	{ 0 },
};

static const Param PLAN[] = {
	{ "plan", PARAM_TEXT, PARAM_REQUIRED | PARAM_POSITIONAL, "JSON",
	  "An object with \"tasks\", each with an id, a deliverable and criteria (- is stdin)" },
	{ 0 },
};

static const Param WATCH[] = {
	{ "pane", PARAM_TEXT, PARAM_REQUIRED, "ID", "The tmux pane in which the host runs" },
	{ 0 },
};

const Command SESSION_COMMANDS[] = {
	{ "session",
	  SECTION_HOST,
	  COMMAND_FOR_PEOPLE,
	  "Open Claude Code or Codex on a goal, with the hooks and roles for this run",
	  "Its defaults differ from those of `run`: 200 iterations (past 50 only while there is progress), a cleanup "
	  "and a review, and the project's build, lint and type checks beside its tests. In tmux it adds a HUD pane "
	  "and a watcher. Leaving the host pauses an unfinished goal (exit 13), and `raphael session` alone goes on "
	  "with it.",
	  { REQUEST_PARAMS, LIMIT_PARAMS, START_PARAMS, TIMING, SESSION },
	  session_run,
	  command_render_summary },
	{ "plan",
	  SECTION_HOST,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Store the tasks that a session wrote for --prd or --plan",
	  "It works once, before any work, and cannot alter the goal's scope, checks or limits.",
	  { PLAN },
	  plan_run },
	{ "watch",
	  SECTION_HOST,
	  COMMAND_ON_GOAL,
	  "Revive a stalled session in a tmux pane",
	  "It types only at the host's idle, empty prompt, while the goal is open and no sub-agent is active. "
	  "After three nudges with no turn between them, the goal needs a person. "
	  "It ends with the goal, the pane or its parent.",
	  { WATCH, TIMING },
	  watch_run },
	{ 0 },
};
