#include "git/local_files.h"

#include "base/path.h"
#include "base/text.h"
#include "git/git.h"
#include "git/ignore.h"

#include <sys/stat.h>

/* Besides any folder with a pyvenv.cfg. They count only where git ignores them and does not track them. */
static const char *const DEPENDENCY_NAMES[] = {
	"node_modules",     ".yarn", ".pnp.cjs",       ".pnp.loader.mjs",
	"bower_components", ".venv", "__pypackages__", "vendor",
	".bundle",          "Pods",  "deps",           NULL,
};

static bool exists(const char *folder, const char *path)
{
	g_autofree char *absolute = g_build_filename(folder, path, NULL);
	struct stat info;
	return lstat(absolute, &info) == 0;
}

static bool in_dependencies(const char *top, const char *path)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	g_autoptr(GString) folder = g_string_new(top);
	EACH_STRING (name, names) {
		g_string_append_printf(folder, "/%s", name);
		if (g_strv_contains(DEPENDENCY_NAMES, name) || exists(folder->str, "pyvenv.cfg"))
			return true;
	}
	return false;
}

/* The untracked paths that `rules` exclude, without a folder's last slash. Goals' folders are left out. */
static GStrv list_excluded(const char *top, const char *const *rules, GError **error)
{
	g_auto(GStrv) args = g_strsplit("ls-files -z --others --ignored", " ", -1);
	EACH_STRING (rule, rules)
		strings_add(&args, rule);
	g_autoptr(GString) listing = git_run(&(GitCall){ top }, (const char *const *)args, error);
	if (!listing)
		return NULL;
	GPtrArray *paths = g_ptr_array_new();
	EACH_FIELD (field, listing) {
		g_autofree char *path = path_normalize(field);
		if (path && !path_is_reserved(path))
			g_ptr_array_add(paths, g_steal_pointer(&path));
	}
	return strings_take_sorted(paths);
}

/* These two are left out of a fingerprint, and so of a worktree, even where git does not ignore them. */
static GStrv list_ignored(const char *top, GError **error)
{
	return list_excluded(
	        top, GIT_ARGS("--directory", "--exclude-standard", "--exclude=node_modules", "--exclude=.venv"), error);
}

/* Where a folder is listed with what is in it, only the folder is kept. */
static void add_outermost(GPtrArray *paths, GHashTable *seen, const char *path)
{
	if (path_set_parent(seen, path))
		return;
	g_ptr_array_add(paths, g_strdup(path));
	g_hash_table_add(seen, (char *)path);
}

/* NULL unless core.hooksPath names a folder of the checkout, as husky's does. Each worktree then needs its own. */
static char *hooks_in_checkout(const char *top)
{
	g_autofree char *setting = git_line(&(GitCall){ top, .keeps_hooks = true },
	                                    GIT_ARGS("config", "--type=path", "core.hooksPath"), NULL);
	g_autofree char *folder = setting ? path_normalize(setting) : NULL;
	return folder && !path_is_reserved(folder) && exists(top, folder) ? g_steal_pointer(&folder) : NULL;
}

GStrv local_files_dependencies(const char *top, GError **error)
{
	g_auto(GStrv) ignored = list_ignored(top, error);
	if (!ignored)
		return NULL;
	GPtrArray *paths = g_ptr_array_new();
	g_autoptr(GHashTable) seen = path_set_new(NULL);
	g_autofree char *hooks = hooks_in_checkout(top);
	EACH_STRING (path, ignored) {
		if (in_dependencies(top, path) || (hooks && path_within(path, hooks)))
			add_outermost(paths, seen, path);
		else if (hooks && path_within(hooks, path))
			add_outermost(paths, seen, hooks);
	}
	return strings_take_sorted(paths);
}

GStrv local_files_included(const char *top, const char *root, GError **error)
{
	if (!exists(top, WORKTREE_INCLUDE_FILE) && !exists(root, WORKTREE_INCLUDE_FILE))
		return g_new0(char *, 1);
	const char *rule = "--exclude-per-directory=" WORKTREE_INCLUDE_FILE;
	g_auto(GStrv) folders = list_excluded(top, GIT_ARGS("--directory", rule), error);
	g_auto(GStrv) files = folders ? list_excluded(top, GIT_ARGS(rule), error) : NULL;
	if (!files)
		return NULL;
	GPtrArray *paths = g_ptr_array_new();
	EACH_STRING (path, folders)
		if (!in_dependencies(top, path))
			g_ptr_array_add(paths, g_strdup(path));
	EACH_STRING (path, files)
		if (!in_dependencies(top, path))
			g_ptr_array_add(paths, g_strdup(path));
	return strings_take_sorted(paths);
}

static bool is_cache(const IgnoreFile *builtin, const char *top, const char *path)
{
	g_autofree char *absolute = g_build_filename(top, path, NULL);
	return ignore_file_matches(builtin, absolute, g_file_test(absolute, G_FILE_TEST_IS_DIR), false);
}

GStrv local_files_lacking(const char *top, const char *other_top, GError **error)
{
	g_auto(GStrv) ignored = list_ignored(top, error);
	if (!ignored)
		return NULL;
	g_autoptr(IgnoreFile) builtin = ignore_file_builtin();
	GPtrArray *paths = g_ptr_array_new();
	g_autoptr(GHashTable) seen = path_set_new(NULL);
	EACH_STRING (path, ignored)
		if (!exists(other_top, path) && !is_cache(builtin, top, path))
			add_outermost(paths, seen, path);
	return strings_take_sorted(paths);
}
