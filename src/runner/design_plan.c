#include "runner/design_plan.h"

#include "base/file.h"
#include "base/signals.h"
#include "base/text.h"
#include "prompt/prompt.h"
#include "steps/call.h"
#include "steps/plan.h"

enum {
	TRIES = 2,
};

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
		if (!after)
			return NULL;
		if (!text_equal(before, after)) {
			text_set(&fault, "the tree changed during the planning");
			continue;
		}
		Contract *planned = plan_read(contract, answer, baseline, &fault);
		if (planned)
			return planned;
	}
	error_set(error, EXIT_REFUSED, "invalid-plan",
	          "the planner failed twice: %s\nLeave out --plan, or write the tasks yourself.", fault);
	return NULL;
}

Contract *design_plan(const Contract *contract, const char *root, const BaselineFacts *baseline,
                      const RunnerSetup *setup, GError **error)
{
	g_autofree char *folder = g_dir_make_tmp("raphael-plan-XXXXXX", error);
	if (!folder)
		return NULL;
	CallSpec spec = { .folder = folder,
		          .iteration = 1,
		          .role = ROLE_PLANNER,
		          .agent = setup->worker,
		          .cwd = root,
		          .timeout_ms = setup->timeout_ms,
		          .idle_timeout_ms = setup->idle_timeout_ms,
		          .budget_micros = contract->limits.max_cost_micros };
	Contract *planned =
	        call_prepare_folder(folder, error) ? ask_until_valid(contract, spec, baseline, error) : NULL;
	folder_remove(folder);
	return planned;
}
