#include "git/repository.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/stamp.h"

#include <fcntl.h>
#include <unistd.h>

const char *path_below(const char *path, const char *top)
{
	const char *rest = path + strlen(top);
	return rest + (*rest == '/');
}

/* The path that a one-line file names after `prefix`, or NULL. */
static char *read_pointer(const char *folder, const char *name, const char *prefix)
{
	g_autofree char *file = g_build_filename(folder, name, NULL);
	g_autofree char *text = g_strchomp(file_read_text_at(AT_FDCWD, file, 0));
	return *text && g_str_has_prefix(text, prefix) ? path_resolve(text + strlen(prefix), folder) : NULL;
}

/* Sandboxes leave empty folders named .git, which git passes over too. */
static bool is_git_dir(const char *path)
{
	g_autofree char *head = g_strconcat(path, "/HEAD", NULL);
	return access(head, F_OK) == 0;
}

/* The index ends in its own checksum, which tells apart two versions of one clock tick. */
static uint64_t index_key(const char *git_dir)
{
	g_autofree char *path = g_strconcat(git_dir, "/index", NULL);
	g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat info;
	char checksum[HASH_BYTES];
	if (fd < 0 || fstat(fd, &info) != 0 ||
	    pread(fd, checksum, sizeof checksum, info.st_size - (off_t)sizeof checksum) != sizeof checksum)
		return key_mix_text(0, path);
	return key_mix(stamp_of(&info), checksum, sizeof checksum);
}

Repository *repository_at(const char *folder)
{
	g_autofree char *git_dir = g_build_filename(folder, ".git", NULL);
	if (!is_git_dir(git_dir)) {
		g_free(git_dir);
		git_dir = read_pointer(folder, ".git", "gitdir: ");
		if (!git_dir || !is_git_dir(git_dir))
			return NULL;
	}
	Repository *repository = g_new0(Repository, 1);
	repository->top = g_strdup(folder);
	repository->key = index_key(git_dir);
	repository->git_dir = g_steal_pointer(&git_dir);
	return repository;
}

Repository *repository_around(const char *folder)
{
	Repository *repository = repository_at(folder);
	if (repository)
		return repository;
	g_autofree char *parent = g_path_get_dirname(folder);
	return g_str_equal(parent, folder) ? NULL : repository_around(parent);
}

Repository *repository_require(const char *folder, GError **error)
{
	Repository *repository = repository_around(folder);
	if (!repository)
		error_set(error, EXIT_USAGE, "not-git",
		          "%s is not in a git repository, and worktrees and commits need one. Run `git init` there.",
		          folder);
	return repository;
}

void repository_free(Repository *repository)
{
	if (repository->index) {
		g_string_free(repository->index, true);
		g_ptr_array_unref(repository->tracked);
	}
	g_free(repository->top);
	g_free(repository->git_dir);
	g_free(repository);
}

GitCall repository_call(const Repository *repository)
{
	return (GitCall){ .cwd = repository->top, .git_dir = repository->git_dir };
}

char *repository_common_dir(const Repository *repository)
{
	char *common = read_pointer(repository->git_dir, "commondir", "");
	return common ? common : g_strdup(repository->git_dir);
}

char *repository_excludes(const Repository *repository)
{
	g_autofree char *common = repository_common_dir(repository);
	g_autofree char *path = g_strconcat(common, "/info/exclude", NULL);
	return file_read_text_at(AT_FDCWD, path, 0);
}

char *repository_global_excludes(const Repository *repository, bool *fold_case, GError **error)
{
	GitCall call = repository_call(repository);
	call.difference_is_fine = true;
	g_autoptr(GString) settings = git_run(
	        &call, GIT_ARGS("config", "--null", "--type=path", "--get-regexp", "^core\\.excludesfile$"), error);
	g_autofree char *folding =
	        settings ? git_line(&call, GIT_ARGS("config", "--type=bool", "core.ignorecase"), error) : NULL;
	if (!folding)
		return NULL;
	*fold_case = g_str_equal(folding, "true");
	g_autofree char *usual = g_build_filename(g_get_user_config_dir(), "git", "ignore", NULL);
	const char *chosen = usual;
	EACH_FIELD (setting, settings)
		if (strchr(setting, '\n'))
			chosen = strchr(setting, '\n') + 1;
	g_autofree char *path = g_canonicalize_filename(chosen, repository->top);
	return file_read_text_at(AT_FDCWD, path, 0);
}

static bool read_index(Repository *repository, GError **error)
{
	GitCall call = repository_call(repository);
	repository->index = git_run(&call, GIT_ARGS("ls-files", "-z"), error);
	if (!repository->index)
		return false;
	repository->tracked = g_ptr_array_new();
	EACH_FIELD (path, repository->index)
		g_ptr_array_add(repository->tracked, (char *)path);
	return true;
}

/* The first tracked path that does not sort before `path`, or "". */
static const char *first_from(const GPtrArray *tracked, const char *path)
{
	guint low = 0;
	for (guint high = tracked->len; low < high;) {
		guint middle = low + (high - low) / 2;
		if (strcmp(tracked->pdata[middle], path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < tracked->len ? tracked->pdata[low] : "";
}

bool repository_tracks(Repository *repository, const char *path, Tracked *tracked, GError **error)
{
	if (!repository->index && !read_index(repository, error))
		return false;
	const char *name = path_below(path, repository->top);
	g_autofree char *folder = g_strconcat(name, "/", NULL);
	if (g_str_equal(first_from(repository->tracked, name), name))
		*tracked = TRACKED_ITSELF;
	else
		*tracked =
		        g_str_has_prefix(first_from(repository->tracked, folder), folder) ? TRACKED_BELOW : TRACKED_NOT;
	return true;
}
