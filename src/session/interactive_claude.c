/* Claude Code's terminal program. */
#include "agents/registration.h"
#include "agents/roles.h"
#include "base/file.h"
#include "base/text.h"
#include "install/toml.h"
#include "session/interactive.h"

#define NOTES "AGENTS.md"
#define OWN_NOTES "CLAUDE.md"

/* Whether a CLAUDE.md is a copy of these notes, or a link to them, or imports them. */
static bool covers(const char *own_notes, const char *notes)
{
	return own_notes && (strstr(own_notes, notes) || g_regex_match_simple("(^|\\s)@\\S*" NOTES, own_notes, 0, 0));
}

static void add_notes(GString *out, const char *whose, const char *notes, const char *own_notes)
{
	if (!text_is_empty(notes) && !covers(own_notes, notes))
		g_string_append_printf(out, "# The %s " NOTES "\n\n%s\n\n", whose, notes);
}

static char *read_in(const AgentProgram *program, const char *root, const char *name)
{
	g_autofree char *path =
	        program ? agent_config_path(program, root, NULL, name) : g_build_filename(root, name, NULL);
	return interactive_read(path);
}

/* Claude Code reads a project's AGENTS.md only if there is no CLAUDE.md. The user's own may be in Codex's folder. */
char *claude_unread_notes(const char *root)
{
	GString *out = g_string_new(NULL);
	g_autofree char *users = read_in(&PROGRAM_CLAUDE, NULL, NOTES);
	g_autofree char *users_own = read_in(&PROGRAM_CLAUDE, NULL, OWN_NOTES);
	g_autofree char *projects = read_in(NULL, root, NOTES);
	g_autofree char *projects_own = read_in(NULL, root, OWN_NOTES);
	users = users ? users : read_in(&PROGRAM_CODEX, NULL, NOTES);
	projects_own = projects_own ? projects_own : read_in(&PROGRAM_CLAUDE, root, OWN_NOTES);
	add_notes(out, "user's", users, users_own);
	if (projects_own)
		add_notes(out, "project's", projects, projects_own);
	return g_string_free(out, false);
}

/* Takes over `value`. */
static void add_json(HostCommand *host_command, const char *option, json_t *value)
{
	g_autofree char *text = json_format(value, JSON_COMPACT);
	json_decref(value);
	strings_add(&host_command->argv, option);
	strings_add(&host_command->argv, text);
}

static json_t *settings_for(const HostCommand *host_command)
{
	g_autofree char *command = registration_command(host_command->program);
	json_t *hooks = json_object();
	for (const Registration *each = REGISTRATIONS; host_command->needs_hooks && each->event; each++)
		json_object_set_new(hooks, each->event, json_pack("[o]", registration_group(each, command)));
	return json_pack("{so s{s[s]}}", "hooks", hooks, "permissions", "allow", "mcp__" MCP_SERVER_NAME);
}

static json_t *agent_for(const char *role)
{
	g_autoptr(GString) text = g_string_new(role_toml(role));
	g_autoptr(Toml) toml = toml_parse(text, role, NULL);
	return json_pack("{sO sO so*}", "description", json_object_get(toml->root, "description"), "prompt",
	                 json_object_get(toml->root, "developer_instructions"), "disallowedTools",
	                 role_is_read_only(role) ? json_pack("[sss]", "Write", "Edit", "NotebookEdit") : NULL);
}

bool claude_add_session_options(HostCommand *host_command, GError **error)
{
	json_t *agents = json_object();
	EACH_STRING (role, host_command->roles)
		json_object_set_new(agents, role, agent_for(role));
	add_json(host_command, "--mcp-config",
	         json_pack("{s{s{ss s[s]}}}", "mcpServers", MCP_SERVER_NAME, "command", host_command->program, "args",
	                   "mcp"));
	add_json(host_command, "--settings", settings_for(host_command));
	add_json(host_command, "--agents", agents);
	g_autofree char *path = g_build_filename(host_command->folder, "instructions.md", NULL);
	strings_add(&host_command->argv, "--append-system-prompt-file");
	strings_add(&host_command->argv, path);
	return file_write(path, host_command->instructions, strlen(host_command->instructions), error);
}
