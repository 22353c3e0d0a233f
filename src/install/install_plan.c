#include "install/install_plan.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Claude Code's own state file grows to tens of MiB. */
#define MAX_SETTINGS_BYTES (256 * MIB)

#define BOM "\xef\xbb\xbf"

static void free_text(GString *text)
{
	if (text)
		g_string_free(text, true);
}

static void free_file(void *data)
{
	PlannedFile *file = data;
	g_free(file->path);
	free_text(file->before);
	free_text(file->after);
	g_free(file->backup);
	g_free(file);
}

InstallPlan *install_plan_new(const AgentProgram *agent, const char *project, bool removing)
{
	const char *moved = g_getenv(agent->config_variable);
	g_autofree char *here = g_get_current_dir();
	InstallPlan *plan = g_new(InstallPlan, 1);
	*plan = (InstallPlan){ agent, removing, project ? path_resolve(project, here) : NULL };
	plan->base = g_canonicalize_filename(project ? plan->project : g_get_home_dir(), here);
	/* These paths are spelled as Codex spells them, since its trust of a hook includes the file's path. */
	plan->user_folder = text_is_empty(moved) ? g_build_filename(g_get_home_dir(), agent->config_folder, NULL)
	                                         : path_resolve(moved, here);
	plan->folder =
	        project ? g_build_filename(plan->project, agent->config_folder, NULL) : g_strdup(plan->user_folder);
	plan->files = g_ptr_array_new_with_free_func(free_file);
	plan->targets = g_ptr_array_new_with_free_func(g_free);
	return plan;
}

void install_plan_free(InstallPlan *plan)
{
	g_free(plan->project);
	g_free(plan->base);
	g_free(plan->folder);
	g_free(plan->user_folder);
	g_free(plan->program);
	json_decref(plan->recorded);
	json_decref(plan->manifest);
	g_ptr_array_unref(plan->files);
	g_ptr_array_unref(plan->targets);
	g_strfreev(plan->notes);
	g_strfreev(plan->problems);
	g_free(plan);
}

/* Leaves `content` and `mode` alone if there is no such file. */
static bool read_file(const char *path, GString **content, int *mode, GError **error)
{
	struct stat info;
	if (stat(path, &info) != 0)
		return errno == ENOENT || fail_errno(error, "read", path);
	if (!S_ISREG(info.st_mode))
		return fail(error, EXIT_USAGE, "not-a-file", "%s is not a regular file. Move it away.", path);
	*mode = (int)(info.st_mode & 0777);
	*content = file_read_bytes(path, MAX_SETTINGS_BYTES, error);
	return *content != NULL;
}

PlannedFile *install_plan_file(InstallPlan *plan, const char *folder, const char *name, int mode, GError **error)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	EACH (PlannedFile, file, plan->files)
		if (g_str_equal(file->path, path))
			return file;
	GString *before = NULL;
	if (!read_file(path, &before, &mode, error))
		return NULL;
	PlannedFile *file = g_new(PlannedFile, 1);
	*file = (PlannedFile){ g_steal_pointer(&path), before, .mode = mode };
	if (before) {
		size_t bom_size = (size_t)(text_skip_bom(before->str, before->len) - before->str);
		file->bom_before = file->bom_after = bom_size > 0;
		g_string_erase(before, 0, (gssize)bom_size);
		install_plan_content(file, before->str, before->len);
	}
	g_ptr_array_add(plan->files, file);
	return file;
}

void install_plan_content(PlannedFile *file, const char *content, size_t size)
{
	free_text(file->after);
	file->after = content ? g_string_new_len(content, (gssize)size) : NULL;
}

Target *install_plan_target(InstallPlan *plan, PlannedFile *file, const char *entry, TargetState state, bool changes)
{
	Target *target = g_new(Target, 1);
	*target = (Target){ plan->part, file, entry, state, changes };
	g_ptr_array_add(plan->targets, target);
	return target;
}

void install_plan_say(GStrv *list, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *sentence = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	if (!strings_contain(*list, sentence))
		strings_add(list, sentence);
}

bool install_plan_is_our_program(const InstallPlan *plan, const char *program)
{
	return program &&
	       (g_str_equal(program, "raphael") || g_str_has_suffix(program, "/raphael") ||
	        text_equal(program, plan->program) || text_equal(program, json_get_string(plan->recorded, "program")));
}

