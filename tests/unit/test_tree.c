#include "tree_fixture.h"

static char *fingerprint_now(const Project *project)
{
	g_autoptr(TreeScan) scan = project_scan(project);
	return g_strdup(scan->fingerprint);
}

static bool has_fingerprint(const Project *project, const char *fingerprint)
{
	g_autofree char *now = fingerprint_now(project);
	return g_str_equal(now, fingerprint);
}

static void check(const Project *project, const char *script, const char *expected_moved)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(TreeScan) before = project_scan(project);
	GStrv moved = NULL;
	tree_note_check(project->tree, before);
	shell(project, script);
	g_autoptr(TreeScan) after = tree_scan_after_check(project->tree, before, &moved, &error);
	g_assert_no_error(error);
	g_assert_true(*moved || g_str_equal(before->fingerprint, after->fingerprint));
	assert_strings(moved, expected_moved);
}

static bool try_restore(const Project *project, char *const *paths, GError **error)
{
	g_autoptr(TreeScan) scan = project_scan(project);
	g_autofree char *kept = g_build_filename(project->folder, "kept", NULL);
	return tree_restore(project->tree, scan, paths, kept, error);
}

static void restore(const Project *project, char *const *paths)
{
	g_autoptr(GError) error = NULL;
	bool restored = try_restore(project, paths, &error);
	g_assert_no_error(error);
	g_assert_true(restored);
}

static void adopt(Project *project, char *const *paths)
{
	g_autoptr(TreeScan) scan = project_scan(project);
	g_free(project->baseline);
	project->baseline = tree_adopt(project->tree, scan, paths, NULL);
	g_assert_nonnull(project->baseline);
}

static GPtrArray *diff_now(const Project *project)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(TreeScan) scan = project_scan(project);
	GPtrArray *diffs = tree_diff(project->tree, project->baseline, scan, NULL, &error);
	g_assert_no_error(error);
	return diffs;
}

static void test_changes(Project *project)
{
	shell(project, "echo draft > draft");
	project_begin(project, NULL);
	assert_changes(project, "");
	shell(project, "echo uno > src/a; rm src/b; mkdir src/b empty; echo x > src/b/c; chmod +x draft; mkfifo pipe");
	assert_changes(project, "~draft ~src/a -src/b +src/b/c");
	shell(project, "git add -A; git commit -qm Second");
	g_autoptr(TreeScan) second = project_scan(project);
	g_autofree char *plain = tree_fingerprint(project->root, NULL);
	g_assert_cmpstr(second->fingerprint, ==, plain);
}

static void test_nothing_hides_a_file(Project *project)
{
	shell(project, "echo draft > draft; echo secret > .env; echo .env >> .gitignore");
	project_begin(project, &(TreeRules){ .covered = PATHS(".env", "logs/new.log", "other") });
	shell(project, "git update-index --assume-unchanged src/a; git rm -q --cached src/b;"
	               "printf 'src\\ndraft\\nlogs\\nother\\n' >> .gitignore; mkdir logs other;"
	               "for f in src/a src/b draft .env logs/new.log logs/old.log other/x; do echo more >> $f; done");
	assert_changes(project, "~.env ~.gitignore ~draft +logs/new.log ~src/a ~src/b");
}

static void test_ignore_file_with_byte_order_mark(Project *project)
{
	shell(project, "printf '\\357\\273\\277*.tmp\\n' > src/.gitignore; git add src/.gitignore");
	project_begin(project, &(TreeRules){ 0 });
	shell(project, "touch src/c.tmp src/c");
	assert_changes(project, "+src/c");
}

static void test_self_hiding_ignore_file(Project *project)
{
	project_begin(project, NULL);
	shell(project, "mkdir build; echo '*' | tee build/.gitignore src/.gitignore build/x src/conftest.py");
	assert_changes(project, "+src/.gitignore");
}

