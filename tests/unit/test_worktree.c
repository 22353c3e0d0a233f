#include "tree_fixture.h"

#include "goal/workspace.h"
#include "tree/goal_worktree.h"
#include "tree/worktree.h"

#define EDITS                                                                                                          \
	"echo uno > src/a; rm src/b; mkdir src/b; printf '\\0\\1' > 'src/b/bin ary'; chmod +x draft; ln -s src link;"  \
	"touch empty; rm -r old; echo file > old; rm turned; ln -s draft turned; printf '%9000s\\0' > late-nul"
#define EDITED "~draft +empty +late-nul +link +old -old/file ~src/a -src/b +src/b/bin ary ~turned"

static void begin_with_a_draft(Project *project)
{
	shell(project, "echo draft > draft; echo t > turned; mkdir old; echo x > old/file; touch junk.log");
	project_begin(project, NULL);
}

static Workspace *start_worker(const Project *project)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(TreeScan) scan = project_scan(project);
	g_autofree char *origin = tree_snapshot(project->tree, scan, NULL);
	Workspace *workspace = workspace_copy(&(Workspace){ project->root, project->tree }, origin, "task", &error);
	g_assert_no_error(error);
	g_autofree char *fingerprint = tree_fingerprint(workspace->root, NULL);
	g_assert_cmpstr(fingerprint, ==, scan->fingerprint);
	return workspace;
}

static void work(Workspace *workspace, const char *script, const char *expected)
{
	g_free(shell_output(workspace->root, script));
	g_assert_true(workspace_scan(workspace, TREE_CACHED, NULL));
	g_autofree char *changes = format_changes(workspace->scan->changes);
	g_assert_cmpstr(changes, ==, expected);
}

static void assert_same_tree(const char *first, const char *second)
{
	g_autofree char *one = tree_fingerprint(first, NULL), *other = tree_fingerprint(second, NULL);
	g_assert_cmpstr(one, ==, other);
}

static void assert_no_worktree(const Project *project)
{
	assert_output(project->root, "git worktree list | grep -c .", "1\n");
}

static void test_apply(Project *project)
{
	begin_with_a_draft(project);
	shell(project, "echo earlier >> src/a");
	Workspace *workspace = start_worker(project);
	work(workspace, EDITS "; git add -A; git commit -qm Work", EDITED);
	for (int attempt = 0; attempt < 2; attempt++) {
		g_assert_true(workspace_apply(workspace, NULL));
		assert_same_tree(project->root, workspace->root);
	}
	workspace_free(workspace);
	assert_no_worktree(project);
}

static void test_patch(Project *project)
{
	begin_with_a_draft(project);
	g_autoptr(Workspace) workspace = start_worker(project);
	work(workspace, EDITS, EDITED);
	g_autofree char *patch = g_build_filename(project->scratch, "patch", NULL);
	g_assert_true(workspace_save_patch(workspace, patch, NULL));
	shell(project, "git apply ../patch");
	assert_same_tree(project->root, workspace->root);
}

static void test_setup_is_not_work(Project *project)
{
	project_begin(project, NULL);
	g_autoptr(Workspace) workspace = start_worker(project);
	work(workspace, "touch settings", "+settings");
	g_assert_true(workspace_mark_start(workspace, NULL));
	work(workspace, "rm src/a", "-src/a");
}

static void test_conflict(Project *project)
{
	project_begin(project, NULL);
	g_autoptr(Workspace) workspace = start_worker(project);
	work(workspace, "echo uno > src/a; echo dos > src/b", "~src/a ~src/b");
	shell(project, "echo zwei > src/b");
	g_autoptr(GError) error = NULL;
	g_assert_false(workspace_apply(workspace, &error));
	g_assert_cmpstr(error_code(error), ==, "conflict");
	assert_output(project->root, "cat src/a src/b", "one\nzwei\n");
}

static void test_failed_apply_is_undone(Project *project)
{
	shell(project, "mkdir z; touch z/file z/ignored.log");
	project_begin(project, NULL);
	g_autoptr(Workspace) workspace = start_worker(project);
	work(workspace, "echo uno > src/a; rm -r z; touch z", "~src/a +z -z/file");
	g_assert_false(workspace_apply(workspace, NULL));
	assert_changes(project, "");
	shell(project, "test -e z/ignored.log");
}

static void test_strays_are_pruned(Project *project)
{
	project_begin(project, NULL);
	g_autoptr(Workspace) busy = start_worker(project);
	g_autoptr(Workspace) idle = start_worker(project);
	g_autoptr(Workspace) gone = start_worker(project);
	work(busy, "echo uno > src/a", "~src/a");
	folder_remove(gone->root);
	g_autofree char *folder = g_build_filename(project->scratch, "patches", NULL);
	g_auto(GStrv) patches = worktrees_prune(project->tree, folder, NULL);
	g_assert_cmpuint(g_strv_length(patches), ==, 1);
	g_assert_false(g_file_test(idle->root, G_FILE_TEST_EXISTS));
	assert_no_worktree(project);
	assert_output(project->root, "git apply ../patches/*; cat src/a", "uno\n");
}

