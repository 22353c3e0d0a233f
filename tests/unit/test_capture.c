#include "output/capture.h"

static char *captured(size_t max_bytes, char *const *env, const char *text, size_t piece)
{
	g_autoptr(Capture) capture = capture_new(max_bytes, env);
	for (size_t at = 0, size = strlen(text); at < size; at += piece)
		capture_add(capture, text + at, MIN(piece, size - at));
	return g_string_free(capture_text(capture), false);
}

static void test_secrets_are_masked_however_they_arrive(void)
{
	char *env[] = { "GITHUB_TOKEN=abc123xyz",       "API_KEY=abc123xyz-longer",
		        "PGPASSWORD=hunter2",           "DATABASE_URL=postgres://me:s3cr3t-pw@db/x",
		        "npm_config__authToken=masked", NULL };
	const char *text = "abc123xyz-longer, abc123xyzhunter2 me:s3cr3t-pw@db abc123 abc123xyz";
	for (size_t piece = 1; piece <= strlen(text); piece++) {
		g_autofree char *log = captured(1000, env, text, piece);
		g_assert_cmpstr(log, ==, "[masked], [masked][masked] me:[masked]@db abc123 [masked]");
	}
}

static void test_plain_values_stay(void)
{
	char *env[] = { "TOKENIZERS_PARALLELISM=false",
		        "SSH_AUTH_SOCK=/run/agent",
		        "KEYBOARD=us-intl",
		        "PWD=/home/project",
		        "API_KEY=",
		        "PASS=1",
		        "MAX_TOKEN=100000",
		        "USE_AUTH=enabled",
		        "GIT_AUTHOR_NAME=Tester",
		        "GIT_CONFIG_KEY_0=safe.directory",
		        "GOOGLE_APPLICATION_CREDENTIALS=/etc/a.json",
		        "NO_VALUE",
		        NULL };
	g_autofree char *text = g_strjoinv("\n", env);
	g_autofree char *log = captured(1000, env, text, 7);
	g_assert_cmpstr(log, ==, text);
}

static void test_head_and_tail_are_kept(void)
{
	g_autoptr(GString) text = g_string_new(NULL);
	for (int number = 0; number < 400; number++) {
		g_string_append_printf(text, "%d,", number);
		g_autofree char *log = captured(200, NULL, text->str, 13);
		if (text->len <= 200) {
			g_assert_cmpstr(log, ==, text->str);
			continue;
		}
		g_assert_cmpuint(strlen(log), <=, 200);
		g_auto(GStrv) parts = g_strsplit(log, "\n", -1);
		g_assert_true(g_str_has_prefix(text->str, parts[0]) && g_str_has_suffix(text->str, parts[2]));
		g_assert_cmpuint(MIN(strlen(parts[0]), strlen(parts[2])), >, 60);
		g_autofree char *cut = g_strdup_printf("[... %zu bytes left out ...]",
		                                       text->len - strlen(parts[0]) - strlen(parts[2]));
		g_assert_cmpstr(parts[1], ==, cut);
	}
}

static void test_the_cut_leaves_no_part_of_a_secret(void)
{
	char *env[] = { "SECRET=0123456789-Z", NULL };
	g_autoptr(GString) text = g_string_new(NULL);
	for (int i = 0; i < 100; i++)
		g_string_append(text, "0123456789-Z");
	for (size_t limit = 0; limit < 120; limit++) {
		g_autofree char *log = captured(limit, env, text->str, 50);
		g_assert_cmpuint(strlen(log), <=, limit);
		g_assert_true(!strchr(log, 'Z') && !strstr(log, "012"));
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/capture/secrets", test_secrets_are_masked_however_they_arrive);
	g_test_add_func("/capture/plain-values", test_plain_values_stay);
	g_test_add_func("/capture/head-and-tail", test_head_and_tail_are_kept);
	g_test_add_func("/capture/cut-secret", test_the_cut_leaves_no_part_of_a_secret);
	return g_test_run();
}
