/* The six roles, as a host knows them. Their one source is skills/raphael-loop/roles/. */
#pragma once
#include "base/error.h"

#define SKILL_NAME "raphael-loop"
#define SKILL_ASSETS "skills/" SKILL_NAME "/"
#define ROLE_VERIFIER "raphael-verifier"

/* The installed names, "raphael-controller" and so on. NULL-terminated. */
extern const char *const HOST_ROLES[];

/* The entry of HOST_ROLES that a host's `agent_type` (which may be NULL) means, also from the plugin; else NULL. */
const char *role_find(const char *agent_type);

/* Whether the source of this entry of HOST_ROLES forbids it to edit the project. */
bool role_is_read_only(const char *name);

/* The bundled definition of a role, which is Codex's form of it. */
const char *role_toml(const char *role);
