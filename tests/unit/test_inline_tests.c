#include "suspect/inline_tests.h"

static void assert_graft(const char *old, const char *new, const char *expected)
{
	g_autofree char *grafted = inline_tests_graft(old, new);
	g_assert_cmpstr(grafted, ==, expected);
}

static void test_the_code_stays_and_the_tests_are_replaced(void)
{
	assert_graft("fn old() {}\n#[cfg(test)]\nmod tests { fn a() {} }\nconst X: [u8; 1] = [0];\n",
	             "fn new() {}\n#[allow(unused)]\n#[cfg(test)]\nuse std::{io, fs};\nfn more() "
	             "{}\n#[tokio::test]\nfn b() {}\n",
	             "fn old() {}\nconst X: [u8; 1] = [0];\n\n"
	             "\n#[allow(unused)]\n#[cfg(test)]\nuse std::{io, fs};\n#[tokio::test]\nfn b() {}\n");
}

static void test_there_is_nothing_to_graft(void)
{
	assert_graft("fn old() {}\n#[test]\nfn a() {}\n", "fn new() {}\n#[test]\nfn a() {}\n", NULL);
	assert_graft("fn old() {}\n#[test]\nfn a() {}\n", "fn new() {}\n", NULL);
	assert_graft("fn old() {}\n", "// #[test]\nfn new() { \"#[test]\"; }\n#[cfg(not(test))]\nfn b() {}\n", NULL);
	assert_graft("fn old() {}\n", "impl A { #[cfg(test)] fn helper() {} }\n", NULL);
	assert_graft("fn old() {}\n", "#[test]\nfn cut_off() {", NULL);
}

static void test_brackets_in_comments_and_literals_do_not_count(void)
{
	static const char *const BODIES[] = {
		"// }\n",       "/* /* } */ } */",      "\"\\\"}\"", "r#\"\"\n}\\\"#", "'}'",
		"b'\\''; '\"'", "f::<'a>(); g::<'b>()",
	};
	for (size_t i = 0; i < G_N_ELEMENTS(BODIES); i++) {
		g_autofree char *test = g_strdup_printf("#[test] fn a() { %s }", BODIES[i]);
		g_autofree char *new = g_strconcat(test, "\nfn new() { \"\" }", NULL);
		g_autofree char *expected = g_strconcat("fn old() {}\n", test, "\n", NULL);
		assert_graft("fn old() {}", new, expected);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/inline-tests/replaced", test_the_code_stays_and_the_tests_are_replaced);
	g_test_add_func("/inline-tests/nothing", test_there_is_nothing_to_graft);
	g_test_add_func("/inline-tests/literals", test_brackets_in_comments_and_literals_do_not_count);
	return g_test_run();
}
