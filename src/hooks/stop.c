#include "hooks/stop.h"

#include "agents/agent.h"
#include "base/assets.h"
#include "base/clock.h"
#include "base/signals.h"
#include "base/text.h"
#include "core/session.h"
#include "goal/activity.h"
#include "goal/check.h"
#include "goal/kept_trees.h"
#include "hooks/stop_answer.h"
#include "hooks/turns.h"
#include "steps/call.h"
#include "steps/recover.h"
#include "steps/settle.h"

#include <inttypes.h>

#define STOP_LOCK "stop.lock"
#define CAP_VARIABLE "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"

enum {
	CLAUDE_BLOCK_CAP = 8,
};

typedef struct {
	Goal *goal;
	const HookEvent *event;
	Usage usage;         /* of the turn, until it is charged */
	bool settles;        /* it is no duplicate, and no sub-agent is active */
	bool capped;         /* the host will override a block */
	bool tells_of_shell; /* it is sent back before anything is settled */
} Stop;

/* Asked again whenever the state was unlocked. */
static bool is_ours(const Stop *stop)
{
	return session_owns(stop->goal->state, stop->event->session) && !stop->goal->runner_alive;
}

static bool is_open(const Stop *stop)
{
	return stop->goal->state->outcome == OUTCOME_RUNNING;
}

/*
 * A turn has one `notify`, but a Stop for each time that it is sent back, and those can be alike to the byte.
 * Only the transcript tells a further Stop from the same one, heard through a second registration.
 */
static bool is_duplicate(Turns *turns, const HookEvent *event, const AgentUsage *total)
{
	bool turn_was_seen = turns_see(turns, event->session, event->turn, "turn");
	if (event->kind == HOOK_NOTIFY || !total->tokens)
		return event->kind == HOOK_NOTIFY && turn_was_seen;
	g_autofree char *payload = json_format(event->json, JSON_COMPACT);
	g_autofree char *identity = g_strdup_printf("%" PRId64 " %s", total->tokens, payload);
	return turns_see(turns, event->session, event->turn, identity);
}

static int64_t last_activity_ms(const Goal *goal)
{
	json_auto_t *activity = activity_read(goal);
	return json_get_integer(activity, "at_ms");
}

static int64_t block_cap(void)
{
	const char *given = g_getenv(CAP_VARIABLE);
	int64_t cap = given ? g_ascii_strtoll(given, NULL, 10) : 0;
	return cap > 0 ? cap : CLAUDE_BLOCK_CAP;
}

/* Claude Code counts the Stops that are blocked with no tool call between them. A tool call leaves an activity. */
static void note_stop(Stop *stop, Turns *turns, const json_t *quota)
{
	const HookEvent *event = stop->event;
	bool in_a_row =
	        json_get_bool(event->json, "stop_hook_active") && last_activity_ms(stop->goal) == turns->stopped_ms;
	turns->blocks = in_a_row ? turns->blocks + 1 : 0;
	stop->capped = event->from_claude && turns->blocks >= block_cap();
	g_autofree char *text = g_strjoin(": ", "turn ended", event->message, NULL);
	activity_note(stop->goal, text, quota);
	turns->stopped_ms = last_activity_ms(stop->goal);
}

static bool runs_in_background(const Stop *stop, const char *type)
{
	EACH_JSON (task, json_object_get(stop->event->json, "background_tasks")) {
		const char *status = json_get_string(task, "status");
		bool is_live = text_equal(status, "running") || text_equal(status, "pending");
		if (is_live && text_equal(json_get_string(task, "type"), type))
			return true;
	}
	return false;
}

static bool subagents_are_active(const Stop *stop)
{
	return runs_in_background(stop, "subagent") || runs_in_background(stop, "workflow") ||
	       next_subagents_active(stop->goal->state, stop->goal->transition.facts.now_ms);
}

/*
 * A turn may end only to wait for a background command, and is then no attempt. But the command may as well be a server
 * that never ends, so the session cannot be left to sleep. It is asked, once an attempt.
 */
static void ask_about_shell(Stop *stop, Turns *turns)
{
	bool may_ask = !turns->told_of_shell && !stop->capped && stop->goal->state->hold.kind == HOLD_NONE;
	stop->tells_of_shell = turns->told_of_shell = may_ask && runs_in_background(stop, "shell");
	stop->settles = !stop->tells_of_shell;
}

static bool end_attempts(Stop *stop, const char *summary, GError **error)
{
	Goal *goal = stop->goal;
	int64_t iterations = goal->state->iterations;
	if (!goal_look(goal, TREE_CACHED, error))
		return false;
	if (!kept_trees_note_attempt(goal, error) ||
	    !session_end_attempts(&goal->transition, summary, &stop->usage, error))
		return false;
	return goal->state->iterations == iterations || settle_show_violations(goal, 0, error);
}

