/* What an ACP agent sends. Whatever that is, we send only whole JSON-RPC messages. */
#include "target.h"

#include "agents/acp.h"

static void assert_printable(const char *line, G_GNUC_UNUSED void *data)
{
	g_assert_true(g_utf8_validate(line, -1, NULL));
	g_assert_null(strpbrk(line, "\033\r\n"));
}

static char *object_to_docs(const char *path, G_GNUC_UNUSED void *data)
{
	return strstr(path, "docs") ? g_strconcat(path, " is outside the scope.", NULL) : NULL;
}

static void assert_message(const char *line, size_t length)
{
	json_auto_t *message = json_loadb(line, length, 0, NULL);
	g_assert_cmpstr(json_get_string(message, "jsonrpc"), ==, "2.0");
	g_assert_true(json_get_string(message, "method") || json_object_get(message, "id"));
}

static void converse(const GString *input, const char *model, bool read_only, bool cancel)
{
	g_auto(CallProgress) progress;
	call_progress_init(&progress);
	progress.on_activity = assert_printable;
	AgentCallSpec spec = {
		.prompt = "Mend it.", .cwd = "/project", .read_only = read_only, .object_to_edit = object_to_docs
	};
	g_autoptr(AcpClient) client = acp_new(&spec, model, &progress);
	size_t half = input->len / 2;
	acp_feed(client, input->str, half);
	acp_tick(client);
	if (cancel)
		acp_cancel(client);
	acp_feed(client, input->str + half, input->len - half);
	acp_conclude(client, &(ChildResult){ .ending = cancel ? CHILD_STOPPED : CHILD_ENDED }, "");

	const GString *sent = acp_outbox(client);
	g_assert_true(g_str_has_suffix(sent->str, "\n"));
	for (const char *line = sent->str; *line; line = strchr(line, '\n') + 1)
		assert_message(line, strcspn(line, "\n"));
	AgentUsage spent = call_progress_spent(&progress);
	g_assert_true(spent.tokens >= 0 && spent.cache_read_tokens >= 0 && spent.cost_micros >= 0);
}

void feed_acp(const GString *input)
{
	converse(input, NULL, false, false);
	converse(input, NULL, true, true);
	converse(input, "heron", false, false);
}
