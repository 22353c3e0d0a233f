/* Looks at what raphael depends on: git, the agent programs, and what was installed into them. Writes nothing. */
#pragma once
#include "base/json.h"

/*
 * {"ok", "version", "programs": [{"name", "path", "version"}], "hosts": [...], "problems": [...]}. A program's path is
 * null if it is not on PATH, and its version if it gave none. The hosts are those of install_run(), at user level, and
 * in `project` where anything is installed there.
 */
json_t *doctor_examine(const char *project);
