#include "base/assets.h"
#include "base/text.h"
#include "intake/intake.h"

enum {
	MAX_PART_BYTES = 6 * 1024,
	MAX_LINE_BYTES = 300,
	MAX_NAMED_PATHS = 30,
};

static void set_part(json_t *values, const char *key, const char *text)
{
	g_autofree char *clipped = text_clip(text ? text : "", MAX_PART_BYTES);
	json_set_text(values, key, clipped);
}

static void set_paths(json_t *values, const char *key, char *const *paths)
{
	g_autofree char *summary = *paths ? strings_summary(paths, MAX_NAMED_PATHS) : NULL;
	set_part(values, key, summary);
}

static void set_checks(json_t *values, const Contract *contract)
{
	g_autoptr(GString) lines = g_string_new(NULL);
	EACH (const Predicate, predicate, contract->predicates) {
		g_autofree char *command = text_shell_line(predicate->command);
		g_autofree char *shown = text_preview(command, MAX_LINE_BYTES);
		g_string_append_printf(lines, "- %s: %s (in %s)\n", predicate->id, shown, predicate->cwd);
	}
	set_part(values, "checks", lines->str);
	json_set_text(values, "first_check", ((const Predicate *)contract->predicates->pdata[0])->id);
}

static void set_tasks(json_t *values, const Contract *contract)
{
	g_autoptr(GString) lines = g_string_new(NULL);
	EACH (const Task, task, contract->tasks) {
		g_autofree char *shown = text_preview(task->deliverable, MAX_LINE_BYTES);
		g_string_append_printf(lines, "- %s: %s\n", task->id, shown);
	}
	bool only_repeats_objective = contract->tasks->len == 1 && contract_task(contract, "main");
	set_part(values, "tasks", only_repeats_objective ? NULL : lines->str);
}

static void set_failures(json_t *values, const char *failures)
{
	g_autofree char *printable = g_strchomp(text_printable(failures ? failures : "", -1));
	g_autoptr(GString) indented = g_string_new(printable);
	g_string_replace(indented, "\n", "\n    ", 0);
	set_part(values, "failures", *printable ? g_string_prepend(indented, "    ")->str : NULL);
}

char *intake_plan_prompt(const Contract *contract, const char *root, const char *role_text, const char *failures,
                         const char *fault)
{
	json_auto_t *values =
	        json_pack("{so so so ss}", "role", json_text(role_text), "objective", json_text(contract->objective),
	                  "root", json_text(root), "may_propose", contract->any_suffices ? "" : "yes");
	json_object_set_new(values, "iterations", json_sprintf("%" G_GINT64_FORMAT, contract->limits.max_iterations));
	set_paths(values, "allowed", contract->scope.allowed);
	set_paths(values, "prohibited", contract->scope.prohibited);
	set_paths(values, "frozen", contract->scope.frozen);
	set_checks(values, contract);
	set_tasks(values, contract);
	set_failures(values, failures);
	set_part(values, "fault", fault);
	return asset_render("assets/prompts/planner.md", values);
}
