/* The life of a goal as a whole: next, signoff, phase, decide and cancel. */
#include "base/text.h"
#include "commands/change.h"
#include "commands/open.h"
#include "core/attempt.h"
#include "core/gates.h"
#include "core/lifecycle.h"
#include "goal/actions.h"
#include "goal/advice.h"
#include "steps/commits.h"
#include "steps/list_steps.h"
#include "steps/recover.h"

enum {
	MAX_SCORE = 100,
};

static json_t *next_run(Invocation *invocation, GError **error)
{
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	if (!goal || !goal_look(goal, TREE_CACHED, error))
		return NULL;
	bool is_the_runners = goal->runner_alive || state_running_attempt(goal->state, NULL);
	return is_the_runners ? advice_for_person(goal)
	                      : advice_for_driver(goal, json_get_string(invocation->args, "owner"));
}

static void next_render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	g_string_append_printf(out, "%s\n  %s\n", json_get_string(result, "message"),
	                       json_get_string(result, "command"));
}

static bool check_signoff_options(const json_t *args, GError **error)
{
	static const struct {
		const char *option, *gate;
		bool required;
	} OPTIONS[] = {
		{ "verdict", GATE_REVIEW, true }, { "finding", GATE_REVIEW },    { "score", GATE_VISUAL, true },
		{ "difference", GATE_VISUAL },    { "suggestion", GATE_VISUAL },
	};
	const char *gate = json_get_string(args, "gate");
	for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++) {
		bool given = json_object_get(args, OPTIONS[i].option), belongs = text_equal(gate, OPTIONS[i].gate);
		if (given && !belongs)
			return fail(error, EXIT_USAGE, "conflicting-options", "--%s is for --gate %s. Leave it out.",
			            OPTIONS[i].option, OPTIONS[i].gate);
		if (!given && belongs && OPTIONS[i].required)
			return fail(error, EXIT_USAGE, "missing-option", "--gate %s needs --%s. Add it.", gate,
			            OPTIONS[i].option);
	}
	if (json_get_integer(args, "score") <= MAX_SCORE)
		return true;
	return fail(error, EXIT_USAGE, "bad-value", "--score is out of range. Give a whole number from 0 to 100.");
}

static GStrv findings_of(const json_t *args)
{
	static const char *const KINDS[][2] = { { "finding", "" },
		                                { "difference", "Difference: " },
		                                { "suggestion", "Suggestion: " } };
	GStrv findings = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
		g_auto(GStrv) given = json_to_strings(json_object_get(args, KINDS[i][0]));
		EACH_STRING (text, given) {
			g_autofree char *finding = g_strconcat(KINDS[i][1], text, NULL);
			strings_add(&findings, finding);
		}
	}
	return findings;
}

static bool sign(Goal *goal, const json_t *args, const Task *task, GError **error)
{
	const char *gate = json_get_string(args, "gate"), *by = json_get_string(args, "by");
	g_auto(GStrv) findings = findings_of(args);
	Role role = event_role_of_gate(gate);
	if (role != ROLE_NONE) {
		AttemptReport report = { DRIVER_STEPS, role, task, .by = by, .findings = findings };
		report.approve = text_equal(json_get_string(args, "verdict"), "approve");
		return attempt_end(&goal->transition, &report, error);
	}
	Signoff score = { gate, by, task, .score = json_get_integer(args, "score"), .findings = findings };
	if (goal_caller_is_agent())
		return fail(error, EXIT_REFUSED, "for-people",
		            "the visual score is a person's, and an agent cannot give it. Finish and exit; the goal "
		            "then waits for the score.");
	return gates_signoff(&goal->transition, &score, error);
}

static json_t *signoff_change(Goal *goal, Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	const char *gate = json_get_string(args, "gate");
	const Task *task = NULL;
	if (!check_signoff_options(args, error) || !change_find_task(goal, invocation, &task, error) ||
	    !sign(goal, args, task, error))
		return NULL;
	bool rejected = text_equal(goal->state->gates.rejected, gate);
	json_t *answer = rejected
	                         ? change_answer("The %s gate is not met, and the work goes back to fixing.", gate)
	                         : change_answer("The %s gate is signed off by %s.", gate, json_get_string(args, "by"));
	json_set_text(answer, "gate", gate);
	json_object_set_new(answer, "approved", json_boolean(!rejected));
	return answer;
}

CHANGE_COMMAND(signoff, CHANGE_LOOKS | CHANGE_NEEDS_NO_RUNNER)

