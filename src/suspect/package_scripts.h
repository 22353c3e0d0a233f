/* Which scripts of a package.json a goal's checks can run. Pure. */
#pragma once
#include "contract/contract.h"

/*
 * A diff from `before` to `after`, the two texts of the package.json at `path`, without the scripts that no check
 * reaches: by name, as a pre or post script, or through another script. NULL if either text is no JSON object.
 */
char *package_scripts_diff(const Contract *contract, const char *path, const char *before, const char *after);
