#include "git/pulled.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "git/queries.h"

static void pulled_file_free(void *data)
{
	PulledFile *file = data;
	g_free(file->path);
	g_free(file->before);
	g_free(file->after);
	g_free(file);
}

static void add_file(GPtrArray *files, const char *path, const char *before, const char *after)
{
	PulledFile *file = g_new(PulledFile, 1);
	*file = (PulledFile){ g_strdup(path), g_strdup(before), g_strdup(after) };
	g_ptr_array_add(files, file);
}

static GStrv list_lines(const char *root, const char *const *args, GError **error)
{
	g_autofree char *lines = git_line(&(GitCall){ root }, args, error);
	return lines ? g_strsplit(lines, "\n", -1) : NULL;
}

/* The option of rev-list that picks the user's commits. If git does not know the user, no commit has that author. */
static char *user_as_author(const char *root)
{
	g_autofree char *identity = git_line(&(GitCall){ root }, GIT_ARGS("var", "GIT_AUTHOR_IDENT"), NULL);
	const char *email = identity && strchr(identity, '<') ? strchr(identity, '<') : "<>";
	return g_strdup_printf("--author=%.*s>", (int)strcspn(email, ">"), email);
}

static GStrv colleagues_commits(const char *root, const char *range, GError **error)
{
	g_autofree char *author = user_as_author(root);
	g_auto(GStrv) all = list_lines(root, GIT_ARGS("rev-list", range), error);
	if (!all)
		return NULL;
	g_auto(GStrv) unpublished = list_lines(root, GIT_ARGS("rev-list", range, "--not", "--remotes"), error);
	if (!unpublished)
		return NULL;
	g_auto(GStrv) own = list_lines(root, GIT_ARGS("rev-list", range, "--fixed-strings", author), error);
	if (!own)
		return NULL;
	g_autoptr(GHashTable) is_unpublished = path_set_new(unpublished);
	g_autoptr(GHashTable) is_own = path_set_new(own);
	g_autoptr(GStrvBuilder) theirs = g_strv_builder_new();
	EACH_STRING (commit, all)
		if (!g_hash_table_contains(is_unpublished, commit) && !g_hash_table_contains(is_own, commit))
			g_strv_builder_add(theirs, commit);
	return g_strv_builder_end(theirs);
}

/* The files that the other commits on either side changed. Of a merge: those that it resolved by hand. */
static GStrv paths_changed_here(const char *root, const char *from, const char *to, GHashTable *theirs, GError **error)
{
	g_autofree char *both_sides = g_strconcat(from, "...", to, NULL);
	g_auto(GStrv) commits = list_lines(root, GIT_ARGS("rev-list", both_sides), error);
	if (!commits)
		return NULL;
	g_autoptr(GString) others = g_string_new(NULL);
	EACH_STRING (commit, commits)
		if (!g_hash_table_contains(theirs, commit))
			g_string_append_printf(others, "%s\n", commit);
	g_autoptr(GString) out = git_run(&(GitCall){ root, .input = others },
	                                 GIT_ARGS("diff-tree", "--stdin", "-r", "-c", "-z", "--root", "--name-only",
	                                          "--relative", "--no-commit-id"),
	                                 error);
	return out ? fields_split(out) : NULL;
}

/* For a file that was changed here too: from before the colleagues' first commit to it, to their last. */
static bool add_their_part(GPtrArray *files, const char *root, const char *range, GHashTable *theirs, const char *path,
                           GError **error)
{
	g_auto(GStrv) newest_first = list_lines(
	        root, GIT_ARGS("rev-list", "--topo-order", "--full-history", "--no-merges", range, "--", path), error);
	if (!newest_first)
		return false;
	const char *first = NULL, *last = NULL;
	EACH_STRING (commit, newest_first) {
		if (!g_hash_table_contains(theirs, commit))
			continue;
		first = commit;
		if (!last)
			last = commit;
	}
	if (!first)
		return true;
	g_autofree char *parent = g_strconcat(first, "^", NULL);
	if (git_commit_exists(root, parent))
		add_file(files, path, parent, last);
	return true;
}

GPtrArray *git_pulled_files(const char *root, const char *from, const char *to, GError **error)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(pulled_file_free);
	if (!git_commit_exists(root, from) || !to)
		return g_steal_pointer(&files);
	g_autofree char *range = g_strconcat(from, "..", to, NULL);
	g_auto(GStrv) commits = colleagues_commits(root, range, error);
	if (!commits)
		return NULL;
	if (!*commits)
		return g_steal_pointer(&files);

	g_autoptr(GHashTable) theirs = path_set_new(commits);
	g_auto(GStrv) changed = git_changed_paths(root, from, to, error);
	g_auto(GStrv) here = changed ? paths_changed_here(root, from, to, theirs, error) : NULL;
	if (!here)
		return NULL;
	g_autoptr(GHashTable) changed_here = path_set_new(here);
	EACH_STRING (path, changed) {
		if (!g_hash_table_contains(changed_here, path))
			add_file(files, path, from, to);
		else if (!add_their_part(files, root, range, theirs, path, error))
			return NULL;
	}
	return g_steal_pointer(&files);
}

bool git_export_files(const char *root, const char *commit, char *const *paths, const char *folder, GError **error)
{
	g_autofree char *index = g_strconcat(folder, ".index", NULL);
	g_autofree char *prefix = g_strconcat("--prefix=", folder, "/", NULL);
	GitCall call = { root, .env = GIT_ARGS("GIT_INDEX_FILE", index) };
	if (!git_do(&call, GIT_ARGS("read-tree", commit), error))
		return false;
	g_autoptr(GString) held = git_run(&call, GIT_ARGS("ls-files", "-z"), error);
	if (!held)
		return false;
	g_autoptr(GHashTable) wanted = path_set_new(paths);
	g_autoptr(GString) input = g_string_new(NULL);
	EACH_FIELD (path, held)
		if (g_hash_table_contains(wanted, path))
			field_append(input, path);
	call.input = input;
	return git_do(&call, GIT_ARGS("checkout-index", "--force", prefix, "-z", "--stdin"), error);
}
