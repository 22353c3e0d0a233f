#include "front/help.h"

#include "base/assets.h"
#include "base/text.h"
#include "front/catalog.h"
#include "front/value.h"

enum {
	HELP_WIDTH = 80,
	COMMAND_COLUMN = 18,
	OPTION_COLUMN = 28,
	MAX_UNGROUPED_OPTIONS = 30,
};

static size_t column_of(const GString *out)
{
	const char *newline = strrchr(out->str, '\n');
	return strlen(newline ? newline + 1 : out->str);
}

/* Fills lines from the column `indent` on. A line that begins with a blank is an example, and stays whole. */
static void append_wrapped(GString *out, const char *text, size_t indent)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	EACH_STRING (line, lines) {
		g_auto(GStrv) words = g_strsplit(line, " ", *line == ' ' ? 1 : -1);
		EACH_STRING (word, words) {
			size_t column = column_of(out);
			if (column > indent && column + 1 + strlen(word) > HELP_WIDTH) {
				g_string_append_c(out, '\n');
				column = 0;
			}
			g_string_append_printf(out, "%*s%s", column > indent ? 1 : (int)(indent - column), "", word);
		}
		g_string_append_c(out, '\n');
	}
}

static void append_entry(GString *out, const char *term, const char *meaning, size_t column)
{
	g_string_append_printf(out, "  %s%s", term, 2 + strlen(term) + 2 > column ? "\n" : "");
	append_wrapped(out, meaning, column);
}

char *help_spelling(const Param *param)
{
	if (!param_is_named(param))
		return g_strconcat(param->flags & PARAM_AFTER_DASHES ? "-- " : "", param->placeholder,
		                   value_is_list(param) ? "..." : "", NULL);
	GString *out = g_string_new(NULL);
	if (param->letter)
		g_string_append_printf(out, "-%c, ", param->letter);
	g_string_append_printf(out, "--%s", param->name);
	if (param->placeholder)
		g_string_append_printf(out, " %s", param->placeholder);
	return g_string_free(out, false);
}

/* In brackets, which it shares with a remark just before it. */
static void append_remark(GString *out, const char *remark)
{
	bool joins = g_str_has_suffix(out->str, ")");
	if (joins)
		g_string_truncate(out, out->len - 1);
	g_string_append_printf(out, joins ? "; %s)" : " (%s)", remark);
}

char *help_explanation(const Param *param)
{
	GString *out = g_string_new(param->help);
	g_autofree char *choices = param_choices(param);
	if (choices)
		append_remark(out, choices);
	if (value_is_list(param) && param_is_named(param))
		append_remark(out, "repeatable");
	return g_string_free(out, false);
}

static void append_to_synopsis(GString *out, const Param *param)
{
	g_autofree char *spelling = help_spelling(param);
	g_string_append_printf(out, param->flags & PARAM_REQUIRED ? "%s " : "[%s] ", spelling);
}

char *help_synopsis(const Command *command)
{
	g_autoptr(GPtrArray) params = catalog_params(command);
	GString *out = g_string_new(NULL);
	EACH (const Param, param, params)
		if (param->flags & (PARAM_REQUIRED | PARAM_POSITIONAL))
			append_to_synopsis(out, param);
	g_string_append(out, "[OPTIONS] ");
	EACH (const Param, param, params)
		if (param->flags & PARAM_AFTER_DASHES)
			append_to_synopsis(out, param);
	return g_strchomp(g_string_free(out, false));
}

static void append_options(GString *out, const GPtrArray *params)
{
	EACH (const Param, param, params) {
		g_autofree char *spelling = help_spelling(param);
		g_autofree char *explanation = help_explanation(param);
		append_entry(out, spelling, explanation, OPTION_COLUMN);
	}
}

static bool is_common(const Param *param)
{
	return param->flags & (PARAM_COMMON | PARAM_POSITIONAL);
}

/* What most people need comes first, and is not repeated under its topic. */
static void append_by_topic(GString *out, const Command *command, const GPtrArray *params)
{
	static const char *const headings[] = {
		[TOPIC_GOAL] = "The goal",         [TOPIC_CHECKS] = "Checks",
		[TOPIC_SCOPE] = "What may change", [TOPIC_GATES] = "Reviews and further proof",
		[TOPIC_LIMITS] = "Limits",         [TOPIC_AGENT] = "Agents",
		[TOPIC_RUNNING] = "Running it",    [TOPIC_OTHER] = "Other options",
	};
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	EACH (const Param, param, params)
		if (is_common(param))
			g_ptr_array_add(chosen, (void *)param);
	g_string_append(out, "What most people need:\n");
	append_options(out, chosen);

	for (ParamTopic topic = TOPIC_GOAL; topic <= TOPIC_OTHER; topic++) {
		g_ptr_array_set_size(chosen, 0);
		EACH (const Param, param, params)
			if (!is_common(param) && catalog_topic(command, param) == topic)
				g_ptr_array_add(chosen, (void *)param);
		if (chosen->len > 0)
			g_string_append_printf(out, "\n%s:\n", headings[topic]);
		append_options(out, chosen);
	}
}

static char *explain_command(const Command *command)
{
	GString *out = g_string_new(NULL);
	g_autofree char *synopsis = help_synopsis(command);
	g_string_append_printf(out, "Usage: raphael %s", command->name);
	append_wrapped(out, synopsis, strlen("Usage: "));
	g_autofree char *summary = g_strconcat("\n", command->summary, ".\n", NULL);
	append_wrapped(out, summary, 0);
	if (command->description) {
		append_wrapped(out, command->description, 0);
		g_string_append_c(out, '\n');
	}
	g_autoptr(GPtrArray) params = catalog_options(command);
	if (params->len <= MAX_UNGROUPED_OPTIONS)
		append_options(out, params);
	else
		append_by_topic(out, command, params);
	return g_string_free(out, false);
}

static char *list_commands(void)
{
	g_autoptr(GPtrArray) commands = catalog_commands();
	g_autoptr(GString) list = g_string_new(NULL);
	const Command *previous = NULL;
	EACH (const Command, command, commands) {
		if (!previous || previous->section != command->section)
			g_string_append_printf(list, "\n%s:\n", catalog_section_title(command->section));
		append_entry(list, command->name, command->summary, COMMAND_COLUMN);
		previous = command;
	}
	json_auto_t *values = json_pack("{ss}", "commands", list->str);
	return asset_render("assets/help/overview.txt", values);
}

json_t *help_run(Invocation *invocation, GError **error)
{
	const char *name = json_get_string(invocation->args, "command");
	const Command *command = name ? catalog_find(name, error) : NULL;
	if (name && !command)
		return NULL;
	g_autofree char *text = command ? explain_command(command) : list_commands();
	return json_pack("{ss}", "message", text);
}

json_t *version_run(G_GNUC_UNUSED Invocation *invocation, G_GNUC_UNUSED GError **error)
{
	return json_pack("{ss ss}", "version", RAPHAEL_VERSION, "message", "raphael " RAPHAEL_VERSION);
}
