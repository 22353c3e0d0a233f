/* The workspaces of a runner's workers. Each has a number that no other has meanwhile: its RAPHAEL_SLOT. */
#pragma once

#include "runner/jobs.h"

/* Each of these commits the change first, for a checkout and its setup may take minutes. */

/* A new workspace that holds the snapshot `origin`, and is set up. */
Workspace *slots_make(Jobs *jobs, const char *origin, const char *name, GError **error);

/* Makes the first `count` of the spare workspaces hold `origin`. They are reused as far as there are any. */
MUST_CHECK bool slots_prepare(Jobs *jobs, const char *origin, guint count, const char *name, GError **error);

/* Takes the workspace of a job whose work is stored, for a later slots_prepare(). */
void slots_give_back(Job *job);
