/* `design --plan`: a Planner's call that belongs to no goal. */
#pragma once

#include "intake/intake.h"
#include "runner/runner_setup.h"

/* Asks the Planner, twice at most. Its files lie in a temporary folder. */
Contract *design_plan(const Contract *contract, const char *root, const BaselineFacts *baseline,
                      const RunnerSetup *setup, GError **error);
