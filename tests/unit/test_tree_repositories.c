/* A goal's whole use of a tree, in each kind of repository that people have. */
#include "tree_fixture.h"

#include "goal/workspace.h"
#include "tree/worktree.h"

typedef struct {
	const char *name;
	const char *script; /* turns the fixture's project into this kind */
	const char *left_out;
} RepositoryKind;

#define COMMIT "git add -A; git commit -qm Next;"
#define SPARSE "mkdir far; touch far/away;" COMMIT "git sparse-checkout set "

static const RepositoryKind KINDS[] = {
	{ "no-commit", "rm -rf .git; git init -q", "src/a" },
	{ "sha256", "rm -rf .git; git init -q --object-format=sha256;" COMMIT },
	{ "detached", "git checkout -q --detach" },
	{ "shallow", "mv .git ../origin; git clone -q --depth 1 file://$PWD/../origin ../clone; mv ../clone/.git ." },
	{ "split-index", "git config core.splitIndex true; git update-index --split-index --index-version 4" },
	{ "linked-worktree", "mkdir ../main; mv .git ../main; git -C ../main worktree add -q ../linked;"
	                     "mv ../linked/.git .; git worktree repair" },
	{ "sparse", SPARSE "src; test ! -e far" },
	{ "sparse-index", SPARSE "--cone --sparse-index src; test ! -e far" },
	{ "submodule",
	  "git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library sub;" COMMIT },
	{ "submodule-itself-absent", "mkdir sub; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub;"
	                             "git commit -qm Next" },
	{ "inside-a-submodule",
	  "git clone -q . ../library; rm -rf .git src .gitignore; git init -q ../top;"
	  "git -C ../top -c protocol.file.allow=always submodule -q add $PWD/../library part;"
	  "mv ../top/part/src ../top/part/.gitignore .; git -C ../top/part config core.worktree $PWD;"
	  "echo 'gitdir: ../top/.git/modules/part' > .git" },
	{ "lfs", "git lfs install --local; git lfs track 'src/*'; git add --renormalize .;" COMMIT
	         "git cat-file -p HEAD:src/a | grep -q oid" },
	{ "autocrlf", "git config core.autocrlf true; rm src/*; git checkout -q .; test $(wc -c < src/a) = 5" },
	{ "skip-worktree", "git update-index --skip-worktree src/a", "src/a" },
};

/* Spaces, a newline, Chinese, what looks like an option or a glob, and (where the file system allows) Latin-1. */
#ifdef __linux__
#define LATIN_1 "caf\xe9"
#else
#define LATIN_1 "cafe"
#endif
#define ADD_NAMES                                                                                                      \
	"for f in ' a b ' 'new\nline' '测试' '-rf' '*' 'q\"\\' '" LATIN_1 "'; do echo \"$f\" > \"src/$f\"; done;"
#define EDIT_ALL "for f in src/*; do echo more >> \"$f\"; done; touch junk.log"
#define EDITED "~src/ a b  ~src/* ~src/-rf ~src/a ~src/" LATIN_1 " ~src/new\nline ~src/q\"\\ ~src/测试"

static char *describe_git_dir(const Project *project)
{
	return shell_output(project->root, "find $(git rev-parse --git-common-dir) -type f -exec cksum {} + | sort");
}

static void assert_restores(const Project *project)
{
	g_autofree char *git_before = describe_git_dir(project);
	g_autoptr(TreeScan) clean = project_scan(project);
	shell(project, EDIT_ALL);
	assert_changes(project, EDITED);
	g_autoptr(TreeScan) scan = project_scan(project);
	g_autoptr(GPtrArray) diffs = tree_diff(project->tree, project->baseline, scan, NULL, NULL);
	g_assert_cmpuint(diffs->len, ==, scan->changes->len);
	EACH (TreeDiff, diff, diffs)
		g_assert_true(diff->added_lines == 1 && diff->removed_lines == 0);
	g_assert_true(tree_restore(project->tree, scan, PATHS("."), NULL, NULL));
	g_autofree char *restored = tree_fingerprint(project->root, NULL);
	g_assert_cmpstr(restored, ==, clean->fingerprint);
	g_autofree char *git_after = describe_git_dir(project);
	g_assert_cmpstr(git_after, ==, git_before);
}

static void assert_worker_delivers(const Project *project)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(TreeScan) start = project_scan(project);
	g_autofree char *origin = tree_snapshot(project->tree, start, NULL);
	g_autoptr(Workspace) workspace =
	        workspace_copy(&(Workspace){ project->root, project->tree }, origin, "task", &error);
	g_assert_no_error(error);
	g_free(shell_output(workspace->root, EDIT_ALL));
	g_assert_true(workspace_scan(workspace, TREE_CACHED, NULL));
	g_autofree char *patch = g_build_filename(project->scratch, "patch", NULL);
	g_assert_true(workspace_save_patch(workspace, patch, NULL));
	shell(project, "GIT_DIR=/dev/null git apply --check ../patch");
	g_assert_true(workspace_apply(workspace, NULL));
	assert_changes(project, EDITED);
}

static void assert_commits(const Project *project, const char *expected_left_out)
{
	g_autoptr(GError) error = NULL;
	shell(project, "echo new > src/fresh");
	g_autoptr(TreeScan) scan = project_scan(project);
	GStrv left_out = NULL;
	g_autofree char *id = project_commit(project, PATHS("src/a", "src/fresh"), "Work", &left_out, &error);
	g_assert_no_error(error);
	g_assert_nonnull(id);
	assert_strings(left_out, expected_left_out ? expected_left_out : "");
	assert_output(project->root, "git show --format= --name-status",
	              expected_left_out ? "A\tsrc/fresh\n" : "M\tsrc/a\nA\tsrc/fresh\n");
	assert_output(project->root, "git status --porcelain src/fresh far 2>/dev/null", "");
	g_autoptr(TreeScan) committed = project_scan(project);
	g_assert_cmpstr(committed->fingerprint, ==, scan->fingerprint);
}

static void test_kind(Project *project, const void *data)
{
	const RepositoryKind *kind = data;
	shell(project, "git rm -q src/b;" ADD_NAMES COMMIT);
	shell(project, kind->script);
	project_begin(project, NULL);
	g_assert_true(authors_note_user_work(project->tree, PATHS("."), NULL));
	assert_restores(project);
	assert_worker_delivers(project);
	assert_commits(project, kind->left_out);
}

int main(int argc, char **argv)
{
	project_tests_init(&argc, &argv);
	for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
		g_autofree char *name = g_strconcat("/repositories/", KINDS[i].name, NULL);
		g_test_add(name, Project, &KINDS[i], project_set_up, test_kind, project_tear_down);
	}
	return project_tests_run();
}
