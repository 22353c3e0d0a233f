#include "git/commit.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/signals.h"
#include "base/text.h"
#include "git/repository.h"

#include <fcntl.h>
#include <unistd.h>

#define HOOK_TIMEOUT_MS (10 * MINUTE_MS)
#define SIGNING_TIMEOUT_MS MINUTE_MS /* nobody may be there to give a passphrase */

enum {
	POLL_MS = 100,
	MAX_HOOK_OUTPUT_BYTES = 64 * 1024,
};

struct GitCommit {
	GitCommitSpec spec;
	Repository *repository;
	char *scratch, *index, *message_file;
	char *hooks; /* their folder; NULL if none is to run */
	char *parent_tree, *tree;
};

bool git_commit_check_ready(const char *root, GError **error)
{
	g_autoptr(Repository) repository = repository_require(root, error);
	if (!repository)
		return false;
	const char *operation = git_operation(root);
	if (operation)
		return fail(error, EXIT_REFUSED, "git-busy", "git is in the middle of %s. Finish or abort it.",
		            operation);
	return git_do(&(GitCall){ root }, GIT_ARGS("var", "GIT_AUTHOR_IDENT"), error) &&
	       git_do(&(GitCall){ root }, GIT_ARGS("var", "GIT_COMMITTER_IDENT"), error);
}

static bool feed_paths(GitCall call, char *const *paths, const char *const *args, GError **error)
{
	g_autoptr(GString) input = g_string_new(NULL);
	EACH_STRING (path, paths)
		field_append(input, path);
	call.input = input;
	return !input->len || git_do(&call, args, error);
}

static bool update_index(const GitCall *call, const GitCommitSpec *spec, GError **error)
{
	return feed_paths(*call, spec->gone, GIT_ARGS("update-index", "--force-remove", "-z", "--stdin"), error) &&
	       feed_paths(*call, spec->present, GIT_ARGS("update-index", "--add", "--replace", "-z", "--stdin"), error);
}

static bool stage(GitCommit *commit, GError **error)
{
	const char *parent = commit->spec.head->commit;
	GitCall call = { commit->spec.root, .env = GIT_ARGS("GIT_INDEX_FILE", commit->index) };
	if (!git_do(&call, GIT_ARGS("read-tree", parent ? parent : "--empty"), error))
		return false;
	commit->parent_tree = git_line(&call, GIT_ARGS("write-tree"), error);
	if (!commit->parent_tree || !update_index(&call, &commit->spec, error))
		return false;
	commit->tree = git_line(&call, GIT_ARGS("write-tree"), error);
	return commit->tree != NULL;
}

static bool find_hooks(GitCommit *commit, GError **error)
{
	const char *top = commit->repository->top;
	g_autofree char *folder =
	        git_line(&(GitCall){ top, .keeps_hooks = true }, GIT_ARGS("rev-parse", "--git-path", "hooks"), error);
	if (folder)
		commit->hooks = g_canonicalize_filename(folder, top);
	return folder != NULL;
}

GitCommit *git_commit_begin(const GitCommitSpec *spec, GError **error)
{
	g_autoptr(GitCommit) commit = g_new0(GitCommit, 1);
	commit->spec = *spec;
	commit->repository = repository_require(spec->root, error);
	if (!commit->repository)
		return NULL;
	commit->scratch = g_dir_make_tmp("raphael-XXXXXX", error);
	if (!commit->scratch)
		return NULL;
	commit->index = g_build_filename(commit->scratch, "index", NULL);
	commit->message_file = g_build_filename(commit->scratch, "COMMIT_EDITMSG", NULL);
	if (!file_write(commit->message_file, spec->message, strlen(spec->message), error) || !stage(commit, error))
		return NULL;
	if (!spec->no_verify && !find_hooks(commit, error))
		return NULL;
	return g_steal_pointer(&commit);
}

void git_commit_free(GitCommit *commit)
{
	if (commit->scratch)
		folder_remove(commit->scratch);
	g_clear_pointer(&commit->repository, repository_free);
	g_free(commit->scratch);
	g_free(commit->index);
	g_free(commit->message_file);
	g_free(commit->hooks);
	g_free(commit->parent_tree);
	g_free(commit->tree);
	g_free(commit);
}

bool git_commit_is_empty(const GitCommit *commit)
{
	return g_str_equal(commit->parent_tree, commit->tree);
}

/* Hooks */

