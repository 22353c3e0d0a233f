/* Random edits, after each of which a watched, a cached and an uncached scan must agree. Replay one with --seed. */
#include "tree_fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	ROUNDS = 120,
	SETTLING_US = 40000,
};

static atomic_int watches_left = G_MAXINT;

#ifdef __linux__
#include <sys/inotify.h>
#include <sys/syscall.h>

/* Stands in for libc's, so that watches can run out without a change to the machine's own limit. */
int inotify_add_watch(int fd, const char *name, uint32_t mask)
{
	if (watches_left-- > 0)
		return (int)syscall(SYS_inotify_add_watch, fd, name, mask);
	errno = ENOSPC;
	return -1;
}
#endif

/* $1 and $2 are random paths, and $3 is an ignore rule. An edit that cannot be made is no edit. */
static const char *const EDITS[] = {
	"mkdir -p $(dirname $1); echo $$ > $1",
	"mkdir -p $(dirname $1); echo $$ > $1",
	"mkdir -p $1; echo $$ | tee $1/a $1/c.log",
	"test -f $1; cp -p $1 ../old; tr 0-9 1-90 < ../old > $1; touch -r ../old $1",
	"rm -r $1",
	"mv $1 $2",
	"test -e $2; mv $1 ../swap; mv $2 $1 || :; mv ../swap $2 || rm -r ../swap",
	"test -f $1; chmod +x $1",
	"test ! -e $1; ln -s $$ $1",
	"test ! -e $2; ln $1 $2",
	"echo \"$3\" >> .gitignore",
	"echo \"$3\" > $1/.gitignore",
	"rm .gitignore",
	"echo \"$3\" > .git/info/exclude",
	"git add -f $1",
	"git rm -rf --cached $1",
	"git add -A; git commit -m Work",
	"test -d $1; git init $1",
	"cd $1; test -d .git; git add -f .",
	"rm -rf $1/.git",
};
static const char *const NAMES[] = { "a", "b", "src", "c.log", "node_modules" };
static const char *const RULES[] = { "a",  "/b",     "!*.log",     "src/", "**/b/a", "*",
	                             "!a", "src/**", "[ab]/*.log", "b  ",  "!*/" };

#define PICK(list) ((list)[g_test_rand_int_range(0, G_N_ELEMENTS(list))])

static char *random_path(void)
{
	const char *first = PICK(NAMES), *second = PICK(NAMES), *third = PICK(NAMES);
	int depth = g_test_rand_int_range(0, 5);
	return g_build_filename(first, depth > 1 ? second : NULL, depth > 3 ? third : NULL, NULL);
}

static void run_edit(const Project *project, const char *edit)
{
	g_autofree char *first = random_path(), *second = random_path();
	const char *rule = PICK(RULES);
	g_test_message("%s: %s %s %s", edit, first, second, rule);
	ChildSpec spec = { (const char *[]){ "sh", "-ec", edit, "edit", first, second, rule, NULL }, project->root };
	g_assert_cmpint(child_capture(&spec, NULL, NULL, NULL), >=, 0);
}

/* The uncached scan gets a folder of its own, or it would mend the cache that is under test. */
static void assert_agreement(const Project *project)
{
	g_autofree char *apart = g_build_filename(project->root, STATE_FOLDER, "apart", NULL);
	g_autoptr(Tree) cached = tree_new(project->root, project->folder, NULL);
	g_autoptr(Tree) uncached = tree_new(project->root, apart, NULL);
	g_autoptr(TreeScan) truth = scan_with(uncached, project->baseline, TREE_UNCACHED);
	g_autofree char *expected = format_changes(truth->changes);
	for (int watched = 0; watched < 2; watched++) {
		g_autoptr(TreeScan) scan = scan_with(watched ? project->tree : cached, project->baseline, TREE_CACHED);
		g_autofree char *changes = format_changes(scan->changes);
		g_assert_cmpstr(changes, ==, expected);
		g_assert_cmpstr(scan->fingerprint, ==, truth->fingerprint);
	}
}

/* Fills the queue with events that do not matter, so that those of the next edits are lost. */
static void overflow_events(const Project *project)
{
	g_autofree char *limit = NULL;
	if (!g_file_get_contents("/proc/sys/fs/inotify/max_queued_events", &limit, NULL, NULL))
		return;
	g_auto(Fd) root = open(project->root, O_RDONLY | O_CLOEXEC);
	/* Two names in turn, since the kernel merges an event with its twin before it. */
	for (int64_t left = g_ascii_strtoll(limit, NULL, 10); left >= 0; left--)
		g_assert_cmpint(utimensat(root, left % 2 ? ".git" : STATE_FOLDER, NULL, 0), ==, 0);
}

static void damage_cache(const Project *project)
{
	g_autofree char *path = g_build_filename(project->folder, "tree.cache", NULL);
	g_autofree char *bytes = NULL;
	size_t size = 0;
	g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
	size_t at = (size_t)g_test_rand_int_range(0, (int)size);
	bytes[at] = (char)(bytes[at] ^ 1 << g_test_rand_int_range(0, 8));
	g_assert_true(file_write(path, bytes, g_test_rand_bit() ? size : at + 1, NULL));
}