static bool same_content(const GString *a, const GString *b)
{
	return a && b ? g_string_equal(a, b) : a == b;
}

static bool make_parent(const char *path, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(path);
	return folder_make(parent, error);
}

/* A folder that only the user can read and that git ignores, since settings hold keys. */
static char *make_backup_folder(const char *configuration, GError **error)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *name = g_date_time_format(now, "%Y%m%dT%H%M%SZ-XXXXXX");
	g_autofree char *folder = g_build_filename(configuration, PLAN_RECORDS, "backups", name, NULL);
	g_autofree char *backups = g_path_get_dirname(folder);
	g_autofree char *ignore = g_build_filename(backups, ".gitignore", NULL);
	if (!folder_make(backups, error) || !file_replace(ignore, "*\n", 2, 0666, error))
		return NULL;
	if (!g_mkdtemp(folder)) {
		error_set_errno(error, "create", folder);
		return NULL;
	}
	return folder_sync(backups, error) ? g_steal_pointer(&folder) : NULL;
}

/* `folder` is made on first use. */
static bool back_up(const InstallPlan *plan, PlannedFile *file, const char *configuration, char **folder,
                    GError **error)
{
	if (!*folder && !(*folder = make_backup_folder(configuration, error)))
		return false;
	const char *root = path_within(file->path, configuration) ? configuration : plan->base;
	g_autofree char *name = path_relative_to(file->path, root);
	file->backup = g_build_filename(*folder, name ? name : file->path, NULL);
	return make_parent(file->backup, error) &&
	       file_replace(file->backup, file->before->str, file->before->len, file->mode, error);
}

/* A backup of a user-level file never goes into a project, since it may hold keys. */
static bool back_up_all(InstallPlan *plan, GError **error)
{
	g_autofree char *in_project = NULL;
	g_autofree char *at_home = NULL;
	EACH (PlannedFile, file, plan->files) {
		if (!file->before || file->disposable || same_content(file->before, file->after))
			continue;
		bool of_user = !plan->project || path_within(file->path, plan->user_folder);
		if (!back_up(plan, file, of_user ? plan->user_folder : plan->folder, of_user ? &at_home : &in_project,
		             error))
			return false;
	}
	return true;
}

static bool remove_file(const InstallPlan *plan, const char *path, GError **error)
{
	if (unlink(path) != 0)
		return fail_errno(error, "remove", path);
	g_autofree char *folder = g_strdup(path);
	do
		*strrchr(folder, '/') = '\0';
	while (!path_within(plan->folder, folder) && !path_within(plan->base, folder) && rmdir(folder) == 0);
	return true;
}

static bool write_file(const InstallPlan *plan, const PlannedFile *file, GError **error)
{
	/* A running host saves its settings whenever it likes. */
	g_autoptr(GString) now = NULL;
	int mode = file->mode;
	if (!read_file(file->path, &now, &mode, error))
		return false;
	if (same_content(now, file->after))
		return true;
	if (!same_content(now, file->before))
		return fail(error, EXIT_REFUSED, "changed-meanwhile",
		            "another program has just changed %s. Run the command again.", file->path);
	if (!file->after)
		return remove_file(plan, file->path, error);
	/* A symlink's target is written, so that the link stays. chmod() restores what the umask took from the mode. */
	g_autofree char *real = path_resolve(file->path, "/");
	if (!make_parent(real, error) || !file_replace(real, file->after->str, file->after->len, mode, error))
		return false;
	if (now && chmod(real, (mode_t)mode) != 0)
		return fail_errno(error, "set the mode of", real);
	return true;
}

bool install_plan_apply(InstallPlan *plan, GError **error)
{
	EACH (PlannedFile, file, plan->files) {
		if (file->bom_before)
			g_string_prepend(file->before, BOM);
		if (file->bom_after && file->after)
			g_string_prepend(file->after, BOM);
	}
	if (!back_up_all(plan, error))
		return false;
	EACH (PlannedFile, file, plan->files)
		if (!same_content(file->before, file->after) && !write_file(plan, file, error))
			return false;
	return true;
}
