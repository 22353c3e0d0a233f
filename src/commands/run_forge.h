/* `run --issue` and `run --pr`: what comes before and after the goal. */
#pragma once
#include "commands/command.h"
#include "intake/intake.h"

/* The plain `run`, in the work tree at `root`; with NULL, where its own options say. */
typedef json_t *RunRequest(Invocation *invocation, const Request *request, const char *root, GError **error);

/* It adds to the invocation's arguments what those two options imply. */
json_t *run_with_forge(Invocation *invocation, RunRequest *run, GError **error);
