/* Codex: hooks in hooks.json; their trust, `notify` and MCP servers in config.toml. */
#include "agents/codex_trust.h"
#include "base/text.h"
#include "install/install_settings.h"
#include "install/toml.h"
#include "install/toml_edit.h"

#define CONFIG "config.toml"

/* The value at `path` in a config.toml, to be released; NULL if it is absent or the file is not TOML. */
static json_t *config_get(const GString *text, const char *const *path)
{
	g_autoptr(Toml) toml = text ? toml_parse(text, CONFIG, NULL) : NULL;
	json_t *value = toml ? toml->root : NULL;
	EACH_STRING (key, path)
		value = json_object_get(value, key);
	return json_incref(value);
}

/* Takes over `value`. */
static bool config_set(const SettingsEdit *config, const char *const *path, json_t *value, GError **error)
{
	json_auto_t *wanted = value;
	json_auto_t *present = config_get(config->text, path);
	return json_equal(present, wanted) || toml_set(config->text, config->path, path, wanted, error);
}

/* The handlers of a hooks file, by their keys in `hooks.state`. */
typedef struct {
	json_t *ours; /* key to trusted hash */
	GStrv theirs; /* in file order */
} Handlers;

static void handlers_clear(Handlers *handlers)
{
	json_decref(handlers->ours);
	g_strfreev(handlers->theirs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Handlers, handlers_clear)

static Handlers list_handlers(const InstallPlan *plan, const char *path, const GString *text)
{
	Handlers list = { json_object() };
	json_auto_t *root = settings_parse(text, path, NULL);
	const char *event = NULL;
	json_t *groups = NULL;
	json_object_foreach (json_object_get(root, "hooks"), event, groups) {
		for (size_t i = 0; i < json_array_size(groups); i++) {
			const json_t *group = json_array_get(groups, i);
			const json_t *handlers = json_object_get(group, "hooks");
			for (size_t j = 0; j < json_array_size(handlers); j++) {
				const json_t *handler = json_array_get(handlers, j);
				g_autofree char *key = codex_trust_key(path, event, i, j);
				g_autofree char *hash =
				        codex_trust_hash(event, json_get_string(group, "matcher"), handler);
				if (settings_is_our_hook(plan, handler))
					json_set_text(list.ours, key, hash);
				else
					strings_add(&list.theirs, key);
			}
		}
	}
	return list;
}

/* Codex knows a hook by its position, so one of the user's that moves up must take its state along. */
static bool move_state(const SettingsEdit *config, const char *from, const char *to, GError **error)
{
	json_auto_t *state = g_str_equal(from, to) ? NULL : config_get(config->text, KEYS("hooks", "state", from));
	if (state && !toml_remove(config->text, config->path, KEYS("hooks", "state", from), error))
		return false;
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach (state, key, value)
		if (!config_set(config, KEYS("hooks", "state", to, key), json_incref(value), error))
			return false;
	return true;
}

static const PlannedFile *hooks_file(const InstallPlan *plan)
{
	EACH (Target, target, plan->targets)
		if (target->entry == HOOKS_ENTRY.name)
			return target->file;
	g_assert_not_reached();
}

static bool edit_trust(const SettingsEdit *config, GError **error)
{
	const PlannedFile *file = hooks_file(config->plan);
	g_auto(Handlers) before = list_handlers(config->plan, file->path, file->before);
	g_auto(Handlers) after = list_handlers(config->plan, file->path, file->after);
	const char *key = NULL;
	json_t *hash = NULL;
	json_object_foreach (before.ours, key, hash)
		if (!json_object_get(after.ours, key) &&
		    !toml_remove(config->text, config->path, KEYS("hooks", "state", key), error))
			return false;
	for (size_t i = 0; before.theirs && before.theirs[i]; i++)
		if (!move_state(config, before.theirs[i], after.theirs[i], error))
			return false;
	json_object_foreach (after.ours, key, hash)
		if (!config_set(config, KEYS("hooks", "state", key, "trusted_hash"), json_incref(hash), error))
			return false;
	return true;
}

static bool notify_is_ours(const InstallPlan *plan, const json_t *notify)
{
	g_auto(GStrv) words = json_to_strings(notify);
	return strings_count(words) == 2 && install_plan_is_our_program(plan, words[0]) &&
	       g_str_equal(words[1], "hook");
}

static bool edit_notify(const SettingsEdit *config, GError **error)
{
	if (config->removing)
		return toml_remove(config->text, config->path, KEYS("notify"), error);
	return config_set(config, KEYS("notify"), json_pack("[s, s]", config->plan->program, "hook"), error);
}

/* Codex's `notify` takes one program, and only at user level, so one of the user's is left in place. */
static bool plan_notify(InstallPlan *plan, const PlannedFile *config, GError **error)
{
	static const SettingsEntry entry = { "notify", edit_notify };
	json_auto_t *notify = config_get(config->after, KEYS("notify"));
	if (!notify || notify_is_ours(plan, notify))
		return plan_entry(plan, plan->folder, CONFIG, &entry, error) != NULL;
	if (!plan->removing)
		install_plan_say(&plan->notes,
		                 "Your own `notify` program is kept. The Stop hook does the same bookkeeping.");
	return true;
}

/* Hooks that the user has switched off stay off, and are reported as a problem. */
static void find_switched_off(InstallPlan *plan, const PlannedFile *config)
{
	json_auto_t *feature = config_get(config->after, KEYS("features", "hooks"));
	if (json_is_false(feature))
		install_plan_say(&plan->problems,
		                 "No hook runs while `hooks = false` is under [features] in %s. Remove it.",
		                 config->path);
	const PlannedFile *file = hooks_file(plan);
	g_auto(Handlers) handlers = list_handlers(plan, file->path, file->after);
	json_auto_t *states = config_get(config->after, KEYS("hooks", "state"));
	const char *key = NULL;
	json_t *hash = NULL;
	json_object_foreach (handlers.ours, key, hash)
		if (json_is_false(json_object_get(json_object_get(states, key), "enabled")))
			install_plan_say(&plan->problems,
			                 "The hook %s is switched off. Remove its `enabled = false` from %s.", key,
			                 config->path);
}

static void note_project_trust(InstallPlan *plan)
{
	if (plan->project && !plan->removing)
		install_plan_say(&plan->notes,
		                 "Codex reads %s only once you have trusted the project, as it asks at start-up.",
		                 plan->folder);
}

/* Codex ignores a hooks file that has a BOM. */
static void drop_bom(Target *hooks)
{
	if (hooks->file->bom_after && !hooks->changes) {
		hooks->state = TARGET_MODIFIED;
		hooks->changes = true;
	}
	hooks->file->bom_after = false;
}

static bool plan_hooks(InstallPlan *plan, GError **error)
{
	static const SettingsEntry trust_entry = { "trust for these hooks, and no others", edit_trust };
	/* Read first, so that it is written first: once the hooks are gone, nothing tells which trust was ours. */
	if (plan->removing && !install_plan_file(plan, plan->user_folder, CONFIG, 0600, error))
		return false;
	Target *hooks = plan_entry(plan, plan->folder, "hooks.json", &HOOKS_ENTRY, error);
	Target *trust = hooks ? plan_entry(plan, plan->user_folder, CONFIG, &trust_entry, error) : NULL;
	if (!trust)
		return false;
	if (!plan->removing) {
		drop_bom(hooks);
		trust->state = trust->changes ? TARGET_UNTRUSTED : TARGET_CURRENT;
		find_switched_off(plan, trust->file);
	}
	note_project_trust(plan);
	return plan->project || plan_notify(plan, trust->file, error);
}

static const char *const OUR_VARIABLES[] = { "RAPHAEL_STATE", "RAPHAEL_ROLE", NULL };

json_t *codex_server_variables(void)
{
	/* Codex passes the first five anyway, and the rest describe one shell. */
	static const char *const NEEDLESS[] = { "HOME", "PATH",   "LANG",  "TMPDIR", "TERM",
		                                "PWD",  "OLDPWD", "SHLVL", "_",      NULL };
	g_auto(GStrv) all = g_listenv();
	GPtrArray *others = g_ptr_array_new();
	EACH_STRING (name, all)
		if (!g_strv_contains(NEEDLESS, name) && !g_strv_contains(OUR_VARIABLES, name) && toml_key_is_bare(name))
			g_ptr_array_add(others, g_strdup(name));
	g_auto(GStrv) sorted = strings_take_sorted(others);
	json_t *names = json_strings((char *const *)OUR_VARIABLES);
	EACH_STRING (name, sorted)
		json_array_append_new(names, json_string(name));
	return names;
}

/* The user's own values for the server's other keys are kept until the server is removed. */
static bool edit_server(const SettingsEdit *config, GError **error)
{
	const char *const *path = KEYS("mcp_servers", MCP_SERVER_NAME);
	json_auto_t *present = config_get(config->text, path);
	if (config->removing)
		return (present && !install_plan_is_our_program(config->plan, json_get_string(present, "command"))) ||
		       toml_remove(config->text, config->path, path, error);
	json_auto_t *server = json_pack("{s:s, s:[s]}", "command", config->plan->program, "args", "mcp");
	json_auto_t *defaults =
	        json_pack("{s:o, s:s, s:i}", "env_vars", codex_server_variables(), "default_tools_approval_mode",
	                  "approve", "tool_timeout_sec", MCP_TIMEOUT_SECONDS);
	json_auto_t *only_ours = json_strings((char *const *)OUR_VARIABLES); /* as earlier versions wrote it */
	if (json_equal(json_object_get(present, "env_vars"), only_ours))
		json_object_del(present, "env_vars");
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach (defaults, key, value)
		if (!json_object_get(present, key))
			json_object_set(server, key, value);
	json_object_foreach (server, key, value)
		if (!config_set(config, KEYS("mcp_servers", MCP_SERVER_NAME, key), json_incref(value), error))
			return false;
	return true;
}

static bool plan_mcp(InstallPlan *plan, GError **error)
{
	static const SettingsEntry entry = { "MCP server, with permission to call its tools", edit_server };
	note_project_trust(plan);
	const Target *server = plan_entry(plan, plan->folder, CONFIG, &entry, error);
	if (server && server->changes && !plan->removing)
		install_plan_say(&plan->notes,
		                 "Codex gives the MCP server only the variables that env_vars names in %s: at first, "
		                 "those of this shell. Add any other that a check needs.",
		                 server->file->path);
	return server != NULL;
}

bool plan_codex_settings(InstallPlan *plan, GError **error)
{
	return plan->part == PART_HOOKS ? plan_hooks(plan, error) : plan_mcp(plan, error);
}
