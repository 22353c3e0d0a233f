/*
 * The installer: puts the roles, the skill, the hooks and the MCP server into a host's configuration, checks
 * them, and takes them out again.
 *
 * Everything is planned before anything is written, so bad settings or a refusal change nothing. Each file is
 * then backed up and replaced atomically; an interrupted run is finished by running it again.
 */
#pragma once
#include "agents/program.h"

typedef enum {
	PART_ROLES,
	PART_SKILL,
	PART_HOOKS,
	PART_MCP,
	PART_COUNT,
} InstallPart;

typedef enum {
	INSTALL_ADD,
	INSTALL_CHECK,
	INSTALL_REMOVE,
} InstallMode;

/* The exit codes of a check. */
typedef enum {
	INSTALL_HEALTHY = 0,
	INSTALL_MODIFIED = 3,
	INSTALL_INCOMPLETE = 4, /* only as an error's status: a role is missing from the binary */
	INSTALL_ABSENT = 10,
} InstallStatus;

typedef struct {
	const AgentProgram *agent; /* NULL: each one that is on PATH or has a configuration folder */
	const char *project;       /* NULL: user level */
	/* Added to the roles and to what was installed before. If a removal names parts, all else stays. */
	bool parts[PART_COUNT];
	InstallMode mode;
	bool dry_run;
} InstallRequest;

/*
 * {"status", "hosts": [{"harness", "status", "manifest", "notes", "problems", "parts": [{"part", "status",
 * "targets": [{"path", "entry", "state", "action", "backup"}]}]}]}, where each status and state is the one found
 * before any change. `status` (which may be NULL) gets the worst of them.
 */
json_t *install_run(const InstallRequest *request, InstallStatus *status, GError **error);

/* Whether the host will find this part working, at user level or in `project` (which may be NULL). */
bool install_is_working(const AgentProgram *agent, const char *project, InstallPart part);
