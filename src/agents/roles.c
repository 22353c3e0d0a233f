#include "agents/roles.h"

#include "base/assets.h"
#include "base/text.h"

const char *const HOST_ROLES[] = {
	"raphael-controller",
	"raphael-planner",
	"raphael-orchestrator",
	"raphael-worker",
	ROLE_VERIFIER,
	"raphael-recovery",
	NULL,
};

const char *role_find(const char *agent_type)
{
	if (agent_type && g_str_has_prefix(agent_type, SKILL_NAME ":"))
		agent_type += strlen(SKILL_NAME ":");
	EACH_STRING (name, HOST_ROLES)
		if (text_equal(name, agent_type))
			return name;
	return NULL;
}

bool role_is_read_only(const char *name)
{
	g_autofree char *source = g_strconcat(SKILL_ASSETS "roles/", name + strlen("raphael-"), ".md", NULL);
	return strstr(asset_text(source), "\nread_only: true\n") != NULL;
}

const char *role_toml(const char *role)
{
	g_autofree char *path = g_strconcat(SKILL_ASSETS "agents/codex/", role, ".toml", NULL);
	return asset_text(path);
}
