/* Codex's terminal program. */
#include "agents/codex_trust.h"
#include "agents/registration.h"
#include "agents/roles.h"
#include "base/file.h"
#include "base/text.h"
#include "install/toml.h"
#include "install/toml_edit.h"
#include "session/interactive.h"
#include "steps/attach.h"

#define INSTRUCTIONS_KEY "developer_instructions"

static char *toml_string(const char *source, const char *key)
{
	g_autoptr(GString) text = g_string_new(source);
	g_autoptr(Toml) toml = toml_parse(text, key, NULL);
	return toml ? g_strdup(json_get_string(toml->root, key)) : NULL;
}

/* Codex reads every AGENTS.md itself. But our instructions replace the user's, so those are passed on. */
char *codex_unread_notes(const char *root)
{
	for (int level = 0; level < 2; level++) {
		g_autofree char *path = agent_config_path(&PROGRAM_CODEX, level ? NULL : root, NULL, "config.toml");
		g_autofree char *config = interactive_read(path);
		g_autofree char *own = toml_string(config, INSTRUCTIONS_KEY);
		if (own)
			return g_strdup_printf("# The user's own instructions\n\n%s\n\n", own);
	}
	return g_strdup("");
}

/* Takes over `value`. */
static void configure(HostCommand *host_command, const char *table, const char *key, json_t *value)
{
	g_autofree char *text = toml_format(value);
	g_autofree char *setting = g_strconcat(table, *table ? "." : "", key, "=", text, NULL);
	json_decref(value);
	strings_add(&host_command->argv, "-c");
	strings_add(&host_command->argv, setting);
}

/* Adds our hooks, and makes Codex trust them and no others. */
static void add_hooks(HostCommand *host_command)
{
	g_autofree char *command = registration_command(host_command->program);
	json_t *trust = json_object();
	for (const Registration *each = REGISTRATIONS; each->event; each++) {
		json_t *group = registration_group(each, command);
		g_autofree char *key = codex_trust_key(CODEX_FLAGS_FILE, each->event, 0, 0);
		g_autofree char *hash = codex_trust_hash(each->event, each->matcher,
		                                         json_array_get(json_object_get(group, "hooks"), 0));
		json_object_set_new(trust, key, json_pack("{ss}", "trusted_hash", hash));
		configure(host_command, "hooks", each->event, json_pack("[o]", group));
	}
	configure(host_command, "hooks", "state", trust);
}

static bool add_role(HostCommand *host_command, const char *role, GError **error)
{
	const char *source = role_toml(role);
	g_autofree char *path = g_strdup_printf("%s/%s.toml", host_command->folder, role);
	g_autofree char *description = toml_string(source, "description");
	configure(host_command, "agents", role,
	          json_pack("{ss so}", "description", description, "config_file", json_text(path)));
	return file_write(path, source, strlen(source), error);
}

bool codex_add_session_options(HostCommand *host_command, GError **error)
{
	/* The shared server would not have this run's environment; a login shell may lose `raphael` from PATH. */
	strings_add(&host_command->argv, "--no-daemon");
	configure(host_command, "", "allow_login_shell", json_false());
	configure(host_command, "", INSTRUCTIONS_KEY, json_text(host_command->instructions));
	json_t *variables = codex_server_variables();
	json_array_append_new(variables, json_string(ATTACH_VARIABLE));
	configure(host_command, "mcp_servers", MCP_SERVER_NAME,
	          json_pack("{ss s[s] so ss si}", "command", host_command->program, "args", "mcp", "env_vars",
	                    variables, "default_tools_approval_mode", "approve", "tool_timeout_sec",
	                    MCP_TIMEOUT_SECONDS));
	if (host_command->needs_hooks)
		add_hooks(host_command);
	EACH_STRING (role, host_command->roles)
		if (!add_role(host_command, role, error))
			return false;
	return true;
}
