#include "forge/tokens.h"

#include "base/text.h"

static const char *const TOKEN_VARIABLES[] = {
	"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", NULL,
};

GStrv tokens_take(void)
{
	GStrv pairs = NULL;
	EACH_STRING (name, TOKEN_VARIABLES) {
		const char *value = g_getenv(name);
		if (!value)
			continue;
		strings_add(&pairs, name);
		strings_add(&pairs, value);
		g_unsetenv(name);
	}
	return pairs;
}

void tokens_drop(void)
{
	g_strfreev(tokens_take());
}
