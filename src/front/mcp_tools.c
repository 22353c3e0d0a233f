#include "front/mcp_tools.h"

#include "base/text.h"
#include "front/catalog.h"
#include "front/reply.h"
#include "front/settings.h"
#include "front/value.h"

/* The names under which skills written for oh-my-codex call these two. */
static const struct {
	const char *tool, *command;
} ALIASES[] = {
	{ "state_read", "status" },
	{ "state_write", "phase" },
};

static bool is_offered(const Command *command)
{
	return (command->flags & COMMAND_MCP_TOOL) && !(command->flags & COMMAND_FOR_PEOPLE);
}

/* snake_case, like every key that the commands return. */
static char *argument_name(const Param *param)
{
	return g_strdelimit(g_strdup(param->name), "-", '_');
}

static json_t *input_schema(const Command *command)
{
	json_t *properties = json_object(), *required = json_array();
	g_autoptr(GPtrArray) params = catalog_params(command);
	EACH (const Param, param, params) {
		if (param->flags & PARAM_FOR_PEOPLE)
			continue;
		g_autofree char *name = argument_name(param);
		json_object_set_new(properties, name, value_schema(param));
		if (param->flags & PARAM_REQUIRED)
			json_array_append_new(required, json_string(name));
	}
	return json_pack("{ss so so sb}", "type", "object", "properties", properties, "required", required,
	                 "additionalProperties", false);
}

static json_t *describe_tool(const char *name, const Command *command)
{
	g_autofree char *description = g_strconcat(command->summary, ". ", command->description, NULL);
	return json_pack("{ss ss so s{sb}}", "name", name, "description", g_strchomp(description), "inputSchema",
	                 input_schema(command), "annotations", "readOnlyHint", command->flags & COMMAND_READ_ONLY);
}

json_t *mcp_tools_list(void)
{
	json_t *tools = json_array();
	g_autoptr(GPtrArray) commands = catalog_commands();
	EACH (const Command, command, commands) {
		if (is_offered(command))
			json_array_append_new(tools, describe_tool(command->name, command));
		for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++)
			if (text_equal(ALIASES[i].command, command->name))
				json_array_append_new(tools, describe_tool(ALIASES[i].tool, command));
	}
	return json_pack("{so}", "tools", tools);
}

const Command *mcp_tool_find(const char *name, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++)
		if (text_equal(ALIASES[i].tool, name))
			return command_find(ALIASES[i].command);
	const Command *command = command_find(name);
	if (command && is_offered(command))
		return command;
	g_autofree char *shown = text_preview(name, 60);
	bool for_people = command && (command->flags & COMMAND_FOR_PEOPLE);
	error_set(error, EXIT_USAGE, "unknown-tool", "there is no tool \"%s\". %s", shown,
	          for_people ? "That command is for people: ask the user to run it." : "tools/list names them all.");
	return NULL;
}

static bool refuse_argument(const Command *command, const char *name, GError **error)
{
	json_auto_t *schema = input_schema(command);
	g_auto(GStrv) names = NULL;
	const char *known = NULL;
	json_t *property = NULL;
	json_object_foreach (json_object_get(schema, "properties"), known, property)
		strings_add(&names, known);
	g_autofree char *list = strings_summary(names, SIZE_MAX);
	g_autofree char *shown = text_preview(name, 60);
	return fail(error, EXIT_USAGE, "unknown-option", "%s has no argument \"%s\". It takes: %s.", command->name,
	            shown, names ? list : "none");
}

/* Some models fill in every optional argument, with these. */
static bool means_absent(const json_t *value)
{
	return json_is_null(value) || json_is_false(value) || (json_is_string(value) && !json_string_length(value)) ||
	       (json_is_array(value) && !json_array_size(value));
}

static bool add_argument(json_t *args, const Param *param, const char *name, json_t *value, GError **error)
{
	if (means_absent(value))
		return true;
	if (param->flags & PARAM_FOR_PEOPLE)
		return fail(error, EXIT_REFUSED, "for-people",
		            "%s is for people. Ask the user to run the command with --%s.", name, param->name);
	if (!value_is_list(param) || !json_is_array(value))
		return value_add(args, param, name, value, error);
	for (size_t i = 0; i < json_array_size(value); i++)
		if (!value_add(args, param, name, json_array_get(value, i), error))
			return false;
	return true;
}

static bool read_arguments(const Command *command, json_t *arguments, json_t *args, GError **error)
{
	g_autoptr(GPtrArray) params = catalog_params(command);
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach (arguments, name, value) {
		g_autofree char *option = g_strdelimit(g_strdup(name), "_", '-');
		const Param *param = params_find(params, option);
		if (!param)
			return refuse_argument(command, name, error);
		if (!add_argument(args, param, name, value, error))
			return false;
	}
	g_autofree char *missing = values_missing(args, params, argument_name);
	if (!missing)
		return true;
	return fail(error, EXIT_USAGE, "missing-option", "%s needs %s. Call it again with that.", command->name,
	            missing);
}

static json_t *tool_result(const char *text, json_t *structured, bool is_error)
{
	return json_pack("{s[{ss so}] sO sb}", "content", "type", "text", "text", json_text(text), "structuredContent",
	                 structured, "isError", is_error);
}

json_t *mcp_tool_call(const Command *command, json_t *arguments, Invocation *invocation)
{
	g_autoptr(GError) error = NULL;
	json_auto_t *args = json_object();
	invocation->args = args;
	json_auto_t *result = NULL;
	if (read_arguments(command, arguments, args, &error))
		result = settings_run_command(command, invocation, &error);
	if (!result) {
		json_auto_t *refusal = reply_error(error);
		return tool_result(error->message, refusal, true);
	}
	g_autofree char *text = reply_text(command, invocation, result);
	return tool_result(text, result, false);
}
