/* The end of the owner's turn: a Stop, or Codex's `notify`. It settles the iteration, and says what comes next. */
#pragma once
#include "goal/goal.h"
#include "hooks/hook_event.h"

/* `*answer` sends the session back to work, or tells the person why it may stop; or it is NULL. */
MUST_CHECK bool stop_handle(Goal *goal, const HookEvent *event, json_t **answer, GError **error);
