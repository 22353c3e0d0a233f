#include "agents/registration.h"

#include "base/text.h"

enum {
	QUICK_SECONDS = 30,
	/* Stop runs the checks, which have timeouts of their own: the host must never be the one to give up. */
	STOP_SECONDS = 24 * 60 * 60,
};

const Registration REGISTRATIONS[] = {
	{ "SessionStart", NULL, QUICK_SECONDS },
	/* Every tool, since any call shows that a sub-agent or a lease's owner is alive. */
	{ "PreToolUse", NULL, QUICK_SECONDS },
	/* The tools whose output can hold the token of `raphael attach`. */
	{ "PostToolUse", "Bash|bash|mcp__.*__attach", QUICK_SECONDS },
	{ "Stop", NULL, STOP_SECONDS },
	{ "SubagentStart", NULL, QUICK_SECONDS },
	{ "SubagentStop", NULL, QUICK_SECONDS },
	{ 0 },
};

char *registration_command(const char *program)
{
	g_autofree char *word = text_shell_word(program);
	return g_strconcat(word, " hook", NULL);
}

json_t *registration_group(const Registration *registration, const char *command)
{
	return json_pack("{s:s*, s:[{s:s, s:s, s:i}]}", "matcher", registration->matcher, "hooks", "type", "command",
	                 "command", command, "timeout", registration->timeout_seconds);
}
