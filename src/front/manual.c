#include "front/manual.h"

#include "base/assets.h"
#include "front/catalog.h"
#include "front/help.h"

/* Appends a request, and then text that roff takes for nothing but text. A line with a blank first is an example. */
static void append_roff(GString *out, const char *request, const char *text)
{
	g_autoptr(GString) escaped = g_string_new(text);
	g_string_replace(escaped, "\\", "\\e", 0);
	g_string_replace(escaped, "-", "\\-", 0);
	g_string_replace(escaped, "'", "\\(aq", 0);
	g_string_replace(escaped, "`", "\\(ga", 0);
	g_string_replace(escaped, "\n", "\n.br\n\\&", 0);
	g_string_append_printf(out, "%s\n\\&%s\n", request, escaped->str);
}

static void append_params(GString *out, const Command *command)
{
	g_autoptr(GPtrArray) params = catalog_params(command);
	EACH (const Param, param, params) {
		g_autofree char *spelling = help_spelling(param);
		g_autofree char *explanation = help_explanation(param);
		append_roff(out, ".TP\n.B", spelling);
		append_roff(out, ".", explanation);
	}
}

static void append_command(GString *out, const Command *command)
{
	g_autofree char *synopsis = help_synopsis(command);
	g_autofree char *usage = g_strdup_printf("raphael %s %s", command->name, synopsis);
	g_autofree char *summary = g_strconcat(command->summary, ".", NULL);
	append_roff(out, ".SS", usage);
	append_roff(out, ".", summary);
	if (command->description)
		append_roff(out, ".PP", command->description);
	append_params(out, command);
}

json_t *manual_run(G_GNUC_UNUSED Invocation *invocation, G_GNUC_UNUSED GError **error)
{
	g_autoptr(GPtrArray) commands = catalog_commands();
	g_autoptr(GString) body = g_string_new(NULL);
	const Command *previous = NULL;
	EACH (const Command, command, commands) {
		if (!previous || previous->section != command->section) {
			g_autofree char *title = g_ascii_strup(catalog_section_title(command->section), -1);
			append_roff(body, ".SH", title);
		}
		append_command(body, command);
		previous = command;
	}
	json_auto_t *values = json_pack("{ss ss}", "version", RAPHAEL_VERSION, "commands", g_strchomp(body->str));
	g_autofree char *page = asset_render("assets/help/raphael.1", values);
	return json_pack("{ss}", "message", page);
}