/* Only files of some age get a stamp. Two scans fill the saved cache and the watching tree with them. */
static void settle(const Project *project)
{
	g_usleep(SETTLING_US);
	g_autoptr(Tree) writer = tree_new(project->root, project->folder, NULL);
	tree_scan_free(scan_with(writer, project->baseline, TREE_UNCACHED));
	tree_scan_free(scan_with(project->tree, project->baseline, TREE_UNCACHED));
}

/* A watching tree starts anew, and runs out of watches at once, after a few scans, or never. */
static void ration_watches(Project *project)
{
	watches_left = g_test_rand_bit() ? g_test_rand_int_range(0, 30) : G_MAXINT;
	tree_free(project->tree);
	project->tree = tree_new(project->root, project->folder, NULL);
	tree_watch(project->tree);
}

static bool one_time_in(int times)
{
	return g_test_rand_int_range(0, times) == 0;
}

static void begin(Project *project)
{
	project_begin(project, NULL);
	shell(project, "cd .raphael-loop; mkdir apart; ln -s ../goal/snapshots apart");
}

static void test_random_edits(Project *project)
{
	for (int i = 0; i < 12; i++)
		run_edit(project, EDITS[i % 3]);
	begin(project);
	for (int round = 0; round < ROUNDS * (g_test_slow() ? 20 : 1); round++) {
		if (one_time_in(10))
			overflow_events(project);
		for (int edits = g_test_rand_int_range(1, 4); edits > 0; edits--)
			run_edit(project, PICK(EDITS));
		if (one_time_in(6))
			damage_cache(project);
		assert_agreement(project);
		if (one_time_in(20))
			ration_watches(project);
		if (one_time_in(8))
			settle(project);
	}
	watches_left = G_MAXINT;
	g_autoptr(TreeScan) scan = project_scan(project);
	g_autofree char *snapshot = tree_snapshot(project->tree, scan, NULL);
	g_autoptr(TreeScan) against = scan_with(project->tree, snapshot, TREE_CACHED);
	g_assert_cmpuint(against->changes->len, ==, 0);
}

static void test_lost_events(Project *project)
{
	begin(project);
	overflow_events(project);
	shell(project, "echo uno > src/a");
	assert_changes(project, "~src/a");
	watches_left = 0;
	shell(project, "mkdir new; touch new/first");
	assert_changes(project, "+new/first ~src/a");
	shell(project, "touch new/second");
	assert_changes(project, "+new/first +new/second ~src/a");
	watches_left = G_MAXINT;
}

static void test_ignore_rules_are_gits(Project *project)
{
	shell(project, "for a in a b src; do for b in a b src; do mkdir -p d/$a/$b $a; touch d/$a/$b/a d/$a/$b/c.log;"
	               "done; touch $a/a $a/c.log; done");
	for (int round = 0; round < ROUNDS / 4; round++) {
		g_autofree char *script = g_strdup_printf(
		        "printf '%%s\\r\\n' '%s' '%s' '%s' > .gitignore; printf '%%s\\n' '%s' '%s' > d/.gitignore;"
		        "echo '%s' > .git/info/exclude; git ls-files -co --exclude-standard | grep -v gitignore | "
		        "LC_ALL=C sort",
		        PICK(RULES), PICK(RULES), PICK(RULES), PICK(RULES), PICK(RULES), PICK(RULES));
		g_autofree char *expected = shell_output(project->root, script);
		g_auto(GStrv) paths = tree_list_files(project->root, NULL);
		g_autoptr(GString) listed = g_string_new(NULL);
		EACH_STRING (path, paths)
			if (!strstr(path, "gitignore"))
				g_string_append_printf(listed, "%s\n", path);
		g_assert_cmpstr(listed->str, ==, expected);
	}
}

/* The tree is large enough to use threads: `scripts/test threads` runs this under TSan. */
static void test_edits_during_the_scan(Project *project)
{
	shell(project, "for d in $(seq 20); do mkdir -p $d/sub; (cd $d; touch x.log $(seq 40) sub/1); done;"
	               "git init -q 20/sub; git add $(seq 19); git commit -qm More");
	begin(project);
	for (int round = 0; round < 4; round++) {
		const char *script =
		        "for d in $(seq 19); do echo $$ > $d/1; mv $d swap; mv $((d+1)) $d; mv swap $((d+1));"
		        "rm -r $d/sub; mkdir $d/sub; echo $$ > $d/sub/$d; done";
		g_autoptr(Child) child =
		        child_start(&(ChildSpec){ (const char *[]){ "sh", "-ec", script, NULL }, project->root }, NULL);
		for (int scans = 0; !child_result(child); scans++) {
			tree_scan_free(
			        scan_with(project->tree, project->baseline, scans % 16 ? TREE_CACHED : TREE_UNCACHED));
			child_poll(&child, 1, 1);
		}
		g_assert_cmpint(child_result(child)->exit_code, ==, 0);
		assert_agreement(project);
	}
}

int main(int argc, char **argv)
{
	project_tests_init(&argc, &argv);
	add_project_test("/agreement/random-edits", test_random_edits);
	add_project_test("/agreement/lost-events", test_lost_events);
	add_project_test("/agreement/ignore-rules", test_ignore_rules_are_gits);
	add_project_test("/agreement/edits-during-the-scan", test_edits_during_the_scan);
	return g_test_run();
}