static void test_exclude_rules(Project *project)
{
	project_begin(project, NULL);
	shell(project, "echo seen > ../ignore; git config core.excludesFile ../ignore; touch seen");
	assert_changes(project, "+seen");
	shell(project, "printf 'src\\nabsent\\n.claude/*\\n' >> .git/info/exclude; mkdir -p .claude/worktrees/a");
	assert_changes(project, "+seen");
	shell(project, "echo seen >> .git/info/exclude");
	assert_changes(project, "~" TREE_EXCLUDES_PATH);
	g_autoptr(GPtrArray) diffs = diff_now(project);
	g_assert_nonnull(strstr(((TreeDiff *)diffs->pdata[0])->patch, "\n+seen\n"));
	g_assert_false(try_restore(project, PATHS(TREE_EXCLUDES_PATH), NULL));
	adopt(project, PATHS(TREE_EXCLUDES_PATH));
	assert_changes(project, "");
}

static void test_ignored_at_the_start(Project *project)
{
	shell(project,
	      "printf '.env\\ndata/\\n' >> .gitignore; mkdir data node_modules; touch .env data/a node_modules/b");
	project_begin(project, NULL);
	shell(project, "echo dist > .gitignore; echo more | tee -a .env data/c new.log; git add -A");
	assert_changes(project, "~.gitignore +new.log");
	g_assert_cmpint(tree_path_state(project->tree, project->baseline, project->root, "data/d"), ==, TREE_LEFT_OUT);
}

static void test_saved_during_a_check(Project *project)
{
	project_begin(project, NULL);
	check(project, "echo mine | tee draft src/a", "draft src/a");
	shell(project, "git clean -fq; git checkout -q .");
	g_autoptr(TreeScan) scan = project_scan(project);
	assert_strings(tree_lost_files(project->tree, scan, PATHS(".")), "draft");
	restore(project, PATHS("draft"));
	assert_output(project->root, "cat draft .raphael-loop/goal/kept/during-checks/src/a", "mine\nmine\n");
}

static void test_git_init_during_a_goal(Project *project)
{
	shell(project, "rm -rf .git; touch kept.log");
	project_begin(project, NULL);
	shell(project, "git init -q; echo more >> kept.log; touch new.log");
	assert_changes(project, "~kept.log");
	shell(project, "echo 'new.*' >> .git/info/exclude; touch new.txt");
	assert_changes(project, "~" TREE_EXCLUDES_PATH " ~kept.log");
}

static void test_left_out_unless_tracked(Project *project)
{
	shell(project, "for d in node_modules __pycache__ src/.raphael-loop .raphael-loop; do mkdir -p $d;"
	               "touch $d/tracked $d/loose; git add -f $d/tracked; done; touch a.swp b.swp; git add b.swp");
	assert_strings(
	        tree_list_files(project->root, NULL),
	        ".gitignore __pycache__/tracked b.swp node_modules/tracked src/.raphael-loop/tracked src/a src/b");
	shell(project, "rm -rf .git; touch x.log");
	assert_strings(tree_list_files(project->root, NULL), ".gitignore src/a src/b x.log");
}

static void test_ignore_rule_spares_tracked_files(Project *project)
{
	project_begin(project, &(TreeRules){ .ignore = PATHS("src", "out", "!out/keep") });
	shell(project, "mkdir out; touch src/c out/x out/keep; echo more >> src/a");
	assert_changes(project, "+out/keep ~src/a");
	shell(project, "git add src/c");
	assert_changes(project, "+out/keep ~src/a +src/c");
}

static void test_by_products(Project *project)
{
	project_begin(project, NULL);
	g_autofree char *clean = fingerprint_now(project);
	check(project, "mkdir -p out/deep; echo 1 > out/deep/x.o; echo 1 > a.out", "a.out out/deep/x.o");
	check(project, "echo 2 > a.out; echo 2 > out/y.o; rm out/deep/x.o", "");
	assert_changes(project, "");
	g_assert_true(has_fingerprint(project, clean));

	shell(project, "echo forged > a.out");
	assert_changes(project, "");
	g_assert_false(has_fingerprint(project, clean));
	check(project, "echo 3 > a.out", "a.out");
	g_assert_true(has_fingerprint(project, clean));

	shell(project, "echo mine > out/mine");
	g_clear_pointer(&project->tree, tree_free);
	project->tree = tree_new(project->root, project->folder, NULL);
	assert_changes(project, "+out/mine");
}

