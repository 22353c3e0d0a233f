#include "hooks/hook.h"

#include "agents/agent.h"
#include "base/text.h"
#include "core/session.h"
#include "goal/activity.h"
#include "goal/project.h"
#include "hooks/shell_calls.h"
#include "hooks/stop.h"
#include "hooks/turns.h"
#include "prompt/recall.h"
#include "steps/attach.h"

static const char *variable(const char *name)
{
	const char *value = g_getenv(name);
	return text_is_empty(value) ? NULL : value;
}

static bool is_open(const Goal *goal)
{
	return goal->state->outcome == OUTCOME_RUNNING;
}

/* A change by the owner. It stays empty if the goal has ended or changed hands since it was read. */
static bool change(Goal *goal, const HookEvent *event, void (*make)(Goal *, const HookEvent *), GError **error)
{
	if (!goal_begin(goal, error))
		return false;
	if (is_open(goal) && session_owns(goal->state, event->session))
		make(goal, event);
	return goal_commit(goal, error);
}

static void note_activity(const Goal *goal, const HookEvent *event, const char *what, const char *detail)
{
	g_autofree char *text =
	        g_strdup_printf("%s%s%.80s%s%.1000s", event->agent_type ? event->agent_type : "",
	                        event->agent_type ? " " : "", what, detail ? ": " : "", detail ? detail : "");
	activity_note(goal, text, NULL);
}

static AgentUsage take_usage(Goal *goal, const HookEvent *event)
{
	g_auto(Turns) turns = turns_load(goal);
	AgentUsage total = turns_read_transcript(goal, event, NULL);
	AgentUsage gain = turns_take_usage(&turns, event->transcript, &total);
	turns_save(&turns, goal);
	return gain;
}

/* What the session spent before it had the goal is not the goal's. */
static void skip_usage(Goal *goal, const HookEvent *event)
{
	if (!event->agent_id)
		take_usage(goal, event);
}

/* /clear gives the window of `raphael session` another id, and it is still the goal's. */
static bool follows_owner(const State *state, const HookEvent *event)
{
	const char *source = event->kind == HOOK_SESSION_START ? json_get_string(event->json, "source") : NULL;
	return state->session && !event->agent_id && text_equal(source, "clear") && attach_is_within_session(state);
}

static bool carries_token(const State *state, const HookEvent *event)
{
	if (follows_owner(state, event))
		return true;
	if (!state->attach_token || !event->session || event->kind == HOOK_NOTIFY)
		return false;
	const json_t *response =
	        event->kind == HOOK_POST_TOOL_USE ? json_object_get(event->json, "tool_response") : NULL;
	g_autofree char *output = response ? json_format(response, JSON_COMPACT) : NULL;
	return attach_token_in(state, output) || attach_token_in(state, variable(ATTACH_VARIABLE));
}

static bool bind_session(Goal *goal, const HookEvent *event, GError **error)
{
	if (!goal_begin(goal, error))
		return false;
	if (is_open(goal) && carries_token(goal->state, event)) {
		bool is_new = !session_owns(goal->state, event->session);
		if (!session_attach(&goal->transition, event->session, error))
			return false;
		if (is_new && event->kind != HOOK_STOP)
			skip_usage(goal, event);
	}
	return goal_commit(goal, error);
}

/* Whether a tool call was `raphael attach --session`, for a goal on which this session has ended no turn. */
static bool attached_itself(const Goal *goal, const HookEvent *event)
{
	g_autoptr(GPtrArray) calls = shell_raphael_calls(hook_event_shell(event));
	bool attaches = hook_event_calls(event, "attach") && json_get_string(event->input, "session");
	EACH (ShellWord, words, calls)
		attaches |= text_equal(*words, "attach") && shell_gives_option(words, "--session", NULL);
	return attaches && !state_turn(goal->state)->fingerprint;
}

static void keep_alive(Goal *goal, const HookEvent *event)
{
	if (event->agent_id)
		session_subagent_seen(&goal->transition, event->agent_id, event->agent_type);
	session_renew_leases(&goal->transition);
}

static void end_subagent(Goal *goal, const HookEvent *event)
{
	AgentUsage spent = take_usage(goal, event);
	session_subagent_stopped(&goal->transition, event->agent_id,
	                         &(Usage){ .tokens = spent.tokens, .cache_read_tokens = spent.cache_read_tokens });
	session_renew_leases(&goal->transition);
}

/* A host that has just started has no sub-agents: those that are tracked ended with its last process. */
static void forget_subagents(Goal *goal, G_GNUC_UNUSED const HookEvent *event)
{
	while (record_list_count(goal->state->subagents))
		session_subagent_stopped(&goal->transition, ((Subagent *)goal->state->subagents->pdata[0])->id,
		                         &(Usage){ 0 });
}

