#include "base/assets.h"
#include "base/text.h"
#include "prompt/parts.h"
#include "prompt/prompt.h"

#include <inttypes.h>

#define PART_MAX_BYTES (6 * KIB)

static void add_tasks(Parts *parts, const Contract *contract)
{
	if (contract->tasks->len == 1 && parts_task_repeats_objective(contract, contract->tasks->pdata[0]))
		return;
	g_autoptr(GString) lines = g_string_new(NULL);
	EACH (const Task, task, contract->tasks) {
		g_autofree char *shown = text_preview(task->deliverable, LINE_MAX_BYTES);
		g_string_append_printf(lines, "- %s: %s\n", task->id, shown);
	}
	parts_add(parts, "tasks", lines->str, PART_MAX_BYTES);
}

char *prompt_for_planner(const Contract *contract, const char *root, const char *failures, const char *fault)
{
	g_auto(Parts) parts = parts_for_contract(contract, "planner");
	const Predicate *first_check = contract->predicates->pdata[0];
	json_set_text(parts.values, "root", root);
	json_set_text(parts.values, "first_check", first_check->id);
	json_set_text(parts.values, "may_propose", contract->any_suffices ? "" : "yes");
	json_object_set_new(parts.values, "iterations", json_sprintf("%" PRId64, contract->limits.max_iterations));
	parts_add_paths(&parts, "allowed", contract->scope.allowed);
	parts_add_paths(&parts, "prohibited", contract->scope.prohibited);
	parts_add_paths(&parts, "frozen", contract->scope.frozen);
	parts_add_paths(&parts, "guarded", contract->scope.guarded);
	parts_add_checks(&parts, contract->predicates, PART_MAX_BYTES);
	parts_add(&parts, "fault", fault, PART_MAX_BYTES);
	add_tasks(&parts, contract);
	parts_add(&parts, "failures", failures, PART_MAX_BYTES);
	return asset_render("assets/prompts/planner.md", parts.values);
}