/* NULL if there is no such hook. */
static char *hook_path(const GitCommit *commit, const char *name)
{
	g_autofree char *path = commit->hooks ? g_build_filename(commit->hooks, name, NULL) : NULL;
	return path && access(path, X_OK) == 0 ? g_steal_pointer(&path) : NULL;
}

static void keep_end_of_output(G_GNUC_UNUSED ChildStream stream, const char *bytes, size_t size, void *data)
{
	GString *output = g_string_append_len(data, bytes, (gssize)size);
	if (output->len > MAX_HOOK_OUTPUT_BYTES)
		g_string_erase(output, 0, (gssize)(output->len - MAX_HOOK_OUTPUT_BYTES));
}

static const ChildResult *await_hook(const GitCommitSpec *spec, Child *child)
{
	for (int64_t asked_ms = clock_monotonic_ms(); !child_result(child);) {
		child_poll(&child, 1, POLL_MS);
		if (clock_monotonic_ms() - asked_ms < POLL_MS)
			continue;
		asked_ms = clock_monotonic_ms();
		if (signals_caught() || (spec->keep_going && !spec->keep_going(spec->data)))
			child_stop(child);
	}
	return child_result(child);
}

typedef struct {
	const char *name;
	const char *const *args;
	const char *index;   /* NULL: the user's */
	const char *refusal; /* the error's code */
} GitHook;

/* As git gives it: its own programs are on PATH, and the author is named. */
static GStrv hook_environment(const char *top)
{
	GStrv env = g_environ_setenv(git_user_environment(), "GIT_EDITOR", ":", true);
	env = g_environ_setenv(env, "PWD", top, true);
	g_autofree char *programs = git_line(&(GitCall){ top }, GIT_ARGS("--exec-path"), NULL);
	if (programs) {
		g_autofree char *search = g_strjoin(":", programs, g_environ_getenv(env, "PATH"), NULL);
		env = g_environ_setenv(env, "PATH", search, true);
		env = g_environ_setenv(env, "GIT_EXEC_PATH", programs, true);
	}
	g_autofree char *identity = git_line(&(GitCall){ top }, GIT_ARGS("var", "GIT_AUTHOR_IDENT"), NULL);
	g_auto(GStrv) parts = g_strsplit_set(identity ? identity : "", "<>", 3); /* NAME <EMAIL> DATE */
	if (strings_count(parts) == 3) {
		env = g_environ_setenv(env, "GIT_AUTHOR_NAME", g_strstrip(parts[0]), true);
		env = g_environ_setenv(env, "GIT_AUTHOR_EMAIL", parts[1], true);
	}
	return env;
}

/* Through sh, which like git also runs a hook that has no #! line. */
static bool run_hook(const GitCommit *commit, const GitHook *hook, GString *output, GError **error)
{
	g_autofree char *path = hook_path(commit, hook->name);
	if (!path)
		return true;
	g_auto(GStrv) argv = g_strdupv((GStrv)GIT_ARGS("/bin/sh", "-c", "exec \"$0\" \"$@\"", path));
	EACH_STRING (arg, hook->args)
		strings_add(&argv, arg);
	g_auto(GStrv) env = hook_environment(commit->repository->top);
	if (hook->index)
		env = g_environ_setenv(env, "GIT_INDEX_FILE", hook->index, true);
	ChildSpec spec = {
		.argv = (const char *const *)argv,
		.cwd = commit->repository->top,
		.env = (const char *const *)env,
		.merge_stderr = true,
		.timeout_ms = HOOK_TIMEOUT_MS,
		.registry = commit->spec.registry,
		.on_output = keep_end_of_output,
		.data = g_string_truncate(output, 0),
	};
	g_autoptr(Child) child = child_start(&spec, error);
	if (!child)
		return false;
	const ChildResult *result = await_hook(&commit->spec, child);
	if (result->ending == CHILD_STOPPED)
		return fail(error, EXIT_REFUSED, "interrupted", "git's %s hook was stopped.", hook->name);
	if (result->ending == CHILD_TIMED_OUT)
		return fail(error, EXIT_REFUSED, "hook-timed-out",
		            "git's %s hook did not end within 10 minutes. --no-verify skips the hooks.", hook->name);
	if (result->exit_code != 0)
		return fail(error, EXIT_REFUSED, hook->refusal, "git's %s hook refused the commit (exit %d)",
		            hook->name, result->exit_code);
	return true;
}

/*
 * An index from read-tree has no stat data, and does not know what a sparse checkout leaves out. To a hook's
 * `git diff`, every file would look changed or removed.
 */
