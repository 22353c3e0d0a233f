#include "prompt/list_parts.h"

#include "base/text.h"
#include "core/tests_first.h"

enum {
	PLAN_BYTES = 13 * 1024,
	LEAST_PLAN_BYTES = 2 * 1024,
	TITLE_BYTES = 140,
	SUMMARY_BYTES = 300,
};

void parts_add_plan(Parts *parts, const Contract *contract, size_t spare_bytes)
{
	const char *context = contract->list.context;
	if (!context)
		return;
	size_t max_bytes = CLAMP(parts->room - MIN(parts->room, spare_bytes), LEAST_PLAN_BYTES, PLAN_BYTES);
	g_autoptr(GString) text = g_string_new(NULL);
	if (strlen(context) > max_bytes)
		g_string_printf(text, "(This is cut. The rest is in %s.)\n\n",
		                contract->list.path ? contract->list.path : "prd.md, beside the goal's state.json");
	g_autofree char *kept = text_clip(context, max_bytes - MIN(max_bytes / 2, text->len + LINE_MAX_BYTES));
	parts_fence(text, kept);
	parts_add(parts, "plan", text->str, max_bytes);
}

void parts_add_finished(Parts *parts, const Goal *goal)
{
	const State *state = goal->state;
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	EACH (const Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		if (task_state->status != TASK_VERIFIED)
			continue;
		g_autofree char *first_line = g_strndup(task->deliverable, strcspn(task->deliverable, "\n"));
		g_autofree char *title = text_preview(first_line, TITLE_BYTES);
		g_autofree char *said = text_preview(task_state->summary, SUMMARY_BYTES);
		g_autofree char *line = g_strdup_printf("%s: %s%s%s", task->id, title, *said ? " | " : "", said);
		g_strv_builder_add(builder, line);
	}
	g_auto(GStrv) lines = g_strv_builder_end(builder);
	parts_add_latest(parts, "finished", lines, 4 * KIB);
}

void parts_add_awaited_tests(Parts *parts, const State *state, const Task *task)
{
	g_autoptr(GString) text = g_string_new(NULL);
	EACH (const Predicate, predicate, task->predicates) {
		const CheckAtCheckpoint *checkpoint = &state_predicate(state, predicate)->checkpoint;
		g_autofree char *named = strings_summary(checkpoint->failing.names, SHOWN_PATHS);
		g_autofree char *shown = text_preview(named, KIB);
		if (checkpoint->awaits_code)
			g_string_append_printf(text, "- %s: %s\n", predicate->id,
			                       *shown ? shown : "its output names no test");
	}
	parts_add(parts, "awaited", text->str, 2 * KIB);
	json_set_text(parts->values, tests_first_may_wait(state) ? "may_wait" : "is_last", "yes");
}
