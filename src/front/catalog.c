#include "front/catalog.h"

#include "base/assets.h"
#include "base/text.h"
#include "front/completion.h"
#include "front/help.h"
#include "front/manual.h"
#include "front/mcp.h"
#include "front/settings_file.h"

static json_t *schema_run(Invocation *invocation, GError **error)
{
	if (json_get_bool(invocation->args, "settings"))
		return settings_schema();
	const char *path = "assets/contract.schema.json", *text = asset_text(path);
	return json_parse(text, strlen(text), path, error);
}

static const Command FRONT_COMMANDS[] = {
	{
	        .name = "mcp",
	        .section = SECTION_HOST,
	        .summary = "Serve the single steps as MCP tools, on stdin and stdout",
	        .description = "A host starts it, in the project. `raphael install --mcp` registers it.",
	        .run = mcp_run,
	},
	{
	        .name = "schema",
	        .section = SECTION_ABOUT,
	        .flags = COMMAND_READ_ONLY | COMMAND_PRINTS_JSON,
	        .summary = "Print the JSON Schema of a contract or of settings, for editors",
	        .description = "Save it, and name the file in a contract's \"$schema\". It checks the shape alone: "
	                       "`raphael validate` also checks ids, scopes and cycles.",
	        .params = { (const Param[]){
	                { "settings", PARAM_FLAG, 0, NULL, "Print that of raphael.yaml and config.yaml" },
	                { 0 },
	        } },
	        .run = schema_run,
	},
	{
	        .name = "help",
	        .section = SECTION_ABOUT,
	        .flags = COMMAND_READ_ONLY,
	        .summary = "List the commands, or explain one",
	        .params = { (const Param[]){
	                { "command", PARAM_TEXT, PARAM_POSITIONAL, "COMMAND", "The command to explain" },
	                { 0 },
	        } },
	        .run = help_run,
	},
	{
	        .name = "manual",
	        .section = SECTION_ABOUT,
	        .flags = COMMAND_READ_ONLY,
	        .summary = "Print the man page's source",
	        .description = "To read it where it is not installed:\n  raphael manual | man -l -",
	        .run = manual_run,
	},
	{
	        .name = "completion",
	        .section = SECTION_ABOUT,
	        .flags = COMMAND_READ_ONLY,
	        .summary = "Print the completion script for a shell",
	        .description = "The packages install these. By hand, for bash:\n  source <(raphael completion bash)",
	        .params = { (const Param[]){
	                { "shell", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REQUIRED, "SHELL", "The shell",
	                  COMPLETION_SHELLS },
	                { 0 },
	        } },
	        .run = completion_run,
	},
	{
	        .name = "version",
	        .section = SECTION_ABOUT,
	        .flags = COMMAND_READ_ONLY,
	        .summary = "Print the version",
	        .run = version_run,
	},
	{ 0 },
};

static const Param COMMON_OPTIONS[] = {
	{ "json", PARAM_FLAG, 0, NULL, "Print one JSON object, for a failure too" },
	{ "help", PARAM_FLAG, 0, NULL, "Explain the command", .letter = 'h' },
	{ 0 },
};

static void add_commands(GPtrArray *commands, const Command *family, CommandSection section)
{
	for (const Command *command = family; command->name; command++)
		if (command->section == section)
			g_ptr_array_add(commands, (void *)command);
}

GPtrArray *catalog_commands(void)
{
	GPtrArray *commands = g_ptr_array_new();
	for (CommandSection section = SECTION_RUN; section <= SECTION_ABOUT; section++) {
		for (const Command *const *family = COMMAND_FAMILIES; *family; family++)
			add_commands(commands, *family, section);
		add_commands(commands, FRONT_COMMANDS, section);
	}
	return commands;
}

const Command *catalog_find(const char *name, GError **error)
{
	g_autoptr(GPtrArray) commands = catalog_commands();
	g_autofree const char **names = g_new0(const char *, commands->len + 1);
	size_t count = 0;
	EACH (const Command, command, commands) {
		if (text_equal(command->name, name))
			return command;
		names[count++] = command->name;
	}
	const char *likely = text_suggest(name, names);
	g_autofree char *hint = likely ? g_strdup_printf(" Did you mean `raphael %s`?", likely) : g_strdup("");
	g_autofree char *shown = text_preview(name, 60);
	error_set(error, EXIT_USAGE, "unknown-command", "there is no command \"%s\".%s `raphael help` lists them all.",
	          shown, hint);
	return NULL;
}

const char *catalog_section_title(CommandSection section)
{
	static const char *const titles[] = {
		[SECTION_RUN] = "Start and steer a goal",
		[SECTION_VIEW] = "Look at a goal",
		[SECTION_KERNEL] = "Single steps, for agents and scripts",
		[SECTION_HOST] = "Inside an agent's own window",
		[SECTION_ABOUT] = "About raphael",
	};
	return titles[section];
}

/* A command's own parameter hides a shared one of the same name. */
static void add_params(GPtrArray *params, const Param *group)
{
	for (const Param *param = group; param && param->name; param++)
		if (!params_find(params, param->name))
			g_ptr_array_add(params, (void *)param);
}

GPtrArray *catalog_params(const Command *command)
{
	GPtrArray *params = g_ptr_array_new();
	for (size_t group = 0; group < COMMAND_MAX_PARAM_GROUPS; group++)
		add_params(params, command->params[group]);
	if (command->flags & COMMAND_ON_GOAL)
		add_params(params, GOAL_PARAMS);
	EACH_STRING (name, command->omitted)
		g_ptr_array_remove(params, (void *)params_find(params, name));
	return params;
}

GPtrArray *catalog_options(const Command *command)
{
	GPtrArray *params = catalog_params(command);
	add_params(params, COMMON_OPTIONS);
	return params;
}

ParamTopic catalog_topic(const Command *command, const Param *wanted)
{
	for (size_t group = 0; group < COMMAND_MAX_PARAM_GROUPS; group++) {
		ParamTopic topic = TOPIC_OTHER;
		for (const Param *param = command->params[group]; param && param->name; param++) {
			if (param->topic != TOPIC_UNSTATED)
				topic = param->topic;
			if (param == wanted)
				return topic;
		}
	}
	return TOPIC_OTHER;
}

const Param *params_find(const GPtrArray *params, const char *name)
{
	EACH (const Param, param, params)
		if (text_equal(param->name, name))
			return param;
	return NULL;
}

bool param_is_named(const Param *param)
{
	return !(param->flags & (PARAM_POSITIONAL | PARAM_AFTER_DASHES));
}

char *param_label(const Param *param)
{
	return param_is_named(param) ? g_strconcat("--", param->name, NULL) : g_strdup(param->placeholder);
}

char *param_choices(const Param *param)
{
	if (!param->choices)
		return NULL;
	GString *out = g_string_new(param->choices[0]);
	for (size_t i = 1; param->choices[i]; i++)
		g_string_append_printf(out, "%s%s", param->choices[i + 1] ? ", " : " or ", param->choices[i]);
	return g_string_free(out, false);
}