static bool start_session(Goal *goal, const HookEvent *event, json_t **answer, GError **error)
{
	const char *source = json_get_string(event->json, "source");
	bool resumed = text_equal(source, "resume");
	note_activity(goal, event, "session start", source);
	if (event->agent_id || (!resumed && !text_equal(source, "compact") && !text_equal(source, "clear")))
		return true;
	if ((resumed && !change(goal, event, forget_subagents, error)) || !goal_look(goal, TREE_CACHED, error))
		return false;
	g_autofree char *context = recall_goal(goal);
	*answer = hook_event_answer(event, "additionalContext", context);
	return true;
}

/* Nearly always, this stores nothing. A failure to store must not take the guard's answer away. */
static void before_tool(Goal *goal, const HookEvent *event)
{
	const Facts *facts = &goal->transition.facts;
	g_auto(GStrv) paths = hook_event_edits(event);
	note_activity(goal, event, event->tool ? event->tool : "tool", paths ? *paths : hook_event_shell(event));
	if (session_leases_are_due(goal->state, facts) ||
	    (event->agent_id && session_subagent_is_due(goal->state, facts, event->agent_id)))
		change(goal, event, keep_alive, NULL);
}

static bool handle_owner(Goal *goal, const HookEvent *event, json_t **answer, GError **error)
{
	switch (event->kind) {
	case HOOK_SESSION_START:
		return start_session(goal, event, answer, error);
	case HOOK_PRE_TOOL_USE:
		before_tool(goal, event);
		return true;
	case HOOK_POST_TOOL_USE:
		note_activity(goal, event, "finished", hook_event_shell(event));
		return !attached_itself(goal, event) || change(goal, event, skip_usage, error);
	case HOOK_SUBAGENT_START:
		note_activity(goal, event, "started", NULL);
		return change(goal, event, keep_alive, error);
	case HOOK_SUBAGENT_STOP:
		note_activity(goal, event, "stopped", event->message);
		return !event->agent_id || change(goal, event, end_subagent, error);
	default:
		return event->agent_id || stop_handle(goal, event, answer, error);
	}
}

/* A goal that a person could reopen is still guarded, or its agent could raise the limit that ended it. */
static bool is_guarded(const Goal *goal)
{
	return !state_is_over_for_good(goal->state);
}

static bool handle_runners_agent(const HookEvent *event, ForPeople *for_people, json_t **answer, GError **error)
{
	if (event->kind != HOOK_PRE_TOOL_USE || !variable("RAPHAEL_STATE"))
		return true;
	g_autofree char *folder = project_find_goal(variable("RAPHAEL_STATE"), NULL, event->cwd, error);
	g_autoptr(Goal) goal = folder ? goal_new(folder) : NULL;
	if (!goal || !goal_read(goal, error))
		return false;
	*answer = guard_answer(&(Guard){ goal, event, for_people, variable("RAPHAEL_ROLE"), variable("RAPHAEL_TASK"),
	                                 variable("RAPHAEL_WORKTREE") });
	return true;
}

/* NULL with no error if there is none. An open goal that was copied with its project is reported once a turn. */
static Goal *read_goal(const HookEvent *event, GError **error)
{
	g_autofree char *root = project_find_root(event->cwd);
	g_autofree char *folder = root ? project_latest_folder(root) : NULL;
	g_autoptr(Goal) goal = folder ? goal_new(folder) : NULL;
	g_autoptr(GError) fault = NULL;
	if (!goal)
		return NULL;
	goal->store->may_have_moved = true;
	if (goal_read(goal, &fault)) {
		if (store_require_unmoved(goal->store, &fault))
			return g_steal_pointer(&goal);
		if (goal->state->outcome != OUTCOME_RUNNING)
			return NULL;
	}
	if (event->kind == HOOK_STOP || !text_equal(error_code(fault), "state-moved"))
		g_propagate_error(error, g_steal_pointer(&fault));
	return NULL;
}

bool hook_handle(const HookEvent *event, ForPeople *for_people, json_t **answer, GError **error)
{
	if (variable("RAPHAEL_ROLE"))
		return handle_runners_agent(event, for_people, answer, error);
	if (event->kind == HOOK_OTHER || !event->session)
		return true;
	g_autoptr(Goal) goal = read_goal(event, error);
	if (!goal)
		return !*error;
	if (goal->runner_alive)
		return true;
	if (is_open(goal) && carries_token(goal->state, event) && !bind_session(goal, event, error))
		return false;
	if (!session_owns(goal->state, event->session))
		return true;
	if (event->kind == HOOK_PRE_TOOL_USE && is_guarded(goal))
		*answer = guard_answer(&(Guard){ goal, event, for_people });
	return !is_open(goal) || handle_owner(goal, event, answer, error);
}
