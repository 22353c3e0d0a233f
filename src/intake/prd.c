/* A contract for people to read. */
#include "base/text.h"
#include "intake/intake.h"

/* Markdown in a person's text may format it, but must open no HTML and fetch no picture. */
static void append_text(GString *out, const char *text, const char *indent)
{
	g_autofree char *printable = g_strstrip(text_printable(text, -1));
	g_string_append(out, indent);
	for (const char *at = printable; *at; at++) {
		if (*at == '<' || *at == '\\' || (*at == '!' && at[1] == '['))
			g_string_append_c(out, '\\');
		g_string_append_c(out, *at);
		if (*at == '\n')
			g_string_append(out, g_str_has_prefix(indent, "-") ? "  " : indent);
	}
	g_string_append_c(out, '\n');
}

static void append_code(GString *out, const char *text)
{
	g_autofree char *line = g_strdelimit(text_printable(text, -1), "\n", ' ');
	size_t longest = 0;
	for (const char *at = strchr(line, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
		longest = MAX(longest, strspn(at, "`"));
	g_autofree char *fence = g_strnfill(longest + 1, '`');
	const char *gap = longest ? " " : "";
	g_string_append_printf(out, "%s%s%s%s%s", fence, gap, line, gap, fence);
}

static void append_names(GString *out, const char *label, const json_t *names)
{
	for (size_t i = 0; i < json_array_size(names); i++) {
		g_string_append_printf(out, i ? ", " : "- %s: ", label);
		append_code(out, json_string_value(json_array_get(names, i)));
	}
	if (json_array_size(names))
		g_string_append_c(out, '\n');
}

static void append_task(GString *out, const Task *task, const json_t *source)
{
	g_string_append_printf(out, "\n### %zu. %s\n\n", task->index + 1, task->id);
	append_text(out, task->deliverable, "> ");
	g_string_append_c(out, '\n');
	append_names(out, "After", json_object_get(source, "depends_on"));
	append_names(out, "May change", json_object_get(source, "scope"));
	append_names(out, "Checked by", json_object_get(source, "predicate_ids"));
	if (*task->criteria)
		g_string_append(out, "\nAcceptance criteria:\n\n");
	EACH_STRING (criterion, task->criteria)
		append_text(out, criterion, "- ");
}

char *intake_prd_markdown(const Contract *contract)
{
	GString *out = g_string_new(NULL);
	g_string_append_printf(out, "# %s\n\nWhat this goal is to deliver. `raphael status` shows how far it is.\n\n",
	                       contract->goal_id);
	g_string_append(out, "## Objective\n\n");
	append_text(out, contract->objective, "> ");
	if (contract->list.context) {
		g_string_append(out, "\n## The plan\n\n");
		append_text(out, contract->list.context, "> ");
	}
	g_string_append_printf(out, "\n## Checks\n\n%s must pass.\n\n", contract->any_suffices ? "One" : "All");
	EACH (const Predicate, predicate, contract->predicates) {
		if (predicate->hidden) {
			g_string_append_printf(out, "- %s: not shown\n", predicate->id);
			continue;
		}
		g_autofree char *line = text_shell_line(predicate->command);
		g_string_append_printf(out, "- %s: ", predicate->id);
		append_code(out, line);
		g_string_append_c(out, '\n');
	}
	g_string_append(out, "\n## Scope\n\n");
	const json_t *scope = json_object_get(contract->canonical, "scope");
	append_names(out, "Allowed", json_object_get(scope, "allowed"));
	append_names(out, "Prohibited", json_object_get(scope, "prohibited"));
	append_names(out, "Frozen", json_object_get(scope, "frozen"));
	append_names(out, "Guarded", json_object_get(scope, "guarded"));
	g_string_append(out, "\n## Tasks\n");
	EACH (const Task, task, contract->tasks)
		append_task(out, task, json_array_get(json_object_get(contract->canonical, "tasks"), task->index));
	return g_string_free(out, false);
}
