#include "prompt/recall.h"

#include "base/assets.h"
#include "base/clock.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/session.h"
#include "goal/advice.h"

#include <inttypes.h>

enum {
	OBJECTIVE_MAX_BYTES = 4096, /* hosts cut a hook's context at some ten thousand characters */
	NAMED_TASKS = 30,
	QUOTED_NOTES = 5,
};

static char *verified_tasks(const State *state)
{
	g_auto(GStrv) ids = NULL;
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->status == TASK_VERIFIED)
			strings_add(&ids, task->id);
	g_autofree char *named = strings_summary(ids, NAMED_TASKS);
	return g_strdup_printf("%zu of %u%s%s", strings_count(ids), state->contract->tasks->len, ids ? ": " : "",
	                       named);
}

static char *budget_used(const State *state, const Facts *facts)
{
	const Limits *limits = &state->contract->limits;
	GString *text = g_string_new(NULL);
	g_string_printf(text, "%" PRId64 " of %" PRId64 " iterations, %" PRId64 " of %" PRId64 " stalls",
	                state->iterations, budget_iteration_limit(state), state->stalls, limits->max_stalls);
	if (limits->max_tokens)
		g_string_append_printf(text, ", %" PRId64 " of %" PRId64 " tokens", state->usage.tokens,
		                       limits->max_tokens);
	if (limits->max_ms || limits->deadline_ms) {
		g_autofree char *left = clock_format_duration(budget_time_left_ms(state, facts));
		g_string_append_printf(text, "; %s left", left);
	}
	return g_string_free(text, false);
}

static char *latest_notes(const State *state)
{
	GString *text = g_string_new(NULL);
	size_t count = strings_count(state->notes);
	for (size_t i = count - MIN(count, QUOTED_NOTES); i < count; i++) {
		g_autofree char *note = text_preview(state->notes[i], LINE_MAX_BYTES);
		g_string_append_printf(text, "- %s\n", note);
	}
	return g_string_free(text, false);
}

char *recall_goal(Goal *goal)
{
	const State *state = goal->state;
	json_auto_t *values = advice_for_driver(goal, SESSION_OWNER);
	g_autofree char *objective = text_clip(state->contract->objective, OBJECTIVE_MAX_BYTES);
	g_autofree char *verified = verified_tasks(state), *budget = budget_used(state, &goal->transition.facts);
	g_autofree char *notes = latest_notes(state);
	json_set_text(values, "goal", state->contract->goal_id);
	json_set_text(values, "objective", objective);
	json_set_text(values, "phase", PHASE_NAMES[state->phase]);
	json_set_text(values, "verified", verified);
	json_set_text(values, "budget", budget);
	json_set_text(values, "notes", notes);
	return asset_render("assets/prompts/recall.md", values);
}
