/* Plans the parts that are whole files, copied from the binary. The manifest holds the hash of each. */
#pragma once
#include "install/install_plan.h"

/* `written` is the part's record in the manifest, by file name: the old hashes on entry, the new ones on return. */
MUST_CHECK bool plan_roles(InstallPlan *plan, json_t *written, GError **error);
MUST_CHECK bool plan_skill(InstallPlan *plan, json_t *written, GError **error);