static void test_what_is_never_a_by_product(Project *project)
{
	project_begin(project, NULL);
	shell(project, "echo mine > mine; rm src/b");
	check(project, "mkdir __snapshots__; touch Cargo.lock __snapshots__/t.js; echo x | tee -a mine src/a src/b",
	      "Cargo.lock __snapshots__/t.js mine src/a src/b");
	assert_changes(project, "+Cargo.lock +__snapshots__/t.js +mine ~src/a ~src/b");
}

static void test_killed_check(Project *project)
{
	project_begin(project, NULL);
	check(project, "true", "");
	shell(project, "echo mine > mine");
	g_assert_true(tree_recover_by_products(project->tree, project->baseline, NULL));
	g_autoptr(TreeScan) before = project_scan(project);
	tree_note_check(project->tree, before);
	shell(project, "touch a.out");
	g_autoptr(Tree) heir = tree_new(project->root, project->folder, NULL);
	g_assert_true(tree_recover_by_products(heir, project->baseline, NULL));
	shell(project, "touch later");
	g_assert_true(tree_recover_by_products(heir, project->baseline, NULL));
	assert_changes(project, "+later +mine");
}

static void assert_scan_fails(const Project *project, const char *code)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(Tree) tree = tree_new(project->root, project->folder, NULL);
	g_assert_null(tree_scan(tree, project->baseline, TREE_CACHED, &error));
	g_assert_cmpstr(error_code(error), ==, code);
	g_assert_cmpint(error_status(error), ==, EXIT_STATE);
}

static void test_damage(Project *project)
{
	project_begin(project, NULL);
	check(project, "touch a.out", "a.out");
	shell(project, "cd .raphael-loop/goal; tr a b < by-products > x; mv x by-products");
	assert_scan_fails(project, "damaged-by-products");
	shell(project, "cd .raphael-loop/goal; rm by-products; for f in snapshots/*; do echo >> $f; done");
	assert_scan_fails(project, "damaged-snapshot");
}

static void test_restore(Project *project)
{
	shell(project, "ln -s src/a link; echo run > tool; chmod +x tool; git add link; git commit -qm Link;"
	               "mkdir ../outside; echo theirs > ../outside/a");
	project_begin(project, NULL);
	shell(project, "rm -r src link tool; ln -s ../outside src; mkdir -p tool new/deep; echo mine > link;"
	               "touch tool/x.log new/deep/file");
	restore(project, PATHS("src/a"));
	assert_changes(project, "~link +new/deep/file -src/b -tool");
	restore(project, PATHS("."));
	assert_changes(project, "");
	assert_output(project->root, "cat ../outside/a .raphael-loop/goal/kept/link; ls . .raphael-loop/goal/kept/tool",
	              "theirs\nmine\n.:\nlink\nsrc\ntool\n\n.raphael-loop/goal/kept/tool:\nx.log\n");
}

static void test_committed_content_is_not_copied(Project *project)
{
	project_begin(project, NULL);
	shell(project, "! grep -rx one .raphael-loop/goal/snapshots --binary-files=without-match");
	shell(project, "echo uno > src/a; echo dos > src/b; git commit -qa --amend -m Rewritten;"
	               "git reflog expire --expire=now --all; git gc -q --prune=now; touch new");
	g_autoptr(GError) error = NULL;
	g_assert_false(try_restore(project, PATHS("."), &error));
	g_assert_cmpstr(error_code(error), ==, "cannot-restore");
	assert_changes(project, "+new ~src/a ~src/b");
	g_autoptr(GPtrArray) diffs = diff_now(project);
	g_assert_true(((TreeDiff *)diffs->pdata[1])->binary);
}

