/* Usage files, transcripts, and the JSON in a final message. */
#include "agents/agent.h"
#include "agents/transcript.h"
#include "base/file.h"
#include "scratch.h"

#include <sys/stat.h>
#include <unistd.h>

static char *scratch_file(const char *text)
{
	char *path = g_build_filename(scratch, "file", NULL);
	g_assert_true(file_write(path, text, strlen(text), NULL));
	return path;
}

static void test_usage_files(void)
{
	static const struct {
		const char *text;
		int64_t tokens, cost_micros; /* -1: unknown */
	} CASES[] = {
		{ "{\"tokens\":600,\"cost\":0.75}", 600, 750000 },
		{ "\xef\xbb\xbf{\"tokens\":6e2}\r\n", 600, -1 },
		{ "{\"tokens\":0,\"cost\":0}", 0, 0 },
		{ "{\"cost\":0.000001}", -1, 1 },
		{ "{\"input_tokens\":5,\"output_tokens\":2,\"cache_read_tokens\":90}", 7, -1 },
		{ "{\"tokens\":-5,\"cost\":-1}", -1, -1 },
		{ "{\"tokens\":\"many\",\"cost\":null}", -1, -1 },
		{ "{\"tokens\":99999999999999999999999,\"cost\":1e300}", 10000000000000, 10000000000000 },
		{ "{\"tokens\":6", -1, -1 },
		{ "[1]", -1, -1 },
		{ "\xff\xfe", -1, -1 },
		{ "", -1, -1 },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		g_autofree char *path = scratch_file(CASES[i].text);
		AgentUsage usage = agent_usage_read(path);
		g_assert_cmpint(usage.has_tokens ? usage.tokens : -1, ==, CASES[i].tokens);
		g_assert_cmpint(usage.has_cost ? usage.cost_micros : -1, ==, CASES[i].cost_micros);
	}
}

static void test_usage_file_that_is_no_file(void)
{
	g_autofree char *path = scratch_file("");
	unlink(path);
	g_assert_false(agent_usage_read(path).has_tokens);
	g_assert_cmpint(mkfifo(path, 0600), ==, 0);
	g_assert_false(agent_usage_read(path).has_tokens);
	g_assert_false(agent_usage_read("/dev/zero").has_tokens);
}

static void test_shorter_usage_replaces_longer(void)
{
	g_autofree char *path = scratch_file("");
	const int64_t big = 4000000000000;
	agent_usage_write(path, &(AgentUsage){ true, true, 2 * big, big, big, big, big + 1 });
	g_assert_cmpint(agent_usage_read(path).cost_micros, ==, big + 1);
	AgentUsage small = agent_usage_of_tokens(3, 4, 5);
	agent_usage_write(path, &small);
	AgentUsage usage = agent_usage_read(path);
	g_assert_true(usage.tokens == 7 && usage.input_tokens == 3 && usage.cache_read_tokens == 5);
	g_assert_false(usage.has_cost);
}

static void test_captured_transcripts(void)
{
	const char *claude = g_test_get_filename(G_TEST_DIST, "../hosts/captures/claude/transcript-usage.jsonl", NULL);
	const char *codex = g_test_get_filename(G_TEST_DIST, "../hosts/captures/codex/transcript-usage.jsonl", NULL);
	g_assert_cmpint(agent_transcript_usage(claude, NULL, NULL).tokens, ==, 110);
	g_assert_cmpint(agent_transcript_usage(codex, NULL, NULL).tokens, ==, 1540);
	g_assert_cmpint(agent_transcript_usage(codex, NULL, NULL).cache_read_tokens, ==, 560);
	g_autofree char *empty = scratch_file("");
	g_assert_false(agent_transcript_usage(empty, NULL, NULL).has_tokens);
}

static void test_each_reply_counts_once(void)
{
	g_autoptr(GString) text = g_string_new(NULL);
	for (int line = 0; line < 3000; line++)
		g_string_append_printf(
		        text,
		        "\n{\"type\":\"assistant\",\"message\":{\"id\":\"m%d\",\"usage\":{\"input_tokens\":5,"
		        "\"cache_creation_input_tokens\":2,\"output_tokens\":%d}}}",
		        line / 3, line % 3 + 1);
	g_autofree char *path = scratch_file(text->str);
	g_assert_cmpint(agent_transcript_usage(path, NULL, NULL).tokens, ==, 10000);
}

