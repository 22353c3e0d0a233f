/*
 * The agent programs that raphael knows. Each has one descriptor, at the end of its adapter, which serves the runner,
 * the installer and `raphael session` alike.
 */
#pragma once
#include "base/child.h"
#include "base/json.h"

typedef struct Launch Launch;             /* adapter.h */
typedef struct CallProgress CallProgress; /* call_progress.h */

typedef void (*EventReader)(CallProgress *progress, const char *type, const json_t *event);

/* The form of a program's settings, by which the installer and a session give it our hooks, roles and MCP server. */
typedef enum {
	SETTINGS_UNKNOWN, /* it can only be run headless */
	SETTINGS_CLAUDE,
	SETTINGS_CODEX,
	SETTINGS_DSH,
} SettingsFormat;

typedef struct {
	const char *name; /* of the executable, and what --agent takes */

	/* A headless call. */
	bool reports_tokens, reports_cost;
	bool stops_on_interrupt; /* see ChildSpec */
	const char *login_advice;
	bool (*prepare)(Launch *launch, GError **error);

	/* How its output is read. Each is optional; without read_event(), stdout is the final message. */
	EventReader read_event;
	void (*read_stderr)(CallProgress *progress, const char *line);
	EventReader read_log;
	void (*conclude)(CallProgress *progress, const ChildResult *end);

	/* Its configuration, if the format is known. */
	SettingsFormat settings;
	const char *config_folder;   /* under the home folder or a project */
	const char *config_variable; /* moves the user's configuration folder */
	const char *skills_folder;   /* under the home folder or a project; NULL: skills/ in the configuration folder */
	const char *role_suffix;
	bool has_role_registry;

	/* Its terminal interface, if `raphael session` can open it. */
	const char *prompt_sign;
	const char *const *session_options; /* set by a session, so the user may not give them again */
} AgentProgram;

extern const AgentProgram PROGRAM_COMMAND, PROGRAM_ACP; /* these two stand for any program */
extern const AgentProgram PROGRAM_CLAUDE, PROGRAM_CODEX, PROGRAM_DSH, PROGRAM_OPENCODE, PROGRAM_GEMINI;

/* The names in the order in which PATH is searched; those with known settings; those with a terminal interface. */
extern const char *const AGENT_NAMES[];
extern const char *const AGENT_NAMES_INSTALLABLE[];
extern const char *const AGENT_NAMES_INTERACTIVE[];

/* NULL if `name` (which may be NULL) is none of AGENT_NAMES. */
const AgentProgram *agent_program(const char *name);

/*
 * A file or folder in the program's configuration folder: the project's, or with a NULL `project` the user's.
 * `env` says where the user's is; NULL means our own environment.
 */
char *agent_config_path(const AgentProgram *program, const char *project, char *const *env, const char *name);