static void test_filtered_content_is_copied(Project *project)
{
	shell(project, "git config core.autocrlf true; git config filter.up.smudge 'tr a-z A-Z';"
	               "git config filter.up.clean 'tr A-Z a-z'; echo 'src/b filter=up' > .git/info/attributes;"
	               "rm src/*; git checkout -q .");
	project_begin(project, NULL);
	shell(project, "rm -r src");
	restore(project, PATHS("src"));
	assert_output(project->root, "cat src/a src/b", "one\r\nTWO\r\n");
}

static void test_submodule_and_sha256(Project *project)
{
	shell(project,
	      "git init -q --object-format=sha256 vendor; cd vendor; echo lib > lib; git add lib; git commit -qm Lib;"
	      "cd ..; git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library sub;"
	      "echo sub >> .gitignore");
	project_begin(project, NULL);
	shell(project, "! grep -rx lib .raphael-loop/goal/snapshots --binary-files=without-match");
	shell(project, "echo x > vendor/lib; touch sub/new sub/x.log sub/y.log; cd sub; git add -f y.log; rm src/a");
	assert_changes(project, "+sub/new -sub/src/a +sub/y.log ~vendor/lib");
	restore(project, PATHS("."));
	assert_changes(project, "");
}

static void test_diff(Project *project)
{
	project_begin(project, NULL);
	shell(project, "git config --global diff.external false; git config --global diff.noprefix true;"
	               "echo '* -diff' > .git/info/attributes; printf 'one\\n++ more' > src/a; rm src/b;"
	               "printf '\\0' > 'odd\nname'; chmod +x .gitignore; seq 500000 > large");
	g_autoptr(GPtrArray) diffs = diff_now(project);
	g_autoptr(GString) text = g_string_new(NULL);
	EACH (TreeDiff, diff, diffs)
		g_string_append_printf(text, "%d +%d -%d\n%s", diff->binary, (int)diff->added_lines,
		                       (int)diff->removed_lines, g_str_equal(diff->path, "large") ? "" : diff->patch);
	g_assert_cmpstr(text->str, ==,
	                "0 +0 -0\ndiff --git a/.gitignore b/.gitignore\nold mode 100644\nnew mode 100755\n"
	                "1 +0 -0\n"
	                "1 +0 -0\ndiff --git \"a/odd\\nname\" \"b/odd\\nname\"\nnew file mode 100644\n"
	                "Binary files /dev/null and \"b/odd\\nname\" differ\n"
	                "0 +1 -0\ndiff --git a/src/a b/src/a\n--- a/src/a\n+++ b/src/a\n"
	                "@@ -1 +1,2 @@\n one\n+++ more\n\\ No newline at end of file\n"
	                "0 +0 -1\ndiff --git a/src/b b/src/b\ndeleted file mode 100644\n--- a/src/b\n+++ /dev/null\n"
	                "@@ -1 +0,0 @@\n-two\n");
}

static void test_snapshots(Project *project)
{
	project_begin(project, NULL);
	shell(project, "echo uno > src/a; echo c > c");
	g_autoptr(TreeScan) scan = project_scan(project);
	g_autofree char *snapshot = tree_snapshot(project->tree, scan, NULL);
	g_autoptr(TreeScan) against = scan_with(project->tree, snapshot, TREE_UNCACHED);
	g_assert_cmpuint(against->changes->len, ==, 0);
	shell(project, "echo eins > src/a");
	g_autoptr(GPtrArray) past = tree_diff_snapshots(project->tree, project->baseline, snapshot, PATHS("src"), NULL);
	g_assert_cmpuint(past->len, ==, 1);
	g_assert_true(g_str_has_suffix(((TreeDiff *)past->pdata[0])->patch, "-one\n+uno\n"));
	g_autoptr(TreeScan) later = project_scan(project);
	g_autoptr(GPtrArray) since = tree_diff(project->tree, snapshot, later, NULL, NULL);
	g_assert_cmpuint(since->len, ==, 1);
	g_assert_true(g_str_has_suffix(((TreeDiff *)since->pdata[0])->patch, "-uno\n+eins\n"));
	adopt(project, PATHS("c"));
	assert_changes(project, "~src/a");
}

