#include "agents/host.h"
#include "base/record.h"

const char *const AGENT_NAMES[] = { "claude", "codex", "dsh", "opencode", "gemini", NULL };

/* In the order of AGENT_NAMES. */
static const Host *const HOSTS[] = { &HOST_CLAUDE, &HOST_CODEX, &HOST_DSH, &HOST_OPENCODE, &HOST_GEMINI };
G_STATIC_ASSERT(G_N_ELEMENTS(HOSTS) + 1 == G_N_ELEMENTS(AGENT_NAMES));

static char *names_in_prose(void)
{
	return g_strjoinv(", ", (GStrv)AGENT_NAMES);
}

static bool choose_command(Agent *agent, const AgentOptions *options, GError **error)
{
	if (!g_shell_parse_argv(options->command, NULL, &agent->words, NULL))
		return fail(error, EXIT_USAGE, "bad-agent",
		            "the agent command is empty or has an unclosed quote. Write it as 'PROGRAM ARGUMENTS'.");
	const char *word = agent->words[0];
	char *program = child_find_program(word, options->project, NULL);
	program = program ? program : child_find_program(word, NULL, NULL);
	if (!program)
		return fail(error, EXIT_USAGE, "missing-agent", "cannot start the agent %s: %s", word,
		            strchr(word, '/') ? "it is not an executable file. Correct the path, or run chmod +x on it."
		                              : "no such program is on PATH. Install it, or give its path.");
	agent->host = &HOST_COMMAND;
	agent->name = g_path_get_basename(word);
	g_free(agent->words[0]);
	agent->words[0] = program;
	return true;
}

static bool adopt_if_installed(Agent *agent, const Host *host)
{
	g_autofree char *program = child_find_program(host->name, NULL, NULL);
	if (!program)
		return false;
	agent->host = host;
	agent->name = g_strdup(host->name);
	strings_add(&agent->words, program);
	return true;
}

/* `origin` is where the name came from. */
static bool choose_by_name(Agent *agent, const char *name, const char *origin, GError **error)
{
	int index = record_enum_value(AGENT_NAMES, name);
	if (index < 0) {
		g_autofree char *names = names_in_prose();
		return fail(error, EXIT_USAGE, "bad-agent",
		            "%s names an unknown agent, \"%s\". Choose one of %s, or give any other program with "
		            "--agent-cmd.",
		            origin, name, names);
	}
	return adopt_if_installed(agent, HOSTS[index]) ||
	       fail(error, EXIT_USAGE, "missing-agent",
	            "the agent %s is not on PATH. Install it, or choose another with --agent or --agent-cmd.", name);
}

static bool choose(Agent *agent, const AgentOptions *options, GError **error)
{
	if (options->name && options->command)
		return fail(error, EXIT_USAGE, "bad-agent",
		            "both an agent's name and an agent command were given. Keep one of them.");
	if (options->command)
		return choose_command(agent, options, error);
	if (options->name)
		return choose_by_name(agent, options->name, "the command line", error);
	const char *preferred = g_getenv("RAPHAEL_AGENT");
	if (!text_is_empty(preferred))
		return choose_by_name(agent, preferred, "RAPHAEL_AGENT", error);
	for (size_t i = 0; i < G_N_ELEMENTS(HOSTS); i++)
		if (adopt_if_installed(agent, HOSTS[i]))
			return true;
	g_autofree char *names = names_in_prose();
	return fail(error, EXIT_USAGE, "missing-agent",
	            "no agent is on PATH. Install one of %s, or give any other program with --agent-cmd.", names);
}

Agent *agent_new(const AgentOptions *options, GError **error)
{
	g_autoptr(Agent) agent = g_new0(Agent, 1);
	agent->model = g_strdup(options->model);
	agent->extra_args = g_strdupv((GStrv)options->extra_args);
	return choose(agent, options, error) ? g_steal_pointer(&agent) : NULL;
}

void agent_free(Agent *agent)
{
	g_free(agent->name);
	g_free(agent->model);
	g_strfreev(agent->words);
	g_strfreev(agent->extra_args);
	g_free(agent);
}

const char *agent_name(const Agent *agent)
{
	return agent->name;
}

bool agent_reports_tokens(const Agent *agent)
{
	return agent->host->reports_tokens;
}

bool agent_reports_cost(const Agent *agent)
{
	return agent->host->reports_cost;
}

bool agent_is_command(const Agent *agent)
{
	return agent->host == &HOST_COMMAND;
}

static void read_any_transcript(Report *report, const char *type, const json_t *event)
{
	claude_read_transcript(report, type, event);
	codex_read_transcript(report, type, event);
}

static void read_transcript_line(const char *line, size_t length, void *report)
{
	report_read_line(report, read_any_transcript, line, length);
}

AgentUsage agent_transcript_usage(const char *path, json_t **quota)
{
	g_auto(Lines) lines = { 0 };
	g_auto(Report) report;
	report_init(&report);
	report.logs.current = path;
	if (path)
		lines_follow(&lines, path, read_transcript_line, &report);
	lines_flush(&lines, read_transcript_line, &report);
	if (quota)
		*quota = json_incref(report.quota);
	return report_spent(&report);
}
