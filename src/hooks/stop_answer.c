#include "hooks/stop_answer.h"

#include "base/assets.h"
#include "base/text.h"
#include "core/session.h"
#include "goal/advice.h"
#include "prompt/prompt.h"

const char *reply_gate(const Step *step)
{
	return step->kind == STEP_REVIEW ? GATE_REVIEW : step->kind == STEP_APPROVE ? NULL : step->gate;
}

/* In a file, so that it reaches the Verifier as it is, and not as the author of the work retells it. */
static char *write_brief(Goal *goal, const Task *task, GError **error)
{
	g_autofree char *path = goal_path(goal, "review.md");
	g_autofree char *brief = prompt_for_verifier(goal, task, error);
	return brief && file_write(path, brief, strlen(brief), error) ? g_steal_pointer(&path) : NULL;
}

static char *gate_prompt(Goal *goal, const Step *step, int64_t *inbox_seq, GError **error)
{
	bool cleans = step->kind == STEP_CLEANUP;
	g_autofree char *part = cleans ? prompt_for_cleanup(goal) : write_brief(goal, step->task, error);
	if (!part)
		return NULL;
	g_autofree char *inbox = prompt_inbox(goal, step->task, inbox_seq);
	json_auto_t *values = json_object();
	json_set_text(values, cleans ? "cleanup" : "brief", part);
	json_set_text(values, "goal", goal->state->contract->goal_id);
	json_set_text(values, "task", step->task ? step->task->id : NULL);
	json_set_text(values, "inbox", inbox);
	return asset_render("assets/prompts/session-gate.md", values);
}

char *reply_prompt(Goal *goal, const Step *step, bool arrives, GError **error)
{
	bool is_work = !reply_gate(step);
	if (is_work && arrives && state_task(goal->state, step->task)->status != TASK_ACTIVE &&
	    !session_claim(&goal->transition, step->task, error))
		return NULL;
	int64_t inbox_seq = 0;
	char *prompt =
	        is_work ? prompt_for_worker(goal, step->task, &inbox_seq) : gate_prompt(goal, step, &inbox_seq, error);
	if (prompt && arrives)
		prompt_mark_read(goal, step->task, inbox_seq);
	return prompt;
}

char *reply_goal_summary(Goal *goal)
{
	const State *state = goal->state;
	json_auto_t *advice = advice_for_driver(goal, SESSION_OWNER);
	bool is_open = state->outcome == OUTCOME_RUNNING;
	g_autofree char *summary =
	        is_open ? g_strdup("is not finished")
	                : g_strdup_printf("ended as %s: %s", OUTCOME_NAMES[state->outcome], state->reason);
	g_autofree char *text = g_strdup_printf("RaphaelLoop: goal %s %s.\n%s\n  %s", state->contract->goal_id, summary,
	                                        json_get_string(advice, "message"), json_get_string(advice, "command"));
	return text_printable(text, -1);
}