static void test_folder_is_not_recreated(Project *project)
{
	project_begin(project, NULL);
	shell(project, "touch new");
	g_autoptr(TreeScan) scan = project_scan(project);
	shell(project, "rm -r .raphael-loop");
	g_assert_null(tree_snapshot(project->tree, scan, NULL));
	tree_note_check(project->tree, scan);
	g_assert_false(g_file_test(project->folder, G_FILE_TEST_EXISTS));
}

/* Files are hashed in pairs, so each size meets longer and shorter neighbours. */
static void test_fingerprint_is_as_documented(Project *project)
{
	static const size_t SIZES[] = { 0, 1, 55, 63, 64, 65, 128, 1000, 4096, 65000, 65001, 200000 };
	g_autoptr(GString) listing = g_string_new(NULL);
	shell(project, "rm -rf .git .gitignore src");
	for (int number = 100; number < 300; number++) {
		size_t size = SIZES[g_test_rand_int_range(0, G_N_ELEMENTS(SIZES))], digest_size = 32;
		g_autofree char *bytes = g_malloc(size + 1);
		for (size_t i = 0; i < size; i++)
			bytes[i] = (char)(i % 251 * (size_t)number);
		g_autofree char *path = g_strdup_printf("%s/%d", project->root, number);
		g_assert_true(file_write(path, bytes, size, NULL));
		g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
		uint8_t digest[32];
		g_checksum_update(checksum, (const uint8_t *)bytes, (gssize)size);
		g_checksum_get_digest(checksum, digest, &digest_size);
		g_string_append_printf(listing, "f%d%c", number, '\0');
		g_string_append_len(listing, (const char *)digest, sizeof digest);
	}
	g_autofree char *expected =
	        g_compute_checksum_for_string(G_CHECKSUM_SHA256, listing->str, (gssize)listing->len);
	g_autofree char *fingerprint = tree_fingerprint(project->root, NULL);
	g_assert_cmpstr(fingerprint, ==, expected);
}

static void test_hard_links(Project *project)
{
	shell(project, "ln src/a ../outside");
	project_begin(project, NULL);
	shell(project, "echo uno > ../outside");
	assert_changes(project, "~src/a");
	shell(project, "ln src/b twin; echo dos > twin");
	assert_changes(project, "~src/a ~src/b +twin");
}

int main(int argc, char **argv)
{
	project_tests_init(&argc, &argv);
	add_project_test("/tree/changes", test_changes);
	add_project_test("/tree/nothing-hides-a-file", test_nothing_hides_a_file);
	add_project_test("/tree/ignore-file-with-byte-order-mark", test_ignore_file_with_byte_order_mark);
	add_project_test("/tree/self-hiding-ignore-file", test_self_hiding_ignore_file);
	add_project_test("/tree/exclude-rules", test_exclude_rules);
	add_project_test("/tree/git-init-during-a-goal", test_git_init_during_a_goal);
	add_project_test("/tree/left-out-unless-tracked", test_left_out_unless_tracked);
	add_project_test("/tree/ignore-rule-spares-tracked-files", test_ignore_rule_spares_tracked_files);
	add_project_test("/tree/by-products", test_by_products);
	add_project_test("/tree/never-a-by-product", test_what_is_never_a_by_product);
	add_project_test("/tree/killed-check", test_killed_check);
	add_project_test("/tree/damage", test_damage);
	add_project_test("/tree/restore", test_restore);
	add_project_test("/tree/ignored-at-the-start", test_ignored_at_the_start);
	add_project_test("/tree/saved-during-a-check", test_saved_during_a_check);
	add_project_test("/tree/git-blobs", test_committed_content_is_not_copied);
	add_project_test("/tree/filtered", test_filtered_content_is_copied);
	add_project_test("/tree/submodule-and-sha256", test_submodule_and_sha256);
	add_project_test("/tree/diff", test_diff);
	add_project_test("/tree/snapshots", test_snapshots);
	add_project_test("/tree/folder-is-not-recreated", test_folder_is_not_recreated);
	add_project_test("/tree/fingerprint-is-as-documented", test_fingerprint_is_as_documented);
	add_project_test("/tree/hard-links", test_hard_links);
	return g_test_run();
}
