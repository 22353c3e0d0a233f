/* --agent-cmd: any program. Its stdout is its final message, and it writes its own usage file. */
#include "agents/adapter.h"

#include <sysexits.h>

#define PROMPT_MARK "{prompt}"
#define PROMPT_FILE_MARK "{prompt_file}"

enum {
	ARGUMENT_MAX_BYTES = 128 * 1024 - 1, /* Linux's limit */
};

static bool any_word_has(char *const *words, const char *mark)
{
	EACH_STRING (word, words)
		if (strstr(word, mark))
			return true;
	return false;
}

static bool has_mark(const Agent *agent, const char *mark)
{
	return any_word_has(agent->words + 1, mark) || any_word_has(agent->extra_args, mark);
}

/* In one pass, so that a mark inside the prompt stays text. */
static GString *fill_marks(const char *word, const AgentCallSpec *spec)
{
	GString *filled = g_string_new(NULL);
	while (*word) {
		if (g_str_has_prefix(word, PROMPT_MARK)) {
			g_string_append(filled, spec->prompt);
			word += strlen(PROMPT_MARK);
		} else if (g_str_has_prefix(word, PROMPT_FILE_MARK)) {
			g_string_append(filled, spec->prompt_file);
			word += strlen(PROMPT_FILE_MARK);
		} else {
			g_string_append_c(filled, *word++);
		}
	}
	return filled;
}

static bool add_filled(Launch *launch, char *const *words, GError **error)
{
	EACH_STRING (word, words) {
		g_autoptr(GString) filled = fill_marks(word, launch->spec);
		if (filled->len > ARGUMENT_MAX_BYTES)
			return fail(error, EXIT_USAGE, "prompt-too-long",
			            "the prompt (%zu bytes) is too long for an argument (%d at most). In the agent "
			            "command, use " PROMPT_FILE_MARK " in place of " PROMPT_MARK
			            ", or read it from stdin.",
			            filled->len, ARGUMENT_MAX_BYTES);
		strings_add(&launch->argv, filled->str);
	}
	return true;
}

static bool prepare(Launch *launch, GError **error)
{
	const Agent *agent = launch->agent;
	if (has_mark(agent, PROMPT_MARK) || has_mark(agent, PROMPT_FILE_MARK))
		launch->input = NULL;
	launch->env = g_environ_setenv(launch->env, "RAPHAEL_USAGE_FILE", launch->spec->usage_file, true);
	return add_filled(launch, agent->words + 1, error) && add_filled(launch, agent->extra_args, error);
}

static void conclude(CallProgress *progress, const ChildResult *end)
{
	if (end->ending == CHILD_ENDED && end->exit_code == EX_TEMPFAIL)
		call_progress_failure(progress, AGENT_FAULT_RATE_LIMITED,
		                      "the agent asked to try later (exit status 75)");
}

const AgentProgram PROGRAM_COMMAND = {
	.name = "command",
	.reports_tokens = true,
	.reports_cost = true,
	.prepare = prepare,
	.conclude = conclude,
};
