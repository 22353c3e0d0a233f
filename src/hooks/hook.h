/*
 * One event from a host: finds its goal, and passes it to the guard, the tracking of sub-agents or the Stop.
 *
 * Only events of the session that owns an open goal count. Those of an agent that a runner called reach only the guard.
 * An event that fails has changed nothing, but for the steps that a Stop had already committed.
 */
#pragma once
#include "hooks/guard.h"

/* `*answer` is what to print, or NULL. `error` is needed. */
MUST_CHECK bool hook_handle(const HookEvent *event, ForPeople *for_people, json_t **answer, GError **error);