/* All that a turn costs is stored before any check runs, so that a hook which is killed has still charged it. */
static bool charge_turn(Stop *stop, GError **error)
{
	Goal *goal = stop->goal;
	const HookEvent *event = stop->event;
	json_auto_t *quota = NULL;
	AgentUsage total = turns_read_transcript(goal, event, &quota);
	if (!recover_and_begin(goal, error))
		return false;
	g_auto(Turns) turns = turns_load(goal);
	if (!is_open(stop) || !is_ours(stop) || is_duplicate(&turns, event, &total))
		return true;
	note_stop(stop, &turns, quota);
	AgentUsage spent = turns_take_usage(&turns, event->transcript, &total);
	stop->usage = call_usage(&spent, &goal->state->run_options);
	if (!subagents_are_active(stop))
		ask_about_shell(stop, &turns);
	g_autofree char *preview = event->message ? text_preview(event->message, LINE_MAX_BYTES) : NULL;
	if (stop->settles && !end_attempts(stop, preview, error))
		return false;
	session_turn_ended(&goal->transition, preview, &stop->usage);
	session_renew_leases(&goal->transition);
	turns_save(&turns, goal);
	return true;
}

/* The session can make no tool call while a check runs, and a check may outlast a lease. */
static bool attend_check(void *data)
{
	const Stop *stop = data;
	Goal *goal = stop->goal;
	Facts facts = { .now_ms = clock_now_ms() };
	if (!session_leases_are_due(goal->state, &facts) || !goal_begin(goal, NULL))
		return is_ours(stop);
	session_renew_leases(&goal->transition);
	G_GNUC_UNUSED bool renewed = goal_commit(goal, NULL); /* the commit after the check reports a failure */
	return is_ours(stop);
}

/* A check that a cancel, an amendment or a new owner has interrupted is no fault: the goal has only moved on. */
static bool advance(Stop *stop, Step *step, GError **error)
{
	while (goal_begin_looking(stop->goal, error)) {
		g_autoptr(GError) fault = NULL;
		if (!is_ours(stop) || settle_advance(stop->goal, step, &fault))
			return true;
		if (!check_was_interrupted(fault) || signals_caught()) {
			g_propagate_error(error, g_steal_pointer(&fault));
			break;
		}
	}
	return false;
}

static bool settle_turn(Stop *stop, Step *step, GError **error)
{
	if (!advance(stop, step, error))
		return false;
	if (!is_ours(stop) || !session_end_undone_step(&stop->goal->transition, step))
		return true;
	return advance(stop, step, error);
}

/* A block that Claude Code will override is given all the same: its result then does not read as an answer. */
static json_t *answer_stop(const Stop *stop, const Step *step, GError **error)
{
	Goal *goal = stop->goal;
	if (step_role(step) == ROLE_NONE) {
		g_autofree char *summary = stop_answer_summary(goal);
		return json_pack("{so}", "systemMessage", json_text(summary));
	}
	g_autofree char *prompt = stop_answer_prompt(goal, step, !stop->capped, stop->event->turn != NULL, error);
	g_autofree char *warning = g_strdup_printf(
	        "RaphaelLoop: goal %s is not finished, but Claude Code sends a session back only %" PRId64
	        " times in a row. Nothing is lost: tell it to continue.",
	        goal->state->contract->goal_id, block_cap());
	return prompt ? json_pack("{ss so ss*}", "decision", "block", "reason", json_text(prompt), "systemMessage",
	                          stop->capped ? warning : NULL)
	              : NULL;
}

static bool end_turn(Stop *stop, json_t **answer, GError **error)
{
	Goal *goal = stop->goal;
	g_auto(Step) step = { 0 };
	if (!charge_turn(stop, error) || (stop->settles && !settle_turn(stop, &step, error)))
		return false;
	if (!stop->settles || !is_ours(stop)) {
		if (!goal_commit(goal, error))
			return false;
		if (stop->tells_of_shell)
			*answer = json_pack("{ss ss}", "decision", "block", "reason",
			                    asset_text("assets/prompts/session-background.md"));
		return true;
	}
	json_auto_t *reply = NULL;
	if (stop->event->kind == HOOK_STOP && !(reply = answer_stop(stop, &step, error)))
		return false;
	if (is_open(stop))
		session_settled(&goal->transition, &step);
	if (!goal_commit(goal, error))
		return false;
	*answer = json_incref(reply);
	return true;
}

bool stop_handle(Goal *goal, const HookEvent *event, json_t **answer, GError **error)
{
	g_autofree char *path = goal_path(goal, STOP_LOCK);
	g_autoptr(GError) fault = NULL;
	g_auto(Fd) lock = file_lock(path, LOCK_EXCLUSIVE, 0, &fault);
	if (lock < 0 && error_status(fault) == EXIT_REFUSED) /* the same Stop, through another registration */
		return true;
	if (lock < 0) {
		g_propagate_error(error, g_steal_pointer(&fault));
		return false;
	}
	signals_catch();
	Stop stop = { goal, event };
	goal->observer = (Observer){ .keep_going = attend_check, .data = &stop };
	bool ended = end_turn(&stop, answer, error);
	goal->observer = (Observer){ 0 };
	return ended;
}
