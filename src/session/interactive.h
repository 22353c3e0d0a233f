/*
 * A host's own interactive program, and the command line that gives it instructions, hooks, the MCP server and
 * the roles for one run. No file of the user's is written.
 */
#pragma once
#include "install/install_plan.h"

typedef struct {
	const char *root;
	const char *folder;       /* the session's own, for files that the command line names */
	const char *program;      /* this `raphael` */
	const char *instructions; /* to append to the host's own */
	GStrv roles;              /* of HOST_ROLES: those that the host does not have */
	bool needs_hooks;
	GStrv argv; /* the options are added here */
} HostCommand;

/* The user's own instructions that the host would not read in this session, each under a heading; or "". */
char *interactive_unread_notes(const AgentProgram *host, const char *root);

/* Adds the host's options to host_command->argv, and writes the files that they name. */
MUST_CHECK bool interactive_add_options(const AgentProgram *host, HostCommand *host_command, GError **error);

/* Those two, for each SettingsFormat. */
char *claude_unread_notes(const char *root);
char *codex_unread_notes(const char *root);
MUST_CHECK bool claude_add_session_options(HostCommand *host_command, GError **error);
MUST_CHECK bool codex_add_session_options(HostCommand *host_command, GError **error);

/* NULL if no program of that name has a terminal interface. */
const AgentProgram *interactive_host(const char *name);

/* The host of that name, else of $RAPHAEL_AGENT, else the first on PATH, if it can take the user's `arguments`. */
const AgentProgram *interactive_choose(const char *name, char *const *arguments, GError **error);

/* The printable text of a file of the user's; NULL if it is no regular file, or is too large to be notes. */
char *interactive_read(const char *path);