static bool refresh_index(const GitCommit *commit, GError **error)
{
	g_autofree char *hook = hook_path(commit, "pre-commit");
	if (!hook)
		return true;
	GitCall call = { commit->repository->top, .env = GIT_ARGS("GIT_INDEX_FILE", commit->index),
		         .difference_is_fine = true };
	g_auto(GStrv) unwatched = git_unwatched_paths(call.cwd, error);
	if (!unwatched)
		return false;
	/* It fails for a file that only the user's index has, and the hook then merely sees too much. */
	G_GNUC_UNUSED bool marked =
	        feed_paths(call, unwatched, GIT_ARGS("update-index", "--skip-worktree", "-z", "--stdin"), NULL);
	return git_do(&call, GIT_ARGS("update-index", "-q", "--refresh"), error);
}

bool git_commit_run_hooks(GitCommit *commit, char **output, GError **error)
{
	const GitHook hooks[] = {
		{ "pre-commit", NULL, commit->index, "files-refused" },
		{ "prepare-commit-msg", GIT_ARGS(commit->message_file, "message"), commit->index, "message-refused" },
		{ "commit-msg", GIT_ARGS(commit->message_file), commit->index, "message-refused" },
	};
	g_autoptr(GString) printed = g_string_new(NULL);
	if (!refresh_index(commit, error))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++) {
		if (run_hook(commit, &hooks[i], printed, error))
			continue;
		*output = g_strstrip(text_printable(printed->str, (gssize)printed->len));
		return false;
	}
	return true;
}

GStrv git_commit_added_by_hooks(const GitCommit *commit)
{
	GitCall call = { commit->spec.root, .env = GIT_ARGS("GIT_INDEX_FILE", commit->index) };
	g_autoptr(GString) added = git_run(
	        &call,
	        GIT_ARGS("diff-index", "--cached", "--diff-filter=A", "--name-only", "--relative", "-z", commit->tree),
	        NULL);
	return added ? fields_split(added) : NULL;
}

void git_commit_announce(GitCommit *commit)
{
	g_autoptr(GString) printed = g_string_new(NULL);
	run_hook(commit, &(GitHook){ "post-commit", .refusal = "ignored" }, printed, NULL);
}

/* The commit itself */

/* Unlike `git commit`, commit-tree does not read commit.gpgSign. */
static char *write_commit(const GitCommit *commit, GError **error)
{
	const char *root = commit->spec.root, *parent = commit->spec.head->commit;
	g_autofree char *signs = git_line(&(GitCall){ root, .difference_is_fine = true },
	                                  GIT_ARGS("config", "--type=bool", "commit.gpgsign"), error);
	if (!signs)
		return NULL;
	g_auto(GStrv) args = g_strdupv((GStrv)GIT_ARGS("commit-tree", "-F", commit->message_file, commit->tree));
	if (parent) {
		strings_add(&args, "-p");
		strings_add(&args, parent);
	}
	GitCall call = { root };
	if (g_str_equal(signs, "true")) {
		strings_add(&args, "--gpg-sign");
		call.timeout_ms = SIGNING_TIMEOUT_MS;
	}
	return git_line(&call, (const char *const *)args, error);
}

static bool require_same_head(const GitCommitSpec *spec, GError **error)
{
	g_auto(GitHead) now = { 0 };
	if (!git_read_head(spec->root, &now, error))
		return false;
	if (!text_equal(now.branch, spec->head->branch) || !text_equal(now.commit, spec->head->commit))
		return fail(error, EXIT_REFUSED, "head-moved", "HEAD moved while the commit was being made.");
	return true;
}

char *git_commit_finish(GitCommit *commit, GError **error)
{
	const GitCommitSpec *spec = &commit->spec;
	const GitHead *head = spec->head;
	g_autofree char *id = write_commit(commit, error);
	if (!id || !require_same_head(spec, error))
		return NULL;
	/* The index goes first: where it is locked, nothing is committed. */
	GitCall call = { spec->root };
	if (!update_index(&call, spec, error))
		return NULL;
	g_autofree char *reflog = g_strdup_printf("commit: %.*s", (int)strcspn(spec->message, "\n"), spec->message);
	const char *ref = head->branch ? head->branch : "HEAD";
	if (!git_do(&call, GIT_ARGS("update-ref", "-m", reflog, ref, id, head->commit ? head->commit : ""), error))
		return NULL;
	return g_steal_pointer(&id);
}
