#include "prompt/prompt_session.h"

#include "base/assets.h"
#include "base/text.h"
#include "prompt/parts.h"

char *prompt_for_session(Goal *goal, const char *notes, const char *staffing)
{
	const State *state = goal->state;
	const Contract *contract = state->contract;
	g_auto(Parts) parts = parts_begin(goal, NULL);
	/* Codex takes all this as one argument, whose size the system bounds. prd.md has the whole. */
	g_autofree char *objective = text_clip(contract->objective, 16 * KIB);
	g_autofree char *prd = goal_path(goal, "prd.md");
	json_set_text(parts.values, "objective", objective);
	json_set_text(parts.values, "user_notes", notes);
	json_set_text(parts.values, "goal", contract->goal_id);
	json_set_text(parts.values, "prd", prd);
	json_set_text(parts.values, "staffing", staffing);
	json_set_text(parts.values, "nudge", SESSION_NUDGE);
	json_set_text(parts.values, "cleanup", contract->gates.cleanup ? "yes" : "");
	json_object_set_new(parts.values, "iterations",
	                    json_sprintf("%" G_GINT64_FORMAT, contract->limits.max_iterations));
	parts_add_checks(&parts, contract->predicates, 4 * KIB);
	parts_add_paths(&parts, "allowed", contract->scope.allowed);
	parts_add_paths(&parts, "prohibited", contract->scope.prohibited);
	parts_add_paths(&parts, "frozen", contract->scope.frozen);
	parts_add_paths(&parts, "guarded", contract->scope.guarded);
	parts_add_latest(&parts, "notes", state->notes, 4 * KIB);
	return asset_render("assets/prompts/session.md", parts.values);
}

char *prompt_for_session_start(Goal *goal, Planning planning)
{
	const State *state = goal->state;
	g_auto(Step) step = goal_next(goal);
	bool has_work = step.kind == STEP_CLAIM || step.kind == STEP_WORK;
	g_autofree char *task = NULL;
	if (has_work && parts_task_repeats_objective(state->contract, step.task))
		task = g_strdup("the whole objective.");
	else if (has_work)
		task = text_preview(step.task->deliverable, LINE_MAX_BYTES);
	json_auto_t *values = json_pack("{ss ss}", "goal", state->contract->goal_id, "verb",
	                                state->iterations ? "Go on with" : "Begin");
	json_set_text(values, "task", task ? task : "");
	json_set_text(values, "task_id", has_work ? step.task->id : "");
	json_set_text(values, "other_step", has_work ? "" : "yes");
	json_set_text(values, "interview", planning == PLANNING_INTERVIEW ? "yes" : "");
	return g_strchomp(
	        asset_render(planning ? "assets/prompts/session-plan.md" : "assets/prompts/session-start.md", values));
}
