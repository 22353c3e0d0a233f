#include "tree/ignored_files.h"
#include "tree/internal.h"
#include "tree_fixture.h"

/* `put PATH...` writes each file, with its folders. */
#define PUT "put() { for f; do mkdir -p \"$(dirname \"$f\")\"; echo more >> \"$f\"; done; }; "

static void expect_in(const Project *project, Tree *tree, Writer writer, const char *script, const char *expected)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *whole = g_strconcat(PUT, script, NULL);
	g_free(shell_output(tree->live->root, whole));
	g_autoptr(TreeScan) scan = scan_with(tree, project->baseline, TREE_CACHED);
	GStrv paths = tree_ignored_changes(tree, scan, writer, 0, &error);
	g_assert_no_error(error);
	assert_strings(paths, expected);
}

static void agent(const Project *project, const char *script, const char *expected)
{
	expect_in(project, project->tree, WRITER_AGENT, script, expected);
}

static void check(const Project *project, const char *script)
{
	expect_in(project, project->tree, WRITER_CHECK, script, "");
}

static void begin(Project *project)
{
	shell(project, PUT "printf '%s\\n' .env lib/ dist/ build/ target/ coverage/ data/ gen/ env/ '*.db' /tool"
	                   "'' '*.egg-info' cmake-debug/ >> .gitignore;"
	                   "put .env data/seed node_modules/pad/package.json node_modules/pad/dist/index.js"
	                   " .venv/pyvenv.cfg .venv/CACHEDIR.TAG .venv/lib/site-packages/six.py");
	project_begin(project, &(TreeRules){ .ignore = PATHS("scratch") });
	expect_in(project, project->tree, WRITER_PERSON, "", "");
}

static void test_an_agents_changes(Project *project)
{
	begin(project);
	agent(project, "put src/a src/new", "");
	agent(project, "put .env node_modules/pad/dist/index.js .venv/lib/site-packages/six.py scratch/x",
	      ".env .venv/lib/site-packages/six.py node_modules/pad/dist/index.js scratch");
	agent(project, "", "");
	agent(project, "put src/lib/a.py src/lib/b.py src/build/c.py dist/d.py node_modules/new/a node_modules/new/b",
	      "dist node_modules/new src/build src/lib");
	agent(project, "put src/util/words.py; echo '*' > src/util/.gitignore", "src/util");
	agent(project, "rm -r .env node_modules/pad; mkdir gen", ".env node_modules/pad");
	agent(project, "put hidden.py; echo hidden.py >> .gitignore", "hidden.py");
	agent(project, "git add -f hidden.py", "");
}

static void test_an_edit_that_keeps_size_and_time(Project *project)
{
	begin(project);
	agent(project, "cp -p .env ../old; sleep 0.05; echo less > .env; touch -r ../old .env", ".env");
}

static void test_a_persons_changes(Project *project)
{
	begin(project);
	expect_in(project, project->tree, WRITER_PERSON, "put .env node_modules/new/index.js", "");
	agent(project, "", "");
	agent(project, "put .env", ".env");
}

static void test_building_and_testing(Project *project)
{
	shell(project, "touch package.json Cargo.toml");
	begin(project);
	agent(project,
	      "put dist/index.js target/debug/x coverage/index.html src/__pycache__/a.pyc app.egg-info/PKG-INFO"
	      " cmake-debug/CMakeCache.txt cmake-debug/src/Makefile node_modules/.cache/babel/x run.log"
	      " node_modules/.vite/vitest/results.json node_modules/.package-lock.json .pytest_cache/v/cache/nodeids"
	      " .venv/lib/site-packages/__pycache__/six.pyc; mkdir gen; cp /bin/sh tool; cp /bin/sh gen/tool",
	      "");
	agent(project, "rm -r tool gen dist target cmake-debug", "");
	agent(project, "put tool; chmod +x tool", "tool");
}

static void test_what_checks_write(Project *project)
{
	begin(project);
	check(project, "put test.db gen/a/1 data/run-1 node_modules/.runner/1 node_modules/pad/state");
	agent(project, "put test.db gen/b/2 data/run-2 node_modules/.runner/2 node_modules/pad/state", "");
	agent(project, "put data/run-2; rm -r test.db gen", "");
	agent(project, "put test.db gen/c", "");
	agent(project, "put data/seed other.db node_modules/pad/dist/index.js node_modules/pad/new.js node_modules/x/y",
	      "data/seed node_modules/pad/dist/index.js node_modules/pad/new.js node_modules/x other.db");
}

static void test_what_checks_install(Project *project)
{
	begin(project);
	check(project, "put node_modules/new/index.js env/bin/activate env/lib/site-packages/six.py");
	agent(project, "put node_modules/new/index.js env/lib/site-packages/six.py",
	      "env/lib/site-packages/six.py node_modules/new/index.js");
}

static void test_across_processes(Project *project)
{
	begin(project);
	check(project, "put test.db");
	shell(project, "mv .raphael-loop/goal .raphael-loop/renamed");
	g_autofree char *folder = g_build_filename(project->root, STATE_FOLDER, "renamed", NULL);
	g_autoptr(Tree) other = tree_new(project->root, folder, NULL);
	expect_in(project, other, WRITER_AGENT, "put test.db .env", ".env");
}

static void test_a_lost_listing(Project *project)
{
	begin(project);
	agent(project, "rm .raphael-loop/goal/ignored-files", ".env .venv data node_modules");
	agent(project, "truncate -s -9 .raphael-loop/goal/ignored-files", ".env .venv data node_modules");
	check(project, "rm .raphael-loop/goal/ignored-files");
	agent(project, "put .env", ".env");
}

static void test_many_changes(Project *project)
{
	begin(project);
	agent(project, "put .env; cd node_modules/pad; touch $(seq 600)", ".env node_modules/pad");
	shell(project, "touch $(seq -f %g.db 300)");
	g_autoptr(TreeScan) scan = project_scan(project);
	g_auto(GStrv) paths = tree_ignored_changes(project->tree, scan, WRITER_AGENT, 0, NULL);
	g_assert_cmpuint(g_strv_length(paths), ==, 100);
}

static void test_another_workspace(Project *project)
{
	begin(project);
	check(project, "put test.db");
	shell(project, "git worktree add -q ../other; cp .gitignore ../other");
	g_autofree char *root = g_build_filename(project->scratch, "other", NULL);
	g_autoptr(Tree) other = tree_new_beside(project->tree, root);
	expect_in(project, other, WRITER_PERSON, "", "");
	expect_in(project, other, WRITER_AGENT, "put test.db .env", ".env");
	agent(project, "", "");
}

int main(int argc, char **argv)
{
	project_tests_init(&argc, &argv);
	add_project_test("/ignored/agent", test_an_agents_changes);
	add_project_test("/ignored/same-size-and-time", test_an_edit_that_keeps_size_and_time);
	add_project_test("/ignored/person", test_a_persons_changes);
	add_project_test("/ignored/building-and-testing", test_building_and_testing);
	add_project_test("/ignored/check-output", test_what_checks_write);
	add_project_test("/ignored/check-installs", test_what_checks_install);
	add_project_test("/ignored/across-processes", test_across_processes);
	add_project_test("/ignored/lost-listing", test_a_lost_listing);
	add_project_test("/ignored/many", test_many_changes);
	add_project_test("/ignored/another-workspace", test_another_workspace);
	return project_tests_run();
}
