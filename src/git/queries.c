#include "git/queries.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "git/repository.h"

#include <fcntl.h>

#define SYMBOLIC_REF "ref: "

void git_head_clear(GitHead *head)
{
	g_clear_pointer(&head->branch, g_free);
	g_clear_pointer(&head->commit, g_free);
}

static char *read_ref(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	return g_strchomp(file_read_text_at(AT_FDCWD, path, O_NOFOLLOW));
}

static bool is_commit_id(const char *text)
{
	return *text && !text[strspn(text, "0123456789abcdef")];
}

/* Every hook asks, and a process would double its time. False where only git knows: packed refs, reftable. */
static bool read_loose_head(const Repository *repository, GitHead *head)
{
	g_autofree char *text = read_ref(repository->git_dir, "HEAD");
	const char *branch = g_str_has_prefix(text, SYMBOLIC_REF) ? text + strlen(SYMBOLIC_REF) : NULL;
	g_autofree char *common_dir = repository_common_dir(repository);
	g_autofree char *commit = branch ? read_ref(common_dir, branch) : g_strdup(text);
	if (!is_commit_id(commit))
		return false;
	*head = (GitHead){ g_strdup(branch), g_steal_pointer(&commit) };
	return true;
}

/* For a query that exits with 1 where there is no answer; `*answer` is then NULL. */
static bool ask(const char *root, const char *const *args, char **answer, GError **error)
{
	g_autofree char *line = git_line(&(GitCall){ root, .difference_is_fine = true }, args, error);
	*answer = text_is_empty(line) ? NULL : g_strdup(line);
	return line != NULL;
}

bool git_read_head(const char *root, GitHead *head, GError **error)
{
	git_head_clear(head);
	g_autoptr(Repository) repository = repository_around(root);
	if (!repository || read_loose_head(repository, head))
		return true;
	return ask(root, GIT_ARGS("symbolic-ref", "--quiet", "HEAD"), &head->branch, error) &&
	       ask(root, GIT_ARGS("rev-parse", "--quiet", "--verify", "HEAD"), &head->commit, error);
}

const char *git_operation(const char *root)
{
	static const char *const REFS[] = { "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", NULL };
	static const char *const NAMES[] = { "a merge", "a cherry-pick", "a revert" };
	g_autoptr(Repository) repository = repository_around(root);
	if (!repository)
		return NULL;
	/* A rebase keeps its state in a folder under every backend. With reftable, some of the refs are no files. */
	g_autofree char *merging = g_build_filename(repository->git_dir, "rebase-merge", NULL);
	g_autofree char *applying = g_build_filename(repository->git_dir, "rebase-apply", NULL);
	if (g_file_test(merging, G_FILE_TEST_IS_DIR) || g_file_test(applying, G_FILE_TEST_IS_DIR))
		return "a rebase";
	g_autoptr(GString) questions = g_string_new(NULL);
	EACH_STRING (ref, REFS)
		g_string_append_printf(questions, "%s\n", ref);
	g_autofree char *out =
	        git_line(&(GitCall){ root, .input = questions }, GIT_ARGS("cat-file", "--batch-check=found"), NULL);
	g_auto(GStrv) answers = g_strsplit(out ? out : "", "\n", -1);
	for (size_t i = 0; i < G_N_ELEMENTS(NAMES) && answers[i]; i++)
		if (g_str_equal(answers[i], "found"))
			return NAMES[i];
	return NULL;
}

bool git_commit_contains(const char *root, const char *commit, const char *ancestor)
{
	if (!ancestor || text_equal(commit, ancestor))
		return true;
	return commit && git_do(&(GitCall){ root }, GIT_ARGS("merge-base", "--is-ancestor", ancestor, commit), NULL);
}

static GStrv list_paths(const char *root, const char *const *args, GError **error)
{
	g_autoptr(GString) out = git_run(&(GitCall){ root }, args, error);
	return out ? fields_split(out) : NULL;
}

bool git_commit_exists(const char *root, const char *commit)
{
	return commit && git_do(&(GitCall){ root }, GIT_ARGS("cat-file", "-e", commit), NULL);
}

GStrv git_changed_paths(const char *root, const char *from, const char *to, GError **error)
{
	if (text_equal(from, to))
		return g_new0(char *, 1);
	bool has_from = git_commit_exists(root, from), has_to = git_commit_exists(root, to);
	if (has_from && has_to)
		return list_paths(root, GIT_ARGS("diff-tree", "-r", "-z", "--name-only", "--relative", from, to),
		                  error);
	if (has_from || has_to)
		return list_paths(root, GIT_ARGS("ls-tree", "-r", "-z", "--name-only", has_to ? to : from), error);
	return g_new0(char *, 1);
}

GStrv git_uncommitted_paths(const char *root, GError **error)
{
	g_autoptr(Repository) repository = repository_require(root, error);
	if (!repository)
		return NULL;
	g_autoptr(GString) status =
	        git_run(&(GitCall){ root },
	                GIT_ARGS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
	                         "--ignore-submodules=untracked", "--", "."),
	                error);
	if (!status)
		return NULL;
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
	EACH_FIELD (line, status) {
		g_autofree char *path = g_build_filename(repository->top, line + strlen("XY "), NULL);
		g_strv_builder_add(paths, path_below(path, root));
	}
	return g_strv_builder_end(paths);
}

bool git_has_changes_outside(const char *root)
{
	g_autoptr(Repository) repository = repository_around(root);
	if (!repository || g_str_equal(repository->top, root))
		return false;
	g_autoptr(GString) status =
	        git_run(&(GitCall){ root },
	                GIT_ARGS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"), NULL);
	if (!status)
		return true;
	EACH_FIELD (line, status)
		if (!path_within(line + strlen("XY "), path_below(root, repository->top)))
			return true;
	return false;
}

GStrv git_unwatched_paths(const char *root, GError **error)
{
	g_autoptr(GString) index = git_run(&(GitCall){ root }, GIT_ARGS("ls-files", "-v", "-z"), error);
	if (!index)
		return NULL;
	g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
	EACH_FIELD (line, index)
		if (*line == 'S' || g_ascii_islower(*line))
			g_strv_builder_add(paths, line + strlen("S "));
	return g_strv_builder_end(paths);
}

bool git_commit_holds(const char *root, const char *commit, const char *path, const char *file)
{
	if (!commit)
		return false;
	g_autofree char *name = g_strconcat(commit, ":./", path, NULL);
	g_autofree char *held = git_line(&(GitCall){ root }, GIT_ARGS("rev-parse", "--quiet", "--verify", name), NULL);
	g_autofree char *id = git_line(&(GitCall){ root }, GIT_ARGS("hash-object", "--path", path, "--", file), NULL);
	return held && text_equal(held, id);
}
