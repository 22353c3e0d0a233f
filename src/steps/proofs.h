/*
 * The stronger proofs, each made in a workspace of its own:
 *
 *	GATE_CLEAN   the checks also pass in a fresh copy of what git would deliver, after the setup command
 *	GATE_REPRO   with the goal's tests and none of its other changes, a test fails that did not at the baseline
 */
#pragma once

#include "goal/goal.h"

/*
 * Takes STEP_PROVE, within a change that has looked at the tree, and leaves such a change. The state is unlocked
 * meanwhile, and it may fail as check_was_interrupted().
 */
MUST_CHECK bool proofs_take(Goal *goal, const char *gate, GError **error);

/* For a draft that has its baseline's evidence: tries the copies that its proofs need. One that does worse is
 * EXIT_USAGE. */
MUST_CHECK bool proofs_try_copies(Goal *draft, GError **error);
