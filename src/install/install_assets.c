#include "install/install_assets.h"

#include "agents/roles.h"
#include "base/assets.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

/* The bundled file `name` under `prefix`, or NULL. */
static const Asset *find_asset(const char *prefix, const char *name)
{
	for (const Asset *asset = ASSETS; asset->path; asset++)
		if (g_str_has_prefix(asset->path, prefix) && g_str_equal(asset->path + strlen(prefix), name))
			return asset;
	return NULL;
}

static TargetState compare(const PlannedFile *file, const char *bundled_hash, const char *written_hash)
{
	if (!file->before)
		return TARGET_MISSING;
	if (file->bom_before)
		return TARGET_MODIFIED;
	g_autofree char *hash = hash_bytes(file->before->str, file->before->len);
	if (text_equal(hash, bundled_hash))
		return TARGET_CURRENT;
	return text_equal(hash, written_hash) ? TARGET_OUTDATED : TARGET_MODIFIED;
}

/* Without an asset, it is a file that only an earlier version had. */
static bool plan_copy(InstallPlan *plan, const char *folder, const char *name, const Asset *asset, json_t *written,
                      GError **error)
{
	PlannedFile *file = install_plan_file(plan, folder, name, asset && asset->executable ? 0777 : 0666, error);
	if (!file)
		return false;
	g_autofree char *hash = asset ? hash_bytes(asset->data, asset->size) : NULL;
	TargetState state = compare(file, hash, json_get_string(written, name));
	if (asset && !plan->removing) {
		json_set_text(written, name, hash);
		file->bom_after = false;
		install_plan_content(file, asset->data, asset->size);
		install_plan_target(plan, file, NULL, state, state != TARGET_CURRENT);
		return true;
	}
	json_object_del(written, name);
	if (state == TARGET_MISSING || (!asset && state == TARGET_MODIFIED))
		return true;
	file->disposable = state != TARGET_MODIFIED;
	install_plan_content(file, NULL, 0);
	install_plan_target(plan, file, NULL, state, true);
	return true;
}

static bool plan_copies(InstallPlan *plan, const char *prefix, const char *folder, json_t *written, GError **error)
{
	json_auto_t *earlier = json_copy(written);
	const char *name = NULL;
	json_t *hash = NULL;
	json_object_foreach (earlier, name, hash) {
		g_autofree char *inside = path_normalize(name);
		if (inside && !find_asset(prefix, inside) && !plan_copy(plan, folder, inside, NULL, written, error))
			return false;
	}
	for (const Asset *asset = ASSETS; asset->path; asset++)
		if (g_str_has_prefix(asset->path, prefix) &&
		    !plan_copy(plan, folder, asset->path + strlen(prefix), asset, written, error))
			return false;
	return true;
}

bool plan_roles(InstallPlan *plan, json_t *written, GError **error)
{
	g_autofree char *prefix = g_strconcat(SKILL_ASSETS "agents/", plan->agent->name, "/", NULL);
	EACH_STRING (role, HOST_ROLES) {
		g_autofree char *name = g_strconcat(role, plan->agent->role_suffix, NULL);
		if (!find_asset(prefix, name))
			return fail(error, (ExitStatus)INSTALL_INCOMPLETE, "incomplete-bundle",
			            "this raphael was built without %s%s. Build it again from a whole checkout.",
			            prefix, name);
	}
	if (!plan->agent->has_role_registry) {
		if (!plan->removing)
			install_plan_say(&plan->notes,
			                 "%s has no role registry: its roles are valid, and come with the skill.",
			                 plan->agent->name);
		return true;
	}
	g_autofree char *folder = g_build_filename(plan->folder, "agents", NULL);
	return plan_copies(plan, prefix, folder, written, error);
}

bool plan_skill(InstallPlan *plan, json_t *written, GError **error)
{
	const char *skills = plan->agent->skills_folder;
	g_autofree char *folder =
	        g_build_filename(skills ? plan->base : plan->folder, skills ? skills : "skills", SKILL_NAME, NULL);
	if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK) && g_file_test(folder, G_FILE_TEST_IS_DIR)) {
		install_plan_say(&plan->notes,
		                 "%s is a link to a copy of the skill that is kept elsewhere, and is left alone.",
		                 folder);
		return true;
	}
	return plan_copies(plan, SKILL_ASSETS, folder, written, error);
}
