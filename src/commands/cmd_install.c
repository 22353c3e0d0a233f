/* `install` and `doctor`. */
#include "base/text.h"
#include "commands/command.h"
#include "install/doctor.h"
#include "install/install.h"

static const Param INSTALL_PARAMS[] = {
	{ "harness", PARAM_TEXT, 0, "HOST", "The host (default: each one that is found)", AGENT_NAMES_INSTALLABLE },
	{ "skill", PARAM_FLAG, 0, NULL, "Add the skill" },
	{ "hooks", PARAM_FLAG, 0, NULL, "Add the hooks, and for Codex trust them" },
	{ "mcp", PARAM_FLAG, 0, NULL, "Add the MCP server, and allow its tools" },
	{ "all", PARAM_FLAG, 0, NULL, "Add the skill, the hooks and the MCP server" },
	{ "project", PARAM_PATH, 0, "DIR", "Use this project's configuration, not the user's" },
	{ "check", PARAM_FLAG, 0, NULL, "Only report: exit 0 healthy, 10 not installed, 3 modified or outdated" },
	{ "dry-run", PARAM_FLAG, 0, NULL, "List every target, and write nothing" },
	{ "uninstall", PARAM_FLAG, 0, NULL, "Remove all that was installed, or the parts named" },
	{ 0 },
};

static json_t *run_install(Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	bool all = json_get_bool(args, "all");
	bool check = json_get_bool(args, "check");
	bool uninstall = json_get_bool(args, "uninstall");
	InstallRequest request = {
		.agent = agent_program(json_get_string(args, "harness")),
		.project = json_get_string(args, "project"),
		.parts[PART_SKILL] = all || json_get_bool(args, "skill"),
		.parts[PART_HOOKS] = all || json_get_bool(args, "hooks"),
		.parts[PART_MCP] = all || json_get_bool(args, "mcp"),
		.mode = uninstall ? INSTALL_REMOVE
		        : check   ? INSTALL_CHECK
		                  : INSTALL_ADD,
		.dry_run = json_get_bool(args, "dry-run"),
	};
	if (check && (uninstall || request.dry_run)) {
		error_set(error, EXIT_USAGE, "conflicting-options", "--check and --%s exclude each other. Give one.",
		          uninstall ? "uninstall" : "dry-run");
		return NULL;
	}
	InstallStatus status = INSTALL_HEALTHY;
	json_t *report = install_run(&request, &status, error);
	if (check)
		invocation->exit_status = (int)status;
	return report;
}

static bool is(const json_t *object, const char *key, const char *value)
{
	return text_equal(json_get_string(object, key), value);
}

static void render_lines(const json_t *lines, const char *label, GString *out)
{
	for (size_t i = 0; i < json_array_size(lines); i++)
		g_string_append_printf(out, "  %s: %s\n", label, json_string_value(json_array_get(lines, i)));
}

static void render_target(const json_t *target, const char *word_key, GString *out)
{
	const char *entry = json_get_string(target, "entry");
	g_string_append_printf(out, "    %-9s %s%s%s\n", json_get_string(target, word_key),
	                       json_get_string(target, "path"), entry ? ": " : "", entry ? entry : "");
}

static void render_title(const json_t *host, GString *out)
{
	const char *project = json_get_string(host, "project");
	g_string_append_printf(out, "%s%s%s\n", json_get_string(host, "harness"), project ? ", in " : "",
	                       project ? project : "");
}

static void render_advice(const json_t *host, const GString *options, bool untrusted, GString *out)
{
	const char *project = json_get_string(host, "project");
	g_autofree char *folder = project ? text_shell_word(project) : NULL;
	if (untrusted)
		g_string_append(out, "  Codex skips untrusted hooks silently. Installing again trusts them.\n");
	g_string_append_printf(out, "  Next: raphael install --harness %s%s%s%s\n", json_get_string(host, "harness"),
	                       options->str, folder ? " --project " : "", folder ? folder : "");
}

/* `suggested` are the options to advise whatever was found. */
static void render_findings(const json_t *host, const char *suggested, GString *out)
{
	g_autoptr(GString) options = g_string_new(suggested);
	bool can_mend = false;
	bool untrusted = false;
	const json_t *parts = json_object_get(host, "parts");
	render_title(host, out);
	for (size_t i = 0; i < json_array_size(parts); i++) {
		const json_t *part = json_array_get(parts, i);
		const json_t *targets = json_object_get(part, "targets");
		bool absent = is(part, "status", "not-installed");
		g_string_append_printf(out, "  %s: %s\n", json_get_string(part, "part"),
		                       absent                          ? "not installed"
		                       : is(part, "status", "healthy") ? "healthy"
		                                                       : "needs attention");
		for (size_t j = 0; j < json_array_size(targets); j++) {
			const json_t *target = json_array_get(targets, j);
			if (is(target, "state", "current"))
				continue;
			can_mend = true;
			untrusted |= !absent && is(target, "state", "untrusted");
			if (!absent)
				render_target(target, "state", out);
		}
		if (!is(part, "status", "healthy") && !is(part, "part", "roles"))
			g_string_append_printf(options, " --%s", json_get_string(part, "part"));
	}
	render_lines(json_object_get(host, "notes"), "Note", out);
	render_lines(json_object_get(host, "problems"), "Problem", out);
	if (can_mend)
		render_advice(host, options, untrusted, out);
}