static void add_replies(GString *text, int first, int end, int output_tokens)
{
	for (int id = first; id < end; id++)
		g_string_append_printf(
		        text,
		        "{\"type\":\"assistant\",\"message\":{\"id\":\"m%d\",\"usage\":{\"output_tokens\":%d}}}\n", id,
		        output_tokens);
}

static int64_t tokens_once_written(const char *path, const GString *text, const char *bookmark)
{
	g_assert_true(file_write(path, text->str, text->len, NULL));
	return agent_transcript_usage(path, bookmark, NULL).tokens;
}

static void test_reading_on_from_a_bookmark(void)
{
	g_autofree char *path = scratch_file("");
	g_autofree char *bookmark = g_strconcat(path, ".bookmark", NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	add_replies(text, 0, 2000, 1);
	g_assert_cmpint(tokens_once_written(path, text, bookmark), ==, 2000);

	/* A reply is revised, and the last line is only half written. */
	add_replies(text, 1900, 1901, 5);
	add_replies(text, 2000, 2010, 1);
	g_autoptr(GString) half = g_string_new_len(text->str, (gssize)text->len - 10);
	g_assert_cmpint(tokens_once_written(path, half, bookmark), ==, 2013);
	g_assert_cmpint(tokens_once_written(path, text, bookmark), ==, 2014);

	/* What lies before the bookmark is not read again. */
	*strstr(text->str + text->len / 2, "output_tokens") = 'X';
	g_assert_cmpint(tokens_once_written(path, text, bookmark), ==, 2014);

	g_string_truncate(text, 0);
	add_replies(text, 0, 3000, 2);
	g_assert_cmpint(tokens_once_written(path, text, bookmark), ==, 6000);
	g_assert_true(file_write(bookmark, "{", 1, NULL));
	g_assert_cmpint(tokens_once_written(path, text, bookmark), ==, 6000);
}

static void test_object_in_a_message(void)
{
	static const struct {
		const char *message, *verdict;
	} CASES[] = {
		{ "{\"verdict\":\"yes\"}", "yes" },
		{ "Fine {so far}.\n```json\n{\r\n  \"verdict\": \"yes\", \"why\": [\"a } b\"]\n}\n```\nBye {", "yes" },
		{ "Not {\"verdict\":\"yes\"} but {\"verdict\":\"no\"} given {\"other\":1}", "no" },
		{ "{\"verdict\":\"no\",\"quoted\":{\"verdict\":\"yes\"}}", "no" },
		{ "{\"verdict\":\"no\"}{\"verdict\":\"yes\"}", "yes" },
		{ "a stray {\"key\" {\"verdict\":\"yes\"}", "yes" },
		{ "Like {\"verdict\":\"yes\"}. Mine: {\"verdict\":\"no\",\"why\":[\"a \"b\"\"]}", NULL },
		{ "{\"verdict\":\"no\",\"why\":[{\"verdict\":\"yes\"}", NULL },
		{ "{\"verdict\":\"no\",\"verdict\":\"yes\"}", NULL },
		{ "{\"verdict\":\"yes\"|\"no\"}", NULL },
		{ "I approve.", NULL },
		{ "{\"", NULL },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
		json_auto_t *object = agent_message_object(CASES[i].message, "verdict");
		g_assert_cmpstr(json_get_string(object, "verdict"), ==, CASES[i].verdict);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add_with_scratch("/usage/files", test_usage_files);
	add_with_scratch("/usage/no-file", test_usage_file_that_is_no_file);
	add_with_scratch("/usage/rewritten", test_shorter_usage_replaces_longer);
	add_with_scratch("/transcript/captured", test_captured_transcripts);
	add_with_scratch("/transcript/repeats", test_each_reply_counts_once);
	add_with_scratch("/transcript/bookmark", test_reading_on_from_a_bookmark);
	g_test_add_func("/message/object", test_object_in_a_message);
	return g_test_run();
}
