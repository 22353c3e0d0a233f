/* What an agent prints, read as each host's events, stderr, log and transcript, and as a final message. */
#include "target.h"

#include "agents/adapter.h"
#include "agents/transcript.h"

typedef struct {
	const AgentProgram *program;
	CallProgress progress;
} Reading;

static void read_line(const char *line, size_t length, void *data)
{
	Reading *reading = data;
	const AgentProgram *program = reading->program;
	if (program->read_event)
		call_progress_read_line(&reading->progress, program->read_event, line, length);
	if (program->read_log)
		call_progress_read_line(&reading->progress, program->read_log, line, length);
	if (program->read_stderr)
		program->read_stderr(&reading->progress, line);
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

static void read_as(const AgentProgram *program, const GString *input)
{
	Reading reading = { program };
	call_progress_init(&reading.progress);
	reading.progress.on_activity = assert_printable;
	g_auto(Lines) lines = { 0 };
	size_t half = input->len / 2;
	lines_feed(&lines, input->str, half, read_line, &reading);
	lines_feed(&lines, input->str + half, input->len - half, read_line, &reading);
	lines_flush(&lines, read_line, &reading);
	if (program->conclude)
		program->conclude(&reading.progress,
		                  &(ChildResult){ .ending = CHILD_ENDED, .exit_code = input->len % 2 ? 1 : 0 });
	assert_plausible(call_progress_spent(&reading.progress));
	call_progress_clear(&reading.progress);
}

void feed_agent(const GString *input)
{
	const AgentProgram *programs[] = { &PROGRAM_CLAUDE, &PROGRAM_CODEX, &PROGRAM_DSH, &PROGRAM_OPENCODE,
		                           &PROGRAM_GEMINI };
	for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
		read_as(programs[i], input);
	g_autofree char *path = scratch_write("transcript.jsonl", input);
	json_auto_t *quota = NULL;
	assert_plausible(agent_transcript_usage(path, NULL, &quota));
	assert_plausible(agent_usage_read(path));
	g_autofree char *message = g_utf8_make_valid(input->str, (gssize)input->len);
	json_decref(agent_message_object(message, "verdict"));
}