/* Adds the part's backups to the set, and tells whether it changes anything. */
static bool render_changes(const json_t *part, const json_t *args, GStrv *backups, GString *out)
{
	bool dry_run = json_get_bool(args, "dry-run");
	const json_t *targets = json_object_get(part, "targets");
	g_autoptr(GString) lines = g_string_new(NULL);
	bool changes = false;
	for (size_t i = 0; i < json_array_size(targets); i++) {
		const json_t *target = json_array_get(targets, i);
		const char *backup = json_get_string(target, "backup");
		changes |= !is(target, "action", "keep");
		/* The skill has some thirty files; one of them shows where they went. */
		bool notable = backup || !is(part, "part", "skill") ||
		               g_str_has_suffix(json_get_string(target, "path"), "/SKILL.md");
		if (dry_run || (notable && !is(target, "action", "keep")))
			render_target(target, "action", lines);
		if (backup && !strings_contain(*backups, backup))
			strings_add(backups, backup);
	}
	const char *done = json_get_bool(args, "uninstall") ? "removed" : "installed";
	g_string_append_printf(out, "  %s: %s%s\n%s", json_get_string(part, "part"),
	                       changes && dry_run ? "would be " : "", changes ? done : "nothing to do", lines->str);
	return changes;
}

static bool render_work(const json_t *host, const json_t *args, GString *out)
{
	g_auto(GStrv) backups = NULL;
	bool changes = false;
	const json_t *parts = json_object_get(host, "parts");
	render_title(host, out);
	for (size_t i = 0; i < json_array_size(parts); i++)
		changes |= render_changes(json_array_get(parts, i), args, &backups, out);
	if (changes && json_get_string(host, "manifest"))
		g_string_append_printf(out, "  Manifest: %s\n", json_get_string(host, "manifest"));
	EACH_STRING (backup, backups)
		g_string_append_printf(out, "  Backup: %s\n", backup);
	render_lines(json_object_get(host, "notes"), "Note", out);
	render_lines(json_object_get(host, "problems"), "Problem", out);
	return changes;
}

static void render_install(const Invocation *invocation, const json_t *result, GString *out)
{
	const json_t *hosts = json_object_get(result, "hosts");
	bool changes = false;
	for (size_t i = 0; i < json_array_size(hosts); i++) {
		if (json_get_bool(invocation->args, "check"))
			render_findings(json_array_get(hosts, i), "", out);
		else
			changes |= render_work(json_array_get(hosts, i), invocation->args, out);
	}
	if (json_get_bool(invocation->args, "dry-run"))
		g_string_append(out,
		                "Nothing was written. Without --dry-run, a file that differs is backed up first.\n");
	else if (changes)
		g_string_append(out, "A host that is running sees this when it next starts.\n");
}

static json_t *run_doctor(Invocation *invocation, G_GNUC_UNUSED GError **error)
{
	const char *project = json_get_string(invocation->args, "project");
	json_t *report = doctor_examine(project ? project : ".");
	invocation->exit_status = json_get_bool(report, "ok") ? EXIT_DONE : EXIT_REFUSED;
	return report;
}

static void render_doctor(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	const json_t *programs = json_object_get(result, "programs");
	const json_t *hosts = json_object_get(result, "hosts");
	g_string_append_printf(out, "raphael %s\n", json_get_string(result, "version"));
	for (size_t i = 0; i < json_array_size(programs); i++) {
		const json_t *program = json_array_get(programs, i);
		const char *path = json_get_string(program, "path");
		const char *version = json_get_string(program, "version");
		g_string_append_printf(out, "  %-9s ", json_get_string(program, "name"));
		if (path)
			g_string_append_printf(out, "%s, at %s\n", version ? version : "gave no version", path);
		else
			g_string_append(out, "not on PATH\n");
	}
	render_lines(json_object_get(result, "problems"), "Problem", out);
	for (size_t i = 0; i < json_array_size(hosts); i++) {
		const json_t *host = json_array_get(hosts, i);
		render_findings(host, is(host, "status", "not-installed") ? " --all" : "", out);
	}
	g_string_append(out, json_get_bool(result, "ok") ? "Nothing is broken.\n" : "Something above needs mending.\n");
}

const Command INSTALL_COMMANDS[] = {
	{
	        .name = "install",
	        .section = SECTION_HOST,
	        .summary = "Set up Claude Code, Codex or dsh: roles, skill, hooks, MCP server",
	        .description = "Installs the six roles, and the parts that are named or were installed before. "
	                       "`raphael install --all` sets up every host that it finds. Your settings are kept, "
	                       "a file is backed up before it changes, and nothing is downloaded.",
	        .params = { INSTALL_PARAMS },
	        .run = run_install,
	        .render = render_install,
	},
	{
	        .name = "doctor",
	        .section = SECTION_HOST,
	        .flags = COMMAND_READ_ONLY,
	        .summary = "Report on git, the agents, and what is installed in them",
	        .description =
	                "Exits 1 if git is missing, or if something installed is modified, outdated or untrusted.",
	        .params = { (const Param[]){
	                { "project", PARAM_PATH, 0, "DIR", "The project to look at as well (default: this folder)" },
	                { 0 } } },
	        .run = run_doctor,
	        .render = render_doctor,
	},
	{ 0 },
};
