#include "agents/program.h"

#include "base/text.h"

/* Option tables need these as constants. A unit test holds them to the descriptors. */
#define INTERACTIVE "claude", "codex"
#define INSTALLABLE INTERACTIVE, "dsh"

const char *const AGENT_NAMES[] = { INSTALLABLE, "opencode", "gemini", NULL };
const char *const AGENT_NAMES_INSTALLABLE[] = { INSTALLABLE, NULL };
const char *const AGENT_NAMES_INTERACTIVE[] = { INTERACTIVE, NULL };

static const AgentProgram *const PROGRAMS[] = { &PROGRAM_CLAUDE, &PROGRAM_CODEX, &PROGRAM_DSH, &PROGRAM_OPENCODE,
	                                        &PROGRAM_GEMINI };
G_STATIC_ASSERT(G_N_ELEMENTS(PROGRAMS) + 1 == G_N_ELEMENTS(AGENT_NAMES));

const AgentProgram *agent_program(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(PROGRAMS); i++)
		if (text_equal(PROGRAMS[i]->name, name))
			return PROGRAMS[i];
	return NULL;
}

static const char *variable(char *const *env, const char *name)
{
	const char *value = env ? g_environ_getenv((GStrv)env, name) : g_getenv(name);
	return text_is_empty(value) ? NULL : value;
}

char *agent_config_path(const AgentProgram *program, const char *project, char *const *env, const char *name)
{
	if (project)
		return g_build_filename(project, program->config_folder, name, NULL);
	const char *moved = variable(env, program->config_variable);
	if (moved)
		return g_build_filename(moved, name, NULL);
	const char *home = variable(env, "HOME");
	return g_build_filename(home ? home : g_get_home_dir(), program->config_folder, name, NULL);
}
