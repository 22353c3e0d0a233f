#include "steps/plan.h"

#include "agents/agent.h"
#include "base/text.h"
#include "steps/baseline.h"

enum {
	SHOWN_BYTES = 100,
};

Contract *plan_read(const Contract *contract, const char *answer, const BaselineFacts *baseline, char **fault)
{
	json_auto_t *plan = agent_message_object(answer, "tasks");
	if (!plan) {
		text_set(fault, "it did not end with a JSON object that has \"tasks\"");
		return NULL;
	}
	g_autoptr(GError) refusal = NULL;
	Contract *planned = intake_apply_plan(contract, plan, baseline, &refusal);
	if (!planned)
		text_set(fault, refusal->message);
	return planned;
}

/* Tells the tasks, and each command of the model's that waits for a person's approval. */
static void plan_announce(const Contract *planned, const Observer *observer)
{
	g_autoptr(GString) text = g_string_new("the plan:");
	EACH (Task, task, planned->tasks) {
		g_autofree char *deliverable = text_preview(task->deliverable, SHOWN_BYTES);
		g_string_append_printf(text, "\n  task    %s: %s", task->id, deliverable);
	}
	EACH (Predicate, predicate, planned->predicates) {
		g_autofree char *command = text_shell_line(predicate->command);
		if (predicate->approval_gate)
			g_string_append_printf(text, "\n  check   %s: %s (only after `raphael approve --gate %s`)",
			                       predicate->id, command, predicate->approval_gate);
	}
	observer_say(observer, "%s", text->str);
}

bool plan_end(Goal *goal, Driver driver, int64_t attempt, const char *answer, GError **error)
{
	const State *state = goal->state;
	g_auto(GStrv) failing = NULL;
	EACH (Predicate, predicate, state->contract->predicates)
		if (state_predicate(state, predicate)->evidence.status != EVIDENCE_PASSED)
			strings_add(&failing, predicate->id);
	g_autofree char *fault = NULL;
	g_autofree char *masked = goal_mask(goal, answer);
	g_autoptr(Contract) planned = plan_read(state->contract, masked, &(BaselineFacts){ failing }, &fault);
	if (!planned && driver == DRIVER_STEPS)
		return fail(error, EXIT_USAGE, "invalid-plan", "the plan is refused: %s", fault);
	AttemptReport report = { driver, ROLE_PLANNER, .attempt = attempt, .text = fault, .plan = planned };
	report.ending = planned ? ATTEMPT_FINISHED : ATTEMPT_UNANSWERED;
	if (!attempt_end(&goal->transition, &report, error))
		return false;
	if (!state->planned)
		return true;
	plan_announce(state->contract, &goal->observer);
	return baseline_write_prd(goal, error) && goal_look(goal, TREE_CACHED, error);
}
