#include "agents/adapter.h"

static char *names_in_prose(void)
{
	return g_strjoinv(", ", (GStrv)AGENT_NAMES);
}

static bool choose_command(Agent *agent, const AgentOptions *options, GError **error)
{
	const char *command = options->command ? options->command : options->acp_command;
	if (!g_shell_parse_argv(command, NULL, &agent->words, NULL))
		return fail(error, EXIT_USAGE, "bad-agent",
		            "the agent command is empty or has an unclosed quote. Write it as 'PROGRAM ARGUMENTS'.");
	const char *word = agent->words[0];
	char *program = child_find_program(word, options->project, NULL);
	program = program ? program : child_find_program(word, NULL, NULL);
	if (!program)
		return fail(error, EXIT_USAGE, "missing-agent", "cannot start the agent %s: %s", word,
		            strchr(word, '/') ? "it is not an executable file. Correct the path, or run chmod +x on it."
		                              : "no such program is on PATH. Install it, or give its path.");
	agent->program = options->command ? &PROGRAM_COMMAND : &PROGRAM_ACP;
	agent->name = g_path_get_basename(word);
	g_free(agent->words[0]);
	agent->words[0] = program;
	return true;
}

static bool adopt_if_installed(Agent *agent, const AgentProgram *program)
{
	g_autofree char *path = child_find_program(program->name, NULL, NULL);
	if (!path)
		return false;
	agent->program = program;
	agent->name = g_strdup(program->name);
	strings_add(&agent->words, path);
	return true;
}

/* `origin` is where the name came from. */
static bool choose_by_name(Agent *agent, const char *name, const char *origin, GError **error)
{
	const AgentProgram *program = agent_program(name);
	if (!program) {
		g_autofree char *names = names_in_prose();
		return fail(error, EXIT_USAGE, "bad-agent",
		            "%s names an unknown agent, \"%s\". Choose one of %s, or give any other program with "
		            "--agent-acp or --agent-cmd.",
		            origin, name, names);
	}
	return adopt_if_installed(agent, program) ||
	       fail(error, EXIT_USAGE, "missing-agent",
	            "the agent %s is not on PATH. Install it, or choose another with --agent or --agent-cmd.", name);
}

static bool choose(Agent *agent, const AgentOptions *options, GError **error)
{
	if (options->name && options->command)
		return fail(error, EXIT_USAGE, "bad-agent",
		            "both an agent's name and an agent command were given. Keep one of them.");
	if (options->acp_command && (options->name || options->command))
		return fail(error, EXIT_USAGE, "bad-agent",
		            "both an ACP agent and another agent were given for one role. Keep one of them.");
	if (options->command || options->acp_command)
		return choose_command(agent, options, error);
	if (options->name)
		return choose_by_name(agent, options->name, "an option", error);
	const char *preferred = g_getenv("RAPHAEL_AGENT");
	if (!text_is_empty(preferred))
		return choose_by_name(agent, preferred, "RAPHAEL_AGENT", error);
	EACH_STRING (name, AGENT_NAMES)
		if (adopt_if_installed(agent, agent_program(name)))
			return true;
	g_autofree char *names = names_in_prose();
	return fail(error, EXIT_USAGE, "missing-agent",
	            "no agent is on PATH. Install one of %s, or give any other program with --agent-acp or "
	            "--agent-cmd.",
	            names);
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
	return agent->program->reports_tokens;
}

bool agent_reports_cost(const Agent *agent)
{
	return agent->program->reports_cost;
}

bool agent_speaks_acp(const Agent *agent)
{
	return agent->program == &PROGRAM_ACP;
}

bool agent_is_command(const Agent *agent)
{
	return agent->program == &PROGRAM_COMMAND;
}

GStrv agent_environment(const char *goal_folder, const char *state_path)
{
	const char *search = g_getenv("PATH");
	g_autofree char *path = g_strconcat(goal_folder, "/bin:", search ? search : "/usr/bin:/bin", NULL);
	GStrv env = g_environ_setenv(g_get_environ(), "PATH", path, true);
	if (!state_path)
		return g_environ_unsetenv(env, "RAPHAEL_STATE");
	return g_environ_setenv(env, "RAPHAEL_STATE", state_path, true);
}
