/* Holds and messages: wait, ask, pause, steer and note. `resume` is with `run`. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/change.h"
#include "core/holds.h"
#include "goal/person_work.h"
#include "steps/recover.h"

static json_t *begin_hold(Goal *goal, const Hold *hold, const char *message, GError **error)
{
	if (!holds_begin(&goal->transition, hold, error))
		return NULL;
	json_t *answer = change_answer("%s", message);
	json_set_text(answer, "continuation", holds_continuation(goal->state));
	return answer;
}

static bool read_end_of_wait(const json_t *args, int64_t now_ms, int64_t *until_ms, GError **error)
{
	const char *until = json_get_string(args, "until");
	double seconds = json_get_number(args, "seconds");
	if (until && seconds > 0)
		return fail(error, EXIT_USAGE, "conflicting-options", "--seconds and --until both say when. Give one.");
	if (seconds > 0)
		*until_ms = now_ms + MAX((int64_t)(seconds * SECOND_MS), 1);
	if (until && (!clock_parse(until, until_ms) || *until_ms <= 0))
		return fail(error, EXIT_USAGE, "bad-value", "\"%s\" is no time. Write it as 2031-01-31T22:15:00Z.",
		            until);
	if (*until_ms || json_object_get(args, "for-file"))
		return true;
	return fail(error, EXIT_USAGE, "missing-option", "a wait needs an end. Give --seconds, --until or --for-file.");
}

static json_t *wait_change(Goal *goal, Invocation *invocation, GError **error)
{
	const char *reason = json_get_string(invocation->args, "reason");
	const char *given_file = json_get_string(invocation->args, "for-file");
	g_autofree char *file = given_file ? g_canonicalize_filename(given_file, NULL) : NULL;
	Hold hold = { HOLD_WAIT, (char *)(reason ? reason : "no reason was given"), .file = file };
	if (!read_end_of_wait(invocation->args, goal->transition.facts.now_ms, &hold.until_ms, error))
		return NULL;
	g_autofree char *until = hold.until_ms ? clock_format(hold.until_ms) : NULL;
	g_autofree char *message =
	        g_strdup_printf("The goal waits until %s%s%s%s. An agent should stop now.", file ? file : "",
	                        file ? " exists" : "", file && until ? ", or until " : "", until ? until : "");
	return begin_hold(goal, &hold, message, error);
}
CHANGE_COMMAND(wait, 0)

static json_t *ask_change(Goal *goal, Invocation *invocation, GError **error)
{
	Hold hold = { HOLD_ASK, (char *)json_get_string(invocation->args, "question") };
	return begin_hold(
	        goal, &hold,
	        "The goal is on hold until a person runs `raphael resume --answer TEXT`. An agent should stop now.",
	        error);
}
CHANGE_COMMAND(ask, 0)

static bool agent_may_be_at_work(const Goal *goal)
{
	EACH (Task, task, goal->state->contract->tasks)
		if (state_task(goal->state, task)->lease_ms)
			return true;
	/* After a runner has died, it is for the next one to sort out what has changed since. */
	return goal->runner_alive || goal->state->runner || goal->state->session || goal_caller_is_agent();
}

static json_t *pause_change(Goal *goal, Invocation *invocation, GError **error)
{
	const char *reason = json_get_string(invocation->args, "reason");
	Hold hold = { HOLD_PAUSE, (char *)(reason ? reason : "paused on request") };
	json_auto_t *answer = begin_hold(
	        goal, &hold,
	        goal->runner_alive
	                ? "The goal is paused; its runner stops after the current attempt. `raphael resume` goes on."
	                : "The goal is paused. `raphael resume` goes on.",
	        error);
	if (answer && !agent_may_be_at_work(goal) && goal_look(goal, TREE_CACHED, NULL) &&
	    !person_work_begin_quiet(goal, error))
		return NULL;
	return json_incref(answer);
}
CHANGE_COMMAND(pause, 0)

static json_t *steer_change(Goal *goal, Invocation *invocation, GError **error)
{
	const Task *task = NULL;
	if (!change_find_task(goal, invocation, &task, error) ||
	    !holds_steer(&goal->transition, json_get_string(invocation->args, "text"), task, error))
		return NULL;
	return change_answer("The next prompt%s%s carries your message.", task ? " for task " : "",
	                     task ? task->id : "");
}
CHANGE_COMMAND(steer, 0)

static json_t *note_change(Goal *goal, Invocation *invocation, GError **error)
{
	return holds_note(&goal->transition, json_get_string(invocation->args, "text"), error) ? change_answer("Noted.")
	                                                                                       : NULL;
}
CHANGE_COMMAND(note, 0)

static const Param WAIT[] = {
	{ "seconds", PARAM_AMOUNT, 0, "N", "For this long" },
	{ "until", PARAM_TEXT, 0, "TIME", "Until this time (ISO 8601)" },
	{ "for-file", PARAM_PATH, 0, "PATH", "Until this file exists" },
	{ 0 },
};

static const Param REASON[] = {
	{ "reason", PARAM_TEXT, 0, "TEXT", "Why" },
	{ 0 },
};

static const Param ASK[] = {
	{ "question", PARAM_TEXT, PARAM_REQUIRED | PARAM_POSITIONAL, "QUESTION", "What only a person can answer" },
	{ 0 },
};

static const Param TEXT[] = {
	{ "text", PARAM_TEXT, PARAM_REQUIRED | PARAM_POSITIONAL, "TEXT", "What to say" },
	{ 0 },
};

static const Param STEER[] = {
	{ "task", PARAM_TEXT, 0, "ID", "Only for the worker of this task" },
	{ 0 },
};

const Command HOLD_COMMANDS[] = {
	{ "pause",
	  SECTION_RUN,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Pause the goal until a person resumes it",
	  "The current attempt is finished first. What you change during the pause counts as your own work.",
	  { REASON },
	  pause_run },
	{ "steer",
	  SECTION_RUN,
	  COMMAND_ON_GOAL | COMMAND_FOR_PEOPLE,
	  "Give the agent a message, with its next prompt",
	  "It does not alter the contract.",
	  { TEXT, STEER },
	  steer_run },
	{ "note",
	  SECTION_KERNEL,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Keep a note for later attempts",
	  NULL,
	  { TEXT },
	  note_run },
	{ "ask",
	  SECTION_KERNEL,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Pause the goal until a person answers a question",
	  NULL,
	  { ASK },
	  ask_run },
	{ "wait",
	  SECTION_KERNEL,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Make the goal wait for a time, or for a file to exist",
	  "Meanwhile no agent is called, no lease runs out and --max-minutes does not count the time. After 24 hours "
	  "of waiting in all, it needs a person.",
	  { WAIT, REASON },
	  wait_run },
	{ 0 },
};
