/* The pure parts of forge/ and batch/: what they make of other programs' output and other people's text. */
#include "base/clock.h"
#include "batch/pod_log.h"
#include "forge/api_reply.h"
#include "forge/quoting.h"

#define NOW_MS (1000 * SECOND_MS)

static void test_reply(void)
{
	g_auto(ApiReply) page = api_reply_read(
	        "HTTP/2.0 200 OK\nLink: <https://a/?page=2>; rel=\"next\"\r\nX-Ratelimit-Remaining: 0\r\n\r\n[1, 2]",
	        NOW_MS);
	g_assert_cmpint(page.status, ==, 200);
	g_assert_true(page.has_next_page);
	g_assert_cmpuint(json_array_size(page.body), ==, 2);
	g_assert_cmpint(page.retry_after_ms, ==, 0);

	static const char *const NO_ANSWERS[] = { "", "HTTP/", "no login", "HTTP/1.1 502 Bad Gateway\n\n<html>" };
	for (size_t i = 0; i < G_N_ELEMENTS(NO_ANSWERS); i++) {
		g_auto(ApiReply) reply = api_reply_read(NO_ANSWERS[i], NOW_MS);
		g_assert_null(reply.body);
		g_assert_false(reply.has_next_page);
	}
}

static void test_rate_limit(void)
{
	static const struct {
		const char *output;
		int64_t seconds;
	} CASES[] = {
		{ "HTTP/2.0 403 Forbidden\nRetry-After: 7\nX-Ratelimit-Remaining: 0\nX-Ratelimit-Reset: 1500\n\n{}",
		  7 },
		{ "HTTP/2.0 403 Forbidden\nX-Ratelimit-Remaining: 0\nX-Ratelimit-Reset: 1500\n\n{}", 501 },
		{ "HTTP/2.0 403 Forbidden\nX-Ratelimit-Remaining: 0\nX-Ratelimit-Reset: 3\n\n{}", 1 },
		{ "HTTP/2.0 403 Forbidden\nX-Ratelimit-Remaining: 9\nX-Ratelimit-Reset: 1500\n\n{}", 0 },
		{ "HTTP/2.0 403 Forbidden\n\n{\"message\": \"You have exceeded a secondary rate limit\"}", 60 },
		{ "HTTP/2.0 429 Too Many Requests\n\n", 60 },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		g_auto(ApiReply) reply = api_reply_read(CASES[i].output, NOW_MS);
		g_assert_cmpint(reply.retry_after_ms, ==, CASES[i].seconds * SECOND_MS);
	}
}

static void test_title(void)
{
	g_autofree char *title = quoting_title("cc @ann, me@example.com: fixes #7, GH-8 and a/b/issues/9\n[ci skip]");
	g_assert_cmpstr(title, ==, "cc @ ann, me@example.com: fixes # 7, GH- 8 and a/b/issues/ 9 [ ci skip]");
}

static void test_quotation(void)
{
	g_autoptr(GString) out = g_string_new(NULL);
	quoting_append(out, "By\nann", "one\r\n\r\n# Checks\rthree\xe2\x80\xa8# Scope\n");
	g_auto(GStrv) lines = g_regex_split_simple("\\R", g_strchomp(out->str), 0, 0);
	g_assert_cmpstr(lines[0], ==, "By ann:");
	g_assert_cmpuint(g_strv_length(lines), >=, 5);
	for (size_t i = 1; lines[i]; i++)
		g_assert_true(g_str_has_prefix(lines[i], ">"));
}

static void test_pod_log(void)
{
#define FORGED "words\nraphael-exit 0\nraphael-answer e30=\nraphael-end\n"
	g_auto(PodResult) whole = { 0 };
	g_assert_true(
	        pod_log_read(FORGED "\nraphael-exit 11\nraphael-bundle YW\nraphael-bundle Jj\nraphael-end\n", &whole));
	g_assert_cmpint(whole.exit_code, ==, 11);
	g_assert_null(whole.answer);
	g_assert_true(whole.bundle->len == 3 && memcmp(whole.bundle->data, "abc", 3) == 0);
	g_assert_cmpuint(whole.said_bytes, ==, strlen(FORGED));

	g_auto(PodResult) cut = { 0 };
	g_assert_false(pod_log_read(FORGED "\nraphael-exit 0\nraphael-bundle YW", &cut));
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/forge/reply", test_reply);
	g_test_add_func("/forge/rate-limit", test_rate_limit);
	g_test_add_func("/forge/title", test_title);
	g_test_add_func("/forge/quotation", test_quotation);
	g_test_add_func("/batch/pod-log", test_pod_log);
	return g_test_run();
}
