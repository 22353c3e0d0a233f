/* A scratch git project with a goal's folder, for the tests of src/tree. */
#pragma once
#include "base/child.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "git/commit.h"
#include "tree/authors.h"
#include "tree/commit_plan.h"
#include "tree/tree.h"

#include <signal.h>

#define PATHS(...) ((char *[]){ __VA_ARGS__, NULL })

typedef struct {
	char *scratch, *root, *folder;
	Tree *tree;
	char *baseline;
} Project;

/* Runs a script in `cwd`, which must succeed, and returns its output. */
static inline char *shell_output(const char *cwd, const char *script)
{
	GString *out = g_string_new(NULL);
	ChildSpec spec = { (const char *[]){ "sh", "-ec", script, NULL }, cwd, .merge_stderr = true };
	if (child_capture(&spec, out, NULL, NULL) != 0)
		g_error("%s\nfailed: %s", script, out->str);
	return g_string_free(out, false);
}

static inline void shell(const Project *project, const char *script)
{
	g_free(shell_output(project->root, script));
}

static inline void assert_output(const char *cwd, const char *script, const char *expected)
{
	g_autofree char *out = shell_output(cwd, script);
	g_assert_cmpstr(out, ==, expected);
}

static inline void assert_strings(GStrv taken, const char *expected)
{
	g_auto(GStrv) strings = taken;
	g_autofree char *joined = g_strjoinv(" ", strings);
	g_assert_cmpstr(joined, ==, expected);
}

static inline void project_set_up(Project *project, G_GNUC_UNUSED const void *data)
{
	g_autofree char *made = g_dir_make_tmp("raphael-tree-XXXXXX", NULL);
	project->scratch = path_resolve(made, "/");
	project->root = g_build_filename(project->scratch, "project", NULL);
	project->folder = g_build_filename(project->root, STATE_FOLDER, "goal", NULL);
	g_setenv("HOME", project->scratch, true);
	g_free(shell_output(project->scratch,
	                    "printf '[user]\\nname = Tester\\nemail = tester@example.invalid\\n' > .gitconfig;"
	                    "mkdir -p project/src project/.raphael-loop/goal; cd project; git init -q -b main;"
	                    "echo '*' > .raphael-loop/.gitignore; echo '*.log' > .gitignore;"
	                    "echo one > src/a; echo two > src/b; git add -A; git commit -qm First"));
}

static inline void project_tear_down(Project *project, G_GNUC_UNUSED const void *data)
{
	g_clear_pointer(&project->tree, tree_free);
	folder_remove(project->scratch);
	g_free(project->baseline);
	g_free(project->folder);
	g_free(project->root);
	g_free(project->scratch);
}

/* Takes the baseline with a watching tree. `rules` may be NULL. */
static inline void project_begin(Project *project, const TreeRules *rules)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *warning = NULL;
	project->tree = tree_new(project->root, project->folder, rules);
	tree_watch(project->tree);
	project->baseline = tree_take_baseline(project->tree, &warning, &error);
	g_assert_no_error(error);
	g_assert_null(warning);
}

static inline TreeScan *scan_with(Tree *tree, const char *baseline, TreeScanMode mode)
{
	g_autoptr(GError) error = NULL;
	TreeScan *scan = tree_scan(tree, baseline, mode, &error);
	g_assert_no_error(error);
	return scan;
}

static inline TreeScan *project_scan(const Project *project)
{
	return scan_with(project->tree, project->baseline, TREE_CACHED);
}

/* As "+added ~modified -deleted". */
static inline char *format_changes(const GPtrArray *changes)
{
	GString *text = g_string_new(NULL);
	EACH (TreeChange, change, changes)
		g_string_append_printf(text, "%s%c%s", text->len ? " " : "", "+~-"[change->kind], change -> path);
	return g_string_free(text, false);
}

static inline void assert_changes(const Project *project, const char *expected)
{
	g_autoptr(TreeScan) scan = project_scan(project);
	g_autofree char *changes = format_changes(scan->changes);
	g_assert_cmpstr(changes, ==, expected);
}

static inline const char *no_task(G_GNUC_UNUSED const char *path, G_GNUC_UNUSED void *data)
{
	return NULL;
}

static inline bool lies_within(const char *path, G_GNUC_UNUSED char *const *tasks, void *paths)
{
	return path_within_any(path, paths);
}

/* Commits the goal's changes at or below `paths`, with no hook. Returns the id, or "" if there is nothing to commit. */
static inline char *project_commit(const Project *project, char *const *paths, const char *message, GStrv *left_out,
                                   GError **error)
{
	g_autoptr(TreeScan) scan = project_scan(project);
	g_assert_true(authors_note_task_work(project->tree, scan, no_task, NULL, NULL));
	g_autoptr(CommitPlan) plan =
	        commit_plan_new(project->tree, scan, &(CommitRules){ lies_within, (void *)paths }, NULL);
	*left_out = g_new0(char *, 1);
	EACH (OmittedPath, omitted, plan->omitted)
		if (path_within_any(omitted->path, paths))
			strings_add(left_out, omitted->path);
	g_auto(GitHead) head = { 0 };
	g_assert_true(git_read_head(project->root, &head, NULL));
	GitCommitSpec spec = { project->root, &head, plan->present, plan->gone, message, .no_verify = true };
	g_autoptr(GitCommit) commit = git_commit_begin(&spec, error);
	if (!commit)
		return NULL;
	return git_commit_is_empty(commit) ? g_strdup("") : git_commit_finish(commit, error);
}

static inline void add_project_test(const char *name, void (*test)(Project *project))
{
	g_test_add_vtable(name, sizeof(Project), NULL, (GTestFixtureFunc)project_set_up,
	                  (GTestFixtureFunc)(void (*)(void))test, (GTestFixtureFunc)project_tear_down);
}

/* Keeps the user's own git settings, and any repository that the tests run in, out of them. */
static inline void project_tests_init(int *argc, char ***argv)
{
	g_test_init(argc, argv, NULL);
	(void)signal(SIGPIPE, SIG_IGN);
	g_auto(GStrv) names = g_listenv();
	EACH_STRING (name, names)
		if (g_str_has_prefix(name, "GIT_"))
			g_unsetenv(name);
	g_setenv("GIT_CONFIG_NOSYSTEM", "1", true);
	g_setenv("XDG_CONFIG_HOME", "/nonexistent", true);
}

/* g_test_run(), with a place for worktrees that goes afterwards. */
static inline int project_tests_run(void)
{
	g_autofree char *data = g_dir_make_tmp("raphael-data-XXXXXX", NULL);
	g_setenv("XDG_DATA_HOME", data, true);
	int status = g_test_run();
	folder_remove(data);
	return status;
}
