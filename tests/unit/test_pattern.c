#include "base/pattern.h"

static void test_lists(void)
{
	static const struct {
		const char *list, *path;
		bool matches;
	} cases[] = {
		{ "src", "src/a.c", true },
		{ "./src/", "src/a.c", true },
		{ "/src", "src/a.c", true },
		{ ".", "a.c", true },
		{ "src", "src2/a.c", false },
		{ "a.c", "src/a.c", false },
		{ "*.c", "src/deep/a.c", true },
		{ "*.c", "src/a.C", false },
		{ "src/*.c", "src/deep/a.c", false },
		{ "./*.c", "a.c", true },
		{ "./*.c", "src/a.c", false },
		{ "src/**/*.c", "src/a.c", true },
		{ "src/**/*.c", "src/x/y/a.c", true },
		{ "src/**", "src", false },
		{ "src/**", "src/x/a", true },
		{ "**/x/y", "a/x/x/y/z", true },
		{ "**/tests", "a/tests/b.py", true },
		{ "build*/", "build2", false },
		{ "build*/", "a/build2/x.o", true },
		{ "t[0-9].?", "t1.c", true },
		{ "app/[id]/page.tsx", "app/[id]/page.tsx", true },
		{ "tests !tests/new.py", "tests/new.py", false },
		{ "tests !*.md", "tests/a.py", true },
		{ "!tests/new.py tests", "tests/new.py", true },
		{ "**/a/**/a/**/a/**/a/**/a/**/b", "a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/a/cb", false },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_auto(GStrv) list = g_strsplit(cases[i].list, " ", -1);
		if (patterns_match(list, cases[i].path) != cases[i].matches)
			g_error("%s against %s", cases[i].list, cases[i].path);
	}
	g_assert_false(patterns_match(NULL, "a"));
}

static void test_folders(void)
{
	g_assert_true(patterns_match_folder((char *[]){ "out*/", NULL }, "a/out"));
	g_assert_false(patterns_match_folder((char *[]){ "out", "!*.c", NULL }, "out"));
}

static void test_plain_paths(void)
{
	g_assert_true(pattern_is_path(".env"));
	g_assert_false(pattern_is_path("!.env"));
	g_assert_false(pattern_is_path("*.env"));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/pattern/lists", test_lists);
	g_test_add_func("/pattern/folders", test_folders);
	g_test_add_func("/pattern/plain-paths", test_plain_paths);
	return g_test_run();
}
