/*
 * The steps that move an attempt's work into the project's tree or out of it: those of core/best.h and core/rounds.h.
 *
 * A decision is stored before any file is written, as the state's `switch_due`. STEP_SWITCH then writes the files, and
 * can be taken again after a kill, so no check and no agent ever meets a tree that is half merged.
 */
#pragma once

#include "goal/goal.h"

/* Within a change that has looked at the tree, and it leaves such a change. */
MUST_CHECK bool merges_take_step(Goal *goal, const Step *step, GError **error);

/* Within a change: finishes the switch that a process was killed in, if any. */
MUST_CHECK bool merges_recover(Goal *goal, GError **error);
