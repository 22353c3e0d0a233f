#include "install/doctor.h"

#include "agents/agent.h"
#include "base/child.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "install/install.h"

#define VERSION_TIMEOUT_MS (20 * SECOND_MS)

enum {
	VERSION_BYTES = 80,
};

/* Adds the program to the list, and tells whether it answered. */
static bool examine_program(json_t *programs, const char *name, const char *version_option)
{
	g_autofree char *path = child_find_program(name, NULL, NULL);
	g_autoptr(GString) out = g_string_new(NULL);
	ChildSpec spec = { .argv = (const char *const[]){ path, version_option, NULL },
		           .timeout_ms = VERSION_TIMEOUT_MS };
	bool works = path && child_capture(&spec, out, NULL, NULL) == 0;
	g_string_truncate(out, strcspn(out->str, "\r\n"));
	g_autofree char *version = works && out->len ? text_preview(out->str, VERSION_BYTES) : NULL;
	json_array_append_new(programs, json_pack("{s:s, s:o, s:o}", "name", name, "path", json_text(path), "version",
	                                          json_text(version)));
	return works;
}

static bool has_our_entries(const json_t *host)
{
	const json_t *parts = json_object_get(host, "parts");
	for (size_t i = 0; i < json_array_size(parts); i++) {
		const json_t *part = json_array_get(parts, i);
		if (json_array_size(json_object_get(part, "targets")) &&
		    !text_equal(json_get_string(part, "status"), "not-installed"))
			return true;
	}
	return false;
}

/* True if nothing that is installed is broken. */
static bool examine_hosts(const char *project, json_t *hosts, GStrv *problems)
{
	InstallStatus status = INSTALL_HEALTHY;
	g_autoptr(GError) fault = NULL;
	json_auto_t *report =
	        install_run(&(InstallRequest){ .project = project, .mode = INSTALL_CHECK }, &status, &fault);
	if (fault && !g_str_equal(error_code(fault), "no-harness"))
		strings_add(problems, fault->message);
	const json_t *found = json_object_get(report, "hosts");
	for (size_t i = 0; i < json_array_size(found); i++)
		if (!project || has_our_entries(json_array_get(found, i)))
			json_array_append(hosts, json_array_get(found, i));
	return status != INSTALL_MODIFIED;
}

json_t *doctor_examine(const char *project)
{
	json_t *programs = json_array();
	json_t *hosts = json_array();
	g_auto(GStrv) problems = NULL;
	if (!examine_program(programs, "git", "--version"))
		strings_add(&problems, "git is missing or does not run. Install it.");
	examine_program(programs, "tmux", "-V");
	EACH_STRING (name, AGENT_NAMES)
		examine_program(programs, name, "--version");
	bool sound = examine_hosts(NULL, hosts, &problems);
	g_autofree char *here = g_get_current_dir();
	g_autofree char *home = path_resolve(g_get_home_dir(), here);
	g_autofree char *folder = path_resolve(project, here);
	if (!g_str_equal(folder, home))
		sound &= examine_hosts(folder, hosts, &problems);
	return json_pack("{s:b, s:s, s:o, s:o, s:o}", "ok", sound && !problems, "version", RAPHAEL_VERSION, "programs",
	                 programs, "hosts", hosts, "problems", json_strings(problems));
}
