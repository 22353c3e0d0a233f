#include "steps/plan.h"

#include "base/signals.h"
#include "base/text.h"
#include "core/lifecycle.h"
#include "prompt/prompt.h"
#include "steps/baseline.h"
#include "steps/call.h"

enum {
	TRIES = 2,
	SHOWN_BYTES = 100,
};

/* `contract` with the tasks of the answer; or NULL, and in `*fault` why the plan is refused. */
static Contract *plan_read(const Contract *contract, const char *answer, bool changed_tree,
                           const BaselineFacts *baseline, char **fault)
{
	json_auto_t *plan = agent_message_object(answer, "tasks");
	g_autoptr(GError) refusal = NULL;
	Contract *planned = plan && !changed_tree ? intake_apply_plan(contract, plan, baseline, &refusal) : NULL;
	if (!planned)
		text_set(fault, changed_tree ? "the tree changed during the planning"
		                : refusal    ? refusal->message
		                             : "it did not end with a JSON object that has \"tasks\"");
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
	observer->say(text->str, observer->data);
}

bool plan_take(Goal *goal, const char *answer, bool changed_tree, char **fault, GError **error)
{
	g_auto(GStrv) failing = NULL;
	EACH (Predicate, predicate, goal->state->contract->predicates)
		if (state_predicate(goal->state, predicate)->evidence.status != EVIDENCE_PASSED)
			strings_add(&failing, predicate->id);
	g_autoptr(Contract) planned =
	        plan_read(goal->state->contract, answer, changed_tree, &(BaselineFacts){ failing }, fault);
	if (!planned)
		return true;
	lifecycle_plan(&goal->transition, planned);
	plan_announce(planned, &goal->observer);
	return baseline_write_prd(goal, error) && goal_look(goal, TREE_CACHED, error);
}

static char *ask(const CallSpec *spec, GError **error)
{
	g_autoptr(LiveCall) call = call_start(spec, error);
	if (!call)
		return NULL;
	for (Child *child = call_child(call); !child_result(child); call_tick(call)) {
		child_poll(&child, 1, AGENT_TICK_MS);
		if (signals_caught())
			child_stop(child);
	}
	const AgentResult *result = call_finish(call);
	if (signals_caught())
		error_set(error, EXIT_REFUSED, "interrupted", "the planner was interrupted.");
	else if (result->fault || result->failed_at_start)
		error_set(error, EXIT_REFUSED, "agent-failed", "%s could not plan: %s. Try again once it works.",
		          agent_name(spec->agent), result->cause);
	else
		return g_strdup(result->message);
	return NULL;
}

static Contract *ask_until_valid(const Contract *contract, CallSpec spec, const BaselineFacts *baseline, GError **error)
{
	g_autofree char *fault = NULL;
	for (spec.number = 1; spec.number <= TRIES; spec.number++) {
		g_autofree char *prompt = prompt_for_planner(contract, spec.cwd, NULL, fault);
		spec.prompt = prompt;
		g_autofree char *before = tree_fingerprint(spec.cwd, error);
		g_autofree char *answer = before ? ask(&spec, error) : NULL;
		g_autofree char *after = answer ? tree_fingerprint(spec.cwd, error) : NULL;
		Contract *planned =
		        after ? plan_read(contract, answer, !text_equal(before, after), baseline, &fault) : NULL;
		if (planned || !after)
			return planned;
	}
	error_set(error, EXIT_REFUSED, "invalid-plan",
	          "the planner failed twice: %s\nLeave out --plan, or write the tasks yourself.", fault);
	return NULL;
}

Contract *plan_without_goal(const Contract *contract, const char *root, const BaselineFacts *baseline,
                            const RunOptions *options, GError **error)
{
	g_autofree char *folder = g_dir_make_tmp("raphael-plan-XXXXXX", error);
	if (!folder)
		return NULL;
	CallSpec spec = { .folder = folder,
		          .iteration = 1,
		          .role = ROLE_PLANNER,
		          .agent = options->worker,
		          .cwd = root,
		          .timeout_ms = options->timeout_ms,
		          .idle_timeout_ms = options->idle_timeout_ms,
		          .budget_micros = contract->limits.max_cost_micros };
	Contract *planned =
	        call_prepare_folder(folder, error) ? ask_until_valid(contract, spec, baseline, error) : NULL;
	folder_remove(folder);
	return planned;
}
