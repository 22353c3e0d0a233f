#include "steps/relocate.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST_SITE_FOLDERS "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')"
#define PYTHON_TIMEOUT_MS (10 * SECOND_MS)

enum {
	MAX_SCRIPT_BYTES = 256 * 1024,
};

static bool is_editable_install(const char *name)
{
	return g_str_has_suffix(name, ".pth") || g_str_has_suffix(name, ".egg-link") ||
	       g_pattern_match_simple("_*editable*.py", name);
}

/* The next place where `text` names the absolute `folder` or something in it, and not /folder-2; or NULL. */
static const char *find_path(const char *text, const char *folder)
{
	size_t length = strlen(folder);
	for (const char *at = text; (at = strstr(at, folder)); at++) {
		bool begins_word = at == text || strchr("\"'=:!( \t\n", at[-1]);
		if (begins_word && strchr("/\"':) \r\n", at[length]))
			return at;
	}
	return NULL;
}

typedef struct {
	const char *from, *to;
} Move;

static bool relocate_script(const Move *move, const char *absolute, const struct stat *info, GError **error)
{
	if (info->st_size > MAX_SCRIPT_BYTES)
		return true;
	g_autofree char *text = file_read_text_at(AT_FDCWD, absolute, O_NOFOLLOW);
	if (strlen(text) != (size_t)info->st_size || !find_path(text, move->from))
		return true;
	g_autoptr(GString) moved = g_string_new(NULL);
	const char *rest = text;
	for (const char *at = NULL; (at = find_path(rest, move->from)); rest = at + strlen(move->from))
		g_string_append(g_string_append_len(moved, rest, at - rest), move->to);
	g_string_append(moved, rest);
	unlink(absolute); /* it may be read-only */
	if (!file_write(absolute, moved->str, moved->len, error))
		return false;
	return chmod(absolute, info->st_mode & 0777) == 0 || fail_errno(error, "set the mode of", absolute);
}

/* A link into the checkout now leads into the worktree. One that leaves the checkout leads where it did. */
static bool relocate_link(const Move *move, const char *path, GError **error)
{
	g_autofree char *link = g_build_filename(move->to, path, NULL);
	g_autofree char *target = g_file_read_link(link, NULL);
	if (!target)
		return true;
	g_autofree char *original = g_build_filename(move->from, path, NULL);
	g_autofree char *original_folder = g_path_get_dirname(original);
	g_autofree char *meant = g_canonicalize_filename(target, original_folder);
	g_autofree char *inside = path_relative_to(meant, move->from);
	if (g_path_is_absolute(target) != (inside != NULL))
		return true;
	g_autofree char *mended = inside ? g_canonicalize_filename(inside, move->to) : g_strdup(meant);
	if (unlink(link) == 0 && symlink(mended, link) == 0)
		return true;
	return fail_errno(error, "create", link);
}

static bool relocate_entry(const Move *move, const char *path, bool among_launchers, GError **error)
{
	g_autofree char *absolute = g_build_filename(move->to, path, NULL);
	const char *name = strrchr(absolute, '/') + 1;
	struct stat info;
	if (lstat(absolute, &info) != 0)
		return true;
	if (S_ISLNK(info.st_mode))
		return relocate_link(move, path, error);
	if (S_ISREG(info.st_mode) && (among_launchers || is_editable_install(name)))
		return relocate_script(move, absolute, &info, error);
	g_auto(GStrv) names = S_ISDIR(info.st_mode) ? folder_list(absolute) : NULL;
	bool holds_launchers = g_str_equal(name, "bin") || g_str_equal(name, ".bin");
	EACH_STRING (child, names) {
		g_autofree char *below = g_build_filename(path, child, NULL);
		if (!relocate_entry(move, below, holds_launchers, error))
			return false;
	}
	return true;
}

bool relocate(const char *from, const char *to, const char *path, GError **error)
{
	return relocate_entry(&(Move){ from, to }, path, false, error);
}

static void warn_of_python_path(const char *top, GStrv *warnings)
{
	const char *search = g_getenv("PYTHONPATH");
	g_auto(GStrv) folders = g_strsplit(search ? search : "", ":", -1);
	EACH_STRING (folder, folders) {
		g_autofree char *resolved = g_path_is_absolute(folder) ? path_resolve(folder, "/") : NULL;
		if (!resolved || !path_within(resolved, top))
			continue;
		g_autofree char *warning = g_strdup_printf("PYTHONPATH names %s, so a check in the worktree may test "
		                                           "your checkout. Make that entry relative.",
		                                           folder);
		strings_add(warnings, warning);
	}
}

static bool is_python_project(const char *folder)
{
	EACH_STRING (name, ((const char *[]){ "pyproject.toml", "setup.py", "setup.cfg", NULL })) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		if (g_file_test(path, G_FILE_TEST_EXISTS))
			return true;
	}
	return false;
}

/* Python is asked, because the one on PATH may be a version manager's shim. */
static GStrv site_folders(const char *root)
{
	g_autoptr(GString) out = g_string_new(NULL);
	ChildSpec spec = { .argv = (const char *[]){ "python3", "-c", LIST_SITE_FOLDERS, NULL },
		           .cwd = root,
		           .timeout_ms = PYTHON_TIMEOUT_MS };
	return child_capture(&spec, out, NULL, NULL) == 0 ? g_strsplit(g_strchomp(out->str), "\n", -1) : NULL;
}

static void warn_of_editable_installs(const char *top, const char *root, GStrv *warnings)
{
	g_auto(GStrv) folders = site_folders(root);
	EACH_STRING (folder, folders) {
		g_auto(GStrv) names = folder_list(folder);
		EACH_STRING (name, names) {
			g_autofree char *path = g_build_filename(folder, name, NULL);
			g_autofree char *text = is_editable_install(name) ? file_read_text_at(AT_FDCWD, path, 0) : NULL;
			if (!text || !find_path(text, top))
				continue;
			g_autofree char *warning = g_strdup_printf(
			        "the python3 on PATH has an editable install of your checkout (%s), so a check in the "
			        "worktree may test the checkout. Let the check use a virtual environment in the "
			        "project, "
			        "as .venv/bin/python, or set PYTHONPATH to a relative folder.",
			        path);
			strings_add(warnings, warning);
			return;
		}
	}
}

GStrv relocate_python_warnings(const char *top, const char *root)
{
	GStrv warnings = NULL;
	warn_of_python_path(top, &warnings);
	if (g_getenv("VIRTUAL_ENV") || is_python_project(top) || is_python_project(root))
		warn_of_editable_installs(top, root, &warnings);
	return warnings;
}
