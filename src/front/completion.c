#include "front/completion.h"

#include "base/assets.h"
#include "base/record.h"
#include "base/text.h"
#include "front/catalog.h"
#include "front/value.h"

/* How a shell's script lists one command, and one of a command's parameters. */
typedef struct {
	void (*command)(GString *out, const Command *command);
	void (*param)(GString *out, const Command *command, const Param *param);
} Dialect;

static char *choice_words(const Param *param)
{
	return param->choices ? g_strjoinv(" ", (GStrv)param->choices) : g_strdup("");
}

static void append_quoted(GString *out, const char *before, const char *text)
{
	g_autofree char *quoted = g_shell_quote(text);
	g_string_append_printf(out, "%s%s", before, quoted);
}

static void bash_command(GString *out, const Command *command)
{
	g_string_append_printf(out, " %s", command->name);
}

static void bash_param(GString *out, const Command *command, const Param *param)
{
	g_autofree char *choices = choice_words(param);
	const char *value = param->type == PARAM_FLAG ? "flag" : param->type == PARAM_PATH ? "path" : "word";
	bool named = param_is_named(param);
	g_string_append_printf(out, "%s %s%s %s %s\n", command->name, named ? "--" : "", named ? param->name : ":",
	                       value, choices);
}

static void zsh_command(GString *out, const Command *command)
{
	g_autofree char *entry = g_strconcat(command->name, ":", command->summary, NULL);
	append_quoted(out, "\n\t", entry);
}

static char *zsh_specification(const Param *param)
{
	g_autoptr(GString) help = g_string_new(param->help);
	g_string_replace(help, "\\", "\\\\", 0);
	g_string_replace(help, "]", "\\]", 0);
	GString *out = g_string_new(value_is_list(param) ? "*" : "");
	if (param_is_named(param))
		g_string_append_printf(out, "--%s%s[%s]", param->name, param->type == PARAM_FLAG ? "" : "=", help->str);
	g_autofree char *choices = choice_words(param);
	if (param->choices)
		g_string_append_printf(out, ":%s:(%s)", param->name, choices);
	else if (param->type != PARAM_FLAG)
		g_string_append_printf(out, ":%s:%s", param->name, param->type == PARAM_PATH ? "_files" : "()");
	return g_string_free(out, false);
}

static void zsh_param(GString *out, const Command *command, const Param *param)
{
	g_autofree char *specification = zsh_specification(param);
	g_string_append_printf(out, "\t%s", command->name);
	append_quoted(out, " ", specification);
	g_string_append_c(out, '\n');
}

static void fish_command(GString *out, const Command *command)
{
	g_string_append_printf(out, "\ncomplete -c raphael -n __raphael_wants_command -a %s", command->name);
	append_quoted(out, " -d ", command->summary);
}

static void fish_param(GString *out, const Command *command, const Param *param)
{
	g_string_append_printf(out, "complete -c raphael -n '__raphael_runs %s'", command->name);
	if (param_is_named(param))
		g_string_append_printf(out, " -l %s%s", param->name, param->type == PARAM_FLAG ? "" : " -r");
	g_string_append(out, param->type == PARAM_PATH ? " -F" : " -f");
	g_autofree char *choices = choice_words(param);
	if (param->choices)
		append_quoted(out, " -a ", choices);
	append_quoted(out, " -d ", param->help);
	g_string_append_c(out, '\n');
}

const char *const COMPLETION_SHELLS[] = { "bash", "zsh", "fish", NULL };

static const Dialect DIALECTS[] = {
	{ bash_command, bash_param },
	{ zsh_command, zsh_param },
	{ fish_command, fish_param },
};

json_t *completion_run(Invocation *invocation, G_GNUC_UNUSED GError **error)
{
	const char *shell = json_get_string(invocation->args, "shell");
	const Dialect *dialect = &DIALECTS[record_enum_value(COMPLETION_SHELLS, shell)];
	g_autoptr(GPtrArray) commands = catalog_commands();
	g_autoptr(GString) command_list = g_string_new(NULL);
	g_autoptr(GString) param_list = g_string_new(NULL);
	EACH (const Command, command, commands) {
		dialect->command(command_list, command);
		g_autoptr(GPtrArray) params = catalog_options(command);
		EACH (const Param, param, params)
			if (!(param->flags & PARAM_AFTER_DASHES))
				dialect->param(param_list, command, param);
	}
	json_auto_t *values =
	        json_pack("{ss ss}", "commands", command_list->str, "params", g_strchomp(param_list->str));
	g_autofree char *template = g_strdup_printf("assets/completions/%s.in", shell);
	g_autofree char *script = asset_render(template, values);
	return json_pack("{ss}", "message", script);
}
