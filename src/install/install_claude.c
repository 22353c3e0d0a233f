/* Claude Code: hooks and permissions in settings.json; MCP servers in .claude.json, or a project's .mcp.json. */
#include "base/text.h"
#include "install/install_settings.h"

#define MCP_RULE "mcp__" MCP_SERVER_NAME

static bool plan_hooks(InstallPlan *plan, GError **error)
{
	const Target *target = plan_entry(plan, plan->folder, "settings.json", &HOOKS_ENTRY, error);
	json_auto_t *root = target ? settings_parse(target->file->after, target->file->path, error) : NULL;
	if (!plan->removing && json_get_bool(root, "disableAllHooks"))
		install_plan_say(&plan->problems, "No hook runs while \"disableAllHooks\" is set in %s. Remove it.",
		                 target->file->path);
	return root != NULL;
}

/* Keys that the user added to the server, such as `env`, are kept until the server is removed. */
static bool edit_server(const SettingsEdit *settings, json_t *root, GError **error)
{
	json_t *servers = json_object_get(root, "mcpServers");
	json_t *server = json_object_get(servers, MCP_SERVER_NAME);
	if (settings->removing) {
		if (install_plan_is_our_program(settings->plan, json_get_string(server, "command"))) {
			json_object_del(servers, MCP_SERVER_NAME);
			settings_prune(root, "mcpServers");
		}
		return true;
	}
	if (!(servers = settings_member(settings, root, "mcpServers", JSON_OBJECT, error)) ||
	    !(server = settings_member(settings, servers, MCP_SERVER_NAME, JSON_OBJECT, error)))
		return false;
	json_object_update_new(server, json_pack("{s:s, s:s, s:[s]}", "type", "stdio", "command",
	                                         settings->plan->program, "args", "mcp"));
	return true;
}

static bool edit_permission(const SettingsEdit *settings, json_t *root, GError **error)
{
	json_t *permissions = json_object_get(root, "permissions");
	json_t *allowed = json_object_get(permissions, "allow");
	for (size_t i = 0; i < json_array_size(allowed); i++) {
		if (!text_equal(json_string_value(json_array_get(allowed, i)), MCP_RULE))
			continue;
		if (settings->removing) {
			json_array_remove(allowed, i);
			settings_prune(permissions, "allow");
			settings_prune(root, "permissions");
		}
		return true;
	}
	if (settings->removing)
		return true;
	permissions = settings_member(settings, root, "permissions", JSON_OBJECT, error);
	if (!permissions)
		return false;
	allowed = settings_member(settings, permissions, "allow", JSON_ARRAY, error);
	if (!allowed)
		return false;
	json_array_append_new(allowed, json_string(MCP_RULE));
	return true;
}

static bool plan_mcp(InstallPlan *plan, GError **error)
{
	static const SettingsEntry server = { "MCP server", .edit_json = edit_server };
	static const SettingsEntry permission = { "permission to call its tools", .edit_json = edit_permission };
	bool moved = !plan->project && !text_is_empty(g_getenv(plan->agent->config_variable));
	const char *name = plan->project ? ".mcp.json" : ".claude.json";
	return plan_entry(plan, moved ? plan->folder : plan->base, name, &server, error) &&
	       plan_entry(plan, plan->folder, "settings.json", &permission, error);
}

bool plan_claude_settings(InstallPlan *plan, GError **error)
{
	return plan->part == PART_HOOKS ? plan_hooks(plan, error) : plan_mcp(plan, error);
}
