/*
 * The installer's record of one host at one level: which parts it installed, the hash of each whole file, the
 * settings files that it created, and the program that the entries name.
 *
 *   {"format": 1, "version", "program", "parts": {"roles": {NAME: SHA-256}, "hooks": {}}, "created": {NAME: true}}
 *
 * Health is judged by content. The manifest only tells an outdated file from a modified one, and what to remove.
 */
#pragma once
#include "install/install_plan.h"

/* Sets plan->recorded, plan->manifest and plan->program. A damaged manifest counts as none. */
MUST_CHECK bool manifest_load(InstallPlan *plan, GError **error);

/* Plans to write plan->manifest after all else, or to remove it if it records nothing. Returns its file. */
const PlannedFile *manifest_plan(InstallPlan *plan);
