/* What an agent prints, read as each host's events, stderr, log and transcript, and as a final message. */
#include "target.h"

#include "agents/host.h"

typedef struct {
	const Host *host;
	Report report;
} Reading;

static void read_line(const char *line, size_t length, void *data)
{
	Reading *reading = data;
	const Host *host = reading->host;
	if (host->read_event)
		report_read_line(&reading->report, host->read_event, line, length);
	if (host->read_log)
		report_read_line(&reading->report, host->read_log, line, length);
	if (host->read_stderr)
		host->read_stderr(&reading->report, line);
}

static void assert_printable(const char *line, G_GNUC_UNUSED void *data)
{
	g_assert_true(g_utf8_validate(line, -1, NULL));
	g_assert_null(strpbrk(line, "\033\r\n"));
}

static void assert_plausible(AgentUsage usage)
{
	g_assert_true(usage.tokens >= 0 && usage.cache_read_tokens >= 0 && usage.cost_micros >= 0);
}

static void read_as(const Host *host, const GString *input)
{
	Reading reading = { host };
	report_init(&reading.report);
	reading.report.on_activity = assert_printable;
	g_auto(Lines) lines = { 0 };
	size_t half = input->len / 2;
	lines_feed(&lines, input->str, half, read_line, &reading);
	lines_feed(&lines, input->str + half, input->len - half, read_line, &reading);
	lines_flush(&lines, read_line, &reading);
	if (host->conclude)
		host->conclude(&reading.report,
		               &(ChildResult){ .ending = CHILD_ENDED, .exit_code = input->len % 2 ? 1 : 0 });
	assert_plausible(report_spent(&reading.report));
	report_clear(&reading.report);
}

void feed_agent(const GString *input)
{
	const Host *hosts[] = { &HOST_CLAUDE, &HOST_CODEX, &HOST_DSH, &HOST_OPENCODE, &HOST_GEMINI };
	for (size_t i = 0; i < G_N_ELEMENTS(hosts); i++)
		read_as(hosts[i], input);
	g_autofree char *path = scratch_write("transcript.jsonl", input);
	json_auto_t *quota = NULL;
	assert_plausible(agent_transcript_usage(path, &quota));
	assert_plausible(agent_usage_read(path));
	g_autofree char *message = g_utf8_make_valid(input->str, (gssize)input->len);
	json_decref(agent_message_object(message, "verdict"));
}
