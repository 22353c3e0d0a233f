#include "install/install_manifest.h"

#include "base/child.h"
#include "base/path.h"
#include "base/platform.h"
#include "base/text.h"

#define MANIFEST PLAN_RECORDS "/manifest.json"

enum {
	MANIFEST_FORMAT = 1,
};

/* The path by which PATH finds `program`, if that is the running one. */
static char *find_self(const char *program)
{
	g_autofree char *found = program ? child_find_program(program, NULL, NULL) : NULL;
	g_autofree char *real = found ? path_resolve(found, "/") : NULL;
	g_autofree char *self = platform_executable();
	return real && text_equal(real, self) ? g_steal_pointer(&found) : NULL;
}

/*
 * A host may have another PATH, so the user's settings get a whole path: the link on PATH if there is one, since
 * that survives an upgrade. A project's settings are shared, so they get the bare name where it works.
 */
static char *choose_program(const InstallPlan *plan)
{
	const char *recorded = json_get_string(plan->recorded, "program");
	g_autofree char *still_there = find_self(recorded);
	g_autofree char *on_path = find_self("raphael");
	if (on_path)
		return g_strdup(plan->project ? "raphael" : still_there ? recorded : on_path);
	return still_there ? g_strdup(recorded) : platform_executable();
}

static json_t *copy_member(const json_t *manifest, const char *key)
{
	const json_t *member = json_object_get(manifest, key);
	return json_is_object(member) ? json_deep_copy(member) : json_object();
}

bool manifest_load(InstallPlan *plan, GError **error)
{
	PlannedFile *file = install_plan_file(plan, plan->folder, MANIFEST, 0666, error);
	if (!file)
		return false;
	plan->recorded = file->before ? json_parse(file->before->str, file->before->len, file->path, NULL) : NULL;
	if (json_get_integer(plan->recorded, "format") > MANIFEST_FORMAT)
		return fail(error, EXIT_STATE, "unknown-format", "a newer raphael wrote %s. Use that one.", file->path);
	if (file->before && !plan->recorded)
		install_plan_say(&plan->notes,
		                 "%s is damaged and is ignored, so name each part to be covered, or use --all.",
		                 file->path);
	file->disposable = plan->recorded != NULL;
	plan->program = choose_program(plan);
	plan->manifest = json_pack("{s:i, s:s, s:s, s:o, s:o}", "format", MANIFEST_FORMAT, "version", RAPHAEL_VERSION,
	                           "program", plan->program, "parts", copy_member(plan->recorded, "parts"), "created",
	                           copy_member(plan->recorded, "created"));
	return plan->manifest || fail(error, EXIT_USAGE, "bad-program",
	                              "raphael's own path is unknown, or is not UTF-8. Move it to a folder on PATH.");
}

const PlannedFile *manifest_plan(InstallPlan *plan)
{
	/* The manifest moves to the end, so that it never lists a file that an interrupted run did not write. */
	PlannedFile *file = g_ptr_array_steal_index(plan->files, 0);
	g_ptr_array_add(plan->files, file);
	g_autofree char *json = json_format(plan->manifest, JSON_INDENT(2));
	g_autofree char *text = g_strconcat(json, "\n", NULL);
	install_plan_content(file, json_object_size(json_object_get(plan->manifest, "parts")) ? text : NULL,
	                     strlen(text));
	return file;
}
