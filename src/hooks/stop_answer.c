#include "hooks/stop_answer.h"

#include "base/text.h"
#include "core/holds.h"
#include "core/session.h"
#include "goal/advice.h"
#include "prompt/prompt.h"

char *stop_answer_prompt(Goal *goal, const Step *step, bool arrives, GError **error)
{
	bool is_work = step->kind == STEP_CLAIM || step->kind == STEP_WORK || step->kind == STEP_RESTORE;
	if (is_work && arrives && state_task(goal->state, step->task)->status != TASK_ACTIVE &&
	    !session_claim(&goal->transition, step->task, error))
		return NULL;
	int64_t inbox_seq = 0;
	char *prompt = is_work ? prompt_for_worker(goal, step->task, &inbox_seq)
	                       : prompt_for_session_gate(goal, step, &inbox_seq, error);
	if (prompt && arrives)
		holds_mark_read(&goal->transition, step->task, inbox_seq);
	return prompt;
}

char *stop_answer_summary(Goal *goal)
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
