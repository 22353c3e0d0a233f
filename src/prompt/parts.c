#include "prompt/parts.h"

#include "base/assets.h"
#include "base/text.h"

#include <inttypes.h>

#define FRONT_MATTER_END "\n---\n"
#define SUB_AGENT_PARAGRAPH "\n\nAs a sub-agent"

/* 32 KiB, less the longest template. */
#define ROOM (28 * KIB)

enum {
	LEAST_USEFUL_BYTES = 16,
};

static char *role_instructions(const char *name)
{
	g_autofree char *path = g_strdup_printf("skills/raphael-loop/roles/%s.md", name);
	const char *body = strstr(asset_text(path), FRONT_MATTER_END) + strlen(FRONT_MATTER_END);
	const char *end = strstr(body, SUB_AGENT_PARAGRAPH);
	return end ? g_strndup(body, (size_t)(end - body)) : g_strdup(body);
}

Parts parts_begin(const Goal *goal, const char *role)
{
	return parts_for_contract(goal->state->contract, role);
}

Parts parts_for_contract(const Contract *contract, const char *role)
{
	Parts parts = { json_pack("{ss}", "objective", contract->objective), ROOM };
	g_autofree char *instructions = role ? role_instructions(role) : NULL;
	parts_add(&parts, "role", instructions, ROOM);
	return parts;
}

void parts_clear(Parts *parts)
{
	json_decref(parts->values);
}

void parts_shrink(Parts *parts, size_t room)
{
	g_autofree char *objective = g_strdup(json_get_string(parts->values, "objective"));
	parts->room = room;
	parts_add(parts, "objective", objective, room / 4);
}

void parts_add(Parts *parts, const char *key, const char *text, size_t max_bytes)
{
	if (text_is_empty(text) || parts->room < LEAST_USEFUL_BYTES)
		return;
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree char *kept = g_strchomp(text_clip(valid, MIN(max_bytes, parts->room)));
	parts->room -= strlen(kept);
	json_set_text(parts->values, key, kept);
}

void parts_add_paths(Parts *parts, const char *key, char *const *paths)
{
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	parts_add(parts, key, text_equal(named, ".") ? "the whole project" : named, 2 * KIB);
}

void parts_add_latest(Parts *parts, const char *key, char *const *lines, size_t max_bytes)
{
	g_autoptr(GString) list = g_string_new(NULL);
	for (size_t i = strings_count(lines); i-- > 0;) {
		g_autofree char *line = text_preview(lines[i], KIB);
		g_autofree char *bullet = g_strdup_printf("- %s\n", line);
		if (list->len + strlen(bullet) > MIN(max_bytes, parts->room))
			break;
		g_string_prepend(list, bullet);
	}
	parts_add(parts, key, list->str, max_bytes);
}

bool parts_task_repeats_objective(const Contract *contract, const Task *task)
{
	g_autofree char *beginning =
	        text_preview(contract->objective, MAX(strlen(task->deliverable), LEAST_USEFUL_BYTES));
	return text_equal(task->deliverable, beginning) || text_equal(task->deliverable, contract->objective);
}

void parts_add_task(Parts *parts, const Contract *contract, const Task *task, size_t max_bytes)
{
	g_autoptr(GString) text = g_string_new(NULL);
	if (task->tests_first)
		g_string_append(text, "\n\nThis task writes tests first. Its own new tests may fail, since later tasks "
		                      "write the code for them. No older test may break.");
	if (*task->criteria)
		g_string_append(text, "\n\nAcceptance criteria:");
	EACH_STRING (criterion, task->criteria)
		g_string_append_printf(text, "\n- %s", criterion);
	EACH (SideEffect, effect, task->side_effects)
		g_string_append_printf(text,
		                       "\n\nAn approved side effect, to happen only once (idempotency key %s): %s",
		                       effect->idempotency_key, effect->description);
	if (task->rollback_plan)
		g_string_append_printf(text, "\n\nTo roll back: %s", task->rollback_plan);
	bool repeats_objective = parts_task_repeats_objective(contract, task);
	const char *whole = repeats_objective ? "" : task->deliverable;
	/* A long text gives way to the criteria, down to half of the room. */
	g_autofree char *deliverable = text_clip(whole, max_bytes - MIN(text->len + LINE_MAX_BYTES, max_bytes / 2));
	g_string_prepend(text, deliverable);
	if (text->len > max_bytes || strlen(deliverable) < strlen(whole))
		g_string_prepend(text, "(This is cut. The whole task is in prd.md, beside the goal's state.json.)\n");
	json_set_text(parts->values, "task_id", task->id);
	json_set_text(parts->values, "is_whole_objective", repeats_objective ? "yes" : "");
	json_set_text(parts->values, "has_other_tasks", contract->tasks->len > 1 ? "yes" : "");
	parts_add(parts, "task", text->str + strspn(text->str, "\n"), max_bytes);
}

static void describe_check(GString *out, const Predicate *predicate)
{
	const Metric *metric = &predicate->metric;
	g_autofree char *command = text_shell_line(predicate->command);
	g_string_append_printf(out, "- %s: %s", predicate->id, command);
	if (predicate->cwd && !text_equal(predicate->cwd, "."))
		g_string_append_printf(out, " (in %s)", predicate->cwd);
	if (predicate->runs > 1)
		g_string_append_printf(out, " (%" PRId64 " of %" PRId64 " runs must pass)", predicate->required_passes,
		                       predicate->runs);
	if (metric->is_open_ended)
		g_string_append_printf(out, " (it has no target: make the figure matched by %s as %s as you can)",
		                       metric->pattern, metric->maximize ? "high" : "low");
	if (metric->has_target)
		g_string_append_printf(out, " (the figure matched by %s must be at %s %.15g)", metric->pattern,
		                       metric->maximize ? "least" : "most", (double)metric->target_micros / MICROS);
	g_autofree char *known = strings_summary(predicate->known_failures, SHOWN_PATHS);
	if (predicate->no_new_failures)
		g_string_append(out, " (the tests that failed before the goal may go on failing)");
	else if (*known)
		g_string_append_printf(out, " (these tests may go on failing: %s)", known);
	g_string_append_c(out, '\n');
}

void parts_add_checks(Parts *parts, const GPtrArray *predicates, size_t max_bytes)
{
	g_autoptr(GString) list = g_string_new(NULL);
	EACH (Predicate, predicate, predicates)
		if (!predicate->hidden)
			describe_check(list, predicate);
	parts_add(parts, "checks", list->str, max_bytes);
}

void parts_fence(GString *out, const char *text)
{
	g_autofree char *printable = g_strchomp(text_printable(text, -1));
	g_autoptr(GString) fence = g_string_new("```");
	for (const char *run = printable; (run = strstr(run, fence->str));)
		g_string_append_c(fence, '`');
	g_string_append_printf(out, "%s\n%s\n%s\n", fence->str, printable, fence->str);
}
