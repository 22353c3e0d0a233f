#include "install/install.h"

#include "base/child.h"
#include "base/text.h"
#include "install/install_assets.h"
#include "install/install_manifest.h"

static const char *const PART_NAMES[] = { "roles", "skill", "hooks", "mcp" };
static const char *const STATE_NAMES[] = { "current", "missing", "outdated", "modified", "untrusted" };

/* One host's plan, and what was found there. */
typedef struct {
	InstallPlan *plan;
	bool covers[PART_COUNT];
	bool has_problem[PART_COUNT];
	const PlannedFile *manifest;
} HostInstallation;

static void host_free(void *data)
{
	HostInstallation *host = data;
	install_plan_free(host->plan);
	g_free(host);
}

static HostInstallation *host_new(const InstallRequest *request, const AgentProgram *agent)
{
	HostInstallation *host = g_new0(HostInstallation, 1);
	host->plan = install_plan_new(agent, request->project, request->mode == INSTALL_REMOVE);
	return host;
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostInstallation, host_free)

static json_t *part_record(const json_t *manifest, InstallPart part)
{
	json_t *record = json_object_get(json_object_get(manifest, "parts"), PART_NAMES[part]);
	return json_is_object(record) ? record : NULL;
}

static bool plan_files(InstallPlan *plan, json_t *written, GError **error)
{
	if (plan->part == PART_ROLES)
		return plan_roles(plan, written, error);
	if (plan->part == PART_SKILL)
		return plan_skill(plan, written, error);
	if (plan->agent->settings == SETTINGS_CLAUDE)
		return plan_claude_settings(plan, error);
	if (plan->agent->settings == SETTINGS_CODEX)
		return plan_codex_settings(plan, error);
	return plan_dsh_settings(plan, error);
}

static bool plan_part(InstallPlan *plan, InstallPart part, GError **error)
{
	json_auto_t *written =
	        part_record(plan->recorded, part) ? json_copy(part_record(plan->recorded, part)) : json_object();
	json_t *parts = json_object_get(plan->manifest, "parts");
	guint earlier_targets = plan->targets->len;
	plan->part = part;
	bool planned = plan_files(plan, written, error);
	if (plan->removing || plan->targets->len == earlier_targets)
		json_object_del(parts, PART_NAMES[part]);
	else
		json_object_set(parts, PART_NAMES[part], written);
	return planned;
}

static bool refuse_modified(const InstallPlan *plan, GError **error)
{
	g_auto(GStrv) paths = NULL;
	EACH (Target, target, plan->targets)
		if (target->state == TARGET_MODIFIED)
			strings_add(&paths, target->file->path);
	g_autofree char *list = paths ? strings_summary(paths, 6) : NULL;
	if (!paths)
		return true;
	return fail(error, EXIT_REFUSED, "modified",
	            "these files are not as they were installed: %s. Move them away, or install again, "
	            "which backs them up; then uninstall.",
	            list);
}

static void choose_parts(HostInstallation *host, const InstallRequest *request)
{
	bool only_named = host->plan->removing && memchr(request->parts, true, sizeof request->parts);
	host->covers[PART_ROLES] = true;
	for (InstallPart part = PART_ROLES + 1; part < PART_COUNT; part++) {
		bool installed = part_record(host->plan->recorded, part);
		host->covers[part] = request->parts[part] || (installed && !only_named);
		if (installed && !host->covers[part])
			host->covers[PART_ROLES] = false;
	}
}

static bool plan_host(HostInstallation *host, const InstallRequest *request, GError **error)
{
	InstallPlan *plan = host->plan;
	if (!manifest_load(plan, error))
		return false;
	choose_parts(host, request);
	for (InstallPart part = 0; part < PART_COUNT; part++) {
		size_t earlier_problems = strings_count(plan->problems);
		g_autoptr(GError) fault = NULL;
		if (host->covers[part] && !plan_part(plan, part, &fault)) {
			/* With --check, settings that cannot be read are reported as a problem, and are no error. */
			if (request->mode != INSTALL_CHECK || (int)error_status(fault) == INSTALL_INCOMPLETE) {
				g_propagate_error(error, g_steal_pointer(&fault));
				return false;
			}
			install_plan_say(&plan->problems, "%s", fault->message);
		}
		host->has_problem[part] = fault || strings_count(plan->problems) > earlier_problems;
	}
	g_autofree char *on_path = child_find_program("raphael", NULL, NULL);
	if (!on_path && request->mode == INSTALL_ADD)
		install_plan_say(&plan->notes, "raphael is not on PATH. Put it there, so that the agent can run it.");
	else if (request->mode == INSTALL_ADD && strstr(on_path, "/_npx/"))
		install_plan_say(&plan->notes,
		                 "raphael is on PATH only while npx runs. The hooks and the skill work without it. To "
		                 "have it in a shell too: npm install --global raphael-loop");
	host->manifest = manifest_plan(plan);
	return !plan->removing || refuse_modified(plan, error);
}

