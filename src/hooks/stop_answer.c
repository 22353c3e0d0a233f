#include "hooks/stop_answer.h"

#include "base/text.h"
#include "core/holds.h"
#include "core/session.h"
#include "goal/advice.h"
#include "prompt/prompt.h"

enum {
	CODEX_REASON_BYTES = 9500, /* of a longer one, it keeps only the first and the last 5,000 or so */
};

/* Puts the prompt into a file, and returns one that is short enough, or that at least begins by naming that file. */
static char *fit_for_codex(Goal *goal, const Task *task, const char *prompt, GError **error)
{
	g_autofree char *path = goal_path(goal, "prompt.md");
	if (!file_write(path, prompt, strlen(prompt), error))
		return NULL;
	if (task)
		return prompt_for_worker_in_short(goal, task, CODEX_REASON_BYTES, path);
	return g_strdup_printf("This may be cut short. First read the whole of it, in %s.\n\n%s", path, prompt);
}

char *stop_answer_prompt(Goal *goal, const Step *step, bool arrives, bool for_codex, GError **error)
{
	bool is_work = step_role(step) == ROLE_WORKER;
	if (is_work && arrives && state_task(goal->state, step->task)->status != TASK_ACTIVE &&
	    !session_claim(&goal->transition, step->task, error))
		return NULL;
	int64_t inbox_seq = 0;
	g_autofree char *prompt = is_work ? prompt_for_worker(goal, step->task, &inbox_seq)
	                                  : prompt_for_session_gate(goal, step, &inbox_seq, error);
	if (prompt && for_codex && strlen(prompt) > CODEX_REASON_BYTES) {
		g_autofree char *whole = g_steal_pointer(&prompt);
		prompt = fit_for_codex(goal, is_work ? step->task : NULL, whole, error);
	}
	if (prompt && arrives)
		holds_mark_read(&goal->transition, step->task, inbox_seq);
	return g_steal_pointer(&prompt);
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