static void move_project_to_a_subfolder_with_no_commit(Project *project)
{
	shell(project, "rm -rf .git; git init -q ..");
}

static void test_worker_in_a_subfolder(Project *project)
{
	move_project_to_a_subfolder_with_no_commit(project);
	project_begin(project, NULL);
	g_autoptr(Workspace) workspace = start_worker(project);
	g_assert_true(g_str_has_suffix(workspace->root, "/project"));
	work(workspace, "echo uno > src/a", "~src/a");
	g_assert_true(workspace_apply(workspace, NULL));
	assert_changes(project, "~src/a");
}

static void test_goal_worktree(Project *project)
{
	shell(project, "echo draft > draft; git branch raphael/goal");
	for (int number = 2; number <= 3; number++) {
		g_autofree char *start = NULL;
		g_autofree char *top = goal_worktree_make(project->root, "goal", NULL, &start, NULL);
		g_autofree char *newest = goal_worktree_newest(project->root, "goal");
		g_autofree char *branch = goal_worktree_branch(top, NULL);
		g_autofree char *expected = g_strdup_printf("raphael/goal-%d", number);
		g_assert_cmpstr(newest, ==, top);
		g_assert_cmpstr(branch, ==, expected);
		assert_output(top, "cat draft; echo more >> draft", "draft\n");
	}
	assert_output(project->root, "git status --porcelain --branch", "## main\n?? draft\n");
}

static void commit(const Project *project, const char *expected_left_out, const char *expected_files)
{
	g_autoptr(GError) error = NULL;
	GStrv left_out = NULL;
	g_autofree char *id = project_commit(project, PATHS("."), "# $(Subject)", &left_out, &error);
	g_assert_no_error(error);
	assert_strings(left_out, expected_left_out);
	g_assert_cmpint(*id != '\0', ==, expected_files != NULL);
	if (expected_files) {
		assert_output(project->root, "git log -1 --format=%s", "# $(Subject)\n");
		assert_output(project->root, "git show --format= --no-renames --name-status", expected_files);
	}
}

static void test_commit(Project *project)
{
	shell(project, "echo mine >> src/b; echo staged > staged; git add staged; git init -q nested;"
	               "echo 'exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit");
	project_begin(project, NULL);
	g_assert_true(authors_note_user_work(project->tree, PATHS("."), NULL));
	g_autoptr(TreeScan) before = project_scan(project);
	g_auto(GStrv) moved = NULL;
	shell(project, "touch a.out");
	tree_scan_free(tree_scan_after_check(project->tree, before, &moved, NULL));
	shell(project, "echo uno > src/a; echo more >> src/b; mkdir node_modules; touch '*' node_modules/x nested/x");
	commit(project, "nested/x src/b", "A\t*\nM\tsrc/a\n");
	assert_output(project->root, "git status --porcelain -uno", " M src/b\nA  staged\n");
	commit(project, "nested/x src/b", NULL);
	shell(project, "echo one > src/a; rm '*' nested/x");
	commit(project, "src/b", "D\t*\nM\tsrc/a\n");
}

static void test_first_commit_in_a_subfolder(Project *project)
{
	move_project_to_a_subfolder_with_no_commit(project);
	project_begin(project, NULL);
	g_assert_true(authors_note_user_work(project->tree, PATHS("."), NULL));
	shell(project, "touch new");
	commit(project, "", "A\tproject/new\n");
}

static void test_locked_index(Project *project)
{
	project_begin(project, NULL);
	shell(project, "touch new .git/index.lock");
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) left_out = NULL;
	g_assert_null(project_commit(project, PATHS("."), "Subject", &left_out, &error));
	g_assert_nonnull(strstr(error->message, "index.lock"));
	assert_output(project->root, "git log --format=%s", "First\n");
}

int main(int argc, char **argv)
{
	project_tests_init(&argc, &argv);
	add_project_test("/worktree/apply", test_apply);
	add_project_test("/worktree/patch", test_patch);
	add_project_test("/worktree/setup", test_setup_is_not_work);
	add_project_test("/worktree/conflict", test_conflict);
	add_project_test("/worktree/failed-apply", test_failed_apply_is_undone);
	add_project_test("/worktree/strays", test_strays_are_pruned);
	add_project_test("/worktree/subfolder", test_worker_in_a_subfolder);
	add_project_test("/worktree/goal", test_goal_worktree);
	add_project_test("/commit/only-the-goals-work", test_commit);
	add_project_test("/commit/subfolder", test_first_commit_in_a_subfolder);
	add_project_test("/commit/locked-index", test_locked_index);
	return project_tests_run();
}