static InstallStatus part_status(const HostInstallation *host, InstallPart part)
{
	bool all_current = true;
	bool any_there = false;
	EACH (Target, target, host->plan->targets) {
		if (target->part != part)
			continue;
		all_current &= target->state == TARGET_CURRENT;
		any_there |= target->state != TARGET_MISSING && target->state != TARGET_UNTRUSTED;
	}
	if (host->has_problem[part])
		return INSTALL_MODIFIED;
	if (host->plan->removing)
		return any_there ? INSTALL_HEALTHY : INSTALL_ABSENT;
	if (all_current)
		return INSTALL_HEALTHY;
	bool went_missing = part != PART_ROLES && part_record(host->plan->recorded, part);
	return any_there || went_missing ? INSTALL_MODIFIED : INSTALL_ABSENT;
}

static InstallStatus worse(InstallStatus a, InstallStatus b)
{
	return a == INSTALL_MODIFIED || b == INSTALL_HEALTHY ? a : b;
}

static const char *status_name(InstallStatus status)
{
	return status == INSTALL_HEALTHY ? "healthy" : status == INSTALL_ABSENT ? "not-installed" : "modified";
}

static const char *action_name(const InstallPlan *plan, const Target *target)
{
	if (!target->changes)
		return "keep";
	if (plan->removing || !target->file->after)
		return "remove";
	return target->state == TARGET_MISSING || target->state == TARGET_UNTRUSTED ? "add" : "replace";
}

static json_t *report_part(const HostInstallation *host, InstallPart part)
{
	json_t *targets = json_array();
	EACH (Target, target, host->plan->targets)
		if (target->part == part)
			json_array_append_new(targets, json_pack("{s:o, s:s?, s:s, s:s, s:o}", "path",
			                                         json_text(target->file->path), "entry", target->entry,
			                                         "state", STATE_NAMES[target->state], "action",
			                                         action_name(host->plan, target), "backup",
			                                         json_text(target->file->backup)));
	return json_pack("{s:s, s:s, s:o}", "part", PART_NAMES[part], "status", status_name(part_status(host, part)),
	                 "targets", targets);
}

static json_t *report_host(const HostInstallation *host, InstallStatus *worst)
{
	InstallStatus status = INSTALL_HEALTHY;
	json_t *parts = json_array();
	for (InstallPart part = 0; part < PART_COUNT; part++) {
		if (host->covers[part]) {
			json_array_append_new(parts, report_part(host, part));
			status = worse(status, part_status(host, part));
		}
	}
	*worst = worse(*worst, status);
	const InstallPlan *plan = host->plan;
	return json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o}", "harness", plan->agent->name, "status",
	                 status_name(status), "project", json_text(plan->project), "manifest",
	                 json_text(host->manifest->after ? host->manifest->path : NULL), "parts", parts, "notes",
	                 json_strings(plan->notes), "problems", json_strings(plan->problems));
}

static bool is_in_use(const InstallPlan *plan)
{
	g_autofree char *program = child_find_program(plan->agent->name, NULL, NULL);
	return program || g_file_test(plan->folder, G_FILE_TEST_IS_DIR) ||
	       g_file_test(plan->user_folder, G_FILE_TEST_IS_DIR);
}

static bool plan_hosts(const InstallRequest *request, GPtrArray *hosts, GError **error)
{
	if (request->project && !g_file_test(request->project, G_FILE_TEST_IS_DIR))
		return fail(error, EXIT_USAGE, "no-project", "%s is not a folder. Give --project the project's root.",
		            request->project);
	EACH_STRING (name, AGENT_NAMES_INSTALLABLE) {
		g_autoptr(HostInstallation) host = host_new(request, agent_program(name));
		if (request->agent ? request->agent != host->plan->agent : !is_in_use(host->plan))
			continue;
		if (!plan_host(host, request, error)) {
			g_prefix_error(error, "nothing was changed: ");
			return false;
		}
		g_ptr_array_add(hosts, g_steal_pointer(&host));
	}
	if (hosts->len)
		return true;
	return fail(error, EXIT_USAGE, "no-harness",
	            "none of claude, codex and dsh is on PATH or has a configuration folder. "
	            "Install one, or name it with --harness.");
}

json_t *install_run(const InstallRequest *request, InstallStatus *status, GError **error)
{
	g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(host_free);
	if (!plan_hosts(request, hosts, error))
		return NULL;
	InstallStatus worst = INSTALL_HEALTHY;
	json_auto_t *reports = json_array();
	EACH (HostInstallation, host, hosts) {
		if (request->mode != INSTALL_CHECK && !request->dry_run && !install_plan_apply(host->plan, error)) {
			g_prefix_error(error, "stopped part way, with every file whole: ");
			return NULL;
		}
		json_array_append_new(reports, report_host(host, &worst));
	}
	if (status)
		*status = worst;
	return json_pack("{s:s, s:O}", "status", status_name(worst), "hosts", reports);
}

bool install_is_working(const AgentProgram *agent, const char *project, InstallPart part)
{
	InstallRequest request = { agent, project, .mode = INSTALL_CHECK };
	request.parts[part] = true;
	g_autoptr(HostInstallation) host = host_new(&request, agent);
	if (plan_host(host, &request, NULL) && part_status(host, part) == INSTALL_HEALTHY)
		return true;
	return project && install_is_working(agent, NULL, part);
}
