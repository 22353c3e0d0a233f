#include "session/host_session.h"

#include "agents/agent.h"
#include "base/child.h"
#include "base/platform.h"
#include "base/signals.h"
#include "base/text.h"
#include "core/holds.h"
#include "core/lifecycle.h"
#include "core/session.h"
#include "goal/actions.h"
#include "goal/person_work.h"
#include "goal/status.h"
#include "session/staffing.h"
#include "session/tmux.h"
#include "steps/attach.h"
#include "steps/call.h"
#include "steps/commits.h"
#include "steps/list_steps.h"
#include "steps/plan.h"
#include "steps/recover.h"
#include "steps/settle.h"
#include "steps/user_commands.h"

#define SESSION_LOCK "session.lock"
#define SESSION_FOLDER "session"

enum {
	HUD_ROWS = 8,
	POLL_MS = 250,
	LOCK_PATIENCE_MS = 200, /* for host_session_require_none() in another process */
};

typedef struct {
	Goal *goal;
	const HostSessionOptions *options;
	char *program;
	char *folder;
	GStrv argv, env; /* the host's */
	char *hud_pane;
	Child *watcher;
	GString *watcher_errors;
} HostSession;

static void host_session_clear(HostSession *session)
{
	g_free(session->program);
	folder_remove(session->folder);
	g_free(session->folder);
	g_strfreev(session->argv);
	g_strfreev(session->env);
	g_free(session->hud_pane);
	g_string_free(session->watcher_errors, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HostSession, host_session_clear)

static Fd lock_session(const char *folder, GError **error)
{
	g_autofree char *path = g_build_filename(folder, SESSION_LOCK, NULL);
	g_autoptr(GError) fault = NULL;
	Fd lock = file_lock(path, LOCK_EXCLUSIVE, LOCK_PATIENCE_MS, &fault);
	if (fault && error_status(fault) == EXIT_REFUSED)
		error_set(error, EXIT_REFUSED, "session-open",
		          "a session is open in this work tree already. Go to its window, or leave it first.");
	else if (fault)
		g_propagate_error(error, g_steal_pointer(&fault));
	return lock;
}

bool host_session_require_none(const char *folder, GError **error)
{
	g_auto(Fd) lock = lock_session(folder, error);
	return lock >= 0;
}

static bool is_open(const Goal *goal)
{
	return goal->state->outcome == OUTCOME_RUNNING;
}

static bool decide_if_due(Goal *goal, GError **error)
{
	if (!list_steps_take_due(goal, error))
		return false;
	if (!commits_make_due(goal, error))
		return false;
	g_auto(Step) step = goal_next(goal);
	g_autofree char *reason = NULL;
	Outcome outcome = OUTCOME_RUNNING;
	return step.kind != STEP_DECIDE || goal_decide(goal, &outcome, &reason, error);
}

/* Begins a change. */
static bool take_over(Goal *goal, GError **error)
{
	if (!recover_and_begin(goal, error) || !goal_require_no_runner(goal, "session", error) ||
	    !goal_look(goal, TREE_CACHED, error))
		return false;
	const State *state = goal->state;
	if (state->hold.kind == HOLD_ASK)
		return fail(
		        error, EXIT_NEEDS_HUMAN, "on-hold",
		        "the goal waits for a person: %s\nAnswer with `raphael resume --no-run --answer TEXT`, then "
		        "start the session again.",
		        state->hold.reason);
	lifecycle_runner_stopped(&goal->transition, true);
	if (state->host)
		session_ended(&goal->transition, "its process had died");
	if (state->hold.kind == HOLD_PAUSE && !goal_resume(goal, NULL, error))
		return false;
	return goal_begin_looking(goal, error) && decide_if_due(goal, error);
}

/* A goal made from a task list gets no interview, which would replace the list's tasks. */
static Planning planning_due(const HostSession *session)
{
	const State *state = session->goal->state;
	Planning asked = session->options->planning;
	if (lifecycle_may_plan(state) && (asked != PLANNING_INTERVIEW || state->contract->tasks->len == 1))
		return asked;
	if (asked)
		goal_say(session->goal, "The goal has its tasks already, so none are written anew.");
	return PLANNING_NONE;
}

static bool compose_command(HostSession *session, Planning planning, GError **error)
{
	Goal *goal = session->goal;
	const HostSessionOptions *options = session->options;
	const AgentProgram *host = options->host;
	g_autofree char *notes = interactive_unread_notes(host, goal->root);
	g_autofree char *staffing = staffing_text(goal->state->staffing, "\n- ");
	g_autofree char *instructions = prompt_for_session(goal, notes, staffing);
	g_autofree char *first_message = prompt_for_session_start(goal, planning);
	g_autofree char *host_program = child_find_program(host->name, NULL, NULL);
	g_auto(GStrv) roles = json_to_strings(json_object_get(goal->state->staffing, "supplied"));
	bool has_hooks = install_is_working(host, NULL, PART_HOOKS);
	HostCommand host_command = { goal->root, session->folder, session->program, instructions, roles, !has_hooks };
	strings_add(&host_command.argv, host_program ? host_program : host->name);
	bool composed = folder_make(session->folder, error) && interactive_add_options(host, &host_command, error);
	session->argv = host_command.argv;
	EACH_STRING (word, options->model ? ((const char *[]){ "--model", options->model, NULL }) : NULL)
		strings_add(&session->argv, word);
	EACH_STRING (word, options->arguments)
		strings_add(&session->argv, word);
	strings_add(&session->argv, "--");
	strings_add(&session->argv, first_message);
	return composed;
}

static GStrv environment_for(const Goal *goal, const char *token)
{
	GStrv env = agent_environment(goal->store->folder, goal->store->state_path);
	return g_environ_setenv(env, ATTACH_VARIABLE, token, true);
}

static bool begin(HostSession *session, GError **error)
{
	Goal *goal = session->goal;
	const AgentProgram *host = session->options->host;
	json_auto_t *staffing = staffing_plan(host, goal->root, goal->state->contract);
	g_autofree char *lanes = staffing_text(staffing, "; ");
	g_autofree char *token_hash = NULL;
	g_autofree char *token = attach_token_new(&token_hash);
	goal_say(goal, "  agent   %s\n  staff   %s", host->name, lanes);
	attach_warn_of_limits(goal);
	Planning planning = planning_due(session);
	session_started(&goal->transition, host->name, token_hash, staffing, planning != PLANNING_NONE);
	session->env = environment_for(goal, token);
	if (planning == PLANNING_NONE && !session_offer(&goal->transition, token_hash, error))
		return false;
	if (!call_prepare_folder(goal->store->folder, error) || !compose_command(session, planning, error))
		return false;
	return goal_commit(goal, error);
}

static void notify(const HostSession *session, json_t *status, EventType event)
{
	json_set_text(status, "event", EVENT_NAMES[event]);
	if (session->options->notify)
		shell_notify(session->options->notify, status, &session->goal->observer);
}

static void keep_errors(ChildStream stream, const char *bytes, size_t size, void *errors)
{
	if (stream == CHILD_STDERR)
		g_string_append_len(errors, bytes, (gssize)size);
}

static void start_watcher(HostSession *session)
{
	g_autoptr(GError) fault = NULL;
	g_auto(GStrv) argv = g_strdupv((char *[]){ session->program, "watch", "--pane", (char *)tmux_own_pane(),
	                                           "--state", session->goal->store->state_path, NULL });
	EACH_STRING (word, session->options->watch_options)
		strings_add(&argv, word);
	ChildSpec spec = { (const char *const *)argv, .on_output = keep_errors, .data = session->watcher_errors };
	session->watcher = child_start(&spec, &fault);
	if (fault)
		g_string_append(session->watcher_errors, fault->message);
}

/* Opens the HUD pane and starts the watcher. If either fails, the session goes on without it. */
static void open_companions(HostSession *session)
{
	const char *pane = tmux_own_pane();
	if (!pane) {
		goal_say(session->goal,
		         "Outside tmux there is no HUD pane, and no watcher to revive a stalled session.");
		return;
	}
	g_autoptr(GError) fault = NULL;
	const char *hud[] = { session->program, "hud", "--state", session->goal->store->state_path, NULL };
	session->hud_pane = tmux_open_below(pane, HUD_ROWS, hud, &fault);
	if (fault)
		goal_say(session->goal, "warning: there is no HUD pane: %s", fault->message);
	start_watcher(session);
}

static void close_companions(HostSession *session)
{
	g_clear_pointer(&session->watcher, child_free);
	if (session->hud_pane)
		tmux_close(session->hud_pane);
	if (session->watcher_errors->len)
		goal_say(session->goal, "warning: the watcher failed: %s", g_strchomp(session->watcher_errors->str));
}

/* A watcher ends with the goal, which a person may then reopen with `amend`. */
static void renew_watcher(HostSession *session)
{
	const ChildResult *ended = session->watcher ? child_result(session->watcher) : NULL;
	if (!ended || ended->exit_code || !goal_refresh(session->goal, NULL) || !is_open(session->goal))
		return;
	child_free(session->watcher);
	start_watcher(session);
}

/* Runs the host until it exits, and returns a few words on how it ended. */
static char *attend(HostSession *session, GError **error)
{
	const char *name = session->options->host->name;
	ChildSpec spec = { (const char *const *)session->argv, session->goal->root, (const char *const *)session->env,
		           .interactive = true };
	signals_leave_keys_to_child();
	g_autoptr(Child) host = child_start(&spec, error);
	if (!host)
		return g_strdup_printf("%s could not start", name);
	while (!child_result(host)) {
		renew_watcher(session);
		bool watched = session->watcher && !child_result(session->watcher);
		child_poll((Child *[]){ host, session->watcher }, watched ? 2 : 1, POLL_MS);
		if (signals_caught())
			child_stop(host);
	}
	int code = child_result(host)->exit_code;
	if (signals_caught())
		return g_strdup_printf("%s was stopped by signal %d", name, signals_caught());
	return code ? g_strdup_printf("%s exited with %d", name, code) : g_strdup_printf("%s exited", name);
}

/* A tree that cannot be read does not keep the goal from being paused. */
static json_t *finish(Goal *goal, const char *why, GError **error)
{
	if (!recover_and_begin(goal, error))
		return NULL;
	session_ended(&goal->transition, why);
	bool looked = goal_look(goal, TREE_CACHED, NULL);
	if (!goal->runner_alive) {
		if (looked && !decide_if_due(goal, error))
			return NULL;
		settle_pause(goal, "its session ended: %s", why);
		if (looked && is_open(goal) && !person_work_begin_quiet(goal, error))
			return NULL;
	}
	json_auto_t *status = goal_status(goal);
	return goal_commit(goal, error) ? json_incref(status) : NULL;
}

json_t *host_session_run(Goal *goal, const HostSessionOptions *options, int *signal_caught, GError **error)
{
	g_auto(Fd) lock = lock_session(goal->store->folder, error);
	if (lock < 0 || !take_over(goal, error))
		return NULL;
	if (!is_open(goal))
		return goal_commit(goal, error) ? goal_status(goal) : NULL;
	g_auto(HostSession) session = { goal, options, platform_executable(), goal_path(goal, SESSION_FOLDER),
		                        .watcher_errors = g_string_new(NULL) };
	if (!begin(&session, error))
		return NULL;
	json_auto_t *first_status = goal_status(goal);
	notify(&session, first_status, EVENT_SESSION_STARTED);
	open_companions(&session);
	g_autoptr(GError) fault = NULL;
	g_autofree char *why = attend(&session, &fault);
	*signal_caught = signals_caught();
	signals_forget();
	signals_catch();
	close_companions(&session);
	json_auto_t *status = finish(goal, why, error);
	if (status)
		notify(&session, status, EVENT_SESSION_ENDED);
	if (!status || !fault)
		return json_incref(status);
	g_propagate_error(error, g_steal_pointer(&fault));
	return NULL;
}

bool host_session_take_plan(Goal *goal, const char *plan, GError **error)
{
	const State *state = goal->state;
	g_autofree char *token_hash = g_strdup(state->host_token);
	if (!transition_require_open(&goal->transition, error))
		return false;
	if (!state->plan_wanted || !lifecycle_may_plan(state))
		return fail(error, EXIT_REFUSED, "no-plan-wanted",
		            "a plan is taken once, before any work, for a goal that was started with --plan or --prd. "
		            "Otherwise a person changes the tasks, with `raphael amend --contract FILE`.");
	if (!plan_end(goal, DRIVER_STEPS, 0, plan, error))
		return false;
	bool awaits_binding = state->host && !state->session;
	return !awaits_binding || session_offer(&goal->transition, token_hash, error);
}