static json_t *phase_change(Goal *goal, Invocation *invocation, GError **error)
{
	const State *state = goal->state;
	if (!lifecycle_set_phase(&goal->transition, json_get_string(invocation->args, "phase"), error))
		return NULL;
	json_t *answer = change_answer("The phase is %s.", PHASE_NAMES[state->phase]);
	json_set_text(answer, "phase", PHASE_NAMES[state->phase]);
	if (state->phase_normalized_from)
		json_set_text(answer, "phase_normalized_from", state->phase_normalized_from);
	return answer;
}
CHANGE_COMMAND(phase, 0)

static json_t *outcome_answer(Outcome outcome, const char *reason)
{
	json_t *answer = change_answer("%s: %s", OUTCOME_NAMES[outcome], reason);
	json_set_text(answer, "outcome", OUTCOME_NAMES[outcome]);
	json_set_text(answer, "reason", reason);
	return answer;
}

static json_t *decide_change(Goal *goal, Invocation *invocation, GError **error)
{
	Outcome outcome = OUTCOME_RUNNING;
	g_autofree char *reason = NULL;
	if (!goal->runner_alive && !list_steps_take_due(goal, error))
		return NULL;
	if (!goal->runner_alive && !commits_make_due(goal, error))
		return NULL;
	if (!goal_decide(goal, &outcome, &reason, error))
		return NULL;
	invocation->exit_status = (int)goal_exit_status(outcome);
	return outcome_answer(outcome, reason);
}
CHANGE_COMMAND(decide, CHANGE_LOOKS)

static json_t *cancel_change(Goal *goal, Invocation *invocation, GError **error)
{
	const char *reason = json_get_string(invocation->args, "reason");
	bool again = goal->state->outcome == OUTCOME_CANCELLED;
	if (!again && !goal_cancel(goal, reason ? reason : "a person cancelled it", "cancel", error))
		return NULL;
	return outcome_answer(OUTCOME_CANCELLED, goal->state->reason);
}
CHANGE_COMMAND(cancel, 0)

static const Param NEXT[] = {
	{ "owner", PARAM_TEXT, 0, "NAME", "Who a claim would be for (default: worker)" },
	{ 0 },
};

static const Param SIGNOFF[] = {
	{ "gate", PARAM_TEXT, PARAM_REQUIRED, "GATE", "The gate",
	  (const char *const[]){ GATE_REVIEW, GATE_CLEANUP, GATE_VISUAL, NULL } },
	{ "by", PARAM_TEXT, PARAM_REQUIRED, "WHO", "Who signs; a reviewer has owned no task" },
	{ "task", PARAM_TEXT, 0, "ID",
	  "The task that is judged (default: the one that waits, else the last verified)" },
	{ "verdict", PARAM_TEXT, 0, "VERDICT", "Of a review", (const char *const[]){ "approve", "reject", NULL } },
	{ "finding", PARAM_TEXT, PARAM_REPEATED, "TEXT", "What a review found" },
	{ "score", PARAM_COUNT, PARAM_MAY_BE_ZERO, "N", "The visual score, from 0 to 100" },
	{ "difference", PARAM_TEXT, PARAM_REPEATED, "TEXT", "How the look differs from what is wanted" },
	{ "suggestion", PARAM_TEXT, PARAM_REPEATED, "TEXT", "What would bring it closer" },
	{ 0 },
};

static const Param PHASE[] = {
	{ "phase", PARAM_TEXT, PARAM_REQUIRED | PARAM_POSITIONAL, "NAME", "starting, executing, verifying or fixing" },
	{ 0 },
};

static const Param CANCEL[] = {
	{ "reason", PARAM_TEXT, 0, "TEXT", "Why" },
	{ 0 },
};

const Command LIFECYCLE_COMMANDS[] = {
	{ "next",
	  SECTION_KERNEL,
	  COMMAND_ON_GOAL | COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	  "Say the one thing to do now, with its exact command",
	  NULL,
	  { NEXT },
	  next_run,
	  next_render },
	{ "signoff",
	  SECTION_KERNEL,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Meet or fail a review, cleanup or visual gate",
	  "A review and a visual score are bound to the present tree. A rejection, or a score below the threshold, "
	  "reopens the task with the findings.",
	  { SIGNOFF },
	  signoff_run,
	  change_render },
	{ "phase",
	  SECTION_KERNEL,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Set the goal's phase",
	  "Only an outcome sets a final phase.",
	  { PHASE },
	  phase_run },
	{ "decide",
	  SECTION_KERNEL,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Compute the outcome, and store it",
	  "Exit 0: succeeded. 1: still running. 10: exhausted. 11: blocked. 12: cancelled.",
	  { NULL },
	  decide_run,
	  change_render },
	{ "cancel",
	  SECTION_RUN,
	  COMMAND_ON_GOAL | COMMAND_FOR_PEOPLE,
	  "End the goal at once",
	  "Its checks and agents are stopped. The work in the tree stays.",
	  { CANCEL },
	  cancel_run },
	{ 0 },
};
